//! Arithmetic on full words, where a carry is a flag.
//!
//! Every result gets just the words that its bounds need, and a hint shows that the carries past them are zero.

use limbsmith_ir::kernel::Value;
use limbsmith_ir::{Interval, pow2};
use num_bigint::BigInt;
use num_traits::Signed;

use super::limbs::{constant_limbs, masked_limbs};
use super::straight::{Multiple, falling_multiples, raised_sum};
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

/// `words` with zeros on top, to hold `most`.
pub fn widened(b: &mut Builder, words: &[Value], most: &BigInt) -> Vec<Value> {
    let mut words = words.to_vec();
    words.resize(count_for(b, most).max(words.len()), b.word(0));
    words
}

/// An addition under way: it adds into each word of a total once, from the bottom up.
pub struct Chain {
    carry: Value,
    next: usize,
}

impl Chain {
    pub fn new(b: &mut Builder) -> Self {
        Self { carry: b.constant(0, 1), next: 0 }
    }

    /// Adds `word` at `place`, once the carry has reached it. Past the end of `total` it must be zero.
    pub fn add(&mut self, b: &mut Builder, total: &mut [Value], place: usize, word: Value) {
        while self.next <= place && self.next < total.len() {
            let addend = if self.next == place { word } else { b.word(0) };
            (total[self.next], self.carry) = b.add_carry(total[self.next], addend, self.carry);
            b.name(total[self.next], format!("t{}", self.next));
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
    }
    borrow
}

/// Multiplies and accumulates, with as many carry chains at once as the target has.
#[derive(Clone, Copy)]
pub struct Rows {
    pub carry_chains: u32,
}

impl Rows {
    /// total += x·y·2^(w·offset). One chain makes the row and one adds it; a back end with two flags weaves them.
    pub fn accumulate(self, b: &mut Builder, total: &mut [Value], x: &[Value], y: Value, offset: usize) {
        let (mut row, mut chain) = (vec![b.word(0); total.len()], Chain::new(b));
        for (i, &word) in x.iter().enumerate() {
            let (low, high) = b.mul_wide(word, y);
            b.name(high, format!("hi{i}"));
            b.name(low, format!("lo{i}"));
            if let Some(above) = row.get_mut(offset + i + 1) {
                *above = high;
            }
            chain.add(b, &mut row, offset + i, low);
        }
        chain.finish(b, &mut row);
        add_into(b, total, &row);
    }

    /// total + x·y·2^(w·offset)
    pub fn mul_add(self, b: &mut Builder, total: &Number, x: &Number, y: Value, offset: usize) -> Number {
        let shift = b.word * offset as u32;
        let range = &total.range + &(&x.range * b.range(y)).scaled(&pow2(shift));
        let mut words = widened(b, &total.limbs, &range.max);
        self.accumulate(b, &mut words, &x.limbs, y, offset);
        equal_to(b, &words, 0, total.value.clone() + ((x.value.clone() * Sum::of(y)) << shift), &range)
    }

    /// total + x·y, a row for each word of y.
    pub fn add_product(self, b: &mut Builder, total: &Number, x: &Number, y: &Number) -> Number {
        let rows: Vec<_> = y.limbs.iter().copied().enumerate().filter(|&(_, word)| !b.is_zero(word)).collect();
        let mut sum = total.clone();
        for &(offset, word) in &rows {
            if rows.len() > 1 {
                b.comment(format!("Row {offset} of the products."));
            }
            sum = self.mul_add(b, &sum, x, word, offset);
        }
        b.learn(sum.value.clone() - total.value.clone() - x.value.clone() * y.value.clone());
        b.bound(&mut sum, &(&total.range + &(&x.range * &y.range)));
        sum
    }

    /// The sum of `terms`, and of a multiple of p that keeps it from being negative.
    pub fn combine(self, b: &mut Builder, terms: &[Multiple], prime: &BigInt) -> Number {
        let (bias, ..) = raised_sum(terms, prime);
        let (mut added, mut subtracted) = (constant(b, &bias), number(b, &[]));
        for (factor, x) in terms {
            let (side, factor) =
                (if factor.is_negative() { &mut subtracted } else { &mut added }, constant(b, &factor.abs()));
            *side = self.add_product(b, side, x, &factor);
        }
        if subtracted.limbs.is_empty() {
            return added;
        }
        let mut words = added.limbs;
        subtract_from(b, &mut words, &subtracted.limbs);
        equal_to(b, &words, 0, added.value - subtracted.value, &(&added.range - &subtracted.range))
    }

