//! The keys of an `[[option]]`.

use super::Literal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A language option, with its flag for the driver and for cc1.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CompilerOption {
    /// `"acme-mode"` adds `-facme-mode` and `-fno-acme-mode`, or `-facme-mode=VALUE`.
    pub flag: String,
    /// The member of `LangOptions`. Default: the flag in UpperCamelCase.
    pub name: Option<String>,
    #[serde(default)]
    pub r#type: OptionType,
    /// The words that an `enum` accepts.
    #[serde(default)]
    pub values: Vec<String>,
    /// The minimum value of an `unsigned`.
    pub min: Option<u32>,
    /// The maximum value of an `unsigned`.
    pub max: Option<u32>,
    /// The value without the flag. Default: off, 0, or the first of `values`.
    pub default: Option<Literal>,
    /// A predefined macro: 1 while a `bool` is on, and otherwise the number or the index of the word.
    pub r#macro: Option<String>,
    /// The text for the release notes, in Markdown. `--help` shows its first sentence.
    pub doc: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum OptionType {
    #[default]
    Bool,
    Unsigned,
    Enum,
}
