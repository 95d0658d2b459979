//! Reads a file of x86-64 assembly, and accepts it only if each function computes its kernel.
//!
//! The argument:
//!
//! 1. `text` refuses whatever the preprocessor or the assembler might read differently from us. What remains is the
//!    fixed [`PRELUDE`], functions of one instruction a line, and read-only words.
//! 2. `term` builds expressions over the input limbs. Two are the same term only if they are equal on all inputs:
//!    they are shared by structure, after a few identities that each constructor states.
//! 3. `kernel` gives the term that the kernel stores in each output limb, and `processor` the term that the
//!    instructions store there. They must be the same. Whatever the processor leaves undefined, or we do not model,
//!    is a term of its own, and so matches nothing.
//! 4. No instruction that `processor` knows can branch, and each address is a fixed place in a parameter, the frame or
//!    the constants. So neither the path nor the addresses depend on data.
//! 5. No limb of an input is read after that limb of any output is written. So an output may be an input.
//! 6. At `ret`, the stack pointer and the callee-saved registers of the System V convention are as they were.
//!
//! It assumes that the kernels are well formed, as `prove` checks, and that two outputs are not one object.

mod kernel;
mod operand;
mod processor;
mod term;
#[cfg(test)]
mod tests;
mod text;

use std::collections::HashMap;

use limbsmith_ir::{Function, Mode, Storage};

use self::processor::{Parameter, Processor};
use self::term::Terms;
use self::text::Procedure;

/// What every file opens with, comments and spacing aside. It defines the only macros that the rest may use.
pub const PRELUDE: &str = include_str!("prelude.S");

/// Why a file was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {reason}")]
pub struct AssemblyError {
    /// Counted from 1.
    pub line: usize,
    pub reason: String,
}

impl AssemblyError {
    fn new(line: usize, reason: impl Into<String>) -> Self {
        Self { line, reason: reason.into() }
    }
}

/// Checks that `text` defines `PREFIX_NAME` for each of `kernels` and nothing else, and that each computes its kernel.
pub fn verify(text: &str, prefix: &str, kernels: &[&Function]) -> Result<(), AssemblyError> {
    let file = text::read(text)?;
    let symbol = |function: &Function| format!("{prefix}_{}", function.name);
    for procedure in &file.procedures {
        let unknown = || AssemblyError::new(procedure.line, format!("{} is no kernel of this field", procedure.symbol));
        let function = kernels.iter().find(|function| symbol(function) == procedure.symbol).ok_or_else(unknown)?;
        compare(procedure, function, &file.constants)
            .map_err(|error| AssemblyError::new(error.line, format!("in {}, {}", procedure.symbol, error.reason)))?;
    }
    match kernels.iter().map(|it| symbol(it)).find(|name| file.procedures.iter().all(|it| it.symbol != *name)) {
        Some(name) => Err(AssemblyError::new(text.lines().count(), format!("the file ends without defining {name}"))),
        None => Ok(()),
    }
}

/// The parameters of `function`, if all are pointers that arrive in registers.
fn parameters(function: &Function) -> Option<Vec<Parameter>> {
    let parameters = function.params.iter().map(|param| {
        let encoding = param.encoding().filter(|it| it.bits == 64 && matches!(it.storage, Storage::Struct(_)))?;
        let (name, limbs) = (param.name.clone(), encoding.limbs.len());
        (param.mode != Mode::InOut).then_some(Parameter { name, limbs, is_output: param.mode == Mode::Out })
    });
    parameters.collect::<Option<Vec<_>>>().filter(|all| all.len() <= operand::ARGUMENTS.len())
}

fn compare(procedure: &Procedure, function: &Function, constants: &HashMap<String, u64>) -> Result<(), AssemblyError> {
    let unsuitable = || AssemblyError::new(procedure.line, "the function is not of a kind that assembly can stand for");
    let parameters = parameters(function).ok_or_else(unsuitable)?;
    let mut terms = Terms::new();
    let expected = function.kernel().and_then(|it| kernel::outputs(it, &mut terms)).ok_or_else(unsuitable)?;

    let mut processor = Processor::new(terms, &parameters, constants);
    for (line, instruction) in &procedure.body {
        processor.execute(*line, instruction).map_err(|reason| AssemblyError::new(*line, reason))?;
    }
    processor.check_return().map_err(|reason| AssemblyError::new(procedure.return_line, reason))?;

    let mut faults = Vec::new();
    for (index, parameter) in parameters.iter().enumerate().filter(|(_, parameter)| parameter.is_output) {
        for limb in 0..parameter.limbs {
            let place = format!("limb {limb} of {}", parameter.name);
            faults.push(match processor.outputs.get(&(index, limb)) {
                Some((term, _)) if expected.get(&(index, limb)) == Some(term) => continue,
                Some(&(term, line)) => AssemblyError::new(
                    processor.terms.first_departure(term).unwrap_or(line),
                    format!("this instruction departs from the proved kernel, and {place} depends on it"),
                ),
                None => AssemblyError::new(procedure.return_line, format!("{place} is never written")),
            });
        }
    }
    faults.into_iter().min_by_key(|fault| fault.line).map_or(Ok(()), Err)
}
