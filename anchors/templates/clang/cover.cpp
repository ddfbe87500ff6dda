void ${name}Attr::cover(Decl *Member) {
  FunctionDecl *F = Member->getAsFunction();
  if (!F || !F->isCXXClassMember() || F->hasAttr<${name}Attr>())
    return;
{% for other in exclusions %}
  if (F->hasAttr<${other}Attr>())
    return;
{% endfor %}
  ASTContext &Ctx = F->getASTContext();
  const auto *Class = cast<Decl>(F->getDeclContext());
  for (const auto *A : Class->specific_attrs<${name}Attr>()) {
{% if can_be_dependent %}
    // Each instantiation covers its own members.
    if (A->isDependent())
      continue;
{% endif %}
    Attr *Copy = A->clone(Ctx);
    Copy->setImplicit(true);
    F->addAttr(Copy);
{% for other in attached %}
    if (!F->hasAttr<${other}Attr>())
      F->addAttr(${other}Attr::CreateImplicit(Ctx));
{% endfor %}
  }
}
