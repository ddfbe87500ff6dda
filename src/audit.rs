//! Checks the attributes that exist in a tree, generated or hand-written, against the rules.

use crate::diagnostic::{Error, Result};
use crate::model::{Attribute, Model};
use crate::plan::find_matching_contexts;
use crate::rules::{Check, EntryKind, Mode, Site, TextSource};
use crate::template::{AnchorLookup, Engine, RuleContext, RuleContexts};
use crate::uses::{self, SourceLine};
use serde::Serialize;
use std::{collections::BTreeMap, sync::Arc};

#[derive(Default, Serialize)]
pub struct Report {
    /// The number of audited attributes.
    pub checked: usize,
    pub findings: Vec<Finding>,
    /// Populated only for attributes that were requested by name.
    pub sites: Vec<Occurrence>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Note,
    Error,
}

#[derive(Serialize)]
pub struct Finding {
    pub level: Level,
    pub check: String,
    pub attribute: String,
    pub message: String,
    pub file: String,
    pub line: usize,
    /// The text of the entry that is missing at `line`.
    pub missing: Option<String>,
}

#[derive(Serialize)]
pub struct Occurrence {
    pub attribute: String,
    /// The rule id, or `use` for a line that no rule matches.
    pub rule: String,
    #[serde(flatten)]
    pub at: SourceLine,
}

struct Audit<'a> {
    engine: &'a Arc<Engine>,
    report: Report,
}

/// Audits `requested_names`, or every attribute in the tree if the list is empty.
pub fn audit_attributes(engine: &Arc<Engine>, requested_names: &[String]) -> Result<Report> {
    let facts = engine.get_facts();
    let (mut names, mut option_names) = (Vec::new(), Vec::new());
    for requested_name in requested_names {
        let options = facts.find_options(requested_name.trim());
        let records = facts.resolve_attribute_records(requested_name.trim());
        let mut resolved_names = if options.is_empty() { records? } else { records.unwrap_or_default() };
        option_names.extend(options);
        resolved_names.retain(|name| !names.contains(name));
        names.extend(resolved_names);
    }
    if requested_names.is_empty() {
        names = facts.list_attribute_names();
    }
    let model = Model::from_attributes(names.iter().map(|name| Attribute::from_tree(name, facts)));
    let all_contexts = RuleContexts::new(engine, &model);
    let contexts: Vec<_> = model.iter_attributes().zip(all_contexts.get_by_kind(EntryKind::Audit)).collect();
    let mut audit = Audit { engine, report: Report { checked: names.len(), ..Report::default() } };
    for check in engine.rules.checks.iter().filter(|check| check.entry_kind == EntryKind::Audit) {
        let contexts = all_contexts.get_by_kind(if check.global { EntryKind::Run } else { EntryKind::Audit });
        audit.run_check(check, contexts).map_err(|error| check.location.attach_to_error(error))?;
    }
    if !requested_names.is_empty() {
        audit
            .report
            .findings
            .retain(|finding| names.contains(&finding.attribute) || option_names.contains(&finding.attribute));
        option_names.iter().try_for_each(|name| audit.list_option_entries(name))?;
    }
    // Sort errors last, so that they stay visible in the terminal.
    audit.report.findings.sort_by_key(|finding| finding.level);
    if !requested_names.is_empty() {
        let checkout = &engine.tree.checkout;
        let lowerings = uses::find_matches(checkout, uses::CODEGEN_DIRECTORY, &model.list_attributes());
        let uses = uses::find_mention_lines(checkout, &model.list_attributes(), &lowerings);
        for ((attribute, context), uses) in contexts.iter().zip(uses) {
            audit.list_occurrences(attribute, context, uses)?;
        }
    }
    Error::fail_if_any(engine.collect_unresolved_fact_errors()).map(|()| audit.report)
}

