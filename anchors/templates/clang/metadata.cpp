{% from "clang/lowering.cpp" import operands %}
llvm::MDNode *CodeGenModule::get${name}Metadata(const Decl *D) {
  llvm::LLVMContext &Ctx = getLLVMContext();
{% if repeatable %}
  SmallVector<llvm::Metadata *, 4> Uses;
  for (const auto *A : D->specific_attrs<${name}Attr>()) {
    SmallVector<llvm::Metadata *, 4> Args;
    ${operands()}
    Uses.push_back(llvm::MDNode::get(Ctx, Args));
  }
  return llvm::MDNode::get(Ctx, Uses);
{% else %}
  const auto *A = D->getAttr<${name}Attr>();
  SmallVector<llvm::Metadata *, 4> Args;
  ${operands()}
  return llvm::MDNode::get(Ctx, Args);
{% endif %}
}
