//! Tests of `patch`.

use crate::failures::run_with_file_size_limit;
use crate::support::*;
use std::fs;
use std::os::unix::fs::symlink;

fn apply_and_commit(tree: Tree) -> Tree {
    tree.run_with_spec(&["apply"], build_mark_spec("")).assert_success();
    tree
}

#[track_caller]
fn assert_one_commit(tree: &Tree) -> CommandOutput {
    let output = tree.run_tool(&["patch"]).assert_success().assert_stderr_contains("1 commit:");
    assert_eq!(output.stdout.trim_end(), tree.run_git(&["diff", "-U999", "HEAD^", "HEAD"]));
    output
}

fn advance_branch(tree: &Tree, branch: &str) {
    tree.run_git(&["switch", branch]);
    tree.write_file("news.txt", tree.run_git(&["rev-parse", "HEAD"]));
    tree.commit_all("Move on");
    tree.run_git(&["switch", "-"]);
}

#[test]
fn patch_matches_default_git_diff_regardless_of_config() {
    let tree = apply_and_commit(Tree::new_repository());
    tree.run_git(&["mv", "llvm/utils/tblgen.sh", "llvm/utils/é.sh"]);
    tree.commit_all("Rename");
    let get_diff = |context_option| {
        CommandOutput::from_command(tree.build_command("git").args(["diff", context_option, "main", "HEAD"]))
            .stdout_bytes
    };
    let (expected, short_diff, mbox) =
        (get_diff("-U999"), get_diff("-U2"), tree.run_tool(&["patch", "--mbox"]).assert_success().stdout_bytes);
    write_file(&tree.get_home_path("attributes"), "*.cpp -diff\n");
    for setting in [
        "diff.noprefix=true",
        "diff.renames=false",
        "diff.suppressBlankEmpty=true",
        "diff.algorithm=patience",
        "diff.external=false",
        "core.abbrev=12",
        "core.quotePath=false",
        "color.ui=always",
        "core.attributesFile=../attributes",
        "format.signOff=true",
        "format.from=Other <other@example.invalid>",
        "format.coverLetter=true",
        "format.outputDirectory=out",
        "format.numbered=false",
    ] {
        let (key, value) = setting.split_once('=').unwrap();
        tree.run_git(&["config", key, value]);
    }
    assert_eq!(
        CommandOutput::from_command(tree.build_tool_command(&["patch"]).env("GIT_DIFF_OPTS", "-u1"))
            .assert_success()
            .assert_stderr_contains("2 commits")
            .assert_stderr_contains(BITCODE_READER)
            .stdout_bytes,
        expected
    );
    assert_eq!(tree.run_tool(&["patch", "--mbox"]).assert_success().stdout, String::from_utf8(mbox).unwrap());
    tree.run_tool(&["patch", "-U2", "-o", "../out.diff"]).assert_success();
    assert_eq!(tree.read_file("../out.diff").as_bytes(), short_diff);
}

#[test]
fn base_is_correct_after_main_advances() {
    let tree = apply_and_commit(Tree::new_repository());
    advance_branch(&tree, "main");
    assert_one_commit(&tree);
}

#[test]
fn base_is_correct_after_a_rebase_past_a_stale_main() {
    let tree = apply_and_commit(Tree::new_repository());
    tree.run_git(&["branch", "upstream", "main"]);
    advance_branch(&tree, "upstream");
    tree.run_git(&["update-ref", "refs/remotes/origin/main", "upstream"]);
    tree.run_git(&["rebase", "origin/main"]);
    assert_one_commit(&tree);
}

#[test]
fn base_is_correct_on_a_release() {
    for release_ref in ["refs/tags/llvmorg-21.1.8", "refs/heads/release/21.x", "refs/remotes/origin/release/21.x"] {
        let tree = Tree::new_repository();
        tree.run_git(&["switch", "--detach"]);
        tree.write_file("version.txt", "21\n");
        tree.commit_all("Release");
        tree.run_git(&["update-ref", release_ref, "HEAD"]);
        assert_one_commit(&apply_and_commit(tree));
    }
}

#[test]
fn without_a_known_branch_the_base_is_where_the_branch_started() {
    let tree = Tree::new_modern().into_repository(&["--initial-branch=trunk"]);
    tree.commit_all("Second");
    assert_one_commit(&apply_and_commit(tree)).assert_stderr_contains("where the branch started");
}

#[test]
fn mbox_preserves_the_author() {
    let tree = Tree::new_repository();
    tree.run_with_spec(&["apply", "--split", "--author", "Zoë <zoe@example.invalid>"], build_mark_spec(""))
        .assert_success();
    tree.run_tool(&["patch", "--mbox", "-o", "../mail"]).assert_success();
    tree.run_git(&["switch", "main"]);
    tree.run_git(&["am", "../mail"]);
    assert_eq!(
        tree.run_git(&["log", "-2", "--format=%an <%ae> %T"]),
        tree.run_git(&["log", "-2", "--format=Zoë <zoe@example.invalid> %T", "attr/mark"])
    );
}

#[test]
fn whitespace_only_changes_and_uncommitted_files_produce_warnings() {
    let tree = apply_and_commit(Tree::new_repository());
    assert!(!assert_one_commit(&tree).stderr.contains("warning"));
    tree.replace_in_file(BITCODE_READER, "using namespace llvm;", "using namespace  llvm; ");
    tree.commit_all("Slip");
    tree.write_file("forgotten.c", "");
    tree.run_tool(&["patch"])
        .assert_success()
        .assert_stderr_contains("only whitespace")
        .assert_stderr_contains(&format!("note: {BITCODE_READER}"))
        .assert_stderr_contains("forgotten.c");
}

