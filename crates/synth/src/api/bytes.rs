//! Conversions from and to bytes, in both orders.

use limbsmith_ir::{Module, Type, pow2};

use super::builder::{RoutineBuilder, bytes, flag, slice, word};
use super::term::Term;
use super::{constants, element};

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Little,
    Big,
}

pub(super) fn add(module: &mut Module) {
    let bits = 8 * block_len(module) as u32;
    constants::add_element(module, "block_weight", &format!("2^{bits} mod p."), &pow2(bits));
    from_bytes(module);
    from_bytes_reduce(module, Order::Little);
    from_bytes_be(module);
    from_bytes_reduce(module, Order::Big);
    to_bytes_be(module);
}

fn from_bytes(module: &mut Module) {
    let summary = "Reads a little-endian number and returns 1. If it is not below p, sets r to 0 and returns 0.";
    let (f, fe) = (RoutineBuilder::exported("from_bytes", summary), element(module));
    let (ok, r, input) = (f.output("ok", &flag()), f.output("r", &fe), f.input("in", &bytes(module.byte_count())));
    let zero = f.local("zero", &fe);
    f.call_into(ok, "below_p", [input]);
    f.call("decode", [r, input]);
    f.call("zero", [zero]);
    f.call("select", [r, zero, r, ok]);
    f.finish(module);
}

fn from_bytes_be(module: &mut Module) {
    let summary = "Reads a big-endian number and returns 1. If it is not below p, sets r to 0 and returns 0.";
    let (f, len) = (RoutineBuilder::exported("from_bytes_be", summary), module.byte_count());
    let (ok, r, input) = (f.output("ok", &flag()), f.output("r", &element(module)), f.input("in", &bytes(len)));
    let little = f.local("little", &bytes(len));
    reverse(&f, little, input, len);
    f.call_into(ok, "from_bytes", [r, little]);
    f.finish(module);
}

fn to_bytes_be(module: &mut Module) {
    let f = RoutineBuilder::exported("to_bytes_be", "Writes the value of a in [0, p), big-endian.");
    let len = module.byte_count();
    let (out, a) = (f.output("out", &bytes(len)), f.input("a", &element(module)));
    let little = f.local("little", &bytes(len));
    f.call("to_bytes", [little, a]);
    reverse(&f, out, little, len);
    f.finish(module);
}

fn reverse(f: &RoutineBuilder, to: Term, from: Term, len: usize) {
    f.upward("i", 0, len, |i| f.set(to.at(i), from.at(f.size(len - 1) - i)));
}

/// A power of two, so that no division comes of it: those are what a scan for timing leaks looks for.
fn block_len(module: &Module) -> usize {
    1 << module.byte_count().ilog2()
}

/// Horner's rule on blocks that fit an element.
fn from_bytes_reduce(module: &mut Module, order: Order) {
    let f = match order {
        Order::Little => RoutineBuilder::exported("from_bytes_reduce", "Sets r to n little-endian bytes, mod p."),
        Order::Big => RoutineBuilder::exported("from_bytes_reduce_be", "Sets r to n big-endian bytes, mod p."),
    };
    let (fe, whole, len) = (element(module), module.byte_count(), block_len(module));
    let (r, input, n) = (f.output("r", &fe), f.input("in", &slice(&word(8), "n")), f.input("n", &Type::Size));
    let (block, sum, digit) = (f.local("block", &bytes(whole)), f.local("sum", &fe), f.local("digit", &fe));
    let byte = |significance| input.at(if order == Order::Big { n - 1 - significance } else { significance });

    f.comment("The top block is short, or empty.");
    let top_len = f.bind("top_len", n % len);
    f.upward("j", 0, whole, |j| f.set(block.at(j), 0));
    f.upward("j", 0, top_len, |j| f.set(block.at(j), byte(n - top_len + j)));
    f.call("decode", [sum, block]);
    f.downward("i", 0, n / len, |i| {
        let is_in_place = order == Order::Little && len == whole;
        if !is_in_place {
            f.upward("j", 0, len, |j| f.set(block.at(j), byte(i * len + j)));
            f.upward("j", len, whole, |j| f.set(block.at(j), 0));
        }
        f.call("decode", [digit, if is_in_place { input.tail(i * len) } else { block }]);
        f.call("mul", [sum, sum, f.constant(module, "block_weight")]);
        f.call("add", [sum, sum, digit]);
    });
    f.copy(r, sum);
    f.finish(module);
}
