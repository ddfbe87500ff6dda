// Writes the marks into the module that Clang has generated, as a patched
// Clang would have, and makes them last.

#pragma once

#include "LoopNodes.h"
#include "Tables.h"
#include "Tracker.h"
#include "Writer.h"
#include "llvm/IR/Constants.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace llvm_attr {

class Lowering : Writer {
  Tracker &File;
  /// The functions whose code must stay out of their callers.
  llvm::SmallPtrSet<llvm::Function *, 8> Kept;

  void error(const Decl *D, const Twine &Text) {
    File.S.Diags.Report(D->getLocation(), customError(File.S.Diags, "%0"))
        << Text.str();
  }

  static bool isKind(const Uses &Mark, IRKind Kind) {
    return Mark[0].Of->Kind == Kind;
  }
  static bool isAttribute(const Uses &Mark) {
    return isKind(Mark, IRKind::String) || isKind(Mark, IRKind::Existing);
  }
  static IRPosition placeOf(const Uses &Mark) { return Mark[0].Of->Position; }

  /// The uses of each attribute that D has.
  std::vector<Uses> marksOf(const Decl *D) {
    std::vector<Uses> All;
    if (Uses Found = File.Marks.of(D); !Found.empty())
      for (Spec Of : specs())
        if (Uses Mark = only(Of, Found); !Mark.empty())
          All.push_back(Mark);
    return All;
  }

  template <typename FunctionOrCallT>
  void markOwn(FunctionOrCallT &To, const Decl *D, const Uses &Mark) {
    Spec Of = Mark[0].Of;
    llvm::Type *Result = To.getFunctionType()->getReturnType();
    if (!Of->IsReturnAttribute)
      add(To, AttributeList::FunctionIndex, Mark);
    else if (Of->NeedsPointer && !Result->isPointerTy())
      error(D, "'" + Of->Title + "' requires a pointer type");
    else if (!Result->isVoidTy())
      add(To, AttributeList::ReturnIndex, Mark);
  }

  template <typename FunctionOrCallT>
  void markParameters(FunctionOrCallT &To, const Decl *D, StringRef Symbol) {
    if (llvm::all_of(parametersOf(D),
                     [&](const Decl *P) { return File.Marks.own(P).empty(); }))
      return;
    for (auto [P, Index] : abi().argumentsOf(D, To.getFunctionType(), Symbol))
      for (const Uses &Mark : marksOf(P))
        if (Index == Abi::InAlloca && Mark[0].Of->MarksArguments)
          error(P, "an argument with inalloca has no mark");
        else if (Mark[0].Of->NeedsPointer &&
                 !P->getType()->hasPointerRepresentation())
          error(P, "'" + Mark[0].Of->Title + "' requires a pointer type");
        else if (Mark[0].Of->MarksArguments)
          add(To, AttributeList::FirstArgIndex + Index, Mark);
  }

  void markCall(llvm::CallBase &Call, const Decl *D) {
    for (const Uses &Mark : marksOf(D)) {
      if (Mark[0].Of->MarksCalls)
        markOwn(Call, D, Mark);
      if (Mark[0].Of->KeepsCalls) {
        Call.removeFnAttr(Attribute::AlwaysInline);
        Call.addFnAttr(Attribute::NoInline);
        // The optimizer would replace printf by puts.
        if (const auto *Callee = dyn_cast<FunctionDecl>(D);
            Callee && Callee->getBuiltinID() && Mark[0].Of->MarksCallsByCallee)
          Call.addFnAttr(Attribute::NoBuiltin);
      }
    }
    markParameters(Call, D, Call.getCalledOperand()->getName());
  }

  /// The optimizer does not change the parameters of a function that counts as
  /// used, and does not specialize a copy of one that is noduplicate.
  void keepSignature(llvm::Function &F) {
    if (F.isDeclarationForLinker() || F.hasFnAttribute(Attribute::AlwaysInline))
      return;
    Used.insert(&F);
    F.addFnAttr(Attribute::NoDuplicate);
  }

  void keepParameters(llvm::Function &F, const Decl *D) {
    for (Spec Of : specs()) {
      auto IsMarked = [&](const llvm::Argument &A) {
        return F.getAttributes().hasParamAttr(A.getArgNo(), Of->IRName);
      };
      if (!Of->KeepsParameters || llvm::none_of(F.args(), IsMarked))
        continue;
      if (Of->RestrictsInlining && Kept.insert(&F).second &&
          isa<FunctionDecl>(D) && D->hasAttr<AlwaysInlineAttr>())
        error(D, "'always_inline' would lose the mark of a parameter");
      keepSignature(F);
    }
  }

  /// The optimizer may make an indirect call direct. Its callee then has the
  /// mark of its calls, with ".calls" after each key.
  void markCallee(llvm::Function &F, const Uses &Mark) {
    if (!F.hasAddressTaken() &&
        (!CI.getCodeGenOpts().PrepareForLTO || F.hasLocalLinkage()))
      return;
    llvm::AttrBuilder Keys = attributes(Mark);
    for (Attribute A : Keys.attrs())
      F.addFnAttr((A.getKindAsString() + ".calls").str(), A.getValueAsString());
    if (Mark[0].Of->KeepsCalls)
      F.addFnAttr(Attribute::NoInline);
  }

