//! Reads, builds and merges trees and commits as objects. No ref, index or work tree changes.

use super::objects::{TreeEntry, hash_blob, parse_id};
use super::reader::{Object, ObjectReader};
use super::{CommitSnapshot, Repository};
use crate::diagnostic::{Context, Result, refuse};
use crate::tree::TreePath;
use git2::ObjectType;
use std::collections::BTreeMap;
use std::sync::Arc;
use tempfile::TempDir;

/// The new content of each file, or `None` to delete it.
pub type FileChanges = BTreeMap<TreePath, Option<Vec<u8>>>;

pub struct ObjectStore {
    repository: Repository,
    reader: Arc<ObjectReader>,
    /// In a dry run, new objects go here.
    _scratch_directory: Option<TempDir>,
}

/// A commit to replay.
pub struct OriginalCommit {
    pub id: String,
    pub parent: String,
    /// The `author` and `encoding` headers.
    headers: Vec<u8>,
    pub message: Vec<u8>,
}

pub struct MergedTree {
    /// The files with conflicts have markers in the style `diff3`.
    pub tree: String,
    /// Relative to the tree's root, and starting with `../` for a file outside it.
    pub conflicting_paths: Vec<TreePath>,
}

impl OriginalCommit {
    pub fn get_subject(&self) -> String {
        String::from_utf8_lossy(&self.message).lines().next().unwrap_or_default().into()
    }
}

fn refuse_missing_object<T>(name: &str) -> Result<T> {
    refuse(format!("git cannot read the object {name}"), "check the repository with `git fsck`")
}

impl Repository {
    pub fn open_object_store(&self, is_dry_run: bool) -> Result<ObjectStore> {
        let mut repository = self.clone();
        let scratch_directory =
            is_dry_run.then(tempfile::tempdir).transpose().with_context("create a temporary directory")?;
        if let Some(directory) = &scratch_directory {
            let objects = self.git.run_to_string(&["rev-parse", "--path-format=absolute", "--git-path", "objects"])?;
            let write_alternates = || {
                std::fs::create_dir(directory.path().join("info"))?;
                std::fs::write(directory.path().join("info/alternates"), objects + "\n")
            };
            write_alternates().with_context("write to a temporary directory")?;
            repository.git = repository.git.with_env("GIT_OBJECT_DIRECTORY", &directory.path().to_string_lossy());
        }
        Ok(ObjectStore {
            reader: Arc::new(ObjectReader::new(&repository.git)?),
            repository,
            _scratch_directory: scratch_directory,
        })
    }
}

impl ObjectStore {
    fn run_git(&self, arguments: &[&str]) -> Result<String> {
        self.repository.git.run_to_string(arguments)
    }

    fn to_tree_path(&self, repository_path: &str) -> TreePath {
        let prefix = &self.repository.prefix;
        let format_outer_path = || "../".repeat(prefix.matches('/').count()) + repository_path;
        repository_path.strip_prefix(prefix).map_or_else(format_outer_path, String::from)
    }

    fn to_repository_path(&self, tree_path: &str) -> String {
        match tree_path.trim_start_matches("../") {
            outer_path if outer_path != tree_path => outer_path.into(),
            _ => self.repository.to_repository_path(tree_path),
        }
    }

    /// The commits of HEAD that are in neither `base` nor `onto`, oldest first, and the number of merges among them.
    pub fn list_commits(&self, base: &str, onto: &str) -> Result<(Vec<OriginalCommit>, usize)> {
        let head = &self.repository.head;
        let rows = self.run_git(&["rev-list", "--reverse", "--topo-order", "--parents", head, "--not", base, onto])?;
        let (mut commits, mut merge_count) = (Vec::new(), 0);
        for row in rows.lines() {
            let (id, parent) = match Vec::from_iter(row.split(' '))[..] {
                [id] => (id, self.repository.git.run_to_string(&["hash-object", "-w", "-t", "tree", "--stdin"])?),
                [id, parent] => (id, parent.into()),
                _ => {
                    merge_count += 1;
                    continue;
                }
            };
            let Object::Commit(object) = self.reader.read_object(id)? else { return refuse_missing_object(id) };
            let (headers, message) =
                object.split_at(memchr::memmem::find(&object, b"\n\n").map_or(object.len(), |offset| offset + 2));
            let is_kept = |line: &&[u8]| line.starts_with(b"author ") || line.starts_with(b"encoding ");
            let headers = Vec::from_iter(headers.split_inclusive(|&byte| byte == b'\n').filter(is_kept)).concat();
            commits.push(OriginalCommit { id: id.into(), parent, headers, message: message.into() });
        }
        Ok((commits, merge_count))
    }

