//! The usage summary: an attribute's source syntax, and the C++ query for each subject.

use crate::facts::RuleId;
use crate::model::attribute::Attribute;
use crate::model::attribute::argument::Argument;
use crate::model::common::identifiers::{quote_string, remove_duplicates};
use crate::model::common::tree_facts::TreeFacts;
use crate::model::ir::IrKind;
use crate::model::subject::IrPosition;
use crate::output::format_table;
use crate::spec::On;

const POSITION_LABELS: [(IrPosition, &str); 7] = [
    (IrPosition::Function, "a function"),
    (IrPosition::Parameter, "a parameter"),
    (IrPosition::Global, "a global"),
    (IrPosition::Local, "a local"),
    (IrPosition::Field, "a field"),
    (IrPosition::Loop, "a loop"),
    (IrPosition::Calls, "a statement"),
];

impl Attribute {
    pub(crate) fn format_source_syntax(&self) -> String {
        let format_argument =
            |argument: &Argument| format!("{}{}", argument.name, if argument.is_variadic { "..." } else { "" });
        let names: Vec<String> = self.args.iter().map(format_argument).collect();
        let primary_spelling = self.list_spellings().into_iter().next();
        primary_spelling.map_or_else(String::new, |mut spelling| {
            if !names.is_empty() {
                spelling.name += &format!("({})", names.join(", "));
            }
            spelling.to_string()
        })
    }

    pub fn format_usage(&self, facts: TreeFacts) -> String {
        let mut rows = Vec::new();
        if self.is_spelled() {
            rows.push(("Write it as", self.format_source_syntax()));
        }
        rows.extend(self.pragma.iter().map(|pragma| ("Or as", pragma.format_source())));
        rows.extend(self.get_keyword_macro().map(|definition| ("Or as", definition.head)));
        rows.extend(self.flag.iter().map(|flag| ("Or compile with", format!("-f{flag}"))));
        if self.is_listable {
            rows.push(("Or list it in", "-fattribute-list=FILE".into()));
        }
        if let Some(table) = &self.table {
            rows.push(("At run time", format!("{table}_begin()  // declared by `llvm-attr header`")));
        }
        if let Some(number) = self.ir.kind.get_bitcode_number() {
            rows.push(("Bitcode number", number.value.to_string()));
        }
        if self.ir.on == On::Nowhere {
            let kind = format!("Attribute::{}; Clang does not", self.name);
            rows.push(("Your code sets", kind));
        }
        let ir_positions = POSITION_LABELS
            .into_iter()
            .filter(|(position, _)| self.marks_position(*position) || !self.clang && self.applies_to(*position));
        let ir_positions: Vec<_> = ir_positions.collect();
        let has_single_position = self.subjects.len() == 1 && ir_positions.len() == 1;
        for (position, label) in &ir_positions {
            let query = self.format_query(*position, facts);
            rows.push(("Query in a pass", if has_single_position { query } else { format!("{query}  // on {label}") }));
        }
        let ast_subjects = self.subjects.iter().filter(|subject| {
            let is_covered = subject.is_kind_of(&["Record"]) && self.covers_members && !ir_positions.is_empty();
            !is_covered && !ir_positions.iter().any(|(position, _)| subject.has_ir_position(*position))
        });
        let ast_queries = ast_subjects.map(|subject| {
            let (name, subject_name) = (&self.name, &subject.name);
            match subject.is_statement() {
                true => {
                    format!("hasSpecificAttr<{name}Attr>(St->getAttrs())  // on {subject_name} it stays in the AST")
                }
                false => format!("D->hasAttr<{name}Attr>()  // on {subject_name} it stays in the AST"),
            }
        });
        rows.extend(remove_duplicates(ast_queries).into_iter().map(|query| ("Query in the AST", query)));
        if self.covers_members {
            rows.push(("On a class", "it marks each member function".into()));
        }
        format_table(self.get_title(), &rows)
    }

    /// The C++ that queries the mark at `position`.
    fn format_query(&self, position: IrPosition, facts: TreeFacts) -> String {
        let name = quote_string(&self.ir.name);
        match (&self.ir.kind, position) {
            (IrKind::Annotation, IrPosition::Function | IrPosition::Global) => {
                format!("for {name} in @llvm.global.annotations")
            }
            (IrKind::Annotation, IrPosition::Field) => {
                format!("for {name} in calls of @llvm.ptr.annotation")
            }
            (IrKind::Annotation, _) => format!("for {name} in calls of @llvm.var.annotation"),
            (_, IrPosition::Loop) => format!("findOptionMDForLoop(L, {name})"),
            (_, IrPosition::Local) | (IrKind::Metadata, IrPosition::Parameter) => {
                format!("Alloca.getMetadata({name})")
            }
            (IrKind::Metadata, IrPosition::Global) => format!("GV.getMetadata({name})"),
            (IrKind::Metadata, _) => format!("F.getMetadata({name})"),
            _ => self.format_attribute_query(position, facts),
        }
    }

    fn format_attribute_query(&self, position: IrPosition, facts: TreeFacts) -> String {
        let format_kind = || format!("Attribute::{}", self.get_ir_record());
        let (key, getter) = match (&self.ir.kind, self.args.first()) {
            (IrKind::String, Some(first_argument)) => {
                (quote_string(&self.get_string_key(first_argument)), ".getValueAsString()")
            }
            (IrKind::String, None) => (quote_string(&self.ir.name), ""),
            (IrKind::Int(_), _) => (format_kind(), ".getValueAsInt()"),
            _ => (format_kind(), ""),
        };
        let verb = if getter.is_empty() { "has" } else { "get" };
        let has_helpers = || !facts.has_tree() || facts.has_fact(RuleId::FunctionHelpers);
        let placement = if position == IrPosition::Calls { On::Call } else { self.ir.on };
        let call_prefix = match (position, placement, getter) {
            (IrPosition::Parameter, ..) => format!("F.getAttributes().{verb}ParamAttr(ArgNo, "),
            (IrPosition::Global, ..) => format!("GV.{verb}Attribute("),
            (_, On::Everywhere | On::Definition | On::Nowhere, _) => {
                format!("F.{verb}FnAttribute(")
            }
            (_, On::Call, "") => "Call.hasFnAttr(".into(),
            (_, On::Call, _) => {
                let suffix = if has_helpers() { "AtIndex" } else { "" };
                format!("Call.getAttributes().getAttribute{suffix}(AttributeList::FunctionIndex, ")
            }
            (_, On::Return, _) if !has_helpers() => {
                format!("F.getAttributes().{verb}Attribute(AttributeList::ReturnIndex, ")
            }
            (_, On::Return, "") => "F.getAttributes().hasRetAttr(".into(),
            (_, On::Return, _) => "F.getAttributes().getRetAttrs().getAttribute(".into(),
        };
        format!("{call_prefix}{key}){getter}")
    }
}
