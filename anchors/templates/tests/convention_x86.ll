{% from "tests/convention_assembly.ll" import check_convention %}
{% for flags in ['-O2', '-O0'] %}
; RUN: llc -mtriple=x86_64-unknown-linux-gnu ${flags} -verify-machineinstrs < %s | FileCheck %s
{% endfor %}
{% if 'x86' not in arches %}
; RUN: not llc -mtriple=i386-unknown-linux-gnu < %s 2>&1 | FileCheck --check-prefix=OTHER %s
; OTHER: ${ir_keyword} is not implemented for i386
{% endif %}

${check_convention(['RDI', 'RSI'] if x86.arguments is none else x86.arguments, (x86_results or ['RAX'])[0], back_ends.x86_64,
                   x86.saved or back_ends.x86_64.saved, 'movq $VALUE, %REGISTER', 'pushq %REGISTER', '' if x86_saves_volatile else 'jmp')}
