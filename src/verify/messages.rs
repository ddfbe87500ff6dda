//! Parses the warnings and errors of GCC and Clang.

use crate::text::Pattern;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// A warning or an error, with its notes.
pub struct CompilerMessage {
    pub is_error: bool,
    pub summary: String,
    pub position: SourcePosition,
    /// The positions of its notes and of its template instantiation backtrace.
    pub related_positions: Vec<SourcePosition>,
    pub text: String,
}

pub struct SourcePosition {
    pub file: PathBuf,
    pub line: usize,
}

/// A blank severity is a step of an instantiation backtrace, which GCC prints before the message.
static MESSAGE_HEADER: LazyLock<Pattern> =
    LazyLock::new(|| Pattern::from(r"^(\S.*?):(\d+):(?:\d+:)? (?:fatal )?(warning:|error:|note:| ) (.*)"));

/// `directory` is the compiler's working directory.
pub fn parse_messages(output: &str, directory: &Path) -> Vec<CompilerMessage> {
    let mut messages: Vec<CompilerMessage> = Vec::new();
    let mut instantiation_steps: Vec<(SourcePosition, &str)> = Vec::new();
    for line in output.lines() {
        if let Some(captures) = MESSAGE_HEADER.get_regex().captures(line.as_bytes()) {
            let [file, line_number, severity, summary] = captures.extract().1.map(String::from_utf8_lossy);
            let file = directory.join(&*file);
            let position =
                SourcePosition { file: file.canonicalize().unwrap_or(file), line: line_number.parse().unwrap_or(0) };
            match (&*severity, messages.last_mut()) {
                (" ", _) => {
                    instantiation_steps.push((position, line));
                    continue;
                }
                ("note:", Some(message)) => message.related_positions.push(position),
                ("note:", None) => {}
                _ => {
                    let (related_positions, backtrace_lines): (_, Vec<_>) = instantiation_steps.drain(..).unzip();
                    let lines = [&[line], &backtrace_lines[..], &[""]].concat();
                    messages.push(CompilerMessage {
                        is_error: severity == "error:",
                        summary: summary.into(),
                        position,
                        related_positions,
                        text: lines.join("\n"),
                    });
                    continue;
                }
            }
        }
        if let Some(message) = messages.last_mut() {
            message.text.extend([line, "\n"]);
        }
    }
    messages
}

impl CompilerMessage {
    /// Yields `position`, then `related_positions`.
    pub fn iter_positions(&self) -> impl Iterator<Item = &SourcePosition> {
        std::iter::once(&self.position).chain(&self.related_positions)
    }
}
