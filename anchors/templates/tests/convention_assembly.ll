{## `load` is the pattern of the instruction that sets REGISTER to VALUE. `push` is that of saving it. ##}
{% macro check_convention(arguments, result, back_end, saved, load, push, tail_call) %}
{% set parameters %}{% for register in arguments %}i64 -${loop.index}${', ' if not loop.last}{% endfor %}{% endset %}
{% set types = parameters | sub(' -\\d+', '') %}
declare ${ir_keyword} void @callee(${types})

; CHECK-LABEL: pass_arguments:
{% for register in arguments %}
; CHECK-DAG: ${load | replace('VALUE', '-' ~ loop.index) | replace('REGISTER', register | lower)}
{% endfor %}
; CHECK: callee
define void @pass_arguments() {
  call ${ir_keyword} void @callee(${parameters})
  ret void
}

; CHECK-LABEL: return_result:
; CHECK: ${load | replace('VALUE', '-1') | replace('REGISTER', result | lower)}
define ${ir_keyword} i64 @return_result() {
  ret i64 -1
}
{% for register in back_end.integers if register in saved or register in back_end.saved %}

; CHECK-LABEL: overwrite_${register}:
; CHECK${'' if register in saved else '-NOT'}: ${push | replace('REGISTER', register | lower)}
; CHECK: ret
define ${ir_keyword} void @overwrite_${register}() nounwind {
  call void asm sideeffect "", "~{${register | lower}}"()
  ret void
}
{% endfor %}
{% if tail_call %}

; CHECK-LABEL: tail_call:
; CHECK: ${tail_call} return_result
define ${ir_keyword} i64 @tail_call() {
  %result = musttail call ${ir_keyword} i64 @return_result()
  ret i64 %result
}
{% endif %}
{% endmacro %}
