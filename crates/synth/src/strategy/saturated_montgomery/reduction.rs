//! Division by R = 2^(w·n) mod p: word by word, a multiple of p is added that clears the low word.

use limbsmith_ir::hint::Hint;
use limbsmith_ir::kernel::Value;
use limbsmith_ir::{Interval, pow2};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Zero};

use crate::builder::{Builder, Number, Sum, digits, uniform_weights};
use crate::strategy::modulus_digits::{clearing_factor, cost};
use crate::strategy::words::{self, Chain, Column, Multiplier, Rows};

/// A scaled round adds up to 2^w times too much, which these many plain rounds after it make negligible.
const PLAIN_ROUNDS: usize = 2;

pub struct Reduction {
    pub(super) prime: BigInt,
    pub(super) count: usize,
    pub(super) rows: Rows,
    /// −1/p mod 2^w
    pub(super) factor: BigInt,
    /// p = (p + `deficit`) − `deficit`, where the two parts have fewer words to multiply by than p has.
    deficit: BigInt,
    /// Whether early rounds use `factor`·p, which is −1 mod 2^w, and so do not wait for a product to find m.
    scales: bool,
}

/// The multiples of p that have been added, and how many words they have cleared.
#[derive(Default)]
pub(super) struct Added {
    sum: Sum,
    most: BigInt,
    words: u32,
}

impl Added {
    pub fn note(&mut self, b: &Builder, m: Value, modulus: &BigInt) {
        let shift = b.word * self.words;
        self.sum = std::mem::take(&mut self.sum) + ((Sum::of(m) * modulus) << shift);
        self.most += ((pow2(b.word) - 1) * modulus) << shift;
        self.words += 1;
    }

    /// The bounds of the quotient, for a dividend within `range`.
    fn quotient_range(&self, b: &Builder, range: &Interval) -> Interval {
        Interval::new(0, (&range.max + &self.most) >> (b.word * self.words))
    }

    /// How many words the quotient of `dividend` has.
    pub fn quotient_words(&self, b: &Builder, dividend: &Number) -> usize {
        words::count_for(b, &self.quotient_range(b, &dividend.range).max)
    }

    /// Shows that `words` hold the quotient, for the dividend `truth`.
    pub fn quotient(self, b: &mut Builder, words: &[Value], (truth, range): (Sum, Interval)) -> Number {
        let range = self.quotient_range(b, &range);
        words::equal_to(b, words, b.word * self.words, truth + self.sum, &range)
    }
}

/// `low`·`factor` in one word, by a shift or a negation where that is enough.
pub fn times_word(b: &mut Builder, low: Value, factor: &BigInt) -> Value {
    let product = if *factor == pow2(b.word) - 1 {
        let zero = b.word(0);
        b.sub(zero, low)
    } else if factor.magnitude().count_ones() == 2 {
        let shifted = b.shift_left(low, factor.bits() as u32 - 1);
        b.add(shifted, low)
    } else {
        let factor = b.word(factor.clone());
        b.mul(low, factor)
    };
    b.wrap(product)
}

impl Reduction {
    /// For elements below `limit`.
    pub fn new(prime: &BigInt, limit: &BigInt, word: u32, rows: Rows) -> Self {
        let (count, factor) = (prime.bits().div_ceil(word.into()) as usize, clearing_factor(prime, word));
        let price = |value: &BigInt| digits(value, &uniform_weights(word, count + 1)).iter().map(cost).sum::<u32>();
        // A subtraction is a chain of its own, unless it only clears the low word.
        let chain = |deficit: &BigInt| if deficit.is_zero() || deficit.is_one() { 0 } else { count as u32 + 2 };
        let total_price = |deficit: &BigInt| price(&(prime + deficit)) + price(deficit) + chain(deficit);
        let deficits = (0..=count as u32).map(|words| (-prime).mod_floor(&pow2(words * word)));
        let deficit = deficits.min_by_key(total_price).unwrap_or_default();

        // What scaling leaves over must not cost another subtraction.
        let most = ((limit * limit) >> (count as u32 * word)) + prime + (prime >> (word - 2));
        let scales = !factor.is_one() && price(&(&factor * prime + 1)) <= total_price(&deficit) && most < prime * 2;
        Self { prime: prime.clone(), count, rows, factor, deficit, scales }
    }

    /// (total + a multiple of p) / 2^w, in the round that `left` more follow.
    fn round(&self, b: &mut Builder, total: &Number, added: &mut Added, left: usize) -> Number {
        let (round, is_scaled) = (added.words, self.scales && left >= PLAIN_ROUNDS);
        let (modulus, deficit, m) = if is_scaled {
            b.phase(
                format!("red{round}"),
                format!("Reduction {round}: drop the low word, and add it times 2^-{} mod p.", b.word),
            );
            (&self.prime * &self.factor, &BigInt::one(), total.limbs[0])
        } else {
            b.phase(
                format!("red{round}"),
                format!("Reduction {round}: add the multiple of p that clears the low word, and drop that word."),
            );
            (self.prime.clone(), &self.deficit, times_word(b, total.limbs[0], &self.factor))
        };
        b.name(m, format!("m{round}"));
        added.note(b, m, &modulus);
        let (range, rounded) = (&total.range + &b.range(m).scaled(&modulus), &modulus + deficit);
        let mut sum = words::widened(b, &total.limbs, &range.max, 0);
        if deficit.is_zero() || deficit.is_one() {
            let factor = words::constant_words(b, &rounded);
            self.rows.accumulate(b, &mut sum, &factor, m, 0);
        } else {
            let (zero, deficit, rounded) =
                (words::number(b, &[]), words::constant(b, deficit), words::constant(b, &rounded));
            let excess = self.rows.mul_add(b, &zero, &deficit, m, 0);
            sum = self.rows.mul_add(b, total, &rounded, m, 0).limbs;
            words::subtract_from(b, &mut sum, &excess.limbs);
        }
        // With a deficit of 1 the low word is m itself, and dropping it is the subtraction.
        if !deficit.is_one() {
            b.hint(Hint::Divisible(sum[0], b.word));
        }
        sum.resize(sum.len().max(2), b.word(0));
        let truth = total.value.clone() + Sum::of(m) * &modulus;
        words::equal_to(b, &sum[1..], b.word, truth, &range.shifted_right(b.word))
    }

