//! Tests on every tree in the LLVM_ATTR_TREES directory. The trees are not modified: each
//! test uses a copy of the relevant files. The assertions are independent of the rules.

use crate::support::*;
use llvm_attr::tree::Checkout;
use serde_json::Value;
use std::{fs, path::Path};

const APPLY_ARGS: [&str; 2] = ["apply", "--no-commit"];

const ATTR_H: &str = "clang/include/clang/AST/Attr.h";

/// Files in which a generated entry extends a list or condition that LLVM formats differently.
const NONSTANDARD_FORMAT_FILES: [&str; 1] = ["BitcodeReader.cpp"];

pub struct RealTree {
    pub tree: Tree,
    checkout: Checkout,
    /// Mutually compatible specs that this tree's release supports.
    specs: Vec<&'static str>,
}

fn iter_real_trees() -> impl Iterator<Item = RealTree> {
    let directory = std::env::var("LLVM_ATTR_TREES").expect("LLVM_ATTR_TREES must be a directory of trees");
    let mut roots: Vec<_> =
        fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    roots.sort();
    assert!(!roots.is_empty());
    let cases = roots.into_iter().flat_map(|root| {
        let groups = list_spec_groups(&Checkout::discover(Some(&root)).unwrap());
        groups.into_iter().map(move |specs| (root.clone(), specs))
    });
    cases.map(|(root, specs)| {
        println!("{} {specs:?}", root.display());
        RealTree { specs, ..RealTree::copy_from(&root) }
    })
}

impl RealTree {
    pub fn copy_from(root: &Path) -> Self {
        let (checkout, tree) = (Checkout::discover(Some(root)).unwrap(), Tree::empty());
        let included_paths = ["clang/include/clang/Basic", "llvm/include/llvm/IR"].into_iter().flat_map(|directory| {
            let names = list_relative_paths(&checkout.get_directory(directory)).into_iter();
            names.filter(|name| name.ends_with(".td")).map(move |name| format!("{directory}/{name}"))
        });
        for path in RULES.iter_lists().flat_map(|rule| rule.target.paths.clone()).chain(included_paths) {
            if let Ok(content) = fs::read(checkout.get_directory(&path)) {
                tree.write_file(&checkout.to_tree_path(&path), content);
            }
        }
        for new_file in RULES.new_files.iter().filter(|new_file| checkout.get_directory(&new_file.folder).is_dir()) {
            fs::create_dir_all(tree.root.join(checkout.to_tree_path(&new_file.folder))).unwrap();
        }
        Self { tree, checkout, specs: Vec::new() }
    }

    fn read_file(&self, path: &str) -> String {
        self.tree.read_file(&self.checkout.to_tree_path(path))
    }

    pub fn dump_records(&self, path: &str) -> Value {
        let include_directory = self.checkout.to_tree_path(&path[..path.find("/include/").unwrap() + "/include".len()]);
        let mut command = self.tree.build_command("llvm-tblgen-19");
        serde_json::from_str(
            &CommandOutput::from_command(command.args([
                "--dump-json",
                "-I",
                &include_directory,
                &self.checkout.to_tree_path(path),
            ]))
            .assert_success()
            .stdout,
        )
        .unwrap()
    }
}

fn list_spec_groups(checkout: &Checkout) -> Vec<Vec<&'static str>> {
    let has_text = |path: &str, text: &str| fs::read_to_string(checkout.get_directory(path)).unwrap().contains(text);
    let mut default_group = [&BASIC_SPECS[..], &["oldest", "machine-pass"]].concat();
    if has_text(ATTR_TD, "class MutualExclusions") {
        default_group.extend(["with-pass", "options"]);
    }
    if has_text(ATTR_H, "AttributeCommonInfo") {
        default_group.extend(["own-code", "more-code", "as-by-hand"]);
    }
    if has_text("llvm/include/llvm/IR/Attributes.h", "addRawIntAttr") {
        default_group.extend(["arguments", "subjects", "more-kinds", "types"]);
    }
    if has_text(ATTR_TD, "def BTFDeclTag") {
        default_group.push("table");
    }
    // vocabulary.toml shares a spelling with subjects.toml, and requires LLVM 16 or later.
    let vocabulary_group =
        has_text(ATTR_TD, "def NoUwtable").then(|| [&BASIC_SPECS[..], &["vocabulary", "with-pass"]].concat());
    [default_group].into_iter().chain(vocabulary_group).collect()
}

