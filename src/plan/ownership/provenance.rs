//! Which spec each attribute and pass of the tree was generated from.

use super::proofs::Proofs;
use super::trailers::format_spec_name;
use crate::diagnostic::Diagnostic;
use crate::plan::Plan;
use crate::rules::EntryKind;
use crate::spec::Origin;
use crate::template::RuleContext;
use std::collections::{BTreeMap, BTreeSet};
use strum::VariantArray;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SpecReference<'a> {
    /// From the ledger.
    Path(&'a str),
    /// From a commit trailer.
    FileName(&'a str),
}

pub struct Provenance<'a> {
    plan: &'a Plan,
    /// The source spec of each entry that the tree still has, keyed by the entry's name.
    specs: BTreeMap<&'a str, SpecReference<'a>>,
    current_names: BTreeSet<&'a str>,
}

impl SpecReference<'_> {
    fn matches_origin(self, origin: &Origin) -> bool {
        match self {
            Self::Path(path) => origin.get_real_path() == Some(path),
            Self::FileName(name) => format_spec_name(origin.get_path()) == name,
        }
    }

    fn get_file_name(self) -> String {
        match self {
            Self::Path(path) => format_spec_name(path),
            Self::FileName(name) => name.into(),
        }
    }

    fn may_equal(self, other: Self) -> bool {
        match (self, other) {
            (Self::Path(path), Self::Path(other_path)) => path == other_path,
            _ => self.get_file_name() == other.get_file_name(),
        }
    }
}

impl<'a> Provenance<'a> {
    pub fn new(plan: &'a Plan, proofs: &'a Proofs<'a>, should_read_commits: bool) -> Self {
        let commit_specs = should_read_commits.then(|| proofs.get_log().iter_spec_names());
        let commit_specs = commit_specs.into_iter().flatten().map(|(name, spec)| (name, SpecReference::FileName(spec)));
        let ledger_specs = (proofs.history.get_ledger().attributes.iter())
            .filter_map(|(name, states)| Some((&**name, SpecReference::Path(states.last()?.spec.as_ref()?))));
        let current_names = BTreeSet::from_iter(plan.contexts.iter_entries().map(RuleContext::get_name));
        let is_in_tree = |(name, _): &(&str, _)| {
            current_names.contains(name) || EntryKind::VARIANTS.iter().any(|kind| plan.engine.has_entry(*kind, name))
        };
        Self { specs: commit_specs.chain(ledger_specs).filter(is_in_tree).collect(), plan, current_names }
    }

    /// Returns warnings for the entries that the tree has and the specs no longer do.
    pub fn find_orphans(&self) -> Vec<Diagnostic> {
        let mut origins = Vec::from_iter(self.plan.contexts.iter_entries().filter_map(RuleContext::get_origin));
        origins.dedup_by_key(|origin| origin.get_path());
        let is_orphan = |(name, spec): &(&&str, &SpecReference)| {
            !self.current_names.contains(**name) && origins.iter().any(|origin| spec.matches_origin(origin))
        };
        let build_warning = |(name, _)| {
            Diagnostic::new(format!("{name} is no longer in the specs, and the tree still has it"))
                .with_help("to remove it, copy its old entry into a new spec and run `llvm-attr remove` on that")
        };
        self.specs.iter().filter(is_orphan).map(build_warning).collect()
    }

    /// Returns an error if another spec generated the tree's pass of this name.
    pub fn check_pass(&self, pass: &RuleContext) -> Option<Diagnostic> {
        let (name, origin) = (pass.get_name(), pass.get_origin()?);
        let spec = *self.specs.get(name)?;
        let siblings =
            self.specs.iter().filter(|(other_name, other_spec)| **other_name != name && other_spec.may_equal(spec));
        let siblings = Vec::from_iter(siblings.map(|(other_name, _)| *other_name));
        // A spec that was moved or renamed still has its other entries.
        let is_same_spec = siblings.iter().any(|other_name| self.current_names.contains(other_name))
            || spec.matches_origin(origin) && (matches!(spec, SpecReference::Path(_)) || siblings.is_empty());
        let (SpecReference::Path(path) | SpecReference::FileName(path)) = spec;
        (!is_same_spec).then(|| {
            let diagnostic = Diagnostic::new(format!("the tree's {name} was generated from another spec, {path}"));
            let help = "give this pass another `name`; if this spec replaces that one, use --force";
            diagnostic.with_location(origin.locate_key("name")).with_help(help)
        })
    }
}
