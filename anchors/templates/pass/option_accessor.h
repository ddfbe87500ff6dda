/// Returns the value of -f${flag} with which M was compiled.
{% if type == 'enum' %}
/// That is its index in: ${values | join(', ')}.
{% endif %}
${['const Module &M'] | pack('inline ' ~ ('bool' if type == 'bool' else 'unsigned') ~ ' get' ~ name ~ 'Option(', ') {')}
  Metadata *Flag = M.getModuleFlag("-f${flag}");
  auto *Value = mdconst::extract_or_null<ConstantInt>(Flag);
  return Value ? Value->getZExtValue() : ${default_value};
}
