// The plugin that one would write without llvm-attr: an attribute, and a pass
// that prints it.

#include "clang/AST/Attr.h"
#include "clang/Sema/ParsedAttr.h"
#include "clang/Sema/Sema.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

namespace {
struct MarkInfo : clang::ParsedAttrInfo {
  MarkInfo() {
    static constexpr Spelling All[] = {{clang::ParsedAttr::AS_GNU, "mark"}};
    Spellings = All;
  }

  AttrHandling handleDeclAttribute(clang::Sema &S, clang::Decl *D,
                                   const clang::ParsedAttr &) const override {
    D->addAttr(clang::AnnotateAttr::CreateImplicit(S.Context, "mark", {}, 0));
    return AttributeApplied;
  }
};

struct MarkPass : llvm::PassInfoMixin<MarkPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &) {
    if (auto *All = M.getNamedGlobal("llvm.global.annotations"))
      for (llvm::Value *Entry : All->getInitializer()->operands())
        llvm::outs() << llvm::cast<llvm::User>(Entry)->getOperand(0)->getName()
                     << " has mark\n";
    return llvm::PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};
} // namespace

static clang::ParsedAttrInfoRegistry::Add<MarkInfo> Registered("mark", "");

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "mark", "", [](llvm::PassBuilder &PB) {
            PB.registerPipelineStartEPCallback(
                [](auto &MPM, auto...) { MPM.addPass(MarkPass()); });
          }};
}
