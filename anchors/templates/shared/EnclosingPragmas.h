/// Applies the attribute of a pragma to the loop or function around it. That
/// node exists only once the function's body is complete.
namespace attribute_pragmas {

/// These two differ by release.
inline void addParsedAttr(ParsedAttributes &Attrs, IdentifierInfo *Name,
                          SourceLocation Loc, MutableArrayRef<ArgsUnion> Args);
inline Stmt *addStmtAttrs(Sema &S, Stmt *Loop, ArrayRef<const Attr *> Existing,
                          ParsedAttributes &New, SourceLocation Loc);

/// The parsed attribute of a marker typedef.
struct DeferredAttr {
  const PragmaSyntax *Syntax;
  Decl *Marker;
  SourceLocation Loc;
  SmallVector<ArgsUnion, 2> Args;
};

/// Moves the attributes of the markers in one function to their subjects.
class MarkerResolver {
  struct EnclosingLoop {
    Stmt *Loop;
    /// Whether OpenMP has already rewritten the loop.
    bool IsRewritten;
    std::vector<DeferredAttr> Attrs;
  };

  Sema &S;
  std::vector<DeferredAttr> Pending;
  /// Null in a block literal.
  Decl *Function;
  std::vector<DeferredAttr> FunctionAttrs;
  std::vector<EnclosingLoop *> Loops;
  AttributeFactory Factory;

  void reportError(const DeferredAttr &A, const Twine &Message) {
    A.Syntax->reportError(S.PP, A.Loc, Message);
  }

  /// Clang instantiates an attribute before the declarations in its subject.
  bool checkLocalNames(const DeferredAttr &A, SourceLocation SubjectStart) {
    std::string Text;
    llvm::raw_string_ostream Stream(Text);
    bool KeepsExpressions =
        llvm::any_of(A.Syntax->Arguments,
                     [](auto &Argument) { return Argument.IsExpression; });
    for (ArgsUnion Arg : A.Args)
      if (Expr *E = Arg.dyn_cast<Expr *>())
        if (E->isInstantiationDependent() || KeepsExpressions)
          E->printPretty(Stream << ' ', nullptr, S.getPrintingPolicy());
    SmallVector<StringRef, 8> Names;
    llvm::SplitString(Stream.str(), Names, " !%&()*+,-./:<=>?[]^{|}~");
    const DeclContext *Context = A.Marker->getDeclContext();
    for (const Decl *D : Context->decls()) {
      const auto *Local = dyn_cast<NamedDecl>(D);
      if (D == A.Marker || !Context->isDependentContext())
        break;
      if (!Local || !Local->getIdentifier() ||
          !llvm::is_contained(Names, Local->getName()) ||
          S.SourceMgr.isBeforeInTranslationUnit(D->getLocation(), SubjectStart))
        continue;
      reportError(A, "in a template cannot use '" + Local->getName() +
                         "', which is declared inside its loop or function");
      return false;
    }
    return true;
  }

  void addParsedAttrs(ParsedAttributes &Parsed,
                      MutableArrayRef<DeferredAttr> Attrs, Stmt *Subject) {
    for (DeferredAttr &A : Attrs)
      if (checkLocalNames(A, Subject->getBeginLoc()))
        addParsedAttr(Parsed, S.PP.getIdentifierInfo(A.Syntax->Spelling), A.Loc,
                      A.Args);
  }

  void assignToSubject(const DeferredAttr &A) {
    for (EnclosingLoop *Enclosing : llvm::reverse(Loops)) {
      if (!A.Syntax->hasSubject(Enclosing->Loop->getStmtClassName()))
        continue;
      if (Enclosing->IsRewritten)
        return reportError(A, "cannot apply to a loop of an OpenMP directive");
      return Enclosing->Attrs.push_back(A);
    }
    if (!Function || !A.Syntax->hasSubject("Function"))
      return reportError(A, "is not inside a loop or function to apply to");
    FunctionAttrs.push_back(A);
  }

  /// RewrittenDepth is the number of nested loops that OpenMP has rewritten.
  void visitStatement(Stmt *&Slot, bool IsInBraces, size_t RewrittenDepth) {
    if (!Slot || Pending.empty() || isa<LambdaExpr>(Slot))
      return;
    auto *Attributed = dyn_cast<AttributedStmt>(Slot);
    Stmt *St = Attributed ? Attributed->getSubStmt() : Slot;
    auto *Declaration = dyn_cast<DeclStmt>(St);
    auto Found = llvm::find_if(Pending, [&](const DeferredAttr &A) {
      return Declaration && *Declaration->decl_begin() == A.Marker;
    });
    if (Found != Pending.end()) {
      // Otherwise the marker has replaced the body of a statement.
      if (IsInBraces)
        assignToSubject(*Found);
      else
        reportError(*Found, "must be inside braces");
      Slot = new (S.Context) NullStmt(Found->Loc, true);
      Pending.erase(Found);
    } else if (isa<ForStmt>(St) || isa<CXXForRangeStmt>(St) ||
               isa<WhileStmt>(St) || isa<DoStmt>(St)) {
      EnclosingLoop Enclosing = {St, RewrittenDepth != 0, {}};
      Loops.push_back(&Enclosing);
      visitChildren(St, false, RewrittenDepth - Enclosing.IsRewritten);
      Loops.pop_back();
      ParsedAttributes Parsed(Factory);
      addParsedAttrs(Parsed, Enclosing.Attrs, St);
      if (!Parsed.empty())
        Slot = addStmtAttrs(S, St,
                            Attributed ? Attributed->getAttrs()
                                       : ArrayRef<const Attr *>(),
                            Parsed, Slot->getBeginLoc());
    } else {
      bool IsLabel = isa<SwitchCase>(St) || isa<LabelStmt>(St);
      visitChildren(St, isa<CompoundStmt>(St) || (IsLabel && IsInBraces),
                    RewrittenDepth);
    }
  }

