//! Finds the functions that implement calling conventions in a back end.

use super::SourceLine;
use crate::rules::PROJECT;
use crate::text::{Language, Pattern, Source};
use crate::tree::{self, Checkout};
use std::path::Path;

/// The definitions in the back end that registers `architecture`, by file. Each `text` is a qualified name.
pub fn list_convention_functions(checkout: &Checkout, architecture: &str) -> Vec<SourceLine> {
    let config = &PROJECT.back_ends;
    let read_source = |path: &Path| Some(Source::new(std::fs::read(path).ok()?, Language::Cpp));
    let registration = Pattern::from(format!(r"\bTriple::{architecture}\b").as_str());
    let is_back_end = |directory: &Path| {
        let mut sources =
            tree::walk_sources(&directory.join(&config.registration)).filter_map(|file| read_source(file.path()));
        sources.any(|source| registration.get_regex().is_match(source.get_mask()))
    };
    let directories = std::fs::read_dir(checkout.get_directory(&config.directory)).into_iter().flatten().flatten();
    let files = directories
        .map(|entry| entry.path())
        .filter(|path| is_back_end(path))
        .flat_map(|path| tree::walk_sources(&path));
    // A call is indented, and a definition is not.
    let definition = Pattern::from(
        format!(r"(?m)^(?:\w[^\n(]*?)?\b(\w+::(?:{}))\(", config.convention_functions.join("|")).as_str(),
    );
    let mut functions = Vec::new();
    for file in files {
        let (Some(source), Ok(path)) = (read_source(file.path()), file.path().strip_prefix(&checkout.root)) else {
            continue;
        };
        let names = definition.get_regex().captures_iter(source.get_mask()).filter_map(|captures| captures.get(1));
        functions.extend(names.map(|name| SourceLine {
            text: source.extract_text(&name.range()),
            ..SourceLine::from_offset(&path.to_string_lossy(), &source, name.start())
        }));
    }
    functions.sort();
    functions
}
