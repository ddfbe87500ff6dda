// The base of a pass that also runs at -O0, for releases that lack it.

#pragma once

#include "llvm/Config/llvm-config.h"
#include "llvm/IR/PassManager.h"

#if LLVM_VERSION_MAJOR < 23
namespace llvm {
template <typename DerivedT>
struct RequiredPassInfoMixin : PassInfoMixin<DerivedT> {
  static bool isRequired() { return true; }
};
} // namespace llvm
#endif