  /// Its own definition, or a region of it that Clang has made a function of.
  void markBody(llvm::Function &F, const Decl *D, const Uses &Mark) {
    Spec Of = Mark[0].Of;
    StringRef Name = Of->IRName;
    if (isAttribute(Mark) && placeOf(Mark) != IRPosition::Call)
      markOwn(F, D, Mark);
    if (isKind(Mark, IRKind::Existing) && Name == "optnone")
      F.addFnAttr(Attribute::NoInline);
    if (isKind(Mark, IRKind::Metadata)) {
      F.setMetadata(Name, metadata(Mark));
      // Functions are merged unless their attributes differ.
      if (Of->IsPreserved)
        F.addFnAttr((Name + ".owner").str(),
                    (M.getSourceFileName() + ":" + F.getName()).str());
    }
    if (Of->KeepsSignature)
      keepSignature(F);
    if (Of->PreventsInlining)
      Kept.insert(&F);
    Attribute::AttrKind NoOutline = Attribute::getAttrKindFromName("nooutline");
    if (Of->PreventsOutlining)
      F.addFnAttr(NoOutline ? Attribute::get(Ctx, NoOutline)
                            : Attribute::get(Ctx, "nooutline"));
  }

  /// OpenMP regions, __finally blocks and filters, which only their owner uses.
  void findRegions(llvm::Function &Owner,
                   llvm::SetVector<llvm::Function *> &Found) {
    for (llvm::Instruction &I : llvm::instructions(Owner))
      for (llvm::Value *Operand : I.operands()) {
        auto *F = dyn_cast<llvm::Function>(Operand);
        if (!F || F->isDeclaration() || From.Symbols.count(F))
          continue;
        StringRef Name = F->getName();
        bool IsRegion =
            Name.contains("omp_outlined") || Name.contains("..omp_par") ||
            Name.starts_with(".omp_task_entry") ||
            Name.starts_with("__omp_offloading_") ||
            Name.starts_with("?fin$") || Name.starts_with("?filt$") ||
            Name.starts_with("__fin_") || Name.starts_with("__filt_");
        if (IsRegion && Found.insert(F))
          findRegions(*F, Found);
      }
  }

  void markFunction(llvm::Function &F, const Decl *D) {
    std::vector<Uses> All = marksOf(D);
    markParameters(F, D, F.getName());
    if (!F.isDeclaration())
      keepParameters(F, D);
    if (All.empty())
      return;
    // Those that were emitted before F was known to be marked.
    for (llvm::User *U : F.users())
      if (auto *Call = dyn_cast<llvm::CallBase>(U);
          Call && Call->getCalledFunction() == &F)
        From.Calls.insert({Call, D});
    llvm::SetVector<llvm::Function *> Regions;
    findRegions(F, Regions);
    for (const Uses &Mark : All) {
      Spec Of = Mark[0].Of;
      if (Of->IsPreserved && Of->MarksCallsByCallee &&
          placeOf(Mark) == IRPosition::Call)
        markCallee(F, Mark);
      if (Of->IsPreserved && Of->IsReturnAttribute &&
          isKind(Mark, IRKind::String) && F.hasStructRetAttr())
        error(D, "'" + Of->Title + "' is lost on a result in memory");
      if (Of->SuppressesOptNone && F.hasOptNone()) {
        F.removeFnAttr(Attribute::OptimizeNone);
        if (CI.getCodeGenOpts().OptimizationLevel &&
            !D->hasAttr<NoInlineAttr>())
          F.removeFnAttr(Attribute::NoInline);
      }
      if (!F.isDeclaration())
        markBody(F, D, Mark);
      else if (Of->MarksCalls && placeOf(Mark) != IRPosition::Call)
        markOwn(F, D, Mark);
      else if (isKind(Mark, IRKind::Metadata) &&
               placeOf(Mark) == IRPosition::Everywhere)
        F.setMetadata(Of->IRName, metadata(Mark));
      for (llvm::Function *Region : Regions)
        if (Of->PreventsOutlining &&
            !Region->getName().starts_with(".omp_task_entry"))
          markBody(*Region, D, Mark);
    }
  }

  void markVariable(llvm::GlobalVariable &GV, const Decl *D) {
    for (const Uses &Mark : marksOf(D)) {
      if (isKind(Mark, IRKind::Metadata))
        GV.setMetadata(Mark[0].Of->IRName, metadata(Mark));
      else if (isKind(Mark, IRKind::String))
        GV.setAttributes(GV.getAttributes().addAttributes(
            Ctx, llvm::AttributeSet::get(Ctx, attributes(Mark))));
      else
        continue;
      // A variable that counts as used is not merged, split or shrunk.
      if (!GV.isDeclaration() && Mark[0].Of->IsPreserved)
        Used.insert(&GV);
    }
  }

