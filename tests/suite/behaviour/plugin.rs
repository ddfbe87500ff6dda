//! An installed Clang, with the subset of the suite's specs that `try` accepts.

use super::compiler::{get_fixture_path, get_major_version};
use crate::support::*;
use llvm_attr::document::Document;
use llvm_attr::model::{Model, Purpose, TreeFacts};
use llvm_attr::spec::Specs;
use regex::Regex;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use toml::{Table, Value};

pub struct Plugin {
    /// The Clang driver flags that load the plugin.
    pub flags: Vec<String>,
    /// The spellings and pass names that the plugin provides.
    pub names: Vec<String>,
    /// Matches the string attributes that a patched Clang emits as keywords.
    keyword_pattern: Regex,
}

/// `None` if a built Clang is under test.
pub static PLUGIN: LazyLock<Option<Plugin>> =
    LazyLock::new(|| std::env::var_os("LLVM_ATTR_CLANG").is_none().then(Plugin::from_fixtures));

fn parse_specs(table: &Table) -> Specs {
    let (mut specs, path) = (Specs::default(), get_fixture_path("all.toml"));
    specs.add_document(&Document::new(&path.to_string_lossy(), &table.to_string())).unwrap();
    specs
}

/// The entries of the specs, except the keys and entries that `try` rejects.
fn load_accepted_entries() -> Table {
    let file_names =
        ["marks.toml", "keywords.toml", "reach.toml", "symbols.toml", "../specs/as-by-hand.toml", "passes.toml"];
    let file_contents = file_names.map(|name| std::fs::read_to_string(get_fixture_path(name)).unwrap());
    let all_entries: Table = file_contents.concat().parse().unwrap();
    let mut accepted_entries = Table::new();
    for kind in ["attribute", "pass"] {
        accepted_entries.insert(kind.into(), Value::Array(Vec::new()));
        for mut entry in all_entries[kind].as_array().unwrap().clone() {
            let keys = entry.as_table_mut().unwrap();
            keys.retain(|key, _| !["flag", "code", "diagnostic"].contains(&key));
            if let Some(Value::Array(subjects)) = keys.get_mut("subjects")
                && subjects.len() > 1
                && !cfg!(has_loop_marks)
            {
                subjects.retain(|subject| subject.as_str() != Some("Loop"));
            }
            if let Some(Value::String(source)) = keys.get_mut("source") {
                *source = get_fixture_path(source).display().to_string();
            }
            let is_builtin = keys.get("spelling") == Some(&"interrupt".into());
            let mut candidate_entries = accepted_entries.clone();
            candidate_entries[kind].as_array_mut().unwrap().push(entry);
            if !is_builtin && Model::lower_for_plugin(&parse_specs(&candidate_entries), get_major_version()).is_ok() {
                accepted_entries = candidate_entries;
            }
        }
    }
    accepted_entries
}

impl Plugin {
    fn from_fixtures() -> Self {
        let (table, cache_directory) = (load_accepted_entries(), Path::new(env!("CARGO_TARGET_TMPDIR")));
        let spec_file = tempfile::NamedTempFile::new().unwrap();
        write_file(spec_file.path(), table.to_string());
        let mut command = Command::new(env!("CARGO_BIN_EXE_llvm-attr"));
        command.env("XDG_CACHE_HOME", cache_directory).args(["try", "--flags", "--clang", &get_installed_clang()]);
        let (model, _) = Model::lower_specs(&parse_specs(&table), TreeFacts::default(), Purpose::Apply);
        let keywords = model.iter_attributes().filter(|attribute| attribute.ir.kind.get_bitcode_number().is_some());
        let keywords = Vec::from_iter(keywords.map(|attribute| &*attribute.ir.name)).join("|");
        let spellings = model.iter_attributes().map(|attribute| attribute.get_title().into());
        Self {
            flags: shlex::split(&CommandOutput::from_command(command.arg(spec_file.path())).assert_success().stdout)
                .unwrap(),
            names: spellings.chain(model.iter_passes().map(|pass| pass.title.clone())).collect(),
            keyword_pattern: Regex::new(&format!(r#""({keywords})"(?:="(\d+)")?"#)).unwrap(),
        }
    }

    pub fn list_cc1_flags(&self) -> [String; 3] {
        let library = self.flags[0].trim_start_matches("--config=").replace("clang.cfg", "passes.so");
        ["-load".into(), library.clone(), format!("-fpass-plugin={library}")]
    }

    /// Converts `ir` to the form that a patched Clang emits.
    pub fn convert_to_keywords(&self, ir: &str) -> String {
        let format_keyword = |captures: &regex::Captures| match captures.get(2) {
            Some(value) => format!("{}({})", &captures[1], value.as_str()),
            None => captures[1].into(),
        };
        self.keyword_pattern.replace_all(ir, format_keyword).into()
    }
}
