//! Many inversions for the price of one, and three multiplications each.

use limbsmith_ir::{Module, Type};

use super::builder::{RoutineBuilder, flag, slice};
use super::element;

pub(super) fn add(module: &mut Module) {
    let summary = "Sets r[i] to 1/a[i] for each i below n, with one inversion. Zeros stay zero. \
                   The arrays must not overlap.";
    let (f, fe) = (RoutineBuilder::exported("batch_inv", summary), element(module));
    let (r, a, n) = (f.output("r", &slice(&fe, "n")), f.input("a", &slice(&fe, "n")), f.input("n", &Type::Size));
    let (product, next, skip) = (f.local("product", &fe), f.local("next", &fe), f.local("skip", &flag()));
    let take_in = |i| {
        f.call_into(skip, "is_zero", [a.at(i)]);
        f.call("mul", [next, product, a.at(i)]);
        f.call("select", [product, next, product, skip]);
    };

    f.comment("r[i] is the product of the non-zero elements before a[i].");
    f.call("one", [product]);
    f.upward("i", 0, n, |i| {
        f.copy(r.at(i), product);
        take_in(i);
    });
    f.call("inv", [product, product]);
    f.comment("Each pass takes one element out of the inverted product.");
    f.downward("i", 0, n, |i| {
        f.call("mul", [r.at(i), r.at(i), product]);
        take_in(i);
        f.call("select", [r.at(i), r.at(i), a.at(i), skip]);
    });
    f.finish(module);
}
