//! Puts vector ladders in the place of a Montgomery curve's scalar ones.

mod batch;
mod parts;
mod step;

use limbsmith_curve::{Curve, Form};
use limbsmith_ir::{Function, Module};
use num_bigint::BigInt;

pub use self::batch::add_batch;
use self::step::{Doubling, Plan, STATE};
use super::limbs::Limbs;
use super::pairs::Pairs;
use super::splice::{self, Guard};
use super::transfer::Transfer;
use super::{Costs, cheapest};
use crate::api::builder::{RoutineBuilder, bytes, flag};
use crate::api::term::Term;
use crate::api::{constants, element};

const LADDER: &str = "ladder";
const DERIVE: &str = "derive_public_key";
const STEP: &str = "vector_step";
const BASE_STEP: &str = "vector_base_step";

/// What the user has pinned. The rest is left to the costs.
#[derive(Clone, Copy)]
pub struct Pins {
    /// Whether key agreement takes the vector ladder.
    pub is_vector: Option<bool>,
    /// Whether public keys come from a ladder, though there could be a table.
    pub has_base_ladder: bool,
}

/// The estimated cycles of each ladder that there could be, and what was taken.
pub struct Outcome {
    pub scalar_cycles: f64,
    pub vector_cycles: Option<f64>,
    /// The vector ladder's elements, if it was taken.
    pub layout: Option<String>,
}

/// (A + 2)/4 and the base point's u.
fn constants_of(curve: &Curve) -> (BigInt, &BigInt) {
    let Form::Montgomery { a, u, .. } = curve.form() else { panic!("only a Montgomery curve has a ladder") };
    (curve.modulus().divide(a + 2, 4.into()).expect("the prime is odd"), u)
}

/// The plan for `limbs` with the fewest carries that its bounds allow.
fn least_carried(
    limbs: &Limbs,
    doubling: Doubling,
    build: impl Fn(&Plan) -> Option<Function>,
) -> Option<(Plan, Function)> {
    let plan = |carries| Plan { limbs: limbs.clone(), doubling, carries };
    let mut plans = [[false, false], [false, true], [true, false], [true, true]].into_iter().map(plan);
    plans.find_map(|plan| build(&plan).map(|step| (plan, step)))
}

fn choose(prime: &BigInt, a24: &BigInt, costs: &Costs) -> Option<(Plan, Function, f64)> {
    let fields = Limbs::all(prime).iter().flat_map(Limbs::with_each_chain).collect::<Vec<_>>();
    let plans = fields.iter().filter_map(|limbs| {
        let with = |doubling| least_carried(limbs, doubling, |plan| plan.build(STEP, a24, None));
        with(Doubling::SmallConstant).filter(|_| !limbs.is_montgomery()).or_else(|| with(Doubling::FullProduct))
    });
    cheapest(plans, costs)
}

/// Rewrites the ladders of `module`, which has the Montgomery `curve`. Without `costs.vector` they stay scalar.
pub fn choose_ladders(module: &mut Module, curve: &Curve, pins: Pins, guard: Guard, costs: &Costs) -> Outcome {
    let ((a24, base_u), bits) = (constants_of(curve), module.prime.bits() as f64);
    let best = (pins.is_vector != Some(false)).then(|| choose(&module.prime, &a24, costs)).flatten();
    let scalar_cycles = splice::cycles(module, LADDER, costs);
    let vector_cycles = best.as_ref().map(|(_, _, cycles)| bits * cycles);
    let best = best.filter(|(_, _, cycles)| pins.is_vector == Some(true) || bits * cycles < scalar_cycles);
    let layout = best.as_ref().map(|(plan, ..)| super::field::Field::describe(&plan.limbs));
    let has_table = crate::curve::table_bytes(module) > 0;
    let has_base_ladder = if has_table { pins.has_base_ladder } else { best.is_some() };
    let reached = module.needed_by(|function| function.exported);
    if has_base_ladder {
        constants::add_element(module, "ladder_base_u", "The u-coordinate of the base point.", base_u);
        splice::replace(module, DERIVE, Guard::Always, |module, name| add_derive(module, name, None));
    }
    if let Some((plan, step, _)) = best {
        let pairs = Pairs::of(&plan.limbs);
        let transfer = Transfer::new(&plan.limbs, Some(&pairs), STATE, "vector");
        let mut stack = costs.stack_of(&step) + 4 * splice::bytes_of(&transfer.lanes());
        splice::replace(module, LADDER, guard, |module, name| {
            transfer.add(module);
            module.functions.push(step);
            add_ladder(module, name, &transfer, None);
        });
        let base_step = || least_carried(&plan.limbs, plan.doubling, |plan| plan.build(BASE_STEP, &a24, Some(base_u)));
        if let Some((_, step)) = has_base_ladder.then(base_step).flatten() {
            stack += costs.stack_of(&step);
            splice::replace(module, DERIVE, guard, |module, name| {
                module.functions.push(step);
                add_ladder(module, "vector_base_ladder", &transfer, Some("ladder_base_u"));
                add_derive(module, name, Some("vector_base_ladder"));
            });
        }
        splice::deepen_wipe(module, stack);
    }
    splice::prune(module, &reached);
    Outcome { scalar_cycles, vector_cycles, layout }
}

