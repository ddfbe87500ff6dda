//! Checks out a new branch at another commit, and cherry-picks onto it.

use super::Repository;
use crate::diagnostic::{Result, refuse};
use crate::rules::PROJECT;

impl Repository {
    /// The current branch, or else the commit of HEAD.
    pub fn describe_head(&self) -> &str {
        self.branch.as_deref().unwrap_or(&self.head[..10])
    }

    pub fn get_head(&self) -> &str {
        &self.head
    }

    /// `option` is the command-line option that has `revision`.
    pub fn resolve_revision(&self, revision: &str, option: &str) -> Result<String> {
        let title = format!("{option} names `{revision}`, which is not a commit of this repository");
        self.git.resolve_commit(revision).map_or_else(|| refuse(title, "fetch it first, or check its spelling"), Ok)
    }

    /// The nearest merge base with `onto` or with a release, whose own commits the next release lacks.
    /// Only tags count as releases, because a branch of any name may have the user's commits.
    pub fn find_port_base(&self, onto: &str) -> Result<String> {
        let tags = self.list_refs(PROJECT.bases.iter().filter(|pattern| pattern.starts_with("refs/tags/")))?;
        match self.find_merge_base(&Vec::from_iter(tags.iter().map(String::as_str).chain([onto]))) {
            Some(base) => Ok(base),
            None => refuse(
                "HEAD has no common commit with --onto or with a release",
                "name the commit that your branch started from with --base",
            ),
        }
    }

    pub fn check_branch_is_new(&self, name: &str) -> Result<()> {
        match self.git.run_command(&["show-ref", "--verify", &format!("refs/heads/{name}")]) {
            Ok(_) => refuse(format!("the branch {name} exists"), "delete it, or choose another name with --branch"),
            Err(_) => self.resolve_target_branch(name).map(drop),
        }
    }

    /// Untracked files are allowed, because git refuses to overwrite them.
    pub fn check_work_tree_is_clean(&self) -> Result<()> {
        let changes =
            self.git.run_to_string(&["status", "--porcelain", "--untracked-files=no", "--ignore-submodules"])?;
        match changes.lines().next().and_then(|row| row.get(3..)) {
            Some(path) => {
                refuse(format!("the work tree has uncommitted changes, such as in {path}"), "commit or stash them")
            }
            None => Ok(()),
        }
    }

    /// Git would overwrite an ignored file at one of `paths`, and stop halfway at another untracked one.
    pub fn check_paths_are_free(&self, paths: impl Iterator<Item = impl AsRef<str>>) -> Result<()> {
        let present_paths =
            Vec::from_iter(paths.map(|path| self.to_repository_path(path.as_ref())).filter(|path| {
                self.git.directory.join(path).symlink_metadata().is_ok_and(|metadata| !metadata.is_dir())
            }));
        for paths in present_paths.chunks(1000) {
            let arguments = [vec!["ls-files", "--others", "--"], paths.iter().map(String::as_str).collect()].concat();
            if let Some(path) = self.git.run_to_string(&arguments)?.lines().next() {
                return refuse(
                    format!("the new branch would overwrite the untracked file {path}"),
                    "move or delete it",
                );
            }
        }
        Ok(())
    }

    pub fn switch_to_new_branch(&self, name: &str, commit: &str) -> Result<()> {
        let result = self.git.run_command(&["switch", "--no-overwrite-ignore", "--no-track", "--create", name, commit]);
        // A failing post-checkout hook fails the command after the switch.
        match self.git.run_to_string(&["branch", "--show-current"])? == name {
            true => Ok(()),
            false => result.map(drop),
        }
    }

    pub fn cherry_pick(&self, commits: &[&str]) -> Result<()> {
        let command = ["cherry-pick", "--allow-empty", "--keep-redundant-commits", "--allow-empty-message"];
        self.git.run_command(&[&command, commits].concat()).map(drop)
    }

    pub fn list_unmerged_paths(&self) -> Result<String> {
        self.git.run_to_string(&["diff", "--name-only", "--diff-filter=U"])
    }
}
