//! Compares what a model generates with what a tree has, whoever wrote it.

use super::Operation;
use super::scan::RuleScan;
use super::slot::Slot;
use crate::ledger::Ledger;
use crate::model::Model;
use crate::rules::Mode;
use crate::template::{Engine, RuleContexts};
use crate::text::Language;
use crate::tree::TreePath;
use rayon::prelude::*;
use std::sync::Arc;

pub struct EntryDifference {
    /// The id of the spec entry.
    pub owner: String,
    pub rule: String,
    pub path: TreePath,
    pub language: Language,
    pub is_optional: bool,
    pub expected_text: String,
    /// The first line and the text of the most similar entry in the tree.
    pub actual: Option<(usize, String)>,
}

impl EntryDifference {
    fn from_slot(slot: Slot) -> Option<Self> {
        let expected_text = slot.expected_text.clone().filter(|_| !slot.equals_spec())?;
        let entry = slot.find_nearest_entry(&expected_text).map(|(index, _)| &slot.existing_entries[index]);
        Some(Self {
            actual: entry.map(|entry| (entry.first_line, entry.text.clone())),
            owner: slot.owners[0].get_name().into(),
            rule: slot.rule,
            path: slot.path,
            language: slot.language,
            is_optional: slot.is_optional,
            expected_text,
        })
    }
}

/// Skips the rules that have no anchor in the tree.
pub fn compare_with_tree(engine: &Arc<Engine>, model: &Model) -> Vec<EntryDifference> {
    let (contexts, ledger) = (RuleContexts::new(engine, model), Ledger::default());
    let sites = engine.rules.sites.par_iter().filter(|site| site.mode == Mode::Own);
    let site_scans = sites.map(|site| RuleScan::from_site(site, engine, &contexts, &ledger, Operation::Verify));
    let file_scans = engine
        .rules
        .new_files
        .par_iter()
        .map(|rule| RuleScan::from_new_file(rule, engine, &contexts, Operation::Verify));
    let slots = site_scans.chain(file_scans).flat_map_iter(|scan| match scan {
        Ok(RuleScan::Site(site_scan)) => site_scan.slots,
        Ok(RuleScan::Files(files)) => files.into_iter().map(|(slot, _)| slot).collect(),
        _ => Vec::new(),
    });
    slots.filter_map(EntryDifference::from_slot).collect()
}
