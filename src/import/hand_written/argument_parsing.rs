//! Recognizes handler statements that check and read arguments, as the generated handler does.

use super::handler::{Guard, HandlerParser};
use crate::import::idioms::{IDIOMS, Idiom, capture_all};
use crate::spec::{Argument, ArgumentType as Type, Literal, Severity};
use crate::text::Span;
use heck::ToUpperCamelCase;
use std::sync::LazyLock;

/// Splits a declaration such as `int a = 0, b;` into one statement per variable.
fn split_declarators(code: &str) -> Vec<String> {
    match code.trim_end_matches(';').split_once(' ') {
        Some((r#type, declarators)) if !code.contains(['(', '"', '<', '*']) => {
            declarators.split(',').map(|declarator| format!("{type} {declarator};")).collect()
        }
        _ => vec![code.into()],
    }
}

impl HandlerParser<'_> {
    /// The record declares how a value is stored. What users write depends on how the handler reads it.
    pub fn retype_arguments(&mut self) {
        let code = self.get_normalized_code(&self.body.location.span);
        for (index, argument) in self.draft.spec.args.iter_mut().enumerate().filter(|(_, argument)| !argument.many) {
            let reads_string = code.contains(&format!("checkStringLiteralArgumentAttr(AL,{index},"));
            let integer_variable = capture_all(&format!("AL.getArgAsExpr({index}), $x"), &code).pop();
            let read_type = match (argument.r#type, integer_variable) {
                (Type::String, _) if !reads_string && code.contains(&format!("getArgAsIdent({index})")) => {
                    Type::Identifier
                }
                (Type::Identifier, _) if reads_string => Type::String,
                // The stored value is derived from the integer, so it must not keep its getter.
                (Type::Bool, Some(variable)) if code.contains("checkUInt32Argument(") => {
                    argument.name = variable.to_upper_camel_case();
                    Type::Unsigned
                }
                _ => continue,
            };
            let (name, declared_type) = (&argument.name, std::mem::replace(&mut argument.r#type, read_type));
            let reason = format!(
                "get{name}() returns the `{read_type}` that the handler reads, not the `{declared_type}` of the record"
            );
            self.draft.unimported.push(self.draft.record_location.to_unimported(reason));
            if argument.default.take().is_some() {
                self.draft.optional_indices.push(index);
            }
        }
    }

    /// Returns the index of the argument that the expression `code` refers to.
    pub fn find_argument_index(&self, code: &str) -> Option<usize> {
        let captures = IDIOMS.handler.arguments.match_exact(code)?;
        let index =
            captures.get_number("index").or_else(|| self.argument_indices.get(captures.get("variable")?).copied());
        index.filter(|&index| index < self.draft.spec.args.len())
    }

    /// Returns whether `statement` only checks and reads arguments, as the generated handler does.
    pub fn parse_argument_statement(&mut self, statement: &Span) -> bool {
        let (source, idioms) = (&self.body.location.file.source, &IDIOMS.handler);
        if let Some(guard) = self.parse_guard(statement) {
            let condition = match guard.condition.split_once("&&") {
                Some((presence_test, remaining_condition)) if idioms.is_given.is_match(presence_test) => {
                    remaining_condition
                }
                _ => &guard.condition,
            };
            return self.is_redundant(condition).unwrap_or(false) || self.read_value(condition, &guard).is_some();
        }
        match source.parse_if_statement(statement) {
            Some(branch)
                if !branch.has_else
                    && (!self.draft.optional_indices.is_empty()
                        || self.draft.spec.args.iter().any(|argument| argument.default.is_some()))
                    && idioms.is_given.is_match(&self.get_normalized_code(&branch.condition)) =>
            {
                source
                    .split_statements(&branch.body)
                    .iter()
                    .all(|nested_statement| self.parse_argument_statement(nested_statement))
            }
            Some(_) => false,
            None => {
                let code = self.get_normalized_code(statement);
                idioms.leaves.is_match(&code) && (self.is_attached || code == "break;")
                    || split_declarators(&code).iter().all(|declaration| self.parse_declaration(declaration).is_some())
            }
        }
    }

    fn is_redundant(&self, condition: &str) -> Option<bool> {
        let (idioms, args) = (&IDIOMS.handler, &self.draft.spec.args);
        let is_identifier_argument =
            |index: usize| Some(matches!(args.get(index)?.r#type, Type::Identifier | Type::Enum));
        if let Some(captures) = idioms.rejects_count.match_exact(condition) {
            let is_required = |(index, argument): &(usize, &Argument)| {
                !argument.many && argument.default.is_none() && !self.draft.optional_indices.contains(index)
            };
            let min = args.iter().enumerate().filter(is_required).count();
            let max = if args.iter().any(|argument| argument.many) { usize::MAX } else { args.len() };
            let get_bound = |name| captures.get_number(name).or(captures.get_number("exactly"));
            Some(
                get_bound("least").is_none_or(|count| count <= min)
                    && get_bound("most").is_none_or(|count| count >= max),
            )
        } else if let Some(captures) = idioms.rejects_kind.match_exact(condition) {
            captures.get_number("word").map_or_else(
                || is_identifier_argument(captures.get_number("expression")?).map(|is_identifier| !is_identifier),
                is_identifier_argument,
            )
        } else {
            Some(idioms.rejects_data.is_match(condition) && self.has_only_function_subjects())
        }
    }

    fn read_value(&mut self, condition: &str, guard: &Guard) -> Option<()> {
        let captures = IDIOMS.handler.reads.match_exact(condition)?;
        let index = captures.get_number("string").or_else(|| self.find_argument_index(captures.get("from")?))?;
        let (r#type, variable) = (self.draft.spec.args.get(index)?.r#type, captures.get("to")?);
        let is_value = match (captures.get("string"), captures.get("convert"), r#type) {
            (Some(_), _, Type::String) | (None, None, Type::Unsigned | Type::Int) => true,
            (Some(_), _, Type::Enum) => false,
            (None, Some(name), Type::Enum) if name.starts_with("ConvertStrTo") => true,
            _ => return None,
        };
        if r#type == Type::Int {
            self.draft.set_range(index, Some(0), None);
        }
        let is_warning = guard.diagnostics.iter().any(|name| name.starts_with("warn_"));
        if captures.get("convert").is_some() && is_warning && self.draft.spec.wrong_subject == Severity::Error {
            self.draft.unimported.push(
                self.body.location.to_unimported(
                    "an unknown enum value was a warning and is now an error, following `wrong_subject`",
                ),
            );
        }
        self.argument_indices.insert(variable.into(), index);
        if is_value {
            self.record_value_variable(index, variable);
        }
        Some(())
    }

    fn record_value_variable(&mut self, index: usize, variable: &str) {
        self.value_variables.insert(index, variable.into());
        // The handler's initial value applies, whatever default the record declares.
        if self.draft.spec.args[index].default.is_some() && !self.draft.optional_indices.contains(&index) {
            self.draft.optional_indices.push(index);
        }
        if self.draft.optional_indices.contains(&index) {
            self.draft.spec.args[index].default = match self.initializers.get(variable).map(String::as_str) {
                Some("") if self.draft.spec.args[index].r#type == Type::String => Some(Literal::Text(String::new())),
                code => code.and_then(|code| self.draft.parse_literal(index, code)),
            };
        }
    }

    /// Parses a declaration that is uninitialized or initialized with an argument or a literal, or
    /// an assignment of an argument.
    fn parse_declaration(&mut self, code: &str) -> Option<()> {
        static DECLARATION: LazyLock<Idiom> = LazyLock::new(|| vec!["$$target = $$value;", "$$target;"].into());
        let captures = DECLARATION.match_exact(code)?;
        let (target, value) = (captures.get("target")?, captures.get("value").unwrap_or_default());
        let (r#type, variable) = target.rsplit_once([' ', '*']).unwrap_or(("", target));
        let is_name =
            |text: &str| text.chars().all(|character| character.is_alphanumeric() || "_: *".contains(character));
        (is_name(target) && r#type != "return").then_some(())?;
        if let Some(index) = self.find_argument_index(value) {
            self.argument_indices.insert(variable.into(), index);
            let is_value = match self.draft.spec.args[index].r#type {
                Type::Identifier => {
                    ["->Ident", "->getIdentifierInfo()", "->getName()"].iter().any(|end| value.ends_with(end))
                }
                argument_type => argument_type == Type::Expr,
            };
            if is_value {
                self.record_value_variable(index, variable);
            }
            return Some(());
        }
        let is_literal = value.is_empty()
            || value == "nullptr"
            || (0..self.draft.spec.args.len()).any(|index| self.draft.parse_literal(index, value).is_some());
        (!r#type.is_empty() && is_literal).then(|| drop(self.initializers.insert(variable.into(), value.into())))
    }
}
