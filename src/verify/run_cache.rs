//! Caches the result of an entire run, so that the next run can return early if nothing changed.
//!
//! Starting Ninja or `git status` takes longer than reading the metadata of every relevant file.

use super::branch::Branch;
use super::build::Build;
use super::compile_cache::compute_relevance_key;
use super::coverage::Coverage;
use super::input::VerifyInput;
use super::store;
use crate::stamp::{FileStamp, FileTimestamp, compute_digest};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const RECORD_NAME: &str = "last-run";
/// The environment variables that select a compiler or add to its options.
const COMPILER_ENV_VARIABLES: [&str; 8] = [
    "CCC_OVERRIDE_OPTIONS",
    "COMPILER_PATH",
    "CPATH",
    "CPLUS_INCLUDE_PATH",
    "C_INCLUDE_PATH",
    "GCC_EXEC_PREFIX",
    "PATH",
    "SDKROOT",
];

/// A digest of a run's inputs other than files.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct RunCacheKey(u64);

/// A timestamp, and the files that the run has depended on since then.
pub type WatchedPaths = (FileTimestamp, Vec<PathBuf>);

#[derive(Serialize, Deserialize)]
struct RunCache {
    cache_key: RunCacheKey,
    paths: Vec<PathBuf>,
    stamps: u64,
    coverage: Coverage,
}

impl RunCacheKey {
    pub fn new(input: &VerifyInput, build: &Build, branch: Option<&Branch>) -> Self {
        let edited_flags: Vec<_> = input.entries.iter().map(|entry| entry.is_edited).collect();
        Self(compute_digest((
            &input.checkout.root,
            &build.directory,
            compute_relevance_key(input, |_| true),
            edited_flags,
            &input.instantiating_files,
            input.has_docs,
            input.mentions.compute_cache_key(),
            branch.map(Branch::get_commit_range),
            COMPILER_ENV_VARIABLES.map(std::env::var_os),
        )))
    }
}

/// The coverage of the last run, if `cache_key` and all file stamps are unchanged.
pub fn load_coverage(build: &Build, cache_key: RunCacheKey) -> Option<Coverage> {
    let cache: RunCache = store::load_record(build, RECORD_NAME)?;
    let read_stamps = || -> Vec<_> { cache.paths.par_iter().map(FileStamp::from_path).collect() };
    (cache.cache_key == cache_key && compute_digest(read_stamps()) == cache.stamps).then_some(cache.coverage)
}

/// Does nothing if a file changed while the run depended on it.
pub fn save_coverage(build: &Build, cache_key: RunCacheKey, watched_paths: &[WatchedPaths], coverage: &Coverage) {
    let stamp_if_unchanged = |(start_timestamp, path): (FileTimestamp, &PathBuf)| {
        // For a missing file, use the nearest existing ancestor: creating it changes that stamp.
        let read_stamp = |path| Some((Path::to_owned(path), FileStamp::from_path(path)?));
        path.ancestors().find_map(read_stamp).filter(|(_, stamp)| stamp.is_before(start_timestamp))
    };
    let timestamped_paths = watched_paths
        .par_iter()
        .flat_map(|(start_timestamp, paths)| paths.par_iter().map(|path| (*start_timestamp, path)));
    let Some(mut stamped_paths) = timestamped_paths.map(stamp_if_unchanged).collect::<Option<Vec<_>>>() else {
        return;
    };
    stamped_paths.sort_by(|left, right| left.0.as_os_str().cmp(right.0.as_os_str()));
    stamped_paths.dedup_by(|left, right| left.0 == right.0);
    let (paths, stamps): (_, Vec<_>) = stamped_paths.into_iter().map(|(path, stamp)| (path, Some(stamp))).unzip();
    let cache = RunCache { cache_key, paths, stamps: compute_digest(stamps), coverage: coverage.clone() };
    store::save_record(build, RECORD_NAME, &cache);
}
