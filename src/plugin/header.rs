//! Generates attributes.h, whose macros let one source compile with and without the attributes.

use super::model::{SpellingSpec, Syntax, list_spellings};
use crate::diagnostic::Result;
use crate::model::{Entry, Model, TreeFacts};
use crate::template::{Templates, view};
use minijinja::{Value, context, value::Serde};
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Default, Serialize)]
struct Macro {
    has_arguments: bool,
    /// The spellings of one word, in the order of preference.
    spellings: Vec<SpellingSpec>,
}

pub fn render_attributes_header(model: &Model, templates: &Templates) -> Result<String> {
    let mut macros = BTreeMap::<String, Macro>::new();
    for attribute in model.iter_attributes().chain(model.entries.iter().filter_map(Entry::as_type_attribute)) {
        for spelling in list_spellings(attribute) {
            // If two spellings differ only in letter case, the second keeps its case in the macro.
            let is_taken =
                |name: &String| macros.get(name).is_some_and(|other| other.spellings[0].word != spelling.word);
            let names = [spelling.word.to_uppercase(), spelling.word.clone()].map(|word| format!("ATTR_{word}"));
            let Some(name) = names.into_iter().find(|name| !is_taken(name)) else {
                continue;
            };
            let definition = macros.entry(name).or_default();
            definition.has_arguments |= !attribute.args.is_empty();
            definition.spellings.push(spelling);
        }
    }
    for definition in macros.values_mut() {
        // This syntax is valid in every language and at every position.
        if let Some(index) = definition.spellings.iter().position(|spelling| spelling.syntax == Syntax::Gnu) {
            definition.spellings = vec![definition.spellings.swap_remove(index)];
        }
    }
    let with_table = model.iter_attributes().filter(|attribute| attribute.table.is_some());
    let tables =
        Vec::from_iter(with_table.map(|attribute| view::Attribute::new(attribute, model, TreeFacts::default())));
    let variables = context! { macros => Value::from(Serde(macros)), tables => Value::from(Serde(tables)) };
    templates.render_template("plugin/attributes.h", &variables)
}
