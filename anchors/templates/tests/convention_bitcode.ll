; RUN: llvm-as < %s | llvm-dis | llvm-as | llvm-dis | FileCheck %s

; CHECK: declare ${ir_keyword} void @callee()
declare cc ${number} void @callee()

; CHECK: define ${ir_keyword} void @caller()
define ${ir_keyword} void @caller() {
; CHECK: call ${ir_keyword} void @callee()
  call ${ir_keyword} void @callee()
  ret void
}
