//! One key of one rule: the text that the specs expect, and the entries that the tree has.

use crate::diagnostic::Result;
use crate::facts::RuleId;
use crate::ledger::Ledger;
use crate::rules::{EntryKind, Mode, Site};
use crate::template::{RuleContext, RuleContexts};
use crate::text::{Language, Similarity, compare_entries, diff_lines};
use crate::tree::TreePath;
use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use strum::VariantArray;

/// The sites whose entry defines an attribute, each with the name of its subproject.
pub const RECORD_SITES: [(RuleId, &str); 2] = [(RuleId::ClangRecord, "Clang"), (RuleId::IrRecord, "LLVM")];

#[derive(Default)]
pub struct Slot {
    pub rule: String,
    pub path: TreePath,
    pub key: String,
    /// The spec entries that expect the key or, if none does, may have generated it earlier.
    /// The first one determines the text.
    pub owners: Vec<RuleContext>,
    pub is_expected: bool,
    pub expected_text: Option<String>,
    /// The rendered text of a helper that no current spec entry requires.
    pub helper_text: Option<String>,
    /// Whether several attributes share the entry, even if separate runs added them.
    pub is_helper: bool,
    /// The entries in the tree that have the key. At most one of them is generated.
    pub existing_entries: Vec<ExistingEntry>,
    pub language: Language,
    /// The text that separates or terminates entries. It belongs to the list, and may be absent.
    pub separator: String,
    pub is_whole_file: bool,
    /// Whether the entry is in docs, a test or an editor file, which the compiler does not need.
    pub is_optional: bool,
    /// Whether this is a pre-existing entry that an `[[amend]]` rewrites.
    pub is_amended: bool,
    /// The spec chose the key, so an entry with it may be upstream's.
    pub has_free_key: bool,
    /// Set if a later run could not determine whether the owner's digest includes the entry.
    pub has_separate_digest: bool,
    pub ownership: Ownership,
    /// Whether any entry of the owning attribute is generated.
    pub owner_has_generated_entries: bool,
    pub action: SlotAction,
}

/// The origin of a slot's entries. Each index refers to `Slot::existing_entries`.
#[derive(Clone, Default)]
pub enum Ownership {
    /// Upstream or the user wrote them all, if there are any.
    #[default]
    Foreign,
    /// The entry at `index` was generated as `base`, and the user may have edited it since.
    Generated {
        index: usize,
        base: String,
    },
    /// Nothing proves which lines of the entry at this index were generated.
    Unproven(usize),
    /// An entry was generated as `base`, and the user has deleted it.
    Deleted {
        base: String,
    },
    /// The tree has no entry, and nothing proves that none was generated.
    MaybeDeleted,
    Amended(AmendmentBase),
}

/// The merge base of an entry that an `[[amend]]` rewrites.
#[derive(Clone)]
pub struct AmendmentBase {
    /// The entry without the user's edits. `None` if the user or an unproven run added it.
    pub base: Option<String>,
    /// Whether `base` is the result of an earlier run, and not the tree's original.
    pub is_proven: bool,
    /// The result of applying the spec to `base`.
    pub regenerated: String,
    /// The entry before any run amended it.
    pub original: Option<String>,
}

impl Ownership {
    /// If the owners of a shared slot have different results, the lowest rank takes precedence.
    pub fn get_rank(&self) -> u8 {
        match self {
            Self::Generated { .. } | Self::Amended(_) => 0,
            Self::Unproven(_) => 1,
            Self::Foreign => 2,
            Self::Deleted { .. } => 3,
            Self::MaybeDeleted => 4,
        }
    }
}

pub struct ExistingEntry {
    pub text: String,
    /// The 1-based line at which `text` starts, which may be that of a comment.
    pub first_line: usize,
    /// 1-based.
    pub lines: RangeInclusive<usize>,
    /// Whether the entry is a branch or a label of other code.
    pub is_shared: bool,
    /// Whether the entry is inside an `#if`.
    pub is_conditional: bool,
}

/// The action for a slot. Each index refers to `Slot::existing_entries`.
#[derive(Clone, Default, PartialEq)]
pub enum SlotAction {
    #[default]
    Skip,
    Keep(usize),
    Add,
    Replace(usize, String),
    Delete(usize),
}

