{% from "types/assignment.td" import assign_registers %}
let Entry = 1 in
def CC_AArch64_${name} : CallingConv<[
  CCIf<"ArgFlags.isSRet() || ArgFlags.isByVal() || ArgFlags.isNest()",
       CCDelegateTo<CC_AArch64_AAPCS>>,
  CCIfType<[iPTR], CCBitConvertToType<i64>>,
  CCIfType<[i1, i8, i16], CCPromoteToType<i32>>,
{% if aarch64.arguments %}
${assign_registers(aarch64.arguments, [['i32', 1], ['i64', 0]], false) | trim('\n')}
{% endif %}
  CCIfType<[i32, i64], CCAssignToStack<8, 8>>,
  CCDelegateTo<CC_AArch64_AAPCS>
]>;
