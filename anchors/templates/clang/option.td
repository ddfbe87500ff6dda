{% set help = "Give every function that is defined the '" ~ spelling ~ "' attribute" %}
{% set shown = '[], [ClangOption, CC1Option]' if tree.options_have_visibility else '[CC1Option]' %}
{% if tree.option_classes %}
defm mark_${name | snake} : BoolFOption<"${flag}",
  CodeGenOpts<"Mark${name}">, DefaultFalse,
  PosFlag<SetTrue, ${shown},
          "${help}">,
  NegFlag<SetFalse, ${shown}>>;
{% elif item == 'mark_' %}
def fmark_${name | snake} : Flag<["-"], "f${flag}">,
  Group<f_Group>, Flags<[CC1Option]>,
  HelpText<"${help}">;
{% else %}
def fno_mark_${name | snake} : Flag<["-"], "fno-${flag}">,
  Group<f_Group>, Flags<[CC1Option]>;
{% endif %}
