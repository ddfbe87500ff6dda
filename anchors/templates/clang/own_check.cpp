{% from "clang/arguments.cpp" import type_of %}
{% from "clang/sema.cpp" import subject_parameters %}
static bool check${name}Attr(Sema &S, ${subject_parameters}, SourceLocation Loc{% for arg in args %}, ${'ArrayRef<' ~ type_of(arg) | trim ~ '> ' if arg.many else type_of(arg)}${arg.name}{% endfor %}) {
${own_code.check | verbatim(2)}
  return true;
}
