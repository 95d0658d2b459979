//! The functions of Fp2 that call those of Fp on the norm, or on each half.

use limbsmith_ir::Module;

use super::element;
use crate::api;
use crate::api::builder::{RoutineBuilder, flag, word};

const HALVES: [&str; 2] = ["c0", "c1"];

pub(super) fn add(module: &mut Module) {
    inv(module);
    is_square(module);
    on_both_halves(module, "is_zero", &["a"], "Returns 1 if a is 0, else 0.");
    on_both_halves(module, "eq", &["a", "b"], "Returns 1 if a equals b, else 0.");
    select(module);
    cswap(module);
}

fn inv(module: &mut Module) {
    let f = RoutineBuilder::exported("fe2_inv", "Sets r to 1/a: its conjugate over its norm. The inverse of 0 is 0.");
    let (r, a) = (f.output("r", &element(module)), f.input("a", &element(module)));
    let norm = f.local("norm", &api::element(module));
    f.call("fe2_norm", [norm, a]);
    f.call("inv", [norm, norm]);
    f.call("fe2_scaled_conj", [r, a, norm]);
    f.finish(module);
}

fn is_square(module: &mut Module) {
    let f = RoutineBuilder::exported("fe2_is_square", "Returns 1 if a is a square in Fp2, as 0 is, else 0.");
    let (result, a) = (f.output("result", &flag()), f.input("a", &element(module)));
    let norm = f.local("norm", &api::element(module));
    f.comment("It is one exactly if its norm is one in Fp.");
    f.call("fe2_norm", [norm, a]);
    f.call_into(result, "is_square", [norm]);
    f.finish(module);
}

fn on_both_halves(module: &mut Module, test: &str, inputs: &[&str], summary: &str) {
    let f = RoutineBuilder::exported(&format!("fe2_{test}"), summary);
    let result = f.output("result", &flag());
    let inputs: Vec<_> = inputs.iter().map(|name| f.input(name, &element(module))).collect();
    let answers = [f.local("real", &flag()), f.local("imaginary", &flag())];
    for (answer, half) in answers.into_iter().zip(HALVES) {
        f.call_into(answer, test, inputs.iter().map(|input| input.field(half)));
    }
    f.set(result, answers[0] & answers[1]);
    f.finish(module);
}

fn select(module: &mut Module) {
    let (f, fe2) =
        (RoutineBuilder::exported("fe2_select", "Sets r to b if flag is not 0, else to a."), element(module));
    let (r, a, b, flag) = (f.output("r", &fe2), f.input("a", &fe2), f.input("b", &fe2), f.input("flag", &word(32)));
    for half in HALVES {
        f.call("select", [r.field(half), a.field(half), b.field(half), flag]);
    }
    f.finish(module);
}

fn cswap(module: &mut Module) {
    let (f, fe2) = (RoutineBuilder::exported("fe2_cswap", "Swaps a and b if flag is not 0."), element(module));
    let (a, b, flag) = (f.in_out("a", &fe2), f.in_out("b", &fe2), f.input("flag", &word(32)));
    for half in HALVES {
        f.call("cswap", [a.field(half), b.field(half), flag]);
    }
    f.finish(module);
}
