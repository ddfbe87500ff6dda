//! Analyses that depend on multiple entries.

pub mod commit_message;
mod diagnostics;
pub mod sample;
pub mod shared_spellings;
