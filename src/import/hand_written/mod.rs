//! Reads the C++ of a hand-written attribute.

mod argument_parsing;
mod checks;
mod dispatch;
mod handler;
mod helpers;
mod lowering;
mod lowering_context;
pub mod portable;

use super::draft::{Draft, KeyGroup};
use super::reader::{ImportHints, Reader};
use super::record::Definition;
use crate::spec::ArgumentType;
use crate::text::normalize_cpp;
use crate::uses::SourceMatch;

impl Reader<'_> {
    /// Returns the normalized code of the attribute's handlers.
    pub fn read_hand_written(&self, draft: &mut Draft, record: &Definition, hints: &ImportHints) -> String {
        let bodies = self.find_handlers(draft, hints.sema_hits, record.find_field("ParseKind").is_some());
        if let Some((first_body, other_bodies)) = bodies.split_first() {
            self.read_handler(draft, first_body);
            // A spec has one set of checks for declarations and statements.
            other_bodies.iter().for_each(|body| draft.report_nontrivial_statements(body));
        }
        let needs_handler = draft.spec.spelling.is_some()
            && record.get_value("SimpleHandler").as_integer() != Some(1)
            && record.get_value("SemaHandler").as_integer() != Some(0);
        if bodies.is_empty() && needs_handler {
            draft
                .unimported
                .push(draft.record_location.to_unimported("the Sema handler was not read: no `case` leads to one"));
        }
        self.read_lowering(draft, hints.codegen_hits);
        draft.read_members(record);
        let is_iterated = |hit: &SourceMatch| hit.file.source.get_mask()[..hit.offset].ends_with(b"specific_attrs<");
        let allows_duplicates = record.get_value("InheritEvenIfAlreadyPresent").as_integer() == Some(1)
            || hints.sema_hits.iter().chain(hints.codegen_hits).any(is_iterated);
        let spec = &mut draft.spec;
        spec.repeatable =
            allows_duplicates && draft.lowering.is_none() && !spec.args.is_empty() && spec.spelling.is_some();
        bodies.iter().map(|body| normalize_cpp(&body.get_canonical_text(&body.location.span))).collect()
    }
}

impl Draft {
    fn read_members(&mut self, record: &Definition) {
        let text = textwrap::dedent(record.get_value("AdditionalMembers").as_text().unwrap_or_default());
        let scalar_arguments =
            self.spec.args.iter().filter(|argument| !argument.many && argument.r#type != ArgumentType::Param);
        let getters = Vec::from_iter(scalar_arguments.map(|argument| format!("get{}", argument.name)));
        let location = record.get_field_location("AdditionalMembers");
        match text.trim() {
            "" => {}
            text if portable::is_portable(text, "this", &getters) => {
                self.spec.code.members = Some(text.into());
                self.track_span(KeyGroup::Members, location);
            }
            _ => self.report_unimported(location, "these members use names that another tree may lack"),
        }
    }
}
