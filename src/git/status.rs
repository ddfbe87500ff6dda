//! Compares selected files in the work tree with HEAD.
//!
//! Contents are compared, because `git status` misses an edit in a file that is
//! marked assume-unchanged or skip-worktree, and has to stat every file.

use super::Repository;
use super::objects::{TreeEntry, hash_blob};
use crate::diagnostic::{Result, refuse};
use crate::tree::TreePath;
use crate::write::read_if_present;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

pub struct Status(pub(super) BTreeMap<TreePath, FileState>);

pub(super) struct FileState {
    pub head: Option<TreeEntry>,
    pub content: Option<Vec<u8>>,
    /// Whether `content` equals HEAD's blob byte for byte, so no filter applies.
    pub is_verbatim: bool,
    /// Whether `content` equals HEAD's blob, possibly after filters.
    pub is_clean: bool,
    /// Whether a sparse checkout excludes the file.
    pub is_sparse_excluded: bool,
}

impl Status {
    /// Returns the paths whose content differs from HEAD.
    pub fn list_changed_paths(&self) -> BTreeSet<TreePath> {
        self.0.iter().filter(|(_, state)| !state.is_clean).map(|(path, _)| path.clone()).collect()
    }

    pub fn is_sparse(&self) -> bool {
        self.0.values().any(|state| state.is_sparse_excluded)
    }
}

impl Repository {
    /// Fails if the index is locked, or a merge, rebase, am, cherry-pick or revert is in progress.
    pub fn check_no_operation_in_progress(&self) -> Result<()> {
        let lock_path = self.index_path.with_added_extension("lock");
        if lock_path.exists() {
            let title = format!("{} exists", lock_path.display());
            return refuse(title, "wait for the other git command; if none is running, delete that file");
        }
        let state_paths = [("MERGE_HEAD", "merge"), ("rebase-merge", "rebase"), ("rebase-apply", "rebase or am")];
        let state_refs = [("CHERRY_PICK_HEAD", "cherry-pick"), ("REVERT_HEAD", "revert")];
        let is_on_disk = |&(name, _): &(&str, _)| self.git_dir.join(name).exists();
        // With the reftable backend, `state_refs` are not stored as files.
        let is_in_reftable = |&(name, _): &(&str, _)| {
            self.git_dir.join("reftable").exists()
                && self.git.run_command(&["rev-parse", "-q", "--verify", name]).is_ok()
        };
        match state_paths
            .into_iter()
            .chain(state_refs)
            .find(is_on_disk)
            .or_else(|| state_refs.into_iter().find(is_in_reftable))
        {
            Some((_, operation)) => {
                refuse(format!("a {operation} is in progress"), "finish or abort it, or use --no-commit")
            }
            None => Ok(()),
        }
    }

    pub fn read_status(&self, paths: BTreeSet<TreePath>) -> Result<Status> {
        let to_repository_path = |path: &TreePath| self.to_repository_path(path.trim_end_matches('/'));
        let head_entries = self.list_head_entries(&paths.iter().map(to_repository_path).collect::<Vec<_>>())?;
        let read_state = |path: TreePath| {
            let state = self.read_file_state(&path, head_entries.get(to_repository_path(&path).as_bytes()).copied())?;
            Ok((path, state))
        };
        let mut states: BTreeMap<_, _> = paths.into_par_iter().map(read_state).collect::<Result<_>>()?;
        let missing_files = states.iter().filter(|(_, state)| state.content.is_none() && !state.is_clean);
        for (path, entry) in self.read_index_entries(missing_files.map(|(path, _)| &**path))? {
            states.entry(path).and_modify(|state| state.is_sparse_excluded = entry.skip_worktree);
        }
        Ok(Status(states))
    }

    fn read_file_state(&self, path: &str, head: Option<TreeEntry>) -> Result<FileState> {
        let content = read_if_present(&self.to_disk_path(path))?;
        let (is_verbatim, is_clean) = match (head, &content) {
            (Some(head), Some(content)) if hash_blob(content, head.id.object_format())? == head.id => (true, true),
            (Some(head), Some(content)) => (false, self.hash_filtered_content(path, content, false)? == head.id),
            _ => (false, head.is_none() && content.is_none()),
        };
        Ok(FileState { head, content, is_verbatim, is_clean, is_sparse_excluded: false })
    }
}
