//! An attribute's arguments.

use crate::model::common::identifiers::{is_identifier, is_valid_name, quote_string, remove_duplicates};
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::common::reserved_words::{describe_reserved_identifier, find_argument_name_conflict};
use crate::spec::{self, ArgumentType, Literal};
use heck::ToUpperCamelCase;
use std::ops::RangeInclusive;

#[derive(Clone)]
pub struct Argument {
    /// In UpperCamelCase.
    pub name: String,
    pub r#type: Type,
    /// The default value, which makes the argument optional.
    pub default: Option<Literal>,
    /// Whether the argument may be omitted, in which case it is null.
    pub is_nullable: bool,
    /// Whether an integer is stored as a number instead of an expression.
    pub is_stored_as_number: bool,
    /// Whether the argument takes any number of values.
    pub is_variadic: bool,
    /// Whether the values of an `enum` are written as string literals.
    pub is_quoted: bool,
}

#[derive(Clone, PartialEq)]
pub enum Type {
    String,
    Identifier,
    Int(RangeInclusive<i64>),
    Unsigned(RangeInclusive<i64>),
    Bool,
    Enum(Vec<String>),
    Function,
    /// A parameter index.
    Param,
    Expr,
    #[allow(clippy::enum_variant_names, reason = "matches the type name in the spec")]
    Type,
}

impl Type {
    pub fn to_spec_type(&self) -> ArgumentType {
        match self {
            Self::String => ArgumentType::String,
            Self::Identifier => ArgumentType::Identifier,
            Self::Int(_) => ArgumentType::Int,
            Self::Unsigned(_) => ArgumentType::Unsigned,
            Self::Bool => ArgumentType::Bool,
            Self::Enum(_) => ArgumentType::Enum,
            Self::Function => ArgumentType::Function,
            Self::Param => ArgumentType::Param,
            Self::Expr => ArgumentType::Expr,
            Self::Type => ArgumentType::Type,
        }
    }

    /// The valid range of a type that is written as an integer.
    pub fn get_range(&self) -> Option<RangeInclusive<i64>> {
        match self {
            Self::Int(range) | Self::Unsigned(range) => Some(range.clone()),
            Self::Bool => Some(0..=1),
            _ => None,
        }
    }

    /// The values of an `enum`; empty for other types.
    pub fn get_enum_values(&self) -> &[String] {
        match self {
            Self::Enum(values) => values,
            _ => &[],
        }
    }

    fn accepts_value(&self, value: &Literal) -> bool {
        match self {
            Self::String => matches!(value, Literal::Text(_)),
            Self::Identifier => matches!(value, Literal::Text(text) if is_identifier(text)),
            Self::Int(range) | Self::Unsigned(range) => {
                matches!(value, Literal::Integer(number) if range.contains(number))
            }
            Self::Bool => matches!(value, Literal::Bool(_)),
            Self::Enum(values) => matches!(value, Literal::Text(text) if values.contains(text)),
            Self::Function | Self::Param | Self::Expr | Self::Type => false,
        }
    }
}

