//! The `port` command.

use super::{Workspace, commit};
use crate::cli::PortOptions;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::git::Repository;
use crate::output::{format_count, print_stdout};
use crate::port::{PortRequest, Step};
use crate::{print_stderr, write};

pub fn run_port(workspace: &Workspace, options: &PortOptions) -> Result<()> {
    let specs = workspace.load_specs(&options.specs)?;
    let _lock = (!options.dry_run).then(|| write::lock_tree(&workspace.checkout.root)).transpose()?;
    let repository = Repository::open(workspace.git.clone())?;
    repository.check_no_operation_in_progress()?;
    repository.check_work_tree_is_clean()?;
    let onto = repository.resolve_revision(&options.onto, "--onto")?;
    let base = match &options.base {
        Some(revision) => repository.resolve_revision(revision, "--base")?,
        None => repository.find_port_base(&onto)?,
    };
    let old_branch = repository.describe_head();
    let release = options.onto.trim().replace(|character: char| !character.is_alphanumeric() && character != '.', "-");
    let branch = options.branch.clone().unwrap_or(format!("{old_branch}-on-{}", release.trim_matches(['-', '.'])));
    repository.check_branch_is_new(&branch)?;

    let (store, engine) = (repository.open_object_store(options.dry_run)?, workspace.create_engine(None));
    let head = repository.get_head();
    let request = PortRequest {
        store: &store,
        engine: &engine,
        history: &workspace.history,
        specs: &specs,
        base: &base,
        head,
        onto: &onto,
    };
    let port = request.compute_port(|plan| commit::build_commits(plan, None, false).remove(0).message)?;
    repository.check_paths_are_free(port.changed_paths.iter())?;
    print_stdout(String::from_iter(port.steps.iter().map(format_step)))?;
    port.warnings.iter().for_each(Diagnostic::print_warning);
    let picks = Vec::from_iter(port.steps.iter().filter_map(|step| step.pick.as_deref()));
    let commit_count = format_count(picks.len(), "commit");
    if options.dry_run {
        let conflict_count = port.steps.iter().flat_map(|step| &step.conflicts).map(|(_, count)| count).sum();
        print_stderr!("Dry run: {branch} would get {commit_count}, with {}.", format_count(conflict_count, "conflict"));
        return Ok(());
    }
    repository.switch_to_new_branch(&branch, &onto)?;
    let generated_picks =
        port.steps.iter().filter(|step| step.original_id.is_empty()).filter_map(|step| step.pick.clone());
    if let Err(error) = workspace.history.record_states(&port.plan.generated_entries, &Vec::from_iter(generated_picks))
    {
        error.0.iter().for_each(Diagnostic::print_warning);
    }
    if let Some(Err(error)) = (!picks.is_empty()).then(|| repository.cherry_pick(&picks)) {
        let help = format!(
            "to continue, edit the files, `git add` them and run `git cherry-pick --continue`\n\
             to abort, run `git cherry-pick --abort; git checkout {old_branch} && git branch -D {branch}`"
        );
        return Err(match repository.list_unmerged_paths()? {
            paths if paths.is_empty() => error.with_summary(format!("the port stopped on {branch}"), &help),
            paths => Error::from(
                Diagnostic::new(format!("the port stopped at a conflict on {branch}")).with_note(paths).with_help(help),
            ),
        });
    }
    print_stderr!("Created {branch} with {commit_count}. {old_branch} is unchanged. Check it with `llvm-attr verify`.");
    Ok(())
}

fn format_step(step: &Step) -> String {
    let action = match (&step.pick, step.original_id.get(..10)) {
        (None, id) => format!("omit {}", id.unwrap_or_default()),
        (Some(_), Some(id)) => format!("pick {id}"),
        (Some(_), None) => format!("{:15}", "new"),
    };
    let conflicts =
        step.conflicts.iter().map(|(path, count)| format!("  {} in {path}\n", format_count(*count, "conflict")));
    format!("{action} {}\n{}", step.subject, String::from_iter(conflicts))
}
