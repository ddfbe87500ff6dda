{% from "tests/marks.ll" import mark %}
; RUN: llvm-as < %s | llvm-dis | FileCheck %s
; RUN: llvm-as < %s | llvm-dis | llvm-as | llvm-dis | FileCheck %s
{% if is_on_parameter %}

; CHECK: declare void @parameter(i32, i32 ${mark})
declare void @parameter(i32, i32 ${mark})
{% endif %}
{% if is_return_attribute %}

; CHECK: declare ${mark} i32 @result()
declare ${mark} i32 @result()
{% endif %}
{% if is_function_attribute %}

; CHECK: define void @function() [[ATTRS:#[0-9]+]]
define void @function() ${mark} {
; CHECK: call void @function() [[ATTRS]]
  call void @function() ${mark}
  ret void
}

; CHECK: attributes [[ATTRS]] = { ${mark} }
{% endif %}
