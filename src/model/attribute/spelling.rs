//! The source spellings of generated and existing attributes.

use crate::model::attribute::Attribute;
use crate::model::common::identifiers::remove_duplicates;
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::common::tree_facts::TreeFacts;
use crate::spec::Syntax;
use crate::text::Pattern;
use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;
use std::sync::LazyLock;

#[derive(Clone, PartialEq)]
pub struct Spelling {
    pub syntax: SpellingSyntax,
    pub name: String,
}

#[derive(Clone, PartialEq)]
pub enum SpellingSyntax {
    /// `__attribute__(())`.
    Gnu,
    Declspec,
    /// `[[ ]]`, with this namespace.
    Brackets(String),
    /// A keyword or a pragma.
    Other,
}

/// One of a spec's `forms`.
#[derive(Clone, PartialEq)]
pub struct ExplicitForm {
    pub spelling: Spelling,
    /// The only language in which this `[[ ]]` spelling is valid.
    pub only_in: Option<Dialect>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema, strum::Display)]
pub enum Dialect {
    C,
    #[serde(rename = "C++")]
    #[strum(to_string = "C++")]
    Cxx,
}

/// A spelling as exposed to templates.
#[derive(Serialize, JsonSchema)]
pub struct SpellingView {
    pub class: SpellingClass,
    /// Set if `class` is `brackets`. Empty for a standard attribute.
    namespace: Option<String>,
    pub word: String,
    only_in: Option<Dialect>,
}

#[derive(PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SpellingClass {
    Gnu,
    Declspec,
    Brackets,
}

impl SpellingView {
    pub fn new(spelling: &Spelling, only_in: Option<Dialect>) -> Self {
        let (class, namespace) = match &spelling.syntax {
            SpellingSyntax::Brackets(namespace) => (SpellingClass::Brackets, Some(namespace.clone())),
            SpellingSyntax::Declspec => (SpellingClass::Declspec, None),
            SpellingSyntax::Gnu | SpellingSyntax::Other => (SpellingClass::Gnu, None),
        };
        Self { class, namespace, word: spelling.name.clone(), only_in }
    }
}

impl ExplicitForm {
    fn parse(text: &str) -> Option<Self> {
        static FORM_PATTERN: LazyLock<Pattern> = LazyLock::new(|| {
            r"(?x) \A(?: __attribute__~\(~\(~(?<gnu>WORD)~\)~\) | __declspec~\(~(?<declspec>WORD)~\)
                | \[\[~(?:(?<namespace>[A-Za-z]\w*)~::~)?(?<brackets>WORD)~\]\] (?i:~in~(?<language>c|c\+\+))? )\z"
                .replace("WORD", r"[A-Za-z_]\w*")
                .replace('~', r"\s*")
                .into()
        });
        let captures = FORM_PATTERN.get_regex().captures(text.as_bytes())?;
        let get_group = |name| captures.name(name).map(|group| &text[group.range()]);
        let syntaxes = [
            ("gnu", SpellingSyntax::Gnu),
            ("declspec", SpellingSyntax::Declspec),
            ("brackets", SpellingSyntax::Brackets(get_group("namespace").unwrap_or_default().into())),
        ];
        let mut candidates = syntaxes.into_iter();
        Some(Self {
            spelling: candidates.find_map(|(name, syntax)| Some(syntax.with_name(get_group(name)?)))?,
            only_in: get_group("language").map(|language| match language.ends_with('+') {
                true => Dialect::Cxx,
                false => Dialect::C,
            }),
        })
    }

    pub(crate) fn lower_forms(texts: &[String], sink: &mut DiagnosticSink) -> Vec<Self> {
        let lower_form = |(index, text): (usize, &String)| {
            let form = Self::parse(text);
            if form.is_none() {
                let help = "write `__attribute__((x))`, `__declspec(x)`, `[[x]]` or `[[acme::x]]`; `in C` or `in C++` may follow brackets";
                let message = format!("`{text}` is not valid attribute syntax");
                sink.reject(FormIsWrittenOut, &format!("forms.{index}"), message, help);
            }
            form
        };
        texts.iter().enumerate().filter_map(lower_form).collect()
    }

    /// The namespace of a scoped `[[ ]]` spelling.
    pub fn get_namespace(&self) -> Option<&str> {
        match &self.spelling.syntax {
            SpellingSyntax::Brackets(name) if !name.is_empty() => Some(name),
            _ => None,
        }
    }
}

impl fmt::Display for ExplicitForm {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.spelling.fmt(f)?;
        (self.only_in).map_or(Ok(()), |language| write!(f, " in {language}"))
    }
}

impl Spelling {
    pub fn expand_syntax(syntax: Syntax, name: &str) -> Vec<Self> {
        let syntaxes = match syntax {
            Syntax::Clang => vec![SpellingSyntax::Gnu, SpellingSyntax::Brackets("clang".into())],
            Syntax::Gcc => vec![SpellingSyntax::Gnu, SpellingSyntax::Brackets("gnu".into())],
            Syntax::Gnu => vec![SpellingSyntax::Gnu],
            Syntax::Declspec => vec![SpellingSyntax::Declspec],
            Syntax::Keyword => vec![SpellingSyntax::Other],
        };
        syntaxes.into_iter().map(|spelling_syntax| spelling_syntax.with_name(name)).collect()
    }

