//! Imports attributes from a tree into specs, and lists the code that the specs do not cover.
//!
//! A [`Reader`] drafts each spec from the records and the C++, and tracks the source of each key.
//! The model then validates the draft. Any other mention of the attribute is listed as unimported.

mod amend;
mod baseline;
mod draft;
mod generated;
mod hand_written;
mod idioms;
mod options;
mod passes;
mod reader;
mod record;
mod rejected_keys;
mod report;
mod selection;
mod types;
mod unimported;
mod validation;

pub use draft::{ItemKind, SourceSpan, UnimportedItem};
pub use report::{Entry, Report};

use crate::diagnostic::Result;
use crate::model::{Attribute, Model};
use crate::rules::EntryKind;
use crate::template::{Engine, RuleContexts};
use crate::uses::{self, SourceLine};
use baseline::BaselineLines;
use draft::Draft;
use rayon::prelude::*;
use reader::{ImportHints, Reader};
use selection::Selection;
use std::sync::Arc;
use unimported::LineSet;

/// A fork may keep handlers in any of Clang's libraries.
const CLANG_LIBRARY_DIRECTORY: &str = "clang/lib";

pub enum ImportRequest<'a> {
    /// Records, spellings or IR keywords.
    Named(&'a [String]),
    /// Everything added or changed since this baseline revision of the tree.
    Since(&'a Arc<Engine>),
    All,
}

pub fn build_report(engine: &Arc<Engine>, request: &ImportRequest) -> Result<Report> {
    let reader = Reader::new(engine)?;
    let (mut selection, baseline) = match request {
        ImportRequest::Named(names) => (Selection::from_names(&reader, names)?, None),
        ImportRequest::All => (Selection::from_tree(&reader), None),
        ImportRequest::Since(baseline) => {
            let baseline = Reader::new(baseline)?;
            (Selection::from_baseline(&reader, &baseline), Some(baseline))
        }
    };
    let options = reader.read_options(&selection, request);
    selection.options =
        Vec::from_iter(options.iter().filter(|option| option.spec.is_some()).map(|option| option.name.clone()));
    let mut passes = reader.read_passes();
    let baseline_passes = baseline.as_ref().map(Reader::read_passes).unwrap_or_default();
    passes.retain(|pass| {
        let read_attributes = pass.spec.reads.as_deref().unwrap_or_default();
        read_attributes.iter().all(|name| selection.names.contains(name))
            && !(read_attributes.is_empty() && matches!(request, ImportRequest::Named(_)))
            && baseline_passes.iter().all(|baseline_pass| baseline_pass.spec.name != pass.spec.name)
    });
    let baseline_lines = BaselineLines::new(engine, baseline.as_ref().map(|baseline| &**baseline.engine));
    let (attributes, model) = import_attributes(&reader, &selection, &passes, &baseline_lines);
    let mut report = Report { options, attributes, passes: Vec::new() };
    let mut edits = reader.find_edits_to_generated_code(&report, &passes);
    for (kind, entries) in [(EntryKind::Option, &mut report.options), (EntryKind::Attribute, &mut report.attributes)] {
        entries
            .iter_mut()
            .for_each(|entry| entry.left.extend(edits.remove(&kind.format_id(&entry.name)).unwrap_or_default()));
    }
    // The rest belongs to the passes.
    let mut pass_edits = Vec::from_iter(edits.into_values().flatten());
    let to_entry = |pass: passes::ImportedPass| {
        pass.into_entry(&reader, &model, &report.attributes, std::mem::take(&mut pass_edits))
    };
    report.passes = passes.into_iter().map(to_entry).collect();
    if let Some(baseline) = &baseline {
        report.attributes.extend(reader.read_amendments(baseline, &selection, &baseline_lines));
    }
    reader.report_refusals(&mut report, baseline.as_ref());
    report.sort_items();
    Ok(report)
}

/// Returns the entries and the model. In the model, an attribute without a spec has no `origin`.
fn import_attributes(
    reader: &Reader,
    selection: &Selection,
    passes: &[passes::ImportedPass],
    baseline_lines: &BaselineLines,
) -> (Vec<Entry>, Model) {
    let (engine, names) = (reader.engine, &selection.names);
    let checkout = &engine.tree.checkout;
    let mut attribute_models: Vec<_> =
        names.par_iter().map(|name| Attribute::from_tree(name, engine.get_facts())).collect();
    let model = Model::from_attributes(attribute_models.clone());
    let contexts = RuleContexts::new(engine, &model);
    let codegen_directory = checkout.to_tree_path(uses::CODEGEN_DIRECTORY);
    let all_hits = uses::find_matches(checkout, CLANG_LIBRARY_DIRECTORY, &model.list_attributes());
    let (codegen_hits, sema_hits): (Vec<Vec<_>>, Vec<Vec<_>>) = (all_hits.into_iter())
        .map(|hits| hits.into_iter().partition(|hit| hit.file.path.starts_with(&codegen_directory)))
        .unzip();
    let read_draft = |(index, attribute): (usize, &mut Attribute)| {
        let hints = ImportHints {
            context: &contexts.get_by_kind(EntryKind::Attribute)[index],
            sema_hits: &sema_hits[index],
            codegen_hits: &codegen_hits[index],
        };
        let mut draft = reader.read_attribute(&names[index], selection, &hints)?;
        *attribute = reader.validate_draft(&mut draft)?;
        reader.report_extra_ir_positions(&mut draft, attribute);
        Ok(draft)
    };
    let mut drafts: Vec<Result<Draft, UnimportedItem>> =
        attribute_models.par_iter_mut().enumerate().map(read_draft).collect();
    let model = Model::from_attributes(attribute_models);
    let attribute_models = model.list_attributes();
    let mut mentions = uses::find_mention_lines(checkout, &model.list_attributes(), &codegen_hits);
    mentions.par_iter_mut().for_each(|lines| lines.retain(|line| !baseline_lines.contains(line)));
    let contexts = RuleContexts::new(engine, &model);
    drafts.par_iter_mut().enumerate().for_each(|(index, draft)| {
        if let Ok(draft) = draft {
            let context = &contexts.get_by_kind(EntryKind::Attribute)[index];
            reader.track_site_entries(draft, attribute_models[index], context, &mentions[index]);
        }
    });
    let pass_files = passes.iter().flat_map(passes::ImportedPass::iter_files);
    let pass_locations = Vec::from_iter(pass_files.map(|file| SourceSpan::new(file, file.source.get_full_span())));
    let imported_lines =
        LineSet::from_iter(drafts.iter().flatten().flat_map(Draft::iter_imported_spans).chain(&pass_locations));
    let build_entry =
        |((draft, mentions), attribute): ((Result<Draft, UnimportedItem>, Vec<SourceLine>), &Attribute)| match draft {
            Ok(mut draft) => {
                draft.report_mentions(mentions, &imported_lines);
                let number = attribute.ir.kind.get_bitcode_number();
                Entry {
                    has_public_number: number.is_some_and(|number| !number.is_private()),
                    is_generated: draft.is_generated,
                    replaces_argument_checks: !draft.is_generated && !draft.spec.args.is_empty(),
                    needed_options: selection.options.iter().filter(|name| draft.uses_option(name)).cloned().collect(),
                    replaced_spans: draft.list_replaced_spans(),
                    ..Entry::new(&attribute.name, Some(draft.spec.to_string()), draft.unimported)
                }
            }
            Err(_) if let Some(entry) = reader.read_type_attribute(&attribute.name, &mentions) => entry,
            Err(reason) => {
                let mentions = mentions.into_iter().map(UnimportedItem::from_mention);
                Entry::new(&attribute.name, None, [reason].into_iter().chain(mentions).collect())
            }
        };
    let entries = drafts.into_par_iter().zip(mentions).zip(attribute_models).map(build_entry).collect();
    (entries, model)
}
