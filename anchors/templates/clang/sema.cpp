{## Older trees have `AttributeList Attr` for `ParsedAttr AL`. ##}
{% set parsed_class = tree.dispatcher | first | default('ParsedAttr') %}
{% set parsed = tree.dispatcher.of('variable', parsed_class) | first | default('AL') %}
{% set quoted_name = 'AL' if tree.common_info else 'AL.getName()' %}

{## What the attribute stands on. Where it can be either, the other is null. ##}
{% set subject_parameters = ['Decl *D' if is_on_declarations, 'Stmt *St' if is_on_statements] | select | join(', ') %}
{% set subject_arguments = ['D' if is_on_declarations, 'St' if is_on_statements] | select | join(', ') %}
{% set substitution = 'TypeSourceInfo *(TypeSourceInfo *)' if args and args[0].type == 'type' else 'ExprResult(Expr *)' %}
{% set instantiation_parameters = subject_parameters ~ ', const ' ~ name ~ 'Attr &AL, llvm::function_ref<' ~ substitution ~ '> Substitute' %}

{## Settles what Attr.td cannot say: an exclusion in an old tree, and a warning. ##}
{% macro settle(decl) %}
if (const auto *A = ${decl}->getAttr<${name}Attr>()) {
  {% for other in exclusions if host or 'MutualExclusions' not in tree.classes %}
  if (const auto *B = ${decl}->getAttr<${other}Attr>()) {
    Diag(B->getLocation(), diag::err_attributes_are_not_compatible) << B << A${' << 0' if tree.keywords_in_diagnostics};
    Diag(A->getLocation(), diag::note_conflicting_attribute);
    ${decl}->dropAttr<${name}Attr>();
  }
  {% endfor %}
  {% for contest in contests %}
    {% set loses = contest.loser == name %}
  if (const auto *B = ${decl}->getAttr<${contest.winner if loses else contest.loser}Attr>()) {
    Diag(${'A' if loses else 'B'}->getLocation(), diag::warn_attribute_ignored) << ${'A' if loses else 'B'};
    Diag(${'B' if loses else 'A'}->getLocation(), diag::note_conflicting_attribute);
    ${decl}->dropAttr<${contest.loser}Attr>();
  }
  {% endfor %}
}
{% endmacro %}
