//! Normalizes letter case and whitespace where they do not affect a spec's meaning.

use crate::diagnostic::{Diagnostic, Result};
use crate::document::Document;
use crate::text::Language;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// Keys whose values are predefined keywords.
const CASE_INSENSITIVE_KEYS: [&str; 13] = [
    "pragma_scope",
    "syntax",
    "wrong_subject",
    "handler",
    "type",
    "kind",
    "code",
    "on",
    "inlining",
    "outlining",
    "suppresses",
    "requires",
    "stage",
];

pub fn normalize_table(document: &Document, table: &mut DeTable) -> Result<()> {
    for (key, mut item) in std::mem::take(table) {
        let name = key.get_ref().trim().to_lowercase();
        normalize_value(document, &name, &mut item)?;
        if table.insert(Spanned::new(key.span(), name.clone().into()), item).is_some() {
            let diagnostic = Diagnostic::new(format!("`{name}` is given twice, in different letter case"));
            return Err(diagnostic
                .with_location(document.get_location(key.span()))
                .with_help("keys are case-insensitive; remove one of the two")
                .into());
        }
    }
    Ok(())
}

fn normalize_value(document: &Document, key: &str, item: &mut Spanned<DeValue>) -> Result<()> {
    let span = item.span();
    match item.get_mut() {
        DeValue::Table(nested_table) => normalize_table(document, nested_table)?,
        DeValue::Array(items) => items.iter_mut().try_for_each(|item| normalize_value(document, key, item))?,
        DeValue::String(text) => {
            let is_code = matches!(key, "check" | "function" | "global" | "members" | "condition");
            let is_multiline = is_code || matches!(key, "doc" | "doc_rst");
            *text = match key {
                "default" => text.to_string(),
                _ if is_code && Language::Cpp.has_multiline_literal(text) => text.trim_matches('\n').into(),
                _ if is_multiline => normalize_multiline_text(text),
                _ if CASE_INSENSITIVE_KEYS.contains(&key) => text.trim().to_lowercase(),
                _ => text.trim().into(),
            }
            .into();
            let is_allowed =
                |character: char| character == '\t' || character == '\n' && (is_multiline || key == "default");
            if let Some(control_character) =
                text.chars().find(|&character| character.is_control() && !is_allowed(character))
            {
                let diagnostic =
                    Diagnostic::new(format!("`{key}` contains the control character {control_character:?}"));
                let help = "escape a backslash by doubling it, or use a single-quoted TOML string";
                return Err(diagnostic.with_location(document.get_location(span)).with_help(help).into());
            }
        }
        _ => {}
    }
    Ok(())
}

/// Removes common indentation, trailing whitespace, and leading and trailing empty lines.
fn normalize_multiline_text(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(str::trim_end).collect();
    textwrap::dedent(&lines.join("\n")).trim_matches('\n').into()
}
