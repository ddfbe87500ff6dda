{## The order is the layout of the frame. Each system has its own position for the frame record. ##}
{% set integers = range(0, 29) | map('string') | map('sub', '^', 'X') | select('in', aarch64.saved) | list %}
{% set vectors = back_ends.aarch64.vectors | select('in', aarch64.saved) | list %}
{% set registers = [
     integers + ['LR', 'FP'] + vectors,
     [aarch64_save_lists[0], 'X18'],
     ['LR', 'FP'] + integers + vectors,
     integers + ['FP', 'LR'] + vectors,
   ] %}
{% for record in aarch64_save_lists %}
  {% if record == item %}
def ${item}
${registers[loop.index0] | pack('    : CalleeSavedRegs<(add ', ')>;')}
  {% endif %}
{% endfor %}
