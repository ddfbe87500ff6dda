{% from "clang/lowering.cpp" import as_text, value_of %}
{% macro field(arg) -%}
{% if arg.type in ['string', 'identifier'] %}
Record.getText(${as_text(arg) | trim})
{%- elif arg.type == 'function' %}
Record.getAddress(GetAddrOfFunction(${value_of(arg)}))
{%- else %}
Record.getInteger(${value_of(arg)}${', 8' if arg.type == 'bool'})
{%- endif %}
{%- endmacro %}
{% set record %}
TableRecord Record(*Entry.first, Int8PtrTy);
{% for arg in args %}
  {% if arg.many %}
std::vector<llvm::Constant *> Items;
for (auto Value : A->get${arg.name}())
  Items.push_back(${field(arg)});
Record.addList(Items);
  {% else %}
Record.add(${field(arg)});
  {% endif %}
{% endfor %}
addUsedGlobal(Record.emit("${table}", "${mach_o_section}"));
{% endset %}
  for (const auto &Entry : findTableSymbols<${name}Attr>(
           *this, MangledDeclNames, StaticLocalDeclMap)) {
{% if repeatable %}
    for (const auto *A : Entry.second->specific_attrs<${name}Attr>()) {
      ${record | trim | indent(6)}
    }
{% else %}
  {% if args %}
    const auto *A = Entry.second->getAttr<${name}Attr>();
  {% endif %}
    ${record | trim | indent(4)}
{% endif %}
{% if args | selectattr('type', 'eq', 'function') | list %}
    EmitDeferred();
{% endif %}
  }
