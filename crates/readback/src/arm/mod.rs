//! Reads ARM assembly, and accepts it only if each function computes its kernel, formula or vector program.
//!
//! The argument is that of [`crate::x86`], whose terms it shares:
//!
//! 1. `text` refuses whatever the preprocessor or the assembler might read differently from us. What remains is a
//!    fixed prelude, functions of one instruction a line, and read-only words.
//! 2. `scalar`, `neon` and `pairs` give the term that the instructions store in each word of each output. It must be the term
//!    that the program stores there.
//! 3. The flag of a branch is a constant whenever it is reached, and loops are run pass by pass. `processor`
//!    keeps addresses apart from data, and each is a fixed place in a parameter, the
//!    frame or the constants. So neither the path nor the addresses depend on data.
//! 4. No word of an input is read after a word of an output that may lie there is written.
//! 5. On return, the stack pointer and the registers that a callee saves are as they were. x18, x29 and x30 have no
//!    names here, so no accepted line touches them.

pub(crate) mod go;
mod neon;
mod operand;
mod pairs;
mod processor;
mod scalar;
#[cfg(test)]
mod tests;
mod text;

use limbsmith_ir::flat::{Flat, Parameter};
use limbsmith_ir::{Arm, Body, Function, Module, assembly_symbol};

use self::processor::Processor;
pub use crate::symbolic::AssemblyError;
use crate::symbolic::control::Branching;
use crate::symbolic::term::Terms;
use crate::symbolic::{self, Outputs};

/// What a file opens with, comments and spacing aside. It defines the only macros that the rest may use.
pub fn prelude(arm: Arm) -> String {
    let (common, v7) = (include_str!("arm.S"), include_str!("armv7.S"));
    match arm {
        Arm::A64 => include_str!("aarch64.S").into(),
        Arm::V7 => format!("{common}{v7}"),
        Arm::V7Neon => format!("{common}{v7}    .fpu neon\n"),
        Arm::M4 => format!("{common}    .thumb\n"),
    }
}

/// Checks that the `.S` file `text` defines `PREFIX_NAME_asm` for each of `functions` and nothing else, and that each
/// computes its program. They are of the proved `module`, which only a formula needs.
pub fn verify(
    arm: Arm,
    text: &str,
    prefix: &str,
    functions: &[&Function],
    module: Option<&Module>,
) -> Result<(), AssemblyError> {
    let (file, mut missing) = (text::read(text, arm)?, functions.to_vec());
    for text::Procedure { symbol, line, body } in &file.procedures {
        let index = missing.iter().position(|function| *symbol == assembly_symbol(prefix, &function.name));
        let fault = || AssemblyError::new(*line, format!("{symbol} is no function of this file, or is defined twice"));
        let function = missing.remove(index.ok_or_else(fault)?);
        let outcome = Host::File(arm).check(function, module, body, &file.constants, *line);
        outcome.map_err(|error| AssemblyError::new(error.line, format!("in {symbol}, {}", error.reason)))?;
    }
    let undefined =
        |function: &&Function| format!("the file ends without defining {}", assembly_symbol(prefix, &function.name));
    missing.first().map_or(Ok(()), |function| Err(AssemblyError::new(text.lines().count(), undefined(function))))
}

/// Checks the numbered `lines` of a naked Rust function for AArch64, up to and with its return. After the arguments
/// of `function` it takes the address of `constants`.
pub fn verify_naked(
    lines: &[(usize, String)],
    function: &Function,
    module: &Module,
    constants: &[u64],
) -> Result<(), AssemblyError> {
    Host::Rust.check(function, Some(module), lines, constants, lines.first().map_or(1, |(line, _)| *line))
}

/// Where the instructions stand.
#[derive(Clone, Copy, PartialEq)]
enum Host {
    File(Arm),
    Rust,
    Go,
}

impl Host {
    fn arm(self) -> Arm {
        if let Self::File(arm) = self { arm } else { Arm::A64 }
    }

    fn check(
        self,
        function: &Function,
        module: Option<&Module>,
        lines: &[(usize, String)],
        constants: &[u64],
        start: usize,
    ) -> Result<(), AssemblyError> {
        let (params, terms, expected) = expectation(function, module, self.arm().word(), start)?;
        let mut processor =
            Processor::new(self, terms, &params, constants).map_err(|it| AssemblyError::new(start, it))?;
        let ((end, last), body) = lines.split_last().ok_or_else(|| AssemblyError::new(start, "it is empty"))?;
        processor.run(body)?;
        processor.leave(*end, last).map_err(|reason| AssemblyError::new(*end, reason))?;
        processor.outputs.compare(&processor.terms, &params, &expected, *end)
    }
}

/// The terms of a vector program have 32 bits, and those of any other function `word`.
fn expectation(
    function: &Function,
    module: Option<&Module>,
    word: u32,
    line: usize,
) -> Result<(Vec<Parameter>, Terms, Outputs), AssemblyError> {
    let fault = |reason: &str| AssemblyError::new(line, format!("assembly cannot stand for it: {reason}"));
    let Body::Vector(program) = &function.body else {
        let flat = Flat::in_words(word, function, module).map_err(fault)?;
        return symbolic::expectation(&flat, word, line).map(|(terms, outputs)| (flat.params, terms, outputs));
    };
    let (params, mut terms) = (function.params.iter().map(Parameter::in_halves).collect::<Option<_>>(), Terms::new(32));
    let outputs = symbolic::vector::outputs(program, &mut terms);
    Ok((params.ok_or_else(|| fault("NEON takes no word by value"))?, terms, outputs))
}
