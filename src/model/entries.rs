//! The model: all entries that one command processes.

use crate::model::amendment::Amendment;
use crate::model::attribute::Attribute;
use crate::model::common::tree_facts::TreeFacts;
use crate::model::entry::Entry;
use crate::model::option::CompilerOption;
use crate::model::pass::Pass;
use crate::model::types::address_space::AddressSpace;
use foldhash::{HashMap, HashSet};

#[derive(Default)]
pub struct Model {
    /// Grouped by kind, and within a kind in the order of the specs.
    pub entries: Vec<Entry>,
    pub purpose: Purpose,
    indexes_by_name: HashMap<String, usize>,
    indexes_by_spelling: HashMap<String, Vec<usize>>,
    /// The record names of the attributes that any pass reads.
    read_names: HashSet<String>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    #[default]
    Apply,
    Remove,
}

impl Model {
    pub(crate) fn new(entries: Vec<Entry>, purpose: Purpose) -> Self {
        let mut model = Self { purpose, ..Self::default() };
        for (index, entry) in entries.iter().enumerate() {
            model.read_names.extend(entry.as_pass().into_iter().flat_map(|pass| pass.reads.iter().cloned()));
            if let Some(attribute) = entry.as_attribute() {
                model.indexes_by_name.entry(attribute.name.clone()).or_insert(index);
                for spelling in attribute.list_spelling_names() {
                    model.indexes_by_spelling.entry(spelling).or_default().push(index);
                }
            }
        }
        Self { entries, ..model }
    }

    /// Builds a model from `attributes` that were read from a tree.
    pub fn from_attributes(attributes: impl IntoIterator<Item = Attribute>) -> Self {
        let entries = attributes.into_iter().map(|attribute| Entry::Attribute(attribute.into()));
        Self::new(entries.collect(), Purpose::Apply)
    }

    pub fn is_removal(&self) -> bool {
        self.purpose == Purpose::Remove
    }

    pub fn iter_attributes(&self) -> impl Iterator<Item = &Attribute> + Clone {
        self.entries.iter().filter_map(Entry::as_attribute)
    }

    pub fn list_attributes(&self) -> Vec<&Attribute> {
        self.iter_attributes().collect()
    }

    pub fn iter_amendments(&self) -> impl Iterator<Item = &Amendment> {
        self.entries.iter().filter_map(Entry::as_amendment)
    }

    pub fn iter_options(&self) -> impl Iterator<Item = &CompilerOption> {
        self.entries.iter().filter_map(Entry::as_option)
    }

    pub fn iter_address_spaces(&self) -> impl Iterator<Item = &AddressSpace> {
        self.entries.iter().filter_map(Entry::as_address_space)
    }

    pub fn iter_passes(&self) -> impl Iterator<Item = &Pass> {
        self.entries.iter().filter_map(Entry::as_pass)
    }

    pub fn find_attribute(&self, name: &str) -> Option<&Attribute> {
        self.entries[self.find_attribute_index(name)?].as_attribute()
    }

    /// The index in `entries` of the attribute with the record name `name`.
    pub fn find_attribute_index(&self, name: &str) -> Option<usize> {
        self.indexes_by_name.get(name).copied()
    }

    pub fn is_read_by_pass(&self, attribute: &Attribute) -> bool {
        self.read_names.contains(&attribute.name)
    }

    /// The attributes that have a spelling named `spelling`.
    pub(crate) fn iter_attributes_with_spelling(&self, spelling: &str) -> impl Iterator<Item = &Attribute> + use<'_> {
        let indexes = self.indexes_by_spelling.get(spelling).into_iter().flatten();
        indexes.filter_map(|&index| self.entries[index].as_attribute())
    }

    /// The number of attribute kinds in LLVM once the model is applied, counting `Attribute::None`.
    pub fn count_resulting_ir_kinds(&self, facts: TreeFacts) -> usize {
        let count_attributes = |predicate: fn(&&Attribute) -> bool| self.iter_attributes().filter(predicate).count();
        1 + facts.get_ir_kinds().len() + count_attributes(|attribute| attribute.ir.kind.get_bitcode_number().is_some())
            - count_attributes(|attribute| attribute.get_owned_keyword().is_some())
    }

    /// Whether only the model's attributes use `namespace`, so that it can be removed with them.
    pub fn is_last_user_of(&self, namespace: &str, facts: TreeFacts) -> bool {
        let find_users = || facts.get_records().find_keys_by_field("namespaces", namespace);
        !matches!(namespace, "clang" | "gnu") && find_users().iter().all(|user| self.find_attribute(user).is_some())
    }

    /// A regex that matches compiler warnings related to the model's attributes.
    pub fn build_warning_pattern(&self) -> String {
        let mut patterns = Vec::new();
        for attribute in self.iter_attributes() {
            let name = &attribute.name;
            patterns.push(format!(r"\b(?:AT_|handle|check|propagate|add)?{name}(?:Attrs?)?\b"));
            patterns.extend(attribute.ir.kind.get_bitcode_number().map(|number| number.enumerator.clone()));
        }
        let type_attributes = self.entries.iter().filter_map(Entry::as_type_attribute);
        patterns.extend(type_attributes.map(|attribute| format!(r"(?:\b|_){}(?:Attr)?\b", attribute.name)));
        // -Wswitch lists only the first few unhandled values, so match any truncated list.
        let truncated_switch_warning = r"\.\.\. \[-Wswitch\]";
        patterns.push(if patterns.is_empty() { r"\z." } else { truncated_switch_warning }.into());
        patterns.join("|")
    }
}
