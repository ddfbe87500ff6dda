/// Rewrites a pragma to the tokens of its GNU attribute, so that the parser and
/// Sema check both forms with the same code.
namespace attribute_pragmas {

struct PragmaArgument {
  /// Default is in source syntax, or empty if the argument has none.
  StringRef Name, Default;
  /// An expression argument is not folded to a constant.
  bool IsList, IsExpression;
};

struct PragmaSyntax {
  /// Name is that of the record. Word is empty for a pragma of one word.
  StringRef Name, Spelling, Namespace, Word;
  bool IsEnclosing;
  /// Those of "Function", "Tag" and the classes of loops that are subjects.
  std::vector<StringRef> Subjects;
  std::vector<PragmaArgument> Arguments;

  bool hasSubject(StringRef Subject) const {
    return llvm::is_contained(Subjects, Subject);
  }

  void reportError(Preprocessor &PP, SourceLocation Loc,
                   const Twine &Message) const {
    DiagnosticsEngine &Diags = PP.getDiagnostics();
    PP.Diag(Loc, Diags.getCustomDiagID(Diags.Error, "'#pragma %0' %1"))
        << (Namespace + (Word.empty() ? "" : " ") + Word).str()
        << Message.str();
  }
};

/// An enclosing pragma becomes a typedef with the attribute. Its name is this
/// prefix, a serial number, `_` and the name of the record.
constexpr char MarkerPrefix[] = "__attribute_pragma_";

using TokenList = std::vector<Token>;

/// Returns 1 for an opening bracket, -1 for a closing one, and otherwise 0.
inline int getDepthChange(const Token &Tok) {
  return Tok.isOneOf(tok::l_paren, tok::l_square, tok::l_brace,
                     tok::annot_pragma_openmp) -
         Tok.isOneOf(tok::r_paren, tok::r_square, tok::r_brace,
                     tok::annot_pragma_openmp_end);
}

inline void enterTokens(Preprocessor &PP, ArrayRef<Token> Tokens,
                        bool ExpandMacros = false) {
  auto Stream = std::make_unique<Token[]>(Tokens.size());
  llvm::copy(Tokens, Stream.get());
  PP.EnterTokenStream(std::move(Stream), Tokens.size(), !ExpandMacros,
                      /*IsReinject=*/!ExpandMacros);
}

/// Finds the token before which Clang accepts the attribute of the next
/// declaration or statement. It sees each token once, and cannot look ahead.
class InsertionSearch {
  enum {
    Start,
    Constraint,
    Namespace,
    TagName,
    TagBases,
    TagEnd
  } State = Start;
  int Depth = 0, AngleDepth = 0;
  Token Previous = Token();

public:
  enum Result { Skip, Insert, Reject };
  const PragmaSyntax *Syntax;
  TokenList Attribute;

  InsertionSearch(const PragmaSyntax &Syntax, TokenList Attribute)
      : Syntax(&Syntax), Attribute(std::move(Attribute)) {}

  Result advance(const Token &Tok) {
    Result Action = Skip;
    if (Tok.is(tok::eof) || (AngleDepth && !Depth && Tok.is(tok::semi)))
      return Reject;
    if (!Depth && !AngleDepth)
      Action = classifyToken(Tok);
    if (!Depth)
      AngleDepth =
          std::max(0, AngleDepth + Tok.is(tok::less) - Tok.is(tok::greater) -
                          2 * Tok.is(tok::greatergreater));
    Depth += getDepthChange(Tok);
    Previous = Tok;
    return Action;
  }

private:
  Result classifyToken(const Token &Tok) {
    bool IsAfterName =
        Previous.isOneOf(tok::identifier, tok::greater, tok::greatergreater);
    bool ContinuesName = Tok.isOneOf(tok::coloncolon, tok::less);
    switch (State) {
    case Start:
      return classifyStartToken(Tok);
    case Constraint:
      if ((IsAfterName || Previous.isOneOf(tok::r_paren, tok::r_brace,
                                           tok::kw_true, tok::kw_false)) &&
          !ContinuesName &&
          !Tok.isOneOf(tok::ampamp, tok::pipepipe, tok::l_brace))
        return State = Start, classifyStartToken(Tok);
      return Skip;
    case Namespace:
      return Tok.is(tok::l_brace) ? Insert : Tok.is(tok::semi) ? Reject : Skip;
    case TagName:
    case TagBases:
      // After the body, an attribute applies to the type. After the name, it
      // applies to the function or variable that has this type.
      if (Tok.isOneOf(tok::l_brace, tok::colon))
        return State = Tok.is(tok::colon) ? TagBases : TagEnd, Skip;
      ContinuesName |=
          Tok.is(tok::identifier) && Tok.getIdentifierInfo()->isStr("final");
      if (Tok.is(tok::semi))
        return Reject;
      return State == TagName && IsAfterName && !ContinuesName ? Insert : Skip;
    case TagEnd:
      break;
    }
    return Insert;
  }

