// Connects the parser of list files to the plugin's attributes.

#pragma once

#include "Carrier.h"
#include "Shared.h"

namespace clang::attribute_lists {

inline IdentifierLoc *createWord(ASTContext &Ctx, IdentifierInfo *Name,
                                 SourceLocation Loc) {
#if CLANG_VERSION_MAJOR >= 21
  return new (Ctx) IdentifierLoc(Loc, Name);
#else
  return IdentifierLoc::create(Ctx, Loc, Name);
#endif
}

inline void addParsedAttr(ParsedAttributes &Attrs, IdentifierInfo *Scope,
                          IdentifierInfo *Name, SourceLocation Loc,
                          MutableArrayRef<ArgsUnion> Args) {
  auto Form = Scope ? ParsedAttr::Form::CXX11() : ParsedAttr::Form::GNU();
  SourceRange Range(Loc, SourceLocation());
#if CLANG_VERSION_MAJOR >= 21
  Attrs.addNew(Name, Range, {Scope, Loc}, Args.data(), Args.size(), Form);
#else
  Attrs.addNew(Name, Range, Scope, Loc, Args.data(), Args.size(), Form);
#endif
}

} // namespace clang::attribute_lists

namespace llvm_attr {

inline std::vector<attribute_lists::ListableAttr> listListableAttrs() {
  using attribute_lists::ListableAttr;
  std::vector<ListableAttr> All;
  for (Spec Of : specs()) {
    if (!Of->IsListable)
      continue;
    ListableAttr &New = All.emplace_back();
    New.Matches = [Of](const Attr *A) {
      std::optional<Written> One = Written::of(A);
      return One && One->Name == Of->Name;
    };
    auto IsGNU = [](const SpellingSpec &One) {
      return One.Syntax == SpellingSyntax::GNU;
    };
    for (const SpellingSpec &One : Of->Spellings) {
      New.Spellings.push_back(One.Word);
      if (New.Scope.empty() && llvm::none_of(Of->Spellings, IsGNU))
        New.Scope = One.Scope;
    }
    for (const ArgumentSpec &Arg : Of->Arguments)
      New.Words.push_back(Arg.isWord());
    New.Flags = Of->IsOnFunction * ListableAttr::Functions +
                Of->IsOnGlobal * ListableAttr::Globals +
                Of->IsRepeatable * ListableAttr::Repeatable;
  }
  return All;
}

} // namespace llvm_attr
