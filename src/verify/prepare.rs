//! Selects the files to compile, and builds the generated headers that they include.

use super::branch::Branch;
use super::build::{Build, GeneratedFiles};
use super::coverage::HistoryCoverage;
use super::includes::IncludeScanner;
use super::input::VerifyInput;
use super::run_cache::WatchedPaths;
use super::select::{CompileTask, Selection, TaskSelector};
use super::source_tree::{SourceTree, is_header, is_source};
use super::units::CompilationDatabase;
use crate::diagnostic::Result;
use crate::stamp::FileStamp;
use crate::tree::TreePath;
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::path::PathBuf;

pub struct Preparation {
    pub selection: Selection,
    pub history: HistoryCoverage,
    pub generated_files: GeneratedFiles,
    /// The files that the other fields depend on.
    pub watched_paths: Vec<WatchedPaths>,
}

/// The state of the source tree, which is independent of the build configuration.
struct SourceState<'a> {
    input: &'a VerifyInput,
    branch: Option<&'a Branch>,
    code_files: BTreeSet<TreePath>,
    mentioning_files: BTreeSet<TreePath>,
    uncommitted_files: Vec<TreePath>,
}

/// Reopens `build` if CMake regenerates it during this call.
pub fn prepare_build(input: &VerifyInput, branch: Option<&Branch>, build: &mut Build) -> Result<Preparation> {
    let start_timestamp = build.get_current_timestamp()?;
    let scan_tree = || {
        let source_tree = SourceTree::from_checkout(&input.checkout);
        let code_paths: Vec<_> = source_tree.code_files.iter().map(String::as_str).collect();
        (input.mentions.filter_paths(&input.checkout.root, &code_paths), source_tree)
    };
    let ((mentioning_files, SourceTree { paths, code_files }), uncommitted_files) =
        rayon::join(scan_tree, || branch.map(Branch::list_uncommitted_files).transpose());
    let source_state = SourceState {
        input,
        branch,
        code_files,
        mentioning_files,
        uncommitted_files: uncommitted_files?.unwrap_or_default(),
    };
    // Starting the build tool is slow, so there is no prior check of whether CMake must rerun.
    let mut preparation = source_state.select_and_generate(build);
    if preparation.is_err() {
        build.build_targets(&BTreeSet::new())?;
    }
    let is_modified =
        |path: &PathBuf| FileStamp::from_path(path).is_some_and(|stamp| !stamp.is_before(start_timestamp));
    if build.list_cmake_outputs().iter().any(is_modified) {
        *build = Build::open(&build.directory, &input.checkout, build.job_count)?;
        preparation = source_state.select_and_generate(build);
    }
    let mut preparation = preparation?;
    preparation.watched_paths.push((start_timestamp, paths));
    Ok(preparation)
}

impl SourceState<'_> {
    fn select_and_generate(&self, build: &Build) -> Result<Preparation> {
        let (start_timestamp, root) = (build.get_current_timestamp()?, &self.input.checkout.root);
        let (database, generated_files) = rayon::join(
            || CompilationDatabase::from_build(build, &self.input.checkout),
            || build.list_generated_files(),
        );
        let (generated_files, database) = (generated_files?, database?);
        // A test file counts as code only if the build compiles it.
        let is_code = |path: &str| {
            self.code_files.contains(path)
                || database.has_unit(path) && is_source(path)
                || is_header(path) && !root.join(path).exists()
        };
        let changes = self.branch.map(|branch| branch.collect_changes(&self.uncommitted_files, is_code));
        let changes = changes.transpose()?;
        let scanner = IncludeScanner::new(&generated_files);
        let selector = TaskSelector {
            input: self.input,
            database: &database,
            scanner: &scanner,
            code_files: &self.code_files,
            mentioning_files: &self.mentioning_files,
            changes: changes.as_ref(),
        };
        let selection = selector.select_tasks()?;
        generate_headers(build, &selection.tasks, scanner)?;
        let mut paths = [build.list_cmake_outputs(), build.list_external_programs()].concat();
        let compilers = selection.tasks.iter().map(|task| PathBuf::from(&task.unit.arguments[0]));
        paths.extend(compilers.filter(|path| path.is_absolute()));
        paths.extend(database.iter_paths().map(|path| root.join(path)));
        Ok(Preparation {
            selection,
            history: match changes {
                Some(changes) if changes.is_truncated => HistoryCoverage::Since(changes.get_base_commit().into()),
                Some(_) => HistoryCoverage::Whole,
                None => HistoryCoverage::Unknown,
            },
            generated_files,
            watched_paths: vec![(start_timestamp, paths)],
        })
    }
}

/// Repeats until no target is new: a generated header's includes are known only once it exists.
fn generate_headers(build: &Build, tasks: &[CompileTask], mut scanner: IncludeScanner) -> Result<()> {
    let mut built_targets: Option<BTreeSet<String>> = None;
    loop {
        let find_includes = |CompileTask { unit, .. }: &CompileTask| {
            scanner.find_transitive_includes(&unit.file, &unit.include_directories)
        };
        let included_files = tasks.par_iter().flat_map_iter(find_includes);
        let targets: BTreeSet<_> =
            included_files.filter_map(|path| scanner.generated_files.get(&path).cloned()).collect();
        if built_targets.as_ref().is_some_and(|built_targets| built_targets.is_superset(&targets)) {
            return Ok(());
        }
        build.build_targets(&targets)?;
        built_targets.get_or_insert_default().extend(targets);
        scanner = IncludeScanner::new(scanner.generated_files);
    }
}
