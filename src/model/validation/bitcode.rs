//! Checks that a bitcode number and its enumerator are free, and that the number does not change.

use crate::facts::RuleId;
use crate::model::attribute::Attribute;
use crate::model::common::identifiers::parse_integer_literal;
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::common::tree_facts::TreeFacts;
use crate::model::entries::Model;
use crate::model::ir::bitcode::{BitcodeNumber, FIRST_PRIVATE_NUMBER};
use crate::spec::{Choice, Code};

impl BitcodeNumber {
    /// The number that `attribute` would get in a tree without it, if that differs from `value`.
    fn compute_clean_tree_number(&self, attribute: &Attribute, facts: TreeFacts) -> Option<u64> {
        self.literal.as_ref()?;
        let clean_tree_number = match attribute.ir.resolved_spec.code {
            Some(Code::Pinned(_)) => return None,
            Some(Code::Chosen(Choice::Private)) | None => Self::compute_private_value(&attribute.ir.name),
            Some(Code::Chosen(Choice::Next)) => {
                // Higher numbers may have been assigned after this one.
                let assigned_numbers = facts
                    .get_listing(RuleId::BitcodeNumber)
                    .iter_field_values("number")
                    .filter_map(parse_integer_literal);
                let lower_numbers = assigned_numbers.filter(|&number| number < self.value.min(FIRST_PRIVATE_NUMBER));
                lower_numbers.max().unwrap_or(0) + 1
            }
        };
        (clean_tree_number != self.value).then_some(clean_tree_number)
    }
}

impl Model {
    pub(super) fn check_bitcode_number(&self, attribute: &Attribute, facts: TreeFacts, sink: &mut DiagnosticSink) {
        let Some(number @ BitcodeNumber { enumerator, value, .. }) = attribute.ir.kind.get_bitcode_number() else {
            return;
        };
        let mut owners = facts.get_listing(RuleId::BitcodeWriter).find_keys_by_field("enumerator", enumerator);
        owners.extend(facts.get_listing(RuleId::BitcodeReader).get_field_values("kind", enumerator));
        if let Some(owner) = owners.iter().find(|owner| **owner != attribute.name) {
            let message = format!("the enumerator {enumerator} belongs to LLVM's attribute {owner}");
            sink.reject(EnumeratorIsFree, "name", message, "choose another `name`");
        }
        if let Some(owner) = number.find_conflicting_enumerators(facts).first()
            && !self.is_removal()
        {
            let message = format!("the bitcode number {value} is already assigned to {owner} in this tree");
            let help = match attribute.is_imported {
                true => {
                    "this LLVM would misread your existing bitcode files. Remove `ir.code` to get a private number, and convert the files with the old llvm-dis followed by the new llvm-as"
                }
                false => "set `ir.code` to an unused number, or remove it to get a private number",
            };
            sink.reject(CodeIsFree, "ir.code", message, help);
        }
        if let Some(clean_tree_number) =
            number.compute_clean_tree_number(attribute, facts).filter(|_| !self.is_removal())
        {
            let message = format!(
                "{} has the bitcode number {value} in this tree, but applying the spec to a clean tree would assign {clean_tree_number}",
                attribute.name
            );
            let help = format!(
                "set the number explicitly: `ir.code = {value}` keeps stored bitcode readable, and `ir.code = {clean_tree_number}` changes the number"
            );
            let key = sink.filter_present_keys(&["ir.code"]).pop().unwrap_or("ir.name");
            sink.reject(CodeStays, key, message, &help);
        }
        let numbers = self.iter_attributes().filter_map(|peer| peer.ir.kind.get_bitcode_number());
        let duplicates = numbers.filter(|other| other.value == *value || other.enumerator == *enumerator);
        if duplicates.count() > 1 {
            let message = format!("two attributes in the specs would share {enumerator} or its number {value}");
            let help = "change the `name` or the `ir.code` of one of the attributes";
            sink.reject(CodeIsNotShared, "ir.code", message, help);
        }
        if i32::try_from(*value).is_err() {
            let message = format!("the bitcode number {value} does not fit the enum");
            sink.reject(CodeFits, "ir.code", message, "set `ir.code` below 2147483648");
        }
    }
}
