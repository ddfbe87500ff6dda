//! Temporary LLVM trees, command runners and assertions.

use llvm_attr::document::Document;
use llvm_attr::ledger::Ledger;
use llvm_attr::plan::{History, LedgerOnlyHistory, Operation, Plan};
use llvm_attr::{diagnostic, rules::Rules, spec::Specs, template::Engine, tree::Checkout};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};
use tempfile::TempDir;

pub const TREE_FIXTURES: [&str; 5] = ["classic", "hand-listed", "properties", "modern", "markdown"];
/// The spec fixtures that apply to every tree in `TREE_FIXTURES`.
pub const BASIC_SPECS: [&str; 4] = ["backend-mark", "minimal", "hot-cold-docs", "never-optnone"];

pub const ATTR_TD: &str = "clang/include/clang/Basic/Attr.td";
pub const DOCS_TD: &str = "clang/include/clang/Basic/AttrDocs.td";
pub const SEMA_DECL_ATTR: &str = "clang/lib/Sema/SemaDeclAttr.cpp";
pub const CODEGEN_MODULE: &str = "clang/lib/CodeGen/CodeGenModule.cpp";
pub const MARKS_HEADER: &str = "clang/lib/CodeGen/CGMarks.h";
pub const KINDS_TD: &str = "llvm/include/llvm/IR/Attributes.td";
pub const BITCODES_HEADER: &str = "llvm/include/llvm/Bitcode/LLVMBitCodes.h";
pub const BITCODE_READER: &str = "llvm/lib/Bitcode/Reader/BitcodeReader.cpp";
pub const BITCODE_WRITER: &str = "llvm/lib/Bitcode/Writer/BitcodeWriter.cpp";
pub const CODE_EXTRACTOR: &str = "llvm/lib/Transforms/Utils/CodeExtractor.cpp";

pub static RULES: LazyLock<Arc<Rules>> = LazyLock::new(|| Rules::load_with_overlays(Vec::new()).unwrap().into());

/// Maps each relative path to its content, with non-UTF-8 bytes escaped.
pub type FileContents = BTreeMap<String, String>;

pub fn get_project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Reads the environment variable `name` (FUZZ_SEED or FUZZ_FACTOR). The default is 1.
pub fn get_fuzz_setting(name: &str) -> u32 {
    std::env::var(name).map_or(1, |value| value.parse().unwrap())
}

pub fn get_spec_path(name: &str) -> String {
    get_project_path(&format!("fixtures/specs/{name}.toml")).display().to_string()
}

pub fn list_relative_paths(root: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(root).into_iter().filter_entry(|entry| entry.file_name() != ".git");
    let files = entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    files.map(|file| file.path().strip_prefix(root).unwrap().display().to_string()).collect()
}

