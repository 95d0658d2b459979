//! What the readers of assembly share: terms, what a program computes as terms, and the comparison of the two.

pub mod control;
#[cfg(test)]
pub mod evaluate;
pub mod header;
mod kernel;
pub mod lines;
pub mod term;
pub mod vector;

use std::collections::HashMap;

use limbsmith_ir::flat::{Flat, Parameter};

use self::term::{Term, Terms};

/// Why a file was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {reason}")]
pub struct AssemblyError {
    /// Counted from 1.
    pub line: usize,
    pub reason: String,
}

impl AssemblyError {
    pub(crate) fn new(line: usize, reason: impl Into<String>) -> Self {
        Self { line, reason: reason.into() }
    }
}

/// The term of each word of each output.
pub type Outputs = HashMap<(usize, usize), Term>;

/// What `flat` stores, on a processor whose words have `bits` bits. Its function starts at `line`.
pub fn expectation(flat: &Flat, bits: u32, line: usize) -> Result<(Terms, Outputs), AssemblyError> {
    let mut terms = Terms::new(bits);
    let outputs = kernel::outputs(&flat.kernel, &mut terms).filter(|_| flat.word == bits);
    Ok((terms, outputs.ok_or_else(|| AssemblyError::new(line, "its kernel has an operation with no instruction"))?))
}

/// The words that instructions have stored in the outputs, each with its line.
#[derive(Default)]
pub struct Stores(pub HashMap<(usize, usize), (Term, usize)>);

impl Stores {
    /// What a word of a parameter holds, whichever parameters are one object.
    pub fn load(&self, terms: &mut Terms, params: &[Parameter], (param, limb): (usize, usize)) -> Result<Term, String> {
        if let Some(&(stored, _)) = self.0.get(&(param, limb)) {
            return Ok(stored);
        }
        let Parameter { name, mode, .. } = &params[param];
        if !mode.is_read() {
            return Err(format!("the output {name} is read before it is written"));
        }
        if self.0.keys().any(|&stored| Flat::may_coincide(params, stored, (param, limb))) {
            return Err(format!("limb {limb} of {name} is read after a store that may have overwritten it"));
        }
        Ok(terms.input(param, limb))
    }

    pub fn store(&mut self, params: &[Parameter], at: (usize, usize), term: Term, line: usize) -> Result<(), String> {
        self.0.insert(at, (term, line));
        crate::require(params[at.0].mode.is_written(), || format!("the input {} is written", params[at.0].name))
    }

    /// Checks that each word of each output is what is `expected` at the line `end`.
    pub fn compare(
        &self,
        terms: &Terms,
        params: &[Parameter],
        expected: &Outputs,
        end: usize,
    ) -> Result<(), AssemblyError> {
        let mut faults = Vec::new();
        for (index, parameter) in params.iter().enumerate().filter(|(_, parameter)| parameter.mode.is_written()) {
            for limb in 0..parameter.limbs.len() {
                let place = format!("limb {limb} of {}", parameter.name);
                faults.push(match self.0.get(&(index, limb)) {
                    Some((term, _)) if expected.get(&(index, limb)) == Some(term) => continue,
                    Some(&(term, line)) => AssemblyError::new(
                        terms.first_departure(term).unwrap_or(line),
                        format!("this instruction departs from the proved kernel, and {place} depends on it"),
                    ),
                    None => AssemblyError::new(end, format!("{place} is never written")),
                });
            }
        }
        faults.into_iter().min_by_key(|fault| fault.line).map_or(Ok(()), Err)
    }
}
