inline void readStringMark(Mark &M) {
  MarkAttributes Attrs(M);
  const MarkForm &Form = *M.Form;
  bool IsOwn = Attrs.Own.hasAttribute(Form.Name);
  AttributeSet Set = IsOwn ? Attrs.Own : Attrs.OfCallee;
  // A callee has a mark that is only for calls under these keys.
  std::string Suffix = IsOwn || Set.hasAttribute(Form.Name) ? "" : ".calls";
  if (!Set.hasAttribute(Form.Name.str() + Suffix))
    return;
  const auto *Symbol = dyn_cast<GlobalValue>(M.Place);
  if (const auto *A = dyn_cast<Argument>(M.Place))
    Symbol = A->getParent();
  if (const auto *I = dyn_cast<Instruction>(M.Place))
    Symbol = I->getFunction();
  M.Uses.emplace_back();
  for (const MarkForm::Argument &Of : Form.Arguments) {
    if (!Set.hasAttribute(Of.Key.str() + Suffix))
      continue;
    StringRef Text = Set.getAttribute(Of.Key.str() + Suffix).getValueAsString();
    SmallVector<StringRef, 4> Parts;
    if (!Of.IsList && !Form.IsRepeatable)
      Parts.push_back(Text);
    else if (!Of.IsList || !Text.empty())
      Text.split(Parts, ',');
    for (size_t I = 0; I != Parts.size(); ++I) {
      // Nothing tells where the list of one use ends, so they count as one.
      size_t Use = Form.Arguments.back().IsList ? 0 : I;
      M.Uses.resize(std::max(M.Uses.size(), Use + 1));
      M.Uses[Use].push_back(MarkValues::fromText(Of, Parts[I]));
      M.Uses[Use].back().Callee = Symbol->getParent()->getFunction(Parts[I]);
    }
  }
}
