//! Tests of ownership proofs for generated entries, and of user edit detection.

use crate::support::*;
use crate::user_edits::{
    amend_commit, apply_to_fresh_tree, clone_repository, create_applied_repository, delete_ledger,
};

const UPDATE_ARGS: [&str; 3] = ["apply", "--update", "--no-commit"];
const APPLY_ARGS: [&str; 2] = ["apply", "--no-commit"];
const BACKEND_UTIL: &str = "clang/lib/CodeGen/BackendUtil.cpp";
const PASS_SOURCE: &str = "llvm/lib/Transforms/Utils/FirstPass.cpp";
const AMEND_SPEC: &str = "[[amend]]\nname = 'Cold'\ndoc = \"One.\\n\\nTwo.\\n\\nThree.\"\n";

fn apply_and_commit(spec: &str) -> Tree {
    let tree = Tree::new_repository();
    tree.run_with_spec(&["apply"], spec).assert_success();
    tree
}

fn format_passes(names: &[&str]) -> String {
    let entries = names.iter().map(|name| format!("[[pass]]\nname = '{name}'\n"));
    build_mark_spec("") + &entries.collect::<String>()
}

fn list_pipeline(tree: &Tree) -> Vec<String> {
    let text = tree.read_file(BACKEND_UTIL);
    let names = text.split("AddOnce<").skip(1).filter_map(|suffix| suffix.split_once("Pass>"));
    names.map(|(name, _)| name.into()).collect()
}

/// The digests are a stored format: the commits of every release must keep matching.
#[test]
fn trailers_have_a_fixed_format_and_are_appended_to_existing_trailers() {
    let tree = Tree::new_repository();
    let rule = "file = ['clang/lib/Sema/SemaDeclAttr.cpp']\n[[site]]\nid = 'counter'\nfor = 'amend'\nplace = 'end'\n\
                entry = 'int (?<key>\\w+)Count = .*'\nkey = 'amended'\nowns = '[amended]'\nwhen = 'true'\n\
                text = 'int ${amended}Count = f(\"a b\"); // A comment.'";
    write_file(&tree.get_home_path("rules/own.toml"), rule);
    let message = "Subject\n\nSigned-off-by: Test <test@example.invalid>";
    tree.run_with_spec(
        &["apply", "--anchors=../rules", "-m", message],
        "[[amend]]\nname = 'Hot'\nexcludes = ['Naked']",
    )
    .assert_success();
    assert_eq!(
        tree.run_git(&["log", "-1", "--format=%(trailers)"]),
        "Signed-off-by: Test <test@example.invalid>\nGenerated-by: llvm-attr\n\
         Generated-entry: amend Hot 05317d55d3a1 spec.toml\nGenerated-parts: 6f416c748398"
    );
}

#[test]
fn trailers_prove_ownership_in_any_clone() {
    let scenarios: [fn(Tree) -> Tree; 5] = [
        |tree| clone_repository(tree, &[]),
        |tree| clone_repository(tree, &["--depth=1"]),
        |tree| {
            tree.write_file("llvm/lib/Unrelated.cpp", "int Unrelated;\n");
            tree.run_git(&["add", "--all"]);
            amend_commit(&tree);
            clone_repository(tree, &[])
        },
        |tree| {
            tree.run_git(&["switch", "main"]);
            tree.write_file(SEMA_DECL_ATTR, "// Upstream moves on.\n".to_owned() + &tree.read_file(SEMA_DECL_ATTR));
            tree.commit_all("Upstream");
            tree.run_git(&["rebase", "main", "attr/mark"]);
            clone_repository(tree, &[])
        },
        |tree| {
            tree.run_with_spec(&["apply", "--update", "--split"], build_mark_spec("ir.inlining = 'never'"))
                .assert_success();
            tree.run_git(&["switch", "main"]);
            tree.run_git(&["merge", "--squash", "attr/mark"]);
            tree.run_git(&["commit", "--no-edit"]);
            clone_repository(tree, &[])
        },
    ];
    let new = build_mark_spec("ir.kind = 'string'").replace("Marks.", "Is new.");
    for build_history in scenarios {
        let tree =
            build_history(create_applied_repository("args = [{ name = 'Size', type = 'unsigned' }]\nir.kind = 'int'"));
        tree.run_with_spec(&UPDATE_ARGS, &new).assert_success();
        for path in [ATTR_TD, DOCS_TD, KINDS_TD, CODEGEN_MODULE] {
            assert_eq!(tree.read_file(path), apply_to_fresh_tree(&new)[path]);
        }
        assert!(!tree.read_file(SEMA_DECL_ATTR).contains("checkUnsignedArgument"));
    }
}

