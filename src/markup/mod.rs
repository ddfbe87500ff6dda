//! Converts a spec's Markdown to reST, Markdown or plain text, wrapped to a given width.

mod rst;
mod wrap;

pub use rst::from_rst;

use crate::limits;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use wrap::{INLINE_END, INLINE_START, NO_BREAK_SPACE, wrap_paragraph};

#[derive(Clone, Copy, PartialEq)]
pub enum Markup {
    Rst,
    Markdown,
    Plain,
}

struct Writer<'a> {
    events: std::iter::Peekable<Parser<'a>>,
    markup: Markup,
}

impl Markup {
    pub fn from_name(name: &str) -> Self {
        match name {
            "rst" => Self::Rst,
            "markdown" => Self::Markdown,
            _ => Self::Plain,
        }
    }
}

/// Limits the nesting depth, because [`convert_markdown`] recurses once per level.
pub fn check_depth(markdown: &str) -> Result<(), String> {
    let mut depths = Parser::new(markdown).scan(0, |depth, event| {
        *depth += get_depth_delta(&event);
        Some(*depth)
    });
    match depths.any(|depth| depth > limits::MAX_NESTING_DEPTH as i32) {
        true => Err(format!("the doc nests deeper than the limit of {} levels", limits::MAX_NESTING_DEPTH)),
        false => Ok(()),
    }
}

fn get_depth_delta(event: &Event) -> i32 {
    i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)))
}

/// The first line starts with `prefix`, and later lines are indented by its length.
pub fn convert_markdown(markdown: &str, markup: Markup, prefix: &str, width: usize) -> String {
    let mut writer = Writer { events: Parser::new(markdown).peekable(), markup };
    indent_hanging(prefix, &writer.render_blocks(width.saturating_sub(prefix.len())))
}

/// Returns `markdown` on one line, if it is a single paragraph that fits in `width` columns.
pub fn to_single_line(markdown: &str, width: usize) -> Option<String> {
    let is_block = |event: &Event| is_block_start(event) || *event == Event::HardBreak;
    let blocks = Vec::from_iter(Parser::new(markdown).filter(is_block));
    let line = Vec::from_iter(markdown.lines().map(str::trim)).join(" ");
    (blocks == [Event::Start(Tag::Paragraph)] && line.len() <= width).then_some(line)
}

/// Returns the first sentence as Markdown, or `""` if `markdown` does not start with a paragraph.
pub fn extract_first_sentence(markdown: &str) -> String {
    let mut events = Parser::new(markdown).into_offset_iter();
    let Some((Event::Start(Tag::Paragraph), paragraph)) = events.next() else {
        return String::new();
    };
    let mut depth = 0;
    let period_offset =
        events.take_while(|(event, _)| *event != Event::End(TagEnd::Paragraph)).find_map(|(event, span)| {
            depth += get_depth_delta(&event);
            let is_sentence_end = |&offset: &usize| {
                let remainder = &markdown[offset + 1..paragraph.end];
                remainder.starts_with(char::is_whitespace) && !remainder.trim_start().starts_with(char::is_lowercase)
            };
            let mut period_offsets = markdown[span.clone()].match_indices('.').map(|(offset, _)| span.start + offset);
            if depth == 0 && matches!(event, Event::Text(_)) { period_offsets.find(is_sentence_end) } else { None }
        });
    let sentence = markdown[paragraph.start..period_offset.map_or(paragraph.end, |offset| offset + 1)].trim();
    sentence.strip_suffix(':').map_or(sentence.into(), |prefix| format!("{prefix}."))
}

/// Returns the first paragraph, without a final sentence that ends in `:` to introduce the next
/// block.
pub fn extract_first_paragraph(markdown: &str) -> String {
    let mut depth = 0;
    let paragraph_event = Parser::new(markdown).into_offset_iter().find(|(event, _)| {
        depth += get_depth_delta(event);
        depth == 1 && *event == Event::Start(Tag::Paragraph)
    });
    let paragraph = paragraph_event.map_or("", |(_, span)| markdown[span].trim());
    if !paragraph.ends_with(':') {
        return paragraph.into();
    }
    let mut sentences = String::new();
    let mut remainder = paragraph.trim_end_matches(':');
    while let sentence = extract_first_sentence(remainder)
        && !sentence.is_empty()
        && sentence.len() < remainder.len()
    {
        remainder = remainder[sentence.len()..].trim_start();
        sentences += &(sentence + " ");
    }
    match sentences.is_empty() {
        true => format!("{remainder}."),
        false => sentences.trim_end().into(),
    }
}

