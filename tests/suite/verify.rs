//! `verify`, with real CMake and a real compiler on the `modern` fixture.

use crate::support::*;
use std::process::Stdio;
use std::time::{Duration, Instant};

const ENABLE_CLANG: &str = "-DLLVM_ENABLE_PROJECTS=clang";

const GENERATORS: [&str; 2] = ["-GNinja", "-GUnix Makefiles"];
const CMAKE_LISTS: &str = "llvm/CMakeLists.txt";
/// A source file that no spec of `BASIC` edits.
const UNEDITED_FILE: &str = "llvm/lib/IR/Verifier.cpp";
const INVALID_CODE: &str = "int broken = nowhere;\n";

fn create_configured_tree(options: &[&str]) -> Tree {
    configure_build(Tree::new_modern(), options)
}

/// Commits and configures `tree`, then applies the `BASIC` specs on a branch.
fn create_attribute_branch(tree: Tree, options: &[&str]) -> Tree {
    // As in a real tree, two files may include one header, and some file includes each.
    for header in [BITCODES_HEADER, "clang/include/clang/AST/Attr.h"] {
        append_to_file(&tree, header, "#pragma once\n");
    }
    append_to_file(
        &tree,
        "llvm/lib/IR/Attributes.cpp",
        "using uint8_t = char;\n#define class struct\n#include \"AttributeImpl.h\"\n#undef class\n",
    );
    let tree = configure_build(tree.into_repository(&[]), &[&[ENABLE_CLANG], options].concat());
    tree.run_with_fixtures(&["apply"], &BASIC_SPECS).assert_success();
    tree
}

fn configure_build(tree: Tree, options: &[&str]) -> Tree {
    CommandOutput::from_command(tree.build_command("cmake").args(["-S", "llvm", "-B", "../build"]).args(options))
        .assert_success();
    tree
}

#[test]
fn back_end_that_the_build_omits_is_a_warning() {
    let tree = create_configured_tree(&[ENABLE_CLANG]);
    let rule = "file = ['llvm/lib/Target/Lanai/LanaiISelLowering.cpp']\n[[site]]\nid = 'lanai_mark'\n\
                entry = 'int (?<key>\\w+);'\nplace = 'end'\nwhen = 'true'\ntext = 'int ${name};'";
    tree.write_file(".llvm-attr/anchors/lanai.toml", rule);
    apply_basic_specs(&tree);
    run_verify(&tree, &[]).assert_success().assert_stderr_contains("Lanai/LanaiISelLowering.cpp");
}

fn apply_basic_specs(tree: &Tree) {
    tree.run_with_fixtures(&["apply", "--no-commit"], &BASIC_SPECS).assert_success();
}

fn run_verify(tree: &Tree, options: &[&str]) -> CommandOutput {
    tree.run_with_fixtures(&[&["verify", "--build", "../build", "-j2"], options].concat(), &BASIC_SPECS)
}

fn reconfigure_build(tree: &Tree, option: &str) {
    CommandOutput::from_command(tree.build_command("cmake").args([option, "../build"])).assert_success();
}

/// Sets the shell script `script` as the compiler launcher.
fn set_compiler_launcher(tree: &Tree, script: &str) {
    let launcher = tree.get_home_path("launcher");
    tree.write_script(&launcher, script);
    let setting = format!("-DCMAKE_CXX_COMPILER_LAUNCHER={}", launcher.display());
    reconfigure_build(tree, &setting);
}

fn append_to_file(tree: &Tree, path: &str, text: &str) {
    tree.write_file(path, tree.read_file(path) + text);
}

/// The files that `output` reports as compiled successfully.
fn list_compiled_files(output: &CommandOutput) -> Vec<&str> {
    let lines = output.stderr.lines().filter_map(|line| line.trim().strip_prefix("ok "));
    lines.map(|line| line.split_once(" (").unwrap().0).collect()
}

fn was_shared(output: &CommandOutput, path: &str) -> bool {
    let mut lines = output.stderr.lines();
    let line = lines.find(|line| line.contains(&format!("ok {path} ")));
    line.expect(&output.stderr).ends_with("shared)")
}

