//! The copies of a pass's files that `apply` and `export` write, and what prevents a copy.
//!
//! The main file becomes `NAME.cpp`. The other files keep their paths, below the directory `NAME`.

use super::Pass;
use crate::diagnostic::Diagnostic;
use crate::model::common::rejection::{DiagnosticSink, Rejection, RejectionReason::PassCanBeCopied};
use crate::spec::{Include, IncludeSyntax, IncludeTarget, PassFile};
use crate::text::Pattern;
use schemars::JsonSchema;
use serde::Serialize;
use std::{path::Path, sync::LazyLock};

/// The directories in LLVM's include path.
const LLVM_INCLUDE_PREFIXES: [&str; 2] = ["llvm/", "llvm-c/"];
const SYSTEM_INCLUDE_DIRECTORY: &str = "/usr/include";

/// CMake treats these as list syntax, a generator expression or a Make variable, even in quotes.
static CMAKE_SYNTAX: LazyLock<Pattern> = LazyLock::new(|| r"[;\[\]]|\$[<(]".into());
static PLAIN_PATH: LazyLock<Pattern> = LazyLock::new(|| r#"\A[^;,"$\\\[\]]+\z"#.into());
/// CMake passes a link item to the shell without quoting it.
static PLAIN_LINK_OPTION: LazyLock<Pattern> = LazyLock::new(|| r"\A(?:/|-L/|-[^L])[\w@%+=:,./-]*\z".into());

#[derive(Serialize, JsonSchema)]
pub struct CopiedFile<'a> {
    pub path: String,
    pub text: &'a str,
    pub is_source: bool,
}

impl Pass {
    /// Returns the path of the copy of `path`, relative to the directory of the main file's copy.
    pub fn get_copy_path(&self, path: impl AsRef<Path>) -> Option<String> {
        Some(format!("{}/{}", self.name, self.files.get_relative_path(path)?).trim_end_matches('/').into())
    }

    /// Returns the text of the main file, with its includes redirected to the copies.
    pub fn get_main_text(&self) -> Option<String> {
        let main_file = self.get_main_file()?;
        if !main_file.is_source {
            return Some(format!("// {} is defined in a source of another pass.", self.name));
        }
        let mut text = main_file.document.get_text().to_owned();
        for (include, target) in main_file.iter_includes().rev() {
            if let IncludeTarget::Adjacent(index) = target
                && let Some(path) = self.get_copy_path(&self.files.files[*index].path)
            {
                text.replace_range(include.span.clone(), &path);
            }
        }
        Some(text)
    }

    /// Lists the copies of all files but the main file.
    pub fn list_copied_files(&self) -> Vec<CopiedFile<'_>> {
        let to_copy = |file| {
            let &PassFile { ref document, ref path, is_source, .. } = file;
            Some(CopiedFile { path: self.get_copy_path(path)?, text: document.get_text(), is_source })
        };
        self.files.files.iter().skip(1).filter_map(to_copy).collect()
    }

    /// Rejects a pass whose copy would not compile. `is_beside_copy` tests whether an include of
    /// the main file resolves at the destination.
    pub fn check_copies(&self, is_beside_copy: impl Fn(&str) -> bool) -> Vec<Rejection> {
        let mut rejections = Vec::new();
        for (index, file) in self.files.files.iter().enumerate() {
            for (include, target) in file.iter_includes() {
                let reason = describe_unportable_include(include, target);
                if let Some(reason) = reason.filter(|_| index > 0 || !is_beside_copy(&include.name)) {
                    let title = format!("the header `{}` cannot be copied with the pass: {reason}", include.name);
                    let help = "put the header in the spec's directory or below, and include it by a relative path; \
                                for an installed header, write `#include <...>`";
                    let location = file.document.get_location(include.span.clone());
                    let diagnostic = Diagnostic::new(title).with_location(location).with_help(help);
                    rejections.push(Rejection { reason: PassCanBeCopied, key: "source".into(), diagnostic });
                }
            }
        }
        let sink = &mut DiagnosticSink::new(Some(&self.origin), &mut rejections);
        self.check_copied_paths(sink);
        self.check_copied_options(sink);
        rejections
    }

    fn check_copied_paths(&self, sink: &mut DiagnosticSink) {
        for file in self.files.files.iter().skip(1) {
            let (reason, help) = match self.files.get_relative_path(&file.path) {
                None => ("is outside the spec's directory", "move it to the spec's directory or below"),
                Some(path) if PLAIN_PATH.get_regex().is_match(path.as_bytes()) => continue,
                Some(_) => {
                    ("has a character that CMake does not accept in a path", "rename it without ; , \" $ \\ [ ]")
                }
            };
            let message = format!("{} cannot be copied with the pass: it {reason}", file.document.get_path());
            sink.reject(PassCanBeCopied, "source", message, help);
        }
    }

    fn check_copied_options(&self, sink: &mut DiagnosticSink) {
        for option in &self.files.compile_options {
            let path = option.path.as_deref().unwrap_or_default();
            let text = format!("{}{path}", option.flag);
            if CMAKE_SYNTAX.get_regex().is_match(text.as_bytes()) {
                let message = format!("CMake cannot pass the option `{text}` unchanged");
                let help = "avoid `;`, `[`, `]`, `$<` and `$(`; define such a macro in a header";
                sink.reject(PassCanBeCopied, "compile_options", message, help);
            } else if Path::new(path).is_relative() && self.files.get_relative_path(path).is_none() {
                let message = format!("`{text}` names a relative path outside the spec's directory");
                let help = "move it to the spec's directory or below, or give its absolute path";
                sink.reject(PassCanBeCopied, "compile_options", message, help);
            }
        }
        for option in self.link_options.iter().filter(|text| !PLAIN_LINK_OPTION.get_regex().is_match(text.as_bytes())) {
            let message = format!("the link option `{option}` has a relative path or a character that needs quoting");
            let help = "write each option as one word with absolute paths, as in `-lz` or `-L/opt/z/lib`";
            sink.reject(PassCanBeCopied, "link_options", message, help);
        }
    }
}

fn describe_unportable_include<'a>(include: &Include, target: &'a IncludeTarget) -> Option<&'a str> {
    let may_be_installed = || {
        include.syntax == IncludeSyntax::Brackets
            || include.is_conditional
            || LLVM_INCLUDE_PREFIXES.iter().any(|prefix| include.name.starts_with(prefix))
            // The headers of the C++ library have no extension.
            || !include.name.contains('.')
            || Path::new(SYSTEM_INCLUDE_DIRECTORY).join(&include.name).is_file()
    };
    match target {
        IncludeTarget::Adjacent(0) | IncludeTarget::InIncludeDirectory(0) => Some("it is the first file of `source`"),
        IncludeTarget::Adjacent(_) | IncludeTarget::InIncludeDirectory(_) | IncludeTarget::Installed => None,
        IncludeTarget::NotCopyable(reason) => Some(reason),
        IncludeTarget::NotFound => (!may_be_installed()).then_some("it does not exist"),
    }
}
