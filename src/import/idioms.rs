//! The schema of `anchors/idioms.toml`, and matching of its C++ patterns with placeholders.

use crate::spec::{On, Requirement};
use crate::text::{Pattern, normalize_cpp};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::LazyLock;

pub static IDIOMS: LazyLock<Idioms> =
    LazyLock::new(|| toml::from_str(include_str!("../../anchors/idioms.toml")).expect("the built-in idioms are valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Idioms {
    pub lasting_checks: Vec<String>,
    pub common_targets: Vec<String>,
    pub common_options: Vec<String>,
    pub handler: HandlerIdioms,
    pub lowering: LoweringIdioms,
    pub portable: PortabilityRules,
    pub ours: GeneratedIdioms,
    pub conventions: ConventionIdioms,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ConventionIdioms {
    pub target_directory: String,
    pub record_prefixes: Vec<String>,
    pub checks: Vec<String>,
    /// By architecture.
    pub back_ends: BTreeMap<String, BackEndSites>,
}

/// Each value is the id of a fact or a site.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BackEndSites {
    pub accepted: String,
    pub definitions: String,
    pub arguments: String,
    pub results: String,
    pub saved: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HandlerIdioms {
    pub parsed_classes: Vec<String>,
    pub calls: Idiom,
    pub rejects_count: Idiom,
    pub rejects_kind: Idiom,
    pub rejects_data: Idiom,
    pub reads: Idiom,
    pub excludes: Idiom,
    pub rejects_range: Idiom,
    pub is_given: Idiom,
    pub complaints: Idiom,
    pub leaves: Idiom,
    pub arguments: Idiom,
    pub attaches: Idiom,
    pub makes: Idiom,
    pub implies: Idiom,
    pub requires: BTreeMap<Requirement, Idiom>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LoweringIdioms {
    pub tests: Idiom,
    pub declarations: Vec<String>,
    pub harmless: Idiom,
    pub for_calls: Idiom,
    pub skips_data: Idiom,
    pub skips_declarations: Idiom,
    pub aliases: Idiom,
    pub adds: Idiom,
    pub attributes: Idiom,
    pub metadata: Idiom,
    pub metadata_with_values: Idiom,
    pub operands: Idiom,
    pub values: Idiom,
    pub context: Vec<LoweringFunction>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LoweringFunction {
    pub function: String,
    pub marks: BTreeMap<String, On>,
    #[serde(default)]
    pub is_of_one_target: bool,
    #[serde(default)]
    pub is_for_globals: bool,
    /// Whether `everywhere` includes the calls, as it does in a spec.
    #[serde(default)]
    pub marks_calls: bool,
}

/// Each string is a regex that must match a whole identifier.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PortabilityRules {
    pub types: String,
    pub names: String,
    pub in_sema: String,
    pub in_subject: String,
    pub in_codegen: String,
    pub retired: Pattern,
    pub module_members: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GeneratedIdioms {
    pub sites: Vec<String>,
    pub lines: Vec<String>,
    pub lowering_sites: Vec<String>,
    pub marks: Idiom,
    pub preservation_rules: Vec<String>,
    pub rule_sites: Vec<String>,
    pub rules: Idiom,
    pub reads: Idiom,
    pub members: Idiom,
}

/// Alternative C++ patterns for one construct.
#[derive(Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Idiom(Vec<IdiomAlternative>);

/// The maximum nesting depth of parentheses within a placeholder.
const MAX_PAREN_DEPTH: usize = 4;

struct IdiomAlternative {
    /// A substring of every match. Checking it first avoids compiling most of the regexes.
    longest_literal: String,
    anchored_pattern: Pattern,
    search_pattern: Pattern,
}

/// The text captured by each placeholder of an idiom.
pub struct IdiomCaptures(BTreeMap<String, String>);

impl IdiomCaptures {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn get_number(&self, name: &str) -> Option<usize> {
        self.get(name)?.parse().ok()
    }
}

impl<S: AsRef<str>> From<Vec<S>> for Idiom {
    fn from(alternatives: Vec<S>) -> Self {
        Self(alternatives.iter().map(|code| IdiomAlternative::new(&normalize_cpp(code.as_ref()))).collect())
    }
}

impl IdiomAlternative {
    fn new(code: &str) -> Self {
        static PLACEHOLDER: LazyLock<Pattern> = LazyLock::new(|| r"\.\.\.|\$\$?\w+".into());
        // Consumes string literals and balanced parentheses whole, so that a placeholder cannot
        // extend into the surrounding code.
        let flat_regex = r#""(?:\\.|[^"\\])*"|[^"()]"#;
        let nested_regex = (0..MAX_PAREN_DEPTH)
            .fold(flat_regex.to_owned(), |inner_regex, _| format!(r"{flat_regex}|\((?:{inner_regex})*\)"));
        let balanced_regex = format!("(?:{nested_regex})*?");
        let (mut regex, mut longest_literal, mut offset) = (String::new(), "", 0);
        for placeholder in PLACEHOLDER.get_regex().find_iter(code.as_bytes()) {
            let (literal, placeholder) = (&code[offset..placeholder.start()], &code[placeholder.range()]);
            offset += literal.len() + placeholder.len();
            // Normalized code has a space only between two identifiers, so it is optional here.
            let literal = literal.strip_suffix(' ').filter(|_| placeholder.starts_with("$$")).unwrap_or(literal);
            longest_literal = std::cmp::max_by_key(longest_literal, literal, |text| text.len());
            regex += &regex::escape(literal);
            regex += &match (placeholder.strip_prefix("$$"), placeholder.strip_prefix('$')) {
                (Some(name), _) if literal.ends_with('"') => format!(r#"(?<{name}>[^"]*)"#),
                (Some(name), _) => format!(" ?(?<{name}>{balanced_regex})"),
                (None, Some(name)) => format!(r"(?<{name}>\w+)\b"),
                (None, None) => balanced_regex.clone(),
            };
        }
        regex += &regex::escape(&code[offset..]);
        Self {
            longest_literal: std::cmp::max_by_key(longest_literal, &code[offset..], |text| text.len()).into(),
            anchored_pattern: format!(r"\A{regex}\z").into(),
            search_pattern: regex.into(),
        }
    }
}

fn find_matches(pattern: &Pattern, code: &str) -> Vec<(usize, IdiomCaptures)> {
    let regex = pattern.get_regex();
    let extract_captures = |regex_captures: regex::bytes::Captures| {
        let names = regex.capture_names().flatten();
        let groups = names.filter_map(|name| Some((name.into(), code.get(regex_captures.name(name)?.range())?.into())));
        (regex_captures.get_match().start(), IdiomCaptures(groups.collect()))
    };
    regex.captures_iter(code.as_bytes()).map(extract_captures).collect()
}

impl Idiom {
    fn iter_candidates<'a>(&'a self, code: &'a str) -> impl Iterator<Item = &'a IdiomAlternative> {
        self.0.iter().filter(|alternative| code.contains(&alternative.longest_literal))
    }

    /// Returns the captures of the first alternative that matches all of the normalized `code`.
    pub fn match_exact(&self, code: &str) -> Option<IdiomCaptures> {
        let first_match =
            self.iter_candidates(code).find_map(|alternative| find_matches(&alternative.anchored_pattern, code).pop());
        first_match.map(|(_, captures)| captures)
    }

    pub fn is_match(&self, code: &str) -> bool {
        self.match_exact(code).is_some()
    }

    /// Returns the captures of every match in `code`, in source order.
    pub fn find_all(&self, code: &str) -> Vec<IdiomCaptures> {
        let mut matches = Vec::from_iter(
            self.iter_candidates(code).flat_map(|alternative| find_matches(&alternative.search_pattern, code)),
        );
        matches.sort_by_key(|(offset, _)| *offset);
        matches.into_iter().map(|(_, captures)| captures).collect()
    }
}

/// Returns the text captured by `$x` or `$$x` for each match of `idiom` in `code`.
pub fn capture_all(idiom: &str, code: &str) -> Vec<String> {
    let matches = Idiom::from(vec![idiom]).find_all(code);
    matches.iter().filter_map(|captures| captures.get("x")).map(String::from).collect()
}
