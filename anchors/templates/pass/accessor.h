{% macro function(head, body) %}
{% if (head ~ body) | length <= 73 %}
  ${head} { ${body} }
{% else %}
  ${head} {
    ${body}
  }
{% endif %}
{% endmacro %}
{% macro getter(arg, is_list) %}
{% set type = {'int': 'int', 'unsigned': 'unsigned', 'param': 'unsigned', 'bool': 'bool', 'function': 'Function *',
               'enum': arg.name ~ 'Type'}[arg.type] or 'StringRef' %}
{% set result = 'std::vector<' ~ type ~ '>' if is_list else type %}
{% if arg.type == 'enum' %}
  {% set words = arg['values'] | map('camel') | map('sub', '\\A', arg.name ~ '_') | list %}
  {% if (type ~ words | join(', ')) | length <= 67 %}
  enum ${type} { ${words | join(', ')} };
  {% else %}
  enum ${type} {
    ${words | join(',\n    ')}
  };
  {% endif %}
{% endif %}
${function(result ~ (' ' if result[-1] != '*') ~ 'get' ~ arg.name ~ '() const',
           'return ' ~ ('values' if is_list else 'value') ~ '<' ~ type ~ '>("' ~ arg.name ~ '");')}
{% endmacro %}
{% macro describe() %}
  static MarkForm describe() {
    MarkForm Form;
    Form.Spelling = ${title | quote};
    Form.Name = ${ir_name | quote};
{% if kind in ['enum', 'int', 'existing'] %}
    Form.Enumerator = Attribute::${kind_name};
{% endif %}
{% if is_return_attribute %}
    Form.IsOnResult = true;
{% endif %}
{% if marks_calls_by_callee %}
    Form.IsOnCalls = true;
{% endif %}
{% if repeatable %}
    Form.IsRepeatable = true;
{% endif %}
{% for arg in args if kind != 'enum' %}
    Form.Arguments.emplace_back();
    Form.Arguments.back().Name = ${arg.name | quote};
    Form.Arguments.back().Type = ${arg.type | quote};
    Form.Arguments.back().Key = ${arg.string_key | quote};
  {% if arg.many %}
    Form.Arguments.back().IsList = true;
  {% endif %}
  {% for word in arg['values'] %}
    Form.Arguments.back().Words.push_back(${word | quote});
  {% endfor %}
{% endfor %}
{% for reader in mark_readers %}
    Form.Readers.push_back(mark_readers::${reader});
{% endfor %}
    return Form;
  }
{% endmacro %}
struct ${name}Mark : Mark {
  using Mark::Mark;
{% for arg in args if kind != 'enum' %}
${getter(arg, arg.many or repeatable)}
{% endfor %}
{% if tree is defined %}
${describe()}
{% endif %}
};

/// Converts to false if Place lacks the mark. Marks.h lists the types of Place.
{% if name | length <= 11 %}
template <typename PlaceT> ${name}Mark get${name}(const PlaceT &Place) {
{% else %}
template <typename PlaceT>
${['const PlaceT &Place'] | pack(name ~ 'Mark get' ~ name ~ '(', ') {')}
{% endif %}
  static const MarkForm Form = ${'findMarkForm("' ~ name ~ '")' if tree is undefined else name ~ 'Mark::describe()'};
  return {Form, Place};
}
