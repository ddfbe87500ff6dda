if (CallConv == CallingConv::${name}) {
{% if x86_saves_volatile %}
  // The epilogue may restore the register that holds the call's target.
  if (IsMustTail)
    errorUnsupported(DAG, dl, "cannot tail call ${ir_keyword}");
  // An unwinder restores only the registers that C preserves.
  if (CLI.CB && isa<InvokeInst>(CLI.CB)) {
    auto *CMask = RegInfo->getCallPreservedMask(MF, CallingConv::C);
    unsigned Size = MachineOperand::getRegMaskSize(RegInfo->getNumRegs());
    uint32_t *CommonMask = MF.allocateRegMask();
    for (unsigned Index = 0; Index != Size; ++Index)
      CommonMask[Index] = Mask[Index] & CMask[Index];
    Mask = CommonMask;
  }
{% else %}
  // The epilogue restores the callee-saved registers before it jumps.
  const MachineRegisterInfo &MRI = MF.getRegInfo();
  if (IsMustTail && !parametersInCSRMatch(MRI, Mask, ArgLocs, OutVals))
    errorUnsupported(DAG, dl, "musttail argument in a callee-saved register");
{% endif %}
}
