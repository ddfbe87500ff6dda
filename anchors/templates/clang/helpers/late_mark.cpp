/// An instantiation took its attributes from the declaration that was known
/// then. This gives it one that only the definition of its template has.
template <typename AttrT>
static bool copyLateMark(const Decl *Pattern, Decl *New) {
  const auto *A = Pattern->getAttr<AttrT>();
  if (!A || New->hasAttr<AttrT>())
    return false;
  New->addAttr(A->clone(New->getASTContext()));
  return true;
}
