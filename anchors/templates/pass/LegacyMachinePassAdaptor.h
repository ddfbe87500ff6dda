{% from "pass/banner.h" import banner %}
${banner('LegacyMachinePassAdaptor.h', 'Runs a MachineFunctionPass in the back end of the new pass manager.')}

#ifndef LLVM_CODEGEN_LEGACYMACHINEPASSADAPTOR_H
#define LLVM_CODEGEN_LEGACYMACHINEPASSADAPTOR_H

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/MachinePassManager.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/InitializePasses.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/TargetMachine.h"

namespace llvm {

/// Tests of the targets pin their pipelines, so added passes stay off the list.
inline bool isPrintingPipeline() {
  auto *Print = cl::getRegisteredOptions().lookup("print-pipeline-passes");
  return Print && Print->getNumOccurrences();
}

/// A legacy pass manager, which computes the analyses that its pass requires.
class LegacyMachinePassRunner {
  legacy::FunctionPassManager Manager;
  MachineModuleInfoWrapperPass *Functions;

public:
  LegacyMachinePassRunner(MachineFunction &MF, Pass *P)
      : Manager(MF.getFunction().getParent()) {
    const TargetMachine &TM = MF.getTarget();
    initializeCodeGen(*PassRegistry::getPassRegistry());
    Functions = new MachineModuleInfoWrapperPass(&TM, &MF.getContext());
    Manager.add(new TargetLibraryInfoWrapperPass(TM.getTargetTriple()));
    Manager.add(createTargetTransformInfoWrapperPass(TM.getTargetIRAnalysis()));
    Manager.add(Functions);
    Manager.add(P);
    Manager.doInitialization();
  }

  /// The new pass manager owns the functions, and MachineModuleInfo has no way
  /// to release one.
  ~LegacyMachinePassRunner() {
    BuryPointer(new MachineModuleInfo(std::move(Functions->getMMI())));
  }

  bool run(MachineFunction &MF) {
    MachineModuleInfo &MMI = Functions->getMMI();
    Function &F = MF.getFunction();
    if (!MMI.getMachineFunction(F))
      MMI.insertFunction(F, std::unique_ptr<MachineFunction>(&MF));
    return Manager.run(F);
  }
};

template <typename PassT>
class LegacyMachinePassAdaptor
    : public ${'Required' if tree.required_pass_mixin}PassInfoMixin<LegacyMachinePassAdaptor<PassT>> {
  std::unique_ptr<LegacyMachinePassRunner> Runner;

public:
  PreservedAnalyses run(MachineFunction &MF, MachineFunctionAnalysisManager &) {
    if (!Runner)
      Runner = std::make_unique<LegacyMachinePassRunner>(MF, new PassT());
    return Runner->run(MF) ? getMachineFunctionPassPreservedAnalyses()
                           : PreservedAnalyses::all();
  }
{% if not tree.required_pass_mixin %}

  static bool isRequired() { return true; }
{% endif %}
};

} // namespace llvm

#endif
