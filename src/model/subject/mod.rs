//! Subjects: the declarations and statements that an attribute applies to.

pub mod subset;
pub mod targets;
mod triples;

use crate::diagnostic::suggest_similar_name;
use crate::facts::RuleId;
use crate::model::common::identifiers::canonicalize_case;
use crate::model::common::rejection::{DiagnosticSink, RejectionReason, UNSUPPORTED_FORM_MESSAGE};
use crate::model::common::tree_facts::TreeFacts;
use heck::ToSnakeCase;
use schemars::JsonSchema;
use serde::Serialize;

/// A kind of declaration or statement, as Attr.td names it.
#[derive(Clone, PartialEq)]
pub struct Subject {
    pub name: String,
    /// The IR positions that the subject can lower to.
    ir_positions: &'static [IrPosition],
    /// The declaration that generated tests use for the subject, if known.
    pub declaration: Option<Declaration>,
    /// The subject's record, followed by its transitive bases.
    base_chain: Vec<String>,
    /// The label in Clang's diagnostics for a subject that only the spec defines.
    pub(crate) custom_label: Option<String>,
}

/// An IR construct that a mark can be attached to.
#[derive(Clone, Copy, PartialEq)]
pub enum IrPosition {
    Function,
    Parameter,
    Global,
    Local,
    Field,
    Loop,
    /// The calls in a statement.
    Calls,
}

/// The subject that `subjects = []` lowers to.
pub(crate) const ANY_DECLARATION: &str = "Decl";

/// The records that `Loop` expands to. Clang emits loop metadata for no other statement.
pub(crate) const LOOP_RECORDS: [&str; 4] = ["ForStmt", "CXXForRangeStmt", "WhileStmt", "DoStmt"];

/// Subjects that match functions, or declarations through which a function is called.
const CALLABLE_SUBJECTS: [&str; 3] = ["FunctionLike", "HasFunctionProto", "Named"];

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Declaration {
    Function,
    Parameter,
    Variable,
    ThreadVariable,
    Local,
    Field,
    Record,
    Method,
    Constructor,
    Enum,
    EnumConstant,
    Typedef,
    Namespace,
    ObjcMethod,
    ObjcInterface,
    ObjcProtocol,
    ObjcProperty,
    For,
    While,
    Do,
    If,
    Block,
}

/// The subjects that are known without a tree: name, base and sample declaration.
const COMMON_SUBJECTS: [(&str, &str, Declaration); 41] = {
    use Declaration::*;
    [
        ("Function", "", Function),
        ("FunctionLike", "", Function),
        ("HasFunctionProto", "", Function),
        ("Named", "", Function),
        ("ParmVar", "Var", Parameter),
        ("Var", "", Variable),
        ("GlobalVar", "Var", Variable),
        ("NonLocalVar", "Var", Variable),
        ("NonParmVar", "Var", Variable),
        ("SharedVar", "Var", Variable),
        ("ExternalGlobalVar", "Var", Variable),
        ("NonTLSGlobalVar", "Var", Variable),
        ("TLSVar", "Var", ThreadVariable),
        ("LocalVar", "Var", Local),
        ("Field", "", Field),
        ("NonBitField", "Field", Field),
        ("Record", "", Record),
        ("Struct", "Record", Record),
        ("Tag", "", Record),
        ("CXXRecord", "Record", Record),
        ("CXXMethod", "Function", Method),
        ("NonStaticCXXMethod", "Function", Method),
        ("CXXConstructor", "Function", Constructor),
        ("Enum", "", Enum),
        ("EnumConstant", "", EnumConstant),
        ("TypedefName", "", Typedef),
        ("Namespace", "", Namespace),
        ("ObjCMethod", "", ObjcMethod),
        ("ObjCInstanceMethod", "ObjCMethod", ObjcMethod),
        ("ObjCInterface", "", ObjcInterface),
        ("ObjCProtocol", "", ObjcProtocol),
        ("ObjCProperty", "", ObjcProperty),
        (ANY_DECLARATION, "", Function),
        ("Loop", "Stmt", For),
        ("ForStmt", "Stmt", For),
        ("WhileStmt", "Stmt", While),
        ("DoStmt", "Stmt", Do),
        ("IfStmt", "Stmt", If),
        ("CompoundStmt", "Stmt", Block),
        ("Stmt", "", Block),
        ("TypeDecl", "", Typedef),
    ]
};

