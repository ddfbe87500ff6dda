//! Builds the tools that the selected lit tests need, and runs the tests.

use super::build::Build;
use super::input::VerifyInput;
use super::process;
use crate::diagnostic::{Diagnostic, Error, Result, refuse};
use crate::limits;
use crate::output::format_count;
use crate::rules::PROJECT;
use std::collections::BTreeSet;
use std::{path::Path, process::Command};

/// The lit result codes of a test that did not pass.
const NON_PASSING_CODES: [&str; 6] = ["FAIL", "TIMEOUT", "UNRESOLVED", "UNSUPPORTED", "XFAIL", "XPASS"];
/// Ends the output of a test.
const OUTPUT_SEPARATOR: &str = "********************";

/// Fails if the tests cannot run. Called before anything is compiled.
pub fn check_prerequisites(input: &VerifyInput, build: &Build) -> Result<()> {
    let runner = &PROJECT.verify.test_runner;
    if input.tests.is_empty() {
        return refuse("this tree contains no tests, so --full has none to run", "omit --full");
    }
    if !build.directory.join(runner).exists() {
        return refuse(
            format!("{} has no {runner}", build.directory.display()),
            "configure the build with tests and utilities enabled, or omit --full",
        );
    }
    Ok(())
}

pub fn run_tests(input: &VerifyInput, build: &Build) -> Result<()> {
    let config = &PROJECT.verify;
    build.build_targets(&list_required_targets(input)?)?;
    let mut command = Command::new(build.directory.join(&config.test_runner));
    command
        .args(["-v", &format!("-j{}", build.job_count)])
        .args(input.tests.iter().map(|path| input.checkout.root.join(path)));
    for variable in &config.runner_overrides {
        command.env_remove(variable);
    }
    let output = process::run_command(&mut command, Some("testing"))?;
    let (skipped_lines, report_lines): (Vec<_>, Vec<_>) =
        output.stdout.lines().partition(|line| is_allowed_skip(line, input));
    for line in &skipped_lines {
        Diagnostic::new(format!("this build cannot run {}", parse_test_name(line)))
            .with_help("enable the features in the test's REQUIRES line, such as a target")
            .print_warning();
    }
    let passed_count = report_lines.iter().filter(|line| line.starts_with("PASS: ")).count();
    if output.succeeded && passed_count + skipped_lines.len() == input.tests.len() {
        return Ok(());
    }
    let mut diagnostics = collect_failures(&report_lines);
    let total_text = format_count(input.tests.len(), "test");
    let mut summary = Diagnostic::new(format!("{passed_count} of {total_text} passed"));
    if diagnostics.is_empty() {
        // lit prints a note for each tool that was not built. The selected tests need none.
        let lines = output.stderr.lines().chain(output.stdout.lines());
        let lines = lines.filter(|line| !line.contains(": note: ") && !line.starts_with("PASS: "));
        summary = summary.with_note(lines.collect::<Vec<_>>().join("\n").trim());
    }
    diagnostics.push(summary);
    Err(Error(diagnostics))
}

/// A test may need a back end that was not built. A generated one is then in a directory with its name.
fn is_allowed_skip(line: &str, input: &VerifyInput) -> bool {
    let is_reported_test = |path| Path::new(path).ends_with(parse_test_name(line));
    let back_ends = input.checkout.get_directory(&PROJECT.back_ends.directory);
    let directory_name = Path::new(parse_test_name(line)).parent().and_then(Path::file_name);
    line.starts_with("UNSUPPORTED: ")
        && (directory_name.is_some_and(|name| back_ends.join(name).is_dir())
            || !input.generated_tests.iter().any(is_reported_test))
}

/// Extracts the name from a `line` such as `PASS: Clang :: Sema/a.c (1 of 2)`.
fn parse_test_name(line: &str) -> &str {
    let line = strip_counter(line);
    line.split_once(" :: ").map_or(line, |(_, name)| name)
}

fn strip_counter(line: &str) -> &str {
    line.rsplit_once(" (").map_or(line, |(test, _)| test)
}

fn list_required_targets(input: &VerifyInput) -> Result<BTreeSet<String>> {
    let config = &PROJECT.verify;
    let mut targets: BTreeSet<String> = config.runner_targets.iter().cloned().collect();
    for path in &input.tests {
        let text = limits::read_file(&input.checkout.root.join(path), limits::MAX_SOURCE_BYTES)?;
        let text = String::from_utf8_lossy(&text);
        let commands = text.lines().filter_map(|line| line.split_once("RUN:"));
        let tokens = commands.flat_map(|(_, command)| command.split_whitespace());
        let required_targets = tokens.filter_map(|token| config.test_targets.get(token));
        targets.extend(required_targets.flatten().cloned());
    }
    Ok(targets)
}

/// Returns a diagnostic for each test that did not pass, with the test's output.
fn collect_failures(report_lines: &[&str]) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    let mut lines = report_lines.iter().copied().peekable();
    while let Some(line) = lines.next() {
        let result_code = line.split_once(": ").map(|(result_code, _)| result_code);
        if !result_code.is_some_and(|result_code| NON_PASSING_CODES.contains(&result_code)) {
            continue;
        }
        let mut diagnostic = Diagnostic::new(strip_counter(line));
        if lines.next_if(|next_line| next_line.contains("* TEST '")).is_some() {
            let output: Vec<_> = lines.by_ref().take_while(|&line| line != OUTPUT_SEPARATOR).collect();
            diagnostic = diagnostic.with_note(output.join("\n").trim());
        }
        diagnostics.push(diagnostic);
    }
    diagnostics
}
