//! Decides each slot's action by comparing the existing, the previously generated and the expected
//! text. Only `--force` discards a manual edit, and a foreign entry is never changed.

use super::Operation;
use super::slot::{Ownership, RECORD_SITES, Slot, SlotAction};
use crate::diagnostic::{Diagnostic, Result, refuse};
use crate::diff;
use crate::text::{Similarity, diff_lines, merge};

const PROOF_HELP: &str = "if llvm-attr generated it, name a commit that has it unedited with `--generated-at REV`, \
     or run `llvm-attr apply` with the previous version of the spec";

/// The action for a slot, with the diagnostic to report.
pub(super) enum Decision {
    Safe(SlotAction),
    Warning(SlotAction, Diagnostic),
    /// The action may discard a manual edit, so it requires `--force`.
    Conflict(SlotAction, Diagnostic),
}

impl Slot {
    /// Sets `self.action` for a slot that is not amended. Returns a warning, if any.
    pub(super) fn decide_action(&mut self, operation: Operation) -> Result<Option<Diagnostic>> {
        let expected = self.expected_text.as_deref().filter(|_| !operation.is_removal());
        let decision = match &self.ownership {
            Ownership::Foreign | Ownership::Amended(_) => Decision::Safe(self.decide_foreign(expected, operation)?),
            Ownership::Generated { index, base } => self.decide_generated(*index, base, expected, operation)?,
            Ownership::Unproven(index) => self.decide_unproven(*index, expected, operation),
            Ownership::Deleted { base } => self.decide_deleted(Some(base), expected, operation),
            Ownership::MaybeDeleted => self.decide_deleted(None, expected, operation),
        };
        let warning = self.set_action(decision, operation)?;
        match self.action {
            SlotAction::Keep(index) if self.existing_entries[index].is_conditional => refuse(
                format!("the entry at {} is inside #if", self.format_location(index)),
                "move the entry out of the #if block, or delete it",
            ),
            _ => Ok(warning),
        }
    }

    pub(super) fn set_action(&mut self, decision: Decision, operation: Operation) -> Result<Option<Diagnostic>> {
        let (action, result) = match decision {
            Decision::Safe(action) => (action, Ok(None)),
            Decision::Warning(action, warning) => (action, Ok(Some(warning))),
            Decision::Conflict(action, conflict) if operation.is_forced() => {
                (action, Ok(Some(conflict.with_summary("--force drops changes that llvm-attr did not make"))))
            }
            Decision::Conflict(action, conflict) => (action, Err(conflict.into())),
        };
        // A shared entry may overlap another entry, so it must not be spliced even in a failed plan.
        if let SlotAction::Replace(index, _) | SlotAction::Delete(index) = action
            && self.existing_entries[index].is_shared
        {
            self.action = SlotAction::Skip;
            return refuse(
                format!("the entry at {} is a branch or a label of other code", self.format_location(index)),
                "make it a separate statement or case, or edit it by hand",
            );
        }
        self.action = action;
        result
    }

    fn decide_foreign(&self, expected: Option<&str>, operation: Operation) -> Result<SlotAction> {
        let action = match (self.find_most_similar(expected.unwrap_or_default()), expected) {
            (None, None) => SlotAction::Skip,
            (None, Some(_)) => SlotAction::Add,
            // Removing a partly hand-written attribute deletes only its generated entries.
            (Some(_), None) if !self.is_record() || operation.is_removal() && self.owner_has_generated_entries => {
                SlotAction::Skip
            }
            (Some((index, similarity)), Some(_)) if similarity <= Similarity::CommentsDiffer || self.is_helper => {
                SlotAction::Keep(index)
            }
            (Some(_), Some(expected)) if self.is_repeatable(expected) => SlotAction::Add,
            (Some((index, _)), _) => return Err(self.report_name_conflict(index).into()),
        };
        Ok(action)
    }

