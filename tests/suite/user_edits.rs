//! Checks in real repositories that every command preserves user and upstream code.

use crate::lifecycle::{SPEC_VARIANTS, build_variant_spec};
use crate::support::*;
use std::fs;

const EXPLICIT_HANDLER: &str = "handler = 'explicit'";
const SIZE_ARGUMENT: &str = "args = [{ name = 'Size', type = 'unsigned' }]";
const SEMA_TEST: &str = "clang/test/Sema/attr-mark.c";
const CG_CALL: &str = "clang/lib/CodeGen/CGCall.cpp";
const ADD_ATTRIBUTE_CODE: &str = "  handleSimpleAttribute<MarkAttr>";
const USER_CHECK: &str = "  myCheck(D);\n";
const UPDATE_ARGS: [&str; 2] = ["apply", "--update"];
const FORCED_COMMANDS: [&[&str]; 2] = [&["apply", "--update", "--force"], &["remove", "--force"]];

pub fn create_applied_repository(keys: &str) -> Tree {
    let tree = Tree::new_repository();
    tree.run_with_spec(&["apply"], build_mark_spec(keys)).assert_success();
    tree
}

fn add_user_check(tree: &Tree) {
    tree.replace_in_file(SEMA_DECL_ATTR, ADD_ATTRIBUTE_CODE, &format!("{USER_CHECK}{ADD_ATTRIBUTE_CODE}"));
}

pub fn amend_commit(tree: &Tree) {
    tree.run_git(&["commit", "--all", "--amend", "--no-edit"]);
}

pub fn delete_ledger(tree: &Tree) {
    fs::remove_dir_all(tree.root.join(".git/llvm-attr")).unwrap();
}

pub fn clone_repository(mut tree: Tree, options: &[&str]) -> Tree {
    let source = format!("file://{}", tree.root.display());
    tree.run_git(&[&["clone"], options, &[&source, "../clone"]].concat());
    tree.root = tree.get_home_path("clone");
    tree
}

pub fn apply_to_fresh_tree(spec: &str) -> FileContents {
    let tree = Tree::new_modern();
    tree.apply_spec(spec);
    tree.read_files()
}

/// The git operations that may occur between a user edit and the next run.
const HISTORY_SCENARIOS: [fn(Tree) -> Tree; 7] = [
    |tree| tree,
    |tree| {
        tree.commit_all("Mine");
        tree
    },
    |tree| {
        amend_commit(&tree);
        tree
    },
    |tree| {
        tree.run_git(&["reset", "--soft", "main"]);
        tree.commit_all("Squashed");
        tree.run_git(&["switch", "main"]);
        tree.commit_all("Upstream moves on");
        tree.run_git(&["rebase", "main", "attr/mark"]);
        tree
    },
    |tree| {
        tree.commit_all("Mine");
        clone_repository(tree, &[])
    },
    |tree| {
        amend_commit(&tree);
        clone_repository(tree, &[])
    },
    |mut tree| {
        amend_commit(&tree);
        tree.run_git(&["worktree", "add", "../linked"]);
        tree.root = tree.get_home_path("linked");
        tree
    },
];

#[test]
fn user_edit_is_preserved_across_a_second_attribute_and_a_spec_change() {
    for build_history in HISTORY_SCENARIOS {
        let tree = create_applied_repository(EXPLICIT_HANDLER);
        add_user_check(&tree);
        tree.write_file(SEMA_TEST, tree.read_file(SEMA_TEST) + "int my_case(void);\n");
        let tree = build_history(tree);
        let changed_spec = build_mark_spec("implies = ['Cold']\naliases = ['marked']").replace("Marks.", "Is new.");
        let run_update = |arguments: &[&str], spec: &str| {
            tree.run_with_spec(&[&UPDATE_ARGS, arguments].concat(), spec).assert_success()
        };
        tree.run_with_spec(&["apply"], build_mark_spec(EXPLICIT_HANDLER))
            .assert_success()
            .assert_stderr_contains("Nothing to do");
        run_update(&["--dry-run"], &changed_spec).assert_stdout_contains("+Is new.");
        let second_spec = "[[attribute]]\nspelling = 'second'\ndoc = 'x'\nhandler = 'explicit'\n";
        tree.apply_spec(&(build_mark_spec(EXPLICIT_HANDLER) + second_spec));

        run_update(&["--no-commit"], &(changed_spec.clone() + second_spec));

        tree.replace_in_file(SEMA_DECL_ATTR, USER_CHECK, "");
        tree.replace_in_file(SEMA_TEST, "int my_case(void);\n", "");
        assert_files_equal(&tree.read_files(), &apply_to_fresh_tree(&(changed_spec + second_spec)));
    }
}

