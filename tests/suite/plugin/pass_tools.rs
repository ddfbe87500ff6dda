//! Tests what the author of a pass uses: options, assertions, headers, `opt`, `llc` and the linker.

use super::{Project, SPEC};
use crate::support::*;
use llvm_attr::plugin::Platform;

const COMPILE: &str = "llvm-attr try -- -c input.c";
const PRINT_NAME: &str = "errs() << \"saw \" << F.getName() << \"\\n\";";

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn invalid_ir_is_an_error_that_names_the_pass() {
    // The pass also returns PreservedAnalyses::all(), as a first attempt often does.
    let project = Project::new("", "F.back().getTerminator()->eraseFromParent();");
    for script in [COMPILE, "llvm-attr try -- -O2 -c input.c"] {
        let output = project.run_script(script).assert_status(1);
        let output = output.assert_stderr_contains("error: the pass traced produced invalid IR");
        assert!(!output.stderr.contains("bug report"), "{}", output.stderr);
    }
    assert_eq!(Vec::from_iter(project.0.read_files().into_keys()), ["input.c", "llvm-attr.toml", "traced.cpp"]);
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn options_statistics_and_printing_work_in_clang_and_opt() {
    let declarations = "#define DEBUG_TYPE \"traced\"\n#include \"llvm/ADT/Statistic.h\"\n\
        #include \"llvm/Support/CommandLine.h\"\nstatic cl::opt<bool> Loops(\"traced-loops\");\nSTATISTIC(Count, \"Seen\");";
    let project = Project::new(declarations, "++Count; errs() << (Loops ? \"is on\\n\" : \"is off\\n\");");
    project.assert_script_succeeds("llvm-attr try -- -S -emit-llvm input.c").assert_stderr_contains("is off");
    for script in [
        "llvm-attr try -- -c input.c -mllvm -traced-loops -mllvm -stats -mllvm -print-after=traced",
        "llvm-attr try --tool opt -- -passes='default<O1>,traced' input.ll -o /dev/null -traced-loops -stats -print-after=traced",
    ] {
        let output = project.assert_script_succeeds(script).assert_stderr_contains("1 traced - Seen");
        let stderr = output.assert_stderr_contains("IR Dump After TracedPass").stderr;
        assert!(stderr.matches("is on").count() == 1 && !stderr.contains("disabled"), "{stderr}");
    }
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn assertions_of_the_pass_and_of_llvms_headers_fire() {
    let project = Project::new("", "assert(F.arg_size() == 7 && \"my invariant\");");
    let script = "llvm-attr try -- -c -fno-crash-diagnostics input.c";
    project.run_script(script).assert_stderr_contains("my invariant");
    project.write_pass("", "(void)cast<GlobalVariable>(static_cast<Value *>(&F));");
    project.run_script(script).assert_stderr_contains("argument of incompatible type");
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn every_file_that_a_compile_or_the_link_reads_is_tracked() {
    let project = Project::new("", "");
    let outside_header = project.0.get_home_path("outside.h");
    let includes = format!(
        "#include \"util.h\"\n#include <deep.h>\n#include {outside_header:?}\nextern \"C\" int linked();\nint helper();"
    );
    project
        .write_pass(&includes, "errs() << \"=\" << UTIL << DEEP << OUTSIDE << FLAG << helper() << linked() << \"=\";");
    let keys = "['traced.cpp', 'sub/helper.cpp']\ncompile_options = ['-I', 'my include', '-DFLAG=1']\nlink_options = ['-L.', '-llinked']";
    project.0.write_file("llvm-attr.toml", SPEC.replace("'traced.cpp'", keys));
    write_file(&outside_header, "#define OUTSIDE 1\n");
    let files = [
        ("util.h", "#define UTIL 1\n"),
        ("my include/deep.h", "#define DEEP 1\n"),
        ("sub/helper.cpp", "int helper() { return 1; }\n"),
        ("linked.c", "int linked(void) { return 1; }\n"),
    ];
    files.iter().for_each(|(path, text)| project.0.write_file(path, text));
    let build_library = "clang -c -fPIC linked.c; ar rcs liblinked.a linked.o";
    project.assert_script_succeeds(build_library);
    project.assert_script_succeeds(COMPILE).assert_stderr_contains("=111111=");
    for (edit, expected_output, compile_count) in [
        ("true", "=111111=", 0),
        ("sed -i s/1/2/ util.h", "=211111=", 1),
        ("sed -i s/1/2/ 'my include/deep.h'", "=221111=", 1),
        ("sed -i s/1/2/ ../outside.h", "=222111=", 1),
        ("sed -i s/1/2/ sub/helper.cpp", "=222121=", 1),
        (&format!("sed -i s/1/2/ linked.c; {build_library}"), "=222122=", 0),
    ] {
        let script = format!("{edit}; cd sub; llvm-attr try ../llvm-attr.toml -- -c ../input.c");
        let stderr = project.assert_script_succeeds(&script).assert_stderr_contains(expected_output).stderr;
        assert_eq!(stderr.matches("Compiling").count(), compile_count, "{edit}: {stderr}");
    }
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn source_without_its_include_fails_as_it_would_in_a_tree() {
    let project = Project::new("", "");
    project.0.write_file("llvm-attr.toml", SPEC.replace("'traced.cpp'", "['traced.cpp', 'helper.cpp']"));
    project.0.write_file("helper.cpp", "int count(llvm::Module &M) { return M.size(); }\n");
    project.run_script(COMPILE).assert_status(1).assert_stderr_contains("helper.cpp:1:");
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn link_pass_runs_once_on_the_whole_program_or_is_an_error() {
    let project = Project::new("", PRINT_NAME);
    project.0.write_file("llvm-attr.toml", format!("{SPEC}stage = 'link'\n"));
    project.0.write_file("other.c", "__attribute__((traced, used)) void other(void) {}\n");
    for flags in ["-O0", "-O2", "-O3 -Wl,--load-pass-plugin=plugin/passes.so"] {
        let script = format!(
            "llvm-attr build -o plugin; clang --config=plugin/clang.cfg -flto {flags} input.c other.c; ./a.out"
        );
        let stderr = project.assert_script_succeeds(&script).assert_stdout_contains("40").stderr;
        assert_eq!(["saw twice", "saw other"].map(|text| stderr.matches(text).count()), [1, 1], "{stderr}");
    }
    for flags in ["", "-flto=thin"] {
        project.run_script(&format!("{COMPILE} {flags}")).assert_status(1).assert_stderr_contains("add -flto");
    }
    let script = format!("{COMPILE} -flto; clang -fuse-ld=lld -shared -Wl,--gc-sections input.o");
    project.run_script(&script).assert_status(1).assert_stderr_contains("need_lld_cfg");
}

#[test]
#[cfg_attr(not(has_plugin_machine_passes), ignore = "set LLVM_ATTR_TRY to Clang 21 or later")]
fn machine_pass_runs_in_llc_and_under_both_kinds_of_lto() {
    let project = Project::new("", PRINT_NAME);
    project
        .0
        .write_file("llvm-attr.toml", format!("{SPEC}stage = 'end'\n[[pass]]\nname = 'late'\nstage = 'machine'\n"));
    for flags in ["-flto -O0", "-flto -O2", "-flto=thin -O0", "-flto=thin -O3"] {
        let output = project
            .assert_script_succeeds(&format!("llvm-attr try -- {flags} -rdynamic -Rpass=late input.c >&2; ./a.out"));
        let stderr = output.assert_stdout_contains("40").stderr;
        assert_eq!(["saw twice", "twice has traced"].map(|text| stderr.matches(text).count()), [1, 1], "{stderr}");
    }
    let output = project.run_script("clang $(llvm-attr try --flags) -flto=thin -fuse-ld=lld input.c");
    output.assert_status(1).assert_stderr_contains("need_lld_cfg");

    let script = "llvm-attr try -- -S -emit-llvm input.c; llvm-attr try --tool llc -- input.ll -pass-remarks=late -o -";
    project
        .assert_script_succeeds(&format!("{script} -stop-after=late"))
        .assert_stderr_contains("twice has")
        .assert_stdout_contains("body:");
    assert!(!project.assert_script_succeeds(&format!("{script} -stop-before=late")).stderr.contains("twice has"));
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn generated_test_fails_if_the_skeleton_does_nothing() {
    for keys in [
        "ir.kind = 'string'",
        "ir.kind = 'metadata'\nrepeatable = true\nargs = [{ name = 'Size', type = 'int' }]",
        "ir.kind = 'annotation'",
        "ir = { kind = 'string', on = 'call' }",
        "ir = { kind = 'string', on = 'return' }",
        "ir.kind = 'string'\nsubjects = ['ParmVar']",
        "ir.kind = 'annotation'\nsubjects = ['ParmVar']",
        "ir.kind = 'metadata'\nsubjects = ['GlobalVar']",
        "ir.kind = 'annotation'\nsubjects = ['GlobalVar']",
        "ir.kind = 'metadata'\nsubjects = ['LocalVar']",
        "ir.kind = 'annotation'\nsubjects = ['Field']",
    ] {
        let (tree, project) = (Tree::new("markdown"), Project(Tree::empty()));
        let spec = build_mark_spec(&format!("{keys}\n[[pass]]\nname = 'finder'"));
        tree.apply_spec(&spec);
        let test_text = tree.read_file("llvm/test/Transforms/Util/pass-finder.ll");
        let commands = test_text.lines().filter_map(|line| line.strip_prefix("; RUN: "));
        let script = Vec::from_iter(commands).join("\n").replace("%s", "test.ll").replace("%t", "out");
        let script = script.replace("opt test.ll", "llvm-attr try --tool opt -- test.ll");
        project.0.write_file("llvm-attr.toml", spec);
        project.0.write_file("test.ll", test_text);
        project.assert_script_succeeds(&script);
        let script_without_pass = script.replace("-passes=finder", "-passes=verify");
        assert_ne!(project.run_script(&script_without_pass).exit_code, Some(0), "{keys}");
    }
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn new_project_runs_and_clangd_finds_its_headers() {
    let project = Project(Tree::empty());
    let script = "llvm-attr new my_mark --pass; clangd --check=my-mark.cpp --check-locations=false\n\
                  llvm-attr try -- -Rpass=my-mark my-mark-example.c; ./a.out";
    project.assert_script_succeeds(script).assert_stderr_contains("marked has my_mark");
    project.0.replace_in_file("llvm-attr.toml", "# args =", "args =");
    project.0.replace_in_file("my-mark.cpp", "Mark.str()", "Twine(Mark.getLevel())");
    let check = "clangd --check=my-mark.cpp --check-locations=false";
    project.run_script(check).assert_stderr_contains("no member named 'getLevel'");
    project.assert_script_succeeds(&format!("llvm-attr try --flags; {check}"));
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn clang_cl_loads_the_plugin() {
    let project = Project::new("", PRINT_NAME);
    let script = "ln -s \"$(command -v clang)\" clang-cl; llvm-attr try --clang ./clang-cl -- /c /WX -- input.c; test -f input.obj";
    project.assert_script_succeeds(script).assert_stderr_contains("saw twice");
}

#[test]
#[cfg_attr(not(other_clang), ignore = "set LLVM_ATTR_TRY and LLVM_ATTR_OTHER_CLANG")]
fn wrong_clang_gets_an_error_that_names_both_versions() {
    let (project, other_clang) = (Project::new("", ""), std::env::var("LLVM_ATTR_OTHER_CLANG").unwrap());
    let [version, other_version] =
        ["clang", &other_clang].map(|clang| project.assert_script_succeeds(&format!("{clang} -dumpversion")).stdout);
    project
        .run_script(&format!("{other_clang} $(llvm-attr try --flags) -c input.c"))
        .assert_status(1)
        .assert_stderr_contains(&format!("built for Clang {}", version.trim()))
        .assert_stderr_contains(&format!("this program is Clang {}", other_version.trim()));
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn mach_o_link_flags_allow_undefined_llvm_symbols() {
    let project = Project(Tree::empty());
    project.0.write_file("plugin.c", "void LLVMShutdown(void);\nvoid run(void) { LLVMShutdown(); }\n");
    let link = "clang --target=arm64-apple-macos14 -fuse-ld=lld -nostdlib plugin.c -o plugin.so";
    project.run_script(&format!("{link} -shared")).assert_status(1).assert_stderr_contains("undefined symbol");
    let flags = Platform::from_triple("arm64-apple-darwin23.6.0").list_link_flags("plugin.so");
    project.assert_script_succeeds(&format!("{link} {}", flags.join(" ")));
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn mark_of_a_local_is_rejected_for_amdgpu_only_where_it_is_used() {
    let project = Project(Tree::empty());
    project.0.write_file("llvm-attr.toml", build_mark_spec("subjects = ['LocalVar']\nir.kind = 'metadata'"));
    project.0.write_file("input.c", "int get(void) { ATTRIBUTE int local = 1; return local; }\n");
    let script = "llvm-attr try -- --target=amdgcn-amd-amdhsa -nogpulib -S -emit-llvm input.c";
    project.assert_script_succeeds(&format!("{script} -DATTRIBUTE="));
    let output = project.run_script(&format!("{script} '-DATTRIBUTE=__attribute__((mark))'")).assert_status(1);
    output.assert_stderr_contains("input.c:1:").assert_stderr_contains("for AMDGPU").assert_stderr_contains("1 error");
}
