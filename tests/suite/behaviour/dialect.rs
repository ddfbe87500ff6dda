//! Options, pragmas and keywords.

use super::compiler::*;
use super::ir::Module;
use super::read_fixture;
use crate::support::*;
use std::path::Path;
use std::process::Command;

/// The driver with `option_flags`, which `try` must see before Clang does.
fn create_driver(option_flags: &str) -> Command {
    let mut driver = match is_patched() {
        true => create_driver_command(),
        false => {
            let mut command = Command::new(env!("CARGO_BIN_EXE_llvm-attr"));
            command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).args(["try", "--clang", &get_installed_clang()]);
            command.arg(get_spec_path("options")).arg(get_fixture_path("dialect.toml")).arg("--");
            command
        }
    };
    driver.args(["--target=x86_64-linux-gnu", "-fverify-intermediate-code"]).args(option_flags.split_whitespace());
    driver
}

fn run_driver(flags: &str, input: &Path) -> CommandOutput {
    CommandOutput::from_command(create_driver(flags).arg(input))
}

/// Checks each `// CHECK: FUNCTION has TEXT` and `// CHECK: FUNCTION lacks TEXT` of pragmas.cpp.
fn assert_pragmas_applied(flags: &str, input: &Path) {
    let output = run_driver(&format!("-facme-hls -std=c++20 -Wall -Werror -S -emit-llvm -o - {flags}"), input);
    let (module, source) = (Module::new(&output.assert_success().stdout, flags.into()), read_fixture("pragmas.cpp"));
    let checks = Vec::from_iter(source.lines().filter_map(|line| line.strip_prefix("// CHECK: ")));
    assert!(checks.len() > 30);
    for check in checks {
        let [name, verb, text] = Vec::from_iter(check.splitn(3, ' '))[..] else { panic!("{check}") };
        let function = module.get_function(name);
        let has_text = function.header.contains(text) || function.body.contains(text);
        module.assert_condition(has_text == (verb == "has"), check);
    }
}

#[test]
#[cfg_attr(not(has_dialect), ignore = "needs a built Clang 13 or an installed Clang 20")]
fn pragmas_and_keywords_reach_the_ir() {
    for level in ["-O0", "-O2", "-O3"] {
        assert_pragmas_applied(level, &get_fixture_path("pragmas.cpp"));
    }
}

#[test]
#[cfg_attr(not(has_dialect), ignore = "needs a built Clang 13 or an installed Clang 20")]
fn pragmas_survive_preprocessing() {
    let directory = tempfile::tempdir().unwrap();
    for (flags, name) in [("-E", "all.ii"), ("-E -frewrite-includes", "includes.cpp")] {
        let output = run_driver(&format!("-facme-hls -std=c++20 {flags}"), &get_fixture_path("pragmas.cpp"));
        write_file(&directory.path().join(name), output.assert_success().stdout);
        assert_pragmas_applied("-O0", &directory.path().join(name));
    }
}

#[test]
#[cfg_attr(not(has_dialect), ignore = "needs a built Clang 13 or an installed Clang 20")]
fn misused_pragmas_are_diagnosed_at_their_line() {
    let flags = "-facme-hls -fopenmp-simd -ferror-limit=0 -fsyntax-only -Xclang -verify";
    run_driver(flags, &get_fixture_path("misused-pragmas.cpp")).assert_success();
}

