//! Verifies the edits with the user's build directory, in stages of increasing cost.

mod batch;
mod blocks;
mod branch;
mod build;
mod compile;
mod compile_cache;
mod compiler;
mod coverage;
mod docs;
mod includes;
mod input;
mod lit;
mod messages;
mod precompile;
mod prepare;
mod process;
mod relevance;
mod run_cache;
mod select;
mod source_tree;
mod store;
mod units;

pub use input::VerifyInput;

use crate::diagnostic::Result;
use crate::output::format_count;
use crate::print_stderr;
use crate::tree::Checkout;
use branch::Branch;
use build::Build;
use compile_cache::CompileCache;
use coverage::Coverage;
use includes::IncludeScanner;
use rayon::prelude::*;
use run_cache::RunCacheKey;
use select::{CompileTask, Selection};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{num::NonZeroUsize, time::Instant};

pub fn verify_tree(
    checkout: &Checkout,
    load_input: impl FnOnce() -> Result<VerifyInput>,
    build_directory: &Path,
    job_count: Option<NonZeroUsize>,
    is_full: bool,
) -> Result<()> {
    let start_time = Instant::now();
    let job_count = job_count.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let mut build = Build::open(build_directory, checkout, job_count)?;
    let print_stage = |stage_number: u8, description: &str| {
        print_stderr!("[{stage_number}/{}] {description}", if is_full { 4 } else { 3 })
    };
    process::stop_children_on_interrupt()?;

    print_stage(1, "Comparing the tree with the specs");
    let input = load_input()?;
    if is_full {
        lit::check_prerequisites(&input, &build)?;
    }
    let branch = Branch::from_checkout(checkout);
    let cache_key = RunCacheKey::new(&input, &build, branch.as_ref());
    let coverage = if let Some(coverage) = run_cache::load_coverage(&build, cache_key) {
        print_stage(2, "Headers and docs are up to date");
        print_stage(3, &format_compile_status(0, coverage.units));
        coverage
    } else {
        print_stage(2, "Generating headers and docs");
        let mut prepared = prepare::prepare_build(&input, branch.as_ref(), &mut build)?;
        let docs_program = input.has_docs.then(|| docs::find_tablegen(&build)).transpose()?;
        let start_timestamp = build.get_current_timestamp()?;
        if let Some(program) = &docs_program {
            docs::check_docs(checkout, program)?;
        }
        let cache = CompileCache {
            input: &input,
            build: &build,
            scanner: &IncludeScanner::new(&prepared.generated_files),
            start_timestamp,
        };
        let coverage = Coverage {
            units: prepared.selection.tasks.len(),
            history: prepared.history,
            unchecked_files: compile_selection(&prepared.selection, &cache, |description| print_stage(3, description))?,
        };
        let read_paths = cache.scanner.list_scanned_paths().into_iter().chain(docs_program);
        prepared.watched_paths.push((start_timestamp, read_paths.collect()));
        run_cache::save_coverage(&build, cache_key, &prepared.watched_paths, &coverage);
        coverage
    };
    coverage.warn_about_unchecked_files();

    if is_full {
        let tests = format_count(input.tests.len(), "test");
        print_stage(4, &format!("Building tools and running {tests}"));
        lit::run_tests(&input, &build)?;
    }
    print_stderr!("Verified in {:.1} s.", start_time.elapsed().as_secs_f64());
    Ok(())
}

/// Compiles the tasks that are not in `cache`. Returns the expected files that no compilation read.
fn compile_selection(selection: &Selection, cache: &CompileCache, report_status: impl Fn(&str)) -> Result<Vec<String>> {
    let Selection { tasks, expected_files } = selection;
    let cached_inputs = tasks.par_iter().map(|task| cache.get_cached_inputs(task));
    let cached_inputs = cached_inputs.collect::<Result<Vec<_>>>()?;
    let pending_tasks = tasks.iter().zip(&cached_inputs).filter(|(_, cached)| cached.is_none());
    let pending_tasks: Vec<&CompileTask> = pending_tasks.map(|(task, _)| task).collect();
    report_status(&format_compile_status(pending_tasks.len(), tasks.len() - pending_tasks.len()));
    let compiled_inputs = compile::compile_tasks(&pending_tasks, cache)?;

    let inputs: HashSet<_> = cached_inputs.iter().flatten().flatten().chain(&compiled_inputs).collect();
    let inputs = inputs.into_par_iter().flat_map(|path| path.canonicalize());
    let inputs: HashSet<PathBuf> = inputs.collect();
    let is_read = |path: &str| inputs.contains(&cache.input.checkout.root.join(path));
    Ok(expected_files.iter().filter(|path| !is_read(path)).cloned().collect())
}

fn format_compile_status(file_count: usize, cached_count: usize) -> String {
    let files = format_count(file_count, "file");
    match cached_count {
        0 => format!("Compiling {files} for syntax"),
        _ => format!("Compiling {files} for syntax; {cached_count} passed before"),
    }
}
