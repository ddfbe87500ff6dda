{% from "pass/reported.txt" import on_functions, on_parameters, on_globals, on_instructions %}
{% set skeleton %}{% include "pass/skeleton.cpp" %}{% endset %}
{## Only the skeleton's remarks are known. A few marks are enough to show that it runs. ##}
{% set is_skeleton = source is none or source | trim == skeleton | trim %}
{% set limit = 16 %}
{% set bytes = 'ptr' if tree.opaque_pointers else 'i8*' %}
{% macro pointer(type, symbol) %}${'ptr ' ~ symbol if tree.opaque_pointers else 'i8* bitcast (' ~ type ~ '* ' ~ symbol ~ ' to i8*)'}{% endmacro %}
{% macro annotation(mark) %}${pointer('[' ~ (mark.ir_name | length + 1) ~ ' x i8]', '@' ~ mark.name ~ '.name')}{% endmacro %}
{% macro operands(mark) %}{% for arg in mark.args %}${('ptr' if tree.opaque_pointers else 'void ()*') ~ ' @sample_function' if arg.type == 'function' else arg.metadata_sample}${', ' if not loop.last}{% endfor %}{% endmacro %}
{% macro metadata(mark) %}!${mark.ir_name} !{${'!{' if mark.repeatable}${operands(mark)}${'}' if mark.repeatable}}{% endmacro %}
{% macro written(mark) -%}
{% if mark.kind == 'metadata' %}
${metadata(mark)}
{%- elif mark.kind == 'string' %}
${mark.ir_form if mark.args | length != 1}{% for arg in mark.args %}${' ' if mark.args | length > 1}"${arg.string_key}"="${arg.printed_sample}"{% endfor %}
{%- elif mark.kind != 'annotation' %}
${'noinline ' if mark.ir_name == 'optnone'}${mark.ir_name}${'(' ~ mark.args[0].sample ~ ')' if mark.kind == 'int'}
{%- endif %}
{%- endmacro %}
{% macro value_type(mark) %}${bytes if mark.needs_pointer else 'i32'}{% endmacro %}
{## An annotation in this test has no values, which only the skeleton is known to accept. ##}
{% set functions = (on_functions if is_skeleton else on_functions | rejectattr('kind', 'eq', 'annotation') | list)[:limit] %}
{## One kind of position is enough, so the others are used only if no function has a mark. ##}
{% set globals = [] if functions else on_globals[:1] %}
{% set parameters = [] if functions or globals else on_parameters[:1] %}
{% set instructions = [] if functions or globals or parameters else on_instructions[:1] %}
{% set annotated = (functions + globals + parameters + instructions) | selectattr('kind', 'eq', 'annotation') | list %}
{% if stage == 'machine' %}
; RUN: llc %s -stop-before=${title} -o %t.mir
; RUN: llc %t.mir -run-pass=${title} -pass-remarks=${title} -o - 2>%t.err | FileCheck %s --check-prefix=OUT
{% else %}
; RUN: opt %s -passes=${title} -pass-remarks=${title} -S 2>%t.err | FileCheck %s --check-prefix=OUT
{% endif %}
{% if is_skeleton and (functions or globals or parameters or instructions) %}
; RUN: FileCheck %s --input-file=%t.err --implicit-check-not=" plain has "
{% endif %}
{% for mark in annotated %}
  {% if loop.first %}

  {% endif %}
@${mark.name}.name = private constant [${mark.ir_name | length + 1} x i8] c"${mark.ir_name}\00"
{% endfor %}
{% if annotated and (functions or globals) %}
@llvm.global.annotations = appending global [${annotated | length} x { ${bytes}, ${bytes} }] [
  {% for mark in functions + globals %}
    {% if mark.kind == 'annotation' %}
  { ${bytes}, ${bytes} } { ${pointer('i32' if globals else 'void ()', '@marked' ~ loop.index)}, ${annotation(mark)} }${',' if mark.name != annotated[-1].name}
    {% endif %}
  {% endfor %}
], section "llvm.metadata"
{% endif %}
{% if (functions + globals + parameters + instructions) | map(attribute='args') | flatten | selectattr('type', 'eq', 'function') | list %}

declare void @sample_function()
{% endif %}
{% for mark in globals %}

  {% if is_skeleton %}
; CHECK: remark: {{.*}} marked${loop.index} has ${mark.title}
  {% endif %}
@marked${loop.index} = global i32 0${',' if mark.kind == 'metadata'}${' ' ~ written(mark) if mark.kind != 'annotation'}
{% endfor %}
{% for mark in functions %}

  {% if is_skeleton %}
; CHECK: remark: {{.*}} marked${loop.index} has ${mark.title}
  {% endif %}
  {% if mark.is_return_attribute %}
define ${written(mark)} ${value_type(mark)} @marked${loop.index}(${value_type(mark)} %value) {
  ret ${value_type(mark)} %value
  {% else %}
define void @marked${loop.index}() ${written(mark) ~ ' ' if mark.kind != 'annotation'}{
  ret void
  {% endif %}
}
{% endfor %}
{% for mark in parameters + instructions %}
  {% set is_on_argument = parameters and mark.kind not in ['metadata', 'annotation'] %}
  {% set is_on_slot = not is_on_argument and (parameters or mark.marks_locals) %}

  {% if is_skeleton %}
; CHECK: remark: {{.*}} marked${loop.index} ${'has' if parameters else 'holds'} ${mark.title}
  {% endif %}
define void @marked${loop.index}(${value_type(mark) if is_on_argument else 'i8'}${' ' ~ written(mark) if is_on_argument} %value) {
  {% if is_on_slot or mark.marks_fields and instructions %}
  %slot = alloca i8${', ' ~ metadata(mark) if mark.kind != 'annotation'}
  store volatile i8 %value, ${bytes} %slot
    {% if mark.kind == 'annotation' and is_on_slot %}
  call void @llvm.var.annotation(${bytes} %slot, ${annotation(mark)}, ${bytes} null, i32 0)
    {% elif mark.kind == 'annotation' %}
  %field = call ${bytes} @llvm.ptr.annotation.p0i8(${bytes} %slot, ${annotation(mark)}, ${bytes} null, i32 0)
  store volatile i8 0, ${bytes} %field
    {% endif %}
  ret void
}
    {% if mark.kind == 'annotation' %}

declare ${'void @llvm.var.annotation' if is_on_slot else bytes ~ ' @llvm.ptr.annotation.p0i8'}(${bytes}, ${bytes}, ${bytes}, i32)
    {% endif %}
  {% elif mark.marks_loops and instructions %}
  br label %loop
loop:
  call void @plain()
  br label %loop, !llvm.loop !0
}

!0 = distinct !{!0, !{!"${mark.ir_name}"${', ' ~ operands(mark) if operands(mark)}}}
  {% else %}
    {% if instructions %}
  call void @plain() ${written(mark)}
    {% endif %}
  ret void
}
  {% endif %}
{% endfor %}

; OUT: @plain()
define void @plain() {
  ret void
}