  /// An alias or ifunc has no code or data of its own to mark.
  void checkAlias(llvm::GlobalValue &GV, const Decl *D) {
    auto *Alias = dyn_cast<llvm::GlobalAlias>(&GV);
    const Decl *Target =
        Alias ? From.Symbols.lookup(Alias->getAliaseeObject()) : nullptr;
    for (const Uses &Mark : marksOf(D))
      if ((isKind(Mark, IRKind::String) || isKind(Mark, IRKind::Metadata)) &&
          placeOf(Mark) != IRPosition::Call && Mark[0].Of->IsPreserved &&
          (!Target || only(Mark[0].Of, File.Marks.of(Target)) != Mark))
        error(D,
              "alias or ifunc has attribute '" + Mark[0].Of->Title +
                  "', but its target does not have it with the same arguments");
  }

  void markSlot(const VarDecl *V, ArrayRef<llvm::Instruction *> Allocas) {
    for (llvm::Instruction *Alloca : Allocas)
      DebugAnnotations::annotateLocal(V, Alloca);
    for (const Uses &Mark : marksOf(V)) {
      StringRef Name = Mark[0].Of->IRName;
      if (isa<ParmVarDecl>(V)
              ? !isKind(Mark, IRKind::Metadata)
              : !Mark[0].Of->MarksLocals || isKind(Mark, IRKind::Annotation))
        continue;
      if (Allocas.empty())
        error(V, "no stack slot can hold !" + Name);
      for (llvm::Instruction *Alloca : Allocas) {
        Alloca->setMetadata(Name, metadata(Mark));
        if (Mark[0].Of->IsPreserved && !SlotPreserver(*V).run(Alloca))
          error(V, "'" + Mark[0].Of->Title + "' is lost in a coroutine frame");
      }
    }
  }

  /// A call that is always_inline overrides noinline. So it must not be one if
  /// its callee could turn out to be marked, here or in another file.
  void keepFromInlining() {
    for (llvm::Function *F : Kept) {
      F->removeFnAttr(Attribute::AlwaysInline);
      F->addFnAttr(Attribute::NoInline);
    }
    if (llvm::all_of(specs(), [](Spec Of) {
          return !Of->PreventsInlining &&
                 !(Of->KeepsParameters && Of->RestrictsInlining);
        }))
      return;
    for (llvm::CallBase *Call : From.ForcedCalls) {
      const Decl *Caller = From.Symbols.lookup(Call->getFunction());
      llvm::Function *Callee = Call->getCalledFunction();
      bool IsInReach =
          !Kept.empty() || CI.getCodeGenOpts().PrepareForLTO ||
          (Caller && Caller->getMostRecentDecl()->hasAttr<FlattenAttr>());
      if (IsInReach &&
          (!Callee || Callee->isDeclaration() || Kept.count(Callee)))
        Call->removeFnAttr(Attribute::AlwaysInline);
    }
  }

public:
  Lowering(Tracker &File, llvm::Module &M)
      : Writer(File.CI, M, File.Functions), File(File) {}

  void run() {
    llvm::MapVector<const Decl *, std::vector<llvm::Instruction *>> Slots;
    Tables Records(File.S, M,
                   [&](const FunctionDecl *Named) { return use(Named); });
    for (llvm::GlobalValue &GV : M.global_values()) {
      Decl *D = From.Symbols.lookup(&GV);
      if (!D || !File.mayHaveMarks(D))
        continue;
      // One without a prototype has no parameters.
      if (auto *F = dyn_cast<FunctionDecl>(D))
        D = F->getDefinition() ? F->getDefinition() : F->getMostRecentDecl();
      File.recall(D);
      if (auto *F = dyn_cast<llvm::Function>(&GV))
        markFunction(*F, D);
      else if (auto *Variable = dyn_cast<llvm::GlobalVariable>(&GV))
        markVariable(*Variable, D);
      else
        checkAlias(GV, D);
      Records.addSymbol(GV, D, File.Marks.of(D));
      // A parameter that is passed in memory has no alloca.
      if (auto *F = dyn_cast<FunctionDecl>(D);
          F && isa<llvm::Function>(GV) && !GV.isDeclaration())
        for (const ParmVarDecl *P : F->parameters())
          Slots[P];
    }
    for (auto [Call, D] : From.Calls)
      markCall(*Call, D);
    for (auto [D, Alloca] : From.Slots)
      if (Slots.count(D) || File.isMarked(D))
        Slots[D].push_back(Alloca);
    for (const auto &[D, Allocas] : Slots)
      if (const auto *V = dyn_cast<VarDecl>(D))
        markSlot(V, Allocas);
    LoopNodes Nodes(Ctx, File.MarkedLoops,
                    [&](const Use &One) { return node(One, One.Of->IRName); });
    for (llvm::Instruction *Latch : From.Latches)
      Nodes.rewrite(*Latch);
    keepFromInlining();
    for (Spec Of : specs())
      if (Of->MarksLoops && Of->IsPreserved &&
          !File.MarkedLoops.ByNumber.empty())
        LoopPreserver(Of->IRName).run(M);
    File.Annotations.rename(Ctx);
    Records.emit();
    if (!Used.empty())
      llvm::appendToCompilerUsed(M, Used.getArrayRef());
  }
};

} // namespace llvm_attr
