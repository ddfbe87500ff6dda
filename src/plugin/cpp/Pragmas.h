// Connects the shared code for pragmas to the plugin's attributes.

#pragma once

#include "Lists.h"

namespace clang::attribute_pragmas {

inline void addParsedAttr(ParsedAttributes &Attrs, IdentifierInfo *Name,
                          SourceLocation Loc, MutableArrayRef<ArgsUnion> Args) {
  attribute_lists::addParsedAttr(Attrs, nullptr, Name, Loc, Args);
}

inline Stmt *addStmtAttrs(Sema &S, Stmt *Loop, ArrayRef<const Attr *> Existing,
                          ParsedAttributes &New, SourceLocation Loc) {
  SmallVector<const Attr *> Attrs(Existing);
  S.ProcessStmtAttributes(Loop, New, Attrs);
  return Attrs.empty() ? Loop : S.BuildAttributedStmt(Loc, Attrs, Loop).get();
}

} // namespace clang::attribute_pragmas

namespace llvm_attr {

inline ArrayRef<attribute_pragmas::PragmaSyntax> getPragmaSyntaxes() {
  static const auto Syntaxes = [] {
    std::vector<attribute_pragmas::PragmaSyntax> All;
    for (Spec Attribute : specs()) {
      if (Attribute->PragmaNamespace.empty())
        continue;
      All.push_back({Attribute->Name,
                     Attribute->Title,
                     Attribute->PragmaNamespace,
                     Attribute->PragmaWord,
                     Attribute->IsPragmaEnclosing,
                     Attribute->PragmaSubjects,
                     {}});
      for (const ArgumentSpec &Arg : Attribute->Arguments)
        All.back().Arguments.push_back({Arg.Name, Arg.DefaultSource, Arg.IsList,
                                        Arg.Type == ArgumentType::Expr});
    }
    return All;
  }();
  return Syntaxes;
}

/// The state of the pragmas in the file that is being parsed.
struct FilePragmas : attribute_pragmas::PragmaState,
                     attribute_pragmas::DeferredAttrs {
  /// Null if the file is only preprocessed.
  static inline FilePragmas *Active = nullptr;

  FilePragmas() { Active = this; }
  ~FilePragmas() { Active = nullptr; }

  /// A plugin is not told when a body ends, so this runs before each use of
  /// one.
  void applyToCompleteBodies(Sema &S) {
    while (true) {
      auto Complete = llvm::find_if(
          ByFunction, [](auto &Entry) { return Entry.first->getBody(); });
      if (Complete == ByFunction.end())
        return;
      Decl *Function = Complete->first;
      Sema::ContextRAII Context(S, cast<DeclContext>(Function));
      applyAttrs(S, Function, Function->getBody());
    }
  }
};

/// The registry constructs handlers without arguments, all in a row, so each
/// takes the next name.
struct RegisteredHandler : attribute_pragmas::NamespaceHandler {
  static const llvm::StringSet<> &getNames() {
    static const llvm::StringSet<> Names = listNames(getPragmaSyntaxes());
    return Names;
  }

  static StringRef takeName() {
    thread_local unsigned Count = 0;
    return std::next(getNames().begin(), Count++ % getNames().size())->getKey();
  }

  RegisteredHandler()
      : NamespaceHandler(
            takeName(), getPragmaSyntaxes(),
            [](Preprocessor &) -> attribute_pragmas::PragmaState * {
              return FilePragmas::Active;
            }) {}

  static bool registerAll() {
    for (size_t I = 0; I != getNames().size(); ++I)
      new PragmaHandlerRegistry::Add<RegisteredHandler>("llvm-attr", "");
    return true;
  }
};

} // namespace llvm_attr
