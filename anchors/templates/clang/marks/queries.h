/// Finds a mark in the IR, where thunks, blocks and regions have it too.
struct MarkQuery {
  const MarkUses &Uses;
  llvm::Function &F;

  bool isAt(unsigned Index) const {
    llvm::AttributeSet Set = F.getAttributes().getAttributes(Index);
    return Set.hasAttribute(Uses.M.Keyword) || Set.hasAttribute(Uses.M.Key);
  }

  bool isOnFunction() const {
    if (Uses.M.Flags & IsMetadata)
      return F.getMetadata(Uses.M.Key);
    bool HasName = Uses.M.Keyword || !Uses.M.Key.empty();
    return HasName ? isAt(Uses.M.getIndex()) : Uses.Symbols.count(&F) != 0;
  }

  bool isOnParameter() const {
    for (unsigned I = 0; I != F.arg_size(); ++I)
      if (isAt(llvm::AttributeList::FirstArgIndex + I))
        return true;
    return false;
  }
};
