{## Turns Clang's attribute `A` into IR. ##}

{## One value of an argument. ##}
{% macro value_of(arg) -%}
${'Value' if arg.many else 'A->get' ~ arg.name ~ '()'}
{%- endmacro %}

{% macro as_text(arg) %}
{% if arg.type == 'string' %}
${value_of(arg)}
{% elif arg.type == 'identifier' %}
${value_of(arg)}->getName()
{% elif arg.type == 'enum' %}
${name}Attr::Convert${arg.name}TypeToStr(${value_of(arg)})
{% elif arg.type == 'bool' %}
${value_of(arg)} ? "true" : "false"
{% else %}
std::to_string(${value_of(arg)})
{% endif %}
{% endmacro %}

{## In a member of CodeGenModule, declares `variable` as a function that the optimizer must keep. ##}
{% macro use_function(arg, variable) %}
llvm::Constant *${variable} = GetAddrOfFunction(${value_of(arg)});
if (!llvm::is_contained(LLVMCompilerUsed, ${variable}))
  LLVMCompilerUsed.emplace_back(${variable});
{% endmacro %}

{## Appends the values of `A` to the metadata operands `Args`. ##}
{% macro operands() %}
{% for arg in args %}
  {% set constant = 'Arg' ~ loop.index %}
  {% set is_text = arg.type in ['string', 'identifier', 'enum'] %}
  {% if arg.many %}
for (auto Value : A->get${arg.name}())${' {' if not is_text}
  {% endif %}
  {% if is_text %}
Args.push_back(llvm::MDString::get(Ctx, ${as_text(arg)}));
  {% else %}
    {% if arg.type == 'function' %}
${use_function(arg, constant)}
    {% else %}
llvm::APInt Bits${loop.index}(${1 if arg.type == 'bool' else 32}, ${value_of(arg)}${', /*isSigned=*/true' if arg.type == 'int'});
auto *${constant} = llvm::ConstantInt::get(Ctx, Bits${loop.index});
    {% endif %}
Args.push_back(llvm::ConstantAsMetadata::get(${constant}));
    {% if arg.many %}
}
    {% endif %}
  {% endif %}
{% endfor %}
{% endmacro %}

{## The metadata of `decl`, or that of a local whatever the kind. ##}
{% macro node(decl, module, context) -%}
${module ~ 'get' ~ name ~ 'Metadata(' ~ decl ~ ')' if args else 'llvm::MDNode::get(' ~ context ~ ', {})'}
{%- endmacro %}

{% set takes_several_lines = kind == 'string' and (args | length > 1 or is_joined) %}

{## `to` is a builder with its `.`, or a function or global with its `->`. Lists are read from `decl`, or else `attrs`. ##}
{% macro add(to, decl='D', module='', attrs=none) %}
{% if kind == 'metadata' %}
  ${to}setMetadata("${ir_name}", ${node(decl, module, to ~ 'getContext()')});
{% elif kind == 'annotation' %}
  ${module}annotate${name}(${decl}, ${to[:-2]});
{% elif is_joined %}
  auto Values = ${module}get${name}Values(${attrs or (decl[1:] ~ '.' if decl[0] == '&' else decl ~ '->') ~ 'getAttrs()'});
  {% if args | length != 1 %}
  ${to}addAttribute("${ir_name}");
  {% endif %}
  {% for arg in args %}
  ${to}addAttribute("${arg.string_key}", Values[${loop.index0}]);
  {% endfor %}
{% elif kind == 'int' %}
  ${to}addRawIntAttr(llvm::Attribute::${name}, A->get${args[0].name}());
{% elif kind == 'string' %}
  {% if args | length != 1 %}
  ${to}addAttribute("${ir_name}");
  {% endif %}
  {% for arg in args %}
  ${to}addAttribute("${arg.string_key}", ${as_text(arg)});
  {% endfor %}
{% else %}
  ${to}addAttribute(llvm::Attribute::${kind_name});
{% endif %}
{% endmacro %}

{## Declares a builder, which `add` can fill. ##}
{% macro builder(variable, context) %}
llvm::AttrBuilder ${variable}${'(' ~ context ~ ')' if tree.builder_needs_context};
{% endmacro %}

{## Puts a builder's attributes on a function, or on its result. ##}
{% macro attach(function, attributes) %}
{% if tree.function_helpers %}
${function}->add${'Ret' if ir.on == 'return' else 'Fn'}Attrs(${attributes});
{% else %}
${function}->addAttributes(llvm::AttributeList::${'Return' if ir.on == 'return' else 'Function'}Index, ${attributes});
{% endif %}
{% endmacro %}

{## `of` is a declaration with its `.` or `->`. ##}
{% macro if_marked(of) %}
{% if args and kind not in ['metadata', 'annotation'] and not is_joined %}
if (const auto *A = ${of}getAttr<${name}Attr>())
{% else %}
if (${of}hasAttr<${name}Attr>())
{% endif %}
{% endmacro %}

{## The whole statement. It does nothing unless the C++ `conditions` hold. ##}
{% macro lower(of, to, conditions=[], module='') %}
{% set decl = '&' ~ of[:-1] if of[-1] == '.' else of[:-2] %}
{% if conditions %}
${if_marked(of)} {
  if (${conditions | join(' && ')}) {
    ${add(to, decl, module)}
  }
}
{% elif takes_several_lines %}
${if_marked(of)} {
  ${add(to, decl, module)}
}
{% else %}
${if_marked(of)}
  ${add(to, decl, module)}
{% endif %}
{% endmacro %}

{## For the local variable or parameter `D`, at that address. ##}
{% macro mark_variable(address) %}
if (D.hasAttr<${name}Attr>())${' {' if preserves_slots}
{% if kind == 'annotation' %}
  CGM.annotate${name}(&D);
{% else %}
  markStackSlot(CGM, D, ${address}, "${ir_name}", ${node('&D', 'CGM.', 'getLLVMContext()')});
{% endif %}
{% if preserves_slots %}
  if (!SlotPreserver(D).run(${address}.get${'Base' if tree.base_pointers}Pointer()))
    CGM.Error(D.getLocation(), "'${title}' is lost in a coroutine frame");
}
{% endif %}
{% endmacro %}
