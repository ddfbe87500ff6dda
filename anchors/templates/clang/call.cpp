{% from "clang/lowering.cpp" import lower %}
{% set conditions = [
  'AttrOnCallSite' if ir.on == 'call',
  'isa<DeclContext>(TargetDecl)' if is_also_on_data,
  'FI.getReturnType()->hasPointerRepresentation()' if needs_pointer,
  '!getTypes().GetFunctionType(FI)->getReturnType()->isVoidTy()' if ir.on == 'return',
] %}
${lower('TargetDecl->', 'RetAttrs.' if ir.on == 'return' else 'FuncAttrs.', conditions | select | list)}
