inline void readAnnotationMark(Mark &M) {
  auto GetText = [](const Value *Pointer) -> StringRef {
    const auto *GV = dyn_cast<GlobalVariable>(Pointer->stripPointerCasts());
    const auto *Data = GV && GV->hasInitializer()
                           ? dyn_cast<ConstantDataArray>(GV->getInitializer())
                           : nullptr;
    return Data && Data->isCString() ? Data->getAsCString() : "";
  };
  // Entry is a value, a name, a file, a line and, from LLVM 12, arguments.
  auto ReadUse = [&](const User &Entry) {
    if (GetText(Entry.getOperand(1)) != M.Form->Name)
      return;
    M.Uses.emplace_back();
    if (Entry.getNumOperands() < 5 || M.Form->Arguments.empty())
      return;
    auto *Values =
        dyn_cast<GlobalVariable>(Entry.getOperand(4)->stripPointerCasts());
    for (unsigned I = 0; Values && MarkValues::getNextArgument(M); ++I) {
      if (I >= Values->getValueType()->getStructNumElements())
        break;
      const MarkForm::Argument &Of = *MarkValues::getNextArgument(M);
      Constant *C = Values->getInitializer()->getAggregateElement(I);
      M.Uses.back().push_back(isa<GlobalVariable>(C->stripPointerCasts())
                                  ? MarkValues::fromText(Of, GetText(C))
                                  : MarkValues::fromConstant(Of, C));
    }
  };
  auto ReadCall = [&](const Value *V, Intrinsic::ID ID) {
    const auto *Call = dyn_cast<IntrinsicInst>(V);
    if (Call && Call->getIntrinsicID() == ID)
      ReadUse(*Call);
  };
  const Value *Place = MarkValues::getSlot(M.Place);
  if (const auto *Symbol = dyn_cast_or_null<GlobalObject>(Place)) {
    const Module &Owner = *Symbol->getParent();
    if (const auto *All = Owner.getNamedGlobal("llvm.global.annotations"))
      for (const Value *Operand : All->getInitializer()->operands())
        if (const auto *Entry = dyn_cast<ConstantStruct>(Operand))
          if (Entry->getOperand(0)->stripPointerCasts() == Symbol)
            ReadUse(*Entry);
  } else if (Place && !isa<BitCastInst>(Place)) {
    // A local is an alloca, or an address in the frame of a coroutine.
    for (const User *U : Place->users()) {
      ReadCall(U, Intrinsic::var_annotation);
      if (isa<BitCastInst>(U))
        for (const User *OfCast : U->users())
          ReadCall(OfCast, Intrinsic::var_annotation);
    }
    // The last user comes first.
    std::reverse(M.Uses.begin(), M.Uses.end());
    ReadCall(Place, Intrinsic::ptr_annotation);
  }
}
