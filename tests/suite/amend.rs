//! Tests of `[[amend]]` and of user-supplied documentation text.

use crate::support::*;

fn build_amend_spec(keys: &str) -> String {
    format!("[[amend]]\n{keys}\n")
}

#[test]
fn shared_doc_record_is_not_rewritten_for_one_attribute() {
    let tree = Tree::new_modern();
    tree.assert_spec_rejected(&build_amend_spec("name = 'noinline'\ndoc = 'New.'"))
        .assert_stderr_contains("also documents AlwaysInline");
    tree.assert_spec_rejected(&build_amend_spec("name = 'Hot'\ndoc = 'New.'\ndoc_name = 'InliningDocs'"))
        .assert_stderr_contains("also documents");
    tree.apply_spec(&build_amend_spec("name = 'noinline'\ndoc = 'New.'\ndoc_name = 'NoInlineDocs'"));
    tree.assert_file_contains(DOCS_TD, "Two attributes share this text.");
    tree.assert_file_contains(ATTR_TD, "[NoInlineDocs]");
}

#[test]
fn shared_doc_record_is_rewritten_if_all_its_attributes_are_amended() {
    let tree = Tree::new_modern();
    tree.apply_spec(
        &["NoInline", "AlwaysInline"].map(|name| build_amend_spec(&format!("name = '{name}'\ndoc = 'New.'"))).concat(),
    );
    tree.assert_file_contains(DOCS_TD, "let Heading = \"always_inline, noinline\";\n  let Content = [{\nNew.\n  }];");
}

#[test]
fn amending_only_the_heading_preserves_the_content() {
    let tree = Tree::new_modern();
    tree.apply_spec(&build_amend_spec("name = 'Cold'\nheading = 'A \"cold\" $1 one'"));
    tree.assert_file_contains(DOCS_TD, "  let Heading = \"A \\\"cold\\\" $1 one\";\n  let Content = [{\nIt's seldom");
    tree.apply_spec(&build_amend_spec("name = 'Cold'\nheading = 'Other'"));
    tree.assert_file_contains(DOCS_TD, "DocCatFunction;\n  let Heading = \"Other\";\n  let Content");
    tree.assert_spec_rejected(&build_amend_spec("name = 'Hot'\nheading = 'Hot'"))
        .assert_stderr_contains("needs documentation text");
}

#[test]
fn an_exclusion_is_added_unless_the_tree_has_it() {
    let tree = Tree::new_modern();
    let spec = build_amend_spec("name = 'Cold'\nexcludes = ['Hot', 'Naked']");
    tree.apply_spec(&spec);
    tree.apply_spec(&spec).assert_stderr_contains("Nothing to do");
    assert!(tree.read_file(ATTR_TD).ends_with("#endif\n\ndef : MutualExclusions<[Cold, Naked]>;\n"));
    Tree::new("hand-listed").assert_spec_rejected(&spec).assert_stderr_contains("too old");
}

#[test]
fn remove_does_not_revert_an_amendment() {
    let tree = Tree::new_modern();
    tree.run_with_fixtures(&["apply", "--no-commit"], &["hot-cold-docs"]).assert_success();
    let amended = tree.read_files();
    tree.run_with_fixtures(&["remove", "--no-commit"], &["hot-cold-docs"])
        .assert_success()
        .assert_stderr_contains("git revert");
    assert_files_equal(&tree.read_files(), &amended);
}

#[test]
fn doc_text_cannot_terminate_its_code_block() {
    let tree = Tree::new_modern();
    let spec = "[[attribute]]\nspelling = 'mark'\ndoc = 'Use `a[{\"x\"}]`; ${ name } {% raw %}'";
    tree.apply_spec(spec);
    tree.assert_file_contains(DOCS_TD, "let Content =\n    \"Use ``a[{\\\"x\\\"}]``; ${ name } {% raw %}\\n\";");
    tree.apply_spec(spec).assert_stderr_contains("Nothing to do");
}

#[test]
fn doc_rst_is_used_only_in_rst_docs() {
    let spec = build_mark_spec("doc_rst = 'See :ref:`this`.'");
    let (old, new) = (Tree::new_modern(), Tree::new("markdown"));
    old.apply_spec(&spec);
    old.assert_file_contains(DOCS_TD, "[{\nSee :ref:`this`.\n");
    old.assert_file_contains("llvm/docs/LangRef.rst", "``mark``\n    See :ref:`this`.\n");
    new.apply_spec(&spec);
    new.assert_file_contains(DOCS_TD, "[{\nMarks.\n");
}

#[test]
fn targets_spellings_and_subjects_are_added_once() {
    let tree = Tree::new_modern();
    let spec = build_amend_spec(
        "name = 'SavesAll'\ntargets = ['X86', 'ppc64le']\nsubjects = ['Function', 'Var']\n\
         aliases = ['saves_all']\nsyntax = ['declspec']",
    );
    tree.apply_spec(&spec);
    for expected in [
        "TargetArch<!listconcat(TargetX86.Arches, [\"ppc64le\"])>> {",
        "SubjectList<[Function, Var], ErrorDiag>;",
        "CXX11<\"gnu\", \"saves_all\">,",
        "Declspec<\"no_caller_saved_registers\">,",
        "Declspec<\"saves_all\">];",
    ] {
        tree.assert_file_contains(ATTR_TD, expected);
    }
    let output = tree.run_with_spec(&["apply", "--no-commit"], &spec);
    output.assert_success().assert_stderr_contains("Nothing to do");
    tree.apply_spec(&build_amend_spec("name = 'saves_all'\ntargets = ['ARM']"));
    tree.assert_file_contains(ATTR_TD, "[\"ppc64le\"]), [\"arm\", \"thumb\"])>> {");
}

#[test]
fn adding_an_alias_adds_the_required_doc_heading() {
    let tree = Tree::new_modern();
    tree.apply_spec(&build_amend_spec("name = 'cold'\naliases = ['seldom']"));
    tree.assert_file_contains(DOCS_TD, "let Heading = \"cold, seldom\";");
}

#[test]
fn target_lists_are_concatenated_compatibly_with_old_tablegen() {
    let tree = Tree::new_modern();
    let parser_source = "if (VarInit *First = dyn_cast<VarInit>(InitList[0])) {}\n";
    tree.write_file("llvm/lib/TableGen/TGParser.cpp", parser_source);
    tree.apply_spec(
        &(build_mark_spec("targets = ['ARM', 'RISCV']")
            + "\n"
            + &build_amend_spec("name = 'SavesAll'\ntargets = ['ppc64le']")),
    );
    tree.assert_file_contains(ATTR_TD, "!listconcat([]<string>, TargetARM.Arches,");
    tree.assert_file_contains(ATTR_TD, "!listconcat([]<string>, TargetX86.Arches,");
}
