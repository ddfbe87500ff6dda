//! Reads the slots of a site or a new file. This module decides no actions.

use super::slot::{ExistingEntry, Slot};
use super::{Operation, shadowing};
use crate::diagnostic::{Diagnostic, Result, refuse};
use crate::ledger::Ledger;
use crate::rules::{Mode, NewFile, Site};
use crate::template::{AnchorLookup, Engine, RuleContexts};
use crate::text::{AnchorError, Entry, Language, List, Source};
use crate::tree::File;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub enum RuleScan<'a> {
    /// The rule does not apply to the current specs.
    NotApplicable,
    /// The tree does not require the site, for this reason.
    NotRequired(String),
    /// The tree lacks this optional file or directory.
    MissingOptionalPath(String),
    /// An optional file lacks the anchor.
    Warning(Diagnostic),
    Site(SiteScan<'a>),
    /// Each slot is a whole file, which may exist.
    Files(Vec<(Slot, Option<Arc<Source>>)>),
}

pub struct SiteScan<'a> {
    pub site: &'a Site,
    pub file: File,
    /// Set if the rule file has the key `create`.
    pub created_file: Option<CreatedFile>,
    /// `None` if the section that contains the list has yet to be added.
    pub list: Option<Arc<List>>,
    pub slots: Vec<Slot>,
    /// Key sequences that give the order in which to sort the entries.
    pub orders: Vec<Vec<String>>,
}

/// A file that exists only while it has entries.
pub struct CreatedFile {
    pub empty_text: String,
    pub exists: bool,
}

impl<'a> RuleScan<'a> {
    pub fn from_site(
        site: &'a Site,
        engine: &Arc<Engine>,
        contexts: &RuleContexts,
        ledger: &Ledger,
        operation: Operation,
    ) -> Result<Self> {
        let mut slots = Slot::collect_for_site(site, contexts, ledger)?;
        if slots.is_empty() {
            return Ok(Self::NotApplicable);
        }
        if !site.used_by.is_empty() {
            let is_removable = |slot: &Slot| {
                let references_helper = |entry_key: &str, text: &str| match &site.used_as {
                    Some(pattern) => pattern.get_regex().is_match(text.as_bytes()),
                    None => entry_key != slot.key && text.contains(&slot.key),
                };
                is_used_only_by_current_specs(&site.used_by, references_helper, engine, contexts)
            };
            slots.retain(|slot| is_retained(slot, operation) || is_removable(slot));
        }
        let is_expected = slots.iter().any(|slot| slot.is_expected);
        let fact = &site.list;
        let (file, list) = match engine.find_anchor(fact)? {
            AnchorLookup::Found(file, list)
                if is_expected || slots.iter().any(|slot| list.get(&slot.key).is_some()) =>
            {
                (file, Some(list))
            }
            AnchorLookup::Found(..) => return Ok(Self::NotApplicable),
            _ if !is_expected => return Ok(Self::NotApplicable),
            AnchorLookup::NotRequired(reason) => return Ok(Self::NotRequired(reason)),
            AnchorLookup::FileNotFound if fact.target.optional => {
                return Ok(Self::MissingOptionalPath(engine.tree.checkout.to_tree_path(&fact.target.paths[0])));
            }
            AnchorLookup::FileNotFound => return Err(engine.diagnose_missing_file(fact).into()),
            AnchorLookup::AnchorNotFound(file, anchor_error)
                if site.section.is_some() && anchor_error.matched_lines.is_empty() =>
            {
                (file, None)
            }
            AnchorLookup::AnchorNotFound(file, anchor_error) => {
                return check_conflict_markers(&file)
                    .and_then(|()| report_missing_anchor(site, &file, &anchor_error).map(Self::Warning));
            }
        };
        check_conflict_markers(&file)?;
        read_slots(site, &file.path, &file.source, list.as_deref(), &mut slots)?;
        for slot in &mut slots {
            check_hidden_record(&file, slot)?;
            if !operation.is_removal() {
                shadowing::check_class_shadowing(site, &file, slot)?;
            }
            slot.helper_text = render_unused_helper(site, slot)?;
        }
        let exists = engine.tree.find_target_file(&fact.target)?.is_some();
        let empty_text = fact.target.create.as_ref().map(|template| engine.render_empty_file(template)).transpose()?;
        let created_file = empty_text.map(|empty_text| CreatedFile { empty_text, exists });
        Ok(Self::Site(SiteScan { site, file, created_file, list, slots, orders: Vec::new() }))
    }