#[track_caller]
fn assert_compile_fails(tree: &Tree, path: &str) -> CommandOutput {
    run_verify(tree, &[]).assert_status(1).assert_stderr_contains(&format!("{path} compiles with"))
}

fn find_first_error(output: &CommandOutput) -> &str {
    let mut lines = output.stderr.lines();
    lines.find(|line| line.starts_with("error")).unwrap()
}

#[test]
fn verify_passes_with_each_generator_despite_a_stale_precompiled_header() {
    for generator in GENERATORS {
        let tree = create_configured_tree(&[ENABLE_CLANG, generator]);
        CommandOutput::from_command(tree.build_command("cmake").args(["--build", "../build", "--target", "core"]))
            .assert_success();
        run_verify(&tree, &[]).assert_status(1).assert_stderr_contains("run `llvm-attr apply` first");
        apply_basic_specs(&tree);
        let cache = tree.read_file("../build/CMakeCache.txt");

        let output = run_verify(&tree, &[])
            .assert_success()
            .assert_stderr_contains(&format!("ok {SEMA_DECL_ATTR}"))
            .assert_stderr_contains("ok clang/lib/AST/AttrImpl.cpp");

        assert_eq!(output.stderr.matches(BITCODE_WRITER).count(), 1);
        tree.assert_file_contains("../build/include/llvm/IR/Attributes.inc", "RemoteEntry");
        assert!(!tree.get_home_path("build/include/llvm/IR/Unrelated.inc").exists());
        assert!(!tree.get_home_path("build/built-llvm-as").exists());
        assert_eq!(tree.read_file("../build/CMakeCache.txt"), cache);
    }
}

#[test]
fn only_errors_and_relevant_warnings_fail() {
    let tree = create_configured_tree(&[ENABLE_CLANG, "-GNinja", "-DCMAKE_CXX_FLAGS=-Werror"]);
    apply_basic_specs(&tree);
    tree.write_file(BITCODE_WRITER, tree.read_file(BITCODE_WRITER) + "void theirs() { int Unused; }\n");
    run_verify(&tree, &[]).assert_success();

    let cases = "Alignment AlwaysInline Cold Dereferenceable Naked NoInline NoRecurse OptimizeNone None EndAttrKinds";
    let cases: String = cases.split(' ').map(|kind| format!("case Attribute::{kind}: ")).collect();
    let original_text = tree.read_file(BITCODE_WRITER);
    tree.write_file(
        BITCODE_WRITER,
        format!("{original_text}void forks(Attribute::AttrKind K) {{ switch (K) {{ {cases} break; }} }}\n"),
    );
    run_verify(&tree, &[]).assert_status(1).assert_stderr_contains("a new warning").assert_stderr_contains("-Wswitch");
    tree.write_file(BITCODE_WRITER, original_text);

    tree.replace_in_file(
        SEMA_DECL_ATTR,
        "static void handleNakedAttr",
        "#define handleYourAttributeAttr(...) 1\nstatic void handleNakedAttr",
    );
    run_verify(&tree, &[])
        .assert_status(1)
        .assert_stderr_contains("error")
        .assert_stderr_contains("the rule `sema_handler` wrote this line");
}

#[test]
fn generated_name_in_a_library_or_as_a_namespace_is_ignored() {
    let tree = create_configured_tree(&[ENABLE_CLANG, "-GNinja"]);
    let spec = "[[attribute]]\nspelling = 'code_gen'\ndoc = 'Doc.'\nir.kind = 'string'";
    tree.apply_spec(spec);
    let (library, original_text) = (tree.get_home_path("library.h"), tree.read_file(CODEGEN_MODULE));
    let warning = "inline void f() { int CodeGen; }";
    write_file(&library, warning);
    let namespace = "namespace CodeGen { struct [[deprecated]] Old {}; }\nCodeGen::Old old;";
    for (code, exit_code) in [(format!("#include \"{}\"\n{namespace}", library.display()), 0), (warning.into(), 1)] {
        tree.write_file(CODEGEN_MODULE, format!("{original_text}{code}\n"));
        tree.run_with_spec(&["verify", "--build", "../build"], spec).assert_status(exit_code);
    }
}

