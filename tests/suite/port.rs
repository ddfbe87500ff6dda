//! Tests of `port`. The branch `main` is the old release, and the tag `next` the new one.

use crate::support::*;

const CG_CALL: &str = "clang/lib/CodeGen/CGCall.cpp";
const TRIPLE_HEADER: &str = "llvm/include/llvm/TargetParser/Triple.h";
const SIZED_SPEC: &str =
    "[[attribute]]\nspelling = 'sized'\ndoc = 'Has a size.'\nargs = [{ name = 'Size', type = 'unsigned' }]\n";
const NEW_BRANCH: &str = "work-on-next";

/// The new release inserts code at the positions of generated entries, so that a rebase conflicts.
fn create_releases() -> Tree {
    let tree = Tree::new_repository();
    tree.run_git(&["tag", "llvmorg-1"]);
    tree.run_git(&["switch", "--detach"]);
    tree.write_file(ATTR_TD, tree.read_file(ATTR_TD) + "\ndef Newer : InheritableAttr {\n}\n");
    tree.replace_in_file(SEMA_DECL_ATTR, "/// Hands", "static void handleNewer() {}\n\n/// Hands");
    tree.replace_in_file(CODEGEN_MODULE, "checkAliases() {}", "checkAliases() { clear(); }");
    tree.commit_all("The next release");
    tree.run_git(&["tag", "next"]);
    tree.run_git(&["switch", "--create", "work", "main"]);
    tree
}

impl Tree {
    fn commit_spec(&self, spec: &str) {
        self.run_with_spec(&["apply", "--update", "--branch", "work"], spec).assert_success();
    }

    fn commit_edit(&self, path: &str, original: &str, replacement: &str, subject: &str) {
        self.replace_in_file(path, original, replacement);
        self.run_git(&[
            "commit",
            "--all",
            "--author=A User <user@example.com>",
            "--date=2020-02-02T00:00:00Z",
            "-m",
            subject,
        ]);
    }

    fn run_port(&self, options: &[&str], spec: &str) -> CommandOutput {
        self.run_with_spec(&[&["port", "--onto", "next"], options].concat(), spec)
    }

    fn list_new_subjects(&self) -> Vec<String> {
        self.run_git(&["log", "--reverse", "--format=%s", "next.."]).lines().map(String::from).collect()
    }
}

#[test]
fn generated_commits_alone_give_the_same_tree_as_apply() {
    let (tree, expected_tree) = (create_releases(), create_releases());
    let spec = SIZED_SPEC.to_owned() + &std::fs::read_to_string(get_spec_path("options")).unwrap();
    tree.commit_spec(&SIZED_SPEC.replace("'unsigned'", "'string'"));
    tree.commit_spec(&spec);
    let old_head = tree.run_git(&["rev-parse", "work"]);
    tree.run_port(&[], &spec).assert_success();
    expected_tree.run_git(&["switch", "--detach", "next"]);
    expected_tree.apply_spec(&spec);
    assert_files_equal(&tree.read_files(), &expected_tree.read_files());
    assert_eq!(tree.run_git(&["rev-parse", "work"]), old_head);
    assert_eq!(tree.run_git(&["branch", "--show-current"]).trim(), NEW_BRANCH);
    assert_eq!(tree.list_new_subjects().len(), 1);
}

#[test]
fn type_attributes_move_with_the_users_edits() {
    let (tree, spec) = (create_releases(), std::fs::read_to_string(get_spec_path("types")).unwrap());
    tree.commit_spec(&spec);
    tree.commit_edit(
        "llvm/lib/CodeGen/MachineFunction.cpp",
        "Triple::x86_64}",
        "Triple::x86_64, Triple::lanai}",
        "Add Lanai",
    );
    tree.run_port(&[], &spec).assert_success();
    assert_eq!(tree.list_new_subjects(), ["[Clang][IR] Add the vm_call calling convention", "Add Lanai"]);
    tree.assert_file_contains("llvm/lib/CodeGen/MachineFunction.cpp", "Triple::lanai}");
    tree.assert_file_contains(ATTR_TD, "def Newer");
}

