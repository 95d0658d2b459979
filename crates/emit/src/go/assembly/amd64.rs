//! Spells x86-64 instructions for Go's assembler.

use limbsmith_machine::x86::{Address, Binary, Instruction, Operand, Program, Register};
use limbsmith_readback::go::{CONSTANTS, X86_INSTRUCTIONS};

use super::{Line, Listing, phases};
use crate::x86::syntax::Syntax;

/// `arguments` and `result` are their places on the stack. It adds the constants that it reads to `words`.
pub(super) fn listing(
    program: &Program,
    arguments: &[String],
    result: Option<&String>,
    words: &mut Vec<u64>,
) -> Listing {
    let line = |from: &str, to: &str| Line::Instruction("MOVQ".into(), vec![from.into(), to.into()]);
    let mut lines: Vec<Line> = arguments.iter().zip(Register::ARGUMENTS).map(|(it, to)| line(it, &name(to))).collect();
    let mut speller = Speller { arguments, words };
    for (index, &instruction) in program.body.iter().enumerate() {
        lines.extend(phases(&program.comments, index).chain([speller.instruction(instruction)]));
    }
    lines.extend(result.map(|result| line("AX", result)));
    let is_optional = |instruction: &Instruction| {
        use Instruction::{Mulx, ShiftBy};
        matches!(instruction, Mulx { .. } | ShiftBy { .. } | Instruction::Binary { op: Binary::AddThrough(_), .. })
    };
    // With a frame, the assembler saves BP.
    let slots = program.slots.max(program.saved.contains(&Register::R15).into());
    Listing { frame_bytes: 8 * slots, lines, is_optional: program.body.iter().any(is_optional) }
}

/// Only BP costs anything to use, so it stands for the register that the allocator takes last.
fn name(register: Register) -> String {
    match register {
        Register::R15 => "BP".into(),
        Register::Rbp => "R15".into(),
        _ => {
            let name = format!("{register:?}").to_uppercase();
            if name.ends_with(['X', 'I']) { name[1..].into() } else { name }
        }
    }
}

struct Speller<'a> {
    arguments: &'a [String],
    words: &'a mut Vec<u64>,
}

impl Speller<'_> {
    fn operand(&mut self, operand: Operand) -> String {
        match operand {
            Operand::Register(register) => name(register),
            Operand::Immediate(value) if value > 0xffff => format!("${value:#x}"),
            Operand::Immediate(value) => format!("${value}"),
            Operand::Memory(Address::Limb { base, limb, .. }) => format!("{}({})", 8 * limb, name(base)),
            Operand::Memory(Address::Slot(slot)) => format!("{}(SP)", 8 * slot),
            Operand::Memory(Address::Argument(param)) => self.arguments[param].clone(),
            Operand::Memory(Address::Constant(word)) => {
                let place = self.words.iter().position(|&known| known == word).unwrap_or(self.words.len());
                self.words.extend((place == self.words.len()).then_some(word));
                format!("{CONSTANTS}+{}(SB)", 8 * place)
            }
            Operand::Memory(Address::Indexed { .. }) => unreachable!("Go's assembly has no loops"),
        }
    }

    fn instruction(&mut self, instruction: Instruction) -> Line {
        use Operand::{Immediate, Memory, Register as Held};
        let (usual, _) = Syntax::default().parts(instruction);
        let own = X86_INSTRUCTIONS.iter().find(|(_, known)| *known == usual).expect("Go's assembly has no loops").0;
        let (mnemonic, operands) = match instruction {
            // A write of 32 bits clears the rest, and is shorter.
            Instruction::Move { from: from @ Immediate(0..), to } => ("MOVL", vec![from, Held(to)]),
            Instruction::Zero(to) => ("XORL", vec![Held(to); 2]),
            Instruction::Binary { op: Binary::Cmp, from, to } => (own, vec![Held(to), from]),
            Instruction::Move { from, to } | Instruction::Binary { from, to, .. } => (own, vec![from, Held(to)]),
            Instruction::Store { from, to } => (own, vec![Held(from), Memory(to)]),
            Instruction::Negate(to) | Instruction::Set { to, .. } => (own, vec![Held(to)]),
            Instruction::Scale { factor, from, to } => ("IMUL3Q", vec![Immediate(factor), from, Held(to)]),
            Instruction::Mul { by, .. } => (own, vec![by]),
            Instruction::Mulx { by, low, high } => (own, vec![by, Held(low), Held(high)]),
            Instruction::Shift { count, to, .. } | Instruction::BitTest { bit: count, from: to } => {
                (own, vec![Immediate(count.into()), Held(to)])
            }
            Instruction::ShiftBy { count, from, to, .. } => (own, vec![Held(count), from, Held(to)]),
            Instruction::Sum { a, b, to } => {
                let sum = match b {
                    Immediate(b) => format!("{b}({})", name(a)),
                    _ => format!("({})({}*1)", name(a), self.operand(b)),
                };
                return Line::Instruction(own.into(), vec![sum, name(to)]);
            }
            _ => (own, Vec::new()),
        };
        Line::Instruction(mnemonic.into(), operands.into_iter().map(|operand| self.operand(operand)).collect())
    }
}
