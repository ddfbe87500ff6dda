{## The comment at the top of a header, with the license of the tree's other headers. ##}
{% macro banner(file, text) %}
{% if tree is defined and tree.header_banner %}
//===- ${file} ${'-' * ([57 - file | length, 1] | max)}*- C++ -*-===//
${tree.header_banner['//'] | sub('\\A.*\\n', '')}
//
// ${text}
//
//===----------------------------------------------------------------------===//
{% else %}
// ${text}
{% endif %}
{% endmacro %}
