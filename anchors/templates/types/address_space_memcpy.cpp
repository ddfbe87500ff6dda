/// Returns Fn, or its `__builtin_` form if it is memcpy, memmove or memset and
/// one of Args points into a named address space.
static Expr *selectMemoryBuiltin(Sema &S, Expr *Fn, ArrayRef<Expr *> Args) {
  const NamedDecl *Found = nullptr;
  if (auto *Reference = dyn_cast<DeclRefExpr>(Fn->IgnoreParens()))
    Found = Reference->getDecl();
  else if (auto *Overloads = dyn_cast<UnresolvedLookupExpr>(Fn))
    if (Overloads->getNumDecls() == 1)
      Found = (*Overloads->decls_begin())->getUnderlyingDecl();
  const auto *Callee = dyn_cast_or_null<FunctionDecl>(Found);
  StringRef Name = Callee && Callee->getBuiltinID() ? Callee->getName() : "";
  auto IsInNamedSpace = [&](const Expr *Arg) {
    QualType Type = Arg->getType();
    Type = Type->isArrayType() ? S.Context.getBaseElementType(Type)
                               : Type->getPointeeType();
    return !Type.isNull() && findNamedAddressSpace(Type.getAddressSpace());
  };
  if ((Name != "memcpy" && Name != "memmove" && Name != "memset") ||
      llvm::none_of(Args, IsInNamedSpace))
    return Fn;
  IdentifierInfo &Builtin = S.Context.Idents.get("__builtin_" + Name.str());
  LookupResult Lookup(S, &Builtin, Fn->getExprLoc(), Sema::LookupOrdinaryName);
  if (!S.LookupName(Lookup, S.TUScope, /*AllowBuiltinCreation=*/true))
    return Fn;
  ExprResult Result = S.BuildDeclarationNameExpr(CXXScopeSpec(), Lookup, false);
  return Result.isUsable() ? Result.get() : Fn;
}