#[test]
fn docs_that_tablegen_rejects_fail() {
    let tree = create_configured_tree(&[ENABLE_CLANG, "-GNinja"]);
    apply_basic_specs(&tree);
    tree.replace_in_file(DOCS_TD, "def InliningDocs", "def OtherDocs");
    let output = run_verify(&tree, &[]).assert_status(1).assert_stderr_contains("InliningDocs is not defined");
    assert!(!output.stderr.contains("[3/3]"));
}

#[test]
fn full_builds_only_the_tools_that_the_tests_run() {
    let tree = create_configured_tree(&[ENABLE_CLANG, "-GNinja"]);
    let full_arguments = ["verify", "--build", "../build", "--full"];
    let inlinable_spec = "[[attribute]]\nspelling = 'mark'\ndoc = 'Marks.'\nir.inlining = 'allow'";
    tree.apply_spec(inlinable_spec);
    tree.run_with_spec(&full_arguments, inlinable_spec).assert_success();
    assert!(tree.get_home_path("build/built-llvm-dis").exists() && !tree.get_home_path("build/built-opt").exists());
    tree.run_with_spec(&["remove", "--no-commit"], inlinable_spec).assert_success();
    apply_basic_specs(&tree);
    let mut command = tree.build_tool_command(&full_arguments);
    CommandOutput::from_command(command.args(BASIC_SPECS.map(get_spec_path)).envs([
        ("LIT_OPTS", "-sv"),
        ("LIT_UNSUPPORTED", "Bitcode"),
        ("LIT_UNSUPPORTED_NOT", "Sema"),
    ]))
    .assert_success()
    .assert_stderr_contains("running 13 tests");
    assert!(tree.get_home_path("build/built-opt").exists());
    tree.replace_in_file("clang/test/Misc/pragma-attribute-supported-attributes-list.test", "RUN:", "");
    let output = run_verify(&tree, &["--full"])
        .assert_status(1)
        .assert_stderr_contains("12 of 13 tests passed")
        .assert_stderr_contains("it has no command");
    assert!(find_first_error(&output).ends_with("attributes-list.test"));
    assert!(!output.stderr.contains("Did not find"));
}

#[test]
fn full_allows_only_existing_tests_to_be_unsupported() {
    let tree = create_configured_tree(&[ENABLE_CLANG, "-GNinja"]);
    apply_basic_specs(&tree);
    let requires_line = "// REQUIRES: x86-registered-target\n";
    let test_path = "Misc/pragma-attribute-supported-attributes-list.test";
    append_to_file(&tree, &format!("clang/test/{test_path}"), requires_line);
    run_verify(&tree, &["--full"])
        .assert_success()
        .assert_stderr_contains(&format!("warning: this build cannot run {test_path}\n"));
    append_to_file(&tree, "clang/test/Sema/attr-remote-entry.c", requires_line);
    run_verify(&tree, &["--full"])
        .assert_status(1)
        .assert_stderr_contains("error: UNSUPPORTED: Suite :: Sema/attr-remote-entry.c");
}

#[test]
fn full_builds_the_tablegen_that_a_test_runs_even_if_the_build_uses_another() {
    let external_tree = Tree::empty();
    let program = external_tree.get_home_path("tblgen");
    external_tree.write_script(&program, "touch \"$0.ran\"");
    let setting = format!("-DCLANG_TABLEGEN={}", program.display());
    let tree = create_configured_tree(&[ENABLE_CLANG, "-GNinja", &setting]);
    apply_basic_specs(&tree);
    run_verify(&tree, &["--full"]).assert_success();
    assert!(external_tree.get_home_path("tblgen.ran").exists());
}

