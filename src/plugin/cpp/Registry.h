// Registers the user's passes. The generated Registry.cpp calls this.

#pragma once

#include "Passes.h"
#include "RequiredPass.h"
#include "llvm/PassRegistry.h"
#include "llvm/Transforms/Utils/Marks.h"

namespace llvm_attr {

struct IRPassEntry {
  llvm::StringRef Name, ClassName;
  Stage PassStage;
  void (*AddTo)(llvm::ModulePassManager &, llvm::StringRef Name);
};

void registerIRPass(IRPassEntry Entry);
void registerMachinePass(const char *Name, char &ID,
                         void (*Initialize)(llvm::PassRegistry &));

/// Verifies after every run, because a new pass often changes the IR and still
/// returns PreservedAnalyses::all().
template <typename PassT> struct AlwaysVerifiedPass : PassT {
  llvm::StringRef Name;

  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &AM) {
    llvm::PreservedAnalyses Preserved = PassT::run(M, AM);
    llvm::verifyAfterPass(M, Name);
    return Preserved;
  }
};

template <typename PassT>
void registerIRPass(const char *Name, Stage PassStage) {
  auto AddTo = [](llvm::ModulePassManager &MPM, llvm::StringRef Name) {
    MPM.addPass(AlwaysVerifiedPass<PassT>{{}, Name});
  };
  registerIRPass({Name, PassT::name(), PassStage, AddTo});
}

} // namespace llvm_attr
