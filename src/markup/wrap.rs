//! Wraps a paragraph without changing the meaning of its markup.

use super::Markup;
use crate::text::fill_lines;

// Specs cannot contain control characters, so these are safe to use as in-band markers.
/// A non-breaking space.
pub const NO_BREAK_SPACE: char = '\u{1}';
/// Delimit inline markup, which in reST must not be adjacent to a word.
pub const INLINE_START: char = '\u{2}';
pub const INLINE_END: char = '\u{3}';

/// Wraps `text` to `width` so that no line starts with text that `markup` parses as a block marker.
pub fn wrap_paragraph(text: &str, markup: Markup, width: usize) -> String {
    let mut words: Vec<String> = Vec::new();
    for word in text.split_ascii_whitespace() {
        match (words.last_mut(), find_block_marker(word)) {
            (Some(previous), Some(_)) => *previous += &format!("{NO_BREAK_SPACE}{word}"),
            (None, Some(offset)) if markup != Markup::Plain => {
                words.push(format!("{}\\{}", &word[..offset], &word[offset..]))
            }
            _ => words.push(word.into()),
        }
    }
    let words = words.iter().map(|word| escape_inline_boundaries(word, markup).replace(NO_BREAK_SPACE, " "));
    let text = fill_lines(words, width).join("\n");
    // In reST, a trailing `::` would start a literal block.
    match text.strip_suffix("::") {
        Some(prefix) if markup == Markup::Rst => format!("{prefix}:\\:"),
        _ => text,
    }
}

/// Inserts reST's escaped space between inline markup and adjacent text in `word`.
fn escape_inline_boundaries(word: &str, markup: Markup) -> String {
    let mut escaped = String::new();
    for (offset, character) in word.char_indices() {
        let needs_escape = match character {
            INLINE_START => {
                word[..offset].ends_with(|adjacent| adjacent != NO_BREAK_SPACE && !"-/'\"<([{".contains(adjacent))
            }
            INLINE_END => word[offset + 1..].starts_with(|adjacent| {
                adjacent != NO_BREAK_SPACE && adjacent != INLINE_START && !"-.,:;!?/'\")]}>".contains(adjacent)
            }),
            _ => {
                escaped.push(character);
                false
            }
        };
        if needs_escape && markup == Markup::Rst {
            escaped += "\\ ";
        }
    }
    escaped
}

/// Returns the offset at which `word` needs a backslash so that it does not start a list, a heading
/// or a directive.
fn find_block_marker(word: &str) -> Option<usize> {
    let numeral = word.strip_prefix('(').unwrap_or(word).strip_suffix(['.', ')']);
    let is_enumerator = |numeral: &str| {
        !numeral.is_empty()
            && (numeral.len() == 1 || numeral.bytes().all(|byte| byte.is_ascii_digit() || b"ivxIVX".contains(&byte)))
    };
    if word.starts_with(['-', '+', '#', '>', '=', '~', ':', '%', '^', '•']) || word.starts_with("..") {
        Some(0)
    } else {
        numeral.filter(|numeral| is_enumerator(numeral)).map(|_| word.len() - 1)
    }
}
