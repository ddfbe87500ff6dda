//! Selects the compiler messages relevant to the specs, and traces each to a spec line or a rule.

use super::input::{GeneratedEntry, UserCodeBlock, VerifyInput};
use super::messages::{self, CompilerMessage, SourcePosition};
use super::{blocks, process};
use crate::diagnostic::{Diagnostic, Location};
use crate::text::Pattern;
use std::path::Path;

/// Later diagnostics are usually caused by the first ones.
const MAX_DIAGNOSTICS: usize = 5;

pub struct RelevanceFilter<'a> {
    root: &'a Path,
    /// Contains the files that TableGen generates.
    build_directory: &'a Path,
    entries: &'a [GeneratedEntry],
    blocks: &'a [UserCodeBlock],
    name_pattern: &'a Pattern,
}

impl<'a> RelevanceFilter<'a> {
    pub fn new(input: &'a VerifyInput, build_directory: &'a Path) -> Self {
        Self {
            root: &input.checkout.root,
            build_directory,
            entries: &input.entries,
            blocks: &input.blocks,
            name_pattern: &input.warning_pattern,
        }
    }

    /// The diagnostics for `path` in the `output` of a compiler that ran in `directory`.
    pub fn collect_diagnostics(
        &self,
        path: &str,
        directory: &Path,
        output: &process::ProcessOutput,
    ) -> Vec<Diagnostic> {
        let mut messages = messages::parse_messages(&output.stderr, directory);
        messages.sort_by_key(|message| !message.is_error);
        let diagnostics = messages.iter().filter_map(|message| self.build_diagnostic(path, message));
        let mut diagnostics: Vec<_> = diagnostics.take(MAX_DIAGNOSTICS).collect();
        if diagnostics.is_empty() && !output.succeeded {
            diagnostics.push(Diagnostic::new(format!("{path} does not compile")).with_note(output.stderr.trim()));
        }
        diagnostics
    }

    fn build_diagnostic(&self, path: &str, message: &CompilerMessage) -> Option<Diagnostic> {
        let spec_location = message.iter_positions().find_map(|position| self.find_spec_location(position));
        // An error in a template or a macro refers to the generated line only in a note.
        let entry = match message.is_error {
            true => message.iter_positions().find_map(|position| self.find_entry_at(position)),
            false => self.find_entry_at(&message.position),
        };
        let description = match message.is_error {
            true => "an error",
            false if spec_location.is_some() || entry.is_some() || self.has_generated_name(message) => "a new warning",
            false => return None,
        };
        let diagnostic =
            Diagnostic::new(format!("{path} compiles with {description}")).with_note(message.text.trim_end());
        Some(match (spec_location, entry) {
            (None, Some(GeneratedEntry { rule, is_edited, .. })) => diagnostic.with_note(match is_edited {
                true => format!("the rule `{rule}` generated this entry, and it was later edited manually"),
                false => format!("the rule `{rule}` wrote this line"),
            }),
            (spec_location, _) => diagnostic.with_location(spec_location),
        })
    }

    /// Ignores warnings in libraries, which print their template arguments, and names followed by
    /// `::`, because no generated name is a namespace.
    fn has_generated_name(&self, CompilerMessage { position, summary, .. }: &CompilerMessage) -> bool {
        let mut name_matches = self.name_pattern.get_regex().find_iter(summary.as_bytes());
        (position.file.starts_with(self.root) || position.file.starts_with(self.build_directory))
            && name_matches.any(|name_match| !summary.as_bytes()[name_match.end()..].starts_with(b"::"))
    }

    fn find_entry_at(&self, position: &SourcePosition) -> Option<&GeneratedEntry> {
        let path = position.file.strip_prefix(self.root).ok()?;
        let contains_position =
            |entry: &&GeneratedEntry| entry.lines.contains(&position.line) && path == Path::new(&entry.path);
        self.entries.iter().find(contains_position)
    }

    /// Searches only generated entries and TableGen output: other code may match a short block.
    fn find_spec_location(&self, position: &SourcePosition) -> Option<Location> {
        let can_be_copy = position.file.starts_with(self.build_directory) || self.find_entry_at(position).is_some();
        if self.blocks.is_empty() || !can_be_copy {
            return None;
        }
        let content = std::fs::read(&position.file).ok()?;
        blocks::find_spec_location(self.blocks, &String::from_utf8_lossy(&content), position.line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Error;

    /// Renders the diagnostics for a compiler's `stderr` about files that contain a block.
    fn render_diagnostics(stderr: &str) -> String {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path().canonicalize().unwrap();
        std::fs::create_dir(root.join("build")).unwrap();
        for file in ["Sema.cpp", "Theirs.cpp", "build/Attrs.inc"] {
            std::fs::write(root.join(file), "{\n  one();\n  two();\n}\n").unwrap();
        }
        let filter = RelevanceFilter {
            root: &root,
            build_directory: &root.join("build"),
            entries: &[GeneratedEntry {
                path: "Sema.cpp".into(),
                lines: 1..=4,
                rule: "check".into(),
                is_edited: false,
                is_whole_file: false,
            }],
            blocks: &blocks::tests::parse_blocks("\n\ncheck = '''\none();\ntwo();\n'''"),
            name_pattern: &Pattern::from("Mark"),
        };
        let output = process::ProcessOutput { succeeded: true, stdout: String::new(), stderr: stderr.into() };
        let diagnostics = Error(filter.collect_diagnostics("Sema.cpp", &root, &output));
        anstream::adapter::strip_str(&diagnostics.to_string()).to_string()
    }

    #[test]
    fn message_or_note_in_a_block_is_located_in_the_spec() {
        for stderr in [
            "Sema.cpp:3:3: error: no two",
            "build/Attrs.inc:3:3: warning: odd",
            "Theirs.cpp:1:1: warning: odd\nbuild/Attrs.inc:3:3: note: in instantiation of",
            "Sema.cpp:3:6:   required from here\nTheirs.cpp:1:1: warning: odd",
        ] {
            assert!(render_diagnostics(stderr).contains("spec.toml:5:1"), "{stderr}");
        }
    }

    #[test]
    fn warning_in_other_code_that_matches_a_block_is_ignored() {
        assert_eq!(render_diagnostics("Theirs.cpp:3:3: warning: odd"), "");
        assert_eq!(render_diagnostics("build/Attrs.inc:4:1: warning: odd"), "");
    }
}
