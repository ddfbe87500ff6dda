//! Backward compatibility with commits, ledgers and rules from earlier releases.

use crate::support::*;
use crate::user_edits::{apply_to_fresh_tree, clone_repository, sort_file_lines};
use std::fs;

const UPDATE_ARGS: [&str; 3] = ["apply", "--update", "--no-commit"];
const REMOVE_ARGS: [&str; 2] = ["remove", "--no-commit"];
const GENERATED_AT: &str = "--generated-at=HEAD";

fn read_fixture(version: u32, extension: &str) -> String {
    fs::read_to_string(get_project_path(&format!("fixtures/released/version-{version}.{extension}"))).unwrap()
}

/// Returns a repository with the commit that release `version` generated, and no ledger.
pub fn apply_release(version: u32) -> Tree {
    let tree = Tree::new_repository();
    write_file(&tree.get_home_path("patch"), read_fixture(version, "patch"));
    tree.run_git(&["switch", "--create", "attr/old"]);
    tree.run_git(&["am", "../patch"]);
    tree
}

fn list_bitcode_numbers(tree: &Tree) -> Vec<String> {
    let text = tree.read_file(BITCODES_HEADER);
    text.lines().filter(|line| line.contains("ATTR_KIND_")).map(String::from).collect()
}

/// `remove` does not revert an `[[amend]]`.
fn get_files_after_removal(version: u32) -> FileContents {
    match version {
        1 => Tree::new_modern().read_files(),
        _ => apply_to_fresh_tree("[[amend]]\nname = 'Cold'\ndoc = 'Is seldom called.'"),
    }
}

#[test]
fn a_tree_without_a_ledger_migrates_with_generated_at() {
    for version in [1, 2] {
        let spec = read_fixture(version, "toml");
        for prepare_tree in [|tree| tree, |tree| clone_repository(tree, &["--depth=1"])] {
            let (updated_tree, removed_tree) =
                (prepare_tree(apply_release(version)), prepare_tree(apply_release(version)));
            let numbers = list_bitcode_numbers(&updated_tree);
            updated_tree.run_with_spec(&[&UPDATE_ARGS[..], &[GENERATED_AT]].concat(), &spec).assert_success();
            assert_files_equal(
                &sort_file_lines(updated_tree.read_files()),
                &sort_file_lines(apply_to_fresh_tree(&spec)),
            );
            assert_eq!(list_bitcode_numbers(&updated_tree), numbers);
            removed_tree.run_with_spec(&[&REMOVE_ARGS[..], &[GENERATED_AT]].concat(), &spec).assert_success();
            assert_files_equal(&removed_tree.read_files(), &get_files_after_removal(version));
        }
    }
}

#[test]
fn migration_without_generated_at_is_rejected_and_suggests_the_flag() {
    let (tree, spec) = (apply_release(1), read_fixture(1, "toml"));
    for arguments in [&UPDATE_ARGS[..], &REMOVE_ARGS] {
        tree.assert_rejected_unchanged(|tree| tree.run_with_spec(arguments, &spec))
            .assert_stderr_contains("--generated-at REV");
    }
    for (flag, expected_error) in
        [("--generated-at=main", "has none of the specs'"), ("--generated-at=typo", "not a commit")]
    {
        tree.assert_rejected_unchanged(|tree| tree.run_with_spec(&[&UPDATE_ARGS[..], &[flag]].concat(), &spec))
            .assert_stderr_contains(expected_error);
    }
}

#[test]
fn a_tree_with_its_ledger_needs_no_flag() {
    let old = read_fixture(2, "toml");
    let new = old.replace("max = 9", "max = 15").replace("the defaults", "no keys");
    let [updated_tree, removed_tree] = [(); 2].map(|()| {
        let tree = apply_release(2);
        tree.write_file(".git/llvm-attr/written-1.json", read_fixture(2, "ledger.json"));
        tree
    });
    let numbers = list_bitcode_numbers(&updated_tree);
    updated_tree.run_with_spec(&UPDATE_ARGS, &new).assert_success();
    assert_files_equal(&sort_file_lines(updated_tree.read_files()), &sort_file_lines(apply_to_fresh_tree(&new)));
    assert_eq!(list_bitcode_numbers(&updated_tree), numbers);
    removed_tree.run_with_spec(&REMOVE_ARGS, &old).assert_success();
    assert_files_equal(&removed_tree.read_files(), &get_files_after_removal(2));
}

#[test]
fn tree_migrates_directly_to_a_changed_spec() {
    let new = "[[attribute]]\nspelling = 'mark'\ndoc = 'New.'\nir.code = 70\n\
               [[attribute]]\nspelling = 'sized'\ndoc = 'New.'\nir = { kind = 'string', on = 'call' }\n\
               [[attribute]]\nspelling = 'plain'\ndoc = 'New.'\n\
               [[attribute]]\nspelling = 'tagged'\ndoc = 'New.'\nir.kind = 'none'\n";
    let (updated_tree, removed_tree) = (apply_release(1), apply_release(1));
    updated_tree.run_with_spec(&["apply", "--update", "--branch=attr/old", GENERATED_AT], new).assert_success();
    assert_files_equal(&sort_file_lines(updated_tree.read_files()), &sort_file_lines(apply_to_fresh_tree(new)));
    removed_tree.run_with_spec(&["remove", GENERATED_AT], new).assert_success();
    assert_files_equal(&removed_tree.read_files(), &Tree::new_modern().read_files());
    // The migration's commit has trailers, so a clone needs no flag.
    let cloned_tree = clone_repository(updated_tree, &[]);
    cloned_tree.run_with_spec(&UPDATE_ARGS, new.replace("New.", "Newer.")).assert_success();
}

#[test]
fn edit_after_the_generated_at_commit_is_preserved() {
    let signature = "handleSizedAttr(Sema &S, Decl *D, const ParsedAttr &AL) {\n";
    let edited_text = format!("{signature}  myCheck(D);\n");
    let tree = apply_release(1);
    tree.replace_in_file(SEMA_DECL_ATTR, signature, &edited_text);
    tree.commit_all("Mine");
    tree.run_with_spec(&[&UPDATE_ARGS[..], &["--generated-at=HEAD~"]].concat(), read_fixture(1, "toml"))
        .assert_success();
    tree.assert_file_contains(SEMA_DECL_ATTR, &edited_text);
    tree.assert_file_contains(SEMA_DECL_ATTR, "S.mergeSizedAttr(");
}

#[test]
fn rules_with_former_key_load_and_retired_site_deletes_its_entries() {
    let tree = Tree::new_repository();
    let write_rule = |keys: &str| {
        let rule = "file = ['clang/lib/Sema/SemaDeclAttr.cpp']\n[[site]]\nid = 'own_counter'\n\
                    entry = 'static int (?<key>\\w+)Count;'\nplace = 'end'\nformer = 'former/handler.cpp'\n";
        write_file(&tree.get_home_path("rules/own.toml"), format!("{rule}{keys}"));
    };
    let update_args = [&UPDATE_ARGS[..], &["--anchors=../rules"]].concat();
    write_rule("when = 'true'\ntext = 'static int ${name}Count;'");
    tree.run_with_spec(&update_args, build_mark_spec(""))
        .assert_success()
        .assert_stderr_contains("`former` has no effect");
    tree.assert_file_contains(SEMA_DECL_ATTR, "static int MarkCount;");
    write_rule("");
    tree.run_with_spec(&update_args, build_mark_spec("")).assert_success();
    assert_files_equal(&tree.read_files(), &apply_to_fresh_tree(&build_mark_spec("")));
}
