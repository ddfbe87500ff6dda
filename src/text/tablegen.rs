//! Parses TableGen classes and records without evaluating them.

use super::language::{Token, is_identifier_byte};
use super::{Language, Source, Span};
use crate::limits;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A string, or a code block.
    Text(String),
    Integer(i64),
    /// A record or a parameter, with any `.Field`.
    Name(String),
    List(Vec<Value>),
    /// An instance of a class, or an operator such as `!listconcat`.
    Call(Call),
    /// Values joined by the paste operator `#`.
    Paste(Vec<Value>),
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub class: String,
    /// Each value, with its name if it is a named argument.
    pub arguments: Vec<(Option<String>, Value)>,
}

/// A `let` in a record's body, or one that encloses the record.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub value: Value,
    pub span: Span,
}

#[derive(Debug)]
pub struct Record {
    /// Empty for an anonymous record.
    pub name: String,
    pub is_class: bool,
    /// The name and default value of each template parameter.
    pub parameters: Vec<(String, Value)>,
    pub parents: Vec<Call>,
    pub fields: Vec<Field>,
    pub span: Span,
}

impl Value {
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_name(&self) -> Option<&str> {
        match self {
            Self::Name(name) => Some(name),
            _ => None,
        }
    }

    pub fn as_integer(&self) -> Option<i64> {
        match self {
            Self::Integer(number) => Some(*number),
            _ => None,
        }
    }

    pub fn as_items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }
}

impl Call {
    pub fn iter_values(&self) -> impl Iterator<Item = &Value> {
        self.arguments.iter().map(|(_, value)| value)
    }
}

/// Returns the concatenated value of adjacent C++ or TableGen string `literals`.
pub fn unquote_literals(literals: &str) -> String {
    let (mut text, mut is_in_literal, mut chars) = (String::new(), false, literals.chars());
    while let Some(character) = chars.next() {
        match character {
            '"' => is_in_literal = !is_in_literal,
            _ if !is_in_literal => {}
            '\\' => text.extend(chars.next().map(|escaped| match escaped {
                'n' => '\n',
                't' => '\t',
                other => other,
            })),
            _ => text.push(character),
        }
    }
    text
}

struct Parser<'a> {
    source: &'a Source,
    /// Identifiers, literals and single punctuation characters.
    lexemes: Vec<Span>,
    cursor: usize,
}

impl Source {
    /// Skips the records inside a `multiclass`, a `foreach` or an `if`.
    pub fn parse_records(&self) -> Vec<Record> {
        let mut parser = Parser { source: self, lexemes: split_lexemes(self.get_text()), cursor: 0 };
        let mut records = Vec::new();
        while !parser.peek().is_empty() {
            parser.parse_object(&[], 0, &mut records);
        }
        records
    }
}

fn split_lexemes(text: &[u8]) -> Vec<Span> {
    let (mut lexemes, mut offset) = (Vec::new(), 0);
    let sentinel = (Token::Comment, text.len()..text.len());
    for (token, span) in Language::Tablegen.iter_tokens(text).chain([sentinel]) {
        while offset < span.start {
            let remainder = &text[offset..span.start];
            let length = remainder.iter().take_while(|&&byte| is_identifier_byte(byte)).count();
            lexemes.extend(remainder[0].is_ascii_graphic().then(|| offset..offset + length.max(1)));
            offset += length.max(1);
        }
        offset = span.end;
        lexemes.extend(matches!(token, Token::Quoted | Token::Verbatim).then_some(span));
    }
    lexemes
}

