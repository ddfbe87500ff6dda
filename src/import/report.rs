//! The result of an import.

use super::draft::{ItemKind, SourceSpan, UnimportedItem};
use crate::model::remove_duplicates;
use crate::rules::EntryKind;
use serde_json::{Value, json};

/// Listed once, because it holds for every hand-written attribute with arguments.
const ARGUMENT_DIFFERENCES: &str = "Each attribute with arguments: differs from the original:
  errors for invalid arguments have llvm-attr's wording
  two different values on one declaration get a warning, unless you set `repeatable`";

#[derive(Default)]
pub struct Report {
    pub options: Vec<Entry>,
    /// Includes amended attributes, calling conventions and address spaces.
    pub attributes: Vec<Entry>,
    pub passes: Vec<Entry>,
}

#[derive(Default)]
pub struct Entry {
    pub name: String,
    /// Set for a calling convention or an address space.
    pub type_kind: Option<EntryKind>,
    /// The spec's TOML. If `None`, `left` contains the reason.
    pub spec: Option<String>,
    pub left: Vec<UnimportedItem>,
    /// Whether llvm-attr generated the entry.
    pub is_generated: bool,
    /// Whether the spec pins a bitcode code in the range that upstream assigns.
    pub has_public_number: bool,
    /// Whether generated code replaces a hand-written check of arguments.
    pub replaces_argument_checks: bool,
    /// The names of the imported options that the spec uses.
    pub needed_options: Vec<String>,
    /// The hand-written code that the spec generates an equivalent of.
    pub replaced_spans: Vec<SourceSpan>,
    /// The records that an amendment changes, each with its original text.
    pub amended_spans: Vec<(SourceSpan, String)>,
    /// The path and contents of each file of a pass.
    pub files: Vec<(String, Vec<u8>)>,
}

impl Entry {
    pub(super) fn new(name: &str, spec: Option<String>, left: Vec<UnimportedItem>) -> Self {
        Self { name: name.into(), spec, left, ..Self::default() }
    }

    pub fn iter_items(&self, kind: ItemKind) -> impl Iterator<Item = &UnimportedItem> {
        self.left.iter().filter(move |item| item.kind == kind)
    }

    /// The spec with `left` as comments, or only comments if there is no spec.
    pub fn format_spec(&self) -> String {
        let format_section = |(kind, heading): (ItemKind, &str)| {
            let comments = String::from_iter(self.iter_items(kind).map(|item| format!("#   {item}\n")));
            if comments.is_empty() { comments } else { format!("# {heading}:\n{comments}") }
        };
        let first_heading = match self.spec {
            Some(_) => "Differs from the original".into(),
            None => format!("{}: cannot be expressed in a spec", self.name),
        };
        let sections = [(ItemKind::Meaning, &*first_heading), (ItemKind::Code, "Code to copy")].map(format_section);
        sections.concat() + self.spec.as_deref().unwrap_or_default()
    }
}

impl Report {
    pub fn iter_entries(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.options.iter().chain(&self.attributes).chain(&self.passes)
    }

    pub(super) fn sort_items(&mut self) {
        for entry in self.options.iter_mut().chain(&mut self.attributes).chain(&mut self.passes) {
            entry.left.sort();
            entry.left.dedup();
        }
    }

    /// Each `spec` can be applied alone, because it repeats the options that it needs.
    pub fn to_json(&self) -> Value {
        let convert_entry = |entry: &Entry| {
            let options = self.options.iter().filter(|option| entry.needed_options.contains(&option.name));
            let specs = Vec::from_iter(options.filter_map(|option| option.spec.clone()).chain([entry.format_spec()]));
            json!({ "name": entry.name, "spec": entry.spec.as_ref().map(|_| specs.join("\n")), "left": entry.left })
        };
        let convert_all = |entries: &[Entry]| Value::from_iter(entries.iter().map(convert_entry));
        json!({
            "options": convert_all(&self.options),
            "attributes": convert_all(&self.attributes),
            "passes": convert_all(&self.passes),
        })
    }

    /// What changes meaning, by entry. Each line ends in a newline.
    pub fn format_differences(&self, is_selected: impl Fn(&Entry) -> bool) -> String {
        let format_entry = |entry: &Entry| {
            let lines = String::from_iter(entry.iter_items(ItemKind::Meaning).map(|item| format!("  {item}\n")));
            let summary =
                if entry.spec.is_some() { "differs from the original" } else { "cannot be expressed in a spec" };
            if lines.is_empty() { lines } else { format!("{}: {summary}:\n{lines}", entry.name) }
        };
        let entries = self.iter_entries().filter(|entry| is_selected(entry));
        let has_arguments = entries.clone().any(|entry| entry.replaces_argument_checks);
        has_arguments
            .then(|| format!("{ARGUMENT_DIFFERENCES}\n"))
            .into_iter()
            .chain(entries.map(format_entry))
            .collect()
    }

    /// The code to copy, by file, with each line once.
    pub fn format_code_items(&self) -> String {
        let mut items = Vec::from_iter(
            self.iter_entries()
                .flat_map(|entry| entry.iter_items(ItemKind::Code).map(move |item| (item, &*entry.name))),
        );
        items.sort();
        let format_item = |group: &[(&UnimportedItem, &str)]| {
            let names = remove_duplicates(group.iter().map(|(_, name)| *name)).join(", ");
            format!("  {} [{names}]\n", group[0].0)
        };
        let lines = String::from_iter(items.chunk_by(|left, right| left.0 == right.0).map(format_item));
        if lines.is_empty() { lines } else { format!("Code to copy, by file:\n{lines}") }
    }
}
