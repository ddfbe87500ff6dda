//! Compiles the translation units that are not cached, and stops at the first failure.

use super::compile_cache::CompileCache;
use super::compiler::{self, CompileResult};
use super::precompile::{self, HeaderGroup, PrecompiledHeader};
use super::relevance::RelevanceFilter;
use super::select::CompileTask;
use super::units::TranslationUnit;
use super::{batch, process};
use crate::diagnostic::{Context, Diagnostic, Error, Result};
use crate::print_stderr;
use indicatif::ProgressBar;
use rayon::prelude::*;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

struct CompileSession<'a> {
    cache: &'a CompileCache<'a>,
    filter: RelevanceFilter<'a>,
    progress: ProgressBar,
    diagnostics: Mutex<Vec<Diagnostic>>,
}

/// Returns the files that the compiler read.
pub fn compile_tasks(tasks: &[&CompileTask], cache: &CompileCache) -> Result<Vec<PathBuf>> {
    let job_count = cache.build.job_count.min(tasks.len()).max(1);
    let batches = batch::plan_batches(tasks, cache.scanner, job_count);
    let session = CompileSession {
        cache,
        filter: RelevanceFilter::new(cache.input, &cache.build.directory),
        progress: process::create_progress_bar(Some(tasks.len())),
        diagnostics: Mutex::default(),
    };
    let pool_builder = rayon::ThreadPoolBuilder::new().num_threads(job_count);
    let inputs = pool_builder.build().with_context("create the thread pool")?.install(|| {
        let single_units = Vec::from_iter(batches.iter().filter(|batch| batch.len() == 1).map(|batch| batch[0]));
        let groups = precompile::plan_groups(&single_units, cache.scanner).into_iter();
        let headers = Vec::from_par_iter(groups.par_bridge().flat_map(|group| session.precompile_group(group)));
        session.compile_batches(batches, &headers)
    });
    Error::fail_if_any(session.diagnostics.into_inner().unwrap()).map(|()| inputs)
}

impl CompileSession<'_> {
    /// If the headers have an error or a relevant warning, each file is compiled without them, which reports it.
    fn precompile_group<'g>(&self, group: HeaderGroup<'g>) -> Option<(HeaderGroup<'g>, PrecompiledHeader)> {
        let (header, unit) = (group.precompile(self.cache.build).ok()?, group.units[0]);
        let diagnostics = self.filter.collect_diagnostics(&unit.path, &unit.directory, &header.result.output);
        (diagnostics.is_empty() && header.result.inputs.is_some()).then_some((group, header))
    }

    fn compile_batches(
        &self,
        batches: Vec<Vec<&TranslationUnit>>,
        headers: &[(HeaderGroup, PrecompiledHeader)],
    ) -> Vec<PathBuf> {
        let compile_or_record_error = |units: Vec<&TranslationUnit>| {
            let header = headers.iter().find(|(group, _)| group.units.iter().any(|unit| unit.path == units[0].path));
            self.compile_batch(units, header.map(|(_, header)| header)).unwrap_or_else(|error| {
                self.diagnostics.lock().unwrap().extend(error.0);
                Vec::new()
            })
        };
        let pending_batches = batches.into_iter();
        let pending_batches = pending_batches.take_while(|_| self.diagnostics.lock().unwrap().is_empty());
        // `par_bridge` dispatches the batches in order.
        pending_batches.par_bridge().flat_map_iter(compile_or_record_error).collect()
    }

    fn compile_batch(
        &self,
        mut units: Vec<&TranslationUnit>,
        header: Option<&PrecompiledHeader>,
    ) -> Result<Vec<PathBuf>> {
        let (start_time, first_unit, is_standalone) = (Instant::now(), units[0], units.len() == 1);
        self.progress.set_message(first_unit.path.clone());
        let CompileResult { output, inputs } = compiler::check_syntax(self.cache.build, &units, header)?;
        let diagnostics = self.filter.collect_diagnostics(&first_unit.path, &first_unit.directory, &output);
        if !diagnostics.is_empty() && header.is_some() {
            // Only a failure with the build's own command counts.
            return self.compile_batch(units, None);
        }
        if !diagnostics.is_empty() && !is_standalone {
            self.progress.suspend(|| {
                print_stderr!(
                    "      {} files fail together as one translation unit, so each is compiled separately",
                    units.len()
                )
            });
            units.sort_by_key(|unit| !output.stderr.contains(&unit.path));
            return Ok(self.compile_batches(units.into_iter().map(|unit| vec![unit]).collect(), &[]));
        }
        let status = if diagnostics.is_empty() { "ok" } else { "FAILED" };
        let shared_suffix = if is_standalone { "" } else { ", shared" };
        let seconds = start_time.elapsed().as_secs_f64();
        self.progress.suspend(|| {
            for TranslationUnit { path, .. } in &units {
                print_stderr!("      {status} {path} ({seconds:.1} s{shared_suffix})");
            }
        });
        self.progress.inc(units.len() as u64);
        Error::fail_if_any(diagnostics)?;
        let Some(inputs) = inputs else {
            return Err(Diagnostic::new(format!("the compiler wrote no dependency file for {}", first_unit.path))
                .with_help("use GCC or Clang, and a compiler launcher that forwards -MD and -MF")
                .into());
        };
        units.iter().try_for_each(|unit| self.cache_result(unit, &units, &inputs))?;
        Ok(inputs)
    }

    fn cache_result(&self, unit: &TranslationUnit, batch: &[&TranslationUnit], inputs: &[PathBuf]) -> Result<()> {
        // Exclude the batch's other sources, so that editing one file recompiles only that file.
        let reachable_files = self.cache.scanner.find_transitive_includes(&unit.file, &unit.include_directories);
        let is_other_unit_source =
            |path: &PathBuf| batch.iter().any(|other_unit| other_unit.file == *path) && !reachable_files.contains(path);
        let inputs = inputs.iter().filter(|path| !is_other_unit_source(path)).cloned().collect();
        if let Some(changed_path) = self.cache.insert_entry(unit, inputs, batch.len() == 1)? {
            let title = format!("{} changed while {} was compiled", changed_path.display(), unit.path);
            self.progress.suspend(|| Diagnostic::new(title).with_help("run `llvm-attr verify` again").print_warning());
        }
        Ok(())
    }
}
