//! Compiles, runs, times and measures generated code, with the user's compiler.

pub mod size;
pub mod timing;
mod toolchain;

pub use toolchain::{Program, Sources, Toolchain};

/// A compiler or a compiled program could not be run, or failed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self(error.to_string())
    }
}
