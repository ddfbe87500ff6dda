{## Each probe has a FileCheck prefix of its own, because attribute groups come in any order. ##}

{## The samples as operands of metadata. FileCheck would misread three braces in a row. ##}
{% macro operands(first=[]) -%}
{% set all = (first + args | map(attribute='metadata_sample') | list) | join(', ') %}
!${'{{[{]}}' if all is startingwith('{') else '{'}${all}}
{%- endmacro %}

{% macro expect_node(prefix) %}
{% if repeatable %}
// ${prefix}: [[NODE]] = !{[[USE:![0-9]+]]}
// ${prefix}: [[USE]] = ${operands()}
{% else %}
// ${prefix}: [[NODE]] = ${operands()}
{% endif %}
{% endmacro %}

{## How the IR prints the samples. ##}
{% macro printed() %}
{% if kind == 'metadata' %}
${operands()}
{% elif kind == 'string' and args | length == 1 %}
"${ir_name}"="${args[0].printed_sample}"
{% elif kind == 'string' %}
"${ir_name}"{% for arg in args | sort(attribute='string_key', case_sensitive=true) %} "${arg.string_key}"="${arg.printed_sample}"{% endfor +%}
{% else %}
${ir_name}${'(' ~ args[0].printed_sample ~ ')' if kind == 'int'}
{% endif %}
{% endmacro %}

{## Whether the line that `line` matches has the attribute. Metadata goes between `before` and `after`. ##}
{% macro expect(prefix, present, line, before=none, after='') %}
{% if kind == 'annotation' %}
// ${prefix}-DAG: c"${ir_name}\00"
// ${prefix}-DAG: @llvm.global.annotations = {{.*}}${line | extract('(defined|method|member|global|local|helper|plain)')}
{% elif kind == 'metadata' and present %}
// ${prefix}: ${before or line ~ '{{.*}}'} !${ir_name} [[NODE:![0-9]+]]${after}
${expect_node(prefix)}
{% elif kind == 'metadata' %}
// ${prefix}: ${line}
// ${prefix}-NOT: !${ir_name}{{ }}
// ${prefix}-SAME: {{$}}
{% else %}
// ${prefix}: ${line}{{.*}} [[ATTRS:#[0-9]+]]
// ${prefix}: attributes [[ATTRS]] = {
  {% if present %}
// ${prefix}-SAME: {{ }}${printed()}{{ }}
  {% else %}
// ${prefix}-NOT: {{ "?}}${ir_name}{{[ ("]}}
// ${prefix}-SAME: }
  {% endif %}
{% endif %}
{% endmacro %}

{% macro probe(prefix) %}
{% if prefix == 'RETURN' %}
// RETURN: define {{.*}}${printed()} {{.*}}@defined(
// RETURN: call {{.*}}${printed()} {{.*}}@declared(
{% elif prefix == 'PLAIN-RETURN' %}
// PLAIN-RETURN-NOT: {{^define.* "?}}${ir_name}{{[ ("].*}}@plain(
// PLAIN-RETURN: @plain(
{% elif prefix == 'DEFINITION' %}
${expect(prefix, ir.on != 'call', 'define {{.*}}@defined(')}
{% elif prefix == 'DECLARATION' and kind == 'metadata' and ir.on == 'definition' %}
// DECLARATION: {{^declare [^!]*}}@declared(
{% elif prefix == 'DECLARATION' %}
${expect(prefix, ir.on == 'everywhere', 'declare {{.*}}@declared(', 'declare', ' {{.*}}@declared(')}
{% elif prefix == 'CALL' and ir.on == 'definition' %}
// CALL: call {{.*}}@declared(${'{{.*}}' if args | selectattr('type', 'eq', 'param') | list}){{$}}
{% elif prefix == 'CALL' %}
${expect(prefix, true, 'call {{.*}}@declared(')}
{% elif prefix == 'PLAIN' %}
${expect(prefix, false, 'define {{.*}}@plain(')}
{% elif prefix == 'METHOD' %}
${expect(prefix, true, 'define {{.*}}method')}
{% elif prefix == 'PARAMETER' %}
// PARAMETER: define {{.*}}@takes(
  {% if sample.can_be_absent %}
// PARAMETER-NOT: {{ "?}}${ir_name}{{[ ("]}}
  {% endif %}
// PARAMETER-SAME: %before,
// PARAMETER-SAME: {{ }}${printed()} {{[^,]*}}%marked,
  {% if sample.can_be_absent %}
// PARAMETER-NOT: {{ "?}}${ir_name}{{[ ("]}}
  {% endif %}
// PARAMETER-SAME: %after)
{% elif prefix == 'ARGUMENT' %}
// ARGUMENT: call {{.*}}@takes({{.*}} ${printed()} {{[^,]*, [^,]*}})
{% elif prefix == 'GLOBAL' %}
${expect(prefix, true, '@global =')}
{% elif prefix == 'EXTERN' %}
${expect(prefix, true, '@external =')}
{% elif prefix == 'STATIC' %}
${expect(prefix, true, '@{{.*}}local{{.*}} = internal')}
{% elif prefix in ['LOCAL', 'FIELD'] and kind == 'annotation' %}
// ${prefix}: [[NAME:@[.a-z0-9]+]] = {{.*}} c"${ir_name}\00"
// ${prefix}: call {{.*}}@llvm.${'var' if prefix == 'LOCAL' else 'ptr'}.annotation{{.*}}[[NAME]],
{% elif prefix == 'LOCAL' %}
// LOCAL: %slot = alloca {{.*}} !${ir_name} [[NODE:![0-9]+]]
${expect_node(prefix)}
{% elif prefix == 'LOOP' %}
// LOOP: br {{.*}} !llvm.loop [[LOOP:![0-9]+]]
// LOOP: [[LOOP]] = distinct !{[[LOOP]],{{.*}} [[MARK:![0-9]+]]${', [[HINT:![0-9]+]]' if is_preserved}}
// LOOP: [[MARK]] = ${operands(['!"' ~ ir_name ~ '"'])}
  {% if is_preserved %}
// LOOP: [[HINT]] = !{!"llvm.loop.disable_nonforced"}
  {% endif %}
{% elif prefix == 'STATEMENT' %}
// STATEMENT: call {{.*}}@outside(){{$}}
${expect(prefix, true, 'call {{.*}}@inside(')}
{% elif prefix == 'MEMBER' %}
${expect(prefix, true, 'define {{.*}}member')}
{% elif prefix == 'OPTIMIZED' %}
// OPTIMIZED: define {{.*}}@defined({{.*}} [[ATTRS:#[0-9]+]]
// OPTIMIZED: attributes [[ATTRS]] = {{.*}} noinline
// OPTIMIZED-NOT: optnone
// OPTIMIZED-SAME: }
{% elif prefix == 'UNOPTIMIZED' %}
// UNOPTIMIZED: define {{.*}}@plain({{.*}} [[ATTRS:#[0-9]+]]
// UNOPTIMIZED: attributes [[ATTRS]] = {{.*}} optnone
{% endif %}
{% endmacro %}