  Result classifyStartToken(const Token &Tok) {
    if (Tok.is(tok::kw_requires))
      State = Constraint;
    if (Tok.is(tok::kw_namespace))
      State = Namespace;
    if (Tok.isOneOf(tok::kw_struct, tok::kw_class, tok::kw_union,
                    tok::kw_enum) &&
        Syntax->hasSubject("Tag"))
      State = TagName;
    if (State != Start ||
        Tok.isOneOf(tok::kw_template, tok::less, tok::kw_extern, tok::kw_export,
                    tok::kw_inline, tok::kw___extension__, tok::l_square) ||
        (Tok.is(tok::string_literal) && Previous.is(tok::kw_extern)) ||
        Tok.isAnnotation())
      return Skip;
    bool OpensGroup = Tok.is(tok::l_brace) &&
                      Previous.isOneOf(tok::string_literal, tok::kw_export);
    if (OpensGroup || getDepthChange(Tok) < 0 ||
        Tok.isOneOf(tok::semi, tok::comma, tok::kw_else, tok::kw_public,
                    tok::kw_protected, tok::kw_private, tok::kw_using,
                    tok::kw_static_assert, tok::kw__Static_assert))
      return Reject;
    return Insert;
  }
};

/// The state of the pragmas in one preprocessor.
struct PragmaState {
  std::vector<InsertionSearch> Searches;
  unsigned MarkerCount = 0;

  /// Inserts pending attributes before Tok, which the parser is about to get.
  void filterToken(Preprocessor &PP, Token &Tok) {
    if (Searches.empty() || Tok.getFlag(Token::IsReinjected))
      return;
    TokenList Inserted;
    llvm::erase_if(Searches, [&](InsertionSearch &Search) {
      InsertionSearch::Result Action = Search.advance(Tok);
      const TokenList &Attribute = Search.Attribute;
      if (Action == InsertionSearch::Insert)
        Inserted.insert(Inserted.end(), Attribute.begin(), Attribute.end());
      if (Action == InsertionSearch::Reject)
        Search.Syntax->reportError(
            PP, Attribute[0].getLocation(),
            "is not followed by a declaration or statement to apply to");
      return Action != InsertionSearch::Skip;
    });
    if (Inserted.empty())
      return;
    // The parser may backtrack.
    if (PP.IsPreviousCachedToken(Tok))
      PP.ReplacePreviousCachedToken(Inserted[0]);
    Inserted.push_back(std::exchange(Tok, Inserted[0]));
    enterTokens(PP, ArrayRef<Token>(Inserted).drop_front());
  }
};

/// Creates tokens at the location of a pragma.
struct TokenBuilder {
  Preprocessor &PP;
  Token Origin;
  TokenList Tokens;

  Token &add(tok::TokenKind Kind) {
    Tokens.push_back(Token());
    Tokens.back().setKind(Kind);
    Tokens.back().setLocation(Origin.getLocation());
    Tokens.back().setLength(Origin.getLength());
    return Tokens.back();
  }

  /// Text is an identifier, a keyword, an integer or a string literal.
  void add(StringRef Text) {
    if (Text.consume_front("-"))
      add(tok::minus);
    SourceLocation Loc = Origin.getLocation();
    if (Text[0] == '"' || llvm::isDigit(Text[0]))
      return PP.CreateString(
          Text,
          add(Text[0] == '"' ? tok::string_literal : tok::numeric_constant),
          Loc, Loc);
    IdentifierInfo *Name = PP.getIdentifierInfo(Text);
    add(Name->getTokenID()).setIdentifierInfo(Name);
  }

  void add(ArrayRef<Token> More) {
    Tokens.insert(Tokens.end(), More.begin(), More.end());
  }
};

/// Converts the arguments of one pragma to those of its attribute.
class ArgumentParser {
  const PragmaSyntax &Syntax;
  TokenBuilder &Output;

  bool reportError(const Token &Tok, const Twine &Message) {
    Syntax.reportError(Output.PP, Tok.getLocation(), Message);
    return false;
  }

