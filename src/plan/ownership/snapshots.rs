//! Reads the entries of a run's slots from earlier commits. Each file is read once per commit.

use super::History;
use super::history::Commit;
use crate::plan::{scan, slot::Slot};
use crate::rules::Rules;
use crate::text::Source;
use foldhash::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock};

/// The texts in one file, by rule and key.
type EntryTexts = HashMap<(String, String), Vec<String>>;

pub struct Snapshots<'a> {
    history: &'a dyn History,
    rules: &'a Rules,
    keys_by_path: HashMap<&'a str, HashMap<&'a str, HashSet<&'a str>>>,
    /// `None` if the commit lacks the file.
    entries: Cache<Option<EntryTexts>>,
    logs: Cache<Vec<Commit>>,
}

/// Values by revision and path. Threads that need the same value wait for the first.
struct Cache<V>(Mutex<HashMap<(String, String), Cell<V>>>);

type Cell<V> = Arc<OnceLock<Arc<V>>>;

impl<V> Cache<V> {
    fn get_or_insert_with(&self, key: (String, String), compute: impl FnOnce() -> V) -> Arc<V> {
        let cell = self.0.lock().unwrap().entry(key).or_default().clone();
        cell.get_or_init(|| compute().into()).clone()
    }
}

impl<'a> Snapshots<'a> {
    pub fn new(history: &'a dyn History, rules: &'a Rules, slots: &[&'a Slot]) -> Self {
        let mut keys_by_path = HashMap::<_, HashMap<_, HashSet<_>>>::default();
        for slot in slots {
            let keys_by_rule = keys_by_path.entry(&*slot.path).or_default();
            keys_by_rule.entry(&*slot.rule).or_default().insert(&*slot.key);
        }
        Self { history, rules, keys_by_path, entries: Cache(Mutex::default()), logs: Cache(Mutex::default()) }
    }

    fn get_file(&self, slot: &Slot, revision: &str) -> Arc<Option<EntryTexts>> {
        let key = (revision.into(), slot.path.clone());
        (self.entries).get_or_insert_with(key, || self.read_entries(slot, revision))
    }

    pub fn get_entries(&self, slot: &Slot, revision: &str) -> Vec<String> {
        let file = self.get_file(slot, revision);
        let texts = (*file).as_ref().and_then(|entries| entries.get(&(slot.rule.clone(), slot.key.clone())));
        texts.cloned().unwrap_or_default()
    }

    pub fn is_committed(&self, slot: &Slot) -> bool {
        !self.get_entries(slot, "HEAD").is_empty()
    }

    /// Whether HEAD has the file of `slot`, without an entry. It is false outside git.
    pub fn is_uncommitted(&self, slot: &Slot) -> bool {
        self.get_file(slot, "HEAD").is_some() && !self.is_committed(slot)
    }

    /// Reads the entries of all slots in the file of `slot`.
    fn read_entries(&self, slot: &Slot, revision: &str) -> Option<EntryTexts> {
        let bytes = self.history.read_file(revision, &slot.path)?;
        let mut entries = EntryTexts::default();
        let source = Source::new(bytes, slot.language);
        for (&rule, keys) in &self.keys_by_path[&*slot.path] {
            let Some(site) = self.rules.find_site(rule) else {
                entries.extend(
                    keys.iter()
                        .map(|&key| ((rule.into(), key.into()), vec![source.extract_text(&source.get_full_span())])),
                );
                continue;
            };
            for entry in source.parse_list(site.list.get_list_pattern()).into_iter().flat_map(|list| list.entries) {
                if keys.contains(&*entry.key) {
                    let text = scan::read_entry(site, &source, &entry).text;
                    entries.entry((rule.into(), entry.key)).or_default().push(text);
                }
            }
        }
        Some(entries)
    }

    /// The parent of the commit that added `record`, among the commits of `revision`.
    pub fn find_commit_before(&self, record: &Slot, revision: &str) -> Option<String> {
        let key = (revision.into(), record.path.clone());
        let list_commits = || self.history.list_commits_changing(revision, &record.path);
        let commits = self.logs.get_or_insert_with(key, list_commits);
        let mut parents = commits.iter().filter_map(|commit| commit.parent.as_ref());
        parents.find(|parent| self.get_entries(record, parent).is_empty()).cloned()
    }
}
