//! Named address spaces.

use super::compiler::*;
use crate::support::*;
use std::path::Path;
use std::process::Command;

/// The driver, with the address space `untrusted`. Through `try`, it also runs `sees-spaces`.
fn create_driver(directory: &Path) -> Command {
    if is_patched() {
        return create_driver_command();
    }
    let spec = std::fs::read_to_string(get_spec_path("types")).unwrap();
    let pass = format!(
        "[[pass]]\nname = 'sees-spaces'\nsource = '{}'\nreads = ['untrusted']",
        get_fixture_path("sees-spaces.cpp").display()
    );
    write_file(&directory.join("spec.toml"), format!("{}\n{pass}", &spec[spec.find("[[address_space]]").unwrap()..]));
    let mut command = Command::new(env!("CARGO_BIN_EXE_llvm-attr"));
    command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).args(["try", "--clang", &get_installed_clang()]);
    command.arg(directory.join("spec.toml")).arg("--");
    command
}

fn run_driver(directory: &Path, flags: &str) -> CommandOutput {
    let mut driver = create_driver(directory);
    driver.args(["--target=x86_64-linux-gnu", "-fverify-intermediate-code"]).args(flags.split_whitespace());
    CommandOutput::from_command(driver.arg(get_fixture_path("address-spaces.c")))
}

#[test]
#[cfg_attr(not(has_symbol_keys), ignore = "needs a built Clang 14 or an installed Clang 18")]
fn program_with_an_address_space_runs() {
    let directory = tempfile::tempdir().unwrap();
    let executable = directory.path().join("program");
    // A plugin cannot make C++ copy a struct between address spaces.
    let languages = ["-xc", "-xc -fcommon", "-xc++ -fno-exceptions"];
    for language in &languages[..2 + usize::from(is_patched())] {
        for level in ["-O0", "-O2", "-O3"] {
            run_driver(directory.path(), &format!("{language} {level} -g -o {}", executable.display()))
                .assert_success();
            CommandOutput::from_command(&mut Command::new(&executable))
                .assert_success()
                .assert_stdout_contains("passed");
        }
    }
}

#[test]
#[cfg_attr(not(has_symbol_keys), ignore = "needs a built Clang 14 or an installed Clang 18")]
fn each_spelling_and_the_section_reach_the_ir() {
    let directory = tempfile::tempdir().unwrap();
    let ir = run_driver(directory.path(), "-std=c2x -S -emit-llvm -o -").assert_success().stdout;
    for (name, section) in [
        ("Keyword", ".untrusted"),
        ("Gnu", ".untrusted"),
        ("Brackets", ".untrusted"),
        ("main.Local", ".untrusted"),
        ("Named", ".other"),
    ] {
        let line = ir.lines().find(|line| line.starts_with(&format!("@{name} ="))).unwrap();
        assert!(line.contains("addrspace(77)") && line.contains(&format!("section \"{section}\"")), "{line}");
    }
    run_driver(directory.path(), "-DERRORS -fsyntax-only")
        .assert_status(1)
        .assert_stderr_contains("'__untrusted int *'");
}

#[test]
#[cfg_attr(any(built_clang, not(installed_clang)), ignore = "needs an installed Clang")]
fn pass_sees_each_access() {
    let directory = tempfile::tempdir().unwrap();
    let output = run_driver(directory.path(), "-c -o /dev/null -Rpass=sees-spaces").assert_success();
    output.assert_stderr_contains("remark: increment has 2 untrusted accesses and 1 untrusted parameter");
}

#[test]
#[cfg_attr(not(all(built_clang, has_symbol_keys)), ignore = "needs a built Clang 14")]
fn cxx_keeps_the_address_space() {
    Cc1Invocation::new("address-spaces.cpp", "-std=c++17 -DERRORS").verify_diagnostics("-fsyntax-only");
    let module = Cc1Invocation::new("address-spaces.cpp", "-std=c++17 -w").emit_ir();
    let source = super::read_fixture("address-spaces.cpp");
    let checks = Vec::from_iter(source.lines().filter_map(|line| line.strip_prefix("// CHECK: ")?.split_once(" has ")));
    assert!(checks.len() > 5);
    for (name, text) in checks {
        module.assert_condition(module.get_function(name).body.replace("i8.", ".").contains(text), name);
    }
}
