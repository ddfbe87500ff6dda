//! Leaves out the commits that generated or removed entries which HEAD no longer has.

use super::entries::GeneratedCode;
use super::{PortRequest, list_generated_ids};
use crate::diagnostic::{Diagnostic, Result, refuse};
use crate::diff::split_lines;
use crate::git::OriginalCommit;
use crate::plan::Plan;
use crate::rules::EntryKind;
use crate::tree::TreePath;
use std::collections::{BTreeSet, HashSet};
use strum::VariantArray;

/// Ignores indentation and a trailing separator, which depend on the neighbors of an entry.
fn collect_lines(text: &[u8]) -> HashSet<&[u8]> {
    let lines = split_lines(text).into_iter().map(<[u8]>::trim_ascii);
    lines.map(|line| line.strip_suffix(b",").unwrap_or(line)).filter(|line| !line.is_empty()).collect()
}

impl PortRequest<'_> {
    /// Returns a warning for each commit that it removes from `commits`.
    pub(super) fn remove_stale_commits(
        &self,
        commits: &mut Vec<OriginalCommit>,
        old_plan: &Plan,
        generated: &GeneratedCode,
    ) -> Result<Vec<Diagnostic>> {
        let stale_ids = self.find_stale_ids(commits.iter().flat_map(list_generated_ids).collect(), old_plan)?;
        let is_stale = |commit: &mut OriginalCommit| {
            let ids = list_generated_ids(commit);
            !ids.is_empty() && ids.is_subset(&stale_ids)
        };
        let build_warning = |commit: OriginalCommit| {
            let (id, names) = (&commit.id[..10], Vec::from_iter(list_generated_ids(&commit)).join(", "));
            match self.find_retained_change(&commit, generated)? {
                Some(path) => refuse(
                    format!(
                        "commit {id} generated or removed {names}, which HEAD lacks, but also has your change to {path}"
                    ),
                    "move that change to a commit of its own, for example with `git rebase -i`",
                ),
                None => Ok(Diagnostic::new(format!(
                    "commit {id} is left out: it generated or removed {names}, which HEAD lacks"
                ))),
            }
        };
        commits.extract_if(.., is_stale).map(build_warning).collect()
    }

    /// Returns those of `ids` that HEAD no longer has. Rejects any that only the specs lack.
    fn find_stale_ids(&self, mut ids: BTreeSet<String>, old_plan: &Plan) -> Result<BTreeSet<String>> {
        ids.retain(|id| old_plan.contexts.iter_entries().all(|context| context.get_name() != id));
        let is_in_head = |id: &&String| {
            id.starts_with(&EntryKind::Amend.format_id(""))
                || EntryKind::VARIANTS.iter().any(|kind| self.engine.has_entry(*kind, id))
        };
        match ids.iter().find(is_in_head) {
            Some(id) => refuse(
                format!("this branch has generated code for {id}, which the specs lack"),
                "pass every spec that was applied; `llvm-attr import` recovers a lost one",
            ),
            None => Ok(ids),
        }
    }

    /// A file in which HEAD still has a change of `commit` that was not generated, as after `git commit --amend`.
    fn find_retained_change(&self, commit: &OriginalCommit, generated: &GeneratedCode) -> Result<Option<TreePath>> {
        for path in self.store.list_changed_paths(&commit.parent, &commit.id)? {
            let [base, head, old, new] =
                [self.base, self.head, &commit.parent, &commit.id].map(|object| self.store.read_file(object, &path));
            let (base, head) = (base?, head?);
            let is_retained = base != head && !generated.has_path(&path) || {
                let texts =
                    [base, generated.delete_all_entries(&path, head), old?, new?].map(Option::unwrap_or_default);
                let [base, own, old, new] = texts.each_ref().map(|text| collect_lines(text));
                let template = collect_lines(generated.get_empty_file(&path).as_bytes());
                new.difference(&old).any(|line| own.contains(line) && !base.contains(line) && !template.contains(line))
            };
            if is_retained {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }
}
