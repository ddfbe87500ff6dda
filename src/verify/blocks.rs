//! Maps a line of C++ to the line of the spec that it was copied from.

use super::input::UserCodeBlock;
use crate::diagnostic::Location;

/// The spec location of line `line_number` of `file_text`, if that line is in a copy of a block.
pub fn find_spec_location(blocks: &[UserCodeBlock], file_text: &str, line_number: usize) -> Option<Location> {
    let lines: Vec<&str> = iter_nonblank_lines(file_text).collect();
    let preceding_line_count = file_text.lines().take(line_number).flat_map(iter_nonblank_lines).count();
    let reported_index = preceding_line_count.checked_sub(1)?;
    let copies = blocks.iter().filter_map(|block| {
        let block_lines: Vec<&str> = iter_nonblank_lines(&block.text).collect();
        let matches_at = |index: &usize| lines[reported_index - index..].starts_with(&block_lines);
        let index = (0..block_lines.len().min(reported_index + 1)).find(matches_at)?;
        Some((block, index, block_lines.len()))
    });
    // A short block may match part of a longer one.
    let (block, index, line_count) = copies.rev().max_by_key(|&(.., line_count)| line_count)?;
    Some(locate_line(&block.location, index, line_count))
}

pub fn has_copy(blocks: &[UserCodeBlock], file_text: &str) -> bool {
    blocks.iter().any(|block| {
        let [lines, block_lines] = [file_text, &block.text].map(|text| Vec::from_iter(iter_nonblank_lines(text)));
        !block_lines.is_empty() && lines.windows(block_lines.len()).any(|window| window == block_lines)
    })
}

/// The lines that are not blank, without their indentation.
pub fn iter_nonblank_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

/// The location of nonblank line `index` of a TOML string. Returns the entire string if escapes
/// make its number of source lines differ from `line_count`.
fn locate_line(string_location: &Location, index: usize, line_count: usize) -> Location {
    let quoted = &string_location.text[string_location.span.clone()];
    let strip_quotes = |quote| quoted.strip_prefix(quote)?.strip_suffix(quote);
    let unquoted = ["'''", r#"""""#, "'", r#"""#].into_iter().find_map(strip_quotes);
    let lines: Vec<&str> = iter_nonblank_lines(unquoted.unwrap_or(quoted)).collect();
    let mut location = string_location.clone();
    if lines.len() == line_count {
        let start_offset = lines[index].as_ptr().addr() - string_location.text.as_ptr().addr();
        location.span = start_offset..start_offset + lines[index].len();
    }
    location
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use std::collections::BTreeMap;

    /// Creates a block from each value of the TOML text `spec`.
    pub fn parse_blocks(spec: &str) -> Vec<UserCodeBlock> {
        let values: BTreeMap<String, toml::Spanned<String>> = toml::from_str(spec).unwrap();
        let create_block = |value: toml::Spanned<String>| UserCodeBlock {
            location: Location { path: "spec.toml".into(), text: spec.into(), span: value.span() },
            text: value.into_inner(),
        };
        values.into_values().map(create_block).collect()
    }

    /// Returns the line number in `spec` and the text of the located span.
    fn find_spec_line(spec: &str, file_text: &str, line_number: usize) -> Option<(usize, String)> {
        let Location { span, .. } = find_spec_location(&parse_blocks(spec), file_text, line_number)?;
        Some((spec[..span.start].split('\n').count(), spec[span].into()))
    }

    #[test]
    fn line_is_located_despite_indentation_blank_lines_and_duplicates() {
        let spec = "check = '''\nif (a)\n  stop();\n\nif (b)\n  stop();\n'''\n";
        let file_text = "stop();\n{\r\n\tif (a)\r\n\t  stop();\r\n\n  if (b)\n    stop();\n}\n";
        let lines = [1, 2, 3, 4, 6, 7, 8, 99].map(|line_number| Some(find_spec_line(spec, file_text, line_number)?.0));
        let expected = [None, None, Some(2), Some(3), Some(5), Some(6), None, None];
        assert_eq!(lines, expected);
        assert_eq!(find_spec_line(spec, file_text, 7).unwrap().1, "stop();");
    }

    #[test]
    fn only_a_complete_copy_matches_and_the_longest_is_selected() {
        let spec = "a = 'two();'\nb = \"\"\"one();\ntwo();\"\"\"\nc = 'two();'";
        assert_eq!(find_spec_line(spec, "one();\nthree();\n", 1), None);
        assert_eq!(find_spec_line(spec, "one();\ntwo();\n", 2).unwrap().0, 3);
        assert_eq!(find_spec_line(spec, "two();\n", 1), Some((1, "two();".into())));
    }

    #[test]
    fn escaped_line_breaks_select_the_entire_string() {
        let toml_string = r#""one();\ntwo();""#;
        let location = find_spec_line(&format!("a = {toml_string}"), "one();\ntwo();\n", 2);
        assert_eq!(location, Some((1, toml_string.into())));
    }
}
