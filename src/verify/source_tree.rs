//! Lists the files of a tree that a build may read.

use crate::tree::{Checkout, TreePath};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub struct SourceTree {
    /// Every file and directory that the tree traversal visits.
    pub paths: Vec<PathBuf>,
    /// The C and C++ files in `paths`.
    pub code_files: BTreeSet<TreePath>,
}

impl SourceTree {
    pub fn from_checkout(checkout: &Checkout) -> Self {
        let root = &checkout.root;
        let (mut paths, mut code_files) = (Vec::new(), Vec::new());
        for entry in crate::tree::walk_sources(&checkout.root) {
            let Some(path) = entry.path().strip_prefix(root).ok().and_then(Path::to_str) else {
                continue;
            };
            if entry.file_type().is_file() && (is_source(path) || is_header(path)) {
                code_files.push(path.into());
            }
            paths.push(entry.into_path());
        }
        Self { paths, code_files: code_files.into_iter().collect() }
    }
}

pub fn is_source(path: &str) -> bool {
    matches!(get_extension(path), "c" | "cc" | "cpp" | "cxx")
}

pub fn is_header(path: &str) -> bool {
    matches!(get_extension(path), "def" | "h" | "hh" | "hpp" | "inc")
}

fn get_extension(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(_, extension)| extension)
}
