//! The IR representation of an attribute.

pub mod bitcode;

use crate::model::common::identifiers::quote_string;
use crate::model::ir::bitcode::BitcodeNumber;
use crate::spec::{self, Inlining, Kind, On, Outlining};

#[derive(Clone, Default)]
pub struct Ir {
    pub kind: IrKind,
    /// The keyword, string key or metadata name.
    pub name: String,
    pub on: On,
    pub inlining: Inlining,
    /// `None` uses the tree's default behavior.
    pub outlining: Option<Outlining>,
    /// Whether code beyond the lowering protects the mark from the optimizer.
    pub is_preserved: bool,
    /// The spec's `ir` table, with `on` and `inlining` resolved to their effective values.
    pub resolved_spec: spec::Ir,
}

#[derive(Clone, Default, PartialEq)]
pub enum IrKind {
    Enum(BitcodeNumber),
    Int(BitcodeNumber),
    String,
    Metadata,
    Annotation,
    /// The record name of an enum attribute that the tree or another entry defines.
    Existing(String),
    #[default]
    None,
}

impl IrKind {
    pub fn to_spec_kind(&self) -> Kind {
        match self {
            Self::Enum(_) => Kind::Enum,
            Self::Int(_) => Kind::Int,
            Self::String => Kind::String,
            Self::Metadata => Kind::Metadata,
            Self::Annotation => Kind::Annotation,
            Self::Existing(_) => Kind::Existing,
            Self::None => Kind::None,
        }
    }

    /// Whether the kind is an IR attribute, and not one that LLVM already has.
    pub fn is_own_attribute(&self) -> bool {
        matches!(self, Self::Enum(_) | Self::Int(_) | Self::String)
    }

    /// The bitcode number, if this kind adds a keyword to LLVM.
    pub fn get_bitcode_number(&self) -> Option<&BitcodeNumber> {
        match self {
            Self::Enum(number) | Self::Int(number) => Some(number),
            Self::String | Self::Metadata | Self::Annotation | Self::Existing(_) | Self::None => None,
        }
    }

    pub(crate) fn get_bitcode_number_mut(&mut self) -> Option<&mut BitcodeNumber> {
        match self {
            Self::Enum(number) | Self::Int(number) => Some(number),
            Self::String | Self::Metadata | Self::Annotation | Self::Existing(_) | Self::None => None,
        }
    }
}

impl Ir {
    /// The attribute's notation in the language reference.
    pub fn format_notation(&self) -> String {
        match self.kind {
            IrKind::Int(_) => format!("{}(<n>)", self.name),
            IrKind::String | IrKind::Annotation => quote_string(&self.name),
            IrKind::Metadata => format!("!{}", self.name),
            IrKind::Enum(_) | IrKind::Existing(_) | IrKind::None => self.name.clone(),
        }
    }
}

impl spec::Ir {
    /// Whether `kind` is set explicitly to a kind that adds a keyword to LLVM.
    pub fn has_keyword_kind(&self) -> bool {
        matches!(self.kind, Some(Kind::Enum | Kind::Int))
    }
}
