//! Checks `[attribute.code]` and `requires`.

use crate::model::attribute::Attribute;
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::subject::Subject;
use crate::spec::{On, Requirement};
use crate::text::Language;

impl Attribute {
    pub(super) fn check_user_code(&self, sink: &mut DiagnosticSink) {
        for (key, text) in self.user_code.iter_blocks() {
            // Unbalanced code hides the end of the function from the compiler and from later runs.
            if !Language::Cpp.is_balanced(text) {
                let message = format!("`{key}` has an unbalanced bracket, comment or `#if`");
                sink.reject(CodeIsBalanced, key, message, "use complete statements or member declarations");
            }
        }
        if (self.user_code.members.as_ref()).is_some_and(|text| text.contains("}]")) {
            let message = "`}]` would end the code block that holds `code.members` in Attr.td";
            sink.reject(CodeIsBalanced, "code.members", message, "insert a space between `}` and `]`");
        }
        let required_subjects =
            [("code.function", self.is_on_function(), "Function"), ("code.global", self.is_on_global(), "GlobalVar")];
        for (key, has_subject, subject) in required_subjects {
            if !has_subject && !sink.filter_present_keys(&[key]).is_empty() {
                let help = format!("add `{subject}` to `subjects`, or remove `{key}`");
                sink.reject(CodeHasASubject, key, format!("`{key}` would never run"), &help);
            }
        }
    }

    pub(super) fn check_requirements(&self, sink: &mut DiagnosticSink) {
        let Some(first_requirement) = self.requires.first() else {
            return;
        };
        let help = "use other `subjects`, or test it in `code.check`";
        for subject in self.subjects.iter().filter(|subject| !subject.has_type()) {
            let message = format!(
                "`requires` is for functions, methods, variables and fields, but `{}` also matches other nodes",
                subject.name
            );
            sink.reject(RequirementHasASubject, "requires", message, help);
        }
        let has_functions = self.subjects.iter().any(Subject::is_function);
        if first_requirement.applies_to_functions() && !has_functions {
            let message = format!("`{first_requirement}` applies only to functions");
            sink.reject(RequirementHasASubject, "requires", message, help);
        }
        let has_requirement = |requirement| self.requires.contains(&requirement);
        let is_method = |subject: &Subject| subject.is_kind_of(&["CXXMethod", "ObjCMethod"]);
        let needs_result =
            [Requirement::ReturnsValue, Requirement::Pointer, Requirement::Integer].into_iter().any(has_requirement);
        let contradictions = [
            (
                has_requirement(Requirement::Pointer) && has_requirement(Requirement::Integer),
                "`pointer` and `integer` are mutually exclusive",
            ),
            (
                has_requirement(Requirement::ReturnsVoid) && (needs_result || self.ir.on == On::Return),
                "`returns_void` conflicts with a setting that requires a return value",
            ),
            (
                has_requirement(Requirement::NotMember) && self.subjects.iter().any(is_method),
                "`not_member` conflicts with a method in `subjects`",
            ),
        ];
        for (_, message) in contradictions.into_iter().filter(|(is_violated, _)| *is_violated) {
            sink.reject(RequirementsAgree, "requires", message, "remove one of the two");
        }
    }
}
