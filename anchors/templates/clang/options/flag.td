{% from "clang/options/macros.txt" import visibility %}
def foption_${name} : ${'Flag' if type == 'bool' else 'Joined'}<["-"], "f${flag}${'=' if type != 'bool'}">,
  Group<f_Group>, ${visibility},
{% if type == 'enum' %}
  MetaVarName<"<${values | join('|')}>">, Values<"${values | join(',')}">,
{% elif type == 'unsigned' %}
  MetaVarName<"<N>">,
{% endif %}
  HelpText<${summary | prose('plain', '', 1000000) | sub('\\s+', ' ') | quote}>;
