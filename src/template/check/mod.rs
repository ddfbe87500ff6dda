//! Type-checks rules at load time, so that a mistake is reported at its line instead of generating
//! wrong code for the first spec that triggers it.

mod expression;
mod keys;
mod statement;
mod types;

use crate::diagnostic::{Diagnostic, Error, Location, Result, suggest_similar_name};
use crate::document::Document;
use crate::rules::{EntryKind, RuleLocation, Rules, Site, TextSource};
use minijinja::machinery::{self, ast};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use strum::VariantArray;
use types::{Bindings, Type};

/// The variables that the engine defines in addition to the fields of the rule context.
const IMPLICIT_VARIABLES: [&str; 5] = ["tree", "run", "item", "found", "markup"];

/// The source location of a Jinja expression or template.
#[derive(Clone, Copy)]
pub enum Origin<'r> {
    Key(&'r RuleLocation, &'static str, &'r str),
    File(&'r Document),
}

/// The scope of the expression or template being checked.
#[derive(Clone)]
struct Frame<'r> {
    origin: Origin<'r>,
    /// `None` in an `unless` condition, which can read only the tree.
    entry_kind: Option<EntryKind>,
    locals: Bindings<'r>,
    /// The name of the snippet being checked, whose callers may pass any variable.
    snippet: Option<&'r str>,
}

struct Checker<'r> {
    rules: &'r Rules,
    views: HashMap<EntryKind, BTreeMap<String, Type<'r>>>,
    templates: HashMap<(&'r str, Option<EntryKind>), Bindings<'r>>,
    /// The type of each `[let]` value; `None` while it is being inferred.
    values: HashMap<(&'r str, Option<EntryKind>), Option<Type<'r>>>,
    /// The macros and snippets that were checked, with the types of their arguments.
    checked_calls: HashSet<String>,
    /// For each called snippet, the union of the argument names of all its calls.
    snippet_arguments: HashMap<&'r str, HashSet<&'r str>>,
    /// A snippet, a variable that one call omits, and the diagnostic to report if all calls omit
    /// it.
    unbound_variables: Vec<(&'r str, &'r str, Diagnostic)>,
    diagnostics: Vec<Diagnostic>,
}

/// Checks `rules` and returns the warnings. Built-in rules are checked only if `include_built_in`
/// is set, or if a fork's template may override a built-in template.
pub fn check_rules(rules: &Rules, include_built_in: bool) -> Result<Vec<Diagnostic>> {
    let mut checker = Checker {
        rules,
        views: EntryKind::VARIANTS.iter().map(|&entry_kind| (entry_kind, Type::list_view_fields(entry_kind))).collect(),
        templates: HashMap::new(),
        values: HashMap::new(),
        checked_calls: HashSet::new(),
        snippet_arguments: HashMap::new(),
        unbound_variables: Vec::new(),
        diagnostics: Vec::new(),
    };
    checker.check_selected_rules(&|rule_location| {
        include_built_in || rules.has_custom_templates || !rule_location.is_built_in
    });
    let warnings = [checker.check_named_definitions(), find_obsolete_keys(rules)].concat();
    for (snippet, variable, diagnostic) in std::mem::take(&mut checker.unbound_variables) {
        if !checker.snippet_arguments[snippet].contains(variable) {
            checker.report_diagnostic(diagnostic);
        }
    }
    Error::fail_if_any(checker.diagnostics).map(|()| warnings)
}

fn find_obsolete_keys(rules: &Rules) -> Vec<Diagnostic> {
    let sites = rules.sites.iter().filter(|site| !site.is_retired());
    let sites = sites.map(|site| (&site.former, &site.list.location));
    let files = rules.new_files.iter().map(|file| (&file.former, &file.location));
    let create_warning = |(_, rule_location): (_, &RuleLocation)| {
        Diagnostic::new("`former` has no effect: the ledger and commit trailers now identify generated code")
            .with_location(rule_location.locate_key("former"))
            .with_help("delete the key")
    };
    let report_outdated = |site: &Site| {
        Diagnostic::new(format!("`{}` is a copy of an earlier rule, so only its anchors are used", site.get_id()))
            .with_location(site.list.location.locate_key("id"))
            .with_help("to change the generated text, copy the current rule from anchors/")
    };
    let outdated_sites = rules.outdated_sites.iter().filter(|site| !site.is_retired());
    let former_keys = sites.chain(files).filter(|(former, _)| former.is_some()).map(create_warning);
    former_keys.chain(outdated_sites.map(report_outdated)).collect()
}

impl Origin<'_> {
    fn locate_span(self, span: Range<usize>) -> Location {
        let (rule_location, key, text) = match self {
            Self::File(document) => return document.get_location(span),
            Self::Key(rule_location, key, text) => (rule_location, key, text),
        };
        // A TOML string with escapes does not appear verbatim in the file.
        let mut location = rule_location.locate_key(key);
        if let Some(offset) = location.text[location.span.clone()].find(text) {
            let start = location.span.start + offset;
            location.span = start + span.start..start + span.end;
        }
        location
    }
}

impl<'r> Frame<'r> {
    fn new(rule_location: &'r RuleLocation, entry_kind: Option<EntryKind>) -> Self {
        Self { origin: Origin::Key(rule_location, "", ""), entry_kind, locals: Bindings::new(), snippet: None }
    }

    fn with_local(&self, name: &'r str, value_type: Type<'r>) -> Self {
        let mut frame = self.clone();
        frame.locals.insert(name, value_type);
        frame
    }

