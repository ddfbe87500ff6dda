{% set target = found | extract('TargetSpecificAttr<((?:[^<>]|<[^<>]*>)*)>') %}
{% set arches = target | extract('(?s)\\ATargetArch<(.*)>\\z') or target ~ '.Arches' %}
{% set spellings = found | extract('(?s)(\\blet\\s+Spellings\\s*=\\s*\\[.*?)\\s*\\]\\s*;') %}
{% set subjects = found | extract('(\\bSubjectList<\\s*\\[[^\\]]*[^\\]\\s])') %}
{% set added %}
{% for one in widening.spellings %}
  {% if one.class == 'brackets' %}
    {% for class in ['CXX11', 'C2x', 'C23'] if class in tree.classes %}
,
                   ${class}<"${one.namespace}", "${one.word}">{% endfor %}
  {% else %}
,
                   ${'GNU' if one.class == 'gnu' else 'Declspec'}<"${one.word}">{% endif %}
{% endfor %}
{% endset %}
{% set text = found %}
{% if amends_docs %}
  {% set text = text | sub('\\bDocumentation\\s*=\\s*\\[\\s*\\w+\\s*\\]', 'Documentation = [' ~ docs_record ~ ']') %}
{% endif %}
{% if widening.arches %}
  {% set joined = '!listconcat(' ~ ('[]<string>, ' if tree.lists_need_a_literal else '') ~ arches ~ ', [' ~ widening.arches | map('quote') | join(', ') ~ '])' %}
  {% set text = text | replace('TargetSpecificAttr<' ~ target, 'TargetSpecificAttr<TargetArch<' ~ joined ~ '>') %}
{% endif %}
{% if widening.spellings %}
  {% set text = text | replace(spellings, spellings | trim(',') ~ added) %}
{% endif %}
{% if widening.subjects %}
  {## Clang words the new list by itself. ##}
  {% set text = text | replace(subjects, ([subjects] + widening.subjects) | join(', ')) %}
  {% set worded = text | extract('(SubjectList<\\s*\\[[^\\]]*\\]\\s*,\\s*\\w+\\s*,\\s*"[^>]*)>') %}
  {% set text = text | replace(worded, worded | sub('\\s*,\\s*"(?s:.*)', '')) if worded else text %}
{% endif %}
${text}
