{% from "clang/arguments.cpp" import differ %}
void Sema::compare${name}StmtAttrs(ArrayRef<const Attr *> Attrs) {
  const ${name}Attr *Kept = nullptr;
  for (const Attr *Mark : Attrs) {
    const auto *A = dyn_cast<${name}Attr>(Mark);
    if (!A${' || A->isDependent()' if can_be_dependent})
      continue;
    if (!Kept)
      Kept = A;
    if (${differ('Kept->', 'A->')}) {
      Diag(A->getLocation(), diag::warn_duplicate_attribute) << A;
      Diag(Kept->getLocation(), diag::note_previous_attribute);
    }
  }
}
