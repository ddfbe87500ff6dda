{% from "tests/uses.c" import applied, companions, declare, names_functions, preamble, required_result, signature, statement, values %}
{% set cc1 = (['%clang_cc1 -triple', sample.triple] + sample.flags + ['-Werror=attributes']) | join(' ') %}
{% macro define(what, label, arguments) %}
{% set operator = '_Pragma(' ~ (([pragma.namespace, pragma.word] | select | join(' ')) ~ arguments) | quote ~ ')' %}
{% if not pragma.is_enclosing %}
${declare(what, label, operator ~ companions)}
{% elif what == 'function' %}
${companions | trim} ${required_result or 'void '}${label}(${signature or 'void'}) { ${operator} for (;;); }
{% else %}
void ${label}(int count) { ${statement(what, operator ~ ' --count;')} }
{% endif %}
// CHECK-LABEL: {{Decl .*}} ${label}
// CHECK: ${name}Attr
{% endmacro %}
{% set named %}{% for arg in args | reverse %} ${arg.name | lower}=${arg.sample}{% endfor %}{% endset %}
// RUN: ${cc1} -ast-dump %s | FileCheck %s
// RUN: ${cc1} -E -P %s -o %t.i
// RUN: ${cc1} -x ${'c++' if sample.sema == 'cxx' else 'c'} -ast-dump %t.i | FileCheck %s
{% if pragma %}
// RUN: ${cc1} -fsyntax-only -verify -DERRORS %s
{% endif %}
{% if names_functions %}

${preamble()}
{% endif %}
{% for what in pragma_declarations %}
  {% if keyword %}

${declare(what, 'keyword_on_' ~ what, (applied(keyword, values) | trim if keyword_macro.head != keyword else keyword) ~ companions)}
// CHECK-LABEL: {{Decl .*}} keyword_on_${what}
// CHECK: ${name}Attr
  {% endif %}
  {% if pragma and not (pragma.is_enclosing and companions) %}

${define(what, 'positional_on_' ~ what, applied('', values) | trim) | trim}
    {% if args %}

${define(what, 'named_on_' ~ what, named) | trim}
    {% endif %}
  {% endif %}
{% endfor %}
{% if pragma %}
  {% set source = ['#pragma', pragma.namespace, pragma.word] | select | join(' ') %}

#ifdef ERRORS
  {% if pragma.word %}
#pragma ${pragma.namespace} no_such_word // expected-error {{unknown '#pragma ${pragma.namespace} no_such_word'}}
  {% endif %}
${source} no_such_name=1 // expected-error {{has no argument 'no_such_name'}}
${source}${applied('', values) | trim} // expected-error {{to apply to}}
#endif
{% endif %}
