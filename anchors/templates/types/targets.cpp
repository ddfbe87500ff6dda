if (CC == CC_${name}) {
  A = TargetInfo::CCCR_Warning;
  for (auto Arch : {${arches | map('sub', '^', 'llvm::Triple::') | join(', ')}})
    for (const TargetInfo *Target : {&TI, Context.getAuxTargetInfo()})
      if (Target && Target->getTriple().getArch() == Arch)
        A = TargetInfo::CCCR_OK;
}
