//! Measures each command, and compares it with the best alternative if one exists.
//!
//! LLVM_ATTR_BENCH_TREE names a tree of LLVM 12 or later, which is only read. `ast-grep`
//! and GNU `time` must be on the PATH. `cargo bench -- CASE...` runs only those of
//! [`CASES`]. LLVM_ATTR_TRY names an installed Clang, on which `try` is timed.
//! docs/figures.md has the results.

mod plugin;
mod timing;

use std::cell::OnceCell;
use std::fs;
use std::process::ExitCode;
use tempfile::TempDir;
use timing::{TOOL, WorkingDirectory, print_comparison};

const SPEC: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/specs/backend-mark.toml");
const REPOSITORY_FILES: usize = 170_000;
const BRANCH: &str = "attr/yourAttribute";
const APPLY: &[&str] = &[TOOL, "apply", SPEC];
const DRY_RUN: &[&str] = &[TOOL, "apply", "--dry-run", SPEC];

type Case = fn(&Bench);

/// The first three need no repository, which takes minutes to create.
const CASES: [(&str, Case); 9] = [
    ("dry-run", benchmark_dry_run),
    ("long-files", benchmark_long_files),
    ("others", benchmark_other_commands),
    ("apply", benchmark_apply),
    ("update", benchmark_update),
    ("patch", benchmark_patch),
    ("remove", benchmark_remove),
    ("import", benchmark_import),
    ("port", benchmark_port),
];

/// Functions whose switch is a site. ast-grep looks for the first four that the tree has.
const SITES: [(&str, &str); 5] = [
    ("clang/lib/Sema/SemaDeclAttr.cpp", "ProcessDeclAttribute"),
    ("llvm/lib/IR/Verifier.cpp", "isFuncOnlyAttr"),
    ("llvm/lib/Bitcode/Writer/BitcodeWriter.cpp", "getAttrKindEncoding"),
    ("llvm/lib/Bitcode/Reader/BitcodeReader.cpp", "getAttrFromCode"),
    ("llvm/lib/Transforms/Utils/CodeExtractor.cpp", "CodeExtractor::constructFunction"),
];

const RESET_TO_MAIN: &[&[&str]] = &[
    &["git", "switch", "--force", "main"],
    &["git", "update-ref", "-d", "refs/heads/attr/yourAttribute"],
    // Otherwise the next run would find its git objects already written.
    &["git", "reflog", "expire", "--expire=all", "--all"],
    &["git", "prune"],
];

/// Git rereads any file whose mtime is not older than the index.
const REFRESH_INDEX: &[&[&str]] = &[&["sleep", "1"], &["git", "status"]];

struct Bench {
    tree: WorkingDirectory,
    temp_directory: TempDir,
    repository: OnceCell<WorkingDirectory>,
}

impl Bench {
    /// Writes a file outside the tree, and returns its path.
    fn write_temp_file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.temp_directory.path().join(name);
        fs::write(&path, content).unwrap();
        path.display().to_string()
    }

    fn write_large_spec(&self, attribute_count: usize, doc: &str) -> String {
        let format_attribute = |index| format!("[[attribute]]\nspelling = 'mark_{index}'\ndoc = '{doc}'\n");
        self.write_temp_file("many.toml", (0..attribute_count).map(format_attribute).collect::<String>())
    }

    /// A copy of the tree, padded to the file count of llvm-project, in a packed repository.
    fn get_repository(&self) -> &WorkingDirectory {
        self.repository.get_or_init(|| {
            let copy = WorkingDirectory(self.temp_directory.path().join("repository"));
            for index in self.tree.copy_files(&copy, |_| true)..REPOSITORY_FILES {
                let directory = format!("other/test/group-{}/directory-{}", index / 1500, index / 15);
                copy.write_file(&format!("{directory}/filler-number-{index}.ll"), "");
            }
            for arguments in [
                &["init", "-b", "main"][..],
                &["config", "user.name", "Bench"],
                &["config", "user.email", "bench@example.invalid"],
                &["config", "gc.auto", "0"],
                &["config", "maintenance.auto", "false"],
                &["add", "--all", "--force"],
                &["commit", "-m", "Start"],
                &["repack", "-ad", "--window=0"],
            ] {
                copy.run_command(&[&["git"], arguments].concat());
            }
            copy
        })
    }
}

