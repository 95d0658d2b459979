//! Fiat-Crypto's unsaturated layout: its count of limbs, its weights and its two sets of bounds.

use limbsmith_ir::{Encoding, Interval, Storage, pow2};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Zero;

use crate::Shape;
use crate::builder::digits;
use crate::compat::kernels::with_limits;

/// Fiat's published code is unsaturated for 2^k − c with a c this short, and for the golden-ratio trinomial.
const MAX_EXCESS_BITS: u64 = 16;

pub fn prefers_solinas(prime: &BigInt) -> bool {
    let shape = Shape::of(prime);
    shape.folds() && (shape.excess.bits() <= MAX_EXCESS_BITS || shape.is_golden())
}

/// Limb i of `count` has this weight. It goes on past the top.
fn weight(bits: u32, count: usize, i: usize) -> u32 {
    (i as u32 * bits).div_ceil(count as u32)
}

/// Each limb is at most 2^width, which is one more than it holds once carried.
pub fn tight(prime: &BigInt, word: u32, count: usize) -> Encoding {
    let weight = |i| weight(prime.bits() as u32, count, i);
    let weights: Vec<u32> = (0..count).map(weight).collect();
    let layout = Encoding::carried(Storage::Struct("fe".into()), word, &weights, Interval::point(0));
    with_limits(&layout, |i| pow2(weight(i + 1) - weight(i)))
}

/// Room for a difference of tight elements, or a sum of three.
pub fn loose(tight: &Encoding) -> Encoding {
    with_limits(tight, |i| &tight.limbs[i].bounds.max * 3)
}

/// The limbs of 2p from which a tight element is subtracted. One that is too small borrows from the next.
pub fn balance(prime: &BigInt, tight: &Encoding) -> Vec<BigInt> {
    let mut limbs: Vec<BigInt> = digits(prime, &tight.weights()).into_iter().map(|digit| digit * 2).collect();
    for i in 1..limbs.len() {
        let unit = &tight.limbs[i - 1].bounds.max;
        let borrowed = (unit - &limbs[i - 1]).div_ceil(unit).max(BigInt::ZERO);
        limbs[i - 1] += &borrowed * unit;
        limbs[i] -= borrowed;
    }
    limbs
}

/// Whether each folded column of a product of loose elements fits the double word.
fn columns_fit(prime: &BigInt, word: u32, count: usize) -> bool {
    let (shape, loose) = (Shape::of(prime), loose(&tight(prime, word, count)));
    let weight = |i| weight(shape.bits, count, i);
    let mut columns = vec![BigInt::ZERO; 2 * count];
    for (i, x) in loose.limbs.iter().enumerate() {
        for (j, y) in loose.limbs.iter().enumerate() {
            columns[i + j] += (&x.bounds.max * &y.bounds.max) << (x.weight + y.weight - weight(i + j));
        }
    }
    let excess = digits(&shape.excess, &loose.weights());
    for high in (count..2 * count).rev() {
        let (column, i) = (std::mem::take(&mut columns[high]), high - count);
        for (j, digit) in excess.iter().enumerate().filter(|(_, digit)| !digit.is_zero()) {
            columns[i + j] += (&column * digit) << (weight(i) + weight(j) - weight(i + j));
        }
    }
    columns.iter().all(|column| column.bits() <= u64::from(2 * word))
}

/// What Fiat's `(auto)` gives. For a golden-ratio prime its published code has equal limbs that split at the middle.
pub fn usual_count(prime: &BigInt, word: u32) -> Option<usize> {
    let shape = Shape::of(prime);
    let (bits, least) = (shape.bits as usize, shape.bits.div_ceil(word) as usize);
    let splits = |count: &usize| {
        shape.is_golden() && count.is_even() && bits.is_multiple_of(*count) && bits / count + 4 <= word as usize
    };
    let mut counts = least..2 * least;
    counts.clone().find(splits).or_else(|| counts.find(|&count| columns_fit(prime, word, count)))
}
