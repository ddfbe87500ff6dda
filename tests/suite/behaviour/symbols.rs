//! List files, tables, debug info and pack expansions: the attributes of symbols.toml.

use super::compiler::*;
use crate::support::*;
use std::process::Command;

/// The lines that table/main.cpp prints, sorted.
const PROGRAM_OUTPUT: &str = r#"40: late 0, required 1, 'listed', -5, failure
7: late 0, required 0, '', recover
7: late 1, required 1, 'a "label"', -1, 2, recover
8: late 0, required 1, 'local', recover
program: _Z12in_each_filev on 1: in_each_file
program: _Z8instanceILi2EEvv on 2: instance 2
program: _ZL10rpc_unusedv on 3: unused
program: _ZN3net4openEv on 0: open
program: _ZN3net6Socket5closeEv on 3: close
program: rpc_ping on 3: ping
program: rpc_written on 9: written"#;

/// A directory with the attributes.h of symbols.toml.
struct Workspace(Tree);

impl Workspace {
    fn new() -> Self {
        let directory = Tree::empty();
        let mut command = directory.build_command(env!("CARGO_BIN_EXE_llvm-attr"));
        let output = CommandOutput::from_command(command.arg("header").arg(get_fixture_path("symbols.toml")));
        directory.write_file("attributes.h", output.assert_success().stdout);
        Self(directory)
    }

    /// A flag that starts with `@` is the path of a fixture.
    fn run_clang(&self, list: Option<&str>, flags: &str) -> CommandOutput {
        let resolve = |flag: &str| flag.strip_prefix('@').map_or(flag.into(), get_fixture_path);
        let mut driver = create_driver_command();
        driver.args(list.map_or_default(|path| list_attribute_list_flags(&resolve(path))));
        driver.args(["-I.", "-fno-exceptions", "-fno-caret-diagnostics", "-Wall", "-Wextra", "-Werror"]);
        CommandOutput::from_command(driver.args(flags.split_whitespace().map(resolve)).current_dir(&self.0.root))
    }

    fn run_tool(&self, name: &str, arguments: &str) -> String {
        let mut tool = create_tool_command(name);
        CommandOutput::from_command(tool.args(arguments.split_whitespace()).current_dir(&self.0.root))
            .assert_success()
            .stdout
    }

    fn run_program(&self) -> String {
        let stdout = CommandOutput::from_command(&mut Command::new(self.0.root.join("a.out"))).assert_success().stdout;
        let mut lines = Vec::from_iter(stdout.lines());
        lines.sort();
        lines.join("\n")
    }

    /// Compiles the two files of the program to `main.o` and `third-party.o`.
    fn compile_program(&self, flags: &str) {
        let flags = format!("{flags} -c @table/main.cpp @table/third-party.cpp");
        self.run_clang(Some("@table/list.txt"), &flags).assert_success();
    }
}

#[test]
#[cfg_attr(not(has_symbol_keys), ignore = "set LLVM_ATTR_TRY, or LLVM_ATTR_CLANG to Clang 14 or later")]
fn program_lists_and_calls_the_marked_and_the_listed_definitions() {
    let workspace = Workspace::new();
    // A built Clang may have no lld.
    let lld_flags = if is_patched() { "-pie" } else { "-pie -fuse-ld=lld" };
    let sections = "-ffunction-sections -fdata-sections";
    for (flags, link_flags) in [("-O0 -fno-pic", "-no-pie"), ("-O2 -fPIE", "-pie"), ("-O3 -fPIE", lld_flags)] {
        workspace.compile_program(&format!("{flags} {sections}"));
        let link_flags = format!("{link_flags} -w -Wl,--gc-sections main.o third-party.o");
        workspace.run_clang(None, &link_flags).assert_success();
        assert_eq!(workspace.run_program(), PROGRAM_OUTPUT, "{flags}");
    }
    workspace.run_clang(None, "-O2 -fPIC -shared @table/library.cpp -Wl,--gc-sections -o library.so").assert_success();
    workspace
        .run_clang(None, "-w main.o third-party.o -Wl,--no-as-needed,-rpath,$ORIGIN -L. -l:library.so")
        .assert_success();
    let library_output = "library: _Z12in_each_filev on 1: in_each_file\nlibrary: empty 1\nprogram";
    assert_eq!(workspace.run_program(), PROGRAM_OUTPUT.replacen("program", library_output, 1));
}

