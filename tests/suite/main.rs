//! The program, run as users run it. One binary, because linking takes longer than the tests.

mod amend;
mod apply;
mod audit;
mod awkward;
mod behaviour;
mod checkouts;
mod docs;
mod failures;
mod import;
mod input;
mod lifecycle;
mod mistakes;
mod own_code;
mod own_lines;
mod own_rules;
mod passes;
mod patch;
mod properties;
mod real_trees;
mod refusals;
mod snapshots;
mod support;
mod try_out;
mod verify;
