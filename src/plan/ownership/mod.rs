//! Proves which entries were generated, and records what a run generates.
//!
//! The proofs are the ledger, a digest in a commit trailer, equality with what the specs
//! generate now, and `--generated-at`. An entry without proof is deleted only with `--force`.

mod amendment;
mod history;
mod proofs;
mod provenance;
mod record;
mod resolver;
mod snapshots;
mod trailers;

pub use history::{Commit, History, LedgerOnlyHistory};
pub use trailers::{GENERATED_BY_TRAILER, Trailers};

use super::Plan;
use super::order::EntryOrder;
use super::slot::{Ownership, Slot};
use crate::diagnostic::{Diagnostic, Error, Result, refuse};
use crate::model::Attribute;
use crate::rules::EntryKind;
use proofs::Proofs;
use provenance::Provenance;
use rayon::prelude::*;
use resolver::OwnershipResolver;
use snapshots::Snapshots;
use std::collections::BTreeMap;
use trailers::Digest;

/// The resolved ownership of the slots of one spec entry.
struct Resolution<'a> {
    name: &'a str,
    /// Pairs of a slot index and its ownership.
    ownerships: Vec<(usize, Ownership)>,
    is_hand_written: bool,
}

/// Returns the indexes of each spec entry's slots, keyed by the entry's name.
fn group_by_owner<'a>(slots: &[&'a Slot]) -> BTreeMap<&'a str, Vec<usize>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (index, slot) in slots.iter().enumerate() {
        for owner in &slot.owners {
            groups.entry(owner.get_name()).or_default().push(index);
        }
    }
    groups
}

impl Plan {
    /// Sets the ownership of each slot, and whether each order was changed by hand.
    pub(super) fn resolve_ownership(
        &mut self,
        slots: &mut [&mut Slot],
        orders: &mut [EntryOrder],
        history: &dyn History,
    ) -> Result<()> {
        let engine = self.engine.clone();
        let slot_refs = Vec::from_iter(slots.iter().map(|slot| &**slot));
        let proofs = Proofs::new(history, Snapshots::new(history, &engine.rules, &slot_refs));
        check_generated_at(&proofs, &slot_refs)?;
        let groups = group_by_owner(&slot_refs).into_par_iter();
        let resolutions = groups.map(|(name, indexes)| self.resolve_entry(&proofs, &slot_refs, name, indexes));
        let resolutions: Vec<_> = resolutions.collect::<Result<_>>()?;
        let warnings = self.check_provenance(&proofs, &slot_refs, &resolutions)?;
        self.warnings.extend(warnings);
        for order in orders {
            let was_generated = |keys: &str| {
                proofs.get_ledger_texts(&order.rule, "").iter().any(|text| text == keys)
                    || proofs.get_log().has_part_digest(Digest::from_order(&order.rule, keys))
            };
            order.is_edited =
                order.is_mismatched() && !was_generated(&order.actual_keys) && was_generated(&order.expected_keys);
        }
        let mut results = vec![(None::<Ownership>, false); slot_refs.len()];
        for resolution in resolutions {
            self.hand_written_attributes.extend(resolution.is_hand_written.then(|| resolution.name.into()));
            let has_generated =
                (resolution.ownerships.iter()).any(|(_, ownership)| matches!(ownership, Ownership::Generated { .. }));
            for (index, ownership) in resolution.ownerships {
                let (best_ownership, owner_has_generated_entries) = &mut results[index];
                *best_ownership = best_ownership.take().into_iter().chain([ownership]).min_by_key(Ownership::get_rank);
                *owner_has_generated_entries |= has_generated;
            }
        }
        drop(proofs);
        for (slot, (ownership, owner_has_generated_entries)) in slots.iter_mut().zip(results) {
            (slot.ownership, slot.owner_has_generated_entries) =
                (ownership.unwrap_or_default(), owner_has_generated_entries);
        }
        self.check_imported_originals(slots)
    }

