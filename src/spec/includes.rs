//! Scans a C++ file for its `#include` directives.

use crate::text::Pattern;
use std::{ops::Range, sync::LazyLock};

#[derive(Clone)]
pub struct Includes {
    pub directives: Vec<Include>,
    /// Whether the file has a directive that can change the meaning of a later include.
    pub has_other_directives: bool,
}

#[derive(Clone)]
pub struct Include {
    /// The text between the quotes or brackets, or the name of the macro.
    pub name: String,
    /// The byte range of `name`.
    pub span: Range<usize>,
    pub syntax: IncludeSyntax,
    /// Whether the directive is inside an `#if` other than the include guard.
    pub is_conditional: bool,
    /// Whether only includes and the include guard precede the directive.
    pub is_in_preamble: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum IncludeSyntax {
    Quotes,
    Brackets,
    Macro,
}

/// Comments and literals are matched too, so that a directive inside one is skipped.
static TOKEN: LazyLock<Pattern> = LazyLock::new(|| {
    r#"(?mx) //.* | /\*(?s:.*?)\*/ | R"\w*\((?s:.*?)\)\w*" | "(?:\\.|[^"\\\n])*" | '\\?.'
       | ^[\ \t]*\#[\ \t]*(?<directive>\w+)[\ \t]*(?<operand>"[^"\n]*"|<[^>\n]*>|\w*)"#
        .into()
});

impl Includes {
    pub fn scan_text(text: &str) -> Self {
        let tokens = TOKEN.get_regex().captures_iter(text.as_bytes());
        let directives = tokens.filter_map(|token| Some((token.name("directive")?, token.name("operand")?)));
        let directives = Vec::from_iter(directives.map(|(name, operand)| (&text[name.range()], operand.range())));
        let unguarded_directives = match &directives[..] {
            [("ifndef", tested), ("define", defined), body @ .., ("endif", _)]
                if text[tested.clone()] == text[defined.clone()] =>
            {
                body
            }
            all => all,
        };
        let (mut includes, mut depth) = (Self { directives: Vec::new(), has_other_directives: false }, 0);
        for (directive, operand) in unguarded_directives {
            match (*directive, &text[operand.clone()]) {
                ("include", operand_text) => {
                    let (syntax, span) = match operand_text.chars().next() {
                        Some('"') => (IncludeSyntax::Quotes, operand.start + 1..operand.end - 1),
                        Some('<') => (IncludeSyntax::Brackets, operand.start + 1..operand.end - 1),
                        _ => (IncludeSyntax::Macro, operand.clone()),
                    };
                    includes.directives.push(Include {
                        name: text[span.clone()].into(),
                        span,
                        syntax,
                        is_conditional: depth > 0,
                        is_in_preamble: !includes.has_other_directives,
                    });
                }
                ("pragma", "once") => {}
                _ => {
                    depth += i32::from(directive.starts_with("if")) - i32::from(*directive == "endif");
                    includes.has_other_directives = true;
                }
            }
        }
        includes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scan_skips_comments_literals_and_the_include_guard() {
        let text = "#ifndef A_H\n#define A_H\n#include \"a.h\" // \"\n/*\n#include \"comment.h\"\n*/\nchar Quote = '\"';\n\
                    auto Raw = R\"c(\n#include \"literal.h\"\n)c\";\n#if X\n # include <b.h>\n#endif\n#include NAME\n#endif\n";
        let directives = Includes::scan_text(text).directives;
        let fields = directives.iter().map(|include| (&*include.name, include.is_conditional, include.is_in_preamble));
        assert_eq!(Vec::from_iter(fields), [("a.h", false, true), ("b.h", true, false), ("NAME", false, false)]);
    }
}
