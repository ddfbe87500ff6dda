//! The targets and languages for which an attribute is enabled.

use crate::diagnostic::suggest_similar_name;
use crate::facts::RuleId;
use crate::model::common::identifiers::{canonicalize_case, remove_duplicates};
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::common::tree_facts::TreeFacts;

/// If both lists are empty, every target is included.
#[derive(Clone, Default, PartialEq)]
pub struct Targets {
    /// Records of Attr.td.
    pub records: Vec<String>,
    /// Enumerators of `Triple::ArchType` that have no record in Attr.td.
    pub architectures: Vec<String>,
}

const RECORD_PREFIX: &str = "Target";

impl Targets {
    pub(crate) fn from_spec(names: &[String], facts: TreeFacts, sink: &mut DiagnosticSink) -> Self {
        let (mut records, mut architectures) = (Vec::new(), Vec::new());
        for name in names {
            let prefix = name.get(..RECORD_PREFIX.len()).filter(|prefix| prefix.eq_ignore_ascii_case(RECORD_PREFIX));
            let name = &name[prefix.map_or(0, str::len)..];
            if !facts.has_tree() {
                architectures.push(name.to_lowercase());
                continue;
            }
            let record =
                canonicalize_case(&format!("{RECORD_PREFIX}{name}"), facts.get_listing(RuleId::Targets).iter_keys());
            if !facts.is_missing(RuleId::Targets, &record) {
                records.push(record);
                continue;
            }
            let known_architectures = facts.get_listing(RuleId::Architectures);
            let arch = canonicalize_case(name, known_architectures.iter_keys());
            if !known_architectures.has_key(&arch) {
                let record_suffixes = facts
                    .get_listing(RuleId::Targets)
                    .iter_keys()
                    .map(|record_name| &record_name[RECORD_PREFIX.len()..]);
                let help = suggest_similar_name(name, record_suffixes.chain(known_architectures.iter_keys()));
                let help = help.unwrap_or("for a new back end, add it to Triple::ArchType first".into());
                let message = format!("this tree has no target `{name}`, in Attr.td or in Triple::ArchType");
                sink.reject(TargetIsKnown, "targets", message, &help);
            }
            architectures.push(arch);
        }
        Self { records: remove_duplicates(records), architectures: remove_duplicates(architectures) }
    }

    /// The targets in the parent class list of `name`, an attribute or target record in Attr.td.
    pub fn from_record(name: &str, facts: TreeFacts) -> Self {
        let parts = facts.get_listing(RuleId::RecordDetails).get_field_values("head", name);
        let tokens = parts.iter().flat_map(|part| part.split(|c: char| !c.is_alphanumeric() && !"_\"".contains(c)));
        let quoted_tokens = tokens.clone().filter_map(|token| token.strip_prefix('"')?.strip_suffix('"'));
        let records = tokens.filter(|token| facts.get_listing(RuleId::Targets).has_key(token));
        Self { records: records.map(String::from).collect(), architectures: quoted_tokens.map(String::from).collect() }
    }

    pub fn is_unrestricted(&self) -> bool {
        self.records.is_empty() && self.architectures.is_empty()
    }

    /// Whether no compilation target can match both `self` and `other`.
    pub(crate) fn is_disjoint(&self, other: &Self, facts: TreeFacts) -> bool {
        let architecture_lists = self.list_architectures(facts).zip(other.list_architectures(facts));
        architecture_lists.is_some_and(|(left, right)| !left.iter().any(|arch| right.contains(arch)))
    }

    /// The architectures, or `None` if the targets are unrestricted or have other conditions.
    pub fn list_architectures(&self, facts: TreeFacts) -> Option<Vec<String>> {
        let (targets, mut architectures) = (facts.get_listing(RuleId::Targets), self.architectures.clone());
        for record in &self.records {
            let base = Self::from_record(record, facts);
            let is_unconditional = targets.get_field_values("conditions", record).is_empty();
            architectures.extend(base.list_architectures(facts).filter(|_| is_unconditional)?);
        }
        (!self.is_unrestricted()).then(|| remove_duplicates(architectures))
    }
}

/// `option_names` are those of the specs.
pub(crate) fn lower_languages(
    names: &[String],
    option_names: &[String],
    facts: TreeFacts,
    sink: &mut DiagnosticSink,
) -> Vec<String> {
    let lower_language = |name: &String| {
        let option_name = canonicalize_case(name, option_names);
        if option_names.contains(&option_name) {
            return option_name;
        }
        let records = facts.get_listing(RuleId::Languages);
        let record = canonicalize_case(name, records.iter_keys());
        if !facts.is_missing(RuleId::Languages, &record) {
            return record;
        }
        let options = facts.get_listing(RuleId::LanguageOptions);
        let option = canonicalize_case(name, options.iter_keys());
        if !options.has_key(&option) {
            let help = suggest_similar_name(
                &name.replace('+', "Plus"),
                option_names.iter().map(String::as_str).chain(records.iter_keys()).chain(options.iter_keys()),
            );
            let format_default_help = || format!("Attr.td has: {}", Vec::from_iter(records.iter_keys()).join(", "));
            let message = format!("this tree has no language `{name}`, in Attr.td or in LangOptions.def");
            sink.reject(LanguageIsKnown, "languages", message, &help.unwrap_or_else(format_default_help));
        }
        option
    };
    remove_duplicates(names.iter().map(lower_language))
}