fn indent_hanging(prefix: &str, text: &str) -> String {
    let indent = " ".repeat(prefix.len());
    format!("{prefix}{}", textwrap::indent(text, &indent).get(indent.len()..).unwrap_or_default())
}

fn is_block_start(event: &Event) -> bool {
    use Tag::*;
    matches!(
        event,
        Event::Rule | Event::Start(Paragraph | Heading { .. } | BlockQuote(_) | CodeBlock(_) | HtmlBlock | List(_))
    )
}

impl Writer<'_> {
    /// Renders blocks up to the end of the enclosing container.
    fn render_blocks(&mut self, width: usize) -> String {
        let mut blocks = Vec::new();
        while self.events.peek().is_some_and(|event| !matches!(event, Event::End(_))) {
            blocks.push(match self.events.next_if(is_block_start) {
                Some(Event::Start(tag)) => {
                    let block = self.render_block(tag, width, !blocks.is_empty());
                    self.events.next();
                    block
                }
                Some(_) => String::new(),
                // The text of a tight list's item.
                None => self.render_paragraph(width),
            });
        }
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n\n")
    }

    fn render_block(&mut self, tag: Tag, width: usize, has_previous_block: bool) -> String {
        match (tag, self.markup) {
            (Tag::List(start), _) => self.render_list(start, width),
            (Tag::CodeBlock(kind), _) => self.render_code_block(&kind),
            // A real heading would change the section structure of the enclosing page.
            (Tag::Heading { .. }, _) => {
                let title = self.render_emphasis("**");
                wrap_paragraph(&title, self.markup, width)
            }
            (Tag::BlockQuote(_), Markup::Markdown) => {
                textwrap::indent(&self.render_blocks(width.saturating_sub(2)), "> ")
            }
            // The empty comment terminates a preceding list, which would otherwise include the
            // indented text.
            (Tag::BlockQuote(_), Markup::Rst) if has_previous_block => {
                format!("..\n\n{}", indent_hanging("  ", &self.render_blocks(width.saturating_sub(2))))
            }
            (Tag::BlockQuote(_), _) => self.render_blocks(width),
            _ => self.render_paragraph(width),
        }
    }

    fn render_list(&mut self, start: Option<u64>, width: usize) -> String {
        let mut items = Vec::new();
        while self.events.next_if(|event| *event == Event::Start(Tag::Item)).is_some() {
            let marker = start.map_or("- ".into(), |start| format!("{}. ", start + items.len() as u64));
            items.push(indent_hanging(&marker, &self.render_blocks(width.saturating_sub(marker.len()))));
            self.events.next();
        }
        items.join(if items.iter().any(|item| item.contains("\n\n")) { "\n\n" } else { "\n" })
    }

    fn render_code_block(&mut self, kind: &CodeBlockKind) -> String {
        let mut code = String::new();
        while let Some(Event::Text(text)) = self.events.next_if(|event| matches!(event, Event::Text(_))) {
            code += &text;
        }
        let code = code.trim_matches('\n');
        let language = match kind {
            CodeBlockKind::Fenced(info) => info.split_whitespace().next(),
            CodeBlockKind::Indented => None,
        };
        match self.markup {
            _ if code.trim().is_empty() => String::new(),
            Markup::Rst => {
                format!(".. code-block:: {}\n\n{}", language.unwrap_or("text"), indent_hanging("  ", code))
            }
            Markup::Markdown => {
                format!("{0}{1}\n{code}\n{0}", make_backtick_fence(code, 3), language.unwrap_or(""))
            }
            Markup::Plain => indent_hanging("  ", code),
        }
    }

    fn render_paragraph(&mut self, width: usize) -> String {
        let text = self.render_inline(false);
        wrap_paragraph(&text, self.markup, width)
    }

    /// `is_plain` omits inline markup. It is set inside reST inline markup, which cannot nest.
    fn render_inline(&mut self, is_plain: bool) -> String {
        let is_plain = is_plain || self.markup == Markup::Plain;
        let mut text = String::new();
        while let Some(event) = self.events.next_if(|event| !is_block_start(event) && !matches!(event, Event::End(_))) {
            let is_start_tag = matches!(event, Event::Start(_));
            text += &match event {
                Event::Code(code) if !is_plain => self.render_code_span(&code),
                Event::Text(content) | Event::Code(content) | Event::Html(content) | Event::InlineHtml(content) => {
                    self.escape_text(&content)
                }
                Event::Start(Tag::Emphasis) if !is_plain => self.render_emphasis("*"),
                Event::Start(Tag::Strong) if !is_plain => self.render_emphasis("**"),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) if !is_plain => {
                    self.render_link(&dest_url)
                }
                Event::Start(_) => self.render_inline(is_plain),
                _ => " ".into(),
            };
            if is_start_tag {
                self.events.next();
            }
        }
        text
    }

    fn render_emphasis(&mut self, delimiter: &str) -> String {
        match self.render_inline(self.markup == Markup::Rst).trim() {
            text if text.is_empty() || self.markup == Markup::Plain => text.into(),
            text => format!("{INLINE_START}{delimiter}{text}{delimiter}{INLINE_END}"),
        }
    }

    fn render_link(&mut self, url: &str) -> String {
        let url = url.replace(' ', "%20").replace('>', "%3E").replace('`', "%60");
        match (self.render_inline(self.markup == Markup::Rst).trim(), self.markup) {
            (text, Markup::Rst) => {
                format!("{INLINE_START}`{}`__{INLINE_END}", format!("{text} <{url}>").trim_start())
            }
            (text, _) if url.contains(['(', ')']) => format!("[{text}](<{url}>)"),
            (text, _) => format!("[{text}]({url})"),
        }
    }

    fn render_code_span(&self, code: &str) -> String {
        let unbreakable = code.trim().replace(char::is_whitespace, &NO_BREAK_SPACE.to_string());
        match self.markup {
            _ if unbreakable.is_empty() => " ".into(),
            Markup::Rst if code.contains('`') => {
                format!("{INLINE_START}:literal:`{}`{INLINE_END}", self.escape_text(&unbreakable))
            }
            Markup::Rst => format!("{INLINE_START}``{unbreakable}``{INLINE_END}"),
            _ if code.contains('`') => {
                format!("{0}{NO_BREAK_SPACE}{unbreakable}{NO_BREAK_SPACE}{0}", make_backtick_fence(code, 1))
            }
            _ => format!("`{unbreakable}`"),
        }
    }

    fn escape_text(&self, text: &str) -> String {
        let mut escaped = String::new();
        let mut chars = text
            .chars()
            .map(|character| if character.is_control() && character != NO_BREAK_SPACE { ' ' } else { character })
            .peekable();
        while let Some(character) = chars.next() {
            let is_inside_word = escaped.ends_with(char::is_alphanumeric)
                && chars.peek().is_some_and(|next_char| next_char.is_alphanumeric());
            let needs_escape = match self.markup {
                Markup::Rst => "\\*`|".contains(character) || character == '_' && !is_inside_word,
                Markup::Markdown => "\\*`[]<{&".contains(character) || character == '_' && !is_inside_word,
                Markup::Plain => false,
            };
            escaped.extend(needs_escape.then_some('\\').into_iter().chain([character]));
        }
        escaped
    }
}