#[test]
fn conflicting_user_edit_is_reported_and_requires_force() {
    for build_history in HISTORY_SCENARIOS {
        let tree = create_applied_repository(EXPLICIT_HANDLER);
        add_user_check(&tree);
        let tree = build_history(tree);
        for (arguments, keys) in [(&UPDATE_ARGS[..], ""), (&["remove"], EXPLICIT_HANDLER)] {
            let arguments = [arguments, &["--no-commit"]].concat();
            tree.assert_rejected_unchanged(|tree| tree.run_with_spec(&arguments, build_mark_spec(keys)))
                .assert_stderr_contains("  myCheck(D);")
                .assert_stderr_contains("--force");
        }
        tree.run_with_spec(&[FORCED_COMMANDS[0], &["--no-commit"]].concat(), build_mark_spec(""))
            .assert_success()
            .assert_stderr_contains("  myCheck(D);");
        assert_files_equal(&tree.read_files(), &apply_to_fresh_tree(&build_mark_spec("")));
    }
}

#[test]
fn force_drops_only_the_conflicting_lines() {
    let tree = create_applied_repository(EXPLICIT_HANDLER);
    add_user_check(&tree);
    tree.replace_in_file(DOCS_TD, "\nMarks.\n", "\nMarks, I think.\n");
    tree.commit_all("Mine");
    let spec = build_mark_spec(SIZE_ARGUMENT).replace("Marks.", "Is new.");
    tree.assert_rejected_unchanged(|tree| tree.run_with_spec(&UPDATE_ARGS, &spec))
        .assert_stderr_contains("+Marks, I think.");
    tree.run_with_spec(FORCED_COMMANDS[0], &spec).assert_success();
    tree.assert_file_contains(DOCS_TD, "[{\nIs new.\n  }]");
    tree.assert_file_contains(SEMA_DECL_ATTR, "  myCheck(D);\n  unsigned Size;");
}

#[test]
fn ledger_is_not_committed_and_works_across_branches() {
    let tree = create_applied_repository(EXPLICIT_HANDLER);
    tree.run_git(&["branch", "first"]);
    tree.run_with_spec(&UPDATE_ARGS, build_mark_spec(SIZE_ARGUMENT)).assert_success();
    assert_eq!(tree.run_git(&["status", "--porcelain", "--ignored"]), "");
    tree.run_git(&["switch", "first"]);
    add_user_check(&tree);
    amend_commit(&tree);
    tree.run_with_spec(&["apply"], build_mark_spec(EXPLICIT_HANDLER))
        .assert_success()
        .assert_stderr_contains("Nothing to do");
    tree.assert_spec_rejected(&build_mark_spec(SIZE_ARGUMENT)).assert_stderr_contains("--update");
}

/// Sorts the non-empty lines of each file, because an update does not move or respace entries.
pub fn sort_file_lines(files: FileContents) -> FileContents {
    let sort_lines = |text: String| {
        let mut lines = Vec::from_iter(text.lines().filter(|line| !line.is_empty()));
        lines.sort_unstable();
        lines.join("\n")
    };
    files.into_iter().map(|(path, text)| (path, sort_lines(text))).collect()
}

#[test]
fn no_spec_variant_is_classified_as_hand_written() {
    let (tree, expected) = (Tree::new_repository(), apply_to_fresh_tree(&build_variant_spec("mark", 60, 12)));
    for index in 0..SPEC_VARIANTS.len() {
        tree.run_with_spec(&["apply", "--branch=main"], build_variant_spec("mark", 60, index)).assert_success();
        delete_ledger(&tree);
        tree.run_with_spec(&["apply", "--update", "--branch=main"], build_variant_spec("mark", 60, 12))
            .assert_success();
        assert_files_equal(&tree.read_files(), &expected);
        tree.run_git(&["reset", "--hard", &tree.run_git(&["rev-list", "--max-parents=0", "HEAD"])]);
    }
}

