// Watches the tokens that the parser gets, to insert the attributes of
// pragmas, to number address spaces and to work around two gaps in the parser.
//
// It rejects `...` in the arguments of a plugin's attribute, but not in a
// braced list, so the values of a list argument get braces. It also drops a GNU
// attribute after a loop pragma, which is reported.

#pragma once

#include "AddressSpaces.h"
#include "Pragmas.h"
#include "Values.h"
#include "clang/Lex/Preprocessor.h"

namespace llvm_attr {

class TokenFilter {
  Preprocessor &PP;
  FilePragmas &Pragmas;
  /// The last token comes first.
  Token History[3] = {};
  /// The number of open brackets: now, in a list of attributes, and in the
  /// arguments of an attribute with a list. The last two are 0 outside.
  unsigned Depth = 0, AttributesDepth = 0, ArgumentsDepth = 0;
  /// The number of arguments before the list, or -1 once it has its brace.
  int PendingCount = 0;
  bool IsAfterLoopPragma = false, IsGNUSyntax = false;

  static StringRef getName(const Token &Tok) {
    StringRef Name =
        Tok.is(tok::identifier) ? Tok.getIdentifierInfo()->getName() : "";
    bool IsWrapped =
        Name.starts_with("__") && Name.ends_with("__") && Name.size() > 4;
    return IsWrapped ? Name.drop_front(2).drop_back(2) : Name;
  }

  /// Returns the attribute whose name is the last token, or null.
  Spec findLastSpec() const {
    StringRef Scope = History[1].is(tok::coloncolon) ? getName(History[2]) : "";
    for (Spec Of : specs())
      for (const SpellingSpec &One : Of->Spellings)
        if (One.Word == getName(History[0]) && One.Scope == Scope)
          return Of;
    return nullptr;
  }

  static bool hasExpressionList(Spec Of) {
    return Of && !Of->Arguments.empty() && Of->Arguments.back().IsList &&
           !Of->Arguments.back().isText();
  }

  static Token createToken(tok::TokenKind Kind, Token At) {
    At.setKind(Kind);
    return At;
  }

  /// Makes New the next token, also for a parser that backtracks.
  void insertToken(const Token &New) {
    auto Stream = std::make_unique<Token[]>(1);
    Stream[0] = New;
    PP.EnterTokenStream(std::move(Stream), 1, /*DisableMacroExpansion=*/true,
                        /*IsReinject=*/true);
  }

  void closeList(Token &Parenthesis) {
    Token Brace = createToken(tok::r_brace, Parenthesis);
    if (PP.IsPreviousCachedToken(Parenthesis))
      PP.ReplacePreviousCachedToken(Brace);
    insertToken(std::exchange(Parenthesis, Brace));
  }

  void openBracket(const Token &Tok) {
    ++Depth;
    if (!AttributesDepth && History[0].is(Tok.getKind()) &&
        (Tok.is(tok::l_square) || History[1].is(tok::kw___attribute))) {
      AttributesDepth = Depth;
      IsGNUSyntax = Tok.is(tok::l_paren);
    }
    if (!AttributesDepth || Depth != AttributesDepth + 1 ||
        !Tok.is(tok::l_paren) || !PP.getLangOpts().CPlusPlus11)
      return;
    if (Spec Of = findLastSpec(); hasExpressionList(Of)) {
      ArgumentsDepth = Depth;
      PendingCount = Of->Arguments.size() - 1;
    }
  }

  /// Rewrites the name of an address space to `address_space(N)`.
  void numberAddressSpace(Token &Name) {
    bool IsInClangScope =
        History[0].is(tok::coloncolon) && getName(History[1]) == "clang";
    const AddressSpaceSpec *Space =
        findAddressSpace(getName(Name), PP.getTargetInfo());
    if (!Space || !(IsGNUSyntax || IsInClangScope))
      return;
    attribute_pragmas::TokenBuilder Arguments{PP, Name, {}};
    Arguments.add(tok::l_paren);
    Arguments.add(std::to_string(Space->Number));
    Arguments.add(tok::r_paren);
    Name.setIdentifierInfo(PP.getIdentifierInfo("address_space"));
    if (PP.IsPreviousCachedToken(Name))
      PP.ReplacePreviousCachedToken(Name);
    for (const Token &Argument : llvm::reverse(Arguments.Tokens))
      insertToken(Argument);
  }

