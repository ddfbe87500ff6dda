// Sema's handling of an attribute that is written: one handler for all specs.

#pragma once

#include "Pragmas.h"
#include "Tracker.h"
#include "clang/Basic/ParsedAttrInfo.h"
#include "clang/Sema/DeclSpec.h"

namespace llvm_attr {

/// That of the file which is being parsed, if one is.
inline Tracker *Current = nullptr;

inline AttributeCommonInfo::Syntax toClangSyntax(SpellingSyntax Syntax) {
  const AttributeCommonInfo::Syntax All[] = {
      AttributeCommonInfo::AS_GNU, AttributeCommonInfo::AS_Declspec,
      AttributeCommonInfo::AS_CXX11, AttributeCommonInfo::AS_C23};
  return All[static_cast<int>(Syntax)];
}

/// Checks one use. Each step reports its own fault.
class Handler {
  Sema &S;
  const ParsedAttr &AL;
  Spec Of;

  bool isError() const { return Of->IsWrongSubjectError; }

  bool fail(const Twine &Ending) {
    reject(S, Of, AL.getLoc(), Ending);
    return false;
  }

  bool hasSubject(llvm::function_ref<std::optional<bool>(StringRef)> Test) {
    if (!admits(Of->Languages, [&](StringRef Name) {
          return isLanguage(Name, S.getLangOpts());
        }))
      S.Diag(AL.getLoc(), diag::warn_attribute_ignored) << AL;
    else if (!admits(Of->SubjectRecords, Test))
      S.Diag(AL.getLoc(), isError() ? diag::err_attribute_wrong_decl_type_str
                                    : diag::warn_attribute_wrong_decl_type_str)
          << AL << /*IsKeyword=*/false << subjectsInWords(Of);
    else
      return true;
    return false;
  }

  bool hasCount() {
    unsigned Least = 0, Most = Of->Arguments.size();
    for (const ArgumentSpec &Arg : Of->Arguments) {
      Least += !Arg.IsOptional && !Arg.IsList;
      Most = Arg.IsList ? UINT_MAX : Most;
    }
    return Least == Most ? AL.checkExactlyNumArgs(S, Least)
                         : AL.checkAtLeastNumArgs(S, Least) &&
                               AL.checkAtMostNumArgs(S, Most);
  }

  /// A type that is not known yet fails, as in a patched Clang.
  bool meetsRequirements(const Decl *D) {
    const auto *Function = dyn_cast<FunctionDecl>(D);
    const auto *Method = dyn_cast<ObjCMethodDecl>(D);
    bool IsCalled = Function || Method;
    bool HasPrototype =
        Method || (Function && Function->getType()->getAs<FunctionProtoType>());
    bool IsVariadic =
        Method ? Method->isVariadic() : Function && Function->isVariadic();
    QualType T = Function            ? Function->getReturnType()
                 : Method            ? Method->getReturnType()
                 : isa<ValueDecl>(D) ? cast<ValueDecl>(D)->getType()
                                     : S.Context.VoidTy;
    bool IsUnknown = T->isUndeducedType() || T->isDependentType();
    for (StringRef Name : Of->Requirements)
      if (llvm::StringSwitch<bool>(Name)
              .Case("not_member", Method || isa<CXXMethodDecl>(D))
              .Case("prototype", IsCalled && !HasPrototype)
              .Case("not_variadic", IsVariadic)
              .Case("no_parameters",
                    HasPrototype && (IsVariadic || !parametersOf(D).empty()))
              .Case("returns_void", IsCalled && !T->isVoidType())
              .Case("returns_value",
                    IsCalled &&
                        (T->isVoidType() || (IsUnknown && !T->isPointerType())))
              .Case("pointer",
                    !T->isAnyPointerType() && !T->isBlockPointerType())
              .Case("integer", !T->isIntegerType()))
        return fail(Name);
    if (Of->NeedsPointer && !T->hasPointerRepresentation() && !IsUnknown)
      return fail("pointer");
    const auto *Field = dyn_cast<FieldDecl>(D);
    if (Of->MarksFields && Field &&
        (Field->isBitField() || D->getKind() != Decl::Field))
      return fail("whole_field");
    return true;
  }

