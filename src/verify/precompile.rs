//! Precompiles the headers that files share, for the files that must be compiled alone.
//!
//! A file gets only headers that it includes anyway, so none can hide a missing `#include`.

use super::batch::{can_share_include_path, merge_include_directories};
use super::build::Build;
use super::compiler::{self, CompileResult};
use super::includes::{IncludeScanner, iter_candidate_paths};
use super::units::TranslationUnit;
use crate::diagnostic::{Context, Result};
use crate::model::remove_duplicates;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// Files with equal flags, and the headers that all of them include.
pub struct HeaderGroup<'a> {
    pub units: Vec<&'a TranslationUnit>,
    headers: Vec<PathBuf>,
}

pub struct PrecompiledHeader {
    /// GCC and Clang both load the `.gch` file beside a header that `-include` names.
    pub header: PathBuf,
    pub result: CompileResult,
    _directory: TempDir,
}

/// Returns the groups of `units` that gain from a precompiled header, largest first.
pub fn plan_groups<'a>(units: &[&'a TranslationUnit], scanner: &IncludeScanner) -> Vec<HeaderGroup<'a>> {
    let mut libraries = BTreeMap::<_, Vec<_>>::new();
    for &unit in units {
        libraries.entry((&unit.arguments, unit.file.extension(), unit.file.parent())).or_default().push(unit);
    }
    // A library with few files shares the headers that it has in common with other such libraries.
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for ((arguments, extension, directory), units) in libraries {
        groups.entry((arguments, extension, directory.filter(|_| units.len() > 2))).or_default().extend(units);
    }
    let groups = groups.into_values().filter(|units| units.len() > 1 && can_share_include_path(units, scanner));
    let mut groups =
        Vec::from_iter(groups.map(|units| HeaderGroup { headers: find_common_headers(&units, scanner), units }));
    groups.retain(|group| !group.headers.is_empty());
    groups.sort_by_key(|group| std::cmp::Reverse(group.headers.len()));
    groups
}

fn find_common_headers(units: &[&TranslationUnit], scanner: &IncludeScanner) -> Vec<PathBuf> {
    let header_lists = Vec::from_iter(units.iter().map(|unit| list_leading_headers(unit, scanner)));
    let header_sets = Vec::from_iter(header_lists.iter().map(HashSet::<&PathBuf>::from_iter));
    let is_common = |header: &&PathBuf| header_sets.iter().all(|headers| headers.contains(header));
    remove_duplicates(header_lists[0].iter().filter(is_common).cloned())
}

/// Lists the headers that are read before any code or macro can affect them, each after its own includes.
fn list_leading_headers(unit: &TranslationUnit, scanner: &IncludeScanner) -> Vec<PathBuf> {
    fn visit(
        path: &Path,
        unit: &TranslationUnit,
        scanner: &IncludeScanner,
        visited: &mut HashSet<PathBuf>,
    ) -> Vec<PathBuf> {
        let mut headers = Vec::new();
        for name in scanner.scan_file(path).iter().flat_map(|file| &file.leading_headers) {
            let mut candidates = iter_candidate_paths(path, &unit.include_directories, name);
            if let Some(header) = candidates.find(|candidate| scanner.scan_file(candidate).is_some())
                && visited.insert(header.clone())
            {
                headers.extend(visit(&header, unit, scanner, visited));
                headers.push(header);
            }
        }
        headers
    }
    visit(&unit.file, unit, scanner, &mut HashSet::new())
}

impl HeaderGroup<'_> {
    pub fn precompile(&self, build: &Build) -> Result<PrecompiledHeader> {
        let directory = tempfile::tempdir().with_context("create a temporary directory")?;
        let header = directory.path().join("common.h");
        let text = String::from_iter(self.headers.iter().map(|path| format!("#include \"{}\"\n", path.display())));
        std::fs::write(&header, text).with_context(format_args!("write {}", header.display()))?;
        let unit =
            TranslationUnit { include_directories: merge_include_directories(&self.units), ..self.units[0].clone() };
        Ok(PrecompiledHeader {
            result: compiler::precompile_header(build, &unit, &header)?,
            header,
            _directory: directory,
        })
    }
}
