//! Chooses between the scalar ladder of a Montgomery curve and one in vectors, and writes the calls of that choice.

mod batch;
mod parts;
mod step;

use limbsmith_curve::{Curve, Form};
use limbsmith_ir::Function;
use limbsmith_ir::claim::Claim;
use num_bigint::BigInt;

use self::step::{Doubling, Plan, STATE};
use super::limbs::Limbs;
use super::pairs::Pairs;
use super::transfer::Transfer;
use super::{Costs, Guard, cheapest};
use crate::ModuleBuilder;
use crate::api::builder::{RoutineBuilder, bytes, flag};
use crate::api::element;
use crate::api::term::Term;
use crate::curve::LADDER;

const VECTOR_LADDER: &str = "vector_ladder";
const BASE_LADDER: &str = "vector_base_ladder";
const STEP: &str = "vector_step";
const BASE_STEP: &str = "vector_base_step";

/// What the user has pinned, and the costs that decide the rest.
#[derive(Clone, Copy, Default)]
pub struct LadderOptions<'a> {
    /// Whether key agreement takes the vector ladder.
    pub is_vector: Option<bool>,
    /// Whether public keys come from a ladder, though there could be a table.
    pub has_base_ladder: bool,
    pub guard: Guard,
    pub costs: Costs<'a>,
    /// There is a `dh_batch` just if these are given.
    pub batch_costs: Option<Costs<'a>>,
}

/// The estimated cycles of each ladder that there could be, and what was taken.
pub struct LadderChoice {
    pub scalar_cycles: f64,
    pub vector_cycles: Option<f64>,
    /// The vector ladder's elements, if it was taken.
    pub layout: Option<String>,
    /// Whether there is a `dh_batch` that has no vectors.
    pub is_batch_serial: bool,
}

pub(crate) struct Ladders {
    pub choice: LadderChoice,
    guard: Guard,
    /// What the vector programs take for their spills.
    pub stack_bytes: usize,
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

impl Ladders {
    /// Adds the vector ladder if it wins against the scalar one, which `module` has. If `base` names the constant u of
    /// the base point, it adds a shorter one for that point too.
    pub fn choose(module: &mut ModuleBuilder, curve: &Curve, base: Option<&str>, options: &LadderOptions) -> Self {
        let (LadderOptions { is_vector, guard, ref costs, .. }, (a24, base_u)) = (*options, constants_of(curve));
        let best = (is_vector != Some(false)).then(|| choose(module.prime(), &a24, costs)).flatten();
        let scalar_cycles = costs.of_call(module, LADDER);
        let vector_cycles = best.as_ref().map(|(_, _, cycles)| module.prime().bits() as f64 * cycles);
        let best = best.filter(|_| is_vector == Some(true) || vector_cycles < Some(scalar_cycles));
        let layout = best.as_ref().map(|(plan, ..)| super::field::Field::describe(&plan.limbs));
        let mut stack_bytes = 0;
        guard.prepare(module);
        if let Some((plan, step, _)) = best {
            let pairs = Pairs::of(&plan.limbs);
            let transfer = Transfer::new(&plan.limbs, Some(&pairs), STATE, "vector");
            stack_bytes += costs.stack_of(&step) + transfer.stack_bytes();
            transfer.add(module);
            module.add(step);
            add_ladder(module, VECTOR_LADDER, &transfer, None);
            let base_step = |plan: &Plan| plan.build(BASE_STEP, &a24, Some(base_u));
            if let Some((_, step)) = base.and_then(|_| least_carried(&plan.limbs, plan.doubling, base_step)) {
                stack_bytes += costs.stack_of(&step);
                module.add(step);
                add_ladder(module, BASE_LADDER, &transfer, base);
            }
        }
        Self {
            choice: LadderChoice { scalar_cycles, vector_cycles, layout, is_batch_serial: false },
            guard,
            stack_bytes,
        }
    }

    /// Sets x/z to the u-coordinate of k times the point at u.
    pub fn call(&self, module: &ModuleBuilder, f: &RoutineBuilder, [x, z, k, u]: [Term; 4]) {
        let scalar = || f.call(LADDER, [x, z, k, u]);
        match self.choice.layout {
            Some(_) => self.guard.choose(module, f, || f.call(VECTOR_LADDER, [x, z, k, u]), scalar),
            None => scalar(),
        }
    }

    /// As `call`, where u is that of the base point.
    pub fn call_on_base(&self, module: &ModuleBuilder, f: &RoutineBuilder, [x, z, k, u]: [Term; 4]) {
        match module.has(BASE_LADDER) {
            true => self.guard.choose(module, f, || f.call(BASE_LADDER, [x, z, k]), || f.call(LADDER, [x, z, k, u])),
            false => self.call(module, f, [x, z, k, u]),
        }
    }
}

/// Runs `step` for each bit of `k`, from the top, with the bit's index.
fn each_bit<'f>(f: &'f RoutineBuilder, module: &ModuleBuilder, step: impl FnOnce(Term<'f>)) {
    f.comment("The points are jP and (j + 1)P for the bits j so far, in reverse order while the last bit was 1.");
    f.downward("i", 0, module.prime().bits() as usize, step);
}

/// Bit `i` of the bytes `k`.
fn bit<'f>(k: Term<'f>, i: Term<'f>) -> Term<'f> {
    k.at(i / 8).resize(32).bit(i % 8)
}

/// The routine `name(x, z, k, u)`, or `name(x, z, k)` for the u in the constant `base`.
fn add_ladder(module: &mut ModuleBuilder, name: &str, transfer: &Transfer, base: Option<&str>) {
    let point = if base.is_some() { "the base point" } else { "the point at u" };
    let summary = format!("Sets x/z to the u-coordinate of k times {point}, for a clamped k. The identity has z = 0.");
    let (f, fe) = (module.helper(name, &summary), element(module));
    f.claim(Claim::Ladders(1));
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
