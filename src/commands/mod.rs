//! One module for each command. They resolve options and show results.

mod anchors;
mod audit;
mod change;
mod commit;
mod demo;
mod import;
mod new;
mod patch;
mod plugin;
mod port;
mod summary;
mod try_clang;

pub use try_clang::FAILURE_FLAG;

use crate::cli::{Cli, Command, SpecPaths, TreeOptions};
use crate::diagnostic::{Context, Diagnostic, Error, Result, refuse};
use crate::git::{Git, GitHistory};
use crate::output::print_stdout;
use crate::plan::{Operation, Plan};
use crate::rules::{self, RuleDirectory, Rules};
use crate::spec::{DEFAULT_FILE, SpecFile, Specs};
use crate::template::{self, Engine};
use crate::tree::{Checkout, FileOverlay, Tree};
use clap::CommandFactory;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub fn run_command(cli: Cli) -> Result<()> {
    let open_workspace = || Workspace::open(&cli.tree, None);
    let open_workspace_at = |generated_at: Option<String>| {
        let mut workspace = open_workspace()?;
        if let Some(revision) = generated_at {
            workspace.history.set_generated_at(&revision)?;
        }
        Ok::<_, Error>(workspace)
    };
    // These commands need no tree, but the default spec may be in its root.
    let find_specs = |spec_paths: &SpecPaths| {
        let root = Checkout::discover(cli.tree.tree.as_deref()).map(|checkout| checkout.root);
        resolve_spec_paths(spec_paths, root.ok().as_deref())
    };
    let read_specs = |spec_paths: &SpecPaths| Specs::from_files(&find_specs(spec_paths)?);
    match cli.command {
        Command::New { spelling, output, pass } => new::run_new(&spelling, &output, pass),
        Command::Try(options) => try_clang::run_try(&read_specs(&options.plugin.specs)?, &options),
        Command::Build { options, output, values } => {
            plugin::run_build(&find_specs(&options.specs)?, &options, &values.option_flags, &output)
        }
        Command::Export { specs, lists, output, values } => {
            plugin::run_export(&read_specs(&specs)?, &lists, &values.option_flags, &output)
        }
        Command::Header(specs) => plugin::run_header(&read_specs(&specs)?),
        Command::Apply { options, update, force, generated_at, split } => {
            let operation = if update { Operation::Update { force } } else { Operation::Apply };
            change::run_change(&open_workspace_at(generated_at)?, &options, operation, split)
        }
        Command::Remove { options, force, generated_at } => {
            change::run_change(&open_workspace_at(generated_at)?, &options, Operation::Remove { force }, false)
        }
        Command::Patch(options) => patch::run_patch(cli.tree.tree.as_deref().unwrap_or(".".as_ref()), &options),
        Command::Audit { names, json, verbose } => audit::run_audit(&open_workspace()?, &names, json, verbose),
        Command::Import(options) => import::run_import(&open_workspace()?, &options),
        Command::Port(options) => port::run_port(&open_workspace()?, &options),
        Command::Anchors => anchors::run_anchors(&open_workspace()?),
        Command::Verify(options) => {
            let workspace = open_workspace()?;
            let specs = workspace.load_specs(&options.specs)?;
            crate::verify::verify_tree(
                &workspace.checkout,
                || {
                    let plan = workspace.create_plan(&specs, Operation::Verify)?;
                    plan.warnings.iter().for_each(Diagnostic::print_warning);
                    crate::verify::VerifyInput::new(&plan)
                },
                &options.build,
                options.jobs,
                options.full,
            )
        }
        Command::Demo { folder: directory } => demo::run_demo(directory.as_deref()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "llvm-attr", &mut script);
            print_stdout(script)
        }
        Command::Schema => print_json(&schemars::schema_for!(SpecFile)),
    }
}

fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print_stdout(serde_json::to_string_pretty(value).with_context("write JSON")? + "\n")
}

/// Creates all of `files` or none, and never overwrites. `exists_help` is the help text for the
/// error if a file exists.
fn create_files(files: &[(PathBuf, &[u8])], exists_help: &str) -> Result<()> {
    for (index, (path, bytes)) in files.iter().enumerate() {
        let file = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create_new(path));
        let created_count = index + usize::from(file.is_ok());
        let Err(error) = file.and_then(|mut file| file.write_all(bytes)) else {
            continue;
        };
        files[..created_count].iter().for_each(|(path, _)| drop(fs::remove_file(path)));
        return match error.kind() {
            ErrorKind::AlreadyExists => refuse(format!("{} exists", path.display()), exists_help),
            _ => Err(error).with_context(format_args!("write {}", path.display())),
        };
    }
    Ok(())
}

/// A checkout and the rules that apply to it.
struct Workspace {
    checkout: Checkout,
    rules: Arc<Rules>,
    git: Git,
    history: GitHistory,
}

impl Workspace {
    /// `git` overrides the default git environment, for a repository that is not the user's.
    fn open(options: &TreeOptions, git: Option<Git>) -> Result<Self> {
        let checkout = Checkout::discover(options.tree.as_deref())?;
        let tree_rule_directory =
            Some(checkout.root.join(rules::TREE_RULES_DIRECTORY)).filter(|directory| directory.exists());
        let custom_rules =
            tree_rule_directory.iter().chain(&options.anchors).map(|directory| RuleDirectory::from_path(directory));
        let custom_rules: Vec<_> = custom_rules.collect::<Result<_>>()?;
        let has_custom_rules = !custom_rules.is_empty();
        let rules = Rules::load_with_overlays(custom_rules)?;
        if has_custom_rules {
            template::check_rules(&rules, false)?.iter().for_each(Diagnostic::print_warning);
        }
        let git = git.unwrap_or_else(|| Git::new(&checkout.root));
        Ok(Self { history: GitHistory::new(git.clone()), git, checkout, rules: rules.into() })
    }

    fn create_engine(&self, backing: Option<Box<dyn FileOverlay>>) -> Arc<Engine> {
        Engine::new(self.rules.clone(), Tree::new(self.checkout.clone(), backing))
    }

    /// Plans `operation` against the work tree.
    fn create_plan(&self, specs: &Specs, operation: Operation) -> Result<Plan> {
        Plan::new(&self.create_engine(None), specs, operation, &self.history)
    }

    fn load_specs(&self, spec_paths: &SpecPaths) -> Result<Specs> {
        Specs::from_files(&resolve_spec_paths(spec_paths, Some(&self.checkout.root))?)
    }
}

/// Returns `spec_paths`, or the default spec in the current directory or else in the tree's `root`.
fn resolve_spec_paths(spec_paths: &SpecPaths, root: Option<&Path>) -> Result<Vec<PathBuf>> {
    if let Some(path) = spec_paths.paths.iter().find(|path| matches!(path.try_exists(), Ok(false))) {
        return refuse(
            format!("there is no spec file {}", path.display()),
            "pass the path of a TOML file; `llvm-attr import NAME` writes one for an attribute in the tree",
        );
    }
    if !spec_paths.paths.is_empty() {
        return Ok(spec_paths.paths.clone());
    }
    let directories = [Path::new("")].into_iter().chain(root);
    match directories.map(|directory| directory.join(DEFAULT_FILE)).find(|path| path.exists()) {
        Some(path) => Ok(vec![path]),
        None => {
            let root_suffix = root.map(|root| format!(" or in {}", root.display()));
            refuse(
                format!("there is no {DEFAULT_FILE} in the current directory{}", root_suffix.unwrap_or_default()),
                "pass the path of a spec, or create one with `llvm-attr new SPELLING`",
            )
        }
    }
}
