if (marks::hasMark(${tree.unnamed_callee | first | default('TargetDecl')}, marks::KeepCalls)) {
  llvm::LLVMContext &Ctx = getLLVMContext();
{% if tree.function_helpers %}
  Attrs = Attrs.removeFnAttribute(Ctx, llvm::Attribute::AlwaysInline);
  Attrs = Attrs.addFnAttribute(Ctx, llvm::Attribute::NoInline);
{% else %}
  unsigned Index = llvm::AttributeList::FunctionIndex;
  Attrs = Attrs.removeAttribute(Ctx, Index, llvm::Attribute::AlwaysInline);
  Attrs = Attrs.addAttribute(Ctx, Index, llvm::Attribute::NoInline);
{% endif %}
}
