//! Prints kernels and formulas as x86-64 assembly. The checker reads each text back before it is returned.

mod block;
mod inline;
mod syntax;

use limbsmith_check::Proved;
use limbsmith_check::x86::Claim;
use limbsmith_ir::flat::Flat;
use limbsmith_ir::vector::HAS_VECTORS;
use limbsmith_ir::{Body, Function, X86, assembly_symbol};
use limbsmith_machine::x86::{Instruction, Options, Program, Register, Unsupported, compile, compile_loops};

pub use self::inline::{INLINE_NAMES, INLINE_SUFFIX, has_inline_header, inline_functions, print_inline};
use self::syntax::{Syntax, name};
use crate::contract;
pub use crate::listing::Error;
use crate::listing::{self, unsupported};

/// A page of stack, less room for the saved registers.
const PAGE_WORDS: usize = 496;

/// Which processors a file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Processors {
    Kind(X86),
    /// All: a function with products has a path for each kind, and chooses at run time.
    Dispatch,
}

impl Processors {
    /// The instructions that all of them have.
    pub fn least(self) -> X86 {
        if let Self::Kind(kind) = self { kind } else { X86::Baseline }
    }

    /// What the `.S` file with these `functions` must do.
    pub fn claim<'a>(self, prefix: &'a str, functions: &'a [Flat]) -> Claim<'a> {
        Claim { prefix, functions, kind: self.least(), both_conventions: true, dispatches: self == Self::Dispatch }
    }
}

/// The text of a `.S` file for ADX that defines `PREFIX_NAME_asm` for each of `kernels`.
pub fn print(proved: &Proved, prefix: &str, kernels: &[&str]) -> Result<String, Error> {
    print_for(Processors::Kind(X86::Adx), proved, prefix, kernels, 0)
}

/// The text of a `.S` file that defines `PREFIX_NAME_asm` for each of `functions`. `variant` seeds the scheduler.
pub fn print_for(
    processors: Processors,
    proved: &Proved,
    prefix: &str,
    functions: &[&str],
    variant: u32,
) -> Result<String, Error> {
    let (module, mut flats, mut descriptions) = (proved.module(), Vec::new(), Vec::new());
    for &name in functions {
        let function = module.function(name).ok_or_else(|| Error::Unknown(name.into()))?;
        flats.push(Flat::of(function, Some(module)).map_err(Unsupported).map_err(unsupported(name))?);
        descriptions.push(match function.body {
            Body::Routine(_) => (function, vec![function.summary.clone()]),
            _ => (function, contract::describe(module, function)),
        });
    }
    let (prime, options) = (module.prime.to_u64_digits().1, Options { variant, ..Options::default() });
    let listing = Listing { descriptions, prime: &prime, tests_for_vectors: module.constant(HAS_VECTORS).is_some() };
    listing.print(&processors.claim(prefix, &flats), &options)
}

/// Prints each kernel below its lines of description, for the System V convention alone.
/// Constants that are among `prime`'s words are named so.
pub fn print_checked(
    prefix: &str,
    listings: &[(&Function, Vec<String>)],
    prime: &[u64],
    options: &Options,
) -> Result<String, Error> {
    let flat = |function: &Function| Flat::of(function, None).map_err(Unsupported).map_err(unsupported(&function.name));
    let flats = listings.iter().map(|(function, _)| flat(function)).collect::<Result<Vec<_>, _>>()?;
    let descriptions = listings.to_vec();
    let claim = Claim { both_conventions: false, ..Processors::Kind(options.kind).claim(prefix, &flats) };
    Listing { descriptions, prime, tests_for_vectors: false }.print(&claim, options)
}

/// What a file holds beside its functions.
struct Listing<'a> {
    /// Each function as it was before it was flattened, with its lines of comment.
    descriptions: Vec<(&'a Function, Vec<String>)>,
    prime: &'a [u64],
    tests_for_vectors: bool,
}

impl Listing<'_> {
    fn print(&self, claim: &Claim, options: &Options) -> Result<String, Error> {
        let syntax = Syntax { prime: self.prime, ..Syntax::default() };
        let mut printer = Printer { text: introduction(claim) + &claim.prelude(), claim, syntax, tables: Vec::new() };
        if self.tests_for_vectors && claim.dispatches {
            printer.line(format!("\nHAS_VECTORS({}_{HAS_VECTORS})", claim.prefix));
        }
        for (flat, (function, description)) in claim.functions.iter().zip(&self.descriptions) {
            let symbol = assembly_symbol(claim.prefix, &flat.name);
            let compile = |kind, effort| {
                let options = Options { kind, effort, ..options.clone() };
                let looped = compile_loops(function, &options).map(|outcome| outcome.map(|(program, _)| program));
                looped.unwrap_or_else(|| compile(flat, &options)).map_err(unsupported(&flat.name))
            };
            printer.heading(flat, description);
            if !claim.dispatches || !has_wide_products(flat) {
                printer.function("BEGIN", &symbol, &compile(claim.kind, options.effort)?);
                continue;
            }
            printer.line(format!("DISPATCH({symbol})"));
            for kind in X86::ALL.into_iter().rev() {
                // Few processors are left that take the older paths.
                let effort = if kind == X86::Adx { options.effort } else { options.effort / 8 };
                printer.line("");
                printer.function("PATH", &format!("{symbol}.{}", kind.path_name()), &compile(kind, effort)?);
            }
        }
        let text = printer.finish();
        claim.verify(&text)?;
        Ok(text)
    }
}

