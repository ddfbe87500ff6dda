{% from "clang/arguments.cpp" import stored %}
{% from "clang/members.cpp" import members %}
{% from "clang/record_parts.td" import format_parents, list_spellings %}
{% set spelled %}
${list_spellings(has_gnu_spelling)}
{% for form in forms %}
  {% if form.class == 'brackets' %}
    {## TableGen wants a standard attribute's date. This is that of brackets themselves. ##}
    {% for class in {'C++': ['CXX11'], 'C': ['C2x', 'C23']}[form.only_in] or ['CXX11', 'C2x', 'C23'] if class in tree.classes %}
      ${class}<"${form.namespace}", "${form.word}"${', 201103' if not form.namespace and class in tree.dated_spellings}>,
    {% endfor %}
  {% else %}
    ${'GNU' if form.class == 'gnu' else 'Declspec'}<"${form.word}">,
  {% endif %}
{% endfor %}
{% endset %}
{% macro argument(arg) %}
{% set optional = ', /*opt=*/1' if arg.is_optional else '' %}
{% set variadic = 'Variadic' if arg.many else '' %}
{% if arg.type == 'enum' %}
${variadic}EnumArgument<"${arg.name}", "${arg.name}Type",${' /*is_string=*/' ~ (1 if arg.quoted else 0) ~ ',' if tree.enum_is_string}
                           [${arg['values'] | map('quote') | join(', ')}],
                           [{% for word in arg['values'] %}"${arg.name}_${word | camel}"${', ' if not loop.last}{% endfor %}]${optional}>
{% elif arg.is_expression %}
${variadic}ExprArgument<"${stored(arg)}"${optional}>
{% else %}
${variadic}${arg.type | capitalize}Argument<"${arg.name}"${optional}>
{% endif %}
{% endmacro %}
{% set base = 'StmtAttr' if is_on_statements and not is_on_declarations
              else 'DeclOrStmtAttr' if is_on_statements and 'DeclOrStmtAttr' in tree.classes
              else 'InheritableParamAttr' if is_on_parameter else 'InheritableAttr' %}
def ${name} : ${format_parents(base, targets)} {
{% if doc and not spelling %}
${doc | prose('plain', '', 75) | sub('^', '  // ')}
{% endif %}
  let Spellings = [${spelled | split | join(' ') | trim(',')}];
{## Without statement subjects, the statement's handler checks its class. ##}
{% set listed_records = subject_records if tree.statement_subjects else subject_records | reject('in', tree.statements) | list %}
{% if is_on_statements and listed_records %}
  let Subjects = SubjectList<[${listed_records | join(', ')}], ${'Error' if wrong_subject == 'error' else 'Warn'}Diag, "${subjects_in_words}">;
{% elif subject_records and not is_on_statements %}
  let Subjects = SubjectList<[${subject_records | join(', ')}]${', ErrorDiag' if spelling and wrong_subject == 'error'}>;
{% endif %}
{% for arg in args %}
${'  let Args = [' if loop.first else '              '}${argument(arg)}${'];' if loop.last else ','}
{% endfor %}
{% if has_late_word and spelling %}
  let StrictEnumParameters = 1;
{% endif %}
{% if languages %}
  let LangOpts = [{% for one in languages %}${one if one in tree.languages else 'LangOpt<"' ~ one ~ '">'}${', ' if not loop.last}{% endfor %}];
{% endif %}
{% if host %}
  // The parser takes it for AT_${host.kind}, and Sema tells it by the target.
  {% if host.is_shared_kind %}
  let ParseKind = "${host.kind}";
  {% endif %}
{% endif %}
{% if host or not spelling %}
  let SemaHandler = 0;
{% elif is_on_declarations and not has_case %}
  let SimpleHandler = 1;
{% endif %}
{% set our_members = members() | trim %}
{% if our_members or own_code.members %}
  let AdditionalMembers = [{
  {% if our_members %}
${our_members | verbatim(4)}
  {% endif %}
  {% if own_code.members %}
${own_code.members | verbatim(4)}
  {% endif %}
  }];
{% endif %}
{% if spelling %}
  let Documentation = [${name}Docs];
{% else %}
  let Documentation = [${'InternalOnly' if 'InternalOnly' in tree.records else 'Undocumented'}];
{% endif %}
}
