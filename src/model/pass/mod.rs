//! An LLVM pass that reads the marks.

mod copies;

pub use copies::CopiedFile;

use crate::diagnostic::suggest_similar_name;
use crate::model::attribute::Attribute;
use crate::model::common::identifiers::{is_valid_name, remove_duplicates};
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::ir::IrKind;
use crate::output::{format_count, format_table};
use crate::spec::{self, Origin, PassFile, PassFiles, Stage};
use heck::{ToKebabCase, ToUpperCamelCase};
use std::collections::HashSet;

/// The number of accessors that the summary of `apply` names.
const MAX_LISTED_ACCESSORS: usize = 8;

pub struct Pass {
    /// The pass name for `opt`, `llc` and `-Rpass=`.
    pub title: String,
    /// The C++ class name, which is also the base name of the pass's files.
    pub name: String,
    pub stage: Stage,
    /// The record names of the model's attributes that the pass reads.
    pub reads: Vec<String>,
    /// Whether the spec has no `reads`, so that the pass reads every attribute in the IR.
    pub reads_all: bool,
    /// The user's files. If there are none, a skeleton is generated.
    pub files: PassFiles,
    pub link_options: Vec<String>,
    pub origin: Origin,
}

impl Pass {
    pub(crate) fn from_spec(
        spec: &spec::Pass,
        files: &PassFiles,
        origin: &Origin,
        attributes: &[&Attribute],
        type_attributes: &[&Attribute],
        sink: &mut DiagnosticSink,
    ) -> Self {
        let title = spec.name.to_lowercase();
        let kebab_title = title.to_kebab_case();
        if !is_valid_name(&title, char::is_ascii_lowercase, "-") || title != kebab_title {
            let help = match is_valid_name(&kebab_title, char::is_ascii_lowercase, "-") {
                true => format!("write it as `{}`", spec.name.to_kebab_case()),
                false => "use kebab-case: letters and digits separated by `-`, starting with a letter".into(),
            };
            let message = format!("`{}` is not a valid pass name", spec.name);
            sink.reject(PassNameIsAWord, "name", message, &help);
        }
        let ir_attributes = attributes.iter().filter(|attribute| attribute.ir.kind != IrKind::None);
        let reads = match &spec.reads {
            None => ir_attributes.map(|attribute| attribute.name.clone()).collect(),
            Some(names) => {
                // Every pass can query the type attributes.
                let is_type_attribute = |name: &str| {
                    (type_attributes.iter())
                        .any(|other| other.name.eq_ignore_ascii_case(name) || other.get_title() == name)
                };
                let names = names.iter().filter(|name| !is_type_attribute(name));
                remove_duplicates(names.filter_map(|name| resolve_read_attribute(name, attributes, sink)))
            }
        };
        let base_name = title.strip_suffix("-pass").unwrap_or(&title);
        Self {
            name: format!("{}Pass", base_name.to_upper_camel_case()),
            title,
            stage: spec.stage,
            reads,
            reads_all: spec.reads.is_none(),
            files: files.clone(),
            link_options: spec.link_options.clone(),
            origin: origin.clone(),
        }
    }

    /// The first file of `source`, which becomes the file that is named after the pass.
    pub fn get_main_file(&self) -> Option<&PassFile> {
        self.files.files.first()
    }

    /// Makes one pass compile each source that several list. That is an IR pass if possible,
    /// because LLVM's CodeGen library depends on the library of the IR passes.
    pub(crate) fn assign_shared_sources<'a>(passes: impl Iterator<Item = &'a mut Self>) {
        let (mut passes, mut compiled_paths) = (Vec::from_iter(passes), HashSet::new());
        passes.sort_by_key(|pass| pass.stage == Stage::Machine);
        for file in passes.into_iter().flat_map(|pass| &mut pass.files.files).filter(|file| file.is_source) {
            file.is_source = compiled_paths.insert(file.path.clone());
        }
    }

    /// The position of the pass in the pipeline, as a phrase that ends a sentence.
    pub(crate) fn describe_stage(&self) -> &'static str {
        match self.stage {
            Stage::Start => "before the optimizer",
            Stage::End => "after the optimizer",
            Stage::Machine => "on machine code, before it is emitted",
            Stage::Link => "in the linker, under full LTO",
        }
    }
}

/// Resolves `name`, an element of `reads`, to an attribute's record name.
fn resolve_read_attribute(name: &str, attributes: &[&Attribute], sink: &mut DiagnosticSink) -> Option<String> {
    let by_name = attributes.iter().filter(|attribute| attribute.name.eq_ignore_ascii_case(name));
    let by_spelling = attributes.iter().filter(|attribute| attribute.get_title() == name);
    match by_name.chain(by_spelling).min_by_key(|attribute| attribute.name != name) {
        Some(attribute) if attribute.ir.kind != IrKind::None => {
            return Some(attribute.name.clone());
        }
        Some(attribute) => {
            let message = format!(
                "`{}` stays in the AST and is not lowered to IR, so no pass can read it",
                attribute.get_title()
            );
            let help = "remove it from `reads`, or set its `ir.kind`";
            sink.reject(PassReadsAMark, "reads", message, help);
        }
        None => {
            let help = suggest_similar_name(name, attributes.iter().map(|attribute| &attribute.name));
            let help =
                help.unwrap_or("also pass the spec that defines it, or query it with LLVM's API in the pass".into());
            let message = format!("these specs have no attribute `{name}`");
            sink.reject(PassReadsAMark, "reads", message, &help);
        }
    }
    None
}

impl Stage {
    /// The directory of a pass's source under `llvm/lib`, and its header under `llvm/include/llvm`.
    pub fn get_source_directory(self) -> &'static str {
        match self {
            Self::Start | Self::End | Self::Link => "Transforms/Utils",
            Self::Machine => "CodeGen",
        }
    }
}

impl Pass {
    pub fn format_usage(&self) -> String {
        let title = &self.title;
        let standalone_command = match self.stage {
            Stage::Start | Stage::End | Stage::Link => format!("opt -passes={title}"),
            Stage::Machine => format!("llc -run-pass={title}"),
        };
        let mut rows = vec![("Clang runs it", self.describe_stage().into())];
        let (listed_names, other_names) = self.reads.split_at(self.reads.len().min(MAX_LISTED_ACCESSORS));
        rows.extend(listed_names.iter().map(|name| ("It calls", format!("get{name}(...)"))));
        rows.extend((!other_names.is_empty()).then(|| ("It calls", format_count(other_names.len(), "more accessor"))));
        rows.extend([("Its remarks", format!("clang -Rpass={title}")), ("Run standalone", standalone_command)]);
        format_table(title, &rows)
    }
}
