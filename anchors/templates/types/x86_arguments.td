{% from "types/assignment.td" import assign_registers %}
def CC_X86_64_${name} : CallingConv<[
  CCIf<"ArgFlags.isByVal() || ArgFlags.isNest()", CCDelegateTo<CC_X86_64_C>>,
  CCIfCFGuardTarget<CCDelegateTo<CC_X86_Win64_C>>,
  CCIfType<[i1, i8, i16, v1i1], CCPromoteToType<i32>>,
{% if x86.arguments %}
${assign_registers(x86.arguments, [['i32', 1], ['i64', 0]], true) | trim('\n')}
{% endif %}
  CCIfType<[i32, i64], CCAssignToStack<8, 8>>,
{% if not x86.saved %}
  // Windows preserves the vector registers from XMM6.
  CCIfSubtarget<"isCallingConvWin64(CallingConv::C)",
    CCIf<"State.isAllocated(X86::XMM5)", CCAssignToStack<0, 0>>>,
{% endif %}
  CCDelegateTo<CC_X86_64_C>
]>;
