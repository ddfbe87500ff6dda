//! The files that a branch and its work tree have changed.

use super::Repository;
use crate::diagnostic::Result;
use crate::tree::TreePath;

impl Repository {
    pub fn get_head_commit(&self) -> &str {
        &self.head
    }

    /// The first-parent commits after `base`, newest first.
    pub fn list_commits_since(&self, base: &str) -> Result<Vec<String>> {
        let range = format!("{base}..{}", self.head);
        let output = self.git.run_to_string(&["rev-list", "--first-parent", &range, "--"])?;
        Ok(output.lines().map(String::from).collect())
    }

    /// The files that differ between `commit` and HEAD, deleted ones included.
    pub fn list_files_changed_since(&self, commit: &str) -> Result<Vec<TreePath>> {
        let arguments = ["diff-tree", "-r", "-z", "--name-only", commit, &self.head];
        Ok(self.parse_paths(&self.git.run_command(&arguments)?, 0))
    }

    /// The files that are modified, staged or untracked.
    pub fn list_uncommitted_files(&self) -> Result<Vec<TreePath>> {
        let output = self.git.run_command(&[
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules",
        ])?;
        Ok(self.parse_paths(&output, "XY ".len()))
    }

    /// `None` if the commit has no such file.
    pub fn read_file_at(&self, commit: &str, path: &str) -> Option<Vec<u8>> {
        let object_name = format!("{commit}:{}", self.to_repository_path(path));
        self.git.run_command(&["cat-file", "blob", &object_name]).ok()
    }

    /// Returns the tree paths in git's NUL-separated `output`. Each starts at offset `column`.
    fn parse_paths(&self, output: &[u8], column: usize) -> Vec<TreePath> {
        let to_tree_path = |record: &[u8]| {
            let path = str::from_utf8(record.get(column..)?).ok()?;
            let path = path.strip_prefix(&self.prefix)?;
            (!path.is_empty()).then(|| path.into())
        };
        output.split(|&byte| byte == 0).filter_map(to_tree_path).collect()
    }
}