#[test]
fn invalid_build_directory_is_reported_with_help() {
    let (tree, other_tree) = (create_configured_tree(&["-GNinja"]), Tree::new_modern());
    apply_basic_specs(&tree);
    apply_basic_specs(&other_tree);
    run_verify(&tree, &[])
        .assert_status(1)
        .assert_stderr_contains("does not build Clang")
        .assert_stderr_contains(ENABLE_CLANG);
    run_verify(&other_tree, &[]).assert_status(1).assert_stderr_contains("not a CMake build directory");
    other_tree
        .run_with_fixtures(&["verify", "--build", tree.get_home_path("build").to_str().unwrap()], &BASIC_SPECS)
        .assert_status(1)
        .assert_stderr_contains("belongs to another tree");
    std::fs::remove_file(tree.get_home_path("build/compile_commands.json")).unwrap();
    run_verify(&tree, &[]).assert_status(1).assert_stderr_contains("CMAKE_EXPORT_COMPILE_COMMANDS");
}

#[test]
fn an_interrupt_stops_the_launcher_and_its_children() {
    let tree = create_configured_tree(&[ENABLE_CLANG, "-GNinja"]);
    set_compiler_launcher(&tree, "sleep 600 & echo $! >\"$HOME/pid.new\"; mv \"$HOME/pid.new\" \"$HOME/pid\"; wait");
    apply_basic_specs(&tree);
    let mut child = tree
        .build_tool_command(&["verify", "--build", "../build", "-j1", &get_spec_path("minimal")])
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let wait_until = |condition: &dyn Fn() -> bool| {
        let start_time = Instant::now();
        while !condition() {
            assert!(start_time.elapsed() < Duration::from_secs(120));
            std::thread::sleep(Duration::from_millis(20));
        }
    };
    wait_until(&|| tree.get_home_path("pid").exists());
    CommandOutput::from_command(tree.build_command("sh").args(["-c", &format!("kill -INT {}", child.id())]))
        .assert_success();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    wait_until(&|| {
        !CommandOutput::from_command(tree.build_command("ps").args([
            "-o",
            "stat=",
            "-p",
            tree.read_file("../pid").trim(),
        ]))
        .stdout
        .starts_with(['S', 'R'])
    });
}

#[test]
fn sighup_stops_verify_except_under_nohup() {
    let tree = create_configured_tree(&[ENABLE_CLANG, "-GNinja"]);
    set_compiler_launcher(&tree, "kill -HUP $PPID; exec \"$@\"");
    apply_basic_specs(&tree);
    for (wrapper, exit_code) in [(&["env", "--default-signal=HUP"][..], 130), (&["nohup"], 0)] {
        let mut command = tree.build_command(wrapper[0]);
        command.args(&wrapper[1..]).arg(env!("CARGO_BIN_EXE_llvm-attr"));
        command.args(["verify", "--build", "../build"]);
        CommandOutput::from_command(command.args(BASIC_SPECS.map(get_spec_path))).assert_status(exit_code);
    }
}

#[test]
fn a_failed_build_shows_its_error_first() {
    let tree = create_configured_tree(&[ENABLE_CLANG, "-GNinja"]);
    apply_basic_specs(&tree);
    let script = "echo chatter; echo 'Attr.td:1:1: error: no such class'; exit 1";
    tree.write_file("llvm/utils/tblgen.sh", script);
    run_verify(&tree, &[]).assert_status(1).assert_stderr_contains("note: Attr.td:1:1: error: no such class");
}

#[test]
fn unity_build_is_reported_as_the_cause() {
    let tree = create_configured_tree(&[ENABLE_CLANG, "-GNinja", "-DCMAKE_UNITY_BUILD=ON"]);
    apply_basic_specs(&tree);
    run_verify(&tree, &[])
        .assert_status(1)
        .assert_stderr_contains("is a unity build")
        .assert_stderr_contains("-DCMAKE_UNITY_BUILD=OFF");
}

#[test]
fn a_generated_header_may_include_another() {
    let tree = Tree::new_modern();
    let script = r#"case $3 in *Attrs.inc) echo '#if 0
#include "llvm/IR/Unrelated.inc"
#endif' >>"$3" ;; esac"#;
    append_to_file(&tree, "llvm/utils/tblgen.sh", script);
    let tree = create_attribute_branch(tree, &["-GNinja"]);
    run_verify(&tree, &[]).assert_success();
    assert!(tree.get_home_path("build/include/llvm/IR/Unrelated.inc").exists());
}

