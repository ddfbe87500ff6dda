// A list file applies attributes to functions and globals by name or by path:
//
//   [spelling(arguments)]
//   fun:glob
//   global:glob
//   src:glob=skip
namespace attribute_lists {

/// An attribute that a list file may apply.
struct ListableAttr {
  enum Flag { Functions = 1, Globals = 2, Repeatable = 4 };
  /// Recognizes the attribute in the AST.
  std::function<bool(const Attr *)> Matches;
  std::vector<StringRef> Spellings;
  /// Empty for the GNU syntax.
  StringRef Scope;
  /// Has a 1 for each argument that is a bare word. The last one repeats.
  std::vector<bool> Words;
  unsigned Flags;
};

template <typename AttrT> bool isAttr(const Attr *A) { return isa<AttrT>(A); }

// These two differ by release.
inline IdentifierLoc *createWord(ASTContext &Ctx, IdentifierInfo *Name,
                                 SourceLocation Loc);
inline void addParsedAttr(ParsedAttributes &Attrs, IdentifierInfo *Scope,
                          IdentifierInfo *Name, SourceLocation Loc,
                          MutableArrayRef<ArgsUnion> Args);

struct Pattern {
  enum { Function, Global, Source } Kind;
  llvm::GlobPattern Glob;
  bool IsSkipped;
};

struct Section {
  const ListableAttr *Of;
  StringRef Spelling;
  SourceLocation Loc;
  /// The tokens of each argument.
  std::vector<std::vector<Token>> Args;
  std::vector<Pattern> Patterns;
};

inline bool reportError(Sema &S, SourceLocation Loc, const Twine &Text) {
  unsigned ID = S.Diags.getCustomDiagID(DiagnosticsEngine::Error, "%0");
  S.Diags.Report(Loc, ID) << Text.str();
  return false;
}

class ListParser {
  Sema &S;
  const std::vector<ListableAttr> &Attrs;
  std::vector<Section> &Sections;
  StringRef Text;
  SourceLocation Start;

  SourceLocation getLocation(StringRef Part) const {
    return Start.getLocWithOffset(Part.data() - Text.data());
  }

  bool fail(StringRef Part, const Twine &Message) const {
    return reportError(S, getLocation(Part), Message);
  }

  /// Where LLVM can expand `{a,b}`, that needs a limit.
  template <typename GlobT>
  static auto createGlob(StringRef Glob, int)
      -> decltype(GlobT::create(Glob, 1024)) {
    return GlobT::create(Glob, 1024);
  }
  template <typename GlobT>
  static llvm::Expected<GlobT> createGlob(StringRef Glob, long) {
    return GlobT::create(Glob);
  }

  bool parseArguments(StringRef Args, Section &New) const {
    Lexer Raw(Start, S.getLangOpts(), Text.begin(), Args.begin(), Text.end());
    New.Args.resize(!Args.empty());
    for (Token Tok; !Args.empty();) {
      Raw.LexFromRawLexer(Tok);
      if (Tok.is(tok::eof) || Raw.getBufferLocation() > Args.end())
        break;
      if (Tok.is(tok::comma))
        New.Args.emplace_back();
      else
        New.Args.back().push_back(Tok);
    }
    for (ArrayRef<Token> Arg : New.Args) {
      bool IsNegative = Arg.size() == 2 && Arg[0].is(tok::minus) &&
                        Arg[1].is(tok::numeric_constant);
      bool IsSingle = Arg.size() == 1 &&
                      Arg[0].isOneOf(tok::numeric_constant, tok::string_literal,
                                     tok::raw_identifier);
      if (!IsNegative && !IsSingle)
        return fail(Args, "an argument must be a number, a string or a name");
    }
    return true;
  }

