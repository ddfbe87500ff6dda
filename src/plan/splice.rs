//! Applies the slot actions, one file at a time.

use super::scan::{self, CreatedFile, SiteScan};
use super::slot::{Ownership, Slot, SlotAction};
use super::{Action, Change, Edit, Operation};
use crate::diagnostic::{Diagnostic, Result, refuse};
use crate::rules::Mode;
use crate::text::{AnchorError, Editor, List, Source};
use std::sync::Arc;

/// Applies the actions of `site_scans`, which are the sites of one file in rule order.
/// Returns the change and any warnings. `line_break` is used only for a new file.
pub fn splice_sites(
    site_scans: &mut [SiteScan],
    operation: Operation,
    line_break: &str,
) -> Result<(Option<Change>, Vec<Diagnostic>)> {
    let before = site_scans[0].file.source.clone();
    let (mut after, mut edits, mut warnings) = (before.clone(), Vec::new(), Vec::new());
    for site_scan in &mut *site_scans {
        // Only an optional site can fail after a partial edit without aborting the other sites.
        let checkpoint = site_scan.site.list.target.optional.then(|| after.clone());
        match site_scan
            .refresh_list(&after, operation, &mut warnings)?
            .and_then(|()| site_scan.apply_actions(&mut after))
        {
            Ok(()) => edits.extend(site_scan.slots.iter().filter_map(Slot::to_edit)),
            Err(anchor_error) => {
                warnings.push(scan::report_missing_anchor(site_scan.site, &site_scan.file, &anchor_error)?);
                after = checkpoint.unwrap_or(after);
                (site_scan.slots.iter_mut()).for_each(|slot| slot.action = SlotAction::Skip);
            }
        }
    }
    if after.get_file_bytes() == before.get_file_bytes() {
        return Ok((None, warnings));
    }
    let mut change = Change { after: Some(after.get_file_bytes().into()), before: Some(before), edits };
    if let Some(CreatedFile { empty_text, exists }) = &site_scans[0].created_file {
        let text = after.extract_text(&after.get_full_span());
        if !exists {
            (change.before, change.after) = (None, Some(text.replace('\n', line_break).into()));
        } else if text == *empty_text {
            change.after = None;
        }
    }
    Ok((Some(change), warnings))
}

/// Applies the action of a whole-file `slot`. `line_break` is used only for a new file.
pub fn splice_whole_file(slot: &Slot, before: Option<Arc<Source>>, line_break: &str) -> Option<Change> {
    let edit = slot.to_edit()?;
    let line_break = before.as_ref().map_or(line_break, |source| source.get_line_break(0));
    let encode_text = |text: &String| format!("{text}\n").replace('\n', line_break).into_bytes();
    let change = Change { after: edit.text.as_ref().map(encode_text), before, edits: vec![edit] };
    (change.get_bytes_after() != change.get_bytes_before()).then_some(change)
}

impl Slot {
    fn to_edit(&self) -> Option<Edit> {
        let (action, text) = match &self.action {
            SlotAction::Skip | SlotAction::Keep(_) => return None,
            SlotAction::Add => (Action::Add, self.expected_text.clone()),
            SlotAction::Replace(_, text) => (Action::Change, Some(text.clone())),
            SlotAction::Delete(_) => (Action::Delete, None),
        };
        let before = match (&self.ownership, &self.action) {
            (Ownership::Generated { base, .. }, _) => Some(base.clone()),
            (_, SlotAction::Replace(index, _) | SlotAction::Delete(index)) => {
                Some(self.existing_entries[*index].text.clone())
            }
            _ => None,
        };
        Some(Edit { action, rule: self.rule.clone(), context: self.owners[0].clone(), before, text })
    }
}

