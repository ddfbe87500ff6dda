{% from "llvm/marks.cpp" import get, has, keys %}
{% if ir.inlining == 'propagate' %}
static void propagate${name}(Function &Caller, const Function &Callee) {
  if (Caller.${has}(${keys[0]}) || !Callee.${has}(${keys[0]}))
    return;
  {% if kind == 'metadata' %}
  Caller.setMetadata(${keys[0]}, Callee.getMetadata(${keys[0]}));
  {% else %}
  Caller.addFnAttr(Callee.getFnAttribute(${keys[0]}));
  {% endif %}
  {% for key in keys[1:] %}
  if (Callee.hasFnAttribute(${key}))
    Caller.addFnAttr(Callee.getFnAttribute(${key}));
  {% endfor %}
}
{% elif ir.inlining == 'never' %}
static bool check${name}(const Function &, const Function &Callee) {
  return !Callee.${has}(${keys[0]});
}
{% else %}
static bool check${name}(const Function &Caller, const Function &Callee) {
  {% if ir.inlining == 'keep' %}
  if (!Callee.${has}(${keys[0]}))
    return true;
  {% endif %}
  {% if kind == 'enum' %}
  return Caller.${has}(${keys[0]});
  {% else %}
  {% for key in keys %}
  if (Caller.${get}(${key}) != Callee.${get}(${key}))
    return false;
  {% endfor %}
  return true;
  {% endif %}
}
{% endif %}
