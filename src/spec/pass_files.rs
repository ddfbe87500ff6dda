//! Reads the sources of a `[[pass]]`, and the headers that they include from the spec's directory.

use super::{Include, IncludeSyntax, Includes, Origin, Pass, SourcePaths};
use crate::diagnostic::{Context, Diagnostic, Result};
use crate::document::Document;
use crate::limits;
use std::path::{Component, Path, PathBuf};

const SOURCE_EXTENSIONS: [&str; 5] = ["cpp", "cc", "cxx", "c++", "C"];
const HEADER_EXTENSIONS: [&str; 7] = ["h", "hh", "hpp", "hxx", "def", "inc", "inl"];
const DIRECTORY_FLAGS: [&str; 4] = ["-I", "-iquote", "-isystem", "-idirafter"];
const FILE_FLAGS: [&str; 2] = ["-imacros", "-include"];

#[derive(Clone, Default)]
pub struct PassFiles {
    /// The absolute path of the spec's directory.
    pub directory: PathBuf,
    /// The files that `source` lists, with the sources first, and then the included headers.
    pub files: Vec<PassFile>,
    pub compile_options: Vec<CompileOption>,
}

#[derive(Clone)]
pub struct PassFile {
    pub document: Document,
    /// An absolute path without `..`.
    pub path: PathBuf,
    /// Whether the file is compiled, and not only included.
    pub is_source: bool,
    pub includes: Includes,
    /// The target of each of `includes`.
    pub targets: Vec<IncludeTarget>,
}

#[derive(Clone, PartialEq)]
pub enum IncludeTarget {
    /// The file at this index of `PassFiles::files`, found relative to the including file.
    Adjacent(usize),
    /// The file at this index, found through an include directory.
    InIncludeDirectory(usize),
    /// A file in an include directory that has an absolute path.
    Installed,
    /// A file that exists and cannot be copied, with the reason as a phrase.
    NotCopyable(String),
    NotFound,
}

/// An item of `compile_options`. `flag` and `path` together are one argument.
#[derive(Clone, PartialEq)]
pub struct CompileOption {
    pub flag: String,
    /// The operand of an include flag, as it is written.
    pub path: Option<String>,
}

impl CompileOption {
    fn parse_options(options: &[String]) -> Vec<Self> {
        let mut options = options.iter();
        let parse_next = || {
            let option = options.next()?;
            let mut path_flags = DIRECTORY_FLAGS.into_iter().chain(FILE_FLAGS);
            Some(match path_flags.find_map(|flag| Some((flag, option.strip_prefix(flag)?.trim_start()))) {
                Some((flag, "")) => Self { flag: flag.into(), path: options.next().cloned() },
                Some((flag, path)) if !path.starts_with('-') => Self { flag: flag.into(), path: Some(path.into()) },
                _ => Self { flag: option.clone(), path: None },
            })
        };
        std::iter::from_fn(parse_next).collect()
    }

    fn get_operand(&self, flags: &[&str]) -> Option<&str> {
        self.path.as_deref().filter(|_| flags.contains(&&*self.flag))
    }
}

impl PassFiles {
    pub(super) fn read_files(spec: &Pass, origin: &Origin) -> Result<Self> {
        let spec_directory = Path::new(origin.get_path()).with_file_name("");
        let mut files = Self {
            directory: spec_directory.join(".").canonicalize().with_context("resolve the directory of the spec")?,
            files: Vec::new(),
            compile_options: CompileOption::parse_options(&spec.compile_options),
        };
        let mut listed_paths = match &spec.source {
            None => Vec::new(),
            Some(SourcePaths::One(path)) => vec![(path, true)],
            Some(SourcePaths::Many(paths)) => classify_paths(paths, origin)?,
        };
        listed_paths.sort_by_key(|&(_, is_source)| !is_source);
        for (path, is_source) in listed_paths {
            let locate_source =
                |diagnostic: Diagnostic| diagnostic.with_default_location(|| origin.locate_key("source"));
            let result = files.add_file(files.resolve_path(path), &spec_directory.join(path), is_source);
            result.map_err(|error| error.map(locate_source))?;
        }
        for option in files.compile_options.clone() {
            option.get_operand(&FILE_FLAGS).map(|path| files.add_header(&files.directory.join(path)));
        }
        let mut index = 0;
        while let Some(file) = files.files.get(index).cloned() {
            let targets = file.includes.directives.iter().map(|include| files.resolve_include(&file.path, include));
            files.files[index].targets = targets.collect();
            index += 1;
        }
        Ok(files)
    }

