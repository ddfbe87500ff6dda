//! Validates the target branch of the commits, and moves HEAD to it.

use super::Repository;
use crate::diagnostic::{Result, refuse};

/// The branch on which the commits are created.
pub struct TargetBranch {
    pub name: String,
    is_new: bool,
}

impl Repository {
    pub fn resolve_target_branch(&self, name: &str) -> Result<TargetBranch> {
        let is_new = self.branch.as_deref() != Some(name);
        if is_new
            && !self
                .git
                .run_to_string(&["check-ref-format", "--branch", name])
                .is_ok_and(|normalized_name| normalized_name == name)
        {
            return refuse(format!("`{name}` is not a valid branch name"), "choose another name with --branch");
        }
        if is_new && self.git.run_command(&["show-ref", "--verify", &format!("refs/heads/{name}")]).is_ok() {
            let help = format!("`git switch {name}` and run this again, or choose another name with --branch");
            return refuse(format!("the branch {name} exists and is not checked out"), help);
        }
        Ok(TargetBranch { name: name.into(), is_new })
    }

    /// Writes the same reflog entries as `git switch -c` and `git commit`.
    pub(super) fn move_head(&self, target_branch: &TargetBranch, commit: &str, subject: &str) -> Result<()> {
        let Self { git, head, branch, .. } = self;
        let ref_name = format!("refs/heads/{}", target_branch.name);
        let advance_branch =
            || git.run_command(&["update-ref", "-m", &format!("commit: {subject}"), &ref_name, commit, head]).map(drop);
        if !target_branch.is_new {
            return advance_branch();
        }
        git.run_command(&["update-ref", "--create-reflog", "-m", "branch: Created from HEAD", &ref_name, head, ""])?;
        let reflog_message =
            format!("checkout: moving from {} to {}", branch.as_ref().unwrap_or(head), target_branch.name);
        let result = advance_branch()
            .and_then(|()| git.run_command(&["symbolic-ref", "-m", &reflog_message, "HEAD", &ref_name]).map(drop));
        if result.is_err() {
            let _ = git.run_command(&["update-ref", "-d", &ref_name]);
        }
        result
    }
}
