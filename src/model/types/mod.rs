//! The attributes that are part of a type. Each has an [`Attribute`] for its spellings and docs.

pub mod address_space;
pub mod convention;

use crate::model::attribute::{Attribute, lower::lower_attribute};
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::GnuSpellingExists};
use crate::model::common::tree_facts::TreeFacts;
use crate::spec::{self, Origin};

fn lower_type_attribute(
    spec: &spec::Attribute,
    origin: &Origin,
    facts: TreeFacts,
    sink: &mut DiagnosticSink,
) -> Attribute {
    let attribute = lower_attribute(spec, origin, &[], &[], &[], facts, sink);
    if !attribute.has_gnu_spelling() && attribute.keyword.is_none() {
        let message =
            format!("Clang prints the type with `__attribute__(({}))`, which `syntax` omits", attribute.get_title());
        sink.reject(GnuSpellingExists, "syntax", message, "add `gnu` to `syntax`");
    }
    attribute
}

impl Attribute {
    /// The first rows of the usage table of a type attribute.
    fn list_spelling_rows(&self) -> Vec<(&'static str, String)> {
        let keyword_row = self.keyword.clone().map(|keyword| ("Or as", keyword));
        [("Write it as", self.format_source_syntax())].into_iter().chain(keyword_row).collect()
    }
}
