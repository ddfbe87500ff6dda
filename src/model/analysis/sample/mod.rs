//! Inputs for an attribute's generated Clang tests. These types are exposed to templates unchanged.

mod argument;

pub use argument::ArgumentSample;

use crate::facts::RuleId;
use crate::model::attribute::Attribute;
use crate::model::attribute::argument::Type;
use crate::model::attribute::spelling::{Spelling, SpellingSyntax};
use crate::model::common::tree_facts::TreeFacts;
use crate::model::entries::Model;
use crate::model::ir::IrKind;
use crate::model::subject::{ANY_DECLARATION, Declaration, IrPosition, Subject};
use crate::spec::{Inlining, On};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct Sample {
    /// A target triple that supports the attribute.
    triple: String,
    /// Whether some target does not support the attribute.
    is_gated: bool,
    /// The `-cc1` flags that the attribute requires.
    flags: Vec<String>,
    /// A language in which the attribute is ignored.
    other_language: Option<&'static str>,
    /// The `namespace::` prefix, if the attribute has only `[[ ]]` spellings.
    scope: Option<String>,
    /// Whether the attribute is ignored in C++.
    is_c_only: bool,
    /// A declaration for each subject that a test can declare.
    declarations: Vec<Declaration>,
    /// A declaration that is not a valid subject.
    wrong_declaration: Option<Declaration>,
    /// The subject list in Clang's wrong-subject diagnostic, if it can be derived from the tree.
    subjects_in_words: Option<String>,
    /// A target triple that does not support the attribute.
    other_triple: &'static str,
    /// The GNU spellings of excluded attributes that are valid on any function.
    excluded: Vec<String>,
    /// Whether a test can construct a use that Sema accepts. False with `code.check`.
    is_predictable: bool,
    /// The GNU spellings, with argument values, of the attributes in `needs`.
    companions: Vec<String>,
    /// The language of the Sema test.
    sema: Language,
    /// The language of the CodeGen test.
    codegen: Language,
    /// The checks in the CodeGen test; each is a FileCheck prefix.
    probes: Vec<Probe>,
    /// Whether the CodeGen test declares marked functions.
    has_functions: bool,
    /// Whether the CodeGen test declares a marked method instead.
    has_method: bool,
    /// The preservation checks in the `-O2` test.
    promises: Vec<PreservationCheck>,
    /// Whether a test can assert that unmarked code lacks the IR attribute.
    can_be_absent: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    C,
    Cxx,
    Objc,
    Objcxx,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING-KEBAB-CASE")]
pub enum Probe {
    Return,
    PlainReturn,
    Definition,
    Declaration,
    Call,
    Plain,
    Method,
    Parameter,
    Argument,
    Global,
    Extern,
    Static,
    Local,
    Field,
    Loop,
    Statement,
    Member,
    Optimized,
    Unoptimized,
}

/// A subject whose mark must be preserved by optimization.
#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PreservationCheck {
    Function,
    Parameter,
    Variable,
    Loop,
    Statement,
}

/// `(language, flag that enables it, language without it)` for each language a test can enable.
const LANGUAGES: [(&str, Option<&str>, Option<&str>); 9] = [
    ("CPlusPlus", None, Some("c")),
    ("COnly", None, Some("c++")),
    ("ObjC", None, Some("c")),
    ("MicrosoftExt", Some("-fms-extensions"), None),
    ("Borland", Some("-fborland-extensions"), None),
    ("BlocksSupported", Some("-fblocks"), None),
    ("Blocks", Some("-fblocks"), None),
    ("Freestanding", Some("-ffreestanding"), None),
    ("OpenMP", Some("-fopenmp"), None),
];

/// IR attributes that Clang adds by default.
const DEFAULT_IR_ATTRIBUTES: [&str; 5] = ["nounwind", "noinline", "optnone", "noundef", "mustprogress"];

impl Language {
    fn from_flags(is_cxx: bool, is_objc: bool) -> Self {
        match (is_cxx, is_objc) {
            (false, false) => Self::C,
            (true, false) => Self::Cxx,
            (false, true) => Self::Objc,
            (true, true) => Self::Objcxx,
        }
    }
}

