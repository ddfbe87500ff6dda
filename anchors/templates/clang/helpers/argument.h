/// An argument that is kept as an expression, because it may depend on a
/// template parameter.
struct AttrArgValue {
  static bool isDependent(const Expr *E);
  static bool isSame(const ASTContext &Ctx, ArrayRef<Expr *> Some,
                     ArrayRef<Expr *> Others);
  /// E while it is dependent, and otherwise a literal of its value.
  static Expr *fold(const ASTContext &Ctx, Expr *E, int64_t Value);
  /// The value of a folded argument, or 0 while it is dependent.
  static int64_t getInteger(const Expr *E);
  /// The function that an argument names, or null while it is dependent.
  static FunctionDecl *getFunction(Expr *E);
};
