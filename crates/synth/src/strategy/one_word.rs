//! One reduced word, in Montgomery form. R is the word, or half of it if a whole product then fits in one.
//!
//! The multiple of p is subtracted, not added, so nothing overflows even where p fills the word. A Mersenne prime may
//! instead have no Montgomery form. A prime below 2^32 is stored in 32 bits, whatever the word.

use limbsmith_ir::hint::Hint;
use limbsmith_ir::kernel::Value;
use limbsmith_ir::{Encoding, Interval, pow2};
use num_bigint::BigInt;

use super::modulus_digits::clearing_factor;
use super::saturated_montgomery::times_word;
use super::straight::Arithmetic;
use super::{Plan, words};
use crate::Request;
use crate::builder::{Builder, Number, Sum};

struct OneWord {
    prime: BigInt,
    element: Encoding,
    word: u32,
    /// Whether a product finds its multiple of p from the factors. That takes a multiplication more, and less time.
    is_premultiplied: bool,
}

/// Below this, a Mersenne prime needs too many folds.
const LEAST_FOLDED_BITS: u64 = 13;

pub fn plans(request: &Request) -> Result<Vec<Plan>, String> {
    let (prime, word) = (&request.prime, request.capabilities.word);
    if prime.bits() > word.into() {
        return Err(format!("p has more than {word} bits"));
    }
    // A 32-bit input is at most two digits of R.
    let montgomery_bits = if word >= 32 && prime.bits() <= (word / 2).into() { word / 2 } else { word };
    let plan = |reduction, montgomery_bits| {
        let bits = if prime.bits() <= 32 { word.min(32) } else { word };
        let element = Encoding { bits, ..request.carried_element(&[0], prime.clone(), montgomery_bits) };
        let is_premultiplied = reduction == "premultiplied";
        Plan::plain(word, reduction, OneWord { prime: prime.clone(), element, word, is_premultiplied })
    };
    let is_mersenne = *prime == pow2(prime.bits() as u32) - 1u8;
    let folds = is_mersenne && word >= 32 && (LEAST_FOLDED_BITS..u64::from(word / 2)).contains(&prime.bits());
    // Shorter elements mostly come in arrays, where the count of multiplications matters and their latency does not.
    let is_long = word == 64 && montgomery_bits == word;
    let plans =
        [("shifts", 0, folds), ("subtractive", montgomery_bits, true), ("premultiplied", montgomery_bits, is_long)];
    Ok(plans.into_iter().filter(|(.., suits)| *suits).map(|(reduction, bits, _)| plan(reduction, bits)).collect())
}

impl OneWord {
    fn is_mersenne(&self) -> bool {
        self.element.montgomery_bits == 0
    }

    /// The same residue, where the bits above those of a Mersenne prime have been added to the rest.
    fn fold(&self, b: &mut Builder, x: Value) -> Value {
        let (low, high) = b.split(x, self.prime.bits() as u32);
        let sum = b.add(low, high);
        b.name(sum, "folded")
    }

    /// Any word, modulo a Mersenne prime.
    fn reduce_by_folds(&self, b: &mut Builder, mut x: Value) -> Number {
        while b.range(x).max >= &self.prime * 2u8 {
            x = self.fold(b, x);
        }
        let folded = words::number(b, &[x]);
        words::reduce_below(b, &folded, &self.prime, 1)
    }

    fn dot_by_folds(&self, b: &mut Builder, pairs: &[(&Number, &Number)]) -> Number {
        let mut sum = b.word(0);
        for (x, y) in pairs {
            let product = b.mul(x.limbs[0], y.limbs[0]);
            if (&b.range(sum).max + &b.range(product).max).bits() > self.word.into() {
                sum = self.fold(b, sum);
            }
            sum = b.add(sum, product);
        }
        self.reduce_by_folds(b, sum)
    }

    /// x·y as one word or two, whichever R asks for.
    fn product(&self, b: &mut Builder, x: Value, y: Value, stem: &str) -> Number {
        let (low, high) = b.mul_wide(x, y);
        let parts = &[low, high][..if self.element.montgomery_bits == b.word { 2 } else { 1 }];
        b.name_limbs(parts, stem);
        let range = b.range(x) * b.range(y);
        words::equal_to(b, parts, 0, Sum::of(x) * Sum::of(y), &range)
    }

