//! Reads how the generated code protects a mark from the optimizer.

use super::GenerationEvidence;
use crate::facts::RuleId;
use crate::import::Reader;
use crate::import::draft::Draft;
use crate::import::idioms::IDIOMS;
use crate::spec::{Inlining, Kind, On, Outlining};

impl Reader<'_> {
    /// Infers `ir.inlining` and `ir.outlining` from generated Clang code where LLVM has no rule.
    /// Must run after [`Reader::read_optimizer_rules`].
    pub fn read_generated_preservation(&self, draft: &mut Draft, evidence: &GenerationEvidence) {
        let (name, spec) = (&draft.name, &mut draft.spec);
        // Trees of format 2 have a function in place of an entry in the list of marks.
        let keep_code = self.get_entry_code(&[RuleId::MarkList, RuleId::CodegenKeep], name);
        let prevents_inlining = ["keepUninlined", "KeepCalls", "keepFromInlining"]
            .iter()
            .any(|step| keep_code.contains(step))
            || self.get_entry_code(&[RuleId::CodegenKeptCall, RuleId::CodegenStatement], name).contains("NoInline);");
        let attaches_no_inline = spec.implies.last().is_some_and(|implied_name| implied_name == "NoInline");
        let excludes_always_inline = spec.excludes.iter().any(|excluded_name| excluded_name == "AlwaysInline");
        if spec.ir.inlining == Some(Inlining::Allow)
            && attaches_no_inline
            && (prevents_inlining || excludes_always_inline)
        {
            spec.ir.inlining = Some(Inlining::Never);
        } else if spec.ir.inlining == Some(Inlining::Allow) && prevents_inlining {
            spec.ir.inlining = Some(Inlining::Keep);
        }
        if spec.ir.inlining == Some(Inlining::Never) {
            spec.implies.retain(|implied_name| implied_name != "NoInline");
        }
        let has_rule_output = |rule| evidence.has_rule_output(rule);
        let has_llvm_support = spec.ir.has_keyword_kind()
            || has_rule_output(RuleId::InlineCompatibility)
            || has_rule_output(RuleId::InlineMerge);
        let marks_definitions = has_rule_output(RuleId::CodegenDefinition)
            && spec.ir.on != On::Return
            && spec.ir.kind != Some(Kind::Existing);
        let is_kept_by_clang = keep_code.contains("keepUnoutlined");
        let has_regions = keep_code.contains("OnRegions") || has_rule_output(RuleId::CodegenRegion);
        if has_rule_output(RuleId::MachineOutliner)
            && !is_kept_by_clang
            && (has_rule_output(RuleId::OutliningTest) || !has_llvm_support)
        {
            spec.ir.outlining = Some(Outlining::Inherit);
        } else if !keep_code.is_empty() && marks_definitions && !has_regions {
            spec.ir.outlining = Some(Outlining::Drop);
        }
        if self.lacks_preservation(name, evidence) && spec.ir.inlining == Some(Inlining::Allow) {
            (spec.ir.preserve, spec.ir.outlining) = (Some(false), None);
        }
    }

    /// Whether the attribute has a lowering that `ir.preserve` would protect, and no such protection.
    fn lacks_preservation(&self, name: &str, evidence: &GenerationEvidence) -> bool {
        use RuleId::*;
        let local_code = self.get_entry_code(&[CodegenLocal], name);
        let lowering_sites = [CodegenCall, CodegenDefinition, CodegenGlobal, CodegenParameter, CodegenLoop];
        let has_lowering =
            local_code.contains("markStackSlot") || !self.get_entry_code(&lowering_sites, name).is_empty();
        let has_preservation = local_code.contains("SlotPreserver")
            || IDIOMS.ours.preservation_rules.iter().any(|rule| evidence.has_rule_output(rule));
        has_lowering && !has_preservation
    }
}
