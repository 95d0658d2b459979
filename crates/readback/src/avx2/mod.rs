//! Reads a file of AVX2 assembly, and accepts it only if each function computes its vector program.
//!
//! The argument is that of [`crate::x86`], whose reader of lines it shares:
//!
//! 1. `term` gives an expression for each 32-bit half of each row that the program stores, and `processor` one for
//!    each half that the instructions store. They must be the same.
//! 2. No instruction that `processor` knows can branch, and each address is a fixed place in a parameter, the frame or
//!    the constants. So neither the path nor the addresses depend on data.
//! 3. No row of an input is read after that row of an output of its size is written. So an output may be an input.
//! 4. No register that the System V convention has a callee save is written, and the frame is released.

pub mod inline;
mod processor;
mod term;

use std::collections::HashMap;

use limbsmith_ir::vector::Program;
use limbsmith_ir::{Body, Function, assembly_symbol};

pub use self::processor::ARGUMENTS;
use self::processor::Processor;
use self::term::Terms;
use crate::x86::AssemblyError;
use crate::x86::text::{self, Procedure};
use limbsmith_prove::Proved;

fn error(line: usize, reason: impl Into<String>) -> AssemblyError {
    AssemblyError { line, reason: reason.into() }
}

/// Checks that `text` defines `PREFIX_NAME_asm` for each vector program of `proved` and nothing else, and that each
/// computes its program.
pub fn verify(text: &str, prefix: &str, proved: &Proved) -> Result<(), AssemblyError> {
    let file = text::read(text)?;
    let mut programs = HashMap::new();
    for function in &proved.module().functions {
        if let Body::Vector(program) = &function.body {
            programs.insert(assembly_symbol(prefix, &function.name), (function, program));
        }
    }
    for procedure @ Procedure { symbol, line, .. } in &file.procedures {
        let (function, program) =
            programs.remove(symbol).ok_or_else(|| error(*line, format!("{symbol} is no vector program")))?;
        compare(procedure, function, program, &file.vectors)
            .map_err(|fault| error(fault.line, format!("in {symbol}, {}", fault.reason)))?;
    }
    match programs.keys().min() {
        Some(symbol) => Err(error(text.lines().count(), format!("the file ends without defining {symbol}"))),
        None => Ok(()),
    }
}

fn compare(
    procedure: &Procedure,
    function: &Function,
    program: &Program,
    constants: &HashMap<String, [u64; 4]>,
) -> Result<(), AssemblyError> {
    if program.halves != 8 {
        return Err(error(procedure.line, "the program's vectors do not have 256 bits"));
    }
    let mut terms = Terms::default();
    // A permutation's indices, and zero, are no sign of a fault.
    let (values, _) = (terms.values(program), terms.constant(|i| i as u32));
    let (expected_terms, mut departure) = (terms.count(), None);
    let mut processor = Processor::new(terms, &function.params, constants);
    for (line, instruction) in &procedure.body {
        let result = processor.execute(instruction).map_err(|reason| error(*line, reason))?;
        departure =
            departure.or(result.filter(|vector| vector.iter().any(|&term| term >= expected_terms)).map(|_| *line));
    }
    processor.check_return().map_err(|reason| error(procedure.return_line, reason))?;
    for (param, rows) in program.outputs.iter().enumerate() {
        let is_wrong = |&row: &usize| processor.outputs.get(&(param, row)) != Some(&values[rows[row].0]);
        if let Some(row) = (0..rows.len()).find(is_wrong) {
            let reason = format!("row {row} of {} is not what the proved program stores", function.params[param].name);
            return Err(error(departure.unwrap_or(procedure.return_line), reason));
        }
    }
    Ok(())
}
