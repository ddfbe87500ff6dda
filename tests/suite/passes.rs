//! Tests of applying `[[pass]]` to a tree.

use crate::support::*;

const PASS_SOURCE: &str = "llvm/lib/Transforms/Utils/FinderPass.cpp";
const PASS_HEADER: &str = "llvm/include/llvm/Transforms/Utils/FinderPass.h";
const SHARED_HEADER: &str = "llvm/include/llvm/Transforms/Utils/Marks.h";
const ACCESSORS_HEADER: &str = "llvm/include/llvm/Transforms/Utils/MarkAccessors.h";
const UTILS_CMAKE: &str = "llvm/lib/Transforms/Utils/CMakeLists.txt";
const BACKEND_UTIL: &str = "clang/lib/CodeGen/BackendUtil.cpp";
const UPDATE_ARGS: &[&str] = &["apply", "--update", "--no-commit"];
const REMOVE_ARGS: &[&str] = &["remove", "--no-commit"];

fn build_finder_spec(keys: &str) -> String {
    build_mark_spec("") + &format!("[[pass]]\nname = 'finder'\n{keys}\n")
}

#[test]
fn remove_reverts_each_stage_on_each_supporting_fixture() {
    for fixture in TREE_FIXTURES {
        for stage in ["start", "end", "machine", "link"] {
            let (tree, spec) = (Tree::new(fixture), build_finder_spec(&format!("stage = '{stage}'")));
            let before = tree.read_files();
            if stage == "link" && !["modern", "markdown"].contains(&fixture) {
                tree.assert_spec_rejected(&spec).assert_stderr_contains("LLVM 15");
                continue;
            }
            if stage != "machine" && ["classic", "hand-listed"].contains(&fixture) {
                tree.assert_spec_rejected(&spec)
                    .assert_stderr_contains("LLVM 13")
                    .assert_stderr_contains("use stage = \"machine\"");
                continue;
            }
            tree.apply_spec(&spec).assert_stderr_contains("clang -Rpass=finder");
            tree.apply_spec(&spec).assert_stderr_contains("Nothing to do");
            tree.run_with_spec(REMOVE_ARGS, &spec).assert_success();
            assert_restored(&tree.read_files(), &before);
        }
    }
}

#[test]
fn source_is_copied_verbatim_and_merged_with_user_edits() {
    let (tree, spec) = (Tree::new_modern(), build_finder_spec("source = 'my pass.cpp'"));
    let text = "// ${name} {% if %}\nauto Raw = R\"(a  \n\n)\";\n\n\nint One;\nint Two;\nint Three;\n";
    write_file(&tree.get_home_path("my pass.cpp"), format!("\u{feff}{}", text.replace('\n', "\r\n")));
    tree.apply_spec(&spec);
    assert_eq!(tree.read_file(PASS_SOURCE), text);

    tree.replace_in_file(PASS_SOURCE, "int Three;", "int Three = 3;");
    tree.apply_spec(&spec).assert_stderr_contains(&format!("Your edits are kept in:\n  {PASS_SOURCE}"));
    write_file(&tree.get_home_path("my pass.cpp"), text.replace("One", "First"));
    tree.assert_spec_rejected(&spec).assert_stderr_contains("--update");
    tree.run_with_spec(UPDATE_ARGS, &spec).assert_success();
    tree.assert_file_contains(PASS_SOURCE, "int First;\nint Two;\nint Three = 3;");
    tree.assert_rejected_unchanged(|tree| tree.run_with_spec(REMOVE_ARGS, &spec)).assert_stderr_contains("your edit");
}

#[test]
fn a_new_stage_moves_the_pass_unless_that_loses_an_edit() {
    let (tree, fresh_tree) = (Tree::new_modern(), Tree::new_modern());
    tree.apply_spec(&build_finder_spec(""));
    tree.run_with_spec(UPDATE_ARGS, build_finder_spec("stage = 'END '")).assert_success();
    tree.assert_file_contains(BACKEND_UTIL, "registerOptimizerLastEPCallback(AddOnce<FinderPass>())");
    tree.run_with_spec(UPDATE_ARGS, build_finder_spec("stage = 'machine'")).assert_success();
    fresh_tree.apply_spec(&build_finder_spec("stage = 'machine'"));
    assert_files_equal(&tree.read_files(), &fresh_tree.read_files());

    tree.replace_in_file("llvm/lib/CodeGen/FinderPass.cpp", "return false;", "return work(MF);");
    tree.assert_rejected_unchanged(|tree| tree.run_with_spec(UPDATE_ARGS, build_finder_spec("")))
        .assert_stderr_contains("work(MF)");
}

