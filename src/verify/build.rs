//! A CMake build directory: its cache settings, its generated files and its build tool.

use super::{process, store};
use crate::diagnostic::{Context, Diagnostic, Result, refuse};
use crate::rules::PROJECT;
use crate::stamp::FileTimestamp;
use crate::tree::Checkout;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const CMAKE_CACHE_FILE: &str = "CMakeCache.txt";
pub const COMPILE_COMMANDS_FILE: &str = "compile_commands.json";

pub struct Build {
    pub directory: PathBuf,
    pub job_count: usize,
    generator: Generator,
    cache: HashMap<String, String>,
}

enum Generator {
    Ninja,
    Make,
}

/// Maps each generated file to the target that builds it.
pub type GeneratedFiles = HashMap<PathBuf, String>;

pub fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(format_args!("read {}", path.display()))?;
    Ok(String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()))
}

impl Build {
    pub fn open(directory: &Path, checkout: &Checkout, job_count: usize) -> Result<Self> {
        let source_directory = checkout.get_directory(&PROJECT.part[0].name);
        let options: Vec<&str> = PROJECT.part.iter().map(|part| &*part.enable).collect();
        let help = format!(
            "pass this tree's build directory to --build, or create one: cmake -S {} -B DIR{}",
            source_directory.display(),
            options.join(" ")
        );
        let (Ok(directory), Ok(cache)) = (directory.canonicalize(), read_text(&directory.join(CMAKE_CACHE_FILE)))
        else {
            return refuse(format!("{} is not a CMake build directory", directory.display()), help);
        };
        let parse_setting = |line: &str| {
            let (name_and_type, value) = line.split_once('=')?;
            Some((name_and_type.split_once(':')?.0.to_owned(), value.to_owned()))
        };
        let cache: HashMap<_, _> = cache.lines().filter_map(parse_setting).collect();
        let get_setting = |name: &str| cache.get(name).map_or("", String::as_str);
        let home_directory = get_setting("CMAKE_HOME_DIRECTORY");
        if !Path::new(home_directory)
            .canonicalize()
            .is_ok_and(|home_directory| home_directory.starts_with(&checkout.root))
        {
            return refuse(format!("{} belongs to another tree, {home_directory}", directory.display()), help);
        }
        let generator = match get_setting("CMAKE_GENERATOR") {
            "Ninja" => Generator::Ninja,
            "Unix Makefiles" => Generator::Make,
            generator_name => {
                return refuse(
                    format!("the generator `{generator_name}` is not supported"),
                    "use a Ninja or Unix Makefiles build directory",
                );
            }
        };
        Ok(Self { directory, job_count, generator, cache })
    }

    fn get_setting(&self, name: &str) -> &str {
        self.cache.get(name).map_or("", String::as_str)
    }

    pub fn get_launcher(&self) -> Vec<&str> {
        let arguments = self.get_setting("CMAKE_CXX_COMPILER_LAUNCHER").split(';');
        arguments.filter(|argument| !argument.is_empty()).collect()
    }

    /// The files that CMake settings refer to, such as the compiler and an external TableGen.
    pub fn list_external_programs(&self) -> Vec<PathBuf> {
        let list_items = self.cache.values().flat_map(|value| value.split(';'));
        let paths = list_items.map(PathBuf::from);
        paths.filter(|path| path.is_absolute() && !path.starts_with(&self.directory) && path.is_file()).collect()
    }

    /// The files that change when CMake reruns and produces a different configuration.
    pub fn list_cmake_outputs(&self) -> Vec<PathBuf> {
        let build_file = match self.generator {
            Generator::Ninja => "build.ninja",
            Generator::Make => "CMakeFiles/Makefile.cmake",
        };
        [CMAKE_CACHE_FILE, COMPILE_COMMANDS_FILE, build_file].map(|name| self.directory.join(name)).into()
    }

