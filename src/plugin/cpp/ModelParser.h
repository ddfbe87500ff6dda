// Parses model.json into the structs of Model.h, whose strings point into it.
// The same llvm-attr wrote both, so the JSON is not validated.

#pragma once

#include "Model.h"
#include "llvm/Support/JSON.h"

namespace llvm_attr::parser {

using JSON = llvm::json::Value;

inline void read(const JSON &From, StringRef &To) { To = *From.getAsString(); }
inline void read(const JSON &From, int64_t &To) { To = *From.getAsInteger(); }
inline void read(const JSON &From, bool &To) { To = *From.getAsBoolean(); }

/// Names has the JSON string of each enumerator, in order.
template <typename EnumT>
void readEnum(const JSON &From, EnumT &To, const NameList &Names) {
  To = EnumT(llvm::find(Names, *From.getAsString()) - Names.begin());
}

inline void read(const JSON &From, IRKind &To) {
  readEnum(From, To, {"string", "metadata", "annotation", "existing", "none"});
}

inline void read(const JSON &From, IRPosition &To) {
  readEnum(From, To, {"everywhere", "definition", "call", "return", "nowhere"});
}

inline void read(const JSON &From, SpellingSyntax &To) {
  readEnum(From, To, {"Gnu", "Declspec", "Cxx11", "C23"});
}

inline void read(const JSON &From, ArgumentType &To) {
  readEnum(From, To,
           {"string", "identifier", "enum", "int", "unsigned", "bool", "param",
            "function", "expr"});
}

template <typename T> void read(const JSON &From, std::vector<T> &To);

#define READ_FIELD(NAME) read(*From.getAsObject()->get(#NAME), To.NAME)

inline void read(const JSON &From, SpellingSpec &To) {
  READ_FIELD(Syntax);
  READ_FIELD(Scope);
  READ_FIELD(Word);
}

inline void read(const JSON &From, ArgumentSpec &To) {
  READ_FIELD(Name);
  READ_FIELD(StringKey);
  READ_FIELD(DefaultText);
  READ_FIELD(DefaultSource);
  READ_FIELD(Type);
  READ_FIELD(Values);
  READ_FIELD(Min);
  READ_FIELD(Max);
  READ_FIELD(DefaultNumber);
  READ_FIELD(IsList);
  READ_FIELD(IsOptional);
  READ_FIELD(IsQuoted);
  READ_FIELD(IsStoredAsNumber);
  READ_FIELD(ForbidsComma);
  read(*From.getAsObject()->get("Type"), To.TypeName);
}

inline void read(const JSON &From, DiagnosticSpec &To) {
  READ_FIELD(Name);
  READ_FIELD(Text);
}

inline void read(const JSON &From, ConflictSpec &To) {
  READ_FIELD(Winner);
  READ_FIELD(Loser);
}

inline void read(const JSON &From, AttributeSpec &To) {
  READ_FIELD(Name);
  READ_FIELD(Title);
  READ_FIELD(IRName);
  READ_FIELD(Kind);
  READ_FIELD(Position);
  READ_FIELD(Spellings);
  READ_FIELD(Arguments);
  READ_FIELD(Diagnostics);
  READ_FIELD(Conflicts);
  READ_FIELD(Subjects);
  READ_FIELD(SubjectRecords);
  READ_FIELD(Targets);
  READ_FIELD(Languages);
  READ_FIELD(Requirements);
  READ_FIELD(Excludes);
  READ_FIELD(Implies);
  READ_FIELD(Needs);
  READ_FIELD(Exclusions);
  READ_FIELD(Attached);
  READ_FIELD(Displaced);
  READ_FIELD(StringKeys);
  READ_FIELD(IsRepeatable);
  READ_FIELD(CoversMembers);
  READ_FIELD(IsWrongSubjectError);
  READ_FIELD(SuppressesOptNone);
  READ_FIELD(IsOnDeclarations);
  READ_FIELD(IsOnStatements);
  READ_FIELD(IsOnParameter);
  READ_FIELD(IsInIR);
  READ_FIELD(IsFunctionAttribute);
  READ_FIELD(IsReturnAttribute);
  READ_FIELD(NeedsPointer);
  READ_FIELD(MarksBodies);
  READ_FIELD(MarksCalls);
  READ_FIELD(MarksArguments);
  READ_FIELD(MarksLocals);
  READ_FIELD(MarksFields);
  READ_FIELD(MarksLoops);
  READ_FIELD(KeepsCalls);
  READ_FIELD(Table);
  READ_FIELD(MachOSection);
  READ_FIELD(IsOnFunction);
  READ_FIELD(IsOnGlobal);
  READ_FIELD(IsListable);
  READ_FIELD(HasDebugInfo);
  READ_FIELD(IsPreserved);
  READ_FIELD(MarksCallsByCallee);
  READ_FIELD(KeepsParameters);
  READ_FIELD(KeepsSignature);
  READ_FIELD(RestrictsInlining);
  READ_FIELD(PreventsInlining);
  READ_FIELD(PreventsOutlining);
  READ_FIELD(Keyword);
  READ_FIELD(PragmaNamespace);
  READ_FIELD(PragmaWord);
  READ_FIELD(PragmaSubjects);
  READ_FIELD(IsPragmaEnclosing);
}

inline void read(const JSON &From, OptionSpec &To) {
  READ_FIELD(Name);
  READ_FIELD(Flag);
  READ_FIELD(MacroName);
  READ_FIELD(Value);
}

inline void read(const JSON &From, AddressSpaceSpec &To) {
  READ_FIELD(Spelling);
  READ_FIELD(Keyword);
  READ_FIELD(Section);
  READ_FIELD(MachOSection);
  READ_FIELD(Targets);
  READ_FIELD(Number);
}

inline void read(const JSON &From, ModelSpec &To) {
  READ_FIELD(Attributes);
  READ_FIELD(Options);
  READ_FIELD(AddressSpaces);
}

#undef READ_FIELD

template <typename T> void read(const JSON &From, std::vector<T> &To) {
  for (const JSON &Item : *From.getAsArray())
    read(Item, To.emplace_back());
}

} // namespace llvm_attr::parser
