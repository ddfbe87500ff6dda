//! Checks that the names of an attribute are identifiers, and that each of its keys has an effect.

use crate::model::attribute::Attribute;
use crate::model::attribute::lower::get_spelling_key;
use crate::model::common::identifiers::{is_identifier, is_valid_name, normalize_spelling, remove_duplicates};
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::subject::Subject;
use crate::spec::Syntax;

/// Keys that have an effect only when Sema handles an attribute written in source code.
const KEYS_REQUIRING_SPELLING: [&str; 22] = [
    "pragma",
    "keyword",
    "aliases",
    "forms",
    "syntax",
    "namespace",
    "wrong_subject",
    "targets",
    "languages",
    "excludes",
    "implies",
    "requires",
    "needs",
    "code.check",
    "handler",
    "heading",
    "repeatable",
    "covers_members",
    "flag",
    "list_file",
    "table",
    "debug_info",
];

impl Attribute {
    pub(super) fn check_identifiers(&self, sink: &mut DiagnosticSink) {
        for (index, spelling) in self.spellings.iter().enumerate() {
            if !is_identifier(spelling) {
                let message = format!("`{spelling}` is not a valid attribute spelling");
                let help = "use letters, digits and `_`, and do not start with a digit";
                sink.reject(SpellingIsAWord, &get_spelling_key(index), message, help);
            }
        }
        if remove_duplicates(&self.spellings).len() < self.spellings.len() {
            let message = "this attribute has a spelling more than once";
            sink.reject(GivenTwice, "aliases", message, "remove the duplicate from `aliases`");
        }
        let should_report_name = || !sink.filter_present_keys(&["name"]).is_empty() || is_identifier(self.get_title());
        if sink.filter_present_keys(&["name", "spelling"]).is_empty() {
            let message = "this attribute has no `spelling` and no `name`";
            sink.reject(NameIsGiven, "", message, "add `spelling = \"...\"`");
        } else if !is_valid_name(&self.name, char::is_ascii_uppercase, "") && should_report_name() {
            let message = format!("`{}` is not a valid TableGen record name", self.name);
            let help = "set `name` to an UpperCamelCase identifier";
            sink.reject(NameIsAWord, "name", message, help);
        }
        if let Some(namespace) = &self.namespace
            && (!is_valid_name(namespace, char::is_ascii_alphabetic, "") || namespace.eq_ignore_ascii_case("none"))
        {
            let message = format!("`{namespace}` cannot be a namespace");
            let help = "use a single identifier of letters, digits and `_`";
            sink.reject(NamespaceIsAWord, "namespace", message, help);
        }
        let spellings = self.list_spellings();
        if !self.forms.is_empty() && remove_duplicates(&spellings).len() < spellings.len() {
            let message = "this attribute has a form more than once";
            let help = "remove the items of `forms` that `syntax` or `namespace` already adds";
            sink.reject(GivenTwice, "forms", message, help);
        }
        let has_form =
            |identifier: &String| spellings.iter().any(|spelling| normalize_spelling(&spelling.name) == identifier);
        if self.syntax.is_empty() && !self.spellings.iter().all(has_form) {
            let message = "`syntax` is empty, but neither `namespace` nor `forms` covers every spelling";
            sink.reject(SyntaxIsGiven, "syntax", message, "remove `syntax` to use the default");
        }
        if self.syntax.contains(&Syntax::Keyword) {
            let message = "a keyword or a pragma is not a value of `syntax`";
            sink.reject(FormIsSupported, "syntax", message, "use the key `keyword` or `pragma`");
        }
    }

    /// Rejects each key that would otherwise be silently ignored.
    pub(super) fn check_ineffective_keys(&self, sink: &mut DiagnosticSink) {
        if !self.clang {
            for key in sink.filter_present_keys(
                &[&KEYS_REQUIRING_SPELLING[..], &["suppresses", "code", "diagnostic", "subset"]].concat(),
            ) {
                let message = format!("`{key}` has no effect with `clang = false`");
                let help = "remove this key or `clang = false`";
                sink.reject(ClangKeyWithoutClang, key, message, help);
            }
        } else if !self.is_spelled() {
            for key in sink.filter_present_keys(&KEYS_REQUIRING_SPELLING) {
                let message =
                    format!("`{key}` has no effect without a `spelling`: Sema never handles an implicit attribute");
                let help = format!("add a `spelling`, or put `{key}` on the attribute that implies this one");
                sink.reject(KeyWithoutSpelling, key, message, &help);
            }
        }
        let (is_keyword, has_ir_doc) =
            (self.ir.kind.get_bitcode_number().is_some(), self.ir.resolved_spec.doc.is_some());
        if has_ir_doc && !is_keyword {
            let message = "`ir.doc` is unused: only the kinds `enum` and `int` are in the language reference";
            sink.reject(DocWithoutAHome, "ir.doc", message, "remove `ir.doc`");
        }
        if !self.is_spelled() && (!is_keyword || has_ir_doc) {
            // On an implicit attribute, `doc` becomes a comment.
            for key in sink.filter_present_keys(&["doc", "doc_rst"][usize::from(self.clang)..]) {
                let message =
                    format!("`{key}` is unused: there is no spelling to document, and no IR keyword without `ir.doc`");
                sink.reject(DocWithoutAHome, key, message, "remove this key");
            }
        } else if self.docs.markdown.is_none() {
            let message = format!("`{}` has no `doc`", self.get_title());
            let help = "add `doc = \"...\"`: a sentence on what the attribute means";
            sink.reject(DocIsGiven, "doc", message, help);
        }
        if self.suppresses_optnone() && !self.is_on_function() {
            let message = "`optnone` can be suppressed only on a function";
            let help = "add `Function` to `subjects`";
            sink.reject(SuppressesOnFunctions, "suppresses", message, help);
        }
        for (key, referenced_names) in self.list_references() {
            if referenced_names.contains(&self.name) {
                let message = format!("`{}` {key} itself", self.name);
                sink.reject(RefersToItself, key, message, "remove its own name from the list");
            }
        }
    }

    pub(super) fn check_subject_language(&self, sink: &mut DiagnosticSink) {
        let is_cxx_only = |subject: &&Subject| subject.name.contains("CXX") || subject.name == "Namespace";
        let cxx_subject = self.subjects.iter().find(is_cxx_only);
        if let Some(subject) = cxx_subject.filter(|_| self.languages == ["COnly"]) {
            let message = format!("C has no `{}`, and `languages` allows only C", subject.name);
            let help = "remove the subject, or change `languages`";
            sink.reject(SubjectIsInTheLanguage, "languages", message, help);
        }
    }
}
