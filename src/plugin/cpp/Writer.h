// Turns the uses of a mark into attributes and metadata.

#pragma once

#include "Abi.h"
#include "Origins.h"
#include "Reader.h"

namespace llvm_attr {

class Writer {
protected:
  using Attribute = llvm::Attribute;
  using AttributeList = llvm::AttributeList;

  CompilerInstance &CI;
  llvm::Module &M;
  llvm::LLVMContext &Ctx;
  Origins From;
  /// What the optimizer must keep as it is.
  llvm::SetVector<llvm::GlobalValue *> Used;
  std::optional<Abi> LazyAbi;

  Writer(CompilerInstance &CI, llvm::Module &M, const Tags &Functions)
      : CI(CI), M(M), Ctx(M.getContext()), From(M, Functions) {}

  Abi &abi() { return LazyAbi ? *LazyAbi : LazyAbi.emplace(CI, Ctx); }

  llvm::GlobalValue *use(const FunctionDecl *Named) {
    llvm::Function *Model = abi().declare(Named->getMostRecentDecl());
    From.untag(*Model);
    llvm::GlobalValue *GV = M.getNamedValue(Model->getName());
    if (!GV) {
      auto *F = llvm::Function::Create(
          Model->getFunctionType(), Model->getLinkage(), Model->getName(), M);
      F->copyAttributesFrom(Model);
      GV = F;
    }
    Used.insert(GV);
    return GV;
  }

  llvm::MDNode *node(const Use &One, StringRef Head = "") {
    SmallVector<llvm::Metadata *> Operands;
    if (!Head.empty())
      Operands.push_back(llvm::MDString::get(Ctx, Head));
    for (const Value &V : One.Values) {
      auto *Bits =
          llvm::IntegerType::get(Ctx, V.type() == ArgumentType::Bool ? 1 : 32);
      if (V.isText())
        Operands.push_back(llvm::MDString::get(Ctx, V.Text));
      else
        Operands.push_back(llvm::ValueAsMetadata::get(
            V.Function ? cast<llvm::Constant>(use(V.Function))
                       : llvm::ConstantInt::get(Bits, V.Number, V.Number < 0)));
    }
    return llvm::MDNode::get(Ctx, Operands);
  }

  llvm::MDNode *metadata(const Uses &Mark) {
    if (!Mark[0].Of->IsRepeatable)
      return node(Mark[0]);
    SmallVector<llvm::Metadata *> All;
    for (const Use &One : Mark)
      All.push_back(node(One));
    return llvm::MDNode::get(Ctx, All);
  }

  llvm::AttrBuilder attributes(const Uses &Mark) {
    Spec Of = Mark[0].Of;
    llvm::AttrBuilder B(Ctx);
    if (Of->Kind == IRKind::Existing)
      B.addAttribute(Attribute::getAttrKindFromName(Of->IRName));
    else if (Of->Arguments.size() != 1)
      B.addAttribute(Of->IRName);
    for (const ArgumentSpec &Arg : Of->Arguments) {
      std::vector<std::string> Parts;
      for (const Use &One : Mark)
        for (const Value &V : One.Values)
          if (V.Argument == &Arg)
            Parts.push_back(V.Function ? use(V.Function)->getName().str()
                                       : V.str());
      B.addAttribute(Arg.StringKey, llvm::join(Parts, ","));
    }
    return B;
  }

  template <typename FunctionOrCallT>
  void add(FunctionOrCallT &To, unsigned Index, const Uses &Mark) {
    AttributeList List = To.getAttributes();
    for (StringRef Other : Mark[0].Of->Displaced)
      if (Attribute::AttrKind Kind = Attribute::getAttrKindFromName(Other))
        List = List.removeAttributeAtIndex(Ctx, Index, Kind);
    To.setAttributes(List.addAttributesAtIndex(Ctx, Index, attributes(Mark)));
  }
};

} // namespace llvm_attr
