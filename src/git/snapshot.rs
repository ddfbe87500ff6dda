//! A tree backing that reads files from an earlier commit.

use super::Git;
use super::reader::{Object, ObjectReader};
use crate::diagnostic::{Result, refuse};
use crate::rules::PROJECT;
use crate::tree::{Checkout, FileOverlay};
use std::sync::Arc;

pub struct CommitSnapshot {
    reader: Arc<ObjectReader>,
    /// The object name of the tree's root, to which a path can be appended.
    root: String,
}

impl CommitSnapshot {
    pub fn open(git: &Git, checkout: &Checkout, revision: &str) -> Result<Self> {
        let Some(commit) = git.resolve_commit(revision) else {
            let help = "give the commit or tag that the fork started from; without history, name the attributes";
            return refuse(format!("`{revision}` is not a commit of this repository"), help);
        };
        let snapshot = Self::from_root(Arc::new(ObjectReader::new(git)?), format!("{commit}:./"));
        for subproject in &PROJECT.part {
            let marker_directory = format!("{}/{}", subproject.name, subproject.landmark);
            // Otherwise every attribute of that subproject would be treated as added.
            if checkout.get_directory(&marker_directory).is_dir()
                && !snapshot.has_directory(&checkout.to_tree_path(&marker_directory))
            {
                let title =
                    format!("`{revision}` has no {} at {}", subproject.title, checkout.to_tree_path(&marker_directory));
                return refuse(title, "give a commit that has this directory, or name the attributes");
            }
        }
        Ok(snapshot)
    }

    pub(super) fn from_root(reader: Arc<ObjectReader>, root: String) -> Self {
        Self { reader, root }
    }

    fn format_object_name(&self, path: &str) -> String {
        format!("{}{path}", self.root)
    }
}

impl FileOverlay for CommitSnapshot {
    fn has_directory(&self, path: &str) -> bool {
        matches!(self.reader.read_object(&self.format_object_name(path)), Ok(Object::Tree { .. }))
    }

    fn read_file(&self, path: &str, _: bool) -> Result<Option<Option<Vec<u8>>>> {
        self.reader.read_blob(&self.format_object_name(path)).map(Some)
    }
}
