//! Finds the merge base of the entries that an `[[amend]]` rewrites. They belong to the tree,
//! so the base is what the amendment last wrote or, without proof of that, the tree's original.

use super::proofs::Proofs;
use crate::diagnostic::Result;
use crate::ledger::GeneratedEntries;
use crate::plan::slot::{AmendmentBase, Ownership, Slot};
use crate::rules::Rules;

/// An entry's text before and after an earlier run. `None` if the entry was absent.
#[derive(Default)]
struct PreviousRun {
    original: Option<String>,
    generated: Option<String>,
}

/// The rule id under which the ledger stores the original texts of `rule`.
pub fn format_original_rule(rule: &str) -> String {
    format!("{rule}:original")
}

pub fn resolve_amended_slots<'a>(
    proofs: &'a Proofs<'a>,
    rules: &Rules,
    name: &'a str,
    slots: &[&Slot],
) -> Result<Vec<Ownership>> {
    let runs = find_previous_runs(proofs, name, slots);
    let is_original = |(slot, run): (&&Slot, &PreviousRun)| match &run.original {
        Some(text) => slot.has_matching_entry(text),
        None => slot.existing_entries.is_empty(),
    };
    // `git revert` undoes an amendment, and the next run applies it again.
    let is_reverted = slots.iter().zip(&runs).all(is_original);
    let resolve_slot = |(slot, run): (&&Slot, PreviousRun)| {
        let generated = run.generated.filter(|_| !is_reverted);
        let is_proven = generated.is_some();
        if slot.existing_entries.is_empty() {
            return Ok(generated.map_or(Ownership::Foreign, |base| Ownership::Deleted { base }));
        }
        let base = generated.or_else(|| run.original.clone());
        let site = rules.find_site(&slot.rule).expect("only a site rewrites an entry");
        Ok(Ownership::Amended(AmendmentBase {
            regenerated: slot.owners[0].render_entry(
                site,
                slot.language,
                Some(base.as_ref().unwrap_or(&slot.existing_entries[0].text)),
            )?,
            base,
            original: run.original,
            is_proven,
        }))
    };
    slots.iter().zip(runs).map(resolve_slot).collect()
}

fn find_previous_runs<'a>(proofs: &'a Proofs<'a>, name: &'a str, slots: &[&Slot]) -> Vec<PreviousRun> {
    let read_entry_at = |slot: &Slot, revision: &str| slot.choose_text(proofs.snapshots.get_entries(slot, revision));
    let states = proofs.history.get_ledger().get_states(name);
    let ledger_runs = Vec::from_iter(slots.iter().map(|slot| read_ledger(states, slot)));
    let log = proofs.get_entry_log(name);
    // On another branch, the ledger describes text that the tree never had.
    let is_applied = log.is_some()
        || (slots.iter().zip(&ledger_runs)).any(|(slot, run)| run.as_ref().is_some_and(|run| run.has_line_in(slot)));
    let branch_base = std::cell::LazyCell::new(|| proofs.history.find_branch_base());
    let find_run = |(&slot, ledger_run): (&&Slot, Option<PreviousRun>)| {
        let get_commit_before =
            || log.as_ref().and_then(|log| log.get_commit_before()).or_else(|| branch_base.as_deref());
        let original = match &ledger_run {
            Some(run) => run.original.clone(),
            None => get_commit_before().map_or_else(
                || Some(slot.existing_entries.first()?.text.clone()),
                |commit| read_entry_at(slot, commit),
            ),
        };
        let candidates = [
            ledger_run.and_then(|run| run.generated).filter(|_| is_applied),
            log.as_ref().and_then(|log| log.prove_part(slot)),
        ];
        let nearest_text = candidates
            .into_iter()
            .flatten()
            .min_by_key(|text| slot.find_nearest_entry(text).map(|(_, distance)| distance));
        let declared_text = proofs.history.get_generated_at().and_then(|revision| read_entry_at(slot, revision));
        PreviousRun { original, generated: declared_text.or(nearest_text) }
    };
    slots.iter().zip(ledger_runs).map(find_run).collect()
}

/// Reads `slot` from the item of `states` whose text has the smallest distance to the tree's.
fn read_ledger(states: &[GeneratedEntries], slot: &Slot) -> Option<PreviousRun> {
    let texts = states.iter().rev().filter_map(|state| Some((state, state.get_text(&slot.rule, &slot.key)?)));
    let (state, text) = texts.min_by_key(|(_, text)| slot.find_nearest_entry(text).map(|(_, distance)| distance))?;
    Some(PreviousRun {
        original: state.get_text(&format_original_rule(&slot.rule), &slot.key).map(String::from),
        generated: Some(text.into()),
    })
}

impl PreviousRun {
    /// Whether the tree still has a line that this run added.
    fn has_line_in(&self, slot: &Slot) -> bool {
        let has_line = |text: &str, line: &str| text.lines().any(|text_line| text_line.trim() == line.trim());
        let mut lines = self.generated.iter().flat_map(|text| text.lines());
        lines.any(|line| {
            !self.original.iter().any(|text| has_line(text, line))
                && slot.existing_entries.iter().any(|entry| has_line(&entry.text, line))
        })
    }
}
