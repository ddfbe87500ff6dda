//! The model as exposed to rules. Fork rules depend on these field names.
//!
//! Rules are type-checked against these structs at load time, and the field comments generate the
//! tables in docs/rules.md.

mod amendment;
mod attribute;
mod option;
mod pass;
mod types;

pub use amendment::Amendment;
pub use attribute::Attribute;
pub use option::CompilerOption;
pub use pass::Pass;
pub use types::{AddressSpace, CallingConvention, TypeAttribute};

use crate::model::{self, Entry, TreeFacts};
use crate::rules::Rules;
use minijinja::{Value, value::Serde};
use schemars::JsonSchema;
use serde::Serialize;

/// `earlier_views` has the views of the entries of `model` that are of an earlier kind.
pub fn create_view(entry: &Entry, model: &model::Model, earlier_views: &[Value], facts: TreeFacts) -> Value {
    match entry {
        Entry::Attribute(attribute) => Serde(Attribute::new(attribute, model, facts)).into(),
        Entry::Amendment(amendment) => Serde(Amendment::new(amendment, facts)).into(),
        Entry::Option(option) => Serde(CompilerOption::new(option)).into(),
        Entry::CallingConvention(convention) => Serde(CallingConvention::new(convention, facts)).into(),
        Entry::AddressSpace(space) => Serde(AddressSpace::new(space, facts)).into(),
        Entry::Pass(pass) => Serde(Pass::new(pass, model, earlier_views, facts)).into(),
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Run<'a> {
    /// Whether the command is `remove`.
    removing: bool,
    /// Whether any attribute adds a keyword to the IR.
    adds_keywords: bool,
    /// The number of attribute kinds in LLVM after this run.
    kinds_after: usize,
    /// The values that `suppresses` accepts: one for each site that declares a guard.
    guards: Vec<&'a str>,
}

impl<'a> Run<'a> {
    pub(super) fn new(model: &model::Model, rules: &'a Rules, facts: TreeFacts) -> Self {
        let guards = rules.sites.iter().flat_map(|site| site.suppresses.as_deref());
        Self {
            removing: model.is_removal(),
            adds_keywords: model.iter_attributes().any(|attribute| attribute.ir.kind.get_bitcode_number().is_some()),
            kinds_after: model.count_resulting_ir_kinds(facts),
            guards: guards.collect(),
        }
    }
}

/// The documentation fields that attributes and amendments share.
#[derive(Serialize, JsonSchema)]
struct Docs<'a> {
    doc: Option<&'a str>,
    doc_rst: Option<&'a str>,
    heading: Option<&'a str>,
    /// The text for Clang's attribute reference, in the markup language that the tree uses.
    docs_text: String,
    /// The documentation category in Clang's attribute reference.
    docs_category: &'static str,
    /// The subject match rules for `#pragma clang attribute`; empty if it is not supported.
    match_rules: Vec<String>,
}

impl<'a> Docs<'a> {
    /// `subjects` is `None` for an attribute that neither the reference nor the pragma lists.
    fn new(docs: &'a model::Docs, subjects: Option<&[model::Subject]>, facts: TreeFacts) -> Self {
        let match_rules = subjects.and_then(|subjects| model::Subject::list_match_rules(subjects, facts));
        Self {
            doc: docs.markdown.as_deref(),
            doc_rst: docs.rst.as_deref(),
            heading: docs.heading.as_deref(),
            docs_text: subjects.map_or_else(String::new, |_| docs.render_for_reference(facts)),
            docs_category: subjects.map_or("", |subjects| model::Docs::select_category(subjects, facts)),
            match_rules: match_rules.unwrap_or_default(),
        }
    }
}
