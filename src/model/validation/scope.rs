//! Checks attributes whose scope exceeds one declaration: statement attributes,
//! `covers_members`, `flag` and `repeatable`.

use crate::model::attribute::Attribute;
use crate::model::attribute::argument::Type;
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::option::check_flag_name;
use crate::model::subject::{ANY_DECLARATION, IrPosition, Subject};
use crate::spec::{On, Requirement, Syntax};

impl Attribute {
    pub(super) fn check_attribute_scope(&self, sink: &mut DiagnosticSink) {
        if self.repeatable && self.args.is_empty() {
            let message = "`repeatable` has no effect on an attribute without arguments";
            let help = "remove `repeatable`: an attribute without arguments can already be repeated";
            sink.reject(RepeatableHasArguments, "repeatable", message, help);
        }
        let has_parameters =
            self.subjects.iter().all(Subject::is_function) && !self.requires.contains(&Requirement::NoParameters);
        if self.has_argument_of_type(&Type::Param) && !has_parameters {
            let message = "a `param` argument requires every subject to be a function with parameters";
            sink.reject(ArgumentFitsSubjects, "args", message, "use the type `unsigned`");
        }
        if !self.is_spelled()
            && (self.has_list_arguments()
                || self.has_argument_of_type(&Type::Function)
                || self.args.iter().any(|argument| argument.is_ast_only()))
        {
            let message = "without a `spelling`, each argument must be a single identifier, string or integer";
            sink.reject(ArgumentFitsSubjects, "args", message, "add a `spelling`");
        }
        if self.covers_members
            && !self.subjects.iter().any(|subject| {
                subject.is_kind_of(&["Record", "Tag"]) && !subject.is_kind_of(&["Enum"])
                    || subject.name == ANY_DECLARATION
            })
        {
            let message = "`covers_members` applies only to classes";
            sink.reject(CoversAClass, "covers_members", message, "add `CXXRecord` to `subjects`");
        }
        if self.is_on_statements() {
            self.check_statement_subjects(sink);
        }
        if let Some(flag) = &self.flag {
            self.check_flag(flag, sink);
        }
    }

    fn check_statement_subjects(&self, sink: &mut DiagnosticSink) {
        let help = "define a separate attribute for statements that does not use this feature";
        for key in sink.filter_present_keys(&["implies", "needs"]) {
            sink.reject(KeyFitsStatements, key, format!("`{key}` applies only to declarations"), help);
        }
        let checks = [
            (self.clang && !self.is_spelled(), "subjects", "an attribute on a statement needs a `spelling`"),
            (
                self.syntax == [Syntax::Declspec] && self.namespace.is_none(),
                "syntax",
                "`__declspec` cannot be applied to a statement",
            ),
            (self.is_on_parameter(), "subjects", "a Clang attribute cannot apply to both statements and parameters"),
            (self.has_argument_of_type(&Type::Type), "args", "a `type` argument is supported only on declarations"),
            (
                self.marks_position(IrPosition::Loop) && self.has_argument_of_type(&Type::Function),
                "args",
                "loop metadata cannot hold a `function` argument",
            ),
            (
                self.marks_position(IrPosition::Calls) && self.ir.on == On::Return,
                "ir.on",
                "a statement attribute applies to calls, not to their return values",
            ),
        ];
        for (_, key, message) in checks.into_iter().filter(|check| check.0) {
            sink.reject(KeyFitsStatements, key, message, help);
        }
    }

    fn check_flag(&self, flag: &str, sink: &mut DiagnosticSink) {
        check_flag_name(flag, sink);
        let includes_all_functions = |subject: &Subject| {
            subject.has_ir_position(IrPosition::Function) && (subject.name == "Function" || !subject.is_function())
        };
        let check_keys = sink.filter_present_keys(&["requires", "needs", "code.check", "languages"]);
        let reason = if !self.subjects.iter().any(includes_all_functions) {
            "`subjects` lacks `Function`".into()
        } else if let Some(key) = check_keys.first() {
            format!("cannot check `{key}`")
        } else if self.args.iter().any(|argument| argument.default.is_none() && !argument.is_variadic) {
            "an argument has no `default`".into()
        } else if !self.marks_definitions() || !self.is_lowered() {
            "the attribute is not set on function definitions in the IR".into()
        } else {
            return;
        };
        let message = format!("`-f{flag}` marks every function definition, but {reason}");
        sink.reject(FlagCanMarkAll, "flag", message, "remove `flag`, or change the conflicting key");
    }
}
