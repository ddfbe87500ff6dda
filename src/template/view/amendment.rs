//! The fields of an `[[amend]]` entry that are exposed to rules.

use super::Docs;
use crate::model::{self, TreeFacts};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct Amendment<'a> {
    name: &'a str,
    doc_name: Option<&'a str>,
    excludes: &'a [String],
    #[serde(flatten)]
    docs: Docs<'a>,
    /// The name of the amended attribute's record in Attr.td.
    amended: &'a str,
    /// The attribute's spellings after the amendment.
    amended_spellings: &'a [String],
    /// Whether the amendment changes the attribute's documentation.
    amends_docs: bool,
    /// The name of the attribute's record in AttrDocs.td after the amendment.
    docs_record: String,
    /// Whether the documentation needs an explicit heading because of the new spellings.
    lacks_heading: bool,
    /// The `arches`, `spellings` and `subjects` that the amendment adds to the attribute.
    widening: &'a model::Widening,
    /// The entries of `excludes` that the tree does not declare yet.
    new_exclusions: Vec<&'a str>,
    /// Whether the attribute supports `#pragma clang attribute`, ignoring subject match rules.
    suits_pragma: bool,
}

impl<'a> Amendment<'a> {
    pub fn new(amendment: &'a model::Amendment, facts: TreeFacts) -> Self {
        Self {
            name: &amendment.requested_name,
            doc_name: amendment.doc_name.as_deref(),
            excludes: &amendment.excludes,
            docs: Docs::new(&amendment.docs, Some(&amendment.subjects), facts),
            amended: &amendment.record,
            amended_spellings: &amendment.spellings,
            amends_docs: amendment.amends_docs(),
            docs_record: amendment.get_docs_record(),
            lacks_heading: amendment.needs_heading(facts),
            widening: &amendment.widening,
            new_exclusions: amendment.list_new_exclusions(facts),
            suits_pragma: amendment.supports_pragma(facts),
        }
    }
}
