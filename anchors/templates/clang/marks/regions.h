/// An OpenMP region, a __finally block and a filter become functions of their
/// own. This gives one the marks of the function whose code it is.
inline void copyOnRegions(CodeGenFunction &CGF) {
  const Decl *Owner = CGF.CurCodeDecl;
  while (Owner && isa<CapturedDecl>(Owner))
    Owner = cast<Decl>(Owner->getDeclContext());
  if (CGF.IsOutlinedSEHHelper)
    Owner = CGF.CurSEHParent${'.getDecl()' if tree.seh_parent_is_global_decl};
  else if (Owner == CGF.CurCodeDecl)
    return;
  for (const Mark &M : getMarks())
    if ((M.Flags & OnRegions) && findAttr(Owner, M.Kind))
      IRForm(CGF.CGM, M, Owner, CGF.CurFn).addTo(*CGF.CurFn, M);
}
