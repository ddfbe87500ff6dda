//! Adds attributes to Clang and LLVM. See docs/architecture.md for an overview.
//!
//! The modules are public for the tests and the benchmark, and are not a stable API.

pub mod audit;
pub mod cli;
pub mod commands;
pub mod diagnostic;
pub mod diff;
pub mod document;
pub mod facts;
pub mod git;
pub mod import;
pub mod ledger;
pub mod limits;
pub mod markup;
pub mod model;
pub mod output;
pub mod plan;
pub mod plugin;
pub mod port;
pub mod rules;
pub mod spec;
pub mod stamp;
pub mod template;
pub mod text;
pub mod tree;
pub mod uses;
pub mod verify;
pub mod write;
