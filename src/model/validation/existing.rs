//! Checks that the kind `existing` obeys LLVM's rules for that attribute.

use crate::model::attribute::Attribute;
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::common::reserved_words::contains_name;
use crate::model::subject::IrPosition;
use crate::spec::{Inlining, On, Requirement};

/// `(keywords, reason, help)` for the IR keywords that a source attribute cannot set soundly.
const UNSOUND_KEYWORDS: [(&str, &str, &str); 10] = [
    ("flatten", "also inlines functions that other attributes protect from inlining", "use implies = [\"Flatten\"]"),
    (
        "byval inalloca inreg nest noext preallocated signext sret swiftasync swifterror swiftself zeroext",
        "is part of the calling convention, which Clang derives from the type",
        NEW_KEYWORD_HELP,
    ),
    ("builtin elementtype immarg", "is only for built-in functions and their calls", NEW_KEYWORD_HELP),
    (
        "coro_elide_safe coro_only_destroy_when_complete presplitcoroutine",
        "is reserved for coroutine lowering",
        NEW_KEYWORD_HELP,
    ),
    ("jumptable", "is invalid on a function whose address is significant", NEW_KEYWORD_HELP),
    ("returned", "is valid on only one parameter, which must have the return type", NEW_KEYWORD_HELP),
    ("strictfp", "requires constrained floating-point intrinsics in the body", "use `#pragma STDC FENV_ACCESS`"),
    ("naked", "needs a body without a prologue", "use implies = [\"Naked\"]"),
    ("allocalign", "requires an integer that is passed as a single IR argument", "use Clang's `alloc_align`"),
    ("writable", "is invalid on a function that writes no argument", NEW_KEYWORD_HELP),
];

const NEW_KEYWORD_HELP: &str = "use kind = \"enum\" with a new `ir.name`";

/// On a function, Clang has to adjust these for what is passed in memory.
const MEMORY_KEYWORDS: &str =
    "argmemonly inaccessiblemem_or_argmemonly inaccessiblememonly readnone readonly writeonly";

impl Attribute {
    pub(super) fn check_existing_keyword(&self, requested_on: On, sink: &mut DiagnosticSink) {
        let Some(keyword) = self.get_existing_keyword() else {
            return;
        };
        let mut unsound_entry =
            UNSOUND_KEYWORDS.iter().find(|row| contains_name(row.0, keyword)).map(|row| (row.1, row.2));
        if self.is_function_attribute() && contains_name(MEMORY_KEYWORDS, keyword) {
            let reason = "is invalid on a function whose return value or parameter is passed in memory";
            unsound_entry =
                Some((reason, "use implies = [\"Pure\"] or [\"Const\"], for which Clang handles this case"));
        }
        if let Some((reason, help)) = unsound_entry {
            let message = format!("`{keyword}` {reason}, so a source attribute cannot set it");
            sink.reject(ExistingIsSound, "ir.name", message, help);
        }
        let Some(definition_rules) = self.find_definition_only_attribute() else {
            if self.needs_pointer() && self.requires.contains(&Requirement::Integer) {
                let message = format!("`{keyword}` needs a pointer, but `requires` contains `integer`");
                sink.reject(RequirementsAgree, "requires", message, "remove `integer` from `requires`");
            }
            for subject in self.subjects.iter().filter(|subject| self.needs_pointer() && !subject.has_type()) {
                let message = format!(
                    "`{keyword}` needs a pointer, but Sema cannot determine the type of every `{}`",
                    subject.name
                );
                sink.reject(ExistingIsSound, "subjects", message, "use other `subjects`");
            }
            return;
        };
        if requested_on == On::Call
            || self.applies_to(IrPosition::Calls)
            || requested_on == On::Everywhere && !sink.filter_present_keys(&["ir.on"]).is_empty()
        {
            let message = format!("`{keyword}` can be set only on a definition");
            sink.reject(ExistingIsSound, "ir.on", message, "remove `ir.on`");
        }
        let dependencies =
            self.list_attached_attributes().into_iter().chain(self.get_needed_attributes().iter().map(String::as_str));
        let mut conflicts = dependencies.filter(|dependency| {
            contains_name(definition_rules.overridden_by, dependency)
                || contains_name(definition_rules.overrides, dependency)
        });
        let conflict = match keyword {
            "optnone" if self.suppresses_optnone() => Some("`suppresses`"),
            "alwaysinline" if self.ir.inlining != Inlining::Allow => Some("`inlining`"),
            _ => conflicts.next(),
        };
        if let Some(conflict) = conflict {
            let message = format!("`{keyword}` contradicts {conflict}");
            sink.reject(ExistingIsSound, "ir.name", message, "remove one of the two");
        }
    }
}
