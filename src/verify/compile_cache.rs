//! Caches successful compilations, keyed by every input that could change the result.

use super::build::Build;
use super::compiler::CompilerInfo;
use super::includes::{IncludeScanner, iter_candidate_paths};
use super::input::VerifyInput;
use super::select::{CompileTask, get_file_name};
use super::store;
use super::units::TranslationUnit;
use crate::diagnostic::Result;
use crate::stamp::{FileStamp, FileTimestamp, compute_digest};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

pub struct CompileCache<'a> {
    pub input: &'a VerifyInput,
    pub build: &'a Build,
    pub scanner: &'a IncludeScanner<'a>,
    /// Taken before `scanner` read its first file.
    pub start_timestamp: FileTimestamp,
}

#[derive(Serialize, Deserialize)]
struct CompileCacheEntry {
    inputs: Vec<PathBuf>,
    is_standalone: bool,
    key: u64,
}

/// The digest of each relevant file, or `None` for a deleted file.
type FileDigests = BTreeMap<PathBuf, Option<u64>>;

impl CompileCache<'_> {
    /// The files that the task's last successful compilation read, if its cache entry is valid.
    pub fn get_cached_inputs(&self, CompileTask { unit, is_standalone }: &CompileTask) -> Result<Option<Vec<PathBuf>>> {
        let entry = store::load_record::<CompileCacheEntry>(self.build, &get_record_name(unit));
        let Some(entry) = entry.filter(|entry| entry.is_standalone || !is_standalone) else {
            return Ok(None);
        };
        let (key, _) = self.compute_key(unit, &entry.inputs)?;
        Ok((key == entry.key).then_some(entry.inputs))
    }

    /// If an input changed since `start_timestamp`, stores nothing and returns its path, because
    /// the compiler may have read different content.
    pub fn insert_entry(
        &self,
        unit: &TranslationUnit,
        inputs: Vec<PathBuf>,
        is_standalone: bool,
    ) -> Result<Option<PathBuf>> {
        let (key, digests) = self.compute_key(unit, &inputs)?;
        let is_unchanged = |path| FileStamp::from_path(path).is_some_and(|stamp| stamp.is_before(self.start_timestamp));
        if let Some((path, _)) =
            digests.iter().find(|(path, file_digest)| file_digest.is_none() || !is_unchanged(*path))
        {
            return Ok(Some(path.clone()));
        }
        store::save_record(self.build, &get_record_name(unit), &CompileCacheEntry { inputs, is_standalone, key });
        Ok(None)
    }

    fn compute_key(&self, unit: &TranslationUnit, inputs: &[PathBuf]) -> Result<(u64, FileDigests)> {
        let compiler = CompilerInfo::from_unit(unit)?;
        let digests =
            self.collect_digests(inputs, &[&*unit.include_directories, &compiler.include_directories].concat());
        let launcher = self.build.get_launcher().into_iter();
        let launcher: Vec<_> = launcher.map(|argument| (argument, FileStamp::from_path(argument))).collect();
        let file_names: HashSet<_> = inputs.iter().filter_map(|path| path.file_name()).collect();
        let relevance_key =
            compute_relevance_key(self.input, |path| file_names.contains(OsStr::new(get_file_name(path))));
        let key = compute_digest((unit, compiler.identity, launcher, &digests, relevance_key));
        Ok((key, digests))
    }

    /// The digests of `inputs`, and of each file in the search path that could shadow one.
    fn collect_digests(&self, inputs: &[PathBuf], directories: &[PathBuf]) -> FileDigests {
        let mut digests = FileDigests::new();
        let mut searched_names = HashSet::new();
        for input_path in inputs {
            let file = self.scanner.scan_file(input_path);
            digests.insert(input_path.clone(), file.as_ref().map(|file| file.digest));
            let include_names = file.iter().flat_map(|file| &file.includes).map(String::as_str);
            // This file may have been included through a macro.
            let relative_paths = directories.iter().map(|directory| input_path.strip_prefix(directory));
            for name in include_names.chain(relative_paths.flatten().filter_map(Path::to_str)) {
                let directories = if searched_names.insert(name.to_owned()) { directories } else { &[] };
                for candidate in iter_candidate_paths(input_path, directories, name) {
                    if let Some(file) = self.scanner.scan_file(&candidate) {
                        digests.insert(candidate, Some(file.digest));
                    }
                }
            }
        }
        digests
    }
}

/// A digest of the data that `RelevanceFilter` uses, for the paths that satisfy `is_relevant`.
pub fn compute_relevance_key(input: &VerifyInput, is_relevant: impl Fn(&str) -> bool) -> u64 {
    let entries = input.entries.iter().filter(|entry| is_relevant(&entry.path));
    let entries: Vec<_> = entries.map(|entry| (&entry.path, &entry.lines)).collect();
    let blocks: Vec<_> = input.blocks.iter().map(|block| &block.text).collect();
    let executable_stamp = std::env::current_exe().ok().and_then(FileStamp::from_path);
    compute_digest((entries, blocks, input.warning_pattern.as_str(), executable_stamp))
}

fn get_record_name(unit: &TranslationUnit) -> String {
    format!("{}-{:016x}", get_file_name(&unit.path), compute_digest(&unit.path))
}
