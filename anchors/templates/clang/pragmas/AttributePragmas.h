{% from "pass/banner.h" import banner %}
${banner('AttributePragmas.h', 'Handles the pragmas that stand for attributes.')}

#ifndef LLVM_CLANG_LEX_ATTRIBUTEPRAGMAS_H
#define LLVM_CLANG_LEX_ATTRIBUTEPRAGMAS_H

{% include "shared/AttributePragmas.includes.h" %}


namespace clang {

inline std::vector<attribute_pragmas::PragmaSyntax> createPragmaSyntaxes() {
  std::vector<attribute_pragmas::PragmaSyntax> Syntaxes;
  return Syntaxes;
}

inline ArrayRef<attribute_pragmas::PragmaSyntax> getPragmaSyntaxes() {
  static const auto Syntaxes = createPragmaSyntaxes();
  return Syntaxes;
}

/// Preprocessor.h declares this type.
struct AttributePragmaState : attribute_pragmas::PragmaState {};

} // namespace clang

#endif
