//! An attribute with all defaults resolved, and its derived properties.

pub mod argument;
pub mod class;
pub mod diagnostics;
mod discover;
pub mod existing;
pub mod ir;
pub mod lower;
mod mentions;
mod minimize;
pub mod pragma;
pub mod preservation;
pub mod spelling;
pub mod table;
mod usage;

use crate::facts::RuleId;
use crate::model::attribute::argument::{Argument, Type};
use crate::model::attribute::class::AttributeClass;
use crate::model::attribute::diagnostics::ClangDiagnostic;
use crate::model::attribute::pragma::Pragma;
use crate::model::attribute::spelling::{ExplicitForm, SpellingOwner};
use crate::model::common::identifiers::remove_duplicates;
use crate::model::common::tree_facts::TreeFacts;
use crate::model::docs::Docs;
use crate::model::ir::{Ir, IrKind};
use crate::model::subject::targets::Targets;
use crate::model::subject::{IrPosition, Subject};
use crate::spec::{Handler, Inlining, On, Origin, OwnCode, Requirement, Severity, Subset, Syntax};
use heck::ToKebabCase;

#[derive(Clone, Default)]
pub struct Attribute {
    /// The TableGen record, in Clang and in LLVM.
    pub name: String,
    /// Whether the attribute is defined in Clang, not only in LLVM.
    pub clang: bool,
    /// The primary spelling is first. Empty for an implicit attribute.
    pub spellings: Vec<String>,
    pub syntax: Vec<Syntax>,
    pub namespace: Option<String>,
    pub forms: Vec<ExplicitForm>,
    pub pragma: Option<Pragma>,
    pub keyword: Option<String>,
    pub class: AttributeClass,
    pub subjects: Vec<Subject>,
    /// The `subjects` that the spec itself defines.
    pub subsets: Vec<Subset>,
    pub wrong_subject: Severity,
    pub targets: Targets,
    /// Records of Attr.td, or else options of LangOptions.def.
    pub languages: Vec<String>,
    /// The attribute of another target that Clang's parser maps this spelling to.
    pub spelling_owner: Option<SpellingOwner>,
    pub repeatable: bool,
    pub covers_members: bool,
    /// The driver flag, without the `-f` prefix.
    pub flag: Option<String>,
    /// Whether a list file may apply the attribute.
    pub is_listable: bool,
    /// The name of the table of marked definitions.
    pub table: Option<String>,
    pub has_debug_info: bool,
    /// Records of Attr.td.
    pub excludes: Vec<String>,
    pub args: Vec<Argument>,
    /// In the order in which they are checked.
    pub requires: Vec<Requirement>,
    pub user_code: OwnCode,
    pub diagnostics: Vec<ClangDiagnostic>,
    pub suppresses: Vec<String>,
    pub handler: Handler,
    pub docs: Docs,
    /// The documentation of the IR keyword in the language reference.
    pub ir_docs: Docs,
    pub ir: Ir,
    /// Whether the spec was imported from a hand-written attribute.
    pub is_imported: bool,
    pub existing_definition: ExistingDefinition,
    /// `None` for an attribute that was read from a tree.
    pub origin: Option<Origin>,
}

/// The definitions that the tree already has under an attribute's record name.
#[derive(Clone, Default)]
pub struct ExistingDefinition {
    pub has_record: bool,
    pub spellings: Vec<String>,
    pub namespaces: Vec<String>,
    pub keyword: Option<String>,
    pub enumerator: Option<String>,
    /// The enumerators of a calling convention, as code names them. Set only by `Attribute::from_tree`.
    pub convention_enumerators: Vec<String>,
}

impl ExistingDefinition {
    pub(crate) fn from_tree(name: &str, facts: TreeFacts) -> Self {
        let (records, keyword) = (facts.get_records(), facts.get_ir_kinds().get_first_field_value("keyword", name));
        let find_enumerator = || facts.get_listing(RuleId::BitcodeWriter).get_first_field_value("enumerator", name);
        Self {
            has_record: records.has_key(name),
            spellings: records.get_field_values("spellings", name),
            namespaces: remove_duplicates(records.get_field_values("namespaces", name)),
            enumerator: keyword.as_ref().and_then(|_| find_enumerator()),
            keyword,
            convention_enumerators: Vec::new(),
        }
    }
}

impl Attribute {
    /// The user-facing name: the primary spelling, or else the record name.
    pub fn get_title(&self) -> &str {
        self.spellings.first().unwrap_or(&self.name)
    }

    /// The name used in file names.
    pub fn get_slug(&self) -> String {
        self.name.to_kebab_case()
    }

