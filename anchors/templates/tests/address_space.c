{% set cc1 = '%clang_cc1 -triple ' ~ triple %}
{% set qualifier = keyword or '__attribute__((' ~ spelling ~ '))' %}
{% for language in ['c', 'c++'] %}
// RUN: ${cc1} -x ${language} -emit-llvm -o - %s | FileCheck --check-prefixes=CHECK${',CXX' if language == 'c++'} %s
// RUN: ${cc1} -x ${language} -fsyntax-only -DERRORS -verify %s
{% endfor %}
// RUN: ${cc1} -ast-print %s | FileCheck --check-prefix=PRINT %s
{% if other_triple %}
// RUN: %clang_cc1 -triple ${other_triple} -fsyntax-only %s 2>&1 | FileCheck --check-prefix=OTHER %s
// OTHER: warning: unknown attribute '{{_*}}${spelling}{{_*}}' ignored
{% endif %}

typedef struct {
  long Values[8];
} Record;
typedef ${qualifier} Record Qualified;
// PRINT: typedef ${qualifier} Record Qualified;

Qualified Global = {{1}};
// CHECK: @Global = {{.*}}addrspace(${number}) global${' {{.*}}, section "' ~ section ~ '"' if section and 'apple' not in triple}

void copy(Qualified *To, Record *From) { *To = *From; }
{% if 'windows' not in triple %}
// CXX: define {{.*}}@_Z4copyPU${2 + number | string | length}AS${number}6Record
{% else %}
// CXX: define {{.*}}_AS${number}
{% endif %}
// CHECK: call {{.*}}@llvm.memcpy.p${number}{{(i8)?}}.p0

Record load(Qualified *From) { return *From; }
// CHECK: call {{.*}}@llvm.memcpy.p0{{(i8)?}}.p${number}
{% if converts_to_default %}

Record *convert(Qualified *Pointer) { return Pointer; }
// CHECK: addrspacecast
{% endif %}

#ifdef ERRORS
void convert_in(int *Plain) {
  ${qualifier} int *Pointer = Plain; // expected-error {{${qualifier} int *}}
}
{% if not converts_to_default %}
void convert_out(${qualifier} int *Pointer) {
  int *Plain = Pointer; // expected-error {{${qualifier} int *}}
}
{% endif %}
#endif
