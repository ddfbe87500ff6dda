//! Imports a fork's changes to existing attributes as `[[amend]]` tables.

use super::baseline::BaselineLines;
use super::draft::UnimportedItem;
use super::record::{Definition, spellings};
use super::selection::Selection;
use super::unimported::LineSet;
use super::{Entry, Reader};
use crate::model::{Attribute, ExplicitForm, Spelling, remove_duplicates};
use crate::spec::Amend;
use crate::uses;

/// The fields that an `[[amend]]` can change.
const AMENDABLE_FIELDS: [&str; 3] = ["Documentation", "Spellings", "Subjects"];

fn subtract_items<T: PartialEq + Clone>(items: &[T], excluded: &[T]) -> Vec<T> {
    items.iter().filter(|item| !excluded.contains(item)).cloned().collect()
}

impl Reader<'_> {
    /// Lists the attributes that follow `name` in its `MutualExclusions` records, except those in
    /// `new`, whose own specs declare the exclusion.
    fn list_exclusions(&self, name: &str, selection: &Selection) -> Vec<String> {
        let lists = self
            .exclusions
            .iter()
            .map(|exclusion| exclusion.members.iter().skip_while(|member| *member != name).skip(1));
        remove_duplicates(lists.flatten().filter(|other_name| !selection.has_record(other_name)).cloned())
    }

    /// Each entry also lists the lines that mention its attribute and that `baseline` lacks.
    pub fn read_amendments(
        &self,
        baseline: &Reader,
        selection: &Selection,
        baseline_lines: &BaselineLines,
    ) -> Vec<Entry> {
        let read_entry = |record: Definition| {
            let (amend, unimported) = self.read_amendment(&record, baseline, selection)?;
            let docs = record
                .get_value("Documentation")
                .as_items()
                .iter()
                .filter_map(|value| self.records.get(value.as_name()?));
            let exclusions = self.exclusions.iter().filter(|exclusion| {
                exclusion.members.first().is_some_and(|name| name == record.name)
                    && baseline.exclusions.iter().all(|original| original.members != exclusion.members)
            });
            let get_original = |record: Definition| {
                (
                    record.get_location(),
                    baseline.records.get(record.name).map_or_default(|original| original.get_location().get_text()),
                )
            };
            let (name, mut amended_spans) = (record.name, Vec::from_iter(docs.map(get_original)));
            amended_spans.extend(exclusions.map(|exclusion| (exclusion.location.clone(), String::new())));
            // Git merges the record if the amendment covers only part of the change.
            amended_spans.extend(unimported.is_empty().then(|| get_original(record)));
            amended_spans.retain(|_| amend.is_some());
            Some(Entry { amended_spans, ..Entry::new(name, amend.map(|amend| amend.to_string()), unimported) })
        };
        let mut entries =
            Vec::from_iter(self.records.iter_definitions().filter(Definition::is_attribute).filter_map(read_entry));
        let attributes =
            Vec::from_iter(entries.iter().map(|entry| Attribute::from_tree(&entry.name, self.engine.get_facts())));
        let (checkout, attributes) = (&self.engine.tree.checkout, Vec::from_iter(&attributes));
        let lowerings = uses::find_matches(checkout, uses::CODEGEN_DIRECTORY, &attributes);
        for (entry, mut lines) in entries.iter_mut().zip(uses::find_mention_lines(checkout, &attributes, &lowerings)) {
            let replaced_lines = LineSet::from_iter(entry.amended_spans.iter().map(|(location, _)| location));
            lines.retain(|line| !baseline_lines.contains(line) && !replaced_lines.contains(line));
            entry.left.extend(lines.into_iter().map(UnimportedItem::from_mention));
        }
        entries
    }

    /// Returns `None` if the attribute is unchanged since `baseline`.
    fn read_amendment(
        &self,
        current_record: &Definition,
        baseline: &Reader,
        selection: &Selection,
    ) -> Option<(Option<Amend>, Vec<UnimportedItem>)> {
        let (name, baseline_record) = (current_record.name, baseline.get_clang_record(current_record.name)?);
        let excludes =
            subtract_items(&self.list_exclusions(name, selection), &baseline.list_exclusions(name, selection));
        let get_record_text = |reader: &Reader, record: &Definition| {
            let docs = record
                .get_value("Documentation")
                .as_items()
                .iter()
                .filter_map(|value| reader.records.get(value.as_name()?));
            docs.fold(record.get_location().get_normalized_code(), |text, docs| text + &docs.get_location().get_text())
        };
        if excludes.is_empty() && get_record_text(self, current_record) == get_record_text(baseline, &baseline_record) {
            return None;
        }
        let mut amend = Amend { name: name.into(), excludes, ..Amend::default() };
        let empty_toml = Amend { name: name.into(), ..Amend::default() }.to_string();
        let (reference, old_reference) =
            (self.read_attribute_reference(current_record), baseline.read_attribute_reference(&baseline_record));
        if let Some(reference) = reference.filter(|candidate| Some(candidate) != old_reference.as_ref()) {
            let default_doc_name =
                old_reference.as_ref().map_or(format!("{name}Docs"), |old_reference| old_reference.record.clone());
            amend.doc_name = Some(reference.record).filter(|record| *record != default_doc_name);
            amend.heading = reference.heading.filter(|heading| {
                old_reference.is_none_or(|old_reference| old_reference.heading.as_ref() != Some(heading))
            });
            (amend.doc, amend.doc_rst) = (Some(reference.text.markdown), reference.text.rst);
        }
        let (subjects, old_subjects) =
            (current_record.get_subjects(&self.records), baseline_record.get_subjects(&baseline.records));
        let (targets, old_targets) =
            (current_record.get_targets().unwrap_or_default(), baseline_record.get_targets().unwrap_or_default());
        let is_superset = |new_values: &[String], old_values: &[String]| {
            subtract_items(old_values, new_values).is_empty() && new_values.is_empty() == old_values.is_empty()
        };
        let mut unimported = Vec::new();
        let mut filter_additions = |field: &str, is_expressible: bool, additions: Vec<String>| {
            unimported.extend((!is_expressible).then(|| {
                current_record
                    .get_field_location(field)
                    .to_unimported(format!("[[amend]] cannot express this change to `{field}`"))
            }));
            if is_expressible { additions } else { Vec::new() }
        };
        amend.subjects = filter_additions(
            "Subjects",
            is_superset(&subjects, &old_subjects),
            subtract_items(&subjects, &old_subjects),
        );
        amend.targets =
            filter_additions("Target", is_superset(&targets, &old_targets), subtract_items(&targets, &old_targets));
        let is_expressible = amend.extend_spellings(
            spellings::list_spellings(current_record, &self.records),
            spellings::list_spellings(&baseline_record, &baseline.records),
        );
        filter_additions("Spellings", is_expressible, Vec::new());
        let fields =
            remove_duplicates(current_record.fields.iter().chain(&baseline_record.fields).map(|field| &*field.name));
        for field in fields.into_iter().filter(|field| !AMENDABLE_FIELDS.contains(field)) {
            filter_additions(field, current_record.get_value(field) == baseline_record.get_value(field), Vec::new());
        }
        let amend = Some(amend).filter(|amend| amend.to_string() != empty_toml);
        (amend.is_some() || !unimported.is_empty()).then_some((amend, unimported))
    }
}