#[test]
fn empty_range_and_unknown_base_are_rejected() {
    let tree = Tree::new_repository();
    tree.run_tool(&["patch"]).assert_status(1).assert_stderr_contains("no commits beyond");
    tree.run_tool(&["patch", "--base", "nowhere"]).assert_status(1).assert_stderr_contains("`nowhere`");
}

#[test]
fn mbox_decodes_correctly_with_non_utf8_commit_encoding() {
    let tree = Tree::new_repository();
    tree.run_git(&["config", "i18n.commitEncoding", "ISO-8859-1"]);
    tree.run_with_spec(&["apply", "-m", "Añadir\n\nMás"], build_mark_spec("")).assert_success();
    write_file(&tree.get_home_path("message"), b"Caf\xE9\n\nTh\xE9\n");
    tree.write_file("mine.txt", "mine\n");
    tree.run_git(&["add", "mine.txt"]);
    tree.run_git(&["commit", "--file=../message"]);
    tree.run_tool(&["patch", "--mbox", "-o", "../mail"]).assert_success().assert_stderr_contains("Café");
    tree.run_git(&["config", "--unset", "i18n.commitEncoding"]);
    tree.run_git(&["switch", "main"]);
    tree.run_git(&["am", "../mail"]);
    let log = tree.run_git(&["log", "-2", "--format=%B"]);
    assert!(log.starts_with("Café\n\nThé\n\nAñadir\n\nMás\n\nGenerated-by:"), "{log}");
}

#[test]
fn output_never_overwrites_a_user_file() {
    let tree = apply_and_commit(Tree::new_repository());
    let patch = "diff --git a/mine b/mine\n";
    tree.write_file("kept.diff", patch);
    tree.write_file("deleted.diff", patch);
    tree.commit_all("Patches");
    fs::remove_file(tree.root.join("deleted.diff")).unwrap();
    tree.run_git(&["init", "other"]);
    tree.write_file("other/kept.diff", patch);
    tree.run_git(&["-C", "other", "add", "kept.diff"]);
    tree.write_file("llvm-attr.toml", build_mark_spec(""));
    tree.write_file("inbox", "From zoe@example.invalid Fri Jan  1 10:00:00 2027\n");
    symlink("kept.diff", tree.root.join("link")).unwrap();
    symlink("nowhere", tree.root.join("broken")).unwrap();
    for (output_path, expected_error) in [
        (BITCODE_READER, "is tracked"),
        ("kept.diff", "is tracked"),
        ("clang/../deleted.diff", "is tracked"),
        ("other/kept.diff", "is tracked"),
        ("link", "is tracked"),
        ("llvm-attr.toml", "is not a patch"),
        ("inbox", "is not a patch"),
        (".git/HEAD", "is not a patch"),
        ("broken", "dangling symbolic link"),
        ("clang", "is a directory"),
        ("absent/review.diff", "does not exist"),
    ] {
        tree.assert_rejected_unchanged(|tree| tree.run_tool(&["patch", "-o", output_path]))
            .assert_stderr_contains(expected_error);
    }
}

#[test]
fn output_replaces_an_earlier_patch_atomically() {
    let tree = apply_and_commit(Tree::new_repository());
    tree.write_file("review", "");
    symlink("review", tree.root.join("link")).unwrap();
    for format_option in ["--mbox", "-U1", "-U2"] {
        tree.run_tool(&["patch", format_option, "-o", "link"]).assert_success();
        assert_eq!(tree.read_file("review"), tree.run_tool(&["patch", format_option]).stdout);
    }
    for output_path in ["review", "new"] {
        tree.assert_rejected_unchanged(|tree| run_with_file_size_limit(tree, 1, &["patch", "-o", output_path]))
            .assert_stderr_contains("File too large");
    }
}

#[test]
fn output_may_be_a_stream() {
    let tree = apply_and_commit(Tree::new_repository());
    tree.run_tool(&["patch", "-o", "/dev/stdout"]).assert_success().assert_stdout_contains("diff --git");
    tree.run_tool(&["patch", "-o", "/dev/fd/1"]).assert_success().assert_stdout_contains("diff --git");
}

#[test]
fn each_split_commit_describes_its_subproject() {
    let tree = Tree::new_repository();
    tree.run_with_spec(&["apply", "--split"], build_mark_spec("ir.doc = 'Is for passes.'")).assert_success();
    let get_commit_body = |commit| tree.run_git(&["log", "-1", "--format=%b", commit]).replace('\n', " ");
    let (llvm_body, clang_body) = (get_commit_body("HEAD~"), get_commit_body("HEAD"));
    assert!(llvm_body.starts_with("mark: Is for passes. Its bitcode number is"), "{llvm_body}");
    assert!(llvm_body.ends_with("is inlined only into one that has it too.  Generated-by: llvm-attr"), "{llvm_body}");
    let expected = "mark: Marks. Write it as __attribute__((mark)). Clang lowers it to the IR attribute mark.";
    assert!(clang_body.starts_with(&format!("{expected}  Generated-by:")), "{clang_body}");
}