#[test]
fn hand_written_convention_is_replaced_by_its_spec() {
    let (tree, expected_tree) = (create_releases(), create_releases());
    crate::types::write_convention_by_hand(&tree);
    tree.commit_all("Add lean_call");
    let spec = tree.run_import(&["--since", "main"]).spec;
    tree.run_port(&[], &spec).assert_success();
    expected_tree.run_git(&["switch", "--detach", "next"]);
    expected_tree.apply_spec(&spec);
    // The target's own list is the user's code, and is replayed.
    let (mut files, target_header) = (tree.read_files(), "clang/lib/Basic/Targets/X86.h");
    assert!(files.remove(target_header).is_some());
    assert_files_equal(&files, &expected_tree.read_files());
}

#[test]
fn own_commits_keep_their_order_authors_and_edits() {
    let (tree, spec) = (create_releases(), SIZED_SPEC.to_owned() + &build_mark_spec(""));
    tree.commit_spec(SIZED_SPEC);
    tree.commit_edit(
        SEMA_DECL_ATTR,
        "  SizedAttr A(",
        "  if (Size % 2)\n    return;\n  SizedAttr A(",
        "Reject odd sizes\n\n# Why",
    );
    tree.commit_spec(&spec);
    tree.commit_edit(CODEGEN_MODULE, "clear() {}", "clear() { /* mine */ }", "Clear more");
    tree.commit_edit(SEMA_DECL_ATTR, "Size % 2", "Size % 4", "Reject more sizes");
    tree.commit_edit(DOCS_TD, "Marks.", "Marks well.", "Document the mark");
    let format_log = |range| tree.run_git(&["log", "--author=A User", "--format=%an %ae %ad %B", range]);
    tree.run_port(&[], &spec).assert_success();
    assert_eq!(format_log("next.."), format_log("main..work"));
    for (path, code) in [
        (SEMA_DECL_ATTR, "if (Size % 4)"),
        (SEMA_DECL_ATTR, "handleNewer"),
        (DOCS_TD, "Marks well."),
        (CODEGEN_MODULE, "/* mine */"),
    ] {
        tree.assert_file_contains(path, code);
    }
    assert_eq!(tree.run_git(&["show", "--format=", "--numstat"]).trim(), format!("1\t1\t{DOCS_TD}"));
    // The edits are still recognized as the user's.
    tree.run_with_spec(&["apply", "--update", "--no-commit"], spec.replace("'unsigned'", "'unsigned', max = 64"))
        .assert_success();
    tree.assert_file_contains(SEMA_DECL_ATTR, "if (Size % 4)");
}

#[test]
fn changes_amended_into_a_generated_commit_are_carried() {
    let tree = create_releases();
    tree.commit_spec(SIZED_SPEC);
    tree.replace_in_file(SEMA_DECL_ATTR, "  SizedAttr A(", "  if (Size % 2)\n    return;\n  SizedAttr A(");
    tree.write_file("NOTES", "Mine.\n");
    tree.run_git(&["add", "--all"]);
    tree.run_git(&["commit", "--amend", "--no-edit"]);
    tree.run_port(&[], SIZED_SPEC).assert_success();
    tree.assert_file_contains(SEMA_DECL_ATTR, "if (Size % 2)");
    tree.assert_file_contains("NOTES", "Mine.");
}

#[test]
fn commit_that_a_spec_needs_is_replayed_before_it() {
    let (tree, spec) = (create_releases(), build_mark_spec("targets = ['acme']"));
    tree.commit_edit(TRIPLE_HEADER, "lanai,", "lanai,\n    acme,", "Add the target");
    tree.commit_spec(&spec);
    tree.commit_edit(CG_CALL, "#include", "// Mine.\n#include", "Comment");
    tree.run_port(&[], &spec).assert_success();
    let subjects = tree.list_new_subjects();
    assert!(subjects.len() == 3 && subjects[0] == "Add the target" && subjects[2] == "Comment", "{subjects:?}");
}