    /// x·y/R mod p, for x below R and y below p.
    fn multiply(&self, b: &mut Builder, x: Value, y: Value) -> Number {
        let product = self.product(b, x, y, "product");
        self.divide(b, &product, None)
    }

    /// The sum of the products of the pairs, modulo pR.
    fn products(&self, b: &mut Builder, pairs: &[(&Number, &Number)]) -> Number {
        let (modulus, mut sums) = (&self.prime << self.element.montgomery_bits, Vec::<Number>::new());
        for (x, y) in pairs {
            let product = self.product(b, x.limbs[0], y.limbs[0], "product");
            match sums.last_mut().filter(|sum| &sum.range.max + &product.range.max < modulus) {
                Some(sum) => *sum = words::add(b, sum, &product),
                None => sums.push(product),
            }
        }
        let add = |total: Number, sum: Number| {
            b.comment("Add modulo pR, by subtracting what is missing to that.");
            let whole = words::constant(b, &modulus);
            let (truth, range) = (whole.value.clone() - sum.value, &whole.range - &sum.range);
            let missing = words::subtract_exactly(b, &whole, &sum.limbs, truth, &range);
            words::subtract_modulo(b, &total, &missing, &modulus)
        };
        sums.into_iter().reduce(add).expect("there is a pair")
    }

    /// `word`/p mod R, and any bits above those.
    fn over_prime(&self, b: &mut Builder, word: Value) -> Value {
        let bits = self.element.montgomery_bits;
        times_word(b, word, &(pow2(bits) - clearing_factor(&self.prime, bits)))
    }

    /// product/R mod p, for a product below pR. `early` is what `over_prime` would make of the product.
    fn divide(&self, b: &mut Builder, product: &Number, early: Option<Value>) -> Number {
        let bits = self.element.montgomery_bits;
        b.comment("Subtract the multiple of p that has the same low half.");
        let m = early.unwrap_or_else(|| self.over_prime(b, product.limbs[0]));
        let (m, prime) = (b.low(m, bits), b.word(self.prime.clone()));
        b.name(m, "m");
        let multiple = self.product(b, m, prime, "multiple");
        let exact = words::subtract_modulo(b, product, &multiple, &(&self.prime << bits));
        b.hint(Hint::Divisible(exact.limbs[0], bits));
        let quotient = exact.limbs.get(1).copied().unwrap_or_else(|| b.shift_right(exact.limbs[0], bits));
        words::equal_to(b, &[quotient], bits, exact.value, &Interval::below(self.prime.clone()))
    }

    /// The k for which p = R − 2^k + 1, if R is the word and 2k is at least its width. Then 1/p ≡ 1 + 2^k mod R.
    fn gap(&self, word: u32) -> Option<u32> {
        let power = pow2(word) + 1u8 - &self.prime;
        let k = power.trailing_zeros()? as u32;
        (power == pow2(k) && (word.div_ceil(2)..word).contains(&k) && self.element.montgomery_bits == word).then_some(k)
    }

