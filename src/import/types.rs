//! Imports calling conventions, both generated and hand-written, and generated address spaces.

use super::draft::{Draft, SourceSpan, UnimportedItem};
use super::idioms::IDIOMS;
use super::record::{Definition, spellings::list_spellings};
use super::unimported::LineSet;
use super::{Entry, Reader};
use crate::facts::{Listing, RuleId};
use crate::model::{CallingConvention, Targets, derive_record_name, remove_duplicates};
use crate::rules::{EntryKind, Site};
use crate::spec::{self, RegisterLists};
use crate::text::{Extent, Language};
use crate::uses::SourceLine;
use regex::{Captures, Regex};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

/// A list of callee-saved registers refers to others only a few levels deep.
const MAX_LIST_DEPTH: usize = 8;

/// The names that one convention has in a tree. They are equal in generated code.
struct ConventionNames {
    record: String,
    /// The enumerator of `clang::CallingConv`, without `CC_`.
    enumerator: String,
    /// The enumerator of `llvm::CallingConv`.
    id: String,
}

/// Expands the `CalleeSavedRegs` record `name`. `None` if it uses more than `add` and `sequence`.
fn expand_saved_registers(definitions: &Listing, name: &str, depth: usize) -> Option<Vec<String>> {
    static SEQUENCE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\(sequence\s+"(\w+)%u",\s*(\d{1,2}),\s*(\d{1,2})\)"#).unwrap());
    let Some(text) = definitions.get_entry_text(name) else { return Some(vec![name.into()]) };
    let list = text.split_once("<(add")?.1.rsplit_once(")>")?.0;
    let expand_sequence = |captures: &Captures| {
        let [first, last] = [2, 3].map(|group| captures[group].parse::<u8>().unwrap_or_default());
        Vec::from_iter((first..=last).map(|number| format!("{}{number}", &captures[1]))).join(",")
    };
    let list = Some(SEQUENCE.replace_all(list, expand_sequence)).filter(|list| !list.contains(['(', '/']))?;
    let members = list.split(',').map(str::trim).filter(|member| !member.is_empty());
    let lists = members.map(|member| expand_saved_registers(definitions, member, depth.checked_sub(1)?));
    Some(remove_duplicates(lists.collect::<Option<Vec<_>>>()?.concat()))
}