impl Slot {
    /// Returns a slot for each key of `site` that `contexts` expect, in their order, followed by
    /// a slot for each key that they may have generated earlier.
    pub fn collect_for_site(site: &Site, contexts: &RuleContexts, ledger: &Ledger) -> Result<Vec<Self>> {
        let (mut slots, mut index_by_key) = (Vec::<Self>::new(), HashMap::new());
        let mut add_owner = |key: String, context: RuleContext, is_expected| {
            let index = *index_by_key.entry(key.clone()).or_insert(slots.len());
            match slots.get_mut(index) {
                Some(slot) if slot.is_expected == is_expected => slot.owners.push(context),
                Some(_) => {}
                None => slots.push(Self {
                    rule: site.get_id().into(),
                    key,
                    owners: vec![context],
                    is_expected,
                    is_helper: !site.used_by.is_empty(),
                    is_optional: site.list.target.optional,
                    is_amended: site.entry_kind == EntryKind::Amend && site.mode == Mode::Rewrite,
                    has_free_key: site.free_keys,
                    has_separate_digest: !site.used_by.is_empty()
                        || site.free_keys
                        || site.each.is_some()
                        || site.mode != Mode::Own,
                    separator: site.get_separator().into(),
                    ..Self::default()
                }),
            }
        };
        for context in contexts.get_by_kind(site.entry_kind) {
            let is_suppression_requested = |suppression| {
                Ok::<_, crate::diagnostic::Error>(context.evaluate_strings("suppresses")?.contains(suppression))
            };
            if !site.is_retired()
                && site.suppresses.as_ref().map_or(Ok(true), is_suppression_requested)?
                && (site.when.as_ref()).map_or(Ok(true), |condition| context.evaluate_condition(condition))?
            {
                for context in context.expand_each(site.each.as_deref())? {
                    add_owner(context.evaluate_string(&site.key)?, context, true);
                }
            }
        }
        let may_have_generated = |context: &&RuleContext| {
            site.mode == Mode::Own && !(context.is_new() && ledger.get_states(context.get_name()).is_empty())
        };
        for context in contexts.get_by_kind(site.entry_kind).iter().filter(may_have_generated) {
            // Only the ledger records which spec-defined keys were generated earlier.
            let states = ledger.get_states(context.get_name()).iter().filter(|_| site.free_keys);
            let generated_keys = states.flat_map(|state| state.entries.get(site.get_id())).flat_map(BTreeMap::keys);
            for key in context.evaluate_strings(&site.owns)?.into_iter().chain(generated_keys.cloned()) {
                add_owner(key, context.clone(), false);
            }
        }
        if !site.used_by.is_empty() {
            slots.sort_by(|left, right| left.key.cmp(&right.key));
        }
        Ok(slots)
    }

    pub fn equals_spec(&self) -> bool {
        self.expected_text.as_ref().is_some_and(|text| self.has_matching_entry(text))
    }

    /// Whether the key may also be that of another attribute's entry.
    pub fn is_private_free_key(&self) -> bool {
        self.has_free_key && !self.is_helper
    }

    pub fn strip_separator<'t>(&self, text: &'t str) -> &'t str {
        text.trim_end().trim_end_matches(&self.separator)
    }

    pub fn measure_similarity(&self, left: &str, right: &str) -> Similarity {
        compare_entries(self.strip_separator(left), self.strip_separator(right), self.language)
    }

    /// Returns the index of the entry most similar to `text`, and its similarity.
    pub fn find_most_similar(&self, text: &str) -> Option<(usize, Similarity)> {
        let similarities = self.existing_entries.iter().map(|entry| self.measure_similarity(&entry.text, text));
        similarities.enumerate().min_by_key(|&(_, similarity)| similarity)
    }

    pub fn is_same_text(&self, left: &str, right: &str) -> bool {
        self.measure_similarity(left, right) == Similarity::Same
    }

    pub fn has_matching_entry(&self, text: &str) -> bool {
        (self.find_most_similar(text)).is_some_and(|(_, similarity)| similarity <= Similarity::Rewrapped)
    }

    /// Returns 0 for equal texts, and otherwise 1 plus the number of differing lines.
    fn measure_distance(&self, left: &str, right: &str) -> usize {
        if self.is_same_text(left, right) {
            return 0;
        }
        let hunks = diff_lines(left, right, self.language).into_iter();
        hunks.fold(1, |sum, hunk| sum + hunk.old.len() + hunk.new.len())
    }

    /// Returns the index of the entry with the smallest distance to `text`, and that distance.
    pub fn find_nearest_entry(&self, text: &str) -> Option<(usize, usize)> {
        let distances = self.existing_entries.iter().map(|entry| self.measure_distance(text, &entry.text));
        distances.enumerate().min_by_key(|&(_, distance)| distance)
    }

    /// Returns the item of `texts` with the smallest distance to `expected_text`.
    pub fn choose_text(&self, texts: impl IntoIterator<Item = String>) -> Option<String> {
        let get_distance =
            |text: &String| self.expected_text.as_ref().map(|expected| self.measure_distance(expected, text));
        texts.into_iter().min_by(|left, right| get_distance(left).cmp(&get_distance(right)))
    }

    pub fn build_generated_ownership(&self, base: &str) -> Ownership {
        self.find_nearest_entry(base)
            .map_or(Ownership::Foreign, |(index, _)| Ownership::Generated { index, base: base.into() })
    }

    pub fn is_record(&self) -> bool {
        let mut rules = EntryKind::VARIANTS.iter().flat_map(|entry_kind| entry_kind.list_defining_rules());
        rules.any(|rule| self.rule == rule.as_ref())
    }

    /// Whether `text` cannot match by coincidence: it is a test, or contains prose from the spec.
    pub fn is_distinctive_text(&self, text: &str) -> bool {
        match self.language {
            Language::Markdown | Language::Rst => true,
            Language::Tablegen => text.contains("//") || text.contains("let Content"),
            Language::Cpp | Language::Text => self.is_whole_file,
        }
    }

    /// A definition or a label must be unique, but any number of `if`s can test for an attribute.
    pub fn is_repeatable(&self, text: &str) -> bool {
        self.language == Language::Cpp && text.trim_start().starts_with("if (")
    }

    /// Formats the location of the entry at `index` as `path:line`.
    pub fn format_location(&self, index: usize) -> String {
        format!("{}:{}", self.path, self.existing_entries[index].lines.start())
    }
}
