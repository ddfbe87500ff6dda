//! Seeded property tests. FUZZ_FACTOR multiplies the case count and FUZZ_SEED sets the seed.

use crate::lifecycle::{SPEC_VARIANTS, build_variant_spec};
use crate::support::*;
use llvm_attr::git::{Git, GitHistory};
use llvm_attr::plan::Operation;
use llvm_attr::text::{Editor, Language, Source};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::BTreeMap;
use std::sync::LazyLock;

pub fn build_proptest_config(case_count: u32) -> ProptestConfig {
    ProptestConfig {
        cases: case_count * get_fuzz_setting("FUZZ_FACTOR"),
        rng_seed: RngSeed::Fixed(get_fuzz_setting("FUZZ_SEED").into()),
        max_global_rejects: u32::MAX,
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Returns each file's identifiers sorted, to compare entries regardless of their position.
fn read_sorted_identifiers(tree: &Tree) -> FileContents {
    let sort_identifiers = |text: &str| {
        let mut identifiers: Vec<&str> = text
            .split(|character: char| !character.is_alphanumeric() && character != '_')
            .filter(|identifier| !identifier.is_empty())
            .collect();
        identifiers.sort_unstable();
        identifiers.join("\n")
    };
    tree.read_files().into_iter().map(|(path, text)| (path, sort_identifiers(&text))).collect()
}

fn build_text_strategy(fragments: &'static [&'static str], count_limit: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(fragments), 0..count_limit).prop_map(|fragments| fragments.concat())
}

pub const CODE_FRAGMENTS: &[&str] = &[
    "{",
    "}",
    "(",
    ")",
    ";",
    ":",
    ",",
    "\"",
    "'",
    "\\",
    "//",
    "/*",
    "*/",
    "[{",
    "}]",
    "R\"x(",
    "\n",
    "\r\n",
    "\r",
    " ",
    "é",
    "\n#if 0\n",
    "\n#if A\n",
    "\n#else\n",
    "\n#endif\n",
    "case Attribute::A:",
    "default:",
    "if (a)",
    "else ",
    "break;",
    "def A :",
    "\n---\n",
    "\n# ",
    "```",
    "||",
    "\x0b",
];

const PROSE_FRAGMENTS: &[&str] = &[
    "word",
    " ",
    "\n",
    "\n\n",
    "`",
    "``",
    "```",
    "*",
    "**",
    "_",
    "\\",
    "\"",
    "}]",
    "[{",
    "}];",
    "{{",
    "${ x }",
    "{% if %}",
    "- ",
    "1. ",
    "> ",
    "# ",
    "    ",
    "\t",
    "::",
    ".. ",
    "[a](b)",
    "<b>",
    "&amp;",
    "&#1;",
    "|",
    "é",
    "\u{a0}",
    "\u{2028}",
    "//",
    "*/",
    "---",
    "===",
    ". ",
    "def X :",
    "<<<<<<< ",
    "Added the `cold` attribute.",
];

proptest! {
    #![proptest_config(build_proptest_config(24))]

    #[test]
    fn any_operation_sequence_yields_the_entries_of_the_final_specs(
        fixture_index in 0..TREE_FIXTURES.len(),
        steps in prop::collection::vec((0..3usize, prop::option::weighted(0.75, 0..SPEC_VARIANTS.len())), 1..8),
    ) {
        let (tree, fresh_tree) = (Tree::new(TREE_FIXTURES[fixture_index]), Tree::new(TREE_FIXTURES[fixture_index]));
        let original = tree.read_files();
        let mut applied_specs = BTreeMap::new();
        for (spec_index, variant_index) in steps {
            if let Some(variant_index) = variant_index {
                let spec = build_variant_spec(["alpha", "mid", "zeta"][spec_index], 60 + spec_index, if fixture_index < 2 { variant_index % 6 } else { variant_index });
                tree.execute_plan(&spec, Operation::Update { force: false }).unwrap();
                applied_specs.insert(spec_index, spec);
            } else if let Some(spec) = applied_specs.remove(&spec_index) {
                tree.execute_plan(&spec, Operation::Remove { force: false }).unwrap();
            }
        }
        for spec in applied_specs.values() {
            fresh_tree.execute_plan(spec, Operation::Apply).unwrap();
        }
        assert_files_equal(&read_sorted_identifiers(&tree), &read_sorted_identifiers(&fresh_tree));
        for spec in applied_specs.values() {
            tree.execute_plan(spec, Operation::Remove { force: false }).unwrap();
        }
        assert_restored(&tree.read_files(), &original);
    }

    #[test]
    fn any_doc_text_is_rejected_or_round_trips(
        fixture in prop::sample::select(&["modern", "markdown"][..]),
        doc in build_text_strategy(PROSE_FRAGMENTS, 14),
        rst in prop::option::weighted(0.2, build_text_strategy(PROSE_FRAGMENTS, 8)),
        line in build_text_strategy(PROSE_FRAGMENTS, 4),
    ) {
        let tree = Tree::new(fixture);
        let original = tree.read_files();
        let quote_string = |text: &str| serde_json::to_string(text).unwrap();
        let rst = rst.map_or(String::new(), |rst| format!("doc_rst = {}\n", quote_string(&rst)));
        let spec = format!(
            "[[attribute]]\nspelling = 'one'\ndoc = {doc}\n{rst}heading = {}\n\
             [[attribute]]\nspelling = 'two'\ndoc = 'x'\nargs = [{{ name = 'Text', type = 'string', default = {} }}]\n\
             [[attribute]]\nname = 'Three'\ndoc = {doc}\n",
            quote_string(&line.replace('\n', "")), quote_string(&line), doc = quote_string(&doc),
        );
        match tree.execute_plan(&spec, Operation::Apply) {
            Ok(_) => {
                prop_assert_eq!(tree.execute_plan(&spec, Operation::Update { force: false }).unwrap(), 0);
                tree.execute_plan(&spec, Operation::Remove { force: false }).unwrap();
                assert_files_equal(&tree.read_files(), &original);
            }
            Err(error) => prop_assert!(!error.to_string().contains("a rule failed"), "{error}"),
        }
    }
}

