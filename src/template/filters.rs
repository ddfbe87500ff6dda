//! The filters and tests that templates have in addition to Jinja's built-in ones.

use super::create_template_error;
use crate::diagnostic::suggest_similar_name;
use crate::markup::{self, Markup};
use crate::model::{canonicalize_case, hash_fnv_1a, parse_integer_literal, quote_string};
use crate::text::{COLUMN_LIMIT, Pattern, format_list, mark_verbatim};
use heck::{ToSnakeCase, ToUpperCamelCase};
use minijinja::{Environment, Error, Value};
use regex::bytes::Regex;

pub fn register_filters(environment: &mut Environment) {
    environment.add_filter("camel", |text: &str| text.to_upper_camel_case());
    environment.add_filter("snake", |text: &str| text.to_snake_case());
    environment.add_filter("quote", quote_string);
    environment.add_filter("hash", hash_fnv_1a);
    environment.add_filter("number", |literal: &str| parse_integer_literal(literal).unwrap_or(0));
    environment.add_filter("flatten", |lists: Vec<Vec<Value>>| lists.concat());
    environment.add_filter("among", |name: &str, candidates: Value| {
        Ok::<_, Error>(canonicalize_case(name, collect_strings(&candidates)?))
    });
    environment.add_filter("suggest", |name: &str, candidates: Value| {
        Ok::<_, Error>(suggest_similar_name(name, collect_strings(&candidates)?).unwrap_or_default())
    });
    environment.add_filter("extract", extract_first_group);
    environment.add_filter("sub", replace_matches);
    environment.add_test("matching", |text: Value, pattern: &str| {
        with_regex(pattern, |regex| regex.is_match(text.to_string().as_bytes()))
    });
    environment.add_filter("pack", |items: Vec<String>, prefix: &str, suffix: &str, separator: Option<&str>| {
        format_list(&items, prefix, suffix, separator.unwrap_or(","))
    });
    environment.add_filter(
        "prose",
        |text: &str, markup: &str, first_line_prefix: Option<&str>, width: Option<usize>| {
            markup::check_depth(text).map_err(create_template_error)?;
            let (first_line_prefix, width) = (first_line_prefix.unwrap_or(""), width.unwrap_or(COLUMN_LIMIT));
            Ok::<_, Error>(markup::convert_markdown(text, Markup::from_name(markup), first_line_prefix, width))
        },
    );
    environment.add_filter("verbatim", |code: &str, indent: u8| mark_verbatim(code, indent.into()));
    environment.add_filter("first_sentence", markup::extract_first_sentence);
}

fn collect_strings(list: &Value) -> Result<Vec<String>, Error> {
    Ok(list.try_iter()?.map(|item| item.to_string()).collect())
}

fn with_regex<T>(pattern: &str, callback: impl FnOnce(&Regex) -> T) -> Result<T, Error> {
    Pattern::from(pattern).compile().map(callback).map_err(create_template_error)
}

/// Returns capture group 1 of the first match of `pattern`, or an empty string.
fn extract_first_group(text: &str, pattern: &str) -> Result<String, Error> {
    with_regex(pattern, |regex| {
        let group = regex.captures(text.as_bytes()).and_then(|captures| captures.get(1));
        group.map_or_else(String::new, |group| String::from_utf8_lossy(group.as_bytes()).into())
    })
}

/// Replaces each match of `pattern` with `replacement`, without expanding `$` groups.
fn replace_matches(text: &str, pattern: &str, replacement: &str) -> Result<String, Error> {
    with_regex(pattern, |regex| {
        String::from_utf8_lossy(&regex.replace_all(text.as_bytes(), regex::bytes::NoExpand(replacement.as_bytes())))
            .into()
    })
}