  bool parseHeader(StringRef Line) {
    StringRef Use = Line;
    while (Use.size() > 1 && Use.front() == '[' && Use.back() == ']')
      Use = Use.drop_front().drop_back().trim();
    StringRef Name = Use.substr(0, Use.find('('));
    StringRef Args = Use.substr(Name.size());
    if (Use == Line || (!Args.empty() && Args.back() != ')'))
      return fail(Line, "expected [attribute] or [attribute(arguments)]");
    Name = Name.substr(Name.rfind(':') + 1).trim();
    if (Name.size() > 4 && Name.take_front(2) == "__" &&
        Name.take_back(2) == "__")
      Name = Name.drop_front(2).drop_back(2);
    for (const ListableAttr &Of : Attrs) {
      if (!llvm::is_contained(Of.Spellings, Name))
        continue;
      Sections.push_back({&Of, Name, getLocation(Name), {}, {}});
      return parseArguments(Args.slice(1, Args.size() - 1).trim(),
                            Sections.back());
    }
    return fail(Name,
                "'" + Name + "' is not an attribute with list_file = true");
  }

  bool parsePattern(StringRef Line, Section &In) const {
    std::string Prefix = Line.split(':').first.trim().lower();
    StringRef Value = Line.split(':').second;
    // A C++ operator may have `=` in its name.
    StringRef Category = Value.rsplit('=').second.trim();
    bool IsSkipped = Category.lower() == "skip";
    StringRef Glob = (IsSkipped ? Value.rsplit('=').first : Value).trim();
    if ((Prefix != "fun" && Prefix != "global" && Prefix != "src") ||
        Glob.empty())
      return fail(Line, "expected fun:GLOB, global:GLOB or src:GLOB");
    if (!IsSkipped && !Category.empty() && llvm::isAlpha(Category[0]))
      return fail(Category, "the only category is 'skip'");
    auto Kind = Prefix == "fun"      ? Pattern::Function
                : Prefix == "global" ? Pattern::Global
                                     : Pattern::Source;
    if (Kind != Pattern::Source && !(In.Of->Flags & (1 << Kind)))
      return fail(Line,
                  "'" + In.Spelling + "' does not apply to " +
                      (Kind == Pattern::Function ? "functions" : "globals"));
    auto Created = createGlob<llvm::GlobPattern>(Glob, 0);
    if (!Created)
      return fail(Glob, llvm::toString(Created.takeError()));
    In.Patterns.push_back({Kind, std::move(*Created), IsSkipped});
    return true;
  }

public:
  ListParser(Sema &S, const std::vector<ListableAttr> &Attrs,
             std::vector<Section> &Sections)
      : S(S), Attrs(Attrs), Sections(Sections) {}

  bool parseFile(StringRef Path) {
    SourceManager &Sources = S.SourceMgr;
    auto Buffer = Sources.getFileManager().getBufferForFile(Path);
    if (!Buffer)
      return reportError(S, SourceLocation(),
                         "cannot read the attribute list '" + Path +
                             "': " + Buffer.getError().message());
    auto Copy =
        llvm::MemoryBuffer::getMemBufferCopy((*Buffer)->getBuffer(), Path);
    Text = Copy->getBuffer();
    // Clang can order two locations only if one file includes the other.
    SourceLocation Main = Sources.getLocForStartOfFile(Sources.getMainFileID());
    Start = Sources.getLocForStartOfFile(
        Sources.createFileID(std::move(Copy), SrcMgr::C_User, 0, 0, Main));
    StringRef Rest = Text;
    Rest.consume_front("\xEF\xBB\xBF");
    SmallVector<StringRef, 32> Lines;
    llvm::SplitString(Rest, Lines, "\r\n");
    size_t EarlierCount = Sections.size();
    for (StringRef Line : Lines) {
      Line = Line.trim();
      if (Line == "#!special-case-list-v1")
        return fail(Line, "an attribute list has globs, not regexes");
      if (Line.empty() || Line[0] == '#')
        continue;
      if (Line[0] != '[' && Sections.size() == EarlierCount)
        return fail(Line, "expected [attribute] before the first pattern");
      if (!(Line[0] == '[' ? parseHeader(Line)
                           : parsePattern(Line, Sections.back())))
        return false;
    }
    return true;
  }
};

/// Sees each definition and each used declaration before the code generator,
/// and lets Sema handle the listed attributes like written ones.
class ListConsumer : public SemaConsumer, ASTMutationListener {
  std::vector<std::string> Paths;
  std::vector<ListableAttr> Attrs;
  std::vector<Section> Sections;
  Sema *S = nullptr;
  std::unique_ptr<MangleContext> Mangler;
  llvm::DenseSet<const Decl *> Visited;