proptest! {
    #![proptest_config(build_proptest_config(200))]

    #[test]
    fn no_source_makes_the_scanner_panic(
        fixture_index in 0..TREE_FIXTURES.len(),
        rule in any::<prop::sample::Index>(),
        mutations in prop::collection::vec((any::<prop::sample::Index>(), 0..20usize, build_text_strategy(CODE_FRAGMENTS, 4)), 1..5),
    ) {
        static FIXTURE_FILES: LazyLock<Vec<FileContents>> = LazyLock::new(|| TREE_FIXTURES.iter().map(|fixture| Tree::new(fixture).read_files()).collect());
        let rule = *rule.get(&RULES.iter_lists().collect::<Vec<_>>());
        let is_target = |path: &str| rule.target.paths.iter().any(|target| path.ends_with(&target[5..]) || target.ends_with(path));
        let Some((path, text)) = FIXTURE_FILES[fixture_index].iter().find(|(path, _)| is_target(path)) else { return Ok(()) };
        let mut bytes = text.clone().into_bytes();
        for (offset, length, new) in mutations {
            let offset = offset.index(bytes.len() + 1);
            bytes.splice(offset..bytes.len().min(offset + length), new.bytes());
        }
        let mut source = Source::new(bytes.clone(), rule.target.language.unwrap_or(Language::from_path(path)));
        prop_assert_eq!(source.get_file_bytes(), &bytes[..]);
        let Some(site) = RULES.find_site(&rule.id) else {
            let _ = source.parse_list(rule.get_list_pattern());
            return Ok(());
        };
        if let Some(section) = &site.section {
            source.add_section(section);
            source.remove_unused_section(section);
        }
        let mut editor = Editor { source: &mut source, layout: site.get_layout() };
        if let Ok(list) = editor.source.parse_list(rule.get_list_pattern()) {
            let first_key = list.entries.first().map_or("", |entry| &entry.key);
            let _ = editor.insert_entries(&list, &[("A", "a"), (first_key, "b"), ("Z", "z")]);
        }
        if let Ok(list) = editor.source.parse_list(rule.get_list_pattern()) {
            list.entries.iter().rev().filter(|entry| !entry.is_shared).for_each(|entry| editor.set_entry(entry, None));
        }
        if let Ok(list) = editor.source.parse_list(rule.get_list_pattern()) {
            editor.remove_redundant_parentheses(&list);
        }
    }
}

proptest! {
    #![proptest_config(build_proptest_config(10))]

    #[test]
    fn no_operation_sequence_loses_a_hand_written_line(
        steps in prop::collection::vec((0..10usize, 0..SPEC_VARIANTS.len(), any::<[prop::sample::Index; 2]>()), 4..14),
    ) {
        let tree = Tree::new_repository();
        let (mut specs, mut user_lines) = (BTreeMap::<_, String>::new(), Vec::new());
        for (step_index, (action, variant_index, [entry_selector, line_selector])) in steps.into_iter().enumerate() {
            let spec_index = variant_index % 2;
            let spec = build_variant_spec(["alpha", "zeta"][spec_index], 60 + spec_index, variant_index);
            let try_run_tool = |arguments: &[&str], spec: &str| {
                let output = tree.run_with_spec(arguments, spec);
                assert!(matches!(output.exit_code, Some(0 | 1)), "{}", output.stderr);
                output.exit_code == Some(0)
            };
            match (action, specs.get(&spec_index).cloned()) {
                (0, Some(_)) => tree.commit_all("Mine"),
                (1, Some(_)) => drop(tree.run_git(&["commit", "--all", "--amend", "--allow-empty", "--no-edit"])),
                (2, Some(applied_spec)) if try_run_tool(&["remove", "--no-commit"], &applied_spec) => drop(specs.remove(&spec_index)),
                (3..=6, Some(applied_spec)) => {
                    // The applied spec must still be accepted after any user edits so far.
                    prop_assert!(try_run_tool(&["apply", "--no-commit"], &applied_spec));
                    let unchanged_entries = tree.build_plan_with_history(&applied_spec, Operation::Apply, &GitHistory::new(Git::new(&tree.root))).unwrap().unchanged_entries;
                    let candidates = unchanged_entries.iter().filter(|entry| entry.lines.clone().count() > 1 || entry.rule.ends_with("_test"));
                    let candidates: Vec<_> = candidates.collect();
                    let entry = entry_selector.get(&candidates);
                    let text = tree.read_file(&entry.path);
                    let mut lines: Vec<&str> = text.lines().collect();
                    let user_line = format!("    // Line {step_index} is mine.");
                    lines.insert(entry.lines.start() + line_selector.index((entry.lines.end() - entry.lines.start()).max(1)), &user_line);
                    tree.write_file(&entry.path, lines.join("\n") + "\n");
                    user_lines.push((entry.path.clone(), user_line));
                }
                (7, _) if try_run_tool(&["apply", "--update", "--branch=main"], &spec) => drop(specs.insert(spec_index, spec)),
                _ if try_run_tool(&["apply", "--update", "--no-commit"], &spec) => drop(specs.insert(spec_index, spec)),
                _ => {}
            }
            for (path, line) in &user_lines {
                prop_assert_eq!(tree.read_file(path).matches(line.trim()).count(), 1, "{}", path);
            }
        }
    }
}
