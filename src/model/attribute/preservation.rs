//! Selects the subproject that preserves a function's mark: LLVM if it is edited anyway, and
//! otherwise Clang, so that users can link with an unmodified LLVM.

use crate::model::attribute::Attribute;
use crate::model::attribute::argument::Type;
use crate::model::ir::IrKind;
use crate::spec::{Inlining, On, Outlining};

/// The subproject that is edited to disable an optimization on marked code.
#[derive(Clone, Copy, PartialEq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EnforcedBy {
    Clang,
    Llvm,
}

impl Attribute {
    /// Whether a marked function must not be inlined into an unmarked caller.
    pub fn restricts_inlining(&self) -> bool {
        match self.ir.inlining {
            Inlining::Keep | Inlining::Never | Inlining::Match => true,
            Inlining::Allow | Inlining::Propagate => false,
        }
    }

    /// Whether LLVM's inliner needs a rule. Clang's `noinline` is sufficient for `keep` and
    /// `never`, unless IR from another producer can have the mark.
    pub fn has_inlining_rule(&self) -> bool {
        let is_keyword = self.ir.kind.get_bitcode_number().is_some();
        match self.ir.inlining {
            Inlining::Allow => false,
            Inlining::Keep => !self.clang || is_keyword && self.marks_definitions(),
            Inlining::Never => is_keyword || !self.is_spelled(),
            Inlining::Match | Inlining::Propagate => true,
        }
    }

    /// Whether the inlining rule needs a custom function. LLVM's rule templates only compare a
    /// string with "true" and set no value.
    pub fn has_inlining_function(&self) -> bool {
        let has_template = matches!(
            (&self.ir.kind, self.ir.inlining),
            (IrKind::Enum(_), Inlining::Match | Inlining::Propagate) | (IrKind::Int(_), Inlining::Match)
        );
        self.has_inlining_rule() && !has_template
    }

    /// Whether the mark is emitted on function definitions.
    pub fn marks_definitions(&self) -> bool {
        self.is_on_function()
            && self.ir.kind != IrKind::None
            && matches!(self.ir.on, On::Everywhere | On::Definition | On::Nowhere)
    }

    /// Whether the mark is emitted on direct calls of a function.
    pub fn marks_calls(&self) -> bool {
        self.is_lowered()
            && self.is_on_function()
            && !matches!(self.ir.kind, IrKind::Metadata | IrKind::Annotation)
            && self.ir.on != On::Definition
    }

    /// Whether marked calls must not be inlined.
    pub fn preserves_calls(&self) -> bool {
        self.marks_calls() && matches!(self.ir.inlining, Inlining::Keep | Inlining::Never)
    }

    /// The subproject that prevents inlining of a marked definition, including forced inlining.
    pub fn get_inlining_enforcer(&self) -> Option<EnforcedBy> {
        let enforcer = match self.has_inlining_rule() && self.marks_definitions() {
            true => EnforcedBy::Llvm,
            false => EnforcedBy::Clang,
        };
        let applies_to_definition = self.is_on_function() && self.ir.on != On::Call;
        (applies_to_definition && self.restricts_inlining()).then_some(enforcer)
    }

    /// Whether each marked parameter must stay an argument of its function.
    pub fn preserves_parameters(&self) -> bool {
        self.ir.is_preserved && self.has_own_parameter_mark()
    }

    /// Whether a marked function must keep its signature, because the mark has a parameter index.
    pub fn preserves_signature(&self) -> bool {
        self.ir.is_preserved && self.is_lowered() && self.has_argument_of_type(&Type::Param)
    }

    /// Whether a call that the optimizer makes direct counts as marked if its callee is.
    pub fn marks_calls_by_callee(&self) -> bool {
        self.marks_calls() && self.ir.kind.is_own_attribute()
    }

    /// Whether Clang must process the attribute after it has emitted the whole translation unit.
    pub fn needs_module_finalization(&self) -> bool {
        let has_generated_mark = self.is_lowered() && !matches!(self.ir.kind, IrKind::Existing(_) | IrKind::Annotation);
        let marks_symbols = has_generated_mark && (self.is_on_function() || self.is_on_global());
        let enforcers = [self.get_inlining_enforcer(), self.get_outlining_enforcer()];
        self.clang && self.ir.is_preserved && (marks_symbols || enforcers.contains(&Some(EnforcedBy::Clang)))
    }

    /// The subproject that prevents the outliners from moving marked code to an unmarked function.
    pub fn get_outlining_enforcer(&self) -> Option<EnforcedBy> {
        match (&self.ir.kind, self.ir.outlining) {
            _ if !self.marks_definitions() || !self.ir.is_preserved => None,
            (IrKind::Existing(_) | IrKind::None, _) | (_, Some(Outlining::Drop)) => None,
            (IrKind::Annotation, _) => Some(EnforcedBy::Clang),
            (IrKind::String | IrKind::Metadata, None) if !self.has_inlining_rule() => Some(EnforcedBy::Clang),
            (IrKind::Enum(_) | IrKind::Int(_) | IrKind::String | IrKind::Metadata, _) => Some(EnforcedBy::Llvm),
        }
    }
}
