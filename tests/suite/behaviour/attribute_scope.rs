//! Loops, statements, locals, fields, templates, lists, classes, flags and targets.

use super::ir::Module;
use super::{Mark, check_probes, compiler::*, read_fixture};
use crate::support::CommandOutput;
use regex::Regex;
use std::collections::BTreeSet;

fn check_each_level(file: &str, flags: &str, check: impl Fn(&Module)) {
    for level in OPTIMIZATION_LEVELS {
        check(&Cc1Invocation::new(file, &format!("{flags} {level}")).emit_ir());
    }
}

#[track_caller]
fn assert_header_contains(module: &Module, function_name: &str, mark: &str) {
    let has_mark = module.get_function(function_name).header.contains(mark);
    module.assert_condition(has_mark, &format!("{function_name} has {mark}"));
}

/// Returns `string_mark`, and `keyword_mark` if the tree supports it.
fn list_marks(string_mark: Mark, keyword_mark: Mark) -> Vec<Mark> {
    [string_mark].into_iter().chain(has_keywords().then_some(keyword_mark)).collect()
}

#[test]
#[cfg_attr(not(has_loop_marks), ignore = "set LLVM_ATTR_CLANG, or LLVM_ATTR_TRY to Clang 20 or later")]
fn loop_mark_is_only_on_the_marked_loop() {
    let interval_pattern = Regex::new(r#"!\{!"pipelined", i32 (\d+)\}"#).unwrap();
    check_each_level("loops.cpp", "-std=c++17", |module| {
        let mut interval_count = 0;
        for function in module.iter_functions().filter(|function| !function.name.starts_with('_')) {
            let expected = function.name.rsplit_once('_').map(|(_, number)| number);
            let interval_matches = function.body.lines().filter_map(|line| interval_pattern.captures(line));
            let intervals = BTreeSet::from_iter(interval_matches.map(|captures| captures.get(1).unwrap().as_str()));
            module.assert_condition(
                intervals == BTreeSet::from_iter(expected),
                &format!("{} has its interval", function.name),
            );
            interval_count += intervals.len();
        }
        assert_eq!(interval_count, 12);
        let count_marks = |name| module.get_function(name).body.matches("\"pipelined\"").count();
        module.assert_condition(
            count_marks("outer_7") == 1 && count_marks("after_a_loop_10") == 1,
            "an adjacent loop is unmarked",
        );
        let hinted_body = module.get_function("hinted_9").body;
        module.assert_condition(hinted_body.contains("llvm.loop.unroll.disable"), "the pragma's metadata is preserved");
        let tags = r#"!{!"loop_tags", !"a", !"b"}, !{!"loop_tags"}"#;
        let tagged_body = module.get_function("tagged").body;
        module.assert_condition(
            tagged_body.contains(tags) && tagged_body.matches("loop_tags").count() == 2,
            "each tag occurs once",
        );
    });
}

#[test]
#[cfg_attr(not(built_clang), ignore = "set LLVM_ATTR_CLANG")]
fn each_call_in_a_marked_statement_is_marked_and_not_inlined() {
    let string_mark = ("watched_calls(4)", r#""watched_calls"="4""#);
    let call_pattern = Regex::new(r"(?:call|invoke) .*@(inside|outside)\(i32[a-z ]* (\d+)\)").unwrap();
    let source_call_count = Regex::new(r"side\(\d+\)").unwrap().find_iter(&read_fixture("statements.cpp")).count();
    for (mark, ir_text) in list_marks(string_mark, ("audited_calls", " audited_calls ")) {
        for level in OPTIMIZATION_LEVELS {
            let module =
                Cc1Invocation::new("statements.cpp", &format!("-std=c++17 -fopenmp {level}")).with_mark(mark).emit_ir();
            let mut emitted_calls = BTreeSet::new();
            for (line, captures) in module.iter_lines().filter_map(|line| Some((line, call_pattern.captures(line)?))) {
                module.assert_condition(
                    line.contains(ir_text) == (&captures[1] == "inside"),
                    &format!("only `inside` calls have the mark: {line}"),
                );
                emitted_calls.insert(format!("{}{}", &captures[1], &captures[2]));
            }
            // The optimizer may merge the two branches' calls.
            module.assert_condition(
                emitted_calls.len() >= source_call_count - if level == "-O0" { 0 } else { 2 },
                "each call is emitted",
            );
            module.assert_condition(
                module.get_function("stays_a_call").body.contains("small"),
                "the call is not inlined",
            );
        }
    }
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn a_local_has_its_mark_on_its_alloca() {
    check_each_level("locals.cpp", "-std=c++17", |module| {
        let iter_allocas = |name| module.get_function(name).body.lines().filter(|line| line.contains(" = alloca "));
        let mut marked_count = 0;
        for line in iter_allocas("locals").chain(iter_allocas("returned")) {
            let is_marked = line.contains("%marked_") || line.contains("%vla ");
            module.assert_condition(
                line.contains("!in_bank !{i32 -1}") == is_marked,
                &format!("only marked locals have !in_bank: {line}"),
            );
            module.assert_condition(
                line.contains("!unguarded") == line.contains("%unguarded"),
                &format!("only %unguarded has !unguarded: {line}"),
            );
            marked_count += usize::from(is_marked);
        }
        // The optimizer constructs `marked_result` in the return slot.
        let is_optimized = !module.get_function("returned").header.contains("optnone");
        module.assert_condition(marked_count + usize::from(is_optimized) >= 5, "each marked local has an alloca");
        assert_header_contains(module, "locals", r#""in_bank"="-1" %parameter"#);
        let is_marked = |line: &str| line.contains("marked_static = ") && line.contains(r#""in_bank"="-1""#);
        module.assert_condition(module.iter_lines().any(is_marked), "the static local is marked");
    });
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn an_annotation_is_on_fields_locals_parameters_and_symbols() {
    check_each_level("locals.cpp", "-std=c++17", |module| {
        for (name, intrinsic, expected_count) in [
            ("annotated_field", "ptr", 1),
            ("annotated_instance", "ptr", 1),
            ("plain_field", "ptr", 0),
            ("annotated_local", "var", 1),
            ("annotated_parameter", "var", 1),
            ("annotated_earlier", "var", 1),
            ("annotated_twice", "var", 2),
        ] {
            let call_count = module.get_function(name).body.matches(&format!("@llvm.{intrinsic}.annotation")).count();
            module.assert_condition(call_count == expected_count, &format!("{name} has {expected_count} annotations"));
        }
        let has_line = |fragments: &[&str]| {
            module.iter_lines().any(|line| fragments.iter().all(|fragment| line.contains(fragment)))
        };
        module.assert_condition(
            has_line(&["@.args", "i32 -7", "@wipe"]) && has_line(&["@.args", "i32 42"]),
            "the arguments are emitted",
        );
        module.assert_condition(
            has_line(&["@llvm.global.annotations", "@wiped_global", "wiped_function"]),
            "the symbols are annotated",
        );
        module.assert_condition(
            module.get_function("calls").body.contains("wiped_function"),
            "the function is not inlined",
        );
    });
}

fn assert_instantiated(module: &Module) {
    let name_pattern = Regex::new(r"^(?:define [^@]*)?@\w*?is_(\d+)").unwrap();
    let instances: Vec<_> = module.iter_lines().filter_map(|line| Some((line, name_pattern.captures(line)?))).collect();
    for (line, captures) in &instances {
        module.assert_condition(
            line.contains(&format!("!overlay_id !{{i32 {}}}", &captures[1])),
            &format!("!overlay_id equals the number in the name: {line}"),
        );
    }
    module.assert_condition(instances.len() == 7, "each instance is emitted");
    assert_header_contains(module, "_Z13has_parameterILi3EEvi", r#""tainted"="3""#);
    assert_header_contains(module, "_Z6packedIJPciEEvDpT_", "!buffer_size !{!{i32 1, i32 2}}");
    for (function, handler) in
        [("_Z6mendedI6MenderIiEEvv", "_ZN6MenderIiE4mendEv"), ("_Z10mended_anyIcEvv", "_Z8mend_anyIcEvv")]
    {
        assert_header_contains(module, function, handler);
        module.get_function(handler);
    }
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn an_argument_may_depend_on_a_template_parameter() {
    check_each_level("templates.cpp", "-std=c++17", assert_instantiated);
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn lists_and_repeated_marks_are_complete_and_retain_referenced_functions() {
    check_each_level("lists.c", "", |module| {
        for (function, mark) in [
            ("listed", r#"@only_named, !"page", !"bus"}"#),
            ("empty", "@declared}"),
            ("repeated", "!{i32 1, i32 2}"),
            ("repeated", "!{i32 3, i32 4}"),
            ("joined", r#""routed-label"="a,b" "routed-ports"="1,-2,3" "routed-via"="declared,only_named""#),
            ("on_parameter", r#""routed-label"="a,b""#),
            ("quoted", r#""zeroes"="used-gpr""#),
            ("words", r#"!modes !{!"user", !"kernel"}"#),
        ] {
            assert_header_contains(module, function, mark);
        }
        module.assert_condition(
            module.get_function("repeated").header.matches("!{i32 1, i32 2}").count() == 1,
            "an equal use counts once",
        );
        if is_supported("privileges") {
            assert_header_contains(module, "words", r#"!privileges !{!"read", !"write"}"#);
        }
        module.get_function("only_named");
        module.get_function("named_late");
    });
}

const REALM_MARK: Mark = ("in_realm", r#""in_realm"="1""#);
const ENCLAVE_MARK: Mark = ("enclave", " enclave ");

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn a_class_marks_its_members() {
    check_probes("members.cpp", "-std=c++17", &list_marks(REALM_MARK, ENCLAVE_MARK));
}

#[test]
#[cfg_attr(not(built_clang), ignore = "set LLVM_ATTR_CLANG")]
fn a_flag_marks_each_function_that_the_file_defines() {
    for (flag, mark) in list_marks(("realm", REALM_MARK.1), ENCLAVE_MARK) {
        check_each_level("flagged.cpp", &format!("-std=c++17 -f{flag}"), |module| {
            // Clang synthesizes a resolver directly, and it contains none of the file's code.
            for function in module
                .iter_functions()
                .filter(|function| !function.name.ends_with(".resolver") && !function.name.contains("forced"))
            {
                assert_header_contains(module, function.name, mark);
            }
            let is_marked = |line: &str| line.contains("@declared(") && line.contains(mark);
            module.assert_condition(!module.iter_lines().any(is_marked), "a declaration is unmarked");
        });
        let driver_emits_mark = |flags: [String; 2]| {
            let mut driver = create_driver_command();
            driver.args(["-target", "x86_64-linux-gnu", "-S", "-emit-llvm", "-o", "-"]);
            CommandOutput::from_command(driver.args(flags).arg(get_fixture_path("flagged.cpp")))
                .assert_success()
                .stdout
                .contains(mark)
        };
        let [enable_flag, disable_flag] = [format!("-f{flag}"), format!("-fno-{flag}")];
        assert!(
            driver_emits_mark([disable_flag.clone(), enable_flag.clone()])
                && !driver_emits_mark([enable_flag, disable_flag])
        );
    }
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn spelling_is_resolved_by_target_and_namespace() {
    for (flags, mark) in [
        ("-triple sparcv9-unknown-elf", r#""sparc-interrupt""#),
        ("-triple sparcel-unknown-elf", r#""sparc-interrupt""#),
        ("-triple armv7-none-eabi", r#""interrupt"="IRQ""#),
        ("-triple msp430-unknown-elf", r#""interrupt"="3""#),
        ("-triple hexagon-unknown-elf", r#""vector_slot"="1""#),
        ("-triple xcore-unknown-elf", r#""vector_slot-first"="2" "vector_slot-second"="3""#),
        ("-triple powerpc64le-linux-gnu", r#""no_caller_saved_registers""#),
        ("-ffreestanding", r#""bare_metal""#),
    ] {
        // A plugin neither shares nor amends a built-in spelling.
        if is_patched() || !(flags.contains("sparc") || flags.contains("powerpc")) {
            check_each_level("targets.c", flags, |module| assert_header_contains(module, "handler", mark));
        }
    }
    check_each_level("namespaced.cpp", "-std=c++17", |module| {
        assert_header_contains(module, "ours", r#""acme.cold"="-3""#);
        assert_header_contains(module, "theirs", " cold ");
        module
            .assert_condition(!module.get_function("ours").header.contains(" cold "), "acme::cold does not add `cold`");
    });
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn a_misuse_is_reported_at_its_line() {
    Cc1Invocation::new("misused.cpp", "-std=c++17 -fopenmp").verify_diagnostics("-fsyntax-only");
}

/// Fixtures that cover each kind of subject and argument: file name, flags and required mark.
const PCH_CASES: [(&str, &str, &str); 6] = [
    ("loops.cpp", "-std=c++17", "pipelined"),
    ("statements.cpp", "-std=c++17 -DMARK=watched_calls(4)", "watched_calls"),
    ("locals.cpp", "-std=c++17", "in_bank"),
    ("templates.cpp", "-std=c++17", "overlay_id"),
    ("members.cpp", "-std=c++17 -DMARK=in_realm", "in_realm"),
    ("lists.c", "", "routed"),
];

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn precompiled_file_produces_the_same_marks() {
    let directory = tempfile::tempdir().unwrap();
    let pch_path = directory.path().join("stored.ast");
    let mark_pattern = Regex::new(r#"!"[^"]*"|"[\w-]+"="[^"]*"|i32 -?\d+\}|\.annotation"#).unwrap();
    let collect_marks =
        |text: &str| BTreeSet::from_iter(mark_pattern.find_iter(text).map(|mark_match| mark_match.as_str().to_owned()));
    for (file, flags, _) in PCH_CASES.into_iter().filter(|(.., required_mark)| is_supported(required_mark)) {
        let run_cc1 = |action: &str, input_path: &std::path::Path, output_path: &std::path::Path| {
            let mut command = create_cc1_command();
            command.args(["-triple", "x86_64-linux-gnu", action]).args(flags.split_whitespace());
            CommandOutput::from_command(command.arg(input_path).arg("-o").arg(output_path)).assert_success().stdout
        };
        run_cc1("-emit-pch", &get_fixture_path(file), &pch_path);
        let [direct_ir, pch_ir] =
            [&get_fixture_path(file), &pch_path].map(|from| run_cc1("-emit-llvm", from, "-".as_ref()));
        assert_eq!(collect_marks(&direct_ir), collect_marks(&pch_ir), "{file}");
    }
}

#[test]
#[cfg_attr(not(built_clang), ignore = "set LLVM_ATTR_CLANG")]
fn the_printed_source_shows_the_arguments() {
    for (file, flags, expected_fragments) in [
        ("loops.cpp", "-std=c++17", &["pipelined(twice<N>())", "pipelined(12)", r#"loop_tags("a", "b")"#][..]),
        (
            "templates.cpp",
            "-std=c++17",
            &[
                "overlay_id(sizeof(T) + 1)",
                "overlay_id(5)",
                "bounded_by(N, N + 1, sizeof(T))",
                "views_as(T *)",
                "tainted(N)",
            ],
        ),
        ("lists.c", "", &[r#"routed(declared, "a", 1, -2)"#, "buffer_size(3, 4)", r#"zeroes("used-gpr")"#]),
        ("targets.c", "-triple xcore-unknown-elf", &["vector_slot(2, 3)"]),
        ("namespaced.cpp", "-std=c++17", &["[[acme::cold(-3)]]"]),
    ] {
        let printed_source = Cc1Invocation::new(file, flags).emit_output("-ast-print");
        for text in expected_fragments {
            assert!(printed_source.contains(text), "no {text} in {printed_source}");
        }
    }
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn imported_spec_behaves_like_the_hand_written_attribute() {
    let flags = if is_patched() { "-fdeclspec -DPATCHED" } else { "-fdeclspec" };
    Cc1Invocation::new("as-by-hand.cpp", &format!("{flags} -DWRONG")).verify_diagnostics("-fsyntax-only");
    check_each_level("as-by-hand.cpp", flags, |module| {
        for function in ["_Z12in_namespacev", "_Z11in_bracketsv", "_Z11in_declspecv", "_Z6in_gnuv"] {
            assert_header_contains(module, function, " on_device ");
        }
        assert_header_contains(module, "_Z6closesv", " must_close ");
        assert_header_contains(module, "_Z7limitedv", r#""stack_limit"="64""#);
        assert_header_contains(module, "_Z6bankedv", " shadow_banked ");
        if is_patched() {
            let is_in_rom = |line: &str| line.starts_with("@table") && line.contains("in_rom");
            module.assert_condition(module.iter_lines().any(is_in_rom), "a subject from the spec is marked");
            assert_header_contains(module, "_Z7visiblev", " guarded_entry ");
            let is_marked = module.get_function("_ZL6hiddenv").header.contains("guarded_entry");
            module.assert_condition(!is_marked, "only the spec's code sets the keyword");
        }
    });
}
