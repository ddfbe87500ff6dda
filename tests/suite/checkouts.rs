//! Tests of each git checkout configuration, verified with the `git` executable.

use crate::support::*;
use std::fs;
use std::os::unix::{ffi::OsStrExt, fs::PermissionsExt};
use std::path::PathBuf;

/// Runs `apply` and `remove` with unrelated local changes in `tree`, and checks each commit.
fn assert_round_trip(tree: &Tree) {
    tree.write_file("clang/staged.txt", "staged\n");
    tree.run_git(&["add", "--sparse", "clang/staged.txt"]);
    tree.write_file("clang/untracked.txt", "untracked\n");
    tree.write_file("llvm/CMakeLists.txt", "modified\n");
    let get_status = || tree.run_git(&["status", "--porcelain", "--untracked-files=all"]);
    let (start_commit, status_before) = (tree.run_git(&["rev-parse", "HEAD"]), get_status());
    assert_eq!(status_before.lines().count(), 3, "{status_before}");

    tree.run_with_spec(&["apply"], build_mark_spec("")).assert_success().assert_stderr_contains("Committed");

    assert_eq!(tree.run_git(&["branch", "--show-current"]), "attr/mark");
    assert_eq!(tree.run_git(&["rev-parse", "HEAD^"]), start_commit);
    assert_eq!(get_status(), status_before);
    assert_eq!(tree.run_git(&["log", "-1", "--format=%s, %an"]), "[Clang][IR] Add the mark attribute, Test");
    let reference_tree = Tree::new_modern();
    let original = reference_tree.read_files();
    reference_tree.apply_spec(&build_mark_spec(""));
    let expected: FileContents =
        reference_tree.read_files().into_iter().filter(|(path, text)| original.get(path) != Some(text)).collect();
    let read_committed_file = |path: &str| {
        CommandOutput::from_command(tree.build_command("git").args(["show", &format!("HEAD:./{path}")]))
            .assert_success()
            .stdout
    };
    let changed_paths = tree.run_git(&["diff", "--name-only", "--relative", "HEAD^", "HEAD"]);
    assert_files_equal(
        &changed_paths.lines().map(|path| (path.into(), read_committed_file(path))).collect(),
        &expected,
    );
    tree.run_with_spec(&["apply"], build_mark_spec("")).assert_success().assert_stderr_contains("Nothing to do");

    tree.run_with_spec(&["remove"], build_mark_spec("")).assert_success();
    assert_eq!(tree.run_git(&["diff", "--stat", &start_commit, "HEAD"]), "");
    assert_eq!(get_status(), status_before);
    tree.run_git(&["fsck", "--no-dangling"]);
}

fn create_configured_repository(settings: &[(&str, &str)]) -> Tree {
    let tree = Tree::new_repository();
    settings.iter().for_each(|(key, value)| drop(tree.run_git(&["config", key, value])));
    tree
}

fn create_clone(options: &[&str]) -> Tree {
    let mut tree = create_configured_repository(&[("uploadpack.allowFilter", "true")]);
    tree.commit_all("Second");
    let source = if options.contains(&"--shared") {
        tree.root.display().to_string()
    } else {
        format!("file://{}", tree.root.display())
    };
    tree.run_git(&[&["clone"], options, &[&source, "../clone"]].concat());
    tree.root = tree.get_home_path("clone");
    tree
}

#[test]
fn plain_repository_round_trips() {
    let tree = Tree::new_repository();
    assert_round_trip(&tree);
    assert_eq!(tree.run_git(&["rev-parse", "--abbrev-ref", "@{-1}"]), "main");
}

#[test]
fn shallow_partial_and_shared_clones_round_trip() {
    for option in ["--depth=1", "--filter=blob:none", "--filter=tree:0", "--shared"] {
        assert_round_trip(&create_clone(&[option]));
    }
    let tree = create_clone(&["--filter=blob:none"]);
    tree.run_git(&["config", "extensions.partialClone", "origin"]);
    assert_round_trip(&tree);
}

#[test]
fn sparse_checkouts_get_the_whole_commit_and_stay_sparse() {
    for index_option in ["--sparse-index", "--no-sparse-index"] {
        let tree = create_clone(&["--filter=tree:0", "--sparse"]);
        tree.run_git(&["sparse-checkout", "set", index_option, "llvm/include", "llvm/lib", "clang/include"]);
        assert_round_trip(&tree);
        tree.run_with_spec(&["apply"], build_mark_spec("")).assert_success();
        assert!(!tree.root.join("clang/test").exists() && !tree.root.join("llvm/docs").exists());
    }
}