#[test]
#[cfg_attr(not(has_dialect), ignore = "needs a built Clang 13 or an installed Clang 20")]
fn pragmas_work_in_c() {
    let flags = "-facme-hls -std=c99 -Wall -Werror -S -emit-llvm -o -";
    let module = Module::new(&run_driver(flags, &get_fixture_path("pragmas.c")).assert_success().stdout, flags.into());
    for text in [r#"!{!"acme_pipeline", i32 2}"#, r#"!{!"acme_unroll", i32 3}"#, "llvm.loop.unroll.disable"] {
        module.assert_condition(module.get_function("loops").body.contains(text), text);
    }
    let global = module.iter_lines().find(|line| line.starts_with("@buffer = ")).unwrap();
    module.assert_condition(global.contains(r#"!acme_port !{!"memory", i32 16"#), "the global has its mark");
    run_driver("-fsyntax-only", &get_fixture_path("pragmas.c"))
        .assert_success()
        .assert_stderr_contains("'acme_pipeline' attribute ignored");
}

#[test]
#[cfg_attr(not(has_dialect), ignore = "needs a built Clang 13 or an installed Clang 20")]
fn option_values_reach_macros_and_passes() {
    let input = get_fixture_path("pragmas.c");
    let cases = [
        ("", "hls=0 clock=100 mode=1", ["__ACME_CLOCK__ 100", "__ACME_MODE__ 1", "__ACME_CHECKS__ 1"]),
        (
            "-facme-hls -facme-clock=1 -facme-clock=2000 -facme-mode=v2.1 -fno-acme-checks",
            "hls=1 clock=2000 mode=2",
            ["__ACME_CLOCK__ 2000", "__ACME_HLS__ 1", "__ACME_MODE__ 2"],
        ),
    ];
    for (flags, remark, mut expected_macros) in cases {
        for level in ["-O0", "-O2", "-O3"] {
            let flags = format!("{flags} {level} -Rpass=sees-options -S -o /dev/null");
            run_driver(&flags, &input).assert_success().assert_stderr_contains(remark);
        }
        let output = run_driver(&format!("{flags} -E -dM"), &input).assert_success().stdout;
        let mut macros = Vec::from_iter(output.lines().filter_map(|line| line.strip_prefix("#define ")));
        macros.retain(|definition| definition.starts_with("__ACME_"));
        expected_macros.sort();
        assert_eq!(macros, expected_macros);
    }
}

#[test]
#[cfg_attr(not(has_dialect), ignore = "needs a built Clang 13 or an installed Clang 20")]
fn invalid_option_values_are_rejected() {
    for (flag, expected) in [
        ("-facme-clock=0", "an integer from 1 to 2000"),
        ("-facme-clock=4294967297", "an integer from 1 to 2000"),
        ("-facme-clock=", "an integer from 1 to 2000"),
        ("-facme-mode=slow", "one of safe, fast, v2.1"),
    ] {
        let output = run_driver(&format!("-fsyntax-only {flag}"), &get_fixture_path("pragmas.c")).assert_status(1);
        output.assert_stderr_contains(&format!("in '{flag}'")).assert_stderr_contains(expected);
    }
}

#[test]
#[cfg_attr(not(has_dialect), ignore = "needs a built Clang 13 or an installed Clang 20")]
fn files_with_different_option_values_cannot_be_combined() {
    let directory = tempfile::tempdir().unwrap();
    let get_path = |name: &str| directory.path().join(name);
    write_file(&get_path("empty.h"), "");
    let compile = |flags: &str, name: &str| {
        CommandOutput::from_command(create_driver(flags).arg(get_path("empty.h")).arg("-o").arg(get_path(name)))
    };
    compile("-facme-clock=7 -xc-header", "empty.pch").assert_success();
    let include_flags = format!("-include-pch {} -xc -c -emit-llvm", get_path("empty.pch").display());
    compile(&format!("-facme-clock=7 {include_flags}"), "seven.bc").assert_success();
    let error = compile(&include_flags, "default.bc").assert_status(1).stderr;
    assert!(error.replace('_', "-").contains("facme-clock"), "{error}");
    compile("-xc -c -emit-llvm", "default.bc").assert_success();
    let mut link = create_tool_command("llvm-link");
    link.args(["seven.bc", "default.bc", "-o", "linked.bc"]).current_dir(directory.path());
    CommandOutput::from_command(&mut link).assert_status(1).assert_stderr_contains("'-facme-clock'");
}
