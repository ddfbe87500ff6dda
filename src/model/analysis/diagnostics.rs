//! The diagnostics that the checks of an attribute need.

use crate::model::attribute::Attribute;
use crate::model::attribute::argument::{Argument, Type};
use crate::model::attribute::diagnostics::{ClangDiagnostic, DiagnosticLevel};
use crate::model::common::identifiers::remove_duplicates;
use crate::model::common::tree_facts::TreeFacts;
use crate::model::entries::Model;
use crate::model::subject::IrPosition;
use crate::spec::Requirement;
use heck::ToSnakeCase;

impl Requirement {
    fn get_description(self) -> &'static str {
        match self {
            Self::NotMember => "a function that is not a member",
            Self::Prototype => "a function with a prototype",
            Self::NotVariadic => "a function that is not variadic",
            Self::NoParameters => "a function without parameters",
            Self::ReturnsVoid => "a function that returns 'void'",
            Self::ReturnsValue => "a function that returns a value",
            Self::Pointer => "a pointer type",
            Self::Integer => "an integer type",
        }
    }
}

impl Attribute {
    /// The diagnostics for `requires`, `needs` and the handler, then those defined in the spec.
    pub fn list_diagnostics(&self, model: &Model, facts: TreeFacts) -> Vec<ClangDiagnostic> {
        let create_error = |suffix: String, description: &str| ClangDiagnostic {
            name: format!("err_{}_{suffix}", self.name.to_snake_case()),
            text: format!("%0 attribute requires {description}"),
            class: DiagnosticLevel::Error,
            group: None,
        };
        let create_needs_error = |needed_name: &String| {
            let get_tree_spelling =
                || facts.get_records().get_first_field_value("spellings", needed_name).unwrap_or(needed_name.clone());
            let title =
                model.find_attribute(needed_name).map_or_else(get_tree_spelling, |peer| peer.get_title().into());
            create_error(format!("needs_{}", needed_name.to_snake_case()), &format!("the '{title}' attribute"))
        };
        let needs_comma_check = |argument: &Argument| argument.r#type == Type::String && self.forbids_comma(argument);
        let ir_checks = [
            (
                self.is_spelled() && self.marks_position(IrPosition::Field),
                "whole_field",
                "a plain field that is no bit-field",
            ),
            (self.args.iter().any(needs_comma_check), "no_comma", "strings without a comma"),
            (self.marks_position(IrPosition::Loop), "plain_loop", "a loop that no OpenMP directive rewrites"),
            (self.has_argument_of_type(&Type::Function), "function", "the name of one function"),
        ];
        let pointer_requirement = (self.is_spelled() && self.needs_pointer()).then_some(&Requirement::Pointer);
        let requirements = remove_duplicates(self.requires.iter().chain(pointer_requirement));
        (requirements
            .into_iter()
            .map(|requirement| create_error(requirement.to_string(), requirement.get_description())))
        .chain(self.get_needed_attributes().iter().map(create_needs_error))
        .chain(ir_checks.into_iter().filter(|check| check.0).map(|check| create_error(check.1.into(), check.2)))
        .chain(self.diagnostics.iter().cloned())
        .collect()
    }
}
