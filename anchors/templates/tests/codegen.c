{% from "tests/probes.c" import expect, probe %}
{% from "tests/uses.c" import marked, names_functions, passed, preamble, required_result, required_type, signature, statement %}
{% set result, value = required_result or 'char *', required_type or 'int ' %}
{% set command = (['// RUN: %clang_cc1 -triple', sample.triple] + sample.flags + ['-Werror=attributes']) | join(' ') %}
{% set returns = ' return 0; ' if required_result and required_result != 'void ' else '' %}
{% set dumps_ast = attached and sample.has_functions %}
{% macro test(probes) %}
{% if probes %}
${command} -emit-llvm -o %t.ll %s
{% endif %}
{% for prefix in probes %}
// RUN: FileCheck --input-file=%t.ll --check-prefix=${prefix} %s
{% endfor %}
{% set tries_flag = flag and not args %}
{% if tries_flag %}
${command} -f${flag} -emit-llvm -o - %s | FileCheck --check-prefix=FLAG %s
{% endif %}
{% if flag %}
// RUN: %clang -### -c -target ${sample.triple} -fno-${flag} -f${flag} %s 2>&1 | FileCheck --check-prefix=DRIVER %s
{% endif %}
{% if dumps_ast %}
${command} -ast-dump %s | FileCheck --check-prefix=AST %s
{% endif %}

{% if sample.codegen == 'cxx' %}
extern "C" {
{% endif %}
{% if names_functions %}
${preamble()}
{% endif %}
{% if sample.has_functions %}
${marked} ${result}declared(${signature or 'void'});
${marked} ${result}defined(${signature or 'void'}) { return declared(${passed}); }
char *plain(void) { return 0; }
{% elif sample.has_method and sample.codegen == 'objc' %}
__attribute__((objc_root_class)) @interface Holder - (${(required_result or 'void') | trim})method ${marked}; @end
@implementation Holder - (${(required_result or 'void') | trim})method {${returns}} @end
{% elif sample.has_method %}
struct Holder { ${marked} ${required_result or 'void '}method(); };
${required_result or 'void '}Holder::method() {${returns}}
{% endif %}
{% if 'PARAMETER' in probes %}

// The result and the first parameter each shift the others in the IR.
struct Large { long long words[8]; };
struct Pair { long long first, second; };
struct Large takes(struct Pair pair, char *before, ${marked} ${required_type or 'char *'}marked, char *after) {
  struct Large result = {{0}};
  return result;
}
void calls(struct Pair pair, char *text) { takes(pair, text, ${1 if 'integer' in requires else 'text'}, text); }
{% endif %}
{% if 'GLOBAL' in probes %}

${marked} ${value}global = ${'(char *)' if 'pointer' in requires}1;
${marked} extern ${value}external;
int reads(void) {
  ${marked ~ ' ' if 'STATIC' in probes}static ${value}local;
  return ++local ${'==' if 'pointer' in requires else '+'} external;
}
{% endif %}
{% if 'LOCAL' in probes %}

void has_local(void) { ${marked} ${value}slot; }
{% endif %}
{% if 'FIELD' in probes %}

struct HasField { ${marked} ${value}field; };
${value}reads_field(struct HasField *object) { return object->field; }
{% endif %}
{% if 'LOOP' in probes %}

void loops(int count) { ${marked} ${statement(sample.declarations | select('in', ['for', 'while', 'do']) | first, '--count;')} }
{% endif %}
{% if 'STATEMENT' in probes %}

void inside(void), outside(void);
void has_statement(int count) {
  outside();
  ${marked} ${statement(sample.declarations | select('in', ['if', 'block']) | first, 'inside();')}
}
{% endif %}
{% if 'MEMBER' in probes %}

struct ${marked} Covered { void member(); };
void Covered::member() {}
{% endif %}
{% if sample.codegen == 'cxx' %}
}
{% endif %}
{% for prefix in probes %}
  {% if prefix not in ['PLAIN-RETURN', 'ARGUMENT', 'UNOPTIMIZED'] %}

  {% endif %}
${probe(prefix)}
{% endfor %}
{% if tries_flag %}

${expect('FLAG', true, 'define {{.*}}@plain(')}
{% endif %}
{% if flag %}

// DRIVER: "-f${flag}"
{% endif %}
{% if dumps_ast %}

// AST: FunctionDecl {{.*}} declared
  {% for other in attached %}
// AST: ${other}Attr {{.*}}Implicit
  {% endfor %}
{% endif %}
{% endmacro %}
${test(sample.probes)}
