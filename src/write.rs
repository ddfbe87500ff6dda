//! The only module that modifies files in a tree.
//!
//! New content is written to a temporary file and then renamed over the destination, so a
//! full disk changes nothing and a killed process leaves each file either old or new.

use crate::diagnostic::{Context, Diagnostic, Result, refuse};
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use tempfile::TempPath;

/// In `before` and `after`, `None` means that the file does not exist.
pub struct Replacement<'a> {
    pub path: PathBuf,
    pub before: Option<&'a [u8]>,
    pub after: Option<&'a [u8]>,
}

/// File replacements that can be rolled back.
#[derive(Default)]
pub struct Transaction<'a> {
    files: Vec<(&'a Replacement<'a>, Option<fs::Metadata>)>,
    created_directories: Vec<PathBuf>,
}

/// Locks the tree at `root` until the returned file is dropped or the process exits.
pub fn lock_tree(root: &Path) -> Result<File> {
    let directory = File::open(root).with_context(format_args!("open {}", root.display()))?;
    match directory.try_lock() {
        Err(TryLockError::WouldBlock) => {
            refuse("another llvm-attr is changing this tree", "wait for it to exit, then rerun the command")
        }
        // Some network file systems do not support directory locks.
        // Each write still verifies the content that it replaces.
        _ => Ok(directory),
    }
}

pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        result => result.map(Some).with_context(format_args!("read {}", path.display())),
    }
}

/// Replaces all of the files, or none.
pub fn replace_files<'a>(files: &'a [Replacement]) -> Result<Transaction<'a>> {
    let mut transaction = Transaction::default();
    match transaction.write_files(files) {
        Ok(()) => Ok(transaction),
        Err(error) => Err(transaction.roll_back(error)),
    }
}

impl<'a> Transaction<'a> {
    fn write_files(&mut self, files: &'a [Replacement]) -> Result<()> {
        let mut staged = Vec::new();
        for file in files {
            let metadata = fs::metadata(&file.path).ok();
            let stage_content = |bytes| {
                self.create_parent_directories(&file.path)
                    .and_then(|()| write_temporary_file(&file.path, bytes, metadata.as_ref(), None))
            };
            let temporary_path = file
                .after
                .map(stage_content)
                .transpose()
                .with_context(format_args!("write {}", file.path.display()))?;
            staged.push((file, metadata, temporary_path));
        }
        for (file, metadata, temporary_path) in staged {
            if read_if_present(&file.path)?.as_deref() != file.before {
                return refuse(format!("{} changed while llvm-attr ran", file.path.display()), "rerun the command");
            }
            replace_or_remove_file(&file.path, temporary_path)
                .with_context(format_args!("replace {}", file.path.display()))?;
            self.files.push((file, metadata));
        }
        for file in files.iter().filter(|file| file.after.is_none()) {
            // As in git, a directory is deleted with its last file.
            let _ = file.path.ancestors().skip(1).try_for_each(fs::remove_dir);
        }
        Ok(())
    }

    fn create_parent_directories(&mut self, file_path: &Path) -> io::Result<()> {
        let missing_directories: Vec<_> =
            file_path.ancestors().skip(1).take_while(|directory| !directory.exists()).collect();
        for directory in missing_directories.into_iter().rev() {
            fs::create_dir(directory)?;
            self.created_directories.push(directory.into());
        }
        Ok(())
    }

    /// Restores every file, and appends a diagnostic to `cause` for each failure.
    pub fn roll_back(self, mut cause: crate::diagnostic::Error) -> crate::diagnostic::Error {
        for (file, metadata) in self.files {
            let modified_time = metadata.as_ref().and_then(|metadata| metadata.modified().ok());
            let temporary_path = file
                .before
                .map(|bytes| {
                    file.path.parent().map_or(Ok(()), fs::create_dir_all)?;
                    write_temporary_file(&file.path, bytes, metadata.as_ref(), modified_time)
                })
                .transpose();
            if let Err(error) =
                temporary_path.and_then(|temporary_path| replace_or_remove_file(&file.path, temporary_path))
            {
                let diagnostic = Diagnostic::new(format!("cannot restore {}: {error}", file.path.display()));
                cause.0.push(
                    diagnostic.with_help("the file contains the complete edit; fix the cause, then rerun the command"),
                );
            }
        }
        for directory in self.created_directories.iter().rev() {
            let _ = fs::remove_dir(directory);
        }
        cause
    }
}

fn write_temporary_file(
    path: &Path,
    bytes: &[u8],
    original_metadata: Option<&fs::Metadata>,
    modified_time: Option<SystemTime>,
) -> io::Result<TempPath> {
    // A fixed name, so that the next run deletes a file left by a killed process.
    let name = format!(".{}.llvm-attr", path.file_name().unwrap_or_default().display());
    let temporary_path = path.with_file_name(name);
    let _ = fs::remove_file(&temporary_path);
    let mut file = File::create_new(&temporary_path)?;
    let temporary_path = TempPath::try_from_path(temporary_path)?;
    file.write_all(bytes)?;
    original_metadata.map_or(Ok(()), |metadata| file.set_permissions(metadata.permissions()))?;
    modified_time.map_or(Ok(()), |time| file.set_modified(time))?;
    Ok(temporary_path)
}

fn replace_or_remove_file(path: &Path, staged_path: Option<TempPath>) -> io::Result<()> {
    staged_path.map_or_else(|| fs::remove_file(path), |temporary_path| Ok(temporary_path.persist(path)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn partial_failure_rolls_back_all_files() {
        let directory = tempfile::tempdir().unwrap();
        let get_path = |name: &str| directory.path().join(name);
        fs::write(get_path("a"), "old").unwrap();
        fs::write(get_path("b"), "edited meanwhile").unwrap();
        let get_modified_time = || fs::metadata(get_path("a")).unwrap().modified().unwrap();
        let original_time = get_modified_time();
        let files = [("a", Some(&b"old"[..])), ("new/c", None), ("b", Some(b"old"))]
            .map(|(name, before)| Replacement { path: get_path(name), before, after: Some(b"new") });

        assert!(replace_files(&files).is_err());

        assert_eq!(fs::read(get_path("a")).unwrap(), b"old");
        assert_eq!(get_modified_time(), original_time);
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 2);
    }
}
