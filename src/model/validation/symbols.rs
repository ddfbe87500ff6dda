//! Checks `list_file`, `table` and `debug_info`, which reach beyond the source and the IR.

use crate::model::attribute::Attribute;
use crate::model::attribute::argument::Type;
use crate::model::common::identifiers::is_valid_name;
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::common::reserved_words::describe_reserved_identifier;
use crate::model::subject::{IrPosition, Subject};

impl Attribute {
    pub(super) fn check_symbol_keys(&self, sink: &mut DiagnosticSink) {
        let is_symbol = |subject: &Subject| {
            (subject.has_ir_position(IrPosition::Function) || subject.has_ir_position(IrPosition::Global))
                && !subject.is_kind_of(&["ObjCMethod", "Block"])
        };
        let has_symbols = self.subjects.iter().any(is_symbol);
        let subjects_help = "add `Function` or `GlobalVar` to `subjects`";
        if self.is_listable && !has_symbols {
            sink.reject(ListFileFits, "list_file", "a list file names only functions and globals", subjects_help);
        } else if self.is_listable && self.has_argument_of_type(&Type::Type) {
            let message = "a list file cannot give a `type` argument";
            sink.reject(ListFileFits, "list_file", message, "remove `list_file`, or the argument");
        } else if self.is_listable && !self.has_gnu_spelling() && self.namespace.is_none() {
            let message = "a list file needs a GNU spelling or a `namespace`";
            sink.reject(ListFileFits, "list_file", message, "add `gnu` to `syntax`");
        }
        if self.table.is_some() && !has_symbols && !self.covers_members {
            sink.reject(TableFits, "table", "a table lists only functions and globals", subjects_help);
        }
        if let Some(table) = &self.table {
            self.check_table_names(table, sink);
        }
        let has_debug_entry = |subject: &Subject| {
            [IrPosition::Function, IrPosition::Parameter, IrPosition::Global, IrPosition::Local, IrPosition::Field]
                .into_iter()
                .any(|position| subject.has_ir_position(position))
                || subject.is_kind_of(&["Record", "Tag", "TypedefName", "Type"]) && !subject.is_kind_of(&["Enum"])
        };
        if self.has_debug_info && !self.subjects.iter().any(has_debug_entry) {
            let message = "debug info has annotations only for functions, variables, fields, classes and typedefs";
            sink.reject(DebugInfoFits, "debug_info", message, "remove `debug_info`, or add such a subject");
        }
        let users = [(self.table.is_some(), TableFits, "table"), (self.has_debug_info, DebugInfoFits, "debug_info")];
        for (_, reason, key) in users.into_iter().filter(|user| user.0) {
            if let Some(argument) = self.args.iter().find(|argument| argument.is_ast_only()) {
                let message =
                    format!("`{key}` cannot store the argument `{}`, which exists only in the AST", argument.name);
                sink.reject(reason, key, message, "use an integer, a string or an `enum` for the argument");
            }
        }
    }

    fn check_table_names(&self, table: &str, sink: &mut DiagnosticSink) {
        if !is_valid_name(table, char::is_ascii_alphabetic, "") {
            let message =
                format!("`{table}` cannot name a table: linkers find only sections named like a C identifier");
            sink.reject(TableFits, "table", message, "use letters, digits and `_`, and start with a letter");
        }
        let members = self.list_record_members();
        for (index, member) in members.iter().enumerate() {
            let duplicate = members[..index].contains(member).then_some("already a member");
            if let Some(description) = duplicate.or_else(|| describe_reserved_identifier(member)) {
                let message =
                    format!("`struct {table}_record` cannot have the member `{member}`, which is {description}");
                sink.reject(TableFits, "args", message, "choose another `name` for the argument");
            }
        }
    }
}
