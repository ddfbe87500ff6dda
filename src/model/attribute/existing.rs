//! LLVM's rules for its own attributes, which the kind `existing` must obey.
//!
//! A keyword that is in none of these tables is constrained only by its IR position.

use crate::facts::RuleId;
use crate::model::attribute::Attribute;
use crate::model::common::reserved_words::contains_name;
use crate::model::common::tree_facts::TreeFacts;
use crate::model::ir::IrKind;
use schemars::JsonSchema;
use serde::Serialize;

const POINTER_ONLY_KEYWORDS: &str =
    "allocptr dead_on_return dead_on_unwind noalias nocapture nonnull readnone readonly writeonly";

/// A parameter can have only one of these.
const MEMORY_ACCESS_KEYWORDS: &str = "readnone readonly writeonly";

/// A keyword that is valid only on definitions, or is incompatible with some other keywords.
pub(crate) struct DefinitionOnlyAttribute {
    keyword: &'static str,
    /// The keywords that it replaces, such as the `optnone` of `-O0`.
    replaces: &'static str,
    /// The Clang attributes that take precedence over the keyword.
    pub overridden_by: &'static str,
    /// The Clang attributes that the keyword takes precedence over.
    pub overrides: &'static str,
}

#[rustfmt::skip]
const DEFINITION_ONLY_ATTRIBUTES: [DefinitionOnlyAttribute; 9] = [
    DefinitionOnlyAttribute { keyword: "alwaysinline", replaces: "noinline optnone", overridden_by: "NoInline OptimizeNone", overrides: "" },
    DefinitionOnlyAttribute { keyword: "minsize", replaces: "optdebug optnone", overridden_by: "OptimizeNone", overrides: "" },
    DefinitionOnlyAttribute { keyword: "noinline", replaces: "alwaysinline", overridden_by: "", overrides: "AlwaysInline" },
    DefinitionOnlyAttribute { keyword: "optdebug", replaces: "minsize optnone optsize", overridden_by: "MinSize OptimizeNone", overrides: "" },
    DefinitionOnlyAttribute { keyword: "optnone", replaces: "alwaysinline minsize optdebug optsize", overridden_by: "", overrides: "AlwaysInline MinSize" },
    DefinitionOnlyAttribute { keyword: "optsize", replaces: "optdebug optnone", overridden_by: "OptimizeNone", overrides: "" },
    DefinitionOnlyAttribute { keyword: "sanitize_realtime", replaces: "sanitize_realtime_blocking", overridden_by: "", overrides: "" },
    DefinitionOnlyAttribute { keyword: "sanitize_realtime_blocking", replaces: "sanitize_realtime", overridden_by: "", overrides: "" },
    DefinitionOnlyAttribute { keyword: "speculatable", replaces: "", overridden_by: "", overrides: "" },
];

/// Two Clang attributes on one declaration, of which one is ignored with a warning.
#[derive(Serialize, JsonSchema)]
pub struct AttributeConflict {
    pub loser: String,
    pub winner: String,
}

pub(crate) fn is_definition_only(keyword: &str) -> bool {
    DEFINITION_ONLY_ATTRIBUTES.iter().any(|attribute| attribute.keyword == keyword)
}

impl Attribute {
    pub(crate) fn get_existing_keyword(&self) -> Option<&str> {
        matches!(self.ir.kind, IrKind::Existing(_)).then_some(&self.ir.name)
    }

    pub(crate) fn find_definition_only_attribute(&self) -> Option<&'static DefinitionOnlyAttribute> {
        DEFINITION_ONLY_ATTRIBUTES.iter().find(|attribute| Some(attribute.keyword) == self.get_existing_keyword())
    }

    /// Whether LLVM allows the keyword only on a pointer.
    pub fn needs_pointer(&self) -> bool {
        let is_on_value = self.is_on_parameter() || self.is_return_attribute();
        is_on_value && self.get_existing_keyword().is_some_and(|keyword| contains_name(POINTER_ONLY_KEYWORDS, keyword))
    }

    /// The Attributes.td records that the keyword replaces; without a tree, their keywords.
    pub fn list_replaced_records(&self, facts: TreeFacts) -> Vec<String> {
        let keywords = match (self.find_definition_only_attribute(), self.get_existing_keyword()) {
            (Some(definition_only), _) => definition_only.replaces,
            (None, Some(keyword)) if contains_name(MEMORY_ACCESS_KEYWORDS, keyword) => MEMORY_ACCESS_KEYWORDS,
            (None, _) => "",
        };
        let replaced_keywords = keywords.split_whitespace().filter(|keyword| *keyword != self.ir.name);
        let find_records = |keyword: &str| match facts.has_tree() {
            true => facts.get_ir_kinds().find_keys_by_field("keyword", keyword),
            false => vec![keyword.into()],
        };
        replaced_keywords.flat_map(find_records).collect()
    }

    pub fn list_conflicts(&self, facts: TreeFacts) -> Vec<AttributeConflict> {
        let Some(definition_only) = self.find_definition_only_attribute().filter(|_| self.is_spelled()) else {
            return Vec::new();
        };
        let filter_conflicting = |names: &'static str| {
            names.split_whitespace().filter(|other_name| {
                let is_suppressed = *other_name == "OptimizeNone" && self.suppresses_optnone();
                !(facts.is_missing(RuleId::Records, other_name)
                    || self.list_exclusions().contains(other_name)
                    || is_suppressed)
            })
        };
        let overriding_pairs =
            filter_conflicting(definition_only.overridden_by).map(|other_name| (&*self.name, other_name));
        let overridden_pairs =
            filter_conflicting(definition_only.overrides).map(|other_name| (other_name, &*self.name));
        let to_conflict =
            |(loser, winner): (&str, &str)| AttributeConflict { loser: loser.into(), winner: winner.into() };
        overriding_pairs.chain(overridden_pairs).map(to_conflict).collect()
    }
}
