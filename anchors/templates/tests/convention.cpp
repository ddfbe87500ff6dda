{% set cc1 = '%clang_cc1 -triple ' ~ triple %}
// RUN: ${cc1} -fsyntax-only -DERRORS -verify %s
// RUN: %clang_cc1 -triple ${other_triple} -fsyntax-only -DOTHER_TARGET -verify=other %s
// RUN: ${cc1} -emit-llvm -debug-info-kind=limited -o - %s | FileCheck %s
// RUN: ${cc1} -ast-print %s | FileCheck --check-prefix=PRINT %s
// RUN: ${cc1} -emit-pch -o %t.pch %s
// RUN: ${cc1} -include-pch %t.pch -emit-llvm -debug-info-kind=limited -o - %s | FileCheck %s
{% for arch in arches if arch in back_ends %}
// RUN: %clang_cc1 -triple ${arch}-pc-windows-msvc -emit-llvm -o - %s | FileCheck --check-prefix=MICROSOFT %s
{% endfor %}

#ifndef HEADER
#define HEADER

// other-warning@+1 {{calling convention is not supported for this target}}
typedef ${keyword or '__attribute__((__' ~ spelling ~ '__))'} int Function(int);
// PRINT: typedef {{.*}}__attribute__((${spelling}))

#ifndef OTHER_TARGET
Function callee;
int callee(int Value) { return Value; }
// CHECK: define {{.*}}${ir_keyword} {{.*}}@_Z6calleei(

int call(Function *Pointer) { return Pointer(1); }
// CHECK: define {{.*}}@_Z4callPU${spelling | length}${spelling}FiiE(
// CHECK: call ${ir_keyword} {{.*}}%
{% if arches | select('in', back_ends) | list %}
// MICROSOFT: define {{.*}}@"?call@@YAHP6_${spelling}@HH@Z@Z"(
{% endif %}

int call(int (*Pointer)(int)) { return Pointer(1); }
// CHECK: define {{.*}}@_Z4callPFiiE(

// CHECK: !DISubroutineType(cc: DW_CC_LLVM_${name},
#endif

#ifdef ERRORS
int (*Mismatch)(int) = callee; // expected-error {{cannot initialize a variable}}
__attribute__((__${spelling}__)) void variadic(int, ...); // expected-error {{variadic function cannot use ${spelling} calling convention}}
#endif
#endif
