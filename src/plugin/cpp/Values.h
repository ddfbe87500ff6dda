// Checks the arguments of a mark, and works out their values.

#pragma once

#include "Carrier.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Sema/EnterExpressionEvaluationContext.h"
#include "clang/Sema/ParsedAttr.h"
#include "clang/Sema/Sema.h"

namespace llvm_attr {

/// One value of an argument.
struct Value {
  const ArgumentSpec *Argument;
  StringRef Text;
  int64_t Number = 0;
  FunctionDecl *Function = nullptr;

  ArgumentType type() const { return Argument->Type; }
  bool isText() const { return Argument->isText(); }
  /// The text of any value but a function.
  std::string str() const {
    if (type() == ArgumentType::Bool)
      return Number ? "true" : "false";
    return isText() ? Text.str() : std::to_string(Number);
  }
  bool operator==(const Value &Other) const {
    return Text == Other.Text && Number == Other.Number &&
           Function == Other.Function;
  }
};

/// One use of an attribute, with its defaults.
struct Use {
  Spec Of;
  const Attr *Carrier;
  std::vector<Value> Values;

  SourceLocation location() const { return Carrier->getLocation(); }
  /// An attribute from a list file has no end location.
  bool isListed() const { return Carrier->getRange().getEnd().isInvalid(); }
  bool operator==(const Use &Other) const {
    return Of == Other.Of && Values == Other.Values;
  }
};

inline IdentifierInfo *nameOf(Sema &S, Spec Of) {
  return &S.Context.Idents.get(Of->Title);
}

inline unsigned customError(DiagnosticsEngine &Diags, const Twine &Format) {
  return Diags.getDiagnosticIDs()->getCustomDiagID(DiagnosticIDs::Error,
                                                   Format.str());
}

/// Reports the model's diagnostic whose name has this ending.
inline void reject(Sema &S, Spec Of, SourceLocation Loc, const Twine &Ending) {
  for (const DiagnosticSpec &Error : Of->Diagnostics)
    if (Error.Name.ends_with(("_" + Ending).str()))
      return void(S.Diags.Report(Loc, customError(S.Diags, Error.Text))
                  << nameOf(S, Of));
}

/// That of a position, from 0.
inline const ArgumentSpec &argumentAt(Spec Of, size_t Position) {
  return Of->Arguments[std::min(Position, Of->Arguments.size() - 1)];
}

class Evaluator {
  Sema &S;
  Spec Of;
  SourceLocation Loc;
  const Decl *D;
  /// From 1.
  unsigned Position = 0;

  std::optional<llvm::APSInt> integer(Expr *E) {
    // A template's carrier was substituted with nothing marked as used.
    EnterExpressionEvaluationContext Constant(
        S, Sema::ExpressionEvaluationContext::ConstantEvaluated);
    if (!E->isIntegerConstantExpr(S.Context))
      S.MarkDeclarationsReferencedInExpr(E, /*SkipLocalVariables=*/true);
    std::optional<llvm::APSInt> Bits = E->getIntegerConstantExpr(S.Context);
    if (!Bits)
      S.Diag(Loc, diag::err_attribute_argument_n_type)
          << nameOf(S, Of) << Position << AANT_ArgumentIntegerConstant;
    return Bits;
  }

  bool readInteger(Expr *E, Value &V) {
    std::optional<llvm::APSInt> Bits = integer(E);
    if (!Bits)
      return false;
    int64_t Min = V.Argument->Min, Max = V.Argument->Max;
    if (V.type() != ArgumentType::Int && !Bits->isIntN(32)) {
      S.Diag(E->getExprLoc(), diag::err_ice_too_large)
          << llvm::toString(*Bits, 10, false) << 32 << /*unsigned*/ 1;
      return false;
    }
    if (V.type() != ArgumentType::Int && Bits->isNegative()) {
      S.Diag(Loc, diag::err_attribute_requires_positive_integer)
          << nameOf(S, Of) << /*non-negative*/ 1;
      return false;
    }
    if (*Bits < Min || *Bits > Max) {
      S.Diag(E->getExprLoc(), diag::err_attribute_argument_out_of_range)
          << nameOf(S, Of) << Min << Max;
      return false;
    }
    V.Number = Bits->getExtValue();
    return true;
  }

