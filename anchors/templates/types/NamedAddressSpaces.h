{% from "pass/banner.h" import banner %}
${banner('NamedAddressSpaces.h', 'Lists the address spaces that have a name.')}

#ifndef LLVM_CLANG_BASIC_NAMEDADDRESSSPACES_H
#define LLVM_CLANG_BASIC_NAMEDADDRESSSPACES_H

#include "clang/Basic/AddressSpaces.h"

namespace clang {

/// A name for the qualifier `address_space(Number)`.
struct NamedAddressSpace {
  /// The record in Attr.td.
  const char *Name;
  unsigned Number;
  const char *Spelling;
  /// The qualifier as a printed type shows it.
  const char *Syntax;
  bool ConvertsToDefault;
  /// The section of its globals. Both are null if there is none.
  const char *Section;
  const char *MachOSection;
};

/// Returns null if AS has no name.
inline const NamedAddressSpace *findNamedAddressSpace(LangAS AS) {
  // clang-format off
  static const NamedAddressSpace Spaces[] = {
  };
  // clang-format on
  for (const NamedAddressSpace &Space : Spaces)
    if (getLangASFromTargetAS(Space.Number) == AS)
      return &Space;
  return nullptr;
}

} // namespace clang

#endif
