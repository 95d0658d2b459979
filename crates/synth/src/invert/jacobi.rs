//! The Jacobi symbol from the same divsteps as inversion, so that the same bound on their number holds.
//!
//! `docs/inversion-and-roots.md` shows how the symbol follows from the flips and the turns that are counted here.

use limbsmith_ir::Spec::*;

use super::plan::{Plan, RANGES, STEP_BOUND};
use super::state::{self, State};
use super::steps::{self, FLIPS, Kind, TURNS, match_sign};
use super::{add_shared, kernels};
use crate::ModuleBuilder;
use crate::api::builder::flag;
use crate::api::element;

/// The estimated cycles of [`add_is_square`].
pub(crate) fn cycles(module: &ModuleBuilder) -> f64 {
    let plan = Plan::new(module.basis().request);
    let batch = Kind::Jacobi.cycles(&plan) + module.kernel_cycles(&kernels::update_fg(&plan));
    plan.batches as f64 * batch + 2.0 * module.cycles("freeze")
}

pub(crate) fn add_is_square(module: &mut ModuleBuilder, summary: &str) {
    let plan = Plan::new(module.basis().request);
    add_shared(module, &plan);
    steps::add(module, &plan, Kind::Jacobi);
    state::add_overlap(module, &plan, Kind::Jacobi);
    let b = module.proved(IsSquare, summary);
    let (result, a) = (b.output("result", &flag()), b.input("a", &element(module)));
    let (state, frozen) = State::start(&b, module, &plan, JacobiSteps, a);
    b.call_into(result, "frozen_is_zero", [frozen]);

    // The steps start from a·R, and (R | p) is (2 | p) to the power log2 R.
    let flipped = module.element().montgomery_bits % 2 == 1 && module.prime().bit(1) != module.prime().bit(2);
    b.comment("The Jacobi symbol flips with bit 0 of flips, and whenever f turns negative.");
    let flips = b.bind("flips", b.word(flipped.into(), plan.step_word()));
    let turns = b.bind("turns", b.word(0, plan.step_word()));
    b.comment(STEP_BOUND);
    let count = || {
        b.set(flips, flips ^ state.results.at(FLIPS));
        b.set(turns, turns + state.results.at(TURNS));
    };
    let correct = || b.set(turns, match_sign(turns, state.f.at(plan.limbs() - 1)));
    b.assuming(RANGES, || state.run_and_watch(plan.batches, count, correct));
    b.set(result, result | ((flips ^ ((turns + 1) >> 1)).resize(32).bit(0) ^ 1));
    b.finish(module);
}