impl Subject {
    pub fn from_name(requested_name: &str, facts: TreeFacts) -> Self {
        let is_common = Self::is_common(requested_name);
        let subject_records = facts.get_listing(RuleId::Subjects);
        let mut name =
            canonicalize_case(requested_name, subject_records.iter_keys().chain(COMMON_SUBJECTS.map(|row| row.0)));
        let common_row = COMMON_SUBJECTS.iter().find(|row| row.0 == name);
        let base_chain = match common_row {
            // Attr.td names it `Type`, which users mistake for a type attribute.
            Some(("TypeDecl", ..)) => vec!["Type".into()],
            Some((_, base, _)) if !subject_records.has_key(&name) => {
                vec![name.clone(), (*base).into()]
            }
            _ if is_common || subject_records.has_key(&name) => subject_records.follow_field_chain("base", &name),
            _ => {
                let statements = facts.get_listing(RuleId::Statements);
                name = canonicalize_case(requested_name, statements.iter_keys());
                let base = statements.has_key(&name).then(|| "Stmt".into());
                [name.clone()].into_iter().chain(base).collect()
            }
        };
        let mut subject =
            Self { base_chain, declaration: common_row.map(|row| row.2), ir_positions: &[], custom_label: None, name };
        subject.ir_positions = subject.compute_ir_positions();
        subject
    }

    /// Whether `name` is in `COMMON_SUBJECTS`, so that specs can rely on it.
    pub fn is_common(name: &str) -> bool {
        COMMON_SUBJECTS.iter().any(|row| row.0.eq_ignore_ascii_case(name))
    }

    /// Creates a subject that the spec defines as a subset of `base` and the tree does not have.
    pub(crate) fn from_subset(base: Self, name: &str, label: &str) -> Self {
        let mut subject = Self {
            name: name.into(),
            base_chain: [vec![name.into()], base.base_chain].concat(),
            custom_label: Some(label.into()),
            declaration: None,
            ir_positions: &[],
        };
        subject.ir_positions = subject.compute_ir_positions();
        subject
    }

