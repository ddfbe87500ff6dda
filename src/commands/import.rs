//! The `import` command.

use super::{Workspace, create_files, print_json};
use crate::cli::ImportOptions;
use crate::diagnostic::{Result, refuse};
use crate::git::CommitSnapshot;
use crate::import::{self, Entry, ImportRequest, ItemKind};
use crate::model::remove_duplicates;
use crate::output::{format_count, print_stdout};
use crate::print_stderr;
use std::path::Path;

pub fn run_import(workspace: &Workspace, options: &ImportOptions) -> Result<()> {
    let snapshot =
        options.since.as_ref().map(|revision| CommitSnapshot::open(&workspace.git, &workspace.checkout, revision));
    let base_engine = snapshot.transpose()?.map(|snapshot| workspace.create_engine(Some(Box::new(snapshot))));
    let request = match &base_engine {
        Some(base_engine) => ImportRequest::Since(base_engine),
        None if options.all => ImportRequest::All,
        None => ImportRequest::Named(&options.names),
    };
    let report = import::build_report(&workspace.create_engine(None), &request)?;
    let entries = Vec::from_iter(report.iter_entries());
    let text = Vec::from_iter(entries.iter().map(|entry| entry.format_spec())).join("\n");
    let spec_count = entries.iter().filter(|entry| entry.spec.is_some()).count();
    match &options.output {
        Some(path) if spec_count > 0 => write_spec_files(path, &text, &report.passes)?,
        None if spec_count > 0 && !options.json => print_stdout(&text)?,
        _ => {}
    }
    if options.json {
        print_json(&report.to_json())?;
    }
    let unimported_text = report.format_differences(|_| true) + &report.format_code_items();
    if spec_count == 0 && !entries.is_empty() {
        print_stderr!("{}", unimported_text.trim_end());
        return refuse(
            "none of the requested attributes can be expressed in a spec",
            "port the lines listed above manually",
        );
    }
    print_stderr!("{unimported_text}{}", format_summary(&entries, options.output.as_deref()));
    Ok(())
}

fn format_summary(entries: &[&Entry], output: Option<&Path>) -> String {
    if entries.is_empty() {
        return "Nothing to do: no attribute was added or changed.".into();
    }
    let count_entries = |predicate: fn(&Entry) -> bool| entries.iter().filter(|entry| predicate(entry)).count();
    let mut text = format!(
        "Wrote {}{}: {} complete, {} with code to copy, {} different from the original.",
        format_count(count_entries(|entry| entry.spec.is_some()), "spec"),
        output.map(|path| format!(" to {}", path.display())).unwrap_or_default(),
        count_entries(|entry| entry.left.is_empty()),
        count_entries(|entry| entry.left.first().is_some_and(|item| item.kind == ItemKind::Code)),
        count_entries(|entry| entry.spec.is_some() && entry.iter_items(ItemKind::Meaning).next().is_some()),
    );
    if let failed_count @ 1.. = count_entries(|entry| entry.spec.is_none()) {
        text += &format!(" {} cannot be expressed in a spec.", format_count(failed_count, "more attribute"));
    }
    if let pinned_count @ 1.. = count_entries(|entry| entry.has_public_number) {
        text += &format!(
            "\n`ir.code` pins {} in upstream's range. `apply` reports any number that is already assigned in the target tree.",
            format_count(pinned_count, "bitcode number")
        );
    }
    text
}

/// Writes the spec `text` to `path` and the sources of `passes` next to it, all or none.
fn write_spec_files(path: &Path, text: &str, passes: &[Entry]) -> Result<()> {
    // Passes that share a header each have a copy of it.
    let sources = remove_duplicates(passes.iter().flat_map(|pass| &pass.files));
    let sources = sources.into_iter().map(|(name, bytes)| (path.with_file_name("").join(name), &bytes[..]));
    let files = Vec::from_iter([(path.to_owned(), text.as_bytes())].into_iter().chain(sources));
    create_files(&files, "move the existing file, or pass another path with -o")
}