#[test]
fn sparse_checkout_without_a_test_directory_round_trips() {
    let tree = Tree::new_repository();
    tree.run_git(&["sparse-checkout", "set", "clang", "llvm/include", "llvm/lib", "llvm/docs", "llvm/utils"]);
    assert_round_trip(&tree);
    assert!(!tree.root.join("llvm/test").exists());
}

#[test]
fn commit_subject_names_changed_entries_and_branch_names_the_first_entry() {
    let tree = Tree::new_repository();
    let get_subject = || tree.run_git(&["log", "-1", "--format=%s%d"]);
    tree.run_with_fixtures(&["apply"], &["hot-cold-docs", "minimal"]).assert_success();
    assert_eq!(get_subject(), "[Clang][IR] Add the remote_entry attribute (HEAD -> attr/Hot)");
    tree.run_with_fixtures(&["apply"], &["hot-cold-docs", "minimal", "backend-mark"]).assert_success();
    assert_eq!(get_subject(), "[Clang][IR] Add the yourAttribute attribute (HEAD -> attr/Hot)");
    tree.run_with_spec(&["apply", "--update"], build_mark_spec("name = 'RemoteEntry'\nir.code = 70")).assert_success();
    assert_eq!(get_subject(), "[Clang][IR] Update the mark attribute (HEAD -> attr/mark)");
}

#[test]
fn linked_worktree_round_trips() {
    let mut tree = Tree::new_repository();
    tree.run_git(&["worktree", "add", "../linked"]);
    tree.root = tree.get_home_path("linked");
    assert_round_trip(&tree);
}

#[test]
fn submodule_round_trips() {
    let mut tree = Tree::new_repository();
    tree.run_git(&["init", "../outer"]);
    tree.run_git(&["-C", "../outer", "submodule", "add", tree.root.to_str().unwrap(), "inner"]);
    tree.root = tree.get_home_path("outer/inner");
    assert_round_trip(&tree);
}

#[test]
fn llvm_in_a_subdirectory_round_trips() {
    let mut tree = Tree::new_modern();
    fs::create_dir(tree.get_home_path("top")).unwrap();
    fs::rename(&tree.root, tree.get_home_path("top/third party")).unwrap();
    tree.root = tree.get_home_path("top/third party");
    let tree = tree.into_repository(&[".."]);
    assert_round_trip(&tree);
    write_file(
        &tree.get_home_path("diff"),
        tree.run_with_spec(&["apply", "--dry-run"], build_mark_spec("")).assert_success().stdout_bytes,
    );
    tree.run_git(&["apply", "../../diff"]);
    tree.assert_file_contains(BITCODE_READER, "ATTR_KIND_MARK");
}

#[test]
fn each_index_format_round_trips() {
    for (setting, rewrite_option) in [
        (("index.version", "4"), "--index-version=4"),
        (("feature.manyFiles", "true"), "--force-write-index"),
        (("core.splitIndex", "true"), "--split-index"),
    ] {
        let tree = create_configured_repository(&[setting]);
        tree.run_git(&["update-index", rewrite_option]);
        assert_round_trip(&tree);
    }
}

#[test]
fn repository_with_fsmonitor_round_trips() {
    let tree = create_configured_repository(&[("core.fsmonitor", ".git/monitor"), ("core.untrackedCache", "true")]);
    tree.write_script(&tree.root.join(".git/monitor"), r"printf 'token\0llvm/CMakeLists.txt\0clang/untracked.txt\0'");
    tree.run_git(&["status"]);
    assert_round_trip(&tree);
}

#[test]
fn reftable_and_sha256_repositories_round_trip() {
    assert_round_trip(&Tree::new_modern().into_repository(&["--object-format=sha256"]));
    // reftable requires git 2.45 or later.
    let tree = Tree::new_modern();
    if CommandOutput::from_command(tree.build_command("git").args(["init", "-h"])).stdout.contains("ref-format") {
        assert_round_trip(&tree.into_repository(&["--ref-format=reftable"]));
    }
}

