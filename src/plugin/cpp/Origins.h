// The declaration that each part of a module comes from. Reading it also
// takes out all that told it.

#pragma once

#include "Carrier.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace llvm_attr {

class Origins {
  const Tags &Functions;

  static Decl *declAt(const llvm::MDOperand &Address) {
    return reinterpret_cast<Decl *>(
        llvm::mdconst::extract<llvm::ConstantInt>(Address)->getZExtValue());
  }

  void readBody(llvm::Function &F, unsigned DeclKind) {
    for (llvm::BasicBlock &Block : F) {
      if (Block.getTerminator() &&
          Block.getTerminator()->hasMetadata(llvm::LLVMContext::MD_loop))
        Latches.push_back(Block.getTerminator());
      for (llvm::Instruction &I : Block) {
        unsigned Opcode = I.getOpcode();
        if (Opcode == llvm::Instruction::Call ||
            Opcode == llvm::Instruction::Invoke) {
          auto &Call = static_cast<llvm::CallBase &>(I);
          if (const Decl *D = untag(Call))
            Calls[&Call] = D;
          if (Call.getAttributes().hasFnAttr(llvm::Attribute::AlwaysInline))
            ForcedCalls.push_back(&Call);
        } else if (Opcode == llvm::Instruction::Alloca) {
          if (llvm::MDNode *Node = I.getMetadata(DeclKind))
            Slots.emplace_back(declAt(Node->getOperand(0)), &I);
          I.setMetadata(DeclKind, nullptr);
        }
      }
    }
  }

public:
  llvm::DenseMap<const llvm::GlobalValue *, Decl *> Symbols;
  /// Only of what has marks.
  llvm::MapVector<llvm::CallBase *, const Decl *> Calls;
  /// Some of these declarations were temporaries, and are gone.
  std::vector<std::pair<const Decl *, llvm::Instruction *>> Slots;
  std::vector<llvm::CallBase *> ForcedCalls;
  std::vector<llvm::Instruction *> Latches;

  template <typename FunctionOrCallT>
  const Decl *untag(FunctionOrCallT &Tagged) {
    llvm::AttributeList List = Tagged.getAttributes();
    if (!List.hasFnAttr(Tags::Key))
      return nullptr;
    std::string Value = List.getFnAttr(Tags::Key).getValueAsString().str();
    const Decl *D = Functions.take(Value);
    llvm::LLVMContext &Ctx = Tagged.getContext();
    Tagged.setAttributes(Value.empty()
                             ? List.removeFnAttribute(Ctx, Tags::Key)
                             : List.addFnAttribute(Ctx, Tags::Key, Value));
    return D;
  }

  Origins(llvm::Module &M, const Tags &Functions) : Functions(Functions) {
    if (llvm::NamedMDNode *All = M.getNamedMetadata("clang.global.decl.ptrs")) {
      for (llvm::MDNode *Pair : All->operands())
        if (auto *GV = llvm::mdconst::dyn_extract_or_null<llvm::GlobalValue>(
                Pair->getOperand(0)))
          Symbols[GV] = declAt(Pair->getOperand(1));
      All->eraseFromParent();
    }
    unsigned DeclKind = M.getMDKindID("clang.decl.ptr");
    for (llvm::Function &F : M) {
      // Only the tag tells of a thunk, a method or a block.
      if (const Decl *D = untag(F))
        Symbols.try_emplace(&F, const_cast<Decl *>(D));
      readBody(F, DeclKind);
    }
  }
};

} // namespace llvm_attr
