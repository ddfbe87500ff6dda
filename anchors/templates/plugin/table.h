{% set table, record = attribute.table, 'struct ' ~ attribute.table ~ '_record' %}
{% for arg in attribute.args if arg.type == 'enum' %}
enum {
  {% for word in arg['values'] %}
  ${[table, arg.name | snake, word | camel | snake] | join('_') | upper}${',' if not loop.last}
  {% endfor %}
};

{% endfor %}
/* One definition with ${attribute.title} in this program or shared library. */
${record} {
  void *address;
  const char *name;
{% for arg in attribute.args %}
  {% set type = {'string': 'const char *', 'identifier': 'const char *', 'function': 'void *', 'bool': 'bool ',
                 'int': 'int32_t ', 'enum': 'int32_t '}[arg.type] or 'uint32_t ' %}
  ${type}${'const *' if arg.many}${arg.name | snake};
  {% if arg.many %}
  uint32_t ${arg.name | snake}_count;
  {% endif %}
{% endfor %}
};

#if defined(_WIN32) && defined(__clang__)
/* The linker sorts the parts of a section by the text after the dollar sign. */
#ifdef __cplusplus
extern "C" {
#endif
extern const ${record} ${table}_start[1], ${table}_stop[1];
{% for bound, part in [['start', 'a'], ['stop', 'z']] %}
__attribute__((section("${table}$${part}"), selectany, aligned(sizeof(void *))))
const ${record} ${table}_${bound}[1] = {{0, 0${', 0' * (attribute.args | length + attribute.args | selectattr('many') | list | length)}}};
{% endfor %}
#ifdef __cplusplus
}
#endif
#elif defined(__APPLE__)
extern const ${record} ${table}_start[] __asm__("section$start$__DATA$${attribute.mach_o_section}");
extern const ${record} ${table}_stop[] __asm__("section$end$__DATA$${attribute.mach_o_section}");
#elif !defined(_WIN32)
/* Both are null if the table is empty. */
extern const ${record} ${table}_start[] __asm__("__start_${table}") __attribute__((weak, visibility("hidden")));
extern const ${record} ${table}_stop[] __asm__("__stop_${table}") __attribute__((weak, visibility("hidden")));
#endif
{% for function, bound in [['begin', 'start'], ['end', 'stop']] %}

#if defined(_WIN32) && !defined(__clang__)
static __inline const ${record} *${table}_${function}(void) { return 0; }
#else
__attribute__((unused)) static __inline const ${record} *${table}_${function}(void) {
  const ${record} *record = ${table}_${bound};
  /* The compiler must not know the bounds of the array. */
  __asm__("" : "+r"(record));
  {% if function == 'begin' %}
#ifdef _WIN32
  ++record;
#endif
  {% endif %}
  return record;
}
#endif
{% endfor %}
