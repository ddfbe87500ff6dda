//! The macros that specs predefine.

use super::identifiers::is_identifier;
use super::rejection::{DiagnosticSink, RejectionReason::MacroIsAnIdentifier};
use super::reserved_words::{PREDEFINED_MACROS, contains_name, is_keyword};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct MacroDefinition {
    /// The name, with the parameters if there are any.
    pub head: String,
    pub body: String,
}

impl MacroDefinition {
    /// A macro that expands to the GNU attribute `spelling`, whose underscores protect it from macros.
    pub(crate) fn from_attribute(name: &str, spelling: &str, has_arguments: bool) -> Self {
        let (parameters, arguments) = if has_arguments { ("(...)", "(__VA_ARGS__)") } else { ("", "") };
        Self { head: format!("{name}{parameters}"), body: format!("__attribute__((__{spelling}__{arguments}))") }
    }
}

/// Rejects a `name` that no Clang can predefine. Rules check the names of a particular tree.
pub(crate) fn check_macro_name(name: &str, key: &str, sink: &mut DiagnosticSink) {
    let reason = if !is_identifier(name) {
        "not an identifier"
    } else if is_keyword(name) || contains_name("defined __VA_ARGS__ __VA_OPT__", name) {
        "a keyword of C or C++"
    } else if contains_name(PREDEFINED_MACROS, name) || name.starts_with("__builtin_") {
        "predefined by Clang"
    } else {
        return;
    };
    let help = "use letters, digits and `_`, with a prefix of your own, such as `__acme_`";
    sink.reject(MacroIsAnIdentifier, key, format!("`{name}` cannot be a `{key}`: it is {reason}"), help);
}
