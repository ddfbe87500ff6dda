//! Tests the plugin in builds: `build`, `export`, `header` and `try --flags`.

use super::{Project, SPEC};
use crate::support::*;
use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;

const PRINT_VERSION: &str = "errs() << \"version 1 in \" << M.getSourceFileName() << \"\\n\";";
const BUILD: &str = "llvm-attr build -o plugin";

/// A rewritten file has a new inode.
fn read_inodes(project: &Project) -> BTreeMap<String, u64> {
    let directory = project.0.root.join("plugin");
    let get_inode = |path: String| (path.clone(), directory.join(path).metadata().unwrap().ino());
    list_relative_paths(&directory).into_iter().map(get_inode).collect()
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn build_directory_works_after_a_move_without_the_tool_or_the_cache() {
    let project = Project::new("", PRINT_VERSION);
    project.assert_script_succeeds(&format!("{BUILD}; mv plugin 'moved, far'; rm traced.cpp llvm-attr.toml"));
    let script = "clang --config='moved, far/clang.cfg' -S -emit-llvm input.c\n\
                  opt -load-pass-plugin='moved, far/passes.so' -passes=traced input.ll -disable-output";
    assert_eq!(project.assert_script_succeeds(script).stderr.matches("version 1 in input.c").count(), 2);
    for (path, content) in project.0.read_files() {
        assert!(!content.contains(env!("CARGO_TARGET_TMPDIR")), "{path} refers to the cache");
    }
    assert!(!project.assert_script_succeeds("nm -Du 'moved, far/passes.so'").stdout.contains("clang"));
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn build_rewrites_only_what_changed() {
    let project = Project::new("", PRINT_VERSION);
    project.assert_script_succeeds(BUILD);
    for (edit, expected_paths) in [
        ("touch traced.cpp", &[][..]),
        ("sed -i s/Traces/Follows/ llvm-attr.toml", &["lib/origin.json"]),
        ("sed -i s/9/8/ llvm-attr.toml", &["clang.cfg", "lib/model.json", "lib/origin.json", "passes.so"]),
        (
            "sed -i 's/version 1/version 2/' traced.cpp",
            &["clang.cfg", "lib/origin.json", "lib/user_passes.so", "passes.so"],
        ),
    ] {
        let inodes = read_inodes(&project);
        project.assert_script_succeeds(&format!("{edit}; {BUILD}"));
        let changed_files = read_inodes(&project).into_iter().filter(|(path, inode)| inodes[path] != *inode);
        assert_eq!(Vec::from_iter(changed_files.map(|(path, _)| path)), expected_paths, "{edit}");
    }
}

#[test]
fn export_keeps_the_users_files_and_deletes_its_own_stale_ones() {
    let Project(tree) = Project::new("#include \"util.h\"", "");
    tree.write_file("util.h", "int Helper;\n");
    tree.write_file("out/CMakeLists.txt", "mine");
    let run_export = |tree: &Tree| tree.run_tool(&["export", "-o", "out"]);
    tree.assert_rejected_unchanged(run_export).assert_stderr_contains("CMakeLists.txt exists");
    std::fs::rename(tree.root.join("out/CMakeLists.txt"), tree.root.join("out/notes.txt")).unwrap();
    run_export(&tree).assert_success();
    tree.assert_file_contains("out/passes/TracedPass/util.h", "int Helper;");
    run_export(&tree).assert_success().assert_stderr_contains("Nothing to do");

    let project = Project(tree);
    project.write_pass("", "");
    let tree = project.0;
    run_export(&tree).assert_success();
    assert!(!tree.root.join("out/passes/TracedPass").exists() && tree.read_file("out/notes.txt") == "mine");
    tree.replace_in_file("out/passes/TracedPass.cpp", "return", "work(); return");
    tree.assert_rejected_unchanged(run_export).assert_stderr_contains("TracedPass.cpp exists");
    tree.replace_in_file("traced.cpp", "using namespace", "#include \"lost.h\"\nusing namespace");
    tree.assert_rejected_unchanged(run_export).assert_stderr_contains("`lost.h` cannot be copied");
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn cmake_rebuilds_exactly_the_enabled_targets_and_fails_with_a_broken_pass() {
    for generator in ["Ninja", "Unix Makefiles"] {
        let project = Project::new("", PRINT_VERSION);
        let lists = "cmake_minimum_required(VERSION 3.20)\nproject(Demo C)\ninclude(plugin/llvm-attr.cmake)\n\
                     add_executable(enabled input.c)\nadd_executable(plain input.c)\nllvm_attr_enable(enabled)\n";
        project.0.write_file("CMakeLists.txt", lists);
        project.assert_script_succeeds(&format!("{BUILD}; cmake -B out -G '{generator}' -DCMAKE_C_COMPILER=clang"));
        let run_build = |edit: &str| project.run_script(&format!("{edit}; cmake --build out 2>&1"));
        run_build("true").assert_success().assert_stdout_contains("version 1");
        for (edit, is_rebuilt) in [
            ("true", false),
            ("sed -i 's/version 1/version 2/' traced.cpp", true),
            ("sed -i s/Traces/Follows/ llvm-attr.toml", false),
            ("sed -i s/9/8/ llvm-attr.toml", true),
        ] {
            let log = run_build(edit).assert_success().stdout;
            assert!(
                log.contains("version 2") == is_rebuilt && !log.contains("plain.dir"),
                "{generator}, {edit}: {log}"
            );
        }
        let output = run_build("echo broken >>traced.cpp").assert_stdout_contains("cannot compile");
        assert_ne!(output.exit_code, Some(0));
    }
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn cmake_module_uses_the_prebuilt_plugin_without_the_tool_unless_it_is_stale() {
    let project = Project::new("", PRINT_VERSION);
    let lists = "cmake_minimum_required(VERSION 3.20)\nproject(Demo C)\ninclude(plugin/llvm-attr.cmake)\n\
                 add_executable(enabled input.c)\nllvm_attr_enable(enabled)\n";
    project.0.write_file("CMakeLists.txt", lists);
    let script = "cp \"$(command -v llvm-attr)\" tool; ./tool build -o plugin; rm tool; PATH=${PATH#*:}\n\
                  cmake -B out -DCMAKE_C_COMPILER=clang; cmake --build out";
    project.assert_script_succeeds(script).assert_stderr_contains("version 1");
    let output = project.run_script("PATH=${PATH#*:}; echo >>traced.cpp; cmake --build out");
    assert_ne!(output.assert_stderr_contains("traced.cpp").exit_code, Some(0));
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn failed_flags_make_the_compiler_fail() {
    let project = Project::new("does not compile", "");
    for command in ["llvm-attr try --flags", "llvm-attr try --flags missing.toml", "llvm-attr try --flags --clnag x"] {
        for compiler in ["clang", "gcc", "clang --driver-mode=cl"] {
            let output = project.run_script(&format!("make input.o CC='{compiler}' CFLAGS=\"$({command})\""));
            output.assert_status(2).assert_stderr_contains("llvm-attr-failed");
        }
    }
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn precompiled_headers_and_modules_are_reproducible_and_keep_their_marks() {
    let project = Project::new("", "errs() << \"saw \" << F.getName() << \"\\n\";");
    let function = "__attribute__((traced(3))) inline int get() { return 1; }\n";
    project.0.write_file("header.h", function);
    project.0.write_file("unit.cppm", format!("export module unit;\nexport {function}"));
    for (input, output, usage) in [
        ("-c -xc++-header header.h", "header.pch", "-include-pch header.pch -DIMPORT="),
        ("--precompile unit.cppm", "unit.pcm", "-fmodule-file=unit=unit.pcm -include import.h"),
    ] {
        project.0.write_file("import.h", "import unit;\n");
        project.0.write_file(
            "main.cpp",
            "__attribute__((traced)) int own() { return 2; }\nint main() { return get() + own(); }\n",
        );
        let compile = format!("llvm-attr try -- -std=c++20 {input} -o {output}");
        let script = format!(
            "{compile}; mv {output} first; {compile}; cmp first {output}; llvm-attr try -- -std=c++20 {usage} -c main.cpp"
        );
        project.assert_script_succeeds(&script).assert_stderr_contains("3getv").assert_stderr_contains("3ownv");
    }
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn header_compiles_without_warnings_with_and_without_the_attributes() {
    let project = Project(Tree::empty());
    let spec = SPEC.split("[[pass]]").next().unwrap().to_owned()
        + &build_mark_spec("aliases = ['noipa']\nsyntax = []\nnamespace = 'acme'\nir.kind = 'string'");
    project.0.write_file("llvm-attr.toml", spec);
    let source = "#include \"attributes.h\"\nATTR_MARK ATTR_TRACED(2) int first(void) { return 1; }\n\
                  ATTR_NOIPA ATTR_TRACED() int second(void) { return 2; }\n";
    project.0.write_file("input.c", source);
    project.assert_script_succeeds("llvm-attr header >attributes.h");
    for language in ["-xc -std=c2x", "-xc++ -std=c++17"] {
        let flags = format!("{language} -Wall -Wextra -Wundef -pedantic -Werror -S -o - input.c");
        project.assert_script_succeeds(&format!("gcc {flags}; clang {flags}"));
        let ir = project.assert_script_succeeds(&format!("llvm-attr try -- -emit-llvm {flags}")).stdout;
        assert!(
            ir.contains("\"traced\"=\"2\"") && ir.contains("\"traced\"=\"1\"") && ir.matches("\"mark\"").count() == 2,
            "{ir}"
        );
    }
    project.assert_script_succeeds("echo -Werror >compile_flags.txt; clangd --check=input.c --check-locations=false");
}

#[test]
fn header_needs_no_clang_and_covers_specs_that_only_a_tree_supports() {
    let output = Tree::empty().run_with_fixtures(&["header"], &["vocabulary", "own-code", "types"]).assert_success();
    for spelling in ["enclave", "vm_call", "untrusted"] {
        let definition = format!("#define ATTR_{} __attribute__(({spelling}))", spelling.to_uppercase());
        assert!(output.stdout.contains(&definition), "{definition}");
    }
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn two_plugins_in_one_compiler_are_rejected() {
    let project = Project::new("", "");
    let script = "llvm-attr build -o first; sed -i s/9/8/ llvm-attr.toml; llvm-attr build -o second\n\
                  clang --config=first/clang.cfg --config=second/clang.cfg -c input.c";
    project.run_script(script).assert_status(1).assert_stderr_contains("build one plugin from all the specs");
}
