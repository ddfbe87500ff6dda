  Syntaxes.push_back({"${name}",
                      "${spelling}",
                      "${pragma.namespace}",
                      "${pragma.word}",
                      /*IsEnclosing=*/${pragma.is_enclosing | lower},
${pragma.subjects | map('quote') | list | pack(' ' * 22 ~ '{', '},') if pragma.subjects else ' ' * 22 ~ '{},'}
{% for arg in args %}
                      ${'{' if loop.first else ' '}{"${arg.name}", ${arg.default_source | quote}, ${arg.many | lower}, ${(arg.type == 'expr') | lower}}${'}});' if loop.last else ','}
{% else %}
                      {}});
{% endfor %}
