//! Snapshots of each rule's output, in `tests/snapshots/RULE.txt`. Each distinct text appears
//! once, with the fixtures that produce it and the preceding line as context.

use crate::support::*;
use llvm_attr::plan::{Change, Edit, Operation};
use std::collections::{BTreeMap, BTreeSet};

/// The specs that only some tree fixtures support.
const FIXTURE_SPECIFIC_SPECS: [(&str, &[&str]); 3] = [
    ("classic", &["oldest"]),
    ("properties", &["arguments"]),
    (
        "modern",
        &[
            "subjects",
            "late-enum",
            "more-kinds",
            "own-code",
            "more-code",
            "vocabulary",
            "as-by-hand",
            "with-pass",
            "options",
            "types",
        ],
    ),
];

/// Covers the rules that no spec in `fixtures/specs` triggers.
const COVERAGE_SPEC: &str = "[[attribute]]\nspelling = 'kept'\ndoc = 'Is kept.'\n\
                    ir = { kind = 'metadata', outlining = 'inherit' }\n\
                    [[attribute]]\nspelling = 'whole'\ndoc = 'Is whole.'\n\
                    ir = { kind = 'existing', name = 'noinline' }\n\
                    [[attribute]]\nspelling = 'rare'\ndoc = 'Is rare.'\nsubjects = ['Function', 'Var']\n\
                    repeatable = true\nir.kind = 'annotation'\nargs = [{ name = 'Sizes', type = 'int', many = true }]\n\
                    [[attribute]]\nspelling = 'listed'\ndoc = 'Is listed.'\nir.kind = 'string'\n\
                    args = [{ name = 'Names', type = 'string', many = true }]\n\
                    [[attribute]]\nspelling = 'remote'\ndoc = 'Is remote.'\nsubjects = ['Function', 'Var']\n\
                    list_file = true\ntable = 'remotes'\ndebug_info = true\nargs = [{ name = 'Core', type = 'int' }]\n\
                    [[attribute]]\nspelling = 'on_calls'\ndoc = 'Is on calls.'\nir = { kind = 'string', on = 'call' }\n\
                    [[option]]\nflag = 'pace'\ntype = 'enum'\nvalues = ['slow', 'very-fast']\ndoc = 'Is the pace.'\n\
                    [[amend]]\nname = 'Cold'\nsubjects = ['Type']\n\
                    [[amend]]\nname = 'Naked'\nexcludes = ['Flatten']\naliases = ['bare']\n\
                    [[calling_convention]]\nspelling = 'thrifty'\nkeyword = '__thrifty'\ndoc = 'Is thrifty.'\n\
                    target.x86_64 = { result_registers = ['RDX'], callee_saved_registers = ['RBX', 'RBP', 'RCX'] }\n\
                    target.aarch64.callee_saved_registers = ['X19', 'FP', 'LR', 'X2', 'D8']\n\
                    [[address_space]]\nspelling = 'mapped'\nnumber = 78\nconverts_to_default = true\ndoc = 'Is mapped.'\n\
    [[pass]]\nname = 'last'\nstage = 'end'\nreads = ['Kept', 'Rare']\n\
    [[pass]]\nname = 'whole-program'\nstage = 'link'\nreads = []\nlink_options = ['-lz']\n\
    [[pass]]\nname = 'split'\nstage = 'machine'\nreads = []\nsource = 'fixtures/pass/main.cpp'\ncompile_options = ['-DX']\n";

const PASS_SPECS: &str = "[[pass]]\nname = 'early'\n[[pass]]\nname = 'late'\nstage = 'machine'\n";

/// The templated `CodeGenPassBuilder` of LLVM 22 and 23, which no tree fixture has.
const TEMPLATED_BACK_END: &str = "#ifndef GUARD\n#include \"llvm/IR/PassManager.h\"\n\n\
    void CodeGenPassBuilder<Derived>::addMachinePasses(PassManagerWrapper &PMW) const {\n  \
    first(PMW);\n\n  derived().addPreEmitPass(PMW);\n}\n#endif\n";