impl Sample {
    /// Returns `None` if no test can use `attribute`.
    pub fn from_attribute(attribute: &Attribute, model: &Model, facts: TreeFacts) -> Option<Self> {
        let find_language = |name: &String| LANGUAGES.into_iter().find(|row| row.0 == name);
        let language = attribute.languages.iter().find_map(find_language);
        let find_option_flag =
            |name: &String| model.iter_options().find(|option| option.name == *name)?.find_enabling_argument();
        let option_flag = attribute.languages.iter().find_map(find_option_flag);
        if !attribute.is_spelled() || language.is_none() && option_flag.is_none() && !attribute.languages.is_empty() {
            return None;
        }
        let (language, flag, other_language) = language.unwrap_or_default();
        // Some `[[ ]]` spellings in `forms` are not available in C.
        let (scope, has_only_forms) =
            (attribute.find_required_scope(), attribute.syntax.is_empty() && attribute.namespace.is_none());
        if has_only_forms && (scope.is_none() || language == "COnly") {
            return None;
        }
        let other_language = other_language.filter(|_| !has_only_forms);
        let mut declarations: Vec<_> = attribute.subjects.iter().flat_map(|subject| subject.declaration).collect();
        for subject in attribute.list_subject_names() {
            declarations.extend(match subject {
                ANY_DECLARATION => &[Declaration::Variable, Declaration::Field, Declaration::Typedef][..],
                "Var" => &[Declaration::Local, Declaration::Parameter],
                "Loop" => &[Declaration::While, Declaration::Do],
                _ => &[],
            });
        }
        let has_functions = declarations.contains(&Declaration::Function);
        let is_method = |declaration: &&_| matches!(declaration, Declaration::Method | Declaration::ObjcMethod);
        let method = declarations.iter().find(is_method);
        let method = method.filter(|_| !has_functions && attribute.is_lowered());
        let has_declarable_subject = |substring: &str| {
            let mut declarable_subjects = attribute.subjects.iter().filter(|subject| subject.declaration.is_some());
            declarable_subjects.any(|subject| subject.name.contains(substring))
        };
        let is_cxx = language == "CPlusPlus" || has_only_forms;
        let has_member =
            attribute.covers_members && attribute.marks_definitions() && language != "COnly" && language != "ObjC";
        let is_objc_codegen = language == "ObjC" || method == Some(&Declaration::ObjcMethod);
        let is_declspec = |spelling: Spelling| spelling.syntax == SpellingSyntax::Declspec;
        let declspec_flag = (attribute.list_spellings().into_iter().any(is_declspec)).then_some("-fdeclspec");
        let (triple, is_target_specific) = attribute.targets.select_triple(facts);
        let brackets_flag = (scope.is_some() && facts.has_fact(RuleId::BracketsNeedAFlag))
            .then_some("-fdouble-square-bracket-attributes");
        let excluded = attribute.list_exclusions().into_iter();
        let excluded = excluded.filter(|_| attribute.list_subject_names().contains(&"Function"));
        let needed_uses =
            attribute.get_needed_attributes().iter().map(|name| format_needed_use(name, attribute, model, facts));
        let needed_uses: Option<Vec<_>> = needed_uses.collect();
        let mut sample = Self {
            is_predictable: attribute.user_code.check.is_none() && needed_uses.is_some(),
            companions: needed_uses.unwrap_or_default(),
            triple,
            is_gated: is_target_specific,
            flags: flag
                .into_iter()
                .chain(declspec_flag)
                .chain(brackets_flag)
                .map(String::from)
                .chain(option_flag)
                .collect(),
            other_language: other_language.filter(|_| attribute.languages.len() == 1),
            scope,
            is_c_only: language == "COnly",
            wrong_declaration: select_wrong_declaration(attribute),
            subjects_in_words: Subject::format_diagnostic_list(&attribute.subjects, facts),
            other_triple: attribute.targets.select_other_triple(facts),
            excluded: Vec::from_iter(excluded.flat_map(|name| find_unconditional_spelling(name, model, facts))),
            sema: Language::from_flags(
                is_cxx || has_declarable_subject("CXX") || has_declarable_subject("Namespace"),
                language == "ObjC" || has_declarable_subject("ObjC"),
            ),
            codegen: Language::from_flags(
                !is_objc_codegen && (is_cxx || method.is_some() || has_member),
                is_objc_codegen,
            ),
            probes: Vec::new(),
            promises: Vec::new(),
            has_functions,
            has_method: method.is_some(),
            can_be_absent: !matches!(attribute.ir.kind, IrKind::Existing(_))
                || !DEFAULT_IR_ATTRIBUTES.contains(&&*attribute.ir.name),
            declarations,
        };
        // Only the functions of these tests have parameters.
        let is_expressible = !(has_only_forms && is_objc_codegen);
        if attribute.is_lowered() && is_expressible && (has_functions || !attribute.has_argument_of_type(&Type::Param))
        {
            sample.probes = sample.list_ir_probes(attribute);
            sample.probes.extend((has_member && !is_objc_codegen).then_some(Probe::Member));
            let is_preserved =
                has_functions && (attribute.restricts_inlining() || attribute.ir.inlining == Inlining::Propagate);
            // The optimizer may infer or drop a built-in LLVM attribute.
            let is_generated = !matches!(attribute.ir.kind, IrKind::Existing(_));
            let preservation_checks = [
                (PreservationCheck::Function, is_preserved),
                (PreservationCheck::Parameter, is_generated && attribute.marks_arguments()),
                (
                    PreservationCheck::Variable,
                    sample.probes.contains(&Probe::Static) && attribute.ir.kind != IrKind::Annotation,
                ),
                (PreservationCheck::Loop, sample.probes.contains(&Probe::Loop)),
                (
                    PreservationCheck::Statement,
                    sample.probes.contains(&Probe::Statement) && attribute.restricts_inlining(),
                ),
            ];
            let enabled_checks =
                preservation_checks.into_iter().filter(|(_, is_enabled)| *is_enabled && attribute.ir.is_preserved);
            sample.promises = enabled_checks.map(|(check, _)| check).collect();
        }
        if has_functions && is_optnone_suppressed(attribute, model, facts) {
            sample.probes.extend([Probe::Optimized, Probe::Unoptimized]);
        }
        Some(sample)
    }

