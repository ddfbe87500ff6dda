if (MF->getFunction().getCallingConv() == CallingConv::${name}) {
  if (MF->getSubtarget<AArch64Subtarget>().isTargetDarwin())
    return CSR_Darwin_AArch64_${name}_SaveList;
  if (!MF->getSubtarget<AArch64Subtarget>().isTargetWindows())
    return CSR_AArch64_${name}_SaveList;
{% if aarch64_saves_volatile %}
  // Its unwind codes describe only the registers that C preserves.
  report_fatal_error("Windows cannot unwind ${ir_keyword}", false);
{% else %}
  return CSR_Win_AArch64_${name}_SaveList;
{% endif %}
}
