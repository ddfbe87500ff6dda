{% set cc1 = '%clang_cc1 -triple x86_64-unknown-linux-gnu' %}
// RUN: %clang -### -c ${sample_argument} %s 2>&1 | FileCheck --check-prefix=DRIVER %s
// DRIVER: "-cc1" {{.*}} "${sample_argument}"

// RUN: %clang --help | FileCheck --check-prefix=HELP %s
// HELP: -f${flag}${'=<' if type != 'bool'}

// RUN: ${cc1} -emit-llvm -o - %s | FileCheck -DVALUE=${default_value if default_value < 2147483648 else default_value - 4294967296} %s
// RUN: ${cc1} ${sample_argument} -emit-llvm -o - %s | FileCheck -DVALUE=${sample_value if sample_value < 2147483648 else sample_value - 4294967296} %s
// CHECK: !{i32 1, !"-f${flag}", i32 [[VALUE]]}
{% if macro_name %}

// RUN: ${cc1} -fsyntax-only -DEXPECTED=${default_value} %s
// RUN: ${cc1} -fsyntax-only -DEXPECTED=${sample_value} ${sample_argument} %s
#if defined(EXPECTED) && ${macro_name} != EXPECTED
#error the macro has another value
#endif
{% endif %}
{% if type != 'bool' %}
  {% set invalid = max + 1 if type == 'unsigned' else 'no:such' %}

// RUN: not %clang -fsyntax-only -f${flag}=${invalid} %s 2>&1 | FileCheck --check-prefix=INVALID %s
// RUN: not ${cc1} -fsyntax-only -f${flag}=${invalid} %s 2>&1 | FileCheck --check-prefix=INVALID %s
// INVALID: error: invalid value '${invalid}' in '-f${flag}=${invalid}'; expected ${expected_values}
{% endif %}
{% if sample_value != default_value %}

// RUN: ${cc1} ${sample_argument} -emit-pch -o %t.pch %s
// RUN: not ${cc1} -include-pch %t.pch -fsyntax-only %s 2>&1 | FileCheck --check-prefix=PCH %s
// PCH: error: -f${flag} {{was|differs}}
{% endif %}
