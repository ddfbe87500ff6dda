{## `}]` would end a code block, so such a text is written as strings. ##}
{% macro content(closing='  }];') %}
{% if '}]' in docs_text %}
let Content =
  {% for line in docs_text | lines %}
    ${(line ~ '\n') | quote}${';' if loop.last}
  {% endfor %}
{% else %}
let Content = [{
${docs_text}
${closing}
{% endif %}
{% endmacro %}

{% macro documentation(record, title) %}
def ${record} : Documentation {
  let Category = ${docs_category};
{% if title %}
  let Heading = ${title | quote};
{% endif %}
  ${content()}
}
{% endmacro %}
