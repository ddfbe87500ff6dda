// Substitutes the arguments of a template's attribute, and adds it to New.
namespace {
struct MarkInstantiator {
  Sema &S;
  const MultiLevelTemplateArgumentList &TemplateArgs;
  Decl *New;

  MarkInstantiator(Sema &S, const MultiLevelTemplateArgumentList &TemplateArgs,
                   Decl *New)
      : S(S), TemplateArgs(TemplateArgs), New(New) {}

  template <typename AttrT, typename... RestT>
  using Method = AttrT *(Sema::*)(Decl *, RestT...);

  ExprResult operator()(Expr *E) const {
    EnterExpressionEvaluationContext Evaluation(
        S, Sema::ExpressionEvaluationContext::ConstantEvaluated);
    return S.SubstExpr(E, TemplateArgs);
  }
  TypeSourceInfo *operator()(TypeSourceInfo *T) const {
    return S.SubstType(T, TemplateArgs, New->getLocation(), DeclarationName());
  }

  template <typename AttrT, typename SubstituteT>
  void add(const AttrT &A, Method<AttrT, const AttrT &, SubstituteT> Create) {
    if (Attr *Known = (S.*Create)(New, A, *this))
      New->addAttr(Known);
  }
  template <typename AttrT, typename SubstituteT>
  void add(const AttrT &A,
           Method<AttrT, Stmt *, const AttrT &, SubstituteT> Create) {
    if (Attr *Known = (S.*Create)(New, nullptr, A, *this))
      New->addAttr(Known);
  }

  /// Returns false if A is another attribute, or only needs to be copied.
  template <typename AttrT, typename... RestT>
  bool addDependent(const Attr *A, Method<AttrT, RestT...> Create) {
    if (!isa<AttrT>(A) || !cast<AttrT>(A)->isDependent())
      return false;
    add(*cast<AttrT>(A), Create);
    return true;
  }

  /// The same for arguments that each instantiation must check.
  template <typename AttrT, typename... RestT>
  bool addChecked(const Attr *A, Method<AttrT, RestT...> Create) {
    if (!isa<AttrT>(A) || A->isImplicit())
      return false;
    add(*cast<AttrT>(A), Create);
    return true;
  }

  /// New took its attributes from the declaration that was known then. This
  /// adds those of Pattern, which is Definition or one of its parameters.
  template <typename AttrT, typename... RestT>
  static bool addLate(Sema &S, const MultiLevelTemplateArgumentList &Args,
                      Decl *New, const Decl *Definition, const Decl *Pattern,
                      Method<AttrT, RestT...> Create) {
    for (const auto *A : Pattern->specific_attrs<AttrT>())
      if (Definition->getPreviousDecl() && !A->isInherited())
        MarkInstantiator(S, Args, New).add(*A, Create);
    return New->hasAttr<AttrT>();
  }
};
} // namespace
