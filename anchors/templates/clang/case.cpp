{% from "clang/sema.cpp" import parsed, parsed_class %}
case ${parsed_class}::AT_${name}:
{% if has_handler %}
  handle${name}Attr(S, D, ${parsed});
{% else %}
  handleSimpleAttribute<${name}Attr>(S, D, ${parsed});
{% endif %}
  break;