    fn report_name_conflict(&self, index: usize) -> Diagnostic {
        let (key, location) = (&self.key, self.format_location(index));
        let title = match RECORD_SITES.iter().find(|(rule, _)| self.rule == rule.as_ref()) {
            Some((_, subproject)) => format!(
                "conflict: {subproject} already has the attribute {key}, and nothing proves that llvm-attr wrote it"
            ),
            None => format!("conflict: `{}` needs the name at {location}, and llvm-attr did not write it", self.rule),
        };
        Diagnostic::new(title)
            .with_location(self.owners[0].get_origin().map(|origin| origin.locate_key("name")))
            .with_note(format!("{location}:\n{}", self.existing_entries[index].text.trim_end()))
            .with_help(format!("choose another `name`; {PROOF_HELP}"))
    }

    fn decide_generated(
        &self,
        index: usize,
        base: &str,
        expected: Option<&str>,
        operation: Operation,
    ) -> Result<Decision> {
        let existing_text = &*self.existing_entries[index].text;
        let decision = match expected {
            None => {
                let adds_text = self.measure_similarity(existing_text, base) > Similarity::Rewrapped
                    && !self.equals_spec()
                    && diff_lines(base, existing_text, self.language).iter().any(|hunk| hunk.has_added_text());
                match adds_text {
                    true => Decision::Conflict(SlotAction::Delete(index), self.report_edit_conflict(index, base, None)),
                    false => Decision::Safe(SlotAction::Delete(index)),
                }
            }
            Some(expected) => {
                let similarity =
                    self.measure_similarity(existing_text, expected).min(self.measure_similarity(base, expected));
                if similarity == Similarity::Same || similarity <= Similarity::CommentsDiffer && !operation.is_update()
                {
                    return Ok(Decision::Safe(SlotAction::Keep(index)));
                }
                self.merge_entry(index, base, expected)
            }
        };
        if operation.is_update() || operation.is_removal() || matches!(decision, Decision::Safe(SlotAction::Keep(_))) {
            return Ok(decision);
        }
        let title =
            format!("conflict: {} is from another version of the spec, or of llvm-attr", self.describe_entry(index));
        let diagnostic =
            Diagnostic::new(title).with_note(describe_change("the spec", base, expected.unwrap_or_default()));
        Err(diagnostic.with_help("`apply --update` merges the change with your edits").into())
    }

    pub(super) fn merge_entry(&self, index: usize, base: &str, expected: &str) -> Decision {
        let existing_text = &*self.existing_entries[index].text;
        if self.is_same_text(existing_text, base) {
            return Decision::Safe(SlotAction::Replace(index, expected.into()));
        }
        let merge_result = merge(base, existing_text, expected, self.language);
        if merge_result.has_conflict {
            let conflict = self.report_edit_conflict(index, base, Some(expected));
            Decision::Conflict(SlotAction::Replace(index, merge_result.text), conflict)
        } else if self.is_same_text(&merge_result.text, existing_text) {
            Decision::Safe(SlotAction::Keep(index))
        } else {
            Decision::Safe(SlotAction::Replace(index, merge_result.text))
        }
    }

    pub(super) fn report_edit_conflict(&self, index: usize, base: &str, expected: Option<&str>) -> Diagnostic {
        let title = format!("conflict: your edit to {} cannot be kept", self.describe_entry(index));
        let diagnostic =
            Diagnostic::new(title).with_note(describe_change("your edit", base, &self.existing_entries[index].text));
        match expected {
            Some(expected) => (diagnostic.with_note(describe_change("the spec", base, expected))).with_help(
                "revert your edit and redo it afterwards, or move it into the spec; `--update --force` drops it",
            ),
            None => {
                diagnostic.with_help("this run deletes the entry: move your lines out of it, or drop them with --force")
            }
        }
    }

    pub(super) fn decide_unproven(&self, index: usize, expected: Option<&str>, operation: Operation) -> Decision {
        let existing_text = &self.existing_entries[index].text;
        let title = format!(
            "{} differs from the spec, and nothing proves which lines were generated",
            self.describe_entry(index)
        );
        let comparison = diff::format_full_diff(existing_text, self.expected_text.as_deref().unwrap_or_default());
        let note = format!("- is in the tree, + is in the spec\n{comparison}");
        let action = match expected {
            Some(text)
                if self.measure_similarity(existing_text, text) <= Similarity::CommentsDiffer
                    && !operation.is_update() =>
            {
                return Decision::Safe(SlotAction::Keep(index));
            }
            _ if operation == Operation::Verify => {
                return Decision::Warning(SlotAction::Keep(index), Diagnostic::new(title).with_note(note));
            }
            Some(text) => SlotAction::Replace(index, text.into()),
            None => SlotAction::Delete(index),
        };
        let help = format!("{PROOF_HELP}; if no line is yours, use {}", get_force_flags(operation));
        Decision::Conflict(action, Diagnostic::new(format!("conflict: {title}")).with_note(note).with_help(help))
    }