  std::vector<std::string> listNames(const NamedDecl *D) const {
    std::vector<GlobalDecl> Symbols;
    if (const auto *Ctor = dyn_cast<CXXConstructorDecl>(D))
      Symbols = {{Ctor, Ctor_Complete}, {Ctor, Ctor_Base}};
    else if (const auto *Dtor = dyn_cast<CXXDestructorDecl>(D))
      Symbols = {{Dtor, Dtor_Complete}, {Dtor, Dtor_Base}};
    else if (const auto *Function = dyn_cast<FunctionDecl>(D))
      Symbols = {GlobalDecl(Function)};
    else
      Symbols = {GlobalDecl(cast<VarDecl>(D))};
    std::vector<std::string> Names = {D->getQualifiedNameAsString()};
    for (GlobalDecl Symbol : Symbols) {
      std::string Name;
      llvm::raw_string_ostream Stream(Name);
      if (Mangler->shouldMangleDeclName(D))
        mangleSymbol(*Mangler, Symbol, Stream, 0);
      Names.push_back(StringRef(Stream.str()).ltrim('\1').str());
    }
    return Names;
  }

  template <typename ManglerT>
  static auto mangleSymbol(ManglerT &With, GlobalDecl D, raw_ostream &OS, int)
      -> decltype(With.mangleName(D, OS)) {
    With.mangleName(D, OS);
  }
  template <typename ManglerT>
  static void mangleSymbol(ManglerT &With, GlobalDecl D, raw_ostream &OS,
                           long) {
    const Decl *Named = D.getDecl();
    if (const auto *Ctor = dyn_cast<CXXConstructorDecl>(Named))
      With.mangleCXXCtor(Ctor, D.getCtorType(), OS);
    else if (const auto *Dtor = dyn_cast<CXXDestructorDecl>(Named))
      With.mangleCXXDtor(Dtor, D.getDtorType(), OS);
    else
      With.mangleName(cast<NamedDecl>(Named), OS);
  }

  ExprResult createExpression(ArrayRef<Token> Arg) const {
    SourceLocation Loc = Arg[0].getLocation();
    if (Arg[0].is(tok::string_literal))
      return S->ActOnStringLiteral(Arg);
    if (Arg.back().is(tok::numeric_constant)) {
      ExprResult Number = S->ActOnNumericConstant(Arg.back());
      if (Arg.size() == 1 || Number.isInvalid())
        return Number;
      return S->CreateBuiltinUnaryOp(Loc, UO_Minus, Number.get());
    }
    StringRef Name = Arg[0].getRawIdentifier();
    if (Name == "true" || Name == "false")
      return S->ActOnIntegerConstant(Loc, Name == "true");
    LookupResult Found(*S, &S->Context.Idents.get(Name), Loc,
                       Sema::LookupOrdinaryName);
    if (S->LookupQualifiedName(Found, S->Context.getTranslationUnitDecl()))
      return S->BuildDeclarationNameExpr(CXXScopeSpec(), Found, false);
    reportError(*S, Loc, "use of undeclared identifier '" + Name + "'");
    return ExprError();
  }

  void apply(const Section &From, Decl *D) const {
    ASTContext &Ctx = S->Context;
    Sema::ContextRAII InFile(*S, Ctx.getTranslationUnitDecl());
    S->PushExpressionEvaluationContext(
        Sema::ExpressionEvaluationContext::ConstantEvaluated);
    std::vector<ArgsUnion> Args;
    for (const std::vector<Token> &Arg : From.Args) {
      const std::vector<bool> &Words = From.Of->Words;
      bool IsWord = Arg[0].is(tok::raw_identifier) && !Words.empty() &&
                    Words[std::min(Args.size(), Words.size() - 1)];
      if (IsWord)
        Args.push_back(createWord(Ctx,
                                  &Ctx.Idents.get(Arg[0].getRawIdentifier()),
                                  Arg[0].getLocation()));
      else if (Expr *E = createExpression(Arg).get())
        Args.push_back(E);
    }
    S->PopExpressionEvaluationContext();
    if (Args.size() != From.Args.size())
      return;
    AttributeFactory Factory;
    ParsedAttributes Parsed(Factory);
    StringRef Scope = From.Of->Scope;
    addParsedAttr(Parsed, Scope.empty() ? nullptr : &Ctx.Idents.get(Scope),
                  &Ctx.Idents.get(From.Spelling), From.Loc, Args);
    S->ProcessDeclAttributeList(S->TUScope, D, Parsed);
    for (Attr *A : D->attrs())
      if (From.Of->Matches(A))
        A->setImplicit(true);
  }

