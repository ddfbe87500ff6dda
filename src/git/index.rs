//! Reads and updates index entries. Each call loads the whole index, which is slow if it is large.

use super::objects::TreeEntry;
use super::{Repository, run_concurrently};
use crate::diagnostic::Result;
use crate::tree::TreePath;
use std::collections::HashMap;

#[derive(Clone, Copy)]
pub(super) struct IndexEntry {
    pub blob: TreeEntry,
    pub is_unmerged: bool,
    pub assume_unchanged: bool,
    pub skip_worktree: bool,
}

pub(super) struct IndexUpdate {
    pub path: TreePath,
    /// `None` removes the entry.
    pub entry: Option<IndexEntry>,
    /// Whether the file has this content, so git can cache its stat data and need not reread it.
    pub is_on_disk: bool,
}

impl Repository {
    pub(super) fn read_index_entries<'a>(
        &self,
        paths: impl Iterator<Item = &'a str>,
    ) -> Result<HashMap<TreePath, IndexEntry>> {
        // Git compares each path with every entry under their common parent directory. So
        // one call for `clang` and one for `llvm` are less work than one for both.
        let get_top_directory = |path: &'a str| path.split('/').next();
        let mut paths = paths.peekable();
        let first_directory = paths.peek().copied().and_then(get_top_directory);
        let (first_paths, remaining_paths): (Vec<_>, Vec<_>) =
            paths.partition(|path| get_top_directory(path) == first_directory);
        let (first_entries, remaining_entries) =
            run_concurrently(|| self.list_index_entries(&first_paths), || self.list_index_entries(&remaining_paths));
        Ok(first_entries?.into_iter().chain(remaining_entries?).collect())
    }

    fn list_index_entries(&self, paths: &[&str]) -> Result<HashMap<TreePath, IndexEntry>> {
        let paths: Vec<String> = paths.iter().map(|path| self.to_repository_path(path)).collect();
        let mut entries = HashMap::new();
        if paths.is_empty() {
            return Ok(entries);
        }
        let mut arguments = vec!["ls-files", "-z", "-v", "--stage", "--"];
        arguments.extend(paths.iter().map(String::as_str));
        for row in self.git.run_to_string(&arguments)?.split('\0') {
            if let Some((fields, path)) = row.split_once('\t')
                && let Some(path) = path.strip_prefix(&self.prefix)
                && let [tag, mode, id, stage] = fields.split(' ').collect::<Vec<_>>()[..]
            {
                let entry = IndexEntry {
                    blob: TreeEntry::parse(mode, id)?,
                    is_unmerged: stage != "0",
                    assume_unchanged: tag.starts_with(char::is_lowercase),
                    skip_worktree: tag.eq_ignore_ascii_case("s"),
                };
                entries.insert(path.into(), entry);
            }
        }
        Ok(entries)
    }

    /// Applies `updates` in a single rewrite of the index.
    pub(super) fn update_index(&self, updates: impl Iterator<Item = IndexUpdate>) -> Result<()> {
        let updates: Vec<IndexUpdate> = updates.collect();
        // Use the entry's mode, even if the user changed the mode of the file on disk.
        let command = ["-c", "core.fileMode=false", "update-index", "--add"];
        let mut arguments: Vec<String> = command.map(String::from).into();
        for IndexUpdate { path, entry, .. } in &updates {
            if let Some(IndexEntry { blob: TreeEntry { id, mode }, .. }) = entry {
                arguments.extend(["--cacheinfo".into(), format!("{mode:o},{id},{}", self.to_repository_path(path))]);
            }
        }
        // Each option applies to the paths after it, and overrides earlier options.
        let mut add_option = |option: &str, is_applicable: fn(&IndexUpdate) -> bool| {
            let paths = updates.iter().filter(|update| is_applicable(update));
            arguments.push(option.into());
            arguments.extend(paths.map(|update| format!("./{}", self.to_repository_path(&update.path))));
        };
        add_option("--add", |update| update.entry.is_some() && update.is_on_disk);
        add_option("--force-remove", |update| update.entry.is_none());
        add_option("--skip-worktree", |update| update.entry.is_some_and(|entry| entry.skip_worktree));
        add_option("--assume-unchanged", |update| update.entry.is_some_and(|entry| entry.assume_unchanged));
        self.git.run_command(&Vec::from_iter(arguments.iter().map(String::as_str))).map(drop)
    }
}
