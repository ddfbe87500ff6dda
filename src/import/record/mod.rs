//! A tree's TableGen records, with the fields inherited from the classes that the tree defines.

pub mod arguments;
pub mod clang;
pub mod docs;
mod fork_definitions;
mod llvm;
pub mod spellings;

use super::draft::SourceSpan;
use crate::diagnostic::Result;
use crate::facts::RuleId;
use crate::limits;
use crate::template::Engine;
use crate::text::tablegen::{Call, Record, Value};
use crate::tree::File;
use rayon::prelude::*;
use std::collections::HashMap;

#[derive(Default)]
pub struct Records {
    entries: Vec<(File, Record)>,
    /// Indices into `entries`, keyed by `(is_class, name)`.
    indexes: HashMap<(bool, String), usize>,
}

/// A record with its inheritance resolved.
pub struct Definition<'a> {
    pub name: &'a str,
    pub file: &'a File,
    pub record: &'a Record,
    /// All superclasses, each before its own base classes.
    pub classes: Vec<Call>,
    /// The last `let` of each name.
    pub fields: Vec<FieldAssignment>,
}

pub struct FieldAssignment {
    pub name: String,
    pub value: Value,
    pub location: SourceSpan,
}

type Bindings<'a> = HashMap<&'a str, Value>;

/// Returns the name of the record from which TableGen generates the Clang class `class`.
pub fn to_record_name(class: &str) -> Option<String> {
    class.strip_suffix("Attr").map(String::from)
}

impl Records {
    /// Parses the records in the file of list `id` and in the files that it includes.
    pub fn from_rule(engine: &Engine, id: RuleId) -> Result<Self> {
        let files = engine
            .list_fact_files(engine.rules.find_list(id.as_ref()).expect("every `RuleId` names a built-in rule"))?;
        let parse_file =
            |file: &File| Vec::from_iter(file.source.parse_records().into_iter().map(|record| (file.clone(), record)));
        let entries: Vec<_> = files.par_iter().flat_map_iter(parse_file).collect();
        let keys = entries.iter().map(|(_, record)| (record.is_class, record.name.clone()));
        Ok(Self { indexes: keys.zip(0..).collect(), entries })
    }

    fn find_record(&self, is_class: bool, name: &str) -> Option<&(File, Record)> {
        Some(&self.entries[*self.indexes.get(&(is_class, name.into()))?])
    }

    pub fn has_class(&self, name: &str) -> bool {
        self.find_record(true, name).is_some()
    }

    pub fn get(&self, name: &str) -> Option<Definition<'_>> {
        self.find_record(false, name).map(|entry| self.resolve_record(entry))
    }

    pub fn iter_definitions(&self) -> impl Iterator<Item = Definition<'_>> {
        let records = self.entries.iter().filter(|(_, record)| !record.is_class);
        records.map(|entry| self.resolve_record(entry))
    }

    fn resolve_record<'a>(&'a self, (file, record): &'a (File, Record)) -> Definition<'a> {
        let mut definition = Definition { name: &record.name, file, record, classes: Vec::new(), fields: Vec::new() };
        self.apply_inheritance(file, record, &Bindings::new(), &mut definition);
        definition
    }

    fn apply_inheritance(&self, file: &File, record: &Record, bindings: &Bindings, definition: &mut Definition) {
        for parent in &record.parents {
            // The limit prevents infinite recursion on cyclic inheritance.
            if definition.classes.len() < limits::MAX_NESTING_DEPTH {
                let parent = substitute_call(parent, bindings);
                definition.classes.push(parent.clone());
                if let Some((file, class)) = self.find_record(true, &parent.class) {
                    self.apply_inheritance(file, class, &bind_parameters(class, &parent), definition);
                }
            }
        }
        for field in &record.fields {
            definition.fields.retain(|existing_field| existing_field.name != field.name);
            definition.fields.push(FieldAssignment {
                name: field.name.clone(),
                value: substitute_value(&field.value, bindings),
                location: SourceSpan::new(file, field.span.clone()),
            });
        }
    }

    /// Resolves `value` to an instance of its nearest class that satisfies `is_known_class`.
    pub fn resolve_instance(&self, value: &Value, is_known_class: impl Fn(&str) -> bool) -> Option<Call> {
        let initial_call = match value {
            Value::Call(call) => call.clone(),
            _ => self.find_record(false, value.as_name()?)?.1.parents.first()?.clone(),
        };
        let resolve_parent = |call: &Call| {
            let (_, class) = self.find_record(true, &call.class)?;
            Some(substitute_call(class.parents.first()?, &bind_parameters(class, call)))
        };
        let mut ancestors = std::iter::successors(Some(initial_call), resolve_parent).take(limits::MAX_NESTING_DEPTH);
        ancestors.find(|call| is_known_class(&call.class))
    }
}

