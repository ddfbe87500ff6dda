//! Measures the fraction of a real tree's attributes that import, by comparing TableGen records.
//!
//! Each attribute is renamed, so that the target release lacks it, and is then applied there.

use crate::real_trees::RealTree;
use crate::support::*;
use llvm_attr::plan::Operation;
use rayon::prelude::*;
use regex::Regex;
use serde_json::{Value, json};
use std::{collections::BTreeSet, path::Path};

const NEW_RELEASE: &str = "llvm-22";
const SUPPORTED_VARIETIES: [&str; 8] = ["GNU", "GCC", "Clang", "ClangGCC", "CXX11", "C2x", "C23", "Declspec"];

fn resolve_references<'a>(records: &'a Value, references: &'a Value) -> impl Iterator<Item = &'a Value> {
    references.as_array().unwrap().iter().map(|reference| &records[reference["def"].as_str().unwrap()])
}

fn is_counted(records: &Value, record: &Value) -> bool {
    let varieties = Vec::from_iter(
        resolve_references(records, &record["Spellings"]).map(|spelling| spelling["Variety"].as_str().unwrap()),
    );
    !varieties.is_empty()
        && varieties.iter().all(|variety| SUPPORTED_VARIETIES.contains(variety))
        && record["Ignored"] == 0
        && !record["!superclasses"].as_array().unwrap().contains(&json!("TypeAttr"))
}

/// Returns the expanded spellings and the subjects of the record `name`, and the class, name,
/// optionality and enum values of each argument.
fn summarize_record(records: &Value, name: &str, prefix: &str, has_is_string_field: bool) -> Value {
    let (record, mut spellings) = (&records[name], BTreeSet::new());
    for spelling in resolve_references(records, &record["Spellings"]) {
        let (variety, spelling_name) =
            (spelling["Variety"].as_str().unwrap(), spelling["Name"].as_str().unwrap().replace(prefix, ""));
        let implied_scopes =
            [("Clang", "clang"), ("GCC", "gnu")].into_iter().filter(|(class, _)| variety.contains(class));
        let mut forms =
            Vec::from_iter(implied_scopes.flat_map(|(_, scope)| [("GNU", ""), ("CXX11", scope), ("C23", scope)]));
        forms.retain(|form| form.0 != "C23" || spelling["AllowInC"] != 0);
        if forms.is_empty() {
            forms.push((variety, spelling["Namespace"].as_str().unwrap_or_default()));
        }
        spellings.extend(
            forms.into_iter().map(|(class, scope)| format!("{} {scope} {spelling_name}", class.replace("C2x", "C23"))),
        );
    }
    let subjects =
        record["Subjects"]["def"].as_str().map(|list| resolve_references(records, &records[list]["Subjects"]));
    let summarize_argument = |argument: &Value| {
        let class = argument["!superclasses"].as_array().unwrap().last().unwrap().as_str().unwrap();
        json!([
            class.replace("Default", ""),
            argument["Name"].as_str().unwrap().to_lowercase(),
            argument["Optional"],
            argument["Values"],
            argument["IsString"].as_i64().filter(|_| has_is_string_field)
        ])
    };
    let subjects = BTreeSet::from_iter(subjects.into_iter().flatten().map(|subject| subject["!name"].as_str()));
    json!([spellings, subjects, Vec::from_iter(resolve_references(records, &record["Args"]).map(summarize_argument))])
}

