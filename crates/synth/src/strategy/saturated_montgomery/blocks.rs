//! Shifted Montgomery reduction (Bos and Friedberger), for p = c·2^k − 1: each block of low words is its own multiple
//! of p. It is multiplied by c alone, which is a word shorter than c in its place, and the product is shifted.

use num_bigint::BigInt;

use super::reduction::{Added, Reduction};
use crate::builder::{Builder, Number};
use crate::strategy::words;

/// c and k
fn parts(prime: &BigInt) -> (BigInt, u32) {
    let power = (prime + 1u8).trailing_zeros().unwrap_or(0);
    ((prime + 1u8) >> power, power as u32)
}

pub fn saves_a_word(prime: &BigInt, word: u32) -> bool {
    let (factor, power) = parts(prime);
    let words = |bits: u64| bits.div_ceil(word.into());
    power >= 2 * word && factor.bits() > 1 && words(factor.bits()) < words(factor.bits() + u64::from(power % word))
}

impl Reduction {
    /// product / R
    pub fn divide_in_blocks(&self, b: &mut Builder, product: &Number) -> Number {
        let ((factor, power), mut added) = (parts(&self.prime), Added::default());
        let (mut total, factor) = (product.limbs.clone(), words::constant(b, &factor));
        total.resize(total.len().max(self.count), b.word(0));
        let high = total.split_off(self.count);
        let mut left = self.count;
        while left > 0 {
            let size = left.div_ceil(left.div_ceil((power / b.word) as usize));
            b.comment(format!("Reduction: drop {size} words, and add them times (p + 1)/2^{}.", size as u32 * b.word));
            total[..size].iter().for_each(|&m| added.note(b, m, &self.prime));
            let [block, rest] = [&total[..size], &total[size..]].map(|part| words::number(b, part));
            let multiple = self.rows.product(b, &block, &factor);
            let raised = words::shifted_left(b, &multiple.limbs, power - size as u32 * b.word);
            let raised = words::number(b, &raised);
            (total, left) = (words::add(b, &rest, &raised).limbs, left - size);
        }
        b.comment("Add the high half of the product.");
        total.resize(added.quotient_words(b, product).max(high.len()).max(total.len()), b.word(0));
        words::add_into(b, &mut total, &high);
        added.quotient(b, &total, (product.value.clone(), product.range.clone()))
    }
}