impl SiteScan<'_> {
    fn has_pending_edits(&self) -> bool {
        let is_unchanged = |slot: &Slot| matches!(slot.action, SlotAction::Skip | SlotAction::Keep(_));
        !self.slots.iter().all(is_unchanged)
    }

    /// Parses the list again if other sites have edited `source`.
    fn refresh_list(
        &mut self,
        source: &Arc<Source>,
        operation: Operation,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Result<(), AnchorError>> {
        let (site, path) = (self.site, &self.file.path);
        let is_stale = self.list.is_some() && !Arc::ptr_eq(source, &self.file.source);
        if is_stale && (self.has_pending_edits() || site.mode != Mode::Own || site.count.is_some()) {
            let list = match source.parse_list(site.list.get_list_pattern()) {
                Ok(list) => list,
                Err(anchor_error) => return Ok(Err(anchor_error)),
            };
            if site.mode != Mode::Own {
                scan::read_slots(site, path, source, Some(&list), &mut self.slots)?;
            }
            let is_unmodified = |slot: &&Slot| {
                let current_entries = scan::read_entries(site, source, &list, &slot.key);
                (current_entries.iter().map(|entry| &entry.text))
                    .eq(slot.existing_entries.iter().map(|entry| &entry.text))
            };
            if let Some(slot) = self.slots.iter().find(|slot| !is_unmodified(slot)) {
                let title = format!("another rule edits the entry {} of `{}` in {path}", slot.key, slot.rule);
                return refuse(title, "restrict one of the two rules with its `holds` or `scope` key");
            }
            self.list = Some(list.into());
        }
        if site.mode != Mode::Own {
            for slot in &mut self.slots {
                warnings.extend(slot.decide_rewrite_action(site.mode, operation)?);
            }
        }
        Ok(Ok(()))
    }

    fn apply_actions(&mut self, source: &mut Arc<Source>) -> Result<(), AnchorError> {
        let (site, pattern) = (self.site, self.site.list.get_list_pattern());
        if !self.has_pending_edits() && (site.count.is_none() || self.list.is_none()) {
            return Ok(());
        }
        let source = Arc::make_mut(source);
        let mut list = match (&self.list, &site.section) {
            (Some(list), _) => List::clone(list),
            (None, section) => {
                section.iter().for_each(|section| source.add_section(section));
                source.parse_list(pattern)?
            }
        };
        let mut editor = Editor { source, layout: site.get_layout() };
        let mut changes = Vec::new();
        for slot in &self.slots {
            let (index, text) = match &slot.action {
                SlotAction::Replace(index, text) => (*index, Some(text)),
                SlotAction::Delete(index) => (*index, None),
                SlotAction::Skip | SlotAction::Keep(_) | SlotAction::Add => continue,
            };
            changes.extend(list.iter_by_key(&slot.key).nth(index).map(|entry| (entry.clone(), text)));
        }
        changes.sort_by_key(|(entry, _)| std::cmp::Reverse(entry.span.start));
        for (entry, text) in &changes {
            editor.set_entry(entry, text.map(String::as_str));
        }
        let has_additions = self.slots.iter().any(|slot| slot.action == SlotAction::Add);
        let has_deletions = changes.iter().any(|(_, text)| text.is_none());
        if has_deletions || has_additions && !changes.is_empty() {
            list = editor.source.parse_list(pattern)?;
        }
        if has_additions {
            let expected_entries =
                (self.slots.iter()).filter_map(|slot| Some((&*slot.key, slot.expected_text.as_deref()?)));
            // Insert the generated entry even if a hand-written statement has the same key.
            for slot in self.slots.iter().filter(|slot| slot.action == SlotAction::Add) {
                list.hide_key(&slot.key);
            }
            editor.insert_entries(&list, &expected_entries.collect::<Vec<_>>())?;
        } else if has_deletions {
            editor.remove_redundant_parentheses(&list);
            (site.section.iter()).for_each(|section| editor.source.remove_unused_section(section));
        }
        for keys in &self.orders {
            let list = editor.source.parse_list(pattern)?;
            editor.sort_entries(&list, keys);
        }
        let is_count_updated = (site.count.as_ref()).map_or(Ok(false), |count| editor.update_count(pattern, count))?;
        if is_count_updated && !self.has_pending_edits() {
            // Only the count changed. Report that as a change to the generated entries.
            for slot in &mut self.slots {
                if let SlotAction::Keep(index) = slot.action {
                    slot.action = SlotAction::Replace(index, slot.existing_entries[index].text.clone());
                }
            }
        }
        Ok(())
    }
}
