{% from "clang/lowering.cpp" import as_text, use_function %}
/// The values of each argument, joined with commas.
std::vector<std::string> CodeGenModule::get${name}Values(ArrayRef<const Attr *> Attrs) {
  SmallVector<std::string, 4> Lists[${args | length}];
  for (const Attr *Mark : Attrs) {
    const auto *A = dyn_cast<${name}Attr>(Mark);
    if (!A)
      continue;
{% for arg in args %}
  {% if arg.many %}
    for (auto Value : A->get${arg.name}())${' {' if arg.type == 'function'}
  {% endif %}
  {% if arg.type == 'function' %}
    ${use_function(arg, 'Arg' ~ loop.index)}
    Lists[${loop.index0}].emplace_back(Arg${loop.index}->stripPointerCasts()->getName());
    {% if arg.many %}
    }
    {% endif %}
  {% else %}
    Lists[${loop.index0}].emplace_back(${as_text(arg)});
  {% endif %}
{% endfor %}
{% if not repeatable %}
    break;
{% endif %}
  }
  std::vector<std::string> Values;
  for (const auto &List : Lists)
    Values.push_back(llvm::join(List.begin(), List.end(), ","));
  return Values;
}