  /// Stores each `Name=value` at the index of its argument.
  bool splitValues(ArrayRef<Token> Tokens,
                   std::vector<ArrayRef<Token>> &Values) {
    std::vector<size_t> Starts = findNames(Tokens);
    if (Starts.empty() || Starts[0])
      return reportError(Tokens[0], "expects '(...)' or 'Name=value'");
    Starts.push_back(Tokens.size());
    for (size_t I = 0; I + 1 != Starts.size(); ++I) {
      const Token &NameToken = Tokens[Starts[I]];
      StringRef Name = NameToken.getIdentifierInfo()->getName();
      auto Argument = llvm::find_if(Syntax.Arguments, [&](auto &Candidate) {
        return Candidate.Name.lower() == Name.lower();
      });
      if (Argument == Syntax.Arguments.end())
        return reportError(NameToken, "has no argument '" + Name + "'");
      size_t Index = Argument - Syntax.Arguments.begin();
      Values.resize(std::max(Values.size(), Index + 1));
      if (!Values[Index].empty())
        return reportError(NameToken, "repeats the argument '" + Name + "'");
      ArrayRef<Token> Value =
          Tokens.take_front(Starts[I + 1]).drop_front(Starts[I] + 2);
      Values[Index] =
          Value.drop_back(!Value.empty() && Value.back().is(tok::comma));
      if (Values[Index].empty())
        return reportError(NameToken, "expects a value after '" + Name + "='");
    }
    return true;
  }

  bool addValue(const PragmaArgument &Argument, ArrayRef<Token> Value) {
    if (Value.empty() && Argument.Default.empty())
      return reportError(Output.Origin,
                         "lacks the argument '" + Argument.Name + "'");
    if (Value.empty())
      return Output.add(Argument.Default), true;
    // After a `<`, a comma may separate the arguments of a template.
    int Depth = 0;
    bool HasAngle = false;
    for (const Token &Tok : Value) {
      HasAngle |= Tok.is(tok::less) && !Argument.IsList;
      Depth += getDepthChange(Tok);
      if (!Depth && Tok.is(tok::comma) && !HasAngle && !Argument.IsList)
        return reportError(Tok, "takes one value for '" + Argument.Name + "'");
    }
    if (HasAngle)
      Output.add(tok::l_paren);
    Output.add(Value);
    if (HasAngle)
      Output.add(tok::r_paren);
    return true;
  }

public:
  ArgumentParser(const PragmaSyntax &Syntax, TokenBuilder &Output)
      : Syntax(Syntax), Output(Output) {}

  /// Returns the index of each `Name=` outside brackets.
  static std::vector<size_t> findNames(ArrayRef<Token> Tokens) {
    std::vector<size_t> Indexes;
    int Depth = 0;
    for (size_t I = 0; I + 1 < Tokens.size(); ++I) {
      Depth += getDepthChange(Tokens[I]);
      if (!Depth && Tokens[I].getIdentifierInfo() &&
          Tokens[I + 1].is(tok::equal))
        Indexes.push_back(I);
    }
    return Indexes;
  }

  /// Returns false after an error.
  bool parse(ArrayRef<Token> Tokens) {
    if (Tokens.empty())
      return true;
    bool IsPositional = Tokens[0].is(tok::l_paren);
    int Depth = 0;
    for (const Token &Tok : Tokens) {
      if (IsPositional && !Depth && &Tok != Tokens.begin())
        return reportError(Tok, "has extra tokens after its arguments");
      Depth += getDepthChange(Tok);
      if (Depth < 0 || (Depth && &Tok == &Tokens.back()))
        return reportError(Tok, "has an unbalanced bracket");
    }
    if (IsPositional)
      return Output.add(Tokens), true;
    std::vector<ArrayRef<Token>> Values;
    if (!splitValues(Tokens, Values))
      return false;
    for (size_t I = 0; I != Values.size(); ++I) {
      Output.add(I ? tok::comma : tok::l_paren);
      if (!addValue(Syntax.Arguments[I], Values[I]))
        return false;
    }
    Output.add(tok::r_paren);
    return true;
  }
};

/// Handles the pragmas that start with one word.
class NamespaceHandler : public PragmaHandler {
  ArrayRef<PragmaSyntax> Syntaxes;
  /// Returns null if the output is preprocessed source.
  PragmaState *(*GetState)(Preprocessor &);

  static TokenList expandMacros(Preprocessor &PP, TokenList Tokens, Token End) {
    Tokens.push_back(End);
    enterTokens(PP, Tokens, /*ExpandMacros=*/true);
    Tokens.clear();
    for (PP.Lex(End); End.isNot(tok::eod); PP.Lex(End))
      Tokens.push_back(End);
    return Tokens;
  }

