//! Rejects specs that contradict themselves, each other or the tree.

mod amendment;
mod bitcode;
mod conflicts;
mod dialect;
mod existing;
mod implied;
mod ir;
mod keys;
mod reserved_names;
mod scope;
mod shared_spellings;
mod symbols;
mod user_code;

use crate::model::attribute::Attribute;
use crate::model::common::rejection::{DiagnosticSink, Rejection, RejectionReason};
use crate::model::common::tree_facts::TreeFacts;
use crate::model::entries::Model;
use crate::model::entry::Entry;
use crate::spec;

impl Attribute {
    /// Runs the checks that do not depend on other entries.
    pub(crate) fn validate_spec(&self, spec: &spec::Attribute, facts: TreeFacts, sink: &mut DiagnosticSink) {
        self.check_identifiers(sink);
        self.check_ineffective_keys(sink);
        self.check_subject_language(sink);
        self.check_attribute_scope(sink);
        self.check_pragma_and_keyword(sink);
        self.check_symbol_keys(sink);
        self.check_ir_kind(facts, sink);
        self.check_existing_keyword(spec.ir.on, sink);
        self.check_reserved_names(sink);
        self.check_user_code(sink);
        self.check_requirements(sink);
    }
}

impl Model {
    pub fn find_conflicts(&self, facts: TreeFacts) -> Vec<Rejection> {
        let mut rejections = Vec::new();
        for entry in &self.entries {
            let sink = &mut DiagnosticSink::new(entry.get_origin(), &mut rejections);
            match entry {
                Entry::Attribute(attribute) => self.check_attribute(attribute, facts, sink),
                Entry::Amendment(amendment) => self.check_amendment(amendment, facts, sink),
                Entry::CallingConvention(convention) => self.check_type_attribute(&convention.attribute, facts, sink),
                Entry::AddressSpace(space) => self.check_type_attribute(&space.attribute, facts, sink),
                Entry::Option(_) | Entry::Pass(_) => {}
            }
        }
        rejections
    }

    fn check_type_attribute(&self, attribute: &Attribute, facts: TreeFacts, sink: &mut DiagnosticSink) {
        if self.find_attribute(&attribute.name).is_some() {
            let message = format!("the specs use the name `{}` more than once", attribute.name);
            return sink.reject(RejectionReason::GivenTwice, "name", message, "use a unique `name` for each entry");
        }
        self.check_record_name(attribute, facts, sink);
        self.check_spelling_conflicts(attribute, facts, sink);
    }

    fn check_attribute(&self, attribute: &Attribute, facts: TreeFacts, sink: &mut DiagnosticSink) {
        attribute.check_ir_position(sink);
        self.check_references(attribute, facts, sink);
        self.check_implied_attributes(attribute, facts, sink);
        self.check_bitcode_number(attribute, facts, sink);
        if attribute.clang {
            self.check_record_name(attribute, facts, sink);
        }
        if attribute.is_spelled() {
            self.check_spelling_conflicts(attribute, facts, sink);
        }
    }
}