#[test]
fn commits_of_a_removed_attribute_are_left_out_unless_they_have_own_changes() {
    for own_path in [None, Some("NOTES"), Some(CG_CALL)] {
        let tree = create_releases();
        tree.commit_spec(&build_mark_spec("args = [{ name = 'Count', type = 'unsigned' }]"));
        if let Some(path) = own_path {
            let text = std::fs::read_to_string(tree.root.join(path)).unwrap_or_default();
            tree.write_file(path, text + "// Mine.\n");
            tree.run_git(&["add", "--all"]);
            tree.run_git(&["commit", "--amend", "--no-edit"]);
        }
        tree.commit_spec(SIZED_SPEC);
        tree.run_with_spec(&["remove", "--branch", "work"], build_mark_spec("")).assert_success();
        match own_path {
            Some(path) => {
                tree.assert_rejected_unchanged(|tree| tree.run_port(&[], SIZED_SPEC)).assert_stderr_contains(path)
            }
            None => {
                tree.run_port(&[], SIZED_SPEC).assert_success().assert_stderr_contains("removed Mark, which HEAD lacks")
            }
        };
        assert!(!tree.read_file(ATTR_TD).contains("def Mark"));
    }
}

fn create_conflicting_branch() -> Tree {
    let tree = create_releases();
    tree.commit_spec(SIZED_SPEC);
    tree.commit_edit(CODEGEN_MODULE, "checkAliases() {}", "checkAliases() { Release(); }", "Check more");
    tree.commit_edit(DOCS_TD, "Has a size.", "Has a size in bytes.", "Name the unit");
    tree
}

#[test]
fn conflict_stops_the_port_and_git_continues_it() {
    let tree = create_conflicting_branch();
    tree.run_port(&[], SIZED_SPEC).assert_status(1).assert_stderr_contains("git cherry-pick --continue");
    assert_eq!(tree.run_git(&["diff", "--name-only", "--diff-filter=U"]).trim(), CODEGEN_MODULE);
    tree.run_git(&["checkout", "--ours", CODEGEN_MODULE]);
    tree.replace_in_file(CODEGEN_MODULE, "{ clear(); }", "{ clear(); Release(); }");
    tree.run_git(&["add", CODEGEN_MODULE]);
    tree.run_git(&["-c", "core.editor=true", "cherry-pick", "--continue"]);
    assert_eq!(tree.list_new_subjects()[1..], ["Check more", "Name the unit"]);
    tree.assert_file_contains(DOCS_TD, "Has a size in bytes.");
}

#[test]
fn printed_command_aborts_the_port() {
    let tree = create_conflicting_branch();
    let (files, branches) = (tree.read_files(), tree.run_git(&["branch"]));
    let stderr = tree.run_port(&[], SIZED_SPEC).assert_status(1).stderr;
    let command = stderr.split("to abort, run `").nth(1).and_then(|text| text.split('`').next()).unwrap();
    CommandOutput::from_command(tree.build_command("sh").current_dir(&tree.root).args(["-c", command]))
        .assert_success();
    assert_files_equal(&tree.read_files(), &files);
    assert_eq!(tree.run_git(&["branch"]), branches);
}

#[test]
fn dry_run_lists_commits_and_conflicts_and_changes_nothing() {
    let tree = create_conflicting_branch();
    let state = tree.capture_state();
    tree.run_port(&["--dry-run"], SIZED_SPEC)
        .assert_success()
        .assert_stdout_contains(&format!(" Check more\n  1 conflict in {CODEGEN_MODULE}\npick "));
    assert_files_equal(&tree.capture_state(), &state);
}

