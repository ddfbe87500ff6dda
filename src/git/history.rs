//! A tree's ledger and history. Git runs only when a plan needs them.

use super::reader::ObjectReader;
use super::{Git, Repository};
use crate::diagnostic::{Result, refuse};
use crate::ledger::{GeneratedEntries, Ledger};
use crate::plan::{Commit, GENERATED_BY_TRAILER, History};
use crate::rules::PROJECT;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::OnceLock;

pub struct GitHistory {
    /// Runs in the tree's root.
    git: Git,
    generated_at: Option<String>,
    ledger_directory: OnceLock<Option<PathBuf>>,
    ledger: OnceLock<Ledger>,
    upstream_exclusions: OnceLock<Vec<String>>,
    branch_base: OnceLock<Option<String>>,
    reader: OnceLock<Option<ObjectReader>>,
}

impl GitHistory {
    pub fn new(git: Git) -> Self {
        Self {
            git,
            generated_at: None,
            ledger_directory: OnceLock::new(),
            ledger: OnceLock::new(),
            upstream_exclusions: OnceLock::new(),
            branch_base: OnceLock::new(),
            reader: OnceLock::new(),
        }
    }

    pub fn set_generated_at(&mut self, revision: &str) -> Result<()> {
        self.generated_at = self.git.resolve_commit(revision);
        match self.generated_at {
            Some(_) => Ok(()),
            None => refuse(
                format!("--generated-at names `{revision}`, which is not a commit of this repository"),
                "give the last commit that llvm-attr made for these specs; `git log` lists it",
            ),
        }
    }

    /// All work trees of a repository share the ledger, as they share its branches.
    fn get_ledger_directory(&self) -> Option<&PathBuf> {
        let find_directory = || match self.git.run_to_string(&["rev-parse", "--git-common-dir"]) {
            Ok(git_dir) => Some(self.git.directory.join(git_dir).join("llvm-attr")),
            Err(_) => Ledger::get_fallback_directory(&self.git.directory),
        };
        self.ledger_directory.get_or_init(find_directory).as_ref()
    }

    /// `commit_ids` are the commits that contain the text in `states`.
    pub fn record_states(&self, states: &BTreeMap<String, GeneratedEntries>, commit_ids: &[String]) -> Result<()> {
        let Some(directory) = self.get_ledger_directory().filter(|_| !states.is_empty()) else {
            return Ok(());
        };
        let mut arguments = vec!["--no-walk"];
        arguments.extend(commit_ids.iter().map(String::as_str));
        let commits = (!commit_ids.is_empty()).then(|| self.read_log(&arguments));
        let fingerprints = commits.into_iter().flatten().map(|commit| commit.fingerprint);
        Ledger::append_states(directory, states, fingerprints.collect())
    }

    /// Excludes merge commits.
    fn read_log(&self, arguments: &[&str]) -> Vec<Commit> {
        let command = [
            "-c",
            "log.follow=false",
            "log",
            "-z",
            "--format=%H%n%P%n%at %s%n%B",
            "--encoding=UTF-8",
            "--no-show-signature",
            "--no-patch",
            "--no-merges",
        ];
        let parse_commit = |record: &str| match record.splitn(4, '\n').collect::<Vec<_>>()[..] {
            [id, parent, fingerprint, message] => Some(Commit {
                id: id.into(),
                parent: (!parent.is_empty()).then(|| parent.into()),
                message: message.into(),
                fingerprint: fingerprint.into(),
            }),
            _ => None,
        };
        let text = self.git.run_to_string(&[&command, arguments].concat());
        text.unwrap_or_default().split('\0').filter_map(parse_commit).collect()
    }

    /// Excludes every commit that is reachable from an upstream tag or remote.
    fn read_downstream_log(&self, options: &[&str], paths: &[&str]) -> Vec<Commit> {
        let exclusions = self.upstream_exclusions.get_or_init(|| self.list_upstream_exclusions());
        let exclusions = Vec::from_iter(exclusions.iter().map(String::as_str));
        self.read_log(&[options, &exclusions, &["--"], paths].concat())
    }

    fn list_upstream_exclusions(&self) -> Vec<String> {
        let urls = self.git.run_to_string(&["config", "--get-regexp", r"^remote\..*\.url$"]);
        let to_option = |line: &str| {
            let (key, url) = line.split_once(' ')?;
            let name = key.strip_prefix("remote.")?.strip_suffix(".url")?;
            let url = url.trim_end_matches('/').trim_end_matches(".git");
            let is_upstream = url.ends_with(&PROJECT.upstream.repository);
            is_upstream.then(|| format!("--remotes={name}"))
        };
        let tag_exclusions = ["--not".into(), format!("--tags={}", PROJECT.upstream.tags)];
        let urls = urls.unwrap_or_default();
        tag_exclusions.into_iter().chain(urls.lines().filter_map(to_option)).collect()
    }
}

impl History for GitHistory {
    fn get_ledger(&self) -> &Ledger {
        let read_ledger = || self.get_ledger_directory().map(|directory| Ledger::from_directory(directory));
        self.ledger.get_or_init(|| read_ledger().unwrap_or_default())
    }

    fn get_generated_at(&self) -> Option<&str> {
        self.generated_at.as_deref()
    }

    fn read_file(&self, revision: &str, path: &str) -> Option<Vec<u8>> {
        let reader = self.reader.get_or_init(|| ObjectReader::new(&self.git).ok()).as_ref()?;
        reader.read_blob(&format!("{revision}:./{path}")).ok()?
    }

    fn list_generated_commits(&self) -> Vec<Commit> {
        let filter = format!("--grep={GENERATED_BY_TRAILER}");
        self.read_downstream_log(&["--reverse", "--topo-order", "--fixed-strings", &filter, "HEAD"], &[])
    }

    fn list_commits_changing(&self, revision: &str, path: &str) -> Vec<Commit> {
        self.read_downstream_log(&[revision], &[path])
    }

    fn find_branch_base(&self) -> Option<String> {
        let find_base_commit = || {
            let repository = Repository::open(self.git.clone()).ok()?;
            let base = repository.find_base(&PROJECT.bases);
            Some(base.map_or(repository.head, |base| base.commit))
        };
        self.branch_base.get_or_init(find_base_commit).clone()
    }
}
