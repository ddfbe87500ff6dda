//! Tells which lines of the work tree a baseline revision already has.

use crate::diff::find_hunks;
use crate::template::Engine;
use crate::uses::SourceLine;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

/// The 0-based ranges of added lines, or `None` if the baseline lacks the file.
type AddedLines = Option<Vec<Range<usize>>>;

pub struct BaselineLines<'a> {
    engine: &'a Engine,
    baseline: Option<&'a Engine>,
    added_lines: Mutex<HashMap<String, Arc<OnceLock<AddedLines>>>>,
}

impl<'a> BaselineLines<'a> {
    pub fn new(engine: &'a Engine, baseline: Option<&'a Engine>) -> Self {
        Self { engine, baseline, added_lines: Mutex::default() }
    }

    pub fn contains(&self, line: &SourceLine) -> bool {
        let find_added_lines = || {
            let [old, new] = [self.baseline?, self.engine].map(|engine| engine.tree.read_tree_path(&line.file, None));
            let hunks = find_hunks(old.ok()??.source.get_text(), new.ok()??.source.get_text());
            Some(hunks.into_iter().map(|hunk| hunk.new).collect())
        };
        let cell = self.added_lines.lock().unwrap().entry(line.file.clone()).or_default().clone();
        let added_lines = cell.get_or_init(find_added_lines).as_ref();
        added_lines.is_some_and(|ranges| !ranges.iter().any(|range| range.contains(&(line.line - 1))))
    }
}
