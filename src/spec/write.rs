//! Serializes entries with keys in the conventional order and default values omitted.

use super::{AddressSpace, Amend, Argument, Attribute, CallingConvention, CompilerOption, Pass};
use crate::text::COLUMN_LIMIT;
use serde::{Serialize, de::DeserializeOwned};
use std::fmt::{self, Display};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, Value};

/// The order of keys in an entry. Any other key comes before `heading`.
const KEY_ORDER: &str = "name spelling aliases syntax namespace forms pragma pragma_scope keyword clang subjects wrong_subject targets \
    languages repeatable covers_members flag list_file table debug_info excludes implies requires needs \
    suppresses handler imported reads stage source compile_options link_options * doc_name heading doc doc_rst args ir code subset diagnostic";
const ARGUMENT_KEY_ORDER: &str = "name type values quoted many min max default optional dependent *";
const OPTION_KEY_ORDER: &str = "flag name type values min max default macro * doc";
const TYPE_KEY_ORDER: &str = "name spelling aliases syntax keyword targets number * doc target";
const IR_KEY_ORDER: &str = "kind name code on preserve inlining outlining * doc";

fn to_table(value: &impl Serialize) -> Table {
    toml_edit::ser::to_document(value).expect("a spec entry is a TOML table").into_table()
}

/// Omits each key that has its default value, found by deserializing `required_keys` alone.
fn to_minimal_table<T: Serialize + DeserializeOwned>(value: &T, required_keys: &str, key_order: &str) -> Table {
    let defaults = to_table(&toml::from_str::<T>(required_keys).expect("the other keys have defaults"));
    let required: Table = required_keys.parse().map_or_default(DocumentMut::into_table);
    let mut table = to_table(value);
    table.retain(|key, item| {
        required.contains_key(key) || defaults.get(key).is_none_or(|default| default.to_string() != item.to_string())
    });
    let find_position = |key: &str| key_order.split_whitespace().position(|candidate| candidate == key);
    let get_position = |key: &str| find_position(key).or_else(|| find_position("*"));
    table.sort_values_by(|left_key, _, right_key, _| get_position(left_key).cmp(&get_position(right_key)));
    terminate_multiline_strings(&mut table);
    table
}

/// Puts the closing quotes of each multiline string on a separate line.
fn terminate_multiline_strings(table: &mut Table) {
    for (key, item) in table.iter_mut() {
        if let Some(text) = item.as_str().filter(|text| text.contains('\n') && key != "default") {
            *item = format!("{text}\n").into();
        }
    }
}

fn write_entry(formatter: &mut fmt::Formatter, header: &str, table: Table) -> fmt::Result {
    let mut document = DocumentMut::new();
    document[header] = ArrayOfTables::from_iter([table]).into();
    write!(formatter, "{document}")
}

fn format_arguments(arguments: &[Argument]) -> Item {
    let to_inline_table =
        |argument| to_minimal_table(argument, "name = ''\ntype = 'int'", ARGUMENT_KEY_ORDER).into_inline_table();
    let mut array = toml_edit::Array::from_iter(arguments.iter().map(to_inline_table));
    if array.len() > 1 {
        array.iter_mut().for_each(|value| value.decor_mut().set_prefix("\n  "));
        array.set_trailing_comma(true);
        array.set_trailing("\n");
    }
    array.into()
}

/// An inline table if it has several keys that fit a line, and otherwise dotted keys.
fn format_ir(ir: &super::Ir) -> Item {
    let mut table = to_minimal_table(ir, "", IR_KEY_ORDER).into_inline_table();
    let line = format!("ir = {table}");
    table.set_dotted(table.len() == 1 || line.len() > COLUMN_LIMIT || line.contains('\n'));
    Value::from(table).into()
}

impl Display for Attribute {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut table = to_minimal_table(self, "", KEY_ORDER);
        for (key, item) in table.iter_mut() {
            *item = match &*key {
                "args" => format_arguments(&self.args),
                "ir" => format_ir(&self.ir),
                "code" => to_section(&self.code).into(),
                "subset" => ArrayOfTables::from_iter(self.subset.iter().map(to_section)).into(),
                "diagnostic" => ArrayOfTables::from_iter(self.diagnostic.iter().map(to_section)).into(),
                _ => continue,
            };
        }
        write_entry(formatter, "attribute", table)
    }
}

fn to_section(value: &impl Serialize) -> Table {
    let mut table = to_table(value);
    terminate_multiline_strings(&mut table);
    table.decor_mut().set_prefix("\n");
    table.set_position(None);
    table
}

impl Display for Amend {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write_entry(formatter, "amend", to_minimal_table(self, "name = ''", KEY_ORDER))
    }
}

impl Display for Pass {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write_entry(formatter, "pass", to_minimal_table(self, "name = ''", KEY_ORDER))
    }
}

impl Display for CompilerOption {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write_entry(formatter, "option", to_minimal_table(self, "flag = ''\ndoc = ''", OPTION_KEY_ORDER))
    }
}

impl Display for CallingConvention {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut table = to_minimal_table(self, "spelling = ''\ndoc = ''", TYPE_KEY_ORDER);
        let mut targets = Table::from_iter(self.target.iter().map(|(arch, lists)| (arch, to_section(lists))));
        targets.set_implicit(true);
        table["target"] = targets.into();
        write_entry(formatter, "calling_convention", table)
    }
}

impl Display for AddressSpace {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let table = to_minimal_table(self, "spelling = ''\nnumber = 0\ndoc = ''", TYPE_KEY_ORDER);
        write_entry(formatter, "address_space", table)
    }
}
