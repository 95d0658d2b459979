//! Montgomery form on full words, for any odd p. With two spare bits, elements stay below 2p and a product needs
//! no final subtraction; otherwise they stay below p.

use limbsmith_ir::hint::Hint;
use limbsmith_ir::kernel::Value;
use limbsmith_ir::{Encoding, Interval, pow2};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Zero};

use super::common::carried_element;
use super::modulus_digits::{clearing_factor, cost};
use super::straight::{Arithmetic, Multiple};
use super::words::{self, Rows};
use super::{Plan, limit_limbs};
use crate::Request;
use crate::builder::{Builder, Number, Sum, digits, uniform_weights};

const USUAL_MAX_WORDS: usize = 24;

struct SaturatedMontgomery {
    prime: BigInt,
    /// p = (p + `deficit`) − `deficit`, where the two parts have fewer words to multiply by than p has.
    deficit: BigInt,
    /// Elements are below this: p or 2p.
    limit: BigInt,
    element: Encoding,
    rows: Rows,
    interleaved: bool,
}

/// Zero, or what rounds p up to a whole number of words if that makes its multiples cheaper.
fn cheapest_deficit(prime: &BigInt, word: u32, count: usize) -> BigInt {
    let price = |value: &BigInt| digits(value, &uniform_weights(word, count + 1)).iter().map(cost).sum::<u32>();
    // A subtraction is a chain of its own, unless it only clears the low word.
    let chain = |deficit: &BigInt| if deficit.is_zero() || deficit.is_one() { 0 } else { count as u32 + 2 };
    let deficits = (0..=count as u32).map(|words| (-prime).mod_floor(&pow2(words * word)));
    deficits.min_by_key(|deficit| price(&(prime + deficit)) + price(deficit) + chain(deficit)).unwrap_or_default()
}

