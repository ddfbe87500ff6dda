// While one of these lives, calls get the attributes of its statement.
namespace {
class StatementAttrsScope {
  std::vector<const Attr *> &Attrs;
  std::vector<const Attr *> Outer;

public:
  StatementAttrsScope(CodeGenFunction &CGF, const Stmt *S)
      : Attrs(CGF.CGM.StatementAttrs[CGF.CurFuncDecl]), Outer(Attrs) {
    while (const auto *Label = dyn_cast<LabelStmt>(S))
      S = Label->getSubStmt();
    if (const auto *Attributed = dyn_cast<AttributedStmt>(S)) {
      ArrayRef<const Attr *> Own = Attributed->getAttrs();
      Attrs.insert(Attrs.begin(), Own.begin(), Own.end());
    }
  }
  ~StatementAttrsScope() { Attrs = std::move(Outer); }
};
} // namespace
