{## What an attribute's class has beside TableGen's members. It is not typeset. ##}
{% from "clang/arguments.cpp" import range_of, stored, type_of %}

{% macro value(arg, expression) -%}
AttrArgValue::get${'Function' if arg.type == 'function' else 'Integer'}(${expression})
{%- endmacro %}

{% macro getter(head, result) -%}
${head}() const {${' ' if (head ~ result) | length <= 70 else '\n  '}return ${result};${' ' if (head ~ result) | length <= 70 else '\n'}}
{%- endmacro %}

{% macro members() %}
{% for arg in args %}
{% set type = type_of(arg, inside=true) %}
{% if arg.is_expression and arg.type != 'expr' and arg.many %}
SmallVector<${type | trim}, 4> get${arg.name}() const {
  SmallVector<${type | trim}, 4> Values;
  for (Expr *E : ${range_of(arg)}())
    Values.push_back(${value(arg, 'E')});
  return Values;
}
{% elif arg.is_expression and arg.type != 'expr' %}
${getter(type ~ 'get' ~ arg.name, value(arg, 'get' ~ stored(arg) ~ '()'))}
{% elif arg.is_nullable and arg.type == 'expr' %}
ArrayRef<Expr *> given${arg.name}() const {
  return {&${range_of(arg)}, get${arg.name}() ? 1u : 0u};
}
{% elif arg.is_nullable and arg.type == 'type' %}
QualType given${arg.name}() const {
  return get${arg.name}Loc() ? get${arg.name}().getCanonicalType() : QualType();
}
{% elif arg.many %}
ArrayRef<${type | trim}> get${arg.name}() const {
  return {${range_of(arg)}_begin(), ${range_of(arg)}_end()};
}
{% endif %}
{% endfor %}
{% if can_be_dependent %}
{% set tests %}
{% for arg in args if arg.is_expression or arg.type == 'type' %}
{% set test = ('get' ~ arg.name ~ 'Loc() && ' if arg.is_nullable else '') ~ 'get' ~ arg.name ~ '()->isInstantiationDependentType()' if arg.type == 'type'
              else 'llvm::any_of(' ~ range_of(arg) ~ '(), AttrArgValue::isDependent)' if arg.many
              else 'AttrArgValue::isDependent(get' ~ stored(arg) ~ '())' %}
${test}
{% endfor %}
{% endset %}
${getter('bool isDependent', tests | trim | replace('\n', ' ||\n         '))}
{% endif %}
{% if covers_members %}
/// Gives a member function the marks of its class.
static void cover(Decl *Member);
{% endif %}
{% endmacro %}
