//! A tree backing that reads files from HEAD.

use super::Repository;
use crate::diagnostic::Result;
use crate::tree::{FileOverlay, TreePath};
use std::collections::BTreeSet;

/// HEAD's version of the files that the work tree lacks or has changed.
pub struct Head {
    pub repository: Repository,
    pub changed_paths: BTreeSet<TreePath>,
}

impl Head {
    fn has_path(&self, path: &str) -> Result<bool> {
        let path = self.repository.to_repository_path(path.trim_end_matches('/'));
        let listing = self.repository.list_head_entries(&[&path])?;
        Ok(listing.contains_key(path.as_bytes()))
    }
}

impl FileOverlay for Head {
    fn has_directory(&self, path: &str) -> bool {
        matches!(self.has_path(path), Ok(true))
    }

    fn read_file(&self, path: &str, is_on_disk: bool) -> Result<Option<Option<Vec<u8>>>> {
        if is_on_disk && !self.changed_paths.contains(path) {
            return Ok(None);
        }
        let Repository { git, head, .. } = &self.repository;
        let object_name = format!("{head}:{}", self.repository.to_repository_path(path));
        let read_filtered_blob = || git.run_command(&["cat-file", "--filters", &object_name]);
        Ok(Some(self.has_path(path)?.then(read_filtered_blob).transpose()?))
    }
}
