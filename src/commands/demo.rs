//! The `demo` command: runs `apply` on a miniature tree in a new repository.

use super::{Workspace, change, new};
use crate::cli::{ChangeOptions, SpecPaths, TreeOptions};
use crate::diagnostic::{Context, Result, refuse};
use crate::git::Git;
use crate::plan::Operation;
use crate::{print_stderr, spec};
use include_dir::{Dir, include_dir};
use std::{fs, path::Path};

static DEMO_TREE: Dir = include_dir!("$CARGO_MANIFEST_DIR/fixtures/modern");

pub fn run_demo(output_directory: Option<&Path>) -> Result<()> {
    let temporary_directory;
    let root = match output_directory {
        Some(directory) => directory,
        None => {
            temporary_directory = tempfile::tempdir().with_context("create a temporary directory")?;
            temporary_directory.path()
        }
    };
    if root.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return refuse(format!("{} is not empty", root.display()), "pass a new or empty directory");
    }
    let spec_path = root.join(spec::DEFAULT_FILE);
    let extract_tree = || {
        fs::create_dir_all(root)?;
        DEMO_TREE.extract(root)?;
        fs::write(&spec_path, new::render_spec("remote_entry"))
    };
    extract_tree().with_context(format_args!("write to {}", root.display()))?;

    // Isolate git from the user's identity, signing key and hooks.
    let git = Git::new(root).with_env("GIT_CONFIG_GLOBAL", "/dev/null").with_env("GIT_CONFIG_NOSYSTEM", "1");
    let git = ["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"]
        .into_iter()
        .fold(git, |git, name| git.with_env(name, "llvm-attr demo"));
    let git = ["GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"]
        .into_iter()
        .fold(git, |git, name| git.with_env(name, "demo@example.invalid"));
    let git = git.with_env("GIT_DIR", ".git").with_env("GIT_WORK_TREE", ".").with_env("GIT_INDEX_FILE", ".git/index");
    git.run_command(&["init", "--initial-branch=main"])?;
    git.run_command(&["add", "--all", "--force"])?;
    git.run_command(&["commit", "--message=A miniature of llvm-project"])?;

    let tree_options = TreeOptions { tree: Some(root.into()), anchors: None };
    let workspace = Workspace::open(&tree_options, Some(git))?;
    let options = ChangeOptions { specs: SpecPaths { paths: vec![spec_path] }, ..ChangeOptions::default() };
    let operation = Operation::Apply;
    print_stderr!("Applying the spec of `llvm-attr new remote_entry` to a miniature of llvm-project:\n");
    change::print_diff(&workspace.create_plan(&workspace.load_specs(&options.specs)?, operation)?, 2)?;
    print_stderr!("");
    change::run_change(&workspace, &options, operation, false)?;
    match output_directory {
        Some(directory) => {
            print_stderr!("\nThe tree and its spec are in {}. Try `llvm-attr patch` there.", directory.display())
        }
        None => {
            print_stderr!("\nTo keep the tree and experiment with it, run `llvm-attr demo DIR`.")
        }
    }
    Ok(())
}