/// Whether the kinds differ by much on `flat`.
fn has_wide_products(flat: &Flat) -> bool {
    flat.kernel.body.iter().any(|statement| matches!(statement, limbsmith_ir::kernel::Statement::MulWide { .. }))
}

fn introduction(claim: &Claim) -> String {
    let processors = match claim.kind {
        X86::Baseline => "any x86-64 processor",
        X86::Bmi2 => "x86-64 processors with BMI2",
        X86::Adx => "x86-64 processors with BMI2 and ADX",
    };
    format!(
        "/*\n * Field arithmetic for {processors}, generated by limbsmith.\n \
         * This file is yours to use without conditions. `limbsmith check` proves it again.\n *\n \
         * No function has a branch or an address that depends on its data.\n */\n\n"
    )
}

struct Printer<'a> {
    text: String,
    claim: &'a Claim<'a>,
    syntax: Syntax<'a>,
    tables: Vec<Vec<u64>>,
}

impl Printer<'_> {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text += line.as_ref();
        self.text.push('\n');
    }

    fn heading(&mut self, flat: &Flat, description: &[String]) {
        let place = |index: usize| match Register::ARGUMENTS.get(index) {
            _ if flat.params[index].is_returned() => "returned in %rax".into(),
            Some(&register) => format!("in %{}", name(register)),
            None => "on the stack".into(),
        };
        let places: Vec<String> =
            flat.params.iter().enumerate().map(|(i, it)| format!("{} {}", it.name, place(i))).collect();
        self.text += &listing::heading(description, &places);
    }

    fn table_label(&mut self, table: &[u64]) -> String {
        let index = self.tables.iter().position(|known| known == table).unwrap_or(self.tables.len());
        if index == self.tables.len() {
            self.tables.push(table.into());
        }
        format!(".Ltable{index}")
    }

    fn function(&mut self, opening: &str, symbol: &str, program: &Program) {
        self.syntax.frame_words = program.saved.len() + program.slots;
        self.syntax.tables = program.tables.iter().map(|table| self.table_label(table)).collect();
        self.line(format!("{opening}({symbol})"));
        if self.claim.both_conventions {
            self.line("    ENTER()");
        }
        program.saved.iter().for_each(|&register| self.line(format!("    SAVE(%{})", name(register))));
        for reserved in (0..program.slots).step_by(PAGE_WORDS) {
            if reserved > 0 {
                self.line("    mov    %rax, 0(%rsp)  /* so as not to step over the guard page */");
            }
            self.line(format!("    RESERVE({})", 8 * PAGE_WORDS.min(program.slots - reserved)));
        }
        self.line("    END_PROLOGUE()");
        self.text += &body(program, "    ", |instruction| self.syntax.line(instruction));
        self.line("");
        if program.slots > 0 {
            self.line(format!("    RELEASE({})", 8 * program.slots));
        }
        program.saved.iter().rev().for_each(|&register| self.line(format!("    RESTORE(%{})", name(register))));
        if self.claim.both_conventions {
            self.line("    LEAVE()");
        }
        self.line(format!("    ret\nEND({symbol})"));
    }

    fn finish(mut self) -> String {
        let mut constants = std::mem::take(&mut self.syntax.constants);
        if !constants.is_empty() || !self.tables.is_empty() {
            self.line("\n/* A label of p and a number is that word of the prime. */\nCONSTANTS()");
        }
        constants.sort_by_key(|(label, _)| (label.chars().nth(2), label.len(), label.clone()));
        for (label, word) in constants {
            self.line(format!("{:<7} .quad {word:#018x}", label + ":"));
        }
        for (index, table) in std::mem::take(&mut self.tables).iter().enumerate() {
            self.line(format!(".Ltable{index}:"));
            for words in table.chunks(4) {
                let words: Vec<String> = words.iter().map(|word| format!("{word:#018x}")).collect();
                self.line(format!("    .quad {}", words.join(", ")));
            }
        }
        self.text
    }
}

/// The instructions of `program`, one a line, with its comments.
fn body(program: &Program, indent: &str, mut spell: impl FnMut(Instruction) -> String) -> String {
    let (mut text, mut comments) = (String::new(), program.comments.iter().peekable());
    for (index, &instruction) in program.body.iter().enumerate() {
        while let Some((_, comment)) = comments.next_if(|&&(at, _)| at == index) {
            text += &listing::phase(comment, indent);
        }
        let indent = if matches!(instruction, Instruction::Label(_)) { "" } else { indent };
        text += &format!("{indent}{}\n", spell(instruction));
    }
    text
}

#[cfg(test)]
mod tests;
