//! Reads a record's arguments and the values that C++ code assigns to them.

use super::Records;
use crate::import::draft::{Draft, SourceSpan};
use crate::import::idioms::capture_all;
use crate::model::{is_identifier, parse_integer_literal};
use crate::spec::{Argument, ArgumentType as Type, Literal};
use crate::text::tablegen::{Call, Value, unquote_literals};

/// The argument classes of Attr.td, without the affixes `Variadic`, `Default` and `Argument`.
const ARGUMENT_CLASSES: [(&str, Type); 12] = [
    ("Aligned", Type::Expr),
    ("Bool", Type::Bool),
    ("Decl", Type::Function),
    ("Enum", Type::Enum),
    ("Expr", Type::Expr),
    ("Function", Type::Function),
    ("Identifier", Type::Identifier),
    ("Int", Type::Int),
    ("ParamIdx", Type::Param),
    ("String", Type::String),
    ("Type", Type::Type),
    ("Unsigned", Type::Unsigned),
];

fn get_class_stem(class: &str) -> Option<&str> {
    let stem = class.strip_suffix("Argument")?;
    Some(stem.trim_start_matches("Variadic").trim_start_matches("Default"))
}

fn get_argument_type(class: &str) -> Option<Type> {
    let stem = get_class_stem(class)?;
    ARGUMENT_CLASSES.iter().find(|row| row.0 == stem).map(|row| row.1)
}

fn collect_strings(list: Option<&Value>) -> Vec<String> {
    let items = list.into_iter().flat_map(Value::as_items);
    items.filter_map(Value::as_text).map(String::from).collect()
}

/// Returns the integer passed to `call` as `name`, or else the positional argument at `index`,
/// counted from after the last string or list.
fn get_integer_argument(call: &Call, name: &str, index: usize) -> Option<i64> {
    let named_argument = call.arguments.iter().find(|(key, _)| key.as_deref() == Some(name));
    let positional_arguments = Vec::from_iter(call.arguments.iter().filter(|(key, _)| key.is_none()));
    let last_non_integer_index = positional_arguments.iter().rposition(|(_, value)| value.as_integer().is_none())?;
    named_argument.or(positional_arguments.get(last_non_integer_index + 1 + index).copied())?.1.as_integer()
}

pub fn create_argument(name: &str, r#type: Type) -> Argument {
    Argument {
        name: name.into(),
        r#type,
        values: Vec::new(),
        quoted: None,
        many: false,
        min: None,
        max: None,
        default: None,
        optional: false,
        dependent: true,
    }
}

/// Parses a C++ integer literal or limit macro.
pub fn parse_integer(code: &str) -> Option<i64> {
    match code {
        "INT32_MIN" | "INT_MIN" => Some(i32::MIN.into()),
        "INT32_MAX" | "INT_MAX" => Some(i32::MAX.into()),
        "UINT32_MAX" | "UINT_MAX" => Some(u32::MAX.into()),
        // Octal literals are not supported.
        _ if code.starts_with('0') && code[1..].starts_with(|character: char| character.is_ascii_digit()) => None,
        _ => match code.strip_prefix('-') {
            Some(magnitude) => parse_integer(magnitude).map(|number| -number),
            None => parse_integer_literal(code)?.try_into().ok(),
        },
    }
}

