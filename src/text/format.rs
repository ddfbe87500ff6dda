//! Indents rendered code and wraps long lines, as clang-format does in LLVM style.
//!
//! It handles only the statements that templates generate, one per line. It is not a general
//! formatter.

use super::{Language, Pattern, Span};
use std::sync::LazyLock;

pub const COLUMN_LIMIT: usize = 80;
const INDENT_WIDTH: usize = 2;
const CONTINUATION_INDENT: usize = 4;

/// Delimits a line that must not be formatted. Specs cannot contain control characters.
const VERBATIM_MARKER: char = '\u{4}';

/// Marks the user's C++ `code` as verbatim. Indents it by `indent` columns, unless that would
/// change a multiline literal.
pub fn mark_verbatim(code: &str, indent: usize) -> String {
    let has_multiline_literal = Language::Cpp.has_multiline_literal(code);
    let mark_line = |line: &str| {
        let keeps_indent = has_multiline_literal || line.is_empty() || line.starts_with('#');
        let indent = if keeps_indent { 0 } else { indent };
        format!("{VERBATIM_MARKER}{:indent$}{line}{VERBATIM_MARKER}", "")
    };
    code.lines().map(mark_line).collect::<Vec<_>>().join("\n")
}

/// Removes the markers that [`mark_verbatim`] added.
pub fn strip_verbatim_markers(text: &str) -> String {
    text.replace(VERBATIM_MARKER, "")
}

/// Indents C++ by its block structure, starting at `base_indent`. TableGen keeps its relative
/// indentation.
pub fn format_code(text: &str, language: Language, base_indent: usize) -> String {
    let mut nesting = IndentState::default();
    let mut output = String::with_capacity(2 * text.len());
    for line in text.lines() {
        let is_skipped = line.trim().is_empty() || line.contains(VERBATIM_MARKER);
        let (indent, line) = match language {
            _ if is_skipped => (0, line.trim()),
            Language::Cpp => (base_indent + INDENT_WIDTH * nesting.advance_level(line), line.trim()),
            _ => (base_indent, line),
        };
        let start = output.len();
        output.extend(std::iter::repeat_n(' ', indent));
        output.push_str(line);
        if !is_skipped
            && indent + line.len() > COLUMN_LIMIT
            && let Some(wrapped) = Line::new(&output[start..], language).wrap_line()
        {
            output.replace_range(start.., &wrapped);
        }
        output.push('\n');
    }
    output.pop();
    output
}

/// Fills lines of up to `width` columns with `words`. A longer word gets its own line.
pub fn fill_lines(words: impl IntoIterator<Item = String>, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if line.chars().count() + 1 + word.chars().count() <= width => line.extend([" ", &word]),
            _ => lines.push(word),
        }
    }
    lines
}

/// Formats `items` between `prefix` and `suffix`: aligned after `prefix` if every item fits there,
/// otherwise on new lines with a hanging indent.
pub fn format_list(items: &[impl AsRef<str>], prefix: &str, suffix: &str, separator: &str) -> String {
    let layout_at = |column: usize| {
        let lines = fill_lines(append_separators(items, separator, suffix), COLUMN_LIMIT.saturating_sub(column));
        let is_within_limit = lines.iter().all(|line| column + line.chars().count() <= COLUMN_LIMIT);
        let text = lines.join(&format!("\n{:column$}", ""));
        (text, lines.len(), is_within_limit)
    };
    let hanging_indent = prefix.len() - prefix.trim_start().len() + CONTINUATION_INDENT;
    let ((aligned, aligned_line_count, is_within_limit), (hanging, hanging_line_count, _)) =
        (layout_at(prefix.len()), layout_at(hanging_indent));
    if items.is_empty() {
        format!("{prefix}{suffix}")
    } else if is_within_limit && aligned_line_count <= hanging_line_count + 1 {
        format!("{prefix}{aligned}")
    } else {
        format!("{}\n{:hanging_indent$}{hanging}", prefix.trim_end(), "")
    }
}

fn append_separators(items: &[impl AsRef<str>], separator: &str, suffix: &str) -> Vec<String> {
    let get_terminator = |index| {
        if index + 1 == items.len() { suffix } else { separator }
    };
    let items = items.iter().enumerate();
    items.map(|(index, item)| [item.as_ref(), get_terminator(index)].concat()).collect()
}

#[derive(Default)]
struct IndentState {
    /// The number of open braces and `case` labels.
    depth: usize,
    /// The number of headers such as `if (...)` whose unbraced body has not ended yet.
    pending_bodies: usize,
}

impl IndentState {
    fn advance_level(&mut self, line: &str) -> usize {
        let code = Line::new(line, Language::Cpp).code;
        let code = code.trim_ascii();
        self.depth = self.depth.saturating_sub(code.starts_with(b"}").into());
        let level = self.depth + self.pending_bodies;
        match code.last() {
            None => {}
            Some(b'{' | b':') => self.depth += 1,
            Some(b';' | b'}') => self.pending_bodies = 0,
            Some(_) => self.pending_bodies += 1,
        }
        level
    }
}

