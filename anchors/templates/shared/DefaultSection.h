/// Places Global in Section, unless it is a declaration or has another section.
inline void setDefaultSection(llvm::GlobalVariable &Global,
                              llvm::StringRef Section,
                              llvm::StringRef MachOSection) {
  if (Global.isDeclarationForLinker() || Global.isThreadLocal() ||
      Global.hasSection() || Global.hasImplicitSection())
    return;
  llvm::Triple Target(Global.getParent()->getTargetTriple());
  Global.setSection(Target.isOSBinFormatMachO() ? MachOSection : Section);
  // A common symbol cannot have a section, and a weak one is merged too.
  if (Global.hasCommonLinkage())
    Global.setLinkage(llvm::GlobalValue::WeakAnyLinkage);
  // In COFF, the first global decides whether the section is writable.
  if (Target.isOSBinFormatCOFF())
    Global.setConstant(false);
}
