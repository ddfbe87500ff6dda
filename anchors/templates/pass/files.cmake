{% set library = 'user_passes' if is_plugin else 'LLVMCodeGen' if stage == 'machine' else 'LLVMTransformUtils' %}
{% macro escape(text) %}${text | replace('\\', '\\\\') | replace('"', '\\"') | replace('$', '\\$')}{% endmacro %}
# The files and flags of ${name}.
{% if files %}
target_sources(${library} PRIVATE
  {% for file in files %}
  "${file.path}"
  {% endfor %}
  )
{% endif %}
{% for file in files if not file.is_source and file.path is matching('(?i)\\.(?:c|cc|cpp|cxx|c\\+\\+)\\z') %}
set_property(SOURCE "${file.path}" PROPERTY HEADER_FILE_ONLY ON)
{% endfor %}
{% if compile_options %}
set_source_files_properties(
  "${name}.cpp"
  {% for file in files if file.is_source %}
  "${file.path}"
  {% endfor %}
  PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON
  COMPILE_OPTIONS "{% for option in compile_options %}${escape(option.flag)}${'${CMAKE_CURRENT_SOURCE_DIR}/' ~ escape(option.path) if option.path}${';' if not loop.last}{% endfor %}"
  )
{% endif %}
{% if link_options %}
target_link_libraries(${library} PRIVATE ${link_options | join(' ')})
{% endif %}
