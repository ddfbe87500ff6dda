{% from "tests/marks.ll" import expect, mark %}
; RUN: opt -S -passes='cgscc(inline)' < %s | FileCheck %s

define internal i32 @callee(i32 %x) ${mark} {
  ret i32 %x
}

{% if ir.inlining == 'propagate' %}
${expect('plain_caller', present=true)}
{% else %}
; CHECK-LABEL: @plain_caller(
; CHECK-NEXT: call i32 @callee(
{% endif %}
define i32 @plain_caller(i32 %x) {
  %result = call i32 @callee(i32 %x)
  ret i32 %result
}
{% if ir.inlining != 'propagate' %}

; CHECK-LABEL: @marked_caller(
; CHECK-NEXT: ${'ret i32 %x' if ir.inlining != 'never' else 'call i32 @callee('}
define i32 @marked_caller(i32 %x) ${mark} {
  %result = call i32 @callee(i32 %x)
  ret i32 %result
}
{% endif %}
{% if ir.inlining == 'keep' %}

; CHECK-LABEL: @forcing_caller(
; CHECK-NEXT: call i32 @callee(
define i32 @forcing_caller(i32 %x) {
  %result = call i32 @callee(i32 %x) alwaysinline
  ret i32 %result
}
{% endif %}
