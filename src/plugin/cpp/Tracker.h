// Follows the marks through a file, and does to the AST what has to be done
// before Clang generates code from it.

#pragma once

#include "Annotations.h"
#include "DebugAnnotations.h"
#include "LateMarks.h"
#include "Loops.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"

namespace llvm_attr {

/// Differs from that of each precompiled file that this compilation loads, and
/// is reproducible.
inline uint64_t computeCompilationID(CompilerInstance &CI) {
  const SourceManager &Sources = CI.getSourceManager();
  std::string Key = std::to_string(CI.getFrontendOpts().ProgramAction) + ":" +
                    CI.getLangOpts().CurrentModule + ":";
  if (auto MainFile = Sources.getBufferDataOrNone(Sources.getMainFileID()))
    Key += *MainFile;
  return llvm::xxh3_64bits(Key);
}

class Tracker {
  /// To be checked when the file is done.
  llvm::SetVector<Decl *> Marked;
  /// Those of them that code generation has yet to see.
  llvm::SetVector<Decl *> Pending;
  /// Functions with marks in their bodies, which may still be incomplete.
  llvm::SetVector<Decl *> Holders;
  /// Those with an error already.
  llvm::SmallPtrSet<Decl *, 1> Rejected;

  /// A function that an argument names counts as used, so it is emitted.
  void emitNamedFunctions(const Decl *D) {
    const Decl *Symbol = D;
    if (const DeclContext *Around = D->getParentFunctionOrMethod())
      Symbol = cast<Decl>(Around);
    if (isa<FunctionDecl, VarDecl>(Symbol) && !Symbol->isUsed() &&
        !S.Context.DeclMustBeEmitted(Symbol))
      return;
    for (const Use &One : Marks.of(D))
      for (const Value &V : One.Of->IsInIR || !One.Of->Table.empty()
                                ? One.Values
                                : std::vector<Value>())
        if (FunctionDecl *Named =
                V.Function ? V.Function->getDefinition() : nullptr;
            Named && !S.Context.DeclMustBeEmitted(Named)) {
          Named->addAttr(UsedAttr::CreateImplicit(S.Context));
          S.Consumer.HandleTopLevelDecl(DeclGroupRef(Named));
        }
  }

  void prepareBody(Decl *Owner) {
    if (Stmt *Body = Owner->getBody())
      MarkedLoops.prepare(Body, Owner);
    for (Decl *Inner : cast<DeclContext>(Owner)->decls()) {
      visit(Inner);
      if (isa<BlockDecl, CapturedDecl>(Inner))
        prepareBody(Inner);
    }
  }

public:
  Sema &S;
  CompilerInstance &CI;
  Reader Marks;
  Loops MarkedLoops;
  Tags Functions;
  DebugAnnotations Annotations;
  /// Until a file shows a mark, the plugin leaves it alone.
  bool IsActive = false;
  /// Whether a template may have marks that its instantiations lack.
  bool ReadsPatterns = false;

  Tracker(Sema &S, CompilerInstance &CI)
      : S(S), CI(CI), Marks(S), MarkedLoops(S, Marks),
        Functions(computeCompilationID(CI)) {}

  /// Has Clang note the declaration of each global and alloca in the IR. That
  /// takes time, and a function that is tagged before its use does without.
  void askForOrigins() {
    IsActive = true;
    CI.getCodeGenOpts().EmitDeclMetadata = true;
  }

  /// Gives D those of Clang's attributes that a mark implies.
  void attachBuiltIns(Decl *D, Spec Of) {
    for (StringRef Name : Of->Attached) {
      std::optional<attr::Kind> Kind = findBuiltIn(Name);
      auto IsThere = [&](const Attr *A) { return A->getKind() == Kind; };
      if (!findSpec(Name) && llvm::none_of(D->attrs(), IsThere))
        D->addAttr(createBuiltIn(S.Context, *Kind));
    }
  }

  /// A mark was written on D, or else on a statement.
  void note(Decl *D) {
    IsActive = true;
    if (D) {
      Marked.insert(D);
      Pending.insert(D);
    }
    for (DeclContext *DC = S.CurContext; DC; DC = DC->getParent())
      if (auto *Around = cast<Decl>(DC);
          isFunctionLike(Around) && Around != D && Holders.insert(Around) &&
          !carries(Around, /*AsHolder=*/true))
        Around->addAttr(createCarrier(S.Context, Holder, {}, {}));
  }

