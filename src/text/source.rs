//! A file's bytes and their mask, with functions to navigate them.

use super::language::{ENDIF_MARKER, IF_MARKER, get_leading_identifier, is_white_space};
use super::{Language, Span};
use memchr::{memchr, memchr_iter, memmem, memrchr};
use std::borrow::Cow;
use std::sync::OnceLock;

#[derive(Clone, Debug)]
pub struct Source {
    pub language: Language,
    /// Always ends in a line break, so that the last line needs no special case.
    text: Vec<u8>,
    /// Computed lazily, because many files are only searched for a substring.
    mask: OnceLock<Vec<u8>>,
    /// The offset of each line break.
    line_ends: OnceLock<Vec<usize>>,
    /// Whether the file itself ends without a line break.
    is_unterminated: bool,
}

impl Source {
    pub fn new(mut text: Vec<u8>, language: Language) -> Self {
        let is_unterminated = !text.ends_with(b"\n");
        if is_unterminated {
            let is_crlf = memrchr(b'\n', &text).is_some_and(|offset| text[..offset].ends_with(b"\r"));
            let needs_crlf = is_crlf || text.ends_with(b"\r");
            text.extend(if needs_crlf { "\r\n" } else { "\n" }.bytes());
        }
        Self { language, text, mask: OnceLock::new(), line_ends: OnceLock::new(), is_unterminated }
    }

    /// Returns the contents as stored on disk, without the line break that `new` may append.
    pub fn get_file_bytes(&self) -> &[u8] {
        let added_length = if self.is_unterminated { self.get_line_break(self.text.len()).len() } else { 0 };
        &self.text[..self.text.len().saturating_sub(added_length)]
    }

    pub fn get_text(&self) -> &[u8] {
        &self.text
    }

    pub fn get_mask(&self) -> &[u8] {
        match self.language.is_code() {
            true => self.mask.get_or_init(|| self.language.build_mask(&self.text)),
            // Prose has no comments or literals to mask.
            false => &self.text,
        }
    }

    pub fn get_full_span(&self) -> Span {
        0..self.text.len()
    }

    /// Returns the text in `span`, with CRLF converted to LF.
    pub fn extract_text(&self, span: &Span) -> String {
        String::from_utf8_lossy(&self.text[span.clone()]).replace("\r\n", "\n")
    }

    pub fn get_line_number(&self, offset: usize) -> usize {
        let line_ends = self.line_ends.get_or_init(|| memchr_iter(b'\n', &self.text).collect());
        line_ends.partition_point(|&end| end < offset) + 1
    }

    pub fn contains_text(&self, needle: &str) -> bool {
        memmem::find(&self.text, needle.as_bytes()).is_some()
    }

    /// Returns the line number of the first merge conflict marker.
    pub fn find_conflict_marker(&self) -> Option<usize> {
        let is_line_start = |&offset: &usize| offset == self.find_line_start(offset);
        let offset = memmem::find_iter(&self.text, b"<<<<<<< ").find(is_line_start)?;
        memmem::find(&self.text[offset..], b"\n>>>>>>> ").map(|_| self.get_line_number(offset))
    }

    /// Replaces `span` with `text`, converted to the line break style at that offset. `text` must
    /// close every comment and literal that it opens.
    pub(super) fn replace_span(&mut self, span: Span, text: &str) {
        let text = match self.get_line_break(span.start) {
            "\n" => Cow::from(text),
            line_break => text.replace('\n', line_break).into(),
        };
        if let Some(mask) = self.mask.get_mut() {
            mask.splice(span.clone(), self.language.build_mask(text.as_bytes()));
        }
        self.text.splice(span, text.bytes());
        self.line_ends.take();
    }

