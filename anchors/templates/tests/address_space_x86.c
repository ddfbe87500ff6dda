// REQUIRES: x86-registered-target
// RUN: %clang_cc1 -triple ${triple} -O2 -S -o - %s | FileCheck %s

__attribute__((__${spelling}__)) int Global = 1;

int load(void) { return Global; }
// CHECK-LABEL: load:
// CHECK: movl {{.*}}, %eax
{% if section %}
// CHECK: .section {{"?}}${section}{{"?}},"aw"
{% endif %}
// CHECK: Global:
