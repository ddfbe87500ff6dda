//! A language option and its flag.

use crate::facts::RuleId;
use crate::model::common::identifiers::{is_valid_name, remove_duplicates};
use crate::model::common::macros::{MacroDefinition, check_macro_name};
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::common::reserved_words::{LIBC_MACROS, contains_name};
use crate::model::common::tree_facts::TreeFacts;
use crate::model::docs::Docs;
use crate::output::format_table;
use crate::spec::{self, Literal, OptionType, Origin};
use heck::ToUpperCamelCase;
use std::ops::RangeInclusive;

pub struct CompilerOption {
    /// Without the `-f` prefix.
    pub flag: String,
    /// The member of `LangOptions`.
    pub name: String,
    pub values: OptionValues,
    /// Every value is a number: 0 or 1, the integer, or the index of the word.
    pub default: u32,
    pub macro_name: Option<String>,
    pub docs: Docs,
    pub origin: Origin,
}

pub enum OptionValues {
    Bool,
    Unsigned(RangeInclusive<u32>),
    Enum(Vec<String>),
}

impl OptionValues {
    fn from_spec(spec: &spec::CompilerOption, sink: &mut DiagnosticSink) -> Self {
        let (values, unused_keys) = match spec.r#type {
            OptionType::Bool => (Self::Bool, &["min", "max", "values"][..]),
            OptionType::Unsigned => {
                (Self::Unsigned(spec.min.unwrap_or(0)..=spec.max.unwrap_or(u32::MAX)), &["values"][..])
            }
            OptionType::Enum => (Self::Enum(spec.values.clone()), &["min", "max"][..]),
        };
        for key in sink.filter_present_keys(unused_keys) {
            let message = format!("an option of type `{}` takes no `{key}`", spec.r#type);
            sink.reject(OptionValuesFit, key, message, "remove this key, or change `type`");
        }
        let is_word = |word: &String| is_valid_name(word, char::is_ascii_alphanumeric, "+-.");
        match &values {
            Self::Unsigned(range) if range.is_empty() => {
                sink.reject(OptionValuesFit, "min", "`min` is greater than `max`", "swap or change them");
            }
            Self::Enum(words)
                if words.is_empty()
                    || !words.iter().all(is_word)
                    || remove_duplicates(words.iter().map(|word| word.to_upper_camel_case())).len() < words.len() =>
            {
                let message = "an option of type `enum` needs `values` that differ in more than case and punctuation";
                let help = "start each value with a letter or digit; `_`, `+`, `-` and `.` may follow";
                sink.reject(OptionValuesFit, "values", message, help);
            }
            Self::Bool | Self::Unsigned(_) | Self::Enum(_) => {}
        }
        values
    }

    pub fn to_spec_type(&self) -> OptionType {
        match self {
            Self::Bool => OptionType::Bool,
            Self::Unsigned(_) => OptionType::Unsigned,
            Self::Enum(_) => OptionType::Enum,
        }
    }

    pub fn get_range(&self) -> RangeInclusive<u32> {
        match self {
            Self::Bool => 0..=1,
            Self::Unsigned(range) => range.clone(),
            Self::Enum(words) => 0..=words.len().saturating_sub(1) as u32,
        }
    }

    /// The valid values, as a phrase that follows "expected".
    pub fn describe(&self) -> String {
        match self {
            Self::Bool => "true or false".into(),
            Self::Unsigned(range) => format!("an integer from {} to {}", range.start(), range.end()),
            Self::Enum(words) => format!("one of {}", words.join(", ")),
        }
    }

    fn convert_literal(&self, literal: &Literal) -> Option<u32> {
        match (self, literal) {
            (Self::Bool, Literal::Bool(is_on)) => Some((*is_on).into()),
            (Self::Unsigned(range), Literal::Integer(number)) => {
                u32::try_from(*number).ok().filter(|number| range.contains(number))
            }
            (Self::Enum(words), Literal::Text(text)) => words.iter().position(|word| word == text)?.try_into().ok(),
            _ => None,
        }
    }
}

/// Removes the prefix with which users may write a `flag`.
pub(crate) fn strip_flag_prefix(flag: &str) -> &str {
    flag.strip_prefix("-f").unwrap_or(flag)
}

pub(crate) fn check_flag_name(flag: &str, sink: &mut DiagnosticSink) {
    if !is_valid_name(flag, char::is_ascii_alphabetic, "-") || flag.starts_with("no-") {
        let message = format!("`-f{flag}` cannot be a flag");
        let help = "set `flag` to the text after `-f`: letters, digits, `-` and `_`, without a `no-` prefix";
        sink.reject(FlagIsAWord, "flag", message, help);
    }
}