#[test]
fn a_changed_attribute_changes_the_accessors_and_keeps_the_body() {
    let tree = Tree::new_modern();
    tree.apply_spec(&build_finder_spec(""));
    tree.assert_file_contains(ACCESSORS_HEADER, "Attribute::Mark;");
    tree.replace_in_file(PASS_SOURCE, "      continue;\n", "      continue;\n    work(F);\n");
    let spec_with_argument =
        build_finder_spec("").replace("[[pass]]", "args = [{ name = 'Level', type = 'int' }]\n[[pass]]");
    tree.run_with_spec(UPDATE_ARGS, spec_with_argument).assert_success();
    tree.assert_file_contains(ACCESSORS_HEADER, "int getLevel() const");
    tree.assert_file_contains(PASS_SOURCE, "work(F);");
}

#[test]
fn shared_header_is_removed_with_the_last_pass() {
    let (tree, other_spec) = (Tree::new_modern(), "[[pass]]\nname = 'other'\nstage = 'machine'\n");
    let before = tree.read_files();
    tree.apply_spec(&build_finder_spec(""));
    tree.apply_spec(other_spec);
    tree.run_with_spec(REMOVE_ARGS, build_finder_spec("")).assert_success();
    assert!(tree.read_files().contains_key(SHARED_HEADER));
    tree.run_with_spec(REMOVE_ARGS, other_spec).assert_success();
    assert_restored(&tree.read_files(), &before);
}

#[test]
fn history_proves_pass_ownership_without_a_ledger() {
    let tree = Tree::new_repository();
    let (before, spec) = (tree.read_files(), "[[pass]]\nname = 'finder'\nsource = 'pass.cpp'\n");
    let delete_ledger = || std::fs::remove_dir_all(tree.root.join(".git/llvm-attr")).unwrap();
    let get_subject = || tree.run_git(&["log", "-1", "--format=%s"]);
    write_file(&tree.get_home_path("pass.cpp"), "int One;\nint Two;\nint Three;\n");
    tree.run_with_spec(&["apply"], spec).assert_success().assert_stderr_contains("to attr/finder");
    assert_eq!(get_subject(), "[Clang][IR] Add the finder pass");

    delete_ledger();
    write_file(&tree.get_home_path("pass.cpp"), "int First;\nint Two;\nint Three;\n");
    tree.run_with_spec(&["apply", "--update"], spec).assert_success();
    assert_eq!(get_subject(), "[IR] Update the finder pass");

    tree.replace_in_file(PASS_SOURCE, "int Three;\n", "int Three;\nint Mine;\n");
    tree.commit_all("My work");
    delete_ledger();
    tree.assert_rejected_unchanged(|tree| tree.run_with_spec(&["remove"], spec)).assert_stderr_contains("Mine");
    tree.run_with_spec(&["remove", "--force"], spec).assert_success();
    assert_files_equal(&tree.read_files(), &before);
}

#[test]
fn removed_pass_is_reported() {
    let tree = Tree::new_modern();
    tree.apply_spec(&build_finder_spec(""));
    tree.apply_spec(&build_mark_spec("")).assert_stderr_contains("FinderPass is no longer in the specs");
}

#[test]
fn invalid_pass_is_rejected() {
    let tree = Tree::new_modern();
    tree.write_file(PASS_SOURCE.replace("Finder", "Own").as_str(), "int Mine;\n");
    let build_named_spec = |name: &str| build_finder_spec("").replace("finder", name);
    let in_tree_source = "source = 'my tree/llvm/lib/Transforms/Utils/OwnPass.cpp'";
    for (spec, expected_error) in [
        (build_named_spec("MyFinder now"), "write it as `my-finder-now`"),
        (build_named_spec("9"), "not a valid pass name"),
        (build_named_spec("dce"), "LLVM already has a pass"),
        (build_named_spec("always-inliner"), "the class AlwaysInlinerPass"),
        (build_named_spec("machine-outliner"), "LLVM already has a pass"),
        (build_named_spec("module"), "LLVM already has a pass"),
        (build_named_spec("own"), "llvm-attr did not write it"),
        (build_named_spec("own") + in_tree_source, "same file as its generated copy"),
        (build_finder_spec("[[pass]]\nname = 'finder-pass'"), "more than once"),
        (build_finder_spec("reads = ['Marc']"), "did you mean `Mark`?"),
        (build_finder_spec("reads = ['mark']").replace("[[pass]]", "ir.kind = 'none'\n[[pass]]"), "stays in the AST"),
        (build_finder_spec("source = 'lost.cpp'"), "lost.cpp"),
        (build_finder_spec("stage = 'mashine'"), "did you mean `machine`?"),
    ] {
        tree.assert_spec_rejected(&spec).assert_stderr_contains(expected_error);
    }
}