    /// Returns a copy of this frame whose origin is `text`, the value of `key` in the same rule.
    fn with_key(&self, key: &'static str, text: &'r str) -> Self {
        let mut frame = self.clone();
        if let Origin::Key(rule_location, ..) = self.origin {
            frame.origin = Origin::Key(rule_location, key, text);
        }
        frame
    }

    fn create_diagnostic(&self, span: machinery::Span, title: impl Into<String>) -> Diagnostic {
        let span = span.start_offset as usize..span.end_offset as usize;
        Diagnostic::new(title).with_location(self.origin.locate_span(span))
    }
}

fn add_suggestion<S: AsRef<str>>(
    diagnostic: Diagnostic,
    name: &str,
    candidates: impl IntoIterator<Item = S>,
) -> Diagnostic {
    diagnostic.with_help(suggest_similar_name(name, candidates).unwrap_or_default())
}

impl<'r> Checker<'r> {
    fn report_diagnostic(&mut self, diagnostic: Diagnostic) {
        if !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Syntax trees reference each other and must live as long as the rules, so they are leaked.
    fn leak_syntax_tree<T>(&mut self, parse_result: Result<T, minijinja::Error>, frame: &Frame) -> Option<&'r T> {
        let convert_error = |error: minijinja::Error| {
            let diagnostic = Diagnostic::new(error.detail().unwrap_or("invalid syntax"));
            diagnostic.with_location(frame.origin.locate_span(error.range().unwrap_or(0..0)))
        };
        let syntax_tree = parse_result.map_err(|error| self.report_diagnostic(convert_error(error))).ok()?;
        Some(Box::leak(Box::new(syntax_tree)))
    }

    fn check_key_expression(&mut self, frame: &Frame<'r>, key: &'static str, text: &'r str) -> Type<'r> {
        let frame = frame.with_key(key, text);
        let syntax_tree: Option<&ast::Expr> = self.leak_syntax_tree(machinery::parse_expr(text), &frame);
        syntax_tree.map_or(Type::Unknown, |syntax_tree| self.check_expression(syntax_tree, &frame))
    }

    /// Returns the variables that are bound at the end of the template.
    fn check_template(&mut self, text: &'r str, mut frame: Frame<'r>) -> Bindings<'r> {
        let parse_result = machinery::parse(text, "", super::JINJA.syntax().clone());
        if let Some(syntax_tree) = self.leak_syntax_tree(parse_result, &frame) {
            self.check_statement(syntax_tree, &mut frame);
        }
        frame.locals
    }

    fn check_key_text(&mut self, frame: &Frame<'r>, key: &'static str, text: TextSource<'r>) {
        match text {
            TextSource::Inline(text) => drop(self.check_template(text, frame.with_key(key, text))),
            TextSource::File(name) => {
                let key = if key == "text" { "template" } else { key };
                let origin = frame.with_key(key, name).origin;
                self.check_template_file(name, frame, || origin.locate_span(0..name.len()));
            }
        }
    }

    /// Checks the template file `name`, which a rule references or another template imports.
    fn check_template_file(
        &mut self,
        name: &'r str,
        from: &Frame<'r>,
        get_location: impl Fn() -> Location,
    ) -> Bindings<'r> {
        let Some(document) = self.rules.templates.get(name) else {
            let diagnostic = Diagnostic::new(format!("there is no template `{name}`")).with_location(get_location());
            self.report_diagnostic(add_suggestion(diagnostic, name, self.rules.templates.keys()));
            return Bindings::new();
        };
        let cache_key = (name, from.entry_kind);
        if let Some(cached) = self.templates.get(&cache_key) {
            return cached.clone();
        }
        // The placeholder terminates recursive imports.
        self.templates.insert(cache_key, Bindings::new());
        let mut frame = from.clone();
        frame.locals.retain(|name, _| IMPLICIT_VARIABLES.contains(name));
        frame.origin = Origin::File(document);
        let bindings = self.check_template(document.get_text(), frame);
        self.templates.insert(cache_key, bindings.clone());
        bindings
    }

    /// Reports `[let]` and `[snippet]` names that shadow another name. Returns warnings for unused
    /// definitions.
    fn check_named_definitions(&mut self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        let Rules { values, snippets, .. } = self.rules;
        for (name, definition) in values.iter().chain(snippets) {
            let is_built_in = IMPLICIT_VARIABLES.contains(&&**name)
                || self.views.values().any(|view| view.contains_key(name))
                || super::JINJA.globals().any(|(global_name, _)| global_name == name);
            let is_used = self.snippet_arguments.contains_key(&**name) || self.values.keys().any(|key| key.0 == name);
            let create_diagnostic = |title| Diagnostic::new(title).with_location(definition.location.locate_key(""));
            if is_built_in {
                let diagnostic = create_diagnostic(format!("`{name}` is the name of a built-in value"));
                self.report_diagnostic(diagnostic.with_help("rename the `[let]` value or the snippet"));
            } else if values.contains_key(name) && snippets.contains_key(name) {
                self.report_diagnostic(
                    create_diagnostic(format!("`{name}` is defined in both `[let]` and `[snippet]`"))
                        .with_help("rename one of them"),
                );
            } else if !is_used {
                let help = "delete it; to change what a built-in rule writes, replace that rule or its template";
                warnings.push(create_diagnostic(format!("no rule uses `{name}`")).with_help(help));
            }
        }
        warnings
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::Rules;

    /// Built-in rules are not checked at run time.
    #[test]
    fn built_in_rules_are_valid() {
        let rules = Rules::load_with_overlays(Vec::new()).unwrap_or_else(|error| panic!("{error}"));
        let warnings = super::check_rules(&rules, true).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!([warnings, rules.find_duplicate_ids()].concat(), []);
    }
}
