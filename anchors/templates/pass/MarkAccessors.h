{% from "pass/banner.h" import banner %}
${banner('MarkAccessors.h', 'Has an accessor for each mark that a pass reads.')}

#ifndef LLVM_TRANSFORMS_UTILS_MARKACCESSORS_H
#define LLVM_TRANSFORMS_UTILS_MARKACCESSORS_H

#include "llvm/Transforms/Utils/Marks.h"

namespace llvm {
namespace mark_readers {

} // namespace mark_readers

namespace marks {

} // namespace marks
} // namespace llvm

#endif
