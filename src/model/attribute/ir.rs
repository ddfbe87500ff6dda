//! Derives the IR kind of an attribute, and the positions at which Clang emits it.

use crate::model::attribute::argument::Type;
use crate::model::attribute::{Attribute, existing, lower};
use crate::model::common::tree_facts::TreeFacts;
use crate::model::ir::bitcode::BitcodeNumber;
use crate::model::ir::{Ir, IrKind, bitcode};
use crate::model::subject::IrPosition;
use crate::spec;
use crate::spec::{Choice, Code, Inlining, Kind, On, Specs};
use heck::ToSnakeCase;

/// A keyword that the specs add only to LLVM, and that another entry may set as `existing`.
pub(crate) struct PeerKeyword {
    name: String,
    record: String,
}

impl PeerKeyword {
    pub fn collect_from_specs(specs: &Specs) -> Vec<Self> {
        let attributes = specs.iter_attributes();
        let llvm_only_enums =
            attributes.filter(|attribute| !attribute.clang && matches!(attribute.ir.kind, None | Some(Kind::Enum)));
        let to_keyword = |spec: &spec::Attribute| {
            let record = lower::derive_record_name(spec);
            let name = spec.ir.name.clone().or(spec.spelling.clone());
            Self { name: name.unwrap_or_else(|| record.to_snake_case()), record }
        };
        llvm_only_enums.map(to_keyword).collect()
    }
}

impl Ir {
    /// Every field of `attribute` except `ir` must already be lowered.
    pub(crate) fn from_spec(
        spec: &spec::Ir,
        attribute: &Attribute,
        keywords: &[PeerKeyword],
        facts: TreeFacts,
    ) -> Self {
        let name = (spec.name.clone().or(attribute.spellings.first().cloned()))
            .unwrap_or_else(|| attribute.name.to_snake_case());
        let lower_number = || {
            let enumerator = bitcode::find_enumerator_name(&attribute.name, facts);
            let code = spec.code.unwrap_or(Code::Chosen(Choice::Private));
            BitcodeNumber::from_spec(enumerator, &name, code, facts)
        };
        let kind = match spec.kind.unwrap_or_else(|| infer_default_kind(attribute, spec.on)) {
            Kind::Enum => IrKind::Enum(lower_number()),
            Kind::Int => IrKind::Int(lower_number()),
            Kind::String => IrKind::String,
            Kind::Metadata => IrKind::Metadata,
            Kind::Annotation => IrKind::Annotation,
            Kind::Existing => {
                let matching_keywords = keywords.iter().filter(|keyword| keyword.name == name);
                let mut records = (matching_keywords.map(|keyword| keyword.record.clone()))
                    .chain(facts.get_ir_kinds().find_keys_by_field("keyword", &name));
                IrKind::Existing(records.next().unwrap_or_default())
            }
            Kind::None => IrKind::None,
        };
        let placement = match (&kind, spec.on) {
            (IrKind::Existing(_), On::Everywhere) if existing::is_definition_only(&name) => On::Definition,
            (IrKind::Annotation, On::Everywhere) => On::Definition,
            (_, placement) => placement,
        };
        let is_preserved = spec.preserve.unwrap_or(true);
        let inlining = spec.inlining.unwrap_or_else(|| match is_preserved {
            true => infer_default_inlining(attribute, &kind, placement),
            false => Inlining::Allow,
        });
        Self {
            kind,
            name,
            on: placement,
            inlining,
            outlining: spec.outlining,
            is_preserved,
            resolved_spec: spec::Ir { on: placement, inlining: Some(inlining), ..spec.clone() },
        }
    }
}

fn infer_default_kind(attribute: &Attribute, placement: On) -> Kind {
    use IrPosition::*;
    let is_ast_only = attribute.clang && attribute.spellings.is_empty()
        || attribute.args.iter().any(|argument| argument.is_ast_only())
        || !attribute.applies_to_any(&[Function, Parameter, Global, Local, Loop, Calls]);
    let prefers_metadata = attribute.has_list_arguments() || attribute.has_argument_of_type(&Type::Function);
    if placement == On::Nowhere {
        Kind::Enum
    } else if is_ast_only {
        Kind::None
    } else if attribute.applies_to(Loop)
        || !attribute.applies_to_any(&[Function, Parameter, Global, Calls])
        || prefers_metadata && !attribute.is_on_values(placement)
    {
        Kind::Metadata
    } else if !attribute.args.is_empty() || attribute.is_on_global() {
        Kind::String
    } else {
        Kind::Enum
    }
}

fn infer_default_inlining(attribute: &Attribute, kind: &IrKind, placement: On) -> Inlining {
    let mut related_attributes = attribute.get_implied_attributes().iter().chain(attribute.get_needed_attributes());
    let marks_arguments = attribute.clang && attribute.is_on_parameter() && kind.is_own_attribute();
    let can_be_preserved = (attribute.is_on_function() || attribute.applies_to(IrPosition::Calls) || marks_arguments)
        && (attribute.clang || placement != On::Return)
        && !related_attributes.any(|name| name == "AlwaysInline");
    match kind {
        IrKind::Existing(_) | IrKind::None => Inlining::Allow,
        _ if can_be_preserved => Inlining::Keep,
        _ => Inlining::Allow,
    }
}

impl Attribute {
    /// Whether the attribute applies to an IR value that accepts attributes but not metadata.
    pub(crate) fn is_on_values(&self, placement: On) -> bool {
        self.subjects.iter().any(|subject| subject.has_only_ir_position(IrPosition::Parameter))
            || self.applies_to(IrPosition::Calls)
            || matches!(placement, On::Call | On::Return)
    }

    /// Whether Clang emits the attribute in the IR.
    pub fn is_lowered(&self) -> bool {
        self.clang && self.ir.kind != IrKind::None && self.ir.on != On::Nowhere
    }

    /// Whether Clang emits the mark at `position`.
    pub fn marks_position(&self, position: IrPosition) -> bool {
        let is_representable = position != IrPosition::Field || self.ir.kind == IrKind::Annotation;
        self.is_lowered() && is_representable && self.applies_to(position)
    }

    /// Whether CodeGen builds a metadata node of its arguments for a declaration.
    pub fn has_metadata(&self) -> bool {
        let marks_symbols = self.marks_position(IrPosition::Function) || self.marks_position(IrPosition::Global);
        let marks_locals = self.marks_position(IrPosition::Local) && self.ir.kind != IrKind::Annotation;
        !self.args.is_empty() && (marks_symbols && self.ir.kind == IrKind::Metadata || marks_locals)
    }

    /// Whether a parameter's mark is an attribute of the IR argument, not a mark on its local copy.
    pub fn marks_arguments(&self) -> bool {
        self.is_on_parameter() && !matches!(self.ir.kind, IrKind::Metadata | IrKind::Annotation | IrKind::None)
    }
}
