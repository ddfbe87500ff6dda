//! The pragma and the keyword that stand for an attribute's GNU spelling.

use crate::model::attribute::Attribute;
use crate::model::attribute::argument::Type;
use crate::model::common::identifiers::{is_identifier, remove_duplicates};
use crate::model::common::macros::{MacroDefinition, check_macro_name};
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::subject::{ANY_DECLARATION, IrPosition, LOOP_RECORDS, Subject};
use crate::spec::{self, PragmaScope};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Serialize, JsonSchema)]
pub struct Pragma {
    pub namespace: String,
    /// Empty for a pragma of one word.
    pub word: String,
    pub is_enclosing: bool,
    /// Those of `Function`, `Tag` and the loop records that are subjects.
    pub subjects: Vec<&'static str>,
}

impl Pragma {
    pub(super) fn from_spec(spec: &spec::Attribute, subjects: &[Subject], sink: &mut DiagnosticSink) -> Option<Self> {
        let Some(text) = &spec.pragma else {
            for key in sink.filter_present_keys(&["pragma_scope"]) {
                sink.reject(PragmaIsValid, key, "`pragma_scope` has no effect without `pragma`", "add `pragma`");
            }
            return None;
        };
        let words = Vec::from_iter(text.strip_prefix("#pragma ").unwrap_or(text).split_whitespace());
        if !(1..=2).contains(&words.len()) || !words.iter().all(|word| is_identifier(word)) {
            let help = "write a namespace and a word, as in `acme pipeline`, or one word";
            sink.reject(PragmaIsValid, "pragma", format!("`{text}` cannot be a pragma"), help);
        }
        let get_word = |index: usize| words.get(index).map_or_default(|word| word.to_string());
        Some(Self {
            namespace: get_word(0),
            word: get_word(1),
            is_enclosing: spec.pragma_scope == PragmaScope::Enclosing,
            subjects: remove_duplicates(subjects.iter().flat_map(list_pragma_subjects)),
        })
    }

    pub(crate) fn format_source(&self) -> String {
        format!("#pragma {} {}", self.namespace, self.word).trim_end().into()
    }
}

fn list_pragma_subjects(subject: &Subject) -> Vec<&'static str> {
    let records = subject.list_records();
    let is_tag = subject.is_kind_of(&["Tag", "Record", "Enum"])
        || ["TypeDecl", "Named", ANY_DECLARATION].contains(&&*subject.name);
    let loops = LOOP_RECORDS.into_iter().filter(|record| records.contains(record) || subject.name == "Stmt");
    let is_function = subject.has_ir_position(IrPosition::Function);
    is_function.then_some("Function").into_iter().chain(is_tag.then_some("Tag")).chain(loops).collect()
}

impl Attribute {
    /// A macro cannot have optional parameters, so it has them only if an argument is required or a list.
    pub fn get_keyword_macro(&self) -> Option<MacroDefinition> {
        let has_arguments = self.args.iter().any(|argument| !argument.is_optional());
        Some(MacroDefinition::from_attribute(self.keyword.as_ref()?, self.get_title(), has_arguments))
    }

    pub(crate) fn check_pragma_and_keyword(&self, sink: &mut DiagnosticSink) {
        if self.is_spelled() && !self.has_gnu_spelling() {
            for key in sink.filter_present_keys(&["pragma", "keyword"]) {
                let message =
                    format!("`{key}` stands for `__attribute__(({}))`, which `syntax` omits", self.get_title());
                sink.reject(GnuSpellingExists, key, message, "add `gnu` to `syntax`");
            }
        }
        self.keyword.iter().for_each(|keyword| check_macro_name(keyword, "keyword", sink));
        let Some(pragma) = self.pragma.as_ref().filter(|pragma| pragma.is_enclosing) else {
            return;
        };
        let reason = if pragma.subjects.iter().all(|subject| *subject == "Tag") {
            "`subjects` has no function and no loop"
        } else if self.has_argument_of_type(&Type::Type) {
            "it cannot take a `type` argument"
        } else {
            return;
        };
        let message = format!("the pragma applies to the loop or function around it, but {reason}");
        sink.reject(PragmaIsValid, "pragma_scope", message, "use the scope `next`");
    }
}
