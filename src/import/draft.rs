//! A spec under construction, with the code that it covers and the code that it does not.

use crate::spec;
use crate::text::{Span, normalize_cpp};
use crate::tree::{File, TreePath};
use crate::uses::SourceLine;
use serde::Serialize;
use std::{fmt, ops::RangeInclusive};

/// A byte range in a file.
#[derive(Clone)]
pub struct SourceSpan {
    pub file: File,
    pub span: Span,
}

/// Code or behavior that the spec does not cover. Items sort by priority, then by file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct UnimportedItem {
    pub kind: ItemKind,
    pub file: TreePath,
    pub line: usize,
    pub why: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ItemKind {
    /// The spec accepts other programs, generates other IR, or is refused.
    Meaning,
    /// Code that uses the attribute, and must be copied.
    Code,
}

/// A group of spec keys that is dropped as a unit if the model rejects it.
#[derive(Clone, Copy, PartialEq)]
pub enum KeyGroup {
    /// Keys that are never dropped.
    Record,
    Excludes,
    Implies,
    Requires,
    Check,
    Lowering,
    Function,
    Members,
    /// Code that no key covers, and that is already listed in `unimported`.
    Unimported,
}

pub struct Draft {
    /// The name of the TableGen record.
    pub name: String,
    pub record_location: SourceSpan,
    pub spec: spec::Attribute,
    /// Whether llvm-attr generated the attribute.
    pub is_generated: bool,
    /// For each `enum` argument, the C++ enumerator names of its `values`.
    pub enumerators: Vec<Vec<String>>,
    /// The indices of the optional arguments.
    pub optional_indices: Vec<usize>,
    /// The hand-written lowering that `spec.ir` replaces.
    pub lowering: Option<ImportedLowering>,
    pub tracked_spans: Vec<(KeyGroup, SourceSpan)>,
    /// Whole constructs that the spec replaces, unless they contain unimported code.
    pub constructs: Vec<SourceSpan>,
    pub unimported: Vec<UnimportedItem>,
    /// The expressions for imported options that the spec's code may use.
    pub option_reads: Vec<String>,
}

pub struct ImportedLowering {
    pub is_for_globals: bool,
    /// Equivalent code for `[attribute.code]`, which applies to definitions only.
    pub code: Option<String>,
    pub location: SourceSpan,
}

impl SourceSpan {
    pub fn new(file: &File, span: Span) -> Self {
        Self { file: file.clone(), span }
    }

    pub fn get_text(&self) -> String {
        self.file.source.extract_text(&self.span)
    }

    pub fn get_normalized_code(&self) -> String {
        normalize_cpp(&self.get_text())
    }

    /// Returns the text with the indentation of its first line removed from every line.
    pub fn get_dedented_text(&self) -> String {
        let indent_width = self.span.start - self.file.source.find_line_start(self.span.start);
        textwrap::dedent(&(" ".repeat(indent_width) + &self.get_text()))
    }

    /// Narrows the span of a `case` to its label.
    pub fn to_case_label(&self) -> Self {
        let length = self.get_text().replace("::", "  ").find(':').map_or(0, |offset| offset + 1);
        Self::new(&self.file, self.span.start..self.span.start + length)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.file.path == other.file.path && self.span.start < other.span.end && other.span.start < self.span.end
    }

    pub fn get_line_range(&self) -> RangeInclusive<usize> {
        let get_line_number = |offset| self.file.source.get_line_number(offset);
        get_line_number(self.span.start)..=get_line_number(self.span.end.max(self.span.start + 1) - 1)
    }

    pub fn to_unimported(&self, reason: impl Into<String>) -> UnimportedItem {
        UnimportedItem {
            kind: ItemKind::Meaning,
            file: self.file.path.clone(),
            line: *self.get_line_range().start(),
            why: reason.into(),
        }
    }

    /// Like `to_unimported`, but appends the first source line to `reason`.
    pub fn to_quoted_unimported(&self, reason: &str) -> UnimportedItem {
        UnimportedItem::from_line(SourceLine::from_offset(&self.file.path, &self.file.source, self.span.start), reason)
    }
}

impl UnimportedItem {
    pub fn from_mention(line: SourceLine) -> Self {
        Self::from_line(line, "references the attribute").with_kind(ItemKind::Code)
    }

    pub fn with_kind(self, kind: ItemKind) -> Self {
        Self { kind, ..self }
    }

    pub fn from_line(SourceLine { file, line, text }: SourceLine, reason: &str) -> Self {
        let reason = format!("{reason}: {text}");
        Self { kind: ItemKind::Meaning, file, line, why: reason }
    }
}

/// Always one line: control characters from the tree become spaces.
impl fmt::Display for UnimportedItem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = format!("{}:{}: {}", self.file, self.line, self.why);
        f.write_str(&text.replace(char::is_control, " "))
    }
}

impl Draft {
    pub fn new(name: &str, record_location: SourceSpan, is_generated: bool) -> Self {
        Self {
            name: name.into(),
            spec: spec::Attribute { name: Some(name.into()), imported: !is_generated, ..spec::Attribute::default() },
            is_generated,
            enumerators: Vec::new(),
            optional_indices: Vec::new(),
            lowering: None,
            tracked_spans: vec![(KeyGroup::Record, record_location.clone())],
            constructs: Vec::new(),
            unimported: Vec::new(),
            option_reads: Vec::new(),
            record_location,
        }
    }

    /// Returns the name of the attribute's Clang class.
    pub fn get_class_name(&self) -> String {
        format!("{}Attr", self.name)
    }

    pub fn track_span(&mut self, key_group: KeyGroup, location: SourceSpan) {
        self.tracked_spans.push((key_group, location));
    }

    /// Lists `location` once, however many of its lines mention the attribute.
    pub fn report_unimported(&mut self, location: SourceSpan, reason: &str) {
        self.unimported.push(location.to_quoted_unimported(reason));
        self.track_span(KeyGroup::Unimported, location);
    }

    /// Lists all code tracked under `key_group` as unimported.
    pub fn drop_key_group(&mut self, key_group: KeyGroup, reason: &str) {
        for (_, location) in
            Vec::from_iter(self.tracked_spans.extract_if(.., |(span_group, _)| *span_group == key_group))
        {
            self.report_unimported(location, reason);
        }
    }
}
