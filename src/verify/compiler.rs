//! Runs GCC or Clang.

use super::build::Build;
use super::precompile::PrecompiledHeader;
use super::units::TranslationUnit;
use super::{batch, process};
use crate::diagnostic::{Context, Result};
use crate::stamp::{FileStamp, compute_digest, parse_prerequisites};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Only Clang has this flag.
const INSTANTIATION_FLAG: &str = "-fpch-instantiate-templates";

/// The configuration that a compiler reports with `-E -v`.
pub struct CompilerInfo {
    /// A digest of the executable's stamp, its version, and the options from the environment.
    pub identity: u64,
    /// The header search directories other than those of `-I`, including nonexistent ones.
    pub include_directories: Vec<PathBuf>,
}

pub struct CompileResult {
    pub output: process::ProcessOutput,
    /// Every file that the compiler read, if it wrote a dependency file.
    pub inputs: Option<Vec<PathBuf>>,
}

impl CompilerInfo {
    pub fn from_unit(unit: &TranslationUnit) -> Result<Self> {
        let language = if unit.path.ends_with(".c") { "c" } else { "c++" };
        let mut command = Command::new(&unit.arguments[0]);
        command
            .args(&unit.arguments[1..])
            .args(["-E", "-v", "-x", language, "/dev/null"])
            .current_dir(&unit.directory)
            .env("LC_ALL", "C");
        let verbose_output = process::run_command(&mut command, None)?.stderr;
        let lines = verbose_output.lines();
        let missing_directories = lines.clone().filter_map(|line| {
            let quoted_path = line.strip_prefix("ignoring nonexistent directory ")?;
            Some(quoted_path.trim_matches('"'))
        });
        let search_list = lines.skip_while(|line| !line.ends_with("search starts here:"));
        let search_list = search_list.take_while(|&line| line != "End of search list.");
        let directories = search_list.filter_map(|line| line.strip_prefix(' ')).chain(missing_directories);
        Ok(Self {
            identity: compute_digest((&verbose_output, FileStamp::from_path(&unit.arguments[0]))),
            include_directories: directories.map(|directory| unit.directory.join(directory)).collect(),
        })
    }
}

/// Writes `header`.gch, with the flags of `unit`.
pub fn precompile_header(build: &Build, unit: &TranslationUnit, header: &Path) -> Result<CompileResult> {
    let mut command = create_command(build, &[unit]);
    command.args(["-x", if unit.path.ends_with(".c") { "c-header" } else { "c++-header" }]).arg(header);
    command.arg("-o").arg(header.with_added_extension("gch"));
    // Without this, each file would instantiate the templates of the headers again.
    let mut probe = Command::new(&unit.arguments[0]);
    if process::run_command(probe.args([INSTANTIATION_FLAG, "-E", "-xc", "/dev/null"]), None)?.succeeded {
        command.arg(INSTANTIATION_FLAG);
    }
    run_compiler(command, unit, header.parent().expect("the header is in a directory"))
}

fn create_command(build: &Build, units: &[&TranslationUnit]) -> Command {
    let mut arguments = build.get_launcher();
    arguments.extend(units[0].arguments.iter().map(String::as_str));
    let mut command = Command::new(arguments[0]);
    command.args(&arguments[1..]);
    for directory in batch::merge_include_directories(units) {
        command.arg("-I").arg(directory);
    }
    command
        .args(["-Wswitch", "-fdiagnostics-color=never"])
        .current_dir(&units[0].directory)
        // ccache would report a cached success even if a new header shadows an old one.
        .env("CCACHE_DISABLE", "1")
        .env("LC_ALL", "C");
    command
}

/// Compiles `units` as one translation unit, with `-fsyntax-only`.
pub fn check_syntax(
    build: &Build,
    units: &[&TranslationUnit],
    header: Option<&PrecompiledHeader>,
) -> Result<CompileResult> {
    let temp_directory = tempfile::tempdir().with_context("create a temporary directory")?;
    let (mut command, first_unit) = (create_command(build, units), units[0]);
    command.arg("-fsyntax-only").args(header.iter().flat_map(|header| ["-include".as_ref(), header.header.as_path()]));
    if let [unit] = units {
        command.arg(&unit.file);
    } else {
        let file = temp_directory.path().join("shared").with_extension(first_unit.file.extension().unwrap_or_default());
        // Nearly every file of LLVM defines this macro for itself.
        let format_include =
            |unit: &&TranslationUnit| format!("#include \"{}\"\n#undef DEBUG_TYPE\n", unit.file.display());
        std::fs::write(&file, units.iter().map(format_include).collect::<String>())
            .with_context(format_args!("write {}", file.display()))?;
        // The reported errors come from recompiling the files separately.
        command.arg("-Wfatal-errors").arg(file);
    }
    let mut result = run_compiler(command, first_unit, temp_directory.path())?;
    if let Some((inputs, header)) = result.inputs.as_mut().zip(header) {
        inputs.retain(|path| path.parent() != header.header.parent());
        inputs.extend(header.result.inputs.iter().flatten().cloned());
        inputs.sort();
        inputs.dedup();
    }
    Ok(result)
}

/// The inputs of the result do not include the files in `temp_directory`.
fn run_compiler(mut command: Command, unit: &TranslationUnit, temp_directory: &Path) -> Result<CompileResult> {
    let depfile_path = temp_directory.join("inputs.d");
    let output = process::run_command(command.args(["-MD", "-MT", "unit", "-MF"]).arg(&depfile_path), None)?;
    let inputs = std::fs::read_to_string(depfile_path).ok().map(|make_rule| {
        let response_files = unit.arguments.iter().filter_map(|argument| argument.strip_prefix('@'));
        let names = parse_prerequisites(&make_rule).into_iter().chain(response_files.map(String::from));
        let mut seen_paths = HashSet::new();
        names
            .map(|name| unit.directory.join(name))
            .filter(|path| !path.starts_with(temp_directory) && seen_paths.insert(path.clone()))
            .collect()
    });
    Ok(CompileResult { output, inputs })
}
