{% set callee = tree.unnamed_callee | first | default('TargetDecl') %}
if (CurCodeDecl->hasAttr<${name}Attr>() || (${callee} && ${callee}->hasAttr<${name}Attr>()))
{% if tree.function_helpers %}
  Attrs = Attrs.removeFnAttribute(getLLVMContext(), llvm::Attribute::AlwaysInline);
{% else %}
  Attrs = Attrs.removeAttribute(getLLVMContext(), llvm::AttributeList::FunctionIndex, llvm::Attribute::AlwaysInline);
{% endif %}
