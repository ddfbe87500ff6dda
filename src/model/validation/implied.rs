//! Checks that an attribute and those that it implies can all be on one declaration.

use crate::model::attribute::Attribute;
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::CompanionsAgree};
use crate::model::common::tree_facts::TreeFacts;
use crate::model::entries::Model;
use crate::spec::Requirement::{self, *};

/// Sema rejects or ignores one of each pair in a handler, which an implied attribute skips.
const CONFLICTING_RECORDS: [[&str; 2]; 4] =
    [["AlwaysInline", "NoInline"], ["AlwaysInline", "OptimizeNone"], ["MinSize", "OptimizeNone"], ["Cold", "Hot"]];

const CONFLICTING_REQUIREMENTS: [[Requirement; 2]; 4] =
    [[Pointer, Integer], [ReturnsVoid, ReturnsValue], [ReturnsVoid, Pointer], [ReturnsVoid, Integer]];

impl Model {
    pub(super) fn check_implied_attributes(&self, attribute: &Attribute, facts: TreeFacts, sink: &mut DiagnosticSink) {
        if attribute.get_implied_attributes().is_empty() {
            return;
        }
        let names = [vec![&*attribute.name], attribute.list_attached_attributes()].concat();
        for (index, first_name) in names.iter().enumerate() {
            for second_name in &names[index + 1..] {
                let find_reason = |name, other_name| self.find_contradiction(name, other_name, facts);
                if let Some(reason) =
                    find_reason(first_name, second_name).or_else(|| find_reason(second_name, first_name))
                {
                    let message = format!("`implies` combines `{first_name}` and `{second_name}`, but {reason}");
                    sink.reject(CompanionsAgree, "implies", message, "remove one from `implies`");
                }
            }
        }
    }

    /// Considers only the keys of `name` that contradict `other_name`, and not the reverse.
    fn find_contradiction(&self, name: &str, other_name: &str, facts: TreeFacts) -> Option<&'static str> {
        const LOWERING_CONFLICT: &str = "one overrides the other";
        if CONFLICTING_RECORDS.contains(&[name, other_name]) && !facts.are_mutually_exclusive(name, other_name) {
            return Some(LOWERING_CONFLICT);
        }
        let attribute = self.find_attribute(name)?;
        let is_overridden =
            attribute.list_conflicts(facts).iter().any(|pair| pair.loser == other_name || pair.winner == other_name);
        if is_overridden || attribute.suppresses_optnone() && other_name == "OptimizeNone" {
            return Some(LOWERING_CONFLICT);
        }
        let other = self.find_attribute(other_name)?;
        let replaced_records = attribute.list_replaced_records(facts);
        let is_replaced = other.get_existing_keyword().is_some_and(|keyword| {
            replaced_records.iter().any(|record| record == keyword || record == other.get_ir_record())
        });
        let contradictions = [
            (is_replaced, LOWERING_CONFLICT),
            (attribute.targets.is_disjoint(&other.targets, facts), "they have no target in common"),
            (attribute.languages == ["COnly"] && other.languages == ["CPlusPlus"], "they have no language in common"),
            (
                (CONFLICTING_REQUIREMENTS.iter())
                    .any(|[left, right]| attribute.requires.contains(left) && other.requires.contains(right)),
                "no declaration meets the `requires` of both",
            ),
        ];
        contradictions.into_iter().find_map(|(is_violated, reason)| is_violated.then_some(reason))
    }
}
