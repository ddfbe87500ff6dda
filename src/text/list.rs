//! Reads the keyed entries inside a scope.

use super::{AnchorError, Pattern, ScopeStep, Source, Span};
use foldhash::HashMap;
use serde::Deserialize;

/// How far an entry extends from the match of its `head` pattern.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Extent {
    /// The match is the whole entry.
    #[default]
    Match,
    /// Up to the `;` or `}` that ends a statement, a function or a record.
    Statement,
    /// A `case` label with its body.
    Case,
    /// A line with the indented lines under it.
    Indented,
}

/// The scope of a list and the patterns that match its entries.
#[derive(Clone, Copy)]
pub struct ListPattern<'a> {
    pub scope: &'a [ScopeStep],
    /// Matches the start of an entry. The capture group `key` is the entry's key.
    pub head: &'a Pattern,
    pub extent: Extent,
    /// If set, an entry must also contain a match of this pattern.
    pub required_pattern: Option<&'a Pattern>,
    /// Whether entries are matched at any bracket depth.
    pub includes_nested: bool,
    /// Whether `head` is matched against the unmasked text, with comments and directives.
    pub is_raw: bool,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub span: Span,
    /// Whether the entry is inside an `#if` that starts within the scope.
    pub is_conditional: bool,
    /// Whether the entry is part of another, or is a `case` that shares its body with another
    /// label.
    pub is_shared: bool,
    /// Whether the entry is a `case` that falls through.
    pub(super) falls_through: bool,
}

#[derive(Clone, Debug)]
pub struct List {
    pub scope: Span,
    pub entries: Vec<Entry>,
    indexes_by_key: HashMap<String, Vec<usize>>,
}

impl List {
    fn new(scope: Span, entries: Vec<Entry>) -> Self {
        let mut indexes_by_key = HashMap::<_, Vec<_>>::default();
        for (index, entry) in entries.iter().enumerate() {
            indexes_by_key.entry(entry.key.clone()).or_default().push(index);
        }
        Self { scope, entries, indexes_by_key }
    }

    pub fn get_indexes(&self, key: &str) -> &[usize] {
        self.indexes_by_key.get(key).map_or(&[], Vec::as_slice)
    }

    pub fn get(&self, key: &str) -> Option<&Entry> {
        self.iter_by_key(key).next()
    }

    pub fn iter_by_key<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a Entry> + use<'a> {
        self.get_indexes(key).iter().map(|&index| &self.entries[index])
    }

    /// Excludes the entries with `key` from later lookups.
    pub fn hide_key(&mut self, key: &str) {
        self.indexes_by_key.remove(key);
    }
}

/// Yields each match of `head` with its group `key`. Unlike `captures_iter`, it allocates only
/// once.
fn iter_keyed_matches<'t>(head: &Pattern, text: &'t [u8]) -> impl Iterator<Item = (Span, &'t [u8])> {
    let regex = head.get_regex();
    let key_group = regex.capture_names().position(|name| name == Some("key"));
    let (mut locations, mut offset) = (regex.capture_locations(), 0);
    std::iter::from_fn(move || {
        let full_match = (offset <= text.len()).then(|| regex.captures_read_at(&mut locations, text, offset))??;
        offset = full_match.end() + usize::from(full_match.is_empty());
        let (start, end) = key_group.and_then(|group_index| locations.get(group_index)).unwrap_or_default();
        Some((full_match.range(), &text[start..end]))
    })
}

impl Source {
    pub fn parse_list(&self, list_pattern: ListPattern) -> Result<List, AnchorError> {
        Ok(self.parse_entries(self.resolve_scope(list_pattern.scope)?, list_pattern))
    }

    /// The cases that match `label` in the innermost block around `offset`.
    pub fn parse_cases(&self, offset: usize, label: &Pattern) -> Option<List> {
        let open_offset = self.find_opening_bracket(b"{}", offset)?;
        let list_pattern = ListPattern {
            scope: &[],
            head: label,
            extent: Extent::Case,
            required_pattern: None,
            includes_nested: false,
            is_raw: false,
        };
        Some(self.parse_entries(open_offset + 1..self.find_closing_bracket(open_offset)?, list_pattern))
    }