    /// Whether the attribute has a spelling in source code.
    pub fn is_spelled(&self) -> bool {
        self.clang && !self.spellings.is_empty()
    }

    pub fn has_gnu_spelling(&self) -> bool {
        self.syntax.iter().any(|syntax| match syntax {
            Syntax::Clang | Syntax::Gnu | Syntax::Gcc => true,
            Syntax::Declspec | Syntax::Keyword => false,
        })
    }

    /// The namespace that `syntax` implies.
    pub fn get_builtin_namespace(&self) -> Option<&'static str> {
        let mut builtin_namespaces = [(Syntax::Clang, "clang"), (Syntax::Gcc, "gnu")].into_iter();
        builtin_namespaces.find_map(|(syntax, name)| self.syntax.contains(&syntax).then_some(name))
    }

    /// The namespaces that need a separate spelling in Attr.td.
    pub fn list_extra_namespaces(&self) -> Vec<&str> {
        let gnu_namespace = self.syntax.contains(&Syntax::Gcc).then_some("gnu");
        let namespaces = gnu_namespace.into_iter().chain(self.namespace.as_deref());
        remove_duplicates(namespaces.filter(|&name| Some(name) != self.get_builtin_namespace()))
    }

    /// The result of `list_extra_namespaces`, plus the namespaces of `forms`.
    pub fn list_all_namespaces(&self) -> Vec<&str> {
        let form_namespaces = self.forms.iter().filter_map(ExplicitForm::get_namespace);
        remove_duplicates(self.list_extra_namespaces().into_iter().chain(form_namespaces))
    }

    pub fn list_subject_names(&self) -> Vec<&str> {
        self.subjects.iter().map(|subject| &*subject.name).collect()
    }

    pub(crate) fn applies_to(&self, position: IrPosition) -> bool {
        self.subjects.iter().any(|subject| subject.has_ir_position(position))
            || position == IrPosition::Function && self.covers_members
    }

    pub(crate) fn applies_to_any(&self, positions: &[IrPosition]) -> bool {
        positions.iter().any(|position| self.applies_to(*position))
    }

    pub fn is_on_function(&self) -> bool {
        self.applies_to(IrPosition::Function)
    }

    /// An indirect call references a variable, field or typedef, which may also have the attribute.
    pub fn has_data_subject(&self) -> bool {
        let is_data = |subject: &Subject| !subject.is_function() && !subject.is_statement();
        self.subjects.iter().any(is_data)
    }

    pub fn has_own_parameter_mark(&self) -> bool {
        self.is_lowered() && self.is_on_parameter() && self.ir.kind.is_own_attribute()
    }

    pub fn is_on_parameter(&self) -> bool {
        self.applies_to(IrPosition::Parameter)
    }

    pub fn is_on_global(&self) -> bool {
        self.applies_to(IrPosition::Global)
    }

    pub fn is_function_attribute(&self) -> bool {
        self.is_on_function() && self.ir.on != On::Return || self.applies_to(IrPosition::Calls)
    }

    pub fn is_return_attribute(&self) -> bool {
        self.is_on_function() && self.ir.on == On::Return
    }

    /// The Attributes.td properties that say where the attribute is valid.
    pub fn list_ir_properties(&self) -> Vec<&'static str> {
        // The verifier also checks a return value as a parameter, so RetAttr alone is never valid.
        let properties = [
            self.is_function_attribute().then_some("FnAttr"),
            (self.is_on_parameter() || self.is_return_attribute()).then_some("ParamAttr"),
            self.is_return_attribute().then_some("RetAttr"),
        ];
        properties.into_iter().flatten().collect()
    }

    pub(crate) fn suppresses_optnone(&self) -> bool {
        self.suppresses.iter().any(|name| name == "optnone")
    }

    /// The other attributes that the Sema handler attaches with this one.
    pub fn list_attached_attributes(&self) -> Vec<&str> {
        let no_inline = (self.ir.inlining == Inlining::Never).then_some("NoInline");
        remove_duplicates(self.get_implied_attributes().iter().map(String::as_str).chain(no_inline))
    }

    /// `excludes`, plus `AlwaysInline` if that would contradict the inlining restriction.
    pub fn list_exclusions(&self) -> Vec<&str> {
        let excludes_always_inline = self.is_spelled() && self.is_on_function() && self.restricts_inlining();
        let explicit_exclusions = self.excludes.iter().map(String::as_str);
        remove_duplicates(explicit_exclusions.chain(excludes_always_inline.then_some("AlwaysInline")))
    }

    /// Whether the attribute needs a custom Sema handler. Clang's simple handler drops arguments.
    pub fn has_handler(&self) -> bool {
        let has_checks = !self.requires.is_empty()
            || self.user_code.check.is_some()
            || self.needs_pointer()
            || self.marks_position(IrPosition::Field)
            || self.spelling_owner.is_some();
        let has_actions = !self.args.is_empty() || !self.list_attached_attributes().is_empty() || self.covers_members;
        self.is_spelled_on_declarations() && (self.handler == Handler::Explicit || has_checks || has_actions)
    }

    fn is_spelled_on_declarations(&self) -> bool {
        self.is_spelled() && self.is_on_declarations()
    }

    /// Whether Sema's switch over declaration attributes needs a case for the attribute.
    pub fn needs_sema_case(&self, facts: TreeFacts) -> bool {
        self.is_spelled_on_declarations()
            && self.spelling_owner.is_none()
            && (self.has_handler() || !facts.has_feature("SimpleHandler"))
    }

    /// Whether `argument` is stored as an expression, which may depend on a template parameter.
    pub fn is_stored_as_expression(&self, argument: &Argument, facts: TreeFacts) -> bool {
        match argument.r#type {
            Type::Function | Type::Expr => true,
            Type::Int(_) | Type::Unsigned(_) | Type::Bool | Type::Param => {
                self.is_spelled() && !argument.is_stored_as_number && facts.has_fact(RuleId::CommonInfo)
            }
            Type::String | Type::Identifier | Type::Enum(_) | Type::Type => false,
        }
    }

    /// Whether an unquoted identifier can occur after the first argument. The parser already
    /// handles a list that consists only of identifiers.
    pub fn has_nonleading_identifier(&self) -> bool {
        let is_nonleading_identifier = |(index, argument): (usize, &Argument)| {
            argument.is_identifier_token() && (index > 0 || argument.is_variadic && argument.r#type != Type::Identifier)
        };
        self.args.iter().enumerate().any(is_nonleading_identifier)
    }

    /// Whether an argument is variadic, or `repeatable` collects the arguments into lists.
    pub fn has_list_arguments(&self) -> bool {
        self.repeatable || self.args.iter().any(|argument| argument.is_variadic)
    }

    pub fn has_argument_of_type(&self, r#type: &Type) -> bool {
        self.args.iter().any(|argument| argument.r#type == *r#type)
    }

    /// Whether the IR stores the values as a comma-separated string.
    pub fn is_comma_joined(&self) -> bool {
        self.ir.kind == IrKind::String && (self.has_list_arguments() || self.has_argument_of_type(&Type::Function))
    }

    /// Whether a comma in `argument` would be read as a separator in the IR string.
    pub fn forbids_comma(&self, argument: &Argument) -> bool {
        self.ir.kind == IrKind::String && (self.repeatable || argument.is_variadic)
    }

    /// The IR attribute's record name in Attributes.td.
    pub fn get_ir_record(&self) -> &str {
        match &self.ir.kind {
            IrKind::Existing(record) => record,
            _ => &self.name,
        }
    }

    /// The key of the IR string attribute that stores the value of `argument`.
    pub fn get_string_key(&self, argument: &Argument) -> String {
        match self.args.len() {
            1 => self.ir.name.clone(),
            _ => format!("{}-{}", self.ir.name, argument.name.to_lowercase()),
        }
    }

    pub fn list_string_keys(&self) -> Vec<String> {
        let keys = self.args.iter().map(|argument| self.get_string_key(argument));
        remove_duplicates([self.ir.name.clone()].into_iter().chain(keys))
    }

    /// False if the kind `existing` references a record named `self.name`, which is not generated.
    pub fn owns_ir_record(&self) -> bool {
        !matches!(&self.ir.kind, IrKind::Existing(record) if *record == self.name)
    }

    /// Whether the attribute needs a record that the tree does not have yet.
    pub fn is_new(&self) -> bool {
        (self.clang || self.ir.kind.get_bitcode_number().is_some())
            && !self.existing_definition.has_record
            && self.get_owned_keyword().is_none()
    }

    /// The attribute's current IR keyword in the tree, even if the spec no longer defines it.
    pub fn get_owned_keyword(&self) -> Option<&str> {
        self.existing_definition.keyword.as_deref().filter(|_| self.owns_ir_record())
    }
}

impl Attribute {
    /// The spec keys that reference other attributes, with their values.
    pub(crate) fn list_references(&self) -> [(&str, &[String]); 3] {
        [
            ("excludes", &self.excludes),
            ("implies", self.get_implied_attributes()),
            ("needs", self.get_needed_attributes()),
        ]
    }
}
