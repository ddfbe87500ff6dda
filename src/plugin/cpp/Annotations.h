// The kind `annotation`: Clang emits it by itself, from its own attribute.

#pragma once

#include "Reader.h"

namespace llvm_attr {

inline void annotate(Decl *D, const Use &One) {
  ASTContext &Ctx = D->getASTContext();
  SourceLocation Loc = One.location();
  SmallVector<Expr *> Args;
  for (const Value &V : One.Values) {
    if (!V.isText() && !V.Function) {
      Args.push_back(createConstant(Ctx, V.Number));
      continue;
    }
    Expr *E = V.Function
                  ? new (Ctx) DeclRefExpr(Ctx, V.Function, false,
                                          V.Function->getType(), VK_LValue, Loc)
                  : createText(Ctx, V.Text);
    APValue::LValueBase Base =
        V.Function ? APValue::LValueBase(V.Function) : APValue::LValueBase(E);
    Args.push_back(ConstantExpr::Create(
        Ctx, E, APValue(Base, CharUnits::Zero(), APValue::NoLValuePath())));
    Args.back()->setType(
        Ctx.getPointerType(V.Function ? E->getType() : Ctx.CharTy));
  }
  D->addAttr(AnnotateAttr::CreateImplicit(Ctx, One.Of->IRName, Args.data(),
                                          Args.size(), Loc));
}

/// Anew each time, because a declaration also inherits annotations.
inline void annotateAll(Decl *D, const Uses &All) {
  bool IsDeclared = isFunctionLike(D) && !D->getBody();
  if (D->hasAttrs())
    llvm::erase_if(D->getAttrs(), [](const Attr *A) {
      const auto *Made = dyn_cast<AnnotateAttr>(A);
      return Made && Made->isImplicit() && llvm::any_of(specs(), [&](Spec Of) {
               return Of->IRName == Made->getAnnotation();
             });
    });
  for (const Use &One : All)
    if (One.Of->Kind == IRKind::Annotation && !IsDeclared)
      annotate(D, One);
}

} // namespace llvm_attr
