//! The `anchors` command.

use super::Workspace;
use crate::diagnostic::{Result, refuse};
use crate::output::{format_count, print_stdout};
use crate::rules::{Fact, Mode, Site};
use crate::template::{AnchorLookup, Engine};
use crate::text::{AnchorError, List};
use crate::tree::File;
use std::sync::Arc;

enum AnchorStatus {
    Found(String),
    Skipped(String),
    Missing(String),
}

pub fn run_anchors(workspace: &Workspace) -> Result<()> {
    let engine = workspace.create_engine(None);
    let mut rows = Vec::new();
    for fact in &engine.rules.facts {
        rows.push((&fact.id, resolve_anchor_status(&engine, fact, None)?));
    }
    for site in &engine.rules.sites {
        rows.push((&site.list.id, resolve_anchor_status(&engine, &site.list, Some(site))?));
    }
    for new_file in &engine.rules.new_files {
        let directory = engine.tree.checkout.to_tree_path(&new_file.folder);
        rows.push(match engine.tree.has_directory(&new_file.folder) {
            true => (&new_file.id, AnchorStatus::Found(format!("a new file in {directory}"))),
            false => (&new_file.id, AnchorStatus::Skipped(format!("skipped: there is no {directory}"))),
        });
    }
    let width = rows.iter().map(|(id, _)| id.len()).max().unwrap_or(0);
    let format_row = |(id, status): &(&String, AnchorStatus)| match status {
        AnchorStatus::Found(text) | AnchorStatus::Skipped(text) => format!("{id:width$}  {text}\n"),
        AnchorStatus::Missing(text) => format!("{id:width$}  MISSING: {text}\n"),
    };
    print_stdout(rows.iter().map(format_row).collect::<String>())?;
    match rows.iter().filter(|(_, status)| matches!(status, AnchorStatus::Missing(_))).count() {
        0 => Ok(()),
        missing_count => refuse(
            format!("{} without an anchor in this tree", format_count(missing_count, "rule")),
            "override each with a rule of the same id in .llvm-attr/anchors/",
        ),
    }
}

fn resolve_anchor_status(engine: &Arc<Engine>, fact: &Fact, site: Option<&Site>) -> Result<AnchorStatus> {
    let classify_failure = |reason| match fact.target.optional {
        true if site.is_none() => AnchorStatus::Skipped(format!("no entries: {reason}")),
        true => AnchorStatus::Skipped(format!("skipped: {reason}")),
        false => AnchorStatus::Missing(reason),
    };
    let classify_anchor_error =
        |file: &File, anchor_error: AnchorError| match site.and_then(|site| site.section.as_ref()) {
            Some(section) if anchor_error.matched_lines.is_empty() => {
                AnchorStatus::Found(format!("{}, under a new heading \"{}\"", file.path, section.title))
            }
            _ => classify_failure(format!("{}: {anchor_error}", file.path)),
        };
    Ok(match engine.find_anchor(fact)? {
        AnchorLookup::NotRequired(reason) => AnchorStatus::Skipped(format!("not needed: {reason}")),
        AnchorLookup::FileNotFound => {
            let path = engine.tree.checkout.to_tree_path(&fact.target.paths[0]);
            classify_failure(format!("there is no {path}"))
        }
        AnchorLookup::AnchorNotFound(file, anchor_error) => classify_anchor_error(&file, anchor_error),
        AnchorLookup::Found(file, list) => match (find_insertion_line(&file, &list, site), site) {
            (Err(anchor_error), _) => classify_anchor_error(&file, anchor_error),
            (Ok(line), Some(_)) => AnchorStatus::Found(format!("{}:{line}", file.path)),
            (Ok(line), None) => AnchorStatus::Found(match engine.get_list(&fact.id).len() {
                0 => format!("no entries in {}", file.path),
                entry_count => format!("{entry_count} found from {}:{line}", file.path),
            }),
        },
    })
}

/// Returns the line at which `site` would insert an entry, or else the first line of `list`.
fn find_insertion_line(file: &File, list: &List, site: Option<&Site>) -> Result<usize, AnchorError> {
    match site.filter(|site| site.mode == Mode::Own) {
        Some(site) => file.source.find_insertion_line(list, "", site.get_layout()),
        None => {
            let first_offset = list.entries.first().map(|entry| entry.span.start);
            Ok(file.source.get_line_number(first_offset.unwrap_or(list.scope.start)))
        }
    }
}
