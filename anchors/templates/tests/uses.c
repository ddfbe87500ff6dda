{% macro applied(word, values) %}
${word}${'(' ~ values | join(', ') ~ ')' if values}
{% endmacro %}

{% set in_brackets = not has_gnu_spelling and 'declspec' not in syntax %}

{% macro alone(word, values) -%}
${'[[' ~ sample.scope if in_brackets else '__attribute__((' if has_gnu_spelling else '__declspec('}${applied(word, values)}${']]' if in_brackets else '))' if has_gnu_spelling else ')'}
{%- endmacro %}

{## What the samples of its arguments need. ##}
{% set names_functions = args | selectattr('type', 'eq', 'function') | list %}
{% set names_parameters = args | selectattr('type', 'eq', 'param') | list %}
{% set signature = 'int first, int second, int third' if names_parameters else '' %}
{% set passed = '1, 2, 3' if names_parameters else '' %}
{% macro preamble() %}
void sample_function(void);
void other_function(void);
{% endmacro %}

{% set companions %}{% for other in sample.companions %} __attribute__((${other})){% endfor %}{% endset %}

{% macro use(word, values) -%}
${alone(word, values)}${companions}
{%- endmacro %}

{## The type that the attribute asks for, if any. ##}
{% set required_type = 'char *' if 'pointer' in requires or needs_pointer else 'int ' if 'integer' in requires else none %}
{% set required_result = 'void ' if 'returns_void' in requires else required_type or 'returns_value' in requires and 'int ' %}

{% set values = args | map(attribute='sample') | list %}
{% set marked = use(spelling, values) %}

{% macro statement(what, body) -%}
${{'for': 'for (; count;) { ', 'while': 'while (count) { ', 'do': 'do { ', 'if': 'if (count) { ', 'block': '{ '}[what]}${body} }${' while (count);' if what == 'do'}
{%- endmacro %}

{## `label` names the declaration, and says what it tries. ##}
{% macro declare(what, label, attribute, type=none, parameters='') %}
{% set parameters = parameters or signature %}
{% set value, result = type or required_type or 'int ', type or required_result %}
{% if what == 'function' %}
${attribute} ${result or 'int '}${label}(${parameters or 'void'});
{% elif what == 'parameter' %}
void ${label}(${attribute} ${value}parameter);
{% elif what == 'variable' %}
${attribute} extern ${value}${label};
{% elif what == 'thread_variable' %}
${attribute} extern __thread ${value}${label};
{% elif what == 'local' %}
void ${label}(void) { ${attribute} ${value}local; }
{% elif what == 'field' %}
struct ${label} { ${attribute} ${value}field; };
{% elif what == 'record' %}
struct ${attribute} ${label} { int field; };
{% elif what == 'method' %}
struct ${label} { ${attribute} ${result or 'void '}method(${parameters}); };
{% elif what == 'constructor' %}
struct ${label} { ${attribute} ${label}(${parameters}); };
{% elif what == 'enum' %}
enum ${attribute} ${label} { ${label}_${'value' if 'enum_constant' in sample.declarations else 'constant'} };
{% elif what == 'enum_constant' %}
enum { ${label} ${attribute} };
{% elif what == 'typedef' %}
${attribute} typedef int ${label};
{% elif what == 'namespace' %}
namespace ${attribute ~ ' ' ~ label if in_brackets else label ~ ' ' ~ attribute} {}
{% elif what == 'objc_method' %}
@interface ${label} - (${(result or 'void') | trim})method${':(int)first second:(int)second third:(int)third' if names_parameters else parameters | replace('int', ':(int)first')} ${attribute}; @end
{% elif what in ['for', 'while', 'do', 'if', 'block'] %}
void ${label}(int count) { ${attribute} ${statement(what, '--count;')} }
{% elif what == 'objc_interface' %}
${attribute} @interface ${label} @end
{% elif what == 'objc_protocol' %}
${attribute} @protocol ${label} @end
{% elif what == 'objc_property' %}
@interface ${label} @property int value ${attribute}; @end
{% endif %}
{% endmacro %}
