{% from "tests/uses.c" import names_functions, preamble %}
{% if sample.codegen == 'cxx' %}

extern "C" {
{% endif %}
{% if names_functions %}

${preamble()}
{% endif %}
