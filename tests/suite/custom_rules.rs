//! Tests of a fork's custom rules.

use crate::support::*;

const CUSTOM_RULES_PATH: &str = ".llvm-attr/anchors/fork.toml";

fn build_list_rule(path: &str) -> String {
    format!(
        "file = ['{path}']\n[[site]]\nid = 'fork_list'\nentry = '^(?<key>\\w+)'\nwhen = 'clang'\ntext = '${{name}}'\n"
    )
}

#[test]
fn custom_site_is_used_by_every_command() {
    let tree = Tree::new_modern();
    tree.write_file("fork/list.txt", "First\n");
    write_file(&tree.get_home_path("rules/list.toml"), build_list_rule("fork/list.txt"));
    tree.run_with_spec(&["apply", "--no-commit", "--anchors", "../rules"], build_mark_spec("")).assert_success();
    assert_eq!(tree.read_file("fork/list.txt"), "First\nMark\n");
    tree.run_tool(&["audit", "mark", "--anchors", "../rules"])
        .assert_success()
        .assert_stdout_contains("fork/list.txt:2");
    tree.run_with_spec(&["remove", "--no-commit", "--anchors", "../rules"], build_mark_spec("")).assert_success();
    assert_eq!(tree.read_file("fork/list.txt"), "First\n");
}

#[test]
fn used_by_accepts_a_site_id_or_a_list() {
    for used_by in ["'fork_list'", "['fork_list']"] {
        let tree = Tree::new_modern();
        tree.write_file("fork/list.txt", "First\n");
        let helper_rule = format!(
            "[[site]]\nid = 'fork_helper'\nentry = '^- (?<key>\\w+)'\nplace = 'end'\nwhen = 'clang'\n\
             key = \"'ark'\"\nowns = \"['ark']\"\nused_by = {used_by}\ntext = '- ark'\n"
        );
        tree.write_file(CUSTOM_RULES_PATH, build_list_rule("fork/list.txt") + &helper_rule);
        tree.apply_spec(&build_mark_spec(""));
        assert_eq!(tree.read_file("fork/list.txt"), "First\nMark\n- ark\n");
        tree.run_with_spec(&["remove", "--no-commit"], build_mark_spec("")).assert_success();
        assert_eq!(tree.read_file("fork/list.txt"), "First\n");
    }
}

#[test]
fn rule_error_is_reported_at_its_line() {
    let tree = Tree::new_modern();
    for (original, replacement, expected_error, line) in [
        ("when = 'clang'", "wen = 'clang'", "did you mean `when`?", 5),
        ("'clang'", "'is_keywrd'", "did you mean `is_keyword`?", 5),
        ("'clang'", "'tree.bitcode_writr'", "did you mean `bitcode_writer`?", 5),
        ("${name}", "${name", "unexpected end", 6),
        ("${name}", "${name | shout}", "unknown filter", 6),
        ("\\w+)", "\\w+", "invalid regex", 4),
        ("(?<key>", "(", "no group", 2),
        ("list.txt", "../list.txt", "not inside the tree", 1),
        ("list.txt", "/etc/passwd", "not inside the tree", 1),
        ("list.txt", ".git/config", "not inside the tree", 1),
    ] {
        tree.write_file(CUSTOM_RULES_PATH, build_list_rule("list.txt").replace(original, replacement));
        tree.assert_rejected_unchanged(|tree| tree.run_tool(&["anchors"]))
            .assert_stderr_contains(expected_error)
            .assert_stderr_contains(&format!("fork.toml:{line}:"));
    }
}

#[test]
fn symlinks_and_computed_paths_cannot_escape_the_tree() {
    let tree = Tree::new_modern();
    write_file(&tree.get_home_path("outside/list.txt"), "First\n");
    std::os::unix::fs::symlink(tree.get_home_path("outside"), tree.root.join("link")).unwrap();
    let build_test_rule = |path: &str| {
        format!(
            "[[test]]\nid = 'x'\nfolder = 'llvm'\nwhen = 'true'\npath = \"'{path}'\"\nowns = \"['{path}']\"\ntext = 'x'"
        )
    };
    for rule in [
        build_list_rule("link/list.txt"),
        build_test_rule("../../outside/new"),
        build_test_rule("missing/../../../outside/new"),
    ] {
        tree.write_file(CUSTOM_RULES_PATH, rule);
        tree.assert_spec_rejected(&build_mark_spec("")).assert_stderr_contains("outside the tree");
    }
    assert_eq!(list_relative_paths(&tree.get_home_path("outside")), ["list.txt"]);
    assert_eq!(std::fs::read(tree.get_home_path("outside/list.txt")).unwrap(), b"First\n");
}

