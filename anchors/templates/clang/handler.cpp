{% from "clang/reading.cpp" import check_by_hand, construct %}
{% from "clang/requirements.cpp" import require_all %}
{% from "clang/sema.cpp" import parsed, parsed_class, quoted_name %}
{% set written = 'AL' if args or marks_fields else parsed %}
{% set subject = 'D, nullptr' if is_on_statements else 'D' %}
static void handle${name}Attr(Sema &S, Decl *D, const ${parsed_class} &${written}) {
{% if host %}
  ${check_by_hand('D', subject_records | map('sub', '\\z', 'Decl') | list, 'return;')}

{% endif %}
{% if requires or needs_pointer %}
  ${require_all()}

{% endif %}
{% if marks_fields %}
  // Clang annotates a field where it takes its address.
  const auto *Whole = dyn_cast<FieldDecl>(D);
  if (Whole && (Whole->isBitField() || Whole->getKind() != Decl::Field)) {
    S.Diag(AL.getLoc(), diag::err_${name | snake}_whole_field) << ${quoted_name};
    return;
  }

{% endif %}
{% if args %}
  ${construct('return;', subject)}
  if (auto *Merged = S.merge${name}Attr(D, A, /*IsInherited=*/false))
    D->addAttr(Merged);
{% elif host %}
  ${construct('return;', subject)}
  D->addAttr(A.clone(S.Context));
{% else %}
  {% if own_code.check %}
  if (!check${name}Attr(S, ${subject}, AL.getLoc()))
    return;

  {% endif %}
  handleSimpleAttribute<${name}Attr>(S, D, ${written});
{% endif %}
{% for other in attached %}
  {% if covers_members %}
  if (!isa<RecordDecl>(D) && !D->hasAttr<${other}Attr>())
  {% else %}
  if (!D->hasAttr<${other}Attr>())
  {% endif %}
  {## A conflict with the implied attribute then points at ours. ##}
    D->addAttr(${other}Attr::CreateImplicit(S.Context${', AL.getRange()' if tree.clang_exclusion.where('members', other)}));
{% endfor %}
{% if covers_members %}
  // Behind a class, it comes after the members.
  if (auto *Class = dyn_cast<RecordDecl>(D))
    for (Decl *Member : Class->decls())
      ${name}Attr::cover(Member);
{% endif %}
}
