//! Compares two entries. White space is significant inside a literal and between identifiers.

use super::language::{Token, is_identifier_byte, is_white_space};
use super::{Language, Span};
use regex::Regex;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Similarity {
    Same,
    /// Only the white space in prose differs.
    Rewrapped,
    /// Only comments, and possibly the white space in prose, differ.
    CommentsDiffer,
    Different,
}

/// An entry without the details that a code formatter may change. Commit digests are computed from
/// it, so changing it changes a stored format.
#[derive(Default)]
pub struct NormalForm {
    pub code: Vec<u8>,
    pub comments: Vec<u8>,
    pub prose: Vec<u8>,
}

pub fn compare_entries(left: &str, right: &str, language: Language) -> Similarity {
    if left.trim() == right.trim() {
        return Similarity::Same;
    }
    let (left, right) = (NormalForm::new(left, language), NormalForm::new(right, language));
    if left.code != right.code {
        Similarity::Different
    } else if left.comments != right.comments {
        Similarity::CommentsDiffer
    } else if left.prose != right.prose {
        Similarity::Rewrapped
    } else {
        Similarity::Same
    }
}

impl NormalForm {
    pub fn new(text: &str, language: Language) -> Self {
        let text = escape_literals(text.trim(), language);
        let text = text.as_bytes();
        let (mut code, mut comments, mut prose) = (Vec::new(), Vec::new(), Vec::new());
        let mut offset = 0;
        for (token, span) in language.iter_tokens(text) {
            code.extend(&text[offset..span.start]);
            offset = span.end;
            let text = &text[span];
            // A formatter may reflow a comment, and split a long literal in two.
            match token {
                Token::Comment => {
                    comments.extend(text.iter().skip_while(|&&byte| byte == b'/'));
                    comments.push(b' ');
                }
                Token::Quoted if text[0] == b'"' && code.trim_ascii_end().ends_with(b"\"") => {
                    code.truncate(code.trim_ascii_end().len() - 1);
                    code.extend(&text[1..]);
                }
                Token::Quoted | Token::Directive => code.extend(text),
                Token::Verbatim => {
                    code.extend(text);
                    prose.extend(text);
                }
            }
        }
        code.extend(&text[offset..]);
        if !language.is_code() {
            prose.extend(text);
        }
        Self { code: strip_white_space(&code), comments: strip_white_space(&comments), prose }
    }
}

/// Removes white space, but keeps one space where two tokens would otherwise merge.
pub(super) fn strip_white_space(text: &[u8]) -> Vec<u8> {
    let needs_space =
        |left, right| is_identifier_byte(left) && is_identifier_byte(right) || left == right && b"+-".contains(&left);
    let mut stripped = Vec::with_capacity(text.len());
    for segment in text.split(|&byte| is_white_space(byte)) {
        if let Some((&left, &right)) = stripped.last().zip(segment.first())
            && needs_space(left, right)
        {
            stripped.push(b' ');
        }
        stripped.extend(segment);
    }
    stripped
}

/// Replaces the white space in literals with visible characters. Line breaks are preserved.
pub(super) fn escape_literals(text: &str, language: Language) -> String {
    let (mut escaped, mut offset) = (String::with_capacity(text.len()), 0);
    for span in find_literals(text, language) {
        escaped.push_str(&text[offset..span.start]);
        for character in text[span.clone()].chars() {
            match character {
                ' ' => escaped.push('␠'),
                '\t' => escaped.push('␉'),
                '\n' => escaped.push_str("\n␊"),
                other => escaped.push(other),
            }
        }
        offset = span.end;
    }
    escaped + &text[offset..]
}

fn find_literals(text: &str, language: Language) -> Vec<Span> {
    static STRING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:\\.|[^"\\\n])*""#).expect("the regex is valid"));
    let find_strings = |span: Span| {
        let strings = STRING.find_iter(&text[span.clone()]);
        Vec::from_iter(strings.map(|string_match| span.start + string_match.start()..span.start + string_match.end()))
    };
    let lexer = match language {
        Language::Markdown | Language::Rst => return find_strings(0..text.len()),
        Language::Tablegen => Language::Tablegen,
        // A whole file is compared as text, and is C++ or has strings like those of C++.
        Language::Cpp | Language::Text => Language::Cpp,
    };
    let find_in_token = |(token, span)| match token {
        Token::Comment => Vec::new(),
        Token::Quoted => vec![span],
        Token::Verbatim if lexer == Language::Cpp => vec![span],
        Token::Verbatim | Token::Directive => find_strings(span),
    };
    lexer.iter_tokens(text.as_bytes()).flat_map(find_in_token).collect()
}

#[cfg(test)]
mod tests {
    use super::{Language::*, Similarity::*, compare_entries};

    #[test]
    fn formatting_is_ignored() {
        assert_eq!(compare_entries("f(a, \"x y\");", "f(\n  a,\"x \"\n \"y\");", Cpp), Same);
        assert_eq!(compare_entries("a; // b c", "a; // b\n // c", Cpp), Same);
    }

    #[test]
    fn white_space_in_a_literal_is_a_difference() {
        for (left, right, language) in [
            ("f(\"x y\");", "f(\"x  y\");", Cpp),
            ("f(\" has \");", "f(\"has\");", Text),
            ("f(' ');", "f('\t');", Text),
            ("R\"(a\n b)\"", "R\"(a\n  b)\"", Text),
            ("R\"(a\nb)\"", "R\"(a\n\nb)\"", Cpp),
            ("#define A \"x \"", "#define A \"x\"", Cpp),
            ("x = [{f(\"a \");}];", "x = [{f(\"a\");}];", Tablegen),
            ("Write ``\"a \"``.", "Write ``\"a\"``.", Rst),
        ] {
            assert_eq!(compare_entries(left, right, language), Different, "{left}");
        }
    }

    #[test]
    fn white_space_that_separates_tokens_is_a_difference() {
        assert_eq!(compare_entries("a - -b", "a --b", Cpp), Different);
        assert_eq!(compare_entries("any one", "anyone", Rst), Different);
        assert_eq!(compare_entries("a; // b/c", "a; // bc", Cpp), CommentsDiffer);
    }

    #[test]
    fn comments_and_wrapping_differ_from_code() {
        assert_eq!(compare_entries("a; // b", "a;", Cpp), CommentsDiffer);
        assert_eq!(compare_entries("x = [{a b}];", "x = [{a\nb}];", Tablegen), Rewrapped);
        assert_eq!(compare_entries("a b", "a c", Rst), Different);
    }
}
