// A plugin cannot add a class of attributes, so marks ride on Clang's own.
// Code generation ignores both carriers, and templates, redeclarations and
// precompiled headers handle them. Their arguments are a name and the values.

#pragma once

#include "Model.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclObjC.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/Version.h"
#include "llvm/ADT/StringExtras.h"

namespace llvm_attr {

using namespace clang;

using DeclCarrier = AcquiredBeforeAttr;
using StmtCarrier = AnnotateAttr;

constexpr llvm::StringLiteral Prefix = "llvm-attr:";
/// Stands for a name on a function whose body holds marks.
constexpr llvm::StringLiteral Holder = "";

inline Expr *createText(ASTContext &Ctx, StringRef Text) {
  QualType T = Ctx.getStringLiteralArrayType(Ctx.CharTy, Text.size());
  return StringLiteral::Create(Ctx, Text, {}, false, T, SourceLocation());
}

inline Expr *createConstant(ASTContext &Ctx, int64_t Number) {
  QualType T = Ctx.getIntTypeForBitwidth(32, /*Signed=*/Number < 0);
  llvm::APSInt Bits = Ctx.MakeIntValue(Number, T);
  Expr *E = IntegerLiteral::Create(Ctx, Bits, T, SourceLocation());
  return ConstantExpr::Create(Ctx, E, APValue(Bits));
}

inline Attr *createCarrier(ASTContext &Ctx, StringRef Name,
                           ArrayRef<Expr *> Values, SourceRange Range,
                           bool IsOnStatement = false) {
  SmallVector<Expr *> All = {createText(Ctx, (Prefix + Name).str())};
  // Only a list lets an instantiation expand a pack in a carrier.
  for (Expr *E : Values)
    All.push_back(
        isa<PackExpansionExpr>(E)
            ? ParenListExpr::Create(Ctx, E->getBeginLoc(), E, E->getEndLoc())
            : E);
  if (IsOnStatement)
    return StmtCarrier::CreateImplicit(Ctx, "", All.data(), All.size(), Range);
  return DeclCarrier::CreateImplicit(Ctx, All.data(), All.size(), Range);
}

/// An attribute of ours, as it is written.
struct Written {
  const Attr *Carrier;
  StringRef Name;
  std::vector<Expr *> Values;

  static std::optional<Written> of(const Attr *A) {
    ArrayRef<Expr *> All;
    if (const auto *OnDecl = dyn_cast<DeclCarrier>(A))
      All = {OnDecl->args_begin(), OnDecl->args_end()};
    else if (const auto *OnStmt = dyn_cast<StmtCarrier>(A))
      All = {OnStmt->args_begin(), OnStmt->args_end()};
    const auto *Text =
        All.empty() ? nullptr
                    : dyn_cast<StringLiteral>(All[0]->IgnoreParenImpCasts());
    StringRef Name = Text ? Text->getBytes() : "";
    if (!Name.consume_front(Prefix))
      return std::nullopt;
    Written One = {A, Name, {}};
    for (Expr *E : All.drop_front())
      if (auto *Pack = dyn_cast<ParenListExpr>(E))
        llvm::append_range(One.Values, Pack->exprs());
      else
        One.Values.push_back(E);
    return One;
  }

  bool isDependent() const {
    for (const Expr *E : Values)
      if (E->isInstantiationDependent())
        return true;
    return false;
  }
};

/// Whether D itself has a mark, or else is a holder.
inline bool carries(const Decl *D, bool AsHolder = false) {
  if (D && D->hasAttrs())
    for (const Attr *A : D->getAttrs())
      if (std::optional<Written> One = Written::of(A))
        if ((One->Name == Holder) == AsHolder)
          return true;
  return false;
}

inline ArrayRef<ParmVarDecl *> parametersOf(const Decl *D) {
  if (const auto *Function = dyn_cast_or_null<FunctionDecl>(D))
    return Function->parameters();
  if (const auto *Method = dyn_cast_or_null<ObjCMethodDecl>(D))
    return Method->parameters();
  if (const auto *Block = dyn_cast_or_null<BlockDecl>(D))
    return Block->parameters();
  return {};
}

inline bool isFunctionLike(const Decl *D) {
  return isa<FunctionDecl, ObjCMethodDecl, BlockDecl>(D);
}

/// Clang copies this string attribute to a function and to each call that
/// names it, even a virtual one. Ours holds a number for the declaration.
#if CLANG_VERSION_MAJOR >= 19
using TagCarrier = OMPAssumeAttr;
#else
using TagCarrier = AssumptionAttr;
#endif

class Tags {
  std::vector<const Decl *> Decls;
  llvm::DenseSet<const Decl *> Tagged;
  /// A precompiled header holds the numbers of another compilation.
  std::string Own;

public:
  explicit Tags(uint64_t CompilationID)
      : Own(Prefix.str() + std::to_string(CompilationID) + ":") {}

  static constexpr llvm::StringLiteral Key = "llvm.assume";

  void add(Decl *D) {
    if (!Tagged.insert(D).second)
      return;
    std::string Text = Own + std::to_string(Decls.size());
    D->addAttr(TagCarrier::CreateImplicit(D->getASTContext(), Text));
    Decls.push_back(D);
  }

  /// Takes our parts out of a value of Key. The last is the declaration's own.
  const Decl *take(std::string &Value) const {
    SmallVector<StringRef> Parts, Others;
    StringRef(Value).split(Parts, ',');
    const Decl *Found = nullptr;
    for (StringRef Part : Parts) {
      size_t Index;
      if (!Part.starts_with(Prefix))
        Others.push_back(Part);
      else if (Part.consume_front(Own) && !Part.getAsInteger(10, Index) &&
               Index < Decls.size())
        Found = Decls[Index];
    }
    Value = llvm::join(Others, ",");
    return Found;
  }
};

} // namespace llvm_attr
