//! Selects the target triples for generated tests.

use super::targets::Targets;
use crate::facts::RuleId;
use crate::model::common::tree_facts::TreeFacts;

impl Targets {
    /// Returns a triple in these targets, and whether they exclude any other triple.
    pub fn select_triple(&self, facts: TreeFacts) -> (String, bool) {
        let Some(record) = self.records.first().or(self.architectures.first()) else {
            return ("x86_64-unknown-linux-gnu".into(), false);
        };
        let tree_targets = facts.get_listing(RuleId::Targets);
        let root_record = tree_targets.follow_field_chain("base", record).pop().unwrap_or_default();
        let arch = tree_targets.get_first_field_value("arches", &root_record).or(self.architectures.first().cloned());
        let has_any_substring = |substrings: &[&str]| substrings.iter().any(|substring| record.contains(substring));
        let triple = match arch.as_deref().unwrap_or("x86_64") {
            _ if has_any_substring(&["Arm64EC"]) => "arm64ec-pc-windows-msvc".into(),
            _ if has_any_substring(&["Windows", "Microsoft", "DLL"]) => "x86_64-pc-windows-msvc".into(),
            _ if has_any_substring(&["IFunc"]) => "x86_64-unknown-linux-gnu".into(),
            arch @ ("wasm32" | "wasm64") => format!("{arch}-unknown-unknown"),
            "spirv" => "spirv-unknown-vulkan1.3-compute".into(),
            "aarch64_32" => "arm64_32-apple-watchos".into(),
            "x86" => "i386-unknown-elf".into(),
            "amdgpu" => "amdgcn-unknown-elf".into(),
            "systemz" => "s390x-unknown-linux".into(),
            arch => format!("{arch}-unknown-elf"),
        };
        (triple, arch.is_some() || has_any_substring(&["Windows"]))
    }

    /// Returns a triple that is outside these targets, if they are restricted.
    pub fn select_other_triple(&self, facts: TreeFacts) -> &'static str {
        let arches = self.list_architectures(facts).unwrap_or_default();
        match arches.iter().any(|arch| arch == "sparc") {
            true => "xcore-unknown-elf",
            false => "sparc-unknown-linux",
        }
    }
}
