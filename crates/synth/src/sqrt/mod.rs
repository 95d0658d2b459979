//! Square roots, and the test for one.

mod logarithm;
mod shanks;

use limbsmith_ir::Module;
use num_bigint::BigInt;
use num_traits::{One, Zero};

use self::logarithm::Logarithm;
use crate::api::builder::{RoutineBuilder, flag};
use crate::api::term::Term;
use crate::api::{Context, Costs, element};
use crate::chain::Power;
use crate::invert::jacobi;

/// Above this 2-adicity, Tonelli–Shanks is too slow even where size comes first.
const MAX_SMALL_SHANKS: usize = 256;

pub(crate) fn add(module: &mut Module, context: &Context, costs: &Costs) {
    sqrt(module, context, costs);
    match Power::within(module, context, costs, &(&module.prime >> 1), jacobi::cycles(module, context)) {
        Some(power) => euler(module, &power),
        None => jacobi::add_is_square(module, context, IS_SQUARE),
    }
}

/// Each method gives a root if there is one. Squaring it tells whether there is.
fn sqrt(module: &mut Module, context: &Context, costs: &Costs) {
    let summary = "Sets r to the even square root of a and returns 1. If there is none, sets r to 0 and returns 0.";
    let (f, fe) = (RoutineBuilder::exported("sqrt", summary), element(module));
    let (ok, r, a) = (f.output("ok", &flag()), f.output("r", &fe), f.input("a", &fe));
    let (root, t, is_odd) = (f.local("root", &fe), f.local("t", &fe), f.local("odd", &flag()));
    let two_adicity = (&module.prime - 1u8).trailing_zeros().expect("p is above 1") as usize;
    let half_odd_part = &module.prime >> (two_adicity + 1);
    let mut raise = |r: Term, a: Term, text: &str, exponent: &BigInt| {
        if exponent.is_zero() {
            f.call("one", [r]);
        } else if exponent.is_one() {
            f.copy(r, a);
        } else {
            Power::new(module, context, costs, exponent).add(module, "sqrt_power", &format!("Sets r to a^({text})."));
            f.call("sqrt_power", [r, a]);
        }
    };
    match two_adicity {
        1 => raise(root, a, "(p + 1)/4", &(half_odd_part + 1)),
        2 => {
            f.comment("Atkin: with b = (2a)^((p - 5)/8), i = 2ab^2 is a root of -1, and ab(i - 1) is one of a.");
            let b = f.local("b", &fe);
            f.call("add", [t, a, a]);
            raise(b, t, "(p - 5)/8", &half_odd_part);
            f.call("mul", [root, a, b]);
            f.call("mul", [t, root, b]);
            f.call("add", [t, t, t]);
            f.call("mul", [t, t, root]);
            f.call("sub", [root, t, root]);
        }
        _ => {
            f.comment(&format!("With p - 1 = 2^{two_adicity} q: root^2 = at, where t = a^q is a root of unity."));
            raise(t, a, &format!("floor(p/2^{})", two_adicity + 1), &half_odd_part);
            f.call("mul", [root, a, t]);
            f.call("mul", [t, t, root]);
            let generator = root_of_unity(&module.prime, two_adicity);
            match logarithm(module, context, costs, two_adicity) {
                Some(logarithm) => logarithm.correct(module, &f, [root, t], &generator),
                None => shanks::correct(module, &f, [root, t], &generator, two_adicity),
            }
        }
    }
    f.comment("Take the even root, and test it.");
    f.call_into(is_odd, "is_odd", [root]);
    f.call("neg", [t, root]);
    f.call("select", [root, root, t, is_odd]);
    f.call("sqr", [t, root]);
    f.call_into(ok, "eq", [t, a]);
    f.call("zero", [t]);
    f.call("select", [r, t, root, ok]);
    f.finish(module);
}

/// The logarithm to use, unless Tonelli–Shanks is better.
fn logarithm(module: &Module, context: &Context, costs: &Costs, two_adicity: usize) -> Option<Logarithm> {
    if context.is_small() {
        return (two_adicity > MAX_SMALL_SHANKS).then(|| Logarithm::smallest(two_adicity));
    }
    let best = Logarithm::fastest(module, costs, two_adicity);
    (best.cycles(costs) < shanks::cycles(costs, two_adicity)).then_some(best)
}

/// An element of order 2^`two_adicity`: a power of the least non-residue.
fn root_of_unity(prime: &BigInt, two_adicity: usize) -> BigInt {
    let nonresidue = (2u64..).find(|&candidate| jacobi_symbol(candidate.into(), prime.clone()) < 0);
    BigInt::from(nonresidue.expect("an odd prime has a non-residue")).modpow(&(prime >> two_adicity), prime)
}

/// The Jacobi symbol of a non-negative `top` over an odd, positive `bottom`.
pub(crate) fn jacobi_symbol(mut top: BigInt, mut bottom: BigInt) -> i32 {
    let mut negative = false;
    while let Some(twos) = top.trailing_zeros() {
        top >>= twos;
        negative ^= twos % 2 == 1 && bottom.bit(1) != bottom.bit(2);
        negative ^= top.bit(1) && bottom.bit(1);
        (top, bottom) = (bottom % &top, top);
    }
    match (bottom.is_one(), negative) {
        (false, _) => 0,
        (true, true) => -1,
        (true, false) => 1,
    }
}

const IS_SQUARE: &str = "Returns 1 if a is a square, as 0 is, else 0.";

fn euler(module: &mut Module, power: &Power) {
    power.add(module, "legendre", "Sets r to a^((p - 1)/2): 1, -1 or 0.");
    let (f, fe) = (RoutineBuilder::exported("is_square", IS_SQUARE), element(module));
    let (result, a) = (f.output("result", &flag()), f.input("a", &fe));
    let (symbol, one) = (f.local("symbol", &fe), f.local("one", &fe));
    f.call("legendre", [symbol, a]);
    f.call("one", [one]);
    f.call("add", [symbol, symbol, one]);
    f.call_into(result, "is_zero", [symbol]);
    f.set(result, result ^ 1);
    f.finish(module);
}