#[test]
fn committed_modified_staged_and_untracked_files_are_compiled() {
    for generator in GENERATORS {
        let tree = create_attribute_branch(Tree::new_modern(), &[generator]);
        assert!(!list_compiled_files(&run_verify(&tree, &[]).assert_success()).contains(&UNEDITED_FILE));
        append_to_file(&tree, UNEDITED_FILE, INVALID_CODE);
        assert_compile_fails(&tree, UNEDITED_FILE);
        tree.run_git(&["add", UNEDITED_FILE]);
        assert_compile_fails(&tree, UNEDITED_FILE);
        tree.commit_all("Break it");
        assert_compile_fails(&tree, UNEDITED_FILE);
        tree.run_git(&["revert", "--no-edit", "HEAD"]);

        // This file has a compile command only after CMake reruns.
        let new = "llvm/tools/new one.cpp";
        tree.write_file(new, INVALID_CODE);
        run_verify(&tree, &[])
            .assert_success()
            .assert_stderr_contains("1 file outside this build")
            .assert_stderr_contains(new);
        append_to_file(&tree, CMAKE_LISTS, "add_library(new OBJECT \"tools/new one.cpp\")\n");
        assert_compile_fails(&tree, new);
    }
}

#[test]
fn files_outside_the_build_are_reported_on_each_run_except_tests() {
    let tree = create_attribute_branch(Tree::new_modern(), &["-GNinja"]);
    for path in ["lldb/Other.cpp", "llvm/include/Unused.h", "clang/test/Sema/bad.cpp"] {
        tree.write_file(path, INVALID_CODE);
    }
    for _ in 0..2 {
        let output = run_verify(&tree, &[]).assert_success().assert_stderr_contains("2 files outside this build");
        output.assert_stderr_contains("lldb/Other.cpp").assert_stderr_contains("llvm/include/Unused.h");
    }
}

#[test]
fn a_changed_or_deleted_header_is_compiled_through_a_file_that_includes_it() {
    let (tree, inner_header) = (Tree::new_modern(), "llvm/include/llvm/Inner.h");
    tree.write_file(inner_header, "");
    tree.write_file("llvm/include/llvm/Outer.h", "#include \"Inner.h\"\n");
    append_to_file(&tree, UNEDITED_FILE, "#include \"llvm/Outer.h\"\n");
    let tree = create_attribute_branch(tree, &["-GNinja"]);
    tree.write_file(inner_header, INVALID_CODE);
    assert_compile_fails(&tree, UNEDITED_FILE);
    std::fs::remove_file(tree.root.join(inner_header)).unwrap();
    assert_compile_fails(&tree, UNEDITED_FILE);
}

#[test]
fn file_that_mentions_the_attribute_is_compiled_without_git() {
    let tree = create_configured_tree(&[ENABLE_CLANG, "-GNinja"]);
    apply_basic_specs(&tree);
    append_to_file(&tree, UNEDITED_FILE, &format!("{INVALID_CODE}// Attribute::RemoteEntry\n"));
    let output = run_verify(&tree, &[]).assert_success().assert_stderr_contains("Without git");
    assert!(!output.stderr.contains("shared"));
    append_to_file(&tree, UNEDITED_FILE, "auto kind = Attribute::RemoteEntry;\n");
    assert_compile_fails(&tree, UNEDITED_FILE);
}

#[test]
fn untracked_tree_inside_a_repository_is_not_treated_as_changed() {
    let tree = create_configured_tree(&[ENABLE_CLANG, "-GNinja"]);
    apply_basic_specs(&tree);
    append_to_file(&tree, UNEDITED_FILE, INVALID_CODE);
    tree.run_git(&["init", ".."]);
    tree.run_git(&["commit", "--allow-empty", "-m", "Dotfiles"]);
    run_verify(&tree, &[]).assert_success().assert_stderr_contains("Without git");
}