#[test]
fn later_and_split_commits_are_recognized_as_generated() {
    let tree = Tree::new_repository();
    let first_spec = build_mark_spec("handler = 'explicit'\nir = { kind = 'string', inlining = 'match' }");
    tree.run_with_spec(&["apply", "--split", "-m", "My words"], first_spec).assert_success();
    add_user_check(&tree);
    tree.commit_all("Mine");
    let second_keys = format!("{SIZE_ARGUMENT}\nir.inlining = 'match'");
    tree.run_with_spec(&UPDATE_ARGS, build_mark_spec(&second_keys)).assert_success();
    let tree = clone_repository(tree, &[]);
    let third_spec = build_mark_spec("args = [{ name = 'Label', type = 'string' }]");
    tree.run_with_spec(&UPDATE_ARGS, &third_spec).assert_success();
    tree.replace_in_file(SEMA_DECL_ATTR, USER_CHECK, "");
    assert_files_equal(&tree.read_files(), &apply_to_fresh_tree(&third_spec));
}

#[test]
fn update_from_another_clone_is_not_a_user_edit() {
    let mut tree = create_applied_repository("");
    let original_root = tree.root.clone();
    tree = clone_repository(tree, &[]);
    tree.run_with_spec(&UPDATE_ARGS, build_mark_spec(&format!("{SIZE_ARGUMENT}\nir.on = 'call'"))).assert_success();
    tree.root = original_root;
    tree.run_git(&["pull", "--ff-only", "../clone"]);
    let updated_spec = build_mark_spec("ir.kind = 'string'").replace("Marks.", "Is new.");
    tree.run_with_spec(&UPDATE_ARGS, &updated_spec).assert_success();
    assert_files_equal(&tree.read_files(), &apply_to_fresh_tree(&updated_spec));
}

#[test]
fn doc_edit_amended_into_an_update_commit_is_preserved() {
    let tree = create_applied_repository("");
    tree.run_with_spec(&UPDATE_ARGS, build_mark_spec(EXPLICIT_HANDLER)).assert_success();
    tree.replace_in_file(DOCS_TD, "\nMarks.\n", "\nMarks.\nI add this.\n");
    amend_commit(&tree);
    tree.run_with_spec(&UPDATE_ARGS, build_mark_spec("").replace("Marks.", "Is new."))
        .assert_success()
        .assert_stderr_contains(&format!("Your edits are kept in:\n  {DOCS_TD}:"));
    tree.assert_file_contains(DOCS_TD, "[{\nIs new.\nI add this.\n");
}

#[test]
fn preexisting_upstream_identifier_is_not_removed() {
    let spec = build_mark_spec("namespace = 'omp'");
    for prepare_ledger in [|_: &Tree| (), delete_ledger] {
        let tree = Tree::new_modern();
        tree.replace_in_file("clang/include/clang/Basic/AttributeCommonInfo.h", "MSVC", "MSVC, OMP");
        tree.replace_in_file("llvm/utils/vim/syntax/llvm.vim", "      \\ naked", "      \\ mark\n      \\ naked");
        let tree = tree.into_repository(&[]);
        let original = tree.read_files();
        tree.run_with_spec(&["apply", "--split"], &spec).assert_success();
        prepare_ledger(&tree);
        tree.run_with_spec(FORCED_COMMANDS[1], &spec).assert_success();
        assert_files_equal(&tree.read_files(), &original);
    }
}

#[test]
fn template_change_is_not_a_user_edit() {
    let tree = Tree::new_repository();
    let template = tree.get_home_path("rules/templates/clang/case.cpp");
    write_file(&template, "case ParsedAttr::AT_${name}:\nolder(D);\nbreak;");
    tree.run_with_spec(&["apply", "--anchors", "../rules"], build_mark_spec(EXPLICIT_HANDLER)).assert_success();
    tree.run_with_spec(&UPDATE_ARGS, build_mark_spec(EXPLICIT_HANDLER)).assert_success();
    assert_files_equal(&tree.read_files(), &apply_to_fresh_tree(&build_mark_spec(EXPLICIT_HANDLER)));
}

