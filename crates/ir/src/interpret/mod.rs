//! The meaning of programs.

mod kernel;

pub use kernel::run_kernel;

/// A program did something that has no meaning, such as reading a word that was never written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Fault(pub String);
