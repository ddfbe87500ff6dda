//! Prevents `apply` from generating code that duplicates a hand-written handler or lowering.

use super::lowered::{CODEGEN_DIRECTORY, SEMA_DIRECTORY};
use super::{SourceLine, SourceMatch, find_matches};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::facts::RuleId;
use crate::plan::{Action, Plan};
use std::path::Path;

pub fn check_duplicate_implementation(plan: &Plan) -> Result<()> {
    let checkout = &plan.engine.tree.checkout;
    let components = [
        (CODEGEN_DIRECTORY, "lowers", SourceMatch::is_lowering as fn(&SourceMatch) -> bool),
        (SEMA_DIRECTORY, "handles", SourceMatch::is_construction),
    ];
    let mut diagnostics = Vec::new();
    let hand_written =
        plan.model.iter_attributes().filter(|attribute| plan.hand_written_attributes.contains(&attribute.name));
    for attribute in hand_written.filter(|_| !plan.operation.is_removal()) {
        let edits = plan.changes.iter().flat_map(|(path, change)| change.edits.iter().map(move |edit| (path, edit)));
        let edits = Vec::from_iter(edits.filter(|(_, edit)| edit.context.get_name() == attribute.name));
        let is_planned = |line: &SourceLine| {
            plan.unchanged_entries
                .iter()
                .any(|unchanged| unchanged.path == line.file && unchanged.lines.contains(&line.line))
                || (edits.iter()).any(|(path, edit)| {
                    **path == line.file && edit.before.as_ref().is_some_and(|old_text| old_text.contains(&line.text))
                })
        };
        for (directory, verb, is_implementation) in components {
            // An Attr.td record can generate a handler through `SimpleHandler`.
            let has_generated_code = edits.iter().any(|(path, edit)| {
                edit.action != Action::Delete && Path::new(path).starts_with(checkout.to_tree_path(directory))
                    || directory == SEMA_DIRECTORY && edit.rule == RuleId::ClangRecord.as_ref()
            });
            let matches = has_generated_code.then(|| find_matches(checkout, directory, &[attribute]).remove(0));
            let lines = matches.iter().flatten().filter(|source_match| is_implementation(source_match));
            let lines = lines.map(|source_match| {
                SourceLine::from_offset(&source_match.file.path, &source_match.file.source, source_match.offset)
            });
            let lines = Vec::from_iter(lines.filter(|line| !is_planned(line)).map(|line| line.to_string()));
            if !lines.is_empty() {
                let diagnostic = Diagnostic::new(format!(
                    "hand-written code already {verb} {}, and the generated code would duplicate it",
                    attribute.name
                ));
                let help = "delete that code first, or apply the spec to a tree without the attribute. If llvm-attr added the attribute, run `llvm-attr apply` with the previous version of the spec to rebuild the record of generated code";
                let location = attribute.origin.as_ref().map(|origin| origin.locate_key("name"));
                diagnostics.push(diagnostic.with_location(location).with_note(lines.join("\n")).with_help(help));
            }
        }
    }
    Error::fail_if_any(diagnostics)
}
