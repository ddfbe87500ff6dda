{% from "clang/arguments.cpp" import differ %}
${name}Attr *Sema::merge${name}Attr(Decl *D, const ${name}Attr &A, bool IsInherited) {
{% if has_shared_merge %}
  return mergeMark(*this, D, A, IsInherited{% for arg in args %}, &${name}Attr::get${arg.name}{% endfor %});
{% elif repeatable %}
  {% if list_file %}
  // A mark in the source wins over a list file.
  if (IsInherited && A.isImplicit() && D->hasAttr<${name}Attr>())
    return nullptr;
  {% endif %}
  for (const auto *Kept : D->specific_attrs<${name}Attr>()) {
  {% if can_be_dependent %}
    if (Kept->isDependent() || A.isDependent())
      continue;
  {% endif %}
    if (${differ('Kept->', 'A.')})
      continue;
    return nullptr;
  }
  return A.clone(Context);
{% else %}
  const auto *Kept = D->getAttr<${name}Attr>();
  if (!Kept${' || Kept->isDependent() || A.isDependent()' if can_be_dependent})
    return A.clone(Context);
  {% if list_file %}
  // A mark in the source wins over a list file.
  if (IsInherited && A.isImplicit())
    return nullptr;
  {% endif %}
  if (${differ('Kept->', 'A.')}) {
    const Attr *Earlier = IsInherited ? &A : Kept;
    const Attr *Later = IsInherited ? Kept : &A;
    Diag(Later->getLocation(), diag::warn_duplicate_attribute) << Later;
    Diag(Earlier->getLocation(), diag::note_previous_attribute);
  }
  return nullptr;
{% endif %}
}
