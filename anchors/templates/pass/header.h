{% from "pass/banner.h" import banner %}
{% set is_machine = stage == 'machine' %}
{% set guard = ['llvm', folder | replace('/', '_'), name, 'h'] | join('_') | upper %}
${banner(name ~ '.h', 'Declares the pass ' ~ title ~ '.')}

#ifndef ${guard}
#define ${guard}

{% if is_machine %}
  {% if not is_plugin and (tree.new_back_end_in_source or tree.new_back_end_in_header) %}
#include "llvm/CodeGen/LegacyMachinePassAdaptor.h"
  {% endif %}
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
{% elif is_plugin %}
#include "RequiredPass.h"
{% else %}
#include "llvm/IR/PassManager.h"
{% endif %}
#include "llvm/Transforms/Utils/${'MarkAccessors' if reads or options or address_spaces else 'Marks'}.h"

namespace llvm {

{% if is_machine %}
void initialize${name}Pass(PassRegistry &);

struct ${name} : MachineFunctionPass {
  static char ID;
  ${name}() : MachineFunctionPass(ID) {}
  void getAnalysisUsage(AnalysisUsage &AU) const override;
  bool runOnMachineFunction(MachineFunction &MF) override;
  // Each target has tests that list its passes. This keeps ours off the list.
  void dumpPassStructure(unsigned) override {}
};
{% else %}
  {% if is_plugin or tree.required_pass_mixin %}
struct ${name} : RequiredPassInfoMixin<${name}> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &AM);
};
  {% else %}
struct ${name} : PassInfoMixin<${name}> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }
};
  {% endif %}
{% endif %}

namespace ${namespace} {

{% if reads and reads_all %}
using namespace marks;

{% elif reads %}
  {% for mark in reads %}
using marks::get${mark.name};
using marks::${mark.name}Mark;

  {% endfor %}
{% endif %}
{% if (options or address_spaces) and not (reads and reads_all) %}
  {% for option in options %}
using marks::get${option}Option;
  {% endfor %}
  {% for space in address_spaces %}
using marks::is${space};
  {% endfor %}

{% endif %}
/// Prints Message if -Rpass=${title} enables it.
template <typename PlaceT>
void remark(const PlaceT &Place, const Twine &Message) {
  emitMarkRemark(${title | quote}, Place, Message);
}

} // namespace ${namespace}
} // namespace llvm

#endif
