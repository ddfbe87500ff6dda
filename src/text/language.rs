//! The lexical rules that distinguish code from comments, literals and directives.

use super::Span;
use memchr::{memchr, memchr3, memmem};
use serde::Deserialize;

/// In a mask, these bytes mark the start and end of an `#if` block. Both match `\s`, so a pattern
/// can match across a directive.
pub const IF_MARKER: u8 = 0x0b;
pub const ENDIF_MARKER: u8 = 0x0c;

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Cpp,
    Tablegen,
    Markdown,
    Rst,
    #[default]
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Comment,
    /// A string or character literal.
    Quoted,
    /// A raw string or a TableGen code block.
    Verbatim,
    Directive,
}

/// The bytes that can start a token. A lookup table, because every byte of a file is tested.
const TOKEN_START_TABLE: [bool; 256] = {
    let mut table = [false; 256];
    let mut index = 0;
    while index < table.len() {
        table[index] = matches!(index as u8, b'/' | b'"' | b'#' | b'\'' | b'[');
        index += 1;
    }
    table
};

impl Language {
    pub fn from_path(path: &str) -> Self {
        match path.rsplit('.').next() {
            Some("cpp" | "cc" | "cxx" | "c" | "h" | "hpp" | "def" | "inc") => Self::Cpp,
            Some("td") => Self::Tablegen,
            Some("md") => Self::Markdown,
            Some("rst") => Self::Rst,
            _ => Self::Text,
        }
    }

    pub fn get_name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn is_code(self) -> bool {
        matches!(self, Self::Cpp | Self::Tablegen)
    }

    /// Whether `text` closes each bracket, comment, literal and `#if` that it opens, and no other.
    pub fn is_balanced(self, text: &str) -> bool {
        // An unterminated comment or literal masks the appended `;`.
        let mask = self.build_mask(format!("{text}\n;").as_bytes());
        let mut stack = Vec::new();
        let match_bracket = |&byte: &u8| match byte {
            b'(' | b'{' | IF_MARKER => {
                stack.push(byte);
                true
            }
            b')' => stack.pop() == Some(b'('),
            b'}' => stack.pop() == Some(b'{'),
            ENDIF_MARKER => stack.pop() == Some(IF_MARKER),
            _ => true,
        };
        !self.is_code() || mask.iter().all(match_bracket) && stack.is_empty() && mask.ends_with(b";")
    }

    /// Whether `text` has a literal that spans lines, so that its indentation is significant.
    pub fn has_multiline_literal(self, text: &str) -> bool {
        let mut tokens = self.iter_tokens(text.as_bytes());
        tokens.any(|(token, span)| matches!(token, Token::Quoted | Token::Verbatim) && text[span].contains('\n'))
    }

    /// Yields the comments, literals and directives in `text`, in order.
    pub fn iter_tokens(self, text: &[u8]) -> impl Iterator<Item = (Token, Span)> {
        let mut offset = if self.is_code() { 0 } else { text.len() };
        std::iter::from_fn(move || {
            loop {
                let start = offset + text[offset..].iter().position(|&byte| TOKEN_START_TABLE[usize::from(byte)])?;
                offset = start + 1;
                if let Some((token, end)) = self.lex_token(text, start) {
                    offset = end;
                    return Some((token, start..end));
                }
            }
        })
    }

