//! Compiles functions into blocks of assembly for a Rust file.

use std::collections::BTreeSet;

use limbsmith_check::Proved;
use limbsmith_check::x86::{Block, Line, Variable};
use limbsmith_ir::X86;
use limbsmith_ir::flat::Flat;
use limbsmith_machine::x86::{Instruction, Options, Program, Register, Unsupported, compile, compile_inline};

use super::syntax::{Syntax, name, variable};
use super::{Error, unsupported};

/// A longer element leaves too few registers for the work.
const MOST_INLINE_LIMBS: usize = 4;

/// The assembly of a Rust file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assembly {
    pub blocks: Vec<Block>,
    /// The constants that they read.
    pub words: Vec<u64>,
}

impl Assembly {
    /// Compiles `functions`. `variant` seeds the scheduler. Nothing is proved yet.
    pub fn compile(proved: &Proved, functions: &[&str], kind: X86, variant: u32) -> Result<Self, Error> {
        let (options, mut assembly) = (Options { kind, variant, ..Options::default() }, Self::default());
        for &function in functions {
            let flat = flatten(proved, function)?;
            let fits = flat.params.iter().all(|it| it.limbs.len() <= MOST_INLINE_LIMBS);
            let is_of_numbers = proved.module().function(function).is_some_and(|it| it.kernel().is_some());
            let inline = (fits && is_of_numbers).then(|| compile_inline(&flat, &options).ok()).flatten();
            let block = match inline.and_then(|program| assembly.inline(function, &program)) {
                Some(block) => block,
                None => assembly.naked(function, &compile(&flat, &options).map_err(unsupported(function))?),
            };
            assembly.blocks.push(block);
        }
        Ok(assembly)
    }

    /// Has the checker prove each block.
    pub fn verify(&self, proved: &Proved) -> Result<(), Error> {
        self.blocks.iter().try_for_each(|block| Ok(block.verify(&flatten(proved, &block.function)?, &self.words)?))
    }

    fn naked(&mut self, function: &str, program: &Program) -> Block {
        let plain =
            |mnemonic: &str, operands: String| Line { text: format!("{mnemonic:<6} {operands}"), ..Line::default() };
        let saved =
            |mnemonic| program.saved.iter().map(move |&register| plain(mnemonic, format!("%{}", name(register))));
        let frame = |mnemonic| (program.slots > 0).then(|| plain(mnemonic, format!("${}, %rsp", 8 * program.slots)));
        let body =
            self.lines(program, Syntax { frame_words: program.saved.len() + program.slots, ..Syntax::default() });
        let lines = saved("push").chain(frame("sub")).chain(body).chain(frame("add")).chain(saved("pop").rev());
        Block { function: function.into(), lines: lines.collect(), variables: Vec::new() }
    }

    /// `None` if Rust would refuse its operands.
    fn inline(&mut self, function: &str, program: &Program) -> Option<Block> {
        let lines = self.lines(program, Syntax { is_inline: true, ..Syntax::default() });
        let is_named = |register: Register| {
            let marks = [format!("{{{}}}", variable(register)), format!("{{{}:", variable(register))];
            lines.iter().any(|line| marks.iter().any(|mark| line.text.contains(mark)))
        };
        let mut registers: BTreeSet<Register> = Register::ALL.into_iter().filter(|&it| is_named(it)).collect();
        for (register, mark) in [(Register::Rax, ["%rax", "%eax", "%al"]), (Register::Rdx, ["%rdx", "%edx", "%dl"])] {
            let is_used = lines.iter().any(|line| mark.iter().any(|mark| line.text.contains(mark)));
            let is_implied = |instruction: &Instruction| match instruction {
                Instruction::Mul(_) => true,
                Instruction::Mulx { .. } => register == Register::Rdx,
                _ => false,
            };
            registers.extend((is_used || program.body.iter().any(is_implied)).then_some(register));
        }
        let results: BTreeSet<Register> = program.results.iter().copied().collect();
        let variable = |&register: &Register| Variable {
            name: variable(register),
            start: program.arrivals.iter().find(|it| it.0 == register).map(|&(_, param, limb)| (param, limb)),
            result: program.results.iter().position(|&result| result == register),
        };
        let variables = registers.iter().map(variable).collect();
        (results.len() == program.results.len() && results.is_subset(&registers)).then(|| Block {
            function: function.into(),
            lines,
            variables,
        })
    }

    fn lines(&mut self, program: &Program, mut syntax: Syntax) -> Vec<Line> {
        let mut lines = Vec::new();
        for (index, &instruction) in program.body.iter().enumerate() {
            let mut text = syntax.line(instruction).replace("SEVENTH+", "8+");
            for (label, word) in &syntax.constants {
                let spelling = if syntax.is_inline { format!("%[{label}]") } else { format!("{label}(%rip)") };
                if text.contains(&spelling) {
                    text = text.replace(&spelling, &format!("{{k}}+{}(%rip)", 8 * self.place_of(*word)));
                }
            }
            let comments = program.comments.iter().filter(|(at, _)| *at == index).map(|(_, comment)| &**comment);
            lines.push(Line { number: 0, text: with_braces(&text), comment: comments.collect::<Vec<_>>().join(" ") });
        }
        lines
    }

    fn place_of(&mut self, word: u64) -> usize {
        self.words.iter().position(|&known| known == word).unwrap_or_else(|| {
            self.words.push(word);
            self.words.len() - 1
        })
    }
}

fn flatten(proved: &Proved, name: &str) -> Result<Flat, Error> {
    let function = proved.module().function(name).ok_or_else(|| Error::Unknown(name.into()))?;
    Flat::of(function, Some(proved.module())).map_err(Unsupported).map_err(unsupported(name))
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