#[test]
fn only_the_newest_commits_of_a_large_fork_are_compiled() {
    let tree = create_attribute_branch(Tree::new_modern(), &["-GNinja"]);
    let (old_path, mentioning_path) = ("llvm/lib/Old.cpp", "llvm/lib/Naming.cpp");
    (0..200).for_each(|index| tree.write_file(&format!("fork/{index}.cpp"), ""));
    tree.write_file(old_path, INVALID_CODE);
    tree.write_file(mentioning_path, "struct RemoteEntryAttr;\n");
    tree.commit_all("Years of work");
    append_to_file(&tree, UNEDITED_FILE, "int fine;\n");
    tree.commit_all("Yesterday");
    tree.commit_all("Today");
    let output = run_verify(&tree, &[]).assert_success();
    let output = output.assert_stderr_contains(&format!("after {:.12}", tree.run_git(&["rev-parse", "HEAD~2"])));
    assert!([UNEDITED_FILE, mentioning_path].iter().all(|path| list_compiled_files(&output).contains(path)));
}

#[test]
fn results_are_cached_and_one_edit_recompiles_one_file() {
    for (generator, compiler) in GENERATORS.into_iter().zip(list_compiler_options()) {
        let tree = create_attribute_branch(Tree::new_modern(), &[generator, &compiler]);
        assert!(was_shared(&run_verify(&tree, &[]).assert_success(), BITCODE_WRITER));
        let output = run_verify(&tree, &[]).assert_success().assert_stderr_contains("up to date");
        assert!(list_compiled_files(&output).is_empty());

        append_to_file(&tree, BITCODE_WRITER, "");
        let output = run_verify(&tree, &[]).assert_success().assert_stderr_contains("Generating");
        assert!(list_compiled_files(&output).is_empty());

        tree.write_file(BITCODE_WRITER, format!("// Moves our lines.\n{}", tree.read_file(BITCODE_WRITER)));
        assert_eq!(list_compiled_files(&run_verify(&tree, &[]).assert_success()), [BITCODE_WRITER]);
        run_verify(&tree, &[]).assert_success().assert_stderr_contains("up to date");
    }
}

/// The default compiler, and Clang if it is installed.
fn list_compiler_options() -> [String; 2] {
    let is_installed = |name: &&str| std::process::Command::new(name).arg("-v").output().is_ok();
    let clang = ["clang++", "clang++-19"].into_iter().find(is_installed);
    ["c++", clang.unwrap_or("c++")].map(|name| format!("-DCMAKE_CXX_COMPILER={name}"))
}

#[test]
fn changed_compiler_input_invalidates_the_cache() {
    for (generator, compiler) in GENERATORS.into_iter().zip(list_compiler_options()) {
        let tree = Tree::new_modern();
        let [first_directory, second_directory] = ["first", "second"].map(|name| tree.get_home_path(name));
        write_file(&second_directory.join("library.h"), "");
        let code = "#include <library.h>\n#ifdef BREAK\n#error\n#endif\n";
        append_to_file(&tree, BITCODE_WRITER, code);
        let flags =
            format!("-DCMAKE_CXX_FLAGS=-isystem {} -isystem {}", first_directory.display(), second_directory.display());
        let tree = create_attribute_branch(tree, &[generator, &compiler, &flags]);
        run_verify(&tree, &[]).assert_success();

        for shadowing_header in [
            first_directory.join("library.h"),
            second_directory.join("library.h"),
            tree.root.join("llvm/include/library.h"),
            tree.root.join("llvm/lib/Bitcode/Writer/llvm/IR/Attributes.h"),
            tree.get_home_path("build/include/library.h"),
        ] {
            let original_content = std::fs::read(&shadowing_header);
            write_file(&shadowing_header, INVALID_CODE);
            assert_compile_fails(&tree, BITCODE_WRITER);
            match original_content {
                Ok(text) => write_file(&shadowing_header, text),
                Err(_) => std::fs::remove_file(&shadowing_header).unwrap(),
            }
            run_verify(&tree, &[]).assert_success();
        }

        let original_text = tree.read_file(KINDS_TD);
        tree.replace_in_file(KINDS_TD, "def Cold ", "def Chilly ");
        run_verify(&tree, &[]).assert_status(1).assert_stderr_contains("compiles with an error");
        tree.write_file(KINDS_TD, original_text);
        run_verify(&tree, &[]).assert_success();

        reconfigure_build(&tree, &format!("{flags} -DBREAK"));
        assert_compile_fails(&tree, BITCODE_WRITER);
    }
}