    fn parse_entries(&self, scope: Span, list_pattern: ListPattern) -> List {
        let text = if list_pattern.is_raw { self.get_text() } else { self.get_mask() };
        let (mut get_bracket_depth, mut get_conditional_depth) =
            (self.track_bracket_depth(scope.start), self.track_conditional_depth(scope.start));
        let (mut entries, mut max_end) = (Vec::new(), 0);
        for (match_span, key) in iter_keyed_matches(list_pattern.head, &text[scope.clone()]) {
            let head = scope.start + match_span.start..scope.start + match_span.end;
            if head.is_empty() || (!list_pattern.includes_nested && get_bracket_depth(head.start) != 0) {
                continue;
            }
            let Some((end, falls_through)) = self.find_entry_end(&head, list_pattern.extent, scope.end) else {
                continue;
            };
            let span = head.start..end;
            if (list_pattern.required_pattern)
                .is_some_and(|pattern| !pattern.get_regex().is_match(&self.get_mask()[span.clone()]))
            {
                continue;
            }
            let has_shared_body =
                || falls_through && end == head.end || self.find_code_byte_before(head.start) == Some(b':');
            let is_else_branch = || self.get_mask()[..head.start].trim_ascii_end().ends_with(b"else");
            entries.push(Entry {
                key: String::from_utf8_lossy(key).split_whitespace().collect(),
                span,
                is_conditional: get_conditional_depth(head.start) > 0,
                is_shared: head.start < max_end
                    || list_pattern.extent == Extent::Case && has_shared_body()
                    || is_else_branch(),
                falls_through,
            });
            max_end = max_end.max(end);
        }
        List::new(scope, entries)
    }

    /// Returns the end offset of the entry at `head`, and whether it falls through.
    fn find_entry_end(&self, head: &Span, extent: Extent, limit: usize) -> Option<(usize, bool)> {
        let end = match extent {
            Extent::Match => head.end,
            // Each branch of an `else if` chain is a separate entry.
            Extent::Statement if self.get_identifier_at(head.start) == b"else" => self.find_branch_end(head.start)?,
            Extent::Statement => self.find_statement_end(head.start)?,
            Extent::Case => {
                let last_statement = self.find_last_statement(head.end..limit);
                return Some(
                    last_statement
                        .map_or((head.end, true), |statement| (statement.end, !self.ends_with_jump(statement))),
                );
            }
            Extent::Indented => {
                let first_line = self.find_line_start(head.start)..self.find_next_line(head.start);
                let is_continuation = |line: &Span| b" \t\r\n:".contains(&self.get_text()[line.start]);
                let body = self.iter_lines(first_line.end..limit).take_while(is_continuation);
                let last_line = body.filter(|line| !self.is_empty_line(line)).last().unwrap_or(first_line);
                last_line.start + self.get_text()[last_line].trim_ascii_end().len()
            }
        };
        (head.start < end && end <= limit).then_some((end, false))
    }

    /// Returns the last statement in `body` before the next `case` or `default` label.
    fn find_last_statement(&self, body: Span) -> Option<Span> {
        let parse_statement = |start_offset: usize| {
            let start = self.skip_white_space(start_offset);
            if start >= body.end || matches!(self.get_identifier_at(start), b"case" | b"default") {
                return None;
            }
            Some(start..self.find_statement_end(start)?)
        };
        std::iter::successors(parse_statement(body.start), |previous| parse_statement(previous.end)).last()
    }

    fn ends_with_jump(&self, mut statement: Span) -> bool {
        while self.get_mask()[statement.start] == b'{' {
            match self.find_last_statement(statement.start + 1..statement.end - 1) {
                Some(last_statement) => statement = last_statement,
                None => return false,
            }
        }
        matches!(self.get_identifier_at(statement.start), b"break" | b"continue" | b"return")
    }
}
