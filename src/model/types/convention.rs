//! A calling convention. The rules check its registers against each back end.

use super::lower_type_attribute;
use crate::diagnostic::suggest_similar_name;
use crate::facts::RuleId;
use crate::model::attribute::Attribute;
use crate::model::common::identifiers::{hash_fnv_1a, is_identifier};
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::common::tree_facts::TreeFacts;
use crate::output::format_table;
use crate::spec::{self, Origin, RegisterLists};
use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;

/// Clang's `CGFunctionInfo` stores the number in 8 bits, and 0 is the C convention.
const VALID_NUMBERS: RangeInclusive<u32> = 1..=255;
/// Upstream has assigned the numbers up to 127.
const PRIVATE_NUMBERS: RangeInclusive<u32> = 160..=255;
/// The values of `DW_AT_calling_convention` between those of GNU and those of Borland.
const DWARF_CODES: RangeInclusive<u32> = 0x42..=0xaf;

pub struct CallingConvention {
    pub attribute: Attribute,
    /// The `CallingConv::ID`.
    pub number: u32,
    /// The keys are enumerators of `Triple::ArchType`. The registers are in upper case.
    pub targets: BTreeMap<String, RegisterLists>,
}

fn wrap_into_range(value: u32, range: RangeInclusive<u32>) -> u32 {
    range.start() + value % (range.end() - range.start() + 1)
}

impl CallingConvention {
    /// Users' bitcode contains these numbers, so the formula must never change.
    pub fn compute_private_number(spelling: &str) -> u32 {
        wrap_into_range(hash_fnv_1a(spelling), PRIVATE_NUMBERS)
    }

    pub(crate) fn from_spec(
        spec: &spec::CallingConvention,
        origin: &Origin,
        facts: TreeFacts,
        sink: &mut DiagnosticSink,
    ) -> Self {
        let attribute = lower_type_attribute(&spec.to_attribute(), origin, facts, sink);
        // A convention that the tree already has keeps its number, because bitcode may contain it.
        let literal = facts.get_listing(RuleId::ConventionNumber).get_first_field_value("number", &attribute.name);
        let number = (spec.number.or_else(|| literal?.parse().ok()))
            .unwrap_or_else(|| Self::compute_private_number(attribute.get_title()));
        if spec.number.is_some() && !VALID_NUMBERS.contains(&number) {
            let message =
                format!("a calling convention cannot have the number {number}: Clang stores it in 8 bits, and 0 is C");
            sink.reject(NumberFits, "number", message, "use a number from 1 to 255, or remove `number`");
        }
        if spec.target.is_empty() {
            let message = format!("`{}` has no target", attribute.get_title());
            let help = "add a table such as [calling_convention.target.x86_64]";
            sink.reject(TargetIsGiven, "", message, help);
        }
        let targets = spec.target.iter().map(|(architecture, lists)| {
            check_architecture(architecture, facts, sink);
            (architecture.clone(), lower_register_lists(architecture, lists, sink))
        });
        Self { attribute, number, targets: targets.collect() }
    }

    pub fn get_ir_keyword(&self) -> String {
        format!("{}cc", self.attribute.get_title())
    }

    /// Differs for any two private numbers.
    pub fn get_dwarf_code(&self) -> u32 {
        wrap_into_range(self.number, DWARF_CODES)
    }

    pub(crate) fn format_usage(&self) -> String {
        let (name, mut rows) = (&self.attribute.name, self.attribute.list_spelling_rows());
        rows.extend([
            ("In the IR", format!("{}, or cc {}", self.get_ir_keyword(), self.number)),
            ("Query in Clang", format!("FunctionTy->getCallConv() == CC_{name}")),
            ("Query in a pass", format!("F.getCallingConv() == CallingConv::{name}")),
        ]);
        format_table(self.attribute.get_title(), &rows)
    }
}

fn check_architecture(architecture: &str, facts: TreeFacts, sink: &mut DiagnosticSink) {
    if !is_identifier(architecture) || facts.is_missing(RuleId::Architectures, architecture) {
        let help = suggest_similar_name(architecture, facts.get_listing(RuleId::Architectures).iter_keys());
        let help = help.unwrap_or("use an enumerator such as `x86_64` or `aarch64`".into());
        let message = format!("`{architecture}` is not an enumerator of Triple::ArchType");
        sink.reject(TargetIsKnown, &format!("target.{architecture}"), message, &help);
    }
}

fn lower_register_lists(architecture: &str, spec: &RegisterLists, sink: &mut DiagnosticSink) -> RegisterLists {
    let to_upper_case =
        |list: &Option<Vec<String>>| Some(list.as_ref()?.iter().map(|register| register.to_uppercase()).collect());
    let lists = RegisterLists {
        argument_registers: to_upper_case(&spec.argument_registers),
        result_registers: to_upper_case(&spec.result_registers),
        callee_saved_registers: to_upper_case(&spec.callee_saved_registers),
    };
    let saved_registers = lists.callee_saved_registers.as_deref().unwrap_or_default();
    for (list_key, registers) in lists.iter_lists() {
        let (is_result, mut seen_registers) = (list_key == "result_registers", HashSet::new());
        if is_result && registers.is_empty() {
            let key = format!("target.{architecture}.{list_key}");
            sink.reject(RegistersAreValid, &key, "`result_registers` is empty", "list a register, or remove the key");
        }
        for (index, register) in registers.iter().enumerate() {
            let key = format!("target.{architecture}.{list_key}.{index}");
            if !is_identifier(register) {
                let help = "write the name of its TableGen record, such as `R12` or `X20`";
                sink.reject(RegistersAreValid, &key, format!("`{register}` is not a register name"), help);
            } else if !seen_registers.insert(register) {
                sink.reject(GivenTwice, &key, format!("`{list_key}` has {register} twice"), "remove one of them");
            } else if is_result && saved_registers.contains(register) {
                let message = format!("{register} cannot hold a result, because the callee restores it");
                let help = "remove it from `result_registers` or from `callee_saved_registers`";
                sink.reject(ResultIsNotSaved, &key, message, help);
            }
        }
    }
    lists
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_numbers_never_change() {
        assert_eq!(["vm_call", "plain_call"].map(CallingConvention::compute_private_number), [173, 200]);
    }

    #[test]
    fn private_numbers_have_distinct_dwarf_codes() {
        let codes = HashSet::<u32>::from_iter(PRIVATE_NUMBERS.map(|number| wrap_into_range(number, DWARF_CODES)));
        assert_eq!(codes.len(), PRIVATE_NUMBERS.count());
    }
}
