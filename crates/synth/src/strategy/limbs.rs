//! Carry chains on limbs with spare bits, where a carry is a shift and a mask.

use limbsmith_ir::Interval;
use limbsmith_ir::kernel::Value;
use num_bigint::BigInt;
use num_traits::Signed;

use super::straight::Multiple;
use crate::builder::{Builder, Number, Sum, digits};

/// Carries `sums`, which may be negative, from the lowest up. The top limb keeps what is left, and the sign.
pub fn carry_through(b: &mut Builder, sums: &[Value], weights: &[u32], stem: &str) -> Vec<Value> {
    let (mut limbs, mut carry) = (Vec::new(), b.word(0));
    for (i, &sum) in sums.iter().enumerate() {
        let whole = b.plus(sum, carry);
        if i + 1 == sums.len() {
            limbs.push(b.fit(whole, b.word));
        } else {
            b.name(whole, format!("{stem}_sum{i}"));
            let limb;
            (limb, carry) = b.split(whole, weights[i + 1] - weights[i]);
            limbs.push(limb);
        }
    }
    b.name_limbs(&limbs, stem);
    limbs
}

/// `op` on each pair of limbs.
pub fn pairwise(b: &mut Builder, x: &[Value], y: &[Value], op: fn(&mut Builder, Value, Value) -> Value) -> Vec<Value> {
    x.iter().zip(y).map(|(&x, &y)| op(b, x, y)).collect()
}

/// `start` plus the sum of `terms`, limb by limb.
pub fn combined(b: &mut Builder, start: Vec<Value>, terms: &[Multiple]) -> Vec<Value> {
    let add = |sums: Vec<Value>, (factor, x): &Multiple| {
        sums.iter().zip(&x.limbs).map(|(&sum, &limb)| add_multiple(b, sum, limb, factor)).collect()
    };
    terms.iter().fold(start, add)
}

/// total + x·`factor`
pub fn add_multiple(b: &mut Builder, total: Value, x: Value, factor: &BigInt) -> Value {
    let product = b.scaled(x, &factor.abs());
    if factor.is_negative() { b.minus(total, product) } else { b.plus(total, product) }
}

pub fn constant_limbs(b: &mut Builder, value: &BigInt, weights: &[u32]) -> Vec<Value> {
    digits(value, weights).into_iter().map(|digit| b.word(digit)).collect()
}

/// The limbs of `value` if `mask` is set, else zeros.
pub fn masked_limbs(b: &mut Builder, mask: Value, value: &BigInt, weights: &[u32]) -> Vec<Value> {
    digits(value, weights).into_iter().map(|digit| b.masked(mask, digit)).collect()
}

/// Carries `sums`, whose value is `truth` plus a constant. The mask is set if that is negative.
pub fn with_sign(b: &mut Builder, sums: &[Value], weights: &[u32], truth: Sum) -> (Number, Value) {
    let limbs = carry_through(b, sums, weights, "diff");
    let top = limbs[limbs.len() - 1];
    if !b.range(top).within(&Interval::signed(b.word)) {
        b.refuse("the top limb has no room for a sign");
    }
    let negative = b.mask(top);
    let difference = b.number(limbs, weights);
    b.learn(difference.value.clone() - truth);
    (difference, b.name(negative, "negative"))
}

/// x − `constant`, and a mask that is set if that is negative.
pub fn subtract_constant(b: &mut Builder, x: &Number, constant: &BigInt) -> (Number, Value) {
    let constant = constant_limbs(b, constant, &x.weights);
    let differences = pairwise(b, &x.limbs, &constant, Builder::minus);
    with_sign(b, &differences, &x.weights, x.value.clone())
}

/// Brings a difference in [−`modulus`, `modulus`) into [0, `modulus`).
pub fn add_back(b: &mut Builder, (difference, negative): (Number, Value), modulus: &BigInt) -> Number {
    b.comment("If that is negative, add the modulus back.");
    let addend = masked_limbs(b, negative, modulus, &difference.weights);
    let sums = pairwise(b, &difference.limbs, &addend, Builder::plus);
    let limbs = carry_through(b, &sums, &difference.weights, "r");
    b.number_equal_to(limbs, &difference.weights, difference.value, &Interval::below(modulus.clone()))
}

/// x mod `modulus`, fully carried, for x below twice that.
pub fn reduce_once(b: &mut Builder, x: &Number, modulus: &BigInt) -> Number {
    b.comment("Subtract the modulus, limb by limb. A constant that is added is the negative of a limb.");
    let difference = subtract_constant(b, x, modulus);
    add_back(b, difference, modulus)
}

/// Limbs, not yet carried, of floor(x/2) plus (p + 1)/2 if `odd` is set.
pub fn halved(b: &mut Builder, x: &Number, odd: Value, prime: &BigInt) -> Vec<Value> {
    let addend = masked_limbs(b, odd, &((prime + 1) >> 1), &x.weights);
    let halve = |i: usize| {
        let mut parts = vec![b.shift_right(x.limbs[i], 1), addend[i]];
        if let Some(&next) = x.limbs.get(i + 1) {
            let bit = b.low(next, 1);
            parts.push(b.shift_left(bit, x.weights[i + 1] - x.weights[i] - 1));
        }
        let sum = b.total(parts);
        b.name(sum, format!("half{i}"))
    };
    (0..x.limbs.len()).map(halve).collect()
}
