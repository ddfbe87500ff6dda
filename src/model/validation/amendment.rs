//! Checks an amendment against the tree and the other entries.

use crate::facts::RuleId;
use crate::markup::Markup;
use crate::model::amendment::Amendment;
use crate::model::common::identifiers::is_identifier;
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::common::tree_facts::TreeFacts;
use crate::model::entries::Model;

impl Model {
    pub(super) fn check_amendment(&self, amendment: &Amendment, facts: TreeFacts, sink: &mut DiagnosticSink) {
        let amendments = self.iter_amendments();
        if amendments.filter(|other| other.record == amendment.record).count() > 1 {
            let message = format!("the specs amend {} more than once", amendment.record);
            sink.reject(AmendedOnce, "name", message, "merge the [[amend]] entries into one");
        }
        for excluded_name in &amendment.excludes {
            let self_reference_help = (*excluded_name == amendment.record)
                .then(|| "an attribute cannot exclude itself; remove it from `excludes`".into());
            if let Some(help) = self.get_unknown_attribute_help(excluded_name, facts).or(self_reference_help) {
                let message = format!("`{excluded_name}` is not the name of another attribute");
                sink.reject(AmendedExcludesAnother, "excludes", message, &help);
            }
        }
        if amendment.amends_docs() && facts.has_tree() {
            self.check_amended_docs(amendment, facts, sink);
        }
    }

    fn check_amended_docs(&self, amendment: &Amendment, facts: TreeFacts, sink: &mut DiagnosticSink) {
        let (record, docs_record) = (&amendment.record, amendment.get_docs_record());
        if amendment.spellings.is_empty() || amendment.existing_docs_records.len() != 1 {
            let reason = match amendment.spellings.is_empty() {
                true => "has no spelling, and documenting it would break the docs build",
                false => "does not refer to exactly one documentation record",
            };
            let (message, help) = (format!("{record} {reason}"), "edit Attr.td by hand");
            sink.reject(AmendedCanBeDocumented, "name", message, help);
        }
        let existing_docs = facts.get_listing(RuleId::ClangDocs).get_entry_text(&docs_record);
        let missing_text_reason = match (&amendment.docs.markdown, &amendment.docs.rst) {
            (None, Some(_)) if facts.get_docs_markup() != Markup::Rst => {
                Some(" in Markdown, the format that this tree uses")
            }
            (None, None) if existing_docs.is_none() => Some(""),
            _ => None,
        };
        if let Some(reason) = missing_text_reason {
            let message = format!("{docs_record} needs documentation text{reason}");
            sink.reject(AmendedHasAText, "name", message, "add `doc`");
        }
        let is_docs_record = existing_docs.is_some_and(|text| text.contains("Content"));
        if !is_identifier(&docs_record)
            || facts.get_listing(RuleId::Classes).has_key(&docs_record)
            || facts.get_records().has_key(&docs_record) && !is_docs_record
        {
            let message = format!("`{docs_record}` cannot be the name of a documentation record");
            let help = "choose another `doc_name`";
            sink.reject(AmendedDocsRecordIsUsable, "doc_name", message, help);
        }
        let related_amendments = self.iter_amendments();
        let related_amendments: Vec<_> =
            related_amendments.filter(|other| other.get_docs_record() == docs_record).collect();
        let mut affected_records = facts.get_records().find_keys_by_field("docs", &docs_record);
        affected_records
            .retain(|affected_record| related_amendments.iter().all(|other| other.record != *affected_record));
        let has_different_text = |other: &&&Amendment| {
            let texts = amendment.docs.markdown.as_ref().zip(other.docs.markdown.as_ref());
            texts.is_some_and(|(text, other_text)| text != other_text)
        };
        let conflicting_amendments = related_amendments.iter().filter(has_different_text);
        affected_records.extend(conflicting_amendments.map(|other| other.record.clone()));
        if !affected_records.is_empty() {
            let affected_records = affected_records.join(", ");
            let message = format!("{docs_record} also documents {affected_records}, whose text would change too");
            let help = format!(
                "set a new `doc_name` to create a separate record for {record}, or amend each of them with the same `doc`"
            );
            let key = amendment.doc_name.as_ref().map_or("name", |_| "doc_name");
            sink.reject(AmendedDocsAreNotShared, key, message, &help);
        }
    }
}
