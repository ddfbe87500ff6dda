//! Selects the attributes of a tree to import.

use super::Reader;
use super::idioms::IDIOMS;
use super::record::spellings;
use crate::diagnostic::{Result, refuse};
use crate::facts::RuleId;
use crate::model::remove_duplicates;
use std::collections::HashSet;

/// Records of Attr.td and of Attributes.td. An attribute may have one in each.
#[derive(Default)]
pub struct Selection {
    /// In the tree's order.
    pub names: Vec<String>,
    /// The options that are imported with the attributes.
    pub options: Vec<String>,
    records: HashSet<String>,
    ir_records: HashSet<String>,
    /// All records of Attr.td in the baseline revision. Empty without a baseline.
    baseline_records: HashSet<String>,
}

impl Selection {
    pub fn has_record(&self, name: &str) -> bool {
        self.records.contains(name)
    }

    pub fn has_ir_record(&self, name: &str) -> bool {
        self.ir_records.contains(name)
    }

    pub fn is_in_baseline(&self, name: &str) -> bool {
        self.baseline_records.contains(name)
    }

    pub fn from_tree(reader: &Reader) -> Self {
        let records = reader.records.iter_definitions().filter(|record| record.is_attribute());
        let records = Vec::from_iter(records.map(|record| record.name.to_owned()));
        let ir_records = reader.ir_records.iter_definitions().filter(|record| record.is_attribute());
        let mut ir_records = Vec::from_iter(ir_records.map(|record| record.name.to_owned()));
        let lists = IDIOMS.ours.rule_sites.iter().filter_map(|site| reader.get_list(site));
        let rule_keys = lists.flat_map(|(_, list)| Vec::from_iter(list.entries.iter().map(|entry| entry.key.clone())));
        ir_records
            .extend(rule_keys.filter(|name| !records.contains(name) && reader.find_generated_rule(name).is_some()));
        Self {
            names: remove_duplicates(records.iter().chain(&ir_records).cloned()),
            records: records.into_iter().collect(),
            ir_records: ir_records.into_iter().collect(),
            ..Self::default()
        }
    }

    fn retain_records(
        mut self,
        keep_record: impl Fn(&String) -> bool,
        keep_ir_record: impl Fn(&String) -> bool,
    ) -> Self {
        self.records.retain(keep_record);
        self.ir_records.retain(keep_ir_record);
        self.names.retain(|name| self.records.contains(name) || self.ir_records.contains(name));
        self
    }

    pub fn from_baseline(reader: &Reader, baseline: &Reader) -> Self {
        let baseline_selection = Self::from_tree(baseline);
        Self {
            baseline_records: baseline.records.iter_definitions().map(|record| record.name.into()).collect(),
            ..Self::from_tree(reader).retain_records(
                |name| !baseline_selection.has_record(name),
                |name| !baseline_selection.has_ir_record(name),
            )
        }
    }

    /// Each of `queries` is a record name, a spelling or an IR keyword.
    pub fn from_names(reader: &Reader, queries: &[String]) -> Result<Self> {
        let (selection, facts, mut requested_names) =
            (Self::from_tree(reader), reader.engine.get_facts(), HashSet::new());
        for query in queries.iter().map(|query| query.trim()) {
            let exact_matches = selection.names.iter().filter(|name| *name == query).cloned();
            let mut matched_names = Vec::from_iter(exact_matches);
            if matched_names.is_empty() {
                let spelling_matches = selection.names.iter().filter(|name| reader.has_spelling(name, query));
                matched_names = remove_duplicates(spelling_matches.cloned().chain(facts.find_records_by_name(query)));
                matched_names.retain(|name| selection.names.contains(name));
            }
            if matched_names.is_empty() && reader.find_option_name(query).is_none() {
                facts.resolve_attribute_records(query)?;
                return refuse(
                    format!("cannot find a record to import for `{query}`"),
                    "pass the name of its TableGen record instead",
                );
            }
            let keyword_records = matched_names.iter().flat_map(|name| reader.find_keyword_record(name));
            requested_names.extend(Vec::from_iter(keyword_records).into_iter().chain(matched_names));
        }
        Ok(selection.retain_records(|name| requested_names.contains(name), |name| requested_names.contains(name)))
    }
}

impl Reader<'_> {
    fn has_spelling(&self, name: &str, spelling: &str) -> bool {
        let forms = self.get_clang_record(name).map(|record| spellings::list_spellings(&record, &self.records).0);
        forms.into_iter().flatten().any(|form| form.spelling.name == spelling)
    }

    /// Finds the record of an IR keyword that Clang lowers `name` to and that matches one of its
    /// spellings. Any other keyword may belong to upstream.
    fn find_keyword_record(&self, name: &str) -> Option<String> {
        let normalize_name = |identifier: &str| identifier.replace('_', "").to_lowercase();
        let spellings = self.engine.get_list(RuleId::Records).get_field_values("spellings", name);
        let lowered_records = [RuleId::CodegenCall, RuleId::CodegenDefinition]
            .into_iter()
            .flat_map(|site| self.engine.get_list(site).get_field_values("kinds", name));
        lowered_records.into_iter().find(|record| {
            self.get_ir_record(record).is_some_and(|ir_record| {
                spellings.iter().any(|spelling| normalize_name(spelling) == normalize_name(&ir_record.get_keyword()))
            }) && self.find_entry(RuleId::CodegenKeep, name).is_none()
        })
    }
}
