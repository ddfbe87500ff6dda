// Under LTO, link and machine passes run only if the linker loads the plugin.
// Each module therefore refers to an undefined symbol, which the plugin removes
// in the linker. Without the plugin, the link fails and names that symbol.

#pragma once

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Pass.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace llvm_attr {

constexpr llvm::StringLiteral LinkGuardName =
    "llvm_attr_passes_need_lld_cfg_when_linking_with_lto";

/// PassDigest invalidates ThinLTO's cache when a pass changes.
inline void addLinkGuard(llvm::Module &M, uint64_t PassDigest) {
  using namespace llvm;
  auto *Undefined = cast<GlobalValue>(
      M.getOrInsertGlobal(LinkGuardName, Type::getInt8Ty(M.getContext())));
  Undefined->setVisibility(GlobalValue::HiddenVisibility);
  auto *Reference = new GlobalVariable(
      M, Undefined->getType(), /*isConstant=*/true, GlobalValue::PrivateLinkage,
      Undefined, "llvm_attr_link_guard." + Twine(PassDigest));
  appendToUsed(M, Reference);
}

inline void removeLinkGuards(llvm::Module &M) {
  using namespace llvm;
  GlobalVariable *Undefined = M.getNamedGlobal(LinkGuardName);
  if (!Undefined)
    return;
  removeFromUsedLists(M, [&](Constant *Used) {
    return Used->getNumOperands() == 1 && Used->getOperand(0) == Undefined;
  });
  while (Undefined->hasNUsesOrMore(1)) {
    auto *Reference = cast<GlobalVariable>(Undefined->user_back());
    Reference->removeDeadConstantUsers();
    Reference->eraseFromParent();
  }
  Undefined->eraseFromParent();
}

/// Removes the guards in the back end, where the machine passes run.
struct LinkGuardRemover : llvm::ImmutablePass {
  static inline char ID;

  LinkGuardRemover() : ImmutablePass(ID) {}

  bool doInitialization(llvm::Module &M) override {
    removeLinkGuards(M);
    return true;
  }
};

} // namespace llvm_attr
