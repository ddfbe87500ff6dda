//! Carries the edits of entries that have no commit of their own, as after `git commit --amend`.

use super::PortRequest;
use super::replay::{EntryEdit, Replay, list_file_changes};
use crate::diagnostic::{Result, refuse};
use crate::plan::Plan;
use crate::text::{Similarity, compare_entries};
use crate::tree::TreePath;
use std::collections::{BTreeMap, BTreeSet};

impl PortRequest<'_> {
    pub(super) fn carry_remaining_edits(&self, replay: &mut Replay, old_plan: &Plan) -> Result<()> {
        let updated_tree = self.store.change_tree(&self.store.get_tree(self.head)?, &list_file_changes(old_plan))?;
        let (mut texts, mut edits) = (BTreeMap::new(), Vec::new());
        for path in replay.generated.iter_paths() {
            let entries =
                replay.generated.read_entries(path, self.store.read_file(&updated_tree, path)?.as_deref(), false);
            texts.extend(entries.into_iter().map(|(id, text)| (id, (path, text))));
        }
        for (rule, key, old_text) in old_plan.generated_entries.values().flat_map(|state| state.iter()) {
            let id = (rule.into(), key.into());
            let separator = self.engine.rules.find_site(rule).map_or("", |site| site.get_separator());
            let is_edited = |(path, text): &(&TreePath, String)| {
                let [old, new] = [old_text, text].map(|text| text.trim_end().trim_end_matches(separator));
                compare_entries(old, new, replay.generated.get_language(path)) > Similarity::Rewrapped
            };
            if !key.is_empty() && texts.get(&id).is_none_or(is_edited) {
                edits.push(EntryEdit {
                    new_text: texts.get(&id).map(|(_, text)| text.clone()),
                    old_text: old_text.into(),
                    id,
                });
            }
        }
        let conflicting_paths =
            BTreeSet::from_iter(replay.steps.iter().flat_map(|step| &step.conflicts).map(|(path, _)| path));
        edits.retain(|edit| {
            !replay.generated.list_paths(&edit.id).iter().any(|path| {
                conflicting_paths.contains(path)
                    && (replay.edited_ids.contains(&edit.id) || replay.generated.is_whole_file(path))
            })
        });
        for edit in edits.iter().filter(|edit| !replay.edited_ids.contains(&edit.id)) {
            if let Some((path, _)) = texts.get(&edit.id)
                && replay.merge_edit(&replay.tip, edit)?.is_none()
            {
                let title = format!(
                    "your edit to the entry `{}` of `{}` in {path} does not merge into the new release",
                    edit.id.1, edit.id.0
                );
                return refuse(
                    title,
                    "it is part of a generated commit; move it to a commit of its own, which can stop at the conflict",
                );
            }
        }
        let tree = replay.apply_edits(replay.tip.clone(), &edits)?;
        if tree == replay.tip {
            return Ok(());
        }
        replay.add_step(tree, &self.store.describe_new_commit("Carry the manual edits in generated commits")?)
    }
}
