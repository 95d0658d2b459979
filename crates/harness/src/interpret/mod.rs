//! Runs programs step by step, and tests every bound and index on the way. Only tests use it.

mod call;
mod kernel;
mod memory;
mod routine;
mod vector;

pub use call::{Input, run};
pub use kernel::run_kernel;
pub use vector::run_vector;

/// A program did something that has no meaning, such as reading a word that was never written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Fault(pub String);

fn fault<T>(reason: impl Into<String>) -> Result<T, Fault> {
    Err(Fault(reason.into()))
}
