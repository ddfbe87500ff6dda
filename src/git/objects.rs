//! Reads and writes git objects in batches, with one git process per batch.

use super::Repository;
use crate::diagnostic::{Context, Result, refuse};
use git2::{ObjectFormat, ObjectType, Oid};
use std::collections::BTreeMap;
use std::fs;

/// The mode and object id of a path in a tree or in the index.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct TreeEntry {
    pub mode: u32,
    pub id: Oid,
}

/// Entries keyed by their path relative to the top-level directory, which need not be UTF-8.
pub(super) type TreeListing = BTreeMap<Vec<u8>, TreeEntry>;

pub(super) fn parse_id(hex: &str) -> Result<Oid> {
    let format = if hex.len() == 64 { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 };
    Oid::from_str_ext(hex, format).with_context(format_args!("read the object id `{hex}`"))
}

pub(super) fn hash_blob(content: &[u8], format: ObjectFormat) -> Result<Oid> {
    Oid::hash_object_ext(ObjectType::Blob, content, format).with_context("hash a file")
}

impl TreeEntry {
    pub const FILE_MODE: u32 = 0o100644;
    pub const DIRECTORY_MODE: u32 = 0o40000;

    pub fn parse(mode: &str, id: &str) -> Result<Self> {
        Ok(Self { mode: u32::from_str_radix(mode, 8).with_context("read a file's mode")?, id: parse_id(id)? })
    }
}

impl Repository {
    /// Lists HEAD's entries for `paths` and their parent directories. For a path that ends in
    /// `/`, also lists the directory's entries.
    pub(super) fn list_head_entries(&self, paths: &[impl AsRef<str>]) -> Result<TreeListing> {
        let mut arguments = vec!["ls-tree", "-z", "-t", &self.head, "--"];
        arguments.extend(paths.iter().map(AsRef::as_ref));
        let mut listing = TreeListing::new();
        for row in self.git.run_command(&arguments)?.split(|&byte| byte == 0) {
            if let Some(tab_offset) = memchr::memchr(b'\t', row)
                && let fields = String::from_utf8_lossy(&row[..tab_offset])
                && let [mode, _, id] = fields.split(' ').collect::<Vec<_>>()[..]
            {
                listing.insert(row[tab_offset + 1..].into(), TreeEntry::parse(mode, id)?);
            }
        }
        Ok(listing)
    }

    /// Stores `objects` without filters, and checks that git computes the same ids. It is also
    /// used for trees, because `mktree` ignores `core.fsync`.
    pub(super) fn store_objects(&self, kind: ObjectType, objects: &[(Oid, impl AsRef<[u8]>)]) -> Result<()> {
        // `hash-object` accepts multiple objects only as files.
        let temp_directory = tempfile::tempdir().with_context("create a temporary directory")?;
        let mut paths = Vec::new();
        for (index, (_, content)) in objects.iter().enumerate() {
            let path = temp_directory.path().join(index.to_string());
            fs::write(&path, content).with_context(format_args!("write {}", path.display()))?;
            paths.extend(path.as_os_str().as_encoded_bytes());
            paths.push(b'\n');
        }
        let mut arguments = vec!["hash-object", "-w", "--stdin-paths", "--no-filters"];
        if kind == ObjectType::Tree {
            // Otherwise git would validate HEAD's entries, and fetch them in a partial clone.
            arguments.extend(["-t", "tree", "--literally"]);
        }
        let ids = self.git.run_with_input_to_string(&arguments, &paths)?;
        if ids.lines().eq(objects.iter().map(|(id, _)| id.to_string())) {
            return Ok(());
        }
        refuse(
            "git and llvm-attr computed different ids for the commit's objects",
            "use --no-commit, and commit with git",
        )
    }

    /// Returns the blob id of `content` after git's filters and line-ending conversion for `path`.
    pub(super) fn hash_filtered_content(&self, path: &str, content: &[u8], should_store: bool) -> Result<Oid> {
        let path = format!("--path={}", self.to_repository_path(path));
        let write_option = if should_store { "-w" } else { "-tblob" };
        let arguments = ["hash-object", write_option, "--stdin", &path];
        parse_id(&self.git.run_with_input_to_string(&arguments, content)?)
    }
}
