//! Commits a plan and checks the commit out, touching only the plan's files.
//!
//! The commit is created first, as an unreferenced object. Then the files, the index and the refs
//! are updated, and each step is rolled back if a later one fails. A file or an index entry that
//! already has the new content is accepted, so a second run completes an interrupted one.

use super::index::{IndexEntry, IndexUpdate};
use super::objects::{TreeEntry, hash_blob, parse_id};
use super::status::FileState;
use super::tree_builder::TreeBuilder;
use super::{Author, Repository, Status, TargetBranch, run_concurrently};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::Change;
use crate::tree::TreePath;
use crate::write::{self, Replacement};
use git2::{ObjectType, Oid};
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap};

pub struct Commit<'a> {
    pub message: String,
    pub paths: Vec<&'a str>,
}

/// A changed file whose new content is in the object store.
struct StoredFile<'a> {
    path: &'a str,
    after: Option<&'a [u8]>,
    state: &'a FileState,
    blob: Option<TreeEntry>,
    /// Whether a sparse checkout excludes the file, so it is committed but not written to disk.
    is_sparse_excluded: bool,
}

impl StoredFile<'_> {
    /// The new entry keeps the flags of `old_entry`.
    fn to_index_update(&self, old_entry: Option<&IndexEntry>) -> IndexUpdate {
        let entry = self.blob.map(|blob| IndexEntry {
            blob,
            is_unmerged: false,
            assume_unchanged: old_entry.is_some_and(|old_entry| old_entry.assume_unchanged),
            skip_worktree: self.is_sparse_excluded || old_entry.is_some_and(|old_entry| old_entry.skip_worktree),
        });
        IndexUpdate { path: self.path.into(), entry, is_on_disk: !self.is_sparse_excluded }
    }
}

impl Status {
    pub fn has_all_paths(&self, changes: &BTreeMap<TreePath, Change>) -> bool {
        changes.keys().all(|path| self.0.contains_key(path))
    }

    /// Fails if a file in `changes` has uncommitted modifications.
    pub fn check_local_changes(&self, changes: &BTreeMap<TreePath, Change>) -> Result<()> {
        let is_safe = |state: &FileState, change: &Change| {
            let content = state.content.as_deref();
            state.is_sparse_excluded
                || content == change.get_bytes_after()
                || state.is_clean && content == change.get_bytes_before()
        };
        reject_local_changes(
            changes.iter().filter(|(path, change)| !is_safe(&self.0[*path], change)).map(|(path, _)| &**path),
        )
    }
}

fn reject_local_changes<'a>(paths: impl Iterator<Item = &'a str>) -> Result<()> {
    let paths: Vec<_> = paths.collect();
    if paths.is_empty() {
        return Ok(());
    }
    let diagnostic =
        Diagnostic::new("files that need an edit have local changes, or are not committed").with_note(paths.join("\n"));
    Err(diagnostic.with_help("commit or stash them, or use --no-commit to edit them as they are").into())
}

impl Repository {
    /// Returns the ids of the commits.
    pub fn commit_changes(
        &self,
        changes: &BTreeMap<TreePath, Change>,
        status: &Status,
        commits: &[Commit],
        target_branch: &TargetBranch,
        author: Option<&Author>,
    ) -> Result<Vec<String>> {
        let (index, (committer, store_result)) = run_concurrently(
            || self.read_index_entries(changes.keys().map(String::as_str)),
            || {
                run_concurrently(
                    || self.prepare_committer(author, commits),
                    || self.store_changes(changes, status, commits),
                )
            },
        );
        let (index, committer, (stored_files, trees)) = (index?, committer?, store_result?);
        let is_staged = |stored_file: &&StoredFile| {
            let entry = index.get(stored_file.path);
            let blob = entry.map(|entry| entry.blob);
            entry.is_some_and(|entry| entry.is_unmerged) || blob != stored_file.state.head && blob != stored_file.blob
        };
        reject_local_changes(stored_files.iter().filter(is_staged).map(|stored_file| stored_file.path))?;
        let mut ids: Vec<String> = Vec::new();
        for (commit, tree) in commits.iter().zip(trees) {
            let parent = ids.last().unwrap_or(&self.head);
            ids.push(committer.create_commit(tree, parent, &commit.message)?);
        }

        let replacements: Vec<_> = (stored_files.iter().filter(|stored_file| !stored_file.is_sparse_excluded))
            .map(|stored_file| Replacement {
                path: self.to_disk_path(stored_file.path),
                before: stored_file.state.content.as_deref(),
                after: stored_file.after,
            })
            .filter(|replacement| replacement.before != replacement.after)
            .collect();
        let written_files = write::replace_files(&replacements)?;
        if let Err(error) = self.update_index(
            stored_files.iter().map(|stored_file| stored_file.to_index_update(index.get(stored_file.path))),
        ) {
            return Err(written_files.roll_back(error));
        }
        let subject = commits[0].message.lines().next().unwrap_or_default();
        if let Err(error) = self.move_head(target_branch, &ids[ids.len() - 1], subject) {
            let mut error = written_files.roll_back(error);
            let build_rollback_update = |stored_file: &StoredFile| IndexUpdate {
                path: stored_file.path.into(),
                entry: index.get(stored_file.path).copied(),
                is_on_disk: false,
            };
            let rollback_result = self.update_index(stored_files.iter().map(build_rollback_update));
            error.0.extend(rollback_result.err().into_iter().flat_map(|error| error.0));
            return Err(error);
        }
        Ok(ids)
    }

