// Keeps each loop that has a mark a loop, and passes the mark on to the loops
// that the optimizer makes from it.
namespace {
class LoopPreserver {
  using Operands = SmallVector<llvm::Metadata *, 8>;
  StringRef Name;

  static StringRef getName(const llvm::Metadata *Property) {
    const auto *Tuple = dyn_cast_or_null<llvm::MDTuple>(Property);
    if (!Tuple || !Tuple->getNumOperands())
      return "";
    const auto *Text = dyn_cast_or_null<llvm::MDString>(Tuple->getOperand(0));
    return Text ? Text->getString() : "";
  }

  static llvm::MDNode *createProperty(llvm::LLVMContext &Ctx, StringRef Text,
                                      Operands Values = Operands()) {
    Values.insert(Values.begin(), llvm::MDString::get(Ctx, Text));
    return llvm::MDNode::get(Ctx, Values);
  }

  /// Node is the ID of a loop, or lists the properties of a follow-up loop.
  static Operands addProperties(llvm::MDNode &Node, const Operands &Added) {
    llvm::LLVMContext &Ctx = Node.getContext();
    Operands All(Node.op_begin(), Node.op_end());
    auto HasProperty = [&](StringRef Text) {
      return llvm::any_of(
          All, [&](llvm::Metadata *One) { return getName(One) == Text; });
    };
    for (llvm::Metadata *&One : All)
      if (getName(One).contains(".followup_"))
        One = llvm::MDNode::get(Ctx,
                                addProperties(*cast<llvm::MDNode>(One), Added));
    // A pragma may unroll the loop. The remainder inherits nothing by itself.
    for (std::string Pass : {"llvm.loop.unroll", "llvm.loop.unroll_and_jam"}) {
      std::string Remainder = Pass + ".followup_remainder";
      Remainder += Pass == "llvm.loop.unroll" ? "" : "_outer";
      bool IsForced =
          HasProperty(Pass + ".count") || HasProperty(Pass + ".enable");
      if (IsForced && !HasProperty(Remainder))
        All.push_back(createProperty(Ctx, Remainder, Added));
    }
    for (llvm::Metadata *One : Added)
      if (!llvm::is_contained(All, One))
        All.push_back(One);
    return All;
  }

  /// Returns null unless the loop has the mark.
  llvm::MDNode *createID(llvm::MDNode &ID) const {
    llvm::LLVMContext &Ctx = ID.getContext();
    Operands Added;
    for (llvm::Metadata *Property : ID.operands())
      if (getName(Property) == Name)
        Added.push_back(Property);
    if (Added.empty())
      return nullptr;
    Added.push_back(createProperty(Ctx, "llvm.loop.disable_nonforced"));
    auto *NewID = llvm::MDNode::getDistinct(Ctx, addProperties(ID, Added));
    NewID->replaceOperandWith(0, NewID);
    return NewID;
  }

  /// No metadata keeps a loop from becoming one of these calls.
  static void disableIdioms(llvm::Function &F) {
    if (F.hasFnAttribute("no-builtin-memset_pattern16"))
      return;
    for (std::string Callee : {"memcpy", "memmove", "memset",
                               "memset_pattern16", "strlen", "wcslen"})
      F.addFnAttr("no-builtin-" + Callee);
    for (llvm::User *U : F.users())
      if (auto *Call = dyn_cast<llvm::CallBase>(U))
        if (Call->hasFnAttr(llvm::Attribute::AlwaysInline))
          disableIdioms(*Call->getFunction());
  }

public:
  explicit LoopPreserver(StringRef Name) : Name(Name) {}

  void run(llvm::Module &M) const {
    llvm::DenseMap<llvm::MDNode *, llvm::MDNode *> NewIDs;
    for (llvm::Function &F : M) {
      for (llvm::BasicBlock &Block : F) {
        const unsigned Kind = llvm::LLVMContext::MD_loop;
        auto *ID = Block.empty() ? nullptr : Block.back().getMetadata(Kind);
        if (ID && !NewIDs.count(ID))
          NewIDs[ID] = createID(*ID);
        if (!ID || !NewIDs[ID])
          continue;
        Block.back().setMetadata(Kind, NewIDs[ID]);
        // This emits no code. Without it, a loop whose result is known is dead.
        llvm::IRBuilder<> Builder(&Block.back());
        Builder.CreateCall(
            M.getOrInsertFunction("llvm.sideeffect", Builder.getVoidTy()));
        disableIdioms(F);
      }
    }
  }
};
} // namespace