    /// The sum of the products, divided by 2^w after each row. A row takes one word of each first factor.
    pub fn interleave(&self, b: &mut Builder, pairs: &[(&Number, &Number)]) -> Number {
        let (mut total, mut added, rounds) = (words::number(b, &[]), Added::default(), pairs[0].0.limbs.len());
        for i in 0..rounds {
            b.phase(format!("row{i}"), format!("Row {i} of the products."));
            for (x, y) in pairs {
                total = self.rows.mul_add(b, &total, y, x.limbs[i], 0);
            }
            total = self.round(b, &total, &mut added, rounds - 1 - i);
        }
        added.quotient(b, &total.limbs, Multiplier::truth(pairs))
    }

    /// The sum of the products over R, with the multiples of p merged into its columns.
    pub fn scan(&self, b: &mut Builder, pairs: &[(&Number, &Number)]) -> Number {
        let modulus = words::constant_words(b, &(&self.prime + u8::from(self.deficit.is_one())));
        let (mut column, mut multiples, mut added) = (Column::new(b), Vec::new(), Added::default());
        for place in 0..self.count {
            column.add_dot_terms(b, pairs, place);
            column.add_terms(b, &multiples, &modulus, place);
            let m = times_word(b, column.low(), &self.factor);
            multiples.push(b.name(m, format!("m{place}")));
            added.note(b, m, &self.prime);
            if !self.deficit.is_one() {
                column.add_product(b, m, modulus[0]);
                b.hint(Hint::Divisible(column.low(), b.word));
            }
            column.advance(b);
        }
        let dividend = Multiplier::truth(pairs);
        let places = self.count..self.count + words::count_for(b, &added.quotient_range(b, &dividend.1).max);
        let word = |place| {
            column.add_dot_terms(b, pairs, place);
            column.add_terms(b, &multiples, &modulus, place);
            column.advance(b)
        };
        let words: Vec<Value> = places.map(word).collect();
        added.quotient(b, &words, dividend)
    }

    /// product / R. Only the low half is reduced, which keeps it within n words; the high half is added last.
    pub fn divide(&self, b: &mut Builder, product: &Number) -> Number {
        let (low, high) = product.limbs.split_at(self.count.min(product.limbs.len()));
        let (mut added, top_weight) = (Added::default(), b.word * (self.count as u32 - 1));
        let (top, rest) = (&self.prime + 1u8).div_rem(&pow2(top_weight));
        let (reduced, mut chain) = if rest.is_zero() && top < pow2(b.word) && self.count > 1 && low.len() == self.count
        {
            self.all_rounds_at_once(b, low, top, &mut added)
        } else {
            let start = words::number(b, low);
            let total = (0..self.count).rev().fold(start, |total, left| self.round(b, &total, &mut added, left));
            (total.limbs, Chain::new(b))
        };
        if !high.is_empty() {
            b.comment("Add the high half of the product.");
        }
        let mut sum = words::widened(b, &reduced, &added.quotient_range(b, &product.range).max, high.len());
        high.iter().enumerate().for_each(|(place, &word)| chain.add(b, &mut sum, place, word));
        chain.finish(b, &mut sum);
        added.quotient(b, &sum, (product.value.clone(), product.range.clone()))
    }

    /// For p = `top`·2^(w·(n − 1)) − 1, the multiples are the low words themselves, but that the first reaches the
    /// last. So all rounds are one row. The carry from that last word is left pending.
    fn all_rounds_at_once(
        &self,
        b: &mut Builder,
        low: &[Value],
        top: BigInt,
        added: &mut Added,
    ) -> (Vec<Value>, Chain) {
        b.comment("Reduction: p + 1 has one word, so the low half times that word clears it all at once.");
        let (is_shift, top, zero) = (top.magnitude().count_ones() == 1, b.word(top), b.constant(0, 1));
        let (mut multiples, last) = (low.to_vec(), self.count - 1);
        let (first, mut from_below) = b.mul_wide(low[0], top);
        let pending;
        (multiples[last], pending) = b.add_carry(low[last], first, zero);
        b.name(multiples[last], format!("m{last}"));
        let (mut row, mut chain) = (vec![b.word(0); self.count], Chain::new(b));
        for place in 0..self.count {
            let m = multiples.get(place + 1).copied().unwrap_or_else(|| b.word(0));
            let (low, high) = b.mul_wide(m, top);
            if is_shift {
                row[place] = b.or(low, from_below);
            } else {
                row[place] = from_below;
                chain.add(b, &mut row, place, low);
            }
            from_below = high;
        }
        multiples.into_iter().for_each(|m| added.note(b, m, &self.prime));
        (row, Chain::with_carry(pending))
    }
}