    /// A commit of the current user, for `create_commit`.
    pub fn describe_new_commit(&self, message: &str) -> Result<OriginalCommit> {
        let author = self.repository.git.run_command(&["var", "GIT_AUTHOR_IDENT"]);
        let author =
            author.map_err(|error| error.with_summary("git cannot create a commit", "set user.name and user.email"))?;
        let message = format!("{}\n", message.trim_end()).into();
        Ok(OriginalCommit {
            id: String::new(),
            parent: String::new(),
            headers: [b"author ", &author[..]].concat(),
            message,
        })
    }

    /// Creates a commit like `original` that changes `old_tree` to `new_tree`. Its parent is a root commit.
    pub fn create_commit(&self, old_tree: &str, new_tree: &str, original: &OriginalCommit) -> Result<String> {
        let parent = self.store_commit(old_tree, "", original)?;
        self.store_commit(new_tree, &format!("parent {parent}\n"), original)
    }

    fn store_commit(&self, tree: &str, parent_header: &str, original: &OriginalCommit) -> Result<String> {
        let author_length = memchr::memchr(b'\n', &original.headers).map_or(0, |offset| offset + 1);
        let (author, encoding) = original.headers.split_at(author_length);
        let identity = author.strip_prefix(b"author").unwrap_or_default();
        let first_headers = format!("tree {tree}\n{parent_header}");
        let object =
            [first_headers.as_bytes(), author, b"committer", identity, encoding, b"\n", &original.message].concat();
        self.repository
            .git
            .run_with_input_to_string(&["hash-object", "-w", "-t", "commit", "--literally", "--stdin"], &object)
    }

    pub fn get_tree(&self, object: &str) -> Result<String> {
        match self.reader.read_object(&format!("{object}^{{tree}}"))? {
            Object::Tree { id } => Ok(id),
            _ => refuse_missing_object(object),
        }
    }

    pub fn open_snapshot(&self, tree: &str) -> CommitSnapshot {
        CommitSnapshot::from_root(self.reader.clone(), format!("{tree}:{}", self.repository.prefix))
    }

    pub fn list_changed_paths(&self, old: &str, new: &str) -> Result<Vec<TreePath>> {
        let paths = self.run_git(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new])?;
        Ok(paths.split_terminator('\0').map(|path| self.to_tree_path(path)).collect())
    }

    /// Returns `None` if `tree` has no regular file at `path`.
    pub fn read_file(&self, tree: &str, path: &str) -> Result<Option<Vec<u8>>> {
        self.reader.read_blob(&format!("{tree}:{}", self.to_repository_path(path)))
    }

    /// Returns the id of `tree` with `changes`.
    pub fn change_tree(&self, tree: &str, changes: &FileChanges) -> Result<String> {
        if changes.is_empty() {
            return Ok(tree.into());
        }
        let (repository, format) =
            (Repository { head: tree.into(), ..self.repository.clone() }, parse_id(tree)?.object_format());
        let paths = Vec::from_iter(changes.keys().map(|path| self.to_repository_path(path)));
        let (mut builder, mut blobs) = (repository.load_tree_builder(&paths)?, Vec::new());
        let mut is_changed = false;
        for (path, content) in paths.iter().zip(changes.values()) {
            let old_entry = builder.get_entry(path);
            let mode = old_entry.map_or(TreeEntry::FILE_MODE, |entry| entry.mode);
            let id = content.as_ref().map(|bytes| hash_blob(bytes, format)).transpose()?;
            if id != old_entry.map(|entry| entry.id) {
                builder.set_entry(path.as_bytes(), id.map(|id| TreeEntry { mode, id }));
                blobs.extend(id.zip(content.as_ref()));
                is_changed = true;
            }
        }
        if !is_changed {
            return Ok(tree.into());
        }
        let root = builder.build_root_tree()?;
        repository.store_objects(ObjectType::Blob, &blobs)?;
        repository.store_objects(ObjectType::Tree, &builder.pending_trees).map(|()| root.to_string())
    }

    /// Merges the change of `commit` into `tree`, as `git cherry-pick` would.
    pub fn merge_commit(&self, tree: &str, commit: &str, original: &OriginalCommit) -> Result<MergedTree> {
        let request = format!("{commit}^ -- {} {commit}\n", self.store_commit(tree, "", original)?);
        let arguments = ["-c", "merge.conflictStyle=diff3", "merge-tree", "--stdin", "--name-only", "--no-messages"];
        let output = self.repository.git.run_with_input_to_string(&arguments, request.as_bytes());
        let output = output
            .map_err(|error| error.with_summary("git cannot merge the trees", "`port` needs git 2.42 or later"))?;
        // The status, the tree, and the paths with conflicts.
        let mut fields = output.split('\0').skip(1).take_while(|field| !field.is_empty());
        let tree = fields.next().unwrap_or_default().into();
        Ok(MergedTree { tree, conflicting_paths: fields.map(|path| self.to_tree_path(path)).collect() })
    }
}
