//! Tests of `apply --update` and `remove`.

use crate::support::*;

const UPDATE_ARGS: [&str; 3] = ["apply", "--no-commit", "--update"];
const REMOVE_ARGS: [&str; 2] = ["remove", "--no-commit"];

/// Variants of one attribute's keys, which together cover every site.
pub const SPEC_VARIANTS: [&str; 30] = [
    "",
    "ir.kind = 'string'",
    "handler = 'explicit'\nsyntax = ['gnu']\nir.on = 'definition'",
    "ir = { kind = 'metadata' }",
    "suppresses = ['optnone']\nimplies = ['Cold']\nir.kind = 'none'",
    "ir = { inlining = 'propagate', on = 'definition', kind = 'string' }",
    // The remaining variants require a newer tree.
    "ir = { name = 'NAME_in_ir', code = CODE, outlining = 'drop' }",
    "aliases = ['NAME_too']\nnamespace = 'acme'\nexcludes = ['Naked']\nir.inlining = 'match'",
    "namespace = 'corp'\nexcludes = ['Hot', 'Naked']\nlanguages = ['CPlusPlus']\nir.kind = 'string'",
    "args = [{ name = 'Size', type = 'unsigned' }]\nir = { kind = 'int', code = CODE, inlining = 'propagate' }",
    "subjects = ['ParmVar']\nargs = [{ name = 'Label', type = 'identifier' }]",
    "subjects = ['Function', 'GlobalVar']\nargs = [{ name = 'Text', type = 'string', default = 'a b' }]",
    "ir = { on = 'return', kind = 'string' }",
    "ir = { kind = 'string', name = 'NAME-key', outlining = 'drop', inlining = 'never' }",
    "ir = { kind = 'metadata', outlining = 'inherit', inlining = 'match' }",
    "subjects = ['Field', 'Record']\ntargets = ['RISCV', 'ARM']",
    "requires = ['pointer', 'not_variadic']\nneeds = ['Cold']\nsubjects = ['Function', 'ParmVar']\nir.kind = 'string'",
    "subjects = ['Function', 'GlobalVar']\ndiagnostic = [{ name = 'warn_NAME', text = 'is \"odd\"' }]\n\
     code = { check = 'mine(diag::warn_NAME);', function = 'mine(F);', global = 'mine(GV);', members = 'int Mine;' }",
    "subjects = ['Function', 'GlobalVar']\nir.kind = 'metadata'\n\
     args = [{ name = 'Way', type = 'enum', values = ['up'] }, { name = 'By', type = 'int' }]",
    "ir = { kind = 'existing', name = 'optnone' }",
    "ir = { on = 'call', code = CODE }",
    "subjects = ['Loop']\nargs = [{ name = 'Size', type = 'unsigned' }]",
    "subjects = ['Stmt', 'Function']\nir.kind = 'string'\nargs = [{ name = 'Ways', type = 'enum', values = ['a-b'], many = true }]",
    "subjects = ['Var']\nrepeatable = true\nargs = [{ name = 'Hook', type = 'function' }]",
    "subjects = ['Function', 'Var', 'Field']\nir.kind = 'annotation'\nargs = [{ name = 'Text', type = 'string' }]",
    "subjects = ['Function', 'Record']\ncovers_members = true\nflag = 'NAME'\ntargets = ['lanai']\nir.kind = 'string'",
    "repeatable = true\nir.kind = 'string'\nargs = [{ name = 'Which', type = 'param' }, { name = 'Hook', type = 'function' }]",
    "subjects = []\nlanguages = ['Freestanding']\nargs = [{ name = 'Low', type = 'expr' }]",
    "subjects = ['Field']\nsyntax = []\nnamespace = 'corp'\nargs = [{ name = 'Real', type = 'type' }]",
    "subjects = ['LocalVar']",
];

pub fn build_variant_spec(spelling: &str, code: usize, index: usize) -> String {
    let keys = SPEC_VARIANTS[index].replace("NAME", spelling).replace("CODE", &code.to_string());
    // An existing bitcode number would be kept, so every keyword variant sets `ir.code`.
    let code_key = if matches!(index, 0 | 2 | 7) { format!("ir.code = {code}\n") } else { String::new() };
    format!("[[attribute]]\nspelling = '{spelling}'\ndoc = 'Form {index}.'\n{keys}\n{code_key}")
}

#[test]
fn each_entry_is_matched_regardless_of_line_wrapping() {
    for (fixture, variant_count) in [("classic", 6), ("modern", SPEC_VARIANTS.len())] {
        let tree = Tree::new(fixture);
        let original = tree.read_files();
        for name_length in [20, 35, 50, 70] {
            let build_spec =
                |index| build_variant_spec(&format!("{}{index}", "n".repeat(name_length)), 60 + index, index);
            let spec: String = (0..variant_count).map(build_spec).collect();
            tree.apply_spec(&spec);
            tree.run_with_spec(&UPDATE_ARGS, &spec).assert_success().assert_stderr_contains("Nothing to do");
            tree.run_with_spec(&REMOVE_ARGS, &spec).assert_success();
            assert_restored(&tree.read_files(), &original);
        }
    }
}

