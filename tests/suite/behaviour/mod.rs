//! Tests mark preservation on a Clang that was built with the specs in `fixtures/behaviour`,
//! or that loads them through `try`.

mod address_spaces;
mod attribute_scope;
mod compiler;
mod conventions;
mod dialect;
mod ir;
mod optimizer;
mod passes;
mod plugin;
mod symbols;

use crate::support::CommandOutput;
use compiler::*;
use ir::Module;
use std::fs;

/// A mark's source text and its IR text.
type Mark = (&'static str, &'static str);

/// One of each kind that edits only Clang, and applies to any function or global.
const CLANG_ONLY_MARKS: [Mark; 2] =
    [("named_zone(red)", r#""named_zone"="red""#), ("overlay_id(1)", "!overlay_id !{i32 1}")];
const KEYWORD_MARK: Mark = ("secure_zone", " secure_zone ");

/// The marks that must be preserved on a function's body.
fn list_body_marks() -> Vec<Mark> {
    let additional_marks = [
        KEYWORD_MARK,
        ("zone_body", " zone_body "),
        ("pinned_body", " pinned_body "),
        ("same_zone", " same_zone "),
        ("whole_body", r#""whole_body""#),
    ];
    let integer_mark = has_keywords().then_some(("cycle_budget(5)", " cycle_budget(5) "));
    let marks = CLANG_ONLY_MARKS.into_iter().chain(additional_marks).chain(integer_mark);
    marks.filter(|(source_text, _)| is_supported(source_text)).collect()
}

fn list_representative_marks() -> Vec<Mark> {
    CLANG_ONLY_MARKS.into_iter().chain([KEYWORD_MARK]).collect()
}

fn read_fixture(file: &str) -> String {
    fs::read_to_string(get_fixture_path(file)).unwrap()
}

/// Compiles `file` with each of `marks` at each optimization level, and calls `check` on the IR.
fn check_each_build(file: &str, flags: &str, marks: &[Mark], check: impl Fn(&Module, &str)) {
    for (source_text, ir_text) in marks {
        for level in OPTIMIZATION_LEVELS {
            check(&Cc1Invocation::new(file, &format!("{flags} {level}")).with_mark(source_text).emit_ir(), ir_text);
        }
    }
}

fn check_probes(file: &str, flags: &str, marks: &[Mark]) {
    check_each_build(file, flags, marks, |module, mark| module.assert_probes(&read_fixture(file), mark));
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn marks_are_preserved_by_inlining() {
    check_probes("functions.c", "-std=c2x", &list_body_marks());
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn marks_are_preserved_by_function_splitting() {
    let flags = "-std=c2x -mllvm -hot-cold-split -mllvm -hotcoldsplit-threshold=0 -mllvm -enable-partial-inlining";
    check_probes("functions.c", flags, &list_representative_marks());
    let unmarked_module = Cc1Invocation::new("functions.c", &format!("{flags} -O2")).with_mark("").emit_ir();
    unmarked_module.assert_condition(
        unmarked_module.iter_functions().any(|function| function.name.contains(".cold")),
        "a path is split off",
    );
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn marks_are_preserved_on_members_templates_and_lambdas() {
    check_each_build("classes.cpp", "-std=c++17 -mconstructor-aliases", &list_body_marks(), |module, mark| {
        module.assert_probes(&read_fixture("classes.cpp"), mark);
        let has_mark = |name| module.get_function(name).header.contains(mark);
        module.assert_condition(has_mark("_ZN13MarkedDerivedD2Ev"), "a marked destructor has the mark");
        module.assert_condition(!has_mark("_ZN12PlainDerivedD2Ev"), "an unmarked destructor has no mark");
    });
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn marks_are_preserved_on_methods_and_blocks() {
    let flags = "-triple arm64-apple-macos11 -fobjc-runtime=macosx-11 -fblocks";
    check_probes("methods.m", flags, &list_representative_marks());
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn outlined_region_has_the_mark_of_its_function() {
    let marks = list_representative_marks();
    check_probes("regions.cpp", "-fopenmp", &marks);
    check_probes("regions.cpp", "-fopenmp -debug-info-kind=limited", &marks);
    check_probes("handlers.c", "-triple x86_64-windows-msvc -fms-extensions", &marks);
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn marks_are_preserved_by_linking() {
    let directory = tempfile::tempdir().unwrap();
    let (files, linked_path) = (["library.c", "program.c"], directory.path().join("linked.bc"));
    for (source_text, ir_text) in list_body_marks() {
        for (flags, pipeline) in [("-O2", "default<O3>"), ("-O2 -flto=full", "lto<O2>")] {
            let mut link_command = create_tool_command("llvm-link");
            for file in files {
                let ir_path = directory.path().join(file).with_extension("ll");
                fs::write(&ir_path, Cc1Invocation::new(file, flags).with_mark(source_text).emit_output("-emit-llvm"))
                    .unwrap();
                link_command.arg(ir_path);
            }
            CommandOutput::from_command(link_command.arg("-o").arg(&linked_path)).assert_success();
            run_opt(&linked_path, pipeline).assert_probes(&files.map(read_fixture).concat(), ir_text);
        }
    }
}

#[test]
#[cfg_attr(not(built_clang), ignore = "set LLVM_ATTR_CLANG")]
fn keyword_prevents_inlining_without_clang() {
    for pipeline in ["default<O0>", "default<O2>"] {
        let module = run_opt(&get_fixture_path("front-end.ll"), pipeline);
        module.assert_condition(module.get_function("caller").body.contains("@helper("), "the call is not inlined");
    }
}

/// Pairs of marks for twins.c.
const MARK_PAIRS: [(Mark, Mark); 3] = [
    (KEYWORD_MARK, ("zone_body", " zone_body ")),
    (CLANG_ONLY_MARKS[0], ("named_zone(green)", r#""named_zone"="green""#)),
    (CLANG_ONLY_MARKS[1], ("overlay_id(2)", "!overlay_id !{i32 2}")),
];

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn functions_are_merged_only_if_their_marks_are_equal() {
    for (mark, other_mark) in MARK_PAIRS {
        let flags = format!("-O2 -fmerge-functions -DOTHER_MARK={}", other_mark.0);
        let module = Cc1Invocation::new("twins.c", &flags).with_mark(mark.0).emit_ir();
        let has_code = |name| module.get_function(name).body.contains("store volatile");
        module.assert_condition(!has_code("plain_3"), "identical unmarked functions are merged");
        module.assert_condition(
            has_code("plain_1") && has_code("marked_1") && has_code("other"),
            "functions with different marks keep separate bodies",
        );
        for (name, ir_text) in [("marked_1", mark.1), ("marked_2", mark.1), ("other", other_mark.1)] {
            module.assert_condition(module.get_function(name).header.contains(ir_text), &format!("{name} is marked"));
        }
    }
}

#[test]
#[cfg_attr(not(has_ir_outliner), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY to a Clang that has the IR outliner")]
fn ir_outliner_skips_marked_code() {
    // Before LLVM 16, Clang has no way to disable the outliner for a function.
    for (mark, other_mark) in MARK_PAIRS.into_iter().filter(|pair| pair.0 == KEYWORD_MARK || get_major_version() >= 16)
    {
        let flags = format!("-O2 -mllvm -ir-outliner -mllvm -ir-outlining-no-cost -DOTHER_MARK={}", other_mark.0);
        let module = Cc1Invocation::new("twins.c", &flags).with_mark(mark.0).emit_ir();
        let is_outlined = |name| module.get_function(name).body.contains("@outlined_ir_func");
        module.assert_condition(is_outlined("plain_1"), "unmarked code is outlined");
        module.assert_condition(
            !["marked_1", "marked_2", "other"].into_iter().any(is_outlined),
            "marked code is not outlined",
        );
    }
}

/// The instructions of the function `name` in `assembly`.
fn get_instructions<'a>(assembly: &'a str, name: &str) -> &'a str {
    let (_, remainder) =
        assembly.split_once(&format!("\n{name}:")).unwrap_or_else(|| panic!("no {name} in {assembly}"));
    remainder.split_once(".Lfunc_end").unwrap().0
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn machine_outliner_skips_marked_code() {
    let triple = find_supported_triple();
    // AArch64 outlines at -Oz by default. Before LLVM 16, only a keyword overrides the flag.
    let is_forced = !triple.starts_with("aarch64");
    for (mark, other_mark) in
        MARK_PAIRS.into_iter().filter(|pair| pair.0 == KEYWORD_MARK || !is_forced || get_major_version() >= 16)
    {
        let outliner_flag = if is_forced { "-mllvm -enable-machine-outliner" } else { "" };
        let flags = format!("-Oz -triple {triple} {outliner_flag} -DOTHER_MARK={}", other_mark.0);
        let assembly = Cc1Invocation::new("twins.c", &flags).with_mark(mark.0).emit_output("-S");
        let is_outlined = |name| get_instructions(&assembly, name).contains("OUTLINED_FUNCTION");
        assert!(is_outlined("plain_1"), "{assembly}");
        assert!(!["marked_1", "marked_2", "other"].into_iter().any(is_outlined), "{assembly}");
    }
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn marked_call_is_not_inlined() {
    let marks =
        [KEYWORD_MARK, CLANG_ONLY_MARKS[0], ("traced_call", " traced_call "), ("logged_call", r#""logged_call""#)];
    check_each_build("calls.c", "", &marks, |module, mark| {
        for caller in ["calls", "flattens"] {
            for callee in ["@early(", "@late(", "@declared_late("] {
                let call = module.get_function(caller).body.lines().find(|line| line.contains(callee));
                module.assert_condition(
                    call.is_some_and(|call| call.contains(mark)),
                    &format!("{caller} has a marked call of {callee}"),
                );
            }
        }
    });
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn inliner_follows_the_inlining_policy() {
    let module = Cc1Invocation::new("choices.c", "-O2").emit_ir();
    // The last two require a compatibility rule in LLVM's inliner.
    let callers = ["takes_unmarked", "takes_loose", "takes_equal", "takes_spreading"];
    for caller in &callers[..if is_patched() { 4 } else { 2 }] {
        module.assert_condition(
            module.get_function(caller).body.contains("@work("),
            &format!("the callee is inlined into {caller}"),
        );
    }
    module.assert_condition(
        !module.get_function("takes_loose").header.contains(" loose_body "),
        "`allow` drops the mark",
    );
    module.assert_condition(
        !is_patched() || module.get_function("takes_spreading").header.contains(" spreading "),
        "`propagate` copies the mark to the caller",
    );
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn marks_are_preserved_on_variables_and_do_not_propagate() {
    let marks = [CLANG_ONLY_MARKS[0], CLANG_ONLY_MARKS[1], ("fast_ram", r#""fast_ram""#)];
    let marked_names = ["table", "pair", "flag", "middle", "local", "per_thread", "extern", "template", "member"];
    check_each_build("variables.cpp", "-std=c++17", &marks, |module, mark| {
        let is_variable = |line: &&str| line.starts_with('@') && !line.starts_with("@llvm.");
        let variables: Vec<&str> = module.iter_lines().filter(is_variable).collect();
        for line in &variables {
            module.assert_condition(
                line.contains(mark) == line.contains("marked_"),
                &format!("only marked variables have the mark: {line}"),
            );
        }
        for name in marked_names.map(|name| format!("marked_{name}")).iter().map(String::as_str).chain(["plain_table"])
        {
            let match_count = variables.iter().filter(|line| line.contains(name)).count();
            module.assert_condition(match_count == 1, &format!("{name} is one variable"));
        }
    });
    for (source_text, _) in marks {
        let flags = format!("-std=c++17 -O3 -triple {}", find_supported_triple());
        let assembly = Cc1Invocation::new("variables.cpp", &flags).with_mark(source_text).emit_output("-S");
        assert!(!assembly.lines().any(|line| line.contains("marked_") && line.contains("MergedGlobals")), "{assembly}");
    }
}

fn list_parameter_marks() -> Vec<Mark> {
    let keywords = [("secret_value", " secret_value "), ("never_null", " nonnull ")];
    let keywords = keywords.into_iter().filter(|_| has_keywords());
    keywords.chain([("tainted(3)", r#""tainted"="3""#)]).collect()
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn parameter_mark_is_never_on_another_parameter() {
    let mut marks = list_parameter_marks();
    // Clang always adds `nonnull` to `this`.
    marks.retain(|mark| mark.0 != "never_null");
    for triple in ["x86_64-linux-gnu", "x86_64-windows-msvc"] {
        check_each_build("parameters.cpp", &format!("-std=c++17 -triple {triple}"), &marks, |module, mark| {
            let iter_parameters = || module.iter_functions().flat_map(|function| function.header.split(", "));
            for parameter in iter_parameters() {
                let is_unmarked = ["%this", "%vtt", "%plain", "%after", "%is_most_derived"]
                    .iter()
                    .any(|name| parameter.contains(name));
                let is_expected = match parameter.contains("%marked") {
                    true => parameter.contains(mark),
                    false => !is_unmarked || !parameter.contains(mark),
                };
                module.assert_condition(is_expected, &format!("only marked parameters have the mark: {parameter}"));
            }
            let marked_count = iter_parameters().filter(|parameter| parameter.contains("%marked")).count();
            module.assert_condition(marked_count >= 6, "each marked parameter is emitted");
        });
    }
    for (source_text, ir_text) in list_parameter_marks() {
        let module = Cc1Invocation::new("unprototyped.c", "-std=c99 -w").with_mark(source_text).emit_ir();
        module.assert_condition(module.get_function("old_style").header.contains(ir_text), "the definition is marked");
        for caller in ["too_many", "no_pointer"] {
            module.assert_condition(
                !module.get_function(caller).body.contains(ir_text),
                &format!("{caller} marks nothing"),
            );
        }
    }
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn virtual_calls_and_blocks_have_their_marks() {
    let module = Cc1Invocation::new("indirect.mm", "-std=c++17 -fblocks").emit_ir();
    for (caller, level, expected_count) in [("calls_1", 1, 1), ("calls_2", 2, 2)] {
        let body = module.get_function(caller).body;
        let marked_count = body.matches(&format!(r#""tainted"="{level}""#)).count();
        let is_marked = marked_count == expected_count && body.contains(CLANG_ONLY_MARKS[0].1);
        module.assert_condition(is_marked, &format!("the call in {caller} is marked"));
    }
    let block_header = module.get_function("__holds_3_block_invoke").header;
    let is_marked = block_header.contains(r#""tainted"="3" %marked"#) && block_header.matches("tainted").count() == 1;
    module.assert_condition(is_marked, "the block's parameter is marked");
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn return_value_mark_is_preserved_and_allows_tail_calls() {
    let keyword = has_keywords().then_some(("secret_result", "secret_result "));
    let marks = Vec::from_iter(keyword.into_iter().chain([("tainted_result", r#""tainted_result""#)]));
    check_each_build("results.c", "", &marks, |module, mark| {
        module.assert_condition(module.get_function("helper").header.contains(mark), "the helper is marked");
        module.assert_condition(module.get_function("calls_helper").body.contains(mark), "the helper's call is marked");
    });
    for (source_text, _) in marks {
        let flags = format!("-O2 -triple {}", find_supported_triple());
        let assembly = Cc1Invocation::new("results.c", &flags).with_mark(source_text).emit_output("-S");
        for name in ["plain_jump", "marked_jump"] {
            assert!(!get_instructions(&assembly, name).contains("\tret"), "{assembly}");
        }
    }
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn existing_attribute_conflicts_are_resolved_as_for_builtin_attributes() {
    for level in OPTIMIZATION_LEVELS.into_iter().chain(["-Os"]) {
        let module =
            Module::new(&Cc1Invocation::new("existing.c", level).verify_diagnostics("-emit-llvm"), level.into());
        let named_functions =
            module.iter_functions().filter_map(|function| Some((function.name.split_once("is_")?.1, function.header)));
        let mut function_count = 0;
        for (keyword, header) in named_functions {
            module.assert_condition(header.contains(&format!(" {keyword} ")), &format!("{header} has {keyword}"));
            function_count += 1;
        }
        assert_eq!(function_count, 9);
    }
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn unenforceable_mark_is_diagnosed_at_its_line() {
    Cc1Invocation::new("rejected.cpp", "").verify_diagnostics("-fsyntax-only");
    for level in OPTIMIZATION_LEVELS {
        Cc1Invocation::new("lost.c", level).verify_diagnostics("-emit-llvm-only");
    }
    if has_keywords() {
        Cc1Invocation::new("pointers.cpp", "-DIN_SEMA").verify_diagnostics("-fsyntax-only");
        for define_flag in ["-DIN_TEMPLATE=1", "-DIN_TEMPLATE=2"] {
            Cc1Invocation::new("pointers.cpp", define_flag).verify_diagnostics("-emit-llvm-only");
        }
        let module = Cc1Invocation::new("pointers.cpp", "").emit_ir();
        module.assert_condition(
            module.get_function("_Z5takesIPiEvT_").header.contains(" nonnull "),
            "a pointer is marked",
        );
    }
}
