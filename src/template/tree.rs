//! `tree.ID` in a template: the entries that a rule finds in the unedited tree.

use super::{Engine, create_template_error};
use crate::facts::Listing;
use minijinja::value::{Enumerator, Object, from_args};
use minijinja::{Error, ErrorKind, State, Value};
use std::{fmt, sync::Arc};

/// The methods of `tree.ID`. The first argument of each is a field name, except for `path`.
pub const LIST_METHODS: [&str; 5] = ["of", "where", "all", "chain", "path"];

impl Object for Engine {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        Some(Value::from_dyn_object(self.get_listing(key.as_str()?)?.clone()))
    }
}

/// Iteration yields the keys. The value is truthy if it has at least one key.
impl Object for Listing {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.get_entry_text(key.as_str()?).map(Value::from)
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.iter_keys().map(Value::from).collect())
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        Some(self.len())
    }

    fn call_method(self: &Arc<Self>, _: &mut State, method: &str, args: &[Value]) -> Result<Value, Error> {
        if method == "path" {
            return Ok(self.find_entry_span(from_args::<(&str,)>(args)?.0).map(|(path, _)| path).into());
        }
        let (field, key): (&str, Option<Value>) = from_args(args)?;
        if !self.has_field(field) {
            return Err(create_template_error(format!("the rule has no field `{field}`")));
        }
        let key = key.unwrap_or_default().to_string();
        let values = match method {
            "of" => self.get_field_values(field, &key),
            "where" => self.find_keys_by_field(field, &key),
            "all" => self.iter_field_values(field).map(String::from).collect(),
            "chain" => self.follow_field_chain(field, &key),
            _ => return Err(ErrorKind::UnknownMethod.into()),
        };
        Ok(values.into())
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("tree")
    }
}

impl fmt::Debug for Listing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.iter_keys()).finish()
    }
}