#[test]
fn changed_compiler_invalidates_the_cache() {
    let tree = Tree::new_modern();
    let compiler = tree.get_home_path("compiler");
    tree.write_script(&compiler, "exec c++ \"$@\"");
    let setting = format!("-DCMAKE_CXX_COMPILER={}", compiler.display());
    let tree = create_attribute_branch(tree, &["-GNinja", &setting]);
    run_verify(&tree, &[]).assert_success();
    tree.write_script(&compiler, "case $* in *-fsyntax-only*) exit 1 ;; esac; exec c++ \"$@\"");
    run_verify(&tree, &[]).assert_status(1).assert_stderr_contains("does not compile");
}

#[test]
fn changed_warning_pattern_invalidates_the_cache() {
    let tree = create_configured_tree(&[ENABLE_CLANG, "-GNinja"]);
    let format_spec = |name| format!("[[attribute]]\nspelling = '{name}'\ndoc = 'Doc.'\n");
    let verify_spec = |spec: &str| tree.run_with_spec(&["verify", "--build", "../build"], spec);
    let (single_spec, combined_spec) = (format_spec("one"), format_spec("one") + &format_spec("two"));
    tree.apply_spec(&combined_spec);
    append_to_file(&tree, "clang/lib/AST/AttrImpl.cpp", "void f() { int Two; }\n");
    verify_spec(&single_spec).assert_success();
    verify_spec(&combined_spec).assert_status(1).assert_stderr_contains("AttrImpl.cpp compiles with a new warning");
}

#[test]
fn file_edited_during_compilation_is_not_cached() {
    let tree = create_attribute_branch(Tree::new_modern(), &["-GNinja"]);
    let header = "llvm/lib/IR/Late.h";
    tree.write_file(header, "");
    // The scanner cannot resolve a macro include, so it first reads the header after compilation.
    append_to_file(&tree, UNEDITED_FILE, "#define LATE \"Late.h\"\n#include LATE\n");
    let edit_command = format!("echo '{INVALID_CODE}' >'{}'", tree.root.join(header).display());
    set_compiler_launcher(&tree, &format!("\"$@\" || exit; case $* in *Verifier.cpp*) {edit_command} ;; esac"));
    run_verify(&tree, &[]).assert_success().assert_stderr_contains("Late.h changed while");
    assert_compile_fails(&tree, UNEDITED_FILE);
}

#[test]
fn user_edited_file_is_compiled_separately() {
    let tree = create_attribute_branch(Tree::new_modern(), &["-GNinja"]);
    append_to_file(&tree, BITCODE_WRITER, "int theirs;\n");
    tree.commit_all("Add to the writer");
    let output = tree.run_with_fixtures(&["verify", "--build", "../build", "-j1"], &BASIC_SPECS).assert_success();
    assert!(was_shared(&output, BITCODE_READER) && was_shared(&output, CODE_EXTRACTOR));
    assert!(!was_shared(&output, BITCODE_WRITER));
}

#[test]
fn separately_compiled_files_share_a_precompiled_header_that_hides_no_error() {
    for compiler in list_compiler_options() {
        let tree = Tree::new_modern();
        tree.write_file("llvm/include/Common.h", "#pragma once\nstruct Common {};\n");
        tree.write_file("llvm/include/Extra.h", "#pragma once\nstruct Extra {};\n");
        let prepend_include =
            |path, name| tree.write_file(path, format!("#include \"{name}\"\n") + &tree.read_file(path));
        prepend_include(BITCODE_READER, "Extra.h");
        prepend_include(BITCODE_READER, "Common.h");
        prepend_include(BITCODE_WRITER, "Common.h");
        let tree = create_attribute_branch(tree, &["-GNinja", &compiler]);
        let log_path = tree.get_home_path("commands.log");
        set_compiler_launcher(&tree, &format!("echo \"$*\" >> '{}'; exec \"$@\"", log_path.display()));
        append_to_file(&tree, BITCODE_READER, "Extra from_reader;\n");
        append_to_file(&tree, BITCODE_WRITER, "Common from_writer;\n");
        run_verify(&tree, &[]).assert_success();
        let log = std::fs::read_to_string(log_path).unwrap();
        for path in [BITCODE_READER, BITCODE_WRITER] {
            let commands = Vec::from_iter(log.lines().filter(|command| command.contains(path)));
            assert!(matches!(commands[..], [command] if command.contains("/common.h ")), "{log}");
        }

        // The precompiled headers are inputs of the cached results.
        tree.write_file("llvm/include/Common.h", "#pragma once\n");
        assert_compile_fails(&tree, BITCODE_WRITER);
        tree.write_file("llvm/include/Common.h", "#pragma once\nstruct Common {}; // Restored.\n");
        append_to_file(&tree, BITCODE_WRITER, "Extra not_included;\n");
        assert_compile_fails(&tree, BITCODE_WRITER);
    }
}

