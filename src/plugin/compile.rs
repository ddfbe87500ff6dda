//! Compiles the plugin and the passes with the Clang that will load them.

use super::cache::Cache;
use super::generated::{Generator, REQUIRED_PASS_HEADER, get_header_path};
use super::preamble::{HeaderNames, PreambleScanner};
use super::toolchain::Toolchain;
use crate::diagnostic::{Context, Diagnostic, Result};
use crate::model::Pass;
use crate::print_stderr;
use crate::spec::CompileOption;
use minijinja::context;
use rayon::prelude::*;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

const PLUGIN_HELP: &str = "the plugin needs a C++ standard library and a linker; on Debian, install g++";

/// The headers to precompile, and the user's options that may affect them.
type PrecompiledHeaderKey = (HeaderNames, Vec<String>);

pub struct Compiler<'a> {
    toolchain: &'a Toolchain,
    pub cache: Cache,
    /// The directory of the plugin's sources.
    source_directory: PathBuf,
    precompiled_headers: Mutex<HashMap<PrecompiledHeaderKey, Arc<OnceLock<Option<PathBuf>>>>>,
}

/// The paths of the compiled files in the cache.
pub struct Artifacts {
    /// The object file of passes.so.
    pub loader: PathBuf,
    pub frontend: PathBuf,
    pub runtime: PathBuf,
    pub user_passes: PathBuf,
}

/// A source of the library of the passes.
struct PassSource<'a> {
    path: PathBuf,
    description: String,
    precompiled_headers: HeaderNames,
    /// `None` for the registry.
    pass: Option<&'a Pass>,
}

impl<'a> Compiler<'a> {
    pub fn new(toolchain: &'a Toolchain, cache: Cache, generator: &Generator) -> Result<Self> {
        let source_directory = cache.store_files("sources", &generator.list_plugin_sources()?)?;
        Ok(Self { toolchain, cache, source_directory, precompiled_headers: Mutex::default() })
    }

    pub fn compile_artifacts(&self, generator: &Generator) -> Result<Artifacts> {
        let compile_runtime = || {
            let mut clang = self.create_plugin_command("Passes.cpp");
            self.add_precompiled_header(&mut clang, list_base_headers(), &[]);
            self.compile_library(clang, "the plugin's runtime")
        };
        let compile_loader = || {
            let mut clang = self.create_plugin_command("Loader.cpp");
            clang.arg("-c");
            self.compile(clang, "o", "the plugin's loader", PLUGIN_HELP)
        };
        // The front end takes as long as all the rest.
        let (frontend, (runtime, (user_passes, loader))) = rayon::join(
            || self.compile_library(self.create_plugin_command("Frontend.cpp"), "the plugin's front end"),
            || rayon::join(compile_runtime, || rayon::join(|| self.compile_passes(generator), compile_loader)),
        );
        Ok(Artifacts { frontend: frontend?, runtime: runtime?, loader: loader?, user_passes: user_passes? })
    }

    /// Links passes.so. A distinct `library_name` gives it distinct content.
    pub fn link_loader(&self, object: &Path, library_name: &str) -> Result<PathBuf> {
        let mut clang = self.toolchain.create_cxx_command();
        clang.args(self.toolchain.platform.list_link_flags(library_name)).arg(object);
        self.cache.get_or_run(clang, "so", |clang, paths| {
            run_compiler(clang.arg("-o").arg(&paths.output), "cannot link the plugin's loader", PLUGIN_HELP)
        })
    }

    fn create_compile_command(&self) -> Command {
        let mut clang = self.toolchain.create_cxx_command();
        clang.args(&self.toolchain.flags).arg("-I").arg(&self.source_directory);
        // The output must not depend on the location of the cache.
        clang.arg(format!("-ffile-prefix-map={}=llvm-attr", self.cache.directory.display()));
        clang
    }

    fn create_plugin_command(&self, source_name: &str) -> Command {
        let mut clang = self.create_compile_command();
        clang.arg("-w").arg(self.source_directory.join(source_name));
        clang
    }

    fn compile_library(&self, mut clang: Command, description: &str) -> Result<PathBuf> {
        clang.args(self.toolchain.platform.list_link_flags(&description.replace([' ', '\''], "_")));
        self.compile(clang, "so", description, PLUGIN_HELP)
    }

    fn compile(&self, clang: Command, extension: &str, description: &str, help: &str) -> Result<PathBuf> {
        self.cache.get_or_run(clang, extension, |clang, paths| {
            let start_time = Instant::now();
            print_stderr!("Compiling {description}");
            clang.args(["-MD", "-MT", "output", "-MF"]).arg(&paths.depfile).arg("-o").arg(&paths.output);
            run_compiler(clang, &format!("cannot compile {description}"), help)?;
            print_stderr!("      ok {description} ({:.1} s)", start_time.elapsed().as_secs_f64());
            Ok(())
        })
    }

