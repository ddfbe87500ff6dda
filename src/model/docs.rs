//! An attribute's documentation.

use crate::facts::RuleId;
use crate::markup::{self, Markup};
use crate::model::common::rejection::{DiagnosticSink, RejectionReason};
use crate::model::common::tree_facts::TreeFacts;
use crate::model::subject::Subject;
use crate::text::COLUMN_LIMIT;

#[derive(Clone, Default)]
pub struct Docs {
    pub markdown: Option<String>,
    pub rst: Option<String>,
    pub heading: Option<String>,
}

/// The documentation records that an undocumented Clang attribute references.
pub const UNDOCUMENTED_RECORDS: [&str; 2] = ["Undocumented", "InternalOnly"];

fn validate_nesting_depth(markdown: String, key: &str, sink: &mut DiagnosticSink) -> String {
    let Err(error) = markup::check_depth(&markdown) else {
        return markdown;
    };
    sink.reject(RejectionReason::DocIsShallow, key, error, "reduce the nesting of its lists and block quotes");
    String::new()
}

impl Docs {
    pub(crate) fn from_spec(texts: [&Option<String>; 3], sink: &mut DiagnosticSink) -> Self {
        let [markdown, rst, heading] = texts.map(|text| text.clone().filter(|text| !text.is_empty()));
        Self { markdown: markdown.map(|text| validate_nesting_depth(text, "doc", sink)), rst, heading }
    }

    /// The docs for the language reference. Without `ir_doc`, an attribute with a spelling uses
    /// only its first paragraph, because the rest has examples in C.
    pub(crate) fn derive_ir_docs(&self, ir_doc: &Option<String>, is_spelled: bool, sink: &mut DiagnosticSink) -> Self {
        let get_first_paragraph = |text: &String| markup::extract_first_paragraph(text);
        match ir_doc.clone().filter(|text| !text.is_empty()) {
            Some(text) => Self { markdown: Some(validate_nesting_depth(text, "ir.doc", sink)), ..Self::default() },
            None if !is_spelled => self.clone(),
            None => Self {
                markdown: self.markdown.as_ref().map(get_first_paragraph),
                rst: self
                    .rst
                    .as_ref()
                    .map(get_first_paragraph)
                    .filter(|text| !text.is_empty() && !text.starts_with("..")),
                heading: None,
            },
        }
    }

    /// The first sentence, in Markdown.
    pub fn get_summary(&self) -> String {
        markup::extract_first_sentence(self.markdown.as_deref().unwrap_or_default())
    }

    /// The text for Clang's attribute reference, in the markup that the tree uses there.
    pub fn render_for_reference(&self, facts: TreeFacts) -> String {
        match (facts.get_docs_markup(), &self.rst, &self.markdown) {
            (Markup::Rst, Some(rst), _) => rst.clone(),
            (markup, _, Some(text)) => markup::convert_markdown(text, markup, "", COLUMN_LIMIT),
            (_, _, None) => String::new(),
        }
    }

    /// The category in the attribute reference for an attribute with `subjects`.
    pub fn select_category(subjects: &[Subject], facts: TreeFacts) -> &'static str {
        let category = match subjects {
            [first_subject, ..] if first_subject.is_statement() => "DocCatStmt",
            [first_subject, ..] if first_subject.is_kind_of(&["Function", "ObjCMethod"]) => "DocCatFunction",
            [first_subject, ..] if first_subject.is_kind_of(&["FunctionLike", "HasFunctionProto"]) => "DocCatFunction",
            [first_subject, ..] if first_subject.is_kind_of(&["Var"]) => "DocCatVariable",
            [subject] if subject.name == "Field" => "DocCatField",
            _ => "DocCatDecl",
        };
        match facts.is_missing(RuleId::Records, category) {
            true => "DocCatType",
            false => category,
        }
    }
}