#[test]
fn update_matches_a_fresh_apply() {
    for (fixture, variant_count) in
        [("classic", 6), ("properties", SPEC_VARIANTS.len()), ("markdown", SPEC_VARIANTS.len())]
    {
        let updated_tree = Tree::new(fixture);
        for index in (0..variant_count).chain([0]) {
            let spec = [
                build_variant_spec("before", 60, 0),
                build_variant_spec("mark", 61, index),
                build_variant_spec("after", 62, 2),
            ]
            .concat();
            let fresh_tree = Tree::new(fixture);
            fresh_tree.apply_spec(&spec);
            updated_tree.run_with_spec(&UPDATE_ARGS, &spec).assert_success();
            assert_files_equal(&updated_tree.read_files(), &fresh_tree.read_files());
        }
    }
}

#[test]
fn a_new_spelling_or_keyword_under_the_same_name_is_an_update() {
    let (updated_tree, fresh_tree) = (Tree::new("hand-listed"), Tree::new("hand-listed"));
    let build_spec =
        |spelling| format!("[[attribute]]\nname = 'Mark'\nspelling = '{spelling}'\ndoc = 'x'\nir.code = 70");
    updated_tree.apply_spec(&build_spec("old_mark"));
    updated_tree.assert_spec_rejected(&build_spec("new_mark")).assert_stderr_contains("--update");
    updated_tree.run_with_spec(&UPDATE_ARGS, build_spec("new_mark")).assert_success();
    fresh_tree.apply_spec(&build_spec("new_mark"));
    assert_files_equal(&updated_tree.read_files(), &fresh_tree.read_files());
}

#[test]
fn update_never_overwrites_an_upstream_attribute() {
    let tree = Tree::new_modern();
    tree.assert_rejected_unchanged(|tree| tree.run_with_fixtures(&UPDATE_ARGS, &["refused/record-taken"]))
        .assert_stderr_contains("already has the record Naked");
}

#[test]
fn entry_that_other_code_depends_on_is_never_removed() {
    for (path, from, replacement) in [
        (CODEGEN_MODULE, "if (D->hasAttr<MarkAttr>())", "if (mine) mine(); else if (D->hasAttr<MarkAttr>())"),
        (BITCODE_WRITER, "case Attribute::Mark:", "case Attribute::Mine:\n  case Attribute::Mark:"),
    ] {
        let tree = Tree::new_modern();
        tree.apply_spec(&build_mark_spec(""));
        tree.replace_in_file(path, from, replacement);
        tree.assert_rejected_unchanged(|tree| {
            tree.run_with_spec(&["remove", "--no-commit", "--force"], build_mark_spec(""))
        })
        .assert_stderr_contains("of other code");
    }
}

#[test]
fn reformatting_is_not_a_user_edit() {
    let tree = Tree::new_modern();
    let (original, spec) = (tree.read_files(), build_mark_spec("handler = 'explicit'"));
    tree.apply_spec(&spec);
    tree.replace_in_file(SEMA_DECL_ATTR, "handleMarkAttr(Sema &S, Decl *D,", "\nhandleMarkAttr(Sema& S,\n    Decl* D,");
    tree.replace_in_file(BITCODE_READER, "MARK:\n    return", "MARK: return");
    tree.run_with_spec(&UPDATE_ARGS, &spec).assert_success().assert_stderr_contains("Nothing to do");
    tree.run_with_spec(&REMOVE_ARGS, &spec).assert_success();
    assert_files_equal(&tree.read_files(), &original);
}

#[test]
fn remove_restores_the_bytes_regardless_of_adjacent_entries() {
    for fixture in TREE_FIXTURES {
        let (tree, reference_tree) = (Tree::new(fixture), Tree::new(fixture));
        let original = tree.read_files();
        let [first, middle, last] =
            [("first", 60), ("middle", 61), ("last", 62)].map(|(name, code)| build_variant_spec(name, code, 2));
        [&first, &middle, &last].iter().for_each(|spec| drop(tree.apply_spec(spec)));
        [&first, &last].iter().for_each(|spec| drop(reference_tree.apply_spec(spec)));
        tree.run_with_spec(&REMOVE_ARGS, &middle).assert_success();
        assert_files_equal(&tree.read_files(), &reference_tree.read_files());
        tree.run_with_spec(&REMOVE_ARGS, first + &last).assert_success();
        assert_restored(&tree.read_files(), &original);
        tree.run_with_spec(&REMOVE_ARGS, &middle).assert_success().assert_stderr_contains("Nothing to do");
    }
}

#[test]
fn namespace_is_removed_with_its_last_user() {
    let tree = Tree::new_modern();
    let original = tree.read_files();
    let build_spec =
        |spelling, namespace| format!("[[attribute]]\nspelling = '{spelling}'\ndoc = 'x'\nnamespace = '{namespace}'\n");
    tree.apply_spec(&[build_spec("one", "acme"), build_spec("two", "acme"), build_spec("three", "msvc")].concat());
    tree.run_with_spec(&REMOVE_ARGS, build_spec("one", "acme") + &build_spec("three", "msvc")).assert_success();
    tree.assert_file_contains("clang/include/clang/Basic/AttributeCommonInfo.h", "GNU, ACME, MSVC };");
    tree.run_with_spec(&REMOVE_ARGS, build_spec("two", "acme")).assert_success();
    assert_files_equal(&tree.read_files(), &original);
}

