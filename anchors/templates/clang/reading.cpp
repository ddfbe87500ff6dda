{## Sema reads the arguments of a parsed attribute, or substitutes those of a template's. Either is `AL`. ##}
{% from "clang/arguments.cpp" import default_of, integer, local, range_of, stored, type_of %}
{% from "clang/sema.cpp" import quoted_name %}

{% macro reject_type(position, wanted, bail) %}
S.Diag(AL.getLoc(), diag::err_attribute_argument_n_type) << ${quoted_name} << ${position} << AANT_Argument${wanted};
${bail}
{% endmacro %}

{## Reads a string, a word or a type. ##}
{% macro read_text(arg, index, position, value, bail) %}
{% set word = 'Word' if arg.many else 'Arg' ~ position %}
{% if arg.type == 'type' %}
  {% if not arg.is_nullable %}
  if (!AL.hasParsedType()) {
    S.Diag(AL.getLoc(), diag::err_attribute_wrong_number_arguments) << AL << 1;
    ${bail}
  }
  {% endif %}
  QualType Arg1 = S.GetTypeFromParser(AL.getTypeArg(), &${value});
  if (!${value})
    ${value} = S.Context.getTrivialTypeSourceInfo(Arg1, AL.getLoc());
{% elif arg.type == 'string' %}
  if (!S.checkStringLiteralArgumentAttr(AL, ${index}, ${value}))
    ${bail}
  // Bitcode ends a string at its first NUL.
  if (${value}.contains('\0')) {
    ${reject_type(position, 'String', bail)}
  }
  {% if arg.forbids_comma %}
  if (${value}.contains(',')) {
    S.Diag(AL.getLoc(), diag::err_${name | snake}_no_comma) << ${quoted_name};
    ${bail}
  }
  {% endif %}
{% else %}
  {% set identifier = 'AL.getArgAsIdent(' ~ index ~ ')->' ~ ('Ident' if tree.identifier_is_a_field else 'getIdentifierInfo()') %}
  {% if arg.quoted %}
  StringRef ${word};
  if (!S.checkStringLiteralArgumentAttr(AL, ${index}, ${word}))
    ${bail}
  {% else %}
  if (!AL.isArgIdent(${index})) {
    ${reject_type(position, 'Identifier', bail)}
  }
  ${value if arg.type == 'identifier' else 'IdentifierInfo *' ~ word} = ${identifier};
  {% endif %}
  {% if arg.type == 'enum' %}
  if (!${name}Attr::ConvertStrTo${arg.name}Type(${word}${'->getName()' if not arg.quoted}, ${value})) {
    S.Diag(AL.getLoc(), diag::${'err_attribute_unknown_word' if wrong_subject == 'error' else 'warn_attribute_type_not_supported'}) << ${quoted_name} << ${'&S.Context.Idents.get(' ~ word ~ ')' if arg.quoted else word};
    ${bail}
  }
  {% endif %}
{% endif %}
{% endmacro %}

{## The call that reads the expression `source`. ##}
{% macro check(arg, source, position, value) -%}
{% if arg.type == 'function' %}
checkFunctionArgument(S, AL, ${source}, diag::err_${name | snake}_function, ${value})
{%- elif arg.type == 'param' %}
checkParameterArgument(S, AL, ${source}, ${position}, D, ${value})
{%- elif arg.type == 'expr' %}
checkExprArgument(S, ${source}, ${value})
{%- else %}
check${'Signed' if arg.type == 'int' else 'Unsigned'}Argument(S, AL, ${source}, ${position}, ${integer(arg.min)}, ${integer(arg.max)}, ${value})
{%- endif %}
{%- endmacro %}

{% macro is_folded(arg) -%}
${'yes' if arg.is_expression and arg.type not in ['function', 'expr']}
{%- endmacro %}

{% macro read_one(arg, index, bail, substitutes) %}
{% set value, source = local(arg), 'Arg' ~ (index + 1) %}
{% set is_text = arg.type in ['string', 'identifier', 'enum', 'type'] %}
{% if substitutes and arg.is_nullable and arg.type == 'type' %}
  TypeSourceInfo *${value} = AL.get${arg.name}Loc();
  if (${value} && !(${value} = Substitute(${value})))
    ${bail}
{% elif substitutes and arg.is_nullable and arg.type == 'expr' %}
  Expr *${value} = AL.get${arg.name}();
  if (${value} && !${check(arg, 'Substitute(' ~ value ~ ').get()', index + 1, value)})
    ${bail}
{% elif substitutes and arg.type == 'type' %}
  TypeSourceInfo *${value} = Substitute(AL.get${arg.name}Loc());
  if (!${value})
    ${bail}
{% elif substitutes and not arg.is_expression %}
  auto ${value} = AL.get${arg.name}();
{% elif substitutes %}
  ${type_of(arg)}${value};
  Expr *${source} = Substitute(AL.get${stored(arg)}()).get();
  if (!${source} || !${check(arg, source, index + 1, value)})
    ${bail}
{% else %}
  ${type_of(arg)}${value}${' = nullptr' if arg.is_nullable or arg.type == 'type' else ' = ' ~ default_of(arg) | trim if arg.is_optional};
  {% if not is_text %}
  Expr *${source} = getArgumentExpr(AL, ${index});
    {% if args[-1].many and args[-1].is_expression and tree.parser_checks_packs %}
  if (${source} && isa<PackExpansionExpr>(${source})) {
    ${reject_type(index + 1, 'ConstantExpr', bail)}
  }
    {% endif %}
    {% if arg.is_plain and tree.common_info %}
  if (${source} && ${source}->isInstantiationDependent()) {
    ${reject_type(index + 1, 'IntegerConstant', bail)}
  }
    {% endif %}
  if (${'AL.getNumArgs() > ' ~ index ~ ' && ' if arg.is_optional}!${check(arg, source, index + 1, value)})
    ${bail}
  {% elif arg.is_optional %}
  if (${'AL.hasParsedType()' if arg.type == 'type' else 'AL.getNumArgs() > ' ~ index}) {
    ${read_text(arg, index, index + 1, value, bail)}
  }
  {% else %}
  ${read_text(arg, index, index + 1, value, bail)}
  {% endif %}
{% endif %}
{% endmacro %}

{% macro read_many(arg, index, bail, substitutes) %}
{% set values, sources = local(arg), 'Arg' ~ (index + 1) %}
{% set keeps_sources = arg.is_expression and arg.type != 'expr' %}
{% if substitutes and not arg.is_expression %}
  auto ${values} = llvm::to_vector<4>(AL.get${arg.name}());
{% else %}
  SmallVector<${type_of(arg) | trim}, 4> ${values};
  {% if keeps_sources %}
  SmallVector<Expr *, 4> ${sources};
  {% endif %}
  {% if substitutes %}
  // Substituting the list as a whole expands its packs.
  SmallVector<Expr *, 4> Patterns(AL.${range_of(arg)}_begin(), AL.${range_of(arg)}_end());
  Expr *Pattern = ParenListExpr::Create(S.Context, AL.getLoc(), Patterns, AL.getLoc());
  auto *Expanded = cast_or_null<ParenListExpr>(Substitute(Pattern).get());
  if (!Expanded)
    ${bail}
  {% endif %}
  for (unsigned I = ${0 if substitutes else index}; I < ${'Expanded->getNumExprs' if substitutes else 'AL.getNumArgs'}(); ++I) {
    ${type_of(arg)}Item;
  {% if substitutes %}
    Expr *E = Expanded->getExpr(I);
    if (!${check(arg, 'E', 'I + ' ~ (index + 1), 'Item')})
      ${bail}
  {% elif arg.is_expression %}
    Expr *E = getArgumentExpr(AL, I);
    if (!${check(arg, 'E', 'I + 1', 'Item')})
      ${bail}
  {% else %}
    ${read_text(arg, 'I', 'I + 1', 'Item', bail)}
  {% endif %}
    ${values}.push_back(Item);
  {% if keeps_sources %}
    ${sources}.push_back(${'AttrArgValue::fold(S.Context, E, Item)' if is_folded(arg) else 'E'});
  {% endif %}
  }
{% endif %}
{% endmacro %}

{## Declares the attribute `A`, once its arguments and the spec's own check have passed. ##}
{% macro construct(bail, subject, substitutes=false) %}
{% for arg in args %}
  ${(read_many if arg.many else read_one)(arg, loop.index0, bail, substitutes)}
  {% if args | length > 1 %}

  {% endif %}
{% endfor %}
{% for arg in args %}
  {% if is_folded(arg) and not arg.many %}
  Arg${loop.index} = AttrArgValue::fold(S.Context, Arg${loop.index}, ${local(arg)});
  {% endif %}
{% endfor %}
{% set values %}
{% for arg in args %}
  {% set kept = 'Arg' ~ loop.index if arg.is_expression and arg.type != 'expr' else local(arg) %}
, ${kept ~ '.data(), ' ~ kept ~ '.size()' if arg.many else kept}{% endfor %}
{% endset %}
{% if tree.common_info %}
  ${name}Attr A(S.Context, AL${values});
{% else %}
  ${name}Attr A(AL.getRange(), S.Context${values}, AL.getAttributeSpellingListIndex());
{% endif %}
{% if host and not substitutes %}
  // The parser has numbered the spellings of another attribute.
  A.setAttributeSpellingListIndex(0);
{% endif %}
{% if own_code.check %}
  if (${'!A.isDependent() && ' if can_be_dependent}!check${name}Attr(S, ${subject}, AL.getLoc(){% for arg in args %}, ${local(arg)}{% endfor %}))
    ${bail}
{% endif %}
{% endmacro %}

{## What Clang checks by itself for an attribute that it knows. `classes` are those of `subject`. ##}
{% macro check_by_hand(subject, classes, bail) %}
{% set required = args | rejectattr('is_optional') | rejectattr('many') | list | length %}
{% set is_list = args | selectattr('many') | list %}
{% if classes %}
  if ({% for class in classes %}!isa<${class}>(${subject})${' && ' if not loop.last}{% endfor %}) {
    S.Diag(AL.getLoc(), diag::${'err' if wrong_subject == 'error' else 'warn'}_attribute_wrong_decl_type_str) << AL${' << 0' if tree.keywords_in_diagnostics} << "${subjects_in_words}";
    ${bail}
  }
{% endif %}
{% for bound, count in ([['Exactly', required]] if required == args | length
                        else ([['AtLeast', required]] if required else []) + ([] if is_list else [['AtMost', args | length]])) %}
  {% if tree.count_checks_are_static %}
  if (!checkAttribute${bound | replace('Exactly', '')}NumArgs(S, AL, ${count}))
  {% else %}
  if (!AL.check${bound}NumArgs(S, ${count}))
  {% endif %}
    ${bail}
{% endfor %}
{% endmacro %}
