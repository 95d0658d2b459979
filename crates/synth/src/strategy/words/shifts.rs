//! Shifts of many words, and products by constants that are a few signed powers of two.

use limbsmith_ir::kernel::Value;
use limbsmith_ir::{Interval, pow2};
use num_bigint::BigInt;

use super::{add_into, equal_to, number, subtract_exactly, widened};
use crate::builder::{Builder, Number};

/// The words of floor(x / 2^`count`), for a count below the word.
pub fn shifted_right(b: &mut Builder, x: &[Value], count: u32) -> Vec<Value> {
    let word = |i: usize| {
        let low = b.shift_right(x[i], count);
        let Some(&next) = x.get(i + 1).filter(|_| count > 0) else { return low };
        let high = b.shift_left(next, b.word - count);
        b.or(high, low)
    };
    (0..x.len()).map(word).collect()
}

/// The words of x·2^`count`.
pub fn shifted_left(b: &mut Builder, x: &[Value], count: u32) -> Vec<Value> {
    let (zero, bit) = (b.word(0), count % b.word);
    let (mut words, mut from_below) = (vec![zero; (count / b.word) as usize], zero);
    for &word in x {
        let kept = b.shift_left(word, bit);
        words.push(b.or(kept, from_below));
        from_below = if bit == 0 { zero } else { b.shift_right(word, b.word - bit) };
    }
    words.extend((!b.is_zero(from_below)).then_some(from_below));
    words
}

/// The words of x mod 2^`point`, and those of floor(x / 2^`point`). x reaches that far.
pub fn split_at(b: &mut Builder, x: &[Value], point: u32) -> (Vec<Value>, Vec<Value>) {
    let (place, bit) = ((point / b.word) as usize, point % b.word);
    let (mut low, mut high) = (x[..place].to_vec(), shifted_right(b, &x[place..], bit));
    low.extend((bit > 0).then(|| b.low(x[place], bit)));
    high.pop_if(|top| b.is_zero(*top));
    (low, high)
}

/// The exponents of the added and of the subtracted terms in the shortest sum of signed powers of two, falling.
pub fn signed_powers(value: &BigInt) -> [Vec<u32>; 2] {
    let triple = value * 3u8;
    let differing = &triple ^ value;
    [&triple, value].map(|side| {
        (1..triple.bits()).rev().filter(|&i| differing.bit(i) && side.bit(i)).map(|i| i as u32 - 1).collect()
    })
}

/// x·`factor`, for a positive factor. Terms at one place in their words share their shifts.
pub fn times_by_shifts(b: &mut Builder, x: &Number, factor: &BigInt) -> Number {
    let [added, subtracted] = signed_powers(factor);
    let (mut total, mut partial) = (number(b, &[]), BigInt::ZERO);
    for (count, adds) in added.into_iter().map(|i| (i, true)).chain(subtracted.into_iter().map(|i| (i, false))) {
        partial += if adds { pow2(count) } else { -pow2(count) };
        let (term, truth) = (shifted_left(b, &x.limbs, count), x.value.clone() * &partial);
        let range = Interval::new(0, &x.range.max * &partial);
        total = if adds {
            let mut words = widened(b, &total.limbs, &range.max, term.len());
            add_into(b, &mut words, &term);
            equal_to(b, &words, 0, truth, &range)
        } else {
            subtract_exactly(b, &total, &term, truth, &range)
        };
    }
    total
}