  void visitChildren(Stmt *St, bool IsInBraces, size_t RewrittenDepth) {
    if (auto *Block = dyn_cast<BlockExpr>(St)) {
      auto OuterLoops = std::exchange(Loops, {});
      Decl *OuterFunction = std::exchange(Function, nullptr);
      visitChildren(Block->getBody(), true, 0);
      Loops = OuterLoops;
      Function = OuterFunction;
    } else if (auto *Region = dyn_cast<CapturedStmt>(St)) {
      // The body of a region cannot be replaced.
      Stmt *Body = Region->getCapturedStmt();
      visitStatement(
          Body, false,
          std::max<size_t>(RewrittenDepth, !isa<CompoundStmt>(Body) &&
                                               !isa<CapturedStmt>(Body)));
    } else if (auto *Directive = dyn_cast<OMPExecutableDirective>(St)) {
      auto *LoopDirective = dyn_cast<OMPLoopDirective>(Directive);
      if (isOpenMPLoopDirective(Directive->getDirectiveKind()))
        RewrittenDepth = LoopDirective ? LoopDirective->counters().size() : -1;
    }
    for (Stmt *&Child : St->children())
      visitStatement(Child, IsInBraces, RewrittenDepth);
  }

public:
  MarkerResolver(Sema &S, Decl *Function, std::vector<DeferredAttr> Pending)
      : S(S), Pending(std::move(Pending)), Function(Function) {}

  void resolveMarkers(Stmt *Body) {
    visitStatement(Body, false, 0);
    for (const DeferredAttr &A : Pending)
      if (!S.Diags.hasErrorOccurred())
        reportError(A, "is not inside a loop or function to apply to");
    ParsedAttributes Parsed(Factory);
    addParsedAttrs(Parsed, FunctionAttrs, Body);
    S.ProcessDeclAttributeList(S.getCurScope(), Function, Parsed);
  }
};

/// The attributes of the markers, by function.
struct DeferredAttrs {
  llvm::MapVector<Decl *, std::vector<DeferredAttr>> ByFunction;

  static bool isMarker(const Decl *D) {
    const auto *Typedef = dyn_cast<TypedefDecl>(D);
    return Typedef && Typedef->getIdentifier() &&
           Typedef->getName().consume_front(MarkerPrefix);
  }

  /// Returns the stored attribute, or null if AL is not that of the pragma or
  /// is invalid.
  DeferredAttr *deferAttr(Sema &S, Decl *Marker, const ParsedAttr &AL,
                          ArrayRef<PragmaSyntax> Syntaxes) {
    StringRef Suffix =
        cast<NamedDecl>(Marker)->getName().substr(sizeof(MarkerPrefix));
    auto Syntax = llvm::find_if(Syntaxes, [&](const PragmaSyntax &Candidate) {
      return Candidate.Name == Suffix.split('_').second;
    });
    Marker->setImplicit();
    Marker->setReferenced();
    if (Syntax == Syntaxes.end() || AL.getLoc() != Marker->getLocation())
      return nullptr;
    DeclContext *Context = Marker->getDeclContext();
    while (isa<BlockDecl>(Context) || isa<CapturedDecl>(Context))
      Context = Context->getParent();
    if (!Context->isFunctionOrMethod()) {
      Syntax->reportError(S.PP, AL.getLoc(),
                          "is not inside a loop or function to apply to");
      return nullptr;
    }
    std::vector<DeferredAttr> &Attrs = ByFunction[cast<Decl>(Context)];
    Attrs.push_back({Syntax, Marker, AL.getLoc(), {}});
    for (unsigned I = 0; I != AL.getNumArgs(); ++I)
      Attrs.back().Args.push_back(AL.getArg(I));
    return &Attrs.back();
  }

  void applyAttrs(Sema &S, Decl *Function, Stmt *Body) {
    std::vector<DeferredAttr> Attrs = ByFunction.lookup(Function);
    if (ByFunction.erase(Function) && Body)
      MarkerResolver(S, Function, std::move(Attrs)).resolveMarkers(Body);
  }
};

} // namespace attribute_pragmas
