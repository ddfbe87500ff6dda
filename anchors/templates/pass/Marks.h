{% from "pass/banner.h" import banner %}
${banner('Marks.h', 'Has what all passes for marks share. MarkAccessors.h builds on this.')}

#ifndef LLVM_TRANSFORMS_UTILS_MARKS_H
#define LLVM_TRANSFORMS_UTILS_MARKS_H

#include "llvm/IR/Constants.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"
#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

namespace llvm {

struct Mark;

/// How the IR holds a mark.
struct MarkForm {
  struct Argument {
    /// Type is the spec's word. Key is that of the value in a string attribute.
    StringRef Name, Type, Key;
    bool IsList;
    /// Those of an enum.
    std::vector<StringRef> Words;
  };

  StringRef Spelling, Name;
  Attribute::AttrKind Enumerator = Attribute::None;
  bool IsOnResult = false, IsOnCalls = false, IsRepeatable = false;
  std::vector<Argument> Arguments;
  /// Each looks for one IR form of the mark.
  std::vector<void (*)(Mark &)> Readers;
};

/// What one place has of one mark.
struct Mark {
  /// One value of an argument. Its text belongs to the IR.
  struct Item {
    const MarkForm::Argument *Of;
    StringRef Text;
    int64_t Number;
    Function *Callee;

    StringRef as(StringRef *) const { return Text; }
    Function *as(Function **) const { return Callee; }
    template <typename T> T as(T *) const { return static_cast<T>(Number); }

    std::string str() const {
      if (Of->Type == "bool")
        return Number ? "true" : "false";
      if (Of->Type == "string")
        return '"' + Text.str() + '"';
      return Text.empty() ? std::to_string(Number) : Text.str();
    }
  };

  const MarkForm *Form;
  /// A function, a global, an argument or an instruction. Null for a Loop.
  const Value *Place = nullptr;
  const MDNode *LoopID = nullptr;
  std::vector<std::vector<Item>> Uses;

  Mark(const MarkForm &Form, const Value &V) : Form(&Form), Place(&V) {
    if (const auto *I = dyn_cast<Instruction>(Place))
      LoopID = I->getMetadata(LLVMContext::MD_loop);
    read();
  }

  template <typename LoopT, typename = decltype(&LoopT::getLoopID)>
  Mark(const MarkForm &Form, const LoopT &L) : Form(&Form) {
    LoopID = L.getLoopID();
    read();
  }

  explicit operator bool() const { return !Uses.empty(); }

  /// The spelling and the arguments, as in `obfuscate(split, 2)`.
  std::string str() const {
    std::string Text;
    for (const std::vector<Item> &Use : Uses) {
      Text += (Text.empty() ? "" : " ") + Form->Spelling.str();
      for (const Item &One : Use)
        Text += (&One == &Use.front() ? "(" : ", ") + One.str();
      Text += Use.empty() ? "" : ")";
    }
    return Text;
  }

protected:
  void read() {
    for (auto Reader : Form->Readers)
      if (Uses.empty())
        Reader(*this);
  }

  /// Those of one argument, from all uses of a repeatable mark.
  template <typename T> std::vector<T> values(StringRef Name) const {
    std::vector<T> All;
    for (const std::vector<Item> &Use : Uses)
      for (const Item &One : Use)
        if (One.Of->Name == Name)
          All.push_back(One.as(static_cast<T *>(nullptr)));
    return All;
  }

  template <typename T> T value(StringRef Name) const {
    std::vector<T> All = values<T>(Name);
    return All.empty() ? T() : T(All.front());
  }
};

template <typename PlaceT>
void emitMarkRemark(const char *Pass, const PlaceT &Place, const Twine &Text) {
  OptimizationRemark Remark(Pass, "Mark", &Place);
  Remark << Text.str();
  Place.getContext().diagnose(Remark);
}

inline void emitMarkRemark(const char *Pass, const Argument &A,
                           const Twine &Text) {
  emitMarkRemark(Pass, *A.getParent(), Text);
}

inline void emitMarkRemark(const char *Pass, const GlobalVariable &GV,
                           const Twine &Text) {
  // A remark needs a function, and Clang finds the line by its name.
  auto *Ty = FunctionType::get(Type::getVoidTy(GV.getContext()), false);
  std::unique_ptr<Function> StandIn(
      Function::Create(Ty, GlobalValue::ExternalLinkage, GV.getName()));
  emitMarkRemark(Pass, *StandIn, Text);
}

/// Stops the compiler if M is invalid, with an error that names the pass.
inline void verifyAfterPass(const Module &M, StringRef PassName) {
  std::string Errors;
  raw_string_ostream Stream(Errors);
  if (!verifyModule(M, &Stream))
    return;
  errs() << "error: the pass " << PassName << " produced invalid IR:\n"
         << Stream.str();
  // After report_fatal_error, Clang would ask for a bug report against LLVM.
  sys::RunInterruptHandlers();
  std::_Exit(1);
}

/// Verifies the IR after PassT has changed it.
template <typename PassT> struct VerifiedPass : PassT {
  template <typename ModuleT>
  PreservedAnalyses run(ModuleT &M, ModuleAnalysisManager &AM) {
    unsigned InstructionCount = M.getInstructionCount();
    PreservedAnalyses Preserved = PassT::run(M, AM);
    if (!Preserved.areAllPreserved() ||
        M.getInstructionCount() != InstructionCount)
      verifyAfterPass(M, PassT::name());
    return Preserved;
  }
};

/// A callback for a PassBuilder, which reaches some places twice for fat LTO.
template <typename PassT> class AddOnce {
  bool IsAdded = false;

public:
  template <typename ManagerT, typename... RestT>
  void operator()(ManagerT &Manager, RestT...) {
    if (!IsAdded)
      Manager.addPass(VerifiedPass<PassT>());
    IsAdded = true;
  }
};

} // namespace llvm

#endif
