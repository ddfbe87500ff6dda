//! Tests of rejected checkouts, and of runs that fail or are killed before they complete.

use crate::support::*;
use std::fs;

fn run_apply(tree: &Tree) -> CommandOutput {
    tree.run_with_spec(&["apply"], build_mark_spec(""))
}

#[test]
fn local_changes_in_a_target_file_are_rejected_regardless_of_index_flags() {
    for git_args in [
        &["status"][..],
        &["add", BITCODE_READER],
        &["update-index", "--assume-unchanged", BITCODE_READER],
        &["update-index", "--skip-worktree", BITCODE_READER],
    ] {
        let tree = Tree::new_repository();
        tree.write_file(BITCODE_READER, tree.read_file(BITCODE_READER) + "// mine\n");
        tree.run_git(git_args);
        tree.assert_rejected_unchanged(run_apply)
            .assert_stderr_contains("local changes")
            .assert_stderr_contains(BITCODE_READER);
    }
}

#[test]
fn a_change_that_is_only_staged_is_rejected() {
    let tree = Tree::new_repository();
    let original = tree.read_file(BITCODE_READER);
    tree.write_file(BITCODE_READER, "// mine\n");
    tree.run_git(&["add", BITCODE_READER]);
    tree.write_file(BITCODE_READER, original);
    tree.assert_rejected_unchanged(run_apply).assert_stderr_contains("local changes");
}

#[test]
fn an_ignored_file_at_a_new_path_is_never_overwritten() {
    let tree = Tree::new_repository();
    tree.write_file(".git/info/exclude", "*.c\n");
    tree.write_file("clang/test/Sema/attr-mark.c", "mine\n");
    tree.assert_rejected_unchanged(run_apply);
    tree.assert_rejected_unchanged(|tree| tree.run_with_spec(&["apply", "--update", "--force"], build_mark_spec("")))
        .assert_stderr_contains("did not write it");
}

#[test]
fn changes_in_an_unedited_file_are_not_committed() {
    let tree = Tree::new_repository();
    tree.write_file(SEMA_DECL_ATTR, tree.read_file(SEMA_DECL_ATTR) + "// mine\n");
    run_apply(&tree).assert_success();
    assert_eq!(tree.run_git(&["status", "--porcelain"]), format!(" M {SEMA_DECL_ATTR}"));
}

#[test]
fn in_progress_git_operation_is_rejected() {
    for (git_args, expected_error) in [
        (&["merge", "--no-commit", "--no-ff", "other"][..], "merge is in progress"),
        (&["rebase", "--exec=false", "--root"], "rebase is in progress"),
    ] {
        let tree = Tree::new_repository();
        tree.run_git(&["switch", "-c", "other"]);
        tree.commit_all("Other");
        tree.run_git(&["switch", "main"]);
        CommandOutput::from_command(tree.build_command("git").args(git_args));
        tree.assert_rejected_unchanged(run_apply).assert_stderr_contains(expected_error);
    }
    let tree = Tree::new_repository();
    tree.write_file(".git/index.lock", "");
    tree.assert_rejected_unchanged(run_apply).assert_stderr_contains("index.lock");
}

#[test]
fn missing_identity_or_repository_is_rejected() {
    let tree = Tree::new_repository();
    write_file(&tree.get_home_path(".gitconfig"), "[user]\nuseConfigOnly = true\n");
    tree.assert_rejected_unchanged(run_apply).assert_stderr_contains("user.name");
    Tree::new_modern().assert_rejected_unchanged(run_apply).assert_stderr_contains("--no-commit");
}

#[test]
fn conflicting_or_invalid_branch_name_is_rejected() {
    for (existing_branch, expected_error) in [("attr/mark", "git switch attr/mark"), ("attr", "refs/heads/attr")] {
        let tree = Tree::new_repository();
        tree.run_git(&["branch", existing_branch]);
        tree.assert_rejected_unchanged(run_apply).assert_stderr_contains(expected_error);
        assert_eq!(tree.run_git(&["status", "--porcelain"]), "");
    }
    Tree::new_repository()
        .assert_rejected_unchanged(|tree| tree.run_with_spec(&["apply", "--branch", "a..b"], build_mark_spec("")))
        .assert_stderr_contains("not a valid branch name");
}

#[test]
fn clang_in_a_separate_repository_can_be_edited_but_not_committed() {
    let tree = Tree::new("classic");
    tree.write_file(".gitignore", "/tools/clang\n");
    tree.run_git(&["init", "tools/clang"]);
    let tree = tree.into_repository(&[]);
    tree.assert_rejected_unchanged(run_apply).assert_stderr_contains("a separate git repository");
    tree.apply_spec(&build_mark_spec(""));
}

/// Runs `apply` with a `git` wrapper that executes `fault_script` on call `call_number`.
/// Returns `None` if git is called fewer times.
fn apply_with_git_fault(tree: &Tree, call_number: usize, fault_script: &str) -> Option<CommandOutput> {
    let git_path = CommandOutput::from_command(tree.build_command("sh").args(["-c", "command -v git"])).stdout;
    let counter_script = format!(
        "n=1; while ! mkdir \"$HOME/call$n\" 2>/dev/null; do n=$((n+1)); done; [ $n = {call_number} ] && {{ {fault_script}; }}"
    );
    tree.write_script(&tree.get_home_path("bin/git"), &format!("{counter_script}\nexec {} \"$@\"", git_path.trim()));
    write_file(&tree.get_home_path("spec.toml"), build_mark_spec(""));
    let search_path = format!("{}:{}", tree.get_home_path("bin").display(), std::env::var("PATH").unwrap());
    let output =
        CommandOutput::from_command(tree.build_tool_command(&["apply", "../spec.toml"]).env("PATH", search_path));
    tree.get_home_path(&format!("call{call_number}")).exists().then_some(output)
}