    pub fn from_new_file(
        rule: &NewFile,
        engine: &Engine,
        contexts: &RuleContexts,
        operation: Operation,
    ) -> Result<Self> {
        let (tree, mut files, mut has_directory) = (&engine.tree, Vec::<(Slot, _)>::new(), None);
        for context in contexts.get_by_kind(rule.entry_kind) {
            let mut expected_files = BTreeMap::new();
            if context.evaluate_condition(&rule.when)? {
                for item_context in context.expand_each(rule.each.as_deref())? {
                    expected_files.insert(item_context.evaluate_string(&rule.path)?, item_context);
                }
            }
            if !*has_directory.get_or_insert_with(|| tree.has_directory(&rule.folder)) {
                match expected_files.is_empty() {
                    true => continue,
                    false => return Ok(Self::MissingOptionalPath(tree.checkout.to_tree_path(&rule.folder))),
                }
            }
            let owned_keys = context.evaluate_strings(&rule.owns)?;
            for key in BTreeSet::from_iter(owned_keys.into_iter().chain(expected_files.keys().cloned())) {
                let (path, item_context) = (format!("{}/{key}", rule.folder), expected_files.get(&key));
                let is_expected = item_context.is_some();
                // A helper's owners are the spec entries that require it or, if none does, all.
                if let Some(index) = files.iter().position(|(slot, _)| slot.is_helper && slot.key == key) {
                    let (shared_slot, _) = &mut files[index];
                    if shared_slot.is_expected == is_expected {
                        shared_slot.owners.push(context.clone());
                    }
                    if shared_slot.is_expected || !is_expected {
                        continue;
                    }
                    files.remove(index);
                }
                // Comments in the file are significant, so it is compared as plain text.
                let source = tree.get_file(&path, Some(Language::Text))?.map(|file| file.source);
                if source.is_none() && !is_expected {
                    continue;
                }
                let existing_entries = source.iter().map(|source| ExistingEntry {
                    text: source.extract_text(&source.get_full_span()),
                    first_line: 1,
                    lines: 1..=source.get_line_number(source.get_full_span().end - 1),
                    is_shared: false,
                    is_conditional: false,
                });
                let slot = Slot {
                    rule: rule.id.clone(),
                    path: tree.resolve_path(&path)?,
                    key,
                    owners: vec![context.clone()],
                    is_expected,
                    expected_text: item_context
                        .map(|context| context.render_text(rule.get_text_source()))
                        .transpose()?,
                    existing_entries: existing_entries.collect(),
                    is_whole_file: true,
                    is_helper: !rule.used_by.is_empty(),
                    has_separate_digest: !rule.used_by.is_empty() || rule.each.is_some(),
                    is_optional: rule.is_test,
                    ..Slot::default()
                };
                files.push((slot, source));
            }
        }
        if !rule.used_by.is_empty() {
            files.retain(|(slot, _)| {
                is_retained(slot, operation)
                    || is_used_only_by_current_specs(&rule.used_by, |_, _| true, engine, contexts)
            });
        }
        Ok(Self::Files(files))
    }

    pub fn as_site_scan(&mut self) -> Option<&mut SiteScan<'a>> {
        match self {
            Self::Site(site_scan) => Some(site_scan),
            _ => None,
        }
    }

    /// Returns the slots whose ownership must be resolved.
    pub fn get_tracked_slots(&mut self) -> Vec<&mut Slot> {
        match self {
            Self::Site(SiteScan { site, slots, .. }) => {
                slots.iter_mut().filter(|slot| slot.is_amended || site.mode == Mode::Own).collect()
            }
            Self::Files(files) => files.iter_mut().map(|(slot, _)| slot).collect(),
            Self::NotApplicable | Self::NotRequired(_) | Self::MissingOptionalPath(_) | Self::Warning(_) => Vec::new(),
        }
    }
}

