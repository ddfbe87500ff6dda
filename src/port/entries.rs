//! Reads and writes the generated entries in any version of a file.

use crate::diagnostic::Result;
use crate::diff::find_hunks;
use crate::ledger::Ledger;
use crate::plan::Plan;
use crate::rules::{Mode, Site};
use crate::text::{Editor, Entry, Language, List, Source, Span};
use crate::tree::TreePath;
use std::collections::{BTreeMap, BTreeSet};

/// A rule and a key.
pub type EntryId = (String, String);

/// The text of entries. A whole file is one entry.
pub type EntryTexts = BTreeMap<EntryId, String>;

/// The entries that the specs have generated on the old branch.
pub struct GeneratedCode<'a> {
    /// As the specs generate them there, or else as an earlier version did.
    pub texts: EntryTexts,
    /// The sites that may have entries at each path, in any release.
    sites_by_path: BTreeMap<TreePath, Vec<&'a Site>>,
    whole_files: BTreeMap<TreePath, EntryId>,
    /// The text that a file has before its first entry, if rules create it.
    empty_files: BTreeMap<TreePath, String>,
}

/// Without the last line break, as the rules generate an entry.
fn read_text(source: &Source, span: &Span) -> String {
    source.extract_text(span).trim_end_matches('\n').into()
}

impl<'a> GeneratedCode<'a> {
    /// `plan` updates the old branch.
    pub fn new(plan: &'a Plan, ledger: &Ledger) -> Result<Self> {
        let (engine, checkout) = (&plan.engine, &plan.engine.tree.checkout);
        let states =
            plan.generated_entries.iter().flat_map(|(name, state)| ledger.get_states(name).iter().chain([state]));
        let to_pair = |(rule, key, text): (&str, &str, &str)| ((rule.into(), key.into()), text.into());
        let texts = EntryTexts::from_iter(states.flat_map(|state| state.iter()).map(to_pair));
        let (mut sites_by_path, mut empty_files) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        let rules = BTreeSet::from_iter(texts.keys().map(|(rule, _)| &**rule));
        for site in engine.rules.sites.iter().filter(|site| site.mode != Mode::Own || rules.contains(site.get_id())) {
            for path in site.list.target.paths.iter().map(|path| checkout.to_tree_path(path)) {
                if let Some(template) = &site.list.target.create {
                    empty_files.insert(path.clone(), engine.render_empty_file(template)?);
                }
                sites_by_path.entry(path).or_default().push(site);
            }
        }
        let locate_file = |id: &EntryId| {
            let rule = engine.rules.new_files.iter().find(|rule| rule.id == id.0)?;
            Some((checkout.to_tree_path(&format!("{}/{}", rule.folder, id.1)), id.clone()))
        };
        Ok(Self { whole_files: texts.keys().filter_map(locate_file).collect(), texts, sites_by_path, empty_files })
    }

    pub fn iter_paths(&self) -> impl Iterator<Item = &TreePath> {
        self.sites_by_path.keys().chain(self.whole_files.keys())
    }

    pub fn has_path(&self, path: &str) -> bool {
        self.sites_by_path.contains_key(path) || self.whole_files.contains_key(path)
    }

    pub fn is_whole_file(&self, path: &str) -> bool {
        self.whole_files.contains_key(path)
    }

    /// The paths at which a release may have the entry `id`.
    pub fn list_paths(&self, id: &EntryId) -> Vec<&TreePath> {
        let sites = self.sites_by_path.iter().filter(|(_, sites)| sites.iter().any(|site| site.get_id() == id.0));
        let files = self.whole_files.iter().filter(|(_, file_id)| *file_id == id);
        sites.map(|(path, _)| path).chain(files.map(|(path, _)| path)).collect()
    }

