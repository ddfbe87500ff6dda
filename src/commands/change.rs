//! The `apply` and `remove` commands.

use super::{Workspace, commit, summary};
use crate::cli::ChangeOptions;
use crate::diagnostic::{Diagnostic, Result};
use crate::diff;
use crate::output::{is_color_enabled, print_stdout};
use crate::plan::{Operation, Plan};
use crate::spec::Entry;
use crate::write::{self, Replacement};
use crate::{print_stderr, uses};
use rayon::prelude::*;

pub fn run_change(workspace: &Workspace, options: &ChangeOptions, operation: Operation, split: bool) -> Result<()> {
    let specs = workspace.load_specs(&options.specs)?;
    let root = &workspace.checkout.root;
    let _lock = (!options.dry_run).then(|| write::lock_tree(root)).transpose()?;
    let plan_for_work_tree = || {
        let plan = workspace.create_plan(&specs, operation)?;
        uses::check_external_uses(&plan).map(|()| plan)
    };
    let create_uncommitted_outcome =
        |message: &str| commit::Outcome { message: message.into(), commit_ids: Vec::new() };
    let (plan, outcome) = if options.dry_run {
        let plan = plan_for_work_tree()?;
        print_diff(&plan, options.context)?;
        (plan, create_uncommitted_outcome("Dry run: nothing was written."))
    } else if options.no_commit {
        let plan = plan_for_work_tree()?;
        let replacements = plan.changes.iter().map(|(path, change)| Replacement {
            path: root.join(path),
            before: change.get_bytes_before(),
            after: change.get_bytes_after(),
        });
        write::replace_files(&replacements.collect::<Vec<_>>())?;
        (plan, create_uncommitted_outcome("Nothing was committed."))
    } else {
        commit::plan_and_commit(workspace, &specs, operation, options, split)?
    };
    if !options.dry_run
        && let Err(error) = workspace.history.record_states(&plan.generated_entries, &outcome.commit_ids)
    {
        error.0.iter().for_each(Diagnostic::print_warning);
    }
    plan.warnings.iter().for_each(Diagnostic::print_warning);
    if operation.is_removal() {
        for (entry, origin) in &specs.entries {
            let Entry::Amend(amendment) = entry else {
                continue;
            };
            let diagnostic = Diagnostic::new(format!("the [[amend]] of {} is not reverted", amendment.name))
                .with_location(origin.locate_key("name"));
            diagnostic
                .with_help(
                    "the original text exists only in git history: restore it with `git revert` or `git restore`",
                )
                .print_warning();
        }
        uses::diagnose_remaining_uses(&plan).iter().for_each(Diagnostic::print_warning);
    }
    print_stderr!("{}", summary::format_summary(&plan, &outcome.message, options.verbose));
    // The process exits next, so skip the slow deallocation of `plan`.
    std::mem::forget(plan);
    Ok(())
}

pub fn print_diff(plan: &Plan, context_lines: usize) -> Result<()> {
    let use_color = is_color_enabled();
    let diffs = plan.changes.par_iter().map(|(path, change)| {
        diff::format_unified(path, change.get_bytes_before(), change.get_bytes_after(), context_lines, use_color)
    });
    print_stdout(diffs.collect::<Vec<_>>().concat())
}
