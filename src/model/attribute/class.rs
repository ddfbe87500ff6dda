//! Distinguishes declaration attributes from statement attributes, as Clang's base classes do.

use crate::model::attribute::Attribute;
use crate::model::subject::Subject;

#[derive(Clone)]
pub enum AttributeClass {
    /// `implies` and `needs` list records of Attr.td, which only a declaration can have.
    Declaration {
        implies: Vec<String>,
        needs: Vec<String>,
    },
    Statement,
    DeclarationOrStatement,
}

impl Default for AttributeClass {
    fn default() -> Self {
        Self::new(&[], Vec::new(), Vec::new())
    }
}

impl AttributeClass {
    /// Validation rejects `implies` and `needs` in a spec whose `subjects` have a statement.
    pub(crate) fn new(subjects: &[Subject], implies: Vec<String>, needs: Vec<String>) -> Self {
        match subjects.iter().filter(|subject| subject.is_statement()).count() {
            0 => Self::Declaration { implies, needs },
            count if count == subjects.len() => Self::Statement,
            _ => Self::DeclarationOrStatement,
        }
    }
}

impl Attribute {
    pub fn is_on_statements(&self) -> bool {
        !matches!(self.class, AttributeClass::Declaration { .. })
    }

    pub fn is_on_declarations(&self) -> bool {
        !matches!(self.class, AttributeClass::Statement)
    }

    pub fn get_implied_attributes(&self) -> &[String] {
        match &self.class {
            AttributeClass::Declaration { implies, .. } => implies,
            AttributeClass::Statement | AttributeClass::DeclarationOrStatement => &[],
        }
    }

    pub fn get_needed_attributes(&self) -> &[String] {
        match &self.class {
            AttributeClass::Declaration { needs, .. } => needs,
            AttributeClass::Statement | AttributeClass::DeclarationOrStatement => &[],
        }
    }
}
