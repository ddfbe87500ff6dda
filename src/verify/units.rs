//! Reads the compile command of each file of the tree from the compilation database.

use super::build::{Build, COMPILE_COMMANDS_FILE, read_text};
use crate::diagnostic::{Context, Result, refuse};
use crate::rules::PROJECT;
use crate::tree::{Checkout, TreePath};
use rayon::prelude::*;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::PathBuf;

pub struct CompilationDatabase<'a> {
    build: &'a Build,
    checkout: &'a Checkout,
    commands: BTreeMap<TreePath, CompileCommand>,
    is_unity: bool,
}

#[derive(Clone, Hash)]
pub struct TranslationUnit {
    pub path: TreePath,
    pub file: PathBuf,
    pub directory: PathBuf,
    /// The compiler and its options, except `-I` and the input and output file arguments.
    pub arguments: Vec<String>,
    /// The directories of the `-I` options.
    pub include_directories: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct CompileCommand {
    directory: PathBuf,
    file: PathBuf,
    command: String,
}

impl<'a> CompilationDatabase<'a> {
    pub fn from_build(build: &'a Build, checkout: &'a Checkout) -> Result<Self> {
        let build_directory = build.directory.display();
        let text = read_text(&build.directory.join(COMPILE_COMMANDS_FILE)).map_err(|error| {
            error.with_summary(
                format!("{build_directory} has no {COMPILE_COMMANDS_FILE}"),
                &format!("run `cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON {build_directory}`"),
            )
        })?;
        let commands: Vec<CompileCommand> =
            serde_json::from_str(&text).with_context(format_args!("read {COMPILE_COMMANDS_FILE}"))?;
        let is_unity = commands.iter().any(|command| command.file.to_string_lossy().contains(".dir/Unity/unity_"));
        let key_by_tree_path = |command: CompileCommand| {
            let file = command.directory.join(&command.file).canonicalize().ok()?;
            let path = file.strip_prefix(&checkout.root).ok()?.to_str()?;
            (!file.starts_with(&build.directory)).then(|| (path.into(), command))
        };
        Ok(Self {
            build,
            checkout,
            // Of two commands for a file, the first is kept.
            commands: commands.into_par_iter().rev().filter_map(key_by_tree_path).collect(),
            is_unity,
        })
    }

    pub fn iter_paths(&self) -> impl Iterator<Item = &TreePath> {
        self.commands.keys()
    }

    pub fn has_unit(&self, path: &str) -> bool {
        self.commands.contains_key(path)
    }

    /// Whether `path` belongs to a back end or a tool of which the build compiles no file.
    pub fn is_in_omitted_component(&self, path: &str) -> bool {
        let is_omitted = |directory: &String| {
            let parent = format!("{}/", self.checkout.to_tree_path(directory));
            let component = format!("{parent}{}/", path.strip_prefix(&parent)?.split_once('/')?.0);
            Some(!self.iter_paths().any(|unit_path| unit_path.starts_with(&component)))
        };
        !self.is_unity && PROJECT.verify.optional_components.iter().find_map(is_omitted) == Some(true)
    }

    pub fn get_unit(&self, path: &str) -> Result<TranslationUnit> {
        let Some(command) = self.commands.get(path) else {
            return self.refuse_missing_unit(path);
        };
        let arguments = shlex::split(&command.command).unwrap_or_default();
        let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
        let arguments = arguments.strip_prefix(&*self.build.get_launcher()).unwrap_or(&arguments);
        let mut unit = TranslationUnit {
            path: path.into(),
            file: self.checkout.root.join(path),
            directory: command.directory.clone(),
            arguments: Vec::new(),
            include_directories: Vec::new(),
        };
        unit.parse_arguments(arguments);
        if unit.arguments.is_empty() {
            return Err("it is empty, or a quote is not closed")
                .with_context(format_args!("read the command for {path}"));
        }
        Ok(unit)
    }

    fn refuse_missing_unit<T>(&self, path: &str) -> Result<T> {
        let build_directory = self.build.directory.display();
        if self.is_unity {
            return refuse(
                format!("{build_directory} is a unity build, so it has no command for {path}"),
                format!("use another build directory, or run `cmake -DCMAKE_UNITY_BUILD=OFF {build_directory}`"),
            );
        }
        let part_index = self.checkout.get_part_index(path);
        let part = &PROJECT.part[part_index];
        if self.iter_paths().any(|other_path| self.checkout.get_part_index(other_path) == part_index) {
            return refuse(
                format!("{build_directory} has no compile command for {path}"),
                format!("add the file to its CMakeLists.txt, or enable its target: cmake {build_directory}"),
            );
        }
        refuse(
            format!("{build_directory} does not build {}, so it has no compile command for {path}", part.title),
            format!("enable the project: cmake {} {build_directory}", part.enable),
        )
    }
}

impl TranslationUnit {
    /// Omits the precompiled header, which may be stale, and the options that suppress warnings
    /// or promote them to errors.
    fn parse_arguments(&mut self, mut arguments: &[&str]) {
        loop {
            arguments = match arguments {
                ["-Xclang", "-include-pch" | "-include", "-Xclang", file, remaining @ ..]
                | ["-include" | "-include-pch", file, remaining @ ..]
                    if file.contains("cmake_pch.") =>
                {
                    remaining
                }
                ["-c" | "-o" | "-MF" | "-MT", _, remaining @ ..] | ["-MD" | "-MMD" | "-w", remaining @ ..] => remaining,
                ["-I", directory, remaining @ ..] => {
                    self.add_include_directory(directory);
                    remaining
                }
                [argument, remaining @ ..] => {
                    match argument.strip_prefix("-I") {
                        Some(directory) => self.add_include_directory(directory),
                        None if argument.starts_with("-Werror") => {}
                        None => self.arguments.push(argument.to_string()),
                    }
                    remaining
                }
                [] => return,
            };
        }
    }

    fn add_include_directory(&mut self, directory: &str) {
        let directory = self.directory.join(directory);
        self.include_directories.push(directory.canonicalize().unwrap_or(directory));
    }
}
