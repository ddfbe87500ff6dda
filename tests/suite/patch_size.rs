//! Holds the line counts in docs/figures.md: the C++ and TableGen that a spec adds, without docs and tests.

use crate::support::*;
use llvm_attr::plan::Operation;
use std::collections::BTreeMap;

const INTEGER_KEYS: &str = "args = [{ name = 'Size', type = 'unsigned' }]";

/// The number of added lines in each source file.
fn count_added_lines(tree: &Tree, spec: &str) -> BTreeMap<String, usize> {
    let count_lines = |bytes: Option<&[u8]>| bytes.unwrap_or_default().iter().filter(|&&byte| byte == b'\n').count();
    let is_source = |path: &str| {
        [".cpp", ".h", ".td", ".def"].iter().any(|suffix| path.ends_with(suffix))
            && !path.contains("/test/")
            && path != DOCS_TD
    };
    let changes =
        tree.build_plan(spec, Operation::Apply).unwrap().changes.into_iter().filter(|(path, _)| is_source(path));
    changes
        .map(|(path, change)| (path, count_lines(change.get_bytes_after()) - count_lines(change.get_bytes_before())))
        .collect()
}

fn format_attribute(spelling: &str, keys: &str) -> String {
    format!("[[attribute]]\nspelling = '{spelling}'\ndoc = 'Marks it.'\n{keys}\n")
}

fn count_total(spec: &str) -> usize {
    count_added_lines(&Tree::new_modern(), spec).values().sum()
}

#[test]
fn each_further_attribute_adds_few_lines() {
    for (keys, limit) in [("", 40), (INTEGER_KEYS, 70), ("ir.preserve = false", 22)] {
        let first_spec = format_attribute("first_mark", keys);
        let added_count =
            count_total(&(first_spec.clone() + &format_attribute("second_mark", keys))) - count_total(&first_spec);
        assert!(added_count <= limit, "{added_count} lines for `{keys}`");
    }
}

#[test]
fn unpreserved_attribute_has_only_its_record_its_lowering_and_its_bitcode() {
    let counts = count_added_lines(&Tree::new_modern(), &format_attribute("mark", "ir.preserve = false"));
    let file_names = Vec::from_iter(counts.keys().map(|path| path.rsplit('/').next().unwrap()));
    let expected = "Attr.td CGCall.cpp CodeGenModule.cpp LLVMBitCodes.h Attributes.td BitcodeReader.cpp BitcodeWriter.cpp CodeExtractor.cpp";
    assert_eq!(file_names.join(" "), expected);
}

#[test]
fn only_the_helpers_that_the_specs_use_are_generated() {
    let (tree, spec) = (Tree::new_modern(), format_attribute("mark", "") + "[[pass]]\nname = 'small'\n");
    assert!(count_total(&spec) <= 650, "{}", count_total(&spec));
    tree.apply_spec(&spec);
    let text = tree.read_file(MARKS_HEADER) + &tree.read_file("llvm/include/llvm/Transforms/Utils/MarkAccessors.h");
    for helper in ["MarkQuery", "keepUninlined", "markVariables", "MarkValues", "readStringMark", "readMetadataMark"] {
        assert!(!text.contains(helper), "{helper}");
    }
}
