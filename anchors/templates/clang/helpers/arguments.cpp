/// The IR arguments that hold those parameters of D which have the attribute.
template <typename AttrT>
static SmallVector<std::pair<const ParmVarDecl *, unsigned>, 4>
findMarkedArguments(CodeGenModule &CGM, const Decl *D,
                    const CGFunctionInfo &FI) {
  ArrayRef<ParmVarDecl *> Params;
  if (const auto *FD = dyn_cast_or_null<FunctionDecl>(D))
    Params = FD->parameters();
  else if (const auto *MD = dyn_cast_or_null<ObjCMethodDecl>(D))
    Params = MD->parameters();
  else if (const auto *BD = dyn_cast_or_null<BlockDecl>(D))
    Params = BD->parameters();
  if (llvm::none_of(Params, [](const Decl *P) { return P->hasAttr<AttrT>(); }))
    return {};

  // Implicit arguments come first, except for a flag that the Microsoft ABI
  // passes last. Each pass_object_size parameter is followed by its size.
  int ArgNo = FI.getNumRequiredArgs();
  for (const ParmVarDecl *P : Params)
    ArgNo -= 1 + P->hasAttr<PassObjectSizeAttr>();
  const auto *Method = dyn_cast<CXXMethodDecl>(D);
  const auto *Ctor = dyn_cast<CXXConstructorDecl>(D);
  if (ArgNo > 1 && Ctor && !FI.isVariadic() &&
      CGM.getTarget().getCXXABI().isMicrosoft())
    ArgNo = 1;

  // A call without a prototype may pass any number of arguments.
  if (ArgNo < 0 || (ArgNo > 0 && isa<FunctionDecl>(D) && !Method))
    return {};
  // A thunk for a member pointer gets only 'this'. A constructor that is
  // inherited from a virtual base may get only 'this' and the VTT.
  if (ArgNo == 0 && Method && (Ctor || Method->isVirtual()))
    return {};
  if (Ctor && Ctor->isInheritingConstructor() && FI.arg_size() == 2 &&
      Ctor->getParent()->getNumVBases()) {
    QualType Last = FI.arg_begin()[1].type;
    if (Last->isPointerType() && Last->getPointeeType()->isVoidPointerType())
      return {};
  }

  SmallVector<std::pair<const ParmVarDecl *, unsigned>, 4> Found;
  ClangToLLVMArgMapping IRArgs(CGM.getContext(), FI);
  for (const ParmVarDecl *P : Params) {
    // A call without a prototype may pass an integer for a pointer.
    QualType Passed = FI.arg_begin()[ArgNo].type;
    bool Fits = !P->getType()->isPointerType() || Passed->isPointerType();
    std::pair<unsigned, unsigned> Range = IRArgs.getIRArgs(ArgNo);
    if (P->hasAttr<AttrT>() && FI.arg_begin()[ArgNo].info.isInAlloca())
      CGM.Error(P->getLocation(), "an argument with inalloca has no mark");
    if (P->hasAttr<AttrT>() && Fits)
      for (unsigned I = 0; I != Range.second; ++I)
        Found.emplace_back(P, Range.first + I);
    ArgNo += 1 + P->hasAttr<PassObjectSizeAttr>();
  }
  return Found;
}
