//! The fields of an attribute that are exposed to rules. A field without a comment is a spec key.

use super::Docs;
use crate::model::{
    self, ArgumentSample, AttributeConflict, ClangDiagnostic, EnforcedBy, IrPosition, Sample, SpellingOwner,
    SpellingView, Subject, TreeFacts, Type,
};
use crate::spec::{self, ArgumentType, Handler, Kind, Literal, OwnCode, Requirement, Severity, Syntax};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct Attribute<'a> {
    name: &'a str,
    spelling: Option<&'a String>,
    aliases: &'a [String],
    syntax: &'a [Syntax],
    namespace: Option<&'a str>,
    keyword: Option<&'a str>,
    subjects: Vec<&'a str>,
    wrong_subject: Severity,
    targets: &'a [String],
    languages: &'a [String],
    args: Vec<Argument<'a>>,
    repeatable: bool,
    covers_members: bool,
    flag: Option<&'a str>,
    list_file: bool,
    table: Option<&'a str>,
    debug_info: bool,
    excludes: &'a [String],
    implies: &'a [String],
    needs: &'a [String],
    requires: &'a [Requirement],
    suppresses: &'a [String],
    handler: Handler,
    clang: bool,
    ir: &'a spec::Ir,
    #[serde(flatten)]
    docs: Docs<'a>,

    /// The spec's pragma, or none: `namespace`, `word`, `is_enclosing` and `subjects`.
    pragma: Option<model::Pragma>,
    /// The macro that `keyword` defines, or none: `head` and `body`.
    keyword_macro: Option<model::MacroDefinition>,
    /// The spec's `[[attribute.subset]]` tables.
    subsets: &'a [spec::Subset],
    /// The spec's `[attribute.code]` table.
    own_code: &'a OwnCode,
    /// Diagnostics from the spec, `requires` and `needs`: `name`, `text`, `class` and `group`.
    diagnostics: Vec<ClangDiagnostic>,
    /// The primary spelling, or `name` if there is no spelling.
    title: &'a str,
    /// `name` in kebab case, for use in file names.
    slug: String,
    /// The first sentence of `doc`.
    summary: String,
    /// The primary spelling, followed by the aliases.
    spellings: &'a [String],
    /// Whether the attribute has a spelling in source code.
    is_spelled: bool,
    /// Whether the attribute has a GNU spelling, `__attribute__(())`.
    has_gnu_spelling: bool,
    /// The namespace that `syntax` implies: `clang`, `gnu` or none.
    built_in_namespace: Option<&'a str>,
    /// The spec's `forms`: `class`, `namespace`, `word` and `only_in`.
    forms: Vec<SpellingView>,
    /// The namespaces of the spellings, other than `built_in_namespace`.
    namespaces: Vec<&'a str>,
    /// Whether the attribute can apply to a function.
    is_on_function: bool,
    /// Whether the attribute can apply to a declaration that is not a function.
    is_also_on_data: bool,
    /// Whether the attribute can apply to a parameter.
    is_on_parameter: bool,
    /// Whether the attribute can apply to a global variable.
    is_on_global: bool,
    /// Whether the attribute can apply to a local variable.
    is_on_local: bool,
    /// Whether any subject is a declaration.
    is_on_declarations: bool,
    /// Whether any subject is a statement.
    is_on_statements: bool,
    /// The TableGen records of the subjects. The subject for any declaration has no record.
    subject_records: Vec<&'a str>,
    /// The subject list as Clang's diagnostics print it, or none if the tree does not define it.
    subjects_in_words: Option<String>,
    /// The target architectures that have no record in Attr.td. The others are in `targets`.
    unlisted_arches: &'a [String],
    /// All target architectures; empty if the targets are not restricted by architecture alone.
    arches: Vec<String>,
    /// Another target's attribute that Clang parses the spelling as: `kind` and `is_shared_kind`.
    host: &'a Option<SpellingOwner>,
    /// Whether an argument may depend on a template parameter.
    can_be_dependent: bool,
    /// Whether every subject is always declared with a declarator.
    is_on_declarators: bool,
    /// Whether an argument after the first is an unquoted identifier.
    has_late_word: bool,
    /// The attributes in `excludes`, plus those that `ir.inlining` excludes.
    exclusions: Vec<&'a str>,
    /// The attributes in `implies`, plus those that `ir.inlining` implies.
    attached: Vec<&'a str>,
    /// Whether the attribute needs a handler function in Sema.
    has_handler: bool,
    /// Whether the attribute needs a case in Sema's switch over declaration attributes.
    has_case: bool,

    /// `ir.kind`, or its default.
    kind: Kind,
    /// `ir.name`, or its default.
    ir_name: &'a str,
    /// The IR syntax of the attribute, as shown in the language reference.
    ir_form: String,
    /// Whether the attribute adds a keyword to the IR.
    is_keyword: bool,
    /// Whether Clang emits the attribute in the IR.
    is_in_ir: bool,
    /// Whether a pass of this run reads the attribute.
    is_read: bool,
    /// Whether the IR attribute applies to functions or calls.
    is_function_attribute: bool,
    /// Whether the IR attribute applies to return values.
    is_return_attribute: bool,
    /// Whether the IR attribute applies to return values or parameters.
    is_value_attribute: bool,
    /// The Attributes.td properties that apply: `FnAttr`, `ParamAttr` and `RetAttr`.
    properties: Vec<&'static str>,
    /// The name of the IR attribute's record in Attributes.td.
    kind_name: &'a str,
    /// The IR keys that the attribute uses as a string attribute.
    string_keys: Vec<String>,
    /// Whether the inliner needs a rule for the attribute.
    has_inlining_rule: bool,
    /// Whether the attribute's inliner rule needs a custom C++ function.
    has_inlining_function: bool,
    /// Whether the IR attribute applies to function definitions.
    marks_bodies: bool,
    /// Whether Clang marks direct calls to a function that has the attribute.
    marks_calls: bool,
    /// Whether the attribute on a parameter is emitted as an attribute of the IR arguments.
    marks_arguments: bool,
    /// Whether Clang marks local variables in the IR.
    marks_locals: bool,
    /// Whether Clang marks fields in the IR.
    marks_fields: bool,
    /// Whether Clang marks loops in the IR.
    marks_loops: bool,
    /// Whether Clang marks the calls in an attributed statement in the IR.
    marks_statements: bool,
    /// Whether, for some subject, the mark appears only on instructions.
    marks_instructions: bool,
    /// Whether CodeGen builds a metadata node from the attribute's arguments for a declaration.
    has_metadata: bool,
    /// Whether the argument values are emitted as a comma-separated string.
    is_joined: bool,
    /// The section of `table` on Mach-O, or none.
    mach_o_section: Option<String>,
    /// `ir.preserve`, or its default.
    is_preserved: bool,
    /// Whether each marked parameter must stay an argument of its function.
    keeps_parameters: bool,
    /// Whether a marked function must keep its signature, because the mark has a parameter index.
    keeps_signature: bool,
    /// Whether a call that the optimizer makes direct counts as marked if its callee is.
    marks_calls_by_callee: bool,
    /// Whether direct calls to a marked function must not be inlined.
    keeps_calls: bool,
    /// The component that prevents inlining of a marked definition: `clang`, `llvm` or none.
    inlining_keeper: Option<EnforcedBy>,
    /// The component that prevents outlining into an unmarked function: `clang`, `llvm` or none.
    outlining_keeper: Option<EnforcedBy>,
    /// Whether Clang must finalize the marks after emitting the whole translation unit.
    is_kept_at_the_end: bool,
    /// Whether LLVM allows the `existing` attribute only on pointers.
    needs_pointer: bool,
    /// The Attributes.td records that must be removed wherever the `existing` attribute is set.
    displaced: Vec<String>,
    /// The conflicts with other Clang attributes, each with a `winner` and a `loser`.
    contests: Vec<AttributeConflict>,
    /// The text for the language reference, in Markdown.
    ir_doc: &'a str,
    /// The text for the language reference in reST, or none if the spec has no reST text.
    ir_doc_rst: Option<&'a str>,
    /// The first sentence of `ir_doc`.
    ir_summary: String,
    /// The IR keyword's enumerator in LLVMBitCodes.h, or none.
    enumerator: Option<&'a str>,
    /// The IR keyword's bitcode number, or none.
    code: Option<u64>,
    /// The bitcode number as a C++ literal, formatted as in the tree.
    code_literal: Option<String>,
    /// The other enumerators that have the same bitcode number.
    code_rivals: Vec<String>,

    /// A list with `name`; empty if `name` is the record of the `existing` attribute.
    owned_kinds: Vec<&'a str>,
    /// A list with the attribute's current IR keyword in the tree, if any.
    owned_keywords: Vec<&'a str>,
    /// A list with the attribute's current bitcode enumerator in the tree, if any.
    owned_enumerators: Vec<&'a String>,
    /// The attribute's current spellings in the tree.
    had_spellings: &'a [String],
    /// The attribute's current namespaces in the tree that no attribute outside this run uses.
    owned_namespaces: Vec<&'a str>,
    /// `namespaces` plus the namespaces in `forms`; for `remove`, only those that can be deleted.
    wanted_namespaces: Vec<&'a str>,
    /// The inputs for the generated Clang tests, or none if no test can use the attribute.
    sample: Option<Sample>,
}

