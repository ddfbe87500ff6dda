//! Measures `try`, from each kind of change until a pass prints the mark.

use crate::timing::{TOOL, WorkingDirectory, print_comparison};

const HELPER_SOURCE: &str = r#"#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

void insertHookINDEX(llvm::Function &F) {
  llvm::IRBuilder<> Builder(&F.getEntryBlock(), F.getEntryBlock().getFirstInsertionPt());
  auto Hook = F.getParent()->getOrInsertFunction("hook", Builder.getVoidTy(), Builder.getPtrTy());
  Builder.CreateCall(Hook, Builder.CreateGlobalString(F.getName().str() + " has "));
}
"#;

/// Several headers of the C++ library, and 600 instances of a template with marked members.
fn generate_large_file() -> String {
    let preamble = "#include <algorithm>\n#include <functional>\n#include <iostream>\n#include <map>\n#include <regex>\n\
        template <int N> struct Table {\n  std::vector<int> rows;\n  std::string name;\n\
        __attribute__((mark)) bool has(int row) { return std::count(rows.begin(), rows.end(), row + N); }\n\
        void show() { std::for_each(rows.begin(), rows.end(), [&](int row) { std::cout << name << row; }); }\n};\n\
        bool matches(std::string text) { return std::regex_match(text, std::regex(\"a+\")); }\n";
    let format_caller =
        |index| format!("bool use{index}() {{ Table<{index}> table; table.show(); return table.has(1); }}\n");
    preamble.to_owned() + &(0..600).map(format_caller).collect::<String>()
}

pub fn benchmark_try(clang: &str) {
    let temp_directory = tempfile::tempdir().unwrap();
    let directory = WorkingDirectory(temp_directory.path().into());
    directory.run_command(&[TOOL, "new", "mark", "--pass"]);
    directory.write_file("small.c", "__attribute__((mark)) void marked(void) {}\n");
    directory.write_file("large.cpp", generate_large_file());
    directory.write_file("by_hand.cpp", include_str!("by_hand.cpp"));

    let cache_variable = format!("XDG_CACHE_HOME={}/cache", temp_directory.path().display());
    let try_command = ["env", &cache_variable, TOOL, "try", "--clang", clang, "--", "-c"];
    let try_small_file = [&try_command[..], &["-Rpass=mark", "small.c"]].concat();
    let resource_directory = String::from_utf8(directory.run_command(&[clang, "-print-resource-dir"])).unwrap();
    let include_flag = format!("-I{}/../../../include", resource_directory.trim());
    let compile_command = [
        clang,
        "--driver-mode=g++",
        "-std=c++17",
        "-fPIC",
        "-shared",
        &include_flag,
        "by_hand.cpp",
        "-o",
        "by_hand.so",
    ];
    let load_command = [clang, "-fplugin=./by_hand.so", "-fpass-plugin=./by_hand.so", "-c", "small.c"];
    directory.run_command(&compile_command);
    assert_eq!(directory.run_command(&load_command), b"marked has mark\n");
    let baseline_commands: &[&[&str]] = &[&compile_command, &load_command];

    // Each change causes a cache miss.
    let spec_edit = r#"sed -i "/^name = 'mark/d; /^.attribute.ir/a name = 'mark$$'" llvm-attr.toml"#;
    let changes = ["rm -rf cache", spec_edit].map(|change| ["sh", "-c", change]);
    let [cold_cache_job, changed_spec_job] = changes.each_ref().map(|change| [&change[..], &try_small_file]);
    let [cold_time, changed_spec_time, baseline_time] =
        directory.measure_median_times(&[], [&cold_cache_job, &changed_spec_job, baseline_commands]);
    print_comparison("try, nothing cached", [cold_time, baseline_time], "a hand-written plugin");
    print_comparison("try, a changed spec", [changed_spec_time, baseline_time], "a hand-written plugin");

    let build_command = ["env", &cache_variable, TOOL, "build", "--clang", clang, "-o", "plugin"];
    directory.run_command(&build_command);
    let [build_time] = directory.measure_median_times(&[], [&[&build_command]]);
    print_comparison("build, nothing changed", [build_time, cold_time], "nothing cached");

    for (index, helper) in ["first", "second"].into_iter().enumerate() {
        directory.write_file(&format!("{helper}.cpp"), HELPER_SOURCE.replace("INDEX", &index.to_string()));
    }
    let spec = std::fs::read_to_string(directory.0.join("llvm-attr.toml")).unwrap();
    directory.write_file("three.toml", spec.replace("\"mark.cpp\"", "['mark.cpp', 'first.cpp', 'second.cpp']"));
    let try_three_files = [&try_command[..4], &["three.toml"], &try_small_file[4..]].concat();
    directory.run_command(&try_three_files);
    let edits = ["mark.cpp", "first.cpp"].map(|file| format!(r#"sed -i "s/ has [0-9]*/ has $$/" {file}"#));
    let changes = edits.each_ref().map(|edit| ["sh", "-c", edit]);
    let [main_job, helper_job] = changes.each_ref().map(|change| [&change[..], &try_three_files]);
    let [main_time, helper_time, baseline_time] =
        directory.measure_median_times(&[], [&main_job, &helper_job, baseline_commands]);
    print_comparison("try, the first of three files changed", [main_time, baseline_time], "a hand-written plugin");
    print_comparison("try, a helper file changed", [helper_time, baseline_time], "a hand-written plugin");

    for level in ["-O0", "-O2"] {
        let tool_command = [&try_command[..], &[level, "large.cpp"]].concat();
        // The mark prevents inlining, which changes the optimizer's work, so use `noinline` here.
        let baseline_command = [clang, "-c", "-Dmark=noinline", level, "large.cpp"];
        let times = directory.measure_median_times(&[], [&[&tool_command], &[&baseline_command]]);
        print_comparison(&format!("try, a large file at {level}"), times, "Clang alone");
    }
}