#[test]
#[cfg_attr(not(real_trees), ignore = "set LLVM_ATTR_TREES")]
fn each_spec_applies_alone_with_no_warning() {
    for real_tree in iter_real_trees() {
        real_tree.tree.run_tool(&["anchors"]).assert_success();
        for spec in &real_tree.specs {
            let output = real_tree
                .tree
                .run_with_fixtures(&["apply", "--dry-run"], &[spec])
                .assert_success()
                .assert_stdout_contains("+++ b/");
            assert!(!output.stderr.contains("warning"), "{}", output.stderr);
        }
    }
}

#[test]
#[cfg_attr(not(real_trees), ignore = "set LLVM_ATTR_TREES")]
fn tablegen_parses_the_records_and_every_list_has_the_new_kind() {
    for real_tree in iter_real_trees() {
        let before = real_tree.tree.read_files();
        real_tree.tree.run_with_fixtures(&APPLY_ARGS, &real_tree.specs).assert_success();
        let clang_records = real_tree.dump_records(ATTR_TD);
        let resolve_record = |reference: &Value| &clang_records[reference["def"].as_str().unwrap()];
        assert_eq!(resolve_record(&clang_records["RemoteEntry"]["Spellings"][0])["Name"], "remote_entry");
        assert_eq!(resolve_record(&clang_records["YourAttribute"]["Documentation"][0])["Heading"], "Your Heading");
        assert!(
            resolve_record(&clang_records["Hot"]["Documentation"][0])["Content"]
                .as_str()
                .unwrap()
                .contains("runs often")
        );
        assert_eq!(real_tree.dump_records(KINDS_TD)["RemoteEntry"]["AttrString"], "remote_entry");

        // Every list with `nonlazybind`, a plain function attribute, must have the new attribute.
        for (upstream_text, generated_text) in [
            ("case Attribute::NonLazyBind:", "case Attribute::RemoteEntry:"),
            ("return Attribute::NonLazyBind;", "return Attribute::RemoteEntry;"),
            ("ATTR_KIND_NON_LAZY_BIND", "ATTR_KIND_REMOTE_ENTRY"),
            ("kw_nonlazybind", "kw_remote_entry"),
            ("(nonlazybind)", "(remote_entry)"),
            ("\"nonlazybind\"", "\"remote_entry\""),
        ] {
            for (path, text) in before.iter().filter(|(_, text)| text.contains(upstream_text)) {
                let has_default_mask = text.contains("we ran out of space") && upstream_text.starts_with("case");
                let expected = text.matches(upstream_text).count() - usize::from(has_default_mask);
                assert_eq!(
                    real_tree.tree.read_file(path).matches(generated_text).count(),
                    expected,
                    "{generated_text} in {path}"
                );
            }
        }
    }
}

#[test]
#[cfg_attr(not(real_trees), ignore = "set LLVM_ATTR_TREES")]
fn apply_update_and_remove_round_trip() {
    for (real_tree, fresh_tree) in iter_real_trees().zip(iter_real_trees()) {
        let (tree, original) = (&real_tree.tree, real_tree.tree.read_files());
        // Only git can undo an amendment.
        let read_attribute_specs =
            |name: &&str| fs::read_to_string(get_spec_path(name)).unwrap().split("[[amend]]").next().map(String::from);
        let specs: String = real_tree.specs.iter().flat_map(read_attribute_specs).collect();
        let count_audit_errors = || tree.run_tool(&["audit"]).stdout.matches(": error: ").count();
        let initial_error_count = count_audit_errors();
        tree.apply_spec(&specs);
        tree.run_with_spec(&["apply", "--no-commit", "--update"], &specs)
            .assert_success()
            .assert_stderr_contains("Nothing to do");
        assert_eq!(count_audit_errors(), initial_error_count);
        let output = tree.run_with_spec(&["remove", "--no-commit"], &specs).assert_success();
        // Other targets have a string attribute "interrupt" too.
        let has_no_unexpected_warning = !output.stderr.contains("warning") || specs.contains("\"interrupt\"");
        assert!(has_no_unexpected_warning, "{}", output.stderr);
        assert_restored(&tree.read_files(), &original);

        tree.apply_spec(&build_mark_spec("handler = 'explicit'"));
        tree.run_with_spec(&["apply", "--no-commit", "--update"], build_mark_spec("ir.kind = 'string'"))
            .assert_success();
        fresh_tree.tree.apply_spec(&build_mark_spec("ir.kind = 'string'"));
        assert_restored(&tree.read_files(), &fresh_tree.tree.read_files());
    }
}

