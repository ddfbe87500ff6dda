//! The reasons for rejecting a spec, and the sink that collects rejections.

use crate::diagnostic::Diagnostic;
use crate::spec::Origin;

/// Each variant name, in snake case, is a check id. A fork's check with that id overrides it.
#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum RejectionReason {
    // Checks that need only the spec.
    NameIsGiven,
    NameIsAWord,
    SpellingIsAWord,
    NamespaceIsAWord,
    SyntaxIsGiven,
    FormIsWrittenOut,
    FormIsSupported,
    DocIsGiven,
    DocIsShallow,
    DocWithoutAHome,
    ClangKeyWithoutClang,
    KeyWithoutSpelling,
    SuppressesOnFunctions,
    RefersToItself,
    GivenTwice,
    NameIsNoMacro,
    SpellingCanBeWritten,
    SpellingsFit,
    // Arguments.
    ArgumentName,
    ArgumentNamesDiffer,
    OptionalArgumentsComeLast,
    EnumHasValues,
    EnumValuesAreWords,
    EnumValuesCanBeWritten,
    RangeIsForIntegers,
    RangeFits,
    DefaultFits,
    OptionalCanBeNull,
    DependentIsForIntegers,
    ArgumentsFit,
    QuotedIsForEnums,
    ListComesLast,
    TypeStandsAlone,
    ArgumentFitsSubjects,
    RepeatableHasArguments,
    // Statements, members and flags.
    KeyFitsStatements,
    CoversAClass,
    FlagIsAWord,
    FlagCanMarkAll,
    // Options, pragmas and keywords.
    OptionValuesFit,
    MacroIsAnIdentifier,
    PragmaIsValid,
    GnuSpellingExists,
    // Calling conventions and address spaces.
    NumberFits,
    TargetIsGiven,
    RegistersAreValid,
    ResultIsNotSaved,
    SectionIsValid,
    AddressSpaceIsNotTheTargets,
    // List files, tables and debug info.
    ListFileFits,
    TableFits,
    DebugInfoFits,
    // The IR.
    KindTakesNoArguments,
    IntTakesOneArgument,
    IrNameIsAWord,
    IrKeyWithoutIr,
    CodeWithoutKeyword,
    CodeFits,
    NothingToAdd,
    OnWithoutClang,
    KindNeedsAPlace,
    KindHoldsArguments,
    KeywordOnGlobal,
    MetadataOnValue,
    FunctionKey,
    RuleNeedsADefinition,
    ExistingIsSound,
    PreserveAgrees,
    // Requirements and user code.
    RequirementHasASubject,
    RequirementsAgree,
    CodeIsBalanced,
    CodeHasASubject,
    DiagnosticName,
    DiagnosticText,
    // Names that must exist in the tree.
    SubjectIsKnown,
    SubjectCanBeNamed,
    SubjectIsComplete,
    SubsetIsSound,
    SubjectIsInTheLanguage,
    TargetIsKnown,
    LanguageIsKnown,
    OtherIsKnown,
    ExistingExists,
    // Other attributes.
    ImpliedAndExcluded,
    CompanionsAgree,
    NeededCanStandBeside,
    ExcludedHasAClass,
    ImpliedTakesNoArguments,
    ImpliedHasAHandler,
    // Names and numbers that must be unused.
    RecordIsFree,
    SpellingIsFree,
    SpellingCanBeShared,
    NamesakesParseAlike,
    DocsRecordIsFree,
    EnumeratorIsFree,
    CodeIsFree,
    CodeIsNotShared,
    CodeStays,
    // Amendments.
    AmendedIsKnown,
    AmendedIsOne,
    AmendmentDoesSomething,
    AmendedOnce,
    AmendedExcludesAnother,
    AmendedCanBeDocumented,
    AmendedHasAText,
    AmendedDocsRecordIsUsable,
    AmendedDocsAreNotShared,
    AmendedCanBeWidened,
    // Passes.
    PassNameIsAWord,
    PassReadsAMark,
    PassCanBeCopied,
    // `try`.
    PluginCanDoIt,
}

pub(crate) const UNSUPPORTED_FORM_MESSAGE: &str =
    "the only attributes of types that a spec can add are [[calling_convention]] and [[address_space]]";

impl RejectionReason {
    /// Whether the rejection is specific to this tree, so that another tree may accept the spec.
    pub fn is_tree_dependent(self) -> bool {
        matches!(
            self,
            Self::SubjectCanBeNamed
                | Self::RecordIsFree
                | Self::SpellingIsFree
                | Self::SpellingCanBeShared
                | Self::NamesakesParseAlike
                | Self::DocsRecordIsFree
                | Self::EnumeratorIsFree
                | Self::CodeIsFree
                | Self::CodeStays
        )
    }

    /// Whether an earlier release accepted such a spec, so that `remove` must still undo its edits.
    pub fn is_ignored_on_removal(self) -> bool {
        matches!(
            self,
            Self::NameIsNoMacro
                | Self::SpellingCanBeWritten
                | Self::SpellingsFit
                | Self::ArgumentName
                | Self::ArgumentNamesDiffer
                | Self::ArgumentsFit
                | Self::EnumValuesCanBeWritten
                | Self::ExistingIsSound
                | Self::RequirementsAgree
                | Self::SubjectIsInTheLanguage
                | Self::SubjectIsComplete
                | Self::CompanionsAgree
                | Self::NeededCanStandBeside
                | Self::ExcludedHasAClass
                | Self::ImpliedAndExcluded
                | Self::ImpliedTakesNoArguments
                | Self::PassReadsAMark
                | Self::PassCanBeCopied
        )
    }
}

pub struct Rejection {
    pub reason: RejectionReason,
    /// The dotted key of the spec.
    pub key: String,
    pub diagnostic: Diagnostic,
}

/// Collects the rejections of one spec entry.
pub(crate) struct DiagnosticSink<'a> {
    origin: Option<&'a Origin>,
    rejections: &'a mut Vec<Rejection>,
}

impl<'a> DiagnosticSink<'a> {
    pub fn new(origin: Option<&'a Origin>, rejections: &'a mut Vec<Rejection>) -> Self {
        Self { origin, rejections }
    }

    /// Returns the dotted `keys` that are present in the entry.
    pub fn filter_present_keys<'k>(&self, keys: &[&'k str]) -> Vec<&'k str> {
        let is_present = |key: &&str| self.origin.is_some_and(|origin| origin.has_key(key));
        keys.iter().copied().filter(is_present).collect()
    }

    pub fn reject(&mut self, reason: RejectionReason, key: &str, message: impl Into<String>, help: &str) {
        let location = self.origin.map(|origin| origin.locate_key(key));
        let diagnostic = Diagnostic::new(message).with_location(location).with_help(help);
        self.rejections.push(Rejection { reason, key: key.into(), diagnostic });
    }
}
