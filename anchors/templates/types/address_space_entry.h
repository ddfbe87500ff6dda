${[name | quote, number | string, spelling | quote, (keyword or '__attribute__((' ~ spelling ~ '))') | quote,
   '/*ConvertsToDefault=*/' ~ ('true' if converts_to_default else 'false'),
   section | quote if section else 'nullptr', mach_o_section | quote if section else 'nullptr'] | pack('      {', '},')}
