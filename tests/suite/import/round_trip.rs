//! Checks that a spec imported from a patched tree produces the same edits in a fresh tree.

use crate::compatibility::apply_release;
use crate::properties::build_proptest_config;
use crate::support::*;
use crate::user_edits::sort_file_lines;
use llvm_attr::plan::Operation;
use proptest::prelude::*;
use proptest::sample::select;

/// Imports without a ledger, so the tree is the only input. Returns false if `spec` is rejected.
#[track_caller]
fn assert_import_round_trip(fixture: &str, spec: &str) -> bool {
    let fresh_tree = Tree::new(fixture);
    if fresh_tree.build_plan(spec, Operation::Apply).is_err() {
        return false;
    }
    let patched_tree = Tree::new(fixture).into_repository(&[]);
    patched_tree.execute_plan(spec, Operation::Apply).unwrap();
    let imported = patched_tree.run_import(&["--since", "HEAD"]);
    println!("{spec}\nbecame\n{}", imported.spec);
    assert_eq!(imported.unimported, [""; 0]);
    fresh_tree.execute_plan(&imported.spec, Operation::Apply).unwrap();
    assert_files_equal(&sort_file_lines(fresh_tree.read_files()), &sort_file_lines(patched_tree.read_files()));
    assert_eq!(patched_tree.execute_plan(&imported.spec, Operation::Apply).unwrap(), 0);
    true
}

#[test]
fn each_spec_fixture_round_trips_on_the_oldest_and_newest_tree() {
    let paths = list_relative_paths(&get_project_path("fixtures/specs")).into_iter().filter(|path| !path.contains('/'));
    let texts = Vec::from_iter(
        paths.map(|path| std::fs::read_to_string(get_project_path("fixtures/specs").join(path)).unwrap()),
    );
    let count_round_trips = |fixture| texts.iter().filter(|text| assert_import_round_trip(fixture, text)).count();
    assert!(["classic", "markdown"].map(count_round_trips).iter().all(|&count| count >= BASIC_SPECS.len()));
}

const SUBJECT_KEYS: &[&str] = &[
    "",
    "",
    "",
    "subjects = ['ParmVar']",
    "subjects = ['Function', 'GlobalVar']",
    "subjects = ['Var', 'Field']",
    "subjects = ['LocalVar']",
    "subjects = ['Loop']",
    "subjects = ['Stmt', 'Function']",
    "subjects = ['CXXRecord', 'Function']\ncovers_members = true",
    "subjects = []",
];

const ARGUMENT_KEYS: &[&str] = &[
    "",
    "",
    "",
    "args = [{ name = 'Size', type = 'unsigned', min = 2, max = 4000000000 }]",
    "args = [{ name = 'D', type = 'int', min = -5, default = -1 }, { name = 'Tight', type = 'bool', default = true }]",
    "args = [{ name = 'Mode', type = 'enum', values = ['a', 'b_c'], default = 'b_c' }]",
    "args = [{ name = 'Modes', type = 'enum', values = ['a', 'b'], quoted = true, many = true }]",
    "args = [{ name = 'Pool', type = 'identifier', default = 'main' }, { name = 'Text', type = 'string', default = 'a; \"b\"' }]",
    "args = [{ name = 'Other', type = 'function' }, { name = 'Flags', type = 'bool', many = true }]\nrepeatable = true",
    "args = [{ name = 'Index', type = 'param' }, { name = 'Count', type = 'int', max = 9, dependent = false }]",
    "args = [{ name = 'ValueExpr', type = 'expr', optional = true }]",
];

const KIND_KEYS: &[&str] = &[
    "",
    "",
    "ir.kind = 'string'",
    "ir.kind = 'int'\nir.code = 77",
    "ir.kind = 'metadata'\nir.name = 'a.b'",
    "ir.kind = 'annotation'",
    "ir.kind = 'none'",
    "ir.kind = 'existing'\nir.name = 'norecurse'",
    "ir.kind = 'existing'\nir.name = 'noinline'",
    "ir.doc = 'Is for `passes`.'",
];

const PRESERVATION_KEYS: &[&str] = &[
    "",
    "",
    "",
    "ir.on = 'definition'",
    "ir.on = 'call'",
    "ir.on = 'return'",
    "ir.on = 'nowhere'",
    "ir.inlining = 'allow'",
    "ir.inlining = 'never'",
    "ir.inlining = 'match'",
    "ir.inlining = 'propagate'",
    "ir.outlining = 'drop'",
    "ir.outlining = 'inherit'",
];

const OTHER_KEYS: &[&str] = &[
    "",
    "aliases = ['other']\nsyntax = ['gcc', 'declspec']\nheading = 'Both'",
    "syntax = []\nnamespace = 'acme'\nwrong_subject = 'warning'",
    "targets = ['RISCV', 'ARM', 'lanai']\nlanguages = ['CPlusPlus', 'Freestanding']",
    "implies = ['Cold']\nexcludes = ['Naked']",
    "requires = ['prototype', 'returns_value', 'pointer']\nneeds = ['Hot']",
    "handler = 'explicit'\nsuppresses = ['optnone']",
    "flag = 'all-marked'",
    "code.members = '''\n// Why.\nint one() const { return 1; }'''\ncode.check = '''\nif (!D) {\n  return false;\n}'''",
];

