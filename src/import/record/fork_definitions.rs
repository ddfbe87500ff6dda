//! Imports the subjects, targets and languages that a fork defines and another tree may lack.

use super::Definition;
use crate::import::Reader;
use crate::import::draft::{Draft, ItemKind};
use crate::import::hand_written::portable::is_portable;
use crate::import::idioms::IDIOMS;
use crate::import::selection::Selection;
use crate::model::{Subject, Targets};
use crate::spec::Subset;
use crate::text::tablegen::Value;

impl Reader<'_> {
    fn read_subset(&self, record: &Definition) -> Option<Subset> {
        let [base, condition, label] = Vec::from_iter(record.find_class("SubsetSubject")?.iter_values())[..] else {
            return None;
        };
        let lines = condition.as_text()?.trim().lines().map(str::trim);
        Some(Subset {
            name: record.name.into(),
            base: base.as_name()?.replace("DeclBase", "Decl"),
            condition: Vec::from_iter(lines).join("\n"),
            label: label.as_text()?.into(),
        })
    }

    pub fn define_subjects(&self, draft: &mut Draft, selection: &Selection) {
        for name in draft
            .spec
            .subjects
            .iter()
            .flatten()
            .filter(|name| !Subject::is_common(name) && !selection.is_in_baseline(name))
        {
            let Some(record) = self.records.get(name).filter(|record| record.is_subclass_of(&["SubsetSubject"])) else {
                continue;
            };
            // A generated subject is used only by the selected attributes.
            let is_upstream_subject = || {
                self.records.iter_definitions().any(|attribute| {
                    !selection.has_record(attribute.name) && attribute.get_subjects(&self.records).contains(name)
                })
            };
            match self
                .read_subset(&record)
                .filter(|subset| draft.is_generated || is_portable(&subset.condition, &IDIOMS.portable.in_subject, &[]))
            {
                _ if draft.is_generated && is_upstream_subject() => {}
                Some(subset) => draft.spec.subset.push(subset),
                None => draft.unimported.push(
                    record
                        .get_location()
                        .to_unimported(format!("define the subject `{name}` if the destination tree lacks it"))
                        .with_kind(ItemKind::Code),
                ),
            }
        }
    }

    /// Replaces target and language records with the architectures and options that they define.
    pub fn expand_targets_and_languages(&self, draft: &mut Draft, selection: &Selection) {
        let expand_target = |target: String| {
            let record = format!("Target{target}");
            let is_common_target = IDIOMS.common_targets.contains(&target)
                || selection.is_in_baseline(&record)
                || self.records.get(&record).is_none();
            let targets = Targets { records: vec![record], architectures: Vec::new() };
            (!is_common_target)
                .then(|| targets.list_architectures(self.engine.get_facts()))
                .flatten()
                .unwrap_or(vec![target])
        };
        let expand_language = |language: String| {
            let record = self.records.get(&language).filter(|_| !selection.is_in_baseline(&language));
            let values = Vec::from_iter(
                record
                    .iter()
                    .flat_map(|definition| definition.find_class("LangOpt"))
                    .flat_map(|call| call.iter_values()),
            );
            match values[..] {
                [Value::Text(option)] => option.clone(),
                _ => language,
            }
        };
        let spec = &mut draft.spec;
        spec.targets = std::mem::take(&mut spec.targets).into_iter().flat_map(expand_target).collect();
        spec.languages = std::mem::take(&mut spec.languages).into_iter().map(expand_language).collect();
    }
}
