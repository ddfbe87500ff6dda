//! Applies each `EditKind` to each generated entry, and checks that no command loses the edit.

use crate::support::*;
use crate::user_edits::{amend_commit, delete_ledger};
use llvm_attr::git::{Git, GitHistory};
use llvm_attr::plan::{Operation, UnchangedEntry};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rayon::prelude::*;
use std::fs;

const MARKER: &str = "userEdit";
const MORE_ENTRIES: &str = "
[[amend]]
name = 'Cold'
doc = \"Is seldom called.\\n\\nIs optimized for size.\"
aliases = ['seldom']

[[pass]]
name = 'first'
reads = ['enclave']

[[pass]]
name = 'last'
stage = 'machine'
reads = ['enclave']
";

#[derive(Clone, Copy, Debug)]
enum EditKind {
    Insert,
    Change,
    Delete,
}

#[derive(Clone, Copy, Debug)]
enum CommitKind {
    Uncommitted,
    Committed,
    Amended,
    Squashed,
}

#[derive(Debug)]
struct SweepCase {
    path: String,
    line_index: usize,
    edit_kind: EditKind,
    commit_kind: CommitKind,
    has_ledger: bool,
}

fn build_spec() -> String {
    ["vocabulary", "own-code"].map(|name| fs::read_to_string(get_spec_path(name)).unwrap()).concat() + MORE_ENTRIES
}

/// Returns every combination of edit, commit and ledger for each entry, on a line `rng` selects.
fn list_cases(entries: &[UnchangedEntry], rng: &mut TestRng) -> Vec<SweepCase> {
    use {CommitKind::*, EditKind::*};
    let mut cases = Vec::new();
    for entry in entries {
        for edit_kind in [Insert, Change, Delete] {
            for commit_kind in [Uncommitted, Committed, Amended, Squashed] {
                cases.extend([true, false].map(|has_ledger| SweepCase {
                    path: entry.path.clone(),
                    line_index: rng.random_range(entry.lines.clone()) - 1,
                    edit_kind,
                    commit_kind,
                    has_ledger,
                }));
            }
        }
    }
    cases
}

impl SweepCase {
    /// Returns the edited line, which must be preserved, or must not be restored if it was deleted.
    fn apply_edit(&self, tree: &Tree) -> String {
        let mut lines = Vec::from_iter(tree.read_file(&self.path).lines().map(String::from));
        let index = (0..=self.line_index).rfind(|&index| !lines[index].trim().is_empty()).unwrap();
        let line = match self.edit_kind {
            EditKind::Insert => lines.insert_mut(index + 1, format!("    {MARKER}(D);")).clone(),
            EditKind::Change => {
                let end = lines[index].rfind(char::is_alphanumeric).map_or(0, |offset| offset + 1);
                lines[index].insert_str(end, MARKER);
                lines[index].clone()
            }
            EditKind::Delete => lines.remove(index),
        };
        tree.write_file(&self.path, lines.join("\n") + "\n");
        match self.commit_kind {
            CommitKind::Uncommitted => {}
            CommitKind::Committed => tree.commit_all("Mine"),
            CommitKind::Amended => amend_commit(tree),
            CommitKind::Squashed => {
                tree.run_git(&["reset", "--soft", "main"]);
                tree.commit_all("Squashed");
            }
        }
        if !self.has_ledger {
            delete_ledger(tree);
        }
        line
    }

    /// Returns, for each command that was not rejected, a description of the edit if it was lost.
    fn check_commands(&self, template: &Tree, spec: &str) -> Vec<Option<String>> {
        let tree = Tree::empty();
        CommandOutput::from_command(tree.build_command("cp").arg("-a").arg(template.root.join(".")).arg("."))
            .assert_success();
        let line = self.apply_edit(&tree);
        let count_lines = |text: &str| text.lines().filter(|candidate| *candidate == line).count();
        let count_before = count_lines(&tree.read_file(&self.path));
        let changed_spec = spec
            .replace("Runs inside", "Executes inside")
            .replace("Is seldom", "Is rarely")
            .replace("min = 1", "min = 2");
        let commands = [
            (Operation::Apply, spec),
            (Operation::Update { force: false }, spec),
            (Operation::Update { force: false }, &changed_spec),
            (Operation::Remove { force: false }, spec),
        ];
        let history = GitHistory::new(Git::new(&tree.root));
        let plans = commands.iter().enumerate().filter_map(|(index, (operation, spec))| {
            Some((index, tree.build_plan_with_history(spec, *operation, &history).ok()?))
        });
        let check_plan = |(index, plan): (usize, llvm_attr::plan::Plan)| {
            let change = plan.changes.get(&self.path)?;
            let after = String::from_utf8_lossy(change.get_bytes_after().unwrap_or_default());
            let is_kept = match self.edit_kind {
                EditKind::Insert | EditKind::Change => after.contains(MARKER),
                EditKind::Delete => count_lines(&after) <= count_before,
            };
            (!is_kept).then(|| format!("command {index} loses `{line}`: {self:?}"))
        };
        plans.map(check_plan).collect()
    }
}

/// `case_limit` selects a seeded sample.
fn run_sweep(case_limit: usize) {
    let (template, spec) = (Tree::new_repository(), build_spec());
    template.run_with_spec(&["apply"], &spec).assert_success();
    let history = GitHistory::new(Git::new(&template.root));
    let entries = template.build_plan_with_history(&spec, Operation::Apply, &history).unwrap().unchanged_entries;
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &get_fuzz_setting("FUZZ_SEED").to_le_bytes().repeat(8));
    let mut cases = list_cases(&entries, &mut rng);
    cases.sort_by_cached_key(|_| rng.random::<u64>());
    cases.truncate(case_limit);
    let check_case = |case: &SweepCase| case.check_commands(&template, &spec);
    let results = Vec::from_par_iter(
        cases.par_chunks(cases.len().div_ceil(2)).flat_map_iter(|cases| cases.iter().flat_map(check_case)),
    );
    let accepted_count = results.len();
    assert_eq!(Vec::from_iter(results.into_iter().flatten()), Vec::<String>::new());
    println!("{} entries, {} cases, {accepted_count} commands accepted", entries.len(), cases.len());
    assert!(accepted_count > 2 * cases.len(), "most commands must be accepted and keep the edit");
}

#[test]
fn a_sample_of_edits_is_kept_or_rejected() {
    run_sweep(24 * get_fuzz_setting("FUZZ_FACTOR") as usize);
}

#[test]
#[ignore = "takes many minutes; run it with --release"]
fn every_edit_of_every_entry_is_kept_or_rejected() {
    run_sweep(usize::MAX);
}
