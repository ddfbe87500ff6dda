//! The sections of a Markdown or reST file.

use super::{Language, Pattern, Source, Span};
use serde::Deserialize;

/// A section to add if the file does not have it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewSection {
    pub title: String,
    /// The introductory sentence. A section that contains nothing else is removed with its last
    /// entry.
    pub intro: String,
    /// Matches the title of the heading to insert above. The new heading gets the same level.
    pub above: Pattern,
}

pub(super) struct Heading {
    pub lines: Span,
    pub title: Span,
}

impl Source {
    /// Parses the heading whose title is on `line`, if there is one.
    fn parse_heading(&self, line: &Span) -> Option<Heading> {
        let text = self.get_text()[line.clone()].trim_ascii_end();
        let hash_count = text.iter().take_while(|&&byte| byte == b'#').count();
        if self.language == Language::Markdown && hash_count > 0 && text.get(hash_count) == Some(&b' ') {
            let title = line.start + hash_count + 1..line.start + text.len();
            return Some(Heading { lines: line.clone(), title });
        }
        let end = self.find_next_line(line.end);
        let underline = self.get_text()[line.end..end].trim_ascii_end();
        let underline_chars: &[u8] = if self.language == Language::Markdown { b"=-" } else { b"=-^~\"*+#'" };
        let is_underlined = underline.len() > 2
            && underline_chars.contains(&underline[0])
            && underline.iter().all(|&byte| byte == underline[0]);
        (is_underlined && !text.first()?.is_ascii_whitespace())
            .then(|| Heading { lines: line.start..end, title: line.start..line.start + text.len() })
    }

    fn iter_headings_from(&self, start_offset: usize) -> impl Iterator<Item = Heading> {
        let mut is_fenced = false;
        self.iter_lines(start_offset..self.get_text().len()).filter_map(move |line| {
            is_fenced ^= self.get_text()[line.clone()].starts_with(b"```");
            if is_fenced { None } else { self.parse_heading(&line) }
        })
    }

    /// Returns the headings in `scope` whose entire title matches `title`.
    pub(super) fn find_headings(&self, scope: &Span, title: &Pattern) -> Vec<Heading> {
        let matches = title.get_regex().find_iter(&self.get_text()[scope.clone()]);
        let to_heading = |title_match: regex::bytes::Match| {
            let span = scope.start + title_match.start()..scope.start + title_match.end();
            let line = self.find_line_start(span.start)..self.find_next_line(span.start);
            self.parse_heading(&line).filter(|heading| heading.title == span)
        };
        matches.filter_map(to_heading).collect()
    }

    /// Returns the span from the end of `heading` to the next heading.
    pub(super) fn get_section_body(&self, heading: &Heading) -> Span {
        let next_heading = self.iter_headings_from(heading.lines.end).next();
        heading.lines.end..next_heading.map_or(self.get_text().len(), |next_heading| next_heading.lines.start)
    }

    pub fn add_section(&mut self, section: &NewSection) {
        let next_heading = self.find_headings(&self.get_full_span(), &section.above).into_iter().next();
        let offset = next_heading.as_ref().map_or(self.get_text().len(), |next_heading| next_heading.lines.start);
        let offset = self.skip_empty_lines_above(offset);
        let NewSection { title, intro, .. } = section;
        let heading = match next_heading.or_else(|| self.iter_headings_from(0).last()) {
            Some(reference) if reference.title.start > reference.lines.start => {
                self.extract_text(&(reference.lines.start..reference.title.start)) + title
            }
            reference => {
                let underline_char =
                    reference.map_or(b'-', |reference| self.get_text()[self.find_next_line(reference.lines.start)]);
                format!("{title}\n{}", char::from(underline_char).to_string().repeat(title.len()))
            }
        };
        self.replace_span(offset..offset, &format!("\n{heading}\n\n{intro}\n"));
    }

    /// Reverts [`Source::add_section`] if the section contains only its `intro`.
    pub fn remove_unused_section(&mut self, section: &NewSection) {
        let title = regex::escape(&section.title).into();
        let Some(heading) = self.find_headings(&self.get_full_span(), &title).pop() else {
            return;
        };
        let body = self.get_section_body(&heading);
        if self.extract_text(&body).trim() == section.intro {
            let span = self.skip_empty_lines_above(heading.lines.start)..self.skip_empty_lines_above(body.end);
            self.replace_span(span, "");
        }
    }
}
