//! A spec's additions to Clang's checks and lowering: requirements, C++ code and diagnostics.

use crate::model::common::identifiers::is_identifier;
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::spec::{self, OwnCode, Requirement};
use crate::text::Pattern;
use schemars::JsonSchema;
use serde::Serialize;

/// A diagnostic that the spec adds to Clang. It is exposed to templates unchanged.
#[derive(Clone, Serialize, JsonSchema)]
pub struct ClangDiagnostic {
    pub name: String,
    pub(crate) text: String,
    pub(crate) class: DiagnosticLevel,
    /// The flag of a warning, without its `-W`.
    pub(crate) group: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
pub(crate) enum DiagnosticLevel {
    Error,
    Warning,
    Note,
}

impl Requirement {
    pub fn applies_to_functions(self) -> bool {
        match self {
            Self::NotMember
            | Self::Prototype
            | Self::NotVariadic
            | Self::NoParameters
            | Self::ReturnsVoid
            | Self::ReturnsValue => true,
            Self::Pointer | Self::Integer => false,
        }
    }
}

impl OwnCode {
    /// The code blocks that are set, each with its spec key.
    pub fn iter_blocks(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let blocks = [
            ("code.check", &self.check),
            ("code.function", &self.function),
            ("code.global", &self.global),
            ("code.members", &self.members),
        ];
        (blocks.into_iter()).filter_map(|(key, text)| Some((key, text.as_deref()?)))
    }
}

impl ClangDiagnostic {
    pub(crate) fn from_spec(spec: &spec::Diagnostic, index: usize, sink: &mut DiagnosticSink) -> Self {
        let spec::Diagnostic { name, text } = spec;
        let (prefix, base_name) = name.split_once('_').unwrap_or_default();
        let level = match prefix {
            "err" => Some(DiagnosticLevel::Error),
            "warn" => Some(DiagnosticLevel::Warning),
            "note" => Some(DiagnosticLevel::Note),
            _ => None,
        };
        if level.is_none() || base_name.is_empty() || !is_identifier(name) {
            let message = format!("`{name}` is not a valid diagnostic name");
            let help = "start with `err_`, `warn_` or `note_`, followed by letters, digits and `_`";
            sink.reject(DiagnosticName, &format!("diagnostic.{index}.name"), message, help);
        }
        let format_pattern = Pattern::from(r"\A(?:[^%]|%[[:punct:]0-9]|%[a-z]+[{0-9])+\z");
        if !format_pattern.get_regex().is_match(text.as_bytes()) {
            let message = format!("the text of `{name}` is empty, or has an invalid `%` format specifier");
            let help = "write `%0` for the first argument, and `%%` for a per cent sign";
            sink.reject(DiagnosticText, &format!("diagnostic.{index}.text"), message, help);
        }
        Self {
            name: name.clone(),
            text: text.clone(),
            class: level.unwrap_or(DiagnosticLevel::Error),
            group: (level == Some(DiagnosticLevel::Warning)).then(|| base_name.to_lowercase().replace('_', "-")),
        }
    }
}
