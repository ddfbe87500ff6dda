// The attributes of the specs, as llvm-attr has lowered them.
// src/plugin/model.rs writes and explains each field.

#pragma once

#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>
#include <vector>

namespace llvm_attr {

using llvm::StringRef;
using NameList = std::vector<StringRef>;

enum class IRKind { String, Metadata, Annotation, Existing, None };
enum class IRPosition { Everywhere, Definition, Call, Return, Nowhere };
enum class SpellingSyntax { GNU, Declspec, CXX11, C23 };
enum class ArgumentType {
  String,
  Identifier,
  Enum,
  Int,
  Unsigned,
  Bool,
  Param,
  Function,
  Expr,
};

struct SpellingSpec {
  SpellingSyntax Syntax;
  StringRef Scope, Word;

  std::string getFullName() const {
    return Scope.empty() ? Word.str() : Scope.str() + "::" + Word.str();
  }
};

struct ArgumentSpec {
  StringRef Name, TypeName, StringKey, DefaultText, DefaultSource;
  ArgumentType Type;
  NameList Values;
  int64_t Min, Max, DefaultNumber;
  bool IsList, IsOptional, IsQuoted, IsStoredAsNumber, ForbidsComma;

  bool isText() const { return Type <= ArgumentType::Enum; }
  bool isWord() const {
    return isText() && Type != ArgumentType::String && !IsQuoted;
  }
};

struct DiagnosticSpec {
  StringRef Name, Text;
};

struct ConflictSpec {
  StringRef Winner, Loser;
};

struct AttributeSpec {
  StringRef Name, Title, IRName, Table, MachOSection, Keyword, PragmaNamespace,
      PragmaWord;
  IRKind Kind;
  IRPosition Position;
  std::vector<SpellingSpec> Spellings;
  std::vector<ArgumentSpec> Arguments;
  std::vector<DiagnosticSpec> Diagnostics;
  std::vector<ConflictSpec> Conflicts;
  NameList Subjects, SubjectRecords, Targets, Languages, Requirements, Excludes,
      Implies, Needs, Exclusions, Attached, Displaced, StringKeys,
      PragmaSubjects;
  bool IsRepeatable, CoversMembers, IsWrongSubjectError, SuppressesOptNone,
      IsOnDeclarations, IsOnStatements, IsOnParameter, IsInIR,
      IsFunctionAttribute, IsReturnAttribute, NeedsPointer, MarksBodies,
      MarksCalls, MarksArguments, MarksLocals, MarksFields, MarksLoops,
      IsOnFunction, IsOnGlobal, IsListable, HasDebugInfo, IsPreserved,
      MarksCallsByCallee, KeepsCalls, KeepsParameters, KeepsSignature,
      RestrictsInlining, PreventsInlining, PreventsOutlining, IsPragmaEnclosing;
};

struct OptionSpec {
  StringRef Name, Flag, MacroName;
  int64_t Value;
};

struct AddressSpaceSpec {
  StringRef Spelling, Keyword, Section, MachOSection;
  NameList Targets;
  int64_t Number;
};

struct ModelSpec {
  std::vector<AttributeSpec> Attributes;
  std::vector<OptionSpec> Options;
  std::vector<AddressSpaceSpec> AddressSpaces;
};

const ModelSpec &getModel();

using Spec = const AttributeSpec *;

const std::vector<Spec> &specs();
/// Returns the attribute with this record name in any letter case, or null.
Spec findSpec(StringRef Name);

} // namespace llvm_attr
