//! The number under which a keyword is stored in bitcode.

use crate::facts::RuleId;
use crate::model::common::identifiers::{hash_fnv_1a, parse_integer_literal};
use crate::model::common::tree_facts::TreeFacts;
use crate::spec::{Choice, Code};
use heck::ToShoutySnakeCase;

/// Upstream's bitcode numbers are far below this value.
pub(crate) const FIRST_PRIVATE_NUMBER: u64 = 10_000;

#[derive(Clone, PartialEq)]
pub struct BitcodeNumber {
    /// The enumerator name in LLVMBitCodes.h.
    pub enumerator: String,
    /// 0 requests the next unused number, which [`assign_next_numbers`] fills in.
    pub value: u64,
    /// The source text of `value`, if the tree already has it.
    pub(crate) literal: Option<String>,
}

/// Returns the enumerator that the tree writes for `record`, or the default. An undeclared name is
/// a manual edit, which must not count as generated text.
pub(crate) fn find_enumerator_name(record: &str, facts: TreeFacts) -> String {
    let written_name = facts.get_listing(RuleId::BitcodeWriter).get_first_field_value("enumerator", record);
    let declared_name = written_name.filter(|name| facts.get_listing(RuleId::BitcodeNumber).has_key(name));
    declared_name.unwrap_or_else(|| format!("ATTR_KIND_{}", record.to_shouty_snake_case()))
}

impl BitcodeNumber {
    /// Users' bitcode contains these numbers, so the formula must never change.
    pub fn compute_private_value(keyword: &str) -> u64 {
        FIRST_PRIVATE_NUMBER + u64::from(hash_fnv_1a(keyword)) % 1_000_000_000
    }

    /// Whether `value` is in the range that upstream will never assign.
    pub fn is_private(&self) -> bool {
        self.value >= FIRST_PRIVATE_NUMBER
    }

    /// The bitcode number of `record` in Attributes.td. An enumerator without an initializer has
    /// the previous value plus 1.
    pub fn find_in_tree(record: &str, facts: TreeFacts) -> Option<u64> {
        let (enumerator_name, numbers) =
            (find_enumerator_name(record, facts), facts.get_listing(RuleId::BitcodeNumber));
        let mut values = numbers.iter_keys().scan(None, |previous: &mut Option<u64>, key| {
            *previous = numbers
                .get_first_field_value("number", key)
                .map_or(previous.map(|previous| previous + 1), |literal| parse_integer_literal(&literal));
            Some((key, *previous))
        });
        values.find(|(key, _)| *key == enumerator_name)?.1
    }

    /// Reuses the number that the tree already has, unless `code` pins another.
    pub(crate) fn from_spec(enumerator: String, keyword: &str, code: Code, facts: TreeFacts) -> Self {
        let literal = facts.get_listing(RuleId::BitcodeNumber).get_first_field_value("number", &enumerator);
        let existing_value = literal.as_deref().and_then(parse_integer_literal);
        let value = match code {
            Code::Pinned(number) => number.get().into(),
            Code::Chosen(Choice::Private) => existing_value.unwrap_or_else(|| Self::compute_private_value(keyword)),
            Code::Chosen(Choice::Next) => existing_value.unwrap_or(0),
        };
        Self { enumerator, value, literal: literal.filter(|_| existing_value == Some(value)) }
    }

    /// Preserves the source text of an existing number.
    pub fn format_literal(&self) -> String {
        self.literal.clone().unwrap_or(self.value.to_string())
    }

    /// The tree's other enumerators that equal `value`.
    pub fn find_conflicting_enumerators(&self, facts: TreeFacts) -> Vec<String> {
        let numbers = facts.get_listing(RuleId::BitcodeNumber);
        let has_same_value = |literal: &&str| parse_integer_literal(literal) == Some(self.value);
        let literals = numbers.iter_field_values("number").filter(has_same_value);
        let enumerators = literals.flat_map(|literal| numbers.find_keys_by_field("number", literal));
        enumerators.filter(|enumerator| *enumerator != self.enumerator).collect()
    }
}

/// Assigns the next unused values to the `numbers` whose value is 0, in spec order.
pub(crate) fn assign_next_numbers<'a>(numbers: impl Iterator<Item = &'a mut BitcodeNumber>, facts: TreeFacts) {
    let (unassigned, assigned): (Vec<_>, Vec<_>) = numbers.partition(|number| number.value == 0);
    if unassigned.is_empty() {
        return;
    }
    let tree_literals = facts.get_listing(RuleId::BitcodeNumber).iter_field_values("number");
    let used_values =
        (tree_literals.filter_map(parse_integer_literal)).chain(assigned.iter().map(|number| number.value));
    let max_value = used_values.filter(|&value| value < FIRST_PRIVATE_NUMBER).max();
    for (number, value) in unassigned.into_iter().zip(max_value.unwrap_or(0) + 1..) {
        number.value = value;
    }
}
