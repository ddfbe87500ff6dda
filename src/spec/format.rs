//! The keys of a spec. Editors show these doc comments through the JSON Schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

/// New attributes for Clang and LLVM, amendments to existing attributes, compiler options, calling conventions,
/// address spaces, and passes that read them.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "llvm-attr spec")]
pub struct SpecFile {
    #[serde(default)]
    pub attribute: Vec<Attribute>,
    #[serde(default)]
    pub amend: Vec<Amend>,
    #[serde(default)]
    pub option: Vec<super::CompilerOption>,
    #[serde(default)]
    pub calling_convention: Vec<super::CallingConvention>,
    #[serde(default)]
    pub address_space: Vec<super::AddressSpace>,
    #[serde(default)]
    pub pass: Vec<Pass>,
}

/// A new attribute.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Attribute {
    /// The attribute's name in source code. If omitted, the attribute is implicit:
    /// only compiler code creates it.
    pub spelling: Option<String>,
    /// The name of the TableGen record. Default: the spelling in UpperCamelCase.
    pub name: Option<String>,
    /// Additional spellings.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// The accepted syntaxes. Default: `["clang"]`. May be empty if `namespace` or `forms` is set.
    pub syntax: Option<Vec<Syntax>>,
    /// Adds `[[NAMESPACE::spelling]]`.
    pub namespace: Option<String>,
    /// Additional complete spellings: `"__declspec(x)"`, `"[[x]]"`, `"[[acme::x]] in C++"`.
    #[serde(default)]
    pub forms: Vec<String>,
    /// `"acme pipeline"` adds `#pragma acme pipeline`, with the arguments as `(1, fast)` or as
    /// `Name=1 Mode=fast`.
    pub pragma: Option<String>,
    /// What the pragma applies to.
    #[serde(default)]
    pub pragma_scope: PragmaScope,
    /// A predefined macro, such as `"__isr"`, that expands to the attribute.
    pub keyword: Option<String>,
    /// The declarations or statements that the attribute applies to. Default: `["Function"]`.
    /// `[]` means any declaration.
    pub subjects: Option<Vec<String>>,
    /// Definitions of `subjects` that a tree may not define.
    #[serde(default)]
    pub subset: Vec<Subset>,
    /// The severity of the diagnostic for a declaration that is not in `subjects`.
    #[serde(default)]
    pub wrong_subject: Severity,
    /// The targets that support the attribute, such as `["RISCV"]`. Default: all.
    #[serde(default)]
    pub targets: Vec<String>,
    /// The languages that support the attribute, such as `["CPlusPlus"]`, or the `name` of an
    /// `[[option]]` that must be on. Default: all.
    #[serde(default)]
    pub languages: Vec<String>,
    /// The attribute's arguments, in order.
    #[serde(default)]
    pub args: Vec<Argument>,
    /// Allows multiple occurrences with different arguments, and keeps all of them.
    #[serde(default)]
    pub repeatable: bool,
    /// On a class, also applies the attribute to the member functions.
    #[serde(default)]
    pub covers_members: bool,
    /// `"x"` adds the options `-fx` and `-fno-x`. `-fx` applies the attribute to every function
    /// defined in the translation unit.
    pub flag: Option<String>,
    /// Lets a list file apply the attribute to functions and globals, by name or by path.
    #[serde(default)]
    pub list_file: bool,
    /// The name of a section that gets one record for each marked function or global definition.
    pub table: Option<String>,
    /// With `-g`, describes each use as a `DW_TAG_LLVM_annotation`.
    #[serde(default)]
    pub debug_info: bool,
    /// Names of attributes that are mutually exclusive with this one.
    #[serde(default)]
    pub excludes: Vec<String>,
    /// Names of attributes without arguments that are added implicitly with this one.
    #[serde(default)]
    pub implies: Vec<String>,
    /// Constraints on the declaration. Each has a separate diagnostic.
    #[serde(default)]
    pub requires: Vec<Requirement>,
    /// Names of attributes that must be present on the same declaration.
    #[serde(default)]
    pub needs: Vec<String>,
    /// IR attributes that code generation must not add, such as `["optnone"]`.
    #[serde(default)]
    pub suppresses: Vec<String>,
    /// Whether to always generate a Sema handler function.
    #[serde(default)]
    pub handler: Handler,
    /// The attribute's documentation, in Markdown.
    pub doc: Option<String>,
    /// Documentation copied verbatim into reST files. Default: `doc`, converted to reST.
    pub doc_rst: Option<String>,
    /// The heading in the attribute reference. Default: the spelling.
    pub heading: Option<String>,
    /// `false` adds the attribute to LLVM only, not to Clang.
    #[serde(default = "default_true")]
    pub clang: bool,
    /// The attribute was originally hand-written. A tree is not modified if it already contains
    /// an implementation that llvm-attr did not generate.
    #[serde(default)]
    pub imported: bool,
    /// How the attribute is represented in LLVM IR.
    #[serde(default)]
    pub ir: Ir,
    /// Custom C++ code.
    #[serde(default)]
    pub code: OwnCode,
    /// Diagnostics that the custom C++ code can emit.
    #[serde(default)]
    pub diagnostic: Vec<Diagnostic>,
}