fn benchmark_dry_run(bench: &Bench) {
    let tree = &bench.tree;
    let is_present = |(path, name): &(&str, &str)| fs::read_to_string(tree.0.join(path)).unwrap().contains(name);
    let (paths, names): (Vec<_>, Vec<_>) = SITES.into_iter().filter(is_present).take(4).unzip();
    let format_rule = |name| {
        format!(
            "id: '{name}'\nlanguage: cpp\nrule: {{kind: switch_statement, inside: {{kind: function_definition, stopBy: end, has: {{field: declarator, regex: '^\\*?{name}\\w*\\('}}}}}}"
        )
    };
    let rules = names.iter().map(format_rule).collect::<Vec<_>>().join("\n---\n");
    let scan_command = ["ast-grep", "scan", "--json=stream", "--inline-rules", &rules];
    let search_command = [&scan_command[..], &paths].concat();
    let search_output = String::from_utf8(tree.run_command(&search_command)).unwrap();
    for name in names {
        assert!(search_output.contains(&format!("\"ruleId\":\"{name}\"")), "{name}");
    }
    print_comparison("apply --dry-run", tree.measure_median_times(&[], [&[DRY_RUN], &[&search_command]]), "ast-grep");

    tree.report_time_and_memory("apply --dry-run", DRY_RUN);
    for attribute_count in [10, 100, 1000] {
        let spec = bench.write_large_spec(attribute_count, "Marks.");
        tree.report_time_and_memory(
            &format!("apply --dry-run, {attribute_count} attributes"),
            &[TOOL, "apply", "--dry-run", &spec],
        );
    }
}

fn benchmark_long_files(bench: &Bench) {
    let patch = String::from_utf8(bench.tree.run_command(DRY_RUN)).unwrap();
    let edited_paths: Vec<_> = patch.lines().filter_map(|line| line.strip_prefix("--- a/")).collect();
    let copy = WorkingDirectory(bench.temp_directory.path().join("long-files"));
    bench.tree.copy_files(&copy, |path| {
        let is_in_subproject = path.starts_with("llvm/") || path.starts_with("clang/");
        is_in_subproject && (!path.contains("/test/") || path.contains("/lit.") || edited_paths.contains(&path))
    });
    for path in edited_paths.iter().filter(|path| path.ends_with(".cpp") || path.ends_with(".rst")) {
        let text = fs::read(copy.0.join(path)).unwrap();
        let padding_bytes = (0..).flat_map(|index| {
            format!("static int filler{index}(int X) {{ return f(X, \"{{\"); }} // Filler.\n").into_bytes()
        });
        let mut padding: Vec<u8> = padding_bytes.take(text.len() * 9).collect();
        padding.truncate(padding.iter().rposition(|&byte| byte == b'\n').map_or(0, |offset| offset + 1));
        copy.write_file(path, [padding, text].concat());
    }
    copy.report_time_and_memory("apply --dry-run, files 10 times as long", DRY_RUN);
}

fn benchmark_other_commands(bench: &Bench) {
    for arguments in [&["audit"][..], &["audit", "noinline"], &["anchors"], &["demo"]] {
        bench.tree.report_time_and_memory(&arguments.join(" "), &[&[TOOL], arguments].concat());
    }
}

fn benchmark_apply(bench: &Bench) {
    let patch = bench.write_temp_file("patch", bench.tree.run_command(DRY_RUN));
    let baseline_commands: &[&[&str]] =
        &[&["git", "switch", "-c", BRANCH], &["git", "apply", "--index", &patch], &["git", "commit", "-m", "Add"]];
    let reset_commands = [RESET_TO_MAIN, REFRESH_INDEX].concat();
    print_comparison(
        "apply",
        bench.get_repository().measure_median_times(&reset_commands, [&[APPLY], baseline_commands]),
        "git",
    );
}

/// Without the ledger, as in a fresh clone, the trailers of the commit prove what was generated.
fn benchmark_update(bench: &Bench) {
    let repository = bench.get_repository();
    for attribute_count in [100, 300] {
        let spec = bench.write_large_spec(attribute_count, "Marks.");
        for arguments in [RESET_TO_MAIN, &[&[TOOL, "apply", &spec, "--branch", BRANCH]], REFRESH_INDEX].concat() {
            repository.run_command(arguments);
        }
        bench.write_large_spec(attribute_count, "Has new documentation.");
        let update_command: &[&str] = &[TOOL, "apply", "--update", "--dry-run", &spec];
        let [with_ledger] = repository.measure_median_times(&[], [&[update_command]]);
        fs::remove_dir_all(repository.0.join(".git/llvm-attr")).unwrap();
        let [without_ledger] = repository.measure_median_times(&[], [&[update_command]]);
        let name = format!("apply --update, {attribute_count} attributes, no ledger");
        print_comparison(&name, [without_ledger, with_ledger], "with the ledger");
    }
}

