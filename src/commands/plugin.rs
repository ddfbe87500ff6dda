//! The commands `build`, `export` and `header`.

use crate::cli::{ListPaths, PluginOptions};
use crate::diagnostic::{Error, Result};
use crate::model::{Model, Purpose, TreeFacts};
use crate::output::{format_count, print_stdout};
use crate::plugin::{self, AttributeList, Generator, Plugin, Toolchain};
use crate::print_stderr;
use crate::spec::Specs;
use crate::template::Templates;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub fn run_build(spec_paths: &[PathBuf], options: &PluginOptions, flags: &[OsString], directory: &Path) -> Result<()> {
    let specs = Specs::from_files(spec_paths)?;
    let toolchain = Toolchain::find_installed(options.clang.as_deref())?;
    let model = Model::lower_for_plugin(&specs, toolchain.major)?;
    let mut generator = Generator::new(&model);
    generator.lists = AttributeList::read_all(&options.lists.attribute_list)?;
    generator.settings.take_only_flags(flags)?;
    let changed_count = Plugin::build(&generator, &toolchain)?.install(directory, spec_paths)?;
    let usage = format!(
        "Compile with `{} --config={}`.",
        toolchain.program.display(),
        Path::new(".").join(directory).join("clang.cfg").display()
    );
    print_summary(changed_count, directory, &usage);
    Ok(())
}

pub fn run_export(specs: &Specs, lists: &ListPaths, flags: &[OsString], directory: &Path) -> Result<()> {
    let usage = format!(
        "Build it with `cmake -S {} -B OUT -DCMAKE_CXX_COMPILER=clang++ && cmake --build OUT`.",
        directory.display()
    );
    plugin::export_project(specs, AttributeList::read_all(&lists.attribute_list)?, flags, directory)
        .map(|changed_count| print_summary(changed_count, directory, &usage))
}

pub fn run_header(specs: &Specs) -> Result<()> {
    let (model, rejections) = Model::lower_specs(specs, TreeFacts::default(), Purpose::Apply);
    Error::fail_if_any(rejections.into_iter().map(|rejection| rejection.diagnostic).collect())?;
    print_stdout(plugin::render_attributes_header(&model, &Templates::load_built_in())?)
}

fn print_summary(changed_count: usize, directory: &Path, usage: &str) {
    match changed_count {
        0 => print_stderr!("Nothing to do: {} is up to date.", directory.display()),
        _ => print_stderr!("Wrote {} in {}. {usage}", format_count(changed_count, "file"), directory.display()),
    }
}
