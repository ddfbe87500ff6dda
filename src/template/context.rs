//! The evaluation context of a rule: one spec entry, or a whole run.

use super::{Engine, create_template_error, view};
use crate::diagnostic::{self, Diagnostic, Result};
use crate::limits;
use crate::model::{Entry, Model};
use crate::rules::{EntryKind, Mode, RULE_FAILED, Site, TextSource};
use crate::spec::Origin;
use crate::text::{Language, format_code, strip_verbatim_markers};
use foldhash::HashMap;
use minijinja::value::{DynObject, Kwargs, Object, Serde, merge_maps};
use minijinja::{Error, Value, context};
use rayon::prelude::*;
use std::sync::{Arc, Mutex, Weak};
use std::{cell::Cell, fmt, mem::discriminant};
use strum::VariantArray;

#[derive(Clone)]
pub struct RuleContext {
    variables: Arc<Variables>,
    /// The names in scope: `variables`, plus any that `with_variable` added.
    scope: Value,
}

/// The rule contexts of one run.
pub struct RuleContexts {
    run_context: RuleContext,
    /// In the order of the model's entries, which are grouped by kind.
    entries: Vec<RuleContext>,
    entry_kinds: Vec<EntryKind>,
}

struct Variables {
    engine: Arc<Engine>,
    run_variables: Weak<Variables>,
    name: String,
    /// Each template looks up many names, and a `Value` is slow to search.
    view: HashMap<String, Value>,
    origin: Option<Origin>,
    is_new: bool,
    /// The `[let]` values, which are evaluated on first use.
    value_cache: Mutex<HashMap<String, Value>>,
}

impl RuleContexts {
    pub fn new(engine: &Arc<Engine>, model: &Model) -> Self {
        let (mut entry_kinds, mut entries) = (Vec::new(), Vec::new());
        let facts = engine.get_facts();
        let run_variables = Arc::new_cyclic(|weak_run| {
            let create_context = |entry: &Entry, earlier_entries: &[Value]| {
                let view = view::create_view(entry, model, earlier_entries, facts);
                let variables = Variables {
                    name: entry.get_id(),
                    origin: entry.get_origin().cloned(),
                    is_new: entry.is_new() && !model.is_removal(),
                    ..Variables::new(engine, weak_run, view)
                };
                (entry.get_kind(), RuleContext::from_variables(variables.into()))
            };
            for group in model.entries.chunk_by(|left, right| discriminant(left) == discriminant(right)) {
                let earlier_entries = Vec::from_iter(entries.iter().map(RuleContext::to_value));
                let contexts: Vec<_> = group.par_iter().map(|entry| create_context(entry, &earlier_entries)).collect();
                for (entry_kind, context) in contexts {
                    entry_kinds.push(entry_kind);
                    entries.push(context);
                }
            }
            let lists = EntryKind::VARIANTS.iter().filter_map(|&entry_kind| {
                let contexts = entries[find_range(&entry_kinds, entry_kind)].iter();
                Some((entry_kind.get_list_name()?, Value::from_iter(contexts.map(RuleContext::to_value))))
            });
            let view = Serde(view::Run::new(model, &engine.rules, facts)).into();
            Variables::new(engine, weak_run, merge_maps([view, Value::from_pairs(lists)]))
        });
        Self { run_context: RuleContext::from_variables(run_variables), entries, entry_kinds }
    }

    pub fn iter_entries(&self) -> impl Iterator<Item = &RuleContext> {
        self.entries.iter()
    }

    pub fn get_by_kind(&self, entry_kind: EntryKind) -> &[RuleContext] {
        match entry_kind {
            EntryKind::Run => std::slice::from_ref(&self.run_context),
            EntryKind::Audit => self.get_by_kind(EntryKind::Attribute),
            other_kind => &self.entries[find_range(&self.entry_kinds, other_kind)],
        }
    }
}

fn find_range(entry_kinds: &[EntryKind], entry_kind: EntryKind) -> std::ops::Range<usize> {
    let start = entry_kinds.iter().take_while(|other_kind| !entry_kind.includes(**other_kind)).count();
    start..start + entry_kinds[start..].iter().take_while(|other_kind| entry_kind.includes(**other_kind)).count()
}

