inline void readMetadataMark(Mark &M) {
  auto ReadUse = [&](const MDNode &Node, unsigned First) {
    M.Uses.emplace_back();
    for (unsigned I = First; I < Node.getNumOperands(); ++I) {
      const MarkForm::Argument *Of = MarkValues::getNextArgument(M);
      Metadata *Operand = Of ? Node.getOperand(I).get() : nullptr;
      if (auto *Text = dyn_cast_or_null<MDString>(Operand))
        M.Uses.back().push_back(MarkValues::fromText(*Of, Text->getString()));
      else if (auto *C = mdconst::dyn_extract_or_null<Constant>(Operand))
        M.Uses.back().push_back(MarkValues::fromConstant(*Of, C));
    }
  };
  const Value *Place = MarkValues::getSlot(M.Place);
  const MDNode *Node = nullptr;
  if (const auto *Symbol = dyn_cast_or_null<GlobalObject>(Place))
    Node = Symbol->getMetadata(M.Form->Name);
  if (const auto *Slot = dyn_cast_or_null<AllocaInst>(Place))
    Node = Slot->getMetadata(M.Form->Name);
  if (Node && !M.Form->IsRepeatable)
    ReadUse(*Node, 0);
  else if (Node)
    for (const MDOperand &Use : Node->operands())
      if (const auto *Inner = dyn_cast_or_null<MDNode>(Use.get()))
        ReadUse(*Inner, 0);
  for (unsigned I = 1; M.LoopID && I < M.LoopID->getNumOperands(); ++I) {
    const auto *Entry = dyn_cast_or_null<MDNode>(M.LoopID->getOperand(I).get());
    if (!Entry || !Entry->getNumOperands())
      continue;
    const auto *Name = dyn_cast_or_null<MDString>(Entry->getOperand(0).get());
    if (Name && Name->getString() == M.Form->Name)
      ReadUse(*Entry, 1);
  }
}