pub fn write_file(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn load_tree_fixture(name: &str) -> BTreeMap<String, Vec<u8>> {
    let root = get_project_path("fixtures").join(name);
    let base_manifest = fs::read_to_string(root.join("BASE")).unwrap_or_default();
    let mut files = base_manifest.lines().next().map(load_tree_fixture).unwrap_or_default();
    files.extend(list_relative_paths(&root).into_iter().map(|path| (path.clone(), fs::read(root.join(path)).unwrap())));
    files.retain(|path, _| path != "BASE" && !base_manifest.lines().any(|line| line == path));
    files
}

pub struct CommandOutput {
    pub exit_code: Option<i32>,
    pub stdout_bytes: Vec<u8>,
    pub stdout: String,
    pub stderr: String,
}

impl CommandOutput {
    pub fn from_command(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let decode_text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            exit_code: output.status.code(),
            stdout: decode_text(&output.stdout),
            stderr: decode_text(&output.stderr),
            stdout_bytes: output.stdout,
        }
    }

    #[track_caller]
    pub fn assert_status(self, expected_code: i32) -> Self {
        assert_eq!(self.exit_code, Some(expected_code), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn assert_success(self) -> Self {
        self.assert_status(0)
    }

    #[track_caller]
    pub fn assert_stderr_contains(self, expected: &str) -> Self {
        assert!(self.stderr.contains(expected), "no `{expected}` in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn assert_stdout_contains(self, expected: &str) -> Self {
        assert!(self.stdout.contains(expected), "no `{expected}` in:\n{}", self.stdout);
        self
    }
}

/// A source tree inside a temporary home directory.
pub struct Tree {
    pub home: TempDir,
    pub root: PathBuf,
}

impl Tree {
    pub fn empty() -> Self {
        let home = tempfile::tempdir().unwrap();
        let config = "[user]\nname = Test\nemail = test@example.invalid\nuseConfigOnly = true\n\
                      [init]\ndefaultBranch = main\n[protocol \"file\"]\nallow = always\n[maintenance]\nauto = false\n";
        write_file(&home.path().join(".gitconfig"), config);
        let root = home.path().canonicalize().unwrap().join("my tree");
        fs::create_dir(&root).unwrap();
        Self { home, root }
    }

    pub fn new(fixture: &str) -> Self {
        let tree = Self::empty();
        for (path, content) in load_tree_fixture(fixture) {
            let legacy_path = path.strip_prefix("llvm/").map_or(format!("tools/{path}"), String::from);
            tree.write_file(if fixture == "classic" { &legacy_path } else { &path }, content);
        }
        tree
    }

    pub fn new_modern() -> Self {
        Self::new("modern")
    }

    pub fn into_repository(self, init_args: &[&str]) -> Self {
        self.run_git(&[&["init"], init_args].concat());
        self.commit_all("Start");
        self
    }

    pub fn new_repository() -> Self {
        Self::new_modern().into_repository(&[])
    }

    pub fn get_home_path(&self, name: &str) -> PathBuf {
        self.home.path().canonicalize().unwrap().join(name)
    }

    pub fn build_command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().env("HOME", self.home.path()).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("PATH", std::env::var_os("PATH").unwrap());
        command
    }

    pub fn build_tool_command(&self, arguments: &[&str]) -> Command {
        let mut command = self.build_command(env!("CARGO_BIN_EXE_llvm-attr"));
        command.args(arguments);
        command
    }

    pub fn run_tool(&self, arguments: &[&str]) -> CommandOutput {
        CommandOutput::from_command(&mut self.build_tool_command(arguments))
    }

    /// Runs llvm-attr with `arguments`, followed by the spec fixtures in `spec_names`.
    pub fn run_with_fixtures(&self, arguments: &[&str], spec_names: &[&str]) -> CommandOutput {
        CommandOutput::from_command(
            self.build_tool_command(arguments).args(spec_names.iter().map(|name| get_spec_path(name))),
        )
    }

    /// Runs llvm-attr with `arguments`, followed by a spec file that contains `spec_text`.
    pub fn run_with_spec(&self, arguments: &[&str], spec_text: impl AsRef<[u8]>) -> CommandOutput {
        write_file(&self.get_home_path("spec.toml"), spec_text);
        CommandOutput::from_command(self.build_tool_command(arguments).arg(self.get_home_path("spec.toml")))
    }

    /// Plans `operation` in-process, which is fast enough for thousands of cases.
    pub fn build_plan(&self, spec_text: &str, operation: Operation) -> diagnostic::Result<Plan> {
        self.build_plan_with_history(
            spec_text,
            operation,
            &LedgerOnlyHistory(Ledger::from_directory(&self.get_home_path("ledger"))),
        )
    }

    pub fn build_plan_with_history(
        &self,
        spec_text: &str,
        operation: Operation,
        history: &dyn History,
    ) -> diagnostic::Result<Plan> {
        let mut specs = Specs::default();
        specs.add_document(&Document::new("spec", spec_text))?;
        let source_tree = llvm_attr::tree::Tree::new(Checkout::discover(Some(&self.root))?, None);
        Plan::new(&Engine::new(RULES.clone(), source_tree), &specs, operation, history)
    }

    /// Plans `operation` and writes the changes. Returns the number of changed files.
    pub fn execute_plan(&self, spec_text: &str, operation: Operation) -> diagnostic::Result<usize> {
        let plan = self.build_plan(spec_text, operation)?;
        for (path, change) in &plan.changes {
            match change.get_bytes_after() {
                Some(bytes) => self.write_file(path, bytes),
                None => fs::remove_file(self.root.join(path)).unwrap(),
            }
        }
        Ledger::append_states(&self.get_home_path("ledger"), &plan.generated_entries, Vec::new())?;
        Ok(plan.changes.len())
    }

    #[track_caller]
    pub fn apply_spec(&self, spec_text: &str) -> CommandOutput {
        self.run_with_spec(&["apply", "--no-commit"], spec_text).assert_success()
    }

    #[track_caller]
    pub fn run_git(&self, arguments: &[&str]) -> String {
        CommandOutput::from_command(self.build_command("git").args(arguments)).assert_success().stdout.trim_end().into()
    }

    pub fn commit_all(&self, message: &str) {
        self.run_git(&["add", "--all"]);
        self.run_git(&["commit", "--allow-empty", "-m", message]);
    }

    pub fn read_file(&self, path: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.root.join(path)).unwrap()).into()
    }

    pub fn write_file(&self, path: &str, content: impl AsRef<[u8]>) {
        write_file(&self.root.join(path), content);
    }

    pub fn write_script(&self, path: &Path, body: &str) {
        // A child process writes the script: executing it fails with ETXTBSY if a concurrent
        // fork inherited a writable descriptor for it.
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let shell_args = ["-c", "printf '#!/bin/sh\\n%s\\n' \"$1\" >\"$0\" && chmod +x \"$0\""];
        CommandOutput::from_command(self.build_command("sh").args(shell_args).arg(path).arg(body)).assert_success();
    }

    #[track_caller]
    pub fn replace_in_file(&self, path: &str, original: &str, replacement: &str) {
        self.assert_file_contains(path, original);
        self.write_file(path, self.read_file(path).replacen(original, replacement, 1));
    }

    #[track_caller]
    pub fn assert_file_contains(&self, path: &str, expected: &str) {
        let content = self.read_file(path);
        assert!(content.contains(expected), "no `{expected}` in {path}:\n{content}");
    }

    pub fn read_files(&self) -> FileContents {
        let read_escaped = |path: &str| {
            let bytes = fs::read(self.root.join(path)).unwrap();
            bytes.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
        };
        list_relative_paths(&self.root).into_iter().map(|path| (path.clone(), read_escaped(&path))).collect()
    }

    /// Returns the file contents and, in a repository, the index, the refs and HEAD.
    pub fn capture_state(&self) -> FileContents {
        let mut state = self.read_files();
        for git_args in [&["ls-files", "--stage", "-v"][..], &["for-each-ref"], &["symbolic-ref", "HEAD"]] {
            state.insert(
                git_args.join(" "),
                CommandOutput::from_command(self.build_command("git").args(git_args)).stdout,
            );
        }
        state
    }

    /// Asserts that `run_command` exits with status 1 and does not change `capture_state()`.
    #[track_caller]
    pub fn assert_rejected_unchanged(&self, run_command: impl FnOnce(&Self) -> CommandOutput) -> CommandOutput {
        let before = self.capture_state();
        let output = run_command(self).assert_status(1);
        assert_files_equal(&self.capture_state(), &before);
        output
    }

    #[track_caller]
    pub fn assert_spec_rejected(&self, spec_text: &str) -> CommandOutput {
        self.assert_rejected_unchanged(|tree| tree.run_with_spec(&["apply", "--no-commit"], spec_text))
    }
}

