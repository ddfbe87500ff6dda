//! Reads a hand-written handler statement by statement. Each statement is implied by the spec,
//! becomes a key, moves into `code.check`, or is listed as unimported.

use super::checks::CheckCollector;
use super::dispatch::HandlerBody;
use super::portable;
use crate::import::Reader;
use crate::import::draft::{Draft, KeyGroup, SourceSpan};
use crate::import::idioms::{IDIOMS, IdiomCaptures};
use crate::import::record::{arguments::parse_integer, to_record_name};
use crate::model::{Subject, remove_duplicates};
use crate::spec::{ArgumentType as Type, Literal};
use crate::text::{Span, normalize_cpp};
use std::collections::HashMap;

pub(super) struct HandlerParser<'a> {
    reader: &'a Reader<'a>,
    pub draft: &'a mut Draft,
    pub body: &'a HandlerBody,
    /// The index of the argument that each variable refers to.
    pub argument_indices: HashMap<String, usize>,
    /// The variable that holds each argument's value, for the arguments read so far.
    pub value_variables: HashMap<usize, String>,
    /// The initializers of the other variables.
    pub initializers: HashMap<String, String>,
    checks: CheckCollector,
    /// Whether the remaining statements may not always run, for example because an unimported
    /// statement may return.
    is_conditional: bool,
    pub is_attached: bool,
}

/// `if (condition) { emit diagnostics; return; }`
pub(super) struct Guard {
    pub condition: String,
    pub diagnostics: Vec<String>,
}

impl Reader<'_> {
    pub fn read_handler(&self, draft: &mut Draft, body: &HandlerBody) {
        // `code.check` would run for both declaration and statement subjects.
        let subjects = draft.spec.subjects.iter().flatten();
        let statement_flags = remove_duplicates(
            subjects.map(|subject| Subject::from_name(subject, self.engine.get_facts()).is_statement()),
        );
        let mut parser = HandlerParser {
            reader: self,
            is_conditional: statement_flags.len() > 1
                || body.location.file.source.has_conditional_code(body.location.span.start, &body.location.span),
            draft,
            body,
            argument_indices: HashMap::new(),
            value_variables: HashMap::new(),
            initializers: HashMap::new(),
            checks: CheckCollector::default(),
            is_attached: false,
        };
        parser.retype_arguments();
        let item_count = parser.draft.unimported.len();
        for statement in body.location.file.source.split_statements(&body.location.span) {
            parser.read_statement(&statement);
        }
        let HandlerParser { checks, is_attached, .. } = parser;
        if !is_attached {
            // Nothing tells what the handler stores, so no statement of it is known to be complete.
            let location = body.function.clone().unwrap_or(body.location.clone());
            let (first_line, last_line) = location.get_line_range().into_inner();
            draft.unimported.truncate(item_count);
            draft.unimported.push(
                location.to_unimported(format!("the Sema handler was not read: lines {first_line} to {last_line}")),
            );
            draft.track_span(KeyGroup::Unimported, location);
        }
        checks.write_to_draft(draft);
    }
}