#[test]
#[cfg_attr(not(real_trees), ignore = "set LLVM_ATTR_TREES")]
fn apply_adds_no_whitespace_errors_and_preserves_anchors() {
    for real_tree in iter_real_trees() {
        let specs = real_tree.specs;
        let tree = real_tree.tree.into_repository(&[]);
        tree.run_with_fixtures(&APPLY_ARGS, &specs).assert_success();
        tree.run_git(&["add", "--all"]);
        tree.run_git(&["diff", "--cached", "--check"]);
        tree.run_tool(&["anchors"]).assert_success();
    }
}

#[test]
#[cfg_attr(not(real_trees), ignore = "set LLVM_ATTR_TREES")]
fn clang_format_does_not_change_generated_lines() {
    let mut checked_count = 0;
    for real_tree in iter_real_trees() {
        let before = real_tree.tree.read_files();
        real_tree.tree.run_with_fixtures(&APPLY_ARGS, &real_tree.specs).assert_success();
        let is_source = |path: &str| path.ends_with(".cpp") && path.contains("lib/") || path.ends_with("Pass.h");
        for (path, new_text) in real_tree.tree.read_files().iter().filter(|(path, _)| is_source(path)) {
            let old_text = before.get(path).map_or("", String::as_str);
            // The default algorithm may report upstream's lines between two large insertions as inserted.
            let diff = similar::TextDiff::configure()
                .algorithm(similar::Algorithm::Patience)
                .diff_lines(old_text, new_text.as_str());
            let insertions = diff.ops().iter().filter(|op| op.tag() == similar::DiffTag::Insert);
            let added_ranges: Vec<_> = insertions.map(|op| op.new_range()).collect();
            // Before LLVM 10, the pack expansion loop is indented one level less than the entry.
            let has_different_indent = path.ends_with("SemaTemplateInstantiateDecl.cpp")
                && !real_tree.read_file(ATTR_H).contains("AttributeCommonInfo");
            if added_ranges.is_empty()
                || has_different_indent
                || NONSTANDARD_FORMAT_FILES.iter().any(|name| path.ends_with(name))
            {
                continue;
            }
            let line_options = added_ranges.iter().map(|lines| format!("--lines={}:{}", lines.start + 1, lines.end));
            let mut command = real_tree.tree.build_command("clang-format-19");
            let formatted = CommandOutput::from_command(command.args(["--style=LLVM", path]).args(line_options))
                .assert_success()
                .stdout;
            let lines: Vec<&str> = new_text.lines().collect();
            for range in added_ranges {
                let text = lines[range].join("\n");
                assert!(formatted.contains(text.trim()), "{path}:\n{text}");
                checked_count += 1;
            }
        }
    }
    assert!(checked_count > 0);
}

#[test]
#[cfg_attr(not(real_trees), ignore = "set LLVM_ATTR_TREES")]
fn upstreams_attributes_apply_to_each_release_that_lacks_them() {
    for real_tree in iter_real_trees().filter(|real_tree| real_tree.read_file(ATTR_H).contains("AttributeCommonInfo")) {
        for file in list_relative_paths(&get_project_path("fixtures/specs/upstream")) {
            let spelling = file.trim_end_matches(".toml");
            let output =
                (real_tree.tree).run_with_fixtures(&["apply", "--dry-run"], &[&format!("upstream/{spelling}")]);
            output.assert_status(real_tree.read_file(ATTR_TD).contains(&format!("<\"{spelling}\"")).into());
        }
    }
}
