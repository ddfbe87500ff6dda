//! Parses specs. The model defines their semantics.

mod format;
mod includes;
mod normalize;
mod option;
mod pass_files;
mod types;
mod write;

pub use format::*;
pub use includes::{Include, IncludeSyntax, Includes};
pub use option::{CompilerOption, OptionType};
pub use pass_files::{CompileOption, IncludeTarget, PassFile, PassFiles, is_header, is_source};
pub use types::{AddressSpace, CallingConvention, RegisterLists};

use crate::diagnostic::{Error, Location, Result, refuse};
use crate::document::{self, Document};
use crate::limits;
use std::{collections::BTreeMap, ops::Range, path::PathBuf};

pub const DEFAULT_FILE: &str = "llvm-attr.toml";

/// The entries of all spec files passed to one command.
#[derive(Default)]
pub struct Specs {
    /// Grouped by kind, so that an entry can refer to those of an earlier kind.
    pub entries: Vec<(Entry, Origin)>,
    /// The total length in bytes of the documents added so far.
    total_text_length: usize,
}

/// A top-level table of a spec.
#[derive(Clone)]
pub enum Entry {
    Attribute(Box<Attribute>),
    Amend(Amend),
    Option(CompilerOption),
    CallingConvention(CallingConvention),
    AddressSpace(AddressSpace),
    Pass(Pass, PassFiles),
}

/// The source locations of an entry and its keys.
#[derive(Clone, Debug)]
pub struct Origin {
    document: Document,
    spans: BTreeMap<String, Range<usize>>,
    /// A sort key that increases in source order across all entry kinds and spec files.
    pub order: usize,
}

impl Origin {
    /// The location of the dotted `key`, or else of its nearest ancestor that is present.
    pub fn locate_key(&self, mut key: &str) -> Location {
        if matches!(key, "name" | "ir.name") && !self.has_key(key) {
            // Both keys default to `spelling`.
            key = "spelling";
        }
        while !self.has_key(key) {
            key = key.rsplit_once('.').map_or("", |(parent_key, _)| parent_key);
        }
        self.document.get_location(self.spans[key].clone())
    }

    /// The path of the spec file.
    pub fn get_path(&self) -> &str {
        self.document.get_path()
    }

    pub fn get_real_path(&self) -> Option<&str> {
        self.document.get_real_path()
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.spans.contains_key(key)
    }
}

impl SpecFile {
    /// Returns the key of each array of tables, with its entries.
    fn into_tables(self) -> Vec<(&'static str, Vec<Entry>)> {
        fn convert_all<T>(specs: Vec<T>, to_entry: fn(T) -> Entry) -> Vec<Entry> {
            specs.into_iter().map(to_entry).collect()
        }
        let Self { attribute, amend, option, calling_convention, address_space, pass } = self;
        vec![
            ("attribute", convert_all(attribute, |spec| Entry::Attribute(spec.into()))),
            ("amend", convert_all(amend, Entry::Amend)),
            ("option", convert_all(option, Entry::Option)),
            ("calling_convention", convert_all(calling_convention, Entry::CallingConvention)),
            ("address_space", convert_all(address_space, Entry::AddressSpace)),
            ("pass", convert_all(pass, |spec| Entry::Pass(spec, PassFiles::default()))),
        ]
    }
}

impl Entry {
    fn get_rank(&self) -> u8 {
        match self {
            Self::Attribute(_) => 0,
            Self::Amend(_) => 1,
            Self::Option(_) => 2,
            Self::CallingConvention(_) => 3,
            Self::AddressSpace(_) => 4,
            Self::Pass(..) => 5,
        }
    }
}

impl Specs {
    pub fn iter_attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.entries.iter().filter_map(
            |(entry, _)| {
                if let Entry::Attribute(spec) = entry { Some(&**spec) } else { None }
            },
        )
    }

    pub fn iter_options(&self) -> impl Iterator<Item = &CompilerOption> {
        self.entries.iter().filter_map(|(entry, _)| if let Entry::Option(spec) = entry { Some(spec) } else { None })
    }

    pub fn filter_entries(&self, is_kept: impl Fn(&Entry) -> bool) -> Self {
        Self { entries: self.entries.iter().filter(|(entry, _)| is_kept(entry)).cloned().collect(), ..*self }
    }

    pub fn from_files(paths: &[PathBuf]) -> Result<Self> {
        let mut specs = Self::default();
        let mut diagnostics = Vec::new();
        for path in paths {
            let result =
                Document::from_file(path, limits::MAX_SPEC_BYTES).and_then(|document| specs.add_document(&document));
            diagnostics.extend(result.err().into_iter().flat_map(|error| error.0));
        }
        Error::fail_if_any(diagnostics).map(|()| specs)
    }

    pub fn add_document(&mut self, document: &Document) -> Result<()> {
        let mut table = document.parse_table()?;
        normalize::normalize_table(document, table.get_mut())?;
        let file: SpecFile = document.deserialize_table(table.clone())?;
        let offset = self.total_text_length;
        self.total_text_length += document.get_text().len();
        let iter_origins = |key: &str| {
            let items = table.get_ref().get(key).and_then(|items| items.get_ref().as_array());
            items.into_iter().flatten().map(|item| {
                let mut spans = BTreeMap::new();
                document::visit_values("", item, &mut |key, value| {
                    spans.insert(key.into(), value.span());
                });
                Origin { document: document.clone(), spans, order: offset + item.span().start }
            })
        };
        let mut entries = Vec::new();
        for (key, key_entries) in file.into_tables() {
            for (mut entry, origin) in key_entries.into_iter().zip(iter_origins(key)) {
                if let Entry::Pass(spec, files) = &mut entry {
                    *files = PassFiles::read_files(spec, &origin)?;
                }
                entries.push((entry, origin));
            }
        }
        if entries.is_empty() {
            let title = format!("{} has no [[attribute]] or other entry", document.get_path());
            return refuse(title, "`llvm-attr new SPELLING` creates a starter spec");
        }
        self.entries.extend(entries);
        self.entries.sort_by_key(|(entry, _)| entry.get_rank());
        if self.entries.len() > limits::MAX_ENTRY_COUNT {
            let title = format!("the specs have more than the limit of {} entries", limits::MAX_ENTRY_COUNT);
            return refuse(title, "apply them in several runs");
        }
        Ok(())
    }
}
