//! The `new` command.

use super::create_files;
use crate::diagnostic::{Context, Result, refuse};
use crate::document::Document;
use crate::model::{Model, Purpose, TreeFacts};
use crate::plugin::{DATABASE_NAME, EDITOR_DIRECTORY, Generator, Toolchain, write_editor_directory};
use crate::print_stderr;
use crate::spec::{Specs, Stage};
use crate::template::Templates;
use crate::tree::Checkout;
use heck::ToKebabCase;
use minijinja::context;
use std::path::{Path, PathBuf};
use std::{fs, os::unix::fs::symlink};

const SPEC_TEMPLATE: &str = include_str!("new.toml");

pub fn render_spec(spelling: &str) -> String {
    SPEC_TEMPLATE.replace("SPELLING", spelling)
}

pub fn run_new(spelling: &str, output_path: &Path, pass: Option<Stage>) -> Result<()> {
    let spelling = spelling.trim();
    let is_identifier = spelling.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_identifier || !spelling.trim_start_matches('_').starts_with(|c: char| c.is_ascii_alphabetic()) {
        return refuse(
            format!("`{spelling}` is not a valid attribute spelling"),
            "use letters, digits and `_`, starting with a letter, as in remote_entry",
        );
    }
    let (mut text, pass_name) = (render_spec(spelling), spelling.to_kebab_case());
    let source_path = output_path.with_file_name(format!("{pass_name}.cpp"));
    let Some(stage) = pass else {
        create_files(
            &[(output_path.into(), text.as_bytes())],
            "add an [[attribute]] to it, or pass another file with -o",
        )?;
        print_stderr!(
            "Wrote {0}. Edit its `doc`, then see the diff with `llvm-attr apply {0} --dry-run`.",
            output_path.display()
        );
        return Ok(());
    };
    text += &format!("\n[[pass]]\nname = \"{pass_name}\"\nstage = \"{stage}\"  # start, end, link, machine\n");
    let skeleton = render_pass_skeleton(&text)?;
    text += &format!("source = \"{pass_name}.cpp\"  # or a list of files\n");
    let example_path = output_path.with_file_name(format!("{pass_name}-example.c"));
    let example = Templates::load_built_in().render_template("plugin/example.c", &context! { spelling })?;
    let files = [(output_path.into(), &text), (source_path, &skeleton), (example_path.clone(), &example)];
    create_files(
        &files.clone().map(|(path, text): (PathBuf, _)| (path, text.as_bytes())),
        "add an [[attribute]] and a [[pass]] to your spec, or pass a path in another directory with -o",
    )?;
    let [spec_name, source_name, example_name] = files.map(|(path, _)| path.display().to_string());
    let mode_flags = if stage == Stage::Link { "-flto" } else { "-c" };
    print_stderr!(
        "Wrote {spec_name}, {source_name} and {example_name}. Run the pass with:\n  \
         llvm-attr try {spec_name} -- {mode_flags} -Rpass={pass_name} {example_name}"
    );
    if let Err(error) = configure_editor(output_path) {
        error.0.into_iter().for_each(|diagnostic| diagnostic.with_summary("clangd is not configured").print_warning());
    }
    Ok(())
}

/// Renders the skeleton source of the only pass in `spec`.
fn render_pass_skeleton(spec: &str) -> Result<String> {
    let mut specs = Specs::default();
    specs.add_document(&Document::new(crate::spec::DEFAULT_FILE, spec))?;
    let (model, _) = Model::lower_specs(&specs, TreeFacts::default(), Purpose::Apply);
    let generator = Generator::new(&model);
    generator.render("pass/skeleton.cpp", generator.list_passes()[0].1)
}

/// Writes the editor directory and, unless that would hide another one, links its database.
fn configure_editor(spec_path: &Path) -> Result<()> {
    let (model, _) = Model::lower_specs(&Specs::from_files(&[spec_path.into()])?, TreeFacts::default(), Purpose::Apply);
    let spec_directory = &model.iter_passes().next().expect("the spec has a pass").files.directory;
    let directory = spec_directory.join(EDITOR_DIRECTORY);
    if Checkout::discover(Some(spec_directory)).is_ok() {
        // After `apply`, the tree's own database has the pass.
        return Ok(());
    }
    // Without a Clang, the next `try` or `build` writes the files.
    fs::create_dir_all(&directory).with_context(format_args!("create {}", directory.display()))?;
    let is_linked = !spec_directory.join("build").join(DATABASE_NAME).exists()
        && symlink(Path::new(EDITOR_DIRECTORY).join(DATABASE_NAME), spec_directory.join(DATABASE_NAME)).is_ok();
    if !is_linked {
        print_stderr!("To edit the pass, start clangd with --compile-commands-dir={}.", directory.display());
    }
    write_editor_directory(&Generator::new(&model), &Toolchain::find_installed(None)?, &directory)
}
