//! The keys of a rule file. docs/rules.md explains them.

use crate::diagnostic::{Error, Location};
use crate::document::Document;
use crate::facts::RuleId;
use crate::text::{Extent, InsertPosition, Language, Layout, ListPattern, NewSection, Pattern, ScopeStep, Spacing};
use serde::{Deserialize, Deserializer};
use std::collections::BTreeMap;

/// The title prefix of a diagnostic that is caused by a bug in a rule.
pub const RULE_FAILED: &str = "a rule failed";

pub type Expression = String;
pub type Template = String;

/// A rule file without its sites. Each site is deserialized separately, as two tables.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RuleFile {
    /// The paths of the target file across releases. The first that exists is used.
    #[serde(default)]
    pub file: Vec<String>,
    pub language: Option<Language>,
    /// Whether a tree may lack the target file, as for docs, tests and editor files.
    #[serde(default)]
    pub optional: bool,
    /// The template of the target file without entries. The file then exists only while it has any.
    pub create: Option<String>,
    /// The defaults of `unless` and `because` for the lists of this file.
    pub unless: Option<Expression>,
    pub because: Option<String>,
    #[serde(default)]
    pub fact: Vec<Fact>,
    #[serde(default, rename = "site")]
    _site: Vec<serde::de::IgnoredAny>,
    #[serde(default)]
    pub test: Vec<NewFile>,
    #[serde(default)]
    pub source: Vec<NewFile>,
    #[serde(default)]
    pub check: Vec<Check>,
    #[serde(default)]
    pub verify: Vec<VerifyRule>,
    #[serde(default)]
    pub name: Vec<NameRule>,
    #[serde(default)]
    pub r#let: BTreeMap<String, Expression>,
    #[serde(default)]
    pub snippet: BTreeMap<String, Template>,
}

/// The kind of entry that a rule applies to. The rule is evaluated once per entry.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, Hash, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    #[default]
    Attribute,
    Amend,
    Option,
    CallingConvention,
    AddressSpace,
    Pass,
    /// A calling convention or an address space.
    TypeAttribute,
    /// All the specs together.
    Run,
    /// An attribute that `audit` finds in the tree.
    Audit,
}

impl EntryKind {
    /// The member of `run` that lists the entries of this kind.
    pub fn get_list_name(self) -> Option<&'static str> {
        match self {
            Self::Attribute => Some("attributes"),
            Self::Amend => Some("amendments"),
            Self::Option => Some("options"),
            Self::CallingConvention => Some("calling_conventions"),
            Self::AddressSpace => Some("address_spaces"),
            Self::Pass => Some("passes"),
            Self::TypeAttribute | Self::Run | Self::Audit => None,
        }
    }

    /// Whether a rule of this kind applies to an entry of `entry_kind`.
    pub fn includes(self, entry_kind: Self) -> bool {
        self == entry_kind
            || self == Self::TypeAttribute && matches!(entry_kind, Self::CallingConvention | Self::AddressSpace)
    }

    /// The rules whose output defines an entry of this kind. Its ownership decides that of the rest.
    pub fn list_defining_rules(self) -> &'static [RuleId] {
        match self {
            Self::Attribute => &[RuleId::ClangRecord, RuleId::IrRecord],
            Self::Option => &[RuleId::OptionField],
            Self::CallingConvention | Self::AddressSpace => &[RuleId::TypeRecord],
            Self::Pass => &[RuleId::PassSource],
            Self::Amend | Self::TypeAttribute | Self::Run | Self::Audit => &[],
        }
    }

    /// The sites whose keys are the names of all entries of this kind in a tree.
    pub fn list_index_sites(self) -> &'static [RuleId] {
        match self {
            Self::Pass => &[RuleId::PassPipeline, RuleId::MachinePassPipeline, RuleId::LinkPassPipeline],
            other_kind => other_kind.list_defining_rules(),
        }
    }

    /// The id of the entry `name` in the ledger and in commit trailers.
    pub fn format_id(self, name: &str) -> String {
        match self {
            Self::Amend => format!("amend {name}"),
            Self::Option => format!("option {name}"),
            _ => name.into(),
        }
    }
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The entry is generated, and `remove` deletes it.
    #[default]
    Own,
    /// The entry belongs to the tree. It is added or changed without confirmation, and `remove`
    /// keeps it.
    Rewrite,
    /// The entry belongs to the tree and must be deleted.
    Delete,
}

/// The file and TOML table that define a rule.
#[derive(Clone, Default)]
pub struct RuleLocation {
    pub(super) document: Document,
    /// The dotted path of the rule's table.
    pub(super) path: String,
    pub is_built_in: bool,
}

