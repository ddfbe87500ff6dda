//! Computes the commits that move a branch to another release. It changes no ref and no file.
//!
//! Each commit is reduced to what the specs do not stand for, and git merges that into the new
//! tree. Edits inside generated entries are merged entry by entry, as `apply --update` does.

mod amended;
mod conflicts;
mod entries;
mod replaced_code;
mod replay;
mod stale;

pub use replay::Step;

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::git::{ObjectStore, OriginalCommit};
use crate::import::{self, ImportRequest, Report};
use crate::model::{CompilerOption, derive_record_name};
use crate::output::format_count;
use crate::plan::{History, LedgerOnlyHistory, Operation, Plan, Trailers};
use crate::rules::EntryKind;
use crate::spec::{self, Specs};
use crate::template::Engine;
use crate::tree::{Tree, TreePath};
use entries::GeneratedCode;
use replaced_code::ReplacedCode;
use replay::{OwnChange, Replay};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

pub struct PortRequest<'a> {
    pub store: &'a ObjectStore,
    /// Reads the work tree, which equals `head`.
    pub engine: &'a Arc<Engine>,
    pub history: &'a dyn History,
    pub specs: &'a Specs,
    /// The ids of three commits.
    pub base: &'a str,
    pub head: &'a str,
    pub onto: &'a str,
}

pub struct Port {
    pub steps: Vec<Step>,
    /// The plan that applies the specs on the new branch.
    pub plan: Plan,
    /// The files in which the new branch is expected to differ from `onto`.
    pub changed_paths: Vec<TreePath>,
    pub warnings: Vec<Diagnostic>,
}

impl PortRequest<'_> {
    /// `format_message` returns the message of the commit that applies a plan.
    pub fn compute_port(&self, format_message: impl Fn(&Plan) -> String) -> Result<Port> {
        let (mut commits, merge_count) = self.store.list_commits(self.base, self.onto)?;
        let generated_ids = BTreeSet::from_iter(commits.iter().flat_map(list_generated_ids));
        let base_engine = self.create_engine(self.base);
        let is_generated = |(kind, name): (EntryKind, String)| match kind {
            EntryKind::Amend => generated_ids.iter().any(|id| is_amendment_of(id, &name, self.engine)),
            _ => generated_ids.contains(&kind.format_id(&name)),
        };
        // An import searches the whole tree, so skip it unless a spec may replace hand-written code.
        let report = match self.specs.entries.iter().filter_map(|(entry, _)| identify_entry(entry)).all(is_generated) {
            true => Report::default(),
            false => import::build_report(self.engine, &ImportRequest::Since(&base_engine))?,
        };
        let find_original = |entry: &spec::Entry| find_original(entry, &report, &generated_ids);
        let originals = Vec::from_iter(self.specs.entries.iter().filter_map(|(entry, _)| find_original(entry)));
        let generated_specs = self.specs.filter_entries(|entry| match entry {
            spec::Entry::Amend(_) => identify_entry(entry).is_some_and(is_generated),
            _ => find_original(entry).is_none() && !is_inherited(entry, &base_engine, &generated_ids),
        });
        let old_plan = self.plan_old_branch(&generated_specs)?;
        let generated = GeneratedCode::new(&old_plan, self.history.get_ledger())?;
        let mut replay = Replay {
            store: self.store,
            generated: &generated,
            replaced: self.locate_replaced_code(&originals)?,
            tip: self.store.get_tree(self.onto)?,
            steps: Vec::new(),
            generated_lines: BTreeMap::new(),
            edited_ids: BTreeSet::new(),
        };
        let mut warnings = Vec::from_iter((merge_count > 0).then(|| {
            Diagnostic::new(format!(
                "{} left out, with any conflict resolutions in them",
                format_count(merge_count, "merge commit")
            ))
        }));
        warnings.extend(self.remove_stale_commits(&mut commits, &old_plan, &generated)?);
        let mut changes: VecDeque<_> =
            commits.into_iter().map(|commit| replay.read_own_change(commit)).collect::<Result<_>>()?;
        let plan = self.plan_new_branch(&mut replay, &mut changes)?;
        if !plan.changes.is_empty() {
            replay.apply_plan(&plan, &format_message(&plan))?;
        }
        changes.iter().try_for_each(|change| replay.replay_change(change))?;
        self.carry_remaining_edits(&mut replay, &old_plan)?;
        let differences =
            report.format_differences(|entry| originals.iter().any(|original| std::ptr::eq(*original, entry)));
        if !differences.is_empty() {
            let warning =
                Diagnostic::new("`import` does not cover all of the hand-written code that the specs replace");
            warnings.push(
                warning
                    .with_note(differences.trim_end())
                    .with_help("check that your specs do; code that was not read is replayed"),
            );
        }
        warnings.extend(plan.warnings.iter().cloned());
        Ok(Port {
            changed_paths: self.store.list_changed_paths(self.onto, &replay.tip)?,
            steps: replay.steps,
            plan,
            warnings,
        })
    }

    fn create_engine(&self, object: &str) -> Arc<Engine> {
        let snapshot = Box::new(self.store.open_snapshot(object));
        Engine::new(self.engine.rules.clone(), Tree::new(self.engine.tree.checkout.clone(), Some(snapshot)))
    }

    /// The plan proves which lines of HEAD were generated.
    fn plan_old_branch(&self, specs: &Specs) -> Result<Plan> {
        let result = Plan::new(self.engine, specs, Operation::Update { force: false }, self.history);
        result.map_err(|mut error| {
            let summary = Diagnostic::new("cannot tell your edits from generated code on this branch");
            error.0.push(summary.with_help("make `llvm-attr apply --update` succeed here first"));
            error
        })
    }

    fn locate_replaced_code(&self, originals: &[&import::Entry]) -> Result<BTreeMap<TreePath, ReplacedCode>> {
        let mut spans_by_path = BTreeMap::<_, Vec<_>>::new();
        for entry in originals {
            let amended_spans = entry.amended_spans.iter().map(|(location, original)| (location, &**original));
            for span in entry.replaced_spans.iter().map(|location| (location, "")).chain(amended_spans) {
                spans_by_path.entry(&span.0.file.path).or_default().push(span);
            }
        }
        let mut replaced = BTreeMap::new();
        for (path, spans) in spans_by_path {
            // A file that git ignores is not on the branch.
            if let Some(head) = self.store.read_file(self.head, path)? {
                let base = self.store.read_file(self.base, path)?.unwrap_or_default();
                replaced.insert(path.clone(), ReplacedCode::new(base, head, &spans));
            }
        }
        Ok(replaced)
    }

    /// Plans the specs on the tip. If that fails, first replays `changes` up to the one that they need.
    fn plan_new_branch(&self, replay: &mut Replay, changes: &mut VecDeque<OwnChange>) -> Result<Plan> {
        let mut next_index = 0;
        loop {
            let engine = self.create_engine(&replay.tip);
            let error = match Plan::new(&engine, self.specs, Operation::Apply, &LedgerOnlyHistory::default()) {
                Ok(plan) => return Ok(plan),
                Err(error) => error,
            };
            let read_paths = engine.tree.list_accessed_paths();
            let is_relevant = |change: &OwnChange| {
                !change.has_entry_edits() && change.paths.iter().any(|path| read_paths.contains(path))
            };
            let Some(count) = changes.iter().skip(next_index).position(is_relevant) else {
                let summary = Diagnostic::new("the specs do not apply to the new release, even after your commits");
                return Err(Error(
                    [error.0, vec![summary.with_help("change the specs as shown; nothing was changed")]].concat(),
                ));
            };
            for _ in 0..=count {
                // An edit of a generated entry has to wait for the entry.
                match changes[next_index].has_entry_edits() {
                    true => next_index += 1,
                    false => changes.remove(next_index).iter().try_for_each(|change| replay.replay_change(change))?,
                }
            }
        }
    }
}

