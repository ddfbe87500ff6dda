//! The layout of a table, which lists the marked definitions in the linked program.

use crate::model::attribute::Attribute;
use crate::model::common::identifiers::hash_fnv_1a;
use heck::ToSnakeCase;

const MAX_MACH_O_SECTION_LENGTH: usize = 16;

impl Attribute {
    /// The table's section on Mach-O. A name that is too long is shortened and gets a hash.
    pub fn get_mach_o_section(&self) -> Option<String> {
        let table = self.table.as_deref()?;
        Some(match table.len() > MAX_MACH_O_SECTION_LENGTH {
            true => format!("{}{:08x}", String::from_iter(table.chars().take(8)), hash_fnv_1a(table)),
            false => table.into(),
        })
    }

    /// The names of the members of a record, in order.
    pub(crate) fn list_record_members(&self) -> Vec<String> {
        let mut members = vec!["address".into(), "name".into()];
        for argument in &self.args {
            let member = argument.name.to_snake_case();
            let count_member = argument.is_variadic.then(|| format!("{member}_count"));
            members.extend([member].into_iter().chain(count_member));
        }
        members
    }
}
