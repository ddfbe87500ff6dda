//! Utilities shared by all parts of the model.

pub mod identifiers;
pub mod macros;
pub mod rejection;
pub mod reserved_words;
pub mod tree_facts;
