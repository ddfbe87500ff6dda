//! Runs the built Clang in LLVM_ATTR_CLANG, or else the installed Clang in LLVM_ATTR_TRY,
//! and the LLVM tools in the same directory.

use super::ir::Module;
use super::plugin::PLUGIN;
use crate::support::*;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

pub const OPTIMIZATION_LEVELS: [&str; 4] = ["-O0", "-O2", "-O3", "-Oz"];

static CLANG: LazyLock<PathBuf> = LazyLock::new(|| {
    let find_installed_clang = || {
        let output = CommandOutput::from_command(Command::new(get_installed_clang()).arg("-print-resource-dir"));
        PathBuf::from(output.assert_success().stdout.trim()).join("../../../bin/clang")
    };
    std::env::var_os("LLVM_ATTR_CLANG").map_or_else(find_installed_clang, PathBuf::from)
});

static PREDEFINED_MACROS: LazyLock<String> = LazyLock::new(|| {
    let arguments = ["-cc1", "-triple", "x86_64-linux-gnu", "-E", "-dM", "/dev/null"];
    CommandOutput::from_command(create_tool_command("clang").args(arguments)).assert_success().stdout
});

pub fn get_fixture_path(name: &str) -> PathBuf {
    get_project_path("fixtures/behaviour").join(name)
}

pub fn create_driver_command() -> Command {
    let mut driver = Command::new(&*CLANG);
    driver.args(PLUGIN.iter().flat_map(|plugin| &plugin.flags));
    driver
}

/// The driver flags that apply the list file at `path`.
pub fn list_attribute_list_flags(path: &std::path::Path) -> Vec<String> {
    match is_patched() {
        true => vec![format!("-fattribute-list={}", path.display())],
        false => ["-Xclang", "-plugin-arg-llvm-attr", "-Xclang", &format!("list={}", path.display())]
            .map(String::from)
            .into(),
    }
}

/// The driver flag that links with lld, which loads the plugin if there is one.
pub fn get_linker_flag() -> String {
    PLUGIN.as_ref().map_or("-fuse-ld=lld".into(), |plugin| plugin.flags[0].replace("clang.cfg", "lld.cfg"))
}

pub fn create_cc1_command() -> Command {
    let mut command = Command::new(&*CLANG);
    command.arg("-cc1").args(PLUGIN.iter().flat_map(|plugin| plugin.list_cc1_flags()));
    command
}

/// Whether the compiler has the pass or attribute in `source_text`, ignoring any arguments.
pub fn is_supported(source_text: &str) -> bool {
    let name = source_text.split('(').next().unwrap();
    (PLUGIN.as_ref()).is_none_or(|plugin| plugin.names.iter().any(|supported_name| supported_name == name))
}

pub fn is_patched() -> bool {
    PLUGIN.is_none()
}

pub fn create_tool_command(name: &str) -> Command {
    Command::new(CLANG.with_file_name(name))
}

pub fn get_major_version() -> u32 {
    let line = PREDEFINED_MACROS.lines().find_map(|line| line.strip_prefix("#define __clang_major__ "));
    line.unwrap().parse().unwrap()
}

/// Whether the tree is new enough to have keywords.toml applied.
pub fn has_keywords() -> bool {
    get_major_version() >= 14
}

/// A triple that the build has a back end for.
pub fn find_supported_triple() -> &'static str {
    let targets = CommandOutput::from_command(create_tool_command("llc").arg("--version")).assert_success().stdout;
    let candidates = [("aarch64", "aarch64-linux-gnu"), ("x86-64", "x86_64-linux-gnu")];
    let candidate = candidates.iter().find(|(name, _)| targets.contains(name));
    candidate.expect("the build has the X86 or the AArch64 back end").1
}

/// One run of `clang -cc1`, which runs LLVM's verifier.
pub struct Cc1Invocation(Command);

impl Cc1Invocation {
    pub fn new(file: &str, flags: &str) -> Self {
        let mut command = create_cc1_command();
        command.args(["-Werror=attributes", "-triple", "x86_64-linux-gnu"]);
        command.args(flags.split_whitespace()).arg(get_fixture_path(file));
        Self(command)
    }

    pub fn with_mark(mut self, mark: &str) -> Self {
        self.0.arg(format!("-DMARK={mark}"));
        self
    }

    #[track_caller]
    pub fn emit_output(mut self, action: &str) -> String {
        CommandOutput::from_command(self.0.args([action, "-o", "-"])).assert_success().stdout
    }

    #[track_caller]
    pub fn emit_ir(self) -> Module {
        let command_line = format!("{:?}", self.0);
        Module::new(&self.emit_output("-emit-llvm"), command_line)
    }

    /// Checks the `expected-` comments of the input.
    #[track_caller]
    pub fn verify_diagnostics(mut self, action: &str) -> String {
        self.0.args(["-verify", "-Wno-error=attributes"]);
        self.emit_output(action)
    }
}

/// Runs `opt` with a default pipeline.
pub fn run_opt(file: &std::path::Path, pipeline: &str) -> Module {
    let mut command = create_tool_command("opt");
    command.args(["-S", "-verify-each", &format!("-passes={pipeline}")]).arg(file);
    Module::new(&CommandOutput::from_command(&mut command).assert_success().stdout, format!("{command:?}"))
}