fn build_bit_set_overflow_spec() -> String {
    let format_entry = |index| format!("[[attribute]]\nname = 'Filler{index}'\nclang = false\ndoc = 'x'\n");
    (0..8).map(format_entry).collect()
}

fn build_diagnostic_overflow_spec() -> String {
    let format_entry = |index| format!("[[attribute.diagnostic]]\nname = 'err_filler_{index}'\ntext = 'x'\n");
    let header = "[[attribute]]\nspelling = 'filler'\ndoc = 'x'\n".to_owned();
    header + &(0..100).map(format_entry).collect::<String>()
}

fn render_edit(edit: &Edit, change: &Change) -> String {
    let Some(text) = &edit.text else {
        return "(deleted)".into();
    };
    let after = String::from_utf8_lossy(change.get_bytes_after().unwrap());
    let preceding_text = after.find(text).map(|offset| after[..offset].trim_end());
    let previous_line = preceding_text.and_then(|prefix| prefix.lines().last());
    let context = previous_line.map(|line| format!(" {line}\n")).unwrap_or_default();
    context + textwrap::indent(text, "+").trim_end()
}

#[test]
fn each_rule_output_matches_its_snapshot() {
    let mut texts_by_rule = BTreeMap::<String, Vec<(String, Vec<&str>)>>::new();
    for fixture in TREE_FIXTURES {
        let extra_specs = FIXTURE_SPECIFIC_SPECS.iter().filter(|(name, _)| *name == fixture);
        let names = BASIC_SPECS.iter().chain(extra_specs.flat_map(|(_, names)| *names));
        let specs = names.map(|name| std::fs::read_to_string(get_spec_path(name)).unwrap());
        let tree = Tree::new(fixture);
        if fixture == "properties" {
            tree.write_file("llvm/include/llvm/Passes/CodeGenPassBuilder.h", TEMPLATED_BACK_END);
        }
        let coverage_spec = match fixture {
            "modern" => {
                Some(COVERAGE_SPEC.to_owned() + &build_bit_set_overflow_spec() + &build_diagnostic_overflow_spec())
            }
            "hand-listed" => Some("[[attribute]]\nspelling = 'remote'\ndoc = 'Is remote.'\nlist_file = true".into()),
            "properties" | "markdown" => Some(PASS_SPECS.into()),
            _ => None,
        };
        for spec in specs.chain(coverage_spec) {
            let plan = tree.build_plan(&spec, Operation::Apply).unwrap();
            for change in plan.changes.values() {
                let is_filler =
                    |edit: &&Edit| edit.context.evaluate_string("name").is_ok_and(|name| name.starts_with("Filler"));
                for edit in change.edits.iter().filter(|edit| !is_filler(edit)) {
                    let (texts, text) =
                        (texts_by_rule.entry(edit.rule.clone()).or_default(), render_edit(edit, change));
                    match texts.iter_mut().find(|(existing_text, _)| *existing_text == text) {
                        Some((_, fixtures)) => fixtures.push(fixture),
                        None => texts.push((text, vec![fixture])),
                    }
                }
            }
        }
    }
    for (rule, texts) in &texts_by_rule {
        let format_section = |(text, fixtures): &(String, Vec<&str>)| format!("@@ {}\n{text}\n", fixtures.join(", "));
        let sections: Vec<_> = texts.iter().map(format_section).collect();
        assert_snapshot(&sections.join("\n"), &format!("tests/snapshots/{rule}.txt"));
    }
    let sites = RULES.sites.iter().filter(|site| site.when.as_deref() != Some("false")).map(|site| site.get_id());
    let rules: BTreeSet<&str> = sites.chain(RULES.new_files.iter().map(|file| &*file.id)).collect();
    assert_eq!(BTreeSet::from_iter(texts_by_rule.keys().map(String::as_str)), rules);
}