  bool readPosition(Expr *E, Value &V) {
    std::optional<llvm::APSInt> Bits = integer(E);
    if (!Bits)
      return false;
    const auto *Method = dyn_cast<CXXMethodDecl>(D);
    int64_t Hidden = Method && Method->isImplicitObjectMemberFunction();
    int64_t Count = parametersOf(D).size();
    for (const ParmVarDecl *P : parametersOf(D))
      Count = P->isParameterPack() ? INT32_MAX : Count;
    if (*Bits <= Hidden || *Bits > Hidden + Count) {
      S.Diag(E->getExprLoc(), diag::err_attribute_argument_out_of_bounds)
          << nameOf(S, Of) << Position;
      return false;
    }
    V.Number = Bits->getExtValue();
    return true;
  }

  bool readFunction(Expr *E, Value &V) {
    E = E->IgnoreParenImpCasts();
    if (auto *Address = dyn_cast<UnaryOperator>(E))
      if (Address->getOpcode() == UO_AddrOf)
        E = Address->getSubExpr()->IgnoreParens();
    FunctionDecl *Named = nullptr;
    if (auto *Ref = dyn_cast<DeclRefExpr>(E))
      Named = dyn_cast<FunctionDecl>(Ref->getDecl());
    else if (auto *Overloads = dyn_cast<UnresolvedLookupExpr>(E))
      Named = S.ResolveSingleFunctionTemplateSpecialization(Overloads);
    if (!Named || Named->isCXXInstanceMember() || Named->isDeleted()) {
      reject(S, Of, Loc, "function");
      return false;
    }
    if (!Named->isDependentContext()) {
      Sema::ContextRAII InFile(S, S.Context.getTranslationUnitDecl());
      EnterExpressionEvaluationContext Used(
          S, Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
      S.MarkFunctionReferenced(Loc, Named);
    }
    V.Function = Named->getCanonicalDecl();
    return true;
  }

  bool read(Expr *E, Value &V) {
    if (V.isText()) {
      V.Text = cast<StringLiteral>(E->IgnoreParenImpCasts())->getBytes();
      return true;
    }
    if (V.type() == ArgumentType::Expr) {
      llvm::FoldingSetNodeID Shape;
      E->Profile(Shape, S.Context, /*Canonical=*/true);
      V.Number = Shape.ComputeHash();
      return true;
    }
    return V.type() == ArgumentType::Function ? readFunction(E, V)
           : V.type() == ArgumentType::Param  ? readPosition(E, V)
                                              : readInteger(E, V);
  }

public:
  Evaluator(Sema &S, Spec Of, SourceLocation Loc, const Decl *D)
      : S(S), Of(Of), Loc(Loc), D(D) {}

  /// None after an error. A value that depends on a template parameter is 0.
  std::optional<std::vector<Value>> evaluate(ArrayRef<Expr *> Given) {
    std::vector<Value> All;
    for (Expr *E : Given) {
      All.push_back({&argumentAt(Of, Position++), ""});
      if (E->isInstantiationDependent() &&
          All.back().Argument->IsStoredAsNumber) {
        S.Diag(Loc, diag::err_attribute_argument_n_type)
            << nameOf(S, Of) << Position << AANT_ArgumentIntegerConstant;
        return std::nullopt;
      }
      if (!E->isInstantiationDependent() && !read(E, All.back()))
        return std::nullopt;
    }
    const std::vector<ArgumentSpec> &Arguments = Of->Arguments;
    for (size_t I = All.size(); I < Arguments.size(); ++I)
      if (const ArgumentSpec &Left = Arguments[I]; Left.IsOptional)
        All.push_back({&Left, Left.DefaultText, Left.DefaultNumber});
    return All;
  }
};

} // namespace llvm_attr
