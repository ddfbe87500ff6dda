//! The passes of passes.toml, which need the IR stages and so LLVM 13.

use super::compiler::*;
use crate::support::CommandOutput;

/// The text of each remark from the passes that match `pass_pattern`, in order.
pub fn collect_remarks(file: &str, pass_pattern: &str, flags: &str) -> Vec<String> {
    let directory = tempfile::tempdir().unwrap();
    let mut driver = create_driver_command();
    driver.current_dir(directory.path()).args(["-c", "-target", find_supported_triple()]);
    driver.arg(format!("-Rpass={pass_pattern}")).args(flags.split_whitespace());
    let stderr = CommandOutput::from_command(driver.arg(get_fixture_path(file))).assert_success().stderr;
    let remark_pattern = regex::Regex::new(r"remark: (?:\S+: )?(.*) \[-Rpass=").unwrap();
    remark_pattern.captures_iter(&stderr).map(|captures| captures[1].into()).collect()
}

#[test]
#[cfg_attr(not(has_ir_passes), ignore = "set LLVM_ATTR_TRY, or LLVM_ATTR_CLANG to Clang 13 or later")]
fn each_pass_runs_once_and_visits_static_functions() {
    let marks = ["secure_zone", "named_zone(red)", "overlay_id(-1)", "wiped(1, \"x\")"];
    let passes = ["sees-first", "sees-last", "sees-code"];
    let mut modes = Vec::from(OPTIMIZATION_LEVELS);
    modes.extend(["-O2 -save-temps", "-O2 -flto=thin"]);
    modes.extend((get_major_version() >= 18).then_some("-O2 -flto -ffat-lto-objects"));
    // `try` rejects LTO with a machine pass, because the linker would have to run the pass.
    modes.retain(|mode| !mode.ends_with("thin") || is_patched() || !is_supported("sees-code"));
    for pass in passes.into_iter().filter(|pass| *pass != "sees-code" || is_supported(pass)) {
        for (mode, mark) in modes.iter().zip(marks.iter().cycle()) {
            let flags = format!("{mode} -DMARK={}", mark.replace(' ', ""));
            let mut remarks = collect_remarks("calls.c", pass, &flags);
            remarks.sort();
            let expected = ["early", "late"].map(|name| format!("{name} has {mark}"));
            let is_pass_run = pass != "sees-code" || !mode.ends_with("thin");
            assert_eq!(remarks, expected[..if is_pass_run { 2 } else { 0 }], "{pass} {flags}");
        }
    }
}

#[test]
#[cfg_attr(not(has_ir_passes), ignore = "set LLVM_ATTR_TRY, or LLVM_ATTR_CLANG to Clang 13 or later")]
fn accessor_returns_the_typed_mark_at_each_ir_position() {
    let cases: [(_, _, &[&str]); 4] = [
        (
            "lists.c",
            "sees-first",
            &[
                r#"listed has recovers(only_named, "page", "bus")"#,
                "repeated has buffer_size(3, 4) buffer_size(1, 2)",
                "quoted has zeroes(used-gpr)",
            ],
        ),
        (
            "lists.c",
            "sees-types",
            &["only_named mends 2", "length 4", "port -2", "via only_named", "some", "sum 2 text yes", "overlay -3"],
        ),
        (
            "locals.cpp",
            "sees-first",
            &[
                "a parameter of locals has in_bank(-1)",
                "locals holds unguarded",
                r#"annotated_field holds wiped(-7, "why", wipe)"#,
                r#"annotated_twice holds wiped(-7, "why", wipe) wiped(1, "more")"#,
                r#"a parameter of annotated_parameter has wiped(-7, "why", wipe)"#,
                r#"wiped_global has wiped(-7, "why", wipe)"#,
            ],
        ),
        ("loops.cpp", "sees-first", &["for_1 holds pipelined(1)"]),
    ];
    for (file, pass, expected) in cases {
        if file != "loops.cpp" || cfg!(has_loop_marks) {
            let remarks = collect_remarks(file, pass, "");
            for remark in expected {
                assert!(remarks.iter().any(|actual| actual == remark), "no {remark} in {remarks:#?}");
            }
        }
    }
}
