//! Finds the statements with which Sema handles an attribute.

use super::portable::{rename_identifier, replace_in_code};
use crate::facts::RuleId;
use crate::import::Reader;
use crate::import::draft::{Draft, KeyGroup, SourceSpan};
use crate::import::idioms::IDIOMS;
use crate::text::{Entry, Function, Pattern, Span, normalize_cpp};
use crate::tree::File;
use crate::uses::SourceMatch;
use std::sync::LazyLock;

/// The statements of a handler function or of a `case`.
pub struct HandlerBody {
    pub location: SourceSpan,
    /// The whole definition, unless `location` is in a `case`.
    pub function: Option<SourceSpan>,
    /// Maps the function's parameter names to the canonical names `S`, `D`, `St` and `AL`.
    parameter_renames: Vec<(String, String)>,
}

impl HandlerBody {
    /// Returns `None` if `function` has no parsed-attribute parameter.
    fn from_function(file: &File, function: &Function, span: Span) -> Option<Self> {
        let parameters = normalize_cpp(&file.source.extract_text(&function.parameters));
        let parse_parameter = |parameter: &str| {
            let (class, name) = parameter.trim_start_matches("const ").split_once(['&', '*'])?;
            let canonical_name = match class {
                "Sema" => "S",
                "Decl" => "D",
                "Stmt" => "St",
                _ => IDIOMS.handler.parsed_classes.iter().find(|parsed_class| *parsed_class == class).map(|_| "AL")?,
            };
            Some((name.to_owned(), canonical_name.to_owned()))
        };
        let parameter_renames = Vec::from_iter(parameters.split(',').filter_map(parse_parameter));
        parameter_renames.iter().any(|(_, canonical_name)| *canonical_name == "AL").then(|| Self {
            location: SourceSpan::new(file, span),
            function: None,
            parameter_renames,
        })
    }

    /// Returns the text of `span` with the canonical parameter names.
    pub fn get_canonical_text(&self, span: &Span) -> String {
        let text = SourceSpan::new(&self.location.file, span.clone()).get_dedented_text();
        let mut text = self.parameter_renames.iter().fold(text, |text, (declared_name, canonical_name)| {
            rename_identifier(&text, declared_name, canonical_name)
        });
        if self.parameter_renames.iter().all(|(_, canonical_name)| *canonical_name != "S") {
            text = replace_in_code(&text, r"\bSemaRef\b|\*this\b", "S");
            text = replace_in_code(
                &text,
                r"\b(?:Diag|getASTContext|getLangOpts|checkStringLiteralArgumentAttr|checkUInt32Argument)\(|\bContext\b",
                "S.$0",
            );
        }
        text.replace("S.getASTContext()", "S.Context")
    }
}

/// A `case` of a switch over parsed attributes, and the code that it runs.
struct Dispatch {
    label: SourceSpan,
    /// The statements after the labels. `None` if other labels share them.
    own_statements: Option<SourceSpan>,
    /// The function that the case calls, or else its statements.
    body: HandlerBody,
}

impl Dispatch {
    /// `hits` are all mentions of the attribute, among which a handler in another file is found.
    fn from_label(hit: &SourceMatch, hits: &[SourceMatch]) -> Option<Self> {
        static LABEL: LazyLock<Pattern> = LazyLock::new(|| r"\bcase\s+\w+::AT_(?<key>\w+)\s*:".into());
        let (file, source) = (&hit.file, &hit.file.source);
        source.get_mask()[hit.offset..].starts_with(b"AT_").then_some(())?;
        let function = source.find_enclosing_function(hit.offset)?;
        HandlerBody::from_function(file, &function, 0..0)?;
        let cases = source.parse_cases(hit.offset, &LABEL)?.entries;
        let index = cases.iter().position(|case| case.span.contains(&hit.offset))?;
        let get_label = |case: &Entry| SourceSpan::new(file, case.span.clone()).to_case_label();
        let label = Some(get_label(&cases[index])).filter(|label| label.span.contains(&hit.offset))?;
        let whole_span =
            cases[index..].iter().map(|case| get_label(case).span.end..case.span.end).find(|span| !span.is_empty())?;
        let block = source
            .split_statements(&whole_span)
            .into_iter()
            .next()
            .filter(|first| source.get_mask()[first.start] == b'{');
        let span = block.map_or(whole_span.clone(), |block| source.strip_braces(&block));
        let case_body = HandlerBody::from_function(file, &function, span)?;
        Some(Self {
            label,
            own_statements: (!cases[index].is_shared).then(|| SourceSpan::new(file, whole_span)),
            body: case_body.find_callee(hits).unwrap_or(case_body),
        })
    }
}

