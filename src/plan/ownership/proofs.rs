//! Finds the text that was generated. A candidate is accepted only if it matches a stored digest.

use super::history::{Commit, History};
use super::snapshots::Snapshots;
use super::trailers::{Digest, Trailers};
use crate::ledger::GeneratedEntries;
use crate::plan::slot::Slot;
use crate::text::merge;
use foldhash::HashMap;
use std::sync::OnceLock;

/// The evidence for one run. Git runs only if the ledger is inconclusive.
pub struct Proofs<'a> {
    pub history: &'a dyn History,
    pub snapshots: Snapshots<'a>,
    log: OnceLock<CommitLog>,
    /// Each text in the ledger, by rule and key, with the latest state of each owner first.
    ledger_texts: OnceLock<HashMap<(String, String), Vec<String>>>,
}

/// The commits that have llvm-attr trailers, oldest first.
pub struct CommitLog {
    commits: Vec<(Commit, Trailers)>,
    /// For each spec entry, the indexes of each commit and trailer that name it.
    trailers_by_name: HashMap<String, Vec<(usize, usize)>>,
    /// Whether the ledger has all these commits, and so all that they generated.
    pub is_in_ledger: bool,
}

/// The commits that name one spec entry.
pub struct EntryLog<'a> {
    name: &'a str,
    log: &'a CommitLog,
    trailers: &'a [(usize, usize)],
    snapshots: &'a Snapshots<'a>,
}

/// A source of candidates for the generated text of a slot.
#[derive(Clone, Copy)]
enum TextSource {
    WorkTree,
    LatestCommit,
    ReplayedCommits,
    Spec,
}

impl TextSource {
    const ALL: [Self; 4] = [Self::WorkTree, Self::LatestCommit, Self::ReplayedCommits, Self::Spec];
}

impl<'a> Proofs<'a> {
    pub fn new(history: &'a dyn History, snapshots: Snapshots<'a>) -> Self {
        Self { history, snapshots, log: OnceLock::new(), ledger_texts: OnceLock::new() }
    }

    pub fn get_log(&self) -> &CommitLog {
        self.log.get_or_init(|| CommitLog::from_history(self.history))
    }

    /// `None` if no commit names the entry.
    pub fn get_entry_log(&'a self, name: &'a str) -> Option<EntryLog<'a>> {
        let log = self.get_log();
        Some(EntryLog { name, log, trailers: log.trailers_by_name.get(name)?, snapshots: &self.snapshots })
    }

    /// Returns the ledger's texts for `rule` and `key`, whichever spec entry generated it.
    pub fn get_ledger_texts(&self, rule: &str, key: &str) -> &[String] {
        let build_index = || {
            let mut index = HashMap::<_, Vec<_>>::default();
            let owners = self.history.get_ledger().attributes.values();
            for (rule, key, text) in owners.flat_map(|states| states.iter().rev()).flat_map(GeneratedEntries::iter) {
                let texts = index.entry((rule.into(), key.into())).or_default();
                if !texts.iter().any(|indexed_text| indexed_text == text) {
                    texts.push(text.into());
                }
            }
            index
        };
        let texts = self.ledger_texts.get_or_init(build_index).get(&(rule.into(), key.into()));
        texts.map_or(&[], Vec::as_slice)
    }
}

impl CommitLog {
    fn from_history(history: &dyn History) -> Self {
        let (mut commits, mut trailers_by_name) = (Vec::new(), HashMap::<_, Vec<_>>::default());
        for commit in history.list_generated_commits() {
            let trailers = Trailers::parse(&commit.message);
            for (index, trailer) in trailers.entries.iter().enumerate() {
                trailers_by_name.entry(trailer.name.clone()).or_default().push((commits.len(), index));
            }
            commits.push((commit, trailers));
        }
        let fingerprints = &history.get_ledger().commits;
        Self {
            is_in_ledger: commits.iter().all(|(commit, _)| fingerprints.contains(&commit.fingerprint)),
            commits,
            trailers_by_name,
        }
    }

    pub fn has_part_digest(&self, digest: Digest) -> bool {
        (self.commits.iter()).any(|(_, trailers)| trailers.part_digests.contains(&digest))
    }

    /// Each spec entry, with the file name of the spec that it was last generated from.
    pub fn iter_spec_names(&self) -> impl Iterator<Item = (&str, &str)> {
        self.trailers_by_name.iter().filter_map(|(name, trailers)| {
            let &(commit_index, index) = trailers.last()?;
            Some((&**name, &*self.commits[commit_index].1.entries[index].spec_name))
        })
    }
}