#[test]
fn an_amended_edit_is_kept_in_a_clone_and_blocks_only_its_own_attribute() {
    let build_second_spec = |doc| format!("[[attribute]]\nspelling = 'second'\ndoc = '{doc}'\n");
    let tree = apply_and_commit(&(build_mark_spec("") + &build_second_spec("Old.")));
    tree.replace_in_file(DOCS_TD, "\nMarks.\n", "\nMarks.\nI add this.\n");
    tree.replace_in_file(ATTR_TD, "[Clang<\"mark\">]", "[Clang<\"mark\">, Clang<\"mine\">]");
    amend_commit(&tree);
    let tree = clone_repository(tree, &[]);
    let changed_spec = build_mark_spec("").replace("Marks.", "Is new.") + &build_second_spec("Old.");
    tree.assert_rejected_unchanged(|tree| tree.run_with_spec(&UPDATE_ARGS, &changed_spec))
        .assert_stderr_contains("-I add this.")
        .assert_stderr_contains("--generated-at REV");
    tree.run_with_spec(&UPDATE_ARGS, build_mark_spec("") + &build_second_spec("New."))
        .assert_success()
        .assert_stderr_contains("Your edits are kept");
    tree.run_with_spec(&UPDATE_ARGS, &changed_spec).assert_success();
    tree.assert_file_contains(DOCS_TD, "\nIs new.\nI add this.\n");
    tree.assert_file_contains(ATTR_TD, "Clang<\"mine\">");
}

#[test]
fn deleted_line_is_not_restored() {
    let build_spec = |section| build_mark_spec(&format!("code.function = \"first(F);\\nF->setSection({section});\""));
    let tree = apply_and_commit(&build_spec(1));
    tree.replace_in_file(CODEGEN_MODULE, "F->setSection(1);", "");
    tree.run_with_spec(&UPDATE_ARGS, build_spec(1)).assert_success().assert_stderr_contains("Nothing to do");
    tree.assert_rejected_unchanged(|tree| tree.run_with_spec(&UPDATE_ARGS, build_spec(2)))
        .assert_stderr_contains("your edit")
        .assert_stderr_contains("F->setSection(2);");
}

#[test]
fn a_deleted_entry_stays_deleted_until_force_restores_it() {
    for has_ledger in [true, false] {
        let tree = create_applied_repository("");
        tree.run_git(&["rm", "llvm/test/Bitcode/attr-mark.ll"]);
        tree.run_git(&["checkout", "main", "--", BITCODE_READER]);
        tree.commit_all("Mine");
        if !has_ledger {
            delete_ledger(&tree);
        }
        let changed_spec = build_mark_spec("").replace("Marks.", "Is new.");
        tree.run_with_spec(&UPDATE_ARGS, &changed_spec)
            .assert_success()
            .assert_stderr_contains("`bitcode_reader`")
            .assert_stderr_contains("stays deleted");
        assert!(!tree.read_file(BITCODE_READER).contains("MARK"));
        assert!(!tree.root.join("llvm/test/Bitcode/attr-mark.ll").exists());
        tree.run_with_spec(&[&UPDATE_ARGS[..], &["--force"]].concat(), &changed_spec).assert_success();
        assert_files_equal(&tree.read_files(), &apply_to_fresh_tree(&changed_spec));
    }
}

