{% if item.group %}
def ${item.name} : Warning<${item.text | quote}>,
  InGroup<DiagGroup<"${item.group}">>;
{% else %}
def ${item.name} : ${item.class}<${item.text | quote}>;
{% endif %}
