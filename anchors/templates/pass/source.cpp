{% if source is not none %}
${source | verbatim(0)}
{% else %}
{% include "pass/skeleton.cpp" %}
{% endif %}