impl RuleContext {
    fn from_variables(variables: Arc<Variables>) -> Self {
        Self { scope: Value::from_dyn_object(variables.clone()), variables }
    }

    /// Creates a context without a spec entry, for expressions that read only `tree`.
    pub(super) fn from_engine(engine: &Arc<Engine>) -> Self {
        Self::from_variables(Variables::new(engine, &Weak::new(), context! {}).into())
    }

    /// Returns a copy of this context with `name` bound to `value`.
    pub fn with_variable(&self, name: &'static str, value: impl Into<Value>) -> Self {
        let scope = merge_maps([self.to_value(), Value::from_pairs([(name, value.into())])]);
        Self { variables: self.variables.clone(), scope }
    }

    fn to_value(&self) -> Value {
        self.scope.clone()
    }

    /// Returns the unique name of the context. For an attribute, this is its record name.
    pub fn get_name(&self) -> &str {
        &self.variables.name
    }

    /// Returns the location of the entry in the specs.
    pub fn get_origin(&self) -> Option<&Origin> {
        self.variables.origin.as_ref()
    }

    /// Whether this run adds the entry and the tree does not have it yet.
    pub fn is_new(&self) -> bool {
        self.variables.is_new
    }

    fn evaluate_expression(&self, expression: &str) -> Result<Value> {
        let engine = &self.variables.engine;
        (engine.evaluate_expression(expression, self.to_value()))
            .map_err(|error| self.convert_error(expression, &error))
    }

    pub fn evaluate_condition(&self, expression: &str) -> Result<bool> {
        Ok(self.evaluate_expression(expression)?.is_true())
    }

    pub fn evaluate_string(&self, expression: &str) -> Result<String> {
        Ok(self.evaluate_expression(expression)?.to_string())
    }

    fn evaluate_items(&self, expression: &str) -> Result<impl Iterator<Item = Value> + use<>> {
        let items = self.evaluate_expression(expression)?.try_iter();
        items.map_err(|error| self.convert_error(expression, &error))
    }

    pub fn evaluate_strings(&self, expression: &str) -> Result<Vec<String>> {
        Ok(self.evaluate_items(expression)?.map(|item| item.to_string()).collect())
    }

    /// Returns one context per `item` of `list_expression`, or only this context if it is `None`.
    pub fn expand_each(&self, list_expression: Option<&str>) -> Result<Vec<Self>> {
        match list_expression {
            Some(list_expression) => {
                Ok(self.evaluate_items(list_expression)?.map(|item| self.with_variable("item", item)).collect())
            }
            None => Ok(vec![self.clone()]),
        }
    }

    /// Renders `text` without trailing whitespace on any line and without a final newline.
    pub fn render_text(&self, text: TextSource) -> Result<String> {
        self.render_untrimmed(text).map(|text| strip_verbatim_markers(&trim_line_ends(text)))
    }

    fn render_untrimmed(&self, text: TextSource) -> Result<String> {
        let (TextSource::Inline(source) | TextSource::File(source)) = text;
        let engine = &self.variables.engine;
        (engine.render_text(text, self.to_value())).map_err(|error| self.convert_error(source, &error))
    }

    /// Renders the entry of `site` for a file in `language`. `existing_text` is the current entry.
    pub fn render_entry(&self, site: &Site, language: Language, existing_text: Option<&str>) -> Result<String> {
        let text = self
            .with_variable("found", existing_text)
            .with_variable("markup", language.get_name())
            .render_untrimmed(site.get_text_source())?;
        Ok(strip_verbatim_markers(&match (site.indent, site.mode) {
            (Some(indent), _) => format_code(&trim_line_ends(text), language, indent.into()),
            // Most of the text comes from the tree, so keep its trailing spaces.
            (None, Mode::Rewrite) => text.trim_end_matches('\n').into(),
            (None, _) => trim_line_ends(text),
        }))
    }