#[test]
fn a_failure_of_any_git_call_changes_nothing() {
    for call_number in 1.. {
        let tree = Tree::new_repository();
        let before = tree.capture_state();
        let Some(output) = apply_with_git_fault(&tree, call_number, "echo 'No space left on device' >&2; exit 128")
        else {
            return assert!(call_number > 8);
        };
        if output.exit_code != Some(0) {
            assert_files_equal(&tree.capture_state(), &before);
            run_apply(&tree).assert_success();
        }
        assert_eq!(tree.run_git(&["status", "--porcelain"]), "");
        assert_eq!(tree.run_git(&["rev-list", "--count", "HEAD"]), "2");
    }
}

#[test]
fn rerun_after_a_kill_completes_or_prints_the_recovery_command() {
    let reference_tree = Tree::new_repository();
    run_apply(&reference_tree).assert_success();
    for call_number in 1.. {
        let tree = Tree::new_repository();
        tree.write_file("mine.txt", "mine\n");
        tree.run_git(&["add", "mine.txt"]);
        if apply_with_git_fault(&tree, call_number, "kill -9 $PPID; exit 1").is_none() {
            return assert!(call_number > 8);
        }
        if run_apply(&tree).stderr.contains("`git switch attr/mark` and run this again") {
            tree.run_git(&["switch", "attr/mark"]);
            run_apply(&tree).assert_success();
        }
        assert_eq!(tree.run_git(&["rev-parse", "HEAD^{tree}"]), reference_tree.run_git(&["rev-parse", "HEAD^{tree}"]));
        assert_eq!(tree.run_git(&["status", "--porcelain"]), "A  mine.txt");
    }
}

#[test]
fn rerun_after_a_kill_between_writes_completes_and_deletes_temporary_files() {
    let tree = Tree::new_repository();
    tree.apply_spec(&build_mark_spec(""));
    tree.run_git(&["restore", "llvm/lib"]);
    tree.write_file("llvm/lib/Bitcode/Reader/.BitcodeReader.cpp.llvm-attr", "half");
    run_apply(&tree).assert_success().assert_stderr_contains("Committed");
    assert_eq!(tree.run_git(&["status", "--porcelain"]), "");
    tree.assert_file_contains(BITCODE_READER, "ATTR_KIND_MARK");
}

#[test]
fn full_disk_is_reported_and_changes_nothing() {
    let tree = Tree::new_repository();
    // The file is just within the size limit, and its git object exceeds it.
    tree.run_git(&["config", "core.compression", "0"]);
    tree.run_with_fixtures(&["apply", "--no-commit"], &["minimal"]).assert_success();
    let padding_length = 40 * 512 - tree.read_file(BITCODE_READER).len();
    tree.run_git(&["clean", "-d", "--force"]);
    tree.run_git(&["restore", "."]);
    tree.write_file(BITCODE_READER, tree.read_file(BITCODE_READER) + &"\n".repeat(padding_length));
    tree.commit_all("Grow");
    let spec_path = get_spec_path("minimal");
    for (block_count, options, expected_error) in [
        (40, &[][..], "`git hash-object` failed"),
        (39, &[], "cannot write"),
        (39, &["--no-commit"], "BitcodeReader.cpp"),
    ] {
        let arguments = [&["apply", &spec_path], options].concat();
        tree.assert_rejected_unchanged(|tree| run_with_file_size_limit(tree, block_count, &arguments))
            .assert_stderr_contains(expected_error)
            .assert_stderr_contains("File too large");
        assert!(!tree.root.join("clang/test/Sema").exists());
    }
}

/// Simulates a full disk by limiting the file size to `block_count` blocks of 512 bytes.
pub fn run_with_file_size_limit(tree: &Tree, block_count: usize, arguments: &[&str]) -> CommandOutput {
    let script = format!("trap '' XFSZ; ulimit -f {block_count}; exec \"$0\" \"$@\"");
    let shell_args = ["-c", &script, env!("CARGO_BIN_EXE_llvm-attr")];
    CommandOutput::from_command(tree.build_command("sh").args(shell_args).args(arguments))
}

#[test]
fn new_file_never_replaces_a_submodule() {
    let tree = Tree::new_repository();
    tree.run_git(&["init", "clang/test/Sema"]);
    tree.run_git(&["-C", "clang/test/Sema", "commit", "--allow-empty", "-m", "Sub"]);
    tree.commit_all("Submodule");
    tree.assert_rejected_unchanged(run_apply)
        .assert_stderr_contains("a submodule")
        .assert_stderr_contains("clang/test/Sema");
}

#[test]
fn concurrent_run_is_rejected() {
    let tree = Tree::new_repository();
    let lock_file = fs::File::open(&tree.root).unwrap();
    lock_file.lock().unwrap();
    tree.assert_rejected_unchanged(run_apply).assert_stderr_contains("another llvm-attr");
    lock_file.unlock().unwrap();
    run_apply(&tree).assert_success();
}