#[test]
fn git_restore_and_partial_split_are_not_user_deletions() {
    let spec = format_passes(&["first"]);
    let restored_tree = Tree::new_repository();
    restored_tree.apply_spec(&spec);
    restored_tree.run_git(&["restore", "."]);
    restored_tree.apply_spec(&spec);
    assert_files_equal(&restored_tree.read_files(), &apply_to_fresh_tree(&spec));
    let split_tree = Tree::new_repository();
    split_tree.run_with_spec(&["apply", "--split"], build_mark_spec("")).assert_success();
    split_tree.run_git(&["reset", "--hard", "HEAD~"]);
    split_tree.apply_spec(&build_mark_spec(""));
    assert_files_equal(&split_tree.read_files(), &apply_to_fresh_tree(&build_mark_spec("")));
}

#[test]
fn reverting_an_update_by_hand_is_a_user_edit() {
    let tree = create_applied_repository("");
    let extended_spec = build_mark_spec("").replace("Marks.", "Marks.\\n\\nMore.");
    tree.run_with_spec(&["apply", "--update"], &extended_spec).assert_success();
    tree.replace_in_file(DOCS_TD, "\n\nMore.", "");
    tree.run_with_spec(&UPDATE_ARGS, &extended_spec).assert_success().assert_stderr_contains("Nothing to do");
}

#[test]
fn white_space_in_a_literal_is_updated_and_kept() {
    let tree = Tree::new_repository();
    let spec = format_passes(&["first"]) + "source = 'first.cpp'";
    let write_source = |literal| write_file(&tree.get_home_path("first.cpp"), format!("auto Text = \"{literal}\";\n"));
    write_source(" has ");
    tree.apply_spec(&spec);
    write_source("has");
    tree.run_with_spec(&UPDATE_ARGS, &spec).assert_success();
    tree.replace_in_file(PASS_SOURCE, "\"has\"", "\"has \"");
    tree.assert_rejected_unchanged(|tree| tree.run_with_spec(&["remove", "--no-commit"], &spec))
        .assert_stderr_contains("your edit");
}

#[test]
fn the_order_of_passes_follows_the_spec_unless_only_the_user_changed_it() {
    for has_ledger in [true, false] {
        let tree = apply_and_commit(&format_passes(&["first", "second", "third"]));
        let tree = if has_ledger { tree } else { clone_repository(tree, &[]) };
        let reordered_spec = format_passes(&["third", "fourth", "first", "second"]);
        tree.assert_spec_rejected(&reordered_spec).assert_stderr_contains("a different order");
        tree.run_with_spec(&["apply", "--update"], &reordered_spec).assert_success();
        assert_eq!(list_pipeline(&tree), ["Third", "Fourth", "First", "Second"]);
        let swapped_text = tree
            .read_file(BACKEND_UTIL)
            .replace("<Third", "<Swap")
            .replace("<First", "<Third")
            .replace("<Swap", "<First");
        tree.write_file(BACKEND_UTIL, swapped_text);
        if !has_ledger {
            delete_ledger(&tree);
        }
        tree.run_with_spec(&UPDATE_ARGS, &reordered_spec).assert_success().assert_stderr_contains("your order is kept");
        assert_eq!(list_pipeline(&tree), ["First", "Fourth", "Third", "Second"]);
    }
}

#[test]
fn a_pass_belongs_to_one_spec() {
    let other_spec = format_passes(&["first"]).replace("\"mark\"", "'other'");
    for has_ledger in [true, false] {
        let tree = apply_and_commit(&format_passes(&["first"]));
        let tree = if has_ledger { tree } else { clone_repository(tree, &[]) };
        // The file has the same name as the first spec.
        write_file(&tree.get_home_path("other/spec.toml"), &other_spec);
        for command in [&UPDATE_ARGS[..], &["remove", "--no-commit"]] {
            tree.assert_rejected_unchanged(|tree| tree.run_tool(&[command, &["../other/spec.toml"]].concat()))
                .assert_stderr_contains("from another spec");
        }
        let moved_spec = format_passes(&["first"]).replace("Marks.\"", "Marks.\"\nir.kind = 'string'");
        write_file(&tree.get_home_path("moved.toml"), moved_spec);
        tree.run_tool(&[&UPDATE_ARGS[..], &["../moved.toml"]].concat()).assert_success();
    }
}