impl HandlerBody {
    /// Returns the function that this `case` only calls.
    fn find_callee(&self, hits: &[SourceMatch]) -> Option<Self> {
        let SourceSpan { file, span } = &self.location;
        let mut statements = Vec::from_iter(
            file.source.split_statements(span).iter().map(|span| normalize_cpp(&self.get_canonical_text(span))),
        );
        statements.retain(|code| !IDIOMS.handler.leaves.is_match(code));
        let [code] = &statements[..] else { return None };
        let captures = IDIOMS.handler.calls.match_exact(code).filter(|_| !IDIOMS.handler.attaches.is_match(code))?;
        let name = captures.get("function")?;
        let local_file = captures.get("target").is_none().then_some(file);
        let mut files =
            local_file.into_iter().chain(hits.iter().map(|hit| &hit.file).filter(|other| other.path != file.path));
        let (file, function) = files.find_map(|file| Some((file, file.source.find_function(name)?)))?;
        let mut body = Self::from_function(file, &function, function.body.clone())?;
        let classes = file.source.list_template_parameters(&function).into_iter().zip(captures.get("class"));
        body.parameter_renames.extend(classes.map(|(parameter, class)| (parameter, class.into())));
        body.function = Some(SourceSpan::new(file, file.source.get_definition_span(&function)));
        Some(body)
    }
}

impl Reader<'_> {
    /// `hits` are the attribute's mentions outside CodeGen. The dispatch code is tracked as imported.
    pub fn find_handlers(
        &self,
        draft: &mut Draft,
        hits: &[SourceMatch],
        has_shared_parse_kind: bool,
    ) -> Vec<HandlerBody> {
        let class = draft.get_class_name();
        let is_in_clangs_switch = |label: &SourceSpan| {
            let mut lists =
                [RuleId::SemaCase, RuleId::SemaStatementCase].into_iter().filter_map(|site| self.get_list(site));
            lists.any(|(file, list)| file.path == label.file.path && list.scope.contains(&label.span.start))
        };
        // A function with a switch of its own only passes the attribute on.
        let creates_attribute = |dispatch: &Dispatch| {
            let text = dispatch.body.get_canonical_text(&dispatch.body.location.span);
            text.contains(&class) && !text.contains(&format!("AT_{}:", draft.name))
        };
        let (mut dispatches, mut other_dispatches): (Vec<_>, Vec<_>) =
            hits.iter().filter_map(|hit| Dispatch::from_label(hit, hits)).partition(creates_attribute);
        other_dispatches.retain(|dispatch| is_in_clangs_switch(&dispatch.label));
        if dispatches.is_empty() {
            dispatches = std::mem::take(&mut other_dispatches);
        }
        for Dispatch { label, own_statements, body } in dispatches.iter().chain(&other_dispatches) {
            draft.track_span(KeyGroup::Record, label.clone());
            let statements = own_statements.as_ref().map_or(label.span.end, |statements| statements.span.end);
            let case = SourceSpan::new(&label.file, label.span.start..statements);
            if body.function.is_some() {
                draft.track_span(KeyGroup::Record, case.clone());
            }
            draft.constructs.push(case);
        }
        let mut bodies = Vec::from_iter(dispatches.into_iter().map(|dispatch| dispatch.body));
        // Other attributes may use a template too.
        let own_functions = bodies.iter().filter_map(|body| body.function.clone());
        draft.constructs.extend(own_functions.filter(|function| function.get_text().contains(&class)));
        if has_shared_parse_kind && bodies.is_empty() {
            bodies.extend(hits.iter().filter(|hit| hit.is_construction()).find_map(|hit| {
                let function = hit.file.source.find_enclosing_function(hit.offset)?;
                HandlerBody::from_function(&hit.file, &function, function.body.clone())
            }));
        }
        bodies
    }
}

impl Draft {
    /// Lists each statement of `body` that does more than create the attribute without arguments.
    pub fn report_nontrivial_statements(&mut self, body: &HandlerBody) {
        for statement in body.location.file.source.split_statements(&body.location.span) {
            let attach_captures =
                IDIOMS.handler.attaches.match_exact(&normalize_cpp(&body.get_canonical_text(&statement)));
            let constructor_captures =
                attach_captures.and_then(|captures| IDIOMS.handler.makes.match_exact(captures.get("made")?));
            let location = SourceSpan::new(&body.location.file, statement);
            match constructor_captures.is_some_and(|captures| captures.get("values") == Some("")) {
                true => self.track_span(KeyGroup::Record, location),
                false => self.report_unimported(location, "Sema handler statement not imported"),
            }
        }
    }
}
