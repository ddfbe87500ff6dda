{% from "clang/record_parts.td" import format_parents, list_spellings %}
{## An address space is only a qualifier, so it needs no class in the AST. ##}
def ${name} : ${format_parents('DeclOrTypeAttr' if is_convention else 'TypeAttr', target_records)} {
  let Spellings = [${list_spellings(true) | split | join(' ') | trim(',')}];
{% if not is_convention %}
  let ASTNode = 0;
{% endif %}
  let Documentation = [${name}Docs];
}
