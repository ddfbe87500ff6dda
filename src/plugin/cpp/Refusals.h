// What only this Clang can tell of a spec. `try` shows it as a refusal.

#pragma once

#include "Attribute.h"
#include "llvm/IR/Attributes.h"

namespace llvm_attr {

/// Whether Clang has Name as a keyword or a macro of its own.
inline bool isReservedName(Sema &S, StringRef Name) {
  static const char *const Keywords[] = {
#define KEYWORD(NAME, FLAGS) #NAME,
#define ALIAS(NAME, TOKEN, FLAGS) NAME,
#include "clang/Basic/TokenKinds.def"
  };
  // The macros of the command line follow.
  StringRef BuiltIn =
      StringRef(S.PP.getPredefines()).split("<command line>").first;
  const MacroInfo *Macro = S.PP.getMacroInfo(S.PP.getIdentifierInfo(Name));
  return llvm::is_contained(Keywords, Name) ||
         (Macro && Macro->isBuiltinMacro()) ||
         BuiltIn.contains(("#define " + Name + " ").str()) ||
         BuiltIn.contains(("#define " + Name + "(").str());
}

inline void checkOptions(Sema &S) {
  for (const OptionSpec &Option : getModel().Options) {
    bool HasMacro =
        !Option.MacroName.empty() && isReservedName(S, Option.MacroName);
    if (HasMacro || isBuiltInLanguage(Option.Name, S.getLangOpts()))
      S.Diags.Report(
          customError(S.Diags, "`%0`: this Clang already has the name `%1`"))
          << Option.Flag << (HasMacro ? Option.MacroName : Option.Name);
  }
}

inline void checkAddressSpaces(Sema &S) {
  for (const AddressSpaceSpec &Space : getModel().AddressSpaces) {
    auto Refuse = [&](StringRef Reason, StringRef Name) {
      S.Diags.Report(customError(S.Diags, "`%0`: this Clang %1 `%2`"))
          << Space.Spelling << Reason << Name;
    };
    if (AttributeCommonInfo::getParsedKind(
            &S.Context.Idents.get(Space.Spelling), nullptr,
            AttributeCommonInfo::AS_GNU) !=
        AttributeCommonInfo::UnknownAttribute)
      Refuse("already has the spelling", Space.Spelling);
    if (!Space.Keyword.empty() && isReservedName(S, Space.Keyword))
      Refuse("already has the name", Space.Keyword);
    for (StringRef Name : Space.Targets)
      if (!isTarget(Name, llvm::Triple()))
        Refuse("tells a plugin of no target", Name);
  }
}

inline void checkSpec(Sema &S, Spec Of) {
  auto Refuse = [&](const Twine &Why) {
    S.Diags.Report(customError(S.Diags, "%0"))
        << ("`" + Of->Title + "`: this Clang " + Why).str();
  };
  ASTContext &Ctx = S.Context;
  for (const SpellingSpec &One : Of->Spellings)
    if (AttributeCommonInfo::getParsedKind(
            &Ctx.Idents.get(One.Word),
            One.Scope.empty() ? nullptr : &Ctx.Idents.get(One.Scope),
            toClangSyntax(One.Syntax)) != AttributeCommonInfo::UnknownAttribute)
      return Refuse("has the spelling `" + One.getFullName() +
                    "` already, which a plugin cannot share");
  if (!Of->Keyword.empty() && isReservedName(S, Of->Keyword))
    Refuse("already has the name `" + Of->Keyword + "`");
  for (StringRef Name : Of->SubjectRecords)
    if (!Name.ends_with_insensitive("Stmt") &&
        !isSubject(Name, Ctx.getTranslationUnitDecl()))
      Refuse("tells a plugin of no subject `" + Name + "`");
  for (StringRef Name : Of->Targets)
    if (!isTarget(Name, llvm::Triple()))
      Refuse("tells a plugin of no target `" + Name + "`");
  for (StringRef Name : Of->Languages)
    if (!isLanguage(Name, Ctx.getLangOpts()))
      Refuse("tells a plugin of no language `" + Name + "`");
  for (const NameList *Names : {&Of->Excludes, &Of->Implies, &Of->Needs})
    for (StringRef Name : *Names)
      if (std::optional<attr::Kind> Kind = findBuiltIn(Name);
          !Kind && !findSpec(Name))
        Refuse("has no attribute with the name `" + Name + "`");
      else if (Names == &Of->Implies && !findSpec(Name) &&
               !createBuiltIn(Ctx, *Kind))
        Refuse("cannot imply `" + Name + "`, which takes arguments");
  if (Of->Kind != IRKind::Existing)
    return;
  using llvm::Attribute;
  Attribute::AttrKind Kind = Attribute::getAttrKindFromName(Of->IRName);
  if (!Attribute::isEnumAttrKind(Kind) ||
      (Of->IsFunctionAttribute && !Attribute::canUseAsFnAttr(Kind)) ||
      (Of->IsOnParameter && !Attribute::canUseAsParamAttr(Kind)) ||
      (Of->IsReturnAttribute && !Attribute::canUseAsRetAttr(Kind)))
    Refuse("has no plain IR keyword `" + Of->IRName + "` for that place");
}

} // namespace llvm_attr
