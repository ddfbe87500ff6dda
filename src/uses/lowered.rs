//! Finds the IR strings that Clang's hand-written code lowers an attribute to.

use super::{MatchMode, MentionMatcher, SourceLine, search_directory};
use crate::model::{Attribute, remove_duplicates};
use crate::text::{Pattern, Source, Span, normalize_cpp};
use crate::tree::{Checkout, File};
use rayon::prelude::*;
use std::{collections::BTreeMap, sync::LazyLock};

pub const CODEGEN_DIRECTORY: &str = "clang/lib/CodeGen";
pub const SEMA_DIRECTORY: &str = "clang/lib/Sema";

/// The file and byte offset of a mention.
pub struct SourceMatch {
    pub file: File,
    pub offset: usize,
}

/// Returns the mentions of each attribute in `directory` (a path as written in rules), sorted by
/// file and offset.
pub fn find_matches(checkout: &Checkout, directory: &str, attributes: &[&Attribute]) -> Vec<Vec<SourceMatch>> {
    let matcher = MentionMatcher::new(attributes, MatchMode::AsKey);
    let create_match = |file: &File, offset| SourceMatch { file: file.clone(), offset };
    let find_mentions = |source: &Source| matcher.find_mentions(source);
    let mut matches_by_attribute = search_directory(
        checkout,
        &checkout.get_directory(directory),
        &BTreeMap::new(),
        matcher.attribute_count,
        find_mentions,
        create_match,
    );
    for matches in &mut matches_by_attribute {
        matches.sort_by(|left, right| (&left.file.path, left.offset).cmp(&(&right.file.path, right.offset)));
    }
    matches_by_attribute
}

/// Returns, for each attribute, the source lines that mention it or an IR string that one of its
/// `lowerings` sets.
pub fn find_mention_lines(
    checkout: &Checkout,
    attributes: &[&Attribute],
    lowerings: &[Vec<SourceMatch>],
) -> Vec<Vec<SourceLine>> {
    let strings =
        lowerings.par_iter().map(|matches| remove_duplicates(matches.iter().flat_map(SourceMatch::list_ir_strings)));
    let get_match_mode = |string: &str| match string.contains(['-', '_', '.']) {
        true => MatchMode::Anywhere,
        false => MatchMode::AsKey,
    };
    let matcher = MentionMatcher::with_strings(attributes, &strings.collect::<Vec<_>>(), get_match_mode);
    super::search_tree(checkout, &BTreeMap::new(), matcher.attribute_count, |source| matcher.find_mentions(source))
}

impl SourceMatch {
    /// Returns the statements that run only if the declaration has the attribute, and the name of
    /// the variable bound to the attribute.
    pub fn find_guarded_statements(&self) -> Option<(Vec<Span>, Option<String>)> {
        static CONDITION_PATTERN: LazyLock<Pattern> = LazyLock::new(|| {
            r"\A(?<not>!)?(?:[\w ]+\*(?<held>\w+)=)?\w+(?:->|\.)(?:has|get)Attr<\w+Attr>\(\);?\z".into()
        });
        static NEGATION_PATTERN: LazyLock<Pattern> = LazyLock::new(|| r"![\w.>()-]+Attr<\z".into());
        let source = &self.file.source;
        let normalize_span = |span: &Span| normalize_cpp(&source.extract_text(span));
        let function = source.find_enclosing_function(self.offset)?;
        let nesting = source.find_enclosing_blocks(&function.body, self.offset).pop()?;
        let (statement, following_statements) = nesting.statements[nesting.index..].split_first()?;
        let branch = source.parse_if_statement(statement);
        let condition = normalize_span(branch.as_ref().map_or(statement, |branch| &branch.condition));
        let captures = CONDITION_PATTERN.get_regex().captures(condition.as_bytes());
        let get_group = |name| Some(condition[captures.as_ref()?.name(name)?.range()].to_owned());
        let (variable, is_return) = (get_group("held"), |span: &Span| normalize_span(span) == "return;");
        let statements = match branch {
            Some(branch) if get_group("not").is_some() => {
                is_return(&branch.body).then(|| following_statements.into())?
            }
            Some(_) if NEGATION_PATTERN.get_regex().is_match(&source.get_mask()[statement.start..self.offset]) => {
                return None;
            }
            Some(branch) if branch.condition.contains(&self.offset) => source.split_statements(&branch.body),
            Some(_) => return None,
            None => {
                let (next_branch, variable) =
                    (source.parse_if_statement(following_statements.first()?)?, variable.as_ref()?);
                match normalize_span(&next_branch.condition) {
                    condition if condition == *variable => source.split_statements(&next_branch.body),
                    condition if condition == format!("!{variable}") && is_return(&next_branch.body) => {
                        following_statements[1..].into()
                    }
                    _ => return None,
                }
            }
        };
        Some((statements, variable))
    }

    /// Whether the match guards code that adds an IR attribute or metadata.
    pub fn is_lowering(&self) -> bool {
        static SETTER_PATTERN: LazyLock<Pattern> =
            LazyLock::new(|| r"\b(?:add\w*Attr\w*|(?:add|set)Metadata)\(".into());
        let mut statements = self.find_guarded_statements().into_iter().flat_map(|(spans, _)| spans);
        statements.any(|span| SETTER_PATTERN.get_regex().is_match(&self.file.source.get_mask()[span]))
    }

    /// Whether the match constructs the AST attribute from a parsed attribute.
    pub fn is_construction(&self) -> bool {
        static PREFIX_PATTERN: LazyLock<Pattern> =
            LazyLock::new(|| r"(?:\bnew\s*\([^;]*\)\s*|\bhandleSimpleAttribute\w*<)\z".into());
        static SUFFIX_PATTERN: LazyLock<Pattern> = LazyLock::new(|| r"\A\w+::Create\(".into());
        let (prefix, suffix) = self.file.source.get_mask().split_at(self.offset);
        PREFIX_PATTERN.get_regex().is_match(&prefix[prefix.len().saturating_sub(200)..])
            || SUFFIX_PATTERN.get_regex().is_match(suffix)
    }

    fn list_ir_strings(&self) -> Vec<String> {
        static KEY_PATTERN: LazyLock<Pattern> = LazyLock::new(|| {
            r#"(?:\badd\w*Attr\w*|Metadata|Attribute::get|MDKindID)\(\s*(?:[\w:.>()-]+,\s*)?"([\w.$-]+)""#.into()
        });
        let statements = self.find_guarded_statements().into_iter().flat_map(|(spans, _)| spans);
        let keys =
            statements.flat_map(|span| KEY_PATTERN.get_regex().captures_iter(&self.file.source.get_mask()[span]));
        keys.map(|captures| String::from_utf8_lossy(&captures[1]).into()).collect()
    }
}
