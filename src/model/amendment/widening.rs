//! The targets, spellings and subjects that an `[[amend]]` adds to an attribute of the tree.

use crate::facts::RuleId;
use crate::model::attribute::spelling::{Spelling, SpellingClass, SpellingSyntax, SpellingView};
use crate::model::common::identifiers::{is_identifier, normalize_spelling, remove_duplicates};
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::common::reserved_words::MAX_SPELLING_COUNT;
use crate::model::common::tree_facts::TreeFacts;
use crate::model::subject::Subject;
use crate::model::subject::targets::Targets;
use crate::spec::{self, Syntax};
use schemars::JsonSchema;
use serde::Serialize;

/// Each list contains only the values that the attribute does not have yet.
#[derive(Default, Serialize, JsonSchema)]
pub struct Widening {
    /// Whether the spec sets `targets`, `aliases`, `syntax` or `subjects`.
    pub is_asked_for: bool,
    /// Enumerators of `Triple::ArchType`.
    arches: Vec<String>,
    /// Each has a `word`, and a `namespace` if its `class` is `brackets`.
    spellings: Vec<SpellingView>,
    /// Records to add to the attribute's `SubjectList`.
    pub subjects: Vec<String>,
}

impl Widening {
    pub(crate) fn from_spec(spec: &spec::Amend, record: &str, facts: TreeFacts, sink: &mut DiagnosticSink) -> Self {
        let is_requested =
            !(spec.targets.is_empty() && spec.aliases.is_empty() && spec.syntax.is_empty() && spec.subjects.is_empty());
        if !is_requested || !facts.is_attribute(record) {
            return Self { is_asked_for: is_requested, ..Self::default() };
        }
        if facts.has_trait(record, &["TypeAttr"]) || spec.syntax.contains(&Syntax::Keyword) {
            sink.reject(
                FormIsSupported,
                "name",
                "[[amend]] cannot widen a type attribute or add a keyword",
                "edit Attr.td by hand",
            );
        } else if facts.has_trait(record, &["ParseKind", "SemaHandler"]) {
            let message = format!("{record} shares its handling with other attributes, which would have to change too");
            let help = "define a separate [[attribute]] with that spelling for your target";
            sink.reject(AmendedCanBeWidened, "name", message, help);
        }
        Self {
            is_asked_for: is_requested,
            arches: lower_architectures(spec, record, facts, sink),
            spellings: lower_spellings(spec, record, facts, sink),
            subjects: lower_subjects(spec, record, facts, sink),
        }
    }

    pub(crate) fn adds_non_declspec_spelling(&self) -> bool {
        (self.spellings.iter()).any(|spelling| spelling.class != SpellingClass::Declspec)
    }

    /// The names of the added spellings.
    pub(crate) fn iter_spelling_names(&self) -> impl Iterator<Item = String> {
        self.spellings.iter().map(|spelling| spelling.word.clone())
    }
}

fn lower_architectures(spec: &spec::Amend, record: &str, facts: TreeFacts, sink: &mut DiagnosticSink) -> Vec<String> {
    let (requested, existing) = (Targets::from_spec(&spec.targets, facts, sink), Targets::from_record(record, facts));
    let message = match (requested.list_architectures(facts), existing.list_architectures(facts)) {
        _ if requested.is_unrestricted() => return Vec::new(),
        (Some(mut added), Some(existing_architectures)) => {
            added.retain(|arch| !existing_architectures.contains(arch));
            return added;
        }
        _ if existing.is_unrestricted() => format!("{record} is already available on every target"),
        _ => format!("the targets of {record}, or the new ones, have conditions other than the architecture"),
    };
    sink.reject(AmendedCanBeWidened, "targets", message, "remove `targets`");
    Vec::new()
}