#[test]
fn symlink_inside_the_tree_is_preserved() {
    let tree = Tree::new_modern();
    std::fs::rename(tree.root.join(BITCODE_READER), tree.root.join("Reader.cpp")).unwrap();
    std::os::unix::fs::symlink(tree.root.join("Reader.cpp"), tree.root.join(BITCODE_READER)).unwrap();
    tree.apply_spec(&build_mark_spec(""));
    assert!(tree.root.join(BITCODE_READER).is_symlink());
    tree.assert_file_contains("Reader.cpp", "ATTR_KIND_MARK");
}

#[test]
fn non_terminating_rule_is_aborted() {
    let tree = Tree::new_modern();
    tree.write_file("list.txt", "First\n");
    let long_loop = "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}";
    for (text, definitions, expected_error) in [
        ("${mine}", "[let]\nmine = 'mine'", "dependency cycle"),
        ("${mine()}", "[snippet]\nmine = '${mine()}'", "dependency cycle"),
        (long_loop, "", "fuel"),
    ] {
        tree.write_file(CUSTOM_RULES_PATH, build_list_rule("list.txt").replace("${name}", text) + definitions);
        tree.assert_spec_rejected(&build_mark_spec(""))
            .assert_stderr_contains(expected_error)
            .assert_stderr_contains("fork.toml:");
    }
}

#[test]
fn rule_that_would_generate_invalid_code_fails_to_load() {
    let tree = Tree::new_modern();
    let assert_rule_rejected = |rule: String, expected_error: &str, line: usize| {
        tree.write_file(CUSTOM_RULES_PATH, rule);
        tree.assert_spec_rejected(&build_mark_spec(""))
            .assert_stderr_contains(expected_error)
            .assert_stderr_contains(&format!("fork.toml:{line}:"));
    };
    for (condition, expected_error) in [
        ("ir.outlinig", "did you mean `outlining`?"),
        ("kind == 'enmu'", "did you mean `enum`?"),
        ("ir.on not in ['call', 'retrun']", "did you mean `return`?"),
        ("'gun' in syntax", "not one of clang, gnu"),
        ("kind is eq('enmu')", "did you mean `enum`?"),
        ("{'enmu': 1}[kind]", "did you mean `enum`?"),
        ("(args | first).typ", "did you mean `type`?"),
        ("args | selectattr('type', 'eq', 'bol') | list", "`bool`?"),
        ("run.attributes | map(attribute='nmae') | list", "`name`?"),
        ("tree.records.of('spelings', name)", "`spellings`?"),
        ("name is matchng('x')", "unknown test"),
        ("name.length", "no field `length`"),
        ("amended", "unknown variable"),
        ("item", "unknown variable"),
    ] {
        let rule = build_list_rule("list.txt").replace("'clang'", &format!("\"{condition}\""));
        assert_rule_rejected(rule, expected_error, 5);
    }
    let caller_rule = build_list_rule("list.txt").replace("${name}", "${mine(size=1)}");
    let snippet = "[snippet]\nmine = '''\n${size}\n{% if is_keywrd %}x{% endif %}'''";
    assert_rule_rejected(caller_rule + snippet, "did you mean `is_keyword`?", 10);
    assert_rule_rejected("\n[let]\ncode = '7000'".into(), "name of a built-in", 3);
    let negated_unless = "because = 'x'\nunless = 'not tree.raw_int'";
    assert_rule_rejected(build_list_rule("list.txt") + negated_unless, "cannot use a negated condition", 8);
    let rule_without_fields = build_list_rule(BITCODE_WRITER).replace("fork_list", "bitcode_writer");
    assert_rule_rejected(rule_without_fields, "add `fields.enumerator", 2);
}

#[test]
fn documented_functions_and_keys_work() {
    let tree = Tree::new_modern();
    tree.write_file("list.txt", "First\n");
    let text = "${name} ${row(width=2)} ${row()} ${loud} ${run.attributes[0].loud} ${[spelling] | pack(\"f(\", \")\")}";
    let definitions = "[let]\nloud = 'spelling | upper'\nidle = '1'\n[snippet]\n\
                 row = \"{% if width %}${width}{% else %}${tree.records.of('docs', 'Hot')[0]}{% endif %}\"";
    tree.write_file(CUSTOM_RULES_PATH, build_list_rule("list.txt").replace("${name}", text) + definitions);
    tree.apply_spec(&build_mark_spec("")).assert_stderr_contains("no rule uses `idle`");
    assert_eq!(tree.read_file("list.txt"), "First\nMark 2 Undocumented MARK MARK f(mark)\n");
}

