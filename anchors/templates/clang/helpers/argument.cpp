namespace clang {
bool AttrArgValue::isDependent(const Expr *E) {
  return E && E->isInstantiationDependent();
}

bool AttrArgValue::isSame(const ASTContext &Ctx, ArrayRef<Expr *> Some,
                          ArrayRef<Expr *> Others) {
  llvm::FoldingSetNodeID First, Second;
  for (const Expr *E : Some)
    E->Profile(First, Ctx, /*Canonical=*/true);
  for (const Expr *E : Others)
    E->Profile(Second, Ctx, /*Canonical=*/true);
  return First == Second;
}

Expr *AttrArgValue::fold(const ASTContext &Ctx, Expr *E, int64_t Value) {
  if (isDependent(E))
    return E;
  QualType T = Ctx.IntTy;
  if (!llvm::isIntN(Ctx.getIntWidth(T), Value))
    T = Ctx.LongLongTy;
  llvm::APInt Bits(Ctx.getIntWidth(T), Value, /*isSigned=*/true);
  SourceLocation Loc = E ? E->getExprLoc() : SourceLocation();
  return IntegerLiteral::Create(Ctx, Bits, T, Loc);
}

int64_t AttrArgValue::getInteger(const Expr *E) {
  const auto *Literal = dyn_cast<IntegerLiteral>(E);
  return Literal ? Literal->getValue().getSExtValue() : 0;
}

FunctionDecl *AttrArgValue::getFunction(Expr *E) {
  if (isDependent(E))
    return nullptr;
  return E->getReferencedDeclOfCallee()->getAsFunction()->getCanonicalDecl();
}

/// Without this, TableGen's printer shows some expressions as addresses.
inline raw_ostream &operator<<(raw_ostream &OS, const Expr *E) {
  if (E)
    E->printPretty(OS, nullptr, PrintingPolicy(LangOptions()));
  return OS;
}
} // namespace clang
