//! Runs TableGen on the attribute documentation, which a default build does not do.

use super::build::Build;
use super::process;
use crate::diagnostic::{Diagnostic, Result};
use crate::rules::PROJECT;
use crate::tree::Checkout;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Builds TableGen if no executable exists.
pub fn find_tablegen(build: &Build) -> Result<PathBuf> {
    let config = &PROJECT.verify;
    build.find_host_program(&config.docs_program, &config.docs_program_variable)
}

pub fn check_docs(checkout: &Checkout, program: &Path) -> Result<()> {
    let config = &PROJECT.verify;
    let mut command = Command::new(program);
    command
        .arg(&config.docs_option)
        .arg("-I")
        .arg(checkout.get_directory(&config.docs_include))
        .arg(checkout.get_directory(&config.docs_input));
    let output = process::run_command(&mut command, None)?;
    if output.succeeded {
        return Ok(());
    }
    let title = format!("{} rejects the attribute docs", config.docs_program);
    Err(Diagnostic::new(title).with_note(output.stderr.trim()).into())
}