/// Runs `step` for each bit of `k`, from the top, with the bit's index.
fn each_bit<'f>(f: &'f RoutineBuilder, module: &Module, step: impl FnOnce(Term<'f>)) {
    f.comment("The points are jP and (j + 1)P for the bits j so far, in reverse order while the last bit was 1.");
    f.downward("i", 0, module.prime.bits() as usize, step);
}

/// Bit `i` of the bytes `k`.
fn bit<'f>(k: Term<'f>, i: Term<'f>) -> Term<'f> {
    k.at(i / 8).resize(32).bit(i % 8)
}

/// The routine `name(x, z, k, u)`, or `name(x, z, k)` for the u in the constant `base`.
fn add_ladder(module: &mut Module, name: &str, transfer: &Transfer, base: Option<&str>) {
    let point = if base.is_some() { "the base point" } else { "the point at u" };
    let summary = format!("Sets x/z to the u-coordinate of k times {point}, for an even k. The identity has z = 0.");
    let (f, fe) = (RoutineBuilder::private(name, &summary), element(module));
    let (x, z, k) = (f.output("x", &fe), f.output("z", &fe), f.input("k", &bytes(module.byte_count())));
    let u = base.map_or_else(|| f.input("u", &fe), |base| f.constant(module, base));
    let (state, lanes) = (f.local("state", &transfer.form.ty), f.local("lanes", &transfer.lanes()));
    transfer.load(&f, module, state, lanes, [Err(true), Err(false), Ok(u), Err(true)]);
    let difference = base.is_none().then(|| {
        let difference = f.local("difference", &transfer.form.ty);
        f.comment("The step wants the difference of the points as (Z, X) in the last two lanes.");
        f.copy(lanes.at(3), lanes.at(2));
        f.copy(lanes.at(2), lanes.at(0));
        f.call(&transfer.name("gather"), [difference, lanes]);
        difference
    });
    let (previous, current) = (f.local("previous", &flag()), f.local("bit", &flag()));
    f.set(previous, 0);
    each_bit(&f, module, |i| {
        f.set(current, bit(k, i));
        let arguments = [state, state].into_iter().chain(difference).chain([current ^ previous]);
        f.call(if base.is_some() { BASE_STEP } else { STEP }, arguments);
        f.set(previous, current);
    });
    f.call(&transfer.name("scatter"), [lanes, state]);
    f.call(&transfer.name("to_fe"), [x, lanes.at(0)]);
    f.call(&transfer.name("to_fe"), [z, lanes.at(1)]);
    f.wipe([state, lanes]);
    f.finish(module);
}

/// Public keys from a ladder that knows its base point, or else from the ordinary one.
fn add_derive(module: &mut Module, name: &str, base_ladder: Option<&str>) {
    let (f, fe, key) =
        (RoutineBuilder::private(name, "The work of public_key."), element(module), bytes(module.byte_count()));
    let (ok, out, secret) = (f.output("ok", &flag()), f.output("out", &key), f.input("secret", &key));
    let (k, x, z) = (f.local("k", &key), f.local("x", &fe), f.local("z", &fe));
    f.call("clamp", [k, secret]);
    match base_ladder {
        Some(ladder) => f.call(ladder, [x, z, k]),
        None => f.call(LADDER, [x, z, k, f.constant(module, "ladder_base_u")]),
    }
    f.call_into(ok, "write_quotient", [out, x, z]);
    f.wipe([k, x, z]);
    f.finish(module);
}
