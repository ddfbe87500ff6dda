//! Removes the hand-written code that imported specs replace from any version of a file.

use crate::diff::{LineHunk, find_hunks, restore_empty_lines, split_lines};
use crate::import::SourceSpan;
use crate::text::Span;

#[derive(Clone, PartialEq)]
enum LineAction {
    Keep,
    Delete,
    /// The line belongs to a change of upstream's code, which was this text.
    Restore(Vec<u8>),
}

/// One file, with an action for each of its lines in HEAD.
pub struct ReplacedCode {
    base: Vec<u8>,
    head: Vec<u8>,
    actions: Vec<LineAction>,
}

fn list_identifiers(text: &[u8]) -> Vec<&[u8]> {
    text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').filter(|word| !word.is_empty()).collect()
}

impl ReplacedCode {
    /// Each of `spans` is in `head`, and has the text that it had in `base`, or an empty one.
    pub fn new(base: Vec<u8>, head: Vec<u8>, spans: &[(&SourceSpan, &str)]) -> Self {
        let source = &spans[0].0.file.source;
        let (mut remaining_code, mut is_touched) = (source.get_mask().to_vec(), vec![false; split_lines(&head).len()]);
        for (location, _) in spans {
            remaining_code[location.span.clone()]
                .iter_mut()
                .filter(|byte| **byte != b'\n')
                .for_each(|byte| *byte = b' ');
            location.get_line_range().for_each(|line| is_touched[line - 1] = true);
        }
        let line_spans = Vec::from_iter(
            split_lines(source.get_text())
                .into_iter()
                .scan(0, |offset, line| Some(std::mem::replace(offset, *offset + line.len())..*offset)),
        );
        let get_remaining_code =
            |lines: &Span| &remaining_code[line_spans[lines.start].start..line_spans[lines.end - 1].end];
        let is_empty =
            |index: usize| get_remaining_code(&(index..index + 1)).iter().all(|byte| b" \t\r\n,;".contains(byte));
        let to_action =
            |index| if is_touched[index] && is_empty(index) { LineAction::Delete } else { LineAction::Keep };
        let mut actions = Vec::from_iter((0..is_touched.len()).map(to_action));
        let (base_lines, head_lines) = (split_lines(&base), split_lines(&head));
        for LineHunk { old, new } in find_hunks(&base, &head).into_iter().filter(|hunk| !hunk.new.is_empty()) {
            // An entry may share its line with upstream's code, as in a condition.
            let original = base_lines[old.clone()].concat();
            if !old.is_empty()
                && is_touched[new.clone()].contains(&true)
                && list_identifiers(get_remaining_code(&new)) == list_identifiers(&original)
            {
                actions[new.clone()].fill(LineAction::Delete);
                actions[new.start] = LineAction::Restore(original);
            }
            for index in new.rev().filter(|&index| index + 1 < is_touched.len()) {
                if actions[index + 1] == LineAction::Delete
                    && head_lines[index].trim_ascii().starts_with(b"//")
                    && is_empty(index)
                {
                    actions[index] = LineAction::Delete;
                }
            }
        }
        for (location, original) in spans.iter().filter(|(_, original)| !original.is_empty()) {
            let (first_line, last_line) = location.get_line_range().into_inner();
            actions[first_line - 1..last_line].fill(LineAction::Delete);
            actions[first_line - 1] = LineAction::Restore(format!("{original}\n").into());
        }
        Self { base, head, actions }
    }

    /// Returns `version` without the replaced code, and without earlier versions of that code.
    pub fn remove_from(&self, version: &[u8]) -> Vec<u8> {
        if version == self.base {
            return version.into();
        }
        let (lines, added_hunks) = (split_lines(version), find_hunks(&self.base, version));
        let is_added = |index: &usize| added_hunks.iter().any(|hunk| hunk.new.contains(index));
        let (mut output, mut old_index, mut new_index) = (Vec::new(), 0, 0);
        let end = LineHunk { old: lines.len()..lines.len(), new: self.actions.len()..self.actions.len() };
        for hunk in find_hunks(version, &self.head).into_iter().chain([end]) {
            let LineHunk { old, new } = self.align_with_actions(hunk, new_index);
            for (line, action) in lines[old_index.min(old.start)..old.start].iter().zip(&self.actions[new_index..]) {
                output.extend(action.get_output(line));
            }
            let (actions, restored) = (
                &self.actions[new.clone()],
                self.actions[new.clone()].iter().flat_map(|action| action.get_output(b"")),
            );
            let neighbors = &self.actions[new.start.saturating_sub(1)..(new.end + 1).min(self.actions.len())];
            let is_replaced = !(if actions.is_empty() { neighbors } else { actions }).contains(&LineAction::Keep);
            let restored = Vec::from_iter(restored.filter(|_| is_replaced));
            let kept_indexes = old.clone().filter(|index| !is_replaced || restored.is_empty() && !is_added(index));
            output.extend(kept_indexes.flat_map(|index| lines[index]));
            output.extend(restored);
            (old_index, new_index) = (old.end, new.end);
        }
        restore_empty_lines(&self.base, &output)
    }

    /// An insertion can slide over equal lines, such as `}`. Moves it down onto the deleted lines.
    fn align_with_actions(&self, LineHunk { mut old, mut new }: LineHunk, min_start: usize) -> LineHunk {
        if old.is_empty() && !new.is_empty() && new.start >= min_start {
            let lines = split_lines(&self.head);
            while lines.get(new.end) == Some(&lines[new.start])
                && self.actions[new.end] != LineAction::Keep
                && self.actions[new.start] == LineAction::Keep
            {
                (old, new) = (old.start + 1..old.end + 1, new.start + 1..new.end + 1);
            }
        }
        LineHunk { old, new }
    }
}

impl LineAction {
    fn get_output<'a>(&'a self, line: &'a [u8]) -> &'a [u8] {
        match self {
            Self::Keep => line,
            Self::Delete => b"",
            Self::Restore(original) => original,
        }
    }
}