    /// Returns the absolute form of `path`, which may be relative to the spec.
    pub fn resolve_path(&self, path: impl AsRef<Path>) -> PathBuf {
        let mut resolved_path = PathBuf::new();
        for component in self.directory.join(path).components() {
            match component {
                Component::ParentDir => drop(resolved_path.pop()),
                _ => resolved_path.push(component),
            }
        }
        resolved_path
    }

    /// Returns `path` relative to the spec's directory, or `None` if it is outside that directory.
    pub fn get_relative_path(&self, path: impl AsRef<Path>) -> Option<String> {
        Some(self.resolve_path(path).strip_prefix(&self.directory).ok()?.to_str()?.into())
    }

    /// Returns the index of the file. `display_path` is the path that diagnostics show.
    fn add_file(&mut self, path: PathBuf, display_path: &Path, is_source: bool) -> Result<usize> {
        if let Some(index) = self.files.iter().position(|file| file.path == path) {
            return Ok(index);
        }
        let max_bytes = if is_source { limits::MAX_SPEC_BYTES } else { limits::MAX_SOURCE_BYTES };
        let document = Document::from_file(display_path, max_bytes)?;
        let includes = Includes::scan_text(document.get_text());
        self.files.push(PassFile { document, path, is_source, includes, targets: Vec::new() });
        Ok(self.files.len() - 1)
    }

    /// On failure, returns the reason why the header cannot be copied.
    fn add_header(&mut self, path: &Path) -> Result<usize, String> {
        self.get_relative_path(path).ok_or("it is outside the spec's directory")?;
        self.add_file(self.resolve_path(path), path, false).map_err(|error| error.0[0].title.clone())
    }

    fn resolve_include(&mut self, including_path: &Path, include: &Include) -> IncludeTarget {
        if include.syntax == IncludeSyntax::Macro {
            return IncludeTarget::NotCopyable("its name is a macro".into());
        }
        if Path::new(&include.name).is_absolute() {
            return IncludeTarget::NotCopyable("its path is absolute".into());
        }
        let adjacent_path = including_path.with_file_name("").join(&include.name);
        if include.syntax == IncludeSyntax::Quotes && adjacent_path.is_file() {
            return self.add_header(&adjacent_path).map_or_else(IncludeTarget::NotCopyable, IncludeTarget::Adjacent);
        }
        let directories = self.compile_options.iter().filter_map(|option| option.get_operand(&DIRECTORY_FLAGS));
        let mut candidates =
            directories.map(|directory| (directory, self.directory.join(directory).join(&include.name)));
        match candidates.find(|(_, path)| path.is_file()) {
            Some((directory, _)) if Path::new(directory).is_absolute() => IncludeTarget::Installed,
            Some((_, path)) => {
                self.add_header(&path).map_or_else(IncludeTarget::NotCopyable, IncludeTarget::InIncludeDirectory)
            }
            None => IncludeTarget::NotFound,
        }
    }
}

impl PassFile {
    pub fn iter_includes(&self) -> impl DoubleEndedIterator<Item = (&Include, &IncludeTarget)> {
        self.includes.directives.iter().zip(&self.targets)
    }
}

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let extension = path.rsplit_once('.').unwrap_or_default().1;
    extensions.contains(&extension) || extensions.contains(&&*extension.to_lowercase())
}

pub fn is_source(path: &str) -> bool {
    has_extension(path, &SOURCE_EXTENSIONS)
}

pub fn is_header(path: &str) -> bool {
    has_extension(path, &HEADER_EXTENSIONS)
}

/// Pairs each item of a `source` list with whether it is a source, and not a header.
fn classify_paths<'a>(paths: &'a [String], origin: &Origin) -> Result<Vec<(&'a String, bool)>> {
    let classified_paths = Vec::from_iter(paths.iter().map(|path| (path, is_source(path))));
    let unknown_path = classified_paths.iter().find(|(path, is_source)| !is_source && !is_header(path));
    let diagnostic = match unknown_path {
        Some((path, _)) => Diagnostic::new(format!("`{path}` in `source` is not a C++ source or header")).with_help(
            "list only the pass's own files, such as .cpp and .h; a run-time library is compiled with the program",
        ),
        None if classified_paths.iter().any(|&(_, is_source)| is_source) => return Ok(classified_paths),
        None => Diagnostic::new("`source` lists no C++ source")
            .with_help("add a .cpp file, or remove `source` to get a skeleton"),
    };
    Err(diagnostic.with_location(origin.locate_key("source")).into())
}
