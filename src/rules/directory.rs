//! A directory of rule files and their templates.

use crate::diagnostic::{Context, Result};
use crate::document::Document;
use crate::limits;
use include_dir::{Dir, include_dir};
use std::path::Path;

static BUILT_IN_RULES: Dir = include_dir!("$CARGO_MANIFEST_DIR/anchors");

const TEMPLATE_DIRECTORY: &str = "templates";

#[derive(Default)]
pub struct RuleDirectory {
    pub(super) rule_files: Vec<Document>,
    /// Each template, with its path relative to `templates/`.
    pub(super) templates: Vec<(String, Document)>,
    pub(super) is_built_in: bool,
}

impl RuleDirectory {
    pub(super) fn load_built_in() -> Self {
        let mut directory = Self { is_built_in: true, ..Self::default() };
        let mut pending: Vec<&Dir> = BUILT_IN_RULES.dirs().collect();
        while !pending.is_empty() {
            for file in pending.iter().flat_map(|subdirectory| subdirectory.files()) {
                let name = format!("anchors/{}", file.path().display());
                let text = file.contents_utf8().expect("the built-in rules are UTF-8");
                directory.add_document(file.path(), Document::new(&name, text));
            }
            pending = pending.iter().flat_map(|subdirectory| subdirectory.dirs()).collect();
        }
        directory
    }

    /// Reads a fork's rule files and templates from `root`.
    pub fn from_path(root: &Path) -> Result<Self> {
        let mut directory = Self::default();
        for file in walkdir::WalkDir::new(root).sort_by_file_name() {
            let file = file.with_context(format_args!("read the rules in {}", root.display()))?;
            let path = file.path().strip_prefix(root).unwrap_or(file.path());
            let is_hidden = file.file_name().as_encoded_bytes().starts_with(b".");
            let is_template = path.starts_with(TEMPLATE_DIRECTORY) && !is_hidden;
            if (is_toml(file.path()) || is_template) && file.path().is_file() {
                directory.add_document(path, Document::from_file(file.path(), limits::MAX_RULE_FILE_BYTES)?);
            }
        }
        Ok(directory)
    }

    fn add_document(&mut self, path: &Path, document: Document) {
        match path.strip_prefix(TEMPLATE_DIRECTORY) {
            Ok(name) if !is_toml(name) => self.templates.push((name.display().to_string(), document)),
            _ => self.rule_files.push(document),
        }
    }
}

fn is_toml(path: &Path) -> bool {
    let extension = path.extension();
    extension.is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}
