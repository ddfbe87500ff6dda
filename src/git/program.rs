//! Runs the `git` program.

use super::run_concurrently;
use crate::diagnostic::{Context, Diagnostic, Result};
use std::env;
use std::io::Write;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

/// Environment variables that would change pathspec matching or the diff format.
const REMOVED_VARIABLES: [&str; 4] =
    ["GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_DIFF_OPTS"];

/// Environment variables that locate a repository, relative to git's working directory.
const REPOSITORY_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR"];

/// Environment variables that locate the index and objects, relative to the top-level directory.
const STORAGE_VARIABLES: [&str; 3] = ["GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"];

/// The working directory and environment in which to run the `git` program.
#[derive(Clone)]
pub struct Git {
    pub(super) directory: PathBuf,
    environment: Vec<(&'static str, String)>,
}

impl Git {
    pub fn new(directory: &Path) -> Self {
        Self { directory: directory.into(), environment: Vec::new() }
    }

    pub fn with_env(mut self, variable: &'static str, value: &str) -> Self {
        self.environment.push((variable, value.into()));
        self
    }

    pub fn run_command(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        self.run_with_input(arguments, b"")
    }

    pub(super) fn run_to_string(&self, arguments: &[&str]) -> Result<String> {
        self.run_with_input_to_string(arguments, b"")
    }

    pub(super) fn run_with_input_to_string(&self, arguments: &[&str], input: &[u8]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run_with_input(arguments, input)?).trim_end_matches('\n').into())
    }

    /// The id of the commit that the user's `revision` names.
    pub(super) fn resolve_commit(&self, revision: &str) -> Option<String> {
        let commit = format!("{}^{{commit}}", revision.trim());
        self.run_to_string(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]).ok()
    }

    pub(super) fn build_command(&self) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.directory);
        command.args(["--literal-pathspecs", "--no-optional-locks"]);
        command.args(["-c", "core.safecrlf=false"]);
        for variable in REMOVED_VARIABLES {
            command.env_remove(variable);
        }
        if self.environment.iter().any(|(name, _)| *name == "GIT_DIR") {
            // The user's environment variables describe a different repository.
            for variable in REPOSITORY_VARIABLES.into_iter().chain(STORAGE_VARIABLES) {
                command.env_remove(variable);
            }
        } else {
            // The values are relative to the user's working directory, not to `self.directory`.
            let to_absolute_variable = |name| Some((name, path::absolute(env::var_os(name)?).ok()?));
            command.envs(REPOSITORY_VARIABLES.into_iter().filter_map(to_absolute_variable));
        }
        command.envs(self.environment.iter().cloned());
        command
    }

    pub(super) fn run_with_input(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut child = self
            .build_command()
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .with_context("run git")?;
        let stdin = child.stdin.take();
        // Git may write output before it has read all of `input`. If it exits early, its exit
        // status gives the cause.
        let (_, output) =
            run_concurrently(|| stdin.map(|mut stdin| stdin.write_all(input)), || child.wait_with_output());
        let output = output.with_context("run git")?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let subcommand =
            arguments.iter().find(|argument| !argument.starts_with('-') && !argument.contains('=')).unwrap_or(&"");
        let diagnostic = Diagnostic::new(format!("`git {subcommand}` failed ({})", output.status));
        Err(diagnostic.with_note(String::from_utf8_lossy(&output.stderr).trim()).into())
    }
}
