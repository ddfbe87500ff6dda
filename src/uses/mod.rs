//! Finds code that mentions an attribute.

mod back_end;
mod duplicate_implementation;
mod lowered;
mod mentions;
mod receiver;

pub use back_end::list_convention_functions;
pub use lowered::{CODEGEN_DIRECTORY, SEMA_DIRECTORY, SourceMatch, find_matches, find_mention_lines};
pub use mentions::{MatchMode, MentionMatcher};

use crate::diagnostic::{Context, Diagnostic, Error, Result};
use crate::facts::RuleId;
use crate::limits;
use crate::plan::{Change, Plan};
use crate::rules::{EntryKind, NameRule, TextSource};
use crate::template::RuleContext;
use crate::text::{Language, Pattern, Source};
use crate::tree::{self, Checkout, File, TreePath};
use rayon::prelude::*;
use serde::Serialize;
use std::{collections::BTreeMap, path::Path};
use walkdir::DirEntry;

/// Finds the uses of a name that a generated entry defines.
struct NameMatcher {
    /// A fast prefilter: every file that matches `use_pattern` contains this identifier.
    identifier: String,
    use_pattern: Pattern,
    /// The required receiver class, if `use_pattern` matches a member access.
    class: Option<String>,
}

impl NameMatcher {
    fn find_uses(&self, source: &Source) -> impl Iterator<Item = usize> {
        let is_candidate = source.contains_text(&self.identifier);
        let matches = is_candidate.then(|| self.use_pattern.get_regex().find_iter(source.get_mask()));
        let offsets = matches.into_iter().flatten().map(|use_match| use_match.start());
        offsets.filter(|&offset| {
            (self.class.as_ref()).is_none_or(|class| receiver::has_receiver_class(source.get_mask(), offset, class))
        })
    }
}

/// A line that mentions an attribute.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct SourceLine {
    pub file: TreePath,
    pub line: usize,
    pub text: String,
}

impl SourceLine {
    pub fn from_offset(path: &str, source: &Source, offset: usize) -> Self {
        let text = source.extract_text(&(source.find_line_start(offset)..source.find_next_line(offset)));
        Self { file: path.into(), line: source.get_line_number(offset), text: text.trim().chars().take(120).collect() }
    }
}

impl std::fmt::Display for SourceLine {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.text)
    }
}

/// Returns a warning that lists the code that still uses the attributes after their removal.
pub fn diagnose_remaining_uses(plan: &Plan) -> Option<Diagnostic> {
    if plan.changes.is_empty() {
        return None;
    }
    let matcher = MentionMatcher::new(&plan.model.list_attributes(), MatchMode::Anywhere);
    let accessor_edits = plan.changes.values().flat_map(|change| &change.edits);
    let accessor_edits = accessor_edits.filter(|edit| edit.rule == RuleId::MarkAccessor.as_ref());
    let accessor_names = Vec::from_iter(accessor_edits.map(|edit| edit.context.get_name())).join("|");
    let accessor_call = Pattern::from(format!(r"\bget(?:{accessor_names})\("));
    let find_any_mention = |source: &Source| {
        // Only the code of a pass names the namespace of its accessors.
        let is_pass = !accessor_names.is_empty() && ["_pass;", "_pass::"].iter().any(|text| source.contains_text(text));
        let calls = is_pass.then(|| accessor_call.get_regex().find_iter(source.get_mask())).into_iter().flatten();
        let mentions = matcher.find_mentions(source).into_iter().map(|(_, offset)| offset);
        mentions.chain(calls.map(|call| call.start())).map(|offset| (0, offset)).collect()
    };
    let mut lines = search_after_plan(plan, matcher.attribute_count.min(1), find_any_mention).concat();
    // The mentions cover the names of attributes.
    let is_attribute_site =
        |id: &String| plan.engine.rules.find_site(id).is_none_or(|site| site.entry_kind == EntryKind::Attribute);
    let other_uses = find_removed_name_uses(plan, |rule| !rule.sites.iter().all(is_attribute_site));
    lines.extend(other_uses.into_iter().flatten().flat_map(|(_, lines)| lines));
    let diagnostic = Diagnostic::new("this code still uses what was removed").with_note(lines.join("\n"));
    (!lines.is_empty()).then(|| diagnostic.with_help("change or delete it before you build"))
}

/// Rejects a `plan` that conflicts with other code in the tree.
pub fn check_external_uses(plan: &Plan) -> Result<()> {
    duplicate_implementation::check_duplicate_implementation(plan).and_then(|()| check_removed_names(plan))
}

/// Rejects an update that removes a name which other code uses.
fn check_removed_names(plan: &Plan) -> Result<()> {
    let uses = find_removed_name_uses(plan, |_| !plan.operation.is_removal())?.into_iter();
    Error::fail_if_any(uses.map(|(diagnostic, lines)| diagnostic.with_note(lines.join("\n"))).collect())
}