    fn convert_error(&self, source: &str, error: &Error) -> diagnostic::Error {
        let diagnostic = Diagnostic::new(format!("{RULE_FAILED}: {}", describe_error(error)));
        let templates = &self.variables.engine.rules.templates;
        let diagnostic = match error.name().and_then(|name| templates.get(name)) {
            Some(file) => diagnostic.with_location(error.range().map(|span| file.get_location(span))),
            None => {
                let line = source.lines().nth(error.line().unwrap_or(1) - 1);
                diagnostic.with_note(format!("in: {}", line.unwrap_or_default().trim()))
            }
        };
        diagnostic.into()
    }
}

/// Formats `error` without its location, which Jinja reports by internal template name.
fn describe_error(error: &Error) -> String {
    let kind = error.kind();
    error.detail().map_or(kind.to_string(), |detail| format!("{kind}: {detail}"))
}

fn trim_line_ends(text: String) -> String {
    let lines: Vec<_> = text.trim_end().lines().map(str::trim_end).collect();
    lines.join("\n")
}

impl Variables {
    fn new(engine: &Arc<Engine>, run_variables: &Weak<Self>, view: Value) -> Self {
        Self {
            engine: engine.clone(),
            run_variables: run_variables.clone(),
            name: String::new(),
            view: (view.as_object().and_then(DynObject::try_iter_pairs).into_iter().flatten())
                .filter_map(|(name, value)| Some((name.as_str()?.into(), value)))
                .collect(),
            origin: None,
            is_new: false,
            value_cache: Mutex::default(),
        }
    }

    fn evaluate_named_value(self: &Arc<Self>, name: &str) -> Option<Value> {
        let expression = &self.engine.rules.values.get(name)?.source;
        if let Some(cached) = self.value_cache.lock().unwrap().get(name) {
            return Some(cached.clone());
        }
        let scope = Value::from_dyn_object(self.clone());
        let value = call_with_depth_limit(name, || self.engine.evaluate_expression(expression, scope))
            .unwrap_or_else(Value::from);
        let mut cache = self.value_cache.lock().unwrap();
        Some(cache.entry(name.into()).or_insert(value).clone())
    }

    /// Wraps the snippet `name` in a function that takes its variables as keyword arguments.
    fn create_snippet_function(self: &Arc<Self>, name: &str) -> Option<Value> {
        self.engine.rules.snippets.get(name)?;
        let (scope, name) = (self.clone(), name.to_owned());
        Some(Value::from_function(move |arguments: Kwargs| {
            let pairs = arguments.args().map(|key| Ok((key, arguments.peek::<Value>(key)?)));
            let pairs = Value::from_pairs(pairs.collect::<Result<Vec<_>, Error>>()?);
            let variables = merge_maps([Value::from_dyn_object(scope.clone()), pairs]);
            let text = TextSource::Inline(&scope.engine.rules.snippets[&name].source);
            call_with_depth_limit(&name, || scope.engine.render_text(text, variables)).map(trim_line_ends)
        }))
    }
}

/// Reports a recursive definition of `name` as an error instead of overflowing the stack.
fn call_with_depth_limit<T>(name: &str, callback: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });
    if DEPTH.get() >= limits::MAX_NESTING_DEPTH {
        return Err(create_template_error("`[let]` values or snippets form a dependency cycle"));
    }
    DEPTH.set(DEPTH.get() + 1);
    let result = callback();
    DEPTH.set(DEPTH.get() - 1);
    result.map_err(|error| match error.detail() {
        Some(detail) if detail.contains(&format!("`{name}`")) => error,
        _ => create_template_error(format!("`{name}`: {}", describe_error(&error))),
    })
}

impl Object for Variables {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.get_value_by_str(key.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, name: &str) -> Option<Value> {
        match name {
            "tree" => Some(Value::from_dyn_object(self.engine.clone())),
            "run" => self.run_variables.upgrade().map(Value::from_dyn_object),
            name => (self.view.get(name).cloned())
                .or_else(|| self.evaluate_named_value(name))
                .or_else(|| self.create_snippet_function(name)),
        }
    }

    fn is_true(self: &Arc<Self>) -> bool {
        true
    }
}

impl fmt::Debug for Variables {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.view.fmt(f)
    }
}
