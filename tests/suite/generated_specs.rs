//! Checks that accepted specs compile, using seeded specs whose names collide with a real tree's.
//!
//! LLVM_ATTR_SCRATCH_BUILD names a configured build directory. Each batch is applied to
//! its source tree, verified, and removed again.

use crate::support::*;
use heck::{ToKebabCase, ToSnakeCase, ToUpperCamelCase};
use llvm_attr::model::hash_fnv_1a;
use llvm_attr::plan::{LedgerOnlyHistory, Operation, Plan};
use llvm_attr::{document::Document, spec::Specs, template::Engine, tree::Checkout};
use regex::Regex;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MIN_RANDOM_SPEC_COUNT: usize = 300;
const MIN_RANDOM_OPTION_COUNT: usize = 100;
const BATCH_SIZE: usize = 250;

/// Files, besides the rule targets, in which generated names share a scope with upstream names.
const EXTRA_SOURCE_PATHS: [&str; 3] = [
    "clang/lib/Serialization/ASTReaderDecl.cpp",
    "clang/include/clang/Basic/AttrKinds.h",
    "clang/include/clang/Sema/ParsedAttr.h",
];

const KEY_SETS: [&str; 29] = [
    "pragma = 'awkward NAME'\nkeyword = '__NAME'",
    "pragma = 'NAME'\nsubjects = ['Loop', 'Var']\nir.kind = 'metadata'",
    "pragma = 'awkward NAME'\npragma_scope = 'enclosing'\nsubjects = ['Function', 'Loop']\nir.kind = 'metadata'",
    "list_file = true\ndebug_info = true\ntable = 'awkward_NAME'",
    "subjects = ['Function', 'Var']\nrepeatable = true\ndebug_info = true\ntable = 'awkward_NAME'",
    "ir.preserve = false",
    "",
    "",
    "ir.kind = 'string'",
    "ir = { kind = 'metadata', inlining = 'match' }",
    "ir = { on = 'return' }\nrequires = ['returns_value']",
    "ir = { on = 'call', inlining = 'never' }",
    "ir = { on = 'definition', outlining = 'drop' }",
    "ir = { inlining = 'propagate' }\nsyntax = ['gcc', 'declspec']",
    "subjects = ['ParmVar']",
    "subjects = ['Function', 'GlobalVar']\nir.kind = 'metadata'",
    "subjects = ['Function', 'Var', 'ObjCMethod']\nwrong_subject = 'warning'",
    "ir = { kind = 'none', inlining = 'never' }",
    "implies = ['Cold']\nexcludes = ['Naked']\nhandler = 'explicit'",
    "targets = ['RISCV']\nneeds = ['Used']",
    "targets = ['lanai', 'AVR']\nlanguages = ['Freestanding']",
    "subjects = ['Loop']",
    "subjects = ['Stmt', 'Function']",
    "subjects = ['Var', 'Field']\nir.kind = 'annotation'",
    "subjects = ['Function', 'LocalVar']\nrepeatable = true\nir.kind = 'string'",
    "subjects = ['CXXRecord']\ncovers_members = true\nimplies = ['Cold']",
    "subjects = []\nrepeatable = true",
    "syntax = []\nnamespace = 'awkward'\ncode.check = ';'",
    "flag = 'awkward-NAME'",
];

const ARGUMENT_TYPES: [&str; 9] =
    ["string", "int", "unsigned", "bool", "function", "param", "expr", "type", "identifier"];

struct SpecGenerator {
    engine: Arc<Engine>,
    rng_state: u32,
    /// Pools of identifiers from the tree, for attribute names and for argument names.
    name_pools: Vec<Vec<String>>,
    argument_pools: Vec<Vec<String>>,
    /// The same for the names, values and macros of options.
    option_pools: Vec<Vec<String>>,
    used_names: HashSet<String>,
}

fn collect_identifiers(text: &str, pattern: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let identifiers = pattern.captures_iter(text).map(|captures| captures[1].to_owned());
    BTreeSet::from_iter(identifiers).into_iter().collect()
}

