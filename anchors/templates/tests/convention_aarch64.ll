{% from "tests/convention_assembly.ll" import check_convention %}
{% for flags in ['-O2', '-O0 -global-isel', '-O0 -global-isel=false -fast-isel'] %}
; RUN: llc -mtriple=aarch64-unknown-linux-gnu ${flags} -verify-machineinstrs < %s | FileCheck %s
{% endfor %}

${check_convention(['X0', 'X1'] if aarch64.arguments is none else aarch64.arguments, (aarch64_results or ['X0'])[0], back_ends.aarch64,
                   aarch64.saved or back_ends.aarch64.saved, 'mov REGISTER, #VALUE', '{{st[rp].* REGISTER,}}', '' if aarch64_saves_volatile else 'b')}