impl<'a> Parser<'a> {
    fn peek_nth(&self, lookahead: usize) -> &'a [u8] {
        let span = self.lexemes.get(self.cursor + lookahead);
        span.map_or(&[], |span| &self.source.get_text()[span.clone()])
    }

    fn peek(&self) -> &'a [u8] {
        self.peek_nth(0)
    }

    fn take_lexeme(&mut self) -> String {
        let span = self.lexemes.get(self.cursor).cloned().unwrap_or_default();
        self.cursor += 1;
        self.source.extract_text(&span)
    }

    fn consume_if(&mut self, expected: &str) -> bool {
        let is_match = self.peek() == expected.as_bytes();
        self.cursor += usize::from(is_match);
        is_match
    }

    /// Returns the span from the lexeme at `start_index` to the last consumed lexeme.
    fn get_span_since(&self, start_index: usize) -> Span {
        self.lexemes[start_index].start..self.lexemes[self.cursor.min(self.lexemes.len()) - 1].end
    }

    /// Advances to the next of `delimiters` that is outside all brackets.
    fn skip_to(&mut self, delimiters: &[u8]) {
        let mut depth = 0_usize;
        loop {
            match self.peek() {
                [] => return,
                [punctuator] if depth == 0 && delimiters.contains(punctuator) => return,
                [b'(' | b'[' | b'{' | b'<'] => depth += 1,
                [b')' | b']' | b'}' | b'>'] => depth = depth.saturating_sub(1),
                _ => {}
            }
            self.cursor += 1;
        }
    }

    fn parse_object(&mut self, outer_fields: &[Field], depth: usize, records: &mut Vec<Record>) {
        let start_index = self.cursor;
        match &*self.take_lexeme() {
            "let" if depth < limits::MAX_NESTING_DEPTH => {
                let mut outer_fields = outer_fields.to_vec();
                outer_fields.push(self.parse_field());
                while self.consume_if(",") {
                    outer_fields.push(self.parse_field());
                }
                self.consume_if("in");
                if !self.consume_if("{") {
                    return self.parse_object(&outer_fields, depth + 1, records);
                }
                while !self.peek().is_empty() && !self.consume_if("}") {
                    self.parse_object(&outer_fields, depth + 1, records);
                }
            }
            keyword @ ("class" | "def") => {
                records.push(self.parse_record(keyword == "class", start_index, outer_fields))
            }
            "include" => self.cursor += 1,
            ";" | "}" => {}
            _ => {
                self.skip_to(b";{");
                if self.consume_if("{") {
                    self.skip_to(b"}");
                }
                self.cursor += 1;
            }
        }
    }

    fn parse_field(&mut self) -> Field {
        let (start_index, name) = (self.cursor.min(self.lexemes.len() - 1), self.take_lexeme());
        self.consume_if("=");
        Field { name, value: self.parse_value(0), span: self.get_span_since(start_index) }
    }

    fn parse_record(&mut self, is_class: bool, start_index: usize, outer_fields: &[Field]) -> Record {
        let is_named = self.peek().first().is_some_and(|&byte| is_identifier_byte(byte));
        let name = if is_named { self.take_lexeme() } else { String::new() };
        let (mut parameters, mut parents, mut fields) = (Vec::new(), Vec::new(), outer_fields.to_vec());
        if self.consume_if("<") {
            while !self.peek().is_empty() && !self.consume_if(">") {
                self.skip_to(b"=,>");
                self.cursor -= 1;
                let name = self.take_lexeme();
                let default = self.consume_if("=").then(|| self.parse_value(0));
                parameters.push((name, default.unwrap_or(Value::Other)));
                self.consume_if(",");
            }
        }
        self.skip_to(b":;{");
        while self.consume_if(":") || self.consume_if(",") {
            let class = self.take_lexeme();
            parents.push(self.parse_call(class, 0));
        }
        if self.consume_if("{") {
            while !self.peek().is_empty() && !self.consume_if("}") {
                fields.extend(self.consume_if("let").then(|| self.parse_field()));
                self.skip_to(b";}");
                self.consume_if(";");
            }
        }
        Record { name, is_class, parameters, parents, fields, span: self.get_span_since(start_index) }
    }

    /// Parses comma-separated values up to `close_bracket`.
    fn parse_arguments(&mut self, close_bracket: &str, depth: usize) -> Vec<(Option<String>, Value)> {
        let mut arguments = Vec::new();
        while !self.peek().is_empty() && !self.consume_if(close_bracket) {
            let name = (self.peek_nth(1) == b"=").then(|| self.take_lexeme());
            self.consume_if("=");
            arguments.push((name, self.parse_value(depth + 1)));
            self.skip_to(&[b',', close_bracket.as_bytes()[0]]);
            self.consume_if(",");
        }
        arguments
    }

    fn parse_call(&mut self, class: String, depth: usize) -> Call {
        let arguments = self.consume_if("<").then(|| self.parse_arguments(">", depth));
        Call { class, arguments: arguments.unwrap_or_default() }
    }

    fn parse_value(&mut self, depth: usize) -> Value {
        let mut parts = vec![self.parse_simple_value(depth)];
        while self.consume_if("#") {
            parts.push(self.parse_simple_value(depth));
        }
        match parts.len() {
            1 => parts.remove(0),
            _ => Value::Paste(parts),
        }
    }

    fn parse_simple_value(&mut self, depth: usize) -> Value {
        let can_start_value = |&byte: &u8| is_identifier_byte(byte) || b"\"[!-".contains(&byte);
        if depth > limits::MAX_NESTING_DEPTH || !self.peek().first().is_some_and(can_start_value) {
            return Value::Other;
        }
        let mut lexeme = self.take_lexeme();
        match lexeme.as_bytes() {
            [b'"', ..] => {
                while self.peek().starts_with(b"\"") {
                    lexeme += &self.take_lexeme();
                }
                Value::Text(unquote_literals(&lexeme))
            }
            [b'[', b'{', ..] => Value::Text(lexeme[2..].trim_end_matches("}]").into()),
            b"[" => {
                let items = self.parse_arguments("]", depth).into_iter();
                // Skip the element type.
                self.parse_call(String::new(), depth);
                Value::List(items.map(|(_, item)| item).collect())
            }
            b"!" => {
                let class = lexeme + &self.take_lexeme();
                self.parse_call(String::new(), depth);
                let arguments = self.consume_if("(").then(|| self.parse_arguments(")", depth));
                let arguments = arguments.unwrap_or_default();
                Value::Call(Call { class, arguments })
            }
            b"true" | b"false" => Value::Integer((lexeme == "true").into()),
            b"-" => (lexeme + &self.take_lexeme()).parse().map_or(Value::Other, Value::Integer),
            [b'0'..=b'9', ..] => lexeme.parse().map_or(Value::Other, Value::Integer),
            _ if self.peek() == b"<" => Value::Call(self.parse_call(lexeme, depth)),
            _ => {
                while self.consume_if(".") {
                    lexeme = format!("{lexeme}.{}", self.take_lexeme());
                }
                Value::Name(lexeme)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_records(text: &str) -> Vec<Record> {
        Source::new(text.into(), Language::Tablegen).parse_records()
    }

    #[test]
    fn record_inherits_fields_of_enclosing_let() {
        let records = parse_records(
            r#"class C<list<int> L, bit b = true> : B<L>;
               foreach i = [1] in { def Skipped#i; }
               let X = -1 in { def D : C<[], b = 0>, E { // }
                 let Y = "a\"" "b"; bit Z = 1; let W = [{ } }]; } }"#,
        );
        let [class, record] = &records[..] else { panic!("{records:?}") };
        let parameters = [("L".into(), Value::Other), ("b".into(), Value::Integer(1))];
        assert_eq!(class.parameters, parameters);
        assert_eq!(record.parents[0].arguments[1].0.as_deref(), Some("b"));
        assert_eq!(
            Vec::from_iter(record.fields.iter().map(|field| field.value.clone())),
            [Value::Integer(-1), Value::Text("a\"b".into()), Value::Text(" } ".into())]
        );
    }

    #[test]
    fn any_substring_parses_without_panic() {
        let text = r#"let A = [B<"x", !f<T>(1, 2)>], C = D.E in class F<int G = 1> : H<[[{ a }]]> { let I = J # K; }"#;
        for start in 0..text.len() {
            for end in start..=text.len() {
                assert!(parse_records(&text[start..end]).len() <= 1);
            }
        }
        assert_eq!(parse_records(&format!("def A : B<{}", "[".repeat(100_000))).len(), 1);
    }
}