#[test]
fn new_writes_a_pass_that_applies_and_overwrites_nothing() {
    let tree = Tree::new_modern();
    tree.write_file("remote-entry.cpp", "mine");
    tree.assert_rejected_unchanged(|tree| tree.run_tool(&["new", "remote_entry", "--pass"]))
        .assert_stderr_contains("remote-entry.cpp exists");
    tree.run_tool(&["new", "finder", "--pass"]).assert_success();
    tree.run_tool(&["apply", "--no-commit"]).assert_success();
    assert_eq!(tree.read_file(PASS_SOURCE), tree.read_file("finder.cpp"));
    tree.assert_file_contains(PASS_SOURCE, "getFinder(F)");
}

#[test]
fn a_bare_keyword_has_no_value_for_a_pass_or_its_test() {
    let (tree, keys) = (Tree::new_modern(), "args = [{ name = 'Size', type = 'unsigned' }]\nir.on = 'nowhere'\n");
    tree.apply_spec(&(build_mark_spec(keys) + "[[pass]]\nname = 'finder'\n"));
    tree.assert_file_contains("llvm/test/Transforms/Util/pass-finder.ll", "@marked1() mark {");
    let header = tree.read_file(ACCESSORS_HEADER);
    assert!(header.contains("getMark(") && !header.contains("Size"));
}

#[test]
fn machine_pass_is_rejected_if_it_cannot_be_registered_in_clangs_back_end() {
    let tree = Tree::new("markdown");
    tree.write_file(BACKEND_UTIL, tree.read_file(BACKEND_UTIL) + "void emit() { TM->buildCodeGenPipeline(MPM); }\n");
    tree.replace_in_file("llvm/lib/Passes/CodeGenPassBuilder.cpp", "addPreEmitPass(PMW)", "addLastPasses(PMW)");
    tree.assert_spec_rejected(&build_finder_spec("stage = 'machine'")).assert_stderr_contains("would not run there");
}

#[test]
fn update_moves_a_start_pass_after_the_instrumenter_in_the_pipeline_test() {
    let (tree, test_path) = (Tree::new_modern(), "clang/test/CodeGen/lto-newpm-pipeline.c");
    let original = Tree::new("markdown").read_file(test_path);
    tree.apply_spec(&build_finder_spec(""));
    // An earlier release inserted the CHECK line after VerifierAnalysis in every tree.
    let outdated_text = original.replace("VerifierAnalysis\n", "VerifierAnalysis\nLINE");
    let format_check_line = |kind| format!("// CHECK-{kind}-O0-NEXT: Running pass: FinderPass\n");
    tree.write_file(
        test_path,
        outdated_text.replacen("LINE", &format_check_line("FULL"), 1).replace("LINE", &format_check_line("THIN")),
    );
    tree.run_with_spec(UPDATE_ARGS, build_finder_spec("")).assert_success();
    for kind in ["FULL", "THIN"] {
        tree.assert_file_contains(test_path, &format!("EntryExitInstrumenterPass\n{}", format_check_line(kind)));
    }
    assert_eq!(tree.read_file(test_path).matches("FinderPass").count(), 2);
}

#[test]
fn adaptor_is_kept_while_any_machine_pass_needs_it() {
    let (tree, adaptor_path) = (Tree::new("markdown"), "llvm/include/llvm/CodeGen/LegacyMachinePassAdaptor.h");
    let build_spec = |stage| build_finder_spec(&format!("[[pass]]\nname = 'second'\nstage = '{stage}'"));
    tree.apply_spec(&build_spec("machine"));
    tree.apply_spec(&build_spec("machine")).assert_stderr_contains("Nothing to do");
    assert!(tree.read_files().contains_key(adaptor_path));
    tree.run_with_spec(UPDATE_ARGS, build_spec("end")).assert_success();
    assert!(!tree.read_files().contains_key(adaptor_path));
}

