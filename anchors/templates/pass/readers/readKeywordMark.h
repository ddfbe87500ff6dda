inline void readKeywordMark(Mark &M) {
  MarkAttributes Attrs(M);
  Attribute::AttrKind Kind = M.Form->Enumerator;
  AttributeSet Set = Attrs.Own.hasAttribute(Kind) ? Attrs.Own : Attrs.OfCallee;
  if (!Set.hasAttribute(Kind))
    return;
  M.Uses.emplace_back();
  for (const MarkForm::Argument &Of : M.Form->Arguments) {
    int64_t Number = Set.getAttribute(Kind).getValueAsInt();
    M.Uses.back().push_back({&Of, "", Number, nullptr});
  }
}