  void filter(Token &Tok) {
    if (AttributesDepth && Depth == AttributesDepth)
      numberAddressSpace(Tok);
    Token Original = Tok;
    bool IsInArguments = ArgumentsDepth && Depth == ArgumentsDepth;
    if (Tok.isOneOf(tok::l_paren, tok::l_square, tok::l_brace)) {
      openBracket(Tok);
    } else if (Tok.isOneOf(tok::r_paren, tok::r_square, tok::r_brace) &&
               Depth) {
      if (IsInArguments && PendingCount < 0)
        closeList(Tok);
      ArgumentsDepth = IsInArguments ? 0 : ArgumentsDepth;
      AttributesDepth = AttributesDepth == Depth ? 0 : AttributesDepth;
      --Depth;
    } else if (IsInArguments && PendingCount > 0) {
      PendingCount -= Tok.is(tok::comma);
      // After a `<`, a comma may separate the arguments of a template.
      ArgumentsDepth = Tok.is(tok::less) ? 0 : ArgumentsDepth;
    }
    if (ArgumentsDepth && PendingCount == 0) {
      insertToken(createToken(tok::l_brace, Tok));
      PendingCount = -1;
    }
    std::rotate(History, History + 2, History + 3);
    History[0] = Original;
    for (attribute_pragmas::InsertionSearch &Search : Pragmas.Searches)
      if (IsAfterLoopPragma && Search.Attribute[0].is(tok::kw___attribute))
        convertToBrackets(Search);
    checkLoopPragma(Original);
    Pragmas.filterToken(PP, Tok);
  }

  /// Rewrites the GNU attribute of a pragma to `[[ ]]`, which Clang keeps.
  void convertToBrackets(attribute_pragmas::InsertionSearch &Search) {
    ArrayRef<Token> Tokens = Search.Attribute;
    ArrayRef<SpellingSpec> Spellings = findSpec(Search.Syntax->Name)->Spellings;
    auto Syntax = PP.getLangOpts().CPlusPlus ? SpellingSyntax::CXX11
                                             : SpellingSyntax::C23;
    auto Scoped = llvm::find_if(Spellings, [&](const SpellingSpec &One) {
      return One.Syntax == Syntax && !One.Scope.empty();
    });
    if (Scoped == Spellings.end())
      return Search.Syntax->reportError(
          PP, Tokens[0].getLocation(),
          "needs a `[[ ]]` spelling beside a loop pragma");
    attribute_pragmas::TokenBuilder Output{PP, Tokens[0], {}};
    Output.add(tok::l_square);
    Output.add(tok::l_square);
    Output.add(Scoped->Scope);
    Output.add(tok::coloncolon);
    Output.add(Scoped->Word);
    Output.add(Tokens.drop_front(4).drop_back(2));
    Output.add(tok::r_square);
    Output.add(tok::r_square);
    Search.Attribute = Output.Tokens;
  }

  void checkLoopPragma(const Token &Tok) {
    if (Tok.isOneOf(tok::annot_pragma_loop_hint, tok::kw_for, tok::kw_while,
                    tok::kw_do, tok::semi))
      IsAfterLoopPragma = Tok.is(tok::annot_pragma_loop_hint);
    if (!IsAfterLoopPragma || Depth != AttributesDepth || !Depth ||
        History[1].is(tok::coloncolon))
      return;
    if (Spec Of = findLastSpec(); Of && Of->IsOnStatements)
      PP.Diag(Tok, customError(PP.getDiagnostics(),
                               "Clang drops `__attribute__` after a loop "
                               "pragma; write '%0' in `[[ ]]`"))
          << Of->Title;
  }

public:
  TokenFilter(Preprocessor &PP, FilePragmas &Pragmas)
      : PP(PP), Pragmas(Pragmas) {
    auto IsAffected = [](Spec Of) {
      return Of->IsOnStatements || hasExpressionList(Of) ||
             !Of->PragmaNamespace.empty();
    };
    if (llvm::any_of(specs(), IsAffected) || !getModel().AddressSpaces.empty())
      PP.setTokenWatcher(
          [this](const Token &Tok) { filter(const_cast<Token &>(Tok)); });
  }
  TokenFilter(const TokenFilter &) = delete;
};

} // namespace llvm_attr
