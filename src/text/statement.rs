//! Parses C++ functions and statements by bracket matching.

use super::language::{IF_MARKER, Token, is_identifier_byte};
use super::{Language, Source, Span, get_identifier_before};
use memchr::memmem;

pub struct Function {
    pub name: String,
    /// From the function name to the closing brace.
    pub span: Span,
    /// `parameters` and `body` exclude their brackets.
    pub parameters: Span,
    pub body: Span,
}

/// An `if` statement.
pub struct IfStatement {
    pub condition: Span,
    /// Excludes the braces, if there are any.
    pub body: Span,
    pub has_else: bool,
}

/// The statements of a block, and the `index` of the one that contains a given offset.
pub struct EnclosingBlock {
    pub statements: Vec<Span>,
    pub index: usize,
}

impl Source {
    pub fn split_statements(&self, block: &Span) -> Vec<Span> {
        let parse_statement = |offset: usize| {
            let start = Some(self.skip_white_space(offset)).filter(|&start| start < block.end)?;
            Some(start..self.find_statement_end(start).map_or(block.end, |end| end.min(block.end)))
        };
        std::iter::successors(parse_statement(block.start), |previous| parse_statement(previous.end)).collect()
    }

    /// Returns the span inside the braces of `statement`, or `statement` if it is not a block.
    pub fn strip_braces(&self, statement: &Span) -> Span {
        let is_block = self.get_mask()[statement.start] == b'{';
        let close_offset = is_block.then(|| self.find_closing_bracket(statement.start)).flatten();
        close_offset.map_or(statement.clone(), |close_offset| statement.start + 1..close_offset)
    }

    pub fn parse_if_statement(&self, statement: &Span) -> Option<IfStatement> {
        let open_offset =
            (self.get_identifier_at(statement.start) == b"if").then(|| self.skip_white_space(statement.start + 2))?;
        let close_offset =
            (self.get_mask().get(open_offset) == Some(&b'(')).then(|| self.find_closing_bracket(open_offset))??;
        let body = self.skip_white_space(close_offset + 1)..self.find_branch_end(close_offset + 1)?;
        Some(IfStatement {
            condition: open_offset + 1..close_offset,
            has_else: body.end < statement.end,
            body: self.strip_braces(&body),
        })
    }

    /// Returns the blocks that enclose `offset`, outermost first, descending into `if` bodies.
    pub fn find_enclosing_blocks(&self, block: &Span, offset: usize) -> Vec<EnclosingBlock> {
        let (mut blocks, mut block) = (Vec::new(), Some(block.clone()));
        while let Some(statements) = block.take().map(|block| self.split_statements(&block))
            && let Some(index) = statements.iter().position(|statement| statement.contains(&offset))
        {
            block = (self.parse_if_statement(&statements[index]).map(|if_statement| if_statement.body))
                .filter(|body| body.contains(&offset));
            blocks.push(EnclosingBlock { statements, index });
        }
        blocks
    }

    /// Whether an `#if` after `from` controls any part of `span`.
    pub fn has_conditional_code(&self, parse_statement: usize, span: &Span) -> bool {
        self.track_conditional_depth(parse_statement)(span.start) > 0
            || self.get_mask()[span.clone()].contains(&IF_MARKER)
    }

    /// Parses the function definition whose parameter list starts at `open_offset`.
    fn parse_function(&self, open_offset: usize) -> Option<Function> {
        let mask = self.get_mask();
        let prefix = mask[..open_offset].trim_ascii_end();
        let name = get_identifier_before(prefix, prefix.len());
        let close_offset = self.find_closing_bracket(open_offset)?;
        let mut brace_offset = self.skip_white_space(close_offset + 1);
        while let keyword @ (b"const" | b"override" | b"final" | b"noexcept") = self.get_identifier_at(brace_offset) {
            brace_offset = self.skip_white_space(brace_offset + keyword.len());
        }
        let is_statement = matches!(name, b"" | b"if" | b"for" | b"while" | b"switch" | b"constexpr");
        let end = (mask.get(brace_offset) == Some(&b'{') && !is_statement)
            .then(|| self.find_closing_bracket(brace_offset))??;
        Some(Function {
            name: String::from_utf8_lossy(name).into(),
            span: prefix.len() - name.len()..end + 1,
            parameters: open_offset + 1..close_offset,
            body: brace_offset + 1..end,
        })
    }

    /// The span of `function` with its template header and return type.
    pub fn get_definition_span(&self, function: &Function) -> Span {
        let previous_end = self.get_mask()[..function.span.start].iter().rposition(|byte| b";{}".contains(byte));
        self.skip_white_space(previous_end.map_or(0, |offset| offset + 1))..function.span.end
    }

