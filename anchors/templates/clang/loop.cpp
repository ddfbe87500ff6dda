{% from "clang/lowering.cpp" import operands %}
for (const auto *Mark : Attrs) {
  if (${'const auto *A = dyn_cast' if args else 'isa'}<${name}Attr>(Mark)) {
    llvm::LLVMContext &Ctx = Header->getContext();
    SmallVector<llvm::Metadata *, 4> Args;
    Args.push_back(llvm::MDString::get(Ctx, "${ir_name}"));
{% if args %}
    ${operands()}
{% endif %}
    Active.back()->addToMarks(llvm::MDNode::get(Ctx, Args));
{% if not repeatable %}
    break;
{% endif %}
  }
}
