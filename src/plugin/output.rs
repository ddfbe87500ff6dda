//! Keeps an output directory equal to a set of files, and never overwrites a user's file.

use super::cache::compute_digest;
use crate::diagnostic::{Context, Result, refuse};
use crate::tree::is_safe_relative_path;
use crate::write::{self, Replacement};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::Path;

/// Each line has the digest and the path of a file that llvm-attr wrote.
const MANIFEST_NAME: &str = ".llvm-attr-files";

fn format_manifest_line(path: &str, bytes: &[u8]) -> String {
    format!("{} {path}\n", compute_digest([bytes]))
}

/// Writes the `files` that differ, in their order, and deletes those of an earlier run that are
/// no longer needed. Returns the number of changed files.
pub fn update_directory(directory: &Path, files: &[(String, Vec<u8>)]) -> Result<usize> {
    let lock_directory = || {
        fs::create_dir_all(directory)?;
        File::open(directory).inspect(|file| drop(file.lock()))
    };
    let _lock = lock_directory().with_context(format_args!("create {}", directory.display()))?;
    let manifest_path = directory.join(MANIFEST_NAME);
    let old_manifest =
        String::from_utf8_lossy(&write::read_if_present(&manifest_path)?.unwrap_or_default()).into_owned();
    let old_lines = BTreeSet::from_iter(old_manifest.split_inclusive('\n'));
    let new_contents = BTreeMap::from_iter(files.iter().map(|(path, bytes)| (&**path, &bytes[..])));
    let old_paths = old_manifest.lines().filter_map(|line| Some(line.split_once(' ')?.1));
    let stale_paths =
        BTreeSet::from_iter(old_paths.filter(|path| !new_contents.contains_key(path) && is_safe_relative_path(path)));

    let mut changed_files = Vec::new();
    for path in stale_paths.into_iter().chain(files.iter().map(|(path, _)| &**path)) {
        let (before, after) = (write::read_if_present(&directory.join(path))?, new_contents.get(path).copied());
        let is_generated = |bytes| old_lines.contains(&*format_manifest_line(path, bytes));
        match before.as_deref() {
            bytes if bytes == after => {}
            Some(bytes) if !is_generated(bytes) && after.is_none() => {}
            Some(bytes) if !is_generated(bytes) => {
                let title =
                    format!("{} exists, and llvm-attr did not write this content", directory.join(path).display());
                return refuse(title, "move or delete that file, or pass another directory to -o");
            }
            _ => changed_files.push((directory.join(path), before, after)),
        }
    }
    if changed_files.is_empty() && !old_manifest.is_empty() {
        return Ok(0);
    }
    let new_manifest: String = files.par_iter().map(|(path, bytes)| format_manifest_line(path, bytes)).collect();
    let write_manifest =
        |text: &str| fs::write(&manifest_path, text).with_context(format_args!("write {}", manifest_path.display()));
    // If the process is killed, each file has one of the two versions.
    write_manifest(&(old_manifest.clone() + &new_manifest))?;
    let replacements = Vec::from_iter(changed_files.iter().map(|(path, before, after)| Replacement {
        path: path.clone(),
        before: before.as_deref(),
        after: *after,
    }));
    write::replace_files(&replacements)?;
    write_manifest(&new_manifest).map(|()| replacements.len())
}

pub fn to_byte_files(files: impl IntoIterator<Item = (String, String)>) -> impl Iterator<Item = (String, Vec<u8>)> {
    files.into_iter().map(|(path, text)| (path, text.into()))
}
