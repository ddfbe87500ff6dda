//! The interface through which a plan reads a tree's ledger and commits.

use crate::ledger::Ledger;

/// Each result is `None` or empty if the tree has no history, or git cannot read it.
pub trait History: Sync {
    fn get_ledger(&self) -> &Ledger;

    /// The commit that `--generated-at` names.
    fn get_generated_at(&self) -> Option<&str>;

    /// `revision` may be `HEAD`.
    fn read_file(&self, revision: &str, path: &str) -> Option<Vec<u8>>;

    /// The commits of HEAD that have llvm-attr trailers and are not upstream's, oldest first.
    fn list_generated_commits(&self) -> Vec<Commit>;

    /// The commits of `revision` that changed `path` and are not upstream's, newest first.
    fn list_commits_changing(&self, revision: &str, path: &str) -> Vec<Commit>;

    /// The commit that the current branch is based on.
    fn find_branch_base(&self) -> Option<String>;
}

pub struct Commit {
    pub id: String,
    /// `None` for a root commit, and at the boundary of a shallow clone.
    pub parent: Option<String>,
    pub message: String,
    /// The author date and the subject, which an amend and a rebase preserve.
    pub fingerprint: String,
}

/// A `History` with a ledger and no commits.
#[derive(Default)]
pub struct LedgerOnlyHistory(pub Ledger);

impl History for LedgerOnlyHistory {
    fn get_ledger(&self) -> &Ledger {
        &self.0
    }

    fn get_generated_at(&self) -> Option<&str> {
        None
    }

    fn read_file(&self, _: &str, _: &str) -> Option<Vec<u8>> {
        None
    }

    fn list_generated_commits(&self) -> Vec<Commit> {
        Vec::new()
    }

    fn list_commits_changing(&self, _: &str, _: &str) -> Vec<Commit> {
        Vec::new()
    }

    fn find_branch_base(&self) -> Option<String> {
        None
    }
}