impl Definition<'_> {
    pub fn get_location(&self) -> SourceSpan {
        SourceSpan::new(self.file, self.record.span.clone())
    }

    pub fn find_class(&self, name: &str) -> Option<&Call> {
        self.classes.iter().find(|call| call.class == name)
    }

    pub fn is_subclass_of(&self, class_names: &[&str]) -> bool {
        class_names.iter().any(|name| self.find_class(name).is_some())
    }

    pub fn find_field(&self, name: &str) -> Option<&FieldAssignment> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub fn get_value(&self, name: &str) -> &Value {
        self.find_field(name).map_or(&Value::Other, |field| &field.value)
    }

    /// Returns the location of field `name`, or of the record if the field is not set.
    pub fn get_field_location(&self, name: &str) -> SourceSpan {
        self.find_field(name).map_or_else(|| self.get_location(), |field| field.location.clone())
    }
}

fn bind_parameters<'a>(class: &'a Record, call: &Call) -> Bindings<'a> {
    let bind_parameter = |(index, (name, default)): (usize, &'a (String, Value))| {
        let mut arguments = call.arguments.iter().enumerate();
        let argument = arguments
            .find(|(argument_index, (key, _))| key.as_ref().map_or(*argument_index == index, |key| key == name));
        (&**name, argument.map_or(default, |(_, (_, value))| value).clone())
    };
    class.parameters.iter().enumerate().map(bind_parameter).collect()
}

fn substitute_call(call: &Call, bindings: &Bindings) -> Call {
    let arguments = call.arguments.iter();
    Call {
        class: call.class.clone(),
        arguments: arguments.map(|(name, value)| (name.clone(), substitute_value(value, bindings))).collect(),
    }
}

fn substitute_value(value: &Value, bindings: &Bindings) -> Value {
    let substitute_all = |values: &[Value]| Vec::from_iter(values.iter().map(|item| substitute_value(item, bindings)));
    let concat_text = |parts: &[Value]| Some(Value::Text(parts.iter().map(Value::as_text).collect::<Option<_>>()?));
    match value {
        Value::Name(name) => bindings.get(&**name).unwrap_or(value).clone(),
        Value::List(items) => Value::List(substitute_all(items)),
        Value::Paste(parts) => concat_text(&substitute_all(parts)).unwrap_or(Value::Other),
        Value::Call(call) => {
            let call = substitute_call(call, bindings);
            let parts = Vec::from_iter(call.iter_values().cloned());
            let concat_lists = || {
                let are_lists = parts.iter().all(|part| matches!(part, Value::List(_)));
                are_lists.then(|| Value::List(parts.iter().flat_map(Value::as_items).cloned().collect()))
            };
            let result = match &*call.class {
                "!strconcat" => concat_text(&parts),
                "!listconcat" => concat_lists(),
                _ => None,
            };
            result.unwrap_or(Value::Call(call))
        }
        Value::Text(_) | Value::Integer(_) | Value::Other => value.clone(),
    }
}