impl TreeFacts<'_> {
    /// The members of `LangOptions` that llvm-attr's flags set, and whose name or flag is `query`.
    pub fn find_options(self, query: &str) -> Vec<String> {
        let records = self.get_listing(RuleId::OptionRecords);
        let mut record_names = records.find_keys_by_field("flag", strip_flag_prefix(query));
        record_names.extend(Some(format!("foption_{query}")).filter(|record| records.has_key(record)));
        remove_duplicates(record_names.iter().filter_map(|record| record.strip_prefix("foption_")).map(String::from))
    }
}

impl CompilerOption {
    pub fn derive_name(spec: &spec::CompilerOption) -> String {
        spec.name.clone().unwrap_or_else(|| strip_flag_prefix(&spec.flag).to_upper_camel_case())
    }

    pub(crate) fn from_spec(spec: &spec::CompilerOption, origin: &Origin, sink: &mut DiagnosticSink) -> Self {
        let (flag, name) = (strip_flag_prefix(&spec.flag), Self::derive_name(spec));
        check_flag_name(flag, sink);
        let is_macro = contains_name(LIBC_MACROS, &name) || name.contains('_') && !name.contains(char::is_lowercase);
        if (spec.name.is_some() || !name.is_empty()) && !is_valid_name(&name, char::is_ascii_uppercase, "") || is_macro
        {
            let message = format!("`{name}` cannot be a member of LangOptions");
            sink.reject(NameIsAWord, "name", message, "set `name` to an UpperCamelCase identifier that is not a macro");
        }
        spec.r#macro.iter().for_each(|macro_name| check_macro_name(macro_name, "macro", sink));
        if spec.doc.is_empty() {
            sink.reject(DocIsGiven, "doc", format!("-f{flag} has an empty `doc`"), "write a sentence for `--help`");
        }
        let values = OptionValues::from_spec(spec, sink);
        let default = match &spec.default {
            Some(literal) => values.convert_literal(literal),
            None => values.get_range().contains(&0).then_some(0),
        };
        if default.is_none() && !values.get_range().is_empty() {
            let message = format!("the default of -f{flag} is not one of its values");
            sink.reject(DefaultFits, "default", message, &format!("set `default` to {}", values.describe()));
        }
        Self {
            flag: flag.into(),
            name,
            values,
            default: default.unwrap_or(0),
            macro_name: spec.r#macro.clone(),
            docs: Docs::from_spec([&Some(spec.doc.clone()), &None, &None], sink),
            origin: origin.clone(),
        }
    }

    /// The command-line argument that selects `value`.
    pub fn format_argument(&self, value: u32) -> String {
        let flag = &self.flag;
        match &self.values {
            OptionValues::Bool if value == 0 => format!("-fno-{flag}"),
            OptionValues::Bool => format!("-f{flag}"),
            OptionValues::Unsigned(_) => format!("-f{flag}={value}"),
            OptionValues::Enum(words) => format!("-f{flag}={}", words[value as usize]),
        }
    }

    /// `None` if `argument` is not this option's flag. The error is the invalid value.
    pub fn parse_argument<'a>(&self, argument: &'a str) -> Option<Result<u32, &'a str>> {
        let text = argument.strip_prefix("-f")?.strip_prefix(&self.flag).and_then(|rest| rest.strip_prefix('='));
        let literal = match self.values {
            OptionValues::Bool => return (0..=1).find(|&value| self.format_argument(value) == argument).map(Ok),
            OptionValues::Unsigned(_) => text?.parse().ok().map(Literal::Integer),
            OptionValues::Enum(_) => Some(Literal::Text(text?.into())),
        };
        Some(literal.and_then(|literal| self.values.convert_literal(&literal)).ok_or(text?))
    }

    /// A value other than the default, if there is one.
    pub fn select_sample_value(&self) -> u32 {
        let (min, max) = self.values.get_range().into_inner();
        if self.default == max { min } else { max }
    }

    /// The argument that makes the option nonzero, as `languages` requires. `None` if it cannot be.
    pub(crate) fn find_enabling_argument(&self) -> Option<String> {
        Some(*self.values.get_range().end()).filter(|&max| max > 0).map(|max| self.format_argument(max))
    }

    /// The macro that is predefined while the option has `value`.
    pub fn get_macro(&self, value: u32) -> Option<MacroDefinition> {
        let is_defined = value > 0 || !matches!(self.values, OptionValues::Bool);
        Some(MacroDefinition { head: self.macro_name.clone().filter(|_| is_defined)?, body: value.to_string() })
    }

    pub(crate) fn format_usage(&self) -> String {
        let Self { flag, name, .. } = self;
        let mut rows = vec![
            ("Compile with", self.format_argument(self.select_sample_value())),
            ("The default is", self.format_argument(self.default)),
            ("Query in Clang", format!("getLangOpts().{name}")),
            ("Query in a pass", format!("get{name}Option(M)  // or M.getModuleFlag(\"-f{flag}\")")),
        ];
        rows.extend(self.macro_name.iter().map(|macro_name| ("It defines", macro_name.clone())));
        format_table(&format!("-f{flag}"), &rows)
    }
}
