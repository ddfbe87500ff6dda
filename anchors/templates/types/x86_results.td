{% from "types/assignment.td" import assign_registers %}
{## An integer that finds no register matches no rule, which returns the result in memory. ##}
def RetCC_X86_64_${name} : CallingConv<[
  CCIfType<[i1, v1i1], CCPromoteToType<i8>>,
${assign_registers(x86_results, [['i8', 3], ['i16', 2], ['i32', 1], ['i64', 0]], true) | trim('\n')}
  CCIf<"!LocVT.isScalarInteger()", CCDelegateTo<RetCC_X86_64_C>>
]>;
