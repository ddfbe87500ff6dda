{% from "tests/probes.c" import expect, operands, printed %}
{% from "tests/uses.c" import marked, passed, required_result, required_type, signature, statement %}
{% set result, value = required_result or 'char *', required_type or 'int ' %}
{% set helper = '@{{.*}}helper{{.*}}(' %}
${(['// RUN: %clang_cc1 -triple', sample.triple] + sample.flags + ['-Werror=attributes']) | join(' ')} -O2 -emit-llvm -o %t.ll %s
{% for promise in sample.promises %}
// RUN: FileCheck --input-file=%t.ll --check-prefix=${promise | upper} %s
{% endfor %}
{% include "tests/prologue.c" %}
{% if 'function' in sample.promises %}

// Marked code does not end up in an unmarked function.
${result}work(void);
${marked} static ${result}helper(${signature or 'void'}) { return work(); }
${'__attribute__((flatten)) ' if ir.inlining != 'propagate'}${result}caller(void) { return helper(${passed}); }

  {% if ir.inlining == 'propagate' %}
${expect('FUNCTION', true, 'define {{.*}}@caller(')}
  {% elif ir.on == 'call' %}
${expect('FUNCTION', true, 'call {{.*}}' ~ helper)}
  {% elif ir.on == 'return' %}
// FUNCTION: call {{.*}}${printed()} {{.*}}${helper}
  {% elif kind == 'annotation' %}
// FUNCTION: call {{.*}}${helper}
  {% elif table %}
{## The table makes Clang emit the helper before its caller. ##}
${expect('FUNCTION', true, 'define {{.*}}' ~ helper)}
  {% else %}
// FUNCTION: call {{.*}}${helper}
${expect('FUNCTION', true, 'define {{.*}}' ~ helper)}
  {% endif %}
{% endif %}
{% if 'parameter' in sample.promises %}

void sink(${required_type or 'char *'}value);
${'static ' if ir.inlining == 'keep'}void takes(int unused, ${marked} ${required_type or 'char *'}marked) { sink(marked); }
void passes(${required_type or 'char *'}value) { takes(1, value); }

// PARAMETER: define {{.*}}takes{{.*}}%unused, {{.*}}${printed()} {{[^,]*}}%marked)
{% endif %}
{% if 'variable' in sample.promises %}

// Unmarked, it would be replaced by a single bit.
${marked} static ${value}flag;
void set(void) { flag = ${'(char *)' if 'pointer' in requires}2; }
${value}get(void) { return flag; }

${expect('VARIABLE', true, '@{{.*}}flag{{.*}} = internal global {{i16|i32|ptr|i8.}}')}
{% endif %}
{% if 'loop' in sample.promises %}

int remaining(void);
void loops(int count) { ${marked} ${statement(sample.declarations | select('in', ['for', 'while', 'do']) | first, 'count = remaining();')} }

// LOOP: !llvm.loop
// LOOP: = ${operands(['!"' ~ ir_name ~ '"'])}
{% endif %}
{% if 'statement' in sample.promises %}

// A marked call stays a call.
void effect(void);
static void inside(void) { effect(); }
void has_statement(int count) { ${marked} ${statement(sample.declarations | select('in', ['if', 'block']) | first, 'inside();')} }

${expect('STATEMENT', true, 'call {{.*}}inside')}
{% endif %}
{% if sample.codegen == 'cxx' %}
}
{% endif %}
