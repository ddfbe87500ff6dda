/// A mark is the IR form of an attribute. These flags describe one.
enum MarkFlag {
  OnBody = 1,          // A function definition has it.
  OnRegions = 2,       // So does each region that Clang outlines from one.
  OnResult = 4,        // It is on the return value, not on the function.
  IsMetadata = 8,      // It is metadata, not an attribute.
  NamesParameter = 16, // One of its values is the index of a parameter.
  KeepCalls = 32       // A call that has it is not inlined.
};

using NameMap = llvm::MapVector<GlobalDecl, StringRef>;
using SymbolMap = llvm::MapVector<llvm::GlobalValue *, const Decl *>;
struct MarkUses;

/// An attribute, its name in the IR, and the steps that preserve it.
struct Mark {
  attr::Kind Kind;
  llvm::Attribute::AttrKind Keyword = llvm::Attribute::None;
  StringRef Key;
  unsigned Flags = 0;
  std::vector<void (*)(const MarkUses &)> Steps;

  template <typename... PartsT>
  Mark(attr::Kind Kind, PartsT... Parts) : Kind(Kind) {
    (void)std::initializer_list<int>{(add(Parts), 0)...};
  }
  void add(llvm::Attribute::AttrKind Name) { Keyword = Name; }
  void add(const char *Name) { Key = Name; }
  void add(MarkFlag Flag) { Flags |= Flag; }
  void add(void (*Step)(const MarkUses &)) { Steps.push_back(Step); }

  unsigned getIndex() const {
    if (Flags & OnResult)
      return llvm::AttributeList::ReturnIndex;
    return llvm::AttributeList::FunctionIndex;
  }
};

inline std::vector<Mark> listMarks();

inline const std::vector<Mark> &getMarks() {
  static const std::vector<Mark> Marks = listMarks();
  return Marks;
}

inline const Attr *findAttr(const Decl *D, attr::Kind Kind) {
  if (D)
    for (const Attr *A : D->attrs())
      if (A->getKind() == Kind)
        return A;
  return nullptr;
}

inline bool hasMark(const Decl *D, MarkFlag Flag) {
  for (const Mark &M : getMarks())
    if ((M.Flags & Flag) && findAttr(D, M.Kind))
      return true;
  return false;
}

struct IRForm;
inline void lowerArguments(CodeGenModule &CGM, const Decl *D,
                           const Attr *Source, IRForm &Form);

/// The mark that the declaration D gives to Symbol.
struct IRForm {
  llvm::GlobalValue *Symbol;
  llvm::AttrBuilder Attrs;
  llvm::MDNode *Node = nullptr;

  IRForm(CodeGenModule &CGM, const Mark &M, const Decl *D,
         llvm::GlobalValue *Symbol)
      : Symbol(Symbol)${', Attrs(CGM.getLLVMContext())' if tree.builder_needs_context} {
    if (M.Flags & IsMetadata)
      Node = llvm::MDNode::get(CGM.getLLVMContext(), {});
    else if (!M.Key.empty())
      Attrs.addAttribute(M.Key);
    else if (M.Keyword${' && llvm::Attribute::isEnumAttrKind(M.Keyword)' if tree.function_helpers})
      Attrs.addAttribute(M.Keyword);
    lowerArguments(CGM, D, findAttr(D, M.Kind), *this);
  }

  void addTo(llvm::Function &F, const Mark &M) const {
    llvm::AttributeList List = F.getAttributes();
    llvm::LLVMContext &Ctx = F.getContext();
    F.setAttributes(List.addAttributes${'AtIndex' if tree.function_helpers}(Ctx, M.getIndex(), Attrs));
    if (Node)
      F.setMetadata(M.Key, Node);
  }
};

/// Returns each symbol whose last declaration has the attribute.
inline SymbolMap findSymbols(CodeGenModule &CGM, const NameMap &Names,
                             attr::Kind Kind) {
  SymbolMap Symbols;
  for (const auto &Entry : Names) {
    const Decl *D = Entry.first.getDecl()->getMostRecentDecl();
    if (findAttr(D, Kind))
      if (llvm::GlobalValue *GV = CGM.GetGlobalValue(Entry.second))
        Symbols[GV] = D;
  }
  return Symbols;
}

/// The input of a step.
struct MarkUses {
  CodeGenModule &CGM;
  const NameMap &Names;
  const Mark &M;
  SymbolMap Symbols;
};

/// Runs the steps. A later declaration may add an attribute, so they wait for
/// the end of the translation unit.
inline void finishMarks(CodeGenModule &CGM, const NameMap &Names) {
  for (const Mark &M : getMarks()) {
    MarkUses Uses = {CGM, Names, M, findSymbols(CGM, Names, M.Kind)};
    for (auto Step : M.Steps)
      Step(Uses);
  }
}