  /// Passes the pragma to the handler of unknown pragmas, which prints it but
  /// would not expand its macros.
  void printPragma(TokenBuilder &Output, ArrayRef<Token> Tokens, Token End) {
    Preprocessor &PP = Output.PP;
    TokenConcatenation Concatenation(PP);
    std::string Text = getName().str();
    for (size_t I = 0; I != Tokens.size(); ++I) {
      if (!I || Tokens[I].hasLeadingSpace() ||
          Concatenation.AvoidConcat(I > 1 ? Tokens[I - 2] : End, Tokens[I - 1],
                                    Tokens[I]))
        Text += ' ';
      Text += PP.getSpelling(Tokens[I]);
    }
    Output.add("_Pragma");
    Output.add(tok::l_paren);
    Output.add('"' + Lexer::Stringify(Text) + '"');
    Output.add(tok::r_paren);
    PP.RemovePragmaHandler(this);
    // -fdirectives-only leaves the operator unexpanded.
    TokenList Unexpanded = expandMacros(PP, Output.Tokens, End);
    PP.AddPragmaHandler(this);
    if (!Unexpanded.empty())
      enterTokens(PP, Unexpanded);
  }

  const PragmaSyntax *findSyntax(Preprocessor &PP, ArrayRef<Token> Tokens,
                                 SourceLocation Loc) const {
    std::string Word = Tokens.empty() ? "" : PP.getSpelling(Tokens[0]);
    std::vector<StringRef> Words;
    for (const PragmaSyntax &Syntax : Syntaxes) {
      if (Syntax.Namespace.lower() != getName().lower())
        continue;
      if (Syntax.Word.empty() || Syntax.Word.lower() == StringRef(Word).lower())
        return &Syntax;
      Words.push_back(Syntax.Word);
    }
    DiagnosticsEngine &Diags = PP.getDiagnostics();
    PP.Diag(Loc,
            Diags.getCustomDiagID(
                Diags.Error, "unknown '#pragma %0 %1'; expected one of %2"))
        << getName() << Word << llvm::join(Words, ", ");
    return nullptr;
  }

public:
  NamespaceHandler(StringRef Name, ArrayRef<PragmaSyntax> Syntaxes,
                   PragmaState *(*GetState)(Preprocessor &))
      : PragmaHandler(Name), Syntaxes(Syntaxes), GetState(GetState) {}

  /// Clang looks up the first word of a pragma by its exact letter case.
  static llvm::StringSet<> listNames(ArrayRef<PragmaSyntax> Syntaxes) {
    llvm::StringSet<> Names;
    for (const PragmaSyntax &Syntax : Syntaxes)
      for (const std::string &Name :
           {Syntax.Namespace.str(), Syntax.Namespace.lower(),
            Syntax.Namespace.upper()})
        Names.insert(Name);
    return Names;
  }

  void HandlePragma(Preprocessor &PP, PragmaIntroducer, Token &Tok) override {
    TokenBuilder Output{PP, Tok, {}};
    TokenList Tokens;
    for (PP.LexUnexpandedToken(Tok); Tok.isNot(tok::eod);
         PP.LexUnexpandedToken(Tok))
      Tokens.push_back(Tok);
    const PragmaSyntax *Syntax =
        findSyntax(PP, Tokens, Output.Origin.getLocation());
    if (!Syntax)
      return;
    // Only the values are expanded, as in `Factor=Factor`.
    size_t WordCount = !Syntax->Word.empty();
    if (WordCount)
      Tokens[0].setFlag(Token::DisableExpand);
    for (size_t Index : ArgumentParser::findNames(Tokens))
      Tokens[Index].setFlag(Token::DisableExpand);
    Tokens = expandMacros(PP, Tokens, Tok);
    PragmaState *State = GetState(PP);
    if (!State)
      return printPragma(Output, Tokens, Tok);

    if (Syntax->IsEnclosing) {
      Output.add("typedef");
      Output.add("int");
      Output.add(MarkerPrefix + std::to_string(State->MarkerCount++) + "_" +
                 Syntax->Name.str());
    }
    Output.add("__attribute__");
    Output.add(tok::l_paren);
    Output.add(tok::l_paren);
    Output.add(Syntax->Spelling);
    ArrayRef<Token> Arguments = ArrayRef<Token>(Tokens).drop_front(WordCount);
    if (!ArgumentParser(*Syntax, Output).parse(Arguments))
      return;
    Output.add(tok::r_paren);
    Output.add(tok::r_paren);
    if (!Syntax->IsEnclosing)
      return State->Searches.push_back({*Syntax, Output.Tokens});
    Output.add(tok::semi);
    enterTokens(PP, Output.Tokens);
  }
};

} // namespace attribute_pragmas
