//! Helpers for identifiers and literals in C++ and TableGen.

/// Whether the first character of `name` satisfies `is_valid_start`, and every character is a
/// letter, a digit, `_` or in `extra_chars`.
pub fn is_valid_name(name: &str, is_valid_start: fn(&char) -> bool, extra_chars: &str) -> bool {
    let is_valid_char = |c: char| c.is_ascii_alphanumeric() || c == '_' || extra_chars.contains(c);
    name.starts_with(|c| is_valid_start(&c)) && name.chars().all(is_valid_char)
}

pub fn is_identifier_start(c: &char) -> bool {
    c.is_ascii_alphabetic() || *c == '_'
}

pub fn is_identifier(text: &str) -> bool {
    is_valid_name(text, is_identifier_start, "")
}

/// Strips a leading and a trailing `__`, because Clang treats `__x__` as `x`.
pub fn normalize_spelling(spelling: &str) -> &str {
    let spelling = spelling.strip_prefix("__").unwrap_or(spelling);
    spelling.strip_suffix("__").unwrap_or(spelling)
}

/// Returns the candidate that equals `name` ignoring case, or `name` if there is none.
pub fn canonicalize_case<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> String {
    let is_case_variant = |candidate: &S| candidate.as_ref().eq_ignore_ascii_case(name);
    let best_match =
        (candidates.into_iter().filter(is_case_variant)).min_by_key(|candidate| candidate.as_ref() != name);
    best_match.as_ref().map_or(name, S::as_ref).into()
}

/// Keeps the first occurrence of each item, in order.
pub fn remove_duplicates<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut unique_items = Vec::new();
    for item in items {
        if !unique_items.contains(&item) {
            unique_items.push(item);
        }
    }
    unique_items
}

/// Formats `text` as a string literal that is valid in both C++ and TableGen.
pub fn quote_string(text: &str) -> String {
    let escapes = [("\\", "\\\\"), ("\"", "\\\""), ("\n", "\\n"), ("\t", "\\t")];
    let apply_escape = |text: String, (from, replacement): &(&str, &str)| text.replace(from, replacement);
    format!("\"{}\"", escapes.iter().fold(text.to_owned(), apply_escape))
}

/// Users' bitcode contains numbers derived from this hash, so it must never change.
pub fn hash_fnv_1a(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

pub fn parse_integer_literal(literal: &str) -> Option<u64> {
    let digits = literal.to_lowercase().replace(['\'', 'u', 'l'], "");
    match digits.strip_prefix("0x") {
        Some(hex_digits) => u64::from_str_radix(hex_digits, 16).ok(),
        None => digits.parse().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hash_matches_fnv_1a_test_vector() {
        assert_eq!(hash_fnv_1a("foobar"), 0xbf9c_f968);
    }

    #[test]
    fn cpp_integer_literals_are_parsed() {
        assert_eq!(
            ["7", "0x10u", "40'000", "NAME"].map(parse_integer_literal),
            [Some(7), Some(16), Some(40_000), None]
        );
    }

    #[test]
    fn exact_match_is_preferred_to_case_insensitive_match() {
        assert_eq!(canonicalize_case("ab", ["AB", "ab"]), "ab");
        assert_eq!(canonicalize_case("ab", ["x", "AB"]), "AB");
        assert_eq!(canonicalize_case("ab", ["x"]), "ab");
    }
}
