//! Tests of the `import` command line, and of invariants for every imported attribute.

mod hand_written;
mod real_trees;
mod round_trip;

use crate::support::*;
use llvm_attr::plan::Operation;
use serde_json::Value;

/// The specs and unimported items in the output of `import --json`.
pub struct ImportResult {
    pub spec: String,
    /// Each item formatted as `file:line: reason`.
    pub unimported: Vec<String>,
}

impl Tree {
    #[track_caller]
    pub fn run_import(&self, arguments: &[&str]) -> ImportResult {
        let report: Value =
            serde_json::from_str(&self.run_tool(&[&["import", "--json"], arguments].concat()).assert_success().stdout)
                .unwrap();
        let entries = ["options", "attributes", "passes"].into_iter().flat_map(|key| report[key].as_array().unwrap());
        let unimported = entries.clone().flat_map(|entry| entry["left"].as_array().unwrap());
        let format_item = |item: &Value| {
            format!("{}:{}: {}", item["file"].as_str().unwrap(), item["line"], item["why"].as_str().unwrap())
        };
        ImportResult {
            spec: entries.filter_map(|entry| entry["spec"].as_str()).collect(),
            unimported: unimported.map(format_item).collect(),
        }
    }
}

#[test]
fn exactly_one_selector_is_required() {
    let tree = Tree::new_modern();
    tree.run_tool(&["import"]).assert_status(2);
    tree.run_tool(&["import", "--all", "cold"]).assert_status(2);
    tree.run_tool(&["import", "colld"]).assert_status(1).assert_stderr_contains("did you mean");
    for revision in ["main", "--all"] {
        tree.run_tool(&["import", &format!("--since={revision}")])
            .assert_status(1)
            .assert_stderr_contains("is not a commit of this repository");
    }
}

#[test]
fn any_name_of_an_attribute_imports_it() {
    let tree = Tree::new_modern();
    tree.apply_spec(&build_mark_spec("name = 'Marked'\nir.name = 'in_ir'"));
    let spec = tree.run_tool(&["import", "Marked"]).assert_success().stdout;
    assert_eq!(spec, "[[attribute]]\nname = \"Marked\"\nspelling = \"mark\"\ndoc = \"Marks.\"\nir.name = \"in_ir\"\n");
    for name in ["mark", " __mark__", "in_ir", "marked"] {
        assert_eq!(tree.run_tool(&["import", name]).assert_success().stdout, spec);
    }
}

#[test]
fn a_file_is_written_once_and_never_overwritten() {
    let tree = Tree::new_modern();
    let run_import = |tree: &Tree| tree.run_tool(&["import", "naked", "-o", "spec.toml"]);
    assert_eq!(run_import(&tree).assert_success().assert_stderr_contains("to spec.toml").stdout, "");
    tree.assert_file_contains("spec.toml", "spelling = \"naked\"");
    tree.assert_rejected_unchanged(run_import).assert_stderr_contains("spec.toml exists");
}

#[test]
fn unsupported_attribute_is_reported_with_the_reason() {
    let tree = Tree::new_modern();
    tree.assert_rejected_unchanged(|tree| tree.run_tool(&["import", "bounded", "-o", "spec.toml"]))
        .assert_stderr_contains("only parses and ignores it");
    let output = tree
        .run_tool(&["import", "--all"])
        .assert_success()
        .assert_stderr_contains("Bounded: cannot be expressed in a spec");
    output.assert_stdout_contains(
        "# NoJumpTables: cannot be expressed in a spec:\n#   llvm/include/llvm/IR/Attributes.td:",
    );
    let report: Value =
        serde_json::from_str(&tree.run_tool(&["import", "bounded", "--json"]).assert_status(1).stdout).unwrap();
    let entry = &report["attributes"][0];
    assert!(entry["name"] == "Bounded" && entry["spec"].is_null() && entry["left"][0]["file"] == ATTR_TD, "{entry}");
}

#[test]
fn import_since_head_has_nothing_to_do() {
    let tree = Tree::new_repository();
    assert_eq!(
        tree.run_tool(&["import", "--since", "HEAD"]).assert_success().assert_stderr_contains("Nothing to do").stdout,
        ""
    );
}

#[test]
fn since_commit_without_clang_is_rejected() {
    let tree = Tree::new_repository();
    tree.run_git(&["rm", "-r", "--cached", "clang"]);
    tree.run_git(&["commit", "-m", "Without"]);
    tree.run_tool(&["import", "--since", "HEAD"]).assert_status(1).assert_stderr_contains("has no Clang");
}

#[test]
fn no_imported_spec_changes_its_source_tree() {
    for fixture in TREE_FIXTURES {
        let tree = Tree::new(fixture);
        let (before, combined_spec) = (tree.read_files(), tree.run_import(&["--all"]).spec);
        let specs = Vec::from_iter(combined_spec.split("[[attribute]]").skip(1));
        assert!(specs.len() > 5, "{combined_spec}");
        for spec in specs {
            for operation in [Operation::Apply, Operation::Update { force: true }, Operation::Remove { force: true }] {
                assert!(!matches!(tree.execute_plan(&format!("[[attribute]]{spec}"), operation), Ok(1..)), "{spec}");
            }
        }
        assert_files_equal(&tree.read_files(), &before);
    }
}
