//! The command line. Help and completions come from these definitions.

use crate::{git::Author, spec::Stage};
use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum, ValueHint};
use std::{ffi::OsString, num::NonZeroUsize, path::PathBuf};

/// Adds an attribute to Clang and LLVM from a few lines of TOML.
#[derive(Parser)]
#[command(version, after_help = "Example:\n  llvm-attr demo")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub tree: TreeOptions,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Tree")]
pub struct TreeOptions {
    /// The LLVM checkout [default: the one that contains the current directory]
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub tree: Option<PathBuf>,
    /// Custom rules that override the built-in rules and the tree's .llvm-attr/anchors
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub anchors: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a commented spec that can be applied without changes
    #[command(after_help = "Example:\n  llvm-attr new remote_entry")]
    New {
        /// The attribute's name in source code, as in __attribute__((SPELLING))
        spelling: String,
        /// The file to write; it is never overwritten
        #[arg(short, long, value_name = "FILE", default_value = crate::spec::DEFAULT_FILE)]
        output: PathBuf,
        /// Also write a pass that reads the attribute, an example input and the files for clangd
        #[arg(long, value_name = "STAGE", num_args = 0..=1, require_equals = true, default_missing_value = "start")]
        pass: Option<Stage>,
    },
    /// Run an installed Clang with the specs' attributes and passes, without an LLVM checkout
    #[command(after_help = "Example:\n  llvm-attr try -- -c -Rpass=remote-entry test.c")]
    Try(TryOptions),
    /// Build the specs into a plugin directory that any build system can use
    #[command(after_help = "Example:\n  llvm-attr build -o plugin && clang --config=plugin/clang.cfg -c test.c")]
    Build {
        #[command(flatten)]
        options: PluginOptions,
        /// The directory to write; only files that changed are rewritten
        #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath)]
        output: PathBuf,
        #[command(flatten)]
        values: OptionFlags,
    },
    /// Write a CMake project that builds the plugin without llvm-attr
    #[command(after_help = "Example:\n  llvm-attr export -o tracer")]
    Export {
        #[command(flatten)]
        specs: SpecPaths,
        #[command(flatten)]
        lists: ListPaths,
        /// The directory to write
        #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath)]
        output: PathBuf,
        #[command(flatten)]
        values: OptionFlags,
    },
    /// Print attributes.h, whose macros are empty on a compiler without the attributes
    #[command(after_help = "Example:\n  llvm-attr header > attributes.h")]
    Header(SpecPaths),
    /// Add the specs' attributes and passes to the tree, and commit the edits to a branch
    #[command(after_help = "Example:\n  llvm-attr apply --tree ~/llvm-project --dry-run")]
    Apply {
        #[command(flatten)]
        options: ChangeOptions,
        /// Update code generated from an earlier version of the specs, keeping your edits
        #[arg(long)]
        update: bool,
        /// Also discard hand-written lines that cannot be merged
        #[arg(long, requires = "update")]
        force: bool,
        /// Treat the specs' entries at commit REV as unedited generated code
        #[arg(long, value_name = "REV", requires = "update")]
        generated_at: Option<String>,
        /// Create separate commits for the LLVM changes and the Clang changes
        #[arg(long, conflicts_with = "no_commit")]
        split: bool,
    },
    /// Remove the specs' attributes and passes from the tree
    #[command(after_help = "Example:\n  llvm-attr remove llvm-attr.toml")]
    Remove {
        #[command(flatten)]
        options: ChangeOptions,
        /// Also delete generated entries that were edited manually
        #[arg(long)]
        force: bool,
        /// Treat the specs' entries at commit REV as unedited generated code
        #[arg(long, value_name = "REV")]
        generated_at: Option<String>,
    },
    /// Write the current branch as one review patch
    #[command(after_help = "Example:\n  llvm-attr patch -o review.diff")]
    Patch(PatchOptions),
    /// Find incompletely implemented attributes, or list every occurrence of the named ones
    #[command(after_help = "Example:\n  llvm-attr audit noinline")]
    Audit {
        /// A TableGen record name, a spelling or an IR keyword
        #[arg(value_name = "NAME")]
        names: Vec<String>,
        /// Write the result as JSON
        #[arg(long)]
        json: bool,
        /// Also list each attribute that has no documentation
        #[arg(short, long)]
        verbose: bool,
    },
    /// Write a spec for existing attributes, and list the code that was not imported
    #[command(after_help = "Example:\n  llvm-attr import --since llvmorg-19.1.7 -o llvm-attr.toml")]
    Import(ImportOptions),
    /// Create a branch on another LLVM release, with the specs applied and your commits replayed
    #[command(after_help = "Example:\n  llvm-attr port --onto llvmorg-22.1.0")]
    Port(PortOptions),
    /// Show the file and line that each anchor rule matches
    #[command(after_help = "Example:\n  llvm-attr anchors --tree ~/llvm-project")]
    Anchors,
    /// Check that the edits compile, using your CMake build directory and no full rebuild
    #[command(after_help = "Example:\n  llvm-attr verify --build build")]
    Verify(VerifyOptions),
    /// Run `apply` on a bundled miniature LLVM tree
    #[command(after_help = "Example:\n  llvm-attr demo playground")]
    Demo {
        /// A new or empty directory in which to keep the tree [default: a temporary directory]
        #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
        folder: Option<PathBuf>,
    },
    /// Write shell completions
    #[command(
        after_help = "Example:\n  llvm-attr completions bash > ~/.local/share/bash-completion/completions/llvm-attr"
    )]
    Completions { shell: clap_complete::Shell },
    /// Write the JSON Schema of a spec, for editors
    #[command(after_help = "Example:\n  llvm-attr schema > llvm-attr.schema.json")]
    Schema,
}