    /// Returns the stored files and a tree id for each commit. Each tree builds on the previous.
    fn store_changes<'a>(
        &self,
        changes: &'a BTreeMap<TreePath, Change>,
        status: &'a Status,
        commits: &[Commit],
    ) -> Result<(Vec<StoredFile<'a>>, Vec<Oid>)> {
        let format = parse_id(&self.head)?.object_format();
        let (verbatim_files, filtered_files): (Vec<_>, Vec<_>) = (changes.iter())
            .filter_map(|(path, change)| Some((&**path, change.get_bytes_after()?)))
            .partition(|(path, _)| status.0[*path].is_verbatim);
        // Hash the blobs first, so that the trees can be built while large blobs are stored.
        let (paths, blobs): (Vec<_>, Vec<_>) = (verbatim_files.into_par_iter())
            .map(|(path, content)| Ok((path, (hash_blob(content, format)?, content))))
            .collect::<Result<_>>()?;
        let build_trees = || {
            let store_filtered_file = |(path, content)| Ok((path, self.hash_filtered_content(path, content, true)?));
            let mut ids: HashMap<_, _> =
                filtered_files.into_par_iter().map(store_filtered_file).collect::<Result<_>>()?;
            ids.extend(paths.into_iter().zip(blobs.iter().map(|&(id, _)| id)));
            self.store_trees(changes, status, &ids, commits)
        };
        let (blobs_result, trees_result) =
            run_concurrently(|| self.store_objects(ObjectType::Blob, &blobs), build_trees);
        blobs_result.and(trees_result)
    }

    /// `ids` has the blob id of each file in `changes` that is not deleted.
    fn store_trees<'a>(
        &self,
        changes: &'a BTreeMap<TreePath, Change>,
        status: &'a Status,
        ids: &HashMap<&str, Oid>,
        commits: &[Commit],
    ) -> Result<(Vec<StoredFile<'a>>, Vec<Oid>)> {
        let paths: Vec<_> = changes.keys().map(|path| self.to_repository_path(path)).collect();
        let mut tree_builder = self.load_tree_builder(&paths)?;
        let to_stored_file = |(path, change): (&'a TreePath, &'a Change)| {
            let state = &status.0[path];
            let mode = state.head.map_or(TreeEntry::FILE_MODE, |head| head.mode);
            Ok(StoredFile {
                path,
                after: change.get_bytes_after(),
                state,
                blob: ids.get(&**path).map(|&id| TreeEntry { mode, id }),
                is_sparse_excluded: state.is_sparse_excluded || self.is_in_excluded_directory(&tree_builder, path)?,
            })
        };
        let files = changes.iter().map(to_stored_file).collect::<Result<Vec<_>>>()?;
        let build_tree = |commit: &Commit| {
            for file in files.iter().filter(|file| commit.paths.contains(&file.path)) {
                tree_builder.set_entry(self.to_repository_path(file.path).as_bytes(), file.blob);
            }
            tree_builder.build_root_tree()
        };
        let trees = commits.iter().map(build_tree).collect::<Result<_>>()?;
        self.store_objects(ObjectType::Tree, &tree_builder.pending_trees)?;
        Ok((files, trees))
    }

    fn is_in_excluded_directory(&self, head_tree: &TreeBuilder, path: &str) -> Result<bool> {
        let mut directories = path.match_indices('/').map(|(end, _)| &path[..end]);
        match directories.find(|directory| !self.to_disk_path(directory).exists()) {
            Some(missing_directory) => Ok(head_tree.get_entry(&self.to_repository_path(missing_directory)).is_some()
                && self.is_config_enabled("core.sparseCheckout")?),
            None => Ok(false),
        }
    }
}
