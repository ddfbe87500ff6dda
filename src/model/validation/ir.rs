//! Checks that an attribute's IR kind is compatible with its arguments, keys and subjects.

use crate::diagnostic::suggest_similar_name;
use crate::facts::RuleId;
use crate::model::attribute::Attribute;
use crate::model::attribute::argument::Type;
use crate::model::common::identifiers::{is_identifier_start, is_valid_name};
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::common::tree_facts::TreeFacts;
use crate::model::ir::{Ir, IrKind};
use crate::model::subject::IrPosition;
use crate::spec::{Inlining, On, Outlining};

impl Attribute {
    /// Checks that the IR kind supports the name, the arguments and the keys in the spec.
    pub(super) fn check_ir_kind(&self, facts: TreeFacts, sink: &mut DiagnosticSink) {
        let Ir { kind: ir_kind, name, on, .. } = &self.ir;
        let (kind, is_keyword) = (ir_kind.to_spec_kind(), ir_kind.get_bitcode_number().is_some());
        match (ir_kind, &self.args[..]) {
            // The arguments are used only by the custom code that sets the IR attribute.
            (IrKind::Enum(_), _) if *on == On::Nowhere => {}
            (_, arguments) if *ir_kind != IrKind::None && arguments.iter().any(|argument| argument.is_ast_only()) => {
                let message = "the IR cannot represent an `expr`, `type` or `optional` argument";
                let help = "use kind = \"none\", or an integer, which may be any constant expression";
                sink.reject(KindHoldsArguments, "ir.kind", message, help);
            }
            (IrKind::Enum(_) | IrKind::Existing(_), [_, ..]) => {
                let message = format!("an `{kind}` attribute cannot carry a value");
                let help =
                    "use kind = \"int\" for one `unsigned` argument, or \"string\" or \"metadata\" for other arguments";
                sink.reject(KindTakesNoArguments, "ir.kind", message, help);
            }
            (IrKind::Int(_), [argument])
                if matches!(argument.r#type, Type::Unsigned(_)) && !self.has_list_arguments() => {}
            (IrKind::Int(_), _) => {
                let message = "an `int` attribute carries exactly one `unsigned` argument";
                let help = "use kind = \"string\" or \"metadata\" for other arguments";
                sink.reject(IntTakesOneArgument, "ir.kind", message, help);
            }
            (IrKind::Enum(_) | IrKind::Existing(_) | IrKind::String | IrKind::Metadata | IrKind::Annotation, _) => {}
            (IrKind::None, _) => {
                for key in sink.filter_present_keys(&["ir.name", "ir.on", "ir.outlining", "ir.preserve"]) {
                    let message = format!("`{key}` has no effect: this attribute has no IR representation");
                    sink.reject(IrKeyWithoutIr, key, message, "set `ir.kind`, or remove this key");
                }
            }
        }
        // The default name is the spelling, which is validated separately.
        let is_valid_name = is_valid_name(name, is_identifier_start, if is_keyword { "" } else { ".$-" });
        if !is_valid_name && *ir_kind != IrKind::None && !sink.filter_present_keys(&["ir.name"]).is_empty() {
            let message = format!("`{name}` is not a valid IR name for the kind `{kind}`");
            let help = "use letters, digits and `_`; kinds other than `enum` and `int` also allow `-`, `.` and `$`";
            sink.reject(IrNameIsAWord, "ir.name", message, help);
        }
        for value in self
            .args
            .iter()
            .filter(|argument| self.forbids_comma(argument))
            .flat_map(|argument| argument.r#type.get_enum_values())
            .filter(|value| value.contains(','))
        {
            let message = format!("the kind `string` joins values with commas, but `{value}` contains a comma");
            sink.reject(KindHoldsArguments, "args", message, "use kind = \"metadata\"");
        }
        let is_unknown = matches!(ir_kind, IrKind::Existing(record) if record.is_empty() && facts.has_tree());
        if is_unknown && name.ends_with("cc") && facts.get_listing(RuleId::LexerWords).has_key(name) {
            let message = format!("`{name}` is a calling convention, which is not supported");
            sink.reject(
                FormIsSupported,
                "ir.name",
                message,
                "`code.function` can set a calling convention on the function, but not on its calls",
            );
        } else if is_unknown {
            let help = suggest_similar_name(name, facts.get_ir_kinds().iter_field_values("keyword"));
            let help = help.unwrap_or(
                "use kind = \"enum\" to add it; `llvm-attr import` creates a spec for it from a tree that has it"
                    .into(),
            );
            let message = format!("this tree has no IR attribute `{name}`");
            sink.reject(ExistingExists, "ir.name", message, &help);
        }
        if !is_keyword && !sink.filter_present_keys(&["ir.code"]).is_empty() {
            let message = format!("only the kinds `enum` and `int` have a bitcode number, but the kind is `{kind}`");
            sink.reject(CodeWithoutKeyword, "ir.code", message, "remove `ir.code`");
        }
        if *on == On::Nowhere && !is_keyword {
            let message = format!("with `on = \"nowhere\"`, the kind `{kind}` adds nothing");
            sink.reject(NothingToAdd, "ir.on", message, "use kind = \"none\", without `on`");
        }
        if !self.ir.is_preserved
            && (self.ir.inlining != Inlining::Allow || self.ir.outlining == Some(Outlining::Inherit))
        {
            let message = "`ir.preserve = false` implies `inlining = \"allow\"` and `outlining = \"drop\"`";
            sink.reject(PreserveAgrees, "ir.preserve", message, "remove `ir.preserve`, or `inlining` and `outlining`");
        }
        if self.clang {
            return;
        }
        let has_rule = self.ir.inlining != Inlining::Allow && !sink.filter_present_keys(&["ir.inlining"]).is_empty()
            || self.ir.outlining.is_some();
        if !is_keyword && (matches!(ir_kind, IrKind::None | IrKind::Annotation) || !self.args.is_empty() || !has_rule) {
            let message =
                format!("with `clang = false`, LLVM needs no edit for this `{kind}` attribute or its arguments");
            let help = "use kind = \"enum\" or \"int\"; or set `inlining` or `outlining`, and remove `args`";
            sink.reject(NothingToAdd, "clang", message, help);
        }
        if matches!(on, On::Definition | On::Call | On::Nowhere) {
            let message = format!("`on = \"{on}\"` specifies where Clang sets the attribute, but `clang` is false");
            sink.reject(OnWithoutClang, "ir.on", message, "remove `ir.on`");
        }
    }

    /// Checks that the IR kind is valid at the IR positions of the subjects.
    pub(super) fn check_ir_position(&self, sink: &mut DiagnosticSink) {
        use IrPosition::*;
        let Ir { kind: ir_kind, on, .. } = &self.ir;
        let is_on_call_or_return = matches!(on, On::Call | On::Return);
        let has_valid_position = match ir_kind {
            IrKind::Annotation => self.applies_to_any(&[Function, Parameter, Global, Local, Field]),
            IrKind::Metadata => self.applies_to_any(&[Function, Parameter, Global, Local, Loop, Calls]),
            _ => self.applies_to_any(&[Function, Parameter, Global, Calls]),
        };
        match ir_kind {
            IrKind::None => {}
            _ if !has_valid_position || self.applies_to(Loop) && *ir_kind != IrKind::Metadata => {
                let (subjects, kind) = (self.list_subject_names().join(" and "), ir_kind.to_spec_kind());
                let help = if self.applies_to_any(&[Loop, Local]) {
                    "use kind = \"metadata\""
                } else if self.applies_to(Field) {
                    "use kind = \"annotation\""
                } else if self.applies_to(Calls) {
                    "use kind = \"enum\" or \"string\""
                } else {
                    "use kind = \"none\": these subjects have no IR representation"
                };
                sink.reject(KindNeedsAPlace, "ir.kind", format!("{subjects} cannot carry the kind `{kind}`"), help);
            }
            IrKind::Enum(_) | IrKind::Int(_) | IrKind::Existing(_) if self.is_on_global() && *on != On::Nowhere => {
                let message = "LLVM's keyword attributes cannot be applied to a global variable";
                let help = "use kind = \"string\" or \"metadata\"";
                sink.reject(KeywordOnGlobal, "ir.kind", message, help);
            }
            IrKind::Metadata if self.is_on_values(*on) => {
                let message = "the kind `metadata` is for functions, variables and loops, not for parameters, return values or calls";
                sink.reject(MetadataOnValue, "ir.kind", message, "use kind = \"string\"");
            }
            IrKind::Annotation if is_on_call_or_return || self.applies_to(Calls) => {
                let message = "the kind `annotation` cannot be applied to return values or calls";
                sink.reject(MetadataOnValue, "ir.kind", message, "use kind = \"string\"");
            }
            _ => {}
        }
        if *ir_kind == IrKind::Annotation && (self.has_inlining_rule() || self.ir.outlining.is_some()) {
            let message = "LLVM's inliner and outliners cannot read an `annotation`";
            let help = "remove `outlining`, and set `inlining` to \"keep\", \"never\" or \"allow\"";
            sink.reject(RuleNeedsADefinition, "ir", message, help);
        }
        if !self.is_on_function() {
            let has_inlining = (self.applies_to(Calls) || self.has_own_parameter_mark())
                && matches!(self.ir.inlining, Inlining::Keep | Inlining::Allow);
            for key in sink
                .filter_present_keys(&["ir.inlining", "ir.on", "ir.outlining"][usize::from(has_inlining)..])
                .into_iter()
                .filter(|key| *key != "ir.on" || *on != On::Nowhere)
            {
                let help = "add `Function` to `subjects`, or remove this key";
                sink.reject(FunctionKey, key, format!("`{key}` applies only to functions"), help);
            }
        }
        let needs_definition = match self.ir.inlining {
            Inlining::Allow => false,
            Inlining::Keep => !self.clang,
            // Sema adds `noinline`.
            Inlining::Never => !self.is_spelled(),
            Inlining::Match | Inlining::Propagate => true,
        };
        if is_on_call_or_return && self.ir.outlining.is_some()
            || needs_definition && (is_on_call_or_return || *ir_kind == IrKind::None)
        {
            let message = "`inlining` and `outlining` require the attribute on the function definition in the IR, but it is not set there";
            let help = "use on = \"everywhere\" or \"definition\", with a kind other than \"none\"";
            sink.reject(RuleNeedsADefinition, "ir", message, help);
        }
    }
}
