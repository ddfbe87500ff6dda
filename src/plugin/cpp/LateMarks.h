// An instantiation took its attributes from the declaration that was known
// then. These give it the marks that only the template's definition has.

#pragma once

#include "Values.h"
#include "clang/Sema/Template.h"

namespace llvm_attr {

/// Returns whether there were any.
inline bool catchUp(Sema &S, Decl *D, const Decl *Pattern,
                    NamedDecl *Instance) {
  bool IsBehind = false;
  for (const Attr *A : Pattern->attrs()) {
    std::optional<Written> Late = Written::of(A);
    auto IsCopy = [&](const Attr *Has) {
      std::optional<Written> Ours = Written::of(Has);
      return Ours && Ours->Name == Late->Name &&
             Has->getLocation() == A->getLocation();
    };
    if (!Late || A->isInherited() || llvm::any_of(D->attrs(), IsCopy))
      continue;
    Sema::InstantiatingTemplate Note(S, A->getLocation(), Instance);
    LocalInstantiationScope Scope(S);
    EnterExpressionEvaluationContext Constant(
        S, Sema::ExpressionEvaluationContext::ConstantEvaluated);
    SmallVector<Expr *> Values;
    if (!S.SubstExprs(Late->Values, false,
                      S.getTemplateInstantiationArgs(Instance), Values))
      D->addAttr(createCarrier(S.Context, Late->Name, Values, A->getRange()));
    IsBehind = true;
  }
  return IsBehind;
}

inline bool catchUp(Sema &S, Decl *D) {
  if (auto *V = dyn_cast<VarDecl>(D); V && V->hasGlobalStorage())
    if (const VarDecl *Pattern = V->getTemplateInstantiationPattern())
      return catchUp(S, V, Pattern, V);
  auto *F = dyn_cast<FunctionDecl>(D);
  const FunctionDecl *Pattern = F && F->doesThisDeclarationHaveABody()
                                    ? F->getTemplateInstantiationPattern()
                                    : nullptr;
  if (!Pattern || !Pattern->getPreviousDecl())
    return false;
  bool IsBehind = catchUp(S, F, Pattern, F);
  for (const ParmVarDecl *Written : Pattern->parameters()) {
    for (ParmVarDecl *P : F->parameters()) {
      // A pack's parameters all have its name.
      bool IsSame =
          Written->getIdentifier()
              ? P->getIdentifier() == Written->getIdentifier()
              : P->getFunctionScopeIndex() == Written->getFunctionScopeIndex();
      IsBehind |= IsSame && catchUp(S, P, Written, F);
    }
  }
  return IsBehind;
}

} // namespace llvm_attr
