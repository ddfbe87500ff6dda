{% from "llvm/marks.cpp" import get, has, keys %}
{## `callee` ends in its `.` or `->`. ##}
{% macro guard(callee, refusal) %}
// always_inline must respect ${name}.
{% if ir.inlining == 'never' %}
if (${callee}${has}(${keys[0]}))
{% elif kind == 'enum' %}
if (${callee}${has}(${keys[0]}) && !Caller->${has}(${keys[0]}))
{% else %}
if (${callee}${has}(${keys[0]}))
  if ({% for key in keys %}${callee}${get}(${key}) != Caller->${get}(${key})${' || ' if not loop.last}{% endfor %})
{% endif %}
  ${refusal}
{% endmacro %}
