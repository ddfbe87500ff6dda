//! The `audit` command.

use super::{Workspace, print_json};
use crate::audit::{self, Finding, Level, Report};
use crate::diagnostic::{Result, refuse};
use crate::output::{format_count, print_stdout};
use crate::print_stderr;

pub fn run_audit(workspace: &Workspace, names: &[String], json: bool, verbose: bool) -> Result<()> {
    let report = audit::audit_attributes(&workspace.create_engine(None), names)?;
    // When auditing all attributes, hide the notes so that the errors stay visible.
    let is_shown = |finding: &Finding| verbose || !names.is_empty() || finding.level == Level::Error;
    if json { print_json(&report) } else { print_stdout(format_report(&report, is_shown)) }?;
    let hidden_count = report.findings.iter().filter(|finding| !is_shown(finding)).count();
    if hidden_count > 0 && !json {
        print_stderr!("{} on missing docs; --verbose lists them.", format_count(hidden_count, "note"));
    }
    match report.findings.iter().filter(|finding| finding.level == Level::Error).count() {
        0 => print_stderr!("No errors in {}.", format_count(report.checked, "attribute")),
        error_count => {
            return refuse(
                format!("the audit found {}", format_count(error_count, "error")),
                "add or fix the entries shown",
            );
        }
    }
    Ok(())
}

fn format_report(report: &Report, is_shown: impl Fn(&Finding) -> bool) -> String {
    let sites = report.sites.iter().map(|site| {
        format!("{}:{}: {} [{}] {}\n", site.at.file, site.at.line, site.attribute, site.rule, site.at.text)
    });
    let format_finding = |finding: &Finding| {
        let Finding { file, line, message, .. } = finding;
        let level = if finding.level == Level::Error { "error" } else { "note" };
        let missing_entry =
            finding.missing.as_ref().map(|entry| format!("  missing here:\n{}\n", textwrap::indent(entry, "  ")));
        format!("{file}:{line}: {level}: {message}\n{}", missing_entry.unwrap_or_default())
    };
    let findings = report.findings.iter().filter(|finding| is_shown(finding));
    sites.chain(findings.map(format_finding)).collect()
}
