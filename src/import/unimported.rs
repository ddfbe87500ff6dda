//! Determines which mentions of an attribute its spec covers.

use super::Reader;
use super::draft::{Draft, ItemKind, KeyGroup, SourceSpan, UnimportedItem};
use crate::model::Attribute;
use crate::rules::{EntryKind, Mode, Site};
use crate::template::RuleContext;
use crate::text::{Extent, Language, Similarity, compare_entries};
use crate::tree::TreePath;
use crate::uses::{CODEGEN_DIRECTORY, SourceLine};
use std::{collections::HashMap, ops::RangeInclusive, path::Path};

/// A set of line ranges per file.
#[derive(Default)]
pub struct LineSet(HashMap<TreePath, Vec<RangeInclusive<usize>>>);

impl<'a> FromIterator<&'a SourceSpan> for LineSet {
    fn from_iter<T: IntoIterator<Item = &'a SourceSpan>>(locations: T) -> Self {
        let mut line_set = Self::default();
        for location in locations {
            line_set.0.entry(location.file.path.clone()).or_default().push(location.get_line_range());
        }
        line_set
    }
}

impl LineSet {
    pub fn contains(&self, line: &SourceLine) -> bool {
        self.0.get(&line.file).is_some_and(|ranges| ranges.iter().any(|range| range.contains(&line.line)))
    }
}

impl Draft {
    /// Iterates over the code that the spec covers.
    pub fn iter_imported_spans(&self) -> impl Iterator<Item = &SourceSpan> {
        self.tracked_spans
            .iter()
            .filter(|(key_group, _)| *key_group != KeyGroup::Unimported)
            .map(|(_, location)| location)
    }

    /// The constructs that contain no unimported code. The record is always replaced, because a
    /// tree cannot have it twice.
    pub fn list_replaced_spans(&self) -> Vec<SourceSpan> {
        let is_imported = |construct: &&SourceSpan| {
            let mut spans = self.tracked_spans.iter();
            !spans.any(|(key_group, location)| *key_group == KeyGroup::Unimported && location.overlaps(construct))
        };
        let exclusions = self.tracked_spans.iter().filter(|(key_group, location)| {
            *key_group == KeyGroup::Excludes && location.file.source.language == Language::Tablegen
        });
        let constructs = self.constructs.iter().filter(is_imported).chain(exclusions.map(|(_, location)| location));
        constructs.chain([&self.record_location]).filter(|_| !self.is_generated).cloned().collect()
    }

    pub fn uses_option(&self, name: &str) -> bool {
        let is_read = |(_, code): (_, &str)| code.contains(&format!("Opts().{name}"));
        self.spec.languages.iter().any(|language| language == name) || self.spec.code.iter_blocks().any(is_read)
    }

    /// Lists the `mentions` that are neither tracked by this draft nor in `imported_lines`.
    pub fn report_mentions(&mut self, mentions: Vec<SourceLine>, imported_lines: &LineSet) {
        let tracked_lines = LineSet::from_iter(self.tracked_spans.iter().map(|(_, location)| location));
        let unimported_lines =
            mentions.into_iter().filter(|line| !tracked_lines.contains(line) && !imported_lines.contains(line));
        // Such a line may be a generated lowering that an edit made unrecognizable.
        let to_item = |line: SourceLine| match self.is_generated && line.file.contains(CODEGEN_DIRECTORY) {
            true => UnimportedItem::from_mention(line).with_kind(ItemKind::Meaning),
            false => UnimportedItem::from_mention(line),
        };
        self.unimported.extend(unimported_lines.map(to_item));
    }
}

impl Reader<'_> {
    /// Tracks the entries of the attribute that its spec generates. `attribute` is the draft's model.
    pub fn track_site_entries(
        &self,
        draft: &mut Draft,
        attribute: &Attribute,
        context: &RuleContext,
        mentions: &[SourceLine],
    ) {
        let mut keys = attribute.list_keys(self.engine.get_facts());
        keys.extend(draft.spec.diagnostic.iter().map(|diagnostic| diagnostic.name.clone()));
        keys.extend(draft.spec.subset.iter().map(|subset| subset.name.clone()));
        let is_attribute_site = |site: &&Site| site.entry_kind == EntryKind::Attribute && site.mode == Mode::Own;
        for site in self.engine.rules.sites.iter().filter(is_attribute_site) {
            let file_names =
                Vec::from_iter(site.list.target.paths.iter().filter_map(|path| Path::new(path).file_name()?.to_str()));
            let is_mentioned = |line: &SourceLine| file_names.iter().any(|file_name| line.file.ends_with(file_name));
            // Only the mentions in a generated attribute's entries need tracking.
            let is_relevant = !draft.is_generated || mentions.iter().any(is_mentioned);
            let Some((file, list)) = is_relevant.then(|| self.get_list(site.get_id())).flatten() else {
                continue;
            };
            for entry in keys.iter().flat_map(|key| list.iter_by_key(key)) {
                let is_expected = !site.is_retired()
                    && site
                        .when
                        .as_ref()
                        .is_none_or(|condition| context.evaluate_condition(condition).unwrap_or(false));
                if !is_expected {
                    continue;
                }
                let location = SourceSpan::new(&file, file.source.get_entry_span(entry, site.get_layout()));
                let is_equal = site.each.is_none() && equals_generated_text(site, &location, context);
                if is_equal || draft.is_generated {
                    draft.track_span(KeyGroup::Record, location.clone());
                }
                // Elsewhere, a hand-written entry is the same declaration in another form.
                let is_read_as_code = file.source.language == Language::Cpp
                    && location.get_normalized_code().contains(&draft.get_class_name());
                match entry.is_shared && site.list.extent == Extent::Case {
                    true => draft.constructs.push(location.to_case_label()),
                    false if is_equal || !is_read_as_code => draft.constructs.push(location),
                    false => {}
                }
            }
        }
    }
}

fn equals_generated_text(site: &Site, location: &SourceSpan, context: &RuleContext) -> bool {
    let (actual_text, language) = (location.get_text(), location.file.source.language);
    context.render_entry(site, language, None).is_ok_and(|expected_text| {
        let [expected, actual] =
            [&expected_text, &actual_text].map(|text| text.trim_end().trim_end_matches(site.get_separator()));
        compare_entries(expected, actual, language) <= Similarity::CommentsDiffer
    })
}
