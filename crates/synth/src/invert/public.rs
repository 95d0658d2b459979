//! What divsteps can do for a public input: stop early, or stop halfway for a short fraction.

use limbsmith_ir::Spec::{self, *};
use limbsmith_ir::pow2;
use num_bigint::BigInt;

use super::plan::{Plan, RANGES};
use super::state::State;
use super::{add_cofactors, by_divsteps, faster_power};
use crate::ModuleBuilder;
use crate::api::builder::{array, word};
use crate::api::element;

/// The fastest way to invert a public element. The function is added if it is not `inv` itself.
pub(crate) fn inversion(module: &mut ModuleBuilder) -> Spec {
    let plan = Plan::new(module.basis().request);
    // Nearly every input is done after two steps for each bit, and a few more.
    let saves_batch = (plan.batches - 1) as u64 * u64::from(plan.steps) > 2 * plan.prime.bits() + 8;
    // Overlapped batches save more than that one.
    if module.is_small() || plan.overlaps || !saves_batch || faster_power(module, &plan).is_some() {
        return Inv;
    }
    add_cofactors(module, &plan, "first_e", plan.batches, 2 * module.element().montgomery_bits);
    let (b, ty) = (module.proved(DivstepsVartime, "As divsteps, but quick where low_g is 0."), word(plan.step_word()));
    let (zeta, t) = (b.output("zeta", &ty), b.output("t", &array(&ty, 4)));
    let [zeta_in, f, g] = ["zeta_in", "low_f", "low_g"].map(|name| b.public_input(name, &ty));
    let halve = || {
        let matrix = [1 << plan.steps, 0, 0, 1].map(|entry| b.word(entry, plan.step_word()));
        matrix.into_iter().enumerate().for_each(|(place, entry)| b.set(t.at(place), entry));
        b.set(zeta, zeta_in - plan.steps as usize);
    };
    b.branch(g.equals(0), halve, || b.call_into(zeta, Divsteps, [t, zeta_in, f, g]));
    b.finish(module);
    by_divsteps(module, &plan, InvVartime);
    InvVartime
}

/// Writes an element k as w/v for short w and v, nearly always.
///
/// After m divsteps on x, 2^m·g ≡ v·x for an odd v. Each step takes about half a bit from g, and gives it to v.
pub(crate) struct Fraction {
    plan: Plan,
    batches: usize,
}

impl Fraction {
    pub fn new(module: &ModuleBuilder) -> Self {
        let plan = Plan::new(module.basis().request);
        let batches = (plan.prime.bits() as f64 / f64::from(plan.steps)).round().max(1.0) as usize;
        Self { plan, batches }
    }

    fn steps(&self) -> u32 {
        self.batches as u32 * self.plan.steps
    }

    /// For all but a few inputs in a hundred, the magnitudes of w and v have at most so many bits.
    pub fn bits(&self) -> usize {
        let (moved, whole) = (0.503 * f64::from(self.steps()), self.plan.prime.bits() as f64);
        (moved.max(whole - moved) + whole.sqrt() / 4.0).ceil() as usize
    }

    /// What k is multiplied by before it goes to `short_cofactor`.
    pub fn input_factor(&self, module: &ModuleBuilder) -> BigInt {
        let unit = module.element().unit(module.prime());
        pow2(self.steps()) * unit
    }

    /// Adds `short_cofactor`, which gives v or −v.
    pub fn add(&self, module: &mut ModuleBuilder) {
        let (plan, steps) = (&self.plan, self.steps());
        add_cofactors(module, plan, "first_short_e", self.batches, steps + module.element().montgomery_bits);
        let summary = format!("Sets r to the cofactor of g after {steps} divsteps on a. It is odd, and mostly short.");
        let b = module.proved(ShortCofactor, &summary);
        let (r, a) = (b.output("r", &element(module)), b.input("a", &element(module)));
        let (state, _) = State::start(&b, module, plan, Divsteps, a);
        state.start_cofactors(module, "first_short_e");
        b.assuming(RANGES, || {
            let [_, e] = state.run(self.batches, &[]).cofactors();
            b.call("from_signed", [r, e, b.word(1, plan.word)]);
        });
        b.finish(module);
    }
}
