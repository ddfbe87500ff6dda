{% from "tests/uses.c" import applied, companions, marked, required_result, required_type, signature, values %}
{% set is_symbol = symbols_declaration in ['function', 'variable'] %}
{% set is_listed = list_file and is_symbol %}
{% set value = required_type or 'int ' %}
{% macro define(name, attribute) -%}
{% if symbols_declaration == 'function' %}
${attribute} ${required_result or 'void '}${name}(${signature or 'void'}) { ${'return 0; ' if required_result and required_result != 'void '}}
{%- elif symbols_declaration == 'variable' %}
${attribute} ${value}${name} = 0;
{%- elif symbols_declaration == 'field' %}
struct holder { ${attribute} ${value}field; } ${name};
{%- elif symbols_declaration == 'parameter' %}
void ${name}(${attribute} ${value}parameter) {}
{%- else %}
${attribute} typedef int alias;
alias ${name} = 0;
{%- endif %}
{%- endmacro %}
{% if is_listed %}
// RUN: grep '^// LIST' %s | cut -d ' ' -f 3- > %t.txt
{% endif %}
${(['// RUN: %clang_cc1 -triple', sample.triple] + sample.flags + ['-Werror=attributes']
   + (['-fattribute-list=%t.txt'] if is_listed else []) + (['-debug-info-kind=limited'] if debug_info else [])) | join(' ')} -emit-llvm -o %t.ll %s
{% if table and is_symbol %}
// RUN: FileCheck --input-file=%t.ll --check-prefix=TABLE --implicit-check-not=${table}.plain %s
{% endif %}
{% if debug_info %}
// RUN: FileCheck --input-file=%t.ll --check-prefix=DEBUG %s
{% endif %}
{% if is_listed %}
// RUN: ${(['%clang_cc1 -triple', sample.triple] + sample.flags) | join(' ')} -fattribute-list=%t.txt -ast-dump -ast-dump-filter listed %s | FileCheck --check-prefix=AST %s
{% endif %}
{% include "tests/prologue.c" %}

${define('written', marked)}
{% if is_symbol %}
${define('plain', '') | trim}
{% endif %}
{% if is_listed %}
${define('listed', companions) | trim}

// LIST [${applied(spelling, values) | trim}]
// LIST ${'fun' if symbols_declaration == 'function' else 'global'}:list*
// AST: ${name}Attr
{% endif %}
{% if table and is_symbol %}

  {% for symbol in ['written'] + (['listed'] if is_listed else []) %}
// TABLE-DAG: @__table.${table}.${symbol} = {{.*}}@${symbol}{{.*}} section "{{.*}}${table[:8]}
  {% endfor %}
{% endif %}
{% if debug_info %}

// DEBUG: !{!"${title}", !"
{% endif %}
{% if sample.codegen == 'cxx' %}
}
{% endif %}