#[test]
fn custom_check_overrides_the_built_in_check_with_the_same_id() {
    let (tree, spec) = (Tree::new_modern(), build_mark_spec("aliases = ['cold']"));
    tree.assert_spec_rejected(&spec);
    tree.write_file(CUSTOM_RULES_PATH, "[[check]]\nid = 'spelling_is_free'\nwhen = 'false'\nmessage = ''");
    tree.apply_spec(&spec);
}

#[test]
fn custom_template_is_validated_and_overrides_the_built_in_template() {
    let tree = Tree::new_modern();
    let template = ".llvm-attr/anchors/templates/clang/case.cpp";
    let import_line = "{% from 'clang/lowering.cpp' import lower %}\n";
    for (line, expected_error) in [
        ("${nmae}", "did you mean `name`?"),
        ("${lower('D->')}", "needs the argument `to`"),
        ("${lower('D->', 'B.', condition=[])}", "`conditions`?"),
        ("{% from 'clang/sema.cpp' import parsd %}", "`parsed`?"),
        ("{% include 'clang/sema.cp' %}", "`clang/sema.cpp`?"),
    ] {
        tree.write_file(template, format!("{import_line}{line}"));
        tree.assert_spec_rejected(&build_mark_spec(""))
            .assert_stderr_contains(expected_error)
            .assert_stderr_contains("case.cpp:2:");
    }
    tree.write_file(template, "case ParsedAttr::AT_${name}:\nmine();\nbreak;\n");
    tree.apply_spec(&build_mark_spec("handler = 'explicit'"));
    tree.assert_file_contains(SEMA_DECL_ATTR, "  case ParsedAttr::AT_Mark:\n    mine();\n    break;\n");
}

#[test]
fn renamed_anchor_is_not_treated_as_an_absent_feature() {
    let scopes_path = "clang/include/clang/Basic/AttributeCommonInfo.h";
    let printer_path = "llvm/lib/IR/Attributes.cpp";
    for (path, original, replacement, rule) in [
        (scopes_path, "class Scope", "class Space", "namespace_enumerator"),
        (printer_path, "::getAsString", "::print", "generated_printer"),
        (BITCODE_READER, "getRawAttributeMask", "mask", "raw_mask_has_default"),
    ] {
        let tree = Tree::new_modern();
        tree.write_file(path, tree.read_file(path).replace(original, replacement));
        tree.assert_spec_rejected(&build_mark_spec("namespace = 'acme'"))
            .assert_stderr_contains(&format!("`{rule}` has no anchor"))
            .assert_stderr_contains(".toml:");
        let stdout = tree.run_tool(&["anchors"]).assert_status(1).stdout;
        let is_missing = |line: &str| line.starts_with(rule) && line.contains("MISSING");
        assert!(stdout.lines().any(is_missing), "{stdout}");
    }
}

/// `codegen_keep_call` of format 2, for a fork that has renamed `checkAliases`.
const OUTDATED_RULE: &str = r#"file = ["clang/lib/CodeGen/CodeGenModule.cpp"]

[[site]]
id = "codegen_keep_call"
scope = [{ block = 'CodeGenModule::Release\(' }]
entry = '\bkeep(?<key>\w+)Marks\('
extent = "statement"
place = { after = '\bcheckSymbols\(' }
when = "is_kept_at_the_end"
indent = 2
text = "keep${name}Marks(*this, MangledDeclNames);"
"#;

#[test]
fn copy_of_a_replaced_rule_supplies_its_anchors_to_the_successor() {
    let tree = Tree::new_modern();
    tree.replace_in_file(CODEGEN_MODULE, "  checkAliases();", "  checkSymbols();");
    tree.write_file(".llvm-attr/anchors/keep.toml", OUTDATED_RULE);
    let (files_before, spec) = (tree.read_files(), build_mark_spec(""));
    tree.run_with_spec(&["apply", "--no-commit"], &spec)
        .assert_success()
        .assert_stderr_contains("only its anchors are used");
    tree.assert_file_contains(CODEGEN_MODULE, "  checkSymbols();\n  marks::finishMarks(*this, MangledDeclNames);\n}");
    tree.run_with_spec(&["remove", "--no-commit"], &spec).assert_success();
    assert_files_equal(&tree.read_files(), &files_before);
}
