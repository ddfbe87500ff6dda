{% if item == 'createAnnotationInteger' %}
/// An argument of an annotation, as Sema would have folded it.
static Expr *createAnnotationInteger(ASTContext &Ctx, int64_t Value) {
  QualType T = Ctx.getIntTypeForBitwidth(32, /*Signed=*/Value < 0);
  llvm::APSInt Bits = Ctx.MakeIntValue(Value, T);
  Expr *E = IntegerLiteral::Create(Ctx, Bits, T, SourceLocation());
  return ConstantExpr::Create(Ctx, E, APValue(Bits));
}
{% else %}
/// An argument of an annotation, as Sema would have folded it.
  {% if item == 'createAnnotationText' %}
static Expr *createAnnotationText(ASTContext &Ctx, StringRef Text) {
  QualType T = Ctx.getStringLiteralArrayType(Ctx.CharTy, Text.size());
  Expr *E = StringLiteral::Create(Ctx, Text, {}, false, T, SourceLocation());
  APValue Address(E, CharUnits::Zero(), APValue::NoLValuePath());
  {% else %}
static Expr *createAnnotationFunction(ASTContext &Ctx, FunctionDecl *FD) {
  QualType T = FD->getType();
  SourceLocation Loc = FD->getLocation();
  Expr *E = new (Ctx) DeclRefExpr(Ctx, FD, false, T, VK_LValue, Loc);
  APValue Address(FD, CharUnits::Zero(), APValue::NoLValuePath());
  {% endif %}
  Expr *Folded = ConstantExpr::Create(Ctx, E, Address);
  Folded->setType(Ctx.getPointerType(${'Ctx.CharTy' if item == 'createAnnotationText' else 'T'}));
  return Folded;
}
{% endif %}
