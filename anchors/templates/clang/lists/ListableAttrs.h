{% from "pass/banner.h" import banner %}
${banner('ListableAttrs.h', 'Applies the attributes that -fattribute-list names.')}

#ifndef LLVM_CLANG_FRONTEND_LISTABLEATTRS_H
#define LLVM_CLANG_FRONTEND_LISTABLEATTRS_H

{% include "shared/ListableAttrs.includes.h" %}


namespace clang {

inline std::vector<attribute_lists::ListableAttr> getListableAttrs() {
  using namespace attribute_lists;
  std::vector<ListableAttr> Attrs;
  return Attrs;
}

inline IdentifierLoc *attribute_lists::createWord(ASTContext &Ctx,
                                                  IdentifierInfo *Name,
                                                  SourceLocation Loc) {
{% if tree.identifier_is_a_field %}
  return IdentifierLoc::create(Ctx, Loc, Name);
{% else %}
  return new (Ctx) IdentifierLoc(Loc, Name);
{% endif %}
}

inline void attribute_lists::addParsedAttr(ParsedAttributes &Attrs,
                                           IdentifierInfo *Scope,
                                           IdentifierInfo *Name,
                                           SourceLocation Loc,
                                           MutableArrayRef<ArgsUnion> Args) {
{% if tree.parsed_attribute_has_a_form %}
  auto Form = Scope ? ParsedAttr::Form::CXX11() : ParsedAttr::Form::GNU();
{% else %}
  auto Form = Scope ? ParsedAttr::AS_CXX11 : ParsedAttr::AS_GNU;
{% endif %}
  SourceRange Range(Loc, SourceLocation());
{% if tree.parsed_attribute_has_a_scope_info %}
  Attrs.addNew(Name, Range, {Scope, Loc}, Args.data(), Args.size(), Form);
{% else %}
  Attrs.addNew(Name, Range, Scope, Loc, Args.data(), Args.size(), Form);
{% endif %}
}

} // namespace clang

#endif
