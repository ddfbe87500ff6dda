//! Finds and edits keyed lists in source text.
//!
//! This module understands source languages but nothing about LLVM. It operates on bytes, so all
//! text outside an edit is preserved exactly.

mod compare;
mod edit;
mod format;
mod heading;
mod language;
mod list;
mod merge;
mod pattern;
mod position;
mod scope;
mod source;
mod statement;
pub mod tablegen;

pub use compare::{NormalForm, Similarity, compare_entries};
pub use edit::Editor;
pub use format::{COLUMN_LIMIT, fill_lines, format_code, format_list, mark_verbatim, strip_verbatim_markers};
pub use heading::NewSection;
pub use language::{Language, get_identifier_before, get_leading_identifier};
pub use list::{Entry, Extent, List, ListPattern};
pub use merge::{Hunk, diff_lines, diff_tokens, merge};
pub use pattern::Pattern;
pub use position::{InsertPosition, Layout, Spacing};
pub use scope::{AnchorError, ScopeStep};
pub use source::Source;
pub use statement::{EnclosingBlock, Function, IfStatement, normalize_cpp, split_arguments};

/// A range of bytes in a [`Source`].
pub type Span = std::ops::Range<usize>;