pub fn plans(request: &Request) -> Result<Vec<Plan>, String> {
    let (prime, word) = (&request.prime, request.capabilities.word);
    let count = prime.bits().div_ceil(word.into()) as usize;
    limit_limbs(request, count, USUAL_MAX_WORDS)?;
    let bits = count as u32 * word;
    let limit = if prime * 4 <= pow2(bits) && request.pins.element.is_none() { prime * 2 } else { prime.clone() };
    let plan = |(reduction, interleaved)| {
        let element = carried_element(word, &uniform_weights(word, count), limit.clone(), bits);
        let (deficit, rows) =
            (cheapest_deficit(prime, word, count), Rows { carry_chains: request.capabilities.carry_chains });
        Plan::plain(
            word,
            reduction,
            SaturatedMontgomery { prime: prime.clone(), deficit, limit: limit.clone(), element, rows, interleaved },
        )
    };
    Ok([("interleaved", true), ("separate", false)].into_iter().take(count.min(2)).map(plan).collect())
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

impl SaturatedMontgomery {
    fn count(&self) -> usize {
        self.element.limbs.len()
    }

    /// (total + m·p) / 2^w for the m that makes it exact, and m.
    fn round(&self, b: &mut Builder, total: &Number, round: usize) -> (Number, Value) {
        b.comment(format!("Reduction {round}: add the multiple of p that clears the low word, and drop that word."));
        let m = times_word(b, total.limbs[0], &clearing_factor(&self.prime, b.word));
        b.name(m, format!("m{round}"));
        let range = &total.range + &b.range(m).scaled(&self.prime);
        let rounded = &self.prime + &self.deficit;
        let mut sum = words::widened(b, &total.limbs, &range.max);
        if self.deficit.is_zero() || self.deficit.is_one() {
            let factor = words::constant_words(b, &rounded);
            self.rows.accumulate(b, &mut sum, &factor, m, 0);
        } else {
            let (zero, deficit, rounded) =
                (words::number(b, &[]), words::constant(b, &self.deficit), words::constant(b, &rounded));
            let excess = self.rows.mul_add(b, &zero, &deficit, m, 0);
            sum = self.rows.mul_add(b, total, &rounded, m, 0).limbs;
            words::subtract_from(b, &mut sum, &excess.limbs);
        }
        // With a deficit of 1 the low word is m itself, and dropping it is the subtraction.
        if !self.deficit.is_one() {
            b.hint(Hint::Divisible(sum[0], b.word));
        }
        sum.resize(sum.len().max(2), b.word(0));
        let truth = total.value.clone() + Sum::of(m) * &self.prime;
        (words::equal_to(b, &sum[1..], b.word, truth, &range.shifted_right(b.word)), m)
    }

    /// Shows that `words` hold (T + Σ m·p) / 2^(w·rounds), where T is `truth` and at most `most`.
    fn quotient(
        &self,
        b: &mut Builder,
        sum: impl FnOnce(&mut Builder, &BigInt) -> Vec<Value>,
        multiples: Vec<Value>,
        truth: Sum,
        most: BigInt,
    ) -> Number {
        let (weights, shift) = (uniform_weights(b.word, multiples.len()), b.word * multiples.len() as u32);
        let most = (most + (pow2(shift) - 1) * &self.prime) >> shift;
        let (words, multiple) = (sum(b, &most), Sum::weighted(multiples.into_iter().map(Sum::of), weights));
        words::equal_to(b, &words, shift, truth + multiple * &self.prime, &Interval::new(0, most))
    }

    /// The sum of the products, divided by 2^w after each row.
    fn interleave(&self, b: &mut Builder, pairs: &[(&Number, &Number)]) -> Number {
        let (mut total, mut multiples) = (words::number(b, &[]), Vec::new());
        for i in 0..pairs[0].1.limbs.len() {
            b.comment(format!("Row {i} of the products."));
            for (x, y) in pairs {
                total = self.rows.mul_add(b, &total, x, y.limbs[i], 0);
            }
            let m;
            (total, m) = self.round(b, &total, i);
            multiples.push(m);
        }
        let truth = pairs.iter().map(|(x, y)| x.value.clone() * y.value.clone()).sum();
        let most = pairs.iter().map(|(x, y)| &x.range.max * &y.range.max).sum();
        self.quotient(b, |_, _| total.limbs, multiples, truth, most)
    }

    /// product / R. Only the low half is reduced, which keeps it within n words; the high half is added last.
    fn divide(&self, b: &mut Builder, product: &Number) -> Number {
        let (low, high) = product.limbs.split_at(self.count().min(product.limbs.len()));
        let (mut total, mut multiples) = (words::number(b, low), Vec::new());
        for i in 0..self.count() {
            let m;
            (total, m) = self.round(b, &total, i);
            multiples.push(m);
        }
        let sum = |b: &mut Builder, most: &BigInt| {
            if !high.is_empty() {
                b.comment("Add the high half of the product.");
            }
            let mut sum = words::widened(b, &total.limbs, most);
            words::add_into(b, &mut sum, high);
            sum
        };
        self.quotient(b, sum, multiples, product.value.clone(), product.range.max.clone())
    }

    fn to_element(&self, b: &mut Builder, x: &Number) -> Number {
        words::reduce_by_halves(b, x.clone(), &self.limit, self.count()).unwrap_or_else(|| {
            b.refuse("the result would need many subtractions");
            x.clone()
        })
    }
}

impl Arithmetic for SaturatedMontgomery {
    fn element(&self) -> &Encoding {
        &self.element
    }

    fn describe(&self, squaring: bool) -> String {
        match (squaring, self.interleaved) {
            (true, _) => "The whole square, with each mixed product once, then Montgomery reduction word by word.",
            (false, true) => "A row of products, then a word of Montgomery reduction, in turn.",
            (false, false) => "The whole product, then Montgomery reduction word by word.",
        }
        .into()
    }

    fn dot(&self, b: &mut Builder, pairs: &[(&Number, &Number)]) -> Number {
        let quotient = if self.interleaved && pairs[0].0.limbs != pairs[0].1.limbs {
            self.interleave(b, pairs)
        } else {
            let product = self.rows.dot(b, pairs);
            self.divide(b, &product)
        };
        self.to_element(b, &quotient)
    }

    fn add(&self, b: &mut Builder, x: &Number, y: &Number) -> Number {
        let sum = words::add(b, x, y);
        self.to_element(b, &sum)
    }

    fn sub(&self, b: &mut Builder, x: &Number, y: &Number) -> Number {
        words::subtract_modulo(b, x, y, &self.limit)
    }

    fn combine(&self, b: &mut Builder, terms: &[Multiple], reduce: bool) -> Option<Number> {
        let sum = self.rows.combine(b, terms, &self.prime);
        if reduce { words::reduce_by_halves(b, sum, &self.limit, self.count()) } else { Some(sum) }
    }

    fn half(&self, b: &mut Builder, x: &Number, odd: Value) -> Number {
        words::half(b, x, odd, &self.prime)
    }

    fn absorb(&self, b: &mut Builder, integer: &Number) -> Number {
        let shift = self.element.montgomery_bits + b.word * integer.limbs.len() as u32;
        let factor = words::constant(b, &(pow2(shift) % &self.prime));
        let quotient = self.interleave(b, &[(&factor, integer)]);
        self.to_element(b, &quotient)
    }

    fn freeze(&self, b: &mut Builder, x: &Number) -> Number {
        words::reduce_below(b, x, &self.prime, self.count())
    }

    fn leave(&self, b: &mut Builder, x: &Number) -> Number {
        let integer = self.divide(b, x);
        self.freeze(b, &integer)
    }
}
