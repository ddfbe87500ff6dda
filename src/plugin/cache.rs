//! The cache of build artifacts. An entry is immutable, and is named by a digest.
//!
//! Beside each entry is a lock file, whose modification time is the entry's last use.

use crate::diagnostic::{Context, Result, refuse};
use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

const DAY: Duration = Duration::from_hours(24);
const MAX_UNUSED_DAYS: u32 = 30;
/// The subdirectory for the results of probing programs. Each toolchain has its own subdirectory.
pub const PROGRAMS_DIRECTORY: &str = "programs";
pub const TOOLCHAIN_PREFIX: &str = "clang-";

pub struct Cache {
    pub directory: PathBuf,
}

/// Hashes `parts`. Each part is length-prefixed, so the boundaries affect the digest.
pub fn compute_digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(part.as_ref().len().to_le_bytes());
        hasher.update(part);
    }
    format_hex(&hasher.finalize()[..8])
}

pub fn format_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Cache {
    /// Opens or creates the subdirectory `name` of the user's llvm-attr cache.
    pub fn open(name: &str) -> Result<Self> {
        let xdg_cache_home = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
        let get_default_root = || Some(std::env::home_dir()?.join(".cache"));
        let help = "set XDG_CACHE_HOME to a writable directory";
        let Some(root) = xdg_cache_home.filter(|path| path.is_absolute()).or_else(get_default_root) else {
            return refuse("cannot cache the compiled plugin: there is no home directory", help);
        };
        let directory = root.join("llvm-attr").join(name);
        match fs::create_dir_all(&directory) {
            Ok(()) => Ok(Self { directory }),
            Err(cause) => refuse(format!("cannot create {}: {cause}", directory.display()), help),
        }
    }

    /// Locks the entry `name` until the returned file is dropped, and records its use.
    pub fn lock_entry(&self, name: &str) -> Result<File> {
        let path = self.directory.join(name).with_added_extension("lock");
        let lock_file = || {
            let file = File::options().create(true).append(true).open(&path)?;
            file.lock()?;
            file.set_modified(SystemTime::now()).map(|()| file)
        };
        lock_file().with_context(format_args!("lock {}", path.display()))
    }

    /// Returns the path of the entry `name`, calling `build` to create the file or directory if it
    /// is missing. The entry appears atomically, and concurrent calls build it once.
    pub fn get_or_build(&self, name: &str, build: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let (path, lock_result) = (self.directory.join(name), self.lock_entry(name));
        if !path.exists() {
            let _lock = lock_result?;
            // A killed process may have left a partial entry at this path.
            let temporary_path = self.directory.join(format!("draft-{name}"));
            let _ = fs::remove_dir_all(&temporary_path);
            build(&temporary_path)?;
            fs::rename(temporary_path, &path).with_context(format_args!("write {}", path.display()))?;
        }
        Ok(path)
    }

    /// Returns a directory that contains `files`, which are pairs of a relative path and a text.
    pub fn store_files(&self, prefix: &str, files: &[(String, String)]) -> Result<PathBuf> {
        let name = format!("{prefix}-{}", compute_digest(files.iter().flat_map(|(path, text)| [path, text])));
        self.get_or_build(&name, |directory| write_files(directory, files))
    }

    /// Deletes the entries of all toolchains that have gone unused. It scans at most once a day.
    pub fn remove_unused_entries(&self) -> io::Result<()> {
        let marker_path = self.directory.with_file_name("last-cleanup");
        if get_age(&marker_path).is_some_and(|age| age < DAY) {
            return Ok(());
        }
        File::create(&marker_path)?.set_modified(SystemTime::now())?;
        for subdirectory in fs::read_dir(self.directory.with_file_name(""))?.flatten() {
            let name = subdirectory.file_name().to_string_lossy().into_owned();
            if subdirectory.file_type()?.is_dir() && (name == PROGRAMS_DIRECTORY || name.starts_with(TOOLCHAIN_PREFIX))
            {
                fs::read_dir(subdirectory.path())?.flatten().for_each(|entry| drop(remove_if_unused(&entry.path())));
                let _ = fs::remove_dir(subdirectory.path());
            }
        }
        Ok(())
    }
}

pub fn write_files(directory: &Path, files: &[(String, String)]) -> Result<()> {
    let write_file = |(name, text): &(String, String)| {
        let path = directory.join(name);
        fs::create_dir_all(path.parent().unwrap_or(directory))?;
        fs::write(path, text)
    };
    let result = fs::create_dir(directory).and_then(|()| files.iter().try_for_each(write_file));
    result.with_context(format_args!("write to {}", directory.display()))
}

fn get_age(path: &Path) -> Option<Duration> {
    Some(path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

/// `path` is an entry or its lock file.
fn remove_if_unused(path: &Path) -> io::Result<()> {
    let is_lock_file = path.extension().is_some_and(|extension| extension == "lock");
    let entry_path = if is_lock_file { path.with_extension("") } else { path.into() };
    let lock_path = entry_path.with_added_extension("lock");
    let lock_file = File::open(&lock_path).ok();
    lock_file.as_ref().map_or(Ok(()), File::try_lock)?;
    if get_age(&lock_path).or_else(|| get_age(path)).is_some_and(|age| age > DAY * MAX_UNUSED_DAYS) {
        let _ = fs::remove_dir_all(&entry_path).or_else(|_| fs::remove_file(&entry_path));
        fs::remove_file(lock_path)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_entries_unused_for_30_days_are_removed() {
        let root = tempfile::tempdir().unwrap();
        let [cache, other_cache, foreign_directory] = ["clang-19-a", "clang-18-b", "mine"].map(|name| {
            fs::create_dir(root.path().join(name)).unwrap();
            Cache { directory: root.path().join(name) }
        });
        let create_entry = |cache: &Cache, prefix, unused_days: u32| {
            let path = cache.store_files(prefix, &[("file".into(), String::new())]).unwrap();
            let lock_file = File::open(path.with_added_extension("lock")).unwrap();
            lock_file.set_modified(SystemTime::now() - DAY * unused_days).map(|()| path).unwrap()
        };
        let paths = [
            create_entry(&cache, "recent", 29),
            create_entry(&cache, "reused", 31),
            create_entry(&foreign_directory, "old", 31),
            create_entry(&cache, "old", 31),
            create_entry(&other_cache, "old", 31),
        ];
        cache.store_files("reused", &[("file".into(), String::new())]).unwrap();

        cache.remove_unused_entries().unwrap();

        assert_eq!(paths.map(|path| path.exists()), [true, true, true, false, false]);
        assert!(!other_cache.directory.exists());
    }
}
