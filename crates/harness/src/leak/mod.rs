//! Looks for timing leaks in compiled code. Each method must first catch a control that leaks on purpose.
//!
//! | Method | Sees | Misses |
//! |---|---|---|
//! | [`taint`] | a branch or an address that depends on a secret | instructions whose own time varies |
//! | [`scan`] | divisions, and calls of the compiler's helpers | branches and addresses |
//! | [`trace`] | a branch that some of the tried secrets take and others do not | addresses |

mod calls;
mod scan;
mod taint;
mod trace;

pub use scan::{scan, scan_objects};
pub use taint::{has_valgrind, taint};
pub use trace::trace;

use crate::Error;

fn blind(method: &str, advice: &str) -> Error {
    Error(format!("{method} missed a leak that was put there on purpose, so it can show nothing. {advice}"))
}