  IdentifierInfo *wordAt(unsigned Index) {
#if CLANG_VERSION_MAJOR >= 21
    return AL.getArgAsIdent(Index)->getIdentifierInfo();
#else
    return AL.getArgAsIdent(Index)->Ident;
#endif
  }

  Expr *readText(const ArgumentSpec &Arg, unsigned Index) {
    auto WrongType = [&](AttributeArgumentNType Wanted) {
      S.Diag(AL.getLoc(), diag::err_attribute_argument_n_type)
          << AL << Index + 1 << Wanted;
      return nullptr;
    };
    StringRef Text;
    if (Arg.Type == ArgumentType::String || Arg.IsQuoted) {
      if (!S.checkStringLiteralArgumentAttr(AL, Index, Text))
        return nullptr;
    } else if (AL.isArgIdent(Index)) {
      Text = wordAt(Index)->getName();
    } else {
      return WrongType(AANT_ArgumentIdentifier);
    }
    if (Arg.Type == ArgumentType::Enum &&
        !llvm::is_contained(Arg.Values, Text)) {
      S.Diags.Report(
          AL.getLoc(),
          isError()
              ? customError(S.Diags, "%0 attribute argument not supported: %1")
              : unsigned(diag::warn_attribute_type_not_supported))
          << AL << &S.Context.Idents.get(Text);
      return nullptr;
    }
    if (Text.contains('\0'))
      return WrongType(AANT_ArgumentString);
    if (Arg.Type == ArgumentType::String && Arg.ForbidsComma &&
        Text.contains(',') && !fail("no_comma"))
      return nullptr;
    return createText(S.Context, Text);
  }

  Expr *readExpression(unsigned Index) {
    ExprResult E;
    if (AL.isArgExpr(Index)) {
      E = AL.getArgAsExpr(Index);
    } else {
      // The parser leaves a first bare word unresolved for a plugin.
      EnterExpressionEvaluationContext Constant(
          S, Sema::ExpressionEvaluationContext::ConstantEvaluated);
      CXXScopeSpec NoScope;
      UnqualifiedId Name;
      Name.setIdentifier(wordAt(Index), AL.getLoc());
      E = S.ActOnIdExpression(S.getCurScope(), NoScope, {}, Name, false, false);
#if CLANG_VERSION_MAJOR < 21
      E = S.CorrectDelayedTyposInExpr(E);
#endif
    }
    bool IsBad = !E.isUsable() || E.get()->containsErrors() ||
                 S.DiagnoseUnexpandedParameterPack(E.get());
    return IsBad ? nullptr : E.get();
  }

  /// Null after an error. D is null for a statement.
  Attr *build(const Decl *D) {
    SmallVector<Expr *> Values;
    for (unsigned I = 0; I != AL.getNumArgs(); ++I) {
      const ArgumentSpec &Arg = argumentAt(Of, I);
      Values.push_back(Arg.isText() ? readText(Arg, I) : readExpression(I));
      if (!Values.back())
        return nullptr;
      // TokenFilter has added these braces.
      if (auto *List = dyn_cast<InitListExpr>(Values.back());
          List && Arg.IsList) {
        Values.pop_back();
        llvm::append_range(Values, List->inits());
      }
    }
    if (!Evaluator(S, Of, AL.getLoc(), D).evaluate(Values))
      return nullptr;
    return createCarrier(S.Context, Of->Name, Values,
                         {AL.getLoc(), AL.getRange().getEnd()}, !D);
  }

public:
  Handler(Sema &S, const ParsedAttr &AL, Spec Of) : S(S), AL(AL), Of(Of) {}

  /// A first bare word must be looked up while its scope exists.
  void deferToSubject(Decl *Marker) {
    auto *Deferred =
        FilePragmas::Active->deferAttr(S, Marker, AL, getPragmaSyntaxes());
    if (!Deferred || !AL.getNumArgs() || !AL.isArgIdent(0) ||
        Of->Arguments.empty() || Of->Arguments[0].isText())
      return;
    Expr *Value = readExpression(0);
    Deferred->Args[0] =
        Value ? Value
              : S.CreateRecoveryExpr(AL.getLoc(), AL.getLoc(), {}).get();
  }

