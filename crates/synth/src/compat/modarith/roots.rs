//! Inverses and roots from one shared power: with p − 1 = 2^s·q for an odd q, the progenitor of x is h = x^((q − 1)/2).

use limbsmith_ir::Module;
use num_bigint::BigInt;
use num_traits::Zero;

use crate::api::builder::{RoutineBuilder, flag};
use crate::api::{Context, Costs, constants, element, square_repeatedly};
use crate::chain::Power;
use crate::sqrt::jacobi_symbol;

pub fn add(module: &mut Module, context: &Context) {
    let s = (&module.prime - 1u8).trailing_zeros().expect("p is above 1") as usize;
    progenitor(module, context, s);
    inv_from(module, s);
    is_square_from(module, s);
    root_from(module, s);

    let (f, fe) = (RoutineBuilder::private("root", "Sets r to a square root of x, if it has one."), element(module));
    let (r, x, h) = (f.output("r", &fe), f.input("x", &fe), f.local("h", &fe));
    f.call("progenitor", [h, x]);
    f.call("root_from", [r, x, h]);
    f.finish(module);
}

fn progenitor(module: &mut Module, context: &Context, s: usize) {
    let (exponent, summary) = (&module.prime >> (s + 1), format!("Sets r to a^floor(p/2^{}).", s + 1));
    if exponent.is_zero() {
        let f = RoutineBuilder::private("progenitor", &summary);
        let (r, _) = (f.output("r", &element(module)), f.input("a", &element(module)));
        f.call("one", [r]);
        return f.finish(module);
    }
    Power::new(module, context, &Costs::of(module, context), &exponent).add(module, "progenitor", &summary);
}

fn inv_from(module: &mut Module, s: usize) {
    let summary = format!("Sets r to 1/x, as x^(2^{s} - 1) * h^(2^{}), where h is the progenitor of x.", s + 1);
    let (f, fe) = (RoutineBuilder::private("inv_from", &summary), element(module));
    let (r, x, h) = (f.output("r", &fe), f.input("x", &fe), f.input("h", &fe));
    let power = f.local("power", &fe);
    f.call("sqr", [power, h]);
    f.upward("i", 0, s, |_| {
        f.call("sqr", [power, power]);
        f.call("mul", [power, power, x]);
    });
    f.copy(r, power);
    f.finish(module);
}

fn is_square_from(module: &mut Module, s: usize) {
    let f = RoutineBuilder::private("is_square_from", "Returns 1 if x is a square, given its progenitor h.");
    let fe = element(module);
    let (result, h, x) = (f.output("result", &flag()), f.input("h", &fe), f.input("x", &fe));
    let (symbol, one) = (f.local("symbol", &fe), f.local("one", &fe));
    f.call("sqr", [symbol, h]);
    f.call("mul", [symbol, symbol, x]);
    if s > 1 {
        square_repeatedly(&f, symbol, symbol, s - 1);
    }
    f.comment("That is x^((p - 1)/2), which is -1 just if x is no square.");
    f.call("one", [one]);
    f.call("add", [symbol, symbol, one]);
    f.call_into(result, "is_zero", [symbol]);
    f.set(result, result ^ 1);
    f.finish(module);
}

/// Tonelli–Shanks from the least non-residue. Our own `sqrt` is faster, but may give the other root.
fn root_from(module: &mut Module, s: usize) {
    let f = RoutineBuilder::private("root_from", "Sets r to a square root of x, given its progenitor h.");
    let (fe, prime) = (element(module), module.prime.clone());
    let (r, x, h) = (f.output("r", &fe), f.input("x", &fe), f.input("h", &fe));
    if s == 1 {
        f.call("mul", [r, x, h]);
        return f.finish(module);
    }
    let nonresidue = (2u64..).map(BigInt::from).find(|base| jacobi_symbol(base.clone(), prime.clone()) < 0);
    let generator = nonresidue.expect("an odd prime has a non-residue").modpow(&(&prime >> s), &prime);
    constants::add_element(module, "unity", &format!("An element of order 2^{s}."), &generator);
    let [root, error, unity, t] = ["root", "error", "step", "t"].map(|name| f.local(name, &fe));
    let keep = f.local("keep", &flag());
    f.call("mul", [root, x, h]);
    f.call("mul", [error, root, h]);
    f.copy(unity, f.constant(module, "unity"));
    f.downward("i", 0, s - 1, |i| {
        f.comment("root^2 = x * error. After this pass, the order of the error divides 2^i.");
        f.call("sqr_n", [t, error, i]);
        f.call_into(keep, "is_one", [t]);
        f.call("mul", [t, root, unity]);
        f.call("select", [root, t, root, keep]);
        f.call("sqr", [unity, unity]);
        f.call("mul", [t, error, unity]);
        f.call("select", [error, t, error, keep]);
    });
    f.copy(r, root);
    f.finish(module);
}
