//! The fields of an `[[option]]` entry that are exposed to rules.

use crate::model::{self, OptionValues};
use crate::spec::OptionType;
use heck::ToKebabCase;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct CompilerOption<'a> {
    flag: &'a str,
    name: &'a str,
    r#type: OptionType,
    values: &'a [String],
    min: u32,
    max: u32,
    doc: &'a str,
    /// The spec's `macro`.
    macro_name: Option<&'a str>,
    /// The spec's `default` as a number: 0 or 1, the integer, or the index of the word.
    default_value: u32,
    /// The first sentence of `doc`.
    summary: String,
    /// `name` in kebab case, for use in file names.
    slug: String,
    /// The valid values of an `unsigned` or `enum`, as a phrase for diagnostics.
    expected_values: String,
    /// A valid value that differs from the default, if there is one.
    sample_value: u32,
    /// The command-line argument that selects `sample_value`.
    sample_argument: String,
}

impl<'a> CompilerOption<'a> {
    pub fn new(option: &'a model::CompilerOption) -> Self {
        let (min, max) = option.values.get_range().into_inner();
        Self {
            flag: &option.flag,
            name: &option.name,
            r#type: option.values.to_spec_type(),
            values: if let OptionValues::Enum(words) = &option.values { words } else { &[] },
            min,
            max,
            doc: option.docs.markdown.as_deref().unwrap_or_default(),
            macro_name: option.macro_name.as_deref(),
            default_value: option.default,
            summary: option.docs.get_summary(),
            slug: option.name.to_kebab_case(),
            expected_values: option.values.describe(),
            sample_value: option.select_sample_value(),
            sample_argument: option.format_argument(option.select_sample_value()),
        }
    }
}
