//! Reads the conflict markers that git writes in the style `diff3`.

use crate::diff::split_lines;

pub struct Resolution {
    /// The file with both sides of each conflict.
    pub bytes: Vec<u8>,
    /// The number of conflicts that the user must resolve.
    pub conflict_count: usize,
}

/// Git reports a conflict if a commit inserts lines where generated ones were inserted too. Their
/// order does not matter, so that conflict is not counted. `generated_lines` are those of the file.
pub fn join_sides(bytes: &[u8], generated_lines: &[&[u8]]) -> Resolution {
    let mut resolution = Resolution { bytes: Vec::new(), conflict_count: 0 };
    // Our side, the base and their side, as far as they were read.
    let (mut sides, mut has_markers) = (Vec::<Vec<&[u8]>>::new(), false);
    for line in split_lines(bytes) {
        match (&mut sides[..], line.get(..7).unwrap_or_default()) {
            ([], b"<<<<<<<") | ([_], b"|||||||") | ([_, _], b"=======") => sides.push(Vec::new()),
            ([ours, base, theirs], b">>>>>>>") => {
                let is_generated = |line: &&[u8]| line.trim_ascii().is_empty() || generated_lines.contains(line);
                resolution.conflict_count += usize::from(!base.is_empty() || !ours.iter().all(is_generated));
                resolution.bytes.extend([ours.concat(), theirs.concat()].concat());
                (sides, has_markers) = (Vec::new(), true);
            }
            ([.., side], _) => side.push(line),
            ([], _) => resolution.bytes.extend(line),
        }
    }
    // Such as a change to a file that the other side has deleted.
    resolution.conflict_count += usize::from(!has_markers);
    resolution
}
