//! Operands in AT&T syntax.

use crate::symbolic::lines::number;

/// The number of a general register. The stack pointer has none, so no instruction can change it.
pub type Register = usize;

/// The names of 64, 32 and 8 bits.
pub const NAMES: [[&str; 3]; 15] = [
    ["%rax", "%eax", "%al"],
    ["%rcx", "%ecx", "%cl"],
    ["%rdx", "%edx", "%dl"],
    ["%rsi", "%esi", "%sil"],
    ["%rdi", "%edi", "%dil"],
    ["%r8", "%r8d", "%r8b"],
    ["%r9", "%r9d", "%r9b"],
    ["%r10", "%r10d", "%r10b"],
    ["%r11", "%r11d", "%r11b"],
    ["%rbx", "%ebx", "%bl"],
    ["%rbp", "%ebp", "%bpl"],
    ["%r12", "%r12d", "%r12b"],
    ["%r13", "%r13d", "%r13b"],
    ["%r14", "%r14d", "%r14b"],
    ["%r15", "%r15d", "%r15b"],
];
pub const RAX: Register = 0;
pub const RDX: Register = 2;
pub const ARGUMENTS: [Register; 6] = [4, 3, RDX, 1, 5, 6];
pub const CALLEE_SAVED: std::ops::Range<Register> = 9..15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand<'a> {
    Quad(Register),
    Long(Register),
    Byte(Register),
    Immediate(i128),
    /// A register plus a displacement.
    Based(Register, i32),
    /// The sum of two registers.
    Indexed(Register, Register),
    /// A register, or else the stack pointer, plus eight times a register plus a displacement.
    Scaled(Option<Register>, Register, i32),
    Stack(i32),
    /// As `Stack`, but past the return address and whatever else lies before the seventh argument.
    Arguments(i32),
    Label(&'a str),
}

pub fn quad(name: &str) -> Option<Register> {
    NAMES.iter().position(|names| names[0] == name)
}

fn operand(text: &str) -> Option<Operand<'_>> {
    if let Some(register) = NAMES.iter().position(|names| names.contains(&text)) {
        let size = NAMES[register].iter().position(|&name| name == text)?;
        return Some([Operand::Quad, Operand::Long, Operand::Byte][size](register));
    }
    if let Some(digits) = text.strip_prefix('$') {
        return number(digits).map(Operand::Immediate);
    }
    let (before, inside) = text.strip_suffix(')')?.split_once('(')?;
    if inside == "%rip" {
        return Some(Operand::Label(before));
    }
    if let Some(offset) = before.strip_prefix("SEVENTH+").filter(|_| inside == "%rsp") {
        return Some(Operand::Arguments(i32::try_from(number(offset)?).ok()?));
    }
    let displacement = if before.is_empty() { 0 } else { i32::try_from(number(before)?).ok()? };
    if let Some((base, index)) = inside.strip_suffix(",8").and_then(|both| both.split_once(',')) {
        let base = if base == "%rsp" { None } else { Some(quad(base)?) };
        return Some(Operand::Scaled(base, quad(index)?, displacement));
    }
    match inside.split_once(',') {
        Some((a, b)) if displacement == 0 => Some(Operand::Indexed(quad(a.trim())?, quad(b.trim())?)),
        None if inside == "%rsp" => Some(Operand::Stack(displacement)),
        _ => Some(Operand::Based(quad(inside)?, displacement)),
    }
}

/// The mnemonic and the operands of an instruction.
pub fn split(line: &str) -> Option<(&str, Vec<Operand<'_>>)> {
    let Some((mnemonic, rest)) = line.split_once(' ') else { return Some((line, Vec::new())) };
    let mut in_brackets = false;
    let operands = rest.split(|c| {
        in_brackets = c == '(' || in_brackets && c != ')';
        c == ',' && !in_brackets
    });
    Some((mnemonic, operands.map(|text| operand(text.trim_matches(' '))).collect::<Option<_>>()?))
}