impl SpecGenerator {
    fn new(root: &Path) -> Self {
        let checkout = Checkout::discover(Some(root)).unwrap();
        let read_file = |path: &str| std::fs::read_to_string(checkout.get_directory(path)).unwrap_or_default();
        let paths = BTreeSet::from_iter(RULES.iter_lists().flat_map(|list| &list.target.paths));
        let all_paths = paths.into_iter().map(String::as_str).chain(EXTRA_SOURCE_PATHS);
        let sources: String =
            all_paths.filter(|path| path.ends_with(".h") || path.ends_with(".cpp")).map(read_file).collect();
        let ir_sources = read_file("llvm/include/llvm/IR/Attributes.h") + &read_file("llvm/lib/IR/Attributes.cpp");
        let base_class_sources =
            read_file("clang/include/clang/AST/Attr.h") + &read_file("clang/include/clang/Basic/AttributeCommonInfo.h");
        let templates: String = RULES.templates.values().map(Document::get_text).collect();
        let identifier_pattern = r"\b([A-Za-z][A-Za-z0-9]*)\b";
        Self {
            name_pools: vec![
                collect_identifiers(&ir_sources, r"\b([A-Z]\w*)"),
                collect_identifiers(&sources, r"\b([A-Z]\w*)Attr\b"),
                collect_identifiers(&sources, r"\b([A-Z]\w*)"),
                collect_identifiers(&read_file("llvm/lib/AsmParser/LLLexer.cpp"), identifier_pattern),
            ],
            argument_pools: vec![
                collect_identifiers(&base_class_sources, r"\b(?:[gs]et)?([A-Za-z][A-Za-z0-9]*)\b"),
                collect_identifiers(&read_file("clang/utils/TableGen/ClangAttrEmitter.cpp"), identifier_pattern),
                collect_identifiers(&templates, r"\b([A-Z][A-Za-z0-9]*)\b"),
                ('A'..='Z').map(String::from).collect(),
            ],
            option_pools: [
                "clang/include/clang/Basic/LangOptions.h",
                "clang/lib/Basic/LangOptions.cpp",
                "clang/lib/Frontend/CompilerInvocation.cpp",
                "clang/lib/Frontend/InitPreprocessor.cpp",
                "clang/lib/Serialization/ASTReader.cpp",
            ]
            .map(|path| collect_identifiers(&read_file(path), r"\b([A-Z][A-Za-z0-9]*)\b"))
            .into(),
            engine: Engine::new(RULES.clone(), llvm_attr::tree::Tree::new(checkout, None)),
            rng_state: get_fuzz_setting("FUZZ_SEED"),
            used_names: HashSet::new(),
        }
    }

    fn generate_index(&mut self, limit: usize) -> usize {
        self.rng_state = hash_fnv_1a(&format!("{} and on", self.rng_state));
        (self.rng_state >> 8) as usize % limit
    }

    fn sample_identifier(&mut self, get_pools: fn(&Self) -> &Vec<Vec<String>>) -> String {
        let pool_index = self.generate_index(get_pools(self).len());
        let index = self.generate_index(get_pools(self)[pool_index].len());
        get_pools(self)[pool_index][index].clone()
    }

    fn generate_argument(&mut self, is_first: bool) -> String {
        let name = self.sample_identifier(|generator| &generator.argument_pools);
        if is_first && self.generate_index(3) == 0 {
            let value = self.sample_identifier(|generator| &generator.argument_pools).to_snake_case();
            return format!("{{ name = '{name}', type = 'enum', values = ['{value}', 'other_value'] }},");
        }
        let r#type = ARGUMENT_TYPES[self.generate_index(ARGUMENT_TYPES.len() - usize::from(!is_first))];
        let is_variadic = self.generate_index(5) == 0;
        format!("{{ name = '{name}', type = '{type}', many = {is_variadic} }},")
    }

    /// Returns a spec named after `identifier`, unless it is rejected or the name is already used.
    fn try_build_spec(&mut self, identifier: &str, keys: &str) -> Option<String> {
        let (name, spelling) = (identifier[..1].to_uppercase() + &identifier[1..], identifier.to_snake_case());
        let keys = keys.replace("NAME", &spelling);
        let text = format!("[[attribute]]\nname = '{name}'\nspelling = '{spelling}'\ndoc = 'Is awkward.'\n{keys}\n");
        self.accept_spec(&spelling, text)
    }