#[test]
fn files_of_a_failed_batch_are_compiled_separately() {
    let tree = Tree::new_modern();
    for path in [BITCODE_READER, BITCODE_WRITER, CODE_EXTRACTOR] {
        append_to_file(&tree, path, "namespace { struct Twice {}; }\n");
    }
    let tree = create_attribute_branch(tree, &["-GNinja"]);
    let output = run_verify(&tree, &[]).assert_success().assert_stderr_contains("fail together");
    assert!(
        [BITCODE_READER, BITCODE_WRITER, CODE_EXTRACTOR].iter().all(|path| list_compiled_files(&output).contains(path))
    );
}

#[test]
fn files_with_conflicting_include_paths_are_not_batched() {
    let tree = Tree::new_modern();
    tree.write_file("llvm/a/Config.h", "");
    tree.write_file("llvm/b/Config.h", INVALID_CODE);
    for (path, directory) in [(BITCODE_READER, "a"), (BITCODE_WRITER, "b")] {
        append_to_file(&tree, path, "#include <Config.h>\n");
        let property = format!("INCLUDE_DIRECTORIES ${{CMAKE_SOURCE_DIR}}/{directory}");
        append_to_file(&tree, CMAKE_LISTS, &format!("set_property(SOURCE ../{path} PROPERTY {property})\n"));
    }
    let tree = create_attribute_branch(tree, &["-GNinja"]);
    let options = ["verify", "--build", "../build", "-j1"];
    let output = tree.run_with_fixtures(&options, &BASIC_SPECS).assert_status(1);
    output.assert_stderr_contains(&format!("{BITCODE_WRITER} compiles with an error"));
}

#[test]
fn files_with_the_same_static_function_name_are_not_batched() {
    let tree = Tree::new_modern();
    for path in [BITCODE_READER, BITCODE_WRITER, CODE_EXTRACTOR] {
        append_to_file(&tree, path, "static inline int\ntwice(int) { return 2; }\n");
    }
    let output = run_verify(&create_attribute_branch(tree, &["-GNinja"]), &[]).assert_success();
    assert!(!output.stderr.contains("fail together"), "{}", output.stderr);
}

#[test]
fn manual_edit_passes_and_an_error_in_spec_code_is_located_in_the_spec() {
    let tree = create_configured_tree(&[ENABLE_CLANG, "-GNinja"]);
    let format_spec = |method_name| {
        build_mark_spec(&format!("handler = 'explicit'\ncode.function = '''\n(void)D;\nF->{method_name}();\n'''"))
    };
    let apply_and_verify = |method_name| {
        tree.run_with_spec(&["apply", "--update", "--no-commit"], format_spec(method_name)).assert_success();
        tree.run_with_spec(&["verify", "--build", "../build"], format_spec(method_name))
    };
    apply_and_verify("getContxt").assert_status(1).assert_stderr_contains("spec.toml:7:1");
    let handler_call = "  handleSimpleAttribute<MarkAttr>";
    tree.replace_in_file(SEMA_DECL_ATTR, handler_call, &format!("  (void)S.Context;\n{handler_call}"));
    apply_and_verify("getContext").assert_success();
    tree.assert_file_contains(SEMA_DECL_ATTR, "(void)S.Context;");
}
