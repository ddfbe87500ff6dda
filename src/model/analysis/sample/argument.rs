//! Sample argument values for generated tests.

use crate::model::{Argument, IrKind, Type, quote_string};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct ArgumentSample {
    /// A valid value, in source syntax.
    pub(crate) sample: String,
    /// A different valid value, if the type has more than one.
    other_sample: String,
    /// `sample` as printed in the IR.
    printed_sample: String,
    /// `sample` as a metadata operand.
    metadata_sample: String,
}

impl ArgumentSample {
    pub fn new(argument: &Argument, ir_kind: &IrKind) -> Self {
        let get_integer_samples = || {
            let (lower_bound, upper_bound) = argument.r#type.get_range().unwrap_or(0..=0).into_inner();
            let value = 3.max(lower_bound).min(upper_bound);
            (value, if value < upper_bound { value + 1 } else { lower_bound })
        };
        let [sample, other_sample] = match &argument.r#type {
            Type::String => ["\"sample\"", "\"other\""].map(String::from),
            Type::Identifier => ["sample", "other"].map(String::from),
            Type::Enum(values) => {
                let format_value = |value: String| if argument.is_quoted { quote_string(&value) } else { value };
                [values.first(), values.last()].map(|value| format_value(value.cloned().unwrap_or_default()))
            }
            Type::Function => ["sample_function", "other_function"].map(String::from),
            // In a member function, 1 is `this`.
            Type::Param => ["2", "3"].map(String::from),
            Type::Expr => ["1 + 2", "4"].map(String::from),
            Type::Type => ["int", "char"].map(String::from),
            Type::Int(_) | Type::Unsigned(_) | Type::Bool => {
                <[i64; 2]>::from(get_integer_samples()).map(|value| value.to_string())
            }
        };
        let unquoted_sample = sample.trim_matches('"');
        let metadata_operand = match &argument.r#type {
            Type::Bool => "i1 true".into(),
            Type::Int(_) | Type::Unsigned(_) => format!("i32 {}", get_integer_samples().0 as i32),
            Type::Param => format!("i32 {unquoted_sample}"),
            Type::Function => format!("{{{{.*}}}}@{unquoted_sample}"),
            _ => format!("!\"{unquoted_sample}\""),
        };
        let printed_sample = match (&argument.r#type, ir_kind) {
            (_, IrKind::Metadata) => metadata_operand.clone(),
            (Type::Bool, _) => "true".into(),
            _ => unquoted_sample.into(),
        };
        Self { sample, other_sample, printed_sample, metadata_sample: metadata_operand }
    }
}
