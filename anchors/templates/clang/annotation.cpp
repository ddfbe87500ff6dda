{% from "clang/lowering.cpp" import as_text, value_of %}
/// Annotates GV. Without one, gives D what makes Clang annotate it.
void CodeGenModule::annotate${name}(const Decl *D, llvm::GlobalValue *GV) {
  for (const auto *Made : D->specific_attrs<AnnotateAttr>())
    if (Made->isImplicit() && Made->getAnnotation() == "${ir_name}")
      return;
  SmallVector<AnnotateAttr *, 1> All;
{% if args %}
  for (const auto *A : D->specific_attrs<${name}Attr>()) {
    SmallVector<Expr *, 4> Args;
  {% for arg in args %}
    {% if arg.many %}
    for (auto Value : A->get${arg.name}())
    {% endif %}
    {% if arg.type in ['string', 'identifier', 'enum'] %}
    Args.push_back(createAnnotationText(Context, ${as_text(arg)}));
    {% elif arg.type == 'function' %}
    Args.push_back(createAnnotationFunction(Context, ${value_of(arg)}));
    {% else %}
    Args.push_back(createAnnotationInteger(Context, ${value_of(arg)}));
    {% endif %}
  {% endfor %}
    All.push_back(AnnotateAttr::CreateImplicit(Context, "${ir_name}", Args.data(), Args.size()));
  }
{% else %}
  All.push_back(AnnotateAttr::CreateImplicit(Context, "${ir_name}"${', nullptr, 0' if tree.annotation_arguments}));
{% endif %}
  for (AnnotateAttr *Made : All) {
    if (GV)
      Annotations.push_back(EmitAnnotateAttr(GV, Made, D->getLocation()));
    else
      const_cast<Decl *>(D)->addAttr(Made);
  }
}