    fn compute_ir_positions(&self) -> &'static [IrPosition] {
        use IrPosition::*;
        match &*self.name {
            ANY_DECLARATION => &[Function, Parameter, Global, Local, Field],
            "Var" => &[Parameter, Global, Local],
            "NonParmVar" => &[Global, Local],
            name if name == "Loop" || LOOP_RECORDS.contains(&name) => &[Loop],
            name if self.is_function() || CALLABLE_SUBJECTS.contains(&name) => &[Function],
            _ if self.is_statement() => &[Calls],
            _ if self.is_kind_of(&["ParmVar"]) => &[Parameter],
            _ if self.is_kind_of(&["LocalVar"]) => &[Local],
            _ if self.is_kind_of(&["ImplicitParam", "ObjCIvar", "ObjCAtDefsField"]) => &[],
            _ if self.is_kind_of(&["Var"]) => &[Global],
            _ if self.is_kind_of(&["Field"]) => &[Field],
            _ => &[],
        }
    }

    pub(crate) fn has_ir_position(&self, position: IrPosition) -> bool {
        self.ir_positions.contains(&position)
    }

    pub(crate) fn has_only_ir_position(&self, position: IrPosition) -> bool {
        self.ir_positions == [position]
    }

    /// Whether the subject matches only functions, methods or blocks.
    pub(crate) fn is_function(&self) -> bool {
        self.is_kind_of(&["Function", "ObjCMethod", "Block"])
    }

    pub fn is_statement(&self) -> bool {
        self.is_kind_of(&["Stmt"])
    }

    /// The records that represent the subject in a `SubjectList`.
    pub fn list_records(&self) -> Vec<&str> {
        match &*self.name {
            ANY_DECLARATION => Vec::new(),
            "Loop" => LOOP_RECORDS.into(),
            _ => vec![&self.base_chain[0]],
        }
    }

    /// Converts `SubjectList` records to subject names: the inverse of `list_records`.
    pub fn records_to_names(mut records: Vec<String>) -> Vec<String> {
        let is_loop = |record: &String| LOOP_RECORDS.contains(&&**record);
        if let Some(first_index) = records.iter().position(is_loop)
            && records.iter().filter(|record| is_loop(record)).count() == LOOP_RECORDS.len()
        {
            records.retain(|record| !is_loop(record));
            records.insert(first_index, "Loop".into());
        }
        let to_subject_name = |record: String| {
            if record == "Type" { "TypeDecl".into() } else { record }
        };
        records.into_iter().map(to_subject_name).collect()
    }

    pub fn is_kind_of(&self, base_names: &[&str]) -> bool {
        self.base_chain.iter().any(|base| base_names.contains(&&**base))
    }

    /// Whether the subject has a type or, for a function or method, a return type.
    pub(crate) fn has_type(&self) -> bool {
        self.is_kind_of(&["Function", "ObjCMethod", "Var", "Field"])
    }

    /// Whether the subject is always written as a C declarator. A parameter of an
    /// Objective-C method is not.
    pub fn is_declarator(&self) -> bool {
        self.is_kind_of(&["Function", "Field", "GlobalVar", "LocalVar"])
    }

    pub(crate) fn check_exists(&self, key: &str, facts: TreeFacts, sink: &mut DiagnosticSink) {
        let (name, subject_records) = (&self.name, facts.get_listing(RuleId::Subjects));
        let is_known = |record: &&str| !facts.is_missing(RuleId::Subjects, record);
        if self.is_statement() || self.custom_label.is_some() || self.list_records().iter().all(is_known) {
            return;
        }
        let lowercase_name = name.to_lowercase();
        if lowercase_name.ends_with("type") || lowercase_name.contains("calling") || lowercase_name.contains("pragma") {
            return sink.reject(RejectionReason::FormIsSupported, key, UNSUPPORTED_FORM_MESSAGE, "");
        }
        let message = match subject_records.is_empty() {
            true => "this tree has no Clang, or its Attr.td defines no subjects".into(),
            false => format!("this tree has no subject `{name}`"),
        };
        let default_help = "use one such as Function, ParmVar, GlobalVar, LocalVar, Field, Record, Loop or Stmt";
        let candidates = subject_records.iter_keys().chain(facts.get_listing(RuleId::Statements).iter_keys());
        let help = suggest_similar_name(name, candidates.chain(["Loop"])).unwrap_or(default_help.into());
        sink.reject(RejectionReason::SubjectIsKnown, key, message, &help);
    }

    /// The reason why Clang cannot check for this subject or never finds an attribute on it.
    pub(crate) fn find_unsupported_reason(&self, facts: TreeFacts) -> Option<&'static str> {
        let has_prefix = |prefixes: &[&str]| prefixes.iter().any(|prefix| self.name.starts_with(prefix));
        let is_directive = |name: &String| facts.get_listing(RuleId::DirectiveSubjects).has_key(name);
        if self.declaration.is_some() {
            None
        } else if !self.is_statement() {
            let reason = "is a directive's declaration, whose class is not defined where Clang checks subjects";
            self.base_chain.iter().any(is_directive).then_some(reason)
        } else if !self.name.ends_with("Stmt") || has_prefix(&["OMP", "ObjC", "OpenACC", "SYCL", "Unresolved"]) {
            Some("is not a C or C++ statement")
        } else {
            let reason = "cannot have attributes attached to it";
            has_prefix(&["Attributed", "Captured", "Decl", "Label"]).then_some(reason)
        }
    }

    /// Whether Clang can format its "only applies to ..." diagnostic for `subjects`.
    pub(crate) fn can_format_diagnostic(subjects: &[Self], facts: TreeFacts) -> bool {
        if subjects.iter().any(|subject| subject.name == ANY_DECLARATION) {
            return true;
        }
        if facts.has_feature("DiagSpelling") {
            return Self::format_diagnostic_list(subjects, facts).is_some();
        }
        let mut names: Vec<&str> = subjects.iter().map(|subject| &*subject.name).collect();
        names.sort_unstable();
        matches!(names[..], ["Function" | "ParmVar" | "Var" | "ObjCMethod"] | ["Function", "ObjCMethod" | "Var"])
    }

    /// The subject list in Clang's "only applies to ..." diagnostic, if Attr.td defines the labels.
    pub fn format_diagnostic_list(subjects: &[Self], facts: TreeFacts) -> Option<String> {
        let labels: Option<Vec<_>> = subjects.iter().map(|subject| subject.find_labels(facts)).collect();
        match &labels?.concat()[..] {
            _ if !facts.has_feature("DiagSpelling") => None,
            [] => None,
            [label] => Some(label.clone()),
            [first, second] => Some(format!("{first} and {second}")),
            [leading @ .., last] => Some(format!("{}, and {last}", leading.join(", "))),
        }
    }

    fn find_labels(&self, facts: TreeFacts) -> Option<Vec<String>> {
        if let Some(label) = &self.custom_label {
            return Some(vec![label.clone()]);
        } else if self.is_statement() {
            let label = match self.name.trim_end_matches("Stmt").trim_start_matches("CXX") {
                "" => "statements".into(),
                "Loop" => "loops".into(),
                stem => stem.to_snake_case().replace('_', " ") + " statements",
            };
            return Some(vec![label]);
        }
        let subjects = facts.get_listing(RuleId::Subjects);
        let base_chain = subjects.follow_field_chain("base", &self.base_chain[0]);
        let mut labels_per_base = base_chain.iter().map(|base| subjects.get_field_values("label", base));
        labels_per_base.find(|base_labels| !base_labels.is_empty())
    }

    /// The `#pragma clang attribute` match rule of each declaration in `subjects`, or `None` if
    /// any has no rule.
    pub fn list_match_rules(subjects: &[Self], facts: TreeFacts) -> Option<Vec<String>> {
        let declarations = subjects.iter().filter(|subject| !subject.is_statement());
        declarations.map(|subject| subject.find_match_rule(facts)).collect()
    }

    fn find_match_rule(&self, facts: TreeFacts) -> Option<String> {
        let (name, rules) = (&self.name, facts.get_listing(RuleId::MatchRules));
        if let Some(rule) = rules.find_keys_by_field("subjects", name).first() {
            return Some(format!("SubjectMatchRule_{}", rules.get_first_field_value("name", rule)?));
        }
        let subrules = facts.get_listing(RuleId::MatchSubrules);
        let mut parents = rules.find_keys_by_field("refined", name);
        parents.extend(rules.find_keys_by_field("named", &subrules.get_field_values("record", name).concat()));
        let Some(parent) = parents.first() else {
            // `Named` expands to many rules, so copy them from an existing attribute that uses it.
            let reference_entry = facts.get_listing(RuleId::PragmaList).get_entry_text("ExternalSourceSymbol");
            let reference_entry = reference_entry.filter(|_| name == "Named")?;
            let (start, end) = (reference_entry.find("((")? + 1, reference_entry.find("))")? + 1);
            return reference_entry.get(start..end).map(String::from);
        };
        let negation = subrules.get_first_field_value("negated", name).map_or("", |_| "not_");
        let (parent, subrule) =
            (rules.get_first_field_value("name", parent)?, subrules.get_first_field_value("name", name)?);
        Some(format!("SubjectMatchRule_{parent}_{negation}{subrule}"))
    }
}
