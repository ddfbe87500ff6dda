//! Input size limits. Each is far above typical use.

use crate::diagnostic::{Context, Result, refuse};
use std::{fs::File, io::Read, path::Path};

const MIB: u64 = 1 << 20;

pub const MAX_SPEC_BYTES: u64 = MIB;
pub const MAX_RULE_FILE_BYTES: u64 = MIB;
pub const MAX_SOURCE_BYTES: u64 = 64 * MIB;
/// Attributes and amendments in one run.
pub const MAX_ENTRY_COUNT: usize = 1000;
/// Depth of nested lists and block quotes in a `doc`, and of dependencies between named values.
pub const MAX_NESTING_DEPTH: usize = 32;
/// Evaluation steps per template.
pub const MAX_TEMPLATE_STEPS: u64 = 1_000_000;

pub fn read_file(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let read_bytes = || {
        let file = File::open(path)?;
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(max_bytes) as usize + 2);
        file.take(max_bytes + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    let bytes = read_bytes().with_context(format_args!("read {}", path.display()))?;
    if bytes.len() as u64 > max_bytes {
        let title = format!("{} is larger than the limit of {} MiB", path.display(), max_bytes / MIB);
        return refuse(title, "check that the path is correct, or split the file");
    }
    Ok(bytes)
}
