//! Selects the files to compile.

use super::blocks;
use super::branch::BranchChanges;
use super::includes::IncludeScanner;
use super::input::VerifyInput;
use super::source_tree::{is_header, is_source};
use super::units::{CompilationDatabase, TranslationUnit};
use crate::diagnostic::{Result, refuse};
use crate::tree::TreePath;
use rayon::prelude::*;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

pub struct Selection {
    pub tasks: Vec<CompileTask>,
    /// The files that at least one task is expected to read.
    pub expected_files: BTreeSet<TreePath>,
}

pub struct CompileTask {
    pub unit: TranslationUnit,
    /// Excludes the unit from batches, where another file's headers may hide a missing `#include`.
    pub is_standalone: bool,
}

pub struct TaskSelector<'a> {
    pub input: &'a VerifyInput,
    pub database: &'a CompilationDatabase<'a>,
    pub scanner: &'a IncludeScanner<'a>,
    /// Every C and C++ file of the tree.
    pub code_files: &'a BTreeSet<TreePath>,
    /// The files in `code_files` that mention an attribute.
    pub mentioning_files: &'a BTreeSet<TreePath>,
    pub changes: Option<&'a BranchChanges<'a>>,
}

/// Maps a file name to the files that include a file of that name.
type Includers<'a> = HashMap<String, Vec<&'a str>>;

impl<'a> TaskSelector<'a> {
    pub fn select_tasks(&self) -> Result<Selection> {
        let entry_paths = self.input.entries.iter().map(|entry| &entry.path);
        let spec_files: BTreeSet<_> = entry_paths.chain(&self.input.instantiating_files).collect();
        let changed_paths = self.changes.iter().flat_map(|changes| &changes.paths);
        let candidates = spec_files.iter().copied().chain(changed_paths).chain(self.mentioning_files);
        let candidates = candidates.filter(|path| is_source(path) || is_header(path));
        let mut expected_files: BTreeSet<TreePath> = candidates.cloned().collect();

        let mut selected = BTreeMap::new();
        for path in expected_files.iter().filter(|path| is_source(path)) {
            let is_spec_file = spec_files.contains(path);
            if is_spec_file && !self.database.is_in_omitted_component(path) || self.database.has_unit(path) {
                let is_standalone = !is_spec_file || self.changes.is_none() || self.has_user_code(path);
                selected.insert(path.clone(), is_standalone);
            }
        }
        let includers = OnceCell::new();
        let mut include_cache = IncludeCache::new(self);
        for header in expected_files.iter().filter(|path| is_header(path)) {
            let is_standalone = !spec_files.contains(header) || self.has_user_code(header);
            // A change to a header most often breaks the file that defines what it declares.
            let stem = Path::new(header).file_stem();
            let same_stem_units = self.database.iter_paths();
            let same_stem_units = same_stem_units.filter(|path| is_standalone && Path::new(path).file_stem() == stem);
            let iter_selected = |expected_standalone| {
                selected.iter().filter(move |entry| *entry.1 == expected_standalone).map(|entry| entry.0)
            };

            let including_unit = same_stem_units
                .chain(iter_selected(true))
                .chain(iter_selected(false))
                .find(|path| include_cache.has_include(path, header))
                .cloned();
            let including_unit = including_unit.or_else(|| {
                let includers = includers.get_or_init(|| self.index_includers());
                self.find_nearest_unit(header, includers, &mut include_cache)
            });
            if let Some(path) = including_unit {
                *selected.entry(path).or_default() |= is_standalone;
            }
        }
        if selected.is_empty() {
            return refuse("found no C++ file to compile for these specs", "check that the tree is complete");
        }
        expected_files.retain(|path| self.resolve_path(path).exists());
        let create_task = |(path, is_standalone): (TreePath, _)| {
            let unit = self.database.get_unit(&path)?;
            Ok(CompileTask { unit, is_standalone })
        };
        let tasks = selected.into_iter().map(create_task).collect::<Result<_>>()?;
        Ok(Selection { tasks, expected_files })
    }

    fn resolve_path(&self, path: &str) -> PathBuf {
        self.input.checkout.root.join(path)
    }

    fn has_user_code(&self, path: &str) -> bool {
        let VerifyInput { entries, blocks, .. } = self.input;
        let has_block = || {
            let text = std::fs::read(self.resolve_path(path)).unwrap_or_default();
            blocks::has_copy(blocks, &String::from_utf8_lossy(&text))
        };
        entries.iter().any(|entry| (entry.is_edited || entry.is_whole_file) && entry.path == path)
            || self.changes.is_some_and(|changes| changes.has_user_changes(path, self.input))
            || has_block()
    }

    fn index_includers(&self) -> Includers<'a> {
        let scan_file = |path: &'a TreePath| Some((path, self.scanner.scan_file(&self.resolve_path(path))?));
        let mut includers = Includers::new();
        for (path, file) in self.code_files.par_iter().filter_map(scan_file).collect::<Vec<_>>() {
            for name in &file.includes {
                let files = includers.entry(get_file_name(name).into()).or_default();
                files.push(path);
            }
        }
        includers
    }

    /// The unit that includes `header` through the shortest chain of `#include` directives.
    fn find_nearest_unit(
        &self,
        header: &str,
        includers: &Includers,
        include_cache: &mut IncludeCache,
    ) -> Option<TreePath> {
        let is_deleted = !self.resolve_path(header).exists();
        let (mut pending, mut visited) = (VecDeque::from([header]), HashSet::new());
        while let Some(path) = pending.pop_front() {
            if self.database.has_unit(path) && (is_deleted || include_cache.has_include(path, header)) {
                return Some(path.into());
            }
            let direct_includers = includers.get(get_file_name(path)).into_iter().flatten();
            pending.extend(direct_includers.filter(|&&includer| visited.insert(includer)));
        }
        None
    }
}

/// The transitive includes of each unit, computed lazily.
struct IncludeCache<'a> {
    selector: &'a TaskSelector<'a>,
    includes_by_unit: HashMap<TreePath, HashSet<PathBuf>>,
}

impl<'a> IncludeCache<'a> {
    fn new(selector: &'a TaskSelector<'a>) -> Self {
        let includes_by_unit = HashMap::new();
        Self { selector, includes_by_unit }
    }

    fn has_include(&mut self, unit_path: &str, header: &str) -> bool {
        let TaskSelector { database, scanner, .. } = self.selector;
        let included_files = self.includes_by_unit.entry(unit_path.into()).or_insert_with(|| {
            let find_includes =
                |unit: TranslationUnit| scanner.find_transitive_includes(&unit.file, &unit.include_directories);
            database.get_unit(unit_path).map(find_includes).unwrap_or_default()
        });
        included_files.contains(&self.selector.resolve_path(header))
    }
}

pub fn get_file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}