fn rename_attribute(spec: &str, name: &str, prefix: &str) -> String {
    let replace_matches = |text: &str, original: &str, replacement: &str| {
        Regex::new(original).unwrap().replace_all(text, replacement).into_owned()
    };
    let spec = replace_matches(spec, r#"(diag::[a-z]+_|name = "(?:err|warn|note)_)"#, &format!("${{1}}{prefix}"));
    let mut table: toml::Table =
        replace_matches(&spec, &format!(r"(Attribute::)({name}\b)"), "${1}Moved$2").parse().unwrap();
    let entry = table["attribute"][0].as_table_mut().unwrap();
    let spelling = entry["spelling"].clone();
    for (key, value) in entry.iter_mut() {
        let is_existing = value.get("kind").and_then(toml::Value::as_str) == Some("existing");
        let identifiers = match (&**key, value) {
            ("aliases" | "forms", toml::Value::Array(identifiers)) => identifiers.iter_mut().collect(),
            ("spelling", identifier) => vec![identifier],
            ("ir", toml::Value::Table(ir)) if is_existing => {
                ir.entry("name").or_insert(spelling.clone());
                Vec::new()
            }
            ("ir", toml::Value::Table(ir)) => {
                ir.remove("code");
                ir.get_mut("name").into_iter().collect()
            }
            _ => Vec::new(),
        };
        for identifier in identifiers {
            *identifier = replace_matches(
                identifier.as_str().unwrap(),
                r"(_*)([\w.$-]+(?:[)\]].*)?)\z",
                &format!("${{1}}{prefix}$2"),
            )
            .into();
        }
    }
    entry.insert("name".into(), format!("Moved{name}").into());
    table.to_string()
}

/// Returns the number of eligible records, of those that import with an equal summary, and of
/// those that also have no unimported items.
fn measure_import_coverage(old: &Path, new: &Path) -> [usize; 3] {
    let (report, target_tree) = (
        Tree { root: old.into(), ..Tree::empty() }.run_tool(&["import", "--all", "--json"]).assert_success().stdout,
        RealTree::copy_from(new),
    );
    let (report, source_records): (Value, _) =
        (serde_json::from_str(&report).unwrap(), RealTree::copy_from(old).dump_records(ATTR_TD));
    let entries = report["attributes"].as_array().unwrap().iter().map(|entry| (entry["name"].as_str().unwrap(), entry));
    let is_attribute = |name: &str| source_records["!instanceof"]["Attr"].as_array().unwrap().contains(&json!(name));
    let entries = Vec::from_iter(
        entries.filter(|(name, _)| is_attribute(name) && is_counted(&source_records, &source_records[name])),
    );
    let record_names = source_records["!instanceof"]["Attr"].as_array().unwrap().iter();
    let total_count =
        record_names.filter(|name| is_counted(&source_records, &source_records[name.as_str().unwrap()])).count();
    let applied = entries.par_iter().enumerate().filter_map(|(index, (name, entry))| {
        let prefix = format!("moved{index}_");
        let spec = rename_attribute(entry["spec"].as_str()?, name, &prefix);
        target_tree.tree.build_plan(&spec, Operation::Apply).is_ok().then_some((name, entry, prefix, spec))
    });
    let mut applied: Vec<_> = applied.collect();
    target_tree.tree.apply_spec(&String::from_iter(applied.iter().map(|result| &*result.3)));
    let target_records = target_tree.dump_records(ATTR_TD);
    // Before LLVM 19, TableGen does not record whether enum values are quoted.
    let has_is_string_field = source_records.to_string().contains("\"IsString\"");
    applied.retain(|(name, _, prefix, _)| {
        summarize_record(&source_records, name, prefix, has_is_string_field)
            == summarize_record(&target_records, &format!("Moved{name}"), prefix, has_is_string_field)
    });
    [total_count, applied.len(), applied.iter().filter(|result| result.1["left"] == json!([])).count()]
}

#[test]
#[cfg_attr(not(real_trees), ignore = "set LLVM_ATTR_TREES")]
fn at_least_90_percent_of_attributes_are_imported() {
    let directory = std::env::var("LLVM_ATTR_TREES").unwrap();
    let source_roots = ["llvm-24", "fork-swift", "fork-sensitive"].map(|name| Path::new(&directory).join(name));
    for source_root in source_roots {
        let [total_count, imported_count, complete_count] =
            measure_import_coverage(&source_root, &Path::new(&directory).join(NEW_RELEASE));
        println!("{}: of {total_count}, {imported_count} imported, {complete_count} completely", source_root.display());
        assert!(imported_count * 10 >= total_count * 9);
    }
}

#[test]
#[cfg_attr(not(real_trees), ignore = "set LLVM_ATTR_TREES")]
fn no_imported_spec_changes_its_real_tree() {
    for entry in std::fs::read_dir(std::env::var("LLVM_ATTR_TREES").unwrap()).unwrap() {
        let tree = RealTree::copy_from(&entry.unwrap().path()).tree;
        let combined_spec = tree.run_import(&["--all"]).spec;
        let specs = Vec::from_iter(combined_spec.split("[[attribute]]\n").skip(1));
        assert!(specs.len() > 200);
        specs.par_iter().step_by(20).for_each(|spec| {
            let plan = tree.build_plan(&format!("[[attribute]]\n{spec}"), Operation::Update { force: true });
            assert!(plan.ok().is_none_or(|plan| plan.changes.is_empty()), "{spec}");
        });
    }
}
