//! Read-only access to a checkout. Paths that resolve outside it are rejected.

use crate::diagnostic::{Context, Result, refuse};
use crate::limits;
use crate::rules::{PROJECT, Target};
use crate::text::{Language, Source};
use foldhash::HashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use walkdir::{DirEntry, WalkDir};

/// A `/`-separated path relative to the tree's root.
pub type TreePath = String;

/// Supplies files that are missing from the work tree or differ from it.
pub trait FileOverlay: Send + Sync {
    fn has_directory(&self, path: &str) -> bool;
    /// Returns `None` to use the work tree, and `Some(None)` if the file does not exist.
    fn read_file(&self, path: &str, is_on_disk: bool) -> Result<Option<Option<Vec<u8>>>>;
}

#[derive(Clone)]
pub struct File {
    pub path: TreePath,
    pub source: Arc<Source>,
}

/// The root directory and the layout of a checkout.
#[derive(Clone, Debug)]
pub struct Checkout {
    pub root: PathBuf,
    layout: &'static BTreeMap<String, String>,
}

/// The result of reading one path, initialized by the first thread that requests it.
type FileCacheEntry = OnceLock<Result<Option<File>>>;

pub struct Tree {
    pub checkout: Checkout,
    overlay: Option<Box<dyn FileOverlay>>,
    files: Mutex<HashMap<String, Arc<FileCacheEntry>>>,
}

impl Checkout {
    /// The checkout at `explicit_path`, or else the one that contains the current directory.
    pub fn discover(explicit_path: Option<&Path>) -> Result<Self> {
        let start_directory = explicit_path.unwrap_or(Path::new("."));
        let Ok(start_directory) = start_directory.canonicalize() else {
            return refuse(
                format!("{} does not exist", start_directory.display()),
                "pass the root directory of an LLVM checkout to --tree",
            );
        };
        // The directory of any part identifies the root.
        // Falls back to a checkout that contains only the first part.
        let checkout = [PROJECT.part.len(), 1].into_iter().find_map(|part_count| {
            let mut candidates = start_directory.ancestors().filter_map(|root| Self::from_root(root, part_count));
            candidates.find(|candidate| explicit_path.is_none() || candidate.is_root_or_part(&start_directory))
        });
        checkout.map_or_else(
            || match start_directory.join("CMakeCache.txt").exists() {
                true => refuse(
                    format!("{} is a build directory, not a checkout", start_directory.display()),
                    "pass the source directory to --tree; see CMAKE_HOME_DIRECTORY in CMakeCache.txt",
                ),
                false => refuse(
                    format!("there is no LLVM checkout at {}", start_directory.display()),
                    "pass the root directory of a checkout to --tree, or try `llvm-attr demo`",
                ),
            },
            Ok,
        )
    }

    fn from_root(root: &Path, part_count: usize) -> Option<Self> {
        let mut candidates = PROJECT.layouts.iter().map(|layout| Self { root: root.into(), layout });
        candidates.find(|checkout| {
            PROJECT.part[..part_count]
                .iter()
                .all(|part| checkout.get_directory(&part.name).join(&part.landmark).is_dir())
        })
    }

    fn is_root_or_part(&self, directory: &Path) -> bool {
        self.root == directory || self.layout.keys().any(|part| self.get_directory(part) == directory)
    }

    /// Maps the `path` of a rule to a tree path in this layout.
    pub fn to_tree_path(&self, path: &str) -> TreePath {
        let (first_component, remainder) = path.split_once('/').unwrap_or((path, ""));
        let components = [self.layout.get(first_component).map_or(first_component, String::as_str), remainder];
        components.into_iter().filter(|component| !component.is_empty()).collect::<Vec<_>>().join("/")
    }

    pub fn get_directory(&self, path: &str) -> PathBuf {
        self.root.join(self.to_tree_path(path))
    }

    /// The index in [`PROJECT`] of the part that contains `path`.
    pub fn get_part_index(&self, path: &str) -> usize {
        let is_in_part = |part: &str| Path::new(path).starts_with(self.to_tree_path(part));
        PROJECT.part.iter().rposition(|part| is_in_part(&part.name)).unwrap_or(0)
    }
}

/// Walks `directory` recursively, skipping test, docs, hidden and build directories.
pub fn walk_sources(directory: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    let is_skipped = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() > 0
            && entry.file_type().is_dir()
            && (name.starts_with('.')
                || matches!(&*name, "test" | "docs" | "www")
                || entry.path().join("CMakeCache.txt").exists())
    };
    let entries = WalkDir::new(directory).into_iter();
    entries.filter_entry(move |entry| !is_skipped(entry)).flatten()
}

