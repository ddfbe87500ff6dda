// The half that knows Clang: it registers the attributes, and follows a file
// from the parser to the module.

#include "AddressSpaces.h"
#include "Attribute.h"
#include "BackEnd.h"
#include "Lists.h"
#include "Lowering.h"
#include "Passes.h"
#include "Refusals.h"
#include "TokenFilter.h"
#include "clang/AST/ASTMutationListener.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Sema/SemaConsumer.h"
#include "clang/Serialization/ASTDeserializationListener.h"

using namespace clang;
using namespace llvm_attr;

/// A stock back end makes no tail call unless caller and call agree on the
/// attributes of their results. This is for IR that nobody else sees.
static void allowTailCalls(llvm::Module &M) {
  for (Spec Of : specs()) {
    if (!Of->IsReturnAttribute || !Of->IsPreserved ||
        Of->Kind != IRKind::String)
      continue;
    for (llvm::Function &F : M)
      for (llvm::Instruction &I : llvm::instructions(F)) {
        auto *Call = dyn_cast<llvm::CallInst>(&I);
        if (!Call || !Call->isTailCall() || Call->getType()->isVoidTy())
          continue;
        for (StringRef Key : Of->StringKeys) {
          Call->removeAttributeAtIndex(llvm::AttributeList::ReturnIndex, Key);
          if (llvm::Attribute Own =
                  F.getAttributes().getRetAttrs().getAttribute(Key);
              Own.isValid())
            Call->addRetAttr(Own);
        }
      }
  }
}

static void addModuleFlags(llvm::Module &M) {
  for (const OptionSpec &Option : getModel().Options)
    M.addModuleFlag(llvm::Module::Error, Option.Flag, uint32_t(Option.Value));
}

namespace {

/// Clang tells it of each declaration before it tells the code generator.
class Consumer : public SemaConsumer,
                 ASTMutationListener,
                 ASTDeserializationListener {
  CompilerInstance &CI;
  std::optional<Tracker> File;
  std::optional<FilePragmas> Pragmas;
  std::optional<TokenFilter> Tokens;
  /// From a precompiled header, before there is a Sema.
  std::vector<Decl *> Loaded;

  ASTMutationListener *GetASTMutationListener() override { return this; }
  ASTDeserializationListener *GetASTDeserializationListener() override {
    return this;
  }

  /// Clang generates precompiled code before there is a Sema.
  void Initialize(ASTContext &Ctx) override {
    CI.getCodeGenOpts().EmitDeclMetadata |= Ctx.getExternalSource() != nullptr;
  }

  void InitializeSema(Sema &S) override {
    Current = &File.emplace(S, CI);
    File->ReadsPatterns = S.Context.getExternalSource();
    if (File->ReadsPatterns)
      File->askForOrigins();
    for (Decl *D : Loaded)
      recall(D);
    Tokens.emplace(S.getPreprocessor(), Pragmas.emplace());
    for (Spec Of : specs())
      checkSpec(S, Of);
    checkOptions(S);
    checkAddressSpaces(S);
  }

  void recall(Decl *Precompiled) {
    File->Annotations.collect(Precompiled);
    if (Precompiled->hasAttr<TagCarrier>())
      File->Functions.add(Precompiled);
  }

  void visit(const Decl *D) {
    if (File && File->IsActive)
      File->visit(const_cast<Decl *>(D));
  }

  void applyPragmas() {
    if (File)
      Pragmas->applyToCompleteBodies(File->S);
  }

  void HandleInlineFunctionDefinition(FunctionDecl *) override {
    applyPragmas();
  }
  void FunctionDefinitionInstantiated(const FunctionDecl *) override {
    applyPragmas();
  }
  void AddedCXXTemplateSpecialization(const FunctionTemplateDecl *,
                                      const FunctionDecl *) override {
    applyPragmas();
  }
  using ASTMutationListener::AddedCXXTemplateSpecialization;

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    applyPragmas();
    for (Decl *D : Group)
      visit(D);
    if (File)
      File->flush();
    return true;
  }

  void HandleInterestingDecl(DeclGroupRef) override {}

  void HandleCXXStaticMemberVarInstantiation(VarDecl *D) override { visit(D); }
  void DeclarationMarkedUsed(const Decl *D) override { visit(D); }

  void HandleTagDeclDefinition(TagDecl *Class) override {
    if (!File || !File->IsActive)
      return;
    visit(Class);
    for (Decl *Member : Class->decls())
      visit(Member);
  }

#if CLANG_VERSION_MAJOR >= 19
  using LoadedID = GlobalDeclID;
#else
  using LoadedID = serialization::DeclID;
#endif

