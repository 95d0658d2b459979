//! Spells the instructions of Go's assembler for amd64 in AT&T syntax, and runs them.

use limbsmith_ir::flat::{Flat, Parameter};
use limbsmith_ir::{Function, Module, X86};

use super::operand::{NAMES, Register, quad};
use super::processor::Processor;
use crate::go::{Body, CONSTANTS, argument, offset, split};
use crate::symbolic::lines::number;
use crate::symbolic::{AssemblyError, expectation};

/// Go's mnemonic and AT&T's. Both have the operands in one order, but for a comparison.
pub const INSTRUCTIONS: [(&str, &str); 34] = [
    ("MOVQ", "mov"),
    ("MOVL", "mov"),
    ("LEAQ", "lea"),
    ("ADDQ", "add"),
    ("ADCQ", "adc"),
    ("ADCXQ", "adcx"),
    ("ADOXQ", "adox"),
    ("SUBQ", "sub"),
    ("SBBQ", "sbb"),
    ("CMPQ", "cmp"),
    ("NEGQ", "neg"),
    ("ANDQ", "and"),
    ("ORQ", "or"),
    ("XORQ", "xor"),
    ("XORL", "xor"),
    ("MULQ", "mulq"),
    ("MULXQ", "mulx"),
    ("IMULQ", "imul"),
    ("IMULQ", "imulq"),
    ("IMUL3Q", "imul"),
    ("SHLQ", "shl"),
    ("SHRQ", "shr"),
    ("SARQ", "sar"),
    ("SHLXQ", "shlx"),
    ("SHRXQ", "shrx"),
    ("BTQ", "bt"),
    ("CLC", "clc"),
    ("SETCS", "setc"),
    ("SETOS", "seto"),
    ("CMOVQCS", "cmovc"),
    ("CMOVQCC", "cmovnc"),
    ("CMOVQOS", "cmovo"),
    ("CMOVQOC", "cmovno"),
    ("NOP", "nop"),
];

pub(crate) fn check(function: &Function, module: &Module, kind: X86, body: &Body) -> Result<(), AssemblyError> {
    let fault = |reason: &str| AssemblyError::new(body.end, reason);
    let flat = Flat::of(function, Some(module)).map_err(fault)?;
    let constants = body.words.iter().enumerate().map(|(index, &word)| (format!(".Lk{}", 8 * index), word)).collect();
    let (terms, expected) = expectation(&flat, 64, body.end)?;
    let mut processor = Processor::new(terms, kind, &flat.params, &constants);
    processor.first_on_stack = Some(0);
    processor.execute(body.end, &format!("RESERVE({})", body.frame_bytes)).map_err(|reason| fault(&reason))?;
    let mut lines = body.lines;
    if let Some(place) = flat.params.iter().position(Parameter::is_returned) {
        let returns =
            |(_, line): &&(usize, String)| line.strip_prefix("MOVQ AX, ").and_then(argument) == Some(8 * place);
        lines.split_off_last().filter(returns).ok_or_else(|| fault("it does not end by storing AX as its result"))?;
    }
    let (frame_pointer, on_entry) = (quad("%rbp").unwrap_or_default(), processor.registers);
    for (number, line) in lines {
        let outcome = translate(line, body.frame_bytes).ok_or("this instruction is not understood".into());
        outcome.and_then(|text| processor.execute(*number, &text)).map_err(|it| AssemblyError::new(*number, it))?;
    }
    if body.frame_bytes == 0 && processor.registers[frame_pointer] != on_entry[frame_pointer] {
        return Err(fault("BP is changed, and there is no frame to restore it from"));
    }
    processor.return_word(body.end);
    processor.outputs.compare(&processor.terms, &flat.params, &expected, body.end)
}

fn translate(line: &str, frame_bytes: usize) -> Option<String> {
    let (own, mut operands) = split(line);
    let mut meanings = INSTRUCTIONS.iter().filter(|(known, _)| *known == own);
    // With one operand, `IMULQ` is the wide product.
    let (_, mnemonic) = if operands.len() == 1 { meanings.next_back() } else { meanings.next() }?;
    if own == "CMPQ" {
        operands.reverse();
    }
    let size = if own.starts_with("SET") { 2 } else { usize::from(own.ends_with('L')) };
    let operands = operands.iter().map(|text| operand(text, size, frame_bytes)).collect::<Option<Vec<_>>>()?;
    Some(format!("{mnemonic} {}", operands.join(", ")).trim_end().into())
}

fn register(text: &str) -> Option<Register> {
    let is_named = |names: &[&str; 3]| match names[0].to_ascii_uppercase() {
        numbered if numbered.ends_with(|last: char| last.is_ascii_digit()) => numbered[1..] == *text,
        lettered => lettered[2..] == *text,
    };
    NAMES.iter().position(is_named)
}

/// `size` chooses among the [`NAMES`] of a register.
fn operand(text: &str, size: usize, frame_bytes: usize) -> Option<String> {
    let whole = |text| register(text).map(|at| NAMES[at][0]);
    if let Some(at) = register(text) {
        return Some(NAMES[at][size].into());
    } else if let Some(digits) = text.strip_prefix('$') {
        return number(digits).map(|_| text.into());
    } else if let Some(bytes) = argument(text) {
        return Some(format!("SEVENTH+{}(%rsp)", frame_bytes + bytes));
    }
    let (before, inside) = text.strip_suffix(')')?.split_once('(')?;
    Some(match inside.strip_suffix("*1").and_then(|both| both.split_once(")(")) {
        Some((base, index)) if before.is_empty() => format!("({},{})", whole(base)?, whole(index)?),
        _ if inside == "SB" => format!(".Lk{}(%rip)", offset(before.strip_prefix(CONSTANTS)?.strip_prefix('+')?)?),
        _ => format!("{}({})", number(before)?, if inside == "SP" { "%rsp" } else { whole(inside)? }),
    })
}