impl Amend {
    /// Sets `aliases` and `syntax` if they can extend `old_forms` to `forms`. Returns whether the
    /// change can be expressed.
    fn extend_spellings(
        &mut self,
        (forms, unsupported): (Vec<ExplicitForm>, Vec<String>),
        (old_forms, old_unsupported): (Vec<ExplicitForm>, Vec<String>),
    ) -> bool {
        let Some(primary_name) = old_forms.first().map(|form| &form.spelling.name).filter(|_| forms != old_forms)
        else {
            return forms == old_forms && unsupported == old_unsupported;
        };
        let list_names =
            |forms: &[ExplicitForm]| remove_duplicates(forms.iter().map(|form| form.spelling.name.clone()));
        let aliases = subtract_items(&list_names(&forms), &list_names(&old_forms));
        let syntax = subtract_items(
            &spellings::list_syntaxes(primary_name, &forms),
            &spellings::list_syntaxes(primary_name, &old_forms),
        );
        let spelling_syntaxes = old_forms
            .iter()
            .filter(|form| form.spelling.name == *primary_name)
            .map(|form| form.spelling.syntax.clone());
        let alias_spellings = spelling_syntaxes
            .flat_map(|spelling_syntax| aliases.iter().map(move |name| spelling_syntax.clone().with_name(name)));
        let all_names = list_names(&forms);
        let syntax_spellings = all_names
            .iter()
            .flat_map(|name| syntax.iter().flat_map(|syntax_kind| Spelling::expand_syntax(*syntax_kind, name)));
        let amended_spellings = remove_duplicates(
            old_forms.iter().map(|form| form.spelling.clone()).chain(alias_spellings).chain(syntax_spellings),
        );
        let is_expressible = unsupported == old_unsupported
            && amended_spellings.len() == forms.len()
            && forms.iter().all(|form| amended_spellings.contains(&form.spelling));
        if is_expressible {
            (self.aliases, self.syntax) = (aliases, syntax);
        }
        is_expressible
    }
}
