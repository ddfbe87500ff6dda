/// Puts metadata on the alloca of a local variable or a parameter.
static void markStackSlot(CodeGenModule &CGM, const VarDecl &D, Address Slot,
                          StringRef Kind, llvm::MDNode *Node) {
  llvm::Value *Pointer = Slot.get${'Base' if tree.base_pointers}Pointer()->stripPointerCasts();
  if (auto *Alloca = dyn_cast<llvm::AllocaInst>(Pointer))
    Alloca->setMetadata(Kind, Node);
  else
    CGM.Error(D.getLocation(), ("no stack slot can hold !" + Kind).str());
}
