//! Replays commits on trees in memory, and prepares the commits that `git cherry-pick` then applies.

use super::conflicts::join_sides;
use super::entries::{EntryId, GeneratedCode};
use super::replaced_code::ReplacedCode;
use crate::diagnostic::Result;
use crate::diff::{find_hunks, restore_empty_lines, split_lines};
use crate::git::{FileChanges, ObjectStore, OriginalCommit};
use crate::plan::{GENERATED_BY_TRAILER, Plan};
use crate::text::merge;
use crate::tree::TreePath;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// One commit of the new branch, or one that is left out.
pub struct Step {
    /// The commit on the old branch. Empty for a new one.
    pub original_id: String,
    pub subject: String,
    /// The commit to cherry-pick. `None` if the specs stand for all of the original.
    pub pick: Option<String>,
    /// The expected number of conflicts in each file.
    pub conflicts: Vec<(TreePath, usize)>,
}

/// A change to the text of a generated entry.
pub struct EntryEdit {
    pub id: EntryId,
    pub old_text: String,
    /// `None` if the entry was deleted.
    pub new_text: Option<String>,
}

/// What a commit changes, apart from what the specs stand for.
pub struct OwnChange {
    commit: OriginalCommit,
    /// The files that differ from those of the commit's parent, and from its own.
    old_files: FileChanges,
    new_files: FileChanges,
    /// By the path in the old branch.
    edits: Vec<(TreePath, EntryEdit)>,
    pub paths: Vec<TreePath>,
}

/// The part of an `OwnChange` that is in one file.
struct OwnFileChange {
    old_bytes: Option<Vec<u8>>,
    new_bytes: Option<Vec<u8>>,
    edits: Vec<EntryEdit>,
}

pub struct Replay<'a> {
    pub store: &'a ObjectStore,
    pub generated: &'a GeneratedCode<'a>,
    pub replaced: BTreeMap<TreePath, ReplacedCode>,
    /// The tree after `steps`, with both sides of each conflict.
    pub tip: String,
    pub steps: Vec<Step>,
    /// The lines that the specs added to each file of the new branch.
    pub generated_lines: BTreeMap<TreePath, Vec<u8>>,
    /// The entries that a commit of the user edits.
    pub edited_ids: BTreeSet<EntryId>,
}

pub fn is_generated_commit(commit: &OriginalCommit) -> bool {
    split_lines(&commit.message).iter().any(|line| line.trim_ascii() == GENERATED_BY_TRAILER.as_bytes())
}

impl OwnChange {
    pub fn has_entry_edits(&self) -> bool {
        !self.edits.is_empty()
    }
}