    /// x², with each mixed product once.
    pub fn square(self, b: &mut Builder, x: &Number) -> Number {
        let total = self.square_words(b, x, None);
        equal_to(b, &total, 0, x.value.clone() * x.value.clone(), &(&x.range * &x.range))
    }

    /// The words of x². `top` stands in for the square of the top word.
    fn square_words(self, b: &mut Builder, x: &Number, top: Option<Value>) -> Vec<Value> {
        let mut mixed = number(b, &[]);
        for i in 1..x.limbs.len() {
            b.comment(format!("Word {} times the words above it.", i - 1));
            let above = number(b, &x.limbs[i..]);
            mixed = self.mul_add(b, &mixed, &above, x.limbs[i - 1], 2 * i - 1);
        }
        b.comment("Double that, and add the square of each word.");
        let mut total = widened(b, &mixed.limbs, &(&x.range.max * &x.range.max));
        let (mut doubling, mut squares) = (Chain::new(b), Chain::new(b));
        let mut double_to = |b: &mut Builder, total: &mut [Value], end: usize| {
            while doubling.next < end.min(total.len()) {
                doubling.add(b, total, doubling.next, total[doubling.next]);
            }
        };
        if self.carry_chains == 1 {
            double_to(b, &mut total, usize::MAX);
        }
        for (i, &word) in x.limbs.iter().enumerate() {
            let (low, high) = match top {
                Some(low) if i + 1 == x.limbs.len() => (low, b.word(0)),
                _ => b.mul_wide(word, word),
            };
            for (place, part, stem) in [(2 * i, low, "lo"), (2 * i + 1, high, "hi")] {
                b.name(part, format!("{stem}{i}"));
                double_to(b, &mut total, place + 1);
                squares.add(b, &mut total, place, part);
            }
        }
        total
    }

    /// The 2n words of x·y less the high word of the top words' product, and that word, which is known long before.
    /// x and y have n words, and their product needs 2n.
    pub fn product_but_top(self, b: &mut Builder, x: &Number, y: &Number) -> (Vec<Value>, Value) {
        let top = x.limbs.len() - 1;
        b.comment("The product of the top words. Its high word is kept apart.");
        let (low, high) = b.mul_wide(x.limbs[top], y.limbs[top]);
        b.name(high, "top");
        if x.limbs == y.limbs {
            return (self.square_words(b, x, Some(low)), high);
        }
        let (zero, lower) = (number(b, &[]), number(b, &x.limbs[..top]));
        let mut total = self.add_product(b, &zero, y, &lower).limbs;
        total.resize(2 * top + 2, b.word(0));
        b.comment(format!("Row {top} of the products."));
        let (mut row, mut chain) = (vec![b.word(0); total.len()], Chain::new(b));
        for (place, &word) in (top..).zip(&y.limbs[..top]) {
            let pending = row[place];
            (row[place], row[place + 1]) = b.mul_wide(word, x.limbs[top]);
            chain.add(b, &mut row, place, pending);
        }
        chain.add(b, &mut row, 2 * top, low);
        chain.finish(b, &mut row);
        add_into(b, &mut total, &row);
        (total, high)
    }

    /// The sum of the products of the pairs, unreduced.
    pub fn dot(self, b: &mut Builder, pairs: &[(&Number, &Number)]) -> Number {
        let mut products = pairs.iter().map(|(x, y)| {
            let zero = number(b, &[]);
            // A row for each word of the shorter factor, or else of the first: in a chain, its words arrive one by one.
            let (row, factors) = if x.limbs.len() <= y.limbs.len() { (y, x) } else { (x, y) };
            if x.limbs == y.limbs { self.square(b, x) } else { self.add_product(b, &zero, row, factors) }
        });
        let (first, rest) = (products.next().expect("there is a pair"), products.collect::<Vec<_>>());
        rest.iter().fold(first, |total, product| add(b, &total, product))
    }
}

pub fn add(b: &mut Builder, x: &Number, y: &Number) -> Number {
    let range = &x.range + &y.range;
    let mut total = widened(b, &x.limbs, &range.max);
    add_into(b, &mut total, &y.limbs);
    equal_to(b, &total, 0, x.value.clone() + y.value.clone(), &range)
}

/// x − y, wrapped around, and a mask that is set if it did wrap.
pub fn subtract(b: &mut Builder, x: &Number, y: &Number) -> (Number, Value) {
    let mut words = widened(b, &x.limbs, &y.range.max);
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
        x = number(b, &words);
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
