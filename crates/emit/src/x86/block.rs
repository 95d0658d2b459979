//! Spells compiled functions as blocks of assembly, before a Rust file is printed around them.

use std::collections::BTreeSet;

use limbsmith_machine::x86::{Instruction, Operand, Program, Register};
use limbsmith_readback::x86::{Block, Form, Line, Variable};

use super::syntax::{Syntax, name, variable};

/// A function of the System V convention.
pub fn naked(function: &str, program: &Program) -> Block {
    let plain =
        |mnemonic: &str, operands: String| Line { text: format!("{mnemonic:<6} {operands}"), ..Line::default() };
    let saved = |mnemonic| program.saved.iter().map(move |&register| plain(mnemonic, format!("%{}", name(register))));
    let frame = |mnemonic| (program.slots > 0).then(|| plain(mnemonic, format!("${}, %rsp", 8 * program.slots)));
    let (body, words) =
        lines(program, Syntax { frame_words: program.saved.len() + program.slots, ..Syntax::default() });
    let lines = saved("push").chain(frame("sub")).chain(body).chain(frame("add")).chain(saved("pop").rev());
    Block { function: function.into(), form: Form::SystemV, lines: lines.collect(), variables: Vec::new(), words }
}

/// A function that returns its limbs in registers, so that Rust need not copy them from where it would store them.
/// `None` if an input would arrive in a register that Rust keeps, or that the dynamic linker may overwrite.
pub fn called(function: &str, mut program: Program) -> Option<Block> {
    let is_kept = |register: &Register| [Register::Rbx, Register::Rbp].contains(register);
    let (used, results) = (program.saved.clone(), program.results.clone());
    let mut spare = Register::ALL.into_iter().filter(|it| !is_kept(it) && !results.contains(it));
    for (limb, result) in program.results.iter_mut().enumerate() {
        if is_kept(result) || results[..limb].contains(result) {
            let from = Operand::Register(std::mem::replace(result, spare.next()?));
            program.body.push(Instruction::Move { from, to: *result });
        }
    }
    program.saved.retain(is_kept);
    let is_operand =
        |it: &Register| !is_kept(it) && (!it.is_callee_saved() || used.contains(it) || program.results.contains(it));
    let variables = Register::ALL.into_iter().filter(is_operand).map(|it| operand(name(it), it, &program)).collect();
    let block = Block { form: Form::Called, variables, ..naked(function, &program) };
    let arrives = |register: Register| !is_kept(&register) && ![Register::R10, Register::R11].contains(&register);
    program.arrivals.iter().all(|arrival| arrives(arrival.0)).then_some(block)
}

/// `None` if Rust would refuse its operands.
pub fn inlined(function: &str, program: &Program) -> Option<Block> {
    let (lines, words) = lines(program, Syntax { is_inline: true, ..Syntax::default() });
    let is_named = |register: Register| {
        let marks = [format!("{{{}}}", variable(register)), format!("{{{}:", variable(register))];
        lines.iter().any(|line| marks.iter().any(|mark| line.text.contains(mark)))
    };
    let mut registers: BTreeSet<Register> = Register::ALL.into_iter().filter(|&it| is_named(it)).collect();
    for (register, mark) in [(Register::Rax, ["%rax", "%eax", "%al"]), (Register::Rdx, ["%rdx", "%edx", "%dl"])] {
        let is_used = lines.iter().any(|line| mark.iter().any(|mark| line.text.contains(mark)));
        let is_implied = |instruction: &Instruction| match instruction {
            Instruction::Mul { .. } => true,
            Instruction::Mulx { .. } => register == Register::Rdx,
            _ => false,
        };
        registers.extend((is_used || program.body.iter().any(is_implied)).then_some(register));
    }
    let results: BTreeSet<Register> = program.results.iter().copied().collect();
    let variables = registers.iter().map(|&it| operand(variable(it), it, program)).collect();
    (results.len() == program.results.len() && results.is_subset(&registers)).then(|| Block {
        function: function.into(),
        form: Form::Inline,
        lines,
        variables,
        words,
    })
}

/// The instructions, and the constants that they read.
fn lines(program: &Program, mut syntax: Syntax) -> (Vec<Line>, Vec<u64>) {
    let mut lines = Vec::new();
    for (index, &instruction) in program.body.iter().enumerate() {
        let mut text = syntax.line(instruction).replace("SEVENTH+", "8+");
        for (place, (label, _)) in syntax.constants.iter().enumerate() {
            let spelling = if syntax.is_inline { format!("%[{label}]") } else { format!("{label}(%rip)") };
            text = text.replace(&spelling, &format!("2f+{}(%rip)", 8 * place));
        }
        let comments = program.comments.iter().filter(|(at, _)| *at == index).map(|(_, comment)| &**comment);
        lines.push(Line { number: 0, text: with_braces(&text), comment: comments.collect::<Vec<_>>().join(" ") });
    }
    (lines, syntax.constants.iter().map(|&(_, word)| word).collect())
}

fn operand(name: String, register: Register, program: &Program) -> Variable {
    let start = program.arrivals.iter().find(|it| it.0 == register).map(|&(_, param, limb)| (param, limb));
    Variable { name, start, result: program.results.iter().position(|&result| result == register) }
}

/// The operands of GNU inline assembly, such as `%k[t0]`, as Rust has them: `{t0:e}`.
fn with_braces(text: &str) -> String {
    let mut pieces = text.split('%');
    let first = pieces.next().unwrap_or_default().to_string();
    pieces.fold(first, |line, piece| {
        let Some((size, (name, rest))) = piece.split_once('[').and_then(|(size, it)| Some((size, it.split_once(']')?)))
        else {
            return format!("{line}%{piece}");
        };
        let operand = match (name.starts_with('t'), size) {
            (true, "") => format!("{{{name}}}"),
            (true, _) => format!("{{{name}:{}}}", if size == "k" { 'e' } else { 'l' }),
            (false, "") => format!("%{name}"),
            (false, "k") => format!("%e{}", &name[1..]),
            (false, _) => format!("%{}l", &name[1..2]),
        };
        format!("{line}{operand}{rest}")
    })
}
