//! Decides the action for a pre-existing entry that a site rewrites or deletes.

use super::Operation;
use super::decision::Decision;
use super::slot::{AmendmentBase, Ownership, Slot, SlotAction};
use crate::diagnostic::{Diagnostic, Result};
use crate::rules::Mode;
use crate::text::{Similarity, diff_tokens};

impl Slot {
    /// Sets `self.action`. Returns a warning, if any.
    pub(super) fn decide_rewrite_action(&mut self, mode: Mode, operation: Operation) -> Result<Option<Diagnostic>> {
        let expected = self.expected_text.as_deref().unwrap_or_default();
        let decision = match (self.find_most_similar(expected), mode, &self.ownership) {
            (None, Mode::Delete, _) => Decision::Safe(SlotAction::Skip),
            (Some((index, _)), Mode::Delete, _) => Decision::Safe(SlotAction::Delete(index)),
            (None, _, Ownership::Deleted { base }) => self.decide_deleted(Some(base), Some(expected), operation),
            (None, ..) => Decision::Safe(SlotAction::Add),
            (Some((index, Similarity::Same | Similarity::Rewrapped)), ..) => Decision::Safe(SlotAction::Keep(index)),
            (Some((index, _)), _, Ownership::Amended(amendment_base)) => {
                self.decide_amended(index, amendment_base, expected, operation)
            }
            (Some((index, _)), ..) => Decision::Safe(SlotAction::Replace(index, expected.into())),
        };
        self.set_action(decision, operation)
    }

    /// `expected` is the result of applying the spec to the current entry, with the user's edits.
    fn decide_amended(
        &self,
        index: usize,
        amendment_base: &AmendmentBase,
        expected: &str,
        operation: Operation,
    ) -> Decision {
        let existing_text = &*self.existing_entries[index].text;
        let overwrite_action = SlotAction::Replace(index, expected.into());
        let spec_diff = diff_tokens(existing_text, expected);
        let Some(base) = amendment_base.base.as_deref() else {
            return match spec_diff.removed.is_empty() {
                true => Decision::Safe(overwrite_action),
                false => self.decide_unproven(index, Some(expected), operation),
            };
        };
        let user_diff = diff_tokens(base, existing_text);
        if amendment_base.is_proven {
            if self.is_same_text(base, &amendment_base.regenerated) {
                return Decision::Safe(SlotAction::Keep(index));
            }
            // The model adds every token that the tree lacks, including those the user removed.
            let added_tokens = diff_tokens(base, &amendment_base.regenerated).added;
            if !user_diff.removed.is_empty() && user_diff.removed.iter().all(|token| added_tokens.contains(token)) {
                return Decision::Conflict(overwrite_action, self.report_edit_conflict(index, base, Some(expected)));
            }
        } else if spec_diff.added.is_empty() && self.is_same_text(base, existing_text) {
            // The entry is a superset of the expected text, so it may be an edited amendment.
            return self.decide_unproven(index, Some(expected), operation);
        }
        let restores_text = amendment_base.is_proven && !user_diff.removed.is_empty();
        if spec_diff.removed.is_empty() && !restores_text {
            return Decision::Safe(overwrite_action);
        }
        match self.merge_entry(index, base, &amendment_base.regenerated) {
            Decision::Conflict(..) if !amendment_base.is_proven => {
                self.decide_unproven(index, Some(expected), operation)
            }
            decision => decision,
        }
    }
}