#[test]
fn lines_of_unknown_ownership_are_reported() {
    let uncommitted_tree = Tree::new_repository();
    uncommitted_tree.apply_spec(&build_mark_spec(""));
    delete_ledger(&uncommitted_tree);
    let squashed_tree = create_applied_repository("");
    squashed_tree.run_git(&["commit", "--amend", "-m", "Without trailers"]);
    let changed_spec = build_mark_spec("").replace("Marks.", "Is new.");
    let update_args = ["apply", "--update", "--no-commit"];
    for tree in [uncommitted_tree, clone_repository(squashed_tree, &[])] {
        tree.assert_rejected_unchanged(|tree| tree.run_with_spec(&update_args, &changed_spec))
            .assert_stderr_contains("nothing proves")
            .assert_stderr_contains("--generated-at REV")
            .assert_stderr_contains("-Marks.");
        tree.run_with_spec(&[FORCED_COMMANDS[0], &["--dry-run"]].concat(), &changed_spec).assert_success();
        // Applying the previous spec rebuilds the ledger, so `--force` is not needed.
        tree.apply_spec(&build_mark_spec("")).assert_stderr_contains("Nothing to do");
        tree.run_with_spec(&update_args, &changed_spec).assert_success();
        assert_files_equal(&tree.read_files(), &apply_to_fresh_tree(&changed_spec));
    }
}

#[test]
fn similar_upstream_entries_are_never_modified() {
    let handler = "static void handleMarkAttr(Sema &S, Scope *Sc, Decl *D) { theirs(); }\n";
    for prepare_ledger in [|_: &Tree| (), delete_ledger] {
        let tree = Tree::new_modern();
        tree.replace_in_file(SEMA_DECL_ATTR, "/// Hands", &format!("{handler}\n/// Hands"));
        tree.write_file("clang/test/SemaCXX/attr-mark.cpp", "// Theirs.\n");
        let tree = tree.into_repository(&[]);
        let original = tree.read_files();
        tree.run_with_spec(FORCED_COMMANDS[0], build_mark_spec("")).assert_success();
        prepare_ledger(&tree);
        for keys in [EXPLICIT_HANDLER, "languages = ['CPlusPlus']"] {
            tree.assert_rejected_unchanged(|tree| tree.run_with_spec(FORCED_COMMANDS[0], build_mark_spec(keys)))
                .assert_stderr_contains("llvm-attr did not write it")
                .assert_stderr_contains("another `name`");
        }
        tree.run_with_spec(FORCED_COMMANDS[1], build_mark_spec("")).assert_success();
        assert_files_equal(&tree.read_files(), &original);
    }
}

#[test]
fn upstream_attribute_is_never_overwritten() {
    let tree = Tree::new_repository();
    let build_string_spec = |spelling| format!("[[attribute]]\nspelling = '{spelling}'\ndoc = 'x'\nir.kind = 'string'");
    for arguments in FORCED_COMMANDS {
        for spelling in ["naked", "no_recurse"] {
            tree.assert_rejected_unchanged(|tree| tree.run_with_spec(arguments, build_string_spec(spelling)))
                .assert_stderr_contains("already has the attribute");
        }
    }
    // Upstream has since added an attribute of that name, in a commit that looks generated.
    let tree = create_applied_repository("");
    delete_ledger(&tree);
    tree.run_git(&["tag", "llvmorg-99.1.0"]);
    let other_spec = build_mark_spec(&format!("{SIZE_ARGUMENT}\nsubjects = ['ParmVar']")).replace("Marks.", "Is mine.");
    for arguments in FORCED_COMMANDS {
        tree.assert_rejected_unchanged(|tree| tree.run_with_spec(arguments, &other_spec))
            .assert_stderr_contains("already has the attribute Mark");
    }
}

