//! Finds the insertion point for a new entry: never inside `#if` or after a fallthrough.

use super::{AnchorError, Entry, List, Pattern, Source, Span};
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InsertPosition {
    /// After the last entry.
    #[default]
    Last,
    /// At the position of its key in byte order.
    Sorted,
    /// At the start of the scope.
    Start,
    /// At the end of the scope.
    End,
    /// Like `End`, and below all code that is not an entry, because the entry may refer to it.
    Tail,
    /// Above the only matching statement in the scope, and above that statement's comment.
    Before(Pattern),
    /// Below the only matching statement in the scope.
    After(Pattern),
}

/// Whether an empty line precedes an entry.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Spacing {
    #[default]
    Tight,
    Spaced,
    /// The same spacing as the preceding entry.
    Neighbours,
    /// The entry shares a line with other code, and its text includes the separator.
    Inline,
}

/// How the entries of a list are positioned and formatted.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub position: &'a InsertPosition,
    pub spacing: Spacing,
    /// Whether the comment above an entry is part of it.
    pub includes_comment: bool,
    /// The text that ends each entry. It is optional after the last entry.
    pub terminator: Option<&'a str>,
    /// The operator that joins an entry to a condition.
    pub join_operator: Option<&'a str>,
}

/// A byte offset between two entries at which a new entry can be inserted.
#[derive(Clone, Copy)]
pub(super) struct InsertionPoint<'a> {
    pub offset: usize,
    pub previous_entry: Option<&'a Entry>,
    pub is_spaced: bool,
}

impl Layout<'_> {
    pub(super) fn is_inline(&self) -> bool {
        self.spacing == Spacing::Inline || self.join_operator.is_some()
    }
}

impl Source {
    /// Returns the full lines of `entry`, or `None` if it shares a line with other code.
    pub(super) fn find_exclusive_lines(&self, entry: &Entry, layout: Layout) -> Option<Span> {
        let Span { start, end } = entry.span;
        let lines = self.find_line_start(start)..self.find_next_line(end - 1);
        if layout.is_inline() || self.has_code(lines.start..start) || self.has_code(end..lines.end) {
            return None;
        }
        let start = if layout.includes_comment { self.skip_comments_above(lines.start) } else { lines.start };
        Some(start..lines.end)
    }

    fn is_after_empty_line(&self, entry: &Entry) -> bool {
        let start = self.skip_comments_above(self.find_line_start(entry.span.start));
        self.skip_empty_lines_above(start) < start
    }

    fn is_spaced(&self, neighbour: Option<&Entry>, layout: Layout) -> bool {
        match layout.spacing {
            Spacing::Spaced => true,
            Spacing::Neighbours => neighbour.is_none_or(|entry| self.is_after_empty_line(entry)),
            Spacing::Tight | Spacing::Inline => false,
        }
    }

