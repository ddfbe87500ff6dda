{% from "clang/lowering.cpp" import add, builder %}
{% set index = '' if tree.function_helpers else 'llvm::AttributeList::FunctionIndex, ' %}
{% set of = 'Fn' if tree.function_helpers else '' %}
for (const Attr *Mark : CGM.StatementAttrs[CurFuncDecl]) {
  if (${'const auto *A = dyn_cast' if args and not is_joined else 'isa'}<${name}Attr>(Mark)) {
    llvm::LLVMContext &Ctx = getLLVMContext();
    ${builder('B', 'Ctx')}
    ${add('B.', module='CGM.', attrs='CGM.StatementAttrs[CurFuncDecl]')}
{% if ir.inlining in ['keep', 'never'] %}
    // A marked call stays a call.
    B.addAttribute(llvm::Attribute::NoInline);
    Attrs = Attrs.remove${of}Attribute(Ctx, ${index}llvm::Attribute::AlwaysInline);
{% endif %}
    Attrs = Attrs.add${of}Attributes(Ctx, ${index}B);
    break;
  }
}
