{% from "tests/uses.c" import alone, applied, companions, declare, in_brackets, marked, names_functions, preamble, required_result, signature, use, values %}
{% set command = (['// RUN: %clang_cc1 -fsyntax-only -verify'] + sample.flags) | join(' ') %}
{% set first = sample.declarations | first | default(none) %}
{% set required = args | rejectattr('is_optional') | rejectattr('many') | list | length %}
{% set is_list = args | selectattr('many') | list %}
{% set can_be_redeclared = first in ['function', 'parameter', 'variable', 'thread_variable'] %}
{## Newer trees quote the namespace too. ##}
{% set quoted = ('' if in_brackets else "'") ~ spelling ~ "'" %}
{% set it = quoted ~ ' attribute' %}
{% set is_statement = first in ['for', 'while', 'do', 'if', 'block'] %}
{% macro wrong_value(index, fault, value, level, message) %}
{## MiniJinja does not capture a name that a macro only slices. ##}
{% set good = values %}
${declare(first, args[index].name | snake ~ '_' ~ fault, use(spelling, good[:index] + [value] + good[index + 1:]))} // expected-${level} {{${message}}}
{% endmacro %}
{% macro reports(ending) %}
// expected-error {{${quoted}${(diagnostics | selectattr('name', 'eq', 'err_' ~ name | snake ~ '_' ~ ending) | first).text[2:]}}}
{% endmacro %}
{% macro count(number) -%}
${number} argument${'s' if number != 1}
{%- endmacro %}
{% if sample.sema in ['cxx', 'objcxx'] %}
${command} -triple ${sample.triple} -std=c++11 %s
{% else %}
${command} -triple ${sample.triple}${' -std=c11' if 'prototype' in requires} %s
  {% if not sample.is_c_only %}
${command} -triple ${sample.triple} -x ${'objective-c++' if sample.sema == 'objc' else 'c++'} -std=c++11 %s
  {% endif %}
{% endif %}
{% if sample.is_gated %}
${command} -triple ${sample.other_triple} -DOTHER_TARGET %s
{% endif %}
{% if sample.other_language %}
${command} -triple ${sample.triple} -x ${sample.other_language} -DOTHER_LANGUAGE %s
{% endif %}

{% if names_functions %}
${preamble()}

{% endif %}
{% if sample.is_gated %}
#ifdef OTHER_TARGET
${alone(spelling, values)} int other_target(void); // expected-warning {{${quoted ~ ' ignored' if in_brackets else "unknown attribute '" ~ spelling ~ "' ignored" if has_gnu_spelling else "__declspec attribute '" ~ spelling ~ "' is not supported"}}}
#else
{% endif %}
{% if sample.other_language %}
#ifdef OTHER_LANGUAGE
${alone(spelling, values)} int other_language(void); // expected-warning {{${it} ignored}}
#else
{% endif %}
{% if in_brackets %}
#ifdef __cplusplus
#if !__has_cpp_attribute(${sample.scope}${spelling})
#error the attribute is unknown
#endif
#endif
{% else %}
#if !${'__has_attribute' if has_gnu_spelling else '__has_declspec_attribute'}(${spelling})
#error the attribute is unknown
#endif
{% endif %}

{% if sample.declarations and sample.is_predictable %}
  {% for what in sample.declarations | unique %}
${declare(what, 'on_' ~ what, marked)}
  {% endfor %}
  {% if companions and not in_brackets %}
${declare(first, 'after_what_it_needs', companions | trim ~ ' ' ~ alone(spelling, values))}
  {% endif %}
  {% for alias in aliases %}
${declare(first, 'spelled_' ~ alias, use(alias, values))}
  {% endfor %}
  {% if required < args | length %}
${declare(first, 'with_defaults', use(spelling, values[:required]))}
  {% endif %}
  {% if is_list %}
${declare(first, 'with_a_list', use(spelling, values + [args[-1].other_sample]))}
  {% endif %}
  {% if can_be_redeclared or is_statement or first in ['field', 'record', 'method', 'constructor'] %}
    {% set call = applied(spelling, values) | trim %}
    {% set spaces = ([built_in_namespace] if built_in_namespace else []) + namespaces %}
    {% if 'declspec' in syntax and has_gnu_spelling and not is_statement %}
${declare(first, 'in_declspec', '__declspec(' ~ call ~ ')' ~ companions)}
    {% endif %}
    {% set in_cxx = forms | selectattr('class', 'eq', 'brackets') | rejectattr('only_in', 'eq', 'C') | list %}
    {% for form in forms if form.class == 'gnu' or form.class == 'declspec' and not is_statement %}
      {% set call = applied(form.word, values) | trim %}
${declare(first, 'in_form_' ~ loop.index, ('__attribute__((' ~ call ~ '))' if form.class == 'gnu' else '__declspec(' ~ call ~ ')') ~ companions)}
    {% endfor %}
    {% if (spaces or in_cxx) and not sample.is_c_only %}
#ifdef __cplusplus
      {% for form in in_cxx %}
${declare(first, 'in_brackets_' ~ loop.index, '[[' ~ form.namespace ~ ('::' if form.namespace else '') ~ applied(form.word, values) | trim ~ ']]' ~ companions)}
      {% endfor %}
      {% for space in spaces %}
${declare(first, 'in_namespace_' ~ space, '[[' ~ space ~ '::' ~ call ~ ']]' ~ companions)}
      {% endfor %}
#endif
    {% endif %}
  {% endif %}

{% endif %}
{% if sample.declarations %}
  {% set exactly = 'takes no arguments' if not args else 'takes one argument' if required == 1
                   else 'requires exactly ' ~ count(required) %}
  {% if not is_list and not args | selectattr('type', 'eq', 'type') | list %}
${declare(first, 'too_many_arguments', use(spelling, values + ['1']))} // expected-error {{${it} ${exactly if required == args | length else 'takes no more than ' ~ count(args | length)}}}
  {% endif %}
  {% if required %}
${declare(first, 'too_few_arguments', use(spelling, []))} // expected-error {{${it} ${exactly if required == args | length else 'takes at least ' ~ count(required)}}}
  {% endif %}
  {% for arg in args %}
    {% set wants = it ~ ' requires parameter ' ~ loop.index ~ ' to be an ' %}
    {% if arg.type == 'string' or arg.quoted %}
${wrong_value(loop.index0, 'is_no_string', '1', 'error-re', '{{' ~ it ~ ' requires a string|expected string literal as argument of ' ~ ('.*' if in_brackets else '') ~ it ~ '}}')}
    {% elif arg.type in ['identifier', 'enum'] %}
${wrong_value(loop.index0, 'is_no_word', '1', 'error', wants ~ 'identifier')}
    {% elif arg.type == 'function' %}
${wrong_value(loop.index0, 'is_no_function', '1', 'error', it ~ ' requires the name of one function')}
    {% elif arg.type == 'param' %}
${wrong_value(loop.index0, 'is_out_of_bounds', '9', 'error', it ~ ' parameter ' ~ loop.index ~ ' is out of bounds')}
    {% elif arg.type not in ['expr', 'type'] %}
${wrong_value(loop.index0, 'is_no_integer', '"text"', 'error', wants ~ 'integer constant')}
${wrong_value(loop.index0, 'is_too_large', arg.max + 1, 'error',
              'integer constant expression evaluates to value 4294967296 that cannot be represented in a 32-bit unsigned integer type'
              if arg.max == 4294967295 else it ~ ' requires integer constant between ' ~ arg.min ~ ' and ' ~ arg.max ~ ' inclusive')}
    {% endif %}
    {% if arg.type == 'string' and arg.forbids_comma %}
${wrong_value(loop.index0, 'has_a_comma', '"a,b"', 'error', it ~ ' requires strings without a comma')}
    {% endif %}
    {% if arg.type == 'enum' %}
${wrong_value(loop.index0, 'is_unknown', '"no_such_value"' if arg.quoted else 'no_such_value', wrong_subject, it ~ " argument not supported: 'no_such_value'")}
    {% endif %}
  {% endfor %}
  {% set otherwise = use(spelling, args | map(attribute='other_sample') | list) %}
  {% set numbers = args | selectattr('is_expression') | selectattr('type', 'in', ['int', 'unsigned', 'bool', 'param']) | list %}
  {% if numbers and sample.is_predictable and not sample.is_c_only and not has_late_word and not args[0].many and first in ['function', 'for', 'while', 'do', 'block'] %}
    {% set written %}{% for arg in args %}${'(Value)' if arg.name == numbers[0].name else arg.sample}${', ' if not loop.last}{% endfor %}{% endset %}

#ifdef __cplusplus
template <long long Value> ${declare(first, 'dependent', use(spelling, [written]))}
void instantiates() { (void)&dependent<${numbers[0].sample}>; }
#endif
  {% endif %}
  {% if otherwise != marked and sample.is_predictable and repeatable %}

${declare(first, 'two_values', marked ~ ' ' ~ otherwise)}
  {% elif otherwise != marked and sample.is_predictable %}
    {% set twice = ('' if in_brackets else 'attribute ') ~ quoted ~ " is already applied with different " ~ tree.duplicate_wording | first | default('arguments') %}

${declare(first, 'two_values', marked ~ ' ' ~ otherwise)} // expected-warning {{${twice}}} expected-note {{previous attribute is here}}
    {% if can_be_redeclared %}
${declare(first, 'redeclared', marked)} // expected-note {{previous attribute is here}}
${declare(first, 'redeclared', otherwise)} // expected-warning {{${twice}}}
    {% endif %}
  {% endif %}
  {## Clang may then name the implied attribute in place of ours. ##}
  {% set implies_an_exclusion = attached | select('in', tree.clang_exclusion.all('members')) | list %}
  {% for other in sample.excluded if sample.is_predictable %}

${marked} __attribute__((${other})) ${required_result or 'int '}with_${other}(${signature or 'void'}); // expected-error {{${"'" ~ other ~ "' and " ~ quoted ~ ' ' if not in_brackets and not implies_an_exclusion}attributes are not compatible}} expected-note {{conflicting attribute is here}}
  {% endfor %}
  {% set callable = sample.declarations | select('in', ['function', 'method', 'objc_method']) | first | default(none) %}
  {% for requirement in (requires + ['pointer'] if needs_pointer else requires) | unique %}
    {% set label, report = 'breaks_' ~ requirement, reports(requirement) %}

    {% if requirement in ['pointer', 'integer'] %}
${declare(first, label, marked, 'float ')} ${report}
    {% elif requirement == 'not_member' and not sample.is_c_only %}
#ifdef __cplusplus
${declare('method', label, marked)} ${report}
#endif
    {% elif requirement == 'prototype' and 'function' in sample.declarations %}
#ifndef __cplusplus
${marked} ${required_result or 'int '}${label}(); ${report}
#endif
    {% elif requirement in ['not_variadic', 'no_parameters'] and callable %}
${declare(callable, label, marked, parameters='int, ...' if requirement == 'not_variadic' else 'int')} ${report}
    {% elif requirement in ['returns_void', 'returns_value'] and callable %}
${declare(callable, label, marked, 'int ' if requirement == 'returns_void' else 'void ')} ${report}
    {% endif %}
  {% endfor %}
  {% if marks_fields and sample.is_predictable and not requires %}

struct has_bit_field { ${marked} int field : 3; }; ${reports('whole_field')}
  {% endif %}
  {## One that it implies is always there. A check of the user's could reject it first. ##}
  {% set missing = needs | reject('in', attached) | list %}
  {% if missing and not own_code.check %}
    {% for what in sample.declarations | unique %}

${declare(what, 'alone_on_' ~ what, alone(spelling, values))}{% for other in missing %} ${reports('needs_' ~ other | snake)}{% endfor +%}
    {% endfor %}
  {% endif %}
{% endif %}

{% if is_on_statements and 'Stmt' not in subject_records and 'CompoundStmt' not in subject_records %}
${declare('block', 'wrong_statement', alone(spelling, values))} // expected-${wrong_subject} {{${it} only applies to ${sample.subjects_in_words}}}
{% endif %}
{% if not is_on_declarations %}
${declare('function', 'on_declaration', alone(spelling, values))} // expected-error {{${it} cannot be applied to a declaration}}
{% elif sample.wrong_declaration %}
${declare(sample.wrong_declaration, 'wrong_subject', alone(spelling, values))} // expected-${wrong_subject} {{${it} only applies to${' ' ~ sample.subjects_in_words if sample.subjects_in_words}}}
{% elif not sample.declarations %}
// expected-no-diagnostics
{% endif %}
{% if sample.other_language %}
#endif
{% endif %}
{% if sample.is_gated %}
#endif
{% endif %}