fn default_true() -> bool {
    true
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    /// `__attribute__((x))` and `[[clang::x]]`.
    Clang,
    /// `__attribute__((x))` only.
    Gnu,
    /// `__attribute__((x))` and `[[gnu::x]]`.
    Gcc,
    /// `__declspec(x)`.
    Declspec,
    /// Unsupported. Parsed only so that validation can report a specific error.
    #[schemars(skip)]
    #[serde(alias = "pragma")]
    Keyword,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PragmaScope {
    /// The declaration or statement after the pragma.
    #[default]
    Next,
    /// The innermost loop or function around the pragma that is a subject.
    Enclosing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    #[default]
    Error,
    Warning,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Handler {
    /// Uses the shortest handler form that the tree supports.
    #[default]
    Auto,
    /// Generates a separate handler function, which you can edit in the tree.
    Explicit,
}

/// A constraint on the declaration. Constraints are checked in the order listed here.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema, Display, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Requirement {
    /// The function is not a C++ or Objective-C method.
    NotMember,
    /// The function has a prototype.
    Prototype,
    /// The function is not variadic.
    NotVariadic,
    NoParameters,
    ReturnsVoid,
    ReturnsValue,
    /// The variable, parameter, field or return value is a pointer.
    Pointer,
    /// The variable, parameter, field or return value is an integer.
    Integer,
}

/// A subject that matches a subset of one declaration class.
/// If the tree already defines `name`, that definition is used.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Subset {
    pub name: String,
    /// The declaration class, such as `Var`. `Decl` matches any declaration.
    pub base: String,
    /// A C++ condition on `S`, a pointer to a declaration of class `base`.
    pub condition: String,
    /// The description used in diagnostics, such as `"constant variables"`.
    pub label: String,
}

