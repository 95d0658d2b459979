//! Checks the types and the secrecy of a routine.

use limbsmith_ir::Module;

/// Checks the routine at `index`, and returns the assumptions that it names.
pub(crate) fn check(_module: &Module, _index: usize) -> Result<Vec<String>, String> {
    Err("routines cannot be checked yet".into())
}