    /// As `divide`, for a prime with such a gap. Shifts give the multiple of p.
    fn divide_by_shifts(&self, b: &mut Builder, product: &Number, k: u32, early: Option<Value>) -> Number {
        let word = b.word;
        let ([low, high], rest) = ([0, 1].map(|place| product.limbs[place]), word - k);
        b.comment(
            "m*p has the same low word, and the high word m - (m >> rest) - carry.".replace("rest", &rest.to_string()),
        );
        // In both ways, `raised` + `low` is m with the carry on top.
        let no_carry = b.constant(0, 1);
        let (m, raised, carry) = if let Some(m) = early {
            let (raised, carry) = b.sub_borrow(m, low, no_carry);
            (m, raised, carry)
        } else {
            let raised = b.shift_left(low, k);
            let (m, carry) = b.add_carry(low, raised, no_carry);
            (m, raised, carry)
        };
        b.name(m, "m");
        let top_of_m = b.shift_right(m, rest);
        let (multiple, _) = b.sub_borrow(m, top_of_m, carry);
        b.name(multiple, "multiple");

        // That holds because `raised` is m·2^k, mod R. `error` is their difference over R, which the proof shows to be 0.
        let shifted = b.shift_left(m, k);
        let [raised, shifted] = [raised, shifted].map(|value| b.resize(value, 2 * word, false));
        let difference = b.sub(raised, shifted);
        b.hint(Hint::Divisible(difference, word));
        let error = Sum::of(b.shift_right_signed(difference, word));
        b.learn(Sum::of(difference) - (error.clone() << word));
        let truth = Sum::of(m) * &self.prime - Sum::of(difference) - Sum::of(low);
        let multiple = words::equal_to(b, &[multiple], word, truth, &Interval::below(self.prime.clone()));

        b.comment("Subtract it, both from the high word and from that plus p, and take the one that is in range.");
        let prime = b.word(self.prime.clone());
        let lifted = b.add(high, prime);
        let wrapped = b.sub(lifted, multiple.limbs[0]);
        let high = words::number(b, &[high]);
        let (difference, borrowed) = words::subtract(b, &high, &multiple);
        let chosen = b.select(borrowed, wrapped, difference.limbs[0]);
        let result = words::equal_to(b, &[chosen], 0, difference.value, &Interval::below(self.prime.clone()));
        Number { dropped: Sum::default() - error, ..result }
    }

    fn sum(&self, b: &mut Builder, terms: Vec<Number>) -> Number {
        terms.into_iter().reduce(|total, term| Arithmetic::add(self, b, &total, &term)).expect("there is a term")
    }
}

impl Arithmetic for OneWord {
    fn element(&self) -> &Encoding {
        &self.element
    }

    fn word(&self) -> u32 {
        self.word
    }

    fn describe(&self, _: bool) -> String {
        match self.is_mersenne() {
            true => "One product, whose high bits are added to the low ones.".into(),
            false => "One product, and one step of Montgomery reduction.".into(),
        }
    }

    fn dot(&self, b: &mut Builder, pairs: &[(&Number, &Number)]) -> Number {
        if pairs.iter().any(|(x, y)| x.range.join(&y.range).max >= self.prime) {
            b.refuse("it takes products of elements only");
        }
        if self.is_mersenne() {
            return self.dot_by_folds(b, pairs);
        }
        let early = match pairs {
            [(x, y)] if self.is_premultiplied && x.limbs != y.limbs => {
                let scaled = self.over_prime(b, y.limbs[0]);
                let scaled = b.name(scaled, "b_over_p");
                let m = b.mul(x.limbs[0], scaled);
                Some(b.wrap(m))
            }
            _ => None,
        };
        let sum = self.products(b, pairs);
        match self.gap(b.word) {
            Some(k) => self.divide_by_shifts(b, &sum, k, early),
            None => self.divide(b, &sum, early),
        }
    }

    fn add(&self, b: &mut Builder, x: &Number, y: &Number) -> Number {
        let sum = words::add(b, x, y);
        words::reduce_below(b, &sum, &self.prime, 1)
    }

    fn sub(&self, b: &mut Builder, x: &Number, y: &Number) -> Number {
        words::subtract_modulo(b, x, y, &self.prime)
    }

    fn half(&self, b: &mut Builder, x: &Number, odd: Value) -> Number {
        words::half(b, x, odd, &self.prime)
    }

    fn absorb(&self, b: &mut Builder, words: &Number) -> Number {
        if self.is_mersenne() {
            return self.reduce_by_folds(b, words.limbs[0]);
        }
        let bits = self.element.montgomery_bits;
        let integer = b.repack_uniform(words, bits);
        let term = |(digit, weight)| {
            let factor = b.word(pow2(weight + 2 * bits) % &self.prime);
            self.multiply(b, digit, factor)
        };
        let terms = integer.limbs.into_iter().zip(integer.weights).map(term).collect();
        self.sum(b, terms)
    }

    fn freeze(&self, _: &mut Builder, x: &Number) -> Number {
        x.clone()
    }

    fn leave(&self, b: &mut Builder, x: &Number) -> Number {
        let one = b.word(1);
        self.multiply(b, x.limbs[0], one)
    }
}
