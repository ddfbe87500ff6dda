//! Checks the names and numbers that entries of different kinds may claim, such as flags and macros.

use crate::model::attribute::Attribute;
use crate::model::common::rejection::{DiagnosticSink, Rejection, RejectionReason::GivenTwice};
use crate::model::entries::Model;
use crate::model::entry::Entry;
use heck::ToKebabCase;
use std::collections::{HashMap, HashSet};

/// A spec key, the kind of name that it defines, and that name in its normal form.
type DefinedName = (&'static str, &'static str, String);

impl Entry {
    fn list_dialect_names(&self) -> Vec<DefinedName> {
        let to_flag = |flag: &String| ("flag", "flag", format!("-f{}", flag.replace('_', "-")));
        let names = match self {
            Self::Attribute(attribute) => {
                let pragma = attribute.pragma.as_ref().map(|pragma| pragma.format_source().to_lowercase());
                vec![
                    attribute.flag.as_ref().map(to_flag),
                    attribute.keyword.clone().map(|keyword| ("keyword", "macro", keyword)),
                    // The macro's entry is keyed by the spelling, which targets may share.
                    attribute
                        .keyword
                        .as_ref()
                        .map(|_| ("keyword", "spelling of a keyword", attribute.get_title().into())),
                    pragma.map(|pragma| ("pragma", "pragma", pragma)),
                    Some(("name", "accessor", format!("get{}", attribute.name)))
                        .filter(|name| name.2.ends_with("Option")),
                ]
            }
            Self::Option(option) => vec![
                Some(to_flag(&option.flag)),
                Some(("name", "option name", option.name.to_kebab_case())),
                Some(("name", "accessor", format!("get{}Option", option.name))),
                option.macro_name.clone().map(|name| ("macro", "macro", name)),
            ],
            Self::CallingConvention(convention) => {
                let numbers = [
                    ("number", "calling convention number", convention.number.to_string()),
                    ("number", "DWARF calling convention", format!("{:#x}", convention.get_dwarf_code())),
                ];
                list_type_attribute_names(&convention.attribute, numbers)
            }
            Self::AddressSpace(space) => {
                list_type_attribute_names(&space.attribute, [("number", "address space", space.number.to_string())])
            }
            Self::Amendment(_) | Self::Pass(_) => Vec::new(),
        };
        names.into_iter().flatten().collect()
    }
}

fn list_type_attribute_names(
    attribute: &Attribute,
    numbers: impl IntoIterator<Item = DefinedName>,
) -> Vec<Option<DefinedName>> {
    let spellings = attribute.spellings.iter().map(|spelling| ("spelling", "spelling", spelling.clone()));
    let keyword = attribute.keyword.clone().map(|keyword| ("keyword", "macro", keyword));
    spellings.chain([("name", "name", attribute.get_slug())]).chain(keyword).chain(numbers).map(Some).collect()
}

impl Model {
    pub(crate) fn check_duplicate_dialect_names(&self, rejections: &mut Vec<Rejection>) {
        let (mut seen_names, mut has_word_by_namespace) = (HashSet::new(), HashMap::new());
        for entry in &self.entries {
            let sink = &mut DiagnosticSink::new(entry.get_origin(), rejections);
            let mut names = entry.list_dialect_names();
            names.retain(|(_, kind, name)| !seen_names.insert((*kind, name.clone())));
            if let Some((key, kind, name)) = names.first() {
                let message = format!("the specs use the {kind} `{name}` more than once");
                sink.reject(GivenTwice, key, message, &format!("use a unique `{key}` for each entry"));
            }
            if let Some(pragma) = entry.as_attribute().and_then(|attribute| attribute.pragma.as_ref()) {
                let has_word = !pragma.word.is_empty();
                if has_word_by_namespace.insert(pragma.namespace.to_lowercase(), has_word) == Some(!has_word) {
                    let message = format!("the specs use `{}` as a pragma and as a namespace", pragma.namespace);
                    sink.reject(GivenTwice, "pragma", message, "give both pragmas a second word");
                }
            }
        }
    }
}
