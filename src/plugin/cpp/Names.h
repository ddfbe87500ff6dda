// What the words of a spec mean to this Clang. A tree has them in Attr.td.

#pragma once

#include "Model.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/DeclObjC.h"
#include "clang/Basic/TargetInfo.h"
#include "llvm/ADT/StringExtras.h"

namespace llvm_attr {

using namespace clang;

/// Clang's own attribute, by its record.
inline std::optional<attr::Kind> findBuiltIn(StringRef Name) {
  static const std::pair<const char *, attr::Kind> All[] = {
#define ATTR(NAME) {#NAME, attr::NAME},
#include "clang/Basic/AttrList.inc"
  };
  for (const auto &[Known, Kind] : All)
    if (Name.equals_insensitive(Known))
      return Kind;
  return std::nullopt;
}

template <typename AttrT>
auto createPlain(ASTContext &Ctx, int) -> decltype(AttrT::CreateImplicit(Ctx)) {
  return AttrT::CreateImplicit(Ctx);
}
template <typename> Attr *createPlain(ASTContext &, ...) { return nullptr; }

/// Null if it takes arguments.
inline Attr *createBuiltIn(ASTContext &Ctx, attr::Kind Kind) {
  switch (Kind) {
#define ATTR(NAME)                                                             \
  case attr::NAME:                                                             \
    return createPlain<NAME##Attr>(Ctx, 0);
#include "clang/Basic/AttrList.inc"
  }
  return nullptr;
}

/// None if Clang has no such class of declarations.
inline std::optional<bool> isOfClass(StringRef Name, Decl::Kind Kind) {
  static const struct {
    const char *Name;
    Decl::Kind First, Last;
  } All[] = {
#define ABSTRACT_DECL(DECL)
#define DECL(NAME, BASE) {#NAME, Decl::NAME, Decl::NAME},
#define DECL_RANGE(NAME, FIRST, LAST) {#NAME, Decl::FIRST, Decl::LAST},
#include "clang/AST/DeclNodes.inc"
  };
  std::optional<bool> Is;
  for (const auto &Class : All)
    if (Name.equals_insensitive(Class.Name))
      Is = Is.value_or(false) || (Class.First <= Kind && Kind <= Class.Last);
  return Is;
}

/// None for a subject that is not known here.
inline std::optional<bool> isSubject(StringRef Name, const Decl *D) {
  const auto *V = dyn_cast<VarDecl>(D);
  const auto *Field = dyn_cast<FieldDecl>(D);
  const auto *Class = dyn_cast<RecordDecl>(D);
  const auto *Method = dyn_cast<CXXMethodDecl>(D);
  const auto *Message = dyn_cast<ObjCMethodDecl>(D);
  const FunctionType *Called = D->getFunctionType();
  const std::pair<const char *, bool> Subsets[] = {
      {"GlobalVar", V && V->hasGlobalStorage()},
      {"LocalVar", V && V->hasLocalStorage() && !isa<ParmVarDecl>(V)},
      {"NonLocalVar", V && !V->hasLocalStorage()},
      {"NonParmVar", V && !isa<ParmVarDecl, ImplicitParamDecl>(V)},
      {"SharedVar", V && V->hasGlobalStorage() && !V->getTLSKind()},
      {"NonTLSGlobalVar", V && V->hasGlobalStorage() && !V->getTLSKind()},
      {"TLSVar", V && V->getTLSKind()},
      {"ExternalGlobalVar", V && V->hasGlobalStorage() &&
                                V->getStorageClass() != SC_Static &&
                                !V->isLocalExternDecl()},
      {"NonBitField", Field && !Field->isBitField()},
      {"Struct", Class && !Class->isUnion()},
      {"NonStaticCXXMethod", Method && !Method->isStatic()},
      {"ObjCInstanceMethod", Message && Message->isInstanceMethod()},
      {"FunctionLike", D->getFunctionType(/*BlocksToo=*/false)},
      {"HasFunctionProto", isa_and_nonnull<FunctionProtoType>(Called) ||
                               isa<ObjCMethodDecl, BlockDecl>(D)},
  };
  for (const auto &[Known, Is] : Subsets)
    if (Name.equals_insensitive(Known))
      return Is;
  return isOfClass(Name, D->getKind());
}

/// The end of "only applies to ...".
inline std::string subjectsInWords(Spec Of) {
  SmallVector<StringRef> All;
  for (StringRef Name : Of->Subjects)
    llvm::StringSwitch<StringRef>(Name)
        .Case("Function", "functions")
        .Case("CXXMethod", "functions")
        .Case("ObjCMethod", "Objective-C methods")
        .Case("Block", "blocks")
        .Case("Var", "variables")
        .Case("GlobalVar", "global variables")
        .Case("LocalVar", "local variables")
        .Case("ParmVar", "parameters")
        .Case("Field", "non-static data members")
        .Case("CXXRecord", "classes")
        .Case("Record", "structs,unions,classes")
        .Case("Enum", "enums")
        .Case("TypedefName", "typedefs")
        .Case("TypeDecl", "types")
        .Case("Loop", "loops")
        .Case("ForStmt", "for statements")
        .Case("WhileStmt", "while statements")
        .Case("DoStmt", "do statements")
        .Default(Name)
        .split(All, ',');
  std::string Last = ("and " + All.back()).str();
  if (All.size() > 1)
    All.back() = Last;
  return llvm::join(All, All.size() == 2 ? " " : ", ");
}

/// None for a word that is no record of Attr.td and no architecture.
inline std::optional<bool> isTarget(StringRef Name, const llvm::Triple &T) {
  using llvm::Triple;
  const std::pair<const char *, bool> Records[] = {
      {"ARM", T.isARM() || T.isThumb()},
      {"AArch64", T.isAArch64()},
      {"AnyArm", T.isARM() || T.isThumb() || T.isAArch64()},
      {"AnyX86", T.isX86()},
      {"BPF", T.isBPF()},
      {"LoongArch", T.isLoongArch()},
      {"Mips32", T.isMIPS32()},
      {"AnyMips", T.isMIPS()},
      {"NVPTX", T.isNVPTX()},
      {"RISCV", T.isRISCV()},
      {"WebAssembly", T.isWasm()},
      {"Windows", T.isOSWindows()},
      {"ELF", T.isOSBinFormatELF()},
  };
  for (const auto &[Known, Is] : Records)
    if (Name.equals_insensitive(Known))
      return Is;
  Triple::ArchType Arch = Triple::getArchTypeForLLVMName(Name.lower());
  if (Arch == Triple::UnknownArch)
    Arch = Triple(Name.lower()).getArch();
  if (Arch == Triple::UnknownArch)
    return std::nullopt;
  return Arch == T.getArch();
}

/// None for a word that is no option of LangOptions.def.
inline std::optional<bool> isBuiltInLanguage(StringRef Name,
                                             const LangOptions &Opts) {
  const std::pair<const char *, bool> All[] = {
      {"COnly", !Opts.CPlusPlus},
      {"BlocksSupported", Opts.Blocks != 0},
#define LANGOPT(NAME, ...) {#NAME, Opts.NAME != 0},
#define ENUM_LANGOPT(...)
#include "clang/Basic/LangOptions.def"
  };
  for (const auto &[Known, Is] : All)
    if (Name.equals_insensitive(Known))
      return Is;
  return std::nullopt;
}

inline std::optional<bool> isLanguage(StringRef Name, const LangOptions &Opts) {
  for (const OptionSpec &Option : getModel().Options)
    if (Option.Name == Name)
      return Option.Value != 0;
  return isBuiltInLanguage(Name, Opts);
}

/// Whether a list is empty, or has a word for which Test holds.
inline bool admits(const std::vector<StringRef> &Words,
                   llvm::function_ref<std::optional<bool>(StringRef)> Test) {
  for (StringRef Word : Words)
    if (Test(Word).value_or(false))
      return true;
  return Words.empty();
}

inline bool isForTarget(const NameList &Targets, const TargetInfo &Target) {
  return admits(Targets, [&](StringRef Name) {
    return isTarget(Name, Target.getTriple());
  });
}

} // namespace llvm_attr