impl EntryLog<'_> {
    fn get_latest_index(&self) -> usize {
        self.trailers[self.trailers.len() - 1].0
    }

    fn get_digest(&self, (commit_index, index): (usize, usize)) -> Digest {
        self.log.commits[commit_index].1.entries[index].digest
    }

    /// The parent of the first commit that names the entry.
    pub fn get_commit_before(&self) -> Option<&str> {
        self.log.commits[self.trailers[0].0].0.parent.as_deref()
    }

    /// Returns the texts that the latest commit generated. `slots` are all slots of the spec entry.
    pub fn prove_state(&self, slots: &[&Slot]) -> Option<GeneratedEntries> {
        // A squashed commit has the digests of all the original commits.
        let latest_trailers = self.trailers.iter().filter(|(commit_index, _)| *commit_index == self.get_latest_index());
        let digests = Vec::from_iter(latest_trailers.map(|&trailer| self.get_digest(trailer)));
        let (part_slots, combined_slots): (Vec<&Slot>, Vec<&Slot>) =
            slots.iter().partition(|slot| slot.has_separate_digest);
        let entries = TextSource::ALL.into_iter().find_map(|text_source| {
            let guess_entry = |&slot| Some((slot, self.guess_text(slot, text_source)?));
            let entries = Vec::from_iter(combined_slots.iter().filter_map(guess_entry));
            let entry_digests = entries.iter().map(|(slot, text)| Digest::from_entry(self.name, slot, text));
            digests.contains(&Digest::combine_digests(entry_digests)).then_some(entries)
        })?;
        let part_entries = part_slots.into_iter().filter_map(|slot| Some((slot, self.prove_part(slot)?)));
        let mut state = GeneratedEntries::default();
        for (slot, text) in entries.into_iter().chain(part_entries) {
            state.insert(&slot.rule, &slot.key, text);
        }
        Some(state)
    }

    /// Returns the text that the latest commit generated in `slot`, which has a separate digest.
    pub fn prove_part(&self, slot: &Slot) -> Option<String> {
        let digests = &self.log.commits[self.get_latest_index()].1.part_digests;
        let mut texts = TextSource::ALL.into_iter().filter_map(|text_source| self.guess_text(slot, text_source));
        texts.find(|text| digests.contains(&Digest::from_entry(self.name, slot, text)))
    }

    fn guess_text(&self, slot: &Slot, text_source: TextSource) -> Option<String> {
        match text_source {
            TextSource::WorkTree => slot.choose_text(slot.existing_entries.iter().map(|entry| entry.text.clone())),
            TextSource::LatestCommit => {
                let (commit, _) = &self.log.commits[self.get_latest_index()];
                slot.choose_text(self.snapshots.get_entries(slot, &commit.id))
            }
            TextSource::ReplayedCommits => self.replay_commits(slot),
            TextSource::Spec => slot.expected_text.clone(),
        }
    }

    /// Applies only the changes of llvm-attr's commits, which excludes manual edits between them.
    fn replay_commits(&self, slot: &Slot) -> Option<String> {
        let mut text: Option<String> = None;
        for commit in self.iter_changing_commits(slot) {
            let read_entries = |revision: &String| self.snapshots.get_entries(slot, revision);
            let (before, after) =
                (commit.parent.as_ref().map(read_entries).unwrap_or_default(), read_entries(&commit.id));
            let old = before.iter().find(|text| !after.contains(text));
            let new = slot.choose_text(after.iter().filter(|text| !before.contains(text)).cloned());
            text = match (text, old, new) {
                (Some(text), Some(old), Some(new)) => Some(merge(old, &text, &new, slot.language).text),
                (text, None, None) => text,
                (_, _, new) => new,
            };
        }
        text
    }

    /// The commits that may have changed the generated text of `slot`, oldest first.
    fn iter_changing_commits(&self, slot: &Slot) -> impl Iterator<Item = &Commit> {
        let is_unchanged =
            |&previous: &_, &next: &_| !slot.has_separate_digest && self.get_digest(previous) == self.get_digest(next);
        let mut indexes = Vec::from_iter(self.trailers.chunk_by(is_unchanged).map(|chunk| chunk[0].0));
        indexes.dedup();
        indexes.into_iter().flat_map(|index| {
            // The first commit of `--split` has only the `Generated-by` trailer.
            let commits = &self.log.commits[..=index];
            let first_index = index.checked_sub(1).filter(|&first_index| commits[first_index].1.entries.is_empty());
            commits[first_index.unwrap_or(index)..].iter().map(|(commit, _)| commit)
        })
    }
}
