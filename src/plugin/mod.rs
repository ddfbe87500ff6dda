//! Builds the plugin that adds the specs to an installed Clang. Its C++ sources are in `cpp/`.
//!
//! A plugin is a directory. `passes.so` checks the version of the program and loads `lib/`, which
//! has the front end, the runtime, the user's passes and the attributes as JSON.

mod cache;
mod compile;
mod editor;
mod export;
mod generated;
mod header;
mod install;
mod lists;
mod model;
mod options;
mod output;
mod platform;
mod preamble;
mod toolchain;
mod tracking;

pub use editor::{DATABASE_NAME, EDITOR_DIRECTORY, write_editor_directory};
pub use export::export_project;
pub use generated::Generator;
pub use header::render_attributes_header;
pub use lists::AttributeList;
pub use platform::Platform;
pub use toolchain::Toolchain;

use crate::diagnostic::{Context, Diagnostic, Result, refuse};
use cache::{Cache, compute_digest, write_files};
use compile::{Artifacts, Compiler};
use minijinja::context;
use std::path::{Path, PathBuf};
use std::{fs, os::unix::fs::symlink};

pub const LOADER_NAME: &str = "passes.so";
const CMAKE_MODULE: (&str, &str) = ("llvm-attr.cmake", include_str!("cmake/llvm-attr.cmake"));

pub struct Plugin<'a> {
    /// The plugin in the cache. The path changes with the specs and the passes.
    pub directory: PathBuf,
    /// A digest of everything that affects a compilation.
    id: String,
    toolchain: &'a Toolchain,
    generator: &'a Generator<'a>,
    compiler: Compiler<'a>,
    artifacts: Artifacts,
}

impl<'a> Plugin<'a> {
    pub fn build(generator: &'a Generator, toolchain: &'a Toolchain) -> Result<Self> {
        // The editor also needs the accessors while a pass does not compile.
        let spec_directory = generator.model.iter_passes().next().map(|pass| &pass.files.directory);
        if let Some(directory) = spec_directory.map(|path| path.join(EDITOR_DIRECTORY)).filter(|path| path.is_dir()) {
            let result = write_editor_directory(generator, toolchain, &directory);
            result.err().iter().flat_map(|error| &error.0).for_each(Diagnostic::print_warning);
        }
        let cache = Cache::open(&toolchain.compute_cache_key())?;
        let compiler = Compiler::new(toolchain, cache, generator)?;
        let artifacts = compiler.compile_artifacts(generator)?;
        let loader = compiler.link_loader(&artifacts.loader, LOADER_NAME)?;
        let libraries = Vec::from_iter(artifacts.list_libraries().into_iter().chain([(LOADER_NAME, &loader)]));
        let text_files = generator.render_plugin_files(context! {})?;

        // The name of a library in the cache is the digest of its content.
        let library_names = libraries.iter().filter_map(|(_, path)| path.file_name()?.to_str());
        let id = compute_digest(library_names.chain(text_files.iter().map(|(_, text)| &**text)));
        let entry_name = format!("plugin-{id}");
        let directory = compiler.cache.get_or_build(&entry_name, |directory| {
            write_files(directory, &text_files)?;
            let link_files = || {
                // A hard link outlives the cache entry of its target.
                libraries.iter().try_for_each(|(name, path)| fs::hard_link(path, directory.join(name)))?;
                symlink(format!("../../{entry_name}.lock"), directory.join("lib/last-used"))
            };
            link_files().with_context(format_args!("write to {}", directory.display()))?;
            check_flag_names(toolchain, generator)?;
            probe_plugin(toolchain, directory, &generator.lists)
        })?;
        let _ = compiler.cache.remove_unused_entries();
        Ok(Self { directory, id, toolchain, generator, compiler, artifacts })
    }
}

impl Artifacts {
    /// Pairs the path of each library in a plugin with its file in the cache.
    fn list_libraries(&self) -> [(&'static str, &PathBuf); 3] {
        [
            ("lib/frontend.so", &self.frontend),
            ("lib/runtime.so", &self.runtime),
            ("lib/user_passes.so", &self.user_passes),
        ]
    }
}

/// `try` takes the flags of the options from the command line, so Clang must not have them.
fn check_flag_names(toolchain: &Toolchain, generator: &Generator) -> Result<()> {
    let flags = Vec::from_iter(
        generator.model.iter_options().map(|option| option.format_argument(option.select_sample_value())),
    );
    if flags.is_empty() {
        return Ok(());
    }
    let mut clang = toolchain.create_cxx_command();
    let output = clang.args(&flags).args(["-###", "-xc", "/dev/null"]).output().with_context("run Clang")?;
    let messages = String::from_utf8_lossy(&output.stderr);
    let is_unknown = |flag: &&String| {
        messages.lines().any(|line| line.contains("unknown argument") && line.split('\'').nth(1) == Some(flag))
    };
    match flags.iter().find(|flag| !is_unknown(flag)) {
        Some(flag) => refuse(format!("Clang {} already has the flag {flag}", toolchain.major), "choose another `flag`"),
        None => Ok(()),
    }
}

/// Compiles an empty file to detect errors that only Clang can report: a spelling that already
/// exists, an unknown name, a malformed list, or a pass that does not link.
fn probe_plugin(toolchain: &Toolchain, directory: &Path, lists: &[AttributeList]) -> Result<()> {
    let mut clang = toolchain.create_cxx_command();
    clang.args(lists.iter().flat_map(AttributeList::list_flags));
    clang.arg(format!("-fplugin={}", directory.join(LOADER_NAME).display())).args([
        "-fsyntax-only",
        "-xc",
        "/dev/null",
    ]);
    toolchain::capture_output(&mut clang).map(drop).map_err(|stderr| {
        let title = format!("cannot load these specs into Clang {}", toolchain.major);
        let causes = stderr.lines().filter(|line| !line.ends_with(" generated.") && !line.contains("from /dev/null"));
        let causes = causes.map(|line| line.trim_start_matches("error: "));
        let diagnostic = causes.fold(Diagnostic::new(title), Diagnostic::with_note);
        diagnostic.with_help("fix the cause in the spec, the list or the pass, or use `llvm-attr apply`").into()
    })
}
