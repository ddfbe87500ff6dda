for (const Attr *&Mark : Attrs) {
  if (const auto *A = dyn_cast<${name}Attr>(Mark)) {
    auto Constant = Sema::ExpressionEvaluationContext::ConstantEvaluated;
    auto Substitute = [&](Expr *E) {
      EnterExpressionEvaluationContext Evaluation(SemaRef, Constant);
      return getDerived().TransformExpr(E);
    };
    Stmt *St = SubStmt.get();
    Mark = SemaRef.instantiate${name}Attr(${'nullptr, ' if is_on_declarations}St, *A, Substitute);
    if (!Mark)
      return StmtError();
    AttrsChanged = true;
  }
}