#[derive(Serialize, JsonSchema)]
struct Argument<'a> {
    name: &'a str,
    r#type: ArgumentType,
    values: &'a [String],
    min: Option<i64>,
    max: Option<i64>,
    default: &'a Option<Literal>,
    many: bool,
    quoted: bool,
    /// Whether the argument is stored as an expression.
    is_expression: bool,
    /// Whether a comma in the value is invalid because the IR string uses commas as separators.
    forbids_comma: bool,
    /// Whether the argument may be omitted.
    is_optional: bool,
    /// Whether the argument is null when omitted.
    is_nullable: bool,
    /// Whether the argument is written as a bare identifier that Clang does not look up.
    is_word: bool,
    /// Whether the argument has `dependent = false`.
    is_plain: bool,
    /// The IR key of the argument's value in a string attribute.
    string_key: String,
    /// `default` in source syntax; empty if there is none.
    default_source: String,
    #[serde(flatten)]
    sample: ArgumentSample,
}

impl<'a> Attribute<'a> {
    pub fn new(attribute: &'a model::Attribute, model: &'a model::Model, facts: TreeFacts) -> Self {
        let bitcode_number = attribute.ir.kind.get_bitcode_number();
        let is_removable = |namespace: &&str| model.is_last_user_of(namespace, facts);
        let existing_namespaces = attribute.existing_definition.namespaces.iter().map(String::as_str);
        let mut expected_namespaces = attribute.list_all_namespaces();
        expected_namespaces.retain(|namespace| !model.is_removal() || is_removable(namespace));
        Self {
            name: &attribute.name,
            spelling: attribute.spellings.first(),
            aliases: attribute.spellings.get(1..).unwrap_or_default(),
            syntax: &attribute.syntax,
            namespace: attribute.namespace.as_deref(),
            forms: Vec::from_iter(attribute.forms.iter().map(|form| SpellingView::new(&form.spelling, form.only_in))),
            keyword: attribute.keyword.as_deref(),
            pragma: attribute.pragma.clone(),
            keyword_macro: attribute.get_keyword_macro(),
            subjects: attribute.list_subject_names(),
            wrong_subject: attribute.wrong_subject,
            targets: &attribute.targets.records,
            unlisted_arches: &attribute.targets.architectures,
            arches: attribute.targets.list_architectures(facts).unwrap_or_default(),
            host: &attribute.spelling_owner,
            repeatable: attribute.repeatable,
            covers_members: attribute.covers_members,
            flag: attribute.flag.as_deref(),
            list_file: attribute.is_listable,
            table: attribute.table.as_deref(),
            debug_info: attribute.has_debug_info,
            mach_o_section: attribute.get_mach_o_section(),
            is_preserved: attribute.ir.is_preserved,
            keeps_parameters: attribute.preserves_parameters(),
            keeps_signature: attribute.preserves_signature(),
            marks_calls_by_callee: attribute.marks_calls_by_callee(),
            is_on_declarations: attribute.is_on_declarations(),
            is_on_statements: attribute.is_on_statements(),
            subject_records: model::remove_duplicates(attribute.subjects.iter().flat_map(Subject::list_records)),
            subjects_in_words: attribute
                .is_spelled()
                .then(|| Subject::format_diagnostic_list(&attribute.subjects, facts))
                .flatten(),
            can_be_dependent: attribute.has_argument_of_type(&Type::Type)
                || attribute.args.iter().any(|arg| attribute.is_stored_as_expression(arg, facts)),
            marks_arguments: attribute.is_lowered() && attribute.marks_arguments(),
            marks_locals: attribute.marks_position(IrPosition::Local),
            marks_fields: attribute.marks_position(IrPosition::Field),
            marks_loops: attribute.marks_position(IrPosition::Loop),
            marks_statements: attribute.marks_position(IrPosition::Calls),
            marks_instructions: attribute.is_on_function() && attribute.ir.on == spec::On::Call
                || [IrPosition::Local, IrPosition::Field, IrPosition::Loop, IrPosition::Calls]
                    .into_iter()
                    .any(|position| attribute.marks_position(position)),
            has_metadata: attribute.has_metadata(),
            is_joined: attribute.is_comma_joined(),
            languages: &attribute.languages,
            args: attribute.args.iter().map(|arg| Argument::new(arg, attribute, facts)).collect(),
            excludes: &attribute.excludes,
            implies: attribute.get_implied_attributes(),
            needs: attribute.get_needed_attributes(),
            requires: &attribute.requires,
            subsets: &attribute.subsets,
            own_code: &attribute.user_code,
            diagnostics: attribute.list_diagnostics(model, facts),
            suppresses: &attribute.suppresses,
            handler: attribute.handler,
            clang: attribute.clang,
            ir: &attribute.ir.resolved_spec,
            docs: Docs::new(&attribute.docs, attribute.is_spelled().then_some(&attribute.subjects), facts),
            title: attribute.get_title(),
            slug: attribute.get_slug(),
            summary: attribute.docs.get_summary(),
            spellings: &attribute.spellings,
            is_spelled: attribute.is_spelled(),
            has_gnu_spelling: attribute.has_gnu_spelling(),
            built_in_namespace: attribute.get_builtin_namespace(),
            namespaces: attribute.list_extra_namespaces(),
            is_on_function: attribute.is_on_function(),
            is_also_on_data: attribute.has_data_subject(),
            is_on_parameter: attribute.is_on_parameter(),
            is_on_global: attribute.is_on_global(),
            is_on_local: attribute.applies_to(IrPosition::Local),
            is_on_declarators: attribute.subjects.iter().all(Subject::is_declarator),
            has_late_word: attribute.has_nonleading_identifier(),
            exclusions: model.list_effective_exclusions(attribute),
            attached: attribute.list_attached_attributes(),
            has_handler: attribute.has_handler(),
            has_case: attribute.needs_sema_case(facts),
            kind: attribute.ir.kind.to_spec_kind(),
            ir_name: &attribute.ir.name,
            ir_form: attribute.ir.format_notation(),
            is_keyword: bitcode_number.is_some(),
            is_in_ir: attribute.is_lowered(),
            is_read: model.is_read_by_pass(attribute),
            is_function_attribute: attribute.is_function_attribute(),
            is_return_attribute: attribute.is_return_attribute(),
            is_value_attribute: attribute.is_on_parameter() || attribute.is_return_attribute(),
            properties: attribute.list_ir_properties(),
            kind_name: attribute.get_ir_record(),
            string_keys: attribute.list_string_keys(),
            has_inlining_rule: attribute.has_inlining_rule(),
            has_inlining_function: attribute.has_inlining_function(),
            marks_bodies: attribute.marks_definitions(),
            marks_calls: attribute.marks_calls(),
            keeps_calls: attribute.preserves_calls(),
            inlining_keeper: attribute.get_inlining_enforcer(),
            outlining_keeper: attribute.get_outlining_enforcer(),
            is_kept_at_the_end: attribute.needs_module_finalization(),
            needs_pointer: attribute.needs_pointer(),
            displaced: attribute.list_replaced_records(facts),
            contests: attribute.list_conflicts(facts),
            ir_doc: attribute.ir_docs.markdown.as_deref().unwrap_or_default(),
            ir_doc_rst: attribute.ir_docs.rst.as_deref(),
            ir_summary: attribute.ir_docs.get_summary(),
            enumerator: bitcode_number.map(|bitcode_number| &*bitcode_number.enumerator),
            code: bitcode_number.map(|bitcode_number| bitcode_number.value),
            code_literal: bitcode_number.map(model::BitcodeNumber::format_literal),
            code_rivals: bitcode_number
                .map_or_else(Vec::new, |bitcode_number| bitcode_number.find_conflicting_enumerators(facts)),
            owned_kinds: Vec::from_iter(attribute.owns_ir_record().then_some(&*attribute.name)),
            owned_keywords: Vec::from_iter(attribute.get_owned_keyword()),
            owned_enumerators: Vec::from_iter(
                attribute.get_owned_keyword().and(attribute.existing_definition.enumerator.as_ref()),
            ),
            had_spellings: &attribute.existing_definition.spellings,
            owned_namespaces: existing_namespaces.filter(is_removable).collect(),
            wanted_namespaces: expected_namespaces,
            sample: Sample::from_attribute(attribute, model, facts),
        }
    }
}

impl<'a> Argument<'a> {
    fn new(argument: &'a model::Argument, attribute: &model::Attribute, facts: TreeFacts) -> Self {
        let range = argument.r#type.get_range();
        Self {
            name: &argument.name,
            r#type: argument.r#type.to_spec_type(),
            values: argument.r#type.get_enum_values(),
            many: argument.is_variadic,
            quoted: argument.is_quoted,
            is_expression: attribute.is_stored_as_expression(argument, facts),
            forbids_comma: attribute.forbids_comma(argument),
            min: range.as_ref().map(|range| *range.start()),
            max: range.as_ref().map(|range| *range.end()),
            default: &argument.default,
            is_optional: argument.is_optional(),
            is_nullable: argument.is_nullable,
            is_word: argument.is_identifier_token(),
            is_plain: argument.is_stored_as_number,
            string_key: attribute.get_string_key(argument),
            default_source: argument.format_default(),
            sample: ArgumentSample::new(argument, &attribute.ir.kind),
        }
    }
}