impl Reader<'_> {
    fn get_field(&self, id: impl AsRef<str>, field: &str, key: &str) -> Vec<String> {
        self.get_list(&id).map_or_default(|_| self.engine.get_list(id).get_field_values(field, key))
    }

    /// `None` if `name` is neither kind. `mentions` are the lines of the tree that refer to it.
    pub fn read_type_attribute(&self, name: &str, mentions: &[SourceLine]) -> Option<Entry> {
        let kind = self.engine.get_facts().get_record_kind(name);
        let record = self.get_clang_record(name).filter(|_| kind != EntryKind::Attribute)?;
        let (mut draft, forms) =
            (Draft::new(name, record.get_location(), true), list_spellings(&record, &self.records).0);
        if forms.is_empty() {
            return None;
        }
        draft.set_spelling_keys(forms);
        self.read_docs(&mut draft, Some(&record), None);
        let mut keys = draft.spec;
        keys.keyword = self.get_field(RuleId::KeywordMacro, "macro", keys.spelling.as_ref()?).pop();
        keys.name = None;
        keys.name = Some(name.into()).filter(|name| *name != derive_record_name(&keys));
        let (mut entry, site_keys) = match kind {
            EntryKind::AddressSpace => (self.read_address_space(name, keys), vec![name.into()]),
            _ => self.read_convention(&record, keys, mentions)?,
        };
        let spans = self.list_entry_spans(kind, &site_keys, entry.is_generated);
        let covered_lines = LineSet::from_iter(&spans);
        let uncovered_lines = mentions.iter().filter(|line| !covered_lines.contains(line));
        entry.left.extend(uncovered_lines.cloned().map(UnimportedItem::from_mention));
        entry.replaced_spans = if entry.is_generated { Vec::new() } else { spans };
        Some(Entry { type_kind: Some(kind), ..entry })
    }

    fn read_address_space(&self, name: &str, keys: spec::Attribute) -> Entry {
        let get_value = |field| self.get_field(RuleId::AddressSpaceEntry, field, name).join(",");
        let Targets { records, architectures } = Targets::from_record(name, self.engine.get_facts());
        let spec = spec::AddressSpace {
            spelling: keys.spelling.unwrap_or_default(),
            name: keys.name,
            keyword: keys.keyword,
            targets: records.iter().map(|record| record.replacen("Target", "", 1)).chain(architectures).collect(),
            number: get_value("number").parse().unwrap_or_default(),
            converts_to_default: get_value("converts") == "true",
            section: Some(get_value("section")).filter(|section| !section.is_empty()),
            doc: keys.doc.unwrap_or_default(),
        };
        Entry { is_generated: true, ..Entry::new(name, Some(spec.to_string()), Vec::new()) }
    }

    /// Also returns the keys of its entries. `None` if the record does not stand for one convention of the IR.
    fn read_convention(
        &self,
        record: &Definition,
        keys: spec::Attribute,
        mentions: &[SourceLine],
    ) -> Option<(Entry, Vec<String>)> {
        let [enumerator] = self.get_field(RuleId::ConventionSelection, "enumerator", record.name).try_into().ok()?;
        let [id] = self.get_field(RuleId::ConventionLowering, "id", &enumerator).try_into().ok()?;
        let names = ConventionNames { record: record.name.into(), enumerator, id };
        let number = self.get_field(RuleId::ConventionNumber, "number", &names.id).pop()?.parse().ok()?;
        let (spelling, mut reasons) = (keys.spelling?, Vec::new());
        let mut architectures = self.get_field(RuleId::ConventionTargets, "arches", &names.enumerator);
        let is_generated = !architectures.is_empty();
        if !is_generated {
            architectures = self.find_hand_written_targets(&names, mentions);
        }
        if architectures.is_empty() || !record.get_value("Args").as_items().is_empty() {
            return None;
        }
        let read_target = |architecture: String| {
            let lists = self.read_register_lists(&architecture, &names.id, is_generated, &mut reasons);
            (architecture, lists)
        };
        let spec = spec::CallingConvention {
            target: BTreeMap::from_iter(architectures.into_iter().map(read_target)),
            number: Some(number).filter(|&number| number != CallingConvention::compute_private_number(&spelling)),
            spelling,
            name: keys.name,
            aliases: keys.aliases,
            syntax: keys.syntax,
            keyword: keys.keyword,
            doc: keys.doc.unwrap_or_default(),
        };
        let keyword = self.get_field(RuleId::ConventionPrinter, "keyword", &names.id).pop();
        if !is_generated {
            reasons.extend(self.list_differences(&names, &spec, keyword.as_deref()));
        }
        if !keys.forms.is_empty() || keys.namespace.is_some() {
            reasons.push("the spellings that `syntax` and `aliases` cannot express are omitted".into());
        }
        let items = reasons.into_iter().map(|reason| record.get_location().to_unimported(reason)).collect();
        let ConventionNames { record, enumerator, id } = names;
        let prefixes = IDIOMS.conventions.record_prefixes.iter();
        let site_keys = Vec::from_iter(prefixes.map(|prefix| format!("{prefix}{record}")).chain(keyword));
        Some((
            Entry { is_generated, ..Entry::new(&record, Some(spec.to_string()), items) },
            remove_duplicates([site_keys, vec![format!("{record}Docs"), record, enumerator, id]].concat()),
        ))
    }

    /// The architectures whose `TargetInfo` accepts the convention, or else names it.
    fn find_hand_written_targets(&self, names: &ConventionNames, mentions: &[SourceLine]) -> Vec<String> {
        let (facts, idioms) = (self.engine.get_facts(), &IDIOMS.conventions);
        let back_ends = idioms.back_ends.iter();
        let accepting = back_ends.filter(|(_, sites)| self.find_entry(&sites.accepted, &names.enumerator).is_some());
        let architectures = Vec::from_iter(accepting.map(|(architecture, _)| architecture.clone()));
        if !architectures.is_empty() {
            return architectures;
        }
        let files = mentions.iter().filter(|line| line.file.contains(&idioms.target_directory));
        let records = files.filter_map(|line| Some(format!("Target{}", Path::new(&line.file).file_stem()?.to_str()?)));
        let lists = records.filter_map(|record| Targets::from_record(&record, facts).list_architectures(facts));
        remove_duplicates(lists.flatten().filter(|architecture| !idioms.back_ends.contains_key(architecture)))
    }

    fn read_register_lists(
        &self,
        architecture: &str,
        id: &str,
        is_generated: bool,
        reasons: &mut Vec<String>,
    ) -> RegisterLists {
        let Some(sites) = IDIOMS.conventions.back_ends.get(architecture) else {
            reasons.extend((!is_generated).then(|| {
                format!(
                    "the spec lists {architecture}, whose TargetInfo names the convention; its back end is not read"
                )
            }));
            return RegisterLists::default();
        };
        let definitions = self.engine.get_list(&sites.definitions);
        let mut read_list = |site: &String, key: &str, expand: &dyn Fn(&str) -> Option<Vec<String>>| {
            let definition = self.get_field(site, "definition", id).pop()?;
            let registers = expand(&definition);
            reasons.extend(match (&registers, is_generated) {
                (_, true) => None,
                (Some(_), false) => Some(format!(
                    "`{key}` of {architecture} has only the registers of {definition}, and none of its conditions"
                )),
                (None, false) => Some(format!("cannot read `{key}` of {architecture} from {definition}")),
            });
            registers
        };
        let expand_assigned = |definition: &str| {
            Some(definitions.get_field_values("registers", definition)).filter(|list| is_generated || !list.is_empty())
        };
        let expand_saved = |definition: &str| expand_saved_registers(definitions, definition, MAX_LIST_DEPTH);
        RegisterLists {
            argument_registers: read_list(&sites.arguments, "argument_registers", &expand_assigned),
            result_registers: read_list(&sites.results, "result_registers", &expand_assigned),
            callee_saved_registers: read_list(&sites.saved, "callee_saved_registers", &expand_saved),
        }
    }

    /// How the generated convention would differ from the hand-written one, apart from its registers.
    fn list_differences(
        &self,
        ConventionNames { record, enumerator, id }: &ConventionNames,
        spec: &spec::CallingConvention,
        keyword: Option<&str>,
    ) -> Vec<String> {
        let new_keyword = format!("{}cc", spec.spelling);
        let differences = [
            Some("the generated convention has its own mangled names and DWARF code".into()),
            (enumerator != record).then(|| format!("CC_{enumerator} becomes CC_{record}")),
            (id != record).then(|| format!("CallingConv::{id} becomes CallingConv::{record}")),
            keyword
                .filter(|old| *old != new_keyword)
                .map(|old| format!("the IR keyword `{old}` becomes `{new_keyword}`")),
            (self.find_entry(RuleId::ConventionVariadic, enumerator).is_none())
                .then(|| "the spec rejects variadic functions".into()),
        ];
        differences.into_iter().flatten().collect()
    }

    /// The entries with one of `keys` in the sites for `kind`.
    fn list_entry_spans(&self, kind: EntryKind, keys: &[String], is_generated: bool) -> Vec<SourceSpan> {
        let mut spans = Vec::new();
        for site in self.engine.rules.sites.iter().filter(|site| site.entry_kind.includes(kind)) {
            let Some((file, list)) = self.get_list(site.get_id()) else { continue };
            // A hand-written statement may do more than the generated one, and can stay beside it.
            let is_statement =
                |site: &Site| site.list.extent == Extent::Statement && file.source.language == Language::Cpp;
            if !is_generated && is_statement(site) && site.get_id() != RuleId::ConventionMethodLowering.as_ref() {
                continue;
            }
            for entry in keys.iter().flat_map(|key| list.iter_by_key(key)) {
                let span = SourceSpan::new(&file, file.source.get_entry_span(entry, site.get_layout()));
                spans.push(if entry.is_shared && site.list.extent == Extent::Case {
                    span.to_case_label()
                } else {
                    span
                });
            }
        }
        spans
    }
}
