//! Arithmetic on full words, where a carry is a flag.
//!
//! Every result gets just the words that its bounds need, and a hint shows that the carries past them are zero.

mod cascade;
mod differences;
mod halves;
mod lanes;
mod pile;
mod product;
mod rows;
mod scanning;
mod shifts;

use limbsmith_ir::Interval;
use limbsmith_ir::kernel::Value;
use num_bigint::BigInt;

pub use self::cascade::{Cascade, LONGEST_CASCADE};
pub use self::pile::{Pile, multiply_add, strips};
pub use self::product::{Multiplier, Product};
pub use self::rows::{Rows, Step};
pub use self::scanning::Column;
pub use self::shifts::{shifted_left, shifted_right, signed_powers, split_at, times_by_shifts};
use super::limbs::{constant_limbs, masked_limbs};
use super::straight::falling_multiples;
use crate::builder::{Builder, Number, Sum, uniform_weights};

/// How many words hold `most`.
pub fn count_for(b: &Builder, most: &BigInt) -> usize {
    most.bits().div_ceil(b.word.into()).max(1) as usize
}

pub fn number(b: &mut Builder, words: &[Value]) -> Number {
    b.number(words.to_vec(), &uniform_weights(b.word, words.len()))
}

pub fn constant(b: &mut Builder, value: &BigInt) -> Number {
    b.constant_number(value, &uniform_weights(b.word, count_for(b, value)))
}

/// The number in `words`, which times 2^`shift` equals `truth` but for dropped carries, and lies in `range`.
pub fn equal_to(b: &mut Builder, words: &[Value], shift: u32, truth: Sum, range: &Interval) -> Number {
    let mut result = number(b, words);
    b.learn((result.value.clone() << shift) - truth);
    b.bound(&mut result, range);
    result
}

/// `words` with zeros on top, to hold `most` and to take an addend of `length` words.
///
/// The top words of a difference may be bound to zero. The proof still needs them, so no sum leaves them out.
pub fn widened(b: &mut Builder, words: &[Value], most: &BigInt, length: usize) -> Vec<Value> {
    let mut words = words.to_vec();
    words.resize(count_for(b, most).max(words.len()).max(length), b.word(0));
    words
}

/// An addition under way: it adds into each word of a total once, from the bottom up.
pub struct Chain {
    carry: Value,
    next: usize,
    /// How the names of its words start.
    stem: &'static str,
}

impl Chain {
    pub fn new(b: &mut Builder) -> Self {
        Self::with_carry(b.constant(0, 1))
    }

    pub fn with_carry(carry: Value) -> Self {
        Self { carry, next: 0, stem: "sum" }
    }

    pub fn named(b: &mut Builder, stem: &'static str) -> Self {
        Self { stem, ..Self::new(b) }
    }

    /// Adds `word` at `place`, once the carry has reached it. Past the end of `total` it must be zero.
    pub fn add(&mut self, b: &mut Builder, total: &mut [Value], place: usize, word: Value) {
        while self.next <= place && self.next < total.len() {
            let addend = if self.next == place { word } else { b.word(0) };
            (total[self.next], self.carry) = b.add_carry(total[self.next], addend, self.carry);
            b.name(total[self.next], format!("{}{}", self.stem, self.next));
            b.name(self.carry, format!("{}{}_carry", self.stem, self.next));
            self.next += 1;
        }
    }

    pub fn finish(mut self, b: &mut Builder, total: &mut [Value]) {
        self.add(b, total, total.len(), self.carry);
    }
}

/// total += `words`
pub fn add_into(b: &mut Builder, total: &mut [Value], words: &[Value]) {
    let mut chain = Chain::new(b);
    for (place, &word) in words.iter().enumerate() {
        chain.add(b, total, place, word);
    }
    chain.finish(b, total);
}

/// total −= `words`; returns the borrow.
pub fn subtract_from(b: &mut Builder, total: &mut [Value], words: &[Value]) -> Value {
    let mut borrow = b.constant(0, 1);
    for (place, minuend) in total.iter_mut().enumerate() {
        let word = words.get(place).copied().unwrap_or_else(|| b.word(0));
        (*minuend, borrow) = b.sub_borrow(*minuend, word, borrow);
        b.name(*minuend, format!("diff{place}"));
        b.name(borrow, format!("diff{place}_borrow"));
    }
    borrow
}

