//! Computes the edits that a set of specs requires in a tree. This module writes no files.
//!
//! The specs are validated, each rule's slots are scanned, the ownership of each entry is proved,
//! an action is decided for each slot, and the actions are spliced into the files.

mod checks;
mod comparison;
mod decision;
mod order;
mod ownership;
mod rewrite;
mod scan;
mod shadowing;
mod slot;
mod splice;

pub use checks::{evaluate_check, find_matching_contexts, lower_and_validate};
pub use comparison::{EntryDifference, compare_with_tree};
pub use ownership::{Commit, GENERATED_BY_TRAILER, History, LedgerOnlyHistory, Trailers};

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::ledger::{GeneratedEntries, Ledger};
use crate::model::{Model, Purpose};
use crate::rules::Mode;
use crate::spec::Specs;
use crate::template::{Engine, RuleContext, RuleContexts};
use crate::text::Source;
use crate::tree::TreePath;
use order::EntryOrder;
use rayon::prelude::*;
use scan::{RuleScan, SiteScan};
use slot::{Slot, SlotAction};
use std::collections::{BTreeMap, BTreeSet};
use std::{ops::RangeInclusive, sync::Arc};

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Apply,
    /// Like `Apply`, but accepts an entry without proof of ownership unchanged.
    Verify,
    Update {
        force: bool,
    },
    Remove {
        force: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Add,
    Change,
    Delete,
}

/// The edits to one file. `before` or `after` is `None` if the file does not exist then.
pub struct Change {
    pub before: Option<Arc<Source>>,
    pub after: Option<Vec<u8>>,
    pub edits: Vec<Edit>,
}

/// The change that `rule` makes to one entry for the spec entry in `context`.
pub struct Edit {
    pub action: Action,
    pub rule: String,
    pub context: RuleContext,
    /// The previously generated text.
    pub before: Option<String>,
    /// The text of the entry after the edit.
    pub text: Option<String>,
}

/// An expected entry that the tree already has, and that the plan does not change.
pub struct UnchangedEntry {
    pub rule: String,
    pub path: TreePath,
    /// 1-based.
    pub lines: RangeInclusive<usize>,
    /// Whether the user has edited the entry.
    pub is_edited: bool,
    pub is_whole_file: bool,
}

pub struct Plan {
    pub operation: Operation,
    pub engine: Arc<Engine>,
    pub model: Model,
    pub contexts: RuleContexts,
    pub changes: BTreeMap<TreePath, Change>,
    pub unchanged_entries: Vec<UnchangedEntry>,
    /// The file and line of each entry whose manual edits are preserved.
    pub edited_locations: Vec<String>,
    /// The ids of the rules that this tree does not require, keyed by the reason.
    pub skipped_rules: BTreeMap<String, Vec<String>>,
    /// Optional files and directories that this tree lacks.
    pub missing_optional_paths: BTreeSet<String>,
    /// The generated text to record in the ledger, keyed by the name of the spec entry.
    pub generated_entries: BTreeMap<String, GeneratedEntries>,
    pub trailers: Trailers,
    /// The attributes in the tree for which there is no evidence that llvm-attr generated them.
    pub hand_written_attributes: BTreeSet<String>,
    /// Includes the edits that `--force` discards.
    pub warnings: Vec<Diagnostic>,
    errors: Vec<Diagnostic>,
}

impl Operation {
    pub fn is_removal(self) -> bool {
        matches!(self, Self::Remove { .. })
    }

    fn is_update(self) -> bool {
        matches!(self, Self::Update { .. })
    }

    fn is_forced(self) -> bool {
        matches!(self, Self::Update { force: true } | Self::Remove { force: true })
    }
}

impl Change {
    pub fn get_bytes_before(&self) -> Option<&[u8]> {
        self.before.as_deref().map(Source::get_file_bytes)
    }

    pub fn get_bytes_after(&self) -> Option<&[u8]> {
        self.after.as_deref()
    }
}

impl Plan {
    /// Returns a complete plan, or an error with the diagnostics of all rules.
    pub fn new(engine: &Arc<Engine>, specs: &Specs, operation: Operation, history: &dyn History) -> Result<Self> {
        let purpose = if operation.is_removal() { Purpose::Remove } else { Purpose::Apply };
        let (model, contexts, warnings) = checks::lower_and_validate(engine, specs, purpose)?;
        let mut plan = Self {
            operation,
            engine: engine.clone(),
            model,
            contexts,
            changes: BTreeMap::new(),
            unchanged_entries: Vec::new(),
            edited_locations: Vec::new(),
            skipped_rules: BTreeMap::new(),
            missing_optional_paths: BTreeSet::new(),
            generated_entries: BTreeMap::new(),
            trailers: Trailers::default(),
            hand_written_attributes: BTreeSet::new(),
            warnings,
            errors: Vec::new(),
        };
        let mut scans = plan.scan_rules(engine, history.get_ledger());
        let orders = plan.decide_actions(&mut scans, history)?;
        let slots = plan.apply_actions(scans);
        plan.record_generated(&slots, &orders);
        plan.collect_errors(Error::fail_if_any(engine.collect_unresolved_fact_errors()));
        Error::fail_if_any(std::mem::take(&mut plan.errors)).map(|()| plan)
    }