#[test]
fn repository_with_eol_conversion_round_trips() {
    let autocrlf_tree = create_clone(&["--config=core.autocrlf=true"]);
    let gitattributes_tree = Tree::new_repository();
    gitattributes_tree.write_file(".gitattributes", "* text eol=crlf\n");
    gitattributes_tree.commit_all("Declare line ends");
    gitattributes_tree.run_git(&["rm", "-r", "-q", "."]);
    gitattributes_tree.run_git(&["reset", "--hard"]);
    for tree in [autocrlf_tree, gitattributes_tree] {
        assert_round_trip(&tree);
        tree.run_with_spec(&["apply"], build_mark_spec("")).assert_success();
        tree.assert_file_contains(BITCODE_READER, "ATTR_KIND_MARK:\r\n");
    }
}

#[test]
fn committed_crlf_is_preserved_under_autocrlf() {
    let tree = Tree::new_modern();
    tree.write_file(BITCODE_READER, tree.read_file(BITCODE_READER).replace('\n', "\r\n"));
    let tree = tree.into_repository(&[]);
    tree.run_git(&["config", "core.autocrlf", "true"]);
    tree.run_with_spec(&["apply"], build_mark_spec("")).assert_success();
    assert!(tree.run_git(&["diff", "--numstat", "main", "HEAD", "--", BITCODE_READER]).starts_with("2\t0\t"));
    assert_eq!(tree.run_git(&["status", "--porcelain"]), "");
}

#[test]
fn detached_head_round_trips() {
    let tree = Tree::new_repository();
    tree.run_git(&["switch", "--detach"]);
    assert_round_trip(&tree);
}

#[test]
fn the_commit_is_signed_with_the_users_key() {
    let tree = create_configured_repository(&[
        ("commit.gpgSign", "true"),
        ("gpg.format", "ssh"),
        ("user.signingKey", "../key"),
        ("gpg.ssh.allowedSignersFile", "../signers"),
    ]);
    tree.assert_rejected_unchanged(|tree| tree.run_with_spec(&["apply"], build_mark_spec("")))
        .assert_stderr_contains("signing key");
    CommandOutput::from_command(tree.build_command("ssh-keygen").args(["-t", "ed25519", "-N", "", "-f", "../key"]))
        .assert_success();
    write_file(&tree.get_home_path("signers"), format!("test@example.invalid {}", tree.read_file("../key.pub")));
    assert_round_trip(&tree);
    tree.run_git(&["verify-commit", "HEAD", "HEAD^"]);
}

#[test]
fn author_comes_from_git_config_or_the_author_option() {
    let tree = create_configured_repository(&[("author.email", "author@example.invalid")]);
    tree.run_with_spec(&["apply", "--branch", "mine"], build_mark_spec("")).assert_success();
    tree.run_with_spec(
        &["remove", "--branch", "mine", "--author", "Other <other@example.invalid>", "-m", "# $(x) `y`"],
        build_mark_spec(""),
    )
    .assert_success();
    let log = tree.run_git(&["log", "main..mine", "--format=%ae %ce"]);
    assert_eq!(log, "other@example.invalid test@example.invalid\nauthor@example.invalid test@example.invalid");
    let message = tree.run_git(&["log", "-1", "--format=%B"]);
    assert!(message.starts_with("# $(x) `y`\n\nGenerated-by: llvm-attr\n"), "{message}");
}

#[test]
fn index_flags_and_modes_are_preserved() {
    let tree = Tree::new_repository();
    CommandOutput::from_command(tree.build_command("chmod").args(["+x", BITCODES_HEADER])).assert_success();
    tree.commit_all("Executable");
    tree.run_git(&["update-index", "--assume-unchanged", BITCODE_READER]);
    tree.run_git(&["update-index", "--skip-worktree", BITCODE_WRITER]);
    assert_round_trip(&tree);
    assert_eq!(
        tree.run_git(&["ls-files", "-v", BITCODE_READER, BITCODE_WRITER]),
        format!("h {BITCODE_READER}\nS {BITCODE_WRITER}")
    );
}

#[test]
fn split_creates_one_commit_per_subproject() {
    let tree = Tree::new_repository();
    let list_subprojects = |range: &str| {
        let get_changed_files = |commit: &str| tree.run_git(&["show", "--name-only", "--format=", commit]);
        let collect_top_directories = |files: String| {
            files
                .lines()
                .map(|path| path.split('/').next().unwrap().to_owned())
                .collect::<std::collections::BTreeSet<_>>()
        };
        tree.run_git(&["rev-list", "--reverse", range])
            .lines()
            .flat_map(|commit| collect_top_directories(get_changed_files(commit)))
            .collect::<Vec<_>>()
    };
    tree.run_with_spec(&["apply", "--split"], build_mark_spec("")).assert_success();
    assert_eq!(list_subprojects("main.."), ["llvm", "clang"]);
    assert_eq!(
        tree.run_git(&["log", "--format=%s", "main.."]),
        "[Clang] Add the mark attribute\n[IR] Add the mark attribute"
    );
    // Clang must stop using the keyword before LLVM drops it.
    tree.run_with_spec(&["apply", "--split", "--update"], build_mark_spec("ir.kind = 'string'")).assert_success();
    assert_eq!(list_subprojects("HEAD~2.."), ["clang", "llvm"]);
}

