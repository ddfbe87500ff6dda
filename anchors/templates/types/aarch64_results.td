{% from "types/assignment.td" import assign_registers %}
let Entry = 1 in
def RetCC_AArch64_${name} : CallingConv<[
  CCIfType<[iPTR], CCBitConvertToType<i64>>,
  CCIfType<[i1, i8, i16], CCPromoteToType<i32>>,
${assign_registers(aarch64_results, [['i32', 1], ['i64', 0]], false) | trim('\n')}
  CCIf<"!LocVT.isScalarInteger()", CCDelegateTo<RetCC_AArch64_AAPCS>>
]>;
