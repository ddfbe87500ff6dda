//! The template language of rules: Jinja, with `${ }` as the variable delimiters because FileCheck
//! uses `{{ }}`.

mod check;
mod context;
mod filters;
mod lists;
mod tree;
pub mod view;

pub use check::check_rules;
pub use context::{RuleContext, RuleContexts};
pub use lists::AnchorLookup;

use crate::diagnostic::{Context, Result};
use crate::model::TreeFacts;
use crate::rules::{Rules, TextSource};
use crate::text::strip_verbatim_markers;
use crate::{limits, tree::Tree};
use foldhash::HashMap;
use minijinja::{AutoEscape, Environment, Error, Expression, UndefinedBehavior, Value};
use minijinja::{ErrorKind, syntax::SyntaxConfig};
use std::sync::{Arc, LazyLock, RwLock};

/// The loader name of an inline template is this prefix followed by the template's source.
const INLINE_PREFIX: &str = "\0";

/// The Jinja environment with syntax and filters configured, and no template loader.
static JINJA: LazyLock<Environment> = LazyLock::new(|| {
    let syntax = SyntaxConfig::builder()
        .variable_delimiters("${", "}")
        .comment_delimiters("{##", "##}")
        .trim_blocks(true)
        .lstrip_blocks(true)
        .build();
    let mut environment = Environment::new();
    environment.set_syntax(syntax.expect("the delimiters are distinct"));
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_debug(false);
    environment.set_fuel(Some(limits::MAX_TEMPLATE_STEPS));
    // Macro output ends in a newline, as does the calling line, so trim the macro's.
    environment.set_formatter(|output, state, value| match value.as_str() {
        Some(text) if !state.name().starts_with(INLINE_PREFIX) => Ok(output.write_str(text.trim_end_matches('\n'))?),
        _ => minijinja::escape_formatter(output, state, value),
    });
    filters::register_filters(&mut environment);
    environment
});

fn create_environment(rules: Arc<Rules>) -> Environment<'static> {
    let mut templates = JINJA.clone();
    templates.set_loader(move |name| {
        let load_file = || rules.templates.get(name).map(|file| file.get_text());
        Ok(name.strip_prefix(INLINE_PREFIX).or_else(load_file).map(String::from))
    });
    templates
}

/// The built-in templates, for output that is rendered without a tree.
pub struct Templates(Environment<'static>);

impl Templates {
    pub fn load_built_in() -> Self {
        Self(create_environment(Rules::load_templates_only().into()))
    }

    pub fn render_template(&self, name: &str, variables: &Value) -> Result<String> {
        let text = (self.0.get_template(name)).and_then(|template| template.render(variables.clone()));
        Ok(strip_verbatim_markers(text.with_context(format_args!("render the template {name}"))?.trim_end()) + "\n")
    }
}

/// Evaluates rules against one tree.
pub struct Engine {
    pub rules: Arc<Rules>,
    pub tree: Tree,
    lists: lists::ListCache,
    templates: Environment<'static>,
    expressions: RwLock<HashMap<String, Arc<Expression<'static, 'static>>>>,
}

impl Engine {
    pub fn new(rules: Arc<Rules>, tree: Tree) -> Arc<Self> {
        Arc::new(Self {
            lists: lists::ListCache::new(&rules),
            templates: create_environment(rules.clone()),
            rules,
            tree,
            expressions: RwLock::default(),
        })
    }

    /// An unresolved fact reads as empty: check [`Engine::collect_unresolved_fact_errors`].
    pub fn get_facts(&self) -> TreeFacts<'_> {
        TreeFacts::new(self)
    }

    fn evaluate_expression(&self, source: &str, variables: Value) -> Result<Value, Error> {
        let cached = self.expressions.read().unwrap().get(source).cloned();
        let expression = match cached {
            Some(expression) => expression,
            None => {
                let compiled = Arc::new(JINJA.compile_expression_owned(source.to_owned())?);
                let mut cache = self.expressions.write().unwrap();
                cache.entry(source.into()).or_insert(compiled).clone()
            }
        };
        expression.eval(variables)
    }

    fn render_text(&self, text: TextSource, variables: Value) -> Result<String, Error> {
        let template = match text {
            TextSource::Inline(source) => self.templates.get_template(&format!("{INLINE_PREFIX}{source}")),
            TextSource::File(name) => self.templates.get_template(name),
        };
        template?.render(variables)
    }
}

fn create_template_error(message: impl ToString) -> Error {
    Error::new(ErrorKind::InvalidOperation, message.to_string())
}
