{% macro list_spellings(has_gnu_spelling) %}
{% for word in spellings | map('quote') %}
  {% if 'clang' in syntax and 'Clang' in tree.classes %}
    Clang<${word}>,
  {% elif 'clang' in syntax %}
    GNU<${word}>, CXX11<"clang", ${word}>,
  {% elif has_gnu_spelling %}
    ${'GCC' if 'gcc' in syntax else 'GNU'}<${word}>,
  {% endif %}
  {% if 'declspec' in syntax %}
    Declspec<${word}>,
  {% endif %}
  {% for space in namespaces %}
    {% for class in ['CXX11', 'C2x', 'C23'] if class in tree.classes %}
      ${class}<"${space}", ${word}>,
    {% endfor %}
  {% endfor %}
{% endfor %}
{% endmacro %}

{% macro format_parents(base, targets) %}
{% set lists = (targets | join('.Arches ') ~ '.Arches' if targets else '') | split
               + (['[' ~ unlisted_arches | map('quote') | join(', ') ~ ']'] if unlisted_arches else []) %}
{% if lists | length > 1 %}
${base}, TargetSpecificAttr<TargetArch<!listconcat(${'[]<string>, ' if tree.lists_need_a_literal}${lists | join(', ')})>>
{%- elif lists %}
${base}, TargetSpecificAttr<${targets[0] if targets else 'TargetArch<' ~ lists[0] ~ '>'}>
{%- else %}
${base}
{%- endif %}
{% endmacro %}