fn list_generated_ids(commit: &OriginalCommit) -> BTreeSet<String> {
    Trailers::parse(&String::from_utf8_lossy(&commit.message)).entries.into_iter().map(|trailer| trailer.name).collect()
}

fn is_amendment_of(id: &str, requested_name: &str, engine: &Engine) -> bool {
    engine
        .get_facts()
        .find_records_by_name(requested_name)
        .iter()
        .any(|record| EntryKind::Amend.format_id(record) == id)
}

fn identify_entry(entry: &spec::Entry) -> Option<(EntryKind, String)> {
    match entry {
        spec::Entry::Attribute(attribute) => Some((EntryKind::Attribute, derive_record_name(attribute))),
        spec::Entry::Amend(amend) => Some((EntryKind::Amend, amend.name.clone())),
        spec::Entry::Option(option) => Some((EntryKind::Option, CompilerOption::derive_name(option))),
        spec::Entry::CallingConvention(convention) => {
            Some((EntryKind::CallingConvention, derive_record_name(&convention.to_attribute())))
        }
        spec::Entry::AddressSpace(space) => Some((EntryKind::AddressSpace, derive_record_name(&space.to_attribute()))),
        spec::Entry::Pass(..) => None,
    }
}

/// Whether the base already has `entry`, so that no replayed commit generates it.
fn is_inherited(entry: &spec::Entry, base_engine: &Engine, generated_ids: &BTreeSet<String>) -> bool {
    let id = identify_entry(entry).map(|(kind, name)| (kind, kind.format_id(&name)));
    id.is_some_and(|(kind, id)| base_engine.has_entry(kind, &id) && !generated_ids.contains(&id))
}

/// The hand-written code in HEAD that `entry` replaces.
fn find_original<'a>(
    entry: &spec::Entry,
    report: &'a Report,
    generated_ids: &BTreeSet<String>,
) -> Option<&'a import::Entry> {
    let (kind, name) = identify_entry(entry)?;
    let originals = if kind == EntryKind::Option { &report.options } else { &report.attributes };
    let original = originals.iter().find(|original| original.name == name && !original.is_generated)?;
    if original.type_kind != EntryKind::TypeAttribute.includes(kind).then_some(kind) {
        return None;
    }
    // Any other amendment may lack some of the changes.
    let is_covered =
        if let spec::Entry::Amend(amend) = entry { original.spec == Some(amend.to_string()) } else { true };
    (is_covered && !generated_ids.contains(&kind.format_id(&name))).then_some(original)
}
