//! The summary that `apply` and `remove` print on completion.

use crate::output::format_count;
use crate::plan::{Action, Plan};
use crate::rules::EntryKind;
use crate::uses::list_convention_functions;
use std::collections::BTreeSet;

pub fn format_summary(plan: &Plan, outcome: &str, verbose: bool) -> String {
    let mut lines = vec![match (plan.changes.len(), plan.operation.is_removal()) {
        (0, false) => "Nothing to do: the tree already matches the specs.".into(),
        (0, true) => "Nothing to do: the tree contains none of the specs' attributes.".into(),
        (file_count, _) => format!("Edits in {}:", format_count(file_count, "file")),
    }];
    for (path, change) in &plan.changes {
        let rule_actions: BTreeSet<_> = change.edits.iter().map(|edit| (edit.action, &edit.rule)).collect();
        let rules = rule_actions.iter().map(|(action, rule)| match action {
            Action::Add => format!("+{rule}"),
            Action::Change => format!("~{rule}"),
            Action::Delete => format!("-{rule}"),
        });
        let rules = rules.filter(|_| verbose).map(|rule| format!("  {rule}"));
        lines.push(format!("  {path}{}", rules.collect::<String>()));
    }
    if !plan.operation.is_removal() {
        if !plan.edited_locations.is_empty() {
            lines.push("Your edits are kept in:".into());
            lines.extend(plan.edited_locations.iter().map(|location| format!("  {location}")));
        }
        if verbose && !plan.skipped_rules.is_empty() {
            lines.push("Not needed in this tree:".into());
            lines.extend(plan.skipped_rules.iter().map(|(reason, rules)| format!("  {}: {reason}", rules.join(", "))));
        }
        if !plan.missing_optional_paths.is_empty() {
            lines.push("Skipped, because the tree does not have these docs, tests or editor files:".into());
            lines.extend(plan.missing_optional_paths.iter().map(|path| format!("  {path}")));
        }
        lines.extend(plan.model.entries.iter().filter_map(|entry| entry.describe_usage(plan.engine.get_facts())));
        lines.extend(list_manual_steps(plan));
    }
    if !plan.changes.is_empty() {
        lines.push(outcome.into());
    }
    lines.join("\n")
}

/// What the user must do for each calling convention in a back end that the rules do not cover.
fn list_manual_steps(plan: &Plan) -> Vec<String> {
    let mut lines = Vec::new();
    for context in plan.contexts.get_by_kind(EntryKind::CallingConvention) {
        // The plan has already evaluated `back_ends`, so this cannot fail.
        for architecture in context.evaluate_strings("arches | reject('in', back_ends) | list").unwrap_or_default() {
            let name = context.get_name();
            lines.push(format!(
                "On {architecture}, using CallingConv::{name} is an error until you extend the back end:"
            ));
            let functions = list_convention_functions(&plan.engine.tree.checkout, &architecture);
            lines.extend(
                functions.iter().map(|function| format!("  {}:{}  {}", function.file, function.line, function.text)),
            );
            lines.push(format!(
                "Then add Triple::{architecture} to its call of checkCallingConvUses in MachineFunction.cpp."
            ));
        }
    }
    lines
}
