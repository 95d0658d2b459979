//! Spells the instructions of Go's assembler for arm64 as the GNU assembler has them, and runs them.

use limbsmith_ir::flat::{Flat, Parameter};
use limbsmith_ir::{Function, Module};

use super::Host;
use crate::go::{Body, CONSTANTS, argument, offset, split};
use crate::symbolic::AssemblyError;
use crate::symbolic::lines::number;

/// Where the model keeps the arguments, so far above the frame that no offset from RSP reaches them.
pub(super) const ARGUMENTS: usize = 1 << 20;

const REVERSED: &[usize] = &[2, 1, 0];

/// Each mnemonic but those that move data. With it, for each operand in GNU's order, its place in Go's.
pub const INSTRUCTIONS: [(&str, &[usize]); 27] = [
    ("add", REVERSED),
    ("adds", REVERSED),
    ("adc", REVERSED),
    ("adcs", REVERSED),
    ("sub", REVERSED),
    ("subs", REVERSED),
    ("sbc", REVERSED),
    ("sbcs", REVERSED),
    ("and", REVERSED),
    ("orr", REVERSED),
    ("eor", REVERSED),
    ("lsl", REVERSED),
    ("lsr", REVERSED),
    ("asr", REVERSED),
    ("mul", REVERSED),
    ("umulh", REVERSED),
    ("smulh", REVERSED),
    ("umull", REVERSED),
    ("cmp", &[1, 0]),
    ("cset", &[1, 0]),
    ("csetm", &[1, 0]),
    ("csel", &[3, 1, 2, 0]),
    ("extr", &[3, 2, 1, 0]),
    ("ubfx", &[3, 1, 0, 2]),
    ("sbfx", &[3, 1, 0, 2]),
    ("madd", &[3, 2, 0, 1]),
    ("umaddl", &[3, 2, 0, 1]),
];

pub(crate) fn check(function: &Function, module: &Module, body: &Body) -> Result<(), AssemblyError> {
    let move_stack = |mnemonic| (body.end, format!("{mnemonic} sp, sp, #{}", body.frame_bytes));
    let (mut lines, mut own) = (vec![move_stack("sub")], body.lines);
    let params = Flat::of(function, Some(module)).map_err(|reason| AssemblyError::new(body.end, reason))?.params;
    if let Some(place) = params.iter().position(Parameter::is_returned) {
        let returns =
            |(_, line): &&(usize, String)| line.strip_prefix("MOVD R0, ").and_then(argument) == Some(8 * place);
        let fault = || AssemblyError::new(body.end, "it does not end by storing R0 as its result");
        own.split_off_last().filter(returns).ok_or_else(fault)?;
    }
    for (number, line) in own.iter().filter(|(_, line)| line != "NOP") {
        let text = translate(line, body.frame_bytes);
        lines.push((*number, text.ok_or_else(|| AssemblyError::new(*number, "this instruction is not understood"))?));
    }
    lines.extend([move_stack("add"), (body.end, "ret".into())]);
    Host::Go.check(function, Some(module), &lines, body.words, body.end)
}

fn translate(line: &str, frame_bytes: usize) -> Option<String> {
    let (own, operands) = split(line);
    let address = |text| address(text, frame_bytes);
    let pair = |first: &str, second: &str| {
        Some(format!("{}, {}", register(first.strip_prefix('(')?)?, register(second.strip_suffix(')')?)?))
    };
    Some(match (own, &operands[..]) {
        ("LDP", &[from, first, second]) => format!("ldp {}, {}", pair(first, second)?, address(from)?),
        ("STP", &[first, second, to]) => format!("stp {}, {}", pair(first, second)?, address(to)?),
        ("MOVD", &[from, to]) if from == format!("${CONSTANTS}(SB)") => format!("FIND_CONSTANTS({})", register(to)?),
        ("MOVD", &[from, to]) if from.ends_with(')') => format!("ldr {}, {}", register(to)?, address(from)?),
        ("MOVD", &[from, to]) if to.ends_with(')') => format!("str {}, {}", register(from)?, address(to)?),
        ("MOVD", &[from, to]) => format!("mov {}, {}", register(to)?, operand(from)?),
        _ => arithmetic(own, &operands)?,
    })
}

fn arithmetic(own: &str, operands: &[&str]) -> Option<String> {
    let is_meant =
        |(mnemonic, order): &&(&str, &[usize])| mnemonic.to_uppercase() == own && order.len() == operands.len();
    let (mnemonic, order) = INSTRUCTIONS.iter().find(is_meant)?;
    // The assembler may cut a long addend in two, and beside an immediate ZR may mean the stack pointer.
    if let Some(value) = operands[0].strip_prefix('$').and_then(number) {
        (operands[1] != "ZR" && (value.abs() < 4096 || ["and", "orr"].contains(mnemonic))).then_some(())?;
    }
    let spell = |(place, &from): (usize, &usize)| {
        let takes_halves = ["umull", "umaddl"].contains(mnemonic) && (1..3).contains(&place);
        operand(operands[from]).map(|text| if takes_halves { text.replace('x', "w") } else { text })
    };
    Some(format!("{mnemonic} {}", order.iter().enumerate().map(spell).collect::<Option<Vec<_>>>()?.join(", ")))
}

/// Go keeps R27 for its assembler, and R28 for the goroutine.
fn register(text: &str) -> Option<String> {
    let number = (0..27).find(|number| text == format!("R{number}"));
    number.map(|number| format!("x{number}")).or((text == "ZR").then(|| "xzr".into()))
}

fn operand(text: &str) -> Option<String> {
    let shifted = |(mark, name)| {
        let (whole, count) = text.split_once(mark)?;
        Some(format!("{}, {name} #{}", register(whole)?, offset(count)?))
    };
    match text {
        "CS" | "CC" => Some(text.to_lowercase()),
        _ if text.starts_with('$') => number(&text[1..]).map(|value| format!("#{value}")),
        _ => register(text).or_else(|| [("<<", "lsl"), (">>", "lsr"), ("->", "asr")].into_iter().find_map(shifted)),
    }
}

/// The word at RSP is the return address, and the frame starts above it.
fn address(text: &str, frame_bytes: usize) -> Option<String> {
    if let Some(bytes) = argument(text) {
        return Some(format!("[sp, #{}]", frame_bytes + ARGUMENTS + bytes));
    }
    let (bytes, base) = text.strip_suffix(')')?.split_once('(')?;
    Some(match base {
        "RSP" => format!("[sp, #{}]", offset(bytes)?.checked_sub(8)?),
        _ => format!("[{}, #{}]", register(base)?, offset(bytes)?),
    })
}