proptest! {
    #![proptest_config(build_proptest_config(24))]

    #[test]
    fn any_spec_round_trips(fixture in select(&["modern", "modern", "markdown", "properties", "hand-listed"][..]),
                           keys in [select(SUBJECT_KEYS), select(ARGUMENT_KEYS), select(KIND_KEYS), select(PRESERVATION_KEYS), select(OTHER_KEYS)]) {
        prop_assume!(assert_import_round_trip(fixture, &build_mark_spec(&keys.join("\n"))));
    }
}

#[test]
fn llvm_only_attribute_round_trips() {
    for keys in [
        "doc = 'Is low.'\nsubjects = ['Function', 'ParmVar']\nir.outlining = 'drop'",
        "doc = 'Is low.'\nir.on = 'return'",
        "doc = 'Is low.'\nargs = [{ name = 'Value', type = 'unsigned' }]\nir.kind = 'int'",
        "ir = { kind = 'string', inlining = 'match' }",
        "ir = { kind = 'metadata', name = 'a.b', inlining = 'propagate' }",
        "ir = { kind = 'string', inlining = 'allow', outlining = 'drop' }",
    ] {
        assert!(
            assert_import_round_trip("modern", &format!("[[attribute]]\nname = 'Low'\nclang = false\n{keys}")),
            "{keys}"
        );
    }
}

#[test]
fn amendment_round_trips() {
    let spec = "[[amend]]\nname = 'Naked'\nexcludes = ['Flatten']\naliases = ['bare']\n\
                [[amend]]\nname = 'SavesAll'\ntargets = ['lanai']\nsyntax = ['declspec']\nsubjects = ['Var']";
    assert!(assert_import_round_trip("modern", spec));
}

#[test]
fn pass_source_is_copied_to_the_spec_directory() {
    let tree = Tree::new_repository();
    write_file(&tree.get_home_path("own.cpp"), "// Mine.\n");
    tree.apply_spec(&build_mark_spec("[[pass]]\nname = 'finder'\nstage = 'end'\nsource = 'own.cpp'"));
    tree.run_tool(&["import", "mark", "-o", "../moved.toml"]).assert_success();
    tree.assert_file_contains("../moved.toml", "name = \"finder\"\nstage = \"end\"\nsource = \"finder.cpp\"");
    assert_eq!(tree.read_file("../finder.cpp"), "// Mine.\n");
}

#[test]
fn user_edit_of_a_generated_handler_is_listed() {
    let tree = Tree::new_modern();
    tree.apply_spec(&build_mark_spec("args = [{ name = 'Size', type = 'unsigned' }]"));
    tree.replace_in_file(SEMA_DECL_ATTR, "  MarkAttr A(", "  if (Size % 2)\n    return;\n  MarkAttr A(");
    let line_number = tree.read_file(SEMA_DECL_ATTR).lines().position(|line| line.contains("Size % 2")).unwrap() + 1;
    assert_eq!(
        tree.run_import(&["mark"]).unimported,
        [(line_number, "if (Size % 2)"), (line_number + 1, "return;")]
            .map(|(line, code)| format!("{SEMA_DECL_ATTR}:{line}: manual edit to generated code: {code}"))
    );
}

#[test]
fn line_inserted_into_any_generated_block_is_listed() {
    let tree = Tree::new_repository();
    let original_files = tree.read_files();
    tree.run_with_fixtures(&["apply", "--no-commit"], &["vocabulary", "own-code", "options"]).assert_success();
    let mut edit_count = 0;
    for (path, text) in
        tree.read_files().into_iter().filter(|(path, _)| path.contains("/lib/") && path.ends_with(".cpp"))
    {
        let Some(original) = original_files.get(&path) else { continue };
        let insert_line = |line: &str| match line.starts_with("  ") && line.ends_with(") {") && !original.contains(line)
        {
            true => {
                edit_count += 1;
                format!("{line}\n    edit{edit_count}();\n")
            }
            false => format!("{line}\n"),
        };
        tree.write_file(&path, String::from_iter(text.lines().map(insert_line)));
    }
    let imported = tree.run_import(&["--since", "HEAD"]);
    let report = imported.spec + &imported.unimported.concat();
    let missing_edits = Vec::from_iter((1..=edit_count).filter(|index| !report.contains(&format!("edit{index}("))));
    assert!(edit_count > 20 && missing_edits.is_empty(), "{missing_edits:?} of {edit_count}");
}

#[test]
fn first_release_tree_imports_as_its_original_spec() {
    let tree = apply_release(1);
    let imported = tree.run_import(&["--since", "HEAD~"]);
    let original_spec = std::fs::read_to_string(get_project_path("fixtures/released/version-1.toml")).unwrap();
    // That release let marked functions be inlined, did not preserve marks, and had no `ir.doc`.
    let [actual, expected] = [&imported.spec, &original_spec].map(|spec| {
        let mut table: toml::Table = spec.parse().unwrap();
        for entry in table["attribute"].as_array_mut().unwrap() {
            let ir = entry.as_table_mut().unwrap().entry("ir").or_insert(toml::Table::new().into());
            ir.as_table_mut()
                .unwrap()
                .retain(|key, value| !["doc", "preserve"].contains(&key) && value.as_str() != Some("allow"));
        }
        let fresh_tree = Tree::new_modern();
        fresh_tree.apply_spec(&table.to_string());
        sort_file_lines(fresh_tree.read_files())
    });
    assert_files_equal(&actual, &expected);
}
