{% from "clang/lowering.cpp" import add, builder %}
static void add${name}ParamAttrs(CodeGenModule &CGM, const Decl *D, const CGFunctionInfo &FI, llvm::AttributeList &List) {
  llvm::LLVMContext &Ctx = CGM.getLLVMContext();
  for (auto Arg : findMarkedArguments<${name}Attr>(CGM, D, FI)) {
{% if needs_pointer %}
    if (!Arg.first->getType()->hasPointerRepresentation()) {
      CGM.Error(Arg.first->getLocation(), "'${title}' requires a pointer type");
      continue;
    }
{% endif %}
{% if args and not is_joined %}
    const auto *A = Arg.first->getAttr<${name}Attr>();
{% endif %}
{% for other in displaced %}
    List = List.removeParamAttribute(Ctx, Arg.second, llvm::Attribute::${other});
{% endfor %}
    ${builder('Attrs', 'Ctx')}
    ${add('Attrs.', 'Arg.first', 'CGM.')}
    List = List.addParamAttributes(Ctx, Arg.second, Attrs);
  }
}
