//! The rules that locate lists in LLVM and define the text to generate. A fork's rules override the
//! built-in rules by id.

mod directory;
mod format;
mod project;

pub use directory::RuleDirectory;
pub use format::{
    Check, EntryKind, Fact, Mode, NameRule, NamedDefinition, NewFile, RULE_FAILED, RuleLocation, Site, Target,
    TextSource, VerifyRule,
};
pub use project::PROJECT;

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::document::Document;
use crate::facts::RuleId;
use format::{FACT_KEYS, RuleFile};
use rayon::prelude::*;
use std::collections::{BTreeMap, HashSet};
use strum::VariantArray;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The directory of a tree's custom rules, relative to its root.
pub const TREE_RULES_DIRECTORY: &str = ".llvm-attr/anchors";

#[derive(Default)]
pub struct Rules {
    pub facts: Vec<Fact>,
    pub sites: Vec<Site>,
    pub new_files: Vec<NewFile>,
    pub checks: Vec<Check>,
    pub verify_rules: Vec<VerifyRule>,
    pub name_rules: Vec<NameRule>,
    pub values: BTreeMap<String, NamedDefinition>,
    pub snippets: BTreeMap<String, NamedDefinition>,
    pub templates: BTreeMap<String, Document>,
    /// Whether a fork has added or replaced a template.
    pub has_custom_templates: bool,
    /// A fork's copies of sites that now generate other text. Only their anchors are used.
    pub outdated_sites: Vec<Site>,
}

impl Rules {
    /// Loads only the built-in templates, which avoids the cost of parsing the rules.
    pub fn load_templates_only() -> Self {
        Self { templates: RuleDirectory::load_built_in().templates.into_iter().collect(), ..Self::default() }
    }

    /// Loads the built-in rules, then applies `overlays` in order. Later overlays take precedence.
    pub fn load_with_overlays(overlays: Vec<RuleDirectory>) -> Result<Self> {
        let mut rules = Self::default();
        for directory in [RuleDirectory::load_built_in()].into_iter().chain(overlays) {
            let files = directory.rule_files.par_iter();
            let files = files.map(|document| Self::from_document(document, directory.is_built_in));
            let mut layer = Self::default();
            for file in files.collect::<Vec<_>>() {
                layer.append_rules(file?);
            }
            if !directory.is_built_in {
                rules.migrate_outdated_sites(&mut layer);
                Error::fail_if_any([layer.find_duplicate_ids(), rules.find_missing_fields(&layer)].concat())?;
                rules.has_custom_templates |= !directory.templates.is_empty();
            }
            rules.templates.extend(directory.templates);
            rules.apply_overlay(layer);
        }
        rules.check_required_ids().map(|()| rules)
    }

    fn check_required_ids(&self) -> Result<()> {
        let is_missing = |id: &&str| self.find_list(id).is_none() && self.new_files.iter().all(|file| file.id != *id);
        let missing = RuleId::VARIANTS.iter().map(RuleId::as_ref).filter(is_missing);
        Error::fail_if_any(
            missing
                .map(|id| Diagnostic::new(format!("required rule `{id}` is not defined in any rule file")))
                .collect(),
        )
    }

    /// Yields the lists of all facts and sites.
    pub fn iter_lists(&self) -> impl Iterator<Item = &Fact> {
        let site_lists = self.sites.iter().map(|site| &site.list);
        self.facts.iter().chain(site_lists)
    }

    pub fn find_list(&self, id: &str) -> Option<&Fact> {
        self.iter_lists().find(|list| list.id == id)
    }

    pub fn find_site(&self, id: &str) -> Option<&Site> {
        self.sites.iter().find(|site| site.get_id() == id)
    }

