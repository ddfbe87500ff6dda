//! Prepares C++ for use in a spec: renames identifiers and checks that the code is portable.

use crate::import::idioms::IDIOMS;
use crate::text::{Language, Pattern};
use std::sync::LazyLock;

/// Returns `code` with its comments and literals blanked.
fn mask_code(code: &str) -> Vec<u8> {
    let mut masked = code.as_bytes().to_vec();
    for (_, span) in Language::Cpp.iter_tokens(code.as_bytes()) {
        masked[span].fill(b' ');
    }
    masked
}

/// Whether the identifier at `offset` follows `.`, `->` or `::`.
fn is_qualified(code: &[u8], offset: usize) -> bool {
    let prefix = code[..offset].trim_ascii_end();
    [&b"."[..], b"->", b"::"].iter().any(|operator| prefix.ends_with(operator))
}

/// Replaces each unqualified match of the regex `original` outside comments and literals. `$0` in
/// `replacement` expands to the match.
pub fn replace_in_code(code: &str, original: &str, replacement: &str) -> String {
    let (masked, pattern) = (mask_code(code), Pattern::from(original));
    let (mut result, mut offset) = (String::new(), 0);
    for regex_match in
        pattern.get_regex().find_iter(&masked).filter(|regex_match| !is_qualified(&masked, regex_match.start()))
    {
        result += &code[offset..regex_match.start()];
        result += &replacement.replace("$0", &code[regex_match.range()]);
        offset = regex_match.end();
    }
    result + &code[offset..]
}

pub fn rename_identifier(code: &str, original: &str, new_name: &str) -> String {
    match original == new_name || !code.contains(original) {
        true => code.into(),
        false => replace_in_code(code, &format!(r"\b{original}\b"), new_name),
    }
}

/// Lists the variables, parameters and functions that `code` declares.
pub fn list_declared_names(code: &str) -> Vec<String> {
    static DECLARATION: LazyLock<Pattern> = LazyLock::new(|| {
        format!(r"\b(?:{})\b(?:\s+[*&]*|[*&]+\s*)(?:const\s+)?([A-Za-z_]\w*)\s*[=;,:(){{]", IDIOMS.portable.types)
            .into()
    });
    let masked = mask_code(code);
    let declarations = DECLARATION.get_regex().captures_iter(&masked);
    declarations.map(|captures| String::from_utf8_lossy(&captures[1]).into()).collect()
}

/// Lists the identifiers that `code` uses. Members are included only for compiler state (`S`, `CGM`
/// and options).
pub fn list_used_names(code: &str) -> Vec<String> {
    static NAME: LazyLock<Pattern> = LazyLock::new(|| r"\b(?:S|CGM)\.\w+|Opts\(\)\.\w+|\b\w+(?:::\w+)*".into());
    static OPTION: LazyLock<Pattern> = LazyLock::new(|| r"Opts\(\)\.\w+".into());
    let masked = mask_code(code);
    let name_matches = NAME.get_regex().find_iter(&masked);
    let name_matches = name_matches.filter(|regex_match| {
        !is_qualified(&masked, regex_match.start()) && !masked[regex_match.start()].is_ascii_digit()
    });
    let all_matches = name_matches.chain(OPTION.get_regex().find_iter(&masked));
    all_matches.map(|regex_match| String::from_utf8_lossy(regex_match.as_bytes()).into()).collect()
}

/// Whether each identifier in `code` is declared in it, is in `allowed_names`, matches
/// `allowed_regex`, or exists in every release.
pub fn is_portable(code: &str, allowed_regex: &str, allowed_names: &[String]) -> bool {
    let portable_pattern = Pattern::from(format!(
        r"\A(?:(?:{})|(?:{})|(?:{allowed_regex}))\z",
        IDIOMS.portable.types, IDIOMS.portable.names
    ));
    let declared_names = list_declared_names(code);
    let is_allowed = |name: &String| {
        declared_names.contains(name)
            || allowed_names.contains(name)
            || portable_pattern.get_regex().is_match(name.as_bytes())
    };
    !code.lines().any(|line| line.trim_start().starts_with('#'))
        && !IDIOMS.portable.retired.get_regex().is_match(&mask_code(code))
        && list_used_names(code).iter().all(is_allowed)
}