impl HandlerParser<'_> {
    fn get_location(&self, span: &Span) -> SourceSpan {
        SourceSpan::new(&self.body.location.file, span.clone())
    }

    pub fn get_normalized_code(&self, span: &Span) -> String {
        normalize_cpp(&self.body.get_canonical_text(span))
    }

    fn read_statement(&mut self, statement: &Span) {
        let (location, code, guard) =
            (self.get_location(statement), self.get_normalized_code(statement), self.parse_guard(statement));
        let key_group = (self.parse_argument_statement(statement).then_some(KeyGroup::Record))
            .or_else(|| self.parse_attachment(&code))
            .or_else(|| {
                self.convert_guard_to_key(guard.as_ref().filter(|_| !self.is_conditional && !self.is_attached)?)
            });
        if let Some(key_group) = key_group {
            return self.draft.track_span(key_group, location);
        }
        let variables = self
            .value_variables
            .iter()
            .map(|(&index, variable)| (variable.clone(), self.draft.spec.args[index].name.clone()));
        let mut variables = Vec::from_iter(variables);
        variables.sort();
        let can_move = !self.is_conditional && !self.is_attached;
        let text = self.body.get_canonical_text(statement);
        if !can_move || self.checks.try_add_statement(&text, &location, &variables, self.draft, self.reader).is_none() {
            self.is_conditional |= portable::list_used_names(&text).iter().any(|name| {
                name == "return" || self.argument_indices.contains_key(name) || self.checks.locals.contains(name)
            });
            self.draft.report_unimported(location, "Sema handler statement not imported");
        }
    }

    pub fn parse_guard(&self, statement: &Span) -> Option<Guard> {
        let (source, idioms) = (&self.body.location.file.source, &IDIOMS.handler);
        let branch = source.parse_if_statement(statement).filter(|branch| !branch.has_else)?;
        let body = source.split_statements(&branch.body);
        let (last_statement, leading_statements) = body.split_last()?;
        let diagnostic_captures: Option<Vec<IdiomCaptures>> = leading_statements
            .iter()
            .map(|inner_statement| idioms.complaints.match_exact(&self.get_normalized_code(inner_statement)))
            .collect();
        idioms.leaves.is_match(&self.get_normalized_code(last_statement)).then_some(Guard {
            condition: self.get_normalized_code(&branch.condition),
            diagnostics: diagnostic_captures?
                .iter()
                .filter_map(|captures| captures.get("diagnostic"))
                .map(String::from)
                .collect(),
        })
    }

    pub fn has_only_function_subjects(&self) -> bool {
        let is_function =
            |subject: &String| Subject::from_name(subject, self.reader.engine.get_facts()).is_kind_of(&["Function"]);
        (self.draft.spec.subjects.as_ref())
            .is_none_or(|subjects| !subjects.is_empty() && subjects.iter().all(is_function))
    }

    fn parse_attachment(&mut self, code: &str) -> Option<KeyGroup> {
        let idioms = &IDIOMS.handler;
        if let Some(captures) = idioms.implies.match_exact(code) {
            let implied_name = to_record_name(captures.get("other")?)
                .filter(|implied_name| *implied_name != self.draft.name && self.is_attached)?;
            self.draft.spec.implies.push(implied_name);
            return Some(KeyGroup::Implies);
        }
        let attach_captures = idioms.attaches.match_exact(code).filter(|_| !self.is_attached)?;
        let constructor_captures = attach_captures
            .get("made")
            .map(|constructor_code| idioms.makes.match_exact(constructor_code).ok_or(()))
            .transpose()
            .ok()?;
        let captures = constructor_captures.as_ref().unwrap_or(&attach_captures);
        let values = Vec::from_iter(captures.get("values").unwrap_or_default().split(',').skip(1));
        let is_argument = |(index, code): (usize, &&str)| match self.value_variables.get(&index) {
            Some(variable) => variable == code && self.find_argument_index(code) == Some(index),
            None => {
                self.find_argument_index(code) == Some(index)
                    && matches!(self.draft.spec.args[index].r#type, Type::Expr | Type::Identifier)
            }
        };
        let are_arguments_forwarded =
            values.len() == self.draft.spec.args.len() && values.iter().enumerate().all(is_argument);
        (captures.get("class")? == self.draft.get_class_name() && are_arguments_forwarded).then_some(())?;
        self.is_attached = true;
        let excluded_classes = attach_captures.get("excludes").into_iter().flat_map(|list| list.split(','));
        self.draft.spec.excludes.extend(excluded_classes.filter_map(to_record_name));
        Some(attach_captures.get("excludes").map_or(KeyGroup::Record, |_| KeyGroup::Excludes))
    }

    fn convert_guard_to_key(&mut self, guard: &Guard) -> Option<KeyGroup> {
        let idioms = &IDIOMS.handler;
        if let Some(captures) = idioms.excludes.match_exact(&guard.condition) {
            self.draft.spec.excludes.push(to_record_name(captures.get("other")?)?);
            return Some(KeyGroup::Excludes);
        }
        // The spec keys report errors, so a guard that only warns cannot become a key.
        guard.diagnostics.first().filter(|name| name.starts_with("err_"))?;
        let requirement = idioms.requires.iter().find(|(_, idiom)| idiom.is_match(&guard.condition));
        if let Some((&requirement, _)) = requirement.filter(|_| self.has_only_function_subjects()) {
            self.draft.spec.requires.push(requirement);
            return Some(KeyGroup::Requires);
        }
        let captures = idioms.rejects_range.match_exact(&guard.condition)?;
        let variable = captures.get("value").or(captures.get("zero"))?;
        let (&index, _) = self.value_variables.iter().find(|(_, value_variable)| *value_variable == variable)?;
        let get_bound = |name| captures.get(name).map(|code| parse_integer(code).ok_or(())).transpose().ok();
        let min = get_bound("least")?.or(captures.get("zero").map(|_| 1));
        let max = get_bound("most")?.or(get_bound("above")?.map(|exclusive_max| exclusive_max - 1));
        let argument = &self.draft.spec.args[index];
        let is_default_in_range = argument.default.iter().all(|default| {
            matches!(default, Literal::Integer(number) if (min.unwrap_or(i64::MIN)..=max.unwrap_or(i64::MAX)).contains(number))
        });
        let is_range = matches!(argument.r#type, Type::Int | Type::Unsigned)
            && captures.get("same").is_none_or(|second_variable| second_variable == variable);
        (is_range && is_default_in_range).then(|| self.draft.set_range(index, min, max))?;
        Some(KeyGroup::Record)
    }
}
