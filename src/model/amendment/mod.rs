//! A change to an attribute that the tree already has.

pub mod widening;

use crate::diagnostic::suggest_similar_name;
use crate::facts::RuleId;
use crate::model::amendment::widening::Widening;
use crate::model::attribute::lower;
use crate::model::common::identifiers::{canonicalize_case, normalize_spelling, remove_duplicates};
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::common::tree_facts::TreeFacts;
use crate::model::docs::{Docs, UNDOCUMENTED_RECORDS};
use crate::model::subject::Subject;
use crate::spec::{self, Origin};

pub struct Amendment {
    /// The record name or spelling in the spec's `name` key.
    pub requested_name: String,
    /// The record in Attr.td. `spellings` and `subjects` are its values after the amendment.
    pub record: String,
    pub spellings: Vec<String>,
    pub subjects: Vec<Subject>,
    pub docs: Docs,
    pub doc_name: Option<String>,
    /// The documentation records that `record` currently references.
    pub(crate) existing_docs_records: Vec<String>,
    pub excludes: Vec<String>,
    pub widening: Widening,
    pub origin: Origin,
}

impl Amendment {
    pub(crate) fn from_spec(
        spec: &spec::Amend,
        origin: &Origin,
        peer_names: &[String],
        facts: TreeFacts,
        sink: &mut DiagnosticSink,
    ) -> Self {
        let (record, records) = (resolve_record(&spec.name, facts, sink), facts.get_records());
        let widening = Widening::from_spec(spec, &record, facts, sink);
        let subject_names = [records.get_field_values("subjects", &record), widening.subjects.clone()].concat();
        let subjects = subject_names.iter().map(|name| Subject::from_name(name, facts));
        let amendment = Self {
            requested_name: spec.name.clone(),
            spellings: remove_duplicates(
                records.get_field_values("spellings", &record).into_iter().chain(widening.iter_spelling_names()),
            ),
            subjects: subjects.collect(),
            docs: Docs::from_spec([&spec.doc, &spec.doc_rst, &spec.heading], sink),
            doc_name: spec.doc_name.clone().filter(|name| !name.is_empty()),
            existing_docs_records: records.get_field_values("docs", &record),
            excludes: lower::resolve_references(&spec.excludes, peer_names, facts),
            origin: origin.clone(),
            record,
            widening,
        };
        if !amendment.has_text()
            && amendment.docs.heading.is_none()
            && amendment.excludes.is_empty()
            && !amendment.widening.is_asked_for
        {
            let help = "set `doc`, `heading`, `excludes`, `targets`, `aliases`, `syntax` or `subjects`";
            sink.reject(AmendmentDoesSomething, "", "this [[amend]] changes nothing", help);
        }
        amendment
    }

    pub fn get_title(&self) -> &str {
        self.spellings.first().unwrap_or(&self.record)
    }

    fn has_text(&self) -> bool {
        self.docs.markdown.is_some() || self.docs.rst.is_some()
    }

    pub fn amends_docs(&self) -> bool {
        self.has_text() || self.docs.heading.is_some() || self.doc_name.is_some()
    }

    /// Spellings with different names break the docs build, unless the docs have a heading.
    pub fn needs_heading(&self, facts: TreeFacts) -> bool {
        let get_docs_text = |docs_record: &String| facts.get_listing(RuleId::ClangDocs).get_entry_text(docs_record);
        self.widening.is_asked_for
            && self.spellings.len() > 1
            && (self.get_existing_docs_record().and_then(get_docs_text)).is_some_and(|text| !text.contains("Heading"))
    }

    /// The attribute's current documentation record.
    pub(crate) fn get_existing_docs_record(&self) -> Option<&String> {
        let first_record = self.existing_docs_records.first();
        first_record.filter(|record| !UNDOCUMENTED_RECORDS.contains(&&***record))
    }

    /// The attribute's documentation record after the amendment.
    pub fn get_docs_record(&self) -> String {
        let docs_record = self.doc_name.as_ref().or(self.get_existing_docs_record());
        docs_record.map_or_else(|| format!("{}Docs", self.record), String::clone)
    }

    /// The elements of `excludes` that the tree does not declare yet.
    pub fn list_new_exclusions(&self, facts: TreeFacts) -> Vec<&str> {
        let is_new = |excluded: &&str| {
            let groups = facts.get_listing(RuleId::ClangExclusion).find_keys_by_field("members", &self.record);
            !(groups.iter().flat_map(|group| group.split(','))).any(|member| member == *excluded)
        };
        let exclusions = self.excludes.iter().map(String::as_str);
        exclusions.filter(is_new).collect()
    }

    /// Whether `#pragma clang attribute` supports the attribute, ignoring subject match rules.
    pub fn supports_pragma(&self, facts: TreeFacts) -> bool {
        let unsupported_traits = ["LateParsed", "SemaHandler", "Ignored", "ParseKind"];
        let gnu_spelling = facts.get_records().get_first_field_value("gnu_spellings", &self.record);
        !self.subjects.is_empty()
            && (gnu_spelling.is_some()
                || self.widening.adds_non_declspec_spelling()
                || facts.has_trait(&self.record, &["CXX11"]))
            && !facts.has_trait(&self.record, &unsupported_traits)
    }
}

fn resolve_record(name: &str, facts: TreeFacts, sink: &mut DiagnosticSink) -> String {
    let matching_records =
        remove_duplicates(facts.get_records().find_keys_by_field("spellings", normalize_spelling(name)));
    if !facts.get_records().has_key(name) && matching_records.len() > 1 {
        let message = format!("`{name}` is ambiguous: it is a spelling of {}", matching_records.join(" and "));
        sink.reject(AmendedIsOne, "name", message, "set `name` to one of these records");
    }
    let record = canonicalize_case(name, facts.find_attributes_ignoring_case(name));
    if facts.is_attribute(&record) || !facts.has_tree() {
        return record;
    }
    matching_records.into_iter().next().unwrap_or_else(|| {
        let spellings = facts.get_records().iter_field_values("spellings").map(String::from);
        let help = suggest_similar_name(name, facts.list_clang_attributes().into_iter().chain(spellings));
        let help = help.unwrap_or("set `name` to a record in Attr.td or a spelling".into());
        let message = format!("this tree has no attribute `{name}`");
        sink.reject(AmendedIsKnown, "name", message, &help);
        record
    })
}
