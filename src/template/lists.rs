//! Locates the list of each rule in the tree, and caches the result.

use super::{Engine, RuleContext};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::facts::{Facts, Listing, RuleId};
use crate::rules::{EntryKind, Fact, Rules, TextSource};
use crate::text::{AnchorError, Language, List, Pattern, Source};
use crate::tree::File;
use foldhash::HashMap;
use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, OnceLock};

/// The result of looking up a rule's list in a tree.
#[derive(Clone)]
pub enum AnchorLookup {
    /// The rule's `unless` condition is true. The value is its `because` text.
    NotRequired(String),
    FileNotFound,
    AnchorNotFound(File, AnchorError),
    Found(File, Arc<List>),
}

impl AnchorLookup {
    fn from_file(file: File, fact: &Fact) -> Self {
        match file.source.parse_list(fact.get_list_pattern()) {
            Ok(list) => Self::Found(file, list.into()),
            Err(anchor_error) => Self::AnchorNotFound(file, anchor_error),
        }
    }
}

pub(super) struct ListCache(HashMap<String, ListCacheEntry>);

#[derive(Default)]
struct ListCacheEntry {
    lookup: OnceLock<Result<AnchorLookup>>,
    /// Set on the first read of the list, together with the error if reading failed.
    listing: OnceLock<(Arc<Listing>, Option<Error>)>,
}

impl ListCache {
    pub fn new(rules: &Rules) -> Self {
        let ids = rules.iter_lists().map(|list| list.id.clone());
        Self(ids.map(|id| (id, ListCacheEntry::default())).collect())
    }
}

impl Facts for Engine {
    fn get_listing(&self, id: RuleId) -> &Listing {
        self.get_list(id)
    }
}

impl Engine {
    pub fn get_list(&self, id: impl AsRef<str>) -> &Listing {
        self.get_listing(id.as_ref()).expect("ids are checked when the rules load")
    }

    /// Whether the tree has the spec entry `id`, if that is of `entry_kind`.
    pub fn has_entry(&self, entry_kind: EntryKind, id: &str) -> bool {
        let key = id.strip_prefix(&entry_kind.format_id(""));
        key.is_some_and(|key| entry_kind.list_index_sites().iter().any(|site| self.get_list(site).has_key(key)))
    }

    pub fn find_anchor(self: &Arc<Self>, fact: &Fact) -> Result<AnchorLookup> {
        let unless = fact.unless.as_ref();
        match unless.map(|unless| RuleContext::from_engine(self).evaluate_condition(unless)).transpose()? {
            Some(true) => Ok(AnchorLookup::NotRequired(fact.because.clone().unwrap_or_default())),
            _ => match (self.scan_for_anchor(fact)?, &fact.target.create) {
                (AnchorLookup::FileNotFound, Some(template)) => {
                    let path = self.tree.resolve_path(&fact.target.paths[0])?;
                    let language = fact.target.language.unwrap_or(Language::from_path(&path));
                    let source = Source::new(self.render_empty_file(template)?.into(), language).into();
                    Ok(AnchorLookup::from_file(File { path, source }, fact))
                }
                (lookup, _) => Ok(lookup),
            },
        }
    }

    /// Renders the `create` template of a rule file.
    pub fn render_empty_file(self: &Arc<Self>, template: &str) -> Result<String> {
        Ok(RuleContext::from_engine(self).render_text(TextSource::File(template))? + "\n")
    }

    fn scan_for_anchor(&self, fact: &Fact) -> Result<AnchorLookup> {
        let scan_file = || {
            let file = self.tree.find_target_file(&fact.target)?;
            Ok(file.map_or(AnchorLookup::FileNotFound, |file| AnchorLookup::from_file(file, fact)))
        };
        self.lists.0[&fact.id].lookup.get_or_init(scan_file).clone()
    }

    /// A list that cannot be found is empty; `collect_unresolved_fact_errors` reports it.
    pub(super) fn get_listing(&self, id: &str) -> Option<&Arc<Listing>> {
        let build_listing = || {
            let fact = self.rules.find_list(id).expect("every cached id belongs to a rule");
            let mut listing = Listing::new(&fact.fields, fact.raw);
            let error = self.populate_listing(fact, &mut listing).err();
            (listing.into(), error)
        };
        Some(&self.lists.0.get(id)?.listing.get_or_init(build_listing).0)
    }

