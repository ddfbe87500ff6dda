//! Caches the output of a command for as long as no file that it read has changed.

use super::cache::{Cache, compute_digest};
use crate::diagnostic::{Context, Result};
use crate::stamp::{self, FileStamp, FileTimestamp};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The last run of a command.
#[derive(Serialize, Deserialize)]
struct RunRecord {
    /// The cache entry of the output, which is named by the digest of its content.
    output_name: String,
    /// Each input outside the cache, with a digest of its stamp.
    inputs: Vec<(PathBuf, u64)>,
}

/// The files that a command must write.
pub struct OutputPaths {
    pub output: PathBuf,
    /// A Make rule that lists the inputs. It is optional if all inputs are in the cache.
    pub depfile: PathBuf,
}

fn compute_stamp_digest(path: &Path) -> u64 {
    stamp::compute_digest(FileStamp::from_path(path))
}

impl Cache {
    /// Returns the output of `command`, with `extension`. On a miss, `run` completes and runs it.
    pub fn get_or_run(
        &self,
        mut command: Command,
        extension: &str,
        run: impl FnOnce(&mut Command, &OutputPaths) -> Result<()>,
    ) -> Result<PathBuf> {
        let working_directory = command.get_current_dir().unwrap_or(&self.directory).to_owned();
        let key_parts = command.get_args().chain([working_directory.as_os_str()]);
        let record_name = format!("run-{}", compute_digest(key_parts.map(|part| part.as_encoded_bytes())));
        let (record_path, lock_result) = (self.directory.join(&record_name), self.lock_entry(&record_name));
        if let Some(output_path) = self.find_current_output(&record_path) {
            return Ok(output_path);
        }
        let _lock = lock_result?;
        let draft_directory = tempfile::Builder::new().prefix("draft-").tempdir_in(&self.directory);
        let draft_directory = draft_directory.with_context(format_args!("write to {}", self.directory.display()))?;
        let [output, depfile] =
            [extension, "d"].map(|extension| draft_directory.path().join("output").with_extension(extension));
        let (paths, start_time) = (OutputPaths { output, depfile }, FileTimestamp::now(&self.directory)?);
        run(&mut command, &paths)?;

        let output_bytes = fs::read(&paths.output).with_context("read the compiler's output")?;
        let output_name = format!("{}.{extension}", compute_digest([output_bytes]));
        let store_output = |path: &Path| fs::rename(&paths.output, path).with_context("store the compiler's output");
        let output_path = self.get_or_build(&output_name, store_output)?;
        let input_names = stamp::parse_prerequisites(&fs::read_to_string(&paths.depfile).unwrap_or_default());
        let input_paths = input_names.into_iter().map(|name| working_directory.join(name));
        let inputs = input_paths.filter(|path| !path.starts_with(&self.directory)).map(|path| {
            // The command may have read an older version of a file that changed while it ran.
            let is_reliable = FileStamp::from_path(&path).is_none_or(|stamp| stamp.is_before(start_time));
            (path.clone(), if is_reliable { compute_stamp_digest(&path) } else { 0 })
        });
        let record = serde_json::to_vec(&RunRecord { output_name, inputs: inputs.collect() });
        // A missing or truncated record only causes a cache miss.
        let _ = record.map(|text| fs::write(record_path, text));
        Ok(output_path)
    }

    fn find_current_output(&self, record_path: &Path) -> Option<PathBuf> {
        let record: RunRecord = serde_json::from_slice(&fs::read(record_path).ok()?).ok()?;
        let (output_path, _lock) = (self.directory.join(&record.output_name), self.lock_entry(&record.output_name));
        let is_current = record.inputs.iter().all(|(path, digest)| compute_stamp_digest(path) == *digest);
        (is_current && output_path.exists()).then_some(output_path)
    }
}
