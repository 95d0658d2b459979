//! Inversion: by batched divsteps (Bernstein and Yang) or by Fermat's theorem, whichever is estimated to be faster.

mod cofactors;
pub(crate) mod jacobi;
mod kernels;
mod plan;
pub(crate) mod public;
mod state;
mod steps;

use limbsmith_ir::Spec::{self, *};
use limbsmith_ir::{Encoding, Type};
use num_bigint::BigInt;

use self::plan::{Plan, RANGES, STEP_BOUND};
use self::state::State;
use self::steps::Kind;
use crate::ModuleBuilder;
use crate::api::{constants, element, result_of};
use crate::chain::Power;

pub(crate) fn add(module: &mut ModuleBuilder) {
    let plan = Plan::new(module.basis().request);
    match faster_power(module, &plan) {
        Some(power) => power.add(module, Inv, "Sets r to 1/a, as a^(p - 2). The inverse of 0 is 0."),
        None => by_divsteps(module, &plan, Inv),
    }
}

fn faster_power(module: &ModuleBuilder, plan: &Plan) -> Option<Power> {
    let kernels = module.kernel_cycles(&kernels::update_fg(plan)) + module.kernel_cycles(&kernels::update_de(plan));
    let cycles = plan.batches as f64 * (Kind::Plain.cycles(plan) + kernels) + kernels + module.cycles("freeze");
    Power::within(module, &(module.prime() - 2), cycles)
}

/// It keeps d·x ≡ c·f and e·x ≡ c·g mod p, where x is the value of a and c a power of two. In the end f = ±1.
fn by_divsteps(module: &mut ModuleBuilder, plan: &Plan, spec: Spec) {
    // One R undoes that of x, and one is the result's.
    add_cofactors(module, plan, "first_e", plan.batches, 2 * module.element().montgomery_bits);
    let (total, low_plans) = (plan.batches * plan.steps as usize, plan.low_plans());
    for low in &low_plans {
        if !module.has(&low.name("update_fg")) {
            module.add(kernels::update_fg(low));
            state::add_overlap(module, low, Kind::Plain);
        }
    }
    let (summary, batch) = match spec {
        Inv => (format!("Sets r to 1/a, by {total} divsteps. The inverse of 0 is 0."), Divsteps),
        _ => ("Sets r to 1/a, for a public a. The divsteps end once g is 0.".into(), DivstepsVartime),
    };
    let b = module.proved(spec, &summary);
    let r = b.output("r", &element(module));
    let a = if spec == Inv { b.input("a", &element(module)) } else { b.public_input("a", &element(module)) };
    let (state, _) = State::start(&b, module, plan, batch, a);
    state.start_cofactors(module, "first_e");
    b.comment(STEP_BOUND);
    b.assuming(RANGES, || {
        let trimmed = plan.trimmed_batches();
        let state = state.run(plan.batches - trimmed, &low_plans);
        if trimmed > 0 {
            b.comment("From here on only the low limbs of f and g matter, so the compiler can drop the others.");
            (0..trimmed).for_each(|_| state.run_batch());
        }
        b.comment("Now g = 0, and f = 1 or -1 unless a and d are 0.");
        let [d, _] = state.cofactors();
        b.call("from_signed", [r, d, state.f.at(0).mask_of_bit(1) | 1]);
    });
    b.finish(module);
}

/// Adds what a run with cofactors needs, unless it is there. The constant `first_e` is 2^`bits`, times what the kernels
/// divide by in excess in so many `batches`.
fn add_cofactors(module: &mut ModuleBuilder, plan: &Plan, first_e: &str, batches: usize, bits: u32) {
    add_shared(module, plan);
    if !module.has("update_de") {
        module.add_all([kernels::update_de(plan), kernels::from_signed(plan, module.element())]);
        steps::add(module, plan, Kind::Plain);
        state::add_overlap(module, plan, Kind::Plain);
        add_number(module, &plan.cofactors, "first_d", "0.", &BigInt::ZERO);
    }
    if !module.has(first_e) {
        let bits = bits + batches as u32 * (plan.shift - plan.steps) + plan.shift;
        let scale = (BigInt::from(1) << bits) % module.prime();
        add_number(module, &plan.cofactors, first_e, &format!("2^{bits} mod p."), &scale);
    }
}

fn add_number(module: &mut ModuleBuilder, encoding: &Encoding, name: &str, summary: &str, value: &BigInt) {
    let words = encoding.words_of(value).expect("the limbs hold p").into_iter().map(|limb| limb as u64);
    constants::add_words(module, name, summary, Type::Number(encoding.clone()), words.collect());
}

/// Adds what both inversion and the Jacobi symbol use, unless it is there.
fn add_shared(module: &mut ModuleBuilder, plan: &Plan) {
    if !module.has("update_fg") {
        module.add_all([kernels::to_signed(plan, &result_of(module, "freeze")), kernels::update_fg(plan)]);
        add_number(module, &plan.signed, "signed_p", "p, in the limbs of the divsteps.", &plan.prime);
    }
}
