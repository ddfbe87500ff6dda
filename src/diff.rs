//! Unified diffs of bytes, in which only `\n` ends a line, as for git.

use anstyle::{AnsiColor, Style};
use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, ChangeTag, DiffOp};
use std::io::Write;

struct DiffWriter {
    use_color: bool,
    output: Vec<u8>,
}

/// There is no `diff --git` line: with one, `git apply` reads paths from the root
/// of the repository, and the tree may be in a subdirectory.
pub fn format_unified(
    path: &str,
    before: Option<&[u8]>,
    after: Option<&[u8]>,
    context_lines: usize,
    use_color: bool,
) -> Vec<u8> {
    let mut writer = DiffWriter { use_color, output: Vec::new() };
    let name_terminator = if path.contains(' ') { "\t" } else { "" };
    for (prefix, side, exists) in [("--- ", "a", before.is_some()), ("+++ ", "b", after.is_some())] {
        let name = match exists {
            true => format!("{side}/{path}{name_terminator}"),
            false => "/dev/null".into(),
        };
        writer.write_line(Style::new().bold(), prefix, name.as_bytes());
    }
    let [old, new] = [before, after].map(|text| split_lines(text.unwrap_or_default()));
    let context_lines = context_lines.min(old.len() + new.len());
    for hunk in similar::group_diff_ops(compute_operations(&old, &new), context_lines) {
        let header = UnifiedHunkHeader::new(&hunk).to_string();
        writer.write_line(AnsiColor::Cyan.on_default(), "", header.as_bytes());
        writer.write_hunk(&hunk, &old, &new);
    }
    writer.output
}

/// Formats all lines of the short texts `old` and `new`, each prefixed with `-`, `+` or a space.
pub fn format_full_diff(old: &str, new: &str) -> String {
    let terminate_lines = |text: &str| text.lines().map(|line| format!("{line}\n")).collect::<String>();
    let (old, new) = (terminate_lines(old), terminate_lines(new));
    let (old, new) = (split_lines(old.as_bytes()), split_lines(new.as_bytes()));
    let mut writer = DiffWriter { use_color: false, output: Vec::new() };
    writer.write_hunk(&compute_operations(&old, &new), &old, &new);
    String::from_utf8_lossy(&writer.output).trim_end().into()
}

fn compute_operations(old: &[&[u8]], new: &[&[u8]]) -> Vec<DiffOp> {
    similar::capture_diff_slices(Algorithm::Myers, old, new)
}

/// Splits `text` after each LF, as git does.
pub fn split_lines(text: &[u8]) -> Vec<&[u8]> {
    let mut start = 0;
    let line_ends = memchr::memchr_iter(b'\n', text).map(|offset| offset + 1).chain([text.len()]);
    line_ends.map(|end| &text[std::mem::replace(&mut start, end)..end]).filter(|line| !line.is_empty()).collect()
}

impl DiffWriter {
    fn write_hunk(&mut self, operations: &[DiffOp], old: &[&[u8]], new: &[&[u8]]) {
        for change in operations.iter().flat_map(|operation| operation.iter_changes(old, new)) {
            let (style, prefix) = match change.tag() {
                ChangeTag::Equal => (Style::new(), " "),
                ChangeTag::Delete => (AnsiColor::Red.on_default(), "-"),
                ChangeTag::Insert => (AnsiColor::Green.on_default(), "+"),
            };
            let stripped_line = change.value().strip_suffix(b"\n");
            self.write_line(style, prefix, stripped_line.unwrap_or(change.value()));
            if stripped_line.is_none() {
                self.write_line(Style::new(), "\\", b" No newline at end of file");
            }
        }
    }

    fn write_line(&mut self, style: Style, prefix: &str, text: &[u8]) {
        let style = if self.use_color { style } else { Style::new() };
        let _ = write!(self.output, "{style}{prefix}");
        self.output.extend(text);
        let _ = writeln!(self.output, "{style:#}");
    }
}

/// The 0-based ranges of lines that a change replaces and inserts.
pub struct LineHunk {
    pub old: std::ops::Range<usize>,
    pub new: std::ops::Range<usize>,
}

/// Returns `new` without its changes to `old` that only add or delete empty lines.
pub fn restore_empty_lines(old: &[u8], new: &[u8]) -> Vec<u8> {
    let (old_lines, mut lines) = (split_lines(old), split_lines(new));
    for hunk in find_hunks(old, new).into_iter().rev() {
        if old_lines[hunk.old.clone()].iter().chain(&lines[hunk.new.clone()]).all(|line| line.trim_ascii().is_empty()) {
            lines.splice(hunk.new, old_lines[hunk.old].iter().copied());
        }
    }
    lines.concat()
}

/// A change between LF and CRLF is not a difference.
pub fn find_hunks(old: &[u8], new: &[u8]) -> Vec<LineHunk> {
    let [old_lines, new_lines] =
        [old, new].map(|text| Vec::from_iter(split_lines(text).into_iter().map(<[u8]>::trim_ascii_end)));
    let operations = similar::capture_diff_slices(similar::Algorithm::Patience, &old_lines, &new_lines);
    let changes = operations.iter().filter(|operation| operation.tag() != similar::DiffTag::Equal);
    changes.map(|change| LineHunk { old: change.old_range(), new: change.new_range() }).collect()
}