/// Whether `path` is relative and has no `..` or `.git` component or control character.
pub fn is_safe_relative_path(path: &str) -> bool {
    let is_safe_component =
        |component| matches!(component, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    !path.is_empty() && !path.contains(char::is_control) && Path::new(path).components().all(is_safe_component)
}

/// Like `canonicalize`, but `path` need not exist.
fn resolve_symlinks(path: &Path) -> io::Result<PathBuf> {
    match path.parent().zip(path.file_name()) {
        _ if path.is_symlink() => path.canonicalize(),
        Some((directory, name)) => Ok(resolve_symlinks(directory)?.join(name)),
        None => Ok(path.into()),
    }
}

impl Tree {
    pub fn new(checkout: Checkout, overlay: Option<Box<dyn FileOverlay>>) -> Self {
        Self { checkout, overlay, files: Mutex::default() }
    }

    pub fn has_directory(&self, path: &str) -> bool {
        if self.checkout.get_directory(path).is_dir() {
            return true;
        }
        // Recorded as absent, so that a commit can detect that a sparse checkout excludes it.
        self.files.lock().unwrap().insert(path.into(), Arc::new(Ok(None).into()));
        let path = self.checkout.to_tree_path(path);
        self.overlay.as_ref().is_some_and(|overlay| overlay.has_directory(&path))
    }

    /// Whether `path` is in a part, such as Clang, that is missing from the checkout.
    pub fn is_in_missing_part(&self, path: &str) -> bool {
        let mut parts = PROJECT.part.iter();
        let part = parts.find(|part| Path::new(path).starts_with(&part.name));
        part.is_some_and(|part| !self.has_directory(&format!("{}/{}", part.name, part.landmark)))
    }

    pub fn find_target_file(&self, target: &Target) -> Result<Option<File>> {
        let mut results = target.paths.iter().map(|path| self.get_file(path, target.language));
        results.find_map(Result::transpose).transpose()
    }

    /// Resolves all symlinks in the `path` of a rule. The result must be inside the tree.
    pub fn resolve_path(&self, path: &str) -> Result<TreePath> {
        let (path, root) = (self.checkout.to_tree_path(path), &self.checkout.root);
        let real_path = resolve_symlinks(&root.join(&path));
        let real_path = real_path.with_context(format_args!("resolve the symlink at {path}"))?;
        match real_path.strip_prefix(root).ok().and_then(Path::to_str) {
            Some(relative_path) if is_safe_relative_path(relative_path) && is_safe_relative_path(&path) => {
                Ok(relative_path.into())
            }
            _ => refuse(
                format!("{path} resolves outside the tree's source files, to {}", real_path.display()),
                "rules can access only files inside the tree; replace the symlink, or fix the rule's path",
            ),
        }
    }

    /// Reads and caches the file at `path`. The first caller's `language` is used.
    pub fn get_file(&self, path: &str, language: Option<Language>) -> Result<Option<File>> {
        let cache_entry = self.files.lock().unwrap().entry(path.into()).or_default().clone();
        cache_entry
            .get_or_init(|| {
                self.read_tree_path(&self.resolve_path(path)?, language.or(Some(Language::from_path(path))))
            })
            .clone()
    }

    /// Reads the file at `path`, which is relative to the root, without caching it.
    pub fn read_tree_path(&self, path: &str, language: Option<Language>) -> Result<Option<File>> {
        let disk_path = self.checkout.root.join(path);
        let exists = disk_path.is_file();
        let overlay_result = self.overlay.as_ref().map(|overlay| overlay.read_file(path, exists));
        let bytes = match overlay_result.transpose()?.flatten() {
            Some(bytes) => bytes,
            None => exists.then(|| limits::read_file(&disk_path, limits::MAX_SOURCE_BYTES)).transpose()?,
        };
        let language = language.unwrap_or(Language::from_path(path));
        Ok(bytes.map(|bytes| File { path: path.into(), source: Source::new(bytes, language).into() }))
    }

    /// The line ending for a new file: CRLF only if every file read so far uses it.
    pub fn detect_line_ending(&self) -> &'static str {
        let files = self.files.lock().unwrap();
        files
            .values()
            .filter_map(|cache_entry| cache_entry.get()?.as_ref().ok()?.as_ref())
            .map(|file| file.source.get_line_break(0))
            .min()
            .unwrap_or("\n")
    }

    /// Every path that was read, or found to be absent.
    pub fn list_accessed_paths(&self) -> BTreeSet<TreePath> {
        let files = self.files.lock().unwrap();
        let get_accessed_path = |(path, cache_entry): (&String, &Arc<FileCacheEntry>)| {
            let file = cache_entry.get()?.as_ref().ok()?.as_ref();
            Some(file.map_or_else(|| self.checkout.to_tree_path(path), |file| file.path.clone()))
        };
        files.iter().filter_map(get_accessed_path).collect()
    }
}
