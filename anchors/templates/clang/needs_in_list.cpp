{% from "clang/requirements.cpp" import demand_needs %}
if (const auto *A = D->getAttr<${name}Attr>()) {
  // A declarator has several lists, so ProcessDeclAttributes checks it.
  bool IsDeclarator = isa<DeclaratorDecl>(D) || isa<TypedefDecl>(D);
  IsDeclarator |= isa<ObjCPropertyDecl>(D) || isa<BlockDecl>(D);
  if (const auto *P = dyn_cast<ParmVarDecl>(D))
    IsDeclarator = !P->isObjCMethodParameter();
{% if list_file or has_enclosing_pragma %}
  // An attribute from a ${'list file' if list_file else 'pragma'} has no end location, and comes alone.
  IsDeclarator &= A->getRange().getEnd().isValid();
{% endif %}
  ${demand_needs('!IsDeclarator && ')}
}
