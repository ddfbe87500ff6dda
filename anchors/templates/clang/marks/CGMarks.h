{% from "pass/banner.h" import banner %}
${banner('CGMarks.h', 'Completes the IR form of attributes, and protects it from the optimizer.')}

#ifndef LLVM_CLANG_LIB_CODEGEN_CGMARKS_H
#define LLVM_CLANG_LIB_CODEGEN_CGMARKS_H

#include "CodeGenFunction.h"
#include "CodeGenModule.h"
#include "clang/AST/Attr.h"
{% if tree.call_sites %}
#include "llvm/IR/CallSite.h"
{% endif %}

namespace clang {
namespace CodeGen {
namespace marks {

inline namespace steps {

} // namespace steps

inline std::vector<Mark> listMarks() {
  std::vector<Mark> Marks;
  return Marks;
}

inline void lowerArguments(CodeGenModule &CGM, const Decl *D,
                           const Attr *Source, IRForm &Form) {
  assert(Source && "D does not have the attribute");
}

} // namespace marks
} // namespace CodeGen
} // namespace clang

#endif
