//! Textual IR, with each attribute group and metadata node expanded at its uses.

use super::plugin::PLUGIN;
use regex::{Captures, Regex};
use std::collections::{BTreeSet, HashMap};

pub struct Module {
    text: String,
    /// The command that produced `text`.
    command_line: String,
}

pub struct Function<'a> {
    pub name: &'a str,
    pub header: &'a str,
    pub body: &'a str,
}

impl Module {
    pub fn new(text: &str, command_line: String) -> Self {
        let normalized_text = PLUGIN.as_ref().map(|plugin| plugin.convert_to_keywords(text));
        let text = normalized_text.as_deref().unwrap_or(text);
        for internal_marker in ["llvm-attr:", "decl.ptr", "llvm.loop.align"] {
            assert!(!text.contains(internal_marker), "{command_line} leaves {internal_marker} in\n{text}");
        }
        let definition_pattern = Regex::new(r"(?m)^(?:attributes )?([#!]\d+) = (.*)").unwrap();
        let to_pair = |captures: Captures| (captures[1].to_owned(), captures[2].to_owned());
        let mut definitions: HashMap<_, _> = definition_pattern.captures_iter(text).map(to_pair).collect();
        // A loop metadata node refers to itself.
        for (name, node) in &mut definitions {
            *node = node.replace(&format!("distinct !{{{name},"), "distinct !{");
        }
        let expand_reference = |captures: &Captures| definitions.get(&captures[0]).cloned().unwrap_or_default();
        let (reference_pattern, mut text) =
            (Regex::new(r"[#!]\d+").unwrap(), definition_pattern.replace_all(text, "").into_owned());
        // Twice, for the entries of a loop or of a repeatable mark.
        for _ in 0..2 {
            text = reference_pattern.replace_all(&text, expand_reference).into();
        }
        Self { text, command_line }
    }

    pub fn iter_lines(&self) -> impl Iterator<Item = &str> {
        self.text.lines()
    }

    pub fn iter_functions(&self) -> impl Iterator<Item = Function<'_>> {
        self.text.split("\ndefine ").skip(1).map(|text| {
            let (header, remainder) = text.split_once('\n').unwrap();
            let (_, name) = header.split_once('@').unwrap();
            Function {
                name: name.split_once('(').unwrap().0.trim_matches('"'),
                header,
                body: remainder.split_once("\n}").unwrap().0,
            }
        })
    }

    #[track_caller]
    pub fn get_function(&self, name: &str) -> Function<'_> {
        let function = self.iter_functions().find(|candidate| candidate.name == name);
        self.assert_condition(function.is_some(), &format!("`{name}` is defined"));
        function.unwrap()
    }

    #[track_caller]
    pub fn assert_condition(&self, condition: bool, expectation: &str) {
        assert!(condition, "expectation failed: {expectation}\n{}\n{}", self.command_line, self.text);
    }

    /// Asserts that each probe.h call in `source` is emitted, and that its function has `mark`
    /// if and only if it calls `inside`.
    #[track_caller]
    pub fn assert_probes(&self, source: &str, mark: &str) {
        let find_probes = |text: &str, pattern: &str| -> BTreeSet<(String, String)> {
            let regex = Regex::new(pattern).unwrap();
            regex.captures_iter(text).map(|captures| (captures[1].into(), captures[2].into())).collect()
        };
        let mut missing_probes = find_probes(source, r"\b(inside|outside)\((\d+)\)");
        assert!(!missing_probes.is_empty());
        for function in self.iter_functions() {
            for probe in find_probes(function.body, r"@(inside|outside)\(i32[a-z ]* (\d+)\)") {
                let is_expected = function.header.contains(mark) == (probe.0 == "inside");
                self.assert_condition(is_expected, &format!("{probe:?} belongs in {}", function.name));
                missing_probes.remove(&probe);
            }
        }
        self.assert_condition(missing_probes.is_empty(), &format!("{missing_probes:?} are emitted"));
    }
}
