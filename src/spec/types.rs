//! The keys of the attributes that are part of a type: `[[calling_convention]]` and `[[address_space]]`.

use super::Syntax;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A calling convention, in Clang, in the IR and in the back ends.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CallingConvention {
    /// The convention's name in source code. The IR keyword is this name followed by `cc`.
    pub spelling: String,
    /// The name of the TableGen record and of the enumerators. Default: the spelling in UpperCamelCase.
    pub name: Option<String>,
    /// Additional spellings.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// The accepted syntaxes. Default: `["clang"]`.
    pub syntax: Option<Vec<Syntax>>,
    /// A predefined macro, such as `"__vmcall"`, that expands to the attribute.
    pub keyword: Option<String>,
    /// The `CallingConv::ID`, from 1 to 255. Default: a private number that depends only on the spelling.
    pub number: Option<u32>,
    /// The text for the attribute reference and the language reference, in Markdown.
    pub doc: String,
    /// The registers for each architecture, such as `x86_64` or `aarch64`.
    #[serde(default)]
    pub target: BTreeMap<String, RegisterLists>,
}

/// A list that is omitted is that of the target's C convention.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RegisterLists {
    /// The registers for integer and pointer arguments, in order. Further arguments go on the stack.
    pub argument_registers: Option<Vec<String>>,
    /// The registers for integer and pointer results, in order. A larger result is returned in memory.
    pub result_registers: Option<Vec<String>>,
    /// Every register that a call preserves.
    pub callee_saved_registers: Option<Vec<String>>,
}

/// A type qualifier that places an object in an address space of the IR.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddressSpace {
    /// The qualifier's name in `__attribute__(())`.
    pub spelling: String,
    /// The name of the TableGen record. Default: the spelling in UpperCamelCase.
    pub name: Option<String>,
    /// A predefined macro, such as `"__untrusted"`, that expands to the attribute.
    pub keyword: Option<String>,
    /// The targets that support the address space, such as `["RISCV"]`. Default: all.
    #[serde(default)]
    pub targets: Vec<String>,
    /// The `N` of the IR's `addrspace(N)`.
    pub number: u32,
    /// Whether a pointer into the address space converts to a plain pointer without a cast.
    #[serde(default)]
    pub converts_to_default: bool,
    /// The section for the globals in the address space that name no section.
    pub section: Option<String>,
    /// The text for the attribute reference, in Markdown.
    pub doc: String,
}

impl RegisterLists {
    /// Yields each list that is given, with its key.
    pub fn iter_lists(&self) -> impl Iterator<Item = (&'static str, &[String])> {
        let lists = [
            ("argument_registers", &self.argument_registers),
            ("result_registers", &self.result_registers),
            ("callee_saved_registers", &self.callee_saved_registers),
        ];
        lists.into_iter().filter_map(|(key, registers)| Some((key, registers.as_deref()?)))
    }
}

impl CallingConvention {
    /// The keys that the convention shares with an attribute.
    pub fn to_attribute(&self) -> super::Attribute {
        let attribute = create_attribute(&self.spelling, &self.name, &self.keyword, &self.doc);
        super::Attribute { aliases: self.aliases.clone(), syntax: self.syntax.clone(), ..attribute }
    }
}

impl AddressSpace {
    /// The keys that the address space shares with an attribute, except `targets`: a type
    /// attribute cannot share its spelling with an attribute of another target.
    pub fn to_attribute(&self) -> super::Attribute {
        create_attribute(&self.spelling, &self.name, &self.keyword, &self.doc)
    }
}

fn create_attribute(spelling: &str, name: &Option<String>, keyword: &Option<String>, doc: &str) -> super::Attribute {
    super::Attribute {
        clang: true,
        spelling: Some(spelling.into()),
        name: name.clone(),
        keyword: keyword.clone(),
        doc: Some(doc.into()),
        ir: super::Ir { kind: Some(super::Kind::None), ..super::Ir::default() },
        ..super::Attribute::default()
    }
}