    fn resolve_entry<'a>(
        &self,
        proofs: &Proofs,
        slots: &[&Slot],
        name: &'a str,
        indexes: Vec<usize>,
    ) -> Result<Resolution<'a>> {
        let (amended_indexes, generated_indexes): (Vec<_>, Vec<_>) =
            indexes.into_iter().partition(|&index| slots[index].is_amended);
        let [amended_slots, generated_slots] = [&amended_indexes, &generated_indexes]
            .map(|indexes| Vec::from_iter(indexes.iter().map(|&index| slots[index])));
        let resolver = OwnershipResolver::new(proofs, &self.engine.tree.checkout, name, &generated_slots);
        let mut ownerships =
            Vec::from_iter(generated_indexes.into_iter().map(|index| (index, resolver.resolve_slot(slots[index]))));
        if !amended_indexes.is_empty() {
            let amended_ownerships =
                amendment::resolve_amended_slots(proofs, &self.engine.rules, name, &amended_slots)?;
            ownerships.extend(amended_indexes.into_iter().zip(amended_ownerships));
        }
        Ok(Resolution { name, ownerships, is_hand_written: resolver.is_hand_written() })
    }

    /// Rejects a change to a pass that another spec generated. Returns warnings.
    fn check_provenance(
        &self,
        proofs: &Proofs,
        slots: &[&Slot],
        resolutions: &[Resolution],
    ) -> Result<Vec<Diagnostic>> {
        let is_new_to_ledger = |resolution: &Resolution| {
            proofs.history.get_ledger().get_states(resolution.name).is_empty()
                && (resolution.ownerships.iter())
                    .any(|&(index, _)| slots[index].is_record() && !slots[index].existing_entries.is_empty())
        };
        let provenance =
            Provenance::new(self, proofs, self.operation.is_update() || resolutions.iter().any(is_new_to_ledger));
        let mut diagnostics = Vec::new();
        for (pass, context) in self.model.iter_passes().zip(self.contexts.get_by_kind(EntryKind::Pass)) {
            let is_changed = |(index, ownership): &(usize, Ownership)| {
                let slot = slots[*index];
                matches!(ownership, Ownership::Generated { base, .. }
                    if !slot.is_helper && !slot.expected_text.as_ref().is_some_and(|text| slot.is_same_text(base, text)))
            };
            // An orphaned pass is removed with a spec that contains only its name.
            let is_name_only_removal = self.operation.is_removal()
                && pass.get_main_file().is_none()
                && self.model.iter_attributes().next().is_none();
            let index = resolutions.binary_search_by_key(&context.get_name(), |resolution| resolution.name);
            if !is_name_only_removal && index.is_ok_and(|index| resolutions[index].ownerships.iter().any(is_changed)) {
                diagnostics.extend(provenance.check_pass(context));
            }
        }
        if !self.operation.is_forced() {
            Error::fail_if_any(diagnostics)?;
        }
        Ok(if self.operation.is_removal() { Vec::new() } else { provenance.find_orphans() })
    }

    /// An imported spec must not change its original attribute, or another with the same name.
    fn check_imported_originals(&self, slots: &[&mut Slot]) -> Result<()> {
        let attributes = self.model.iter_attributes();
        let imported_attributes = attributes
            .filter(|attribute| attribute.is_imported && self.hand_written_attributes.contains(&attribute.name));
        let check_attribute = |attribute: &Attribute| {
            let attribute_slots =
                (slots.iter()).filter(|slot| slot.owners.iter().any(|owner| owner.get_name() == attribute.name));
            let equals_spec = attribute_slots.clone().all(|slot| match slot.expected_text {
                Some(_) => slot.equals_spec(),
                None => slot.existing_entries.is_empty() || slot.is_helper,
            });
            let record = attribute_slots.clone().find(|slot| slot.is_record() && !slot.existing_entries.is_empty())?;
            let diagnostic =
                Diagnostic::new(format!("this tree already has {}, and llvm-attr did not write it", attribute.name));
            let help = "an imported spec is for a tree that lacks the attribute; if this release has gained it, delete its entry";
            let location = attribute.origin.as_ref().map(|origin| origin.locate_key("name"));
            (!equals_spec || self.operation.is_removal())
                .then(|| diagnostic.with_location(location).with_note(record.format_location(0)).with_help(help))
        };
        Error::fail_if_any(imported_attributes.filter_map(check_attribute).collect())
    }
}

fn check_generated_at(proofs: &Proofs, slots: &[&Slot]) -> Result<()> {
    let Some(revision) = proofs.history.get_generated_at() else {
        return Ok(());
    };
    let mut defining_slots = slots.iter().filter(|slot| slot.is_record() || slot.is_amended);
    if defining_slots.any(|slot| !proofs.snapshots.get_entries(slot, revision).is_empty()) {
        return Ok(());
    }
    refuse(
        format!("commit {} has none of the specs' attributes or passes", &revision[..10]),
        "give --generated-at the last commit that llvm-attr made for these specs",
    )
}
