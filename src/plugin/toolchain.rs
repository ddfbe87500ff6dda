//! An installed Clang and its matching development headers.

use super::cache::{Cache, PROGRAMS_DIRECTORY, TOOLCHAIN_PREFIX, compute_digest};
use super::platform::Platform;
use crate::diagnostic::{Result, refuse};
use crate::model::MIN_CLANG_FOR_PLUGINS as MIN_MAJOR_VERSION;
use serde::{Deserialize, Serialize};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

#[derive(Serialize, Deserialize)]
pub struct Toolchain {
    pub program: PathBuf,
    pub major: u32,
    pub(super) platform: Platform,
    /// The directory of `opt` and `llc`.
    pub tool_directory: PathBuf,
    /// The compiler flags for building plugins that this Clang can load.
    pub(super) flags: Vec<String>,
    /// The path and stamp of each file that an upgrade replaces. `program` may be only a wrapper.
    files: Vec<(PathBuf, String)>,
}

/// Runs `command`. Returns its stdout on success, and its stderr or the spawn error on failure.
pub(super) fn capture_output(command: &mut Command) -> Result<String, String> {
    let output = command.stdin(Stdio::null()).output().map_err(|cause| cause.to_string())?;
    let decode_text = |bytes| String::from_utf8_lossy(bytes).trim_end().to_owned();
    match output.status.success() {
        true => Ok(decode_text(&output.stdout)),
        false => Err(decode_text(&output.stderr)),
    }
}

fn get_file_stamp(path: &Path) -> String {
    let format_stamp = |metadata: fs::Metadata| {
        format!("{} {} {}.{}", metadata.ino(), metadata.size(), metadata.mtime(), metadata.mtime_nsec())
    };
    fs::metadata(path).map(format_stamp).unwrap_or_default()
}

/// Returns the absolute path of `program`. A name without a directory is looked up in `PATH`.
fn find_program(program: &Path) -> Option<PathBuf> {
    let search_directories = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let program_path = match program.components().count() {
        1 => search_directories.iter().map(|directory| directory.join(program)).find(|path| path.is_file()),
        _ => program.is_file().then(|| program.into()),
    };
    std::path::absolute(program_path?).ok()
}

/// Yields the installed `clang-N` programs (Debian's naming), newest first.
fn iter_versioned_clangs() -> impl Iterator<Item = PathBuf> {
    (MIN_MAJOR_VERSION..MIN_MAJOR_VERSION * 3).rev().filter_map(|major| find_program(format!("clang-{major}").as_ref()))
}

impl Toolchain {
    /// Finds `requested_program`. The default is `clang` or, if that is not installed, the newest
    /// `clang-N` that has development headers.
    pub fn find_installed(requested_program: Option<&Path>) -> Result<Self> {
        let name = requested_program.unwrap_or("clang".as_ref());
        if let Some(program) = find_program(name) {
            return Self::load_or_probe(program);
        }
        let mut candidates = iter_versioned_clangs().filter(|_| requested_program.is_none()).map(Self::load_or_probe);
        match candidates.next() {
            Some(Err(first_error)) => candidates.find_map(Result::ok).ok_or(first_error),
            Some(toolchain) => toolchain,
            None => refuse(
                format!("there is no program `{}`", name.display()),
                format!(
                    "install Clang {MIN_MAJOR_VERSION} or later, for example with `apt install clang-19 libclang-19-dev llvm-19-dev`, or pass its path with --clang"
                ),
            ),
        }
    }