#[derive(Args, Default)]
pub struct SpecPaths {
    /// Spec files [default: llvm-attr.toml in the current directory, else in the tree's root]
    #[arg(value_name = "SPEC", value_hint = ValueHint::FilePath)]
    pub paths: Vec<PathBuf>,
}

#[derive(Args, Default)]
pub struct ChangeOptions {
    #[command(flatten)]
    pub specs: SpecPaths,
    /// Show the diff and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Lines of context in the --dry-run diff
    #[arg(short = 'U', long = "unified", value_name = "N", default_value_t = 3)]
    pub context: usize,
    /// Edit the files without creating a branch or a commit
    #[arg(long, conflicts_with_all = ["branch", "author", "message"])]
    pub no_commit: bool,
    /// The branch to commit to [default: attr/ and the first spelling]
    #[arg(long, value_name = "NAME")]
    pub branch: Option<String>,
    /// The commit's author
    #[arg(long, value_name = "NAME <EMAIL>", value_parser = parse_author)]
    pub author: Option<Author>,
    /// The commit message
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true, value_parser = parse_commit_message)]
    pub message: Option<String>,
    /// Also list the rules that made each edit, and the rules that this tree does not need
    #[arg(short, long)]
    pub verbose: bool,
}

#[derive(Args)]
pub struct PortOptions {
    #[command(flatten)]
    pub specs: SpecPaths,
    /// The commit at which the new branch starts
    #[arg(long, value_name = "REV")]
    pub onto: String,
    /// The upstream commit that the current branch started from [default: the nearest release or common commit]
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// The branch to create [default: the current branch, -on- and REV]
    #[arg(long, value_name = "NAME")]
    pub branch: Option<String>,
    /// List the commits and the expected conflicts, and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Args)]
pub struct PluginOptions {
    #[command(flatten)]
    pub specs: SpecPaths,
    /// Clang 18 or later, with its development package [default: clang, else the newest clang-N]
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::CommandName)]
    pub clang: Option<PathBuf>,
    #[command(flatten)]
    pub lists: ListPaths,
}

#[derive(Args)]
pub struct ListPaths {
    /// Apply attributes to the functions and globals that FILE lists; may be repeated
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub attribute_list: Vec<PathBuf>,
}

#[derive(Args)]
pub struct OptionFlags {
    /// Flags of the specs' options, which then apply to every compile
    #[arg(last = true, value_name = "FLAG")]
    pub option_flags: Vec<OsString>,
}

#[derive(Args)]
pub struct TryOptions {
    #[command(flatten)]
    pub plugin: PluginOptions,
    /// The program to run, from the same LLVM as the Clang
    #[arg(long, default_value = "clang", ignore_case = true)]
    pub tool: Tool,
    /// Print the flags that load the plugin, for use in any build system
    #[arg(long)]
    pub flags: bool,
    /// Arguments to pass to the program; with --flags, only flags of the specs' options
    #[arg(last = true, value_name = "ARG", required_unless_present = "flags")]
    pub arguments: Vec<OsString>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, strum::AsRefStr)]
#[strum(serialize_all = "lowercase")]
pub enum Tool {
    Clang,
    Opt,
    Llc,
}

#[derive(Args)]
#[command(group = ArgGroup::new("asked").required(true))]
pub struct ImportOptions {
    /// A TableGen record name, a spelling or an IR keyword
    #[arg(value_name = "NAME", group = "asked")]
    pub names: Vec<String>,
    /// Import the attributes that were added or amended after commit REV
    #[arg(long, value_name = "REV", group = "asked")]
    pub since: Option<String>,
    /// Import every attribute
    #[arg(long, group = "asked")]
    pub all: bool,
    /// Write to a file instead of standard output; it is never overwritten
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct PatchOptions {
    /// The base commit of the branch [default: the nearest main branch or release]
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// Lines of context
    #[arg(short = 'U', long = "unified", value_name = "N", default_value_t = 999)]
    pub context: u32,
    /// Write an mbox for `git am`, which preserves authorship
    #[arg(long)]
    pub mbox: bool,
    /// Write to a file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct VerifyOptions {
    #[command(flatten)]
    pub specs: SpecPaths,
    /// The CMake build directory of this tree
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub build: PathBuf,
    /// Also build the tools that the generated tests need, and run the tests
    #[arg(long)]
    pub full: bool,
    /// The number of parallel jobs [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

fn parse_author(text: &str) -> Result<Author, &'static str> {
    let parts = text.trim().strip_suffix('>').and_then(|text| text.split_once('<'));
    let parts = parts.map(|(name, email)| (name.trim(), email.trim()));
    match parts {
        Some((name, email)) if !name.is_empty() && !email.is_empty() => {
            Ok(Author { name: name.into(), email: email.into() })
        }
        _ => Err("write it as \"NAME <EMAIL>\""),
    }
}

fn parse_commit_message(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("a commit message cannot be empty") } else { Ok(text.into()) }
}