impl Replay<'_> {
    pub fn read_own_change(&self, mut commit: OriginalCommit) -> Result<OwnChange> {
        let paths = self.store.list_changed_paths(&commit.parent, &commit.id)?;
        let file_changes: Vec<_> = paths
            .par_iter()
            .filter(|path| self.generated.has_path(path) || self.replaced.contains_key(*path))
            .map(|path| Ok((path, self.read_own_file_change(&commit, path)?)))
            .collect::<Result<_>>()?;
        let (mut old_files, mut new_files, mut edits) = (FileChanges::new(), FileChanges::new(), Vec::new());
        for (path, change) in file_changes {
            old_files.insert(path.clone(), change.old_bytes);
            new_files.insert(path.clone(), change.new_bytes);
            edits.extend(change.edits.into_iter().map(|edit| (path.clone(), edit)));
        }
        let is_generated = is_generated_commit(&commit);
        // The rest of a generated commit is the user's, and must not prove what was generated.
        let lines = split_lines(&commit.message)
            .into_iter()
            .filter(|line| !line.trim_ascii().starts_with(b"Generated-") || !is_generated);
        commit.message = Vec::from_iter(lines).concat();
        Ok(OwnChange { commit, old_files, new_files, edits, paths })
    }

    fn read_own_file_change(&self, commit: &OriginalCommit, path: &str) -> Result<OwnFileChange> {
        let is_generated = is_generated_commit(commit);
        let read_version = |object: &str| {
            let bytes = self.store.read_file(object, path)?;
            let remove_code =
                |code: &ReplacedCode| Some(code.remove_from(bytes.as_ref()?)).filter(|bytes| !bytes.is_empty());
            Ok::<_, crate::diagnostic::Error>(self.replaced.get(path).map(remove_code).unwrap_or(bytes))
        };
        let (old_bytes, new_bytes) = (read_version(&commit.parent)?, read_version(&commit.id)?);
        let [old_texts, new_texts] =
            [&old_bytes, &new_bytes].map(|bytes| self.generated.read_entries(path, bytes.as_deref(), is_generated));
        let (mut old_changes, mut new_changes, mut edits) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for id in BTreeSet::from_iter(old_texts.keys().chain(new_texts.keys())) {
            match (old_texts.get(id), new_texts.get(id)) {
                (old_text, new_text) if old_text == new_text => {}
                // Git merges the user's edits of a whole file, which has the same path on both branches.
                (Some(_), _) if !is_generated && self.generated.is_whole_file(path) => {}
                (Some(old_text), new_text) if !is_generated => {
                    edits.push(EntryEdit { id: id.clone(), old_text: old_text.clone(), new_text: new_text.cloned() });
                }
                (_, None) => drop(old_changes.insert(id.clone(), None)),
                (old_text, Some(_)) => drop(new_changes.insert(id.clone(), old_text.cloned())),
            }
        }
        let old_bytes = self.generated.write_entries(path, old_bytes, &old_changes);
        let new_bytes = match (&old_bytes, self.generated.write_entries(path, new_bytes, &new_changes)) {
            // The empty lines around a deleted entry may stay.
            (Some(old), Some(new)) if is_generated => Some(restore_empty_lines(old, &new)),
            (_, new_bytes) => new_bytes,
        };
        Ok(OwnFileChange { old_bytes, new_bytes, edits })
    }

    /// Merges `edit` into its entry in `tree`. Returns the path and the merged entry, or `None`
    /// if the entry is missing or the merge has a conflict.
    pub fn merge_edit(&self, tree: &str, edit: &EntryEdit) -> Result<Option<(TreePath, Option<String>)>> {
        for path in self.generated.list_paths(&edit.id) {
            let bytes = self.store.read_file(tree, path)?;
            if let Some(text) = self.generated.read_entries(path, bytes.as_deref(), false).get(&edit.id) {
                let result = edit
                    .new_text
                    .as_ref()
                    .map(|new_text| merge(&edit.old_text, new_text, text, self.generated.get_language(path)));
                let has_conflict = result.as_ref().is_some_and(|result| result.has_conflict);
                return Ok((!has_conflict).then(|| (path.clone(), result.map(|result| result.text))));
            }
        }
        Ok(None)
    }

    /// Returns `tree` with those of `edits` that merge.
    pub fn apply_edits<'e>(&self, mut tree: String, edits: impl IntoIterator<Item = &'e EntryEdit>) -> Result<String> {
        for edit in edits {
            if let Some((path, text)) = self.merge_edit(&tree, edit)? {
                let bytes = self.generated.write_entries(
                    &path,
                    self.store.read_file(&tree, &path)?,
                    &[(edit.id.clone(), text)].into(),
                );
                tree = self.store.change_tree(&tree, &[(path, bytes)].into())?;
            }
        }
        Ok(tree)
    }

    /// Adds a commit that changes the tip to `tree`.
    pub fn add_step(&mut self, tree: String, commit: &OriginalCommit) -> Result<()> {
        let pick = self.store.create_commit(&self.tip, &tree, commit)?;
        self.push_step(commit, Some(pick), Vec::new());
        self.tip = tree;
        Ok(())
    }

    fn push_step(&mut self, commit: &OriginalCommit, pick: Option<String>, conflicts: Vec<(TreePath, usize)>) {
        self.steps.push(Step { original_id: commit.id.clone(), subject: commit.get_subject(), pick, conflicts });
    }

    pub fn apply_plan(&mut self, plan: &Plan, message: &str) -> Result<()> {
        for (path, change) in &plan.changes {
            let [before, after] = [change.get_bytes_before(), change.get_bytes_after()].map(Option::unwrap_or_default);
            let lines = split_lines(after);
            self.generated_lines.insert(
                path.clone(),
                find_hunks(before, after).into_iter().flat_map(|hunk| lines[hunk.new].concat()).collect(),
            );
        }
        self.add_step(
            self.store.change_tree(&self.tip, &list_file_changes(plan))?,
            &self.store.describe_new_commit(message)?,
        )
    }

    pub fn replay_change(&mut self, change: &OwnChange) -> Result<()> {
        let (store, commit) = (self.store, &change.commit);
        let (mut old_files, mut new_files, mut carried_edits) =
            (change.old_files.clone(), change.new_files.clone(), Vec::new());
        // An entry may be elsewhere in the new release, so git gets only the edits that conflict.
        for (path, edit) in &change.edits {
            self.edited_ids.insert(edit.id.clone());
            if self.merge_edit(&self.tip, edit)?.is_some() {
                let files = if edit.new_text.is_some() { &mut new_files } else { &mut old_files };
                let reverted_entry = (edit.id.clone(), edit.new_text.as_ref().map(|_| edit.old_text.clone()));
                files.insert(
                    path.clone(),
                    self.generated.write_entries(path, files[path].clone(), &[reverted_entry].into()),
                );
                carried_edits.push(edit);
            }
        }
        let (parent_tree, commit_tree) = (store.get_tree(&commit.parent)?, store.get_tree(&commit.id)?);
        let (old_tree, new_tree) =
            (store.change_tree(&parent_tree, &old_files)?, store.change_tree(&commit_tree, &new_files)?);
        if old_tree == new_tree && carried_edits.is_empty() && !change.paths.is_empty() {
            self.push_step(commit, None, Vec::new());
            return Ok(());
        }
        let merged = store.merge_commit(&self.tip, &store.create_commit(&old_tree, &new_tree, commit)?, commit)?;
        let (mut joined_files, mut conflicts) = (FileChanges::new(), Vec::new());
        for path in merged.conflicting_paths {
            let generated_lines = split_lines(self.generated_lines.get(&path).map_or(&[], Vec::as_slice));
            let bytes = store.read_file(&merged.tree, &path)?;
            let resolution = join_sides(bytes.as_deref().unwrap_or_default(), &generated_lines);
            conflicts.extend((resolution.conflict_count > 0).then(|| (path.clone(), resolution.conflict_count)));
            joined_files.extend(bytes.map(|_| (path, Some(resolution.bytes))));
        }
        let tree = self.apply_edits(store.change_tree(&merged.tree, &joined_files)?, carried_edits)?;
        if conflicts.is_empty() {
            return self.add_step(tree, commit);
        }
        // The pick has the original change of each file with a conflict, and the merged one of the others.
        let mut trees =
            [store.change_tree(&parent_tree, &change.old_files)?, store.change_tree(&commit_tree, &change.new_files)?];
        let is_renamed = |(path, _): &(TreePath, usize)| !change.paths.contains(path);
        for (original_tree, merged_tree) in
            trees.iter_mut().zip([&self.tip, &tree]).filter(|_| !conflicts.iter().any(is_renamed))
        {
            let files = conflicts.iter().map(|(path, _)| Ok((path.clone(), store.read_file(original_tree, path)?)));
            *original_tree = store.change_tree(merged_tree, &files.collect::<Result<_>>()?)?;
        }
        self.push_step(commit, Some(store.create_commit(&trees[0], &trees[1], commit)?), conflicts);
        self.tip = tree;
        Ok(())
    }
}

pub fn list_file_changes(plan: &Plan) -> FileChanges {
    plan.changes.iter().map(|(path, change)| (path.clone(), change.after.clone())).collect()
}
