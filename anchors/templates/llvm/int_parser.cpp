case Attribute::${name}: {
  uint32_t Value = 0;
  Lex.Lex();
  if (parseToken(lltok::lparen, "expected '('") || parseUInt32(Value) || parseToken(lltok::rparen, "expected ')'"))
    return true;
{% if tree.zero_is_no_value %}
  if (!Value)
    return tokError("the attribute's value must not be 0");
{% endif %}
  B.addRawIntAttr(Attr, Value);
  return false;
}