    fn lex_token(self, text: &[u8], offset: usize) -> Option<(Token, usize)> {
        let is_cpp = self == Self::Cpp;
        Some(match (text[offset], text.get(offset + 1)) {
            (b'/', Some(b'/')) => (Token::Comment, find_line_end(text, offset, is_cpp)),
            (b'/', Some(b'*')) => (Token::Comment, find_comment_end(text, offset, !is_cpp)),
            (b'[', Some(b'{')) if !is_cpp => (Token::Verbatim, skip_past(text, offset + 2, b"}]")),
            (b'"', _) if is_cpp && is_raw_prefix(get_identifier_before(text, offset)) => {
                let open_offset = offset + memchr(b'(', &text[offset..text.len().min(offset + 18)])?;
                let terminator = [b")", &text[offset + 1..open_offset], b"\""].concat();
                (Token::Verbatim, skip_past(text, open_offset, &terminator))
            }
            (b'"', _) => (Token::Quoted, find_literal_end(text, offset)),
            // In a number, `'` is a digit separator.
            (b'\'', _) if is_cpp && !get_identifier_before(text, offset).first().is_some_and(u8::is_ascii_digit) => {
                (Token::Quoted, find_literal_end(text, offset))
            }
            (b'#', _) if is_first_on_line(text, offset) => {
                let end = find_line_end(text, offset, is_cpp);
                let (name, argument) = parse_directive(&text[offset..end]);
                match name {
                    b"if" if argument == b"0" => (Token::Directive, find_disabled_block_end(text, end)),
                    b"ifdef" | b"ifndef" | b"else" | b"endif" | b"define" => (Token::Directive, end),
                    _ if is_cpp => (Token::Directive, end),
                    // TableGen's paste operator.
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    /// Returns a copy of `text` of the same length with comments, directives and verbatim blocks
    /// replaced by spaces. Quoted literals lose only their structural punctuation, so that a key
    /// can be read from one.
    pub fn build_mask(self, text: &[u8]) -> Vec<u8> {
        let mut mask = text.to_vec();
        for offset in memchr::memchr2_iter(IF_MARKER, ENDIF_MARKER, text) {
            mask[offset] = b' ';
        }
        for (token, span) in self.iter_tokens(text) {
            let token_bytes = &mut mask[span.clone()];
            if token == Token::Quoted {
                let content_range = 1..token_bytes.len().max(2) - 1;
                for byte in &mut token_bytes[content_range] {
                    *byte = if b"(){}[];:\"".contains(byte) { b' ' } else { *byte };
                }
                continue;
            }
            for byte in token_bytes.iter_mut() {
                *byte = if *byte == b'\n' { b'\n' } else { b' ' };
            }
            if token == Token::Directive {
                match parse_directive(&text[span]).0 {
                    b"if" | b"ifdef" | b"ifndef" => token_bytes[0] = IF_MARKER,
                    b"endif" => token_bytes[0] = ENDIF_MARKER,
                    _ => {}
                }
            }
        }
        mask
    }
}

pub fn is_white_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == IF_MARKER
}

pub fn is_identifier_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub fn get_leading_identifier(text: &[u8]) -> &[u8] {
    &text[..text.iter().take_while(|&&byte| is_identifier_byte(byte)).count()]
}

pub fn get_identifier_before(text: &[u8], offset: usize) -> &[u8] {
    let length = text[..offset].iter().rev().take_while(|&&byte| is_identifier_byte(byte)).count();
    &text[offset - length..offset]
}

fn is_raw_prefix(identifier: &[u8]) -> bool {
    matches!(identifier, b"R" | b"LR" | b"uR" | b"UR" | b"u8R")
}

fn is_first_on_line(text: &[u8], offset: usize) -> bool {
    let previous_byte = text[..offset].iter().rfind(|&&byte| byte != b' ' && byte != b'\t');
    previous_byte.is_none_or(|&byte| byte == b'\n')
}

/// Returns the name of the directive on `line` and the first identifier or number after it.
fn parse_directive(line: &[u8]) -> (&[u8], &[u8]) {
    let remainder = line[1..].trim_ascii_start();
    let name = get_leading_identifier(remainder);
    (name, get_leading_identifier(remainder[name.len()..].trim_ascii_start()))
}

fn skip_past(text: &[u8], start_offset: usize, terminator: &[u8]) -> usize {
    memmem::find(&text[start_offset..], terminator)
        .map_or(text.len(), |offset| start_offset + offset + terminator.len())
}

fn find_line_end(text: &[u8], start_offset: usize, allows_continuation: bool) -> usize {
    let is_line_end = |&offset: &usize| {
        !(allows_continuation && (text[..offset].ends_with(b"\\") || text[..offset].ends_with(b"\\\r")))
    };
    let mut newlines = memchr::memchr_iter(b'\n', &text[start_offset..]).map(|offset| start_offset + offset);
    newlines.find(is_line_end).unwrap_or(text.len())
}

fn find_comment_end(text: &[u8], start_offset: usize, allows_nesting: bool) -> usize {
    let (mut offset, mut depth) = (start_offset + 2, 1);
    while depth > 0 && offset < text.len() {
        match &text[offset..] {
            [b'*', b'/', ..] => (offset, depth) = (offset + 2, depth - 1),
            [b'/', b'*', ..] if allows_nesting => (offset, depth) = (offset + 2, depth + 1),
            _ => offset += 1,
        }
    }
    offset
}

/// An unterminated literal ends at the end of its line.
fn find_literal_end(text: &[u8], start_offset: usize) -> usize {
    let mut offset = start_offset + 1;
    while let Some(distance) =
        (text.get(offset..)).and_then(|remainder| memchr3(b'\\', b'\n', text[start_offset], remainder))
    {
        offset += distance;
        match text[offset] {
            b'\\' => offset += 2,
            b'\n' => return offset,
            _ => return offset + 1,
        }
    }
    text.len()
}

/// Returns the end offset of the lines that `#if 0` disables.
fn find_disabled_block_end(text: &[u8], start_offset: usize) -> usize {
    let (mut offset, mut depth) = (start_offset, 0);
    for line in text[start_offset..].split_inclusive(|&byte| byte == b'\n') {
        let trimmed = line.trim_ascii_start();
        match trimmed.starts_with(b"#").then(|| parse_directive(trimmed).0) {
            Some(b"if" | b"ifdef" | b"ifndef") => depth += 1,
            Some(b"endif" | b"else" | b"elif") if depth == 0 => break,
            Some(b"endif") => depth -= 1,
            _ => {}
        }
        offset += line.len();
    }
    offset
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mask_and_normalize(language: Language, text: &str) -> String {
        let mask = language.build_mask(text.as_bytes());
        assert_eq!(mask.len(), text.len());
        let masked = String::from_utf8(mask).unwrap();
        masked.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn braces_in_comments_and_literals_are_masked() {
        let text = "a /* { */ \"x{\\\"\" '}' R\"z(})\")z\" b // {\\\n {\nc";
        assert_eq!(mask_and_normalize(Language::Cpp, text), "a \"x \\ \" ' ' R b c");
    }

    #[test]
    fn a_comment_is_found_after_any_length_of_code() {
        for length in 1..200 {
            let identifier = "a".repeat(length);
            assert_eq!(mask_and_normalize(Language::Cpp, &format!("{identifier}// {identifier}")), identifier);
        }
    }

    #[test]
    fn digit_separator_does_not_start_a_literal() {
        assert_eq!(mask_and_normalize(Language::Cpp, "f(1'000) {}"), "f(1'000) {}");
    }

    #[test]
    fn if_0_block_is_masked_but_its_else_branch_is_not() {
        let text = "#if 0\n{\n#if A\n#else\n#endif\n#else\nlive\n#endif\n";
        assert_eq!(mask_and_normalize(Language::Cpp, text), "live");
    }

    #[test]
    fn tablegen_mask_handles_code_blocks_nested_comments_and_paste() {
        let text = "a [{ it's { }] /* /* */ } */ b\n# c\n#ifdef X\nd\n#endif\n";
        assert_eq!(mask_and_normalize(Language::Tablegen, text), "a b # c d");
    }
}
