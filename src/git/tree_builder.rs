//! Builds git tree objects from the directories of HEAD that contain the changed files.

use super::Repository;
use super::objects::{TreeEntry, parse_id};
use crate::diagnostic::{Context, Result, refuse};
use git2::{Odb, Oid};
use std::collections::BTreeMap;

/// Each directory's entries by name. A directory's path is empty, or ends in `/`.
pub(super) struct TreeBuilder {
    entries: BTreeMap<Vec<u8>, BTreeMap<Vec<u8>, TreeEntry>>,
    /// The id of the root tree. Initially the id of HEAD.
    root_id: Oid,
    /// The trees from every `build_root_tree` call, which have yet to be stored.
    pub pending_trees: Vec<(Oid, Vec<u8>)>,
}

/// Splits `path` into its directory and its file name.
fn split_path(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_at(memchr::memrchr(b'/', path).map_or(0, |slash_offset| slash_offset + 1))
}

impl Repository {
    /// `files`, like all paths in this module, are relative to the top-level directory.
    pub(super) fn load_tree_builder(&self, files: &[String]) -> Result<TreeBuilder> {
        let mut paths: Vec<&str> = (files.iter())
            .flat_map(|file| file.match_indices('/').map(|(slash_offset, _)| &file[..=slash_offset]))
            .collect();
        paths.sort();
        paths.dedup();
        let to_empty_directory = |path: &&str| (path.as_bytes().into(), BTreeMap::new());
        let mut tree_builder = TreeBuilder {
            entries: paths.iter().chain([&""]).map(to_empty_directory).collect(),
            root_id: parse_id(&self.head)?,
            pending_trees: Vec::new(),
        };
        for (path, entry) in self.list_head_entries(&[&paths[..], &["."]].concat())? {
            tree_builder.set_entry(&path, Some(entry));
        }
        for path in paths.iter().map(|path| path.trim_end_matches('/')) {
            if (tree_builder.get_entry(path)).is_some_and(|entry| entry.mode != TreeEntry::DIRECTORY_MODE) {
                return refuse(
                    format!("HEAD has a submodule, a symbolic link or a file at {path}, not a directory"),
                    "use --no-commit, and commit with git",
                );
            }
        }
        Ok(tree_builder)
    }
}

impl TreeBuilder {
    pub fn get_entry(&self, path: &str) -> Option<TreeEntry> {
        let (directory, name) = split_path(path.as_bytes());
        self.entries.get(directory)?.get(name).copied()
    }

    /// `None` removes the entry.
    pub fn set_entry(&mut self, path: &[u8], entry: Option<TreeEntry>) {
        let (directory, name) = split_path(path);
        let entries = self.entries.entry(directory.into()).or_default();
        match entry {
            Some(entry) => entries.insert(name.into(), entry),
            None => entries.remove(name),
        };
    }

    /// Builds a tree object from each directory's current entries, and returns the root's id.
    pub fn build_root_tree(&mut self) -> Result<Oid> {
        self.write_trees().with_context("build the commit's trees")?;
        Ok(self.root_id)
    }

    fn write_trees(&mut self) -> Result<(), git2::Error> {
        // The objects that the entries name are in the real repository, not in this one.
        // SAFETY: only libgit2's tree builder reads the option, and only this thread runs one.
        unsafe { git2::opts::strict_object_creation(false) };
        let database = Odb::new_ext(self.root_id.object_format())?;
        database.add_new_mempack_backend(1)?;
        let repository = git2::Repository::from_odb(database)?;
        let paths_deepest_first: Vec<_> = self.entries.keys().rev().cloned().collect();
        for path in paths_deepest_first {
            let mut builder = repository.treebuilder(None)?;
            for (name, entry) in &self.entries[&path] {
                builder.insert(&name[..], entry.id, entry.mode.cast_signed())?;
            }
            let (id, mode) = (builder.write()?, TreeEntry::DIRECTORY_MODE);
            match path.strip_suffix(b"/") {
                Some(path) => self.set_entry(path, (!builder.is_empty()).then_some(TreeEntry { mode, id })),
                None => self.root_id = id,
            }
            self.pending_trees.push((id, repository.odb()?.read(id)?.data().into()));
        }
        Ok(())
    }
}
