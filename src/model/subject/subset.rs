//! Subjects that a spec defines.

use crate::facts::RuleId;
use crate::model::common::identifiers::is_valid_name;
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::common::tree_facts::TreeFacts;
use crate::model::subject::{ANY_DECLARATION, Subject};
use crate::spec::{self, Subset};
use crate::text::Language;

/// Validates `spec.subset`, and resolves the `base` of each subset to its record.
pub(crate) fn lower_subsets(spec: &spec::Attribute, facts: TreeFacts, sink: &mut DiagnosticSink) -> Vec<Subset> {
    let lower_subset = |(index, subset): (usize, &Subset)| {
        let (base, key) = (Subject::from_name(&subset.base, facts), format!("subset.{index}"));
        base.check_exists(&format!("{key}.base"), facts, sink);
        let is_listed = spec.subjects.iter().flatten().any(|name| name.eq_ignore_ascii_case(&subset.name));
        let is_name_available =
            !facts.get_records().has_key(&subset.name) || facts.get_listing(RuleId::Subjects).has_key(&subset.name);
        let checks = [
            (
                !is_valid_name(&subset.name, char::is_ascii_uppercase, "") || !is_name_available,
                "name",
                "must be an UpperCamelCase identifier that no other record uses",
            ),
            (!is_listed, "name", "is not listed in `subjects`"),
            (
                base.is_statement() || facts.is_subset(&base.name),
                "base",
                "must be a declaration class such as `Var`, not a statement or a subset",
            ),
            (
                subset.condition.is_empty()
                    || subset.condition.contains("}]")
                    || !Language::Cpp.is_balanced(&subset.condition),
                "condition",
                "must be one C++ expression, without `}]`",
            ),
            // TableGen copies the label into C++ without escaping it.
            (
                subset.label.is_empty() || subset.label.contains(['"', '\\']),
                "label",
                "must be non-empty text without `\"` and `\\`",
            ),
        ];
        for (_, field, requirement) in checks.into_iter().filter(|check| check.0) {
            let message = format!("the `{field}` of the subject `{}` {requirement}", subset.name);
            sink.reject(SubsetIsSound, &format!("{key}.{field}"), message, "");
        }
        let base = if base.name == ANY_DECLARATION { "DeclBase" } else { base.list_records()[0] };
        Subset { base: base.into(), ..subset.clone() }
    };
    spec.subset.iter().enumerate().map(lower_subset).collect()
}

/// Resolves `name` to the tree's subject, or else to one of the spec's `subsets`.
pub(crate) fn resolve_subject(name: &str, subsets: &[Subset], facts: TreeFacts) -> Subject {
    let subject = Subject::from_name(name, facts);
    match subsets.iter().find(|subset| subset.name.eq_ignore_ascii_case(name)) {
        Some(subset) if !facts.get_listing(RuleId::Subjects).has_key(&subject.name) => {
            Subject::from_subset(Subject::from_name(&subset.base, facts), &subset.name, &subset.label)
        }
        _ => subject,
    }
}