struct Line<'a> {
    text: &'a str,
    language: Language,
    /// `text` with comments replaced by spaces, and literals replaced by `"` characters.
    code: Vec<u8>,
}

impl<'a> Line<'a> {
    fn new(text: &'a str, language: Language) -> Self {
        let mut code = text.as_bytes().to_vec();
        for (token, span) in language.iter_tokens(text.as_bytes()) {
            let is_literal = token == super::language::Token::Quoted;
            code[span].fill(if is_literal { b'"' } else { b' ' });
        }
        Self { text, language, code }
    }

    fn wrap_line(&self) -> Option<String> {
        match self.language {
            Language::Tablegen => self.wrap_record(),
            _ => self.wrap_statement(),
        }
    }

    fn wrap_record(&self) -> Option<String> {
        let open_bracket = match self.code.trim_ascii() {
            [.., b'{'] => return None,
            [b'd', b'e', b'f', ..] => b'<',
            _ => b'[',
        };
        let list = self.find_bracket_contents(self.code.iter().position(|&byte| byte == open_bracket)?)?;
        Some(self.wrap_list(list, ","))
    }

    /// Wraps at the operator with the lowest precedence.
    fn wrap_statement(&self) -> Option<String> {
        let start = self.text.len() - self.text.trim_start().len();
        let statement = start..self.text.trim_end_matches(';').len();
        let has_prefix = |prefix: &str| self.text[start..].starts_with(prefix);
        let find_operator = |operator| self.find_top_level_separators(&statement, operator).first().copied();
        let wrap_at = |from: usize| format_list(&[&self.text[from..]], &self.text[..from], "", "");
        let arguments = self.find_last_list(&statement);
        if has_prefix("if (") || has_prefix("else if (") {
            let condition = arguments?;
            let mut operators = [" ||", " &&", " !="].into_iter();
            return match operators.find(|operator| !self.find_top_level_separators(&condition, operator).is_empty()) {
                Some(operator) => Some(self.align_list(&condition, operator)),
                None => Some(self.wrap_list(self.find_multi_item_list(condition)?, ",")),
            };
        }
        if has_prefix("for (") {
            let header = arguments?;
            let colon_end = *self.find_top_level_separators(&header, " :").first()? + " :".len();
            let (variable, range) = self.text.split_at(colon_end);
            return Some(format!("{variable}\n{:1$}{range}", "", header.start - 1));
        }
        if let Some(wrapped) = arguments.clone().and_then(|list| self.wrap_signature(start, list)) {
            return Some(wrapped);
        }
        if let Some(offset) = find_operator(" <<") {
            return Some(wrap_at(offset + 1));
        }
        if has_prefix("return ") && find_operator(" +").is_some() {
            return Some(self.wrap_list(start + "return ".len()..statement.end, " +"));
        }
        if let Some(arguments) = arguments.clone().filter(|arguments| self.text[arguments.start..].starts_with("::new"))
        {
            let class_start = arguments.start + self.text[arguments.clone()].find(") ")? + 1;
            let hanging = " ".repeat(arguments.start + CONTINUATION_INDENT - 1) + &self.text[class_start..];
            let hanging = Line::new(&hanging, self.language);
            let list = hanging.find_bracket_contents(hanging.text.find('(')?)?;
            return Some(format!("{}\n{}", &self.text[..class_start], hanging.wrap_list(list, ",")));
        }
        // An initializer or single argument that fits on one continuation line is not split.
        let single_argument = arguments.clone().filter(|list| self.find_top_level_separators(list, ",").is_empty());
        let break_offsets =
            [find_operator(" =").map(|offset| offset + " = ".len()), single_argument.map(|list| list.start)];
        let is_within_limit = |from: &usize| start + CONTINUATION_INDENT + self.text.len() - from <= COLUMN_LIMIT;
        if let Some(from) = break_offsets.into_iter().flatten().find(is_within_limit) {
            return Some(wrap_at(from));
        }
        match (arguments.clone().and_then(|arguments| self.find_multi_item_list(arguments)), find_operator(" =")) {
            (Some(list), _) => Some(self.wrap_list(list, ",")),
            (None, Some(offset)) => Some(wrap_at(offset + " = ".len())),
            (None, None) => Some(self.wrap_list(arguments.filter(|arguments| !arguments.is_empty())?, ",")),
        }
    }

    /// Wraps a function signature. The return type may get its own line.
    fn wrap_signature(&self, start: usize, parameters: Span) -> Option<String> {
        static SIGNATURE: LazyLock<Pattern> =
            LazyLock::new(|| r"\A(?:static )?[\w:<>]+ \*?(?<name>[\w:]+)\((?:const )?[\w:<> *]+[ &*]\w+[,)]".into());
        let name_start = start + SIGNATURE.get_regex().captures(&self.code[start..])?.name("name")?.start();
        let try_align = |text: &str| {
            let line = Line::new(text, self.language);
            let lines = line.align_list(&line.find_bracket_contents(text.find('(')?)?, ",");
            Some(lines).filter(|wrapped| wrapped.lines().all(|line| line.len() <= COLUMN_LIMIT))
        };
        let split_signature = try_align(&(" ".repeat(start) + &self.text[name_start..]));
        let split_signature =
            split_signature.map(|declarator| format!("{}\n{declarator}", self.text[..name_start].trim_end()));
        let shortest = [try_align(self.text), split_signature]
            .into_iter()
            .flatten()
            .min_by_key(|candidate| candidate.lines().count());
        Some(shortest.unwrap_or_else(|| self.wrap_list(parameters, ",")))
    }