    fn populate_listing(&self, fact: &Fact, listing: &mut Listing) -> Result<()> {
        let AnchorLookup::Found(file, list) = self.scan_for_anchor(fact)? else {
            return Ok(());
        };
        listing.add_list(&file.path, file.source, list);
        for file in &self.list_fact_files(fact)?[1..] {
            if let Ok(list) = file.source.parse_list(fact.get_list_pattern()) {
                listing.add_list(&file.path, file.source.clone(), list.into());
            }
        }
        Ok(())
    }

    /// Returns the file of `fact` and, if `fact.includes` or `fact.directory` is set, the files that they name.
    pub fn list_fact_files(&self, fact: &Fact) -> Result<Vec<File>> {
        static INCLUDE_PATTERN: LazyLock<Pattern> = LazyLock::new(|| r#"include[ \t]+"([^"\n]+)""#.into());
        let (mut files, mut file_index) = (Vec::from_iter(self.tree.find_target_file(&fact.target)?), 0);
        while let (Some(directory), Some(file)) = (&fact.includes, files.get(file_index).cloned()) {
            for captures in INCLUDE_PATTERN.get_regex().captures_iter(file.source.get_mask()) {
                let path = format!("{directory}/{}", String::from_utf8_lossy(&captures[1]));
                let included = self.tree.get_file(&path, Some(file.source.language))?;
                files.extend(included.filter(|included| files.iter().all(|listed| listed.path != included.path)));
            }
            file_index += 1;
        }
        if let Some(directory) = &fact.directory {
            let entries = std::fs::read_dir(self.tree.checkout.get_directory(directory)).into_iter().flatten();
            for name in BTreeSet::from_iter(entries.flatten().map(|entry| entry.file_name())) {
                files.extend(self.tree.get_file(&format!("{directory}/{}", name.display()), fact.target.language)?);
            }
        }
        Ok(files)
    }

    /// Returns a diagnostic for each list that was read as empty because it could not be found.
    pub fn collect_unresolved_fact_errors(self: &Arc<Self>) -> Vec<Diagnostic> {
        let collect_errors = || {
            let collect_fact_errors = |fact: &Fact| {
                let (_, error) = self.lists.0[&fact.id].listing.get()?;
                let diagnose_fact = || self.find_anchor(fact).map(|lookup| self.diagnose_lookup(fact, &lookup));
                (error.clone().map_or_else(diagnose_fact, Err))
                    .map_or_else(|error| Some(error.0), |diagnostic| Some(vec![diagnostic?]))
            };
            self.rules.iter_lists().filter_map(collect_fact_errors).flatten().collect()
        };
        // Evaluating an `unless` condition may read more lists, so collect twice.
        let _: Vec<_> = collect_errors();
        collect_errors()
    }

    /// Returns a diagnostic if the list of `fact` is required and `lookup` did not find it.
    pub fn diagnose_lookup(&self, fact: &Fact, lookup: &AnchorLookup) -> Option<Diagnostic> {
        match lookup {
            AnchorLookup::NotRequired(_) | AnchorLookup::Found(..) => None,
            _ if fact.target.optional => None,
            AnchorLookup::FileNotFound if self.tree.is_in_missing_part(&fact.target.paths[0]) => None,
            AnchorLookup::FileNotFound => Some(self.diagnose_missing_file(fact)),
            AnchorLookup::AnchorNotFound(file, anchor_error) => {
                Some(fact.diagnose_missing_anchor(&file.path, anchor_error))
            }
        }
    }

    pub fn diagnose_missing_file(&self, fact: &Fact) -> Diagnostic {
        let paths = fact.target.paths.iter();
        let paths: Vec<_> = paths.map(|path| self.tree.checkout.to_tree_path(path)).collect();
        let diagnostic = Diagnostic::new(format!("{} is missing", paths.join(" or ")));
        diagnostic.with_help("in a sparse checkout, add its directory; if your fork has moved it, replace the rule")
    }
}

impl Fact {
    pub fn diagnose_missing_anchor(&self, path: &str, anchor_error: &AnchorError) -> Diagnostic {
        let help = match self.target.optional {
            true => "this entry is skipped; edit the file manually",
            false => "if your fork has moved this code, replace the rule in .llvm-attr/anchors/",
        };
        let diagnostic = Diagnostic::new(format!("`{}` has no anchor in {path}", self.id));
        let diagnostic = diagnostic.with_location(self.location.locate_key("id")).with_note(anchor_error.to_string());
        diagnostic.with_help(help)
    }
}
