/// Stops code generation if MF has or calls the calling convention CC in a way
/// that is not implemented. Arches are those whose back end implements CC.
static void checkCallingConvUses(const MachineFunction &MF, CallingConv::ID CC,
                                 StringRef Keyword,
                                 ArrayRef<Triple::ArchType> Arches) {
  const Function &F = MF.getFunction();
  const Triple &TT = MF.getTarget().getTargetTriple();
  auto ReportError = [&](const Twine &Reason) {
    report_fatal_error("in function " + F.getName() + ": " + Keyword + Reason,
                       /*gen_crash_diag=*/false);
  };
  auto CheckUse = [&](const FunctionType *Type, AttributeList Attrs) {
    if (!is_contained(Arches, TT.getArch()) || TT.getArchName() == "arm64ec")
      ReportError(" is not implemented for " + TT.getArchName());
    if (Type->isVarArg())
      ReportError(" does not support variable arguments");
    if (Attrs.hasAttrSomewhere(Attribute::SwiftSelf) ||
        Attrs.hasAttrSomewhere(Attribute::SwiftError) ||
        Attrs.hasAttrSomewhere(Attribute::SwiftAsync))
      ReportError(" does not support Swift's parameter attributes");
  };
  if (F.getCallingConv() == CC)
    CheckUse(F.getFunctionType(), F.getAttributes());
  for (const BasicBlock &Block : F)
    for (const Instruction &Inst : Block)
      if (const auto *Call = dyn_cast<CallBase>(&Inst))
        if (Call->getCallingConv() == CC)
          CheckUse(Call->getFunctionType(), Call->getAttributes());
}
