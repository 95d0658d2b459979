//! The back end for x86-64 with BMI2 and ADX.

use limbsmith_ir::Function;

use crate::Estimate;

/// The cost of `function` as assembly, or `None` if this back end cannot compile it.
pub fn estimate(_function: &Function) -> Option<Estimate> {
    None
}