    /// The spellings of `record` in Attr.td.
    pub fn list_from_record(record: &str, facts: TreeFacts) -> Vec<Self> {
        static SPELLING_PATTERN: LazyLock<Pattern> = LazyLock::new(|| r#"\b(\w+)<\s*(?:"(\w*)",\s*)?"(\w+)""#.into());
        let records = facts.get_records();
        let (text, spelling_names) =
            (records.get_entry_text(record).unwrap_or_default(), records.get_field_values("spellings", record));
        let spellings = SPELLING_PATTERN.get_regex().captures_iter(text.as_bytes()).flat_map(|captures| {
            let [class, namespace, name] =
                [1, 2, 3].map(|index| captures.get(index).map_or("", |group| &text[group.range()]));
            match class {
                _ if !spelling_names.iter().any(|spelling_name| spelling_name == name) => Vec::new(),
                "CXX11" | "C2x" | "C23" => {
                    vec![SpellingSyntax::Brackets(namespace.into()).with_name(name)]
                }
                "ClangGCC" => [Syntax::Clang, Syntax::Gcc].map(|syntax| Self::expand_syntax(syntax, name)).concat(),
                "Clang" => Self::expand_syntax(Syntax::Clang, name),
                "GCC" => Self::expand_syntax(Syntax::Gcc, name),
                "GNU" => Self::expand_syntax(Syntax::Gnu, name),
                "Declspec" => Self::expand_syntax(Syntax::Declspec, name),
                _ if class.ends_with("Argument") => Vec::new(),
                _ => Self::expand_syntax(Syntax::Keyword, name),
            }
        });
        remove_duplicates(spellings)
    }

    /// The number of variants that Clang expands `spellings` to: `[[ ]]` counts for C and for C++.
    pub fn count_variants(spellings: &[Self]) -> usize {
        let bracketed = spellings.iter().filter(|spelling| matches!(spelling.syntax, SpellingSyntax::Brackets(_)));
        spellings.len() + bracketed.count()
    }
}

impl SpellingSyntax {
    pub fn with_name(self, name: &str) -> Spelling {
        Spelling { syntax: self, name: name.into() }
    }
}

impl fmt::Display for Spelling {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = &self.name;
        match &self.syntax {
            SpellingSyntax::Gnu => write!(f, "__attribute__(({name}))"),
            SpellingSyntax::Declspec => write!(f, "__declspec({name})"),
            SpellingSyntax::Brackets(namespace) if namespace.is_empty() => write!(f, "[[{name}]]"),
            SpellingSyntax::Brackets(namespace) => write!(f, "[[{namespace}::{name}]]"),
            SpellingSyntax::Other => f.write_str(name),
        }
    }
}

impl Attribute {
    /// All spellings, with the primary one first.
    pub(crate) fn list_spellings(&self) -> Vec<Spelling> {
        let spellings = self.spellings.iter().flat_map(|spelling_name| {
            let standard_spellings =
                self.syntax.iter().flat_map(|syntax| Spelling::expand_syntax(*syntax, spelling_name));
            let namespaced_spelling =
                self.namespace.clone().map(|namespace| SpellingSyntax::Brackets(namespace).with_name(spelling_name));
            standard_spellings.chain(namespaced_spelling)
        });
        remove_duplicates(spellings).into_iter().chain(self.forms.iter().map(|form| form.spelling.clone())).collect()
    }

    /// The one language in which `spelling` is valid, or `None` if it is valid in both.
    pub(crate) fn get_only_dialect(&self, spelling: &Spelling) -> Option<Dialect> {
        let is_listed_once = self.list_spellings().iter().filter(|other| *other == spelling).count() == 1;
        self.forms.iter().find(|form| form.spelling == *spelling && is_listed_once)?.only_in
    }

    /// The `namespace::` prefix of the C++ `[[ ]]` spelling, if `syntax` provides no spelling.
    pub(crate) fn find_required_scope(&self) -> Option<String> {
        let cxx_forms = self.forms.iter().filter(|form| form.only_in != Some(Dialect::C));
        let title_forms = cxx_forms.filter(|form| form.spelling.name == self.get_title());
        let mut namespaces = title_forms.filter_map(|form| match &form.spelling.syntax {
            SpellingSyntax::Brackets(namespace) => Some(namespace),
            SpellingSyntax::Gnu | SpellingSyntax::Declspec | SpellingSyntax::Other => None,
        });
        let namespace = self.namespace.as_ref().or_else(|| namespaces.next());
        let namespace = namespace.filter(|_| self.syntax.is_empty())?;
        Some(format!("{namespace}::").trim_start_matches(':').into())
    }
}

/// Clang's parser maps a spelling to one kind on every target. A second attribute with that
/// spelling is parsed as the owner's kind, and Sema dispatches on the target.
#[derive(Clone, serde::Serialize, schemars::JsonSchema)]
pub struct SpellingOwner {
    /// The owner's enumerator of `ParsedAttr::Kind`, without `AT_`.
    pub(crate) kind: String,
    /// Whether `kind` is a `ParseKind`, for which the parser distinguishes the targets.
    pub(crate) is_shared_kind: bool,
}

impl Attribute {
    /// The names in `spellings`, followed by those in `forms`.
    pub(crate) fn list_spelling_names(&self) -> Vec<String> {
        let form_names = self.forms.iter().map(|form| &form.spelling.name);
        self.spellings.iter().chain(form_names).cloned().collect()
    }
}