impl Audit<'_> {
    fn run_check(&mut self, check: &Check, contexts: &[RuleContext]) -> Result<()> {
        let (rules, id) = (&self.engine.rules, check.site.as_deref().unwrap_or_default());
        let (fact, site) = (rules.find_list(id).expect("rules are checked at load"), rules.find_site(id));
        // Without its anchor, a check would either always pass or fail for every attribute.
        let (file, list) = match self.engine.find_anchor(fact)? {
            AnchorLookup::Found(file, list) => (file, list.clone()),
            AnchorLookup::NotRequired(_) => return Ok(()),
            _ if check.note => return Ok(()),
            AnchorLookup::FileNotFound => {
                return Err(self.engine.diagnose_missing_file(fact).into());
            }
            AnchorLookup::AnchorNotFound(file, anchor_error) => {
                return Err(fact.diagnose_missing_anchor(&file.path, &anchor_error).into());
            }
        };
        let source = &file.source;
        for context in contexts {
            for finding_context in find_matching_contexts(check, context)? {
                let key = check.key.as_ref().or(site.map(|site| &site.key));
                let key = finding_context.evaluate_string(key.map_or("name", String::as_str))?;
                let (line, missing_entry) = match (list.get(&key), site) {
                    (Some(entry), _) => (source.get_line_number(entry.span.start), None),
                    (None, None) => (source.get_line_number(list.scope.start), None),
                    (None, Some(site)) => {
                        let line = source.find_insertion_line(&list, &key, site.get_layout());
                        let line =
                            line.map_err(|anchor_error| fact.diagnose_missing_anchor(&file.path, &anchor_error))?;
                        let render_entry = || finding_context.render_entry(site, source.language, None);
                        (line, (!check.note && !check.global).then(render_entry).transpose()?)
                    }
                };
                self.report.findings.push(Finding {
                    level: if check.note { Level::Note } else { Level::Error },
                    check: check.id.clone(),
                    attribute: if check.global {
                        finding_context.evaluate_string("item")?
                    } else {
                        context.get_name().into()
                    },
                    message: finding_context.render_text(TextSource::Inline(&check.message))?,
                    file: file.path.clone(),
                    line,
                    missing: missing_entry,
                });
            }
        }
        Ok(())
    }

    fn list_option_entries(&mut self, name: &str) -> Result<()> {
        for site in self.engine.rules.sites.iter().filter(|site| site.entry_kind == EntryKind::Option) {
            if let AnchorLookup::Found(file, list) = self.engine.find_anchor(&site.list)? {
                self.report.sites.extend(list.iter_by_key(name).map(|entry| Occurrence {
                    attribute: name.into(),
                    rule: site.get_id().into(),
                    at: SourceLine::from_offset(&file.path, &file.source, entry.span.start),
                }));
            }
        }
        Ok(())
    }

    /// Adds to the report the entries that rules match, and the lines of `uses` outside them.
    fn list_occurrences(
        &mut self,
        attribute: &Attribute,
        context: &RuleContext,
        mut uses: Vec<SourceLine>,
    ) -> Result<()> {
        let Engine { rules, tree, .. } = &**self.engine;
        let keys = attribute.list_keys(self.engine.get_facts());
        let (mut rules_by_line, kind) = (BTreeMap::new(), self.engine.get_facts().get_record_kind(&attribute.name));
        let is_owned_site = |site: &&Site| site.entry_kind.includes(kind) && site.mode == Mode::Own;
        for site in rules.sites.iter().filter(is_owned_site) {
            let AnchorLookup::Found(file, list) = self.engine.find_anchor(&site.list)? else {
                continue;
            };
            for entry in list.entries.iter().filter(|entry| keys.contains(&entry.key)) {
                let source_line = SourceLine::from_offset(&file.path, &file.source, entry.span.start);
                let line_range = source_line.line..=file.source.get_line_number(entry.span.end - 1);
                uses.retain(|use_line| use_line.file != source_line.file || !line_range.contains(&use_line.line));
                rules_by_line.entry(source_line).or_insert(site.get_id());
            }
        }
        for new_file in (rules.new_files.iter()).filter(|file| file.entry_kind == EntryKind::Attribute) {
            for path in context.evaluate_strings(&new_file.owns)? {
                if let Some(file) = tree.get_file(&format!("{}/{path}", new_file.folder), None)? {
                    rules_by_line.insert(SourceLine::from_offset(&file.path, &file.source, 0), &new_file.id);
                }
            }
        }
        rules_by_line.extend(uses.into_iter().map(|source_line| (source_line, "use")));
        let create_occurrence = |(source_line, rule): (_, &str)| Occurrence {
            attribute: attribute.name.clone(),
            rule: rule.into(),
            at: source_line,
        };
        self.report.sites.extend(rules_by_line.into_iter().map(create_occurrence));
        Ok(())
    }
}
