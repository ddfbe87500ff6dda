{% set mark = ir_name ~ '(42)' if kind == 'int' else '!' ~ ir_name ~ ' !{}' if kind == 'metadata' else ir_form %}

{## Whether the definition of `function` has the attribute. ##}
{% macro expect(function, present) %}
{% if kind == 'metadata' %}
; CHECK: define {{.*}}@${function}({{.*}})${' !' ~ ir_name if present else ' {'}
{% elif present %}
; CHECK: define {{.*}}@${function}({{.*}}) [[ATTRS:#[0-9]+]]
; CHECK: attributes [[ATTRS]] = {{.*}}${mark}
{% else %}
; CHECK: define {{.*}}@${function}({{.*}}) {
{% endif %}
{% endmacro %}
