/// The IR attributes of a place.
struct MarkAttributes {
  AttributeSet Own;
  /// A call that the optimizer has made direct is marked only on its callee.
  AttributeSet OfCallee;

  explicit MarkAttributes(const Mark &M) {
    unsigned Index = AttributeList::FunctionIndex;
    if (M.Form->IsOnResult)
      Index = AttributeList::ReturnIndex;
    if (const auto *F = dyn_cast_or_null<Function>(M.Place))
      Own = F->getAttributes().getAttributes(Index);
    if (const auto *GV = dyn_cast_or_null<GlobalVariable>(M.Place))
      Own = GV->getAttributes();
    if (const auto *A = dyn_cast_or_null<Argument>(M.Place))
      Own = A->getParent()->getAttributes().getAttributes(
          AttributeList::FirstArgIndex + A->getArgNo());
    readCall(dyn_cast_or_null<CallInst>(M.Place), M, Index);
    readCall(dyn_cast_or_null<InvokeInst>(M.Place), M, Index);
  }

  template <typename CallT>
  void readCall(const CallT *Call, const Mark &M, unsigned Index) {
    if (Call)
      Own = Call->getAttributes().getAttributes(Index);
    if (Call && M.Form->IsOnCalls && Call->getCalledFunction())
      OfCallee =
          Call->getCalledFunction()->getAttributes().getAttributes(Index);
  }
};