const MULTI_FILE_KEYS: &str = "source = ['src/pass.cpp', 'src/helper.cpp']\n\
    compile_options = ['-I', 'include', '-DTEXT=\"a $b\\\\\"']\nlink_options = ['-lz']";

fn write_multi_file_pass(tree: &Tree) {
    for (path, text) in [
        ("src/pass.cpp", "#include \"../util.h\"\n#include <deep.h>\n// #include \"unused.h\"\nint One;\n"),
        ("src/helper.cpp", "#include \"../util.h\"\nint Two;\n"),
        ("util.h", "#include \"llvm/IR/Module.h\"\nint Three;\n"),
        ("include/deep.h", "int Four;\n"),
        ("src/unused.h", ""),
    ] {
        write_file(&tree.get_home_path(path), text);
    }
}

#[test]
fn sources_headers_and_options_are_copied_updated_and_removed() {
    for has_ledger in [true, false] {
        let (tree, spec) = (Tree::new_repository(), build_finder_spec(MULTI_FILE_KEYS));
        let (before, directory) = (tree.read_files(), tree.root.join("llvm/lib/Transforms/Utils/FinderPass"));
        let run_command = |arguments: &[&str], spec: &str| {
            tree.run_with_spec(arguments, spec).assert_success();
            if !has_ledger {
                crate::user_edits::delete_ledger(&tree);
            }
        };
        let list_copies = || std::collections::BTreeSet::from_iter(list_relative_paths(&directory));
        write_multi_file_pass(&tree);
        run_command(&["apply"], &spec);
        assert!(list_copies().iter().eq(["include/deep.h", "src/helper.cpp", "util.h"]));
        tree.assert_file_contains(PASS_SOURCE, "#include \"FinderPass/util.h\"\n#include <deep.h>");
        tree.assert_file_contains(
            UTILS_CMAKE,
            r#""-I${CMAKE_CURRENT_SOURCE_DIR}/FinderPass/include;-DTEXT=\"a \$b\\\\\"""#,
        );
        tree.assert_file_contains(UTILS_CMAKE, "target_link_libraries(LLVMTransformUtils PRIVATE -lz)");

        tree.replace_in_file("llvm/lib/Transforms/Utils/FinderPass/util.h", "int Three;", "int Three;\nint Mine;");
        tree.commit_all("My work");
        write_file(&tree.get_home_path("util.h"), "#include \"llvm/IR/Function.h\"\nint Three;\n");
        let smaller_spec = spec.replace(", 'src/helper.cpp'", "");
        run_command(&["apply", "--update"], &smaller_spec);
        assert!(list_copies().iter().eq(["include/deep.h", "util.h"]));
        tree.assert_file_contains("llvm/lib/Transforms/Utils/FinderPass/util.h", "Function.h\"\nint Three;\nint Mine;");
        tree.assert_rejected_unchanged(|tree| tree.run_with_spec(&["remove"], &smaller_spec))
            .assert_stderr_contains("Mine");
        tree.run_with_spec(&["remove", "--force"], &smaller_spec).assert_success();
        assert_restored(&tree.read_files(), &before);
        assert!(!directory.exists());
    }
}

#[test]
fn imported_pass_has_its_files_and_options() {
    let (tree, fresh_tree) = (Tree::new_modern(), Tree::new_modern());
    write_multi_file_pass(&tree);
    tree.apply_spec(&build_finder_spec(&format!("stage = 'link'\nreads = ['mark']\n{MULTI_FILE_KEYS}")));
    let spec_path = tree.get_home_path("imported/spec.toml").display().to_string();
    tree.run_tool(&["import", "mark", "-o", &spec_path]).assert_success();
    fresh_tree.run_tool(&["apply", "--no-commit", &spec_path]).assert_success();
    assert_files_equal(&fresh_tree.read_files(), &tree.read_files());
}