/// Returns at least `min_length` backticks, and more than the longest run of them in `code`.
fn make_backtick_fence(code: &str, min_length: usize) -> String {
    let longest_run = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(min_length.max(longest_run + 1))
}

#[cfg(test)]
mod tests {
    use super::{Markup::*, *};

    fn to_rst(markdown: &str) -> String {
        convert_markdown(markdown, Rst, "", 30)
    }

    #[test]
    fn inline_markup_is_converted_to_rst() {
        assert_eq!(to_rst("`a b`s, *c* and [d](http://e)."), "``a b``\\ s, *c* and `d\n<http://e>`__.");
    }

    #[test]
    fn special_characters_are_escaped() {
        assert_eq!(to_rst("a_ b_c |d| 2 * 3::"), "a\\_ b_c \\|d\\| 2 \\* 3:\\:");
        assert_eq!(to_rst(".. raw:: html"), "\\.. raw:: html");
        assert_eq!(convert_markdown("a {{ b }}", Markdown, "", 30), "a \\{\\{ b }}");
    }

    #[test]
    fn wrapping_does_not_start_a_list() {
        assert_eq!(convert_markdown("aaaa bbbb - c", Markdown, "", 9), "aaaa\nbbbb - c");
    }

    #[test]
    fn lists_and_code_blocks_nest() {
        let markdown = "- a\n  1. b\n- c\n\n```c\nint x;\n```";
        assert_eq!(to_rst(markdown), "- a\n\n  1. b\n\n- c\n\n.. code-block:: c\n\n  int x;");
    }

    #[test]
    fn first_sentence_ignores_periods_in_code_and_abbreviations() {
        assert_eq!(extract_first_sentence("Use `a. B`, e.g. here. More."), "Use `a. B`, e.g. here.");
        assert_eq!(extract_first_sentence("Picks one:\n\n- a"), "Picks one.");
        assert_eq!(extract_first_sentence("- a"), "");
    }

    #[test]
    fn deep_nesting_is_rejected() {
        assert!(check_depth(&">".repeat(100)).unwrap_err().contains("limit"));
    }
}
