//! Generates a program in which callers and callees of each convention check each other.

use super::generator::{Architecture, Random, split_registers};
use llvm_attr::spec::CallingConvention;
use std::fmt::Write;

/// The types of fixtures/behaviour/conventions/runtime.h.
const TYPES: [&str; 18] = [
    "_Bool",
    "Char",
    "Short",
    "int",
    "int",
    "long",
    "long",
    "Pointer",
    "Int128",
    "float",
    "double",
    "LongDouble",
    "Vector",
    "Chars3",
    "Longs2",
    "LongAndDouble",
    "Floats3",
    "Longs5",
];
const MAX_PARAMETER_COUNT: usize = 14;

/// The arguments that the assembly caller passes on the stack.
const STACK_ARGUMENT_COUNT: usize = 2;
const FIRST_ARGUMENT_VALUE: usize = 100;
const FIRST_SAVED_VALUE: usize = 500;
const PROBE_RESULT: usize = 77;

/// Two C files and an assembly file. `callers` has `runTests`.
#[derive(Default)]
pub struct Program {
    pub callers: String,
    pub callees: String,
    pub assembly: String,
}

/// The lists of one convention on one architecture, with C's filled in.
struct Registers {
    arguments: Vec<String>,
    result: String,
    saved: Vec<String>,
}

fn join_indexed(count: usize, separator: &str, format_item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(format_item)).join(separator)
}

impl Program {
    pub fn new(
        conventions: &[CallingConvention],
        architecture: &Architecture,
        signature_count: u32,
        random: &mut Random,
    ) -> Self {
        let (mut program, mut calls) = (Self::default(), String::new());
        for convention in conventions {
            let spelling = &convention.spelling;
            for index in 0..signature_count {
                let forwarder = &conventions[random.draw_index(conventions.len())].spelling;
                let forwarder = [forwarder, spelling, "cdecl"][random.draw_index(3)];
                program.add_signature(&format!("{spelling}_{index}"), spelling, forwarder, random);
                writeln!(calls, "  test_{spelling}_{index}();").unwrap();
            }
            program.add_probe(convention, architecture);
            writeln!(program.callers, "DEFINE_RETURNED_TEST({spelling})\nint probe_caller_{spelling}(void);").unwrap();
            writeln!(calls, "  test_returned_{spelling}();\n  EXPECT(probe_caller_{spelling}() == 0);").unwrap();
        }
        writeln!(program.callers, "void runTests(void) {{\n{calls}}}").unwrap();
        program
    }

    /// The test calls `name` directly, through a pointer, and through a tail call from the convention `forwarder`.
    fn add_signature(&mut self, name: &str, convention: &str, forwarder: &str, random: &mut Random) {
        let parameter_count = 1 + random.draw_index(MAX_PARAMETER_COUNT);
        let types = Vec::from_iter((0..=parameter_count).map(|_| TYPES[random.draw_index(TYPES.len())]));
        let (result, count) = (types[parameter_count], parameter_count);
        let parameters = join_indexed(count, ", ", |index| format!("{} P{index}", types[index]));
        let arguments = join_indexed(count, ", ", |index| format!("P{index}"));
        let callee = format!("__attribute__(({convention})) {result} {name}({parameters})");
        let forward = format!("__attribute__(({forwarder})) {result} forward_{name}({parameters})");
        let checks = join_indexed(count, " ", |index| format!("CHECK(P{index}, {index});"));
        let values = join_indexed(count, " ", |index| format!("DEFINE({}, P{index}, {index});", types[index]));
        let frame = ["", "USE_BASE_POINTER;"][usize::from(random.draw_index(4) == 0)];
        let target = [name.into(), format!("pointer_{name}")][random.draw_index(2)].clone();
        let callee_code = format!(
            "__attribute__((noinline)) {callee} {{ {checks} DEFINE({result}, Result, 99); OVERWRITE_REGISTERS; return Result; }}\n\
             __typeof__({name}) *pointer_{name} = {name};\n\
             {forward} {{ return {target}({arguments}); }}\n"
        );
        let calls = [name.into(), format!("pointer_{name}"), format!("forward_{name}")].map(|target: String| {
            format!("{{ {result} Result = {target}({arguments}); CHECK_LIVE_VALUES; CHECK(Result, 99); }}")
        });
        let caller_code = format!(
            "{callee};\n{forward};\nextern __typeof__({name}) *pointer_{name};\n\
             __attribute__((noinline)) void test_{name}(void) {{ {frame} {values} {} }}\n",
            calls.map(|call| format!("{{ DEFINE_LIVE_VALUES; {call} }}")).join(" ")
        );
        self.callees += &callee_code;
        self.callers += &caller_code;
    }

    /// Adds a caller in assembly that knows only the spec, and returns 0 if the callee follows it.
    fn add_probe(&mut self, convention: &CallingConvention, architecture: &Architecture) {
        let (spelling, lists) = (&convention.spelling, &convention.target[architecture.name]);
        let get_list = |list: &Option<Vec<String>>, c_list| list.clone().unwrap_or(split_registers(c_list));
        let mut registers = Registers {
            arguments: get_list(&lists.argument_registers, architecture.c_arguments),
            result: get_list(&lists.result_registers, architecture.c_results).remove(0),
            saved: get_list(&lists.callee_saved_registers, architecture.c_saved),
        };
        registers.saved.retain(|register| register != "LR");
        let count = registers.arguments.len() + STACK_ARGUMENT_COUNT;
        let parameters = join_indexed(count, ", ", |index| format!("long P{index}"));
        let checks = join_indexed(count, " ", |index| format!("EXPECT(P{index} == {});", FIRST_ARGUMENT_VALUE + index));
        self.callees += &format!(
            "__attribute__(({spelling})) long probe_{spelling}({parameters}) {{ {checks} OVERWRITE_REGISTERS; return {PROBE_RESULT}; }}\n"
        );
        self.assembly += &registers.format_probe_caller(spelling);
    }
}

impl Registers {
    /// Uses the macros of fixtures/behaviour/conventions/macros.inc.
    fn format_probe_caller(&self, spelling: &str) -> String {
        let format_line = |operation: &str, register: &str, value: usize| {
            let kind = if register.starts_with("XMM") || register.starts_with('D') { "_vector" } else { "" };
            format!("  {operation}{kind} {}, {value}\n", register.to_lowercase())
        };
        let get_value = |index, register: &String| match self.arguments.iter().position(|argument| argument == register)
        {
            Some(argument_index) => FIRST_ARGUMENT_VALUE + argument_index,
            None => FIRST_SAVED_VALUE + index,
        };
        let format_lines = |operation, registers: &[String]| {
            join_indexed(registers.len(), "", |index| {
                let register = &registers[index];
                format_line(operation, register, get_value(index, register))
            })
        };
        let first_stack_value = FIRST_ARGUMENT_VALUE + self.arguments.len();
        [
            format!("  begin_probe probe_caller_{spelling}, {first_stack_value}\n"),
            format_lines("set_register", &self.saved),
            format_lines("set_register", &self.arguments),
            format!("  call_probe probe_{spelling}\n"),
            format_line("expect_register", &self.result, PROBE_RESULT),
            format_lines("expect_register", &self.saved),
            "  end_probe\n".into(),
        ]
        .concat()
    }
}