#[test]
fn user_statement_that_queries_the_attribute_is_preserved() {
    let user_code = "    if (TargetDecl->hasAttr<MarkAttr>())\n      FuncAttrs.addAttribute(\"mine\");\n";
    let cold_check = "    if (TargetDecl->hasAttr<ColdAttr>())";
    for (initial_position, has_ledger) in
        [("everywhere", true), ("definition", true), ("everywhere", false), ("definition", false)]
    {
        let build_spec = |position| build_mark_spec(&format!("ir.on = '{position}'"));
        let tree = Tree::new_repository();
        tree.run_with_spec(&["apply"], build_spec(initial_position)).assert_success();
        tree.replace_in_file(CG_CALL, cold_check, &format!("{user_code}{cold_check}"));
        tree.commit_all("Mine");
        for position in ["definition", "everywhere", "definition"] {
            if !has_ledger {
                delete_ledger(&tree);
            }
            tree.run_with_spec(&UPDATE_ARGS, build_spec(position)).assert_success();
            tree.assert_file_contains(CG_CALL, user_code);
            assert_eq!(tree.read_file(CG_CALL).contains("Attribute::Mark"), position == "everywhere");
        }
        tree.run_with_spec(FORCED_COMMANDS[1], build_spec("definition"))
            .assert_success()
            .assert_stderr_contains("still uses");
        tree.assert_file_contains(CG_CALL, user_code);
    }
}

#[test]
fn edited_enumerator_in_the_bitcode_writer_is_a_user_edit() {
    for build_history in HISTORY_SCENARIOS {
        let tree = create_applied_repository("");
        tree.replace_in_file(BITCODE_WRITER, "bitc::ATTR_KIND_MARK;", "bitc::ATTR_KIND_MINE;");
        let tree = build_history(tree);
        let output =
            tree.assert_rejected_unchanged(|tree| tree.run_with_spec(&["remove", "--no-commit"], build_mark_spec("")));
        output.assert_stderr_contains("ATTR_KIND_MINE");
    }
}

#[test]
fn name_used_by_other_code_is_not_removed() {
    let enum_keys = "args = [{ name = 'Way', type = 'enum', values = ['up', 'down'] }]";
    let string_keys = "ir.kind = 'string'";
    for (old, usage, new, expected_help) in [
        ("", "F.hasFnAttribute(Attribute::Mark)", SIZE_ARGUMENT, "ir.kind = \"int\""),
        ("", "D->hasAttr<MarkAttr>()", "clang = false", "remove `clang = false`"),
        (SIZE_ARGUMENT, "D->getAttr<MarkAttr>()->getSize()", string_keys, "name = \"Size\""),
        (enum_keys, "MarkAttr::Way_Down", &enum_keys.replace("down", "left"), "`values`"),
        (
            string_keys,
            "F.hasFnAttribute(\"mark\")",
            "ir = { kind = 'string', name = 'other' }",
            "set `ir.name` explicitly",
        ),
        ("ir.kind = 'metadata'", "F.getMetadata(\"mark\")", string_keys, "ir.kind = \"metadata\""),
    ] {
        let tree = create_applied_repository(old);
        tree.write_file("llvm/lib/Pass.cpp", format!("// {usage}\nauto Used = {usage};\n"));
        tree.write_file("llvm/lib/Other.cpp", "int Size = V.getSize();\n");
        let output =
            tree.assert_rejected_unchanged(|tree| tree.run_with_spec(FORCED_COMMANDS[0], build_mark_spec(new)));
        let stderr =
            output.assert_stderr_contains("Pass.cpp:2: auto Used").assert_stderr_contains(expected_help).stderr;
        assert!(!stderr.contains("Other.cpp") && !stderr.contains("Pass.cpp:1"), "{stderr}");
        fs::remove_file(tree.root.join("llvm/lib/Pass.cpp")).unwrap();
        tree.run_with_spec(&UPDATE_ARGS, build_mark_spec(new)).assert_success();
    }
}

