{% from "clang/documentation.td" import content, documentation %}
{% set strings = '(?:"(?:\\\\.|[^"\\\\])*"\\s*)+' %}
{% set old_heading = '\\blet\\s+Heading\\s*=\\s*' ~ strings ~ ';' %}
{% set old_content = '(?s)\\blet\\s+Content\\s*=\\s*(?:\\[\\{.*?\\}\\]\\s*|' ~ strings ~ ');' %}
{% if found %}
  {% set text = found %}
  {% set heading = heading or lacks_heading and amended_spellings | join(', ') %}
  {% if heading and found is matching(old_heading) %}
    {% set text = text | sub(old_heading, 'let Heading = ' ~ heading | quote ~ ';') %}
  {% elif heading %}
    {% set text = text | sub('^[ \\t]*let\\s+Content\\b', '  let Heading = ' ~ heading | quote ~ ';\n  let Content') %}
  {% endif %}
  {% if doc or doc_rst %}
    {% set text = text | sub(old_content, content(text | extract('^([ \\t]*\\}\\];)') or '  }];') | trim) %}
  {% endif %}
${text}
{% else %}
${documentation(docs_record, heading or amended_spellings | length > 1 and amended_spellings | join(', '))}
{% endif %}
