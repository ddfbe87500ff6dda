// Puts the marks of each numbered loop in the place of its number.

#pragma once

#include "Loops.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instruction.h"

namespace llvm_attr {

class LoopNodes {
  llvm::LLVMContext &Ctx;
  const Loops &Marked;
  std::function<llvm::MDNode *(const Use &)> Write;
  /// Several branches may share a node.
  llvm::DenseMap<llvm::Metadata *, llvm::Metadata *> Done;

  llvm::Metadata *rewritten(llvm::Metadata *Old) {
    auto *Tuple = dyn_cast_or_null<llvm::MDTuple>(Old);
    if (!Tuple || Done.count(Old))
      return Tuple ? Done[Old] : Old;
    Done[Old] = Old;
    SmallVector<llvm::Metadata *> Operands;
    for (const llvm::MDOperand &Operand : Tuple->operands()) {
      auto *Entry = dyn_cast_or_null<llvm::MDTuple>(Operand);
      bool IsAlign = Entry && Entry->getNumOperands() == 2 &&
                     Entry->getOperand(0).equalsStr("llvm.loop.align");
      auto *Number =
          IsAlign
              ? llvm::mdconst::extract<llvm::ConstantInt>(Entry->getOperand(1))
              : nullptr;
      if (!Number || Number->getZExtValue() < Loops::FirstNumber) {
        Operands.push_back(rewritten(Operand));
        continue;
      }
      const Loops::Entry &Loop = Marked.ByNumber.at(Number->getZExtValue());
      if (Loop.Alignment)
        Operands.push_back(llvm::MDNode::get(
            Ctx, {Entry->getOperand(0),
                  llvm::ValueAsMetadata::get(llvm::ConstantInt::get(
                      Number->getType(), Loop.Alignment))}));
      for (Spec Of : specs())
        for (const Use &One : only(Of, Loop.Marks))
          Operands.push_back(Write(One));
    }
    if (llvm::equal(Operands, Tuple->operands()))
      return Old;
    if (!Tuple->isDistinct())
      return Done[Old] = llvm::MDNode::get(Ctx, Operands);
    // A loop's node starts with itself.
    llvm::MDNode *New = llvm::MDNode::getDistinct(Ctx, Operands);
    New->replaceOperandWith(0, New);
    return Done[Old] = New;
  }

public:
  LoopNodes(llvm::LLVMContext &Ctx, const Loops &Marked, decltype(Write) Write)
      : Ctx(Ctx), Marked(Marked), Write(Write) {}

  void rewrite(llvm::Instruction &Latch) {
    unsigned Kind = llvm::LLVMContext::MD_loop;
    if (!Marked.ByNumber.empty())
      Latch.setMetadata(Kind,
                        cast<llvm::MDNode>(rewritten(Latch.getMetadata(Kind))));
  }
};

} // namespace llvm_attr
