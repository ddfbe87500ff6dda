//! Formats a branch as a review patch that is independent of the user's diff settings.

use super::{Git, Repository};
use crate::diagnostic::{Result, refuse};
use std::collections::BTreeSet;
use std::path::Path;

/// Git's own defaults for each setting that affects the commands below.
const DEFAULT_SETTINGS: [&str; 11] = [
    "core.abbrev=auto",
    "core.attributesFile=/dev/null",
    "core.bigFileThreshold=512m",
    "core.quotePath=true",
    "diff.indentHeuristic=true",
    "diff.renameLimit=1000",
    "diff.suppressBlankEmpty=false",
    "format.from=false",
    "format.numbered=auto",
    "i18n.logOutputEncoding=UTF-8",
    "log.showSignature=false",
];

const MAIL_OPTIONS: &str = "--stdout --no-attach --no-base --no-cc --no-to --no-add-header --no-cover-letter \
    --no-notes --no-relative --no-signature --no-signoff --no-thread --no-color --no-ext-diff --no-textconv -M \
    --diff-algorithm=myers --inter-hunk-context=0 --src-prefix=a/ --dst-prefix=b/ --subject-prefix=PATCH -O/dev/null";

pub struct Base {
    pub commit: String,
    /// How `commit` was selected, for display.
    pub reason: String,
}

impl Repository {
    fn run_with_defaults(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let settings = DEFAULT_SETTINGS.iter().flat_map(|setting| ["-c", setting]);
        self.git.run_command(&settings.chain(arguments.iter().copied()).collect::<Vec<_>>())
    }

    fn read_output_lines(&self, arguments: &[&str]) -> Result<Vec<String>> {
        Ok(String::from_utf8_lossy(&self.run_with_defaults(arguments)?).lines().map(String::from).collect())
    }

    /// Returns the nearest common ancestor of HEAD and any of `revisions`.
    pub(super) fn find_merge_base(&self, revisions: &[&str]) -> Option<String> {
        self.git.run_to_string(&[&["merge-base", "--end-of-options", &self.head], revisions].concat()).ok()
    }

    pub fn resolve_base(&self, revision: &str) -> Result<Base> {
        match self.find_merge_base(&[revision]) {
            Some(commit) => Ok(Base { commit, reason: format!("the merge base with {revision}") }),
            None => refuse(
                format!("`{revision}` is not a commit that shares history with HEAD"),
                "set --base to the branch or commit that this branch is based on",
            ),
        }
    }

    pub(super) fn list_refs<'a>(&self, patterns: impl Iterator<Item = &'a String>) -> Result<Vec<String>> {
        let arguments = ["for-each-ref", "--format=%(refname)"].into_iter().chain(patterns.map(String::as_str));
        self.read_output_lines(&Vec::from_iter(arguments))
    }

    /// `patterns` are the refs that work is usually based on.
    pub fn find_base(&self, patterns: &[String]) -> Result<Base> {
        let branch_ref = self.branch.as_ref().map(|name| format!("refs/heads/{name}"));
        let refs = self.list_refs(patterns.iter())?;
        let refs: Vec<&str> =
            refs.iter().map(String::as_str).filter(|name| Some(*name) != branch_ref.as_deref()).collect();
        if let Some(commit) = self.find_merge_base(&refs) {
            return Ok(Base { commit, reason: "the nearest merge base with a main branch or a release".into() });
        }
        let reflog = branch_ref
            .and_then(|branch_ref| self.read_output_lines(&["rev-list", "--walk-reflogs", &branch_ref, "--"]).ok());
        match reflog.unwrap_or_default().last().and_then(|oldest_commit| self.find_merge_base(&[oldest_commit])) {
            Some(commit) => Ok(Base { commit, reason: "where the branch started".into() }),
            None => refuse("cannot determine the base commit of this branch", "name the base with --base REV"),
        }
    }

    /// Returns one line for each commit in `range`, oldest first.
    pub fn describe_commits(&self, range: &[&str]) -> Result<Vec<String>> {
        self.read_output_lines(&[&["rev-list", "--reverse", "--oneline"], range, &["--"]].concat())
    }

    pub fn run_diff(&self, base: &Base, options: &[&str]) -> Result<Vec<u8>> {
        self.run_with_defaults(&[&["diff-tree", "-r", "-M"], options, &[&base.commit, &self.head]].concat())
    }

    pub fn format_mbox(&self, base: &Base, context_option: &str) -> Result<Vec<u8>> {
        let range = format!("{}..{}", base.commit, self.head);
        if !self.describe_commits(&["--merges", &range])?.is_empty() {
            return refuse(
                "the branch has a merge commit, which the mbox format cannot represent",
                "rebase the branch, or omit --mbox",
            );
        }
        let options = MAIL_OPTIONS.split_whitespace();
        self.run_with_defaults(
            &["format-patch", context_option].into_iter().chain(options).chain([&*range]).collect::<Vec<_>>(),
        )
    }

    /// Returns the files that have a whitespace-only change since `base`.
    pub fn find_whitespace_changes(&self, base: &Base) -> Result<BTreeSet<String>> {
        let diff = self.run_diff(base, &["-p", "-U0"])?;
        let diff = String::from_utf8_lossy(&diff);
        let strip_whitespace = |hunk: &str, prefix| -> Vec<String> {
            let lines = hunk.lines().skip(1).filter_map(|line| line.strip_prefix(prefix));
            lines.map(|line| line.split_whitespace().collect()).collect()
        };
        let has_whitespace_change = |hunk: &str| {
            let (old, new) = (strip_whitespace(hunk, '-'), strip_whitespace(hunk, '+'));
            old.concat() == new.concat() || old.iter().any(|line| !line.is_empty() && new.contains(line))
        };
        let files = diff.split("\ndiff --git ").filter(|file| file.split("\n@@").skip(1).any(has_whitespace_change));
        let get_file_name =
            |file: &str| Some(file.lines().find_map(|line| line.strip_prefix("+++ b/"))?.trim_end().to_owned());
        Ok(files.filter_map(get_file_name).collect())
    }

    /// Whether this repository, or the one that contains `path`, tracks it. `path` is canonical.
    pub fn is_tracked(&self, path: &Path) -> Result<bool> {
        let is_tracked_by = |git: &Git| match path.strip_prefix(&git.directory).map(Path::to_str) {
            Ok(Some(relative_path)) => {
                git.run_command(&["ls-files", "--", relative_path]).map(|output| !output.is_empty())
            }
            _ => Ok(false),
        };
        // Git fails in that directory if it is not inside a repository.
        let enclosing_git = Git::new(path.parent().unwrap_or(path));
        Ok(is_tracked_by(&self.git)? || is_tracked_by(&enclosing_git).unwrap_or(false))
    }

    pub fn list_status_lines(&self) -> Result<Vec<String>> {
        self.read_output_lines(&["status", "--porcelain", "--untracked-files=normal"])
    }
}