#[test]
fn only_a_use_of_a_generated_name_blocks_an_update() {
    let keys = format!("{SIZE_ARGUMENT}\nir.kind = 'string'");
    for (code, is_use) in [
        ("if (const auto *A = D->getAttr<MarkAttr>())\n  A->getSize();", true),
        ("for (auto *A : D->specific_attrs<MarkAttr>()) { A\n->getSize(); }", true),
        ("int f(Type *T, const MarkAttr &A) { return A.getSize(); }", true),
        ("auto Get = &MarkAttr::getSize; cast<MarkAttr>(A)->getSize();", true),
        ("constexpr StringLiteral Key = \"mark\";", true),
        ("int f(const MarkAttr &A, Type *T) { return T->getSize(); }", false),
        ("if (D->hasAttr<MarkAttr>()) { type()->getSize(); }", false),
        ("void f(MarkAttr *A) {}\nvoid g(ArrayType *A) { A->getSize(); }", false),
        ("void f() { Title = \"mark\"; }", false),
    ] {
        let tree = create_applied_repository(&keys);
        tree.write_file("clang/lib/Own.cpp", code);
        // The aliases put a heading with the old key into the docs.
        let output = tree.run_with_spec(&UPDATE_ARGS, build_mark_spec("aliases = ['other']"));
        assert_eq!(output.stderr.contains("this change removes"), is_use, "{code}");
        output.assert_status(is_use.into());
    }
}

#[test]
fn wrapped_list_is_not_classified_as_hand_written() {
    let tree = create_applied_repository(
        "subjects = ['ObjCMethod', 'CXXMethod', 'Function', 'Record', 'Field', 'GlobalVar']\nir.kind = 'none'",
    );
    delete_ledger(&tree);
    tree.run_with_spec(&UPDATE_ARGS, build_mark_spec("")).assert_success();
    assert_files_equal(&tree.read_files(), &apply_to_fresh_tree(&build_mark_spec("")));
}

#[test]
fn update_and_fresh_apply_assign_the_same_bitcode_number() {
    let renamed_spec = "[[attribute]]\nname = 'Mark'\nspelling = 'other'\ndoc = 'Marks.'\n";
    for (old, new) in [
        ("", build_mark_spec("ir.name = 'other'")),
        ("", renamed_spec.into()),
        ("", build_mark_spec("ir.code = 'next'")),
        ("ir.code = 'next'", build_mark_spec("")),
        ("ir.code = 77", build_mark_spec("ir.code = 'next'")),
    ] {
        let tree = create_applied_repository(old);
        let get_bitcode_number = |files: &FileContents| {
            let (_, suffix) = files[BITCODES_HEADER].split_once("ATTR_KIND_MARK = ").unwrap();
            suffix[..suffix.find(',').unwrap()].to_owned()
        };
        let (existing_number, fresh_number) =
            (get_bitcode_number(&tree.read_files()), get_bitcode_number(&apply_to_fresh_tree(&new)));
        tree.assert_rejected_unchanged(|tree| tree.run_with_spec(FORCED_COMMANDS[0], &new))
            .assert_stderr_contains(&format!("`ir.code = {existing_number}` keeps"))
            .assert_stderr_contains(&format!("`ir.code = {fresh_number}` changes"));
        for code in [existing_number, fresh_number] {
            let pinned_spec = format!("{}ir.code = {code}", new.replace("ir.code = 'next'", ""));
            tree.run_with_spec(&[&UPDATE_ARGS[..], &["--branch=attr/mark"]].concat(), &pinned_spec).assert_success();
            assert_files_equal(&tree.read_files(), &apply_to_fresh_tree(&pinned_spec));
        }
    }
}

#[test]
fn entry_removed_from_the_spec_is_reported_while_in_the_tree() {
    let second_spec = "[[attribute]]\nspelling = 'second'\ndoc = 'x'\n";
    for prepare_ledger in [|_: &Tree| (), delete_ledger] {
        let tree = Tree::new_repository();
        tree.run_with_spec(&["apply"], build_mark_spec("") + second_spec).assert_success();
        tree.run_with_fixtures(&["apply"], &["minimal"]).assert_success();
        prepare_ledger(&tree);
        let stderr =
            tree.apply_spec(&build_mark_spec("")).assert_stderr_contains("Second is no longer in the specs").stderr;
        assert_eq!(stderr.matches("warning").count(), 1, "{stderr}");
        tree.run_with_spec(&["remove", "--no-commit"], second_spec).assert_success();
        assert!(!tree.apply_spec(&build_mark_spec("")).stderr.contains("warning"));
    }
}
