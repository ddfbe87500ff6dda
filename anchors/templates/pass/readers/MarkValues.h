/// Converts the values of a mark.
struct MarkValues {
  static Mark::Item fromText(const MarkForm::Argument &Of, StringRef Text) {
    auto Word = std::find(Of.Words.begin(), Of.Words.end(), Text);
    Mark::Item One = {&Of, Text, Word - Of.Words.begin(), nullptr};
    if (Of.Type == "bool")
      One.Number = Text == "true";
    else if (Of.Type != "enum")
      Text.getAsInteger(10, One.Number);
    return One;
  }

  /// C is a function or an integer.
  static Mark::Item fromConstant(const MarkForm::Argument &Of, Constant *C) {
    if (auto *F = dyn_cast<Function>(C->stripPointerCasts()))
      return {&Of, F->getName(), 0, F};
    const auto *Bits = dyn_cast<ConstantInt>(C);
    if (!Bits)
      return {&Of, "", 0, nullptr};
    int64_t Unsigned = Bits->getZExtValue();
    return {&Of, "", Of.Type == "int" ? Bits->getSExtValue() : Unsigned, {}};
  }

  /// That of the next value of the last use, if it has room for one.
  static const MarkForm::Argument *getNextArgument(const Mark &M) {
    const std::vector<MarkForm::Argument> &All = M.Form->Arguments;
    if (M.Uses.back().size() < All.size())
      return &All[M.Uses.back().size()];
    return !All.empty() && All.back().IsList ? &All.back() : nullptr;
  }

  /// The stack slot of a parameter, or else Place itself.
  static const Value *getSlot(const Value *Place) {
    if (Place && isa<Argument>(Place))
      for (const User *U : Place->users())
        if (const auto *Store = dyn_cast<StoreInst>(U))
          if (Store->getValueOperand() == Place &&
              isa<AllocaInst>(Store->getPointerOperand()->stripPointerCasts()))
            return Store->getPointerOperand()->stripPointerCasts();
    return Place;
  }
};