    /// `base` is the text that the user deleted, if that is proven.
    pub(super) fn decide_deleted(&self, base: Option<&str>, expected: Option<&str>, operation: Operation) -> Decision {
        let Some(expected) = expected else {
            return Decision::Safe(SlotAction::Skip);
        };
        let entry_description = format!("the entry `{}` of `{}` in {}", self.key, self.rule, self.path);
        let restore_help = "`apply --update --force` restores it";
        match base {
            Some(base)
                if operation.is_forced()
                    || !self.is_optional && self.measure_similarity(base, expected) == Similarity::Different =>
            {
                let diagnostic =
                    Diagnostic::new(format!("conflict: you deleted {entry_description}, and the spec generates it"));
                Decision::Conflict(SlotAction::Add, diagnostic.with_note(expected).with_help(restore_help))
            }
            Some(_) => {
                let diagnostic = Diagnostic::new(format!("{entry_description} was deleted by hand, and stays deleted"));
                Decision::Warning(SlotAction::Skip, diagnostic.with_help(restore_help))
            }
            None if operation == Operation::Verify => {
                Decision::Warning(SlotAction::Skip, Diagnostic::new(format!("{entry_description} is missing")))
            }
            None => {
                let title =
                    format!("conflict: {entry_description} is missing, and nothing proves that you did not delete it");
                let help = format!(
                    "name a commit that has the generated code unedited with `--generated-at REV`; {restore_help}"
                );
                Decision::Conflict(SlotAction::Add, Diagnostic::new(title).with_note(expected).with_help(help))
            }
        }
    }

    fn describe_entry(&self, index: usize) -> String {
        format!("the entry of `{}` at {}", self.rule, self.format_location(index))
    }

    /// Whether the entry differs from its generated text after the action.
    pub(super) fn has_remaining_edit(&self) -> bool {
        let final_text = match &self.action {
            SlotAction::Keep(index) => &self.existing_entries[*index].text,
            SlotAction::Replace(_, text) => text,
            SlotAction::Skip | SlotAction::Add | SlotAction::Delete(_) => return false,
        };
        let generated_text = self.get_generated_text();
        generated_text.is_some_and(|text| self.measure_similarity(final_text, text) > Similarity::Rewrapped)
    }

    /// The entry after the action, without the user's edits.
    pub(super) fn get_generated_text(&self) -> Option<&str> {
        let expected = self.expected_text.as_deref()?;
        match (&self.action, &self.ownership) {
            (_, Ownership::Amended(amendment_base)) => Some(&amendment_base.regenerated),
            (SlotAction::Add | SlotAction::Replace(..), _) | (SlotAction::Keep(_), Ownership::Unproven(_)) => {
                Some(expected)
            }
            (SlotAction::Keep(index), Ownership::Generated { base, .. }) => {
                // Only --update applies a new comment or wrapping.
                let is_pending = !self.is_same_text(&self.existing_entries[*index].text, expected)
                    && self.measure_similarity(base, expected) <= Similarity::CommentsDiffer;
                Some(if is_pending { base } else { expected })
            }
            (SlotAction::Skip, Ownership::Deleted { base }) => Some(base),
            (SlotAction::Keep(_) | SlotAction::Skip | SlotAction::Delete(_), _) => None,
        }
    }
}

fn get_force_flags(operation: Operation) -> &'static str {
    if operation.is_removal() { "--force" } else { "--update --force" }
}

fn describe_change(author: &str, old: &str, new: &str) -> String {
    format!("what {author} changes:\n{}", diff::format_full_diff(old, new))
}
