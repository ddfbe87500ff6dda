//! Passing a list file to `try`, `build` and `export`. The behaviour suite tests what lists mean.

use super::Project;
use crate::support::*;

const LIST_SPEC: &str = "[[attribute]]\nspelling = 'traced'\ndoc = 'Traces.'\nlist_file = true\ntable = 'traces'\n\
                         args = [{ name = 'Level', type = 'unsigned' }]\n";
const PROGRAM: &str = "#include \"attributes.h\"\n#include <stdio.h>\nvoid listed(void) {}\nint main(void) {\n\
                       for (const struct traces_record *trace = traces_begin(); trace != traces_end(); trace++)\n\
                       printf(\"%s %u;\", trace->name, trace->level);\n}\n";

fn create_project() -> Project {
    let project = Project(Tree::empty());
    project.0.write_file("llvm-attr.toml", LIST_SPEC);
    project.0.write_file("main.c", PROGRAM);
    project.0.write_file("my list.txt", "[traced(1)]\nfun:listed\n");
    project
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn try_reads_the_list_and_makes_it_a_dependency() {
    let project = create_project();
    for arguments in ["--attribute-list 'my list.txt' --", "-- '-fattribute-list=my list.txt'"] {
        let script = format!("llvm-attr try {arguments} -MD -MF main.d main.c; ./a.out; cat main.d");
        project
            .assert_script_succeeds(&script)
            .assert_stdout_contains("listed 1;")
            .assert_stdout_contains("my\\ list.txt");
    }
    let script = "llvm-attr try --flags --attribute-list 'my list.txt'";
    let first_flags = project.assert_script_succeeds(script).stdout;
    project.0.write_file("my list.txt", "[traced(2)]\nfun:listed\n");
    assert_ne!(project.assert_script_succeeds(script).stdout, first_flags, "ccache hashes the flags");
    project
        .run_script("llvm-attr try --attribute-list absent.txt -- main.c")
        .assert_status(1)
        .assert_stderr_contains("absent.txt");
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn changed_list_rebuilds_a_cmake_target_and_a_malformed_one_fails() {
    let project = create_project();
    let cmake_lists = "cmake_minimum_required(VERSION 3.20)\nproject(Demo C)\ninclude(plugin/llvm-attr.cmake)\n\
                       add_executable(demo main.c)\nllvm_attr_enable(demo)\n";
    project.0.write_file("CMakeLists.txt", cmake_lists);
    let script = "llvm-attr build --attribute-list 'my list.txt' -o plugin; cmake -B out -GNinja -DCMAKE_C_COMPILER=clang\n\
                  ninja -C out; out/demo; sed -i s/1/2/ 'my list.txt'; ninja -C out >&2; out/demo";
    project.assert_script_succeeds(script).assert_stdout_contains("listed 1;listed 2;");
    project.0.write_file("my list.txt", "[traced(1)]\nlisted\n");
    project.run_script("ninja -C out").assert_status(1).assert_stdout_contains("my list.txt:2:1: error: expected fun:");

    project.assert_script_succeeds("llvm-attr export --attribute-list 'my list.txt' -o exported");
    project.0.assert_file_contains("exported/output/clang.cfg", "list=<CFGDIR>/lib/list-1.txt");
    project.0.assert_file_contains("exported/output/lib/list-1.txt", "[traced(1)]");
}

#[test]
fn table_is_empty_under_another_compiler() {
    let project = create_project();
    let mut shell = project.0.build_command("sh");
    let script = "$0 header > attributes.h; for language in c c++; do\n\
                  cc -x $language -O2 -Wall -Wextra -pedantic -Werror main.c; ./a.out; done";
    let output = CommandOutput::from_command(shell.args(["-ec", script, env!("CARGO_BIN_EXE_llvm-attr")]));
    assert_eq!(output.assert_success().stdout, "");
}
