//! Finds the LLVM headers that a source includes first, which can be precompiled.
//!
//! Only headers that the source itself includes are used. It therefore compiles without the
//! precompiled header too, as in a tree.

use super::generated::{REQUIRED_PASS_HEADER, TextFiles};
use crate::spec::{IncludeTarget, Includes, PassFiles};
use std::collections::{BTreeSet, HashSet};
use std::ops::ControlFlow;

pub type HeaderNames = BTreeSet<String>;

pub struct PreambleScanner<'a> {
    files: &'a PassFiles,
    /// These change with the specs, so their includes are precompiled instead.
    generated_headers: &'a TextFiles,
    visited_indexes: HashSet<usize>,
    header_names: HeaderNames,
}

impl<'a> PreambleScanner<'a> {
    pub fn new(files: &'a PassFiles, generated_headers: &'a TextFiles) -> Self {
        Self { files, generated_headers, visited_indexes: HashSet::new(), header_names: HeaderNames::new() }
    }

    /// Scans the file at `index` of the pass's files.
    pub fn scan_source(mut self, index: usize) -> HeaderNames {
        let _ = self.visit_file(index);
        self.header_names
    }

    pub fn scan_header(mut self, name: &str) -> HeaderNames {
        self.visit_header(name);
        self.header_names
    }

    /// Breaks at the first directive that could change the meaning of a later include.
    fn visit_file(&mut self, index: usize) -> ControlFlow<()> {
        let file = &self.files.files[index];
        if !self.visited_indexes.insert(index) {
            return ControlFlow::Continue(());
        }
        for (include, target) in file.iter_includes().take_while(|(include, _)| include.is_in_preamble) {
            match target {
                IncludeTarget::Adjacent(index) | IncludeTarget::InIncludeDirectory(index) => self.visit_file(*index)?,
                IncludeTarget::NotFound => self.visit_header(&include.name),
                IncludeTarget::Installed | IncludeTarget::NotCopyable(_) => return ControlFlow::Break(()),
            }
        }
        if file.includes.has_other_directives { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn visit_header(&mut self, name: &str) {
        if let Some((_, text)) = self.generated_headers.iter().find(|(path, _)| path == name) {
            let preamble = text.split_once("\nnamespace ").map_or(&**text, |(preamble, _)| preamble);
            Includes::scan_text(preamble).directives.iter().for_each(|include| self.visit_header(&include.name));
        } else if name == REQUIRED_PASS_HEADER || name.starts_with("llvm/") && name.ends_with(".h") {
            self.header_names.insert(name.into());
        }
    }
}