    /// Appends the diagnostics of a failed `result` to `self.errors`, without duplicates.
    fn collect_errors<T>(&mut self, result: Result<T>) -> Option<T> {
        let record_errors = |mut error: Error| {
            error.0.retain(|diagnostic| !self.errors.contains(diagnostic));
            error.0.dedup();
            self.errors.extend(error.0);
        };
        result.map_err(record_errors).ok()
    }

    fn scan_rules<'a>(&mut self, engine: &'a Arc<Engine>, ledger: &Ledger) -> Vec<RuleScan<'a>> {
        let (contexts, operation) = (&self.contexts, self.operation);
        let sites = engine.rules.sites.par_iter().with_max_len(1);
        let sites = sites.filter(|site| site.mode == Mode::Own || !operation.is_removal());
        let sites = sites.map(|site| {
            (site.get_id(), &site.list.location, RuleScan::from_site(site, engine, contexts, ledger, operation))
        });
        let files = engine.rules.new_files.par_iter().with_max_len(1);
        let files = files.map(|new_file| {
            (&*new_file.id, &new_file.location, RuleScan::from_new_file(new_file, engine, contexts, operation))
        });
        let mut scans = Vec::new();
        for (rule_id, location, scan) in sites.chain(files).collect::<Vec<_>>() {
            match scan.map_err(|error| location.attach_to_error(error)) {
                Ok(RuleScan::NotRequired(reason)) => self.skipped_rules.entry(reason).or_default().push(rule_id.into()),
                Ok(RuleScan::MissingOptionalPath(path)) => drop(self.missing_optional_paths.insert(path)),
                Ok(RuleScan::Warning(diagnostic)) => self.warnings.push(diagnostic),
                result => scans.extend(self.collect_errors(result)),
            }
        }
        scans
    }

    fn decide_actions(&mut self, scans: &mut [RuleScan], history: &dyn History) -> Result<Vec<EntryOrder>> {
        let operation = self.operation;
        let site_scans = scans.iter_mut().filter_map(RuleScan::as_site_scan).filter(|_| !operation.is_removal());
        let mut orders = Vec::from_iter(site_scans.flat_map(|site_scan| EntryOrder::find_all(site_scan)));
        let mut slots = Vec::from_iter(scans.iter_mut().flat_map(RuleScan::get_tracked_slots));
        self.resolve_ownership(&mut slots, &mut orders, history)?;
        for slot in slots.into_iter().filter(|slot| !slot.is_amended) {
            let warning = self.collect_errors(slot.decide_action(operation));
            self.warnings.extend(warning.flatten());
        }
        for site_scan in scans.iter_mut().filter_map(RuleScan::as_site_scan) {
            for order in &orders {
                let warning = self.collect_errors(order.enforce_order(site_scan, operation));
                self.warnings.extend(warning.flatten());
            }
        }
        Ok(orders)
    }

    /// Returns the slots whose text is recorded.
    fn apply_actions(&mut self, scans: Vec<RuleScan>) -> Vec<Slot> {
        let (mut scans_by_file, mut slots) = (BTreeMap::<TreePath, Vec<SiteScan>>::new(), Vec::new());
        let (line_break, operation) = (self.engine.tree.detect_line_ending(), self.operation);
        for scan in scans {
            match scan {
                RuleScan::Site(site_scan) => {
                    scans_by_file.entry(site_scan.file.path.clone()).or_default().push(site_scan)
                }
                RuleScan::Files(files) => {
                    for (slot, before) in files {
                        self.record_kept_entry(&slot);
                        let change = splice::splice_whole_file(&slot, before, line_break);
                        self.changes.extend(change.map(|change| (slot.path.clone(), change)));
                        slots.push(slot);
                    }
                }
                _ => {}
            }
        }
        let files = scans_by_file.into_par_iter();
        let splice_results: Vec<_> = files
            .map(|(path, mut site_scans)| {
                (path, splice::splice_sites(&mut site_scans, operation, line_break), site_scans)
            })
            .collect();
        for (path, splice_result, site_scans) in splice_results {
            for site_scan in site_scans {
                site_scan.slots.iter().for_each(|slot| self.record_kept_entry(slot));
                slots.extend(
                    site_scan.slots.into_iter().filter(|slot| slot.is_amended || site_scan.site.mode == Mode::Own),
                );
            }
            if let Some((change, warnings)) = self.collect_errors(splice_result) {
                self.changes.extend(change.map(|change| (path, change)));
                self.warnings.extend(warnings);
            }
        }
        slots
    }

    fn record_kept_entry(&mut self, slot: &Slot) {
        let is_edited = slot.has_remaining_edit();
        if let (SlotAction::Keep(index) | SlotAction::Replace(index, _), true) = (&slot.action, is_edited) {
            self.edited_locations.push(slot.format_location(*index));
        }
        if let SlotAction::Keep(index) = slot.action {
            self.unchanged_entries.push(UnchangedEntry {
                rule: slot.rule.clone(),
                path: slot.path.clone(),
                lines: slot.existing_entries[index].lines.clone(),
                is_edited,
                is_whole_file: slot.is_whole_file,
            });
        }
    }
}
