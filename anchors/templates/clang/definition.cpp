{% from "clang/lowering.cpp" import add, attach, builder, if_marked, lower %}
{% if ir.on == 'return' %}
${if_marked('D->')} {
  ${builder('Attrs', 'F->getContext()')}
  ${add('Attrs.')}
  {% if needs_pointer %}
  if (F->getReturnType()->isPointerTy())
    ${attach('F', 'Attrs')}
  else
    Error(D->getLocation(), "'${title}' requires a pointer type");
  {% else %}
  if (!F->getReturnType()->isVoidTy())
    ${attach('F', 'Attrs')}
  {% endif %}
}
{% elif displaced %}
${if_marked('D->')} {
  {% for other in displaced %}
  B.removeAttribute(llvm::Attribute::${other});
  F->removeFnAttr(llvm::Attribute::${other});
  {% endfor %}
  {% if ir_name == 'optnone' %}
  {## Not through B, which is the landmark of `optnone_guard`. ##}
  F->addFnAttr(llvm::Attribute::OptimizeNone);
  B.addAttribute(llvm::Attribute::NoInline);
  {% else %}
  ${add('B.')}
  {% endif %}
}
{% else %}
${lower('D->', 'F->' if kind in ['metadata', 'annotation'] else 'B.')}
{% endif %}