/// Runs `apply` with the environment `variables`. Returns a closure that runs git with them.
fn apply_with_env<'a>(tree: &'a Tree, variables: &'a [(&str, &str)]) -> impl Fn(&[&str]) -> String + 'a {
    let iter_variables = || variables.iter().copied();
    CommandOutput::from_command(tree.build_tool_command(&["apply", &get_spec_path("minimal")]).envs(iter_variables()))
        .assert_success()
        .assert_stderr_contains("Committed");
    move |arguments| {
        CommandOutput::from_command(tree.build_command("git").args(arguments).envs(iter_variables()))
            .assert_success()
            .stdout
    }
}

/// Runs `apply` and returns the files and directories that it added to the object store.
fn apply_and_list_new_objects(tree: &Tree) -> Vec<PathBuf> {
    let iter_paths = || {
        let entries = walkdir::WalkDir::new(tree.root.join(".git/objects")).into_iter();
        entries.map(|entry| entry.unwrap().into_path())
    };
    let old: Vec<_> = iter_paths().collect();
    tree.run_with_spec(&["apply"], build_mark_spec("")).assert_success();
    let new: Vec<_> = iter_paths().filter(|path| !old.contains(path)).collect();
    assert!(new.len() > 20);
    new
}

#[test]
fn objects_in_a_shared_repository_are_group_accessible() {
    for path in apply_and_list_new_objects(&create_configured_repository(&[("core.sharedRepository", "0660")])) {
        let mode = fs::metadata(&path).unwrap().permissions().mode() & 0o777;
        assert_eq!(mode, if path.is_dir() { 0o770 } else { 0o440 }, "{path:?}");
    }
}

#[test]
fn object_compression_follows_core_compression() {
    let tree = create_configured_repository(&[("core.compression", "0")]);
    for path in apply_and_list_new_objects(&tree).iter().filter(|path| !path.is_dir()) {
        let first_block_type = fs::read(path).unwrap()[2] >> 1 & 3;
        assert_eq!(first_block_type, 0, "{path:?}");
    }
}