/// Returns a diagnostic and the lines of the uses for each used name that `plan` removes.
fn find_removed_name_uses(
    plan: &Plan,
    is_selected: impl Fn(&&NameRule) -> bool,
) -> Result<Vec<(Diagnostic, Vec<String>)>> {
    let (mut diagnostics, mut matchers) = (Vec::new(), Vec::new());
    for rule in plan.engine.rules.name_rules.iter().filter(is_selected) {
        for (context, name) in list_removed_names(plan, rule) {
            let render_text =
                |text, item: &str| context.with_variable("item", item).render_text(TextSource::Inline(text));
            let use_pattern = Pattern::from(render_text(&rule.used, &regex::escape(&name))?);
            use_pattern.compile().with_context(format_args!("compile the regex of `{}`", rule.id))?;
            let class = rule.member.then(|| format!("{}Attr", context.get_name()));
            let identifier = class.as_ref().unwrap_or(&name).clone();
            matchers.push(NameMatcher { identifier, use_pattern, class });
            let diagnostic = Diagnostic::new(format!("this change removes `{name}`, which other code uses"));
            let location = context.get_origin().map(|origin| origin.locate_key(&rule.at));
            diagnostics.push(diagnostic.with_location(location).with_help(render_text(&rule.help, &name)?));
        }
    }
    let find_uses = |source: &Source| {
        let indexed_matchers = matchers.iter().enumerate();
        indexed_matchers
            .flat_map(|(index, matcher)| matcher.find_uses(source).map(move |offset| (index, offset)))
            .collect()
    };
    let used_names = diagnostics.into_iter().zip(search_after_plan(plan, matchers.len(), find_uses));
    Ok(used_names.filter(|(_, lines)| !lines.is_empty()).collect())
}

/// Returns the names matching `rule` that an attribute's entries define before `plan` but not
/// after.
fn list_removed_names<'a>(plan: &'a Plan, rule: &NameRule) -> Vec<(&'a RuleContext, String)> {
    let list_defined_names = |text: &str| {
        let matches = rule.defined.get_regex().captures_iter(text.as_bytes());
        let names = matches.filter_map(|captures| captures.get(1));
        Vec::from_iter(names.map(|name| String::from_utf8_lossy(name.as_bytes()).into_owned()))
    };
    let mut removed_names = BTreeMap::new();
    let edits = plan.changes.values().flat_map(|change| &change.edits);
    for edit in edits.filter(|edit| rule.sites.contains(&edit.rule)) {
        for name in edit.before.iter().flat_map(|text| list_defined_names(text)) {
            let generated = plan.generated_entries.get(edit.context.get_name());
            let entries = (rule.sites.iter()).flat_map(|site| generated?.entries.get(site));
            if !entries.flatten().any(|(_, text)| list_defined_names(text).contains(&name)) {
                removed_names.insert((edit.context.get_name(), name), &edit.context);
            }
        }
    }
    removed_names.into_iter().map(|((_, name), context)| (context, name)).collect()
}

/// Returns the target index and byte offset of each mention in one file.
trait MentionFinder: Fn(&Source) -> Vec<(usize, usize)> + Sync {}
impl<T: Fn(&Source) -> Vec<(usize, usize)> + Sync> MentionFinder for T {}

/// Returns the formatted results of `search_tree` with the changes of `plan` applied.
fn search_after_plan(plan: &Plan, target_count: usize, find_mentions: impl MentionFinder) -> Vec<Vec<String>> {
    let lines_by_target = search_tree(&plan.engine.tree.checkout, &plan.changes, target_count, find_mentions);
    let format_lines = |lines: Vec<SourceLine>| lines.iter().map(SourceLine::to_string).collect();
    lines_by_target.into_iter().map(format_lines).collect()
}

/// Returns, for each of `target_count` targets, the source lines that mention it in the whole tree
/// with `changes` applied.
fn search_tree(
    checkout: &Checkout,
    changes: &BTreeMap<TreePath, Change>,
    target_count: usize,
    find_mentions: impl MentionFinder,
) -> Vec<Vec<SourceLine>> {
    let create_line = |file: &File, offset| SourceLine::from_offset(&file.path, &file.source, offset);
    let mut lines_by_target =
        search_directory(checkout, &checkout.root, changes, target_count, find_mentions, create_line);
    for lines in &mut lines_by_target {
        lines.sort();
        lines.dedup();
    }
    lines_by_target
}

fn search_directory<T: Send>(
    checkout: &Checkout,
    directory: &Path,
    changes: &BTreeMap<TreePath, Change>,
    target_count: usize,
    find_mentions: impl MentionFinder,
    create_result: impl Fn(&File, usize) -> T + Sync,
) -> Vec<Vec<T>> {
    let mut results = Vec::from_iter((0..target_count).map(|_| Vec::new()));
    if target_count == 0 {
        return results;
    }
    let is_code = |file: &DirEntry| {
        file.file_type().is_file() && Language::from_path(&file.file_name().to_string_lossy()).is_code()
    };
    let search_file = |file: DirEntry| {
        let path = file.path().strip_prefix(&checkout.root).ok()?.to_str()?;
        let bytes = match changes.get(path) {
            Some(change) => change.get_bytes_after()?.to_vec(),
            None => limits::read_file(file.path(), limits::MAX_SOURCE_BYTES).ok()?,
        };
        let file = File { path: path.into(), source: Source::new(bytes, Language::from_path(path)).into() };
        let mentions = find_mentions(&file.source).into_iter();
        Some(Vec::from_iter(mentions.map(|(index, offset)| (index, create_result(&file, offset)))))
    };
    let files = tree::walk_sources(directory).filter(is_code);
    for (index, result) in files.par_bridge().filter_map(search_file).flatten_iter().collect::<Vec<_>>() {
        results[index].push(result);
    }
    results
}
