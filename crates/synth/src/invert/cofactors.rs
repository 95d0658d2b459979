//! The matrix of a batch applied to d and e, with no carry from limb to limb.
//!
//! Only their residues matter, so a batch may divide them by a higher power of two than it divides f and g. That keeps
//! them within p. It also halves what a column passes upward, so the next limb can take that in without carrying.
//! With the matrix scaled up, a column's two words are already those two parts.

use limbsmith_ir::hint::Hint;
use limbsmith_ir::kernel::{Array, LocalKind, Value};
use limbsmith_ir::{Encoding, Function, Interval, Limb, pow2};
use num_integer::Integer;

use super::kernels::{add_multiple, balanced_digits, digit_table, finish_modular, matrix_builder, products, widen};
use super::plan::Plan;
use crate::Request;
use crate::builder::{At, Builder, Sum, uniform_weights};

/// A limb has this many bits beyond the radix: a sign, and two for what it takes in.
pub(super) const SPARE_BITS: u32 = 3;

/// Signed limbs that are not carried, for the numbers within p.
pub(super) fn encoding(request: &Request) -> Encoding {
    let (prime, word) = (&request.prime, request.capabilities.word);
    let radix = word - SPARE_BITS;
    let top = |count: &usize| (prime >> (radix * (*count as u32 - 1))) + 8;
    let count = (1..).find(|count| top(count) < pow2(radix + 1)).expect("enough limbs hold any number");
    let limb = |(place, weight)| {
        let most = if place + 1 < count { 3 * pow2(radix) } else { top(&count) };
        Limb { weight, bounds: Interval::new(-&most, most) }
    };
    let limbs = uniform_weights(radix, count).into_iter().enumerate().map(limb).collect();
    let value = Interval::new(-prime, prime.clone());
    Encoding { storage: request.storage("cofactor"), bits: word, limbs, value, montgomery_bits: 0 }
}

fn high_word(b: &mut Builder, column: Value) -> Value {
    let high = b.shift_right_signed(column, b.word);
    b.resize(high, b.word, false)
}

/// Stores the limb that `column` and the high word from below make, and returns the column's own high word.
fn close(b: &mut Builder, row: usize, below: At, column: Value, from_below: Value) -> Value {
    let low = b.resize(column, b.word, false);
    b.wrap(low);
    b.hint(Hint::Divisible(low, SPARE_BITS));
    let low = b.shift_right(low, SPARE_BITS);
    let limb = b.add(low, from_below);
    b.store(Array::Param(row), below, limb);
    high_word(b, column)
}

/// `update_de(new_d, new_e, d, e, u, v, q, r)`: the matrix times (d, e), divided by the radix mod p.
pub(super) fn update_de(plan: &Plan) -> Function {
    let (names, weights) = (["d", "e"], plan.cofactors.weights());
    let (mut b, entries) = matrix_builder(plan, names, &plan.cofactors, &plan.cofactors);
    let scale = b.word(pow2(SPARE_BITS));
    let matrix = entries.map(|row| row.map(|entry| b.mul(entry, scale)).map(|entry| widen(&mut b, entry)));
    let prime = balanced_digits(&plan.prime, &weights);

    b.comment("A multiple of p clears the low word.");
    let modulus = pow2(plan.word);
    let inverse = b.word((-prime[0].modinv(&modulus).expect("p is odd")).mod_floor(&modulus));
    let lowest = products(&mut b, matrix, 0.into());
    let factors = [0, 1].map(|row| {
        let low = b.resize(lowest[row], plan.word, false);
        let factor = b.mul(low, inverse);
        b.name(factor, format!("m_{}", names[row]));
        widen(&mut b, factor)
    });
    let mut highs = [0, 1].map(|row| {
        let column = add_multiple(&mut b, lowest[row], factors[row], &prime[0]);
        b.name(column, format!("col0_{}", names[row]));
        b.hint(Hint::Divisible(column, plan.word));
        high_word(&mut b, column)
    });

    b.comment("Each limb is the high word of its column, and the low word of the next.");
    let top = weights.len() - 1;
    if plan.unrolls(weights.len()) {
        for (place, digit) in prime.iter().enumerate().skip(1) {
            for (row, sum) in products(&mut b, matrix, place.into()).into_iter().enumerate() {
                let column = add_multiple(&mut b, sum, factors[row], digit);
                b.name(column, format!("col{place}_{}", names[row]));
                highs[row] = close(&mut b, row, (place - 1).into(), column, highs[row]);
            }
        }
    } else {
        let table = digit_table(&mut b, &prime[1..]);
        let cells = names.map(|name| b.local(&format!("high_{name}"), plan.word, 1, LocalKind::Scratch));
        (0..2).for_each(|row| b.store(cells[row], 0, highs[row]));
        b.repeat(0, top, |b, below| {
            let digit = b.load(table, below);
            let digit = widen(b, digit);
            for (row, sum) in products(b, matrix, below + 1).into_iter().enumerate() {
                let product = b.mul(factors[row], digit);
                let column = b.add(sum, product);
                b.name(column, format!("col_{}", names[row]));
                let from_below = b.load(cells[row], 0);
                let high = close(b, row, below, column, from_below);
                b.store(cells[row], 0, high);
            }
        });
        highs = cells.map(|cell| b.load(cell, 0));
    }
    for row in 0..2 {
        b.store(Array::Param(row), top, highs[row]);
        let [left, right] = [0, 1].map(|i| Sum::input(4 + 2 * row + i) * Sum::input(2 + i));
        let dividend = ((left + right) << SPARE_BITS) + Sum::of(factors[row]) * &plan.prime;
        let value = b.stored_value(Array::Param(row), &weights);
        b.learn((value << plan.word) - dividend);
    }
    finish_modular(b, plan)
}
