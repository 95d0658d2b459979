//! Splits an instruction into its form, such as `add r r #`, and its operands.

use std::ops::Range;

use crate::symbolic::lines::number;
use crate::symbolic::term::Shift;

/// `lr` follows r12 among the registers of 32-bit ARM.
pub const LINK: usize = 13;

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    General(usize),
    Zero,
    StackPointer,
    Immediate(i128),
    Shifted(Shift, i128),
    /// An offset from a register, or else from the stack pointer.
    Memory(Option<usize>, i64),
    /// Whether it asks for the carry flag to be set.
    Condition(bool),
    /// Some of the 32-bit halves of the vector registers, which have four each.
    Halves(Range<usize>),
}

/// The number after `prefix`, if it is below `limit` and spelled in the one way.
fn numbered(text: &str, prefix: &str, limit: usize) -> Option<usize> {
    let digits = text.strip_prefix(prefix)?;
    digits.parse().ok().filter(|number: &usize| *number < limit && number.to_string() == digits)
}

fn general_64(text: &str, prefix: &str) -> Option<usize> {
    numbered(text, prefix, 29).filter(|&register| register != 18)
}

pub fn general(text: &str, is_64: bool) -> Option<usize> {
    if is_64 { general_64(text, "x") } else { numbered(text, "r", LINK).or((text == "lr").then_some(LINK)) }
}

fn vector_64(text: &str) -> Option<(&'static str, Range<usize>)> {
    let whole = |prefix, len| numbered(text, prefix, 32).map(|register| (prefix, 4 * register..4 * register + len));
    let Some((register, shape)) = text.split_once('.') else { return whole("q", 4).or(whole("d", 2)) };
    let start = 4 * numbered(register, "v", 32)?;
    let lane = |prefix, form, len: usize| {
        numbered(shape.strip_suffix(']')?, prefix, 4 / len)
            .map(|lane| (form, start + len * lane..start + len * lane + len))
    };
    let arrangement = [("2d", 4), ("4s", 4), ("16b", 4), ("2s", 2)].into_iter().find(|(name, _)| *name == shape);
    arrangement.map(|(name, len)| (name, start..start + len)).or(lane("s[", "s[]", 1)).or(lane("d[", "d[]", 2))
}

fn vector_32(text: &str) -> Option<(&'static str, Range<usize>)> {
    if let Some((register, lane)) = text.strip_suffix(']').and_then(|text| text.split_once('[')) {
        let start = 2 * numbered(register, "d", 32)? + numbered(lane, "", 2)?;
        return Some(("s[]", start..start + 1));
    }
    let whole = |prefix, len: usize| numbered(text, prefix, 64 / len).map(|at| (prefix, len * at..len * at + len));
    whole("q", 4).or(whole("d", 2))
}

/// An operand after its part of the form.
fn operand(text: &str, is_64: bool) -> Option<(&'static str, Operand)> {
    let immediate = |text: &str| number(text.strip_prefix('#')?);
    if let Some(inside) = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')) {
        let (base, offset) =
            inside.split_once(',').map_or((inside, "#0"), |(base, offset)| (base, offset.trim_start()));
        let base = if base == "sp" { None } else { Some(general(base, is_64)?) };
        return Some(("[]", Operand::Memory(base, i32::try_from(immediate(offset)?).ok()?.into())));
    }
    if let Some((name, count)) = text.split_once(' ') {
        return Some(("<<", Operand::Shifted(shift(name)?, immediate(count)?)));
    }
    Some(match text {
        "sp" => ("sp", Operand::StackPointer),
        "xzr" if is_64 => ("r", Operand::Zero),
        "cs" | "cc" => ("?", Operand::Condition(text == "cs")),
        _ if text.starts_with('#') => ("#", Operand::Immediate(immediate(text)?)),
        _ => (general(text, is_64).map(|register| ("r", Operand::General(register))))
            .or(general_64(text, "w").filter(|_| is_64).map(|register| ("w", Operand::General(register))))
            .or(if is_64 { vector_64(text) } else { vector_32(text) }.map(|(form, it)| (form, Operand::Halves(it))))?,
    })
}

pub fn shift(name: &str) -> Option<Shift> {
    let shifts = [("lsl", Shift::Left), ("lsr", Shift::Right), ("asr", Shift::RightSigned)];
    shifts.into_iter().find(|(known, _)| *known == name).map(|(_, shift)| shift)
}

pub struct Instruction<'a> {
    pub mnemonic: &'a str,
    /// A word for the kind of each operand.
    pub form: String,
    pub operands: Vec<Operand>,
}

pub fn split(line: &str, is_64: bool) -> Option<Instruction<'_>> {
    let (mnemonic, rest) = line.split_once(' ')?;
    let mut in_brackets = false;
    let texts = rest.split(|c| {
        in_brackets = c == '[' || in_brackets && c != ']';
        c == ',' && !in_brackets
    });
    let (kinds, operands): (Vec<_>, _) =
        texts.map(|text| operand(text.trim_matches(' '), is_64)).collect::<Option<Vec<_>>>()?.into_iter().unzip();
    Some(Instruction { mnemonic, form: kinds.join(" "), operands })
}

/// The registers of `push {r4, lr}` or `vpush {d8, d9}`, if they rise, as they will in memory.
pub fn list(text: &str) -> Option<Vec<Operand>> {
    let names = text.strip_prefix('{')?.strip_suffix('}')?.split(", ");
    let registers: Vec<Operand> = names
        .map(|name| operand(name, false).filter(|it| ["r", "d"].contains(&it.0)).map(|it| it.1))
        .collect::<Option<_>>()?;
    let follows = |pair: &[Operand]| match pair {
        [Operand::General(a), Operand::General(b)] => a < b,
        [Operand::Halves(a), Operand::Halves(b)] => a.end == b.start,
        _ => false,
    };
    registers.windows(2).all(follows).then_some(registers)
}
