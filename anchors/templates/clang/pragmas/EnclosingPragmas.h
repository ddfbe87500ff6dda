{% from "pass/banner.h" import banner %}
${banner('EnclosingPragmas.h', 'Applies a pragma to the loop or function around it.')}

#ifndef LLVM_CLANG_LIB_SEMA_ENCLOSINGPRAGMAS_H
#define LLVM_CLANG_LIB_SEMA_ENCLOSINGPRAGMAS_H

#include "clang/Lex/AttributePragmas.h"

{% include "shared/EnclosingPragmas.includes.h" %}


namespace clang {

/// Sema.h declares this type.
struct EnclosingPragmaState : attribute_pragmas::DeferredAttrs {};

inline void attribute_pragmas::addParsedAttr(ParsedAttributes &Attrs,
                                             IdentifierInfo *Name,
                                             SourceLocation Loc,
                                             MutableArrayRef<ArgsUnion> Args) {
  // Without an end location, `needs` does not wait for a declarator.
  SourceRange Range(Loc, SourceLocation());
  auto Form = ${'ParsedAttr::Form::GNU()' if tree.parsed_attribute_has_a_form else 'ParsedAttr::AS_GNU'};
  Attrs.addNew(Name, Range, ${'{}' if tree.parsed_attribute_has_a_scope_info else 'nullptr, Loc'}, Args.data(), Args.size(), Form);
}

inline Stmt *attribute_pragmas::addStmtAttrs(Sema &S, Stmt *Loop,
                                             ArrayRef<const Attr *> Existing,
                                             ParsedAttributes &New,
                                             SourceLocation Loc) {
  SmallVector<const Attr *, 4> Attrs(Existing.begin(), Existing.end());
{% if tree.statement_processing.of('result', 'ProcessStmtAttributes') == ['StmtResult'] %}
  Stmt *Result = S.ProcessStmtAttributes(Loop, New, Loc).get();
  if (auto *Added = dyn_cast_or_null<AttributedStmt>(Result))
    Attrs.append(Added->getAttrs().begin(), Added->getAttrs().end());
  return Attrs.empty() ? Loop : S.ActOnAttributedStmt(Loc, Attrs, Loop).get();
{% else %}
  {% if tree.statement_processing['ProcessStmtAttributes'] is matching('WithRange') %}
  AttributeFactory Factory;
  ParsedAttributesWithRange WithRange(Factory);
  WithRange.addAll(New.begin(), New.end());
  S.ProcessStmtAttributes(Loop, WithRange, Attrs);
  {% else %}
  S.ProcessStmtAttributes(Loop, New, Attrs);
  {% endif %}
  return Attrs.empty() ? Loop : S.BuildAttributedStmt(Loc, Attrs, Loop).get();
{% endif %}
}

} // namespace clang

#endif
