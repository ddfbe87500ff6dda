//! The contents of a tree as keyed lists. The rules locate each list.

use crate::text::{List, Pattern, Source, Span};
use foldhash::HashMap;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

/// The rules whose results the program itself reads. In snake case, each is an id in `anchors/`.
#[derive(Clone, Copy, Debug, PartialEq, strum::AsRefStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum RuleId {
    AddressSpaceEntry,
    Architectures,
    BitcodeNumber,
    BitcodeReader,
    BitcodeTest,
    BitcodeWriter,
    BracketsNeedAFlag,
    ClangDocs,
    ClangExclusion,
    ClangRecord,
    Classes,
    CodegenCall,
    CodegenDeclaration,
    CodegenDefinition,
    CodegenGlobal,
    CodegenKeep,
    CodegenKeptCall,
    CodegenLocal,
    CodegenLoop,
    CodegenParameter,
    CodegenRegion,
    CodegenStatement,
    CodegenTable,
    CommonInfo,
    ConventionLowering,
    ConventionMethodLowering,
    ConventionNumber,
    ConventionPrinter,
    ConventionSelection,
    ConventionTargets,
    ConventionVariadic,
    DebugAnnotation,
    DirectiveSubjects,
    ExtractorDrop,
    ExtractorDropString,
    ExtractorInherit,
    Features,
    FlagOption,
    FunctionHelpers,
    HasAttributeIsJoined,
    InlineCompatibility,
    InlineFunction,
    InlineGuard,
    InlineMerge,
    IrRecord,
    LangrefFunction,
    LangrefParameter,
    KeywordMacro,
    LanguageOptions,
    Languages,
    LexerWords,
    LinkPassPipeline,
    ListableAttribute,
    MachineOutliner,
    MachinePassCmakeFiles,
    MachinePassPipeline,
    MarkAccessor,
    MarkList,
    MarkdownDocs,
    MatchRules,
    MatchSubrules,
    OptionField,
    OptionForwarding,
    OptionGeneration,
    OptionMacro,
    OptionParsing,
    OptionRecords,
    OptionReleaseNote,
    OptnoneGuard,
    OutliningTest,
    OwnFunction,
    OwnGlobal,
    ParserFunction,
    ParserParameter,
    ParserReturn,
    ParserSeesScopes,
    PassCmakeFiles,
    PassPipeline,
    PassSource,
    PassTest,
    PragmaList,
    PragmaSyntax,
    ReaderIntKinds,
    RecordDetails,
    Records,
    SemaCase,
    SemaCheck,
    SemaClash,
    SemaDiagnostic,
    SemaHandler,
    SemaMerge,
    SemaNeeds,
    SemaStatement,
    SemaStatementCase,
    SemaStatementValues,
    SpellingDetails,
    Statements,
    StringsAreParsedApart,
    Subjects,
    Targets,
    TypeRecord,
    ZeroIsNoValue,
}

pub trait Facts: Sync {
    /// The entries that the fact or site `id` finds in the unedited tree.
    fn get_listing(&self, id: RuleId) -> &Listing;
}

#[derive(Default)]
pub struct Listing {
    /// The matched list of each source file.
    file_lists: Vec<(Arc<Source>, Arc<List>)>,
    /// The path of each file in `file_lists`.
    paths: Vec<String>,
    fields: BTreeMap<String, Field>,
    /// Whether the field patterns also match inside comments and directives.
    is_raw: bool,
}

struct Field {
    pattern: Pattern,
    /// Extracted on first use: most runs need few of the fields.
    values: OnceLock<FieldValues>,
}

#[derive(Default)]
struct FieldValues {
    /// The values of the first entry with each key.
    by_key: HashMap<String, Vec<String>>,
    keys_by_value: BTreeMap<String, Vec<String>>,
}

impl Listing {
    pub fn new(fields: &BTreeMap<String, Pattern>, is_raw: bool) -> Self {
        let to_field = |(name, pattern): (&String, &Pattern)| {
            (name.clone(), Field { pattern: pattern.clone(), values: OnceLock::new() })
        };
        Self { file_lists: Vec::new(), paths: Vec::new(), fields: fields.iter().map(to_field).collect(), is_raw }
    }