#[test]
fn renamed_pass_is_reported_until_removed() {
    let tree = clone_repository(apply_and_commit(&format_passes(&["first"])), &[]);
    for _ in 0..2 {
        tree.run_with_spec(&UPDATE_ARGS, format_passes(&["second"]))
            .assert_success()
            .assert_stderr_contains("FirstPass is no longer in the specs");
    }
    write_file(&tree.get_home_path("old.toml"), "[[pass]]\nname = 'first'");
    tree.run_tool(&["remove", "--no-commit", "../old.toml"]).assert_success();
    assert_files_equal(&tree.read_files(), &apply_to_fresh_tree(&format_passes(&["second"])));
}

#[test]
fn renamed_subset_is_removed_in_a_clone() {
    let build_spec = |name| {
        build_mark_spec(&format!(
            "subjects = ['{name}']\nsubset = [{{ name = '{name}', base = 'Var', condition = 'f(S)', label = 'some' }}]"
        ))
    };
    let tree = clone_repository(apply_and_commit(&build_spec("Odd")), &[]);
    tree.run_with_spec(&UPDATE_ARGS, build_spec("Even")).assert_success();
    assert_files_equal(&tree.read_files(), &apply_to_fresh_tree(&build_spec("Even")));
}

#[test]
fn an_amendment_is_merged_three_ways() {
    let scenarios: [fn(Tree) -> Tree; 2] = [
        |tree| tree,
        |tree| {
            tree.commit_all("Mine");
            clone_repository(tree, &[])
        },
    ];
    for build_history in scenarios {
        let tree = apply_and_commit(AMEND_SPEC);
        tree.replace_in_file(DOCS_TD, "Three.\n", "Three, I think.\nMine.\n");
        let tree = build_history(tree);
        tree.assert_spec_rejected(&AMEND_SPEC.replace("\\n\\nThree.", "").replace("Two.", "Four."))
            .assert_stderr_contains("cannot be kept");
        tree.apply_spec(&AMEND_SPEC.replace("One.", "Zero.")).assert_stderr_contains("Your edits are kept");
        tree.assert_file_contains(DOCS_TD, "Zero.\n\nTwo.\n\nThree, I think.\nMine.\n");
    }
}

#[test]
fn amendment_without_ownership_proof_deletes_no_user_line() {
    let edited_tree = Tree::new_repository();
    edited_tree.replace_in_file(DOCS_TD, "It's seldom", "Mine. It's seldom");
    let non_git_tree = Tree::new_modern();
    non_git_tree.apply_spec(AMEND_SPEC);
    non_git_tree.replace_in_file(DOCS_TD, "Three.\n", "Three.\nMine.\n");
    std::fs::remove_dir_all(non_git_tree.get_home_path(".local")).unwrap();
    for tree in [edited_tree, non_git_tree] {
        tree.assert_rejected_unchanged(|tree| tree.run_with_spec(&APPLY_ARGS, AMEND_SPEC))
            .assert_stderr_contains("-Mine.");
        tree.run_with_spec(&[&UPDATE_ARGS[..], &["--force"]].concat(), AMEND_SPEC).assert_success();
        assert_files_equal(&tree.read_files(), &apply_to_fresh_tree(AMEND_SPEC));
    }
}

#[test]
fn a_reverted_amendment_is_applied_again() {
    for has_ledger in [true, false] {
        let tree = apply_and_commit(AMEND_SPEC);
        tree.run_git(&["revert", "--no-edit", "HEAD"]);
        let tree = if has_ledger { tree } else { clone_repository(tree, &[]) };
        tree.apply_spec(AMEND_SPEC);
        assert_files_equal(&tree.read_files(), &apply_to_fresh_tree(AMEND_SPEC));
    }
}

#[test]
fn unclosed_block_does_not_cause_a_second_record() {
    let spec =
        build_mark_spec("args = [{ name = 'Size', type = 'int' }]") + "\n[[attribute]]\nspelling = 'second'\ndoc = 'x'";
    let tree = Tree::new_modern();
    tree.apply_spec(&spec);
    tree.replace_in_file(ATTR_TD, "  }];\n  let Documentation = [MarkDocs];", "  let Documentation = [MarkDocs];");
    tree.assert_spec_rejected(&spec).assert_stderr_contains("the record Mark inside a comment or an unclosed block");
}
