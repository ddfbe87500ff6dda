//! Draws calling conventions from a seed.

use llvm_attr::model::hash_fnv_1a;
use llvm_attr::spec::{CallingConvention, RegisterLists};

const CONVENTION_COUNT: u32 = 20;
const FIRST_NUMBER: u32 = 30;

pub struct Random {
    pub seed: u32,
    pub draw_count: u32,
}

/// The registers of an architecture, from its ABI and not from the rules under test.
pub struct Architecture {
    pub name: &'static str,
    /// Those that a spec can use for arguments and results.
    pub integers: &'static str,
    pub vectors: &'static str,
    pub frame_registers: &'static str,
    pub c_arguments: &'static str,
    pub c_results: &'static str,
    pub c_saved: &'static str,
}

pub const X86_64: Architecture = Architecture {
    name: "x86_64",
    integers: "RAX RCX RDX RSI RDI R8 R9 R12 R13 R14 R15",
    vectors: "XMM9 XMM12 XMM8 XMM15",
    frame_registers: "RBX RBP",
    c_arguments: "RDI RSI RDX RCX R8 R9",
    c_results: "RAX RDX",
    c_saved: "RBX RBP R12 R13 R14 R15",
};

pub const AARCH64: Architecture = Architecture {
    name: "aarch64",
    integers: "X0 X1 X2 X3 X4 X5 X6 X7 X10 X11 X12 X13 X14 X20 X21 X22 X23 X24 X25 X26 X27 X28",
    vectors: "D8 D9 D12 D15 D16 D31",
    frame_registers: "X19 FP LR",
    c_arguments: "X0 X1 X2 X3 X4 X5 X6 X7",
    c_results: "X0 X1",
    c_saved: "X19 X20 X21 X22 X23 X24 X25 X26 X27 X28 FP LR D8 D9 D10 D11 D12 D13 D14 D15",
};

pub fn split_registers(list: &str) -> Vec<String> {
    list.split_whitespace().map(String::from).collect()
}

impl Random {
    pub fn draw_index(&mut self, limit: usize) -> usize {
        self.draw_count += 1;
        (hash_fnv_1a(&format!("{} {} draws", self.seed, self.draw_count)) >> 8) as usize % limit
    }

    /// Between `min_count` and `max_count` of `candidates`, in random order.
    fn draw_registers(&mut self, mut candidates: Vec<String>, min_count: usize, max_count: usize) -> Vec<String> {
        let count = min_count + self.draw_index(max_count.min(candidates.len()) + 1 - min_count);
        (0..count).map(|_| candidates.swap_remove(self.draw_index(candidates.len()))).collect()
    }

    fn draw_lists(&mut self, architecture: &Architecture) -> RegisterLists {
        let (integers, c_saved) = (split_registers(architecture.integers), split_registers(architecture.c_saved));
        let argument_registers = (self.draw_index(4) > 0).then(|| self.draw_registers(integers.clone(), 0, 11));
        let has_saved_list = self.draw_index(4) > 0;
        let mut candidates = integers.clone();
        candidates.retain(|register| has_saved_list || !c_saved.contains(register));
        let result_registers = (self.draw_index(2) > 0).then(|| self.draw_registers(candidates, 1, 3));
        let results = result_registers.clone().unwrap_or(split_registers(architecture.c_results));
        let mut candidates = [integers, split_registers(architecture.vectors)].concat();
        let saves_volatile = self.draw_index(2) > 0;
        candidates.retain(|register| {
            !results.contains(register) && register != "RAX" && (saves_volatile || c_saved.contains(register))
        });
        let mut saved =
            [split_registers(architecture.frame_registers), self.draw_registers(candidates, 0, 12)].concat();
        // The unwinder writes it.
        saved.retain(|register| register != "RDX");
        RegisterLists { argument_registers, result_registers, callee_saved_registers: has_saved_list.then_some(saved) }
    }
}

pub fn draw_conventions(seed: u32) -> Vec<CallingConvention> {
    let mut random = Random { seed, draw_count: 0 };
    let draw_convention = |index| CallingConvention {
        spelling: format!("seeded_{index}"),
        number: Some(FIRST_NUMBER + index),
        doc: "Has random registers.".into(),
        target: [X86_64, AARCH64].iter().map(|target| (target.name.into(), random.draw_lists(target))).collect(),
        ..CallingConvention::default()
    };
    (0..CONVENTION_COUNT).map(draw_convention).collect()
}