    fn try_build_option(&mut self) -> Option<String> {
        let [name, value] = [(); 2].map(|()| self.sample_identifier(|generator| &generator.option_pools));
        let (flag, value) = (name.to_kebab_case(), value.to_kebab_case());
        let keys = match self.generate_index(5) {
            0 => String::new(),
            1 => "default = true".into(),
            2 => "type = 'unsigned'".into(),
            3 => "type = 'unsigned'\nmin = 1\nmax = 4294967295\ndefault = 4294967295".into(),
            _ => format!("type = 'enum'\nvalues = ['{value}', 'other-value']"),
        };
        let doc = r#"Is "awkward", with \ and }] and */ and $x."#;
        let text = format!("[[option]]\nname = '{name}'\nflag = '{flag}'\nmacro = '{name}'\ndoc = '{doc}'\n{keys}\n");
        self.accept_spec(&name.to_snake_case(), text)
    }

    fn accept_spec(&mut self, spelling: &str, text: String) -> Option<String> {
        let mut specs = Specs::default();
        specs.add_document(&Document::new("spec", &text)).unwrap();
        match Plan::new(&self.engine, &specs, Operation::Apply, &LedgerOnlyHistory::default()) {
            Ok(_) => self.used_names.insert(spelling.replace('_', "")).then_some(text),
            Err(error) => {
                assert!(!error.to_string().contains("a rule failed"), "{text}{error}");
                None
            }
        }
    }

    fn generate_specs(&mut self) -> Vec<String> {
        let (engine, mut specs) = (self.engine.clone(), Vec::new());
        for subject in engine.get_list("subjects").iter_keys().chain(engine.get_list("statements").iter_keys()) {
            specs.extend(self.try_build_spec(&format!("On{subject}"), &format!("subjects = ['{subject}']")));
        }
        let positions = [("Function", ""), ("Parameter", "subjects = ['ParmVar']"), ("Result", "ir.on = 'return'")];
        for keyword in engine.get_list("ir_record").iter_field_values("keyword") {
            for (position, keys) in positions {
                let keys = format!("{keys}\nir.kind = 'existing'\nir.name = '{keyword}'");
                specs.extend(self.try_build_spec(&format!("{position}Is{}", keyword.to_upper_camel_case()), &keys));
            }
        }
        let target_count = specs.len() + MIN_RANDOM_OPTION_COUNT * get_fuzz_setting("FUZZ_FACTOR") as usize;
        while specs.len() < target_count {
            specs.extend(self.try_build_option());
        }
        let target_count = specs.len() + MIN_RANDOM_SPEC_COUNT * get_fuzz_setting("FUZZ_FACTOR") as usize;
        while specs.len() < target_count {
            let (identifier, keys) = (
                self.sample_identifier(|generator| &generator.name_pools),
                KEY_SETS[self.generate_index(KEY_SETS.len())],
            );
            let argument_count = self.generate_index(6).saturating_sub(2);
            let arguments: String = (0..argument_count).map(|index| self.generate_argument(index == 0)).collect();
            specs.extend(self.try_build_spec(&identifier, &format!("{keys}\nargs = [{arguments}]")));
        }
        specs
    }
}

#[test]
#[cfg_attr(not(scratch_build), ignore = "set LLVM_ATTR_SCRATCH_BUILD")]
fn each_accepted_generated_spec_passes_verify() {
    let build_directory =
        std::env::var("LLVM_ATTR_SCRATCH_BUILD").expect("LLVM_ATTR_SCRATCH_BUILD must be set to a build directory");
    let cmake_cache = std::fs::read_to_string(Path::new(&build_directory).join("CMakeCache.txt")).unwrap();
    let source_directory = cmake_cache.lines().find_map(|line| line.strip_prefix("CMAKE_HOME_DIRECTORY:INTERNAL="));
    let root: PathBuf = Checkout::discover(Some(Path::new(source_directory.unwrap()))).unwrap().root;
    let specs = SpecGenerator::new(&root).generate_specs();
    println!("{}# {} specs are accepted", specs.concat(), specs.len());
    let tree = Tree { root, ..Tree::empty() };
    for batch in specs.chunks(BATCH_SIZE).map(<[String]>::concat) {
        tree.apply_spec(&batch);
        let anchors_output = tree.run_tool(&["anchors"]);
        let verify_output = tree.run_with_spec(&["verify", "--build", &build_directory], &batch);
        tree.run_with_spec(&["remove", "--no-commit"], &batch).assert_success();
        anchors_output.assert_success();
        verify_output.assert_success();
    }
}