#[test]
#[cfg_attr(not(has_symbol_keys), ignore = "set LLVM_ATTR_TRY, or LLVM_ATTR_CLANG to Clang 14 or later")]
fn table_is_complete_under_lto() {
    let workspace = Workspace::new();
    // A built Clang has no linker that reads its bitcode.
    if is_patched() {
        workspace.compile_program("-O2 -fPIE -flto");
        workspace.run_tool("llvm-link", "main.o third-party.o -o all.bc");
        workspace.run_tool("opt", "-passes=internalize,lto<O2> -internalize-public-api-list=main all.bc -o all.bc");
        workspace.run_clang(None, "-w -fPIE -pie -ffunction-sections -Wl,--gc-sections all.bc").assert_success();
        return assert_eq!(workspace.run_program(), PROGRAM_OUTPUT);
    }
    for mode in ["-flto=full", "-flto=thin"] {
        workspace.compile_program(&format!("-O2 {mode}"));
        let flags = format!("-w -O2 {mode} {} -Wl,--gc-sections main.o third-party.o", get_linker_flag());
        workspace.run_clang(None, &flags).assert_success();
        assert_eq!(workspace.run_program(), PROGRAM_OUTPUT, "{mode}");
    }
}

#[test]
#[cfg_attr(not(has_symbol_keys), ignore = "set LLVM_ATTR_TRY, or LLVM_ATTR_CLANG to Clang 14 or later")]
fn records_and_bounds_name_the_same_sections_on_mach_o_and_coff() {
    let workspace = Workspace::new();
    let cases = [
        (
            "x86_64-apple-macos11",
            &["section$start$__DATA$remote_calls", "__DATA,remote_calls", "\t.no_dead_strip\t___table."][..],
        ),
        ("x86_64-windows-msvc", &["remote_calls$a", "remote_calls$m", "remote_calls$z", "/INCLUDE:"]),
    ];
    let shortened_name = regex::Regex::new(r"register[0-9a-f]{8}").unwrap();
    for (triple, expected_texts) in cases {
        let output =
            workspace.run_clang(None, &format!("-O2 -ffreestanding --target={triple} -S @table/main.cpp -o -"));
        let assembly = output.assert_success().stdout;
        assert!(expected_texts.iter().all(|text| assembly.contains(text)), "{assembly}");
        let names =
            std::collections::BTreeSet::from_iter(shortened_name.find_iter(&assembly).map(|name| name.as_str()));
        assert_eq!(names.len(), usize::from(triple.contains("apple")), "{assembly}");
    }
}