  void DeclRead(LoadedID, const Decl *D) override {
    if (!D->hasAttr<TagCarrier>() && !D->hasAttr<BTFDeclTagAttr>())
      return;
    if (File)
      recall(const_cast<Decl *>(D));
    else
      Loaded.push_back(const_cast<Decl *>(D));
  }

  /// A pass after Clang's own pipeline must run, or cause an error.
  void checkLatePasses(CodeGenOptions &Options, frontend::ActionKind Action) {
    DiagnosticsEngine &Diags = CI.getDiagnostics();
    std::string LinkPass = findPassName(Stage::Link);
    std::string MachinePass = findPassName(Stage::Machine);
    bool IsFullLTO = Options.PrepareForLTO && !Options.PrepareForThinLTO;
    bool EmitsObject = Action == frontend::EmitObj ||
                       (Action == frontend::EmitBC && Options.PrepareForLTO);
    if (!LinkPass.empty() && EmitsObject && !IsFullLTO)
      Diags.Report(customError(Diags, "the pass %0 has the stage `link`, which "
                                      "runs only under full LTO; add -flto"))
          << LinkPass;
    if (!MachinePass.empty()) {
      HasSelectedBackEnd = selectLegacyBackEnd(Options, 0, 0);
      if (!HasSelectedBackEnd)
        Diags.Report(customError(
            Diags, "a plugin cannot add the pass %0 to the back end of the new "
                   "pass manager; leave out -fenable-new-pm-codegen"))
            << MachinePass;
    }
    if (Options.PrepareForLTO && !(LinkPass.empty() && MachinePass.empty()))
      Options.PassBuilderCallbacks.push_back([](llvm::PassBuilder &PB) {
        editAfterAllPasses(PB, requirePluginInLinker);
      });
  }

  void HandleTranslationUnit(ASTContext &Ctx) override {
    if (!File)
      return;
    CodeGenOptions &Options = CI.getCodeGenOpts();
    frontend::ActionKind Action = CI.getFrontendOpts().ProgramAction;
    checkLatePasses(Options, Action);
    applyPragmas();
    if (!getModel().Options.empty() || !getModel().AddressSpaces.empty()) {
      Options.VerifyModule |= Options.DisableLLVMPasses;
      Options.PassBuilderCallbacks.push_back([](llvm::PassBuilder &PB) {
        editBeforeAllPasses(PB, addModuleFlags);
        editBeforeAllPasses(PB, setDefaultSections);
      });
    }
    // A file without marks must not force in a function of another file either.
    auto Mentions = [&](StringRef Word) {
      return Ctx.Idents.find(Word) != Ctx.Idents.end();
    };
    if (Options.PrepareForLTO || Mentions("flatten") || Mentions("__flatten__"))
      File->askForOrigins();
    if (!File->IsActive)
      return;
    File->finish();
    bool ClearsAST = Options.ClearASTBeforeBackend;
    Options.ClearASTBeforeBackend = false;
    // Lowering needs some pass to come before.
    Options.VerifyModule |= Options.DisableLLVMPasses;
    bool EmitsCode =
        (Action == frontend::EmitObj || Action == frontend::EmitAssembly) &&
        !Options.PrepareForLTO;
    auto Lower = [this, ClearsAST, &Ctx](llvm::Module &M) {
      Lowering(*File, M).run();
      if (ClearsAST) {
        Ctx.cleanup();
        Ctx.getAllocator().Reset();
      }
    };
    Options.PassBuilderCallbacks.push_back([=](llvm::PassBuilder &PB) {
      editBeforeAllPasses(PB, Lower);
      if (EmitsCode &&
          llvm::any_of(specs(), [](Spec Of) { return Of->IsReturnAttribute; }))
        editAfterAllPasses(PB, allowTailCalls);
    });
  }

public:
  explicit Consumer(CompilerInstance &CI) : CI(CI) {}
  ~Consumer() override { Current = nullptr; }
};

struct Action : PluginASTAction {
  std::vector<std::string> Lists;

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef) override {
    return attribute_lists::applyLists(Lists, listListableAttrs(),
                                       std::make_unique<Consumer>(CI));
  }
  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &Args) override {
    for (StringRef Arg : Args)
      if (Arg.consume_front("list="))
        Lists.push_back(Arg.str());
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

} // namespace

[[maybe_unused]] static const bool IsLoaded = HasFrontEnd = true;
[[maybe_unused]] static const bool HasPragmas =
    RegisteredHandler::registerAll();
static FrontendPluginRegistry::Add<Action> TheAction("llvm-attr", "");
static ParsedAttrInfoRegistry::Add<AttributeInfo> TheAttributes("llvm-attr",
                                                                "");
