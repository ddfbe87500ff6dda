//! The values of the specs' options. A plugin cannot add a flag to the driver, so each plugin
//! directory is built for one set of values.

use crate::diagnostic::{Result, refuse};
use crate::model::{CompilerOption, MacroDefinition, Model};
use std::ffi::OsString;

pub struct OptionSettings<'a>(pub Vec<(&'a CompilerOption, u32)>);

impl<'a> OptionSettings<'a> {
    pub fn from_defaults(model: &'a Model) -> Self {
        Self(model.iter_options().map(|option| (option, option.default)).collect())
    }

    /// Takes the flags of the options from `arguments`, and returns the other arguments.
    pub fn take_flags(&mut self, arguments: &[OsString]) -> Result<Vec<OsString>> {
        let mut other_arguments = Vec::new();
        for argument in arguments {
            let text = argument.to_string_lossy();
            let setting =
                self.0.iter_mut().find_map(|(option, value)| Some((*option, value, option.parse_argument(&text)?)));
            match setting {
                None => other_arguments.push(argument.clone()),
                Some((option, _, Err(invalid_value))) => {
                    let title =
                        format!("invalid value '{invalid_value}' in '{text}'; expected {}", option.values.describe());
                    return refuse(title, "change the value, or the [[option]] in the spec");
                }
                Some((_, value, Ok(new_value))) => {
                    *value = new_value;
                    other_arguments.pop_if(|previous| previous == "-Xclang");
                }
            }
        }
        Ok(other_arguments)
    }

    /// Like `take_flags`, but rejects any other argument.
    pub fn take_only_flags(&mut self, arguments: &[OsString]) -> Result<()> {
        match self.take_flags(arguments)?.first() {
            None => Ok(()),
            Some(argument) => refuse(
                format!("`{}` is not the flag of an [[option]] in the specs", argument.display()),
                "pass other flags to the compiler itself",
            ),
        }
    }

    /// The arguments that select the values which are not defaults.
    pub fn list_arguments(&self) -> Vec<String> {
        let settings = self.0.iter().filter(|(option, value)| *value != option.default);
        settings.map(|(option, value)| option.format_argument(*value)).collect()
    }

    /// Clang rejects a precompiled header in which one of the reserved macros has another value.
    pub fn list_macros(&self) -> impl Iterator<Item = MacroDefinition> {
        self.0.iter().flat_map(|&(option, value)| {
            let head = format!("__llvm_attr_f{}", option.flag.replace('-', "_"));
            [MacroDefinition { head, body: value.to_string() }].into_iter().chain(option.get_macro(value))
        })
    }
}
