//! Inserts, replaces and deletes entries. A deletion reverts an insertion byte for byte.

use super::position::InsertionPoint;
use super::{AnchorError, Entry, InsertPosition, Layout, List, ListPattern, Pattern, Source, Spacing, Span};
use std::cell::OnceCell;

/// Edits one list. An edit invalidates all later spans, so apply edits in reverse order.
pub struct Editor<'a> {
    pub source: &'a mut Source,
    pub layout: Layout<'a>,
}

impl Source {
    /// Returns the span that deleting `entry` removes.
    pub fn get_entry_span(&self, entry: &Entry, layout: Layout) -> Span {
        self.find_exclusive_lines(entry, layout).unwrap_or(entry.span.clone())
    }

    /// Returns the number of the line on which a new entry with `key` would start.
    pub fn find_insertion_line(&self, list: &List, key: &str, layout: Layout) -> Result<usize, AnchorError> {
        Ok(self.get_line_number(self.find_insertion_point(list, key, layout)?.offset))
    }
}

impl Editor<'_> {
    /// Replaces `entry` with `text`, or deletes it.
    pub fn set_entry(&mut self, entry: &Entry, text: Option<&str>) {
        match text {
            Some(text) => self.replace_entry(entry, text),
            None => self.delete_entry(entry),
        }
    }

    fn replace_entry(&mut self, entry: &Entry, text: &str) {
        match self.source.find_exclusive_lines(entry, self.layout) {
            Some(lines) => self.source.replace_span(lines, &format!("{text}\n")),
            None if self.layout.is_inline() => {
                let text = self.format_operand(text, entry.span.start);
                self.source.replace_span(entry.span.clone(), &text);
            }
            None => self.source.replace_span(entry.span.clone(), text.trim_start()),
        }
    }

    fn delete_entry(&mut self, entry: &Entry) {
        let source = &mut *self.source;
        let mut span = source.get_entry_span(entry, self.layout);
        // An earlier release may have spaced an entry that is now tight.
        let has_extra_empty_line = matches!(self.layout.position, InsertPosition::After(_))
            || span.end < source.get_text().len() && source.is_empty_line(&(span.end..source.find_next_line(span.end)));
        if (matches!(self.layout.spacing, Spacing::Spaced | Spacing::Neighbours)
            || has_extra_empty_line && !self.layout.is_inline())
            && span.start == source.find_line_start(span.start)
            && let Some(line) = source.find_line_above(span.start).filter(|line| source.is_empty_line(line))
        {
            span.start = line.start;
        }
        source.replace_span(span, "");
    }

    /// Reorders the entries named in `keys` to match that order. Other entries do not move.
    pub fn sort_entries(&mut self, list: &List, keys: &[String]) {
        let mut entries = Vec::from_iter(keys.iter().filter_map(|key| list.get(key)));
        let to_text = |entry: &&Entry| self.source.extract_text(&self.source.get_entry_span(entry, self.layout));
        let texts = Vec::from_iter(entries.iter().map(to_text));
        entries.sort_by_key(|entry| entry.span.start);
        for (entry, text) in entries.iter().zip(texts).rev() {
            self.replace_entry(entry, text.trim_end());
        }
    }

    /// Inserts the `expected` (key, text) pairs that `list` lacks. Their order relative to the
    /// existing expected entries is preserved, so inserting them one at a time gives the same file.
    pub fn insert_entries(&mut self, list: &List, expected: &[(&str, &str)]) -> Result<(), AnchorError> {
        let existing: Vec<_> = expected.iter().map(|(key, _)| list.get(key)).collect();
        let is_sorted = matches!(self.layout.position, InsertPosition::Sorted);
        // The insertion point depends on the key only in a sorted list. Otherwise it is cached,
        // because finding it may scan the whole file.
        let (mut insertions, shared_point) = (Vec::new(), OnceCell::new());
        for (index, &(key, text)) in expected.iter().enumerate().filter(|(index, _)| existing[*index].is_none()) {
            let find_point = || self.source.find_insertion_point(list, key, self.layout);
            let point = match is_sorted {
                true => find_point()?,
                false => (self.find_adjacent_point(list, existing.split_at(index)))
                    .map_or_else(|| shared_point.get_or_init(find_point).clone(), Ok)?,
            };
            insertions.push((point, key, text));
        }
        insertions.sort_by_key(|&(point, key, _)| (point.offset, is_sorted.then_some(key)));
        if let Some((first_point, ..)) = insertions.first() {
            self.parenthesize_condition(first_point.offset..list.scope.end);
        }
        for group in insertions.chunk_by(|left, right| left.0.offset == right.0.offset).rev() {
            let point = group[0].0;
            let text: String = group.iter().map(|&(point, _, text)| self.format_entry(text, point)).collect();
            self.source.replace_span(point.offset..point.offset, &text);
            if let (Some(terminator), Some(entry)) = (self.layout.terminator, point.previous_entry)
                && !self.source.get_mask()[entry.span.clone()].ends_with(terminator.as_bytes())
            {
                self.source.replace_span(entry.span.end..entry.span.end, terminator);
            }
        }
        Ok(())
    }

    /// Returns an insertion point next to the nearest expected entry that already exists.
    fn find_adjacent_point<'l>(
        &self,
        list: &'l List,
        (preceding, following): (&[Option<&'l Entry>], &[Option<&'l Entry>]),
    ) -> Option<InsertionPoint<'l>> {
        let (source, layout) = (&*self.source, self.layout);
        let min_offset = if matches!(layout.position, InsertPosition::Tail) { source.find_tail_start(list) } else { 0 };
        let is_usable = |entry: &&&Entry| entry.span.start >= min_offset;
        let mut preceding = preceding.iter().rev().flatten().filter(is_usable);
        let mut following = following.iter().flatten().filter(is_usable);
        (preceding.find_map(|entry| source.find_point_after(entry, layout)))
            .or_else(|| following.find_map(|entry| source.find_point_before(entry, layout)))
    }

    fn format_entry(&self, text: &str, point: InsertionPoint) -> String {
        match (self.layout.is_inline(), point.is_spaced) {
            (true, _) => self.format_operand(text, point.offset),
            (false, true) => format!("\n{text}\n"),
            (false, false) => format!("{text}\n"),
        }
    }

    /// Puts the operand `text` on its own line, and aligns the following code with `offset`.
    fn format_operand(&self, text: &str, offset: usize) -> String {
        let Some(operator) = self.layout.join_operator else {
            return text.into();
        };
        let indented_newline = format!("\n{}", " ".repeat(offset - self.source.find_line_start(offset)));
        format!("{text} {operator}\n").replace('\n', &indented_newline)
    }

    /// Parenthesizes a `condition` such as `a || b`, so that it stays one operand of an added `&&`.
    fn parenthesize_condition(&mut self, condition: Span) {
        if self.layout.join_operator == Some("&&") && self.has_low_precedence_operator(&condition) {
            self.source.replace_span(condition.end..condition.end, ")");
            self.source.replace_span(condition.start..condition.start, "(");
        }
    }

    fn has_low_precedence_operator(&self, condition: &Span) -> bool {
        let mut get_depth = self.source.track_bracket_depth(condition.start);
        let mask = self.source.get_mask();
        let is_low_precedence = |&offset: &usize| mask[offset] == b'?' || mask[offset..].starts_with(b"||");
        condition.clone().filter(is_low_precedence).any(|offset| get_depth(offset) == 0)
    }

    /// Removes the parentheses that `parenthesize_condition` added for a joined entry.
    pub fn remove_redundant_parentheses(&mut self, list: &List) {
        let Span { start, end } = list.scope;
        if self.layout.join_operator.is_some()
            && self.source.get_mask()[start] == b'('
            && self.source.find_closing_bracket(start) == Some(end - 1)
            && self.has_low_precedence_operator(&(start + 1..end - 1))
        {
            self.source.replace_span(end - 1..end, "");
            self.source.replace_span(start..start + 1, "");
        }
    }

    /// Writes the entry count into the first group of `count_pattern`, if that matches. Returns
    /// whether the count changed.
    pub fn update_count(&mut self, list_pattern: ListPattern, count_pattern: &Pattern) -> Result<bool, AnchorError> {
        let count_match =
            count_pattern.get_regex().captures(self.source.get_text()).and_then(|captures| captures.get(1));
        let Some(span) = count_match.map(|count_match| count_match.range()) else {
            return Ok(false);
        };
        let entry_count = self.source.parse_list(list_pattern)?.entries.len().to_string();
        let is_changed = self.source.extract_text(&span) != entry_count;
        self.source.replace_span(span, &entry_count);
        Ok(is_changed)
    }
}