    fn list_ir_probes(&self, attribute: &Attribute) -> Vec<Probe> {
        let is_on_result = self.has_functions && attribute.ir.on == On::Return;
        let is_on_function = self.has_functions && !is_on_result;
        let is_on_definition = matches!(attribute.ir.on, On::Everywhere | On::Definition);
        let globals = attribute.subjects.iter().filter(|subject| {
            subject.has_ir_position(IrPosition::Global)
                && subject.declaration != Some(Declaration::ThreadVariable)
                && subject.declaration.is_some()
        });
        let globals: Vec<&str> = globals.map(|subject| &*subject.name).collect();
        let is_annotation = attribute.ir.kind == IrKind::Annotation;
        let is_testable_at = |position| {
            attribute.marks_position(position)
                && (attribute.subjects.iter())
                    .any(|subject| subject.has_ir_position(position) && subject.declaration.is_some())
        };
        let probes = [
            (Probe::Return, is_on_result),
            (Probe::PlainReturn, is_on_result && self.can_be_absent),
            (Probe::Definition, is_on_function),
            (Probe::Declaration, is_on_function && !is_annotation),
            (Probe::Call, is_on_function && !is_annotation && attribute.ir.kind != IrKind::Metadata),
            (Probe::Plain, is_on_function && !is_annotation && self.can_be_absent),
            (Probe::Method, self.has_method && is_on_definition),
            (Probe::Parameter, attribute.marks_arguments()),
            (Probe::Argument, attribute.marks_arguments()),
            (Probe::Local, is_testable_at(IrPosition::Local)),
            (Probe::Field, is_testable_at(IrPosition::Field)),
            (Probe::Loop, is_testable_at(IrPosition::Loop)),
            (Probe::Statement, is_testable_at(IrPosition::Calls)),
            (Probe::Global, !globals.is_empty()),
            (Probe::Extern, !globals.is_empty() && !is_annotation),
            (Probe::Static, !matches!(globals[..], [] | ["ExternalGlobalVar"])),
        ];
        let enabled_probes = probes.into_iter().filter(|(_, is_enabled)| *is_enabled);
        enabled_probes.map(|(probe, _)| probe).collect()
    }
}

