//! Decides which entries of one attribute or pass were generated, and from which text.

use super::proofs::Proofs;
use super::trailers::Digest;
use crate::ledger::GeneratedEntries;
use crate::plan::slot::{Ownership, RECORD_SITES, Slot};
use crate::tree::Checkout;
use std::borrow::Cow;
use std::cell::OnceCell;

/// Each array has an item for each subproject.
pub struct OwnershipResolver<'a> {
    proofs: &'a Proofs<'a>,
    checkout: &'a Checkout,
    name: &'a str,
    slots: &'a [&'a Slot],
    /// The generated text, if the ledger, a digest or `--generated-at` proves it.
    state: Option<Cow<'a, GeneratedEntries>>,
    subprojects: [SubprojectStatus; RECORD_SITES.len()],
    commits_before: [OnceCell<Option<String>>; RECORD_SITES.len()],
}

/// The status of a spec entry in one subproject.
#[derive(Clone, Copy, Default)]
struct SubprojectStatus {
    /// Its record is upstream's or was written by hand, so no flag changes its entries.
    is_foreign: bool,
    /// It was applied, so a missing entry may have been deleted by hand.
    is_applied: bool,
}

impl<'a> OwnershipResolver<'a> {
    pub fn new(proofs: &'a Proofs<'a>, checkout: &'a Checkout, name: &'a str, slots: &'a [&'a Slot]) -> Self {
        let mut resolver = Self {
            proofs,
            checkout,
            name,
            slots,
            state: None,
            subprojects: Default::default(),
            commits_before: Default::default(),
        };
        resolver.state = (resolver.read_generated_at().map(Cow::Owned)).or_else(|| resolver.find_state());
        resolver.subprojects = std::array::from_fn(|index| resolver.inspect_subproject(index));
        resolver
    }

    fn get_subproject_index(&self, slot: &Slot) -> usize {
        self.checkout.get_part_index(&slot.path)
    }

    /// The records that the tree has.
    fn iter_records(&self) -> impl Iterator<Item = &'a Slot> + use<'a> {
        let slots = self.slots.iter().copied();
        slots.filter(|slot| slot.is_record() && !slot.existing_entries.is_empty())
    }

    fn get_base(&self, slot: &Slot) -> Option<&str> {
        self.state.as_ref()?.get_text(&slot.rule, &slot.key)
    }

    fn is_named_by_commit(&self) -> bool {
        self.proofs.get_entry_log(self.name).is_some()
    }

    /// The entries at `--generated-at`, without those that are older than the record.
    fn read_generated_at(&self) -> Option<GeneratedEntries> {
        let (revision, snapshots) = (self.proofs.history.get_generated_at()?, &self.proofs.snapshots);
        let records = self.slots.iter().filter(|slot| slot.is_record());
        let mut records = records.filter(|slot| !snapshots.get_entries(slot, revision).is_empty()).peekable();
        records.peek()?;
        // Each of the two `--split` commits leaves the other subproject's entries unchanged.
        let commits_before = Vec::from_iter(records.filter_map(|slot| snapshots.find_commit_before(slot, revision)));
        let mut state = GeneratedEntries::default();
        for slot in self.slots {
            let is_older = |text: &String| {
                let has_text = |commit: &String| snapshots.get_entries(slot, commit).contains(text);
                match commits_before.is_empty() {
                    true => slot.has_free_key && !slot.is_expected,
                    false => commits_before.iter().all(has_text),
                }
            };
            let mut texts = snapshots.get_entries(slot, revision);
            texts.retain(|text| slot.is_helper && !slot.has_free_key || !is_older(text));
            if let Some(text) = slot.choose_text(texts) {
                state.insert(&slot.rule, &slot.key, text);
            }
        }
        Some(state)
    }

    /// Finds the generated text that was applied to the tree, in the ledger or in the commits.
    fn find_state(&self) -> Option<Cow<'a, GeneratedEntries>> {
        if self.slots.iter().all(|slot| slot.existing_entries.is_empty() || slot.has_separate_digest) {
            return None;
        }
        let states = self.proofs.history.get_ledger().get_states(self.name);
        let nearest_state = states.iter().rev().min_by_key(|state| self.measure_distance(state));
        let ledger_state = nearest_state.filter(|state| self.matches_ledger_state(state));
        if let Some(state) = ledger_state
            && states.last() == ledger_state
            && (self.measure_distance(state) == 0 || self.proofs.get_log().is_in_ledger)
        {
            return Some(Cow::Borrowed(state));
        }
        let log = self.iter_records().next().and_then(|_| self.proofs.get_entry_log(self.name));
        let committed_state = log.and_then(|log| log.prove_state(self.slots));
        let (Some(ledger_state), Some(committed_state)) = (ledger_state, &committed_state) else {
            return ledger_state.map(Cow::Borrowed).or(committed_state.map(Cow::Owned));
        };
        // An edit may undo an update, and so make the tree equal to an older state.
        let is_latest = states.last().is_some_and(|latest_state| self.are_states_equal(latest_state, committed_state));
        Some(match is_latest || self.measure_distance(committed_state) < self.measure_distance(ledger_state) {
            true => Cow::Owned(committed_state.clone()),
            false => Cow::Borrowed(ledger_state),
        })
    }

    fn are_states_equal(&self, left: &GeneratedEntries, right: &GeneratedEntries) -> bool {
        self.slots.iter().all(|slot| {
            let [left, right] = [left, right].map(|state| state.get_text(&slot.rule, &slot.key));
            let compute_digest = |text| Digest::from_entry(self.name, slot, text);
            slot.has_separate_digest || left.map(compute_digest) == right.map(compute_digest)
        })
    }

    fn measure_distance(&self, state: &GeneratedEntries) -> usize {
        let measure_slot_distance = |slot: &&Slot| match state.get_text(&slot.rule, &slot.key) {
            Some(text) => slot.find_nearest_entry(text).map_or(1, |(_, distance)| distance),
            None => slot.existing_entries.len().min(1),
        };
        self.slots.iter().map(measure_slot_distance).sum()
    }

    /// All branches share the ledger, and on one of them the name may be upstream's.
    fn matches_ledger_state(&self, state: &GeneratedEntries) -> bool {
        let has_record = self.slots.iter().any(|slot| slot.is_record());
        let is_unmodified = |slot: &&Slot| {
            let is_evidence = |text: &&str| !has_record || slot.is_record() || slot.is_distinctive_text(text);
            let text = state.get_text(&slot.rule, &slot.key).filter(is_evidence);
            text.is_some_and(|text| slot.has_matching_entry(text))
        };
        self.slots.iter().any(is_unmodified)
            || self
                .iter_records()
                .any(|record| self.proofs.snapshots.is_uncommitted(record) || self.is_named_by_commit())
    }

    fn inspect_subproject(&self, index: usize) -> SubprojectStatus {
        let slots = self.slots.iter().filter(|slot| self.get_subproject_index(slot) == index);
        let is_site_entry =
            |slot: &&Slot| !slot.existing_entries.is_empty() && !slot.is_whole_file && !slot.has_separate_digest;
        let record = self.iter_records().find(|slot| self.get_subproject_index(slot) == index);
        SubprojectStatus {
            is_foreign: record.is_some_and(|record| !self.is_generated_record(record)),
            // `git restore` leaves the new files, and a `--split` commit covers one subproject.
            is_applied: match slots.clone().any(|slot| slot.is_record() && slot.is_expected) {
                true => slots.copied().any(|slot| is_site_entry(&slot)),
                false => self.slots.iter().any(is_site_entry),
            },
        }
    }

    fn is_generated_record(&self, record: &Slot) -> bool {
        if self.get_base(record).is_some() {
            return true;
        }
        // A subproject that the spec no longer covers cannot be compared with the spec.
        let is_compared =
            |slot: &&&Slot| !record.is_expected || self.get_subproject_index(slot) == self.get_subproject_index(record);
        let slots = self.slots.iter().filter(is_compared).filter(|slot| self.get_base(slot).is_none());
        let expected_entries = slots.filter_map(|slot| Some((slot, slot.expected_text.as_deref()?)));
        let (distinctive_entries, generic_entries): (Vec<_>, Vec<_>) =
            expected_entries.partition(|(slot, text)| !slot.is_helper && slot.is_distinctive_text(text));
        let equals_spec = match &distinctive_entries[..] {
            [] => {
                self.state.is_none()
                    && !generic_entries.is_empty()
                    && generic_entries.iter().all(|(slot, text)| slot.has_matching_entry(text))
            }
            _ => distinctive_entries.iter().any(|(slot, text)| slot.has_matching_entry(text)),
        };
        equals_spec
            || self.state.is_none() && (self.is_named_by_commit() || self.proofs.snapshots.is_uncommitted(record))
    }

    /// Whether the tree has the attribute, and nothing that only llvm-attr writes.
    pub fn is_hand_written(&self) -> bool {
        let is_generated_file = |slot: &&Slot| slot.is_whole_file && slot.equals_spec();
        self.iter_records().next().is_some()
            && self.state.is_none()
            && !self.slots.iter().any(is_generated_file)
            && !self.is_named_by_commit()
    }

    /// Whether llvm-attr wrote a record that the tree has, and nothing proves what else it wrote.
    fn is_unproven(&self) -> bool {
        let is_generated = |record| !self.subprojects[self.get_subproject_index(record)].is_foreign;
        self.state.is_none() && self.iter_records().any(is_generated)
    }

    /// An interrupted `--no-commit` run, or a later `git restore FILE`, leaves some files unedited.
    fn is_partially_applied(&self, slot: &Slot) -> bool {
        let is_entry_in_same_file = |other_slot: &&Slot| {
            other_slot.path == slot.path
                && other_slot.is_expected
                && !other_slot.is_helper
                && !other_slot.existing_entries.is_empty()
        };
        (self.state.is_none() || self.get_base(slot).is_some())
            && !self.slots.iter().any(is_entry_in_same_file)
            && !self.iter_records().any(|record| self.proofs.snapshots.is_committed(record))
    }

    pub fn resolve_slot(&self, slot: &'a Slot) -> Ownership {
        let (base, subproject) = (self.get_base(slot), self.subprojects[self.get_subproject_index(slot)]);
        if slot.existing_entries.is_empty() {
            return match base {
                _ if !subproject.is_applied || !slot.is_expected || self.is_partially_applied(slot) => {
                    Ownership::Foreign
                }
                Some(base) => Ownership::Deleted { base: base.into() },
                None if self.is_unproven() && !subproject.is_foreign && !self.is_hand_written() => {
                    Ownership::MaybeDeleted
                }
                None => Ownership::Foreign,
            };
        }
        let expected = slot.expected_text.as_deref().or(slot.helper_text.as_deref());
        let matching_text = expected.filter(|text| slot.has_matching_entry(text));
        let proven_base = match base {
            Some(base) if slot.has_matching_entry(base) => Some(base),
            Some(base) => matching_text.or_else(|| self.find_proven_part(slot)).or(Some(base)),
            None if subproject.is_foreign => return Ownership::Foreign,
            None => (matching_text.filter(|text| !self.is_coincidental_match(slot, text)))
                .or_else(|| self.find_proven_part(slot))
                .or_else(|| self.find_helper_base(slot)),
        };
        match proven_base {
            Some(base) => slot.build_generated_ownership(base),
            None if matching_text.is_some()
                || slot.has_free_key
                || !self.is_unproven()
                || self.is_older_than_record(slot) =>
            {
                Ownership::Foreign
            }
            None => Ownership::Unproven(
                expected.and_then(|text| slot.find_nearest_entry(text)).map_or(0, |(index, _)| index),
            ),
        }
    }

    /// Returns an entry with a separate digest, if it matches the text that any run generated.
    fn find_proven_part(&self, slot: &'a Slot) -> Option<&'a str> {
        let is_in_ledger = |text: &str| {
            let texts = self.proofs.get_ledger_texts(&slot.rule, &slot.key);
            !slot.is_private_free_key() && texts.iter().any(|ledger_text| slot.is_same_text(text, ledger_text))
        };
        let has_digest = |text| self.proofs.get_log().has_part_digest(Digest::from_entry(self.name, slot, text));
        let texts = slot.existing_entries.iter().map(|entry| &*entry.text);
        let mut texts =
            texts.filter(|_| slot.has_separate_digest && (slot.is_helper || self.iter_records().next().is_some()));
        texts.find(|text| is_in_ledger(text) || has_digest(text))
    }

    /// Returns the text that another spec generated for a helper that the user has since edited.
    fn find_helper_base(&self, slot: &'a Slot) -> Option<&'a str> {
        let texts = self.proofs.get_ledger_texts(&slot.rule, &slot.key).iter().map(String::as_str);
        texts.filter(|_| slot.is_helper).min_by_key(|text| slot.find_nearest_entry(text).map(|(_, distance)| distance))
    }

    /// Upstream may have an identifier that equals the generated `text`, such as a namespace.
    fn is_coincidental_match(&self, slot: &Slot, text: &str) -> bool {
        !text.contains(self.name)
            && !slot.is_helper
            && !slot.is_distinctive_text(text)
            && (!self.is_unproven() || self.is_older_than_record(slot))
    }

    fn is_older_than_record(&self, slot: &Slot) -> bool {
        let (index, snapshots) = (self.get_subproject_index(slot), &self.proofs.snapshots);
        let find_commit = || {
            let record = self.iter_records().min_by_key(|record| self.get_subproject_index(record) != index)?;
            snapshots.find_commit_before(record, "HEAD")
        };
        self.commits_before[index].get_or_init(find_commit).as_ref().is_some_and(|commit| {
            let texts = snapshots.get_entries(slot, commit);
            slot.existing_entries.iter().all(|entry| texts.contains(&entry.text))
        })
    }
}