    pub fn get_current_timestamp(&self) -> Result<FileTimestamp> {
        let directory = store::get_cache_directory(self);
        fs::create_dir_all(&directory).with_context(format_args!("create {}", directory.display()))?;
        FileTimestamp::now(&directory)
    }

    pub fn list_generated_files(&self) -> Result<GeneratedFiles> {
        match self.generator {
            Generator::Ninja => self.list_ninja_outputs(),
            Generator::Make => self.list_make_outputs(),
        }
    }

    /// Ninja builds any single file by its name.
    fn list_ninja_outputs(&self) -> Result<GeneratedFiles> {
        let text = read_text(&self.directory.join("build.ninja"))?;
        let outputs =
            text.lines().filter_map(|line| Some(line.strip_prefix("build ")?.split_once(": CUSTOM_COMMAND")?.0));
        let names = outputs.flat_map(|outputs| outputs.split(' ').take_while(|&token| token != "|"));
        Ok(names.map(|name| (self.directory.join(name), name.into())).collect())
    }

    /// Make builds only named targets, so each file maps to the smallest target that outputs it.
    fn list_make_outputs(&self) -> Result<GeneratedFiles> {
        let mut targets = Vec::new();
        for target_directory in
            read_text(&self.directory.join("CMakeFiles/TargetDirectories.txt"))?.lines().map(Path::new)
        {
            let Ok(rules) = read_text(&target_directory.join("build.make")) else {
                continue;
            };
            let name = target_directory.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let outputs =
                rules.lines().filter(|line| !line.starts_with(['\t', '#'])).filter_map(|line| line.split_once(':'));
            let outputs: BTreeSet<PathBuf> = outputs.map(|(output, _)| self.directory.join(output)).collect();
            targets.push((outputs, name));
        }
        targets.sort_by_key(|(outputs, _)| std::cmp::Reverse(outputs.len()));
        Ok(targets
            .into_iter()
            .flat_map(|(outputs, name)| outputs.into_iter().map(move |output| (output, name.clone())))
            .collect())
    }

    /// CMake reruns first if necessary, even if `targets` is empty.
    pub fn build_targets(&self, targets: &BTreeSet<String>) -> Result<()> {
        let regenerate_target = match self.generator {
            Generator::Ninja => "build.ninja",
            Generator::Make => "cmake_check_build_system",
        };
        let mut command = Command::new(self.get_setting("CMAKE_MAKE_PROGRAM"));
        command
            .current_dir(&self.directory)
            .arg(format!("-j{}", self.job_count))
            .args(targets.is_empty().then_some(regenerate_target))
            .args(targets);
        let output = process::run_command(&mut command, Some("building"))?;
        if output.succeeded {
            return Ok(());
        }
        let lines = output.stdout.lines().chain(output.stderr.lines());
        let lines: Vec<_> = lines.filter(|line| !line.starts_with('[')).collect();
        // Skip the command lines and the output of other steps that precede the first error.
        let is_error = |line: &&str| line.contains("error: ") || line.starts_with("CMake Error");
        let messages = &lines[lines.iter().position(is_error).unwrap_or(0)..];
        Err(Diagnostic::new(format!("the build in {} failed", self.directory.display()))
            .with_note(messages.join("\n"))
            .into())
    }

    /// Finds a program that runs during the build: the path in the CMake setting `setting_name`,
    /// or else `name` in the build directory, which is built if it is missing.
    pub fn find_host_program(&self, name: &str, setting_name: &str) -> Result<PathBuf> {
        let built_path = self.directory.join("bin").join(name);
        let configured_path = Some(PathBuf::from(self.get_setting(setting_name))).filter(|path| path.is_absolute());
        let existing_path = configured_path
            .into_iter()
            .chain([self.directory.join("NATIVE/bin").join(name), built_path.clone()])
            .find(|path| path.is_file());
        existing_path.map_or_else(|| self.build_targets(&[name.into()].into()).map(|()| built_path), Ok)
    }
}
