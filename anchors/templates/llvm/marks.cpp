{## How LLVM's code asks a function for the mark. ##}
{% set keys = string_keys | map('quote') | list if kind == 'string'
              else [ir_name | quote] if kind == 'metadata' else ['Attribute::' ~ kind_name] %}
{% set get, has = ('getMetadata', 'getMetadata') if kind == 'metadata' else ('getFnAttribute', 'hasFnAttribute') %}
