//! Distinguishes generated attributes from hand-written ones without a ledger or git history.

use crate::facts::RuleId;
use crate::import::Reader;
use crate::import::idioms::IDIOMS;
use crate::import::record::Definition;
use crate::model::BitcodeNumber;
use crate::rules::{EntryKind, NewFile};
use crate::template::RuleContext;
use std::collections::HashMap;

/// The entries and tests that a tree has for one attribute at the locations llvm-attr writes to.
pub struct GenerationEvidence<'a> {
    reader: &'a Reader<'a>,
    name: &'a str,
    /// The text of each test file at a generated test's path, by rule id.
    tests: HashMap<&'a str, String>,
}

fn has_generated_line(text: &str) -> bool {
    IDIOMS.ours.lines.iter().any(|line| text.contains(line))
}

impl<'a> GenerationEvidence<'a> {
    pub fn new(name: &'a str, context: &RuleContext, reader: &'a Reader<'a>) -> Self {
        let rules = reader.engine.rules.new_files.iter().filter(|rule| rule.entry_kind == EntryKind::Attribute);
        let read_test_text = |rule: &NewFile| {
            let read_file =
                |path: &String| reader.engine.tree.get_file(&format!("{}/{path}", rule.folder), None).ok()?;
            let file = context.evaluate_strings(&rule.owns).ok()?.iter().find_map(read_file)?;
            Some(file.source.extract_text(&file.source.get_full_span()))
        };
        let tests = rules.filter_map(|rule| Some((&*rule.id, read_test_text(rule)?))).collect();
        Self { reader, name, tests }
    }

    pub fn has_rule_output(&self, rule: impl AsRef<str>) -> bool {
        self.tests.contains_key(rule.as_ref()) || self.reader.find_entry(rule, self.name).is_some()
    }

    pub fn is_generated(&self) -> bool {
        let handler = self.reader.find_entry(RuleId::SemaHandler, self.name);
        IDIOMS.ours.sites.iter().any(|site| self.has_rule_output(site))
            || self.tests.values().any(|text| has_generated_line(text))
            || handler.is_some_and(|location| has_generated_line(&location.get_text()))
    }

    /// Whether llvm-attr generated the attribute but not `ir_record`. With `existing`, a generated
    /// Clang record may have the same name as an upstream IR record.
    pub fn reuses_existing_keyword(&self, ir_record: &Definition) -> bool {
        let number = BitcodeNumber::find_in_tree(self.name, self.reader.engine.get_facts());
        let is_keyword_generated = number == Some(BitcodeNumber::compute_private_value(&ir_record.get_keyword()))
            || self.tests.get(RuleId::BitcodeTest.as_ref()).is_some_and(|text| has_generated_line(text))
            || self.has_rule_output(RuleId::MachineOutliner)
            || self.reader.get_entry_code(&[RuleId::CodegenKeep], self.name).contains("addToDirectCalls")
            || self.reader.get_entry_code(&[RuleId::MarkList], self.name).contains("llvm::Attribute::");
        self.is_generated() && !is_keyword_generated
    }
}