#[test]
fn pass_whose_copy_would_not_compile_is_rejected() {
    let tree = Tree::new_modern();
    let (spec_path, outside_header) = (tree.get_home_path("project/spec.toml"), tree.get_home_path("outside.h"));
    write_file(&outside_header, "");
    write_file(&tree.get_home_path("outside.cpp"), "");
    let run_apply = |tree: &Tree| tree.run_tool(&["apply", "--no-commit", spec_path.to_str().unwrap()]);
    for (line, keys, expected_error) in [
        ("#include \"../outside.h\"", "]", "outside the spec's directory"),
        (&*format!("#include {outside_header:?}"), "]", "its path is absolute"),
        ("#include \"lost.h\"", "]", "it does not exist"),
        ("#include HEADER", "]", "its name is a macro"),
        ("", ", '../outside.cpp']", "outside the spec's directory"),
        ("", ", 'runtime.c']", "not a C++ source or header"),
        ("", "]\ncompile_options = ['-I..']", "outside the spec's directory"),
        ("", "]\ncompile_options = ['-DLIST=a;b']", "CMake cannot pass"),
        ("", "]\nlink_options = ['-Llib']", "has a relative path"),
    ] {
        write_file(&tree.get_home_path("project/pass.cpp"), line);
        write_file(&spec_path, build_finder_spec(&format!("source = ['pass.cpp'{keys}")));
        tree.assert_rejected_unchanged(run_apply).assert_stderr_contains(expected_error);
    }
    write_file(&spec_path, build_finder_spec("source = 'pass.cpp'"));
    tree.write_file("llvm/lib/Transforms/Utils/Private.h", "");
    write_file(
        &tree.get_home_path("project/pass.cpp"),
        "#include \"Private.h\"\n#ifdef X\n#include \"lost.h\"\n#endif\n",
    );
    run_apply(&tree).assert_success();
}

#[test]
fn source_that_two_passes_list_is_compiled_once() {
    let tree = Tree::new_modern();
    write_file(&tree.get_home_path("both.cpp"), "int Both;\n");
    tree.apply_spec(&build_finder_spec(
        "stage = 'machine'\nsource = 'both.cpp'\n[[pass]]\nname = 'early'\nsource = 'both.cpp'",
    ));
    let files = tree.read_files().into_iter().filter(|(_, text)| text.contains("int Both;"));
    assert!(files.map(|(path, _)| path).eq(["llvm/lib/Transforms/Utils/EarlyPass.cpp"]));
}

#[test]
fn accessors_are_generated_once_and_kept_for_the_passes_of_other_specs() {
    let tree = Tree::new_modern();
    let before = tree.read_files();
    let other_spec =
        build_mark_spec("").replace("mark", "other") + "[[pass]]\nname = 'second'\n[[pass]]\nname = 'third'\n";
    tree.apply_spec(&build_finder_spec(""));
    tree.apply_spec(&other_spec);
    let all_text = String::from_iter(tree.read_files().into_values());
    assert_eq!(["struct MarkMark", "struct OtherMark"].map(|text| all_text.matches(text).count()), [1, 1]);
    tree.run_with_spec(UPDATE_ARGS, build_mark_spec("")).assert_success().assert_stderr_contains("Nothing to do");
    for spec in [build_finder_spec(""), other_spec] {
        assert!(tree.read_files().contains_key(ACCESSORS_HEADER));
        tree.run_with_spec(REMOVE_ARGS, spec).assert_success();
    }
    assert_restored(&tree.read_files(), &before);
}

#[test]
fn removal_lists_a_pass_that_still_calls_the_accessor() {
    let (tree, keys) = (Tree::new_modern(), "ir.kind = 'string'\n");
    tree.apply_spec(&build_mark_spec(&format!("{keys}[[pass]]\nname = 'finder'")));
    tree.run_with_spec(REMOVE_ARGS, build_mark_spec(keys)).assert_success().assert_stderr_contains("getMark(F)");
}

#[test]
fn generated_headers_have_the_license_of_their_neighbours() {
    let tree = Tree::new_modern();
    tree.apply_spec(&build_finder_spec(""));
    for path in [PASS_HEADER, SHARED_HEADER, ACCESSORS_HEADER] {
        let text = tree.read_file(path);
        let lines = Vec::from_iter(text.lines());
        assert!(lines[0].len() == 80 && lines[2].contains("Part of a miniature"), "{text}");
    }
}
