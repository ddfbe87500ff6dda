//! Calling conventions. These tests need the X86 and AArch64 back ends, lld and `qemu-aarch64`.

mod generator;
mod program;

use super::compiler::*;
use crate::support::*;
use generator::{AARCH64, Architecture, Random, X86_64, draw_conventions};
use llvm_attr::spec::{CallingConvention, Entry, Specs};
use program::Program;
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::process::Command;

const SEEDED_SPEC: &str = "conventions/seeded.toml";
const SIGNATURES_PER_CONVENTION: u32 = 3;

fn load_conventions() -> Vec<CallingConvention> {
    let paths = [get_spec_path("types").into(), get_fixture_path("types.toml"), get_fixture_path(SEEDED_SPEC)];
    let entries = Specs::from_files(&paths).unwrap().entries.into_iter();
    entries
        .filter_map(|(entry, _)| if let Entry::CallingConvention(spec) = entry { Some(spec) } else { None })
        .collect()
}

fn run_compiler(triple: &str, flags: &str, inputs: &[&Path], output: &Path) -> CommandOutput {
    let mut driver = create_driver_command();
    driver.arg(format!("--target={triple}")).arg("-I").arg(get_fixture_path("conventions"));
    driver.args(["-fverify-intermediate-code", "-mllvm", "-verify-machineinstrs", "-fno-crash-diagnostics", "-w"]);
    CommandOutput::from_command(driver.args(flags.split_whitespace()).args(inputs).arg("-o").arg(output))
}

/// Compiles callers and callees with each of `flag_sets`, and runs every pair.
fn assert_callers_and_callees_agree(architecture: &Architecture, flag_sets: &[&str], emulator: Option<&str>) {
    let (directory, triple) = (tempfile::tempdir().unwrap(), format!("{}-linux-gnu", architecture.name));
    let mut random = Random { seed: get_fuzz_setting("FUZZ_SEED"), draw_count: 0 };
    let signature_count = SIGNATURES_PER_CONVENTION * get_fuzz_setting("FUZZ_FACTOR");
    let program = Program::new(&load_conventions(), architecture, signature_count, &mut random);
    let compile = |name: &str, text: &str, flags: &str| -> PathBuf {
        let source = directory.path().join(format!("{}{name}", flags.replace(' ', "")));
        let (header, object) =
            (if name.ends_with(".S") { "macros.inc" } else { "runtime.h" }, source.with_extension("o"));
        write_file(&source, format!("#include \"{header}\"\n{text}"));
        run_compiler(&triple, &format!("-c -ffreestanding {flags}"), &[&source], &object).assert_success();
        object
    };
    let compile_all = |name, text| Vec::from_par_iter(flag_sets.par_iter().map(|flags| compile(name, text, flags)));
    let (callers, callees) = (compile_all("callers.c", &program.callers), compile_all("callees.c", &program.callees));
    let runtime = compile("start.c", "#include \"runtime.c\"", "-O1");
    let (probes, executable) = (compile("probes.S", &program.assembly, ""), directory.path().join("program"));
    for (caller, callee) in callers.iter().flat_map(|caller| callees.iter().map(move |callee| (caller, callee))) {
        run_compiler(&triple, "-fuse-ld=lld -nostdlib -static", &[caller, callee, &runtime, &probes], &executable)
            .assert_success();
        let mut command = Command::new(emulator.map_or(&*executable, Path::new));
        let output = command.arg(&executable).output().unwrap();
        let report = format!("{}: {}", output.status, String::from_utf8_lossy(&output.stdout));
        assert_eq!(report, "exit status: 0: passed\n", "{} calls {}", caller.display(), callee.display());
    }
}

/// Builds a C++ fixture for this machine, and returns its output.
fn run_native_program(name: &str, flags: &str) -> String {
    let directory = tempfile::tempdir().unwrap();
    let (source, executable) = (get_fixture_path("conventions").join(name), directory.path().join("program"));
    run_compiler("x86_64-linux-gnu", &format!("--driver-mode=g++ {flags}"), &[&source], &executable).assert_success();
    CommandOutput::from_command(&mut Command::new(executable)).assert_success().stdout
}

#[test]
fn seeded_spec_matches_the_generator() {
    let specs = Vec::from_iter(draw_conventions(1).iter().map(CallingConvention::to_string));
    assert_snapshot(&specs.join("\n"), &format!("fixtures/behaviour/{SEEDED_SPEC}"));
}

#[test]
#[cfg_attr(not(has_conventions), ignore = "needs a built Clang 21 with X86 and AArch64")]
fn callers_and_callees_agree_on_x86_64() {
    assert_callers_and_callees_agree(&X86_64, &["-O0", "-O2", "-O3 -fPIC -fno-omit-frame-pointer", "-Oz"], None);
}

#[test]
#[cfg_attr(not(has_conventions), ignore = "needs a built Clang 21 with X86 and AArch64")]
fn callers_and_callees_agree_on_aarch64() {
    let flag_sets = ["-O0 -fglobal-isel", "-O0 -fno-global-isel", "-O2", "-O3 -fglobal-isel -fomit-frame-pointer"];
    assert_callers_and_callees_agree(&AARCH64, &flag_sets, Some("qemu-aarch64"));
}