#[test]
fn object_flushing_follows_core_fsync() {
    let tree = create_configured_repository(&[("core.fsync", "none,loose-object")]);
    let (trace_path, start_commit) = (tree.get_home_path("trace"), tree.run_git(&["rev-parse", "HEAD"]));
    let variables = [("GIT_TRACE2_EVENT", trace_path.to_str().unwrap())];
    drop(apply_with_env(&tree, &variables));
    let counter_pattern = regex::Regex::new(r#""hardware-flush","count":(\d+)"#).unwrap();
    let flush_count: usize = (counter_pattern.captures_iter(&tree.read_file("../trace")))
        .map(|captures| captures[1].parse::<usize>().unwrap())
        .sum();
    let objects = tree.run_git(&["rev-list", "--objects", &format!("{start_commit}..")]);
    // The hardware-flush counter requires git 2.42 or later.
    let version = tree.run_git(&["version"]);
    if version.as_str() >= "git version 2.42" {
        assert!(flush_count >= objects.lines().count(), "{flush_count}");
    }
}

#[test]
fn replaced_head_is_resolved_as_git_resolves_it() {
    for variables in [&[][..], &[("GIT_NO_REPLACE_OBJECTS", "1")]] {
        let tree = Tree::new_repository();
        tree.write_file("unrelated.txt", "kept\n");
        tree.commit_all("Replacement");
        tree.run_git(&["tag", "replacement"]);
        tree.run_git(&["reset", "--hard", "HEAD^"]);
        let replacement_commit = tree.run_git(&["commit-tree", "-m", "Other", "replacement^{tree}"]);
        tree.run_git(&["replace", "HEAD", &replacement_commit]);
        let reset_args = ["reset", "--hard"];
        CommandOutput::from_command(tree.build_command("git").args(reset_args).envs(variables.iter().copied()))
            .assert_success();

        let run_git = apply_with_env(&tree, variables);

        assert_eq!(run_git(&["diff", "HEAD^", "HEAD", "--", "unrelated.txt"]), "");
        assert_eq!(run_git(&["status", "--porcelain"]), "");
        assert_eq!(tree.root.join("unrelated.txt").exists(), variables.is_empty());
    }
}

#[test]
fn grafted_history_round_trips() {
    let tree = Tree::new_repository();
    tree.commit_all("Second");
    tree.write_file(".git/info/grafts", tree.run_git(&["rev-parse", "HEAD"]) + "\n");
    assert_round_trip(&tree);
}

#[test]
fn object_directory_variables_are_respected() {
    for variables in
        [&[("GIT_OBJECT_DIRECTORY", "../objects")][..], &[("GIT_ALTERNATE_OBJECT_DIRECTORIES", "../objects")]]
    {
        let tree = Tree::new_repository();
        fs::rename(tree.root.join(".git/objects"), tree.get_home_path("objects")).unwrap();
        fs::create_dir(tree.root.join(".git/objects")).unwrap();
        let run_git = apply_with_env(&tree, variables);
        run_git(&["fsck"]);
        assert_eq!(run_git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn git_common_dir_is_respected() {
    let tree = Tree::new_repository();
    let common_directory = tree.get_home_path("common");
    CommandOutput::from_command(tree.build_command("cp").args(["-R", ".git"]).arg(&common_directory)).assert_success();
    fs::remove_dir_all(tree.root.join(".git/objects")).unwrap();
    let variables = [("GIT_COMMON_DIR", common_directory.to_str().unwrap())];
    let run_git = apply_with_env(&tree, &variables);
    run_git(&["fsck"]);
    assert_eq!(run_git(&["status", "--porcelain"]), "");
}

#[test]
fn sibling_tree_entries_are_preserved_in_git_order() {
    let tree = Tree::new_repository();
    // These sort before and after the directory `Reader` only in git's tree entry order.
    for name in [&b"Reader.txt"[..], b"Reader0", b"tab\tand\nline", b"\xE9"] {
        let name = std::ffi::OsStr::from_bytes(name);
        write_file(&tree.root.join("llvm/lib/Bitcode").join(name), "");
    }
    std::os::unix::fs::symlink("Reader", tree.root.join("llvm/lib/Bitcode/Reader-link")).unwrap();
    tree.run_git(&["init", "llvm/lib.sub"]);
    tree.run_git(&["-C", "llvm/lib.sub", "commit", "--allow-empty", "-m", "Sub"]);
    tree.commit_all("Neighbours");
    tree.run_with_spec(&["apply"], build_mark_spec("")).assert_success();
    // Deleting the index drops its cache-tree, so git recomputes every tree object.
    fs::remove_file(tree.root.join(".git/index")).unwrap();
    tree.run_git(&["add", "--all"]);
    assert_eq!(tree.run_git(&["write-tree"]), tree.run_git(&["rev-parse", "HEAD^{tree}"]));
}

#[test]
fn unstaged_mode_change_is_not_committed() {
    for (file_mode_setting, expected_status) in
        [("true", format!(" M {BITCODES_HEADER}\n M {BITCODE_READER}")), ("false", String::new())]
    {
        let tree = Tree::new_repository();
        CommandOutput::from_command(tree.build_command("chmod").args(["+x", BITCODES_HEADER])).assert_success();
        tree.commit_all("Executable");
        tree.run_git(&["config", "core.fileMode", file_mode_setting]);
        CommandOutput::from_command(tree.build_command("chmod").args(["-x", BITCODES_HEADER])).assert_success();
        CommandOutput::from_command(tree.build_command("chmod").args(["+x", BITCODE_READER])).assert_success();
        tree.run_with_spec(&["apply"], build_mark_spec("")).assert_success();
        assert_eq!(tree.run_git(&["status", "--porcelain"]), expected_status);
        assert!(!tree.run_git(&["show", "--summary"]).contains("mode change"));
    }
}

#[test]
fn pathspec_variables_have_no_effect() {
    for variable in ["GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"] {
        let tree = Tree::new_repository();
        drop(apply_with_env(&tree, &[(variable, "1")]));
        CommandOutput::from_command(tree.build_tool_command(&["patch"]).env(variable, "1"))
            .assert_success()
            .assert_stdout_contains(BITCODE_READER);
    }
}

#[test]
fn relative_git_dir_is_resolved_from_the_working_directory() {
    let tree = Tree::new_repository();
    fs::rename(tree.root.join(".git"), tree.get_home_path("apart")).unwrap();
    let mut command = tree.build_tool_command(&["apply", &get_spec_path("minimal")]);
    command.current_dir(tree.root.join("clang"));
    CommandOutput::from_command(command.envs([("GIT_DIR", "../../apart"), ("GIT_WORK_TREE", "..")])).assert_success();
    assert_eq!(tree.run_git(&["--git-dir=../apart", "status", "--porcelain"]), "");
    assert_eq!(tree.run_git(&["--git-dir=../apart", "rev-list", "--count", "HEAD"]), "2");
}

#[test]
fn demo_does_not_modify_the_repository_named_by_the_environment() {
    let tree = Tree::new_repository();
    let capture_state = || (tree.capture_state(), tree.run_git(&["count-objects"]));
    let before = capture_state();
    for (variable, path) in [("GIT_COMMON_DIR", ".git"), ("GIT_OBJECT_DIRECTORY", ".git/objects")] {
        CommandOutput::from_command(tree.build_tool_command(&["demo"]).env(variable, tree.root.join(path)))
            .assert_success();
        assert!(capture_state() == before, "{variable}");
    }
}

#[test]
fn git_index_file_is_respected() {
    let tree = Tree::new_repository();
    fs::rename(tree.root.join(".git/index"), tree.get_home_path("index")).unwrap();
    let variables = [("GIT_INDEX_FILE", "../index")];
    write_file(&tree.get_home_path("index.lock"), "");
    tree.assert_rejected_unchanged(|tree| {
        CommandOutput::from_command(tree.build_tool_command(&["apply", &get_spec_path("minimal")]).envs(variables))
    })
    .assert_stderr_contains("wait for the other git command");
    fs::rename(tree.get_home_path("index.lock"), tree.root.join(".git/index.lock")).unwrap();
    assert_eq!(apply_with_env(&tree, &variables)(&["status", "--porcelain"]), "");
}

#[test]
fn commit_decodes_correctly_with_non_utf8_commit_encoding() {
    let tree = create_configured_repository(&[("i18n.commitEncoding", "KOI8-R")]);
    let get_log = || tree.run_git(&["log", "-1", "--encoding=UTF-8", "--format=%an, %cn: %s"]);
    let author_option = "--author=Zoë <zoe@example.invalid>";
    tree.run_with_spec(&["apply", "-m", "Añadir", author_option], build_mark_spec("")).assert_success();
    assert_eq!(get_log(), "Zoë, Test: Añadir");

    let name = std::ffi::OsStr::from_bytes(b"\xF1\xCE");
    CommandOutput::from_command(tree.build_command("git").args(["config", "user.name"]).arg(name)).assert_success();
    tree.assert_rejected_unchanged(|tree| tree.run_with_spec(&["remove", "-m", "Quitó"], build_mark_spec("")))
        .assert_stderr_contains("name is encoded in KOI8-R");
    tree.run_with_spec(&["remove", "-m", "Remove"], build_mark_spec("")).assert_success();
    assert_eq!(get_log(), "Ян, Ян: Remove");
}

#[test]
fn index_is_byte_identical_to_the_index_git_writes() {
    for tree in [
        Tree::new_repository(),
        Tree::new_modern().into_repository(&["--object-format=sha256"]),
        create_configured_repository(&[("index.skipHash", "true")]),
        create_configured_repository(&[("feature.manyFiles", "true")]),
    ] {
        tree.run_with_spec(&["apply"], build_mark_spec("")).assert_success();
        let read_index = || fs::read(tree.root.join(".git/index")).unwrap();
        let generated_index = read_index();
        tree.run_git(&["update-index", "--force-write-index"]);
        assert!(generated_index == read_index());
    }
}

#[test]
fn split_index_references_its_shared_index_by_checksum() {
    let split_index_tree = create_configured_repository(&[("splitIndex.maxPercentChange", "0")]);
    split_index_tree.run_git(&["update-index", "--split-index"]);
    for tree in [split_index_tree, create_configured_repository(&[("core.splitIndex", "true")])] {
        tree.run_with_spec(&["apply"], build_mark_spec("")).assert_success();
        let shared_index_path = tree.run_git(&["rev-parse", "--shared-index-path"]);
        assert!(
            shared_index_path.contains("sharedindex.") && !shared_index_path.contains("00000000"),
            "{shared_index_path}"
        );
        assert_eq!(tree.run_git(&["status", "--porcelain"]), "");
    }
}
