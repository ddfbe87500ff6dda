//! The identifiers and strings by which other code references an attribute.

use crate::model::attribute::Attribute;
use crate::model::ir::IrKind;

impl Attribute {
    /// The attribute's class name, kind enumerators and lexer token.
    pub fn list_mention_identifiers(&self) -> Vec<String> {
        let name = &self.name;
        let mut identifiers = vec![format!("{name}Attr"), format!("AT_{name}"), format!("attr::{name}")];
        if let Some(number) = self.ir.kind.get_bitcode_number() {
            identifiers.extend([
                format!("Attribute::{name}"),
                number.enumerator.clone(),
                format!("kw_{}", self.ir.name),
            ]);
        }
        identifiers.extend(self.existing_definition.convention_enumerators.iter().cloned());
        identifiers
    }

    /// The attribute's names in the IR, if they are strings.
    pub fn list_mention_strings(&self) -> Vec<String> {
        match self.ir.kind {
            IrKind::String => self.list_string_keys(),
            IrKind::Metadata | IrKind::Annotation => vec![self.ir.name.clone()],
            IrKind::Enum(_) | IrKind::Int(_) | IrKind::Existing(_) | IrKind::None => Vec::new(),
        }
    }
}
