//! Reduces a draft to a spec that the model accepts, omitting keys that equal their defaults.

use super::draft::{Draft, UnimportedItem};
use super::idioms::IDIOMS;
use super::{Reader, Report};
use crate::diagnostic::{Diagnostic, Result};
use crate::document::Document;
use crate::facts::RuleId;
use crate::model::{Attribute, IrPosition, Model, Purpose, Rejection};
use crate::plan::{evaluate_check, find_matching_contexts, lower_and_validate};
use crate::rules::{EntryKind, TextSource};
use crate::spec::{self, Kind, Specs};
use crate::template::RuleContexts;
use std::collections::BTreeSet;

/// Each iteration drops at least one key, so few are needed.
const MAX_ITERATIONS: usize = 24;

/// The number of phases in which `apply` reports errors.
const MAX_REFUSAL_ROUNDS: usize = 3;

/// The dotted key and the reason for its rejection.
type RejectedKey = (String, String);

impl Reader<'_> {
    /// Returns the rejections that would also occur in a tree without the attributes.
    fn find_rejections(&self, specs: &Specs) -> (Model, Vec<Rejection>) {
        let facts = self.engine.get_facts();
        let (model, mut rejections) = Model::lower_specs(specs, facts, Purpose::Apply);
        if rejections.is_empty() {
            rejections = model.find_conflicts(facts);
        }
        rejections.retain(|rejection| !rejection.reason.is_tree_dependent());
        (model, rejections)
    }

    fn lower_spec(&self, spec: &spec::Attribute) -> Result<(Model, Vec<RejectedKey>)> {
        let mut specs = Specs::default();
        specs.add_document(&Document::new("the spec", &spec.to_string()))?;
        let (model, rejections) = self.find_rejections(&specs);
        Ok((model, rejections.into_iter().map(|rejection| (rejection.key, rejection.diagnostic.title)).collect()))
    }

    fn find_rule_rejection(&self, model: &Model) -> Result<Option<RejectedKey>> {
        let attribute = model.list_attributes()[0];
        if attribute.args.is_empty() && !matches!(attribute.ir.kind.to_spec_kind(), Kind::String | Kind::Existing) {
            return Ok(None);
        }
        let contexts = RuleContexts::new(self.engine, model);
        for check in self.engine.rules.checks.iter().filter(|check| IDIOMS.lasting_checks.contains(&check.id)) {
            if let Some(finding) =
                find_matching_contexts(check, &contexts.get_by_kind(EntryKind::Attribute)[0])?.first()
            {
                let mut key = finding.render_text(TextSource::Inline(&check.at))?;
                if key == "args" {
                    let name = finding.evaluate_string("item.name")?;
                    key = format!(
                        "args.{}.name",
                        attribute.args.iter().position(|argument| argument.name == name).unwrap_or(0)
                    );
                }
                return Ok(Some((key, finding.render_text(TextSource::Inline(&check.message))?)));
            }
        }
        Ok(None)
    }

    /// Fails with the reason if no spec can express the attribute.
    pub fn validate_draft(&self, draft: &mut Draft) -> Result<Attribute, UnimportedItem> {
        let record_location = draft.record_location.clone();
        let to_unimported = |error: crate::diagnostic::Error| record_location.to_unimported(error.0[0].title.clone());
        for _ in 0..MAX_ITERATIONS {
            let (model, _) = self.lower_spec(&draft.spec).map_err(to_unimported)?;
            let minimal_spec = model.list_attributes()[0].minimize_spec(&draft.spec, self.engine.get_facts());
            let (model, rejections) = self.lower_spec(&minimal_spec).map_err(to_unimported)?;
            let rejection = match rejections
                .into_iter()
                .next()
                .or_else(|| draft.check_extra_ir_positions(model.list_attributes()[0]))
            {
                None => self.find_rule_rejection(&model).map_err(to_unimported)?,
                rejection => rejection,
            };
            let Some((key, reason)) = rejection else {
                draft.spec = minimal_spec;
                return Ok(model.list_attributes()[0].clone());
            };
            if !draft.drop_rejected_key(&key, &reason, self) {
                return Err(record_location.to_unimported(reason));
            }
        }
        Err(record_location.to_unimported("no valid spec remains after dropping the rejected keys"))
    }
}

impl Draft {
    /// Rejects `ir.kind` if it would mark IR positions that the hand-written lowering does not. A
    /// spec marks every subject that the IR can represent.
    fn check_extra_ir_positions(&self, attribute: &Attribute) -> Option<RejectedKey> {
        use IrPosition::*;
        let lowered_position = if self.lowering.as_ref()?.is_for_globals { Global } else { Function };
        let mut positions = [Function, Parameter, Global, Local, Field, Loop, Calls].into_iter();
        let reason = "`ir.kind` would also mark subjects that this code does not mark";
        positions
            .any(|position| position != lowered_position && attribute.marks_position(position))
            .then(|| ("ir.kind".into(), reason.into()))
    }
}

impl Reader<'_> {
    fn check_registers(&self, specs: &Specs) -> Vec<Diagnostic> {
        let conventions = specs.filter_entries(|entry| matches!(entry, spec::Entry::CallingConvention(_)));
        let (model, _) = Model::lower_specs(&conventions, self.engine.get_facts(), Purpose::Apply);
        let contexts = RuleContexts::new(self.engine, &model);
        let checks = self.engine.rules.checks.iter().filter(|check| IDIOMS.conventions.checks.contains(&check.id));
        checks.flat_map(|check| evaluate_check(check, &contexts).unwrap_or_default()).collect()
    }

    /// Lists why `apply` refuses the specs together: on `baseline`, or else on any tree.
    pub fn report_refusals(&self, report: &mut Report, baseline: Option<&Reader>) {
        let mut entries = Vec::from_iter(report.options.iter_mut().chain(&mut report.attributes));
        entries.retain(|entry| entry.spec.is_some());
        // One phase of errors hides the next, so repeat without the refused entries.
        for _ in 0..MAX_REFUSAL_ROUNDS {
            let mut specs = Specs::default();
            for (index, entry) in entries.iter().enumerate() {
                let _ =
                    specs.add_document(&Document::new(&index.to_string(), entry.spec.as_deref().unwrap_or_default()));
            }
            let diagnostics = match baseline {
                Some(baseline) => {
                    lower_and_validate(baseline.engine, &specs, Purpose::Apply).err().map_or_default(|error| error.0)
                }
                None => {
                    let rejections = self.find_rejections(&specs).1.into_iter();
                    rejections.map(|rejection| rejection.diagnostic).chain(self.check_registers(&specs)).collect()
                }
            };
            let mut refused_indexes = BTreeSet::new();
            for diagnostic in diagnostics {
                let index = diagnostic.location.and_then(|location| location.path.parse::<usize>().ok());
                let Some(entry) = index.and_then(|index| entries.get_mut(index)) else { continue };
                let record = self.records.get(&entry.name).or_else(|| self.ir_records.get(&entry.name));
                let location = record
                    .map(|record| record.get_location())
                    .or_else(|| self.find_entry(RuleId::OptionField, &entry.name));
                let subject = if baseline.is_some() { "this spec on the base" } else { "this spec" };
                entry.left.extend(location.map(|location| {
                    location.to_unimported(format!("`apply` refuses {subject}: {}", diagnostic.title))
                }));
                refused_indexes.extend(index);
            }
            if refused_indexes.is_empty() {
                return;
            }
            for index in refused_indexes.into_iter().rev() {
                entries.remove(index);
            }
        }
    }
}