    /// Returns `list` if it has several items. Otherwise recurses into its only item.
    fn find_multi_item_list(&self, list: Span) -> Option<Span> {
        match self.find_top_level_separators(&list, ",").is_empty() {
            true => self.find_multi_item_list(self.find_last_list(&list)?),
            false => Some(list),
        }
    }

    /// Returns the change in bracket depth that the byte at `offset` causes.
    fn get_depth_delta(&self, offset: usize) -> i32 {
        match (self.code[offset], self.language) {
            (b'(' | b'[', _) | (b'<', Language::Tablegen) => 1,
            (b')' | b']', _) | (b'>', Language::Tablegen) => -1,
            // Unlike an operator, a template angle bracket has no space before it.
            (b'<', _) if offset > 0 && self.code[offset - 1].is_ascii_alphanumeric() => 1,
            (b'>', _) if offset > 0 && !b" -".contains(&self.code[offset - 1]) => -1,
            _ => 0,
        }
    }

    /// Yields each offset in `span` with the bracket depth before it.
    fn iter_depths(&self, span: &Span) -> impl Iterator<Item = (usize, i32)> {
        let advance_depth =
            |depth: &mut i32, offset| Some((offset, std::mem::replace(depth, *depth + self.get_depth_delta(offset))));
        span.clone().scan(0, advance_depth)
    }

    fn find_bracket_contents(&self, open_offset: usize) -> Option<Span> {
        let remainder = open_offset + 1..self.code.len();
        let (close_offset, _) =
            (self.iter_depths(&remainder)).find(|&(offset, depth)| depth + self.get_depth_delta(offset) < 0)?;
        Some(open_offset + 1..close_offset)
    }

    fn find_last_list(&self, span: &Span) -> Option<Span> {
        let open_parentheses =
            self.iter_depths(span).filter(|&(offset, depth)| depth == 0 && self.code[offset] == b'(');
        self.find_bracket_contents(open_parentheses.last()?.0)
    }

    /// Returns the offsets in `span` of each `separator` that is outside all brackets and is
    /// followed by a space.
    fn find_top_level_separators(&self, span: &Span, separator: &str) -> Vec<usize> {
        let is_separator_at = |offset: usize| {
            let remainder = self.code[offset..span.end].strip_prefix(separator.as_bytes());
            remainder.is_some_and(|remainder| remainder.starts_with(b" "))
        };
        let separators = self.iter_depths(span).filter(|&(offset, depth)| depth == 0 && is_separator_at(offset));
        separators.map(|(offset, _)| offset).collect()
    }

    fn split_items(&self, list: &Span, separator: &str) -> Vec<&'a str> {
        let (mut items, mut start) = (Vec::new(), list.start);
        for end in self.find_top_level_separators(list, separator).into_iter().chain([list.end]) {
            items.push(&self.text[start..end]);
            start = end + separator.len() + 1;
        }
        items
    }

    /// Aligns each line of `list` with its first item, even if the line exceeds the column limit.
    fn align_list(&self, list: &Span, separator: &str) -> String {
        let items = append_separators(&self.split_items(list, separator), separator, &self.text[list.end..]);
        let lines = fill_lines(items, COLUMN_LIMIT.saturating_sub(list.start));
        self.text[..list.start].to_owned() + &lines.join(&format!("\n{:1$}", "", list.start))
    }

    fn wrap_list(&self, list: Span, separator: &str) -> String {
        let (prefix, suffix) = (&self.text[..list.start], &self.text[list.end..]);
        format_list(&self.split_items(&list, separator), prefix, suffix, separator)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn list_is_aligned_or_uses_hanging_indent() {
        let long_item = "x".repeat(70);
        assert_eq!(format_list(&["a", "b"], "f(", ");", ","), "f(a, b);");
        assert_eq!(format_list(&[&long_item, &long_item], "f(", ");", ","), format!("f({long_item},\n  {long_item});"));
        assert_eq!(format_list(&[&long_item], "  function(", ");", ","), format!("  function(\n      {long_item});"));
    }

    #[test]
    fn indentation_follows_block_structure() {
        let unindented = "case A: {\nif (a) // {\n// b\nfor (c : d)\ne(\"}\");\nelse\nf();\n\n}";
        let expected = "  case A: {\n    if (a) // {\n      // b\n      for (c : d)\n        e(\"}\");\n    else\n      f();\n\n  }";
        assert_eq!(format_code(unindented, Language::Cpp, 2), expected);
    }

    #[test]
    fn string_literal_is_never_split() {
        let text = format!("\"{}\"", "a, (b || ".repeat(9));
        let formatted = format_code(&format!("f({text});"), Language::Cpp, 0);
        assert_eq!(formatted, format!("f(\n    {text});"));
    }
}