#[test]
fn exclusion_is_inserted_after_the_record_it_references() {
    let tree = Tree::new_modern();
    tree.apply_spec(&build_mark_spec("excludes = ['Naked']"));
    tree.run_with_fixtures(&["apply", "--no-commit"], &["minimal"]).assert_success();
    tree.run_with_spec(&UPDATE_ARGS, build_mark_spec("excludes = ['Naked', 'RemoteEntry']")).assert_success();
    assert!(tree.read_file(ATTR_TD).ends_with("def : MutualExclusions<[Mark, RemoteEntry]>;\n"));
}

#[test]
fn remove_reports_remaining_uses_of_the_attribute() {
    let tree = Tree::new_modern();
    tree.apply_spec(&build_mark_spec(""));
    tree.write_file(
        "llvm/lib/Target/Pass.cpp",
        "// Attribute::Mark\nbool f(Function &F) { return F.hasFnAttribute(Attribute::Mark); }\n",
    );
    let output = tree
        .run_with_spec(&REMOVE_ARGS, build_mark_spec(""))
        .assert_success()
        .assert_stderr_contains("llvm/lib/Target/Pass.cpp:2");
    assert_eq!(output.stderr.matches("Attribute::Mark").count(), 1);
}

#[test]
fn remove_never_deletes_a_preexisting_keyword() {
    let tree = Tree::new("hand-listed");
    tree.assert_rejected_unchanged(|tree| {
        tree.run_with_spec(&["remove", "--no-commit", "--force"], build_mark_spec("ir.name = 'hidden'"))
    });
}

#[test]
fn helper_is_written_once_and_removed_with_its_last_user() {
    let build_spec = |spelling| format!("[[attribute]]\nspelling = '{spelling}'\ndoc = 'x'\nsubjects = ['ParmVar']\n");
    for has_ledger in [true, false] {
        let tree = Tree::new_repository();
        let original = tree.read_files();
        let count_helpers = || tree.read_file("clang/lib/CodeGen/CGCall.cpp").matches("\nfindMarkedArguments(").count();
        for (command, spelling, expected_count) in
            [("apply", "one", 1), ("apply", "two", 1), ("remove", "one", 1), ("remove", "two", 0)]
        {
            tree.run_with_spec(&[command, "--branch=main"], build_spec(spelling)).assert_success();
            assert_eq!(count_helpers(), expected_count);
            if !has_ledger && command == "apply" {
                std::fs::remove_dir_all(tree.root.join(".git/llvm-attr")).unwrap();
            }
        }
        assert_files_equal(&tree.read_files(), &original);
    }
}

#[test]
fn edited_helper_is_reused_and_not_removed() {
    let build_spec = |spelling| format!("[[attribute]]\nspelling = '{spelling}'\ndoc = 'x'\nsubjects = ['ParmVar']\n");
    let (tree, path) = (Tree::new_repository(), "clang/lib/CodeGen/CGCall.cpp");
    tree.apply_spec(&build_spec("one"));
    tree.replace_in_file(path, "  return Found;", "  mine(Found);\n  return Found;");
    tree.apply_spec(&build_spec("two"));
    tree.run_with_spec(&REMOVE_ARGS, build_spec("one")).assert_success();
    tree.assert_file_contains(path, "mine(Found);");
    tree.run_with_spec(&REMOVE_ARGS, build_spec("two"));
    tree.assert_file_contains(path, "mine(Found);");
}

#[test]
fn generated_subject_is_removed_with_its_last_user_and_upstream_subject_is_kept() {
    let build_spec = |spelling: &str, name: &str, condition: &str| {
        let keys = format!(
            "subjects = ['{name}']\nsubset = [{{ name = '{name}', base = 'Var', condition = '{condition}', label = 'some' }}]"
        );
        build_mark_spec(&keys).replace("\"mark\"", &format!("'{spelling}'"))
    };
    let (tree, remove_args) = (Tree::new_modern(), ["remove", "--no-commit"]);
    let (original, other_specs) =
        (tree.read_files(), build_spec("second", "Odd", "g(S)") + &build_spec("third", "GlobalVar", "h(S)"));
    tree.apply_spec(&build_spec("first", "Odd", "f(S)"));
    tree.run_with_spec(&["apply", "--update", "--no-commit"], build_spec("first", "Odd", "g(S)")).assert_success();
    tree.apply_spec(&other_specs);
    tree.run_with_spec(&remove_args, build_spec("first", "Odd", "g(S)")).assert_success();
    tree.assert_file_contains(ATTR_TD, "def Odd : SubsetSubject<Var,\n    [{g(S)}],");
    tree.run_with_spec(&remove_args, &other_specs).assert_success();
    assert_restored(&tree.read_files(), &original);
}