#[test]
#[cfg_attr(not(has_conventions), ignore = "needs a built Clang 21 with X86 and AArch64")]
fn interpreter_runs_in_constant_stack_space() {
    for level in ["-O0", "-O2", "-O3"] {
        assert_eq!(
            run_native_program("interpreter.cpp", level),
            "sum 50000005000000\ncaught division by zero, 1 destructor\n"
        );
    }
}

#[test]
#[cfg_attr(not(has_conventions), ignore = "needs a built Clang 21 with X86 and AArch64")]
fn exceptions_unwind_through_each_convention() {
    let spellings = Vec::from_iter(load_conventions().into_iter().map(|convention| convention.spelling));
    for level in ["-O0", "-O2"] {
        let flags = format!(
            "{level} -DCONVENTIONS={}",
            String::from_iter(spellings.iter().map(|name| format!("TEST({name})")))
        );
        assert_eq!(run_native_program("unwinding.cpp", &flags), format!("{} passed\n", spellings.len()));
    }
}

#[test]
#[cfg_attr(not(has_conventions), ignore = "needs a built Clang 21 with X86 and AArch64")]
fn machine_code_is_valid_on_each_system() {
    let systems = [
        "aarch64-linux-gnu",
        "arm64-apple-macosx",
        "aarch64-windows-msvc",
        "x86_64-apple-macosx",
        "x86_64-windows-msvc",
    ];
    let (conventions, directory) = (load_conventions(), tempfile::tempdir().unwrap());
    systems.par_iter().for_each(|triple| {
        // Windows on AArch64 rejects the others.
        let saves_only_what_c_saves = |convention: &&CallingConvention| {
            let mut saved = convention.target["aarch64"].callee_saved_registers.iter().flatten();
            *triple != "aarch64-windows-msvc"
                || saved.all(|register| AARCH64.c_saved.split(' ').any(|name| name == register))
        };
        let tests = conventions
            .iter()
            .filter(saves_only_what_c_saves)
            .map(|convention| format!("TEST({})", convention.spelling));
        let tests = String::from_iter(tests);
        for (name, level) in
            [("unwinding.cpp", "-O0"), ("unwinding.cpp", "-O2"), ("interpreter.cpp", "-O0"), ("interpreter.cpp", "-O2")]
        {
            let source = get_fixture_path("conventions").join(name);
            run_compiler(
                triple,
                &format!("-c -g {level} -DCONVENTIONS={tests}"),
                &[&source],
                &directory.path().join(triple),
            )
            .assert_success();
        }
    });
}

#[test]
#[cfg_attr(not(has_conventions), ignore = "needs a built Clang 21 with X86 and AArch64")]
fn convention_is_part_of_the_type() {
    let ir = Cc1Invocation::new("conventions/types.cpp", "-std=c++17 -w").emit_output("-emit-llvm");
    for expected in
        ["call vm_callcc", "define linkonce_odr vm_callcc", "define dso_local plain_callcc", "PU7vm_callFiiE"]
    {
        assert!(ir.contains(expected), "{expected} is missing from:\n{ir}");
    }
    Cc1Invocation::new("conventions/types.cpp", "-std=c++17 -DERRORS").verify_diagnostics("-fsyntax-only");
}

#[test]
#[cfg_attr(not(has_conventions), ignore = "needs a built Clang 21 with X86 and AArch64")]
fn unimplemented_uses_are_errors() {
    let directory = tempfile::tempdir().unwrap();
    let tail_call = |convention| {
        format!(
            "__attribute__(({convention})) long g(long, long);\n__attribute__(({convention})) long f(long a, long b) {{ __attribute__((musttail)) return g(b, a); }}"
        )
    };
    let volatile_convention = load_conventions().into_iter().find(|convention| {
        let mut saved = convention.target["x86_64"].callee_saved_registers.iter().flatten();
        saved.any(|register| !X86_64.c_saved.contains(register))
    });
    let saved_argument_convention = load_conventions().into_iter().find(|convention| {
        let lists = &convention.target["x86_64"];
        let mut first_arguments = lists.argument_registers.iter().flatten().take(2);
        lists.callee_saved_registers.is_none() && first_arguments.any(|register| X86_64.c_saved.contains(register))
    });
    for (triple, name, code, message) in [
        ("i386-linux-gnu", "a.c", "__plaincall void f(void) {}".into(), "plain_callcc is not implemented for i386"),
        (
            "i386-linux-gnu",
            "a.c",
            "__plaincall void g(void); void f(void) { g(); }".into(),
            "in function f: plain_callcc is not",
        ),
        (
            "x86_64-linux-gnu",
            "a.ll",
            "define vm_callcc void @f(...) { ret void }".into(),
            "does not support variable arguments",
        ),
        ("x86_64-linux-gnu", "a.c", tail_call(volatile_convention.unwrap().spelling), "cannot tail call seeded_"),
        (
            "x86_64-linux-gnu",
            "a.c",
            tail_call(saved_argument_convention.unwrap().spelling),
            "musttail argument in a callee-saved register",
        ),
    ] {
        let source = directory.path().join(name);
        write_file(&source, &code);
        run_compiler(triple, "-c -O2", &[&source], &source.with_extension("o"))
            .assert_status(1)
            .assert_stderr_contains(message);
    }
}
