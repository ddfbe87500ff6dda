{% macro integer(value) -%}
${{-2147483648: 'INT32_MIN', 2147483647: 'INT32_MAX', 4294967295: 'UINT32_MAX'}[value] or value ~ ('u' if value > 2147483647 else '')}
{%- endmacro %}

{## The handler's variable. No argument's own name has a `_`. ##}
{% macro local(arg) -%}
${arg.name}${'_' if arg.name is matching('\\A(?:AL|D|E|T|St|Item|Patterns?|Expanded|ParenListExpr|Word|Whole|Class|Member|Do|Repeats|Substitute|Expr|FunctionDecl|IdentifierInfo|SmallVector|StringRef|TypeSourceInfo|AttrArgValue|Arg\\d+|.*Attr)\\z')}
{%- endmacro %}

{## Its name in the record. ##}
{% macro stored(arg) -%}
${arg.name}${'Expr' if arg.is_expression and arg.type != 'expr'}
{%- endmacro %}

{## TableGen's accessor for a list. ##}
{% macro range_of(arg) -%}
${stored(arg)[0] | lower}${stored(arg)[1:]}
{%- endmacro %}

{## That of one value, with the space or `*` that a name follows. ##}
{% macro type_of(arg, inside=false) -%}
${{'string': 'StringRef ', 'identifier': ('const ' if tree.identifiers_are_const else '') ~ 'IdentifierInfo *', 'function': 'FunctionDecl *', 'param': 'unsigned ', 'expr': 'Expr *',
   'type': 'TypeSourceInfo *', 'enum': ('' if inside else name ~ 'Attr::') ~ arg.name ~ 'Type '}[arg.type] or arg.type ~ ' '}
{%- endmacro %}

{% macro default_of(arg, context='S.Context') %}
{% if arg.type == 'string' %}
${arg.default | quote}
{% elif arg.type == 'identifier' %}
&${context}.Idents.get("${arg.default}")
{% elif arg.type == 'enum' %}
${name}Attr::${arg.name}_${arg.default | camel}
{% elif arg.type == 'bool' %}
${arg.default | lower}
{% else %}
${integer(arg.default)}
{% endif %}
{% endmacro %}

{## Whether two attributes differ. Each ends in its `.` or `->`. ##}
{% macro differ(one, other) -%}
{% for arg in args %}
  {% set getter = ('given' if arg.is_nullable and arg.type != 'identifier' else 'get') ~ arg.name ~ '()' %}
  {% set first, second = one ~ getter, other ~ getter %}
  {% set same = {'expr': 'AttrArgValue::isSame(Context, ', 'type': 'Context.hasSameType(' if not arg.is_nullable}[arg.type] %}
${'!' ~ same ~ first ~ ', ' ~ second ~ ')' if same else first ~ ' != ' ~ second}${' || ' if not loop.last}{% endfor %}
{%- endmacro %}
