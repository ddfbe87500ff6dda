//! Lowers the specs and evaluates every check, before any site is scanned.

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::model::{Attribute, IrKind, Model, Purpose, Rejection};
use crate::rules::{Check, EntryKind, TextSource};
use crate::spec::Specs;
use crate::template::{AnchorLookup, Engine, RuleContext, RuleContexts};
use rayon::prelude::*;
use std::{path::Path, sync::Arc};

/// Returns `context`, or the contexts of its `check.each` items, where `check.when` is true.
pub fn find_matching_contexts(check: &Check, context: &RuleContext) -> Result<Vec<RuleContext>> {
    let mut matching_contexts = Vec::new();
    for context in context.expand_each(check.each.as_deref())? {
        if context.evaluate_condition(&check.when)? {
            matching_contexts.push(context);
        }
    }
    Ok(matching_contexts)
}

/// Returns the validated model, its rule contexts, and the notes that the checks produced.
pub fn lower_and_validate(
    engine: &Arc<Engine>,
    specs: &Specs,
    purpose: Purpose,
) -> Result<(Model, RuleContexts, Vec<Diagnostic>)> {
    let (model, rejections) = Model::lower_specs(specs, engine.get_facts(), purpose);
    // Rules require a valid model, so lowering errors are reported before any check runs.
    let filter_applicable = |mut candidates: Vec<Rejection>| {
        candidates.retain(|rejection| purpose == Purpose::Apply || !rejection.reason.is_ignored_on_removal());
        candidates
    };
    fail_on_errors(engine, filter_applicable(rejections), Vec::new())?;
    let contexts = RuleContexts::new(engine, &model);
    let (notes, errors) = evaluate_checks(engine, &contexts, true)?;
    fail_on_errors(engine, Vec::new(), errors)?;
    let (mut conflicts, check_result) =
        rayon::join(|| model.find_conflicts(engine.get_facts()), || evaluate_checks(engine, &contexts, false));
    let (remaining_notes, mut errors) = check_result?;
    for pass in model.iter_passes() {
        let directory = engine.tree.checkout.get_directory(&format!("llvm/lib/{}", pass.stage.get_source_directory()));
        conflicts.extend(pass.check_copies(|name| Path::new(name).is_relative() && directory.join(name).is_file()));
    }
    for attribute in model.iter_attributes().filter(|_| purpose == Purpose::Apply) {
        errors.extend(audit_existing_attribute(engine, attribute)?);
    }
    fail_on_errors(engine, filter_applicable(conflicts), errors)?;
    Ok((model, contexts, [notes, remaining_notes].concat()))
}

/// Returns the `audit` errors for the tree's IR attribute that an `existing` `attribute` sets.
fn audit_existing_attribute(engine: &Arc<Engine>, attribute: &Attribute) -> Result<Vec<Diagnostic>> {
    let IrKind::Existing(record) = &attribute.ir.kind else {
        return Ok(Vec::new());
    };
    let model = Model::from_attributes([Attribute::from_tree(record, engine.get_facts())]);
    let (contexts, mut errors) = (RuleContexts::new(engine, &model), Vec::new());
    for check in
        engine.rules.checks.iter().filter(|check| check.entry_kind == EntryKind::Audit && !check.note && !check.global)
    {
        let list = check.site.as_deref().and_then(|id| engine.rules.find_list(id));
        if !matches!(list.map(|list| engine.find_anchor(list)).transpose()?, Some(AnchorLookup::Found(..))) {
            continue;
        }
        for matched_context in find_matching_contexts(check, &contexts.get_by_kind(EntryKind::Audit)[0])? {
            let title = format!("the IR attribute `{}` is only partly implemented in this tree", attribute.ir.name);
            let diagnostic =
                Diagnostic::new(title).with_note(matched_context.render_text(TextSource::Inline(&check.message))?);
            let location = attribute.origin.as_ref().map(|origin| origin.locate_key("ir.name"));
            errors.push(
                diagnostic.with_location(location).with_help("add the missing code first; `llvm-attr audit` lists it"),
            );
        }
    }
    Ok(errors)
}

/// Evaluates the checks whose `first` equals `is_first_phase`. Returns the notes and the errors.
fn evaluate_checks(
    engine: &Engine,
    contexts: &RuleContexts,
    is_first_phase: bool,
) -> Result<(Vec<Diagnostic>, Vec<Diagnostic>)> {
    let checks = engine.rules.checks.par_iter().with_max_len(1);
    let checks = checks.filter(|check| check.first == is_first_phase && check.entry_kind != EntryKind::Audit);
    let (mut notes, mut errors) = (Vec::new(), Vec::new());
    for (check, result) in checks.map(|check| (check, evaluate_check(check, contexts))).collect::<Vec<_>>() {
        let output = if check.note { &mut notes } else { &mut errors };
        output.extend(result.map_err(|error| check.location.attach_to_error(error))?);
    }
    Ok((notes, errors))
}

/// Unresolved facts are reported first, because a rejection based on one would be misleading.
fn fail_on_errors(engine: &Arc<Engine>, rejections: Vec<Rejection>, check_errors: Vec<Diagnostic>) -> Result<()> {
    let to_diagnostic = |Rejection { reason, diagnostic, .. }| {
        let (id, mut checks): (&str, _) = (reason.into(), engine.rules.checks.iter());
        (!checks.any(|check| check.id == id)).then(|| diagnostic.with_check_id(id))
    };
    let errors: Vec<_> = rejections.into_iter().filter_map(to_diagnostic).chain(check_errors).collect();
    if !errors.is_empty() {
        Error::fail_if_any(engine.collect_unresolved_fact_errors())?;
    }
    Error::fail_if_any(errors)
}

pub fn evaluate_check(check: &Check, contexts: &RuleContexts) -> Result<Vec<Diagnostic>> {
    let mut errors = Vec::new();
    for context in contexts.get_by_kind(check.entry_kind) {
        for matched_context in find_matching_contexts(check, context)? {
            let render_text = |text| matched_context.render_text(TextSource::Inline(text));
            let key = render_text(&check.at)?;
            let diagnostic = Diagnostic::new(render_text(&check.message)?).with_help(render_text(&check.help)?);
            let location = matched_context.get_origin().map(|origin| origin.locate_key(&key));
            errors.push(diagnostic.with_location(location).with_check_id(&check.id));
        }
    }
    Ok(errors)
}
