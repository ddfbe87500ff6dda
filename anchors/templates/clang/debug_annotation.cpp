{% from "clang/lowering.cpp" import as_text, value_of %}
{% if repeatable %}
for (const auto *A : D->specific_attrs<${name}Attr>()) {
{% else %}
if (${'const auto *A = D->get' if args else 'D->has'}Attr<${name}Attr>()) {
{% endif %}
  std::vector<std::string> Values;
{% for arg in args %}
  {% if arg.many %}
  for (auto Value : A->get${arg.name}())
  {% endif %}
  Values.emplace_back(${value_of(arg) ~ '->getNameAsString()' if arg.type == 'function' else as_text(arg) | trim});
{% endfor %}
  llvm::LLVMContext &Ctx = CGM.getLLVMContext();
  auto *Name = llvm::MDString::get(Ctx, "${title}");
  auto *Text = llvm::MDString::get(Ctx, llvm::join(Values, ","));
  Annotations.push_back(llvm::MDNode::get(Ctx, {Name, Text}));
}
