//! Converts reST to Markdown. Constructs that Markdown lacks become plain text or a code block.

use super::{indent_hanging, make_backtick_fence};
use crate::limits;
use crate::text::Pattern;
use regex::bytes::Captures;
use std::sync::LazyLock;

static LIST_MARKER: LazyLock<Pattern> = LazyLock::new(|| r"\A(?:[-*+]|(?:\d+|#)[.)]) +".into());

/// Each paragraph of the result is on one line.
pub fn from_rst(text: &str) -> String {
    convert_blocks(text, 0)
}

fn is_indented(line: &str) -> bool {
    line.trim().is_empty() || line.starts_with([' ', '\t'])
}

/// Whether `line` is a heading underline or a table border.
fn is_adornment(line: &str) -> bool {
    let line = line.trim_end();
    line.len() > 2 && line.chars().all(|character| "=-+^~#\"' ".contains(character))
}

fn convert_blocks(text: &str, depth: usize) -> String {
    let text = textwrap::dedent(text);
    let (mut lines, mut blocks, mut is_literal) = (text.lines().peekable(), Vec::new(), false);
    while let Some(first_line) = lines.find(|line| !line.trim().is_empty()) {
        let mut take_lines_while = |predicate: &dyn Fn(&str) -> bool| {
            Vec::from_iter(std::iter::from_fn(|| lines.next_if(|line| predicate(line))))
        };
        let marker_width = LIST_MARKER.get_regex().find(first_line.as_bytes()).map(|marker_match| marker_match.end());
        let block = if is_indented(first_line) || depth > limits::MAX_NESTING_DEPTH / 4 {
            let body = [vec![first_line], take_lines_while(&is_indented)].concat().join("\n");
            match is_literal || depth > limits::MAX_NESTING_DEPTH / 4 {
                true => format_code_block("", &body),
                false => textwrap::indent(&convert_blocks(&body, depth + 1), "> "),
            }
        } else if let Some(directive) = first_line.strip_prefix("..").filter(|remainder| is_indented(remainder)) {
            // An empty comment only terminates the preceding block.
            let body = if directive.is_empty() { Vec::new() } else { take_lines_while(&is_indented) };
            match directive.trim().split_once("::") {
                Some(("code-block" | "code" | "sourcecode", language)) => {
                    let options = body.iter().take_while(|line| line.trim_start().starts_with(':'));
                    format_code_block(language.trim(), &body[options.count()..].join("\n"))
                }
                Some((name, _)) if name.ends_with("table") => format_code_block("", &body.join("\n")),
                Some((_, argument)) => {
                    convert_blocks(&format!("{}\n{}", argument.trim(), textwrap::dedent(&body.join("\n"))), depth + 1)
                }
                None => String::new(),
            }
        } else if let Some(width) = marker_width {
            let body =
                format!("{}\n{}", &first_line[width..], textwrap::dedent(&take_lines_while(&is_indented).join("\n")));
            let number = first_line[..width].trim_end_matches(|character: char| !character.is_ascii_digit());
            let marker = match first_line.starts_with(['-', '*', '+']) {
                true => "- ".into(),
                false => format!("{}. ", number.parse().unwrap_or(1)),
            };
            indent_hanging(&marker, &convert_blocks(&body, depth + 1))
        } else {
            let paragraph_lines = [vec![first_line], take_lines_while(&|line| !line.trim().is_empty())].concat();
            is_literal = paragraph_lines[paragraph_lines.len() - 1].trim_end().ends_with("::");
            convert_paragraph(&paragraph_lines)
        };
        is_literal &= !is_indented(first_line);
        blocks.extend(Some(block).filter(|block| !block.is_empty()));
    }
    blocks.join("\n\n")
}

fn format_code_block(language: &str, text: &str) -> String {
    let text = textwrap::dedent(text);
    let language = if language == "text" { "" } else { language };
    format!("{0}{language}\n{1}\n{0}", make_backtick_fence(&text, 3), text.trim_matches('\n'))
}

fn convert_paragraph(lines: &[&str]) -> String {
    match lines {
        [title, underline] if is_adornment(underline) => {
            format!("**{}**", convert_inline(title.trim()))
        }
        _ if lines.iter().any(|line| is_adornment(line)) => format_code_block("", &lines.join("\n")),
        _ => {
            let text = Vec::from_iter(lines.iter().map(|line| line.trim())).join(" ");
            match text.strip_suffix("::") {
                Some(prefix) if prefix.is_empty() || prefix.ends_with(' ') => convert_inline(prefix.trim_end()),
                Some(prefix) => convert_inline(prefix) + ":",
                None => convert_inline(&text),
            }
        }
    }
}

fn convert_inline(text: &str) -> String {
    static INLINE_MARKUP: LazyLock<Pattern> = LazyLock::new(|| {
        r"(?x) ``(?<code>.+?`*)`` | :literal:`(?<escaped>(?:\\.|[^`\\])+)` | `(?<text>[^`<]*?)\ ?<(?<url>[^`>]+)>`_{0,2}
             | (?::[\w:-]+:)?`(?<role>[^`<]+?)(?:\ ?<[^`>]+>)?`_{0,2} | \\(?<sign>.) | [\[\]<&]"
            .into()
    });
    let to_markdown = |captures: &Captures| {
        let get_group = |name| captures.name(name).map(|group| String::from_utf8_lossy(group.as_bytes()));
        let format_code_span = |code: &str| match code.contains('`') {
            true => format!("{0} {code} {0}", make_backtick_fence(code, 1)),
            false => format!("`{code}`"),
        };
        if let Some(code) = get_group("code") {
            format_code_span(&code).into_bytes()
        } else if let Some(code) = get_group("escaped") {
            let segments = code.split("\\\\").map(|segment| segment.replace('\\', ""));
            format_code_span(&Vec::from_iter(segments).join("\\")).into()
        } else if let (Some(text), Some(url)) = (get_group("text"), get_group("url")) {
            format!("[{text}](<{url}>)").into()
        } else if let Some(text) = get_group("role") {
            text.as_bytes().into()
        } else {
            match captures.name("sign").map_or(&captures[0], |escaped_char| escaped_char.as_bytes()) {
                b" " => Vec::new(),
                escaped_char if escaped_char[0].is_ascii_punctuation() => {
                    vec![b'\\', escaped_char[0]]
                }
                other => other.into(),
            }
        }
    };
    String::from_utf8_lossy(&INLINE_MARKUP.get_regex().replace_all(text.as_bytes(), to_markdown)).into()
}

#[cfg(test)]
mod tests {
    use super::from_rst;
    use crate::markup::{Markup, convert_markdown};

    #[test]
    fn rst_generated_from_markdown_round_trips() {
        let markdown = "`a b`s, *c*, **d** and [e](http://f), 2 * 3 <g> [h] |i| j_ é:\n\n```c\nint *k;\n\n  l();\n```\n\n\
                        - one\n- two `` ` ``\n\n> Quoted.\n\n3. Third.\n\n   More.\n4. Fourth::";
        let rst = convert_markdown(markdown, Markup::Rst, "", 30);
        assert_eq!(convert_markdown(&from_rst(&rst), Markup::Rst, "", 30), rst);
    }

    #[test]
    fn roles_headings_and_literal_blocks_keep_their_text() {
        let rst = "Title\n=====\n\nSee :ref:`this <label>`::\n\n  a * b\n\n.. note:: Mind\n   it.\n\n.. _label:\n";
        assert_eq!(from_rst(rst), "**Title**\n\nSee this:\n\n```\na * b\n```\n\nMind it.");
    }
}