    /// Returns a command that compiles C++ for the host, even if `program` is `clang-cl`.
    pub(super) fn create_cxx_command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.arg("--driver-mode=g++");
        command
    }

    /// Returns a key that is equal for `clang` and `clang++`, and changes after an upgrade.
    pub(super) fn compute_cache_key(&self) -> String {
        let stamps = self.files[1..].iter().map(|(_, stamp)| stamp);
        format!("{TOOLCHAIN_PREFIX}{}-{}", self.major, compute_digest(stamps.chain(&self.flags)))
    }

    /// Probing `program` takes longer than many compiles, so the result is cached.
    fn load_or_probe(program: PathBuf) -> Result<Self> {
        let (cache, entry_name) =
            (Cache::open(PROGRAMS_DIRECTORY)?, compute_digest([program.as_os_str().as_encoded_bytes()]));
        let (cache_path, _lock) = (cache.directory.join(&entry_name), cache.lock_entry(&entry_name));
        let cached = fs::read(&cache_path).ok().and_then(|text| serde_json::from_slice::<Self>(&text).ok());
        let is_current =
            |toolchain: &Self| toolchain.files.iter().all(|(path, cached_stamp)| get_file_stamp(path) == *cached_stamp);
        if let Some(cached) = cached.filter(is_current) {
            return Ok(cached);
        }
        let toolchain = Self::probe_program(program)?;
        // Ignore write errors: a missing or truncated cache file is regenerated.
        let _ = serde_json::to_vec(&toolchain).map(|text| fs::write(cache_path, text));
        Ok(toolchain)
    }

    fn probe_program(program: PathBuf) -> Result<Self> {
        let name = program.display();
        let query_clang = |flag| capture_output(Command::new(&program).args([flag, "--driver-mode=g++"]));
        let (resource_directory, version) =
            rayon::join(|| query_clang("-print-resource-dir"), || query_clang("-dumpversion"));
        let (Ok(resource_directory), Ok(version)) = (resource_directory.map(PathBuf::from), version) else {
            return refuse(format!("{name} is not a Clang compiler"), "pass the path of a Clang with --clang");
        };
        let major = version.split('.').next().and_then(|major| major.parse().ok());
        let Some(major) = major.filter(|major| *major >= MIN_MAJOR_VERSION) else {
            let help = match iter_versioned_clangs().next() {
                Some(newer_program) => format!("use --clang {}", newer_program.display()),
                None => "install a newer Clang, and pass its path with --clang".into(),
            };
            return refuse(format!("{name} is Clang {version}, and `try` needs {MIN_MAJOR_VERSION} or later"), help);
        };
        let report_missing = |component: &str| {
            refuse(
                format!("{name} has no {component}"),
                format!(
                    "install its development packages: on Debian or Ubuntu llvm-{major}-dev and libclang-{major}-dev, on Fedora llvm-devel and clang-devel"
                ),
            )
        };
        // The resource directory is PREFIX/lib/clang/N.
        let bin_directory = resource_directory.join("../../../bin");
        let config_candidates =
            [bin_directory.join("llvm-config"), format!("llvm-config-{major}").into(), "llvm-config".into()];
        let query_llvm_config = |config: PathBuf| {
            let query_flags =
                ["--version", "--includedir", "--obj-root", "--libdir", "--bindir", "--host-target", "--cxxflags"];
            let values = capture_output(Command::new(find_program(&config)?).args(query_flags)).ok()?;
            let values: [String; 7] = Vec::from_iter(values.lines().map(String::from)).try_into().ok()?;
            let parse_version =
                |text: &str| text.split(|c: char| !c.is_ascii_digit() && c != '.').next().map(String::from);
            (parse_version(&values[0]) == parse_version(&version)).then_some(values)
        };
        let Some([_, include_directory, build_root, library_directory, tool_directory, host_triple, flags]) =
            config_candidates.into_iter().find_map(query_llvm_config)
        else {
            return report_missing(&format!("llvm-config of its version, {version}"));
        };
        // In a build tree, source headers and generated headers are in separate directories.
        let (include_directory, build_root) = (Path::new(&include_directory), Path::new(&build_root));
        let mut directories = vec![include_directory.to_owned()];
        if build_root.join("CMakeCache.txt").exists() {
            let generated_directories = ["include", "tools/clang/include"].map(|path| build_root.join(path));
            directories
                .extend(generated_directories.into_iter().chain([include_directory.join("../../clang/include")]));
        }
        let required_headers = ["llvm/Config/llvm-config.h", "clang/Basic/Version.inc"].map(|file| {
            let mut paths = directories.iter().map(|directory| directory.join(file));
            paths.find(|path| path.is_file()).unwrap_or(include_directory.join(file))
        });
        if let Some(missing_header) = required_headers.iter().find(|path| !path.is_file()) {
            return report_missing(&missing_header.display().to_string());
        }
        // `llvm-config --cxxflags` does not quote paths, so drop the flags that contain paths.
        let is_option = |argument: &&str| ["-D", "-f", "-std"].iter().any(|prefix| argument.starts_with(prefix));
        let mut flags = Vec::from_iter(flags.split(' ').filter(is_option).map(String::from));
        flags.extend(directories.iter().map(|path| format!("-isystem{}", path.display())));
        // Otherwise a call of an inline function could bind to LLVM's copy, which has no assertions.
        flags.extend(["-fPIC", "-fvisibility-inlines-hidden"].map(String::from));
        let runtime_library = query_clang("-print-file-name=libstdc++.so").unwrap_or_default();
        let files = [
            program.clone(),
            bin_directory.join("clang"),
            Path::new(&library_directory).join("libclang-cpp.so"),
            runtime_library.into(),
        ];
        let files = files.into_iter().chain(required_headers).map(|path| (path.clone(), get_file_stamp(&path)));
        Ok(Self {
            files: files.collect(),
            program,
            major,
            flags,
            platform: Platform::from_triple(&host_triple),
            tool_directory: tool_directory.into(),
        })
    }
}
