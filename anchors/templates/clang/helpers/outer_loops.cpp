/// The attribute, if it stands on one of the outer Depth loops in S.
template <typename AttrT>
static const Attr *findOnOuterLoops(const Stmt *S, unsigned Depth) {
  if (!S || !Depth)
    return nullptr;
  if (const auto *Captured = dyn_cast<CapturedStmt>(S))
    return findOnOuterLoops<AttrT>(Captured->getCapturedStmt(), Depth);
  if (const auto *Attributed = dyn_cast<AttributedStmt>(S))
    for (const Attr *A : Attributed->getAttrs())
      if (isa<AttrT>(A))
        return A;
  Depth -= isa<ForStmt>(S) || isa<CXXForRangeStmt>(S);
  for (const Stmt *Child : S->children())
    if (const Attr *A = findOnOuterLoops<AttrT>(Child, Depth))
      return A;
  return nullptr;
}