/// A list in a file.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fact {
    pub id: String,
    #[serde(skip)]
    pub location: RuleLocation,
    #[serde(skip)]
    pub target: Target,

    #[serde(default)]
    pub scope: Vec<ScopeStep>,
    pub entry: Pattern,
    #[serde(default)]
    pub extent: Extent,
    pub holds: Option<Pattern>,
    #[serde(default)]
    pub nested: bool,
    #[serde(default)]
    pub raw: bool,
    #[serde(default)]
    pub fields: BTreeMap<String, Pattern>,
    /// The directory in which to search for the files that the target file includes.
    pub includes: Option<String>,
    /// A directory whose files are also read.
    pub directory: Option<String>,
    /// A condition under which the tree does not need this list, and the explanation for the user.
    pub unless: Option<Expression>,
    pub because: Option<String>,
}

/// The keys of a `[[site]]` that make up its [`Fact`].
pub(super) const FACT_KEYS: [&str; 12] = [
    "id",
    "scope",
    "entry",
    "extent",
    "holds",
    "nested",
    "raw",
    "fields",
    "includes",
    "directory",
    "unless",
    "because",
];

/// A list, and what to write to it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Site {
    #[serde(skip)]
    pub list: Fact,

    #[serde(default, rename = "for")]
    pub entry_kind: EntryKind,
    pub when: Option<Expression>,
    pub suppresses: Option<String>,
    pub each: Option<Expression>,
    #[serde(default = "get_default_key")]
    pub key: Expression,
    #[serde(default = "get_default_owns")]
    pub owns: Expression,
    /// The spec chooses the keys, so a key may belong to upstream and `owns` cannot list them all.
    #[serde(default)]
    pub free_keys: bool,
    pub text: Option<Template>,
    pub template: Option<String>,
    /// A key from format 2. Its only effect is to mark a site without a text as retired.
    pub former: Option<String>,
    /// The id that the site had in format 2, when it generated other text.
    pub replaces: Option<String>,
    /// Makes the entries helpers. Each is kept while an entry of these sites references its key.
    #[serde(default, deserialize_with = "deserialize_site_ids")]
    pub used_by: Vec<String>,
    /// Matches the entries of `used_by` that use the helper. By default, those that contain its key.
    pub used_as: Option<Pattern>,
    /// The base indent for formatting the text. If `None`, the text is inserted unformatted.
    pub indent: Option<u8>,
    #[serde(default)]
    pub mode: Mode,

    #[serde(default)]
    pub place: InsertPosition,
    /// Whether the entries keep their order in the spec.
    #[serde(default)]
    pub ordered: bool,
    #[serde(default)]
    pub spacing: Spacing,
    #[serde(default)]
    pub commented: bool,
    pub terminator: Option<String>,
    pub join: Option<String>,
    pub count: Option<Pattern>,
    pub section: Option<NewSection>,
}

fn get_default_key() -> Expression {
    "name".into()
}

fn get_default_owns() -> Expression {
    "[name]".into()
}

/// The file that a rule reads or edits.
#[derive(Clone, Default)]
pub struct Target {
    pub paths: Vec<String>,
    pub language: Option<Language>,
    pub optional: bool,
    pub create: Option<String>,
}

/// A whole new file: a `[[test]]` or a `[[source]]`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewFile {
    pub id: String,
    #[serde(skip)]
    pub location: RuleLocation,
    #[serde(skip)]
    pub is_test: bool,
    #[serde(default, rename = "for")]
    pub entry_kind: EntryKind,
    /// A tree without this directory has no tests of this kind.
    pub folder: String,
    pub when: Expression,
    /// A list. The rule writes one file for each `item`.
    pub each: Option<Expression>,
    /// The file's path relative to `folder`.
    pub path: Expression,
    /// Every value that `path` can have.
    pub owns: Expression,
    pub text: Option<Template>,
    pub template: Option<String>,
    /// A key from format 2. It has no effect.
    pub former: Option<String>,
    /// Makes the file a helper. It is kept while one of these sites has an entry.
    #[serde(default, deserialize_with = "deserialize_site_ids")]
    pub used_by: Vec<String>,
}

/// A reason to reject a spec, or a finding of `audit`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub id: String,
    #[serde(skip)]
    pub location: RuleLocation,
    #[serde(default, rename = "for")]
    pub entry_kind: EntryKind,
    /// Whether to evaluate this check first, because other checks depend on it.
    #[serde(default)]
    pub first: bool,
    pub each: Option<Expression>,
    pub when: Expression,
    pub message: Template,
    #[serde(default)]
    pub help: Template,
    /// The spec key that the diagnostic points to.
    #[serde(default)]
    pub at: Template,
    /// For `audit`: the site and the entry key that the diagnostic points to.
    pub site: Option<String>,
    pub key: Option<Expression>,
    /// For `audit`: evaluates the check once for the tree. Each `item` of `each` names a finding.
    #[serde(default)]
    pub global: bool,
    /// Whether the finding is only a note, which does not cause a failure.
    #[serde(default)]
    pub note: bool,
}

