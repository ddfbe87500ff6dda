//! The data that `verify` needs from the specs. No other module of `verify` uses a plan or a rule.

use crate::diagnostic::{Diagnostic, Error, Location, Result};
use crate::model;
use crate::plan::Plan;
use crate::text::Pattern;
use crate::tree::{Checkout, TreePath};
use crate::uses::MatchMode;
pub use crate::uses::MentionMatcher;
use std::collections::BTreeSet;
use std::{ops::RangeInclusive, path::Path};

pub struct VerifyInput {
    pub checkout: Checkout,
    /// The generated entries, except those in tests.
    pub entries: Vec<GeneratedEntry>,
    /// Files that compile TableGen's output for the generated records. They may contain no entry.
    pub instantiating_files: BTreeSet<TreePath>,
    /// The generated tests, and the existing ones that the specs changed.
    pub tests: BTreeSet<TreePath>,
    pub generated_tests: BTreeSet<TreePath>,
    pub has_docs: bool,
    /// Matches a warning that mentions a generated name.
    pub warning_pattern: Pattern,
    pub mentions: MentionMatcher,
    pub blocks: Vec<UserCodeBlock>,
}

pub struct GeneratedEntry {
    pub path: TreePath,
    /// 1-based line numbers.
    pub lines: RangeInclusive<usize>,
    pub rule: String,
    /// Whether the user has edited the entry.
    pub is_edited: bool,
    pub is_whole_file: bool,
}

/// User-written C++, in a spec or as a pass's `source`.
pub struct UserCodeBlock {
    pub text: String,
    /// The TOML string, with its quotes, or the whole file.
    pub location: Location,
}

impl VerifyInput {
    /// Fails if `plan` has changes, which means that the specs are not fully applied.
    pub fn new(plan: &Plan) -> Result<Self> {
        let engine = &plan.engine;
        if !plan.changes.is_empty() {
            let files: Vec<&str> = plan.changes.keys().map(String::as_str).collect();
            return Err(Diagnostic::new("the specs are not fully applied to the tree")
                .with_note(format!("edits are missing in:\n{}", files.join("\n")))
                .with_help("run `llvm-attr apply` first")
                .into());
        }
        let (rules, model) = (&engine.rules, &plan.model);
        let is_test = |path: &TreePath| {
            let tests = rules.new_files.iter().filter(|file| file.is_test);
            let mut directories = tests.map(|test| &test.folder);
            directories.any(|directory| Path::new(path).starts_with(engine.tree.checkout.to_tree_path(directory)))
        };
        let (mut tests, instantiating_files): (BTreeSet<_>, _) = list_extra_files(plan)?.into_iter().partition(is_test);
        let (test_entries, entries): (Vec<_>, Vec<_>) =
            plan.unchanged_entries.iter().partition(|entry| is_test(&entry.path));
        tests.extend(test_entries.iter().map(|entry| entry.path.clone()));
        let generated_tests = test_entries.into_iter().filter(|entry| entry.is_whole_file);
        let entries = entries.into_iter().map(|entry| GeneratedEntry {
            path: entry.path.clone(),
            lines: entry.lines.clone(),
            rule: entry.rule.clone(),
            is_edited: entry.is_edited,
            is_whole_file: entry.is_whole_file,
        });
        let blocks = model.entries.iter().flat_map(model::Entry::list_user_code);
        Ok(Self {
            checkout: engine.tree.checkout.clone(),
            entries: entries.collect(),
            instantiating_files,
            tests,
            generated_tests: generated_tests.map(|entry| entry.path.clone()).collect(),
            has_docs: model.entries.iter().any(model::Entry::has_docs),
            warning_pattern: model.build_warning_pattern().into(),
            mentions: MentionMatcher::new(&model.list_attributes(), MatchMode::AsKey),
            blocks: blocks.map(|(text, location)| UserCodeBlock { text: text.into(), location }).collect(),
        })
    }
}

/// The files that the applicable `[[verify]]` rules list and that exist in the tree.
fn list_extra_files(plan: &Plan) -> Result<Vec<TreePath>> {
    let (tree, mut paths) = (&plan.engine.tree, Vec::new());
    for rule in &plan.engine.rules.verify_rules {
        let condition_results =
            plan.contexts.get_by_kind(rule.entry_kind).iter().map(|context| context.evaluate_condition(&rule.when));
        if condition_results.collect::<Result<Vec<_>>>()?.contains(&true) {
            for path in rule.files.iter().filter(|path| tree.checkout.get_directory(path).is_file()) {
                paths.push(tree.resolve_path(path)?);
            }
        }
    }
    Error::fail_if_any(plan.engine.collect_unresolved_fact_errors()).map(|()| paths)
}