#[test]
#[cfg_attr(not(has_symbol_keys), ignore = "set LLVM_ATTR_TRY, or LLVM_ATTR_CLANG to Clang 14 or later")]
fn listed_function_has_the_checks_and_the_guarantees_of_a_written_mark() {
    let workspace = Workspace::new();
    let source = "int work(int);\nstatic int small(int value) { return work(value); }\n\
                  __attribute__((always_inline)) static int forced(void) { return 1; }\n\
                  __attribute__((cold)) void is_cold(void) {}\nvoid is_warm(void) {}\n\
                  __thread int per_thread;\nint caller(void) { return small(forced()); }\n";
    workspace.0.write_file("net/input.c", source);
    let compile = |list: &str| {
        workspace.0.write_file("list.txt", list);
        workspace.run_clang(Some("list.txt"), "-O2 -S -emit-llvm net/input.c -o -")
    };
    let list = "\u{feff} [ __remote_call__( 0x5 ) ] \r\nSRC: *net/*\r\nfun:{forced,caller}=skip\r\nfun:forced = skip\r\n\
                fun:caller=skip\r\n# Lone CRs.\r[acme::entry_only(kernel)]\rfun:is_cold";
    let module = super::ir::Module::new(&compile(list).assert_success().stdout, list.into());
    let mark = r#""remote_call"="5""#;
    let caller = module.get_function("caller");
    module.assert_condition(module.get_function("small").header.contains(mark), "the listed function is marked");
    module.assert_condition(caller.body.contains(mark) && !caller.header.contains(mark), "its call is marked");
    module
        .assert_condition(module.get_function("is_cold").header.contains(r#""entry_only"="kernel""#), "it has a word");

    for (list, expected_error) in [
        ("fun:small", "list.txt:1:1: error: expected [attribute] before"),
        ("\n[remote_call(3]", "list.txt:2:1: error: expected [attribute] or"),
        ("[secure_zone]", "list.txt:1:2: error: 'secure_zone' is not an attribute with list_file = true"),
        ("[remote_call(1 + 1)]", "list.txt:1:14: error: an argument must be"),
        ("[remote_call]\nsmall", "list.txt:2:1: error: expected fun:GLOB"),
        ("[remote_call]\nfun:small=other", "list.txt:2:11: error: the only category"),
        ("[remote_call]\nglobal:*", "list.txt:2:1: error: 'remote_call' does not apply"),
        ("[remote_call]\nfun:[a", "list.txt:2:5: error: invalid glob"),
        (
            "[remote_call(64)]\nfun:small",
            "list.txt:1:14: error: 'remote_call' attribute requires integer constant between",
        ),
        ("[remote_call(1, 2)]\nfun:small", "list.txt:1:2: error: 'remote_call' attribute takes no more than 1"),
        ("[remote_call(missing)]\nfun:small", "list.txt:1:14: error: use of undeclared identifier"),
        ("[remote_call]\nfun:forced", "are not compatible"),
        ("[entry_only(user)]\nfun:small", "attribute requires"),
        ("[entry_only(user)]\nfun:is_warm", "old' attribute"),
        ("[registered(\"late\", 0, \"\", work)]\nglobal:per_thread", "a table cannot list a thread-local"),
    ] {
        compile(list).assert_status(1).assert_stderr_contains(expected_error);
    }
    workspace.run_clang(Some("absent.txt"), "-c net/input.c").assert_stderr_contains("cannot read the attribute list");
}

#[test]
#[cfg_attr(not(built_clang), ignore = "set LLVM_ATTR_CLANG")]
fn list_is_a_dependency_and_changes_the_preprocessed_text() {
    let workspace = Workspace::new();
    workspace.0.write_file("input.c", "void listed(void) {}\n");
    let [first_text, second_text] = ["[remote_call(1)]", "[remote_call(2)]"].map(|list| {
        workspace.0.write_file("list.txt", list);
        workspace.run_clang(Some("list.txt"), "-E input.c").assert_success().stdout
    });
    assert!(first_text != second_text && first_text.ends_with(" \"list.txt\"\n"), "{first_text}");
    workspace.run_clang(Some("list.txt"), "-MD -c input.c").assert_success();
    assert!(workspace.0.read_file("input.d").contains("list.txt"));
}

#[test]
#[cfg_attr(not(has_symbol_keys), ignore = "set LLVM_ATTR_TRY, or LLVM_ATTR_CLANG to Clang 14 or later")]
fn debug_info_has_an_annotation_for_each_subject() {
    let workspace = Workspace::new();
    let annotation =
        regex::Regex::new(r#"DW_TAG_LLVM_annotation\s+DW_AT_name\s+\("(\w+)"\)\s+DW_AT_const_value\s+\("(.*)"\)"#)
            .unwrap();
    for level in ["-O0", "-O2", "-O3"] {
        workspace.run_clang(None, &format!("{level} -g -c @described.cpp")).assert_success();
        let dump = workspace.run_tool("llvm-dwarfdump", "described.o");
        let mut actual = Vec::from_iter(
            annotation.captures_iter(&dump).map(|captures| format!("{}({})", &captures[1], &captures[2])),
        );
        actual.sort();
        let subjects = ["field", "function", "global", "local", "parameter", "record", "static", "typedef"];
        let expected =
            subjects.map(|subject| format!("described({subject},-1)")).into_iter().chain(["remote_call(7)".into()]);
        assert_eq!(actual, Vec::from_iter(expected), "{level}\n{dump}");
    }
}

#[test]
#[cfg_attr(not(has_pack_arguments), ignore = "set LLVM_ATTR_TRY, or LLVM_ATTR_CLANG to Clang 15 or later")]
fn list_argument_expands_a_pack() {
    let module = Cc1Invocation::new("packs.cpp", "-std=c++17").emit_ir();
    let name_pattern = regex::Regex::new(r"Tp(?:Tnj)?").unwrap();
    for (name, expected) in [
        ("_Z5wholeIJLj1E", "!ids !{i32 1, i32 2, i32 3}"),
        ("_Z5wholeIJE", "!ids !{}"),
        ("_Z5mixed", r#""labeled_ids-first"="2" "labeled_ids-ids"="0,2,4,9""#),
        ("_Z6folded", r#""labeled_ids-first"="7""#),
        ("_Z6folded", "!ids !{i32 3, i32 4}"),
        ("_ZN5Outer", "!ids !{i32 1, i32 2, i32 3}"),
        ("_Z6angled", r#""labeled_ids-first"="3" "labeled_ids-ids"="7,5""#),
        ("_Z4late", "!ids !{i32 5, i32 6}"),
    ] {
        let mut functions =
            module.iter_functions().filter(|function| name_pattern.replace(function.name, "").starts_with(name));
        module.assert_condition(
            functions.any(|function| function.header.contains(expected)),
            &format!("{name} has {expected}"),
        );
    }
    Cc1Invocation::new("packs.cpp", "-std=c++17 -DMISUSED").verify_diagnostics("-fsyntax-only");
}
