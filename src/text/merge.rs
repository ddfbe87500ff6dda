//! Line-based three-way merge of one entry. Indentation changes are ignored.

use super::Language;
use super::compare::{escape_literals, strip_white_space};
use regex::Regex;
use similar::{Algorithm, DiffTag};
use std::{ops::Range, sync::LazyLock};

/// A range of lines of the old text, and the lines that replace them.
#[derive(Clone)]
pub struct Hunk<'a> {
    pub old: Range<usize>,
    pub new: Vec<&'a str>,
}

pub struct MergeResult {
    pub text: String,
    /// Whether a user edit was dropped because of a conflict.
    pub has_conflict: bool,
}

/// A hunk, with both sides normalized to ignore formatting.
struct Change<'a> {
    hunk: Hunk<'a>,
    old_tokens: Vec<u8>,
    new_tokens: Vec<u8>,
}

pub fn diff_lines<'a>(old: &str, new: &'a str, language: Language) -> Vec<Hunk<'a>> {
    let changes = find_changes(old, new, language).into_iter();
    changes.map(|change| change.hunk).collect()
}

/// The identifiers and punctuation that differ between two texts.
#[derive(Default)]
pub struct TokenDiff<'a> {
    pub removed: Vec<&'a str>,
    pub added: Vec<&'a str>,
}

pub fn diff_tokens<'a>(old: &'a str, new: &'a str) -> TokenDiff<'a> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+|\S").expect("the regex is valid"));
    let [before, after] = [old, new].map(|text| Vec::from_iter(TOKEN.find_iter(text).map(|token| token.as_str())));
    let mut diff = TokenDiff::default();
    for operation in similar::capture_diff_slices(Algorithm::Myers, &before, &after) {
        if operation.tag() != DiffTag::Equal {
            diff.removed.extend(&before[operation.old_range()]);
            diff.added.extend(&after[operation.new_range()]);
        }
    }
    diff
}

fn find_changes<'a>(old: &str, new: &'a str, language: Language) -> Vec<Change<'a>> {
    let [before, after] = [old, new].map(|text| {
        let escaped = escape_literals(text, language);
        let lines = escaped.lines().take(text.lines().count());
        Vec::from_iter(lines.map(|line| strip_white_space(line.as_bytes())))
    });
    let lines: Vec<&str> = new.lines().collect();
    let operations = similar::capture_diff_slices(Algorithm::Myers, &before, &after);
    let operations = operations.iter().filter(|operation| operation.tag() != DiffTag::Equal);
    let to_change = |operation: &similar::DiffOp| Change {
        hunk: Hunk { old: operation.old_range(), new: lines[operation.new_range()].into() },
        old_tokens: strip_white_space(&before[operation.old_range()].join(&b' ')),
        new_tokens: strip_white_space(&after[operation.new_range()].join(&b' ')),
    };
    operations.map(to_change).collect()
}

/// `hunks` must be sorted and must not overlap.
fn apply_hunks(old: &str, hunks: &[Hunk]) -> String {
    let mut lines: Vec<&str> = old.lines().collect();
    for hunk in hunks.iter().rev() {
        lines.splice(hunk.old.clone(), hunk.new.iter().copied());
    }
    lines.join("\n")
}

impl Hunk<'_> {
    pub fn has_added_text(&self) -> bool {
        self.new.iter().any(|line| !line.trim().is_empty())
    }
}

impl Change<'_> {
    /// Adjacent changes do not overlap.
    fn overlaps(&self, other: &Self) -> bool {
        let (range, other_range) = (&self.hunk.old, &other.hunk.old);
        range.start < other_range.end && other_range.start < range.end
    }

    /// Whether applying `other` instead of `self` loses only formatting.
    fn is_subsumed_by(&self, other: &Self) -> bool {
        let (inner, outer) = (&self.hunk.old, &other.hunk.old);
        let are_both_deletions = !self.hunk.has_added_text() && !other.hunk.has_added_text();
        self.old_tokens == self.new_tokens || are_both_deletions && outer.start <= inner.start && inner.end <= outer.end
    }

    fn is_same_as(&self, other: &Self) -> bool {
        self.hunk.old == other.hunk.old && self.new_tokens == other.new_tokens
    }
}