    /// The names of the template parameters of `function`.
    pub fn list_template_parameters(&self, function: &Function) -> Vec<String> {
        let head = normalize_cpp(&self.extract_text(&(self.get_definition_span(function).start..function.span.start)));
        let list = head.strip_prefix("template<").and_then(|rest| rest.split('>').next());
        list.into_iter()
            .flat_map(|list| list.split(','))
            .filter_map(|parameter| parameter.rsplit(' ').next())
            .map(String::from)
            .collect()
    }

    pub fn find_function(&self, name: &str) -> Option<Function> {
        let occurrences = memmem::find_iter(self.get_mask(), &format!("{name}(")).into_owned();
        let mut definitions = occurrences.filter_map(|offset| self.parse_function(offset + name.len()));
        definitions.find(|function| function.name == name)
    }

    pub fn find_enclosing_function(&self, mut offset: usize) -> Option<Function> {
        let mask = self.get_mask();
        loop {
            offset = self.find_opening_bracket(b"{}", offset)?;
            let close_offset =
                mask[..offset].iter().rposition(|&byte| !is_identifier_byte(byte) && !byte.is_ascii_whitespace())?;
            let open_offset = (mask[close_offset] == b')').then(|| self.find_opening_bracket(b"()", close_offset));
            if let Some(function) = open_offset.flatten().and_then(|open_offset| self.parse_function(open_offset)) {
                return Some(function);
            }
        }
    }

    /// Returns the offset of the innermost `open_bracket` that is still open at `offset`.
    pub(super) fn find_opening_bracket(
        &self,
        &[open_bracket, close_bracket]: &[u8; 2],
        offset: usize,
    ) -> Option<usize> {
        let (mask, mut depth) = (&self.get_mask()[..offset], 1);
        memchr::memrchr2_iter(open_bracket, close_bracket, mask).find(|&offset| {
            depth += if mask[offset] == open_bracket { -1 } else { 1 };
            depth == 0
        })
    }
}

/// Splits normalized `code` at its top-level commas, up to an unmatched `)`. Also returns the length up to there.
pub fn split_arguments(code: &str) -> (Vec<&str>, usize) {
    let source = Source::new(code.into(), super::Language::Cpp);
    let (mut arguments, mut start, mut depth, mut end) = (Vec::new(), 0, 0, code.len());
    let literals = Vec::from_iter(super::Language::Cpp.iter_tokens(code.as_bytes()).map(|(_, span)| span));
    for (offset, byte) in source.get_mask().iter().enumerate() {
        depth += i32::from(b"([{".contains(byte)) - i32::from(b")]}".contains(byte));
        if depth < 0 {
            end = offset;
            break;
        } else if depth == 0 && *byte == b',' && !literals.iter().any(|span| span.contains(&offset)) {
            arguments.push(&code[start..offset]);
            start = offset + 1;
        }
    }
    arguments.extend((start < end).then(|| &code[start..end]));
    (arguments, end)
}

/// Removes comments and white space from `code`, except in literals and for one space between
/// adjacent identifiers.
pub fn normalize_cpp(code: &str) -> String {
    let (mut normalized, mut offset, mut is_after_space) = (String::new(), 0, false);
    let is_identifier_char = |character: char| character.is_alphanumeric() || "_$".contains(character);
    let sentinel = (Token::Comment, code.len()..code.len());
    for (token, span) in Language::Cpp.iter_tokens(code.as_bytes()).chain([sentinel]) {
        for character in code[offset..span.start].chars() {
            if !character.is_whitespace() {
                normalized.extend(
                    (is_after_space && is_identifier_char(character) && normalized.ends_with(is_identifier_char))
                        .then_some(' '),
                );
                normalized.push(character);
            }
            is_after_space = character.is_whitespace();
        }
        (offset, is_after_space) = (span.end, true);
        if token != Token::Comment {
            normalized += &code[span];
        }
    }
    normalized
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "namespace {\nstruct A {\n  void f(int (*g)()) const override {\n    a();\n    if (b) {\n      \
                        auto c = [](int) { here; };\n    } else d();\n  }\n};\n}\n";

    #[test]
    fn enclosing_function_is_found_from_a_lambda_in_an_if_body() {
        let (source, offset) = (Source::new(CODE.into(), Language::Cpp), CODE.find("here").unwrap());
        let function = source.find_enclosing_function(offset).unwrap();
        assert_eq!((&*function.name, &CODE[function.parameters]), ("f", "int (*g)()"));
        let blocks = source.find_enclosing_blocks(&function.body, offset);
        assert_eq!(Vec::from_iter(blocks.iter().map(|block| block.index)), [1, 0]);
        assert!(source.parse_if_statement(&blocks[0].statements[1]).unwrap().has_else);
        assert!(source.find_function("a").is_none());
    }

    #[test]
    fn normalize_cpp_keeps_spaces_only_between_identifiers_and_in_literals() {
        assert_eq!(normalize_cpp("const  auto *A = f(/*x=*/1, \"a  b\"); // c"), "const auto*A=f(1,\"a  b\");");
    }
}
