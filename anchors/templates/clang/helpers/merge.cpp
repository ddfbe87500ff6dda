// Merges the uses of an attribute whose Getters must all return equal values.
namespace {
template <typename AttrT>
auto isDependentMark(const AttrT &A, int) -> decltype(A.isDependent()) {
  return A.isDependent();
}
template <typename AttrT> bool isDependentMark(const AttrT &, long) {
  return false;
}

template <typename AttrT, typename... GettersT>
AttrT *mergeMark(Sema &S, Decl *D, const AttrT &A, bool IsInherited,
                 GettersT... Getters) {
  const auto *Kept = D->getAttr<AttrT>();
  if (!Kept || isDependentMark(*Kept, 0) || isDependentMark(A, 0))
    return A.clone(S.Context);
  const Attr *Earlier = IsInherited ? &A : Kept;
  const Attr *Later = IsInherited ? Kept : &A;
  bool Matches[] = {(Kept->*Getters)() == (A.*Getters)()...};
  // A use in the source overrides one that a class or a list file has added.
  if (llvm::is_contained(Matches, false) && !Earlier->isImplicit()) {
    S.Diag(Later->getLocation(), diag::warn_duplicate_attribute) << Later;
    S.Diag(Earlier->getLocation(), diag::note_previous_attribute);
  }
  return nullptr;
}
} // namespace
