//! Reads one attribute from a tree by querying each site in turn.

use super::draft::{Draft, KeyGroup, SourceSpan, UnimportedItem};
use super::generated::GenerationEvidence;
use super::record::{Definition, Records, clang::Exclusion};
use super::selection::Selection;
use crate::diagnostic::Result;
use crate::facts::RuleId;
use crate::model::remove_duplicates;
use crate::rules::EntryKind;
use crate::template::{AnchorLookup, Engine, RuleContext};
use crate::text::List;
use crate::tree::File;
use crate::uses::SourceMatch;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

type SiteList = (File, Arc<List>);

pub struct Reader<'a> {
    pub engine: &'a Arc<Engine>,
    /// The records of Attr.td. `ir_records` has those of Attributes.td.
    pub records: Records,
    pub ir_records: Records,
    pub exclusions: Vec<Exclusion>,
    diagnostics: OnceLock<Records>,
    /// The files of CodeGen, which are read only if a lowering is in a function of the fork.
    pub codegen_files: OnceLock<Vec<File>>,
    lists: HashMap<&'a str, OnceLock<Option<SiteList>>>,
}

/// Information about an attribute that is computed before it is read.
pub struct ImportHints<'a> {
    pub context: &'a RuleContext,
    pub sema_hits: &'a [SourceMatch],
    pub codegen_hits: &'a [SourceMatch],
}

impl<'a> Reader<'a> {
    pub fn new(engine: &'a Arc<Engine>) -> Result<Self> {
        let (records, ir_records) =
            (Records::from_rule(engine, RuleId::Records)?, Records::from_rule(engine, RuleId::IrRecord)?);
        let exclusions = records.iter_definitions().filter_map(|record| record.to_exclusion()).collect();
        Ok(Self {
            lists: engine.rules.iter_lists().map(|list| (&*list.id, OnceLock::new())).collect(),
            engine,
            records,
            ir_records,
            exclusions,
            diagnostics: OnceLock::new(),
            codegen_files: OnceLock::new(),
        })
    }

    pub fn get_diagnostics(&self) -> &Records {
        (self.diagnostics).get_or_init(|| Records::from_rule(self.engine, RuleId::SemaDiagnostic).unwrap_or_default())
    }

    /// Returns `None` if the tree has no anchor for site `id`. Code at that site is then reported
    /// as a mention.
    pub fn get_list(&self, id: impl AsRef<str>) -> Option<SiteList> {
        let id = id.as_ref();
        let find_list = || match self.engine.find_anchor(self.engine.rules.find_list(id)?) {
            Ok(AnchorLookup::Found(file, list)) => Some((file, list)),
            _ => None,
        };
        self.lists.get(id)?.get_or_init(find_list).clone()
    }

    pub fn find_entry(&self, id: impl AsRef<str>, key: &str) -> Option<SourceSpan> {
        let (file, list) = self.get_list(id)?;
        Some(SourceSpan::new(&file, list.get(key)?.span.clone()))
    }

    /// Returns the normalized code of the entries for `key` at `sites`, concatenated.
    pub fn get_entry_code(&self, sites: &[impl AsRef<str>], key: &str) -> String {
        let entries = sites.iter().filter_map(|site| self.find_entry(site.as_ref(), key));
        entries.map(|location| location.get_normalized_code()).collect()
    }

    pub fn get_clang_record(&self, name: &str) -> Option<Definition<'_>> {
        self.records.get(name).filter(Definition::is_attribute)
    }

    pub fn get_ir_record(&self, name: &str) -> Option<Definition<'_>> {
        self.ir_records.get(name).filter(Definition::is_attribute)
    }

    /// Fails with the reason if no spec can express the attribute.
    pub fn read_attribute(
        &self,
        name: &str,
        selection: &Selection,
        hints: &ImportHints,
    ) -> Result<Draft, UnimportedItem> {
        let evidence = GenerationEvidence::new(name, hints.context, self);
        let record = self.get_clang_record(name).filter(|_| selection.has_record(name));
        let is_owned = |ir_record: &Definition| record.is_none() || !evidence.reuses_existing_keyword(ir_record);
        let mut ir_record =
            self.get_ir_record(name).filter(|ir_record| selection.has_ir_record(name) && is_owned(ir_record));
        let record_location = record.as_ref().or(ir_record.as_ref()).map(Definition::get_location);
        let is_generated = record_location.is_none() || evidence.is_generated();
        let record_location = record_location
            .or_else(|| self.find_generated_rule(name))
            .expect("a selected attribute has a record or a rule");
        if record.is_some() && self.engine.get_facts().get_record_kind(name) == EntryKind::CallingConvention {
            return Err(record_location.to_unimported("cannot determine one IR convention and a target for it"));
        }
        let mut draft = Draft::new(name, record_location.clone(), is_generated);
        draft.option_reads = selection.options.iter().map(|option| format!("Opts().{option}")).collect();
        match (&record, &ir_record) {
            (Some(record), _) => {
                draft.read_record(record, &self.records).map_err(|reason| record_location.to_unimported(reason))?
            }
            (None, Some(_)) => {}
            (None, None) => self.read_generated_rule(&mut draft),
        }
        if let Some(definition) = &ir_record
            && let Err(reason) = self.read_keyword(&mut draft, definition)
        {
            let item = definition.get_location().to_unimported(reason);
            if record.is_none() {
                return Err(item);
            }
            draft.unimported.push(item);
            ir_record = None;
        }
        if let Some(record) = &record {
            self.read_clang_parts(&mut draft, record, selection, hints);
        }
        self.read_optimizer_rules(&mut draft);
        if is_generated {
            self.read_generated_preservation(&mut draft, &evidence);
        } else {
            self.disable_preservation(&mut draft);
        }
        self.read_docs(&mut draft, record.as_ref(), ir_record.as_ref());
        Ok(draft)
    }

    fn read_clang_parts(&self, draft: &mut Draft, record: &Definition, selection: &Selection, hints: &ImportHints) {
        draft.read_exclusions(&self.exclusions, |other_name| selection.has_record(other_name));
        for site in &self.engine.rules.sites {
            if let Some(suppressed_feature) = &site.suppresses
                && let Some(location) = self.find_entry(site.get_id(), &draft.name)
            {
                draft.spec.suppresses.push(suppressed_feature.clone());
                draft.track_span(KeyGroup::Record, location);
            }
        }
        self.define_subjects(draft, selection);
        if !draft.is_generated {
            self.expand_targets_and_languages(draft, selection);
        }
        let handler_code = match draft.is_generated {
            true => self.read_generated_clang_parts(draft, record),
            false => self.read_hand_written(draft, record, hints),
        };
        draft.complete_arguments(&handler_code, &record.get_field_location("Args"));
        draft.spec.excludes = remove_duplicates(std::mem::take(&mut draft.spec.excludes));
    }
}
