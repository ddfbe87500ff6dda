//! Tests of `[[option]]`, `pragma` and `keyword` on the miniature trees.

use crate::support::*;

const COMPILER_INVOCATION: &str = "clang/lib/Frontend/CompilerInvocation.cpp";
const DRIVER_JOB: &str = "clang/lib/Driver/ToolChains/Clang.cpp";
const PRAGMAS_HEADER: &str = "clang/include/clang/Lex/AttributePragmas.h";

fn build_option_spec(keys: &str) -> String {
    format!("[[option]]\ndoc = 'Is an option.'\n{keys}\n")
}

fn read_dialect_spec() -> String {
    std::fs::read_to_string(get_spec_path("options")).unwrap()
}

#[test]
fn apply_is_idempotent_and_remove_restores_the_tree() {
    let tree = Tree::new_modern();
    let original_files = tree.read_files();
    tree.apply_spec(&read_dialect_spec());
    tree.apply_spec(&read_dialect_spec()).assert_stderr_contains("Nothing to do");
    tree.run_tool(&["audit"]).assert_success();
    tree.run_with_spec(&["remove", "--no-commit"], read_dialect_spec()).assert_success();
    assert_restored(&tree.read_files(), &original_files);
}

#[test]
fn update_gives_the_same_tree_as_a_new_apply() {
    let versions = [
        build_option_spec("name = 'Pace'\nflag = 'pace'")
            + &build_mark_spec("pragma = 'acme mark'\nkeyword = '__mark'"),
        build_option_spec("name = 'Pace'\nflag = 'speed'\ntype = 'enum'\nvalues = ['low', 'high']\nmacro = 'SPEED'")
            + &build_mark_spec("pragma = 'other mark'\npragma_scope = 'enclosing'\nkeyword = '__marked'"),
        build_option_spec("name = 'Pace'\nflag = 'pace'\ntype = 'unsigned'") + &build_mark_spec(""),
    ];
    let tree = Tree::new_modern();
    for spec in versions.iter().chain([&versions[0]]) {
        tree.run_with_spec(&["apply", "--update", "--no-commit"], spec).assert_success();
        let new_tree = Tree::new_modern();
        new_tree.apply_spec(spec);
        assert_files_equal(&tree.read_files(), &new_tree.read_files());
    }
}

#[test]
fn shared_pragma_code_stays_until_the_last_pragma_is_removed() {
    let tree = Tree::new_modern();
    let specs = ["first", "second"]
        .map(|word| format!("[[attribute]]\nspelling = '{word}'\ndoc = 'Marks.'\npragma = 'acme {word}'"));
    specs.iter().for_each(|spec| drop(tree.apply_spec(spec)));
    tree.run_with_spec(&["remove", "--no-commit"], &specs[0]).assert_success();
    tree.assert_file_contains(PRAGMAS_HEADER, "\"second\"");
    tree.run_with_spec(&["remove", "--no-commit"], &specs[1]).assert_success();
    assert!(!tree.root.join(PRAGMAS_HEADER).exists());
}

#[test]
fn contradictory_keys_are_rejected_at_the_key() {
    let second_attribute = "[[attribute]]\nspelling = 'second'\ndoc = 'Marks.'\n";
    for (spec, key) in [
        (build_option_spec("flag = 'bare'\nmin = 1"), "min"),
        (build_option_spec("flag = 'bare'\ntype = 'unsigned'\nmax = 3\ndefault = 4"), "default"),
        (build_option_spec("flag = 'bare'\ntype = 'enum'\nvalues = ['a', 'b']\ndefault = 'c'"), "default"),
        (build_option_spec("flag = 'bare'\ntype = 'enum'\nvalues = ['a', 'a']"), "values"),
        (build_option_spec("flag = 'bare'\nmacro = 'SAME'") + &build_mark_spec("keyword = 'SAME'"), "SAME"),
        (build_mark_spec("pragma_scope = 'enclosing'"), "pragma_scope"),
        (build_mark_spec("pragma = 'acme mark'\npragma_scope = 'enclosing'\nsubjects = ['Var']"), "pragma_scope"),
        (build_mark_spec("pragma = 'acme mark'") + second_attribute + "pragma = 'ACME Mark'", "pragma"),
        (build_mark_spec("keyword = '__mark'") + second_attribute + "keyword = '__mark'", "keyword"),
        (build_mark_spec("implies = ['Second', 'Cold']") + second_attribute + "excludes = ['Cold']", "implies"),
    ] {
        Tree::new_modern().assert_spec_rejected(&spec).assert_stderr_contains(key);
    }
}

#[test]
fn attribute_on_functions_and_loops_needs_no_statement_subjects() {
    let tree = Tree::new("hand-listed");
    tree.apply_spec(read_dialect_spec().split("[[pass]]").next().unwrap());
    tree.assert_file_contains(ATTR_TD, "SubjectList<[Function], ErrorDiag, \"functions");
    tree.assert_file_contains(SEMA_DECL_ATTR, "if (!isa<ForStmt>(St) && ");
}

#[test]
fn audit_finds_a_half_wired_option() {
    for (path, code) in [
        (DRIVER_JOB, "options::OPT_foption_Bare"),
        (COMPILER_INVOCATION, "OPT_foption_Bare, OPT_fno"),
        (CODEGEN_MODULE, "LangOpts.Bare"),
    ] {
        let tree = Tree::new_modern();
        tree.apply_spec(&build_option_spec("flag = 'bare'"));
        tree.replace_in_file(path, code, "Other");
        tree.run_tool(&["audit"]).assert_status(1).assert_stdout_contains(path);
    }
}

#[test]
fn generated_dialect_imports_as_an_equivalent_spec() {
    let tree = Tree::new_repository();
    tree.apply_spec(&read_dialect_spec());
    let output = tree.run_tool(&["import", "--since", "HEAD", "-o", "../imported.toml"]).assert_success();
    assert!(!tree.read_file("../imported.toml").contains("# Differs"), "{}", output.stderr);
    let new_tree = Tree::new_modern();
    new_tree.run_tool(&["apply", "--no-commit", tree.root.join("../imported.toml").to_str().unwrap()]).assert_success();
    assert_files_equal(&new_tree.read_files(), &tree.read_files());
}