  void onDeclaration(Decl *D) {
    if (!hasSubject([&](StringRef Name) { return isSubject(Name, D); }) ||
        !hasCount() || !meetsRequirements(D))
      return;
    Attr *Carrier = build(D);
    if (!Carrier)
      return;
    D->addAttr(Carrier);
    if (!Of->CoversMembers || !isa<RecordDecl>(D)) {
      Current->attachBuiltIns(D, Of);
      for (StringRef Name : Of->Attached)
        if (Spec Peer = findSpec(Name))
          D->addAttr(
              createCarrier(S.Context, Peer->Name, {}, Carrier->getRange()));
    }
    Current->note(D);
  }

  Attr *onStatement(Stmt *St) {
    auto IsSubject = [&](StringRef Name) {
      return Name == "Stmt" || Name.equals_insensitive(St->getStmtClassName());
    };
    if (!hasSubject(IsSubject) || !hasCount())
      return nullptr;
    // `do ... while (0)` is no loop in the IR.
    bool Repeats = true;
    if (const auto *Do = dyn_cast<DoStmt>(St);
        Do && !Do->getCond()->isValueDependent())
      Do->getCond()->EvaluateAsBooleanCondition(Repeats, S.Context);
    if (!Repeats && Of->MarksLoops)
      S.Diag(AL.getLoc(), diag::warn_attribute_ignored) << AL;
    Current->note(nullptr);
    return build(nullptr);
  }
};

class AttributeInfo : public ParsedAttrInfo {
  std::vector<Spelling> Known;
  llvm::StringSet<> Names;

  static Spec specOf(Sema &S, const ParsedAttr &AL) {
    for (Spec Of : specs())
      for (const SpellingSpec &One : Of->Spellings)
        if (toClangSyntax(One.Syntax) == AL.getSyntax() &&
            One.getFullName() == AL.getNormalizedFullName() &&
            isForTarget(Of->Targets, S.Context.getTargetInfo()))
          return Of;
    S.Diag(AL.getLoc(), diag::warn_unknown_attribute_ignored) << AL;
    return nullptr;
  }

  void add(const SpellingSpec &One) {
    Known.push_back({toClangSyntax(One.Syntax),
                     Names.insert(One.getFullName()).first->getKeyData()});
  }

public:
  AttributeInfo() {
    HasCustomParsing = IsStmt = IsSupportedByPragmaAttribute = true;
    for (Spec Of : specs()) {
      if (Current &&
          !isForTarget(Of->Targets, Current->S.Context.getTargetInfo()))
        continue;
      for (const SpellingSpec &One : Of->Spellings) {
        add(One);
        // Without the bare word, the parser skips the arguments.
        add({One.Syntax, "", One.Word});
      }
    }
    // For `__has_attribute`. The token filter rewrites each use.
    for (const AddressSpaceSpec &Space : getModel().AddressSpaces)
      if (!Current ||
          isForTarget(Space.Targets, Current->S.Context.getTargetInfo()))
        add({SpellingSyntax::GNU, "", Space.Spelling});
    Spellings = Known;
  }

  AttrHandling handleDeclAttribute(Sema &S, Decl *D,
                                   const ParsedAttr &AL) const override {
    Spec Of = specOf(S, AL);
    if (Of && Current && FilePragmas::isMarker(D))
      return Handler(S, AL, Of).deferToSubject(D), AttributeApplied;
    if (Of && !Of->IsOnDeclarations)
      return NotHandled;
    if (Of && Current)
      Handler(S, AL, Of).onDeclaration(D);
    return AttributeApplied;
  }

#if CLANG_VERSION_MAJOR >= 20
  AttrHandling handleStmtAttribute(Sema &S, Stmt *St, const ParsedAttr &AL,
                                   Attr *&Result) const override {
    Spec Of = specOf(S, AL);
    if (Of && !Of->IsOnStatements)
      return NotHandled;
    Result = Of && Current ? Handler(S, AL, Of).onStatement(St) : nullptr;
    return AttributeApplied;
  }
#endif
};

} // namespace llvm_attr
