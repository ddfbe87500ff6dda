//! Finds the user's edits to generated code: generates the imported specs again, and compares.

use crate::document::Document;
use crate::facts::RuleId::{self, MachinePassCmakeFiles, PassCmakeFiles, PassSource, PassTest};
use crate::import::passes::ImportedPass;
use crate::import::{ItemKind, Reader, Report, UnimportedItem};
use crate::model::{Model, Purpose};
use crate::plan::{self, EntryDifference};
use crate::spec::Specs;
use crate::text::{Hunk, Language, diff_lines};
use crate::uses::SourceLine;
use std::collections::BTreeMap;

/// The output of these rules depends on the files of a pass, which are imported whole.
const PASS_FILE_RULES: [RuleId; 4] = [PassSource, PassTest, PassCmakeFiles, MachinePassCmakeFiles];

impl Reader<'_> {
    /// Returns the items by the id of the spec entry.
    pub fn find_edits_to_generated_code(
        &self,
        report: &Report,
        passes: &[ImportedPass],
    ) -> BTreeMap<String, Vec<UnimportedItem>> {
        let entries = report.iter_entries().filter(|entry| entry.is_generated);
        let texts =
            entries.filter_map(|entry| entry.spec.clone()).chain(passes.iter().map(ImportedPass::format_skeleton_spec));
        let (mut specs, mut items) = (Specs::default(), BTreeMap::<_, Vec<_>>::new());
        if specs.add_document(&Document::new("the spec", &Vec::from_iter(texts).join("\n"))).is_err() {
            return items;
        }
        let (model, _) = Model::lower_specs(&specs, self.engine.get_facts(), Purpose::Apply);
        for difference in plan::compare_with_tree(self.engine, &model) {
            if PASS_FILE_RULES.iter().all(|rule| difference.rule != rule.as_ref()) {
                items.entry(difference.owner.clone()).or_default().extend(list_differing_lines(&difference));
            }
        }
        items
    }
}

fn list_differing_lines(difference: &EntryDifference) -> Vec<UnimportedItem> {
    let EntryDifference { rule, path, language, expected_text, .. } = difference;
    let is_code = matches!(language, Language::Cpp | Language::Tablegen) && !difference.is_optional;
    let create_item = |line: usize, reason: &str, text: &str| {
        UnimportedItem::from_line(SourceLine { file: path.clone(), line, text: text.trim().into() }, reason)
            .with_kind(if is_code { ItemKind::Meaning } else { ItemKind::Code })
    };
    let Some((first_line, actual_text)) = &difference.actual else {
        return vec![create_item(1, "the spec generates an entry that this tree lacks", rule)];
    };
    let (expected_lines, mut items, mut offset) = (Vec::from_iter(expected_text.lines()), Vec::new(), *first_line);
    for Hunk { old, new } in diff_lines(expected_text, actual_text, *language) {
        let line = old.start.wrapping_add(offset);
        let added_lines = (line..).zip(&new).filter(|(_, text)| !text.trim().is_empty());
        items.extend(added_lines.map(|(line, text)| create_item(line, "manual edit to generated code", text)));
        let deleted_lines = expected_lines[old.clone()].iter().filter(|text| new.is_empty() && !text.trim().is_empty());
        items.extend(deleted_lines.map(|text| create_item(line, "deleted from generated code", text)));
        offset = (offset.wrapping_add(new.len())).wrapping_sub(old.len());
    }
    items
}
