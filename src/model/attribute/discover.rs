//! Builds the model of an attribute that exists in a tree and has no spec.

use crate::diagnostic::{Result, refuse, suggest_similar_name};
use crate::facts::RuleId;
use crate::model::attribute::class::AttributeClass;
use crate::model::attribute::{Attribute, ExistingDefinition};
use crate::model::common::identifiers::{canonicalize_case, normalize_spelling, remove_duplicates};
use crate::model::common::tree_facts::TreeFacts;
use crate::model::docs::UNDOCUMENTED_RECORDS;
use crate::model::ir::bitcode::BitcodeNumber;
use crate::model::ir::{Ir, IrKind, bitcode};
use crate::model::subject::Subject;
use crate::rules::EntryKind;
use crate::spec::{Choice, Code};
use heck::ToSnakeCase;

impl TreeFacts<'_> {
    /// The records of all attributes, LLVM's and Clang's.
    pub fn list_attribute_names(self) -> Vec<String> {
        let mut clang_names = self.list_clang_attributes();
        clang_names.retain(|name| !self.get_ir_kinds().has_key(name));
        let llvm_names = self.get_ir_kinds().iter_keys().map(String::from);
        llvm_names.chain(clang_names).collect()
    }

    /// The records whose name, spelling or IR keyword matches `query`.
    pub fn find_records_by_name(self, query: &str) -> Vec<String> {
        let names = self.list_attribute_names();
        let mut records = Vec::from_iter(Some(canonicalize_case(query, &names)).filter(|name| names.contains(name)));
        records.extend(self.get_records().find_keys_by_field("spellings", normalize_spelling(query)));
        records.extend(self.get_ir_kinds().find_keys_by_field("keyword", normalize_spelling(query)));
        records
    }

    /// The records that match `query`, plus the IR attributes that Clang lowers them to. The names
    /// often differ, as in `Leaf` and `NoCallback`.
    pub fn resolve_attribute_records(self, query: &str) -> Result<Vec<String>> {
        let (names, kinds, mut records) =
            (self.list_attribute_names(), self.get_ir_kinds(), self.find_records_by_name(query));
        for record in records.clone() {
            for site in [RuleId::CodegenCall, RuleId::CodegenDefinition] {
                if let [kind] = &self.get_listing(site).get_field_values("kinds", &record)[..] {
                    records.extend(kinds.has_key(kind).then(|| kind.clone()));
                }
            }
        }
        if !records.is_empty() {
            return Ok(remove_duplicates(records));
        }
        let spellings = self.get_records().iter_field_values("spellings").chain(kinds.iter_field_values("keyword"));
        let help = suggest_similar_name(query, names.iter().map(String::as_str).chain(spellings));
        refuse(
            format!("this tree has no attribute `{query}`"),
            help.unwrap_or("specify a TableGen record name, a spelling or an IR keyword".into()),
        )
    }
}

impl TreeFacts<'_> {
    /// The kind of spec entry that stands for the attribute record `name`.
    pub fn get_record_kind(self, name: &str) -> EntryKind {
        // Most records need neither list.
        if !self.get_records().get_entry_text(name).is_some_and(|text| text.contains("TypeAttr")) {
            EntryKind::Attribute
        } else if self.get_listing(RuleId::ConventionSelection).has_key(name) {
            EntryKind::CallingConvention
        } else if self.get_listing(RuleId::AddressSpaceEntry).has_key(name) {
            EntryKind::AddressSpace
        } else {
            EntryKind::Attribute
        }
    }

    /// The enumerators of Clang and of LLVM that the record `name` selects, if it is a calling convention.
    fn list_convention_enumerators(self, name: &str) -> Vec<String> {
        if self.get_record_kind(name) != EntryKind::CallingConvention {
            return Vec::new();
        }
        let enumerators = self.get_listing(RuleId::ConventionSelection).get_field_values("enumerator", name);
        // A record with several enumerators stands for C on some targets.
        let [enumerator] = &enumerators[..] else { return Vec::new() };
        let ids = self.get_listing(RuleId::ConventionLowering).get_field_values("id", enumerator);
        ids.iter().flat_map(|id| [format!("CC_{enumerator}"), format!("CallingConv::{id}")]).collect()
    }
}

impl Attribute {
    /// Reads the spellings, subjects and IR keyword of the record `name` from the tree.
    pub fn from_tree(name: &str, facts: TreeFacts) -> Self {
        let existing_definition = ExistingDefinition {
            convention_enumerators: facts.list_convention_enumerators(name),
            ..ExistingDefinition::from_tree(name, facts)
        };
        let ir_name = (existing_definition.keyword.clone()).unwrap_or_else(|| name.to_snake_case());
        let lower_number = || {
            let enumerator =
                existing_definition.enumerator.clone().unwrap_or_else(|| bitcode::find_enumerator_name(name, facts));
            BitcodeNumber::from_spec(enumerator, &ir_name, Code::Chosen(Choice::Next), facts)
        };
        let kind = match facts.get_ir_kinds().get_first_field_value("class", name).as_deref() {
            Some("IntAttr") => IrKind::Int(lower_number()),
            Some(_) => IrKind::Enum(lower_number()),
            None => IrKind::None,
        };
        let subject_names = facts.get_records().get_field_values("subjects", name);
        let subjects = Vec::from_iter(subject_names.iter().map(|subject_name| Subject::from_name(subject_name, facts)));
        let mut attribute = Self {
            name: name.into(),
            clang: facts.is_attribute(name),
            class: AttributeClass::new(&subjects, Vec::new(), Vec::new()),
            spellings: remove_duplicates(existing_definition.spellings.clone()),
            subjects,
            ir: Ir { kind, name: ir_name, ..Ir::default() },
            existing_definition,
            ..Self::default()
        };
        bitcode::assign_next_numbers(attribute.ir.kind.get_bitcode_number_mut().into_iter(), facts);
        attribute
    }

    /// Every key under which a site may list the attribute.
    pub fn list_keys(&self, facts: TreeFacts) -> Vec<String> {
        let mut keys = facts.get_records().get_field_values("docs", &self.name);
        keys.retain(|record| !UNDOCUMENTED_RECORDS.contains(&&**record));
        keys.extend(self.spellings.iter().chain([&self.name]).cloned());
        // The keys of the attribute's driver flag.
        keys.extend([format!("mark_{}", self.name.to_snake_case()), format!("Mark{}", self.name)]);
        if let Some(number) = self.ir.kind.get_bitcode_number() {
            keys.extend([self.ir.name.clone(), number.enumerator.clone()]);
        }
        keys
    }
}
