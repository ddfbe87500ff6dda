use std::ffi::{OsStr, OsString};
use std::process::Command;

fn main() {
    // These directories are embedded, and cargo does not otherwise detect a new file in them.
    println!("cargo::rerun-if-changed=anchors");
    println!("cargo::rerun-if-changed=src/plugin/cpp");
    println!("cargo::rerun-if-changed=fixtures/modern");

    // A test that needs one of these variables is reported as ignored if it is unset.
    for (variable, flags) in [
        ("LLVM_ATTR_TREES", &["real_trees"][..]),
        ("LLVM_ATTR_CLANG", &["built_clang", "any_clang"]),
        ("LLVM_ATTR_TRY", &["installed_clang", "any_clang"]),
        ("LLVM_ATTR_OTHER_CLANG", &["other_clang"]),
        ("LLVM_ATTR_SCRATCH_BUILD", &["scratch_build"]),
    ] {
        println!("cargo::rerun-if-env-changed={variable}");
        for flag in flags {
            println!("cargo::rustc-check-cfg=cfg({flag})");
            if get_env_variable(variable).is_some() {
                println!("cargo::rustc-cfg={flag}");
            }
        }
    }
    // For each flag, the minimum major version of a built Clang and of an installed Clang.
    for (flag, built_major, installed_major) in [
        ("has_dialect", 13, 20),
        ("has_ir_passes", 13, 18),
        ("has_loop_marks", 10, 20),
        ("has_symbol_keys", 14, 18),
        ("has_pack_arguments", 15, 18),
    ] {
        println!("cargo::rustc-check-cfg=cfg({flag})");
        let built_clang = get_env_variable("LLVM_ATTR_CLANG").map(|program| (program, built_major));
        let get_installed_clang = || Some((get_env_variable("LLVM_ATTR_TRY")?, installed_major));
        if let Some((program, minimum_major)) = built_clang.or_else(get_installed_clang)
            && get_major_version(&program).is_none_or(|major| major >= minimum_major)
        {
            println!("cargo::rustc-cfg={flag}");
        }
    }
    // An older Clang has no room for all the conventions of the behaviour suite.
    println!("cargo::rustc-check-cfg=cfg(has_conventions)");
    if get_env_variable("LLVM_ATTR_CLANG")
        .is_some_and(|clang| get_major_version(&clang).is_none_or(|major| major >= 21))
    {
        println!("cargo::rustc-cfg=has_conventions");
    }
    println!("cargo::rustc-check-cfg=cfg(has_plugin_machine_passes)");
    if get_env_variable("LLVM_ATTR_TRY").is_some_and(|clang| get_major_version(&clang).is_none_or(|major| major >= 21))
    {
        println!("cargo::rustc-cfg=has_plugin_machine_passes");
    }
    println!("cargo::rustc-check-cfg=cfg(has_ir_outliner)");
    let clang = get_env_variable("LLVM_ATTR_CLANG").or_else(|| get_env_variable("LLVM_ATTR_TRY"));
    let probe_arguments = ["-mllvm", "-ir-outliner", "-fsyntax-only", "-xc", "/dev/null"];
    if clang.is_some_and(|clang| {
        Command::new(clang).args(probe_arguments).output().is_ok_and(|output| output.status.success())
    }) {
        println!("cargo::rustc-cfg=has_ir_outliner");
    }
}

fn get_env_variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// `None` if `clang` does not run. Its tests are then enabled, so that they fail.
fn get_major_version(clang: &OsStr) -> Option<u32> {
    let output = Command::new(clang).arg("-dumpversion").output().ok()?;
    String::from_utf8(output.stdout).ok()?.split('.').next()?.parse().ok()
}