  /// Does nothing unless D, its parameters, its class or its body have marks.
  void visit(Decl *D) {
    if (!IsActive)
      return;
    if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl>(D))
      for (Decl *Inner : cast<DeclContext>(D)->noload_decls())
        visit(Inner);
    if ((!ReadsPatterns && !mayHaveMarks(D)) || D->isInvalidDecl() ||
        D->isTemplated())
      return;
    if (ReadsPatterns && catchUp(S, D))
      askForOrigins();
    if (mayHaveMarks(D) && prepare(D) && isFunctionLike(D)) {
      const Decl *Earlier = D->getPreviousDecl();
      if ((Earlier && !Earlier->hasAttr<TagCarrier>()) || D->hasDefiningAttr())
        askForOrigins();
      Functions.add(D);
    }
    if (carries(D, /*AsHolder=*/true))
      Holders.insert(D);
    else if (auto *F = dyn_cast<FunctionDecl>(D);
             F && ReadsPatterns &&
             carries(F->getTemplateInstantiationPattern(), /*AsHolder=*/true))
      Holders.insert(D);
  }

  /// Returns whether D or one of its parameters has a mark.
  bool prepare(Decl *D) {
    Uses All = Marks.of(D);
    bool HasMarks = !All.empty();
    for (ParmVarDecl *P : parametersOf(D))
      HasMarks |= prepare(P);
    if (All.empty())
      return HasMarks;
    Marked.insert(D);
    annotateAll(D, All);
    Annotations.add(D, All);
    for (const Use &One : All) {
      // A table lists a static or inline definition even if nothing uses it.
      const auto *Variable = dyn_cast<VarDecl>(D);
      if (!One.Of->Table.empty() && !D->hasAttr<UsedAttr>() &&
          (Variable ? Variable->isFileVarDecl() : isa<FunctionDecl>(D)))
        D->addAttr(UsedAttr::CreateImplicit(S.Context));
      if (isFunctionLike(D) || !One.Of->CoversMembers)
        attachBuiltIns(D, One.Of);
      if (isa<VarDecl>(D) &&
          (!isa<ParmVarDecl>(D) || One.Of->Kind == IRKind::Metadata))
        askForOrigins();
      if (auto *Local = dyn_cast<VarDecl>(D);
          Local && Local->hasLocalStorage() && !isa<ParmVarDecl>(D) &&
          One.Of->MarksLocals && One.Of->Kind != IRKind::Annotation &&
          S.Context.getTargetInfo().getTriple().isAMDGPU() &&
          Rejected.insert(D).second)
        S.Diags.Report(One.location(),
                       customError(S.Diags, "a plugin cannot put %0 on a local "
                                            "variable for AMDGPU"))
            << nameOf(S, One.Of);
      // Its slot would be the caller's.
      if (auto *Local = dyn_cast<VarDecl>(D);
          Local && Local->isNRVOVariable() && One.Of->MarksLocals &&
          One.Of->Kind != IRKind::Annotation)
        Local->setNRVOVariable(false);
      // An empty destructor could become an alias of its base's.
      if (isa<CXXDestructorDecl>(D) && One.Of->MarksBodies &&
          One.Of->IsPreserved && CI.getCodeGenOpts().OptimizationLevel)
        CI.getCodeGenOpts().CXXCtorDtorAliases = false;
    }
    return true;
  }

  /// Before Clang generates code for what it has parsed.
  void flush() {
    for (Decl *D : Pending.takeVector()) {
      Decl *Owner = isa<ParmVarDecl>(D) ? cast<Decl>(D->getDeclContext()) : D;
      ReadsPatterns |= Owner->isTemplated() && Owner->getPreviousDecl();
      visit(Owner);
    }
    std::vector<Decl *> Incomplete;
    while (!Holders.empty()) {
      Decl *Owner = Holders.pop_back_val();
      if (Owner->isTemplated())
        ReadsPatterns = true;
      else if (Owner->getBody())
        prepareBody(Owner);
      else
        Incomplete.push_back(Owner);
    }
    Holders.insert(Incomplete.begin(), Incomplete.end());
  }

  /// A quick test, for each declaration of a file.
  static bool mayHaveMarks(const Decl *D) {
    if (const auto *Method = dyn_cast<CXXMethodDecl>(D);
        Method && carries(Method->getParent()))
      return true;
    if (!isa<FunctionDecl, VarDecl, ObjCMethodDecl>(D) &&
        parametersOf(D).empty())
      return D->hasAttrs();
    for (const Decl *Each : D->redecls()) {
      if (carries(Each) || carries(Each, /*AsHolder=*/true))
        return true;
      for (const ParmVarDecl *P : parametersOf(Each))
        if (carries(P))
          return true;
    }
    return false;
  }

  bool isMarked(const Decl *D) const {
    return Marked.contains(const_cast<Decl *>(D));
  }

  /// Another process has seen the marks in a precompiled body.
  void recall(Decl *D) {
    if (D->isFromASTFile() && isFunctionLike(D) && D->getBody())
      prepareBody(D);
  }

  void finish() {
    flush();
    // The arguments of a mark may instantiate more.
    for (size_t I = 0; I != Marked.size(); ++I) {
      Marks.checkCompanions(Marked[I]);
      S.PerformPendingInstantiations();
      if (!Marked[I]->isTemplated())
        emitNamedFunctions(Marked[I]);
    }
  }
};

} // namespace llvm_attr