/// `default_unsigned_min` is the minimum of an `unsigned` argument that does not set `min`.
pub(crate) fn lower_arguments(
    specs: &[spec::Argument],
    attribute_name: &str,
    default_unsigned_min: i64,
    sink: &mut DiagnosticSink,
) -> Vec<Argument> {
    let mut arguments: Vec<Argument> = Vec::new();
    for (index, spec) in specs.iter().enumerate() {
        let key = format!("args.{index}");
        let name = super::lower::capitalize_name(&spec.name);
        let reason = match is_valid_name(&name, char::is_ascii_uppercase, "") && !name.contains('_') {
            true => find_argument_name_conflict(&name, attribute_name),
            false => Some("it must be an UpperCamelCase identifier without `_`".into()),
        };
        if let Some(reason) = reason {
            let message = format!("`{name}` is not a valid argument name: {reason}");
            let suggested_name = format!("{attribute_name}{}", name.to_upper_camel_case());
            let help = format!("use another name of letters and digits, such as `{suggested_name}`");
            sink.reject(ArgumentName, &format!("{key}.name"), message, &help);
        }
        let is_optional = |argument: &spec::Argument| argument.default.is_some() || argument.optional;
        if !is_optional(spec) && !spec.many && index > 0 && is_optional(&specs[index - 1]) {
            let message = format!("`{name}` has no default, and follows an argument that has one");
            let help = "put the arguments with a `default` last";
            sink.reject(OptionalArgumentsComeLast, &key, message, help);
        }
        if spec.many && (index + 1 < specs.len() || spec.default.is_some()) {
            let message = "only the last argument can take `many` values, and it has no `default`";
            sink.reject(
                ListComesLast,
                &format!("{key}.many"),
                message,
                "move it last and remove `default`; a `many` argument may already be empty",
            );
        }
        if spec.r#type == ArgumentType::Type && (specs.len() > 1 || spec.many) {
            let message = "Clang parses a `type` argument only if it is the attribute's only argument";
            sink.reject(TypeStandsAlone, &key, message, "move the `type` argument to a separate attribute");
        }
        let r#type = lower_type(spec, &name, &key, default_unsigned_min, sink);
        let default = spec.default.clone().filter(|value| r#type.accepts_value(value));
        if default.is_none() && spec.default.is_some() {
            let message = format!("the default of `{name}` is not one of its values");
            let help = match spec.r#type {
                spec_type @ (ArgumentType::Expr | ArgumentType::Type) => {
                    format!("a `{spec_type}` has no default; set `optional = true` to make it optional")
                }
                spec_type @ (ArgumentType::Function | ArgumentType::Param) => {
                    format!("a `{spec_type}` has no default; set `many = true` to allow zero values")
                }
                spec_type => {
                    format!("give a `default` of type `{spec_type}` within its `values` or its range")
                }
            };
            sink.reject(DefaultFits, &format!("{key}.default"), message, &help);
        }
        check_storage_keys(spec, &r#type, &key, sink);
        let argument = Argument {
            name,
            r#type,
            default,
            is_nullable: spec.optional,
            is_stored_as_number: !spec.dependent,
            is_variadic: spec.many,
            is_quoted: is_quoted(spec),
        };
        if arguments.iter().any(|other| other.collides_with(&argument) || argument.collides_with(other)) {
            let message = format!("`{}` conflicts with another argument's name or generated accessors", argument.name);
            sink.reject(ArgumentNamesDiffer, &format!("{key}.name"), message, "rename one of the two arguments");
        }
        arguments.push(argument);
    }
    arguments
}

