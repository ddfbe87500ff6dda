//! Records which files a run checked, and warns about those that it could not check.

use super::branch::MAX_CHANGED_FILES;
use crate::diagnostic::Diagnostic;
use crate::output::format_count;
use crate::print_stderr;
use crate::tree::TreePath;
use serde::{Deserialize, Serialize};

const MAX_LISTED_FILES: usize = 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct Coverage {
    pub units: usize,
    pub history: HistoryCoverage,
    /// Files that changed or mention an attribute, and that no compilation read.
    pub unchecked_files: Vec<TreePath>,
}

/// Which commits of the branch were checked.
#[derive(Clone, Serialize, Deserialize)]
pub enum HistoryCoverage {
    Whole,
    Since(String),
    Unknown,
}

impl Coverage {
    pub fn warn_about_unchecked_files(&self) {
        match &self.history {
            HistoryCoverage::Whole => {}
            HistoryCoverage::Since(commit) => Diagnostic::new(format!(
                "the branch changes over {MAX_CHANGED_FILES} C++ files, so only its commits after {commit:.12} were checked"
            ))
            .with_note("files that mention an attribute were checked even if they changed in an earlier commit")
            .with_help("build the tree to check the remaining files")
            .print_warning(),
            HistoryCoverage::Unknown => print_stderr!(
                "      Without git, your own changes were checked only in files that mention an attribute."
            ),
        }
        if self.unchecked_files.is_empty() {
            return;
        }
        let mut listed_paths: Vec<_> = self.unchecked_files.iter().take(MAX_LISTED_FILES).cloned().collect();
        if self.unchecked_files.len() > MAX_LISTED_FILES {
            listed_paths.push(format!("and {} more", self.unchecked_files.len() - MAX_LISTED_FILES));
        }
        let file_count_text = format_count(self.unchecked_files.len(), "file");
        Diagnostic::new(format!("{file_count_text} outside this build could not be checked"))
            .with_note(listed_paths.join("\n"))
            .with_help("enable the project or target in CMake, or add a new file to its CMakeLists.txt")
            .print_warning();
    }
}