fn select_wrong_declaration(attribute: &Attribute) -> Option<Declaration> {
    let includes_typedefs = |name: &&str| ["Type", "Named", "Decl"].iter().any(|prefix| name.starts_with(prefix));
    match attribute.list_subject_names().iter().any(includes_typedefs) {
        _ if !attribute.is_on_declarations() => None,
        false => Some(Declaration::Typedef),
        true => (!attribute.is_on_function()).then_some(Declaration::Function),
    }
}

fn find_unconditional_spelling(name: &str, model: &Model, facts: TreeFacts) -> Option<String> {
    let Some(peer) = model.find_attribute(name) else {
        let subjects = facts.get_records().get_field_values("subjects", name);
        let is_unconditional = subjects.contains(&"Function".into())
            && !facts.has_trait(name, &["Args", "TargetSpecificAttr", "LangOpts"]);
        return facts.get_records().get_first_field_value("gnu_spellings", name).filter(|_| is_unconditional);
    };
    let is_unconditional = peer.is_spelled()
        && peer.has_gnu_spelling()
        && peer.list_subject_names().contains(&"Function")
        && peer.targets.is_unrestricted()
        && peer.args.len() + peer.languages.len() == 0
        && peer.requires.len() + peer.get_needed_attributes().len() == 0
        && peer.user_code.check.is_none();
    is_unconditional.then(|| peer.get_title().into())
}

/// The source text of the needed attribute `name`, if it is valid wherever `attribute` is.
fn format_needed_use(name: &str, attribute: &Attribute, model: &Model, facts: TreeFacts) -> Option<String> {
    let Some(peer) = model.find_attribute(name) else {
        return find_unconditional_spelling(name, model, facts)
            .filter(|_| attribute.list_subject_names() == ["Function"]);
    };
    let is_accepted = peer.is_spelled()
        && peer.has_gnu_spelling()
        && peer.user_code.check.is_none()
        && !peer.has_argument_of_type(&Type::Function)
        && !peer.has_argument_of_type(&Type::Param)
        && (peer.targets.is_unrestricted() || peer.targets == attribute.targets)
        && peer.languages.is_empty()
        && attribute.subjects.iter().all(|subject| peer.subjects.contains(subject))
        && peer.requires.iter().all(|requirement| attribute.requires.contains(requirement))
        && (peer.get_needed_attributes().iter()).all(|needed_name| {
            *needed_name == attribute.name || attribute.get_needed_attributes().contains(needed_name)
        });
    let values = peer.args.iter().map(|argument| ArgumentSample::new(argument, &peer.ir.kind).sample);
    is_accepted.then(|| match &values.collect::<Vec<_>>()[..] {
        [] => peer.get_title().into(),
        values => format!("{}({})", peer.get_title(), values.join(", ")),
    })
}

fn is_optnone_suppressed(attribute: &Attribute, model: &Model, facts: TreeFacts) -> bool {
    let suppresses_optnone = Attribute::suppresses_optnone;
    let has_optnone_guard = |name: &str| facts.get_listing(RuleId::OptnoneGuard).has_key(name);
    let is_suppressed_by_implied =
        |name: &String| model.find_attribute(name).map_or_else(|| has_optnone_guard(name), suppresses_optnone);
    suppresses_optnone(attribute) || attribute.get_implied_attributes().iter().any(is_suppressed_by_implied)
}
