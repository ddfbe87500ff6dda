{## Each of `levels` is a type, and the depth of the subregister that holds it. ##}
{% macro assign_registers(registers, levels, is_x86) %}
{% for type, depth in levels if registers %}
  {% set names %}
    {% for register in registers %}
      ${(tree.x86_registers.chain('subregister', register) if is_x86 else tree.aarch64_registers.chain('subregister', register))[depth]}
    {% endfor %}
  {% endset %}
${names | split | pack('  CCIfType<[' ~ type ~ '], CCAssignToReg<[', ']>>,')}
{% endfor %}
{% endmacro %}
