{% from "pass/reported.txt" import on_functions, on_parameters, on_globals, on_instructions %}
{% macro report(mark, where, label) %}
if (auto Mark = get${mark.name}(${where}))
  remark(${where}, ${label}Mark.str());
{% endmacro %}
{% macro report_all() %}
{% for mark in on_functions %}
${report(mark, 'F', 'F.getName() + " has " + ')}
{% endfor %}
{% if on_parameters %}
for (const Argument &A : F.args()) {
  {% for mark in on_parameters %}
  ${report(mark, 'A', '"a parameter of " + F.getName() + " has " + ') | indent(2)}
  {% endfor %}
}
{% endif %}
{% if on_instructions %}
for (const Instruction &I : instructions(F)) {
  {% for mark in on_instructions %}
  ${report(mark, 'I', 'F.getName() + " holds " + ') | indent(2)}
  {% endfor %}
}
{% endif %}
{% endmacro %}
{% set reports = report_all() | trim %}
// The pass ${title}. Its header has the accessors for its marks.

#include "llvm/${folder}/${name}.h"

using namespace llvm;
using namespace llvm::${namespace};

{% if stage == 'machine' %}
char ${name}::ID;
${[name, title | quote, title | quote, 'false', 'false'] | pack('INITIALIZE_PASS(', ')')}

${['AnalysisUsage &AU'] | pack('void ' ~ name ~ '::getAnalysisUsage(', ') const {')}
  AU.setPreservesAll();
  MachineFunctionPass::getAnalysisUsage(AU);
}

${['MachineFunction &MF'] | pack('bool ' ~ name ~ '::runOnMachineFunction(', ') {')}
  {% if reports %}
  const Function &F = ${'*' if not is_plugin and tree.machine_function_gives_a_pointer}MF.getFunction();
  ${reports | indent(2)}
  {% endif %}
  // Return true if you change the code.
  return false;
}
{% else %}
${['Module &M', 'ModuleAnalysisManager &'] | pack('PreservedAnalyses ' ~ name ~ '::run(', ') {')}
  {% if reports %}
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    ${reports | indent(4)}
  }
  {% endif %}
  {% if on_globals %}
  for (GlobalVariable &GV : M.globals()) {
      {% for mark in on_globals %}
    ${report(mark, 'GV', 'GV.getName() + " has " + ') | indent(4)}
      {% endfor %}
  }
  {% endif %}
  // Return none() if you change the IR.
  return PreservedAnalyses::all();
}
{% endif %}
