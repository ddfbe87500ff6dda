{% from "clang/reading.cpp" import check_by_hand, construct %}
Attr *Sema::build${name}StmtAttr(Stmt *St, const ParsedAttr &AL) {
  Sema &S = *this;
{% if not tree.statement_subjects %}
  {% if targets or unlisted_arches %}
  if (!AL.existsInTarget(Context.getTargetInfo())) {
    S.Diag(AL.getLoc(), diag::warn_unknown_attribute_ignored) << AL;
    return nullptr;
  }
  {% endif %}
  {% if languages %}
  if (!AL.diagnoseLangOpts(S))
    return nullptr;
  {% endif %}
  ${check_by_hand('St', [] if 'Stmt' in subject_records else subject_records | select('in', tree.statements) | list, 'return nullptr;')}

{% endif %}
{% if marks_loops and 'DoStmt' in subject_records %}
  // `do ... while (0)` is no loop in the IR.
  if (const auto *Do = dyn_cast<DoStmt>(St)) {
    const Expr *E = Do->getCond();
    bool Repeats = true;
    if (!E->isValueDependent())
      E->EvaluateAsBooleanCondition(Repeats, Context);
    if (!Repeats)
      S.Diag(AL.getLoc(), diag::warn_attribute_ignored) << AL;
  }

{% endif %}
  ${construct('return nullptr;', 'nullptr, St' if is_on_declarations else 'St')}
  return A.clone(Context);
}
