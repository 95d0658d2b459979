//! Subtractive Karatsuba: x0·y1 + x1·y0 = x0·y0 + x1·y1 + (x0 − x1)(y1 − y0). No factor grows by a carry.

use limbsmith_ir::kernel::Value;
use limbsmith_ir::pow2;

use super::{Chain, Multiplier, add, equal_to, number, subtract, subtract_from, widened};
use crate::builder::{Builder, Number};

/// Each word, or its complement where `mask` is set.
fn complemented(b: &mut Builder, words: &[Value], mask: Value) -> Vec<Value> {
    let ones = b.word(pow2(b.word) - 1);
    let word = |&word: &Value| {
        let complement = b.sub(ones, word);
        b.select(mask, complement, word)
    };
    words.iter().map(word).collect()
}

/// |x − y|, and a mask that is set if x is less.
pub fn distance(b: &mut Builder, x: &Number, y: &Number) -> (Number, Value) {
    let (difference, is_less) = subtract(b, x, y);
    let mut words = complemented(b, &difference.limbs, is_less);
    subtract_from(b, &mut words, &vec![is_less; difference.limbs.len()]);
    let distance = number(b, &words);
    // A negative difference is not 0, so its negation does not wrap.
    b.learn(distance.value.clone() + difference.value);
    (distance, is_less)
}

/// x0·y1 + x1·y0, from the products of the like parts and of the distances, which are negative where `signs` are set.
pub fn mixed_products(
    b: &mut Builder,
    [low, distances, high]: [&Number; 3],
    signs: [Value; 2],
    mixed: &[(&Number, &Number)],
) -> Number {
    let (sum, (truth, range)) = (add(b, low, high), Multiplier::truth(mixed));
    let both = b.add(signs[0], signs[1]);
    let differ = b.low(both, 1);
    let top_bit = b.shift_left(differ, b.word - 1);
    let (subtracts, carry) = (b.mask(top_bit), b.non_zero(differ));
    let mut words = widened(b, &sum.limbs, &range.max, distances.limbs.len());
    let (mut addend, mut chain) = (complemented(b, &distances.limbs, subtracts), Chain::with_carry(carry));
    addend.resize(words.len(), subtracts);
    addend.iter().enumerate().for_each(|(place, &word)| chain.add(b, &mut words, place, word));
    equal_to(b, &words, 0, truth, &range)
}
