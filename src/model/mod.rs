//! The semantics of specs: lowers them to typed entries, with or without a tree's facts.
//!
//! Lowering never stops at an error: it records a rejection, substitutes a fallback value and
//! continues, so that the user sees all errors at once.

// Each submodule uses only those above it.
mod common;

mod subject;

mod docs;
mod ir;

mod option;

mod attribute;

mod amendment;
mod types;

mod pass;

mod entry;

mod entries;

mod analysis;

mod validation;

mod lower;

mod plugin;

pub use amendment::{Amendment, widening::Widening};
pub use analysis::commit_message::Subprojects;
pub use analysis::sample::{ArgumentSample, Sample};
pub use attribute::argument::{Argument, Type};
pub use attribute::lower::derive_record_name;
pub use attribute::pragma::Pragma;
pub use attribute::spelling::{Dialect, ExplicitForm, Spelling, SpellingOwner, SpellingSyntax, SpellingView};
pub use attribute::{
    Attribute, ExistingDefinition, diagnostics::ClangDiagnostic, existing::AttributeConflict, preservation::EnforcedBy,
};
pub use common::identifiers::{
    canonicalize_case, hash_fnv_1a, is_identifier, normalize_spelling, parse_integer_literal, quote_string,
    remove_duplicates,
};
pub use common::macros::MacroDefinition;
pub use common::rejection::{Rejection, RejectionReason};
pub use common::reserved_words::{is_built_in_pragma, is_keyword};
pub use common::tree_facts::TreeFacts;
pub use docs::{Docs, UNDOCUMENTED_RECORDS};
pub use entries::{Model, Purpose};
pub use entry::Entry;
pub use ir::{Ir, IrKind, bitcode::BitcodeNumber};
pub use option::{CompilerOption, OptionValues};
pub use pass::{CopiedFile, Pass};
pub use plugin::MIN_CLANG_FOR_PLUGINS;
pub use subject::{IrPosition, Subject, targets::Targets};
pub use types::{address_space::AddressSpace, convention::CallingConvention};
