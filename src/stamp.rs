//! Detects file changes from metadata, without reading the content.

use crate::diagnostic::{Context, Result};
use std::fs::Metadata;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::{path::Path, time::Duration};

/// Another build of this program may hash differently, which only causes a cache miss.
pub fn compute_digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

/// A timestamp from the file system's clock, in seconds and nanoseconds.
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
pub struct FileTimestamp(i64, i64);

/// Metadata that changes when a file's content or a directory's entry list changes.
#[derive(Clone, Copy, Hash)]
pub struct FileStamp {
    inode: u64,
    size: u64,
    change_time: FileTimestamp,
}

/// Returns the prerequisites of the first rule of `depfile`, and the targets of its empty rules.
pub fn parse_prerequisites(depfile: &str) -> Vec<String> {
    // Paths cannot contain NUL, so it replaces escaped spaces until the rule is split.
    let rules = depfile.replace("\\\n", " ").replace("\\ ", "\0");
    let unescape_path = |token: &str| token.replace('\0', " ").replace("\\#", "#").replace("$$", "$");
    let prerequisites = rules.lines().take(1).flat_map(str::split_ascii_whitespace).skip(1);
    // GNU ld does not escape spaces, so only its empty rules have whole paths.
    let empty_rule_targets = rules.lines().skip(1).filter_map(|line| line.strip_suffix(':'));
    prerequisites.chain(empty_rule_targets).map(unescape_path).collect()
}

impl FileTimestamp {
    /// Waits for the clock to tick, so that every earlier change has an earlier timestamp.
    pub fn now(directory: &Path) -> Result<Self> {
        let wait_for_tick = || {
            let file = tempfile::tempfile_in(directory)?;
            let initial_timestamp = Self::from_metadata(&file.metadata()?);
            for _ in 0..3000 {
                file.write_all_at(b".", 0)?;
                if Self::from_metadata(&file.metadata()?) > initial_timestamp {
                    break;
                }
                std::thread::sleep(Duration::from_millis(1));
            }
            file.metadata().map(|metadata| Self::from_metadata(&metadata))
        };
        wait_for_tick().with_context(format_args!("write a temporary file in {}", directory.display()))
    }

    /// Uses ctime because, unlike mtime, programs cannot set it to an earlier value.
    fn from_metadata(metadata: &Metadata) -> Self {
        Self(metadata.ctime(), metadata.ctime_nsec())
    }
}

impl FileStamp {
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let metadata = path.as_ref().metadata().ok()?;
        Some(Self { inode: metadata.ino(), size: metadata.len(), change_time: FileTimestamp::from_metadata(&metadata) })
    }

    pub fn is_before(self, timestamp: FileTimestamp) -> bool {
        match self.change_time {
            // The file system may have a timestamp resolution of one second.
            FileTimestamp(seconds, 0) => seconds < timestamp.0,
            change_time => change_time < timestamp,
        }
    }
}
