{% from "clang/reading.cpp" import construct %}
{% from "clang/sema.cpp" import instantiation_parameters, subject_arguments %}
${name}Attr *Sema::instantiate${name}Attr(${instantiation_parameters}) {
  Sema &S = *this;
  ${construct('return nullptr;', subject_arguments, substitutes=true)}
{% if is_on_declarations and is_on_statements %}
  if (!D)
    return A.clone(Context);
  return merge${name}Attr(D, A, /*IsInherited=*/false);
{% elif is_on_declarations %}
  return merge${name}Attr(D, A, /*IsInherited=*/false);
{% else %}
  return A.clone(Context);
{% endif %}
}