/// Files that contain no generated entry, but that `verify` must still compile or run.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VerifyRule {
    pub id: String,
    #[serde(skip)]
    pub location: RuleLocation,
    #[serde(default, rename = "for")]
    pub entry_kind: EntryKind,
    pub when: Expression,
    /// Files that do not exist in the tree are skipped.
    pub files: Vec<String>,
}

/// A kind of identifier that generated entries define and that other code may use.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NameRule {
    pub id: String,
    #[serde(skip)]
    pub location: RuleLocation,
    /// The sites whose entries define such names.
    pub sites: Vec<String>,
    /// The first capture group is the defined name.
    pub defined: Pattern,
    /// Renders as the regex for a use of the name `item`.
    pub used: Template,
    /// Whether only uses on an object of the attribute's class count. The match must start at the
    /// `->`, `.` or `::`.
    #[serde(default)]
    pub member: bool,
    /// The spec key that can preserve the name. `help` explains how.
    pub at: String,
    pub help: Template,
}

/// A `[let]` or a `[snippet]`.
pub struct NamedDefinition {
    pub source: String,
    pub location: RuleLocation,
}

/// The source of the text that a rule generates.
#[derive(Clone, Copy)]
pub enum TextSource<'a> {
    Inline(&'a str),
    /// A path relative to `templates/`.
    File(&'a str),
}

impl<'a> TextSource<'a> {
    fn from_keys(text: &'a Option<Template>, file: &'a Option<String>) -> Self {
        let inline = Self::Inline(text.as_deref().unwrap_or_default());
        file.as_deref().map_or(inline, Self::File)
    }
}

impl RuleLocation {
    /// Returns the location of `key` in the rule, or of the rule itself if `key` is `""`.
    pub fn locate_key(&self, key: &str) -> Location {
        self.document.locate_key(&format!("{}.{key}", self.path))
    }

    /// Adds the rule's location to each Jinja failure in `error` that has no location.
    pub fn attach_to_error(&self, error: Error) -> Error {
        error.map(|diagnostic| match diagnostic.title.starts_with(RULE_FAILED) {
            true => diagnostic.with_default_location(|| self.locate_key("")),
            false => diagnostic,
        })
    }

    /// Returns the location of the top-level `key` in the rule's file.
    pub fn locate_top_level_key(&self, key: &str) -> Location {
        self.document.locate_key(key)
    }
}

impl Fact {
    pub fn get_list_pattern(&self) -> ListPattern<'_> {
        ListPattern {
            scope: &self.scope,
            head: &self.entry,
            extent: self.extent,
            required_pattern: self.holds.as_ref(),
            includes_nested: self.nested,
            is_raw: self.raw,
        }
    }
}

impl Site {
    pub fn get_id(&self) -> &str {
        &self.list.id
    }

    pub fn get_layout(&self) -> Layout<'_> {
        Layout {
            position: &self.place,
            spacing: self.spacing,
            includes_comment: self.commented,
            terminator: self.terminator.as_deref(),
            join_operator: self.join.as_deref(),
        }
    }

    pub fn get_text_source(&self) -> TextSource<'_> {
        TextSource::from_keys(&self.text, &self.template)
    }

    /// Returns the operator that joins entries, or else their terminator.
    pub fn get_separator(&self) -> &str {
        (self.join.as_deref().or(self.terminator.as_deref())).unwrap_or_default()
    }

    /// Whether the site only removes entries that an earlier release generated.
    pub fn is_retired(&self) -> bool {
        self.when.as_deref() == Some("false") || self.former.is_some() && self.text.is_none() && self.template.is_none()
    }

    /// Makes the site edit the position that `other` locates.
    pub(super) fn copy_anchors(&mut self, other: &Self) {
        self.place = other.place.clone();
        self.list.scope = other.list.scope.clone();
        self.list.target = other.list.target.clone();
        (self.list.unless, self.list.because) = (other.list.unless.clone(), other.list.because.clone());
    }
}

impl NewFile {
    pub fn get_text_source(&self) -> TextSource<'_> {
        TextSource::from_keys(&self.text, &self.template)
    }
}

fn deserialize_site_ids<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a site's id, or a list of them")]
    enum Ids {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Ids::deserialize(deserializer)? {
        Ids::One(id) => vec![id],
        Ids::Many(ids) => ids,
    })
}
