//! Small kernels that both interfaces need.

use limbsmith_ir::kernel::Array;
use limbsmith_ir::{Encoding, Expression, Function, Interval, Limb, Mode, Node, Operation, Param, pow2};
use num_bigint::BigInt;

use crate::builder::{Builder, Number, Sum};
use crate::strategy::Arithmetic;

/// `layout` with these greatest limbs, and no other bound.
pub fn with_limits(layout: &Encoding, limit: impl Fn(usize) -> BigInt) -> Encoding {
    let limb = |(i, limb): (usize, &Limb)| Limb { weight: limb.weight, bounds: Interval::new(0, limit(i)) };
    let limbs: Vec<Limb> = layout.limbs.iter().enumerate().map(limb).collect();
    let value = limbs.iter().map(|limb| limb.bounds.scaled(&pow2(limb.weight))).sum();
    Encoding { limbs, value, ..layout.clone() }
}

/// Any words in `layout`, as a plain integer.
pub fn any_words(layout: &Encoding) -> Encoding {
    Encoding { montgomery_bits: 0, ..with_limits(layout, |_| pow2(layout.bits) - 1) }
}

fn expression(nodes: Vec<Node>) -> Expression {
    Expression { outputs: vec![nodes.len() - 1], nodes }
}

/// The output is the last node, as an integer.
pub fn exactly(nodes: Vec<Node>) -> Operation {
    Operation::Quotient { expression: expression(nodes), shift: 0 }
}

/// The output is the last node, mod p.
pub fn modulo(nodes: Vec<Node>) -> Operation {
    Operation::Modular(expression(nodes))
}

/// A kernel whose one output is what `body` makes of its inputs. `types` lists the output first.
pub fn kernel(
    word: u32,
    (name, summary): (&str, &str),
    operation: Operation,
    types: &[&Encoding],
    body: impl FnOnce(&mut Builder, &[Number]) -> Number,
) -> Result<Function, String> {
    let mut b = Builder::new(word, params(types));
    let inputs: Vec<Number> = (1..types.len()).map(|param| b.input(param)).collect();
    let result = body(&mut b, &inputs);
    b.output(0, &result);
    b.finish(name, summary, operation)
}

pub fn params(types: &[&Encoding]) -> Vec<Param> {
    let param = |(encoding, name): (&&Encoding, &str)| {
        Param::number(name, if name == "r" { Mode::Out } else { Mode::In }, encoding)
    };
    types.iter().zip(["r", "a", "b", "c"]).map(param).collect()
}

pub fn copy(name: &str, to: &Encoding, from: &Encoding) -> Result<Function, String> {
    kernel(to.bits, (name, ""), exactly(vec![Node::Input(0)]), &[to, from], |_, x| x[0].clone())
}

/// Sets its output to the limbs of `value`, which `operation` describes.
pub fn constant(name: &str, operation: Operation, to: &Encoding, value: &BigInt) -> Result<Function, String> {
    kernel(to.bits, (name, ""), operation, &[to], |b, _| b.constant_number(value, &to.weights()))
}

/// Chooses between two numbers of this type.
pub fn select(name: &str, number: &Encoding) -> Result<Function, String> {
    let mut params = params(&[number; 3]);
    params.push(Param::number("flag", Mode::In, &Encoding::any_u32()));
    let mut b = Builder::new(number.bits, params);
    let flag = b.load(Array::Param(3), 0);
    let is_set = b.non_zero(flag);
    let mask = b.mask(is_set);
    b.learn(Sum::input(3) - Sum::of(flag));
    b.name(mask, "mask");
    for i in 0..number.limbs.len() {
        let [if_clear, if_set] = [1, 2].map(|param| b.load(Array::Param(param), i));
        let chosen = b.select(mask, if_set, if_clear);
        b.store(Array::Param(0), i, chosen);
    }
    b.finish(name, "Reads both, and chooses with a mask.", Operation::Select)
}

/// Brings a plain `integer` into the Montgomery form of `field`.
pub fn to_montgomery(field: &dyn Arithmetic, prime: &BigInt, integer: &Encoding) -> Result<Function, String> {
    let element = field.element();
    let title = ("to_montgomery", "Multiplies by R^2.");
    kernel(element.bits, title, Operation::Convert, &[element, integer], |b, x| {
        let factor = b.constant_number(&(pow2(2 * element.montgomery_bits) % prime), &element.weights());
        field.dot(b, &[(&factor, &x[0])])
    })
}