    fn list_sites(&self, path: &str) -> &[&'a Site] {
        self.sites_by_path.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn get_language(&self, path: &str) -> Language {
        let declared_language = self.list_sites(path).first().and_then(|site| site.list.target.language);
        if self.is_whole_file(path) { Language::Text } else { declared_language.unwrap_or(Language::from_path(path)) }
    }

    /// Of several entries with one key, the generated one is the most similar to its text.
    fn find_entry<'l>(
        &self,
        source: &Source,
        site: &Site,
        list: &'l List,
        id: &EntryId,
    ) -> Option<(&'l Entry, String)> {
        let entries = list
            .iter_by_key(&id.1)
            .map(|entry| (entry, read_text(source, &source.get_entry_span(entry, site.get_layout()))));
        let measure_distance = |text: &str| {
            let hunks = find_hunks(self.texts.get(id).map_or(&[], String::as_bytes), text.as_bytes());
            hunks.iter().map(|hunk| hunk.old.len() + hunk.new.len()).sum::<usize>()
        };
        entries.min_by_key(|(_, text)| if list.get_indexes(&id.1).len() > 1 { measure_distance(text) } else { 0 })
    }

    /// With `includes_rewritten`, also reads all of the tree's own entries that a rule may rewrite.
    pub fn read_entries(&self, path: &str, bytes: Option<&[u8]>, includes_rewritten: bool) -> EntryTexts {
        let (Some(bytes), mut texts) = (bytes, EntryTexts::new()) else { return EntryTexts::new() };
        let source = Source::new(bytes.into(), self.get_language(path));
        if let Some(id) = self.whole_files.get(path) {
            texts.insert(id.clone(), read_text(&source, &source.get_full_span()));
        }
        for site in self.list_sites(path) {
            let Ok(list) = source.parse_list(site.list.get_list_pattern()) else { continue };
            let ids = list.entries.iter().map(|entry| (site.get_id().into(), entry.key.clone()));
            for id in ids.filter(|id| self.texts.contains_key(id) || includes_rewritten && site.mode != Mode::Own) {
                texts.extend(self.find_entry(&source, site, &list, &id).map(|(_, text)| (id, text)));
            }
        }
        texts
    }

    pub fn get_empty_file(&self, path: &str) -> &str {
        self.empty_files.get(path).map_or("", String::as_str)
    }

    /// Also deletes the tree's own entries that a rule may rewrite.
    pub fn delete_all_entries(&self, path: &str, bytes: Option<Vec<u8>>) -> Option<Vec<u8>> {
        let changes = self.read_entries(path, bytes.as_deref(), true).into_keys().map(|id| (id, None)).collect();
        self.write_entries(path, bytes, &changes)
    }

    /// Replaces each entry of `changes` that the file has, or deletes it if its text is `None`.
    pub fn write_entries(
        &self,
        path: &str,
        bytes: Option<Vec<u8>>,
        changes: &BTreeMap<EntryId, Option<String>>,
    ) -> Option<Vec<u8>> {
        let mut source = Source::new(bytes?, self.get_language(path));
        if let Some(text) = self.whole_files.get(path).and_then(|id| changes.get(id)) {
            return text.as_ref().map(|text| format!("{text}\n").replace('\n', source.get_line_break(0)).into());
        }
        for site in self.list_sites(path).iter().filter(|site| changes.keys().any(|id| id.0 == site.get_id())) {
            let pattern = site.list.get_list_pattern();
            let Ok(list) = source.parse_list(pattern) else { continue };
            let site_changes = changes.iter().filter(|(id, _)| id.0 == site.get_id());
            let mut edits = Vec::from_iter(
                site_changes.filter_map(|(id, text)| Some((self.find_entry(&source, site, &list, id)?.0, text))),
            );
            edits.sort_by_key(|(entry, _)| std::cmp::Reverse(entry.span.start));
            let mut editor = Editor { source: &mut source, layout: site.get_layout() };
            edits.iter().for_each(|(entry, text)| editor.set_entry(entry, text.as_deref()));
            if edits.iter().any(|(_, text)| text.is_none())
                && let Ok(list) = editor.source.parse_list(pattern)
            {
                editor.remove_redundant_parentheses(&list);
                site.section.iter().for_each(|section| editor.source.remove_unused_section(section));
                site.count.iter().for_each(|count| drop(editor.update_count(pattern, count)));
            }
        }
        let is_empty =
            self.empty_files.get(path).is_some_and(|text| *text == source.extract_text(&source.get_full_span()));
        (!is_empty).then(|| source.get_file_bytes().into())
    }
}