    pub(super) fn find_point_after<'a>(&self, entry: &'a Entry, layout: Layout) -> Option<InsertionPoint<'a>> {
        let end = entry.span.end;
        let offset = if layout.is_inline() { end } else { self.find_next_line(end - 1) };
        let is_safe = !entry.is_conditional && !entry.falls_through && !self.has_code(end..offset);
        let is_spaced = self.is_spaced(Some(entry), layout);
        is_safe.then_some(InsertionPoint { offset, previous_entry: Some(entry), is_spaced })
    }

    pub(super) fn find_point_before<'a>(&self, entry: &Entry, layout: Layout) -> Option<InsertionPoint<'a>> {
        if entry.is_conditional || entry.is_shared {
            return None;
        }
        let is_spaced = self.is_spaced(Some(entry), layout);
        let offset = match self.find_exclusive_lines(entry, layout) {
            Some(lines) if is_spaced => self.skip_empty_lines_above(self.skip_comments_above(lines.start)),
            Some(lines) => lines.start,
            None if layout.is_inline() => entry.span.start,
            None => return None,
        };
        Some(InsertionPoint { offset, previous_entry: None, is_spaced })
    }

    pub(super) fn find_insertion_point<'a>(
        &self,
        list: &'a List,
        key: &str,
        layout: Layout,
    ) -> Result<InsertionPoint<'a>, AnchorError> {
        let List { scope, entries, .. } = list;
        let make_point =
            |offset| InsertionPoint { offset, previous_entry: None, is_spaced: self.is_spaced(None, layout) };
        let make_end_point = || {
            let line_start = self.find_line_start(scope.end);
            // If the entry were inserted above a trailing empty line, `git diff` would show that
            // line as added.
            let is_end_of_file = line_start == self.get_text().len();
            make_point(if is_end_of_file { line_start } else { self.skip_empty_lines_above(line_start) })
        };
        let find_after_last =
            |entries: &'a [Entry]| entries.iter().rev().find_map(|entry| self.find_point_after(entry, layout));
        let point = match layout.position {
            InsertPosition::Start if layout.is_inline() => Some(make_point(self.skip_white_space(scope.start))),
            InsertPosition::Start => Some(make_point(self.find_next_line(scope.start.saturating_sub(1)))),
            InsertPosition::End | InsertPosition::Tail => Some(make_end_point()),
            // A documentation section may be empty. An empty list in code means that its syntax
            // changed and the pattern no longer matches.
            InsertPosition::Last if entries.is_empty() && layout.spacing == Spacing::Neighbours => {
                (!self.language.is_code()).then(make_end_point)
            }
            InsertPosition::Last => find_after_last(entries),
            InsertPosition::Sorted => find_after_last(&entries[..find_sorted_index(entries, key)])
                .or_else(|| entries.iter().find_map(|entry| self.find_point_before(entry, layout))),
            InsertPosition::Before(pattern) => {
                let line_start = self.find_line_start(self.find_top_level_match(scope, pattern)?.start);
                Some(make_point(self.skip_empty_lines_above(self.skip_comments_above(line_start))))
            }
            InsertPosition::After(pattern) => {
                let end = self.find_statement_end(self.find_top_level_match(scope, pattern)?.start);
                end.map(|end| make_point(self.find_next_line(end - 1)))
            }
        };
        let min_offset = if matches!(layout.position, InsertPosition::Sorted) {
            self.find_line_start(scope.start)
        } else {
            scope.start
        };
        let is_in_scope =
            |point: &InsertionPoint| min_offset <= point.offset && point.offset <= self.find_next_line(scope.end);
        point.filter(is_in_scope).ok_or_else(|| AnchorError::from_expected("a safe insertion point for a new entry"))
    }

    /// Returns the start offset of the consecutive entries at the end of the scope.
    pub(super) fn find_tail_start(&self, list: &List) -> usize {
        let mut start = list.scope.end;
        for entry in list.entries.iter().rev() {
            if self.has_code(entry.span.end.min(start)..start) {
                break;
            }
            start = entry.span.start;
        }
        start
    }

    fn find_top_level_match(&self, scope: &Span, pattern: &Pattern) -> Result<Span, AnchorError> {
        let (mut get_bracket_depth, mut get_conditional_depth) =
            (self.track_bracket_depth(scope.start), self.track_conditional_depth(scope.start));
        let matches = self
            .iter_matches(scope, pattern)
            .filter(|span| get_bracket_depth(span.start) == 0 && get_conditional_depth(span.start) == 0);
        self.require_single_match(matches.collect(), pattern)
    }
}

/// Returns the index for `key` that leaves the fewest `entries` out of order, because real lists
/// are only mostly sorted.
fn find_sorted_index(entries: &[Entry], key: &str) -> usize {
    let (mut best_index, mut best_score, mut score) = (0, 0, 0);
    for (index, entry) in entries.iter().enumerate() {
        score += if entry.key.as_str() < key { 1 } else { -1 };
        if score > best_score {
            (best_index, best_score) = (index + 1, score);
        }
    }
    best_index
}
