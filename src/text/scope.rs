//! Narrows a file to the span that contains a list. Each step must match exactly once.

use super::{Pattern, Source, Span};
use serde::Deserialize;
use std::{fmt, sync::LazyLock};

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum ScopeStep {
    /// The contents of the outermost `{ }` that follows a match. A match that ends in `(` extends
    /// to its `)`, so this finds a function's definition and not its calls.
    Block(Pattern),
    /// Like `Block`, but only blocks that contain a match of the second pattern.
    #[serde(rename = "block_with")]
    BlockWith(Pattern, Pattern),
    /// The group `in` of a match, or else the whole match.
    Span(Pattern),
    /// Everything before the first match.
    Above(Pattern),
    /// The condition of the innermost `if` that encloses a match.
    Condition(Pattern),
    /// The body of the section with this title.
    Section(Pattern),
    /// The continuation lines of the `#define` with this name. Only a `raw` entry matches there.
    Define(Pattern),
}

/// An anchor had no match, or more than one.
#[derive(Clone, Debug)]
pub struct AnchorError {
    pub expected: String,
    /// The line numbers of the matches, if there was more than one.
    pub matched_lines: Vec<usize>,
}

impl ScopeStep {
    pub fn get_patterns(&self) -> Vec<&Pattern> {
        match self {
            Self::BlockWith(head, body_pattern) => vec![head, body_pattern],
            Self::Block(pattern)
            | Self::Span(pattern)
            | Self::Above(pattern)
            | Self::Condition(pattern)
            | Self::Define(pattern)
            | Self::Section(pattern) => vec![pattern],
        }
    }
}

impl fmt::Display for ScopeStep {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Block(head) => write!(f, "the block after {head}"),
            Self::BlockWith(head, body_pattern) => {
                write!(f, "the block after {head} that contains {body_pattern}")
            }
            Self::Span(pattern) | Self::Above(pattern) => write!(f, "{pattern}"),
            Self::Condition(pattern) => write!(f, "the `if` around {pattern}"),
            Self::Section(title) => write!(f, "the section {title}"),
            Self::Define(name) => write!(f, "the macro {name}"),
        }
    }
}

impl AnchorError {
    pub(super) fn from_expected(expected: impl fmt::Display) -> Self {
        Self { expected: expected.to_string(), matched_lines: Vec::new() }
    }
}

impl std::error::Error for AnchorError {}

impl fmt::Display for AnchorError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "looked for {} and found ", self.expected)?;
        let lines: Vec<_> = self.matched_lines.iter().take(5).map(usize::to_string).collect();
        match self.matched_lines.len() {
            0 => write!(f, "none"),
            count => write!(f, "{count}, at lines {}", lines.join(", ")),
        }
    }
}

impl Source {
    pub fn resolve_scope(&self, steps: &[ScopeStep]) -> Result<Span, AnchorError> {
        let narrow_scope = |scope, step| self.require_single_match(self.find_candidates(&scope, step), step);
        steps.iter().try_fold(self.get_full_span(), narrow_scope)
    }

    fn find_candidates(&self, scope: &Span, step: &ScopeStep) -> Vec<Span> {
        match step {
            ScopeStep::Block(head) => self.find_blocks(scope, head, None),
            ScopeStep::BlockWith(head, body_pattern) => self.find_blocks(scope, head, Some(body_pattern)),
            ScopeStep::Span(pattern) => self.find_spans(scope, pattern),
            ScopeStep::Above(pattern) => {
                self.iter_matches(scope, pattern).take(1).map(|span| scope.start..span.start).collect()
            }
            ScopeStep::Condition(pattern) => self.find_conditions(scope, pattern),
            ScopeStep::Define(name) => self.find_macro_bodies(scope, name),
            ScopeStep::Section(title) => {
                let headings = self.find_headings(scope, title);
                headings.iter().map(|heading| self.get_section_body(heading)).collect()
            }
        }
    }