/// Applies the changes from `base` to `edited` and to `generated`. In a conflict, `generated` wins.
pub fn merge(base: &str, edited: &str, generated: &str, language: Language) -> MergeResult {
    let spec_changes = find_changes(base, generated, language);
    let mut hunks = Vec::from_iter(spec_changes.iter().map(|change| change.hunk.clone()));
    let mut has_conflict = false;
    for edit in find_changes(base, edited, language) {
        if spec_changes.iter().any(|change| change.is_same_as(&edit)) {
            continue;
        }
        let overlapping = spec_changes.iter().filter(|change| change.overlaps(&edit));
        match overlapping.map(|change| edit.is_subsumed_by(change)).min() {
            Some(is_subsumed) => has_conflict |= !is_subsumed,
            None => hunks.push(edit.hunk),
        }
    }
    hunks.sort_by_key(|hunk| (hunk.old.start, hunk.old.end));
    let text = apply_hunks(&reindent(base, edited, language), &hunks);
    if language.is_balanced(&text) || !language.is_balanced(generated) {
        return MergeResult { text, has_conflict };
    }
    MergeResult { text: generated.into(), has_conflict: true }
}

/// Returns `base` with the indentation of `edited` on each line that is otherwise unchanged.
fn reindent(base: &str, edited: &str, language: Language) -> String {
    let base_lines: Vec<&str> = base.lines().collect();
    let mut shift = 0isize;
    let invert_hunk = |hunk: Hunk| {
        let start = hunk.old.start.saturating_add_signed(shift);
        shift += hunk.new.len() as isize - hunk.old.len() as isize;
        Hunk { old: start..start + hunk.new.len(), new: base_lines[hunk.old].into() }
    };
    let hunks = diff_lines(base, edited, language).into_iter();
    apply_hunks(edited, &Vec::from_iter(hunks.map(invert_hunk))) + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is a line. Also returns whether the merge is clean.
    fn merge_letters(base: &str, edited: &str, generated: &str) -> (String, bool) {
        let [base, edited, generated] =
            [base, edited, generated].map(|text| String::from_iter(text.chars().flat_map(|letter| [letter, '\n'])));
        let merged = merge(&base, &edited, &generated, Language::Cpp);
        (merged.text.replace('\n', ""), !merged.has_conflict)
    }

    #[test]
    fn adjacent_changes_are_both_applied() {
        assert_eq!(merge_letters("abc", "aXbc", "aYc"), ("aXYc".into(), true));
        assert_eq!(merge_letters("abc", "abXc", "aYc"), ("aYXc".into(), true));
        assert_eq!(merge_letters("ab", "aXb", "aYb"), ("aYXb".into(), true));
        assert_eq!(merge_letters("ab", "aXb", "aXb"), ("aXb".into(), true));
    }

    #[test]
    fn conflict_drops_only_the_conflicting_lines() {
        assert_eq!(merge_letters("abcd", "aXcdZ", "aYcd"), ("aYcdZ".into(), false));
        assert_eq!(merge_letters("abcd", "abXcd", "aYd"), ("aYd".into(), false));
    }

    #[test]
    fn deletion_is_merged_as_an_edit() {
        assert_eq!(merge_letters("abc", "ac", "abY"), ("aY".into(), true));
        assert_eq!(merge_letters("abc", "ac", "aYc"), ("aYc".into(), false));
        assert_eq!(merge_letters("abcd", "ad", "acd"), ("acd".into(), false));
        assert_eq!(merge_letters("abcd", "acd", "ad"), ("ad".into(), true));
    }

    #[test]
    fn unbalanced_brackets_are_a_conflict() {
        assert_eq!(merge_letters("abc", "{bc}", "Ybc"), ("Ybc".into(), false));
    }

    #[test]
    fn formatter_line_breaks_are_dropped_and_indentation_is_kept() {
        let merged = merge("f(b, c);\na\n", "f(b,\n  c);\n  a\nx\n", "f(b);\na\n", Language::Cpp);
        assert_eq!((&*merged.text, merged.has_conflict), ("f(b);\n  a\nx", false));
    }

    #[test]
    fn white_space_in_a_literal_is_merged_like_any_change() {
        let [base, edited] = ["R\"(\n a)\";\n", "R\"(\n a)\";\nx\n"];
        let merged = merge(base, edited, "R\"(\n  a)\";\n", Language::Text);
        assert_eq!(merged.text, "R\"(\n  a)\";\nx");
        assert!(merge("f(\"a b\");", "f(\"ab\");", "g();", Language::Text).has_conflict);
    }
}