fn lower_spellings(spec: &spec::Amend, record: &str, facts: TreeFacts, sink: &mut DiagnosticSink) -> Vec<SpellingView> {
    let existing_spellings = Spelling::list_from_record(record, facts);
    let aliases = spec.aliases.iter().map(|alias| normalize_spelling(alias));
    let usable_spellings = existing_spellings.iter().filter(|spelling| {
        spelling.syntax != SpellingSyntax::Other && spelling.syntax != SpellingSyntax::Brackets(String::new())
    });
    let primary_spelling = usable_spellings
        .clone()
        .filter(|spelling| Some(&spelling.name) == usable_spellings.clone().next().map(|first| &first.name));
    let alias_spellings = aliases
        .clone()
        .flat_map(|alias| primary_spelling.clone().map(move |spelling| spelling.syntax.clone().with_name(alias)));
    let names = existing_spellings
        .iter()
        .filter(|spelling| spelling.syntax != SpellingSyntax::Other)
        .map(|spelling| &*spelling.name)
        .chain(aliases.clone());
    let syntax_spellings =
        names.flat_map(|name| spec.syntax.iter().flat_map(move |syntax| Spelling::expand_syntax(*syntax, name)));
    let added = remove_duplicates(
        alias_spellings.chain(syntax_spellings).filter(|spelling| !existing_spellings.contains(spelling)),
    );
    let key = if spec.aliases.is_empty() { "syntax" } else { "aliases" };
    for alias in aliases.clone().filter(|alias| !is_identifier(alias)) {
        let help = "use letters, digits and `_`, and do not start with a digit";
        sink.reject(SpellingIsAWord, key, format!("`{alias}` is not a valid spelling"), help);
    }
    for spelling in &added {
        let owner_records = facts.get_records().find_keys_by_field("spellings", &spelling.name);
        if let Some(owner) =
            owner_records.iter().find(|owner| Spelling::list_from_record(owner, facts).contains(spelling))
        {
            let message = format!("`{spelling}` belongs to Clang's attribute {owner}");
            sink.reject(SpellingIsFree, key, message, "choose another spelling");
        }
    }
    if !added.is_empty()
        && Spelling::count_variants(&existing_spellings) + Spelling::count_variants(&added) > MAX_SPELLING_COUNT
    {
        let message = format!("Clang supports at most {MAX_SPELLING_COUNT} spellings of {record}");
        sink.reject(SpellingsFit, key, message, "add fewer: each `[[ ]]` form counts for C and for C++");
    }
    let is_requested = !spec.aliases.is_empty() || !spec.syntax.is_empty();
    let has_semantic_spelling =
        facts.get_listing(RuleId::RecordDetails).get_first_field_value("accessors", record).is_some()
            && !added.is_empty();
    if is_requested && (primary_spelling.clone().next().is_none() || has_semantic_spelling) {
        let message = format!("{record} is a keyword or a standard attribute, or its meaning depends on its spelling");
        sink.reject(AmendedCanBeWidened, key, message, "edit Attr.td by hand");
    }
    added.iter().map(|spelling| SpellingView::new(spelling, None)).collect()
}

fn lower_subjects(spec: &spec::Amend, record: &str, facts: TreeFacts, sink: &mut DiagnosticSink) -> Vec<String> {
    let existing_names = facts.get_records().get_field_values("subjects", record);
    let (mut all_subjects, mut added): (Vec<_>, _) =
        (existing_names.iter().map(|name| Subject::from_name(name, facts)).collect(), Vec::new());
    for (index, name) in spec.subjects.iter().enumerate() {
        let (subject, key) = (Subject::from_name(name, facts), format!("subjects.{index}"));
        subject.check_exists(&key, facts, sink);
        if existing_names.is_empty() || subject.is_statement() || facts.has_trait(record, &["StmtAttr"]) {
            let message =
                format!("{record} has no list of declaration subjects to which `{}` can be added", subject.name);
            sink.reject(AmendedCanBeWidened, &key, message, "edit its handler by hand");
        } else if let Some(reason) = subject.find_unsupported_reason(facts) {
            sink.reject(SubjectIsComplete, &key, format!("`{}` {reason}", subject.name), "remove it from `subjects`");
        } else if !all_subjects.iter().any(|existing_subject| subject.is_kind_of(&existing_subject.list_records())) {
            added.extend(subject.list_records().into_iter().map(String::from));
            all_subjects.push(subject);
        }
    }
    if !added.is_empty() && !Subject::can_format_diagnostic(&all_subjects, facts) {
        let message = format!("this tree has no diagnostic text for the combined subjects of {record}");
        sink.reject(SubjectCanBeNamed, "subjects", message, "edit Attr.td by hand");
    }
    added
}
