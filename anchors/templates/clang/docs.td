{% from "clang/documentation.td" import documentation %}
{## Without a heading, spellings of different names break the docs build. ##}
${documentation(name ~ 'Docs', heading or (aliases or forms) and spelling)}
