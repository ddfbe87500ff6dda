//! Commits the changes of `apply` and `remove`.

use super::Workspace;
use crate::cli::ChangeOptions;
use crate::diagnostic::{Diagnostic, Result, refuse};
use crate::git::{Commit, Head, Repository, Status};
use crate::model::Subprojects;
use crate::plan::{Action, Operation, Plan, Trailers};
use crate::rules::PROJECT;
use crate::spec::Specs;
use crate::uses;
use std::collections::{BTreeMap, BTreeSet};

/// The result of executing a plan: a status message and the ids of the new commits.
#[derive(Default)]
pub struct Outcome {
    pub message: String,
    pub commit_ids: Vec<String>,
}

pub fn plan_and_commit(
    workspace: &Workspace,
    specs: &Specs,
    operation: Operation,
    options: &ChangeOptions,
    split: bool,
) -> Result<(Plan, Outcome)> {
    let repository = Repository::open(workspace.git.clone())?;
    for subproject in &PROJECT.part {
        let directory = workspace.checkout.get_directory(&subproject.name);
        if directory != workspace.checkout.root && directory.join(".git").exists() {
            let title = format!(
                "{} is a separate git repository, so the change cannot be a single commit",
                directory.display()
            );
            return refuse(title, "use --no-commit, and commit in each repository");
        }
    }
    repository.check_no_operation_in_progress()?;
    let (plan, status) = plan_for_head(workspace, &repository, specs, operation)?;
    if plan.changes.is_empty() {
        return Ok((plan, Outcome::default()));
    }
    uses::check_external_uses(&plan)?;
    let branch = options.branch.clone().unwrap_or_else(|| plan.model.get_branch_name());
    let destination = repository.resolve_target_branch(&branch)?;
    let commits = build_commits(&plan, options.message.as_deref(), split);
    let commit_ids =
        repository.commit_changes(&plan.changes, &status, &commits, &destination, options.author.as_ref())?;
    let format_commit_line = |(id, commit): (&String, &Commit)| {
        format!(
            "Committed {} to {}: {}",
            &id[..10],
            destination.name,
            commit.message.lines().next().unwrap_or_default()
        )
    };
    let message = commit_ids.iter().zip(&commits).map(format_commit_line).collect::<Vec<_>>().join("\n");
    Ok((plan, Outcome { message, commit_ids }))
}

/// A commit must not depend on uncommitted changes, so it is planned against HEAD. The work tree is
/// faster to read than HEAD, and is nearly always identical.
fn plan_for_head(
    workspace: &Workspace,
    repository: &Repository,
    specs: &Specs,
    operation: Operation,
) -> Result<(Plan, Status)> {
    let engine = workspace.create_engine(None);
    let work_tree_plan = Plan::new(&engine, specs, operation, &workspace.history);
    let status = repository.read_status(engine.tree.list_accessed_paths())?;
    let check_status = |plan: Plan, status: Status| {
        let status = if status.has_all_paths(&plan.changes) {
            status
        } else {
            repository.read_status(plan.engine.tree.list_accessed_paths())?
        };
        status.check_local_changes(&plan.changes).map(|()| (plan, status))
    };
    let changed_paths = status.list_changed_paths();
    if changed_paths.is_empty() {
        return check_status(work_tree_plan?, status);
    }
    let head = Box::new(Head { repository: repository.clone(), changed_paths });
    let head_plan = Plan::new(&workspace.create_engine(Some(head)), specs, operation, &workspace.history);
    if status.is_sparse() {
        return check_status(head_plan?, status);
    }
    match (work_tree_plan, head_plan) {
        (_, Ok(plan))
            if !plan.changes.is_empty()
                && status.has_all_paths(&plan.changes)
                && status.check_local_changes(&plan.changes).is_ok() =>
        {
            Ok((plan, status))
        }
        (Ok(mut plan), head_plan) if plan.changes.is_empty() => {
            if !head_plan.is_ok_and(|plan| plan.changes.is_empty()) {
                let problem = Diagnostic::new("the work tree matches the specs, but HEAD does not");
                plan.warnings
                    .push(problem.with_help("the affected files also contain other changes, so commit them with git"));
            }
            Ok((plan, status))
        }
        (work_tree_plan, head_plan) => {
            let (_, status) = check_status(work_tree_plan?, status)?;
            check_status(head_plan?, status)
        }
    }
}

pub fn build_commits<'a>(plan: &'a Plan, message: Option<&str>, split: bool) -> Vec<Commit<'a>> {
    let get_subproject_index = |path: &str| plan.engine.tree.checkout.get_part_index(path);
    let mut groups = BTreeMap::<usize, Vec<&str>>::new();
    for path in plan.changes.keys() {
        groups.entry(if split { get_subproject_index(path) } else { 0 }).or_default().push(path);
    }
    let collect_edits = |paths: &[&str]| paths.iter().flat_map(|path| &plan.changes[*path].edits).collect::<Vec<_>>();
    let mut groups: Vec<_> = groups.into_values().collect();
    // Each commit must build, so a dependency is added before its users and removed after them.
    let first_group_actions: Vec<Action> = collect_edits(&groups[0]).iter().map(|edit| edit.action).collect();
    if first_group_actions.contains(&Action::Delete) && !first_group_actions.contains(&Action::Add) {
        groups.reverse();
    }
    let build_commit = |paths: Vec<&'a str>| {
        let subprojects = match (
            paths.iter().all(|path| get_subproject_index(path) == 0),
            paths.iter().all(|path| get_subproject_index(path) > 0),
        ) {
            (true, _) => Subprojects::Llvm,
            (_, true) => Subprojects::Clang,
            _ => Subprojects::Both,
        };
        let edits = collect_edits(&paths);
        let changed_entries: BTreeSet<_> =
            edits.iter().filter_map(|edit| Some(edit.context.get_origin()?.order)).collect();
        let generate_message = || {
            let adds_files = paths.iter().any(|path| plan.changes[*path].before.is_none());
            let is_addition = adds_files || edits.iter().all(|edit| edit.action == Action::Add);
            plan.model.format_commit_message(subprojects, |origin| changed_entries.contains(&origin.order), is_addition)
        };
        Commit { message: message.map_or_else(generate_message, String::from), paths }
    };
    let mut commits = Vec::from_iter(groups.into_iter().map(build_commit));
    // The digests cover both subprojects, so only the last commit matches them.
    let default_trailers = Trailers::default();
    let trailers = [&plan.trailers].into_iter().chain(std::iter::repeat(&default_trailers));
    for (commit, trailers) in commits.iter_mut().rev().zip(trailers) {
        commit.message = trailers.append_to(&commit.message);
    }
    commits
}
