// Implements each named address space with Clang's `address_space(N)`.

#pragma once

#include "Attribute.h"

namespace llvm_attr {

/// Returns the address space with this spelling, or null if Target has none.
inline const AddressSpaceSpec *findAddressSpace(StringRef Spelling,
                                                const TargetInfo &Target) {
  for (const AddressSpaceSpec &Space : getModel().AddressSpaces)
    if (Space.Spelling == Spelling && isForTarget(Space.Targets, Target))
      return &Space;
  return nullptr;
}

inline void setDefaultSections(llvm::Module &M) {
  for (const AddressSpaceSpec &Space : getModel().AddressSpaces)
    for (llvm::GlobalVariable &Global : M.globals())
      if (!Space.Section.empty() && Global.getAddressSpace() == Space.Number)
        setDefaultSection(Global, Space.Section, Space.MachOSection);
}

} // namespace llvm_attr
