//! The record of generated code. It is stored outside the work tree and is never committed.
//!
//! It is keyed by content, so it stays valid after amend, squash and rebase. It keeps each
//! attribute's recent states, so it also stays valid after a branch switch or a reset.

use crate::diagnostic::{Context, Result};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

/// A new file format requires a new file name.
const FILE_NAME: &str = "written-1.json";
/// The maximum number of states kept per attribute.
const MAX_STATE_COUNT: usize = 32;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    /// The states of each attribute, oldest first.
    pub attributes: BTreeMap<String, Vec<GeneratedEntries>>,
    /// The stamps of the commits that the tool created in this repository.
    /// `attributes` records all generated code in those commits.
    pub commits: BTreeSet<String>,
}

/// The entries that one run generated for one attribute, without the user's edits.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct GeneratedEntries {
    /// The path of the spec file that defined the attribute.
    pub spec: Option<String>,
    /// Each entry's text, by rule and key.
    pub entries: BTreeMap<String, BTreeMap<String, String>>,
}

impl GeneratedEntries {
    pub fn get_text(&self, rule: &str, key: &str) -> Option<&str> {
        Some(self.entries.get(rule)?.get(key)?)
    }

    pub fn insert(&mut self, rule: &str, key: &str, text: String) {
        self.entries.entry(rule.into()).or_default().insert(key.into(), text);
    }

    /// Yields `(rule, key, text)` for each entry.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str, &str)> {
        let rules = self.entries.iter();
        rules.flat_map(|(rule, texts)| texts.iter().map(move |(key, text)| (&**rule, &**key, &**text)))
    }
}

impl Ledger {
    /// An unreadable ledger is treated as empty, which never causes user edits to be lost.
    pub fn from_directory(directory: &Path) -> Self {
        let bytes = fs::read(directory.join(FILE_NAME)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn get_states(&self, name: &str) -> &[GeneratedEntries] {
        self.attributes.get(name).map_or(&[], Vec::as_slice)
    }

    /// Appends to the ledger in `directory`. Runs in other work trees may update it concurrently.
    pub fn append_states(
        directory: &Path,
        new_states: &BTreeMap<String, GeneratedEntries>,
        commits: Vec<String>,
    ) -> Result<()> {
        let update_file = || {
            fs::create_dir_all(directory)?;
            let lock = File::open(directory)?;
            // Some network file systems do not support directory locks.
            let _ = lock.lock();
            let original = Self::from_directory(directory);
            let mut ledger = original.clone();
            for (name, generated) in new_states {
                let states = ledger.attributes.entry(name.clone()).or_default();
                states.retain(|existing| existing.entries != generated.entries);
                states.push(generated.clone());
                states.drain(..states.len().saturating_sub(MAX_STATE_COUNT));
            }
            ledger.commits.extend(commits);
            if ledger != original {
                let temporary_path = directory.join("draft");
                fs::write(&temporary_path, serde_json::to_vec_pretty(&ledger)?)?;
                fs::rename(temporary_path, directory.join(FILE_NAME))?;
            }
            Ok::<_, std::io::Error>(())
        };
        update_file().with_context(format_args!("update the record of generated code in {}", directory.display()))
    }

    /// The ledger directory for a tree at `root` that is not in a git repository.
    pub fn get_fallback_directory(root: &Path) -> Option<PathBuf> {
        let xdg_state_home = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from);
        let get_default_directory = || Some(std::env::home_dir()?.join(".local/state"));
        let state_directory = xdg_state_home.filter(|path| path.is_absolute()).or_else(get_default_directory)?;
        Some(state_directory.join("llvm-attr/trees").join(root.strip_prefix("/").ok()?))
    }
}
