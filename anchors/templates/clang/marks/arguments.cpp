{% from "clang/lowering.cpp" import add, takes_several_lines %}
{% if kind == 'annotation' %}
if (isa<${name}Attr>(Source))
  CGM.annotate${name}(D, Form.Symbol);
{% elif kind == 'metadata' %}
if (isa<${name}Attr>(Source))
  Form.Node = CGM.get${name}Metadata(D);
{% else %}
if (${'isa' if is_joined else 'const auto *A = dyn_cast'}<${name}Attr>(Source))${' {' if takes_several_lines}
  ${add('Form.Attrs.', module='CGM.')}
  {% if takes_several_lines %}
}
  {% endif %}
{% endif %}