fn is_retained(slot: &Slot, operation: Operation) -> bool {
    slot.is_expected && !operation.is_removal()
}

/// Whether at least one entry in `site_ids` uses the helper, and all that do belong to `contexts`.
fn is_used_only_by_current_specs(
    site_ids: &[String],
    uses_helper: impl Fn(&str, &str) -> bool,
    engine: &Engine,
    contexts: &RuleContexts,
) -> bool {
    let referencing_keys = site_ids.iter().map(|id| engine.get_list(id)).flat_map(|entries| {
        (entries.iter_keys()).filter(|key| entries.get_entry_text(key).is_some_and(|text| uses_helper(key, &text)))
    });
    let mut referencing_keys = referencing_keys.peekable();
    referencing_keys.peek().is_some()
        && referencing_keys.all(|key| contexts.iter_entries().any(|context| context.get_name() == key))
}

/// Renders the text of a helper that the current spec entries no longer require.
fn render_unused_helper(site: &Site, slot: &Slot) -> Result<Option<String>> {
    if !slot.is_helper || slot.is_expected || slot.existing_entries.is_empty() {
        return Ok(None);
    }
    let text = slot.owners[0].with_variable("item", &*slot.key).render_entry(site, slot.language, None)?;
    Ok(Some(text).filter(|text| !text.is_empty()))
}

fn check_conflict_markers(file: &File) -> Result<()> {
    match file.source.find_conflict_marker() {
        Some(line) => refuse(format!("{}:{line} has a conflict marker", file.path), "finish the merge first"),
        None => Ok(()),
    }
}

/// An unclosed bracket hides the records after it, which would then be added a second time.
fn check_hidden_record(file: &File, slot: &Slot) -> Result<()> {
    let is_missing_record = slot.is_record() && slot.is_expected && slot.existing_entries.is_empty();
    if is_missing_record && file.source.contains_text(&format!("\ndef {} :", slot.key)) {
        let title = format!("{} has the record {} inside a comment or an unclosed block", file.path, slot.key);
        return refuse(title, "close the `{` or `[{` above the record, or delete the record");
    }
    Ok(())
}

/// A missing anchor is only a warning in an optional file.
pub fn report_missing_anchor(site: &Site, file: &File, anchor_error: &AnchorError) -> Result<Diagnostic> {
    let diagnostic = site.list.diagnose_missing_anchor(&file.path, anchor_error);
    match site.list.target.optional {
        true => Ok(diagnostic),
        false => Err(diagnostic.into()),
    }
}

pub fn read_slots(site: &Site, path: &str, source: &Source, list: Option<&List>, slots: &mut [Slot]) -> Result<()> {
    for slot in slots {
        (slot.path, slot.language) = (path.into(), source.language);
        slot.existing_entries = list.map_or_else(Vec::new, |list| read_entries(site, source, list, &slot.key));
        let first_text = slot.existing_entries.first().map(|entry| &*entry.text);
        let render_entry = || slot.owners[0].render_entry(site, source.language, first_text);
        slot.expected_text = slot.is_expected.then(render_entry).transpose()?;
    }
    Ok(())
}

pub fn read_entries(site: &Site, source: &Source, list: &List, key: &str) -> Vec<ExistingEntry> {
    list.iter_by_key(key).map(|entry| read_entry(site, source, entry)).collect()
}

pub fn read_entry(site: &Site, source: &Source, entry: &Entry) -> ExistingEntry {
    let span = source.get_entry_span(entry, site.get_layout());
    ExistingEntry {
        text: source.extract_text(&span),
        first_line: source.get_line_number(span.start),
        lines: source.get_line_number(entry.span.start)..=source.get_line_number(entry.span.end - 1),
        is_shared: entry.is_shared,
        is_conditional: entry.is_conditional,
    }
}
