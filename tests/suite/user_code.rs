//! Tests of `[attribute.code]` and `[[attribute.diagnostic]]`.

use crate::support::*;

const DIAGNOSTICS_TD: &str = "clang/include/clang/Basic/DiagnosticSemaKinds.td";
const UPDATE_ARGS: [&str; 3] = ["apply", "--no-commit", "--update"];

fn build_spec_with_code(key: &str, code: &str) -> String {
    build_mark_spec(&format!("[attribute.code]\n{key} = {}", serde_json::to_string(code).unwrap()))
}

#[test]
fn user_code_is_inserted_verbatim() {
    let long_call = format!("f({});", "argument, ".repeat(12));
    for (code, expected) in [
        ("    if (a)\n      b(\"${ x } {% y %}\");\n", "  if (a)\n    b(\"${ x } {% y %}\");"),
        (&long_call, &format!("  {long_call}")),
        ("#ifdef A\na();\n#endif", "#ifdef A\n  a();\n#endif"),
        (" a(R\"(one  \n two {)\");", " a(R\"(one  \n two {)\");"),
    ] {
        let tree = Tree::new_modern();
        let (original, spec) = (tree.read_files(), build_spec_with_code("check", code));
        tree.apply_spec(&spec);
        tree.assert_file_contains(SEMA_DECL_ATTR, &format!("Loc) {{\n{expected}\n  return true;\n}}"));
        tree.run_with_spec(&UPDATE_ARGS, &spec).assert_success().assert_stderr_contains("Nothing to do");
        tree.run_with_spec(&["remove", "--no-commit"], &spec).assert_success();
        assert_files_equal(&tree.read_files(), &original);
    }
}

#[test]
fn check_function_is_inserted_before_an_existing_handler() {
    let tree = Tree::new_modern();
    tree.apply_spec(&build_mark_spec("handler = 'explicit'"));
    tree.run_with_spec(&UPDATE_ARGS, build_spec_with_code("check", "mine();")).assert_success();
    let text = tree.read_file(SEMA_DECL_ATTR);
    assert!(text.find("bool checkMarkAttr").unwrap() < text.find("void handleMarkAttr").unwrap());
}

#[test]
fn diagnostic_is_removed_with_its_entry_and_upstream_diagnostic_is_kept() {
    let build_diagnostic_spec =
        |name| build_mark_spec(&format!("diagnostic = [{{ name = '{name}', text = 'is mine' }}]"));
    let tree = Tree::new_repository();
    let original = tree.read_file(DIAGNOSTICS_TD);
    tree.apply_spec(&build_diagnostic_spec("err_mine"));
    tree.write_file("clang/lib/Mine.cpp", "auto Id = diag::err_mine;\n");
    tree.assert_rejected_unchanged(|tree| tree.run_with_spec(&UPDATE_ARGS, build_mark_spec("")))
        .assert_stderr_contains("Mine.cpp:1");
    tree.write_file("clang/lib/Mine.cpp", "");
    tree.run_with_spec(&UPDATE_ARGS, build_spec_with_code("check", "mine(diag::err_theirs);")).assert_success();
    assert_eq!(tree.read_file(DIAGNOSTICS_TD), original);

    let force_args = [&UPDATE_ARGS[..], &["--force"]].concat();
    tree.assert_rejected_unchanged(|tree| tree.run_with_spec(&force_args, build_diagnostic_spec("err_theirs")))
        .assert_stderr_contains("did not write it");
    tree.run_with_spec(&force_args, build_mark_spec("")).assert_success();
    assert_eq!(tree.read_file(DIAGNOSTICS_TD), original);
}

#[test]
fn a_name_in_upper_case_may_start_a_diagnostic() {
    for text in ["OpenMP is off", "DMA is off", "%0 is off; did you mean %1?"] {
        Tree::new("markdown")
            .apply_spec(&build_mark_spec(&format!("diagnostic = [{{ name = 'err_a', text = '{text}' }}]")));
    }
}
