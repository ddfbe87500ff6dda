//! Uses git to find the files that the user changed.

use super::blocks::iter_nonblank_lines;
use super::input::{GeneratedEntry, VerifyInput};
use crate::diagnostic::Result;
use crate::git::{Git, Repository};
use crate::rules::PROJECT;
use crate::tree::{Checkout, TreePath};
use std::collections::BTreeSet;

/// A branch with more C++ files is a fork, and compiling them all would be a rebuild.
pub const MAX_CHANGED_FILES: usize = 200;

pub struct Branch {
    repository: Repository,
    base: String,
}

pub struct BranchChanges<'a> {
    repository: &'a Repository,
    base_commit: String,
    pub paths: BTreeSet<TreePath>,
    /// Whether older commits of the branch were excluded.
    pub is_truncated: bool,
}

impl Branch {
    /// `None` for a tree that git does not track, even if it is inside a repository.
    pub fn from_checkout(checkout: &Checkout) -> Option<Self> {
        let repository = Repository::open(Git::new(&checkout.root)).ok()?;
        let cmake_lists_path = checkout.to_tree_path(&format!("{}/CMakeLists.txt", PROJECT.part[0].name));
        repository.read_file_at(repository.get_head_commit(), &cmake_lists_path)?;
        let base = match repository.find_base(&PROJECT.bases) {
            Ok(base) => base.commit,
            Err(_) => repository.get_head_commit().into(),
        };
        Some(Self { repository, base })
    }

    /// The base commit and the HEAD commit.
    pub fn get_commit_range(&self) -> [&str; 2] {
        [&self.base, self.repository.get_head_commit()]
    }

    pub fn list_uncommitted_files(&self) -> Result<Vec<TreePath>> {
        self.repository.list_uncommitted_files()
    }

    /// `uncommitted_files`, and the files of as many recent commits as `MAX_CHANGED_FILES` allows.
    pub fn collect_changes(
        &self,
        uncommitted_files: &[TreePath],
        is_code: impl Fn(&str) -> bool,
    ) -> Result<BranchChanges<'_>> {
        let repository = &self.repository;
        let list_code_changed_since = |commit: &str| {
            let paths = repository.list_files_changed_since(commit)?.into_iter();
            Result::<BTreeSet<_>>::Ok(paths.filter(|path| is_code(path)).collect())
        };
        let mut base_commit = self.base.clone();
        let mut paths = list_code_changed_since(&base_commit)?;
        let is_truncated = paths.len() > MAX_CHANGED_FILES;
        if is_truncated {
            let mut commits = repository.list_commits_since(&base_commit)?;
            let is_within_limit = |commit: &String| {
                list_code_changed_since(commit).is_ok_and(|changed_paths| changed_paths.len() <= MAX_CHANGED_FILES)
            };
            // `commits[0]` is HEAD, which is always within the limit.
            let oldest_index = commits[1..].partition_point(is_within_limit);
            base_commit = commits.swap_remove(oldest_index);
            paths = list_code_changed_since(&base_commit)?;
        }
        paths.extend(uncommitted_files.iter().filter(|path| is_code(path)).cloned());
        Ok(BranchChanges { repository, base_commit, paths, is_truncated })
    }
}

impl BranchChanges<'_> {
    pub fn get_base_commit(&self) -> &str {
        &self.base_commit
    }

    /// Whether `path` has changes outside the generated entries. True if it cannot be compared.
    pub fn has_user_changes(&self, path: &str, input: &VerifyInput) -> bool {
        let entries = input.entries.iter().filter(|entry| entry.path == path);
        let entries: Vec<_> = entries.collect();
        let compare_with_base = || {
            let old_text = self.repository.read_file_at(&self.base_commit, path)?;
            let new_text = std::fs::read(input.checkout.root.join(path)).ok()?;
            let [old_text, new_text] = [&old_text, &new_text].map(|text| String::from_utf8_lossy(text));
            Some(differs_only_in_entries(&entries, &old_text, &new_text))
        };
        compare_with_base() != Some(true)
    }
}

/// An entry may share its lines with existing code, and append a comma to the preceding line.
fn differs_only_in_entries(entries: &[&GeneratedEntry], old_text: &str, new_text: &str) -> bool {
    let mut old_lines = iter_nonblank_lines(old_text).map(|line| line.trim_end_matches(','));
    let mut replaceable_count = 0;
    for (line_number, line) in (1..).zip(new_text.lines().map(str::trim)) {
        if entries.iter().any(|entry| entry.lines.contains(&line_number)) {
            replaceable_count += 1;
        } else if !line.is_empty() {
            let mut candidates = old_lines.by_ref().take(std::mem::take(&mut replaceable_count) + 1);
            if !candidates.any(|old_line| old_line == line.trim_end_matches(',')) {
                return false;
            }
        }
    }
    old_lines.count() <= replaceable_count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn change_outside_an_entry_is_a_user_change() {
        let entry = GeneratedEntry {
            path: String::new(),
            lines: 2..=2,
            rule: String::new(),
            is_edited: false,
            is_whole_file: false,
        };
        for (new_text, expected) in [
            ("a,\nours\n\nb\nc\n", true),
            ("a\nb || ours\nc\n", true),
            ("a\nours\nb\ntheirs\nc\n", false),
            ("a\nours\nb\nC\n", false),
            ("a\nours\nb\n", false),
            ("a\nours\n", false),
        ] {
            assert_eq!(differs_only_in_entries(&[&entry], "a\nb\nc\n", new_text), expected, "{new_text}");
        }
    }
}
