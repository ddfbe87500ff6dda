//! Lowers an `[[attribute]]` table to the model: defaults, names and key combinations.

use crate::facts::RuleId;
use crate::model::attribute::class::AttributeClass;
use crate::model::attribute::diagnostics::ClangDiagnostic;
use crate::model::attribute::ir::PeerKeyword;
use crate::model::attribute::pragma::Pragma;
use crate::model::attribute::spelling::ExplicitForm;
use crate::model::attribute::{Attribute, ExistingDefinition, argument};
use crate::model::common::identifiers::{canonicalize_case, normalize_spelling, remove_duplicates};
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*, UNSUPPORTED_FORM_MESSAGE};
use crate::model::common::tree_facts::TreeFacts;
use crate::model::docs::Docs;
use crate::model::ir::Ir;
use crate::model::option::strip_flag_prefix;
use crate::model::subject::targets::Targets;
use crate::model::subject::{ANY_DECLARATION, Subject, subset, targets};
use crate::spec::{self, Kind, Origin, Syntax};
use heck::ToUpperCamelCase;
use std::collections::BTreeSet;

/// Converts `name` to UpperCamelCase if it starts with a lowercase letter.
pub(crate) fn capitalize_name(name: &str) -> String {
    match name.starts_with(char::is_lowercase) && !name.contains(' ') {
        true => name.to_upper_camel_case(),
        false => name.into(),
    }
}

pub fn derive_record_name(spec: &spec::Attribute) -> String {
    let derive_from_spelling = || spec.spelling.as_deref().map(str::to_upper_camel_case);
    let explicit_name = spec.name.as_deref().map(capitalize_name);
    explicit_name.or_else(derive_from_spelling).unwrap_or_default()
}

/// Canonicalizes the case of attribute `names` against `peer_names` and the tree's records.
pub(crate) fn resolve_references(names: &[String], peer_names: &[String], facts: TreeFacts) -> Vec<String> {
    let list_candidates = |name| peer_names.iter().cloned().chain(facts.find_attributes_ignoring_case(name));
    remove_duplicates(names.iter().map(|name| canonicalize_case(name, list_candidates(name))))
}

pub(crate) fn lower_attribute(
    spec: &spec::Attribute,
    origin: &Origin,
    peer_names: &[String],
    keywords: &[PeerKeyword],
    option_names: &[String],
    facts: TreeFacts,
    sink: &mut DiagnosticSink,
) -> Attribute {
    let name = derive_record_name(spec);
    let aliases = spec.aliases.iter().filter(|_| spec.spelling.is_some());
    let spellings = spec.spelling.iter().chain(aliases);
    let starts_at_one = spec.ir.kind == Some(Kind::Int) && facts.has_fact(RuleId::ZeroIsNoValue);
    let diagnostics = spec.diagnostic.iter().enumerate();
    let subsets = subset::lower_subsets(spec, facts, sink);
    let forms = ExplicitForm::lower_forms(&spec.forms, sink);
    let subjects = lower_subjects(spec, &name, &subsets, facts, sink);
    let mut attribute = Attribute {
        clang: spec.clang,
        spellings: spellings.map(|spelling| normalize_spelling(spelling).into()).collect(),
        syntax: spec.syntax.clone().unwrap_or(vec![Syntax::Clang]),
        namespace: spec.namespace.clone(),
        forms,
        pragma: Pragma::from_spec(spec, &subjects, sink),
        keyword: spec.keyword.clone(),
        class: AttributeClass::new(
            &subjects,
            resolve_references(&spec.implies, peer_names, facts),
            resolve_references(&spec.needs, peer_names, facts),
        ),
        subjects,
        subsets,
        wrong_subject: spec.wrong_subject,
        targets: Targets::from_spec(&spec.targets, facts, sink),
        languages: targets::lower_languages(&spec.languages, option_names, facts, sink),
        spelling_owner: None,
        repeatable: spec.repeatable,
        covers_members: spec.covers_members,
        flag: (spec.flag.as_deref()).map(|flag| strip_flag_prefix(flag).into()),
        is_listable: spec.list_file,
        table: spec.table.clone(),
        has_debug_info: spec.debug_info,
        excludes: resolve_references(&spec.excludes, peer_names, facts),
        args: argument::lower_arguments(&spec.args, &name, starts_at_one.into(), sink),
        requires: Vec::from_iter(BTreeSet::from_iter(spec.requires.iter().copied())),
        user_code: spec.code.clone(),
        diagnostics: diagnostics
            .map(|(index, diagnostic)| ClangDiagnostic::from_spec(diagnostic, index, sink))
            .collect(),
        suppresses: spec.suppresses.clone(),
        handler: spec.handler,
        docs: Docs::from_spec([&spec.doc, &spec.doc_rst, &spec.heading], sink),
        ir_docs: Docs::default(),
        ir: Ir::default(),
        is_imported: spec.imported,
        existing_definition: ExistingDefinition::from_tree(&name, facts),
        origin: Some(origin.clone()),
        name,
    };
    attribute.ir_docs = attribute.docs.derive_ir_docs(&spec.ir.doc, attribute.is_spelled(), sink);
    attribute.ir = Ir::from_spec(&spec.ir, &attribute, keywords, facts);
    attribute
}

fn lower_subjects(
    spec: &spec::Attribute,
    name: &str,
    subsets: &[spec::Subset],
    facts: TreeFacts,
    sink: &mut DiagnosticSink,
) -> Vec<Subject> {
    let subject_names = match &spec.subjects {
        None => vec!["Function".into()],
        Some(subject_names) if subject_names.is_empty() => vec![ANY_DECLARATION.into()],
        Some(subject_names) => subject_names.clone(),
    };
    remove_duplicates(subject_names.iter().enumerate().map(|(index, subject_name)| {
        let subject = subset::resolve_subject(subject_name, subsets, facts);
        if subject.name == "Type" && !facts.get_records().has_key(name) {
            let help = "for the declarations of types, write `TypeDecl`";
            sink.reject(FormIsSupported, &format!("subjects.{index}"), UNSUPPORTED_FORM_MESSAGE, help);
        }
        // These two subjects exist in LLVM without Clang.
        if spec.clang || !matches!(&*subject.name, "Function" | "ParmVar") {
            subject.check_exists(&format!("subjects.{index}"), facts, sink);
        }
        subject
    }))
}

/// The spec key of the spelling at `index`.
pub(crate) fn get_spelling_key(index: usize) -> String {
    match index {
        0 => "spelling".into(),
        _ => format!("aliases.{}", index - 1),
    }
}
