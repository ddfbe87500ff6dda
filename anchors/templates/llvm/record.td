{% set intersection = ', IntersectPreserve' if tree.kind_intersection else '' %}
{% set places = ', [' ~ properties | join(', ') ~ ']' if tree.kind_properties else '' %}
${(ir_summary or 'See the language reference.') | prose('plain', '', 76) | sub('^', '/// ')}
def ${name} : ${kind | capitalize}Attr<"${ir_name}"${intersection}${places}>;
