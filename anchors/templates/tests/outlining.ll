{% from "tests/marks.ll" import expect, mark %}
{% if tree.kind_properties and 'extract-blocks' in tree.pass_names and 'loop-extract' not in tree.pass_names %}
; RUN: echo 'function loop' > %t
; RUN: opt -S -passes=extract-blocks -extract-blocks-file=%t < %s | FileCheck %s
{% else %}
; RUN: opt -S ${'-passes=loop-extract' if tree.kind_properties else '-loop-extract'} < %s | FileCheck %s
{% endif %}

declare i1 @again()

define void @function(i1 %enter) ${mark} {
entry:
  br i1 %enter, label %before, label %exit

before:
  br label %loop

loop:
  %more = call i1 @again()
  br i1 %more, label %loop, label %after

after:
  br label %exit

exit:
  ret void
}

${expect('function{{[._]}}loop', present=ir.outlining == 'inherit')}