  void applyMatches(NamedDecl *D) const {
    auto Kind = isa<FunctionDecl>(D) ? Pattern::Function : Pattern::Global;
    std::vector<std::string> Names = listNames(D);
    SourceManager &Sources = S->SourceMgr;
    StringRef File = Sources.getFilename(Sources.getFileLoc(D->getLocation()));
    auto IsMatch = [&](const Pattern &P) {
      if (P.Kind == Pattern::Source)
        return !D->isImplicit() && P.Glob.match(File);
      return P.Kind == Kind && llvm::any_of(Names, [&](StringRef Name) {
               return !Name.empty() && P.Glob.match(Name);
             });
    };
    for (const ListableAttr &Of : Attrs) {
      // A mark in the source wins, and otherwise the last line that matches.
      if (!(Of.Flags & (1 << Kind)) || llvm::any_of(D->attrs(), Of.Matches))
        continue;
      llvm::SetVector<const Section *> Chosen;
      for (const Section &Each : Sections) {
        for (const Pattern &P : Each.Patterns) {
          if (Each.Of != &Of || !IsMatch(P))
            continue;
          if (P.IsSkipped || !(Of.Flags & ListableAttr::Repeatable))
            Chosen.clear();
          if (!P.IsSkipped)
            Chosen.insert(&Each);
        }
      }
      for (const Section *Each : Chosen)
        apply(*Each, D);
    }
  }

  void visit(Decl *D, bool IsUsed) {
    if (Sections.empty() || D->isInvalidDecl())
      return;
    const auto *Function = dyn_cast<FunctionDecl>(D);
    const auto *Variable = dyn_cast<VarDecl>(D);
    if (!Function && !Variable) {
      auto *Context = dyn_cast<DeclContext>(D);
      if (Context && !IsUsed && !Context->isDependentContext())
        for (Decl *Inner : Context->noload_decls())
          visit(Inner, false);
      return;
    }
    bool IsDefined = Function ? Function->doesThisDeclarationHaveABody()
                              : bool(Variable->isThisDeclarationADefinition());
    bool IsSymbol =
        Function ? !isa<CXXDeductionGuideDecl>(D) : Variable->isFileVarDecl();
    if ((IsDefined || IsUsed) && IsSymbol && !D->isTemplated() &&
        Visited.insert(D).second)
      applyMatches(cast<NamedDecl>(D));
  }

public:
  ListConsumer(std::vector<std::string> Paths, std::vector<ListableAttr> Attrs)
      : Paths(std::move(Paths)), Attrs(std::move(Attrs)) {}

  void InitializeSema(Sema &Actions) override {
    S = &Actions;
    Mangler.reset(S->Context.createMangleContext());
    ListParser Parser(*S, Attrs, Sections);
    for (const std::string &Path : Paths)
      if (!Parser.parseFile(Path))
        return Sections.clear();
  }

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (Decl *D : Group)
      visit(D, false);
    return true;
  }

  void HandleInlineFunctionDefinition(FunctionDecl *D) override {
    visit(D, false);
  }

  void HandleCXXStaticMemberVarInstantiation(VarDecl *D) override {
    visit(D, false);
  }

  ASTMutationListener *GetASTMutationListener() override { return this; }

  void DeclarationMarkedUsed(const Decl *D) override {
    visit(const_cast<Decl *>(D), true);
  }
};

/// Returns a consumer that applies the lists at Paths, and then runs Next.
inline std::unique_ptr<ASTConsumer>
applyLists(std::vector<std::string> Paths, std::vector<ListableAttr> Attrs,
           std::unique_ptr<ASTConsumer> Next) {
  if (Paths.empty())
    return Next;
  std::vector<std::unique_ptr<ASTConsumer>> Consumers;
  Consumers.emplace_back(new ListConsumer(std::move(Paths), std::move(Attrs)));
  Consumers.push_back(std::move(Next));
  return std::make_unique<MultiplexConsumer>(std::move(Consumers));
}

} // namespace attribute_lists