    fn from_document(document: &Document, is_built_in: bool) -> Result<Self> {
        let mut rules = Self::default();
        let mut table = document.parse_table()?;
        let sites = take_sites(table.get_mut());
        let file: RuleFile = document.deserialize_table(table)?;
        let make_location = |table: &str, key: &dyn std::fmt::Display| RuleLocation {
            document: document.clone(),
            path: format!("{table}.{key}"),
            is_built_in,
        };
        let target = Target { paths: file.file, language: file.language, optional: file.optional, create: file.create };
        for (index, mut fact) in file.fact.into_iter().enumerate() {
            (fact.location, fact.target, fact.nested) = (make_location("fact", &index), target.clone(), true);
            rules.facts.push(fact);
        }
        for (index, (list_keys, site_keys)) in sites.into_iter().enumerate() {
            let mut site: Site = document.deserialize_table(site_keys)?;
            site.list = document.deserialize_table(list_keys)?;
            (site.list.location, site.list.target) = (make_location("site", &index), target.clone());
            rules.sites.push(site);
        }
        let lists = rules.facts.iter_mut().chain(rules.sites.iter_mut().map(|site| &mut site.list));
        for list in lists.filter(|list| list.unless.is_none() && file.unless.is_some()) {
            (list.unless, list.because) = (file.unless.clone(), file.because.clone());
        }
        for (table, new_files) in [("source", file.source), ("test", file.test)] {
            for (index, rule) in new_files.into_iter().enumerate() {
                let (location, is_test) = (make_location(table, &index), table == "test");
                rules.new_files.push(NewFile { location, is_test, ..rule });
            }
        }
        for (index, check) in file.check.into_iter().enumerate() {
            let location = make_location("check", &index);
            rules.checks.push(Check { location, ..check });
        }
        for (index, rule) in file.verify.into_iter().enumerate() {
            let location = make_location("verify", &index);
            rules.verify_rules.push(VerifyRule { location, ..rule });
        }
        for (index, rule) in file.name.into_iter().enumerate() {
            let location = make_location("name", &index);
            rules.name_rules.push(NameRule { location, ..rule });
        }
        let definition_tables =
            [("let", file.r#let, &mut rules.values), ("snippet", file.snippet, &mut rules.snippets)];
        for (table, sources, definitions) in definition_tables {
            for (name, source) in sources {
                let location = make_location(table, &name);
                definitions.insert(name, NamedDefinition { source, location });
            }
        }
        Ok(rules)
    }

    fn append_rules(&mut self, file: Self) {
        self.facts.extend(file.facts);
        self.sites.extend(file.sites);
        self.new_files.extend(file.new_files);
        self.checks.extend(file.checks);
        self.verify_rules.extend(file.verify_rules);
        self.name_rules.extend(file.name_rules);
        self.values.extend(file.values);
        self.snippets.extend(file.snippets);
    }

    /// Moves the anchors of each outdated site in `layer` to the built-in sites that succeed it.
    fn migrate_outdated_sites(&mut self, layer: &mut Self) {
        let is_outdated = |site: &mut Site| {
            let built_in = self.find_site(site.get_id()).filter(|other| other.list.location.is_built_in);
            site.replaces.is_none() && built_in.is_some_and(|other| other.is_retired() || other.replaces.is_some())
        };
        for outdated in Vec::from_iter(layer.sites.extract_if(.., is_outdated)) {
            let id = Some(outdated.get_id());
            for site in self.sites.iter_mut().filter(|site| Some(site.get_id()) == id || site.replaces.as_deref() == id)
            {
                site.copy_anchors(&outdated);
                if outdated.is_retired() {
                    site.when = Some("false".into());
                }
            }
            self.outdated_sites.push(outdated);
        }
    }

    fn apply_overlay(&mut self, layer: Self) {
        self.facts.retain(|fact| layer.find_site(&fact.id).is_none());
        let is_replaced_by_fact = |id: &str| layer.facts.iter().any(|fact| fact.id == id);
        self.sites.retain(|site| !is_replaced_by_fact(site.get_id()));
        replace_by_id(&mut self.facts, layer.facts, |fact| &fact.id);
        replace_by_id(&mut self.sites, layer.sites, Site::get_id);
        replace_by_id(&mut self.new_files, layer.new_files, |rule| &rule.id);
        replace_by_id(&mut self.checks, layer.checks, |check| &check.id);
        replace_by_id(&mut self.verify_rules, layer.verify_rules, |rule| &rule.id);
        replace_by_id(&mut self.name_rules, layer.name_rules, |rule| &rule.id);
        self.values.extend(layer.values);
        self.snippets.extend(layer.snippets);
    }

    /// The ids of checks are in a separate namespace.
    pub fn find_duplicate_ids(&self) -> Vec<Diagnostic> {
        let ids = (self.iter_lists().map(|list| (false, &list.id, &list.location)))
            .chain(self.new_files.iter().map(|rule| (false, &rule.id, &rule.location)))
            .chain(self.verify_rules.iter().map(|rule| (false, &rule.id, &rule.location)))
            .chain(self.name_rules.iter().map(|rule| (false, &rule.id, &rule.location)))
            .chain(self.checks.iter().map(|rule| (true, &rule.id, &rule.location)));
        let mut seen = HashSet::new();
        let duplicates = ids.filter(|&(is_check, id, _)| !seen.insert((is_check, id)));
        let to_diagnostic = |(_, id, location): (_, _, &RuleLocation)| {
            let diagnostic = Diagnostic::new(format!("two rules have the id `{id}`"));
            diagnostic.with_location(location.locate_key("id")).with_help("give one of the two rules a different `id`")
        };
        duplicates.map(to_diagnostic).collect()
    }

    /// Reports rules in `layer` that omit a field of the built-in rule that they replace, because
    /// llvm-attr's own code reads those fields.
    fn find_missing_fields(&self, layer: &Self) -> Vec<Diagnostic> {
        let find_missing_field = |rule: &Fact| {
            let built_in = self.find_list(&rule.id).filter(|list| list.location.is_built_in)?;
            let (name, pattern) = (built_in.fields.iter()).find(|(name, _)| !rule.fields.contains_key(*name))?;
            let title = format!("`{}` replaces a built-in rule but omits its field `{name}`", rule.id);
            let help = format!("add `fields.{name} = '{}'`", pattern.as_str());
            Some(Diagnostic::new(title).with_location(rule.location.locate_key("fields")).with_help(help))
        };
        layer.iter_lists().filter_map(find_missing_field).collect()
    }
}

type Table<'a> = Spanned<DeTable<'a>>;

/// Splits each site in `file` into two tables: its `FACT_KEYS` and its other keys.
fn take_sites<'a>(file: &mut DeTable<'a>) -> Vec<(Table<'a>, Table<'a>)> {
    let Some(DeValue::Array(sites)) = file.get_mut("site").map(Spanned::get_mut) else {
        return Vec::new();
    };
    // A misspelled key goes to the table whose error can suggest the correct key.
    let is_similar = |key: &str, fact_key: &str| {
        key.len().abs_diff(fact_key.len()) <= 1
            && key.get(..1) == fact_key.get(..1)
            && strsim::osa_distance(key, fact_key) == 1
    };
    let is_fact_key = |key: &str| (FACT_KEYS.iter()).any(|fact_key| key == *fact_key || is_similar(key, fact_key));
    let split_site = |site: &mut Spanned<DeValue<'a>>| {
        let (mut list_keys, mut site_keys) = (DeTable::new(), DeTable::new());
        if let DeValue::Table(keys) = site.get_mut() {
            for (key, value) in std::mem::take(keys) {
                let destination = if is_fact_key(key.get_ref()) { &mut list_keys } else { &mut site_keys };
                destination.insert(key, value);
            }
        }
        (Spanned::new(site.span(), list_keys), Spanned::new(site.span(), site_keys))
    };
    sites.iter_mut().map(split_site).collect()
}

fn replace_by_id<T>(items: &mut Vec<T>, rule: Vec<T>, get_id: impl Fn(&T) -> &str) {
    for item in rule {
        match items.iter_mut().find(|existing| get_id(existing) == get_id(&item)) {
            Some(existing) => *existing = item,
            None => items.push(item),
        }
    }
}
