//! The `patch` command.

use crate::cli::PatchOptions;
use crate::diagnostic::{Context, Diagnostic, Result, refuse};
use crate::git::{Git, Repository};
use crate::output::{format_count, print_stdout};
use crate::print_stderr;
use crate::rules::PROJECT;
use crate::write::{self, Replacement};
use std::fs;
use std::path::{Path, PathBuf};

/// The destination of the patch.
enum Output {
    Stdout,
    /// A device or a pipe, which has no content to overwrite.
    Stream(PathBuf),
    File {
        path: PathBuf,
        existing_content: Option<Vec<u8>>,
    },
}

impl Output {
    /// Rejects `requested_path` if it is a file that is neither new, empty, nor an earlier patch.
    fn new(requested_path: Option<&Path>, repository: &Repository) -> Result<Self> {
        let Some(requested_path) = requested_path.filter(|path| *path != "/dev/stdout") else {
            return Ok(Self::Stdout);
        };
        let reject_path = |reason| {
            let help = "pass -o the path of a new file, or of an earlier patch";
            refuse(format!("{} {reason}", requested_path.display()), help)
        };
        let path = match fs::metadata(requested_path) {
            Ok(metadata) if metadata.is_dir() => return reject_path("is a directory"),
            Ok(metadata) if !metadata.is_file() => return Ok(Self::Stream(requested_path.into())),
            Ok(_) => requested_path.canonicalize(),
            Err(_) if requested_path.is_symlink() => {
                return reject_path("is a dangling symbolic link");
            }
            Err(_) => match (Path::new(".").join(requested_path).parent(), requested_path.file_name()) {
                (Some(directory), Some(name)) if directory.is_dir() => {
                    directory.canonicalize().map(|directory| directory.join(name))
                }
                _ => return reject_path("is in a directory that does not exist"),
            },
        };
        let path = path.with_context(format_args!("write {}", requested_path.display()))?;
        if repository.is_tracked(&path)? {
            return reject_path("is tracked by git");
        }
        match write::read_if_present(&path)? {
            Some(content) if !is_patch(&content) => reject_path("exists and is not a patch"),
            existing_content => Ok(Self::File { path, existing_content }),
        }
    }

    fn write_patch(self, patch: &[u8]) -> Result<()> {
        match self {
            Self::Stdout => print_stdout(patch),
            Self::Stream(path) => fs::write(&path, patch).with_context(format_args!("write {}", path.display())),
            Self::File { path, existing_content } => {
                let (before, after) = (existing_content.as_deref(), Some(patch));
                write::replace_files(&[Replacement { path, before, after }]).map(drop)
            }
        }
    }
}

/// Whether `content` starts like this command's output. Git's mbox `From` line has a fixed date.
fn is_patch(content: &[u8]) -> bool {
    let first_line = content.split(|&byte| byte == b'\n').next().unwrap_or_default();
    content.is_empty()
        || first_line.starts_with(b"diff --git ")
        || first_line.starts_with(b"From ") && first_line.ends_with(b" Mon Sep 17 00:00:00 2001")
}

pub fn run_patch(directory: &Path, options: &PatchOptions) -> Result<()> {
    let repository = Repository::open(Git::new(directory))?;
    let output = Output::new(options.output.as_deref(), &repository)?;
    // Scanning the work tree is the slowest step and is needed last, so run it in parallel.
    let (patch, uncommitted_files) =
        rayon::join(|| create_patch(&repository, options), || repository.list_status_lines());
    let (patch, uncommitted_files) = (patch?, uncommitted_files?);
    warn_about_files("uncommitted work is not in the patch", uncommitted_files);
    output.write_patch(&patch)
}

fn create_patch(repository: &Repository, options: &PatchOptions) -> Result<Vec<u8>> {
    let base = match &options.base {
        Some(revision) => repository.resolve_base(revision)?,
        None => repository.find_base(&PROJECT.bases)?,
    };
    let title = repository.describe_commits(&["-1", &base.commit])?.concat();
    let commits = repository.describe_commits(&[&format!("{}..HEAD", base.commit)])?;
    if commits.is_empty() {
        let help = "switch to the branch that has the commits, or pass an older base with --base";
        return refuse(format!("HEAD has no commits beyond its base, {title}"), help);
    }
    let context_flag = format!("-U{}", options.context.min(i32::MAX as u32 / 4));
    let patch = if options.mbox {
        repository.format_mbox(&base, &context_flag)?
    } else {
        repository.run_diff(&base, &["-p", &context_flag])?
    };
    let files = String::from_utf8_lossy(&repository.run_diff(&base, &["--name-status"])?).replace('\t', " ");
    print_stderr!("Base: {title} ({})", base.reason);
    print_stderr!("{}:\n  {}", format_count(commits.len(), "commit"), commits.join("\n  "));
    print_stderr!("{}:\n{}", format_count(files.lines().count(), "file"), textwrap::indent(files.trim_end(), "  "));
    warn_about_files(
        "some changes affect only whitespace",
        repository.find_whitespace_changes(&base)?.into_iter().collect(),
    );
    Ok(patch)
}

fn warn_about_files(title: &str, mut files: Vec<String>) {
    const MAX_LISTED_FILES: usize = 20;
    if files.len() > MAX_LISTED_FILES {
        let omitted_count = files.split_off(MAX_LISTED_FILES).len();
        files.push(format!("and {omitted_count} more"));
    }
    if !files.is_empty() {
        Diagnostic::new(title).with_note(files.join("\n")).print_warning();
    }
}