    /// If the headers do not compile, the source is compiled without them, which reports the error.
    fn add_precompiled_header(&self, clang: &mut Command, names: HeaderNames, options: &[CompileOption]) {
        let flags =
            Vec::from_iter(options.iter().filter(|option| option.path.is_none()).map(|option| option.flag.clone()));
        let precompile = || {
            let text = String::from_iter(names.iter().map(|name| format!("#include \"{name}\"\n")));
            let directory = self.cache.store_files("preamble", &[("preamble.h".into(), text)]).ok()?;
            let mut clang = self.create_compile_command();
            clang.args(&flags).args([
                "-fpch-instantiate-templates",
                "-Xclang",
                "-fno-pch-timestamp",
                "-c",
                "-xc++-header",
            ]);
            clang.arg(directory.join("preamble.h"));
            self.compile(clang, "pch", "LLVM's headers", "").ok()
        };
        if !names.is_empty() {
            let cell =
                self.precompiled_headers.lock().unwrap().entry((names.clone(), flags.clone())).or_default().clone();
            clang.args(cell.get_or_init(precompile).iter().flat_map(|path| ["-include-pch".as_ref(), path.as_path()]));
        }
    }

    fn compile_passes(&self, generator: &Generator) -> Result<PathBuf> {
        let headers = generator.render_pass_headers()?;
        let header_directory = self.cache.store_files("headers", &headers)?;
        let store_source = |name: String, text| {
            Ok::<_, crate::diagnostic::Error>(self.cache.store_files("source", &[(name.clone(), text)])?.join(name))
        };
        let mut sources = Vec::new();
        for (pass, view) in generator.list_passes() {
            let create_scanner = || PreambleScanner::new(&pass.files, &headers);
            if pass.get_main_file().is_none() {
                sources.push(PassSource {
                    path: store_source(format!("{}.cpp", pass.name), generator.render("pass/skeleton.cpp", view)?)?,
                    description: format!("the pass {}", pass.title),
                    precompiled_headers: create_scanner().scan_header(&get_header_path(pass)),
                    pass: Some(pass),
                });
            }
            sources.extend(pass.files.files.iter().enumerate().filter(|(_, file)| file.is_source).map(
                |(index, file)| PassSource {
                    path: file.path.clone(),
                    description: format!("{} of the pass {}", file.document.get_path(), pass.title),
                    precompiled_headers: create_scanner().scan_source(index),
                    pass: Some(pass),
                },
            ));
        }
        sources.push(PassSource {
            path: store_source(
                "Registry.cpp".into(),
                generator.render_for_passes("plugin/Registry.cpp", context! {})?,
            )?,
            description: "the list of passes".into(),
            precompiled_headers: list_base_headers(),
            pass: None,
        });
        let objects =
            sources.into_par_iter().with_max_len(1).map(|source| self.compile_pass_source(source, &header_directory));
        self.link_passes(&objects.collect::<Result<Vec<_>>>()?, generator)
    }

    fn compile_pass_source(&self, source: PassSource, header_directory: &Path) -> Result<PathBuf> {
        let mut clang = self.create_compile_command();
        let options = source.pass.map_or(&[][..], |pass| &pass.files.compile_options);
        self.add_precompiled_header(&mut clang, source.precompiled_headers, options);
        clang.arg("-I").arg(header_directory);
        match source.pass.filter(|pass| pass.get_main_file().is_some() || !options.is_empty()) {
            Some(pass) => clang.current_dir(&pass.files.directory).arg("-g").args(list_user_flags(pass)),
            None => clang.arg("-g0"),
        };
        clang.args(["-c", "-xc++"]).arg(source.path);
        self.compile(clang, "o", &source.description, "")
    }

    fn link_passes(&self, objects: &[PathBuf], generator: &Generator) -> Result<PathBuf> {
        let mut clang = self.toolchain.create_cxx_command();
        clang.args(self.toolchain.platform.list_link_flags("user_passes.so")).args(objects);
        let passes = Vec::from_iter(generator.model.iter_passes().filter(|pass| !pass.link_options.is_empty()));
        for pass in &passes {
            clang.args(pass.link_options.iter().map(|option| resolve_link_option(option, pass)));
        }
        self.cache.get_or_run(clang, "so", |clang, paths| {
            clang.args(self.toolchain.platform.list_link_depfile_flags(&paths.depfile).filter(|_| !passes.is_empty()));
            run_compiler(clang.arg("-o").arg(&paths.output), "cannot link the passes", "")
        })
    }
}

/// The includes of the header of an IR pass. The plugin's runtime needs them too.
fn list_base_headers() -> HeaderNames {
    [REQUIRED_PASS_HEADER, "llvm/Transforms/Utils/Marks.h"].map(String::from).into()
}

/// Returns `compile_options`, with absolute paths.
pub fn list_user_flags(pass: &Pass) -> impl Iterator<Item = String> {
    pass.files.compile_options.iter().map(|CompileOption { flag, path }| {
        format!("{flag}{}", path.as_ref().map(|path| pass.files.resolve_path(path)).unwrap_or_default().display())
    })
}

/// The passes of several specs are linked together, so a path must not depend on the working directory.
fn resolve_link_option(option: &str, pass: &Pass) -> String {
    let (flag, path) = option.strip_prefix("-L").map_or(("", option), |path| ("-L", path));
    match pass.files.resolve_path(path) {
        resolved_path if !path.is_empty() && resolved_path.exists() => format!("{flag}{}", resolved_path.display()),
        _ => option.into(),
    }
}

/// Prints the warnings of a successful run.
fn run_compiler(clang: &mut Command, error_title: &str, help: &str) -> Result<()> {
    let output = clang.stdin(Stdio::null()).output().with_context("run Clang")?;
    let messages = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        return Err(Diagnostic::new(error_title).with_note(messages.trim_end()).with_help(help).into());
    }
    messages.lines().for_each(|line| print_stderr!("{line}"));
    Ok(())
}