impl Draft {
    /// Fails with the reason if no spec can express the argument.
    pub fn add_argument(&mut self, value: &Value, records: &Records, location: &SourceSpan) -> Result<(), String> {
        let call =
            records.resolve_instance(value, |class| get_argument_type(class).is_some() || class == "VersionArgument");
        let call =
            call.or_else(|| records.resolve_instance(value, |_| true)).ok_or("cannot parse an element of `Args`")?;
        let declared_name = call.iter_values().find_map(Value::as_text).unwrap_or_default();
        let name = declared_name.chars().take(1).flat_map(char::to_uppercase).chain(declared_name.chars().skip(1));
        let (name, class) = (String::from_iter(name), &*call.class);
        if get_integer_argument(&call, "fake", 1) == Some(1) {
            self.unimported.push(
                location
                    .to_unimported(format!("the fake argument `{name}` was not imported: only compiler code sets it")),
            );
            return Ok(());
        }
        let is_other_declaration =
            class == "DeclArgument" && call.iter_values().next().and_then(Value::as_name) != Some("Function");
        let r#type = get_argument_type(class).filter(|_| !is_other_declaration);
        let r#type = r#type.ok_or(format!("argument `{name}` has class {class}, which no spec `type` supports"))?;
        let mut lists = call.iter_values().filter(|value| matches!(value, Value::List(_)));
        let leading_values = call.iter_values().take_while(|value| !matches!(value, Value::List(_)));
        let is_string = leading_values.filter_map(Value::as_integer).next().filter(|_| r#type == Type::Enum);
        let mut argument = Argument {
            many: class.starts_with("Variadic"),
            values: collect_strings(lists.next()),
            quoted: is_string.map(|flag| flag != 0),
            ..create_argument(&name, r#type)
        };
        if class.starts_with("Default") {
            argument.default = get_integer_argument(&call, "default", 0).map(|number| match r#type {
                Type::Bool => Literal::Bool(number != 0),
                _ => Literal::Integer(number),
            });
        } else if get_integer_argument(&call, "opt", 0) == Some(1) && !argument.many {
            self.optional_indices.push(self.spec.args.len());
        }
        argument.dependent = argument.many || !matches!(r#type, Type::Int | Type::Unsigned | Type::Bool);
        if class == "AlignedArgument" {
            self.unimported.push(
                location.to_unimported(format!(
                    "argument `{name}` also accepts a type; the spec accepts only an expression"
                )),
            );
        }
        self.enumerators.push(collect_strings(lists.next()));
        self.spec.args.push(argument);
        Ok(())
    }

    /// Parses the normalized `code` as a value of the argument at `index`.
    pub fn parse_literal(&self, index: usize, code: &str) -> Option<Literal> {
        let argument = &self.spec.args[index];
        let parse_string =
            |code: &str| (code.starts_with('"') && code.ends_with('"')).then(|| Literal::Text(unquote_literals(code)));
        match argument.r#type {
            Type::String => parse_string(code),
            Type::Identifier => parse_string(code.strip_prefix("&S.Context.Idents.get(")?.strip_suffix(')')?),
            Type::Int | Type::Unsigned => parse_integer(code).map(Literal::Integer),
            Type::Bool => code.parse().ok().map(Literal::Bool),
            Type::Enum => {
                let enumerator = code.rsplit("::").next()?;
                let value_index = self.enumerators[index].iter().position(|name| name == enumerator)?;
                argument.values.get(value_index).cloned().map(Literal::Text)
            }
            Type::Function | Type::Param | Type::Expr | Type::Type => None,
        }
    }

    pub fn set_range(&mut self, index: usize, min: Option<i64>, max: Option<i64>) {
        let argument = &mut self.spec.args[index];
        let (type_min, type_max) = match argument.r#type {
            Type::Int => (i32::MIN.into(), i32::MAX.into()),
            Type::Unsigned => (0, u32::MAX.into()),
            _ => return,
        };
        argument.min = argument.min.max(min.filter(|&min| min > type_min));
        let max = max.filter(|&max| max < type_max);
        argument.max = argument.max.into_iter().chain(max).min();
    }

    /// Fills in the undetermined argument keys, using the normalized `handler` code where possible.
    pub fn complete_arguments(&mut self, handler: &str, location: &SourceSpan) {
        let (string_indices, identifier_indices) =
            (capture_all("checkStringLiteralArgumentAttr(AL, $x", handler), capture_all("ArgAsIdent($x)", handler));
        let has_spelling = self.spec.spelling.is_some();
        for (index, argument) in self.spec.args.iter_mut().enumerate() {
            // Before LLVM 19, a record does not specify whether enum values are quoted.
            let contains_index = |indices: &[String]| {
                indices.iter().any(|index_text| {
                    index_text.parse().map_or(argument.many, |parsed_index: usize| parsed_index == index)
                })
            };
            argument.quoted = (argument.quoted.or(contains_index(&string_indices).then_some(true)))
                .or(contains_index(&identifier_indices).then_some(false));
            let mut report_assumption = |description: &str| {
                let item = location.to_unimported(format!(
                    "cannot determine {}",
                    description.replace("ARGUMENT", &format!("`{}`", argument.name))
                ));
                self.unimported.extend(has_spelling.then_some(item));
            };
            let are_identifiers = argument.values.iter().all(|value| is_identifier(value));
            if argument.r#type == Type::Enum && argument.quoted.is_none() && are_identifiers {
                report_assumption("whether the values of ARGUMENT are quoted; the spec assumes they are not");
            }
            if self.optional_indices.contains(&index) && argument.default.is_none() {
                if argument.r#type == Type::Param {
                    (argument.r#type, argument.dependent) = (Type::Unsigned, false);
                }
                argument.default = match argument.r#type {
                    Type::Int | Type::Unsigned | Type::Param => {
                        Some(Literal::Integer(argument.min.unwrap_or(0).max(0)))
                    }
                    Type::Bool => Some(Literal::Bool(false)),
                    Type::String => Some(Literal::Text(String::new())),
                    Type::Enum => {
                        argument.values.iter().min_by_key(|value| !value.is_empty()).cloned().map(Literal::Text)
                    }
                    Type::Identifier | Type::Expr | Type::Type | Type::Function => None,
                };
                argument.optional = argument.default.is_none();
                if !argument.optional {
                    report_assumption("the value of ARGUMENT when it is omitted; check its `default`");
                }
            }
            argument.quoted =
                argument.quoted.filter(|&quoted| quoted && are_identifiers && argument.r#type == Type::Enum);
            argument.dependent |= !has_spelling;
        }
    }
}
