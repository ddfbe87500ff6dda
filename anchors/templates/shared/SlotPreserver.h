// Keeps a marked local whole and in its own stack slot, which has the mark.
namespace {
class SlotPreserver {
  const VarDecl &D;

  bool suspendsInScope(const Stmt *S, bool IsInScope) const {
    if (!S || isa<LambdaExpr>(S))
      return false;
    if (IsInScope && isa<CoroutineSuspendExpr>(S))
      return true;
    for (const Stmt *Child : S->children()) {
      if (const auto *Decls = dyn_cast_or_null<DeclStmt>(Child))
        IsInScope |= llvm::is_contained(Decls->decls(), &D);
      if (suspendsInScope(Child, IsInScope))
        return true;
    }
    return false;
  }

public:
  explicit SlotPreserver(const VarDecl &D) : D(D) {}

  /// Returns false if the local must move to the frame of a coroutine.
  bool run(llvm::Value *Pointer) const {
    auto *Slot = dyn_cast<llvm::AllocaInst>(Pointer->stripPointerCasts());
    if (!Slot)
      return true;
    const Stmt *Body = cast<Decl>(D.getDeclContext())->getBody();
    if (Body && Body->getStmtClass() == Stmt::CoroutineBodyStmtClass) {
      // The first child is the body as it was written.
      if (suspendsInScope(*Body->child_begin(), false))
        return false;
      Slot->setMetadata("coro.outside.frame",
                        llvm::MDNode::get(Slot->getContext(), {}));
    }
    // The address escapes into a call that emits no code.
    llvm::IRBuilder<> Builder(Slot->getParent(), ++Slot->getIterator());
    llvm::Module &M = *Slot->getModule();
    Builder.CreateCall(
        M.getOrInsertFunction("llvm.sideeffect", Builder.getVoidTy()),
        ArrayRef<llvm::Value *>(),
        llvm::OperandBundleDef("marked", std::vector<llvm::Value *>{Slot}));
    return true;
  }
};
} // namespace
