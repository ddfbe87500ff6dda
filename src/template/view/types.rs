//! The fields of a `[[calling_convention]]` or an `[[address_space]]` that are exposed to rules.

use crate::model::{self, Targets, TreeFacts};
use crate::spec::Syntax;
use schemars::JsonSchema;
use serde::Serialize;

/// The fields that both kinds have.
#[derive(Serialize, JsonSchema)]
pub struct TypeAttribute<'a> {
    name: &'a str,
    spelling: &'a str,
    syntax: &'a [Syntax],
    keyword: Option<&'a str>,
    doc: &'a str,
    /// Whether the entry is a calling convention.
    is_convention: bool,
    /// The primary spelling, followed by the aliases.
    spellings: &'a [String],
    /// The current spellings in the tree.
    had_spellings: &'a [String],
    /// The namespaces that need a separate spelling in Attr.td.
    namespaces: Vec<&'a str>,
    /// The macro that `keyword` defines, or none: `head` and `body`.
    keyword_macro: Option<model::MacroDefinition>,
    /// The target records of Attr.td. A convention has none.
    target_records: &'a [String],
    /// The target architectures that have no record in Attr.td.
    unlisted_arches: &'a [String],
    /// The text for Clang's attribute reference, in the markup language that the tree uses.
    docs_text: String,
    /// The documentation category in Clang's attribute reference.
    docs_category: &'static str,
    /// The first sentence of `doc`.
    summary: String,
    /// `name` in kebab case, for use in file names.
    slug: String,
    /// A target triple that supports the attribute.
    triple: String,
    /// A target triple that does not support the attribute, or none.
    other_triple: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
pub struct CallingConvention<'a> {
    #[serde(flatten)]
    attribute: TypeAttribute<'a>,
    number: u32,
    /// The keyword in the IR.
    ir_keyword: String,
    /// The value of `DW_AT_calling_convention`, as a hexadecimal literal.
    dwarf_code: String,
    /// The keys of the spec's `target`.
    arches: Vec<&'a str>,
    /// One item for each of `arches`: `arch`, and the lists `arguments`, `results` and `saved`, or none for C's.
    register_lists: Vec<RegisterLists<'a>>,
    /// One item for each register in each list: `arch`, `register`, the `list` key and the dotted `key`.
    register_uses: Vec<RegisterUse<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct RegisterLists<'a> {
    arch: &'a str,
    arguments: Option<&'a [String]>,
    results: Option<&'a [String]>,
    saved: Option<&'a [String]>,
}

#[derive(Serialize, JsonSchema)]
struct RegisterUse<'a> {
    arch: &'a str,
    register: &'a str,
    list: &'static str,
    key: String,
}

#[derive(Serialize, JsonSchema)]
pub struct AddressSpace<'a> {
    #[serde(flatten)]
    attribute: TypeAttribute<'a>,
    number: u32,
    converts_to_default: bool,
    section: Option<&'a str>,
    /// The name of `section` on Mach-O, or none.
    mach_o_section: Option<String>,
}

impl<'a> TypeAttribute<'a> {
    /// `targets` are those that support the attribute.
    fn new(attribute: &'a model::Attribute, targets: &Targets, facts: TreeFacts) -> Self {
        let (triple, is_target_specific) = targets.select_triple(facts);
        Self {
            name: &attribute.name,
            spelling: attribute.get_title(),
            syntax: &attribute.syntax,
            keyword: attribute.keyword.as_deref(),
            doc: attribute.docs.markdown.as_deref().unwrap_or_default(),
            is_convention: false,
            spellings: &attribute.spellings,
            had_spellings: &attribute.existing_definition.spellings,
            namespaces: attribute.list_extra_namespaces(),
            keyword_macro: attribute.get_keyword_macro(),
            target_records: &[],
            unlisted_arches: &[],
            docs_text: attribute.docs.render_for_reference(facts),
            docs_category: "DocCatType",
            summary: attribute.docs.get_summary(),
            slug: attribute.get_slug(),
            triple,
            other_triple: is_target_specific.then(|| targets.select_other_triple(facts)),
        }
    }
}

impl<'a> CallingConvention<'a> {
    pub fn new(convention: &'a model::CallingConvention, facts: TreeFacts) -> Self {
        let arches = Vec::from_iter(convention.targets.keys().map(String::as_str));
        let targets = Targets { architectures: convention.targets.keys().cloned().collect(), records: Vec::new() };
        let (mut register_lists, mut register_uses) = (Vec::new(), Vec::new());
        for (arch, lists) in &convention.targets {
            register_lists.push(RegisterLists {
                arch,
                arguments: lists.argument_registers.as_deref(),
                results: lists.result_registers.as_deref(),
                saved: lists.callee_saved_registers.as_deref(),
            });
            for (list, registers) in lists.iter_lists() {
                register_uses.extend(registers.iter().enumerate().map(|(index, register)| RegisterUse {
                    arch,
                    register,
                    list,
                    key: format!("target.{arch}.{list}.{index}"),
                }));
            }
        }
        Self {
            attribute: TypeAttribute {
                is_convention: true,
                docs_category: "DocCatCallingConvs",
                ..TypeAttribute::new(&convention.attribute, &targets, facts)
            },
            number: convention.number,
            ir_keyword: convention.get_ir_keyword(),
            dwarf_code: format!("{:#x}", convention.get_dwarf_code()),
            arches,
            register_lists,
            register_uses,
        }
    }
}

impl<'a> AddressSpace<'a> {
    pub fn new(space: &'a model::AddressSpace, facts: TreeFacts) -> Self {
        Self {
            attribute: TypeAttribute {
                target_records: &space.targets.records,
                unlisted_arches: &space.targets.architectures,
                ..TypeAttribute::new(&space.attribute, &space.targets, facts)
            },
            number: space.number,
            converts_to_default: space.converts_to_default,
            section: space.section.as_deref(),
            mach_o_section: space.get_mach_o_section(),
        }
    }
}
