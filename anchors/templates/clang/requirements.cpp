{## A type that is not known yet fails, because nothing checks the instantiations. ##}
{% macro is_broken(requirement) %}
{% if requirement == 'not_member' %}
isa<CXXMethodDecl>(D) || isa<ObjCMethodDecl>(D)
{% elif requirement == 'prototype' %}
!hasFunctionProto(D)
{% elif requirement == 'not_variadic' %}
hasFunctionProto(D) && isFunctionOrMethodVariadic(D)
{% elif requirement == 'no_parameters' %}
hasFunctionProto(D) && (getFunctionOrMethodNumParams(D) || isFunctionOrMethodVariadic(D))
{% elif requirement == 'returns_void' %}
!T->isVoidType()
{% elif requirement == 'returns_value' %}
T->isVoidType() || T->isUndeducedType() || (T->isDependentType() && !T->isPointerType())
{% elif requirement == 'pointer' %}
!T->isAnyPointerType() && !T->isBlockPointerType()
{% elif requirement == 'integer' %}
!T->isIntegerType()
{% endif %}
{% endmacro %}

{% macro require(requirements) %}
{% for requirement in requirements %}
if (${is_broken(requirement)}) {
  S.Diag(AL.getLoc(), diag::err_${name | snake}_${requirement}) << AL;
  return;
}
{% endfor %}
{% endmacro %}

{% macro require_all() %}
{% set of_functions = requires | reject('in', ['pointer', 'integer']) | list %}
{% set of_types = requires | select('in', ['pointer', 'integer']) | list %}
{% if of_types or needs_pointer or 'returns_void' in requires or 'returns_value' in requires %}
  {% if not is_also_on_data %}
QualType T = getFunctionOrMethodResultType(D);
  {% elif not is_on_function %}
QualType T = cast<ValueDecl>(D)->getType();
  {% else %}
QualType T;
if (isa<DeclContext>(D))
  T = getFunctionOrMethodResultType(D);
else
  T = cast<ValueDecl>(D)->getType();
  {% endif %}
{% endif %}
{% if of_functions and is_also_on_data %}
if (isa<DeclContext>(D)) {
  ${require(of_functions)}
}
{% elif of_functions %}
${require(of_functions)}
{% endif %}
{% if of_types %}
${require(of_types)}
{% endif %}
{% if needs_pointer and 'pointer' not in requires %}
// CodeGen checks a type that is not known yet.
if (!T->hasPointerRepresentation() && !T->isDependentType() && !T->isUndeducedType()) {
  S.Diag(AL.getLoc(), diag::err_${name | snake}_pointer) << AL;
  return;
}
{% endif %}
{% endmacro %}

{## The attribute goes, so that a later list of attributes does not report it again. ##}
{% macro demand_needs(condition='') %}
{% for other in needs %}
if (${condition}!D->hasAttr<${other}Attr>()) {
  Diag(A->getLocation(), diag::err_${name | snake}_needs_${other | snake}) << A;
  D->dropAttr<${name}Attr>();
}
{% endfor %}
{% endmacro %}