#[test]
fn unsafe_port_is_rejected_and_changes_nothing() {
    let tree = create_releases();
    tree.commit_spec(SIZED_SPEC);
    let assert_rejected = |options: &[&str], spec: &str, message: &str| {
        tree.assert_rejected_unchanged(|tree| tree.run_port(options, spec)).assert_stderr_contains(message);
    };
    assert_rejected(&[], &build_mark_spec(""), "generated code for Sized, which the specs lack");
    assert_rejected(&["--branch", "main"], SIZED_SPEC, "the branch main exists");
    assert_rejected(&["--base", "missing"], SIZED_SPEC, "`missing`, which is not a commit");
    tree.replace_in_file(CG_CALL, "#include", "// Mine.\n#include");
    assert_rejected(&[], SIZED_SPEC, "uncommitted changes");
}

#[test]
fn ignored_file_that_the_new_release_tracks_is_not_overwritten() {
    let tree = create_releases();
    tree.run_git(&["switch", "--detach", "next"]);
    tree.write_file("NOTES", "Upstream's.\n");
    tree.commit_all("Add notes");
    tree.run_git(&["tag", "--force", "next"]);
    tree.run_git(&["switch", "work"]);
    tree.commit_spec(SIZED_SPEC);
    tree.write_file(".git/info/exclude", "NOTES\n");
    tree.write_file("NOTES", "Mine.\n");
    tree.assert_rejected_unchanged(|tree| tree.run_port(&[], SIZED_SPEC)).assert_stderr_contains("NOTES");
}

#[test]
fn attribute_that_the_base_already_has_is_applied_from_its_spec() {
    let tree = create_releases();
    let record = "\ndef Own : InheritableAttr {\n  let Spellings = [Clang<\"own\">];\n  let SimpleHandler = 1;\n}\n";
    tree.write_file(ATTR_TD, tree.read_file(ATTR_TD) + record);
    tree.commit_all("A vendor's release");
    tree.commit_edit(CG_CALL, "#include", "// Mine.\n#include", "Comment");
    tree.run_port(&["--base", "HEAD~"], &tree.run_import(&["own"]).spec).assert_success();
    assert_eq!(tree.list_new_subjects(), ["[Clang] Add the own attribute", "Comment"]);
}

#[test]
fn hand_written_code_that_a_spec_replaces_is_not_replayed() {
    let tree = create_releases();
    let record = "\ndef Own : InheritableAttr {\n  let Spellings = [Clang<\"own\">];\n  let Subjects = SubjectList<[Function], ErrorDiag>;\n}\n";
    tree.write_file(ATTR_TD, tree.read_file(ATTR_TD) + record);
    let handler = "// Handles `own`.\nstatic void handleOwn(Sema &S, Decl *D, const ParsedAttr &AL) {\n  \
                   D->addAttr(::new (S.Context) OwnAttr(S.Context, AL));\n}\n\n/// Hands";
    tree.replace_in_file(SEMA_DECL_ATTR, "/// Hands", handler);
    let case = "  case ParsedAttr::AT_Own:\n    handleOwn(S, D, AL);\n    break;\n  case ParsedAttr::AT_Hot:";
    tree.commit_edit(SEMA_DECL_ATTR, "  case ParsedAttr::AT_Hot:", case, "Add the attribute");
    tree.replace_in_file(CG_CALL, "#include", "// Mine.\n#include");
    let lowering = "    if (TargetDecl->hasAttr<OwnAttr>())\n      FuncAttrs.addAttribute(\"own\");\n    if (TargetDecl->hasAttr<Cold";
    tree.commit_edit(CG_CALL, "    if (TargetDecl->hasAttr<Cold", lowering, "Lower the attribute");
    let spec = tree.run_import(&["--since", "main"]).spec;
    tree.run_port(&[], &spec).assert_success();
    assert_eq!(tree.list_new_subjects()[1..], ["Lower the attribute"]);
    assert_eq!(tree.run_git(&["show", "--format=", "--numstat"]).trim(), format!("1\t0\t{CG_CALL}"));
}
