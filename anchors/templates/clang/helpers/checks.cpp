{% set parsed = tree.dispatcher | first | default('ParsedAttr') %}
{% set name_of = '&AL' if tree.common_info else 'AL.getName()' %}
{% set out_of_range = 'err_attribute_argument_' ~ ('outof' if tree.out_of_range_is_one_word else 'out_of') ~ '_range' %}
{% macro accept_dependent() %}
if (E && E->isInstantiationDependent())
    return !S.DiagnoseUnexpandedParameterPack(E);
{% endmacro %}
{% if item == 'getArgumentExpr' %}
/// Null for a bare word, and for an argument that is left out.
static Expr *getArgumentExpr(const ${parsed} &AL, unsigned Idx) {
  if (Idx >= AL.getNumArgs() || !AL.isArgExpr(Idx))
    return nullptr;
  return AL.getArgAsExpr(Idx);
}
{% elif item == 'checkSignedArgument' %}
/// Reads an argument that must be a constant from Min to Max.
template <typename AttrT>
static bool checkSignedArgument(Sema &S, const AttrT &AL, Expr *E,
                                unsigned Position, int Min, int Max,
                                int &Result) {
  Result = Min;
  {% if tree.common_info %}
  ${accept_dependent()}
  {% endif %}
  if (!E || E->isValueDependent() || !E->isIntegerConstantExpr(S.Context)) {
    S.Diag(AL.getLoc(), diag::err_attribute_argument_n_type)
        << ${name_of} << Position << AANT_ArgumentIntegerConstant;
    return false;
  }
  llvm::APSInt Val = E->EvaluateKnownConstInt(S.Context);
  if (Val < Min || Val > Max) {
    S.Diag(E->getExprLoc(), diag::${out_of_range})
        << ${name_of} << Min << Max;
    return false;
  }
  Result = Val.getExtValue();
  return true;
}
{% elif item == 'checkUnsignedArgument' %}
/// Reads an argument that must be a constant from Min to Max.
template <typename AttrT, typename T>
static bool checkUnsignedArgument(Sema &S, const AttrT &AL, Expr *E,
                                  unsigned Position, unsigned Min, unsigned Max,
                                  T &Result) {
  Result = Min;
  {% if tree.common_info %}
  ${accept_dependent()}
  {% endif %}
  if (!E) {
    S.Diag(AL.getLoc(), diag::err_attribute_argument_n_type)
        << ${name_of} << Position << AANT_ArgumentIntegerConstant;
    return false;
  }
  uint32_t Val;
  {% if tree.uint32_check_is_strict or not tree.uint32_check_is_static %}
  if (!${'checkUInt32Argument(S, ' if tree.uint32_check_is_static else 'S.checkUInt32Argument('}AL, E, Val, Position, /*StrictlyUnsigned=*/true))
    return false;
  if (Val < Min || Val > Max) {
  {% else %}
  if (!checkUInt32Argument(S, AL, E, Val, Position))
    return false;
  if (E->EvaluateKnownConstInt(S.Context) < Min || Val > Max) {
  {% endif %}
    S.Diag(E->getExprLoc(), diag::${out_of_range})
        << ${name_of} << Min << Max;
    return false;
  }
  Result = Val;
  return true;
}
{% elif item == 'checkParameterArgument' %}
/// Reads the position of one of D's parameters. As ever, `this` counts.
template <typename AttrT>
static bool checkParameterArgument(Sema &S, const AttrT &AL, Expr *E,
                                   unsigned Position, const Decl *D,
                                   unsigned &Result) {
  Result = 0;
  ${accept_dependent()}
  if (!E || !E->isIntegerConstantExpr(S.Context)) {
    S.Diag(AL.getLoc(), diag::err_attribute_argument_n_type)
        << &AL << Position << AANT_ArgumentIntegerConstant;
    return false;
  }
  const auto *Method = dyn_cast<CXXMethodDecl>(D);
  unsigned Hidden = Method && Method->${'isImplicitObjectMemberFunction' if tree.explicit_objects else 'isInstance'}();
  unsigned Count = hasFunctionProto(D) ? getFunctionOrMethodNumParams(D) : 0;
  if (const auto *FD = dyn_cast<FunctionDecl>(D))
    for (const ParmVarDecl *P : FD->parameters())
      Count = P->isParameterPack() ? INT32_MAX : Count;
  llvm::APSInt Val = E->EvaluateKnownConstInt(S.Context);
  if (Val <= Hidden || Val > Hidden + Count) {
    S.Diag(E->getExprLoc(), diag::err_attribute_argument_out_of_bounds)
        << &AL << Position;
    return false;
  }
  Result = Val.getZExtValue();
  return true;
}
{% elif item == 'checkFunctionArgument' %}
/// Reads an argument that names a function, and makes E just that name.
template <typename AttrT>
static bool checkFunctionArgument(Sema &S, const AttrT &AL, Expr *&E,
                                  unsigned DiagID, FunctionDecl *&Result) {
  Result = nullptr;
  ${accept_dependent()}
  Expr *Name = E ? E->IgnoreParenImpCasts() : nullptr;
  if (auto *Address = dyn_cast_or_null<UnaryOperator>(Name))
    if (Address->getOpcode() == UO_AddrOf)
      Name = Address->getSubExpr()->IgnoreParens();
  if (auto *Ref = dyn_cast_or_null<DeclRefExpr>(Name))
    Result = dyn_cast<FunctionDecl>(Ref->getDecl());
  else if (auto *Overloads = dyn_cast_or_null<UnresolvedLookupExpr>(Name))
    Result = S.ResolveSingleFunctionTemplateSpecialization(Overloads);
  if (!Result || Result->isCXXInstanceMember() || Result->isDeleted()) {
    S.Diag(AL.getLoc(), DiagID) << &AL;
    return false;
  }
  if (!Result->isDependentContext()) {
    // A template's arguments are deduced in a context where nothing is used.
    Sema::ContextRAII InFile(S, S.Context.getTranslationUnitDecl());
    S.PushExpressionEvaluationContext(
        Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
    S.MarkFunctionReferenced(AL.getLoc(), Result);
    S.PopExpressionEvaluationContext();
  }
  if (auto *Overloads = dyn_cast<UnresolvedLookupExpr>(Name)) {
    ExprResult Fixed = S.FixOverloadedFunctionReference(
        Overloads, DeclAccessPair::make(Result, AS_public), Result);
    Name = Fixed.get();
  }
  E = Name;
  return E != nullptr;
}
{% else %}
/// Reads an argument that may be any expression.
static bool checkExprArgument(Sema &S, Expr *E, Expr *&Result) {
  if (!E || S.DiagnoseUnexpandedParameterPack(E))
    return false;
  Result = S.CheckPlaceholderExpr(E).get();
  return Result != nullptr;
}
{% endif %}