fn check_storage_keys(spec: &spec::Argument, r#type: &Type, key: &str, sink: &mut DiagnosticSink) {
    let can_be_null = matches!(r#type, Type::Expr | Type::Type | Type::Identifier);
    if spec.optional && (!can_be_null || spec.many || spec.default.is_some()) {
        let message = "`optional` requires an `expr`, `type` or `identifier` without `default` or `many`";
        let help = "use `default` or `many` to make any other argument optional";
        sink.reject(OptionalCanBeNull, &format!("{key}.optional"), message, help);
    }
    if !spec.dependent && (r#type.get_range().is_none() || spec.many) {
        let message = "`dependent` requires an `int`, `unsigned` or `bool` without `many`";
        sink.reject(DependentIsForIntegers, &format!("{key}.dependent"), message, "remove `dependent`");
    }
}

impl Argument {
    pub fn is_optional(&self) -> bool {
        self.default.is_some() || self.is_nullable
    }

    /// The default value in source syntax, or an empty string.
    pub fn format_default(&self) -> String {
        self.default.as_ref().map_or_default(|default| match default {
            Literal::Bool(is_on) => u8::from(*is_on).to_string(),
            Literal::Integer(number) => number.to_string(),
            Literal::Text(text) if self.is_string() => quote_string(text),
            Literal::Text(text) => text.clone(),
        })
    }

    /// Whether the argument has no IR representation.
    pub(crate) fn is_ast_only(&self) -> bool {
        matches!(self.r#type, Type::Expr | Type::Type) || self.is_nullable
    }

    /// Whether the argument is written as an unquoted identifier.
    pub fn is_identifier_token(&self) -> bool {
        matches!(self.r#type, Type::Identifier | Type::Enum(_)) && !self.is_quoted
    }

    /// Whether the argument is written as a string literal.
    pub(crate) fn is_string(&self) -> bool {
        self.r#type == Type::String || self.is_quoted
    }

    /// Whether `self.name` equals a name that TableGen derives from `other.name`.
    fn collides_with(&self, other: &Self) -> bool {
        let generated_suffix = match other.r#type {
            Type::String => "Length",
            Type::Enum(_) => "Type",
            Type::Type => "Loc",
            Type::Identifier | Type::Expr => "",
            Type::Int(_) | Type::Unsigned(_) | Type::Bool | Type::Function | Type::Param => "Expr",
        };
        let suffix = self.name.strip_prefix(&other.name);
        self.name.eq_ignore_ascii_case(&other.name)
            || matches!(self.name.strip_suffix(&other.name), Some("Get" | "Set"))
            || suffix == Some(generated_suffix)
            || other.is_variadic && matches!(suffix, Some("Size" | "ExprSize"))
    }
}

fn is_quoted(spec: &spec::Argument) -> bool {
    (spec.quoted).unwrap_or_else(|| !spec.values.iter().all(|value| is_identifier(value)))
}

fn convert_type(spec: &spec::Argument, default_unsigned_min: i64) -> Type {
    let build_range = |min, max| spec.min.unwrap_or(min)..=spec.max.unwrap_or(max);
    match spec.r#type {
        ArgumentType::String => Type::String,
        ArgumentType::Identifier => Type::Identifier,
        ArgumentType::Int => Type::Int(build_range(i32::MIN.into(), i32::MAX.into())),
        ArgumentType::Unsigned => Type::Unsigned(build_range(default_unsigned_min, u32::MAX.into())),
        ArgumentType::Bool => Type::Bool,
        ArgumentType::Enum => Type::Enum(spec.values.clone()),
        ArgumentType::Function => Type::Function,
        ArgumentType::Param => Type::Param,
        ArgumentType::Expr => Type::Expr,
        ArgumentType::Type => Type::Type,
    }
}

fn lower_type(
    spec: &spec::Argument,
    name: &str,
    key: &str,
    default_unsigned_min: i64,
    sink: &mut DiagnosticSink,
) -> Type {
    let lowered_type = convert_type(spec, default_unsigned_min);
    let is_within_bounds = |range: &RangeInclusive<i64>, min: i64, max: i64| {
        !range.is_empty() && min <= *range.start() && *range.end() <= max
    };
    let is_range_valid = match &lowered_type {
        Type::Int(range) => Some(is_within_bounds(range, i32::MIN.into(), i32::MAX.into())),
        Type::Unsigned(range) => Some(is_within_bounds(range, 0, u32::MAX.into())),
        _ => None,
    };
    if is_range_valid == Some(false) {
        let spec_type = spec.r#type;
        let message = format!("the range of `{name}` is empty, or does not fit a 32-bit `{spec_type}`");
        sink.reject(RangeFits, key, message, "check `min` and `max`");
    } else if is_range_valid.is_none() && spec.min.or(spec.max).is_some() {
        let message = "only `int` and `unsigned` take `min` and `max`";
        sink.reject(RangeIsForIntegers, key, message, "remove `min` and `max`");
    }
    if spec.quoted.is_some() && spec.r#type != ArgumentType::Enum {
        let message = "only an `enum` takes `quoted`";
        sink.reject(QuotedIsForEnums, &format!("{key}.quoted"), message, "remove `quoted`");
    }
    check_enum_values(spec, name, &format!("{key}.values"), sink);
    lowered_type
}

fn check_enum_values(spec: &spec::Argument, name: &str, key: &str, sink: &mut DiagnosticSink) {
    let values = &spec.values;
    if (spec.r#type == ArgumentType::Enum) == values.is_empty() {
        let message = "an argument of type `enum` needs `values`, and no other type takes them";
        sink.reject(EnumHasValues, key, message, "");
    }
    let quoted = is_quoted(spec);
    // TableGen copies each value into C++ without escaping, and derives an enumerator from it.
    let is_valid_value = |value: &String| match quoted {
        true => value.chars().all(|c| c.is_ascii_graphic() && !"\"\\{}".contains(c) || c == ' '),
        false => is_valid_name(value.trim_start_matches('_'), char::is_ascii_alphabetic, ""),
    };
    let enumerators = remove_duplicates(values.iter().map(|value| value.to_upper_camel_case()));
    if !values.iter().all(is_valid_value) || enumerators.len() < values.len() {
        let requirement = match quoted {
            true => "ASCII without `\"`, `\\` and braces, and differ in more than case and punctuation",
            false => "identifiers that differ in more than case and `_`",
        };
        let message = format!("the `values` of `{name}` must be {requirement}");
        let help = "for other text, use the type `string`";
        sink.reject(EnumValuesAreWords, key, message, help);
    }
    let unquoted_values = values.iter().filter(|_| !quoted);
    for (value, description) in unquoted_values.filter_map(|value| Some((value, describe_reserved_identifier(value)?)))
    {
        let message = format!("`{value}` is {description}, so it cannot be an unquoted enum value");
        let help = "choose another value, or set `quoted = true`";
        sink.reject(EnumValuesCanBeWritten, key, message, help);
    }
}
