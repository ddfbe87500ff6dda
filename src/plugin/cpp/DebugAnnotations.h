// Clang turns `btf_decl_tag` into an annotation in the debug info. A marked
// declaration gets such a tag, whose node is then given the mark's name.

#pragma once

#include "Reader.h"
#include "llvm/IR/DebugInfo.h"

namespace llvm_attr {

class DebugAnnotations {
  llvm::SetVector<StringRef> Tags;

  /// Nodes are unique, so this returns the one that Clang has created.
  static llvm::MDNode *createNode(llvm::LLVMContext &Ctx, StringRef Tag) {
    return llvm::MDNode::get(Ctx, {llvm::MDString::get(Ctx, "btf_decl_tag"),
                                   llvm::MDString::get(Ctx, Tag)});
  }

public:
  /// Remembers the tags of D, which may come from a precompiled header.
  void collect(const Decl *D) {
    for (const auto *Tag : D->specific_attrs<BTFDeclTagAttr>())
      if (Tag->getBTFDeclTag().starts_with(Prefix))
        Tags.insert(Tag->getBTFDeclTag());
  }

  /// Anew each time, because a declaration also inherits tags.
  void add(Decl *D, const Uses &All) {
    if (D->hasAttrs())
      llvm::erase_if(D->getAttrs(), [](const Attr *A) {
        const auto *Tag = dyn_cast<BTFDeclTagAttr>(A);
        return Tag && Tag->getBTFDeclTag().starts_with(Prefix);
      });
    for (const Use &One : All) {
      if (!One.Of->HasDebugInfo)
        continue;
      std::vector<std::string> Parts;
      for (const Value &V : One.Values)
        Parts.push_back(V.Function ? V.Function->getNameAsString() : V.str());
      std::string Tag =
          (Prefix + One.Of->Title + "=" + llvm::join(Parts, ",")).str();
      D->addAttr(BTFDeclTagAttr::CreateImplicit(D->getASTContext(), Tag));
    }
    collect(D);
  }

  /// Clang annotates a parameter by itself, but no other local.
  static void annotateLocal(const VarDecl *V, llvm::Instruction *Slot) {
    llvm::LLVMContext &Ctx = Slot->getContext();
    SmallVector<llvm::Metadata *> Nodes;
    for (const auto *Tag : V->specific_attrs<BTFDeclTagAttr>())
      Nodes.push_back(createNode(Ctx, Tag->getBTFDeclTag()));
    if (Nodes.empty() || isa<ParmVarDecl>(V))
      return;
#if CLANG_VERSION_MAJOR >= 19
    auto Declarations = llvm::findDVRDeclares(Slot);
#else
    auto Declarations = llvm::findDbgDeclares(Slot);
#endif
    const unsigned AnnotationsOperand = 4;
    for (auto *Each : Declarations)
      Each->getVariable()->replaceOperandWith(AnnotationsOperand,
                                              llvm::MDNode::get(Ctx, Nodes));
  }

  void rename(llvm::LLVMContext &Ctx) const {
    for (StringRef Tag : Tags) {
      auto [Name, Values] = Tag.drop_front(Prefix.size()).split('=');
      llvm::MDNode *Node = createNode(Ctx, Tag);
      Node->replaceOperandWith(0, llvm::MDString::get(Ctx, Name));
      Node->replaceOperandWith(1, llvm::MDString::get(Ctx, Values));
    }
  }
};

} // namespace llvm_attr
