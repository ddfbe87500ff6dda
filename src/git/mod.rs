//! Git integration. Only the `git` program reads or writes a repository, so every setting and
//! environment variable has its usual effect.

mod branch;
mod changed_files;
mod commit;
mod committer;
mod head;
mod history;
mod index;
mod objects;
mod patch;
mod program;
mod reader;
mod replay;
mod snapshot;
mod status;
mod switch;
mod tree_builder;

pub use branch::TargetBranch;
pub use commit::Commit;
pub use committer::Author;
pub use head::Head;
pub use history::GitHistory;
pub use program::Git;
pub use replay::{FileChanges, MergedTree, ObjectStore, OriginalCommit};
pub use snapshot::CommitSnapshot;
pub use status::Status;

use crate::diagnostic::{Result, refuse};
use std::path::PathBuf;

/// The repository that contains a tree. `head` is the commit of HEAD when it was opened.
#[derive(Clone)]
pub struct Repository {
    /// Runs in the top-level directory of the work tree.
    git: Git,
    git_dir: PathBuf,
    /// May be outside `git_dir` if `GIT_INDEX_FILE` is set.
    index_path: PathBuf,
    /// The tree's root relative to the top-level directory: empty, or ending in `/`.
    prefix: String,
    head: String,
    /// `None` on a detached HEAD.
    branch: Option<String>,
}

/// Runs `first` and `second` concurrently. They mostly block on git, so they avoid rayon's pool.
fn run_concurrently<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let (first, second) = (scope.spawn(first), second());
        (first.join().expect("a job does not panic"), second)
    })
}

impl Repository {
    /// `git` runs in the tree's root.
    pub fn open(mut git: Git) -> Result<Self> {
        let arguments = [
            "rev-parse",
            "--show-toplevel",
            "--absolute-git-dir",
            "--git-path",
            "index",
            "--show-prefix",
            "HEAD",
            "--symbolic-full-name",
            "HEAD",
        ];
        let output = git.run_to_string(&arguments).map_err(|error| {
            let help = "commit the tree to git first; `apply --no-commit` and `--dry-run` need no git";
            error.with_summary(format!("{} is not in a git repository with a commit", git.directory.display()), help)
        })?;
        let [top_level, git_dir, index_path, prefix, head, ref_name] = output.lines().collect::<Vec<_>>()[..] else {
            return refuse("the repository's path contains a line break", "rename or move the repository's directory");
        };
        let index_path = git.directory.join(index_path);
        git.directory = top_level.into();
        Ok(Self {
            git,
            git_dir: git_dir.into(),
            index_path,
            prefix: prefix.into(),
            head: head.into(),
            branch: ref_name.strip_prefix("refs/heads/").map(String::from),
        })
    }

    /// Converts `tree_path` to a path relative to the repository's top-level directory.
    fn to_repository_path(&self, tree_path: &str) -> String {
        format!("{}{tree_path}", self.prefix)
    }

    fn to_disk_path(&self, tree_path: &str) -> PathBuf {
        self.git.directory.join(self.to_repository_path(tree_path))
    }

    fn is_config_enabled(&self, key: &str) -> Result<bool> {
        Ok(self.git.run_to_string(&["config", "--type=bool", "--default=false", key])? == "true")
    }
}
