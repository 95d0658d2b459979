//! Writes kernels and formulas for Rocq, and has `coqc` certify them with the verified checker of `proofs/`.
//!
//! This crate transcribes, and decides nothing. `docs/rocq.md` says what it is trusted for.

mod contract;
mod coqc;
mod field;
mod formula;
mod kernel;
mod syntax;

pub use coqc::{Coqc, CoqcError};
pub use field::{Export, export};

/// The logical folder of every file.
const LIBRARY: &str = "Limbsmith";

/// A Rocq file.
#[derive(Clone, Debug)]
pub struct Source {
    /// With its `.v`.
    pub name: String,
    pub text: String,
}

/// The semantics, the checker and its soundness theorem.
pub fn library() -> Vec<Source> {
    limbsmith_proofs::SOURCES.iter().map(|&(name, text)| Source { name: name.into(), text: text.into() }).collect()
}

/// The `_CoqProject` of `sources`.
pub fn project(sources: &[Source]) -> String {
    sources.iter().fold(format!("-Q . {LIBRARY}\n"), |text, source| text + &source.name + "\n")
}
