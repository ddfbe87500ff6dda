//! The fields of a `[[pass]]` entry that are exposed to rules.

use super::Attribute;
use crate::model::{self, CopiedFile, TreeFacts};
use crate::spec::{self, Stage};
use heck::ToSnakeCase;
use minijinja::Value;
use schemars::JsonSchema;
use serde::Serialize;
use std::path::Path;

#[derive(Serialize, JsonSchema)]
pub struct Pass<'a> {
    stage: Stage,
    /// The class name of the pass, which is also the stem of its file names.
    name: &'a str,
    /// The `name` of the pass in the spec.
    title: &'a str,
    /// The directory of the source under `llvm/lib`, and of the header under `llvm/include/llvm`.
    folder: &'static str,
    /// The C++ namespace of the generated accessors.
    namespace: String,
    /// The attributes that the pass reads, each with the fields of an attribute.
    #[schemars(with = "Vec<Attribute<'a>>")]
    reads: Vec<Value>,
    /// Whether the spec has no `reads`.
    reads_all: bool,
    /// The `name` of each `[[option]]` of the run.
    options: Vec<String>,
    /// The `name` of each `[[address_space]]` of the run.
    address_spaces: Vec<String>,
    /// The contents of the first file of `source`, with its includes redirected to `files`, or none.
    source: Option<String>,
    /// The path of the first file of `source`; empty if there is none.
    source_path: String,
    /// The other sources and the included headers: `path` (relative to `folder`), `text` and `is_source`.
    files: Vec<CopiedFile<'a>>,
    /// The spec's `compile_options`: `flag`, and `path` if the operand is copied below `folder`.
    compile_options: Vec<CompileOption>,
    link_options: &'a [String],
    /// Whether the pass is compiled as a plugin for `try`, without a tree.
    is_plugin: bool,
}

#[derive(Serialize, JsonSchema)]
struct CompileOption {
    flag: String,
    path: Option<String>,
}

impl<'a> Pass<'a> {
    /// `attributes` has the view of each attribute of `model`, which all passes share.
    pub fn new(pass: &'a model::Pass, model: &model::Model, attributes: &[Value], facts: TreeFacts) -> Self {
        let read_indexes = pass.reads.iter().filter_map(|name| model.find_attribute_index(name));
        let to_compile_option = |spec::CompileOption { flag, path }: &spec::CompileOption| match path {
            Some(path) if Path::new(path).is_relative() => {
                CompileOption { flag: flag.clone(), path: pass.get_copy_path(path) }
            }
            _ => CompileOption { flag: format!("{flag}{}", path.as_deref().unwrap_or_default()), path: None },
        };
        Self {
            stage: pass.stage,
            name: &pass.name,
            title: &pass.title,
            folder: pass.stage.get_source_directory(),
            namespace: pass.name.to_snake_case(),
            reads: read_indexes.map(|index| attributes[index].clone()).collect(),
            reads_all: pass.reads_all,
            options: model.iter_options().map(|option| option.name.clone()).collect(),
            address_spaces: model.iter_address_spaces().map(|space| space.attribute.name.clone()).collect(),
            source: pass.get_main_text(),
            source_path: pass.get_main_file().and_then(|file| file.document.get_real_path()).unwrap_or_default().into(),
            files: pass.list_copied_files(),
            compile_options: pass.files.compile_options.iter().map(to_compile_option).collect(),
            link_options: &pass.link_options,
            is_plugin: !facts.has_tree(),
        }
    }
}
