//! Transformations that rewrite a signature, a loop, a local or a call.

use super::compiler::*;
use super::{CLANG_ONLY_MARKS, KEYWORD_MARK, check_each_build};
use crate::support::CommandOutput;
use regex::Regex;

#[test]
#[cfg_attr(not(has_symbol_keys), ignore = "set LLVM_ATTR_TRY, or LLVM_ATTR_CLANG to Clang 14 or later")]
fn function_with_a_marked_parameter_or_an_index_keeps_its_signature() {
    let marks =
        [("__attribute__((secret_value))", " secret_value "), ("__attribute__((tainted(3)))", r#""tainted"="3""#)];
    let names =
        ["inlined", "promoted", "unused_neighbour", "unused_itself", "specialized", "variadic", "declared_earlier"];
    for flags in ["", "-flto=full"] {
        check_each_build("signatures.c", flags, &marks, |module, mark| {
            for name in names {
                let parameters = module.get_function(name).header.split(", ");
                let is_kept = parameters.filter(|text| text.contains(mark) && text.contains("%key")).count() == 1;
                let is_called = module.get_function("calls").body.contains(&format!("@{name}("));
                module
                    .assert_condition(is_kept && is_called, &format!("{name} is called and has its marked parameter"));
            }
            for name in ["indexed_string", "indexed_node"] {
                let second_parameter = module.get_function(name).header.split(", ").nth(1).unwrap();
                module
                    .assert_condition(second_parameter.ends_with("%size"), &format!("position 2 of {name} is `size`"));
            }
        });
    }
    for (source_text, _) in marks {
        Cc1Invocation::new("signatures.c", "-DFORCED").with_mark(source_text).verify_diagnostics("-emit-llvm-only");
    }
    let module = Cc1Invocation::new("signatures.c", "-O3").with_mark("__attribute__((in_bank(1)))").emit_ir();
    for name in names {
        module.assert_condition(module.get_function(name).header.contains(r#""in_bank"="1""#), name);
    }
}

#[test]
#[cfg_attr(not(has_loop_marks), ignore = "set LLVM_ATTR_CLANG, or LLVM_ATTR_TRY to Clang 20 or later")]
fn marked_loop_stays_a_loop_and_each_copy_has_the_mark() {
    let label_pattern = Regex::new(r"(?m)^([\w.]+):").unwrap();
    let branch_pattern = Regex::new(r"label %([\w.]+)").unwrap();
    // A plugin cannot recover a GNU attribute after a pragma.
    let syntax = if is_patched() { "-DGNU" } else { "" };
    for level in OPTIMIZATION_LEVELS {
        let flags = format!(
            "{level} {syntax} -std=c2x -w -vectorize-loops -vectorize-slp -funroll-loops -target-feature +popcnt"
        );
        let module = Cc1Invocation::new("transformed-loops.c", &flags).with_mark("pipelined(1)").emit_ir();
        for function in module.iter_functions().filter(|function| function.name != "clear") {
            let marked_count = function.body.lines().filter(|line| line.contains(r#"!"pipelined""#)).count();
            let is_split = function.name.ends_with("_2") && ["-O2", "-O3"].contains(&level);
            // A block that branches to itself is a loop, whatever its metadata.
            let has_unmarked_loop = function.body.split("\n\n").any(|block| {
                let label = label_pattern.captures(block);
                let is_loop =
                    label.is_some_and(|label| branch_pattern.captures_iter(block).any(|to| to[1] == label[1]));
                is_loop && !block.contains(r#"!"pipelined""#)
            });
            let has_idiom = function.body.contains("@llvm.mem") || function.body.contains("@strlen");
            module.assert_condition(
                marked_count > usize::from(is_split) && !has_unmarked_loop && !has_idiom,
                &format!("{} has only marked loops", function.name),
            );
        }
    }
    if !is_patched() {
        let mut command = create_cc1_command();
        command.args(["-fsyntax-only", "-DGNU", "-DMARK=pipelined(1)"]).arg(get_fixture_path("transformed-loops.c"));
        CommandOutput::from_command(&mut command)
            .assert_status(1)
            .assert_stderr_contains("write 'pipelined' in `[[ ]]`");
    }
    if has_keywords() {
        let module = Cc1Invocation::new("transformed-loops.c", "-O2 -std=c2x -w -funroll-loops")
            .with_mark("unpreserved_loop")
            .emit_ir();
        module.assert_condition(module.get_function("memset_1").body.contains("@llvm.memset"), "the loop is replaced");
    }
}

#[test]
#[cfg_attr(not(any_clang), ignore = "set LLVM_ATTR_CLANG or LLVM_ATTR_TRY")]
fn marked_local_stays_in_its_own_stack_slot() {
    let marks = [("unguarded", "!unguarded"), ("in_bank(2)", "!in_bank !{i32 2}")];
    check_each_build("transformed-locals.cpp", "", &marks, |module, mark| {
        let is_optimized = !module.get_function("inlined").header.contains("optnone");
        for name in ["constant", "split", "scalar", "copied"].into_iter().chain(is_optimized.then_some("inlined")) {
            let lines = module.get_function(name).body.lines();
            let marked_count = lines.filter(|line| line.contains(" = alloca ") && line.contains(mark)).count();
            module.assert_condition(marked_count == 1, &format!("{name} has one marked alloca"));
        }
    });
    for level in OPTIMIZATION_LEVELS {
        let flags = format!("{level} -triple {}", find_supported_triple());
        let assembly = Cc1Invocation::new("transformed-locals.cpp", &flags).with_mark("unguarded").emit_output("-S");
        assert!(!assembly.contains("sideeffect"), "{assembly}");
    }
}

#[test]
#[cfg_attr(not(has_symbol_keys), ignore = "set LLVM_ATTR_TRY, or LLVM_ATTR_CLANG to Clang 14 or later")]
fn local_of_a_coroutine_keeps_its_mark_or_is_diagnosed() {
    for level in OPTIMIZATION_LEVELS {
        let module = Cc1Invocation::new("coroutine.cpp", &format!("-std=c++20 {level}")).emit_ir();
        let body = module.get_function("_Z19between_suspensionsi.resume").body;
        module.assert_condition(body.contains("!unguarded"), "the local stays on the stack");
        let flags = format!("-std=c++20 {level} -DIN_FRAME");
        Cc1Invocation::new("coroutine.cpp", &flags).verify_diagnostics("-emit-llvm-only");
    }
    let remarks = super::passes::collect_remarks("coroutine.cpp", "sees-last", "-std=c++20 -O2");
    assert!(remarks.iter().any(|remark| remark.ends_with(r#"holds wiped(1, "frame")"#)), "{remarks:#?}");
}

#[test]
#[cfg_attr(not(has_ir_passes), ignore = "set LLVM_ATTR_TRY, or LLVM_ATTR_CLANG to Clang 13 or later")]
fn accessor_finds_the_mark_on_a_call_that_became_direct() {
    for mark in [KEYWORD_MARK.0, CLANG_ONLY_MARKS[0].0, "traced_call", "logged_call"] {
        for level in ["-O2", "-O3"] {
            let flags = format!("{level} -DMARK={mark}");
            let remarks = super::passes::collect_remarks("made-direct.c", "sees-calls", &flags);
            assert_eq!(remarks, ["target", "printf"].map(|callee| format!("a call of {callee} has {mark}")), "{flags}");
        }
    }
}

#[test]
#[cfg_attr(not(has_symbol_keys), ignore = "set LLVM_ATTR_TRY, or LLVM_ATTR_CLANG to Clang 14 or later")]
fn unpreserved_mark_is_lowered_and_does_not_affect_the_optimizer() {
    let module = Cc1Invocation::new("unpreserved.c", "-O0").emit_ir();
    let mark_count =
        module.iter_lines().filter(|line| line.contains("unpreserved\"") || line.contains("!unpreserved")).count();
    module.assert_condition(mark_count == 4, "the variable, the function, its call and the local are marked");
    let module = Cc1Invocation::new("unpreserved.c", "-O2").emit_ir();
    let body = module.get_function("caller").body;
    module.assert_condition(body.contains("@work(i32 noundef 4)") && body.lines().count() == 3, "all is folded");
}