/// Custom C++ code. Each value is inserted verbatim.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OwnCode {
    /// Runs in Sema with `S`, `D` (`St` for a statement), `Loc` and each argument in scope.
    /// `return false` rejects the attribute.
    pub check: Option<String>,
    /// Runs in CodeGen for each marked function definition, with `CGM`, `D`, `A` and `F` in scope.
    pub function: Option<String>,
    /// Runs in CodeGen for each marked global variable, with `CGM`, `D`, `A` and `GV` in scope.
    pub global: Option<String>,
    /// Additional members of the attribute's C++ class.
    pub members: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Diagnostic {
    /// The diagnostic ID. Must start with `err_`, `warn_` or `note_`.
    pub name: String,
    /// The message in Clang's diagnostic format, with `%0` for the first argument.
    pub text: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Argument {
    /// The argument's name in UpperCamelCase. It determines the getter name, as in `getName()`.
    pub name: String,
    pub r#type: ArgumentType,
    /// The values that an `enum` accepts.
    #[serde(default)]
    pub values: Vec<String>,
    /// Whether `enum` values are string literals. Implied if any value is not an identifier.
    pub quoted: Option<bool>,
    /// Makes the argument variadic. Allowed only on the last argument.
    #[serde(default)]
    pub many: bool,
    /// The minimum value of an integer.
    pub min: Option<i64>,
    /// The maximum value of an integer.
    pub max: Option<i64>,
    /// The default value. Setting it makes the argument optional.
    pub default: Option<Literal>,
    /// Allows an `expr`, `type` or `identifier` argument to be omitted. It is then null.
    #[serde(default)]
    pub optional: bool,
    /// `false` stores an integer as a number, which cannot depend on a template parameter.
    #[serde(default = "default_true")]
    pub dependent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema, Display, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ArgumentType {
    String,
    Identifier,
    Int,
    Unsigned,
    Bool,
    Enum,
    /// The name of a function. The function is marked as used.
    Function,
    /// A 1-based parameter index.
    Param,
    /// Any expression. Stored in the AST only.
    Expr,
    /// A type. Stored in the AST only.
    Type,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string, an integer, true or false")]
pub enum Literal {
    Bool(bool),
    Integer(i64),
    Text(String),
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ir {
    /// The IR representation. The default depends on the arguments and subjects.
    pub kind: Option<Kind>,
    /// The IR keyword, string key or metadata name. Default: the spelling.
    pub name: Option<String>,
    /// The bitcode number of an `enum` or `int` kind. Default: `"private"`.
    pub code: Option<Code>,
    /// The IR positions at which a function's attribute is set.
    #[serde(default)]
    pub on: On,
    /// How the inliner treats a function that has the attribute.
    /// Default: `"keep"`, or `"allow"` for the kinds `existing` and `none`.
    pub inlining: Option<Inlining>,
    /// Whether code outlined from the function inherits the attribute.
    pub outlining: Option<Outlining>,
    /// `false` generates only the lowering, so the optimizer may lose the mark. Default: `true`.
    pub preserve: Option<bool>,
    /// The text for LLVM's LangRef, in Markdown. Default: the first paragraph of `doc`.
    pub doc: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    /// A keyword: `name`.
    Enum,
    /// A keyword with one `unsigned` argument: `name(42)`.
    Int,
    /// `"name"` or `"name"="VALUE"`.
    String,
    /// `!name !{ARG, ...}`.
    Metadata,
    /// The IR that Clang emits for `annotate("name", ARG, ...)`.
    Annotation,
    /// An enum attribute that the tree already has.
    Existing,
    /// No IR representation: the attribute exists only in the AST.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(untagged, expecting = "expected \"private\", \"next\" or a positive integer")]
pub enum Code {
    Pinned(std::num::NonZeroU32),
    Chosen(Choice),
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Choice {
    /// Derived from the IR name: identical in every tree, and far above the upstream numbers.
    Private,
    /// The next free number, for a patch that goes upstream.
    Next,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum On {
    /// Definitions, declarations and direct calls.
    #[default]
    Everywhere,
    Definition,
    Call,
    /// The return value.
    Return,
    /// Adds the keyword to LLVM, but only custom code sets it.
    Nowhere,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Inlining {
    /// The function is never inlined into a caller that lacks the same attribute.
    Keep,
    /// Inlining is unrestricted. Inlined code loses the attribute.
    #[default]
    Allow,
    Never,
    /// The function is inlined only if the attribute matches on caller and callee.
    Match,
    /// Inlining copies the attribute to the caller.
    Propagate,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outlining {
    Inherit,
    Drop,
}

/// A change to an attribute that the tree already has.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Amend {
    /// The attribute's TableGen record name, or any of its spellings.
    pub name: String,
    /// The attribute's documentation, in Markdown.
    pub doc: Option<String>,
    /// Documentation copied verbatim into reST files. Default: `doc`, converted to reST.
    pub doc_rst: Option<String>,
    /// The heading in the attribute reference.
    pub heading: Option<String>,
    /// The name of the documentation record. Default: the existing record, or else `NameDocs`.
    pub doc_name: Option<String>,
    /// Names of attributes that are mutually exclusive with this one.
    #[serde(default)]
    pub excludes: Vec<String>,
    /// Additional targets that support the attribute.
    #[serde(default)]
    pub targets: Vec<String>,
    /// Additional spellings.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// Additional syntaxes.
    #[serde(default)]
    pub syntax: Vec<Syntax>,
    /// Additional declarations that the attribute applies to.
    #[serde(default)]
    pub subjects: Vec<String>,
}

/// An LLVM pass that reads the attributes.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pass {
    /// The pass name in kebab case, as used by `opt -passes=` or `llc -run-pass=`, and `-Rpass=`.
    pub name: String,
    /// Names of the attributes to generate accessors for.
    /// Default: all attributes in the specs that have an IR representation.
    pub reads: Option<Vec<String>>,
    /// The pipeline stage at which the pass runs.
    #[serde(default)]
    pub stage: Stage,
    /// The path of the pass's C++ source file, or a list of paths, relative to the spec.
    /// Default: a skeleton that reports each occurrence of the attributes.
    pub source: Option<SourcePaths>,
    /// Compiler flags for the pass's sources. Include directories are relative to the spec.
    #[serde(default)]
    pub compile_options: Vec<String>,
    /// Linker flags for the pass, such as `-lz`.
    #[serde(default)]
    pub link_options: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(untagged, expecting = "expected a path, or a list of paths")]
pub enum SourcePaths {
    One(String),
    Many(Vec<String>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema, Display, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    /// On the IR, before it is optimized.
    #[default]
    Start,
    /// On the optimized IR.
    End,
    /// On machine code, before it is emitted.
    Machine,
    /// Once on the whole program, under full LTO.
    Link,
}