pub fn add(b: &mut Builder, x: &Number, y: &Number) -> Number {
    let range = &x.range + &y.range;
    let mut total = widened(b, &x.limbs, &range.max, y.limbs.len());
    add_into(b, &mut total, &y.limbs);
    equal_to(b, &total, 0, x.value.clone() + y.value.clone(), &range)
}

/// x − y, which equals `truth` and so lies in `range`. That is not negative, so nothing is borrowed at the top.
pub fn subtract_exactly(b: &mut Builder, x: &Number, y: &[Value], truth: Sum, range: &Interval) -> Number {
    let mut words = widened(b, &x.limbs, &range.max, y.len());
    subtract_from(b, &mut words, y);
    equal_to(b, &words, 0, truth, range)
}

/// x − y, wrapped around, and a mask that is set if it did wrap.
pub fn subtract(b: &mut Builder, x: &Number, y: &Number) -> (Number, Value) {
    let mut words = widened(b, &x.limbs, &y.range.max, 0);
    let borrow = subtract_from(b, &mut words, &y.limbs);
    let borrowed = b.mask(borrow);
    let difference = number(b, &words);
    b.learn(difference.value.clone() - x.value.clone() + y.value.clone());
    (difference, b.name(borrowed, "borrowed"))
}

pub fn subtract_constant(b: &mut Builder, x: &Number, value: &BigInt) -> (Number, Value) {
    let value = constant(b, value);
    subtract(b, x, &value)
}

/// x − y mod `modulus`, for x and y below it.
pub fn subtract_modulo(b: &mut Builder, x: &Number, y: &Number, modulus: &BigInt) -> Number {
    let (difference, borrowed) = subtract(b, x, y);
    b.comment("If that borrowed, add the modulus back.");
    let (mut words, addend) = (difference.limbs, masked_limbs(b, borrowed, modulus, &difference.weights));
    add_into(b, &mut words, &addend);
    equal_to(b, &words, 0, difference.value, &Interval::below(modulus.clone()))
}

/// x mod `modulus` in `count` words, for x below a small multiple of it. Only an output may come of the result.
pub fn reduce_below(b: &mut Builder, x: &Number, modulus: &BigInt, count: usize) -> Number {
    let mut x = x.clone();
    while x.range.max >= *modulus {
        b.comment("Subtract the modulus, and keep the difference unless that borrowed.");
        let range = Interval::new(0, (&x.range.max - modulus).max(modulus - 1));
        let (difference, borrowed) = subtract_constant(b, &x, modulus);
        let words: Vec<Value> =
            x.limbs.iter().zip(difference.limbs).map(|(&kept, less)| b.select(borrowed, kept, less)).collect();
        let before = std::mem::replace(&mut x, number(b, &words));
        // A sum leaves out words that are the constant 0, so the checker does not see that these two can be one.
        if before.limbs.iter().any(|&word| b.is_zero(word)) {
            b.learn(x.value.clone() - before.value);
        }
        x.range = range;
    }
    if x.limbs.len() <= count {
        return x;
    }
    let dropped = Sum::weighted(x.limbs[count..].iter().copied().map(Sum::of), x.weights[count..].iter().copied());
    Number { dropped: dropped.clone(), ..equal_to(b, &x.limbs[..count], 0, x.value.clone() - dropped, &x.range) }
}

/// As [`reduce_below`], for x below a few times the modulus; `None` if it may be more.
pub fn reduce_by_halves(b: &mut Builder, x: Number, modulus: &BigInt, count: usize) -> Option<Number> {
    let moduli = falling_multiples(&x.range.max, modulus)?;
    let x = moduli.iter().fold(x, |x, multiple| reduce_below(b, &x, multiple, usize::MAX));
    Some(reduce_below(b, &x, modulus, count))
}

/// floor(x/2), plus (p + 1)/2 if `odd` is set.
pub fn half(b: &mut Builder, x: &Number, odd: Value, prime: &BigInt) -> Number {
    let (mut words, addend) = (shifted_right(b, &x.limbs, 1), masked_limbs(b, odd, &((prime + 1) >> 1), &x.weights));
    add_into(b, &mut words, &addend);
    equal_to(b, &words, 1, x.value.clone(), &Interval::new(0, (&x.range.max + prime) >> 1))
}

/// The words of a constant, as many as hold it.
pub fn constant_words(b: &mut Builder, value: &BigInt) -> Vec<Value> {
    constant_limbs(b, value, &uniform_weights(b.word, count_for(b, value)))
}
