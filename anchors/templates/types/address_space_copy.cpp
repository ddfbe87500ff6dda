  // Undo Sema::castForTrivialCopy, so that the copy shows its address space.
  for (Address *Operand : {&DestPtr, &SrcPtr}) {
    llvm::Value *Pointer = Operand->get${'Base' if tree.base_pointers}Pointer();
    auto *Cast = dyn_cast<llvm::AddrSpaceCastOperator>(Pointer);
    if (!Cast || !getLangOpts().CPlusPlus)
      continue;
    Pointer = Cast->getPointerOperand();
    llvm::Type *ElementType = Operand->getElementType();
{% if tree.typed_pointers %}
    auto *PointerTy = cast<llvm::PointerType>(Pointer->getType());
    if (!PointerTy->isOpaqueOrPointeeTypeMatches(ElementType))
      continue;
{% endif %}
    LangAS AS = getLangASFromTargetAS(Cast->getSrcAddressSpace());
    if (findNamedAddressSpace(AS))
      *Operand = Address(Pointer, ElementType, Operand->getAlignment());
  }
