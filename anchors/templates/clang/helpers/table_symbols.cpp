/// Returns the definitions that have the attribute, each with its declaration.
template <typename AttrT, typename NamesT, typename StaticLocalsT>
static llvm::MapVector<llvm::GlobalValue *, const Decl *>
findTableSymbols(CodeGenModule &CGM, const NamesT &Names,
                 const StaticLocalsT &StaticLocals) {
  llvm::DenseMap<const llvm::Value *, const Decl *> Decls;
  for (const auto &Entry : Names)
    Decls[CGM.GetGlobalValue(Entry.second)] = Entry.first.getDecl();
  for (const auto &Entry : StaticLocals)
    if (Entry.second)
      Decls[Entry.second->stripPointerCasts()] = Entry.first;
  llvm::MapVector<llvm::GlobalValue *, const Decl *> Symbols;
  for (llvm::GlobalObject &Symbol : CGM.getModule().global_objects()) {
    const Decl *D = Decls.lookup(&Symbol);
    D = D ? D->getMostRecentDecl() : nullptr;
    if (!D || !D->hasAttr<AttrT>() || Symbol.isDeclarationForLinker())
      continue;
    if (Symbol.isThreadLocal())
      CGM.Error(D->getLocation(), "a table cannot list a thread-local");
    else if (!isa<CXXConstructorDecl>(D) && !isa<CXXDestructorDecl>(D))
      Symbols[&Symbol] = D;
  }
  return Symbols;
}
