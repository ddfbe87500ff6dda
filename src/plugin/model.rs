//! The attributes as the plugin reads them. cpp/Model.h has the same structs.

use super::options::OptionSettings;
use crate::model::{self, AttributeConflict, Dialect, IrPosition, Model, SpellingSyntax, Subject, TreeFacts};
use crate::spec::{ArgumentType, Kind, Literal, On, Requirement, Severity};
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct ModelSpec<'a> {
    attributes: Vec<AttributeSpec<'a>>,
    options: Vec<OptionSpec<'a>>,
    address_spaces: Vec<AddressSpaceSpec<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct AddressSpaceSpec<'a> {
    spelling: &'a str,
    number: u32,
    targets: &'a [String],
    /// Each is empty if the address space has none.
    keyword: &'a str,
    section: &'a str,
    mach_o_section: String,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct OptionSpec<'a> {
    name: &'a str,
    /// With the `-f` prefix, which makes it the key of the module flag.
    flag: String,
    /// Empty if the option has none.
    macro_name: &'a str,
    value: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct AttributeSpec<'a> {
    name: &'a str,
    title: &'a str,
    #[serde(rename = "IRName")]
    ir_name: &'a str,
    /// Both are empty without a table.
    table: &'a str,
    mach_o_section: String,
    /// Each is empty if the attribute has none.
    keyword: &'a str,
    pragma_namespace: &'a str,
    pragma_word: &'a str,
    pragma_subjects: &'a [&'static str],
    is_pragma_enclosing: bool,
    kind: Kind,
    position: On,
    spellings: Vec<SpellingSpec>,
    arguments: Vec<ArgumentSpec<'a>>,
    diagnostics: Vec<DiagnosticSpec>,
    conflicts: Vec<ConflictSpec>,
    /// The subjects as the spec names them, and the classes and subsets that they stand for.
    subjects: Vec<&'a str>,
    subject_records: Vec<&'a str>,
    targets: &'a [String],
    languages: &'a [String],
    requirements: &'a [Requirement],
    excludes: &'a [String],
    implies: &'a [String],
    needs: &'a [String],
    /// `excludes` and `implies`, each with what `ir.inlining` adds.
    exclusions: Vec<&'a str>,
    attached: Vec<&'a str>,
    /// The IR keywords that are removed wherever this one is set.
    displaced: Vec<String>,
    string_keys: Vec<String>,
    is_repeatable: bool,
    covers_members: bool,
    is_wrong_subject_error: bool,
    suppresses_opt_none: bool,
    is_on_declarations: bool,
    is_on_statements: bool,
    is_on_parameter: bool,
    #[serde(rename = "IsInIR")]
    is_in_ir: bool,
    is_function_attribute: bool,
    is_return_attribute: bool,
    needs_pointer: bool,
    marks_bodies: bool,
    marks_calls: bool,
    marks_arguments: bool,
    marks_locals: bool,
    marks_fields: bool,
    marks_loops: bool,
    is_on_function: bool,
    is_on_global: bool,
    is_listable: bool,
    has_debug_info: bool,
    is_preserved: bool,
    marks_calls_by_callee: bool,
    keeps_calls: bool,
    keeps_parameters: bool,
    keeps_signature: bool,
    restricts_inlining: bool,
    prevents_inlining: bool,
    prevents_outlining: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum Syntax {
    Gnu,
    Declspec,
    Cxx11,
    C23,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
pub struct SpellingSpec {
    pub syntax: Syntax,
    pub scope: String,
    pub word: String,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct ArgumentSpec<'a> {
    name: &'a str,
    r#type: ArgumentType,
    string_key: String,
    values: &'a [String],
    min: i64,
    max: i64,
    default_text: &'a str,
    default_number: i64,
    default_source: String,
    is_list: bool,
    is_optional: bool,
    is_quoted: bool,
    is_stored_as_number: bool,
    forbids_comma: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct DiagnosticSpec {
    name: String,
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct ConflictSpec {
    winner: String,
    loser: String,
}

/// Returns the text of model.json.
pub fn serialize_model(model: &Model, settings: &OptionSettings) -> String {
    let attributes = Vec::from_iter(model.iter_attributes().map(|attribute| AttributeSpec::new(attribute, model)));
    let options = Vec::from_iter(settings.0.iter().map(|&(option, value)| OptionSpec {
        name: &option.name,
        flag: format!("-f{}", option.flag),
        macro_name: option.macro_name.as_deref().unwrap_or_default(),
        value,
    }));
    let address_spaces = Vec::from_iter(model.iter_address_spaces().map(|space| AddressSpaceSpec {
        spelling: space.attribute.get_title(),
        number: space.number,
        targets: &space.targets.architectures,
        keyword: space.attribute.keyword.as_deref().unwrap_or_default(),
        section: space.section.as_deref().unwrap_or_default(),
        mach_o_section: space.get_mach_o_section().unwrap_or_default(),
    }));
    serde_json::to_string(&ModelSpec { attributes, options, address_spaces })
        .expect("the structs have only string keys")
        + "\n"
}

/// Lists the spellings of `attribute`, with each `[[ ]]` spelling once for each language.
pub fn list_spellings(attribute: &model::Attribute) -> Vec<SpellingSpec> {
    let expand_spelling = |spelling: model::Spelling| {
        let only_in = attribute.get_only_dialect(&spelling);
        let (syntaxes, scope) = match (spelling.syntax, only_in) {
            (SpellingSyntax::Gnu, _) => (&[Syntax::Gnu][..], String::new()),
            (SpellingSyntax::Declspec, _) => (&[Syntax::Declspec][..], String::new()),
            (SpellingSyntax::Brackets(scope), None) => (&[Syntax::Cxx11, Syntax::C23][..], scope),
            (SpellingSyntax::Brackets(scope), Some(Dialect::Cxx)) => (&[Syntax::Cxx11][..], scope),
            (SpellingSyntax::Brackets(scope), Some(Dialect::C)) => (&[Syntax::C23][..], scope),
            (SpellingSyntax::Other, _) => (&[][..], String::new()),
        };
        syntaxes.iter().map(move |&syntax| SpellingSpec { syntax, scope: scope.clone(), word: spelling.name.clone() })
    };
    model::remove_duplicates(attribute.list_spellings()).into_iter().flat_map(expand_spelling).collect()
}

impl<'a> AttributeSpec<'a> {
    fn new(attribute: &'a model::Attribute, model: &'a Model) -> Self {
        let (facts, pragma) = (TreeFacts::default(), attribute.pragma.as_ref());
        let (diagnostics, conflicts) = (attribute.list_diagnostics(model, facts), attribute.list_conflicts(facts));
        Self {
            name: &attribute.name,
            title: attribute.get_title(),
            ir_name: &attribute.ir.name,
            keyword: attribute.keyword.as_deref().unwrap_or_default(),
            pragma_namespace: pragma.map_or("", |pragma| &pragma.namespace),
            pragma_word: pragma.map_or("", |pragma| &pragma.word),
            pragma_subjects: pragma.map_or(&[], |pragma| &pragma.subjects),
            is_pragma_enclosing: pragma.is_some_and(|pragma| pragma.is_enclosing),
            kind: attribute.ir.kind.to_spec_kind(),
            position: attribute.ir.on,
            spellings: list_spellings(attribute),
            arguments: attribute.args.iter().map(|argument| ArgumentSpec::new(argument, attribute)).collect(),
            diagnostics: Vec::from_iter(
                diagnostics.into_iter().map(|error| DiagnosticSpec { name: error.name, text: error.text }),
            ),
            conflicts: Vec::from_iter(
                conflicts.into_iter().map(|AttributeConflict { winner, loser }| ConflictSpec { winner, loser }),
            ),
            subjects: attribute.list_subject_names(),
            subject_records: model::remove_duplicates(attribute.subjects.iter().flat_map(Subject::list_records)),
            targets: &attribute.targets.architectures,
            languages: &attribute.languages,
            requirements: &attribute.requires,
            excludes: &attribute.excludes,
            implies: attribute.get_implied_attributes(),
            needs: attribute.get_needed_attributes(),
            exclusions: model.list_effective_exclusions(attribute),
            attached: attribute.list_attached_attributes(),
            displaced: attribute.list_replaced_records(facts),
            string_keys: attribute.list_string_keys(),
            is_repeatable: attribute.repeatable,
            covers_members: attribute.covers_members,
            is_wrong_subject_error: attribute.wrong_subject == Severity::Error,
            suppresses_opt_none: !attribute.suppresses.is_empty(),
            is_on_declarations: attribute.is_on_declarations(),
            is_on_statements: attribute.is_on_statements(),
            is_on_parameter: attribute.is_on_parameter(),
            is_in_ir: attribute.is_lowered(),
            is_function_attribute: attribute.is_function_attribute(),
            is_return_attribute: attribute.is_return_attribute(),
            needs_pointer: attribute.needs_pointer(),
            marks_bodies: attribute.marks_definitions(),
            marks_calls: attribute.marks_calls(),
            marks_arguments: attribute.is_lowered() && attribute.marks_arguments(),
            marks_locals: attribute.marks_position(IrPosition::Local),
            marks_fields: attribute.marks_position(IrPosition::Field),
            marks_loops: attribute.marks_position(IrPosition::Loop),
            table: attribute.table.as_deref().unwrap_or_default(),
            mach_o_section: attribute.get_mach_o_section().unwrap_or_default(),
            is_on_function: attribute.is_on_function(),
            is_on_global: attribute.is_on_global(),
            is_listable: attribute.is_listable,
            has_debug_info: attribute.has_debug_info,
            is_preserved: attribute.ir.is_preserved,
            marks_calls_by_callee: attribute.marks_calls_by_callee(),
            keeps_parameters: attribute.preserves_parameters(),
            keeps_signature: attribute.preserves_signature(),
            restricts_inlining: attribute.restricts_inlining(),
            keeps_calls: attribute.preserves_calls(),
            prevents_inlining: attribute.get_inlining_enforcer().is_some(),
            prevents_outlining: attribute.get_outlining_enforcer().is_some(),
        }
    }
}

impl<'a> ArgumentSpec<'a> {
    fn new(argument: &'a model::Argument, attribute: &model::Attribute) -> Self {
        let (min, max) = argument.r#type.get_range().unwrap_or(0..=0).into_inner();
        let (default_text, default_number) = match &argument.default {
            Some(Literal::Text(text)) => (&**text, 0),
            Some(Literal::Integer(number)) => ("", *number),
            Some(Literal::Bool(flag)) => ("", i64::from(*flag)),
            None => ("", 0),
        };
        Self {
            name: &argument.name,
            r#type: argument.r#type.to_spec_type(),
            string_key: attribute.get_string_key(argument),
            values: argument.r#type.get_enum_values(),
            min,
            max,
            default_text,
            default_number,
            default_source: argument.format_default(),
            is_list: argument.is_variadic,
            is_optional: argument.is_optional(),
            is_quoted: argument.is_quoted,
            is_stored_as_number: argument.is_stored_as_number,
            forbids_comma: attribute.forbids_comma(argument),
        }
    }
}