#[track_caller]
pub fn assert_files_equal(actual: &FileContents, expected: &FileContents) {
    assert_eq!(actual.keys().collect::<Vec<_>>(), expected.keys().collect::<Vec<_>>());
    if let Some((path, content)) = actual.iter().find(|(path, content)| **content != expected[*path]) {
        panic!("{path} differs:\n{}", similar::TextDiff::from_lines(&expected[path], content).unified_diff());
    }
}

/// Like `assert_files_equal`, but ignores what `remove` may leave changed: the trailing comma of
/// an `ATTR_KIND_*` enumerator and the size of the attribute bit set.
#[track_caller]
pub fn assert_restored(actual: &FileContents, original: &FileContents) {
    let ignored_pattern = regex::Regex::new(r"(ATTR_KIND_\w+ = \d+),|(Attrs)\[\d+\]").unwrap();
    let normalize_files = |files: &FileContents| {
        files.iter().map(|(path, text)| (path.clone(), ignored_pattern.replace_all(text, "$1$2").into())).collect()
    };
    assert_files_equal(&normalize_files(actual), &normalize_files(original));
}

/// Run with SNAPSHOTS=overwrite to accept a change.
#[track_caller]
pub fn assert_snapshot(actual: &str, path: &str) {
    let expected = snapbox::Data::read_from(&get_project_path(path), None).raw();
    let assertion = snapbox::Assert::new().action_env("SNAPSHOTS");
    assertion.normalize_paths(false).eq(actual, expected);
}

/// Returns a spec for the attribute `mark`, with the TOML in `keys` appended.
pub fn build_mark_spec(keys: &str) -> String {
    format!("[[attribute]]\nspelling = \"mark\"\ndoc = \"Marks.\"\n{keys}\n")
}

/// Returns the Clang executable in LLVM_ATTR_TRY.
pub fn get_installed_clang() -> String {
    std::env::var("LLVM_ATTR_TRY").expect("LLVM_ATTR_TRY must be set to an installed Clang")
}

/// Returns the directory of the `clang`, `opt` and `FileCheck` that belong to the installed Clang.
pub fn get_llvm_tool_directory() -> PathBuf {
    let output = CommandOutput::from_command(Command::new(get_installed_clang()).arg("-print-resource-dir"));
    Path::new(output.assert_success().stdout.trim()).join("../../../bin").canonicalize().unwrap()
}
