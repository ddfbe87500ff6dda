{## Gives the instantiation `new` the marks that only the definition `owner` of its template has. ##}
{% macro add_late_marks(new, pattern, owner='PatternDecl', sema='*this') %}
{% set attach %}
{% for other in attached %}
  if (!${new}->hasAttr<${other}Attr>())
    ${new}->addAttr(${other}Attr::CreateImplicit(${new}->getASTContext()));
{% endfor %}
{% endset %}
{% if repeatable and not can_be_dependent %}
for (const auto *A : ${pattern}->specific_attrs<${name}Attr>()) {
  // The first declaration's are there already.
  if (!${owner}->getPreviousDecl() || A->isInherited())
    continue;
  if (auto *Merged = ${'S.' if sema == 'S'}merge${name}Attr(${new}, *A, /*IsInherited=*/false))
    ${new}->addAttr(Merged);
  {% if attached %}
  ${attach}
  {% endif %}
}
{% else %}
  {% set call = 'MarkInstantiator::addLate(' ~ [sema, 'TemplateArgs', new, owner, pattern, '&Sema::instantiate' ~ name ~ 'Attr'] | join(', ') ~ ')'
                if can_be_dependent else 'copyLateMark<' ~ name ~ 'Attr>(' ~ pattern ~ ', ' ~ new ~ ')' %}
  {% if attached %}
if (${call}) {
  ${attach}
}
  {% else %}
${call};
  {% endif %}
{% endif %}
{% endmacro %}
