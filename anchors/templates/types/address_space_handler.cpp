/// Qualifies Type with the address space Number, which Attr is the name of.
static void applyNamedAddressSpace(Sema &S, QualType &Type, ParsedAttr &Attr,
                                   unsigned Number) {
  LangAS AS = getLangASFromTargetAS(Number);
  SourceLocation Loc = Attr.getLoc();
  Attr.setUsedAsTypeAttr();
  if (!Attr.existsInTarget(S.Context.getTargetInfo())) {
    S.Diag(Loc, diag::warn_unknown_attribute_ignored) << Attr;
  } else if (Attr.getNumArgs()) {
    S.Diag(Loc, diag::err_attribute_wrong_number_arguments) << Attr << 0;
  } else if (Type->isFunctionType()) {
    S.Diag(Loc, diag::err_attribute_address_function_type);
  } else if (!DiagnoseMultipleAddrSpaceAttributes(S, Type.getAddressSpace(), AS,
                                                  Loc)) {
    Type = S.Context.getAddrSpaceQualType(Type, AS);
    return;
  }
  Attr.setInvalid();
}
