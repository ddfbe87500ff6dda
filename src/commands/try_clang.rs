//! The `try` command.

use crate::cli::{Tool, TryOptions};
use crate::diagnostic::{Context, Result, refuse};
use crate::model::Model;
use crate::output::print_stdout;
use crate::plugin::{AttributeList, Generator, LOADER_NAME, Plugin, Toolchain};
use crate::print_stderr;
use crate::spec::{Specs, Stage};
use std::os::unix::process::CommandExt;
use std::process::Command;

/// `$(llvm-attr try --flags)` hides the exit status, so a failure prints this flag. Clang,
/// clang-cl and GCC all reject it.
pub const FAILURE_FLAG: &str = "--config=/dev/null/llvm-attr-failed-see-its-error-above";

pub fn run_try(specs: &Specs, options: &TryOptions) -> Result<()> {
    let toolchain = Toolchain::find_installed(options.plugin.clang.as_deref())?;
    let program = match options.tool {
        Tool::Clang => toolchain.program.clone(),
        Tool::Opt | Tool::Llc => toolchain.tool_directory.join(options.tool.as_ref()),
    };
    if !program.is_file() {
        let help = format!("install the tools of LLVM {0}, for example with `apt install llvm-{0}`", toolchain.major);
        return refuse(format!("there is no program {}", program.display()), help);
    }
    let model = Model::lower_for_plugin(specs, toolchain.major)?;
    let mut generator = Generator::new(&model);
    let program_arguments = match options.tool {
        _ if options.flags => generator.settings.take_only_flags(&options.arguments).map(|()| Vec::new())?,
        Tool::Clang => generator.settings.take_flags(&options.arguments)?,
        Tool::Opt | Tool::Llc => options.arguments.clone(),
    };
    let plugin = Plugin::build(&generator, &toolchain)?;
    let mut flags = list_flags(&plugin, &generator, &toolchain, options);
    // A patched Clang takes a list with this flag.
    let (mut list_paths, mut arguments) = (options.plugin.lists.attribute_list.clone(), Vec::new());
    for argument in &program_arguments {
        match argument.to_str().and_then(|text| text.strip_prefix("-fattribute-list=")) {
            Some(path) => list_paths.push(path.into()),
            None => arguments.push(argument),
        }
    }
    if options.tool != Tool::Clang && !list_paths.is_empty() {
        return refuse("only Clang reads an attribute list", "remove `--attribute-list` or `--tool`");
    }
    flags.extend(AttributeList::read_all(&list_paths)?.iter().flat_map(AttributeList::list_flags));
    if !options.flags {
        let cause = Command::new(&program).args(flags).args(arguments).exec();
        return Err(cause).with_context(format_args!("run {}", program.display()));
    }
    if options.plugin.clang.is_none() && !program.ends_with("clang") {
        print_stderr!("These flags are for {}.", program.display());
    }
    // Make and CMake pass flags through a shell, but `$(...)` does not remove quotes, so quote only
    // the flags that need it.
    let is_shell_safe = |c: char| c.is_alphanumeric() || "/-_.=+@".contains(c);
    let quoted_flags = flags.iter().map(|flag| match flag.chars().all(is_shell_safe) {
        true => Ok(flag.into()),
        false => shlex::try_quote(flag).with_context("quote the flags"),
    });
    print_stdout(quoted_flags.collect::<Result<Vec<_>>>()?.join(" ") + "\n")
}

fn list_flags(plugin: &Plugin, generator: &Generator, toolchain: &Toolchain, options: &TryOptions) -> Vec<String> {
    let format_flag = |flag: &str, name: &str| format!("{flag}={}", plugin.directory.join(name).display());
    let is_lto = options.arguments.iter().any(|argument| argument.as_encoded_bytes().starts_with(b"-flto"));
    match options.tool {
        Tool::Clang if is_lto && generator.has_stage(Stage::Machine) && !generator.has_stage(Stage::Link) => {
            vec![format_flag("--config", "clang.cfg"), format_flag("--config", "lld.cfg")]
        }
        Tool::Clang => vec![format_flag("--config", "clang.cfg")],
        // llc takes pass plugins from LLVM 22.
        Tool::Llc if toolchain.major < 22 => vec![format_flag("-load", LOADER_NAME)],
        Tool::Opt | Tool::Llc => vec![format_flag("-load-pass-plugin", LOADER_NAME)],
    }
}
