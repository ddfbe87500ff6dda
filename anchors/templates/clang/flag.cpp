{% from "clang/arguments.cpp" import default_of %}
{% from "clang/lowering.cpp" import add, attach, builder %}
{% set defaults %}
{% for arg in args %}
  {% set value = default_of(arg, 'Ctx') | trim if not arg.many else '' %}
, ${'nullptr, 0' if arg.many else 'AttrArgValue::fold(Ctx, nullptr, ' ~ value ~ ')' if arg.is_expression else value}{% endfor %}
{% endset %}
/// What -f${flag} does to each function that the file defines.
static void mark${name}ByFlag(CodeGenModule &CGM, const Decl *D, llvm::Function *F) {
{% for other in [name] + exclusions %}
  if (D && D->hasAttr<${other}Attr>())
    return;
{% endfor %}
  // A thunk or an initializer has no declaration of its own.
  ASTContext &Ctx = CGM.getContext();
  bool IsHelper = !D || !D->hasBody();
  if (IsHelper)
    D = EmptyDecl::Create(Ctx, Ctx.getTranslationUnitDecl(), {});
{% if tree.common_info %}
  auto *A = ${name}Attr::CreateImplicit(Ctx${defaults});
{% else %}
  auto *A = ${name}Attr({}, Ctx${defaults}, 0).clone(Ctx);
{% endif %}
  for (Decl *Each : D->redecls()) {
    Each->addAttr(A);
{% for other in attached %}
    Each->addAttr(${other}Attr::CreateImplicit(Ctx));
{% endfor %}
  }
  if (IsHelper) {
{% if kind in ['metadata', 'annotation'] %}
    ${add('F->', module='CGM.')}
{% else %}
    ${builder('B', 'F->getContext()')}
    ${add('B.', module='CGM.')}
    ${attach('F', 'B')}
{% endif %}
  }
}
