//! The cost of a kernel printed as Go.
//!
//! Go's compiler does about as well as C's on words with carries. A product into a double word costs it more: it
//! computes all of them first and spills them, and it has no signed one.

use limbsmith_ir::Function;
use limbsmith_ir::kernel::{Op, Statement};

use crate::{Estimate, has_loops, portable};

/// The further cycles of each product into a double word, fitted to Go 1.26 on Zen 3.
const UNSIGNED_PRODUCT: f64 = 0.7;
const SIGNED_PRODUCT: f64 = 2.1;
/// Straight-line code with more cycles than this, about 1,000 instructions, slows down in step with its length.
const LONGEST_AT_FULL_SPEED: f64 = 150.0;
const WORST_SLOWDOWN: f64 = 2.5;

/// Estimates a call of the kernel of `function`, whose limbs have `word` bits.
pub fn estimate(function: &Function, word: u32) -> Estimate {
    let mut estimate = portable::estimate(function, word);
    let Some(kernel) = function.kernel() else { return estimate };
    let (live, mut is_signed) = (kernel.live_values(), vec![false; kernel.values.len()]);
    for statement in kernel.steps() {
        match *statement {
            Statement::Assign(result, Op::SignExtend(_)) => is_signed[result.0 as usize] = true,
            Statement::Assign(result, Op::Mul(a, b)) if kernel.bits(result) == 128 && live[result.0 as usize] => {
                let has_sign = is_signed[a.0 as usize] || is_signed[b.0 as usize];
                estimate.cycles += if has_sign { SIGNED_PRODUCT } else { UNSIGNED_PRODUCT };
            }
            _ => {}
        }
    }
    if word == 64 && !has_loops(kernel) {
        estimate.cycles *= (estimate.cycles / LONGEST_AT_FULL_SPEED).clamp(1.0, WORST_SLOWDOWN);
    }
    estimate
}
