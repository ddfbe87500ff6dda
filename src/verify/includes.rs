//! Scans `#include` directives.
//!
//! The compiler cannot list the generated headers that a file needs before they exist.
//! Every branch of an `#if` is scanned, so no header is missed.

use super::build::GeneratedFiles;
use crate::stamp::compute_digest;
use crate::text::Pattern;
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

static INCLUDE_DIRECTIVE: LazyLock<Pattern> =
    LazyLock::new(|| Pattern::from(r#"(?:#[ \t]*include|__has_include)(?:_next)?[ \t(]*["<]([^">\n]+)"#));

/// Caches each file's scan, so it is valid only until the build tool next runs.
pub struct IncludeScanner<'a> {
    pub generated_files: &'a GeneratedFiles,
    files: Mutex<HashMap<OsString, Option<Arc<ScannedFile>>>>,
}

pub struct ScannedFile {
    pub digest: u64,
    pub size: usize,
    pub includes: Vec<String>,
    /// The `.h` files that are included before any code, macro or condition other than the include guard.
    pub leading_headers: Vec<String>,
}

impl<'a> IncludeScanner<'a> {
    pub fn new(generated_files: &'a GeneratedFiles) -> Self {
        Self { generated_files, files: Mutex::default() }
    }

    pub fn scan_file(&self, path: &Path) -> Option<Arc<ScannedFile>> {
        if let Some(cached) = self.files.lock().unwrap().get(path.as_os_str()) {
            return cached.clone();
        }
        let file = std::fs::read(path).ok().map(|text| {
            let names = INCLUDE_DIRECTIVE.get_regex().captures_iter(&text);
            let names = names.map(|captures| String::from_utf8_lossy(&captures[1]).into());
            Arc::new(ScannedFile {
                digest: compute_digest(&text),
                size: text.len(),
                includes: names.collect(),
                leading_headers: find_leading_headers(&text),
            })
        });
        let mut files = self.files.lock().unwrap();
        files.entry(path.into()).or_insert(file).clone()
    }

    /// Every path that was read, or that was looked up and does not exist.
    pub fn list_scanned_paths(&self) -> Vec<PathBuf> {
        self.files.lock().unwrap().keys().map(Into::into).collect()
    }

    /// `file` and its transitive includes from `include_directories`, including headers that are
    /// not generated yet.
    pub fn find_transitive_includes(&self, file: &Path, include_directories: &[PathBuf]) -> HashSet<PathBuf> {
        let mut pending = vec![file.to_owned()];
        let mut visited = HashSet::from([file.to_owned()]);
        while let Some(path) = pending.pop() {
            let Some(file) = self.scan_file(&path) else {
                continue;
            };
            for name in &file.includes {
                let resolved_path = iter_candidate_paths(&path, include_directories, name).find(|candidate| {
                    self.scan_file(candidate).is_some() || self.generated_files.contains_key(candidate)
                });
                let resolved_path = resolved_path.map(|resolved_path| match name.contains("..") {
                    true => resolved_path.canonicalize().unwrap_or(resolved_path),
                    false => resolved_path,
                });
                pending.extend(resolved_path.filter(|resolved_path| visited.insert(resolved_path.clone())));
            }
        }
        visited
    }
}

fn find_leading_headers(text: &[u8]) -> Vec<String> {
    static PREAMBLE: LazyLock<Pattern> = LazyLock::new(|| {
        let ignored = r"(?:\s|//.*|/\*(?s:.*?)\*/)";
        let guard = r"(?:#ifndef \w+\s+#define \w+|#pragma once)";
        Pattern::from(&*format!(r#"\A{ignored}*{guard}?((?:{ignored}|#include (?:"[^"]+\.h"|<[^>]+>))*)"#))
    });
    static QUOTED_INCLUDE: LazyLock<Pattern> = LazyLock::new(|| Pattern::from(r#"^#include "([^"]+)""#));
    let preamble = PREAMBLE.get_regex().captures(text).and_then(|captures| captures.get(1));
    let includes = preamble.into_iter().flat_map(|group| QUOTED_INCLUDE.get_regex().captures_iter(group.as_bytes()));
    includes.map(|captures| String::from_utf8_lossy(&captures[1]).into()).collect()
}

/// The paths that a compiler tries, in order, when `includer` includes `name`.
pub fn iter_candidate_paths<'a>(
    includer: &'a Path,
    include_directories: &'a [PathBuf],
    name: &'a str,
) -> impl Iterator<Item = PathBuf> {
    let directories = include_directories.iter().map(PathBuf::as_path);
    let directories = includer.parent().into_iter().chain(directories);
    directories.map(move |directory| directory.join(name))
}