    pub(super) fn require_single_match(
        &self,
        mut candidates: Vec<Span>,
        expected: impl fmt::Display,
    ) -> Result<Span, AnchorError> {
        if candidates.len() == 1 {
            return Ok(candidates.remove(0));
        }
        let lines = candidates.iter().take(100).map(|span| self.get_line_number(span.start)).collect();
        Err(AnchorError { matched_lines: lines, ..AnchorError::from_expected(expected) })
    }

    pub(super) fn iter_matches(&self, scope: &Span, pattern: &Pattern) -> impl Iterator<Item = Span> {
        let ranges =
            pattern.get_regex().find_iter(&self.get_mask()[scope.clone()]).map(|regex_match| regex_match.range());
        ranges.map(|range| scope.start + range.start..scope.start + range.end)
    }

    fn find_spans(&self, scope: &Span, pattern: &Pattern) -> Vec<Span> {
        let all_captures = pattern.get_regex().captures_iter(&self.get_mask()[scope.clone()]);
        let groups = all_captures.filter_map(|captures| captures.name("in").or(captures.get(0)));
        groups.map(|group| scope.start + group.start()..scope.start + group.end()).collect()
    }

    fn find_macro_bodies(&self, scope: &Span, name: &Pattern) -> Vec<Span> {
        static DEFINITION: LazyLock<Pattern> = LazyLock::new(|| r"\A#\s*define\s+(\w+)[ \t]*\\\r?\n".into());
        let find_body = |(_, span): (_, Span)| {
            let captures = DEFINITION.get_regex().captures(&self.get_text()[span.clone()])?;
            let is_requested = scope.contains(&span.start) && name.get_regex().is_match(&captures[1]);
            is_requested.then(|| span.start + captures[0].len()..span.end)
        };
        self.language.iter_tokens(self.get_text()).filter_map(find_body).collect()
    }

    fn find_blocks(&self, scope: &Span, head: &Pattern, body_pattern: Option<&Pattern>) -> Vec<Span> {
        let find_block = |head: Span| {
            let end = match self.get_mask()[head.clone()].last() {
                Some(b'(') => self.find_closing_bracket(head.end - 1)? + 1,
                _ => head.end,
            };
            let mut open_offset = self.skip_white_space(end);
            while let keyword @ (b"const" | b"override" | b"noexcept") = self.get_identifier_at(open_offset) {
                open_offset = self.skip_white_space(open_offset + keyword.len());
            }
            self.get_mask().get(open_offset).filter(|&&byte| byte == b'{')?;
            Some(open_offset + 1..self.find_closing_bracket(open_offset)?)
        };
        let has_body_match = |block: &Span| {
            body_pattern.is_none_or(|body_pattern| self.iter_matches(block, body_pattern).next().is_some())
        };
        let mut blocks: Vec<Span> =
            self.iter_matches(scope, head).filter_map(find_block).filter(has_body_match).collect();
        if blocks.len() > 1 {
            blocks.sort_by_key(|block| block.start);
            let mut get_depth = self.track_bracket_depth(scope.start);
            let depths: Vec<_> = blocks.iter().map(|block| get_depth(block.start)).collect();
            let mut outermost_flags = depths.iter().map(|depth| Some(depth) == depths.iter().min());
            blocks.retain(|_| outermost_flags.next() == Some(true));
        }
        blocks
    }

    fn find_conditions(&self, scope: &Span, pattern: &Pattern) -> Vec<Span> {
        static IF_HEAD: LazyLock<Pattern> = LazyLock::new(|| r"\bif\s*\(".into());
        let heads: Vec<Span> = self.iter_matches(scope, &IF_HEAD).collect();
        let find_enclosing_condition = |span: Span| {
            heads.iter().rev().filter(|head| head.start <= span.start).find_map(|head| {
                let close_offset = self.find_closing_bracket(head.end - 1)?;
                (span.end <= self.find_branch_end(close_offset + 1)?).then_some(head.end..close_offset)
            })
        };
        let mut conditions: Vec<Span> =
            self.iter_matches(scope, pattern).filter_map(find_enclosing_condition).collect();
        conditions.dedup();
        conditions
    }
}