fn benchmark_patch(bench: &Bench) {
    let repository = bench.get_repository();
    for arguments in [RESET_TO_MAIN, &[APPLY], REFRESH_INDEX].concat() {
        repository.run_command(arguments);
    }
    let baseline_commands: &[&[&str]] = &[&["git", "diff", "-U999", "main", "HEAD"], &["git", "status", "--short"]];
    print_comparison(
        "patch",
        repository.measure_median_times(&[], [&[&[TOOL, "patch"]], baseline_commands]),
        "git diff and status",
    );
}

fn benchmark_remove(bench: &Bench) {
    let grep_command = ["git", "grep", "-e", "YourAttribute", "-e", "attribute("];
    let baseline_commands: &[&[&str]] =
        &[&["git", "revert", "--no-edit", "HEAD"], &[&grep_command[..], &["--", "*.cpp", "*.h", "*.td"]].concat()];
    let tool_command: &[&str] = &[TOOL, "remove", SPEC, "--branch", BRANCH];
    let reset_commands = [RESET_TO_MAIN, &[APPLY], REFRESH_INDEX].concat();
    print_comparison(
        "remove",
        bench.get_repository().measure_median_times(&reset_commands, [&[tool_command], baseline_commands]),
        "git revert and grep",
    );
}

fn benchmark_import(bench: &Bench) {
    let [record_grep, kind_grep] = ["NoInlineAttr", "Attribute::NoInline"].map(|pattern| ["git", "grep", pattern]);
    let restrict_to_code = |grep_command: &[&'static str]| [grep_command, &["--", "*.cpp", "*.h", "*.td"]].concat();
    let measure_import = |argument: &str, grep_commands: &[&[&str]]| {
        bench.get_repository().measure_median_times(&[], [&[&[TOOL, "import", argument]], grep_commands])
    };
    print_comparison("import --all", measure_import("--all", &[&record_grep, &kind_grep]), "two git greps");
    for argument in ["--all", "noinline"] {
        let times = measure_import(argument, &[&restrict_to_code(&record_grep), &restrict_to_code(&kind_grep)]);
        print_comparison(&format!("import {argument}"), times, "two git greps of the code");
    }
}

/// The new base changes no file of the branch, because otherwise `git rebase` stops at conflicts.
fn benchmark_port(bench: &Bench) {
    let repository = bench.get_repository();
    let commit_file = |path: &str| {
        repository.write_file(path, path);
        repository.run_command(&["git", "add", path]);
        repository.run_command(&["git", "commit", "-m", path]);
    };
    for arguments in [RESET_TO_MAIN, &[&["git", "switch", "-C", "next"]]].concat() {
        repository.run_command(arguments);
    }
    commit_file("newer");
    for arguments in [RESET_TO_MAIN, &[APPLY]].concat() {
        repository.run_command(arguments);
    }
    (0..5).for_each(|index| commit_file(&format!("own-{index}")));
    let reset_commands: &[&[&str]] =
        &[&["git", "switch", "--force", BRANCH], &["git", "update-ref", "-d", "refs/heads/ported"]];
    let tool_command: &[&str] = &[TOOL, "port", SPEC, "--onto", "next", "--branch", "ported"];
    let baseline_commands: &[&[&str]] = &[&["git", "switch", "-c", "ported"], &["git", "rebase", "next"]];
    let times = repository
        .measure_median_times(&[reset_commands, REFRESH_INDEX].concat(), [&[tool_command], baseline_commands]);
    print_comparison("port", times, "git rebase");
}

fn main() -> ExitCode {
    if let Ok(clang) = std::env::var("LLVM_ATTR_TRY") {
        plugin::benchmark_try(&clang);
    }
    let Some(tree) = std::env::var_os("LLVM_ATTR_BENCH_TREE") else {
        println!("For the commands that edit a tree, set LLVM_ATTR_BENCH_TREE to LLVM 12 or later.");
        return ExitCode::SUCCESS;
    };
    // Cargo adds `--bench`.
    let selected_cases: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let names = CASES.map(|(name, _)| name);
    if let Some(unknown_name) = selected_cases.iter().find(|argument| !names.contains(&argument.as_str())) {
        eprintln!("Unknown benchmark case `{unknown_name}`. Valid cases: {}.", names.join(", "));
        return ExitCode::FAILURE;
    }
    let bench = Bench {
        tree: WorkingDirectory(tree.into()),
        temp_directory: tempfile::tempdir().unwrap(),
        repository: OnceCell::new(),
    };
    for (name, run_case) in CASES {
        if selected_cases.is_empty() || selected_cases.iter().any(|argument| argument == name) {
            run_case(&bench);
        }
    }
    ExitCode::SUCCESS
}