    pub fn add_list(&mut self, path: &str, source: Arc<Source>, list: Arc<List>) {
        self.paths.push(path.into());
        self.file_lists.push((source, list));
    }

    pub fn len(&self) -> usize {
        self.file_lists.iter().map(|(_, list)| list.entries.len()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.file_lists.iter().any(|(_, list)| list.get(key).is_some())
    }

    pub fn has_field(&self, field: &str) -> bool {
        self.fields.contains_key(field)
    }

    pub fn iter_keys(&self) -> impl Iterator<Item = &str> {
        let entries = self.file_lists.iter().flat_map(|(_, list)| &list.entries);
        entries.map(|entry| &*entry.key)
    }

    pub fn get_entry_text(&self, key: &str) -> Option<String> {
        (self.file_lists.iter()).find_map(|(source, list)| Some(source.extract_text(&list.get(key)?.span)))
    }

    /// The path of the file that has the entry `key`, and the entry's span.
    pub fn find_entry_span(&self, key: &str) -> Option<(&str, Span)> {
        let mut files = self.paths.iter().zip(&self.file_lists);
        files.find_map(|(path, (_, list))| Some((&**path, list.get(key)?.span.clone())))
    }

    /// The values of `field` in the entry `key`.
    pub fn get_field_values(&self, field: &str, key: &str) -> Vec<String> {
        let values = self.has_key(key).then(|| self.get_cached_values(field)?.by_key.get(key)).flatten();
        values.cloned().unwrap_or_default()
    }

    pub fn get_first_field_value(&self, field: &str, key: &str) -> Option<String> {
        self.get_field_values(field, key).into_iter().next()
    }

    /// The keys of the entries whose `field` contains `value`.
    pub fn find_keys_by_field(&self, field: &str, value: &str) -> Vec<String> {
        let keys = self.get_cached_values(field).and_then(|values| values.keys_by_value.get(value));
        keys.cloned().unwrap_or_default()
    }

    /// The distinct values of `field` across all entries.
    pub fn iter_field_values(&self, field: &str) -> impl Iterator<Item = &str> + use<'_> {
        let values = self.get_cached_values(field).into_iter();
        values.flat_map(|values| values.keys_by_value.keys().map(String::as_str))
    }

    /// `key`, then each key reached by following `field`. Stops at a cycle.
    pub fn follow_field_chain(&self, field: &str, key: &str) -> Vec<String> {
        let mut chain = vec![key.to_owned()];
        while let Some(next_key) = self.get_first_field_value(field, &chain[chain.len() - 1])
            && !chain.contains(&next_key)
        {
            chain.push(next_key);
        }
        chain
    }

    fn get_cached_values(&self, field: &str) -> Option<&FieldValues> {
        let field = self.fields.get(field)?;
        Some(field.values.get_or_init(|| self.extract_values(&field.pattern)))
    }

    /// Each capture group of each match of `pattern` is a comma-separated list of values.
    fn extract_values(&self, pattern: &Pattern) -> FieldValues {
        let mut field_values = FieldValues::default();
        for (source, list) in &self.file_lists {
            let text = if self.is_raw { source.get_text() } else { source.get_mask() };
            for entry in &list.entries {
                let mut values = Vec::<String>::new();
                for captures in pattern.get_regex().captures_iter(&text[entry.span.clone()]) {
                    let groups = captures.iter().skip(1).flatten();
                    let items = groups.flat_map(|group| group.as_bytes().split(|&byte| byte == b','));
                    let items = items.map(<[u8]>::trim_ascii).filter(|item| !item.is_empty());
                    values.extend(items.map(|item| String::from_utf8_lossy(item).into()));
                }
                for value in &values {
                    field_values.keys_by_value.entry(value.clone()).or_default().push(entry.key.clone());
                }
                field_values.by_key.entry(entry.key.clone()).or_insert(values);
            }
        }
        field_values
    }
}