    /// Returns the last line break before `offset`, or else the first one in the file.
    pub fn get_line_break(&self, offset: usize) -> &'static str {
        let newline_offset = memrchr(b'\n', &self.text[..offset]).or_else(|| memchr(b'\n', &self.text));
        if newline_offset.is_some_and(|offset| self.text[..offset].ends_with(b"\r")) { "\r\n" } else { "\n" }
    }

    pub fn find_line_start(&self, offset: usize) -> usize {
        memrchr(b'\n', &self.text[..offset]).map_or(0, |offset| offset + 1)
    }

    pub fn find_next_line(&self, offset: usize) -> usize {
        memchr(b'\n', &self.text[offset..]).map_or(self.text.len(), |distance| offset + distance + 1)
    }

    /// Returns the line that ends at `start`.
    pub(super) fn find_line_above(&self, start: usize) -> Option<Span> {
        Some(self.find_line_start(start.checked_sub(1)?)..start)
    }

    pub(super) fn iter_lines(&self, span: Span) -> impl Iterator<Item = Span> {
        let get_line = move |offset: usize| (offset < span.end).then(|| offset..self.find_next_line(offset));
        std::iter::successors(get_line(span.start), move |previous| get_line(previous.end))
    }

    pub(super) fn is_empty_line(&self, line: &Span) -> bool {
        self.text[line.clone()].trim_ascii().is_empty()
    }

    pub(super) fn has_code(&self, span: Span) -> bool {
        !self.get_mask()[span].iter().copied().all(is_white_space)
    }

    /// Returns the start of the comment lines directly above the line at `start`.
    pub(super) fn skip_comments_above(&self, mut start: usize) -> usize {
        while let Some(line) = self.find_line_above(start)
            && self.text[line.clone()].trim_ascii_start().starts_with(b"//")
            && !self.has_code(line.clone())
        {
            start = line.start;
        }
        start
    }

    pub(super) fn skip_empty_lines_above(&self, mut start: usize) -> usize {
        while let Some(line) = self.find_line_above(start).filter(|line| self.is_empty_line(line)) {
            start = line.start;
        }
        start
    }

    /// Returns the offset of the first byte of code at or after `offset`.
    pub(super) fn skip_white_space(&self, offset: usize) -> usize {
        offset + self.get_mask()[offset..].iter().take_while(|&&byte| is_white_space(byte)).count()
    }

    /// Returns the last byte of code before `offset`.
    pub(super) fn find_code_byte_before(&self, offset: usize) -> Option<u8> {
        self.get_mask()[..offset].iter().copied().rfind(|&byte| !is_white_space(byte))
    }

    pub(super) fn get_identifier_at(&self, offset: usize) -> &[u8] {
        get_leading_identifier(&self.get_mask()[offset..])
    }

    /// Returns a function from an offset to its bracket depth, relative to `start_offset`. It must be
    /// called with ascending offsets.
    pub(super) fn track_bracket_depth(&self, start_offset: usize) -> impl FnMut(usize) -> i32 {
        self.make_running_sum(start_offset, |bytes| {
            let count_brackets = |[first, second]: [u8; 2]| memchr::memchr2_iter(first, second, bytes).count() as i32;
            count_brackets(*b"{(") - count_brackets(*b"})")
        })
    }

    /// Like `track_bracket_depth`, but for `#if` blocks.
    pub(super) fn track_conditional_depth(&self, start_offset: usize) -> impl FnMut(usize) -> i32 {
        self.make_running_sum(start_offset, |bytes| {
            let directives = memchr::memchr2_iter(IF_MARKER, ENDIF_MARKER, bytes);
            directives.map(|offset| if bytes[offset] == IF_MARKER { 1 } else { -1 }).sum()
        })
    }

    fn make_running_sum(&self, mut start_offset: usize, get_delta: fn(&[u8]) -> i32) -> impl FnMut(usize) -> i32 {
        let mut sum = 0;
        move |end| {
            if self.language.is_code() {
                sum += get_delta(&self.get_mask()[std::mem::replace(&mut start_offset, end)..end]);
            }
            sum
        }
    }

    /// Returns the offset of the bracket that closes the `{` or `(` at `open_offset`.
    pub(super) fn find_closing_bracket(&self, open_offset: usize) -> Option<usize> {
        let mask = &self.get_mask()[open_offset..];
        let close_bracket = if mask[0] == b'{' { b'}' } else { b')' };
        let mut depth = 0;
        let distance = memchr::memchr2_iter(mask[0], close_bracket, mask).find(|&offset| {
            depth += if mask[offset] == close_bracket { -1 } else { 1 };
            depth == 0
        });
        Some(open_offset + distance?)
    }

    /// Returns the end of the statement, definition or record at `offset`, excluding any `else`.
    pub(super) fn find_branch_end(&self, mut offset: usize) -> Option<usize> {
        let mask = self.get_mask();
        loop {
            match mask.get(offset)? {
                b';' => return Some(offset + 1),
                b'(' => offset = self.find_closing_bracket(offset)? + 1,
                b'{' => {
                    let end = self.find_closing_bracket(offset)? + 1;
                    let next_offset = self.skip_white_space(end);
                    return Some(if mask.get(next_offset) == Some(&b';') { next_offset + 1 } else { end });
                }
                b'}' | b')' => return None,
                _ => offset += 1,
            }
        }
    }

    /// Like `find_branch_end`, but includes the `else` branches.
    pub(super) fn find_statement_end(&self, offset: usize) -> Option<usize> {
        let mut end = self.find_branch_end(offset)?;
        while self.get_identifier_at(self.skip_white_space(end)) == b"else" {
            end = self.find_branch_end(end)?;
        }
        Some(end)
    }
}
