//! Finds the identifiers and strings that refer to attributes, for all attributes in one scan.

use crate::limits;
use crate::model::Attribute;
use crate::text::{Language, Pattern, Source, get_identifier_before, get_leading_identifier};
use crate::tree::TreePath;
use rayon::prelude::*;
use std::collections::{BTreeSet, HashMap};
use std::{path::Path, sync::LazyLock};

/// Every identifier that refers to an attribute contains one of these stems, which are fast to
/// find.
static STEM_PATTERN: LazyLock<Pattern> =
    LazyLock::new(|| "Attr|attr::|AT_|ATTR_KIND_|kw_|MutualExclusions<|CC_|CallingConv::".into());

/// Matches the code before a string literal that is an attribute key or initializes a constant.
static KEY_PREFIX_PATTERN: LazyLock<Pattern> =
    LazyLock::new(|| r#"(?:(?:Attr\w*|Metadata|MDKindID)\([^;"]*|\b(?:constexpr|const)\b[^;=(){}]*=\s*)\z"#.into());

/// The positions in which a string literal counts as a mention.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum MatchMode {
    Anywhere,
    /// Only after `KEY_PREFIX_PATTERN`, because the string may be a common word.
    AsKey,
}

pub struct MentionMatcher {
    /// Maps each identifier or quoted string to the indices of the attributes that it refers to.
    attributes_by_token: HashMap<Vec<u8>, Vec<(usize, MatchMode)>>,
    /// Matches any of the quoted strings.
    string_pattern: Option<Pattern>,
    pub(super) attribute_count: usize,
}

impl MentionMatcher {
    pub fn new(attributes: &[&Attribute], match_mode: MatchMode) -> Self {
        Self::with_strings(attributes, &[], |_| match_mode)
    }

    /// `extra_strings` has, for each attribute, the strings that hand-written code lowers it to.
    pub fn with_strings(
        attributes: &[&Attribute],
        extra_strings: &[Vec<String>],
        get_match_mode: impl Fn(&str) -> MatchMode,
    ) -> Self {
        let (mut attributes_by_token, mut strings) = (HashMap::<_, Vec<_>>::new(), BTreeSet::new());
        for (index, attribute) in attributes.iter().enumerate() {
            let mut add_token = |token: String, match_mode| {
                attributes_by_token.entry(token.into()).or_default().push((index, match_mode))
            };
            for identifier in attribute.list_mention_identifiers() {
                add_token(identifier, MatchMode::Anywhere);
            }
            let extra_strings = extra_strings.get(index).into_iter().flatten();
            for string in BTreeSet::from_iter(attribute.list_mention_strings().iter().chain(extra_strings)) {
                add_token(format!("\"{string}\""), get_match_mode(string));
                strings.insert(regex::escape(string));
            }
        }
        let alternatives = Vec::from_iter(strings).join("|");
        Self {
            attributes_by_token,
            string_pattern: (!alternatives.is_empty()).then(|| format!("\"(?:{alternatives})\"").into()),
            attribute_count: attributes.len(),
        }
    }

    /// Returns a key that changes whenever the matches in the same files may change.
    pub fn compute_cache_key(&self) -> String {
        let tokens =
            (self.attributes_by_token.iter()).map(|(token, attributes)| (String::from_utf8_lossy(token), attributes));
        format!("{:?}", BTreeSet::from_iter(tokens))
    }

    /// Returns the `paths` whose files contain a mention.
    pub fn filter_paths(&self, root: &Path, paths: &[&str]) -> BTreeSet<TreePath> {
        let has_mention = |path: &&&str| {
            let bytes = limits::read_file(&root.join(path), limits::MAX_SOURCE_BYTES).ok();
            bytes.is_some_and(|bytes| !self.find_mentions(&Source::new(bytes, Language::Cpp)).is_empty())
        };
        paths.par_iter().filter(has_mention).map(|&path| path.into()).collect()
    }

    /// Returns the attribute index and byte offset of each mention outside comments.
    pub fn find_mentions(&self, source: &Source) -> Vec<(usize, usize)> {
        let (text, mut mentions) = (source.get_text(), Vec::new());
        let mut record_mention = |token: &[u8], offset: usize| {
            let is_key =
                || KEY_PREFIX_PATTERN.get_regex().is_match(&source.get_mask()[offset.saturating_sub(200)..offset]);
            for &(index, match_mode) in self.attributes_by_token.get(token).into_iter().flatten() {
                if source.get_mask()[offset] == text[offset] && (match_mode == MatchMode::Anywhere || is_key()) {
                    mentions.push((index, offset));
                }
            }
        };
        let mut end = 0;
        while let Some(stem) = STEM_PATTERN.get_regex().find_at(text, end) {
            let start = stem.start() - get_identifier_before(text, stem.start()).len();
            end = start + get_leading_identifier(&text[start..]).len();
            match (&text[start..end], &text[end..]) {
                (b"Attribute" | b"attr" | b"CallingConv", [b':', b':', suffix @ ..]) => {
                    record_mention(&text[start..end + 2 + get_leading_identifier(suffix).len()], start);
                }
                (b"MutualExclusions", [b'<', suffix @ ..]) => {
                    let list = suffix.split(|&byte| byte == b'>').next().unwrap_or_default();
                    for name in list.split(|byte| b"[,]".contains(byte)) {
                        record_mention(&[name.trim_ascii(), b"Attr"].concat(), start);
                    }
                }
                (identifier, _) => record_mention(identifier, start),
            }
        }
        for string in self.string_pattern.iter().flat_map(|pattern| pattern.get_regex().find_iter(text)) {
            record_mention(string.as_bytes(), string.start());
        }
        mentions
    }
}
