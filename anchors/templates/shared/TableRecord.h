// One record of a table of marked definitions. The linker concatenates them.
namespace {
class TableRecord {
  llvm::GlobalValue &Symbol;
  llvm::Module &M;
  llvm::PointerType *PointerType;
  std::vector<llvm::Constant *> Fields;

  llvm::Constant *createData(llvm::Constant *Data) const {
    auto Linkage = llvm::GlobalValue::PrivateLinkage;
    auto *GV = new llvm::GlobalVariable(M, Data->getType(), /*isConstant=*/true,
                                        Linkage, Data, ".table.data");
    GV->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
    return getAddress(GV);
  }

public:
  TableRecord(llvm::GlobalValue &Symbol, llvm::PointerType *PointerType)
      : Symbol(Symbol), M(*Symbol.getParent()), PointerType(PointerType) {
    add(getAddress(&Symbol));
    add(getText(llvm::GlobalValue::dropLLVMManglingEscape(Symbol.getName())));
  }

  llvm::Constant *getAddress(llvm::Constant *C) const {
    return llvm::ConstantExpr::getPointerBitCastOrAddrSpaceCast(C, PointerType);
  }

  llvm::Constant *getText(StringRef Text) const {
    return createData(llvm::ConstantDataArray::getString(M.getContext(), Text));
  }

  llvm::Constant *getInteger(int64_t Value, unsigned BitCount = 32) const {
    auto *Type = llvm::IntegerType::get(M.getContext(), BitCount);
    return llvm::ConstantInt::get(Type, Value, /*IsSigned=*/Value < 0);
  }

  void add(llvm::Constant *Field) { Fields.push_back(Field); }

  /// Adds a pointer to the Items, and their number.
  void addList(ArrayRef<llvm::Constant *> Items) {
    if (Items.empty()) {
      add(llvm::ConstantPointerNull::get(PointerType));
    } else {
      auto *Type = llvm::ArrayType::get(Items[0]->getType(), Items.size());
      add(createData(llvm::ConstantArray::get(Type, Items)));
    }
    add(getInteger(Items.size()));
  }

  /// The caller must add the result to llvm.used.
  llvm::GlobalVariable *emit(StringRef Table, StringRef MachOSection) const {
    llvm::Constant *Data = llvm::ConstantStruct::getAnon(Fields);
    // The name is the same in each file, so the linker keeps one record.
    std::string Name = ("__table." + Table + "." + Symbol.getName()).str();
    while (M.getNamedValue(Name))
      Name += ".next";
    bool IsLocal = Symbol.hasLocalLinkage();
    auto Linkage = IsLocal ? llvm::GlobalValue::InternalLinkage
                           : llvm::GlobalValue::LinkOnceODRLinkage;
    auto *GV = new llvm::GlobalVariable(M, Data->getType(), /*isConstant=*/true,
                                        Linkage, Data, Name);
    llvm::Triple Triple(M.getTargetTriple());
    if (!IsLocal)
      GV->setVisibility(llvm::GlobalValue::HiddenVisibility);
    if (!IsLocal && Triple.supportsCOMDAT())
      GV->setComdat(M.getOrInsertComdat(Name));
    if (Triple.isOSBinFormatMachO())
      GV->setSection(("__DATA," + MachOSection).str());
    else
      GV->setSection((Table + (Triple.isOSBinFormatCOFF() ? "$m" : "")).str());
    // The default alignment of a large variable would leave gaps.
    auto *Type = cast<llvm::StructType>(Data->getType());
    GV->setAlignment(M.getDataLayout().getStructLayout(Type)->getAlignment());
    return GV;
  }
};
} // namespace
