//! Sums of products for a multiplier that also adds two words (UMAAL).
//!
//! Each column holds the words that are yet to be added up. A product takes two from its column, and leaves one there
//! and one in the next. So no carry flag is needed, and the order of the products decides only what is in registers.

use std::ops::Range;

use limbsmith_ir::kernel::Value;
use num_traits::{One, Zero};

use super::{Chain, add_into};
use crate::builder::{Builder, Sum};

/// This many words of a factor, and as many of the sum, fit in 14 registers with the rest of a row.
const WIDEST_STRIP: usize = 5;

/// `range` in the fewest strips, all about as wide.
pub fn strips(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let (len, count) = (range.len(), range.len().div_ceil(WIDEST_STRIP));
    (0..count).map(move |i| range.start + (i * len).div_ceil(count)..range.start + ((i + 1) * len).div_ceil(count))
}

/// The two words of x·y plus up to two `addends`.
pub fn multiply_add(b: &mut Builder, x: Value, y: Value, addends: &[Value]) -> [Value; 2] {
    let mut pair = <[Value; 2]>::from(b.mul_wide(x, y));
    addends.iter().for_each(|&addend| add_into(b, &mut pair, &[addend]));
    if let [first, second] = *addends {
        // Two words more still leave a product within two words.
        let truth = Sum::of(x) * Sum::of(y) + Sum::of(first) + Sum::of(second);
        b.learn(Sum::of(pair[0]) + (Sum::of(pair[1]) << b.word) - truth);
    }
    pair
}

/// The newest word of each column is last.
#[derive(Default)]
pub struct Pile(Vec<Vec<Value>>);

impl Pile {
    pub fn of(b: &Builder, words: &[Value]) -> Self {
        let mut pile = Self::default();
        words.iter().enumerate().for_each(|(place, &word)| pile.add(b, place, word));
        pile
    }

    fn column(&mut self, place: usize) -> &mut Vec<Value> {
        self.0.resize(self.0.len().max(place + 1), Vec::new());
        &mut self.0[place]
    }

    pub fn add(&mut self, b: &Builder, place: usize, word: Value) {
        if !b.is_zero(word) {
            self.column(place).push(word);
        }
    }

    pub fn add_product(&mut self, b: &mut Builder, place: usize, x: Value, y: Value) {
        for (factor, other) in [(x, y), (y, x)] {
            match b.constant_of(factor) {
                Some(constant) if constant.is_zero() => return,
                Some(constant) if constant.is_one() => return self.add(b, place, other),
                _ => {}
            }
        }
        self.absorb(b, place, x, y);
    }

    fn absorb(&mut self, b: &mut Builder, place: usize, x: Value, y: Value) {
        let column = self.column(place);
        let addends = column.split_off(column.len().saturating_sub(2));
        let [low, high] = multiply_add(b, x, y, &addends);
        self.add(b, place, low);
        self.add(b, place + 1, high);
    }

    /// Adds x·y from `place` on, by operand caching: a strip of x stays in registers while all of y passes by.
    pub fn add_products(&mut self, b: &mut Builder, place: usize, x: &[Value], y: &[Value]) {
        for strip in strips(0..x.len()) {
            if x.len() > 1 {
                b.comment(format!(
                    "Words {} to {} of one factor, times each word of the other.",
                    strip.start,
                    strip.end - 1
                ));
            }
            for (j, &passing) in y.iter().enumerate() {
                strip.clone().for_each(|i| self.add_product(b, place + i + j, x[i], passing));
            }
        }
    }

    /// Adds up a column, which carries into the next, and takes its word out.
    pub fn take(&mut self, b: &mut Builder, place: usize) -> Value {
        while let Some(word) = self.column(place).pop() {
            if self.column(place).is_empty() {
                return word;
            }
            let one = b.word(1);
            self.absorb(b, place, word, one);
        }
        b.word(0)
    }

    /// The words of the sum at `places`, by chains of carries. What lies above them must be zero.
    pub fn finish(mut self, b: &mut Builder, places: Range<usize>) -> Vec<Value> {
        let zero = b.word(0);
        let mut total: Vec<Value> = places.clone().map(|place| self.column(place).pop().unwrap_or(zero)).collect();
        while places.clone().any(|place| !self.column(place).is_empty()) {
            let layer: Vec<Value> = places.clone().map(|place| self.column(place).pop().unwrap_or(zero)).collect();
            add_into(b, &mut total, &layer);
        }
        total
    }

    /// The `count` words of x², with each mixed product once.
    pub fn square(b: &mut Builder, x: &[Value], count: usize) -> Vec<Value> {
        let mut mixed = Self::default();
        for strip in strips(0..x.len() - 1) {
            b.comment(format!("Words {} to {}, times each word above them.", strip.start, strip.end - 1));
            for j in strip.start + 1..x.len() {
                (strip.start..strip.end.min(j)).for_each(|i| mixed.add_product(b, i + j, x[i], x[j]));
            }
        }
        let (mut doubled, mut doubling, mut squares) =
            (mixed.finish(b, 0..count), Chain::named(b, "twice"), Self::default());
        b.comment("Double that, and add the square of each word.");
        let word = |place: usize| {
            let word = doubled[place];
            doubling.add(b, &mut doubled, place, word);
            squares.add(b, place, doubled[place]);
            x.get(place / 2).filter(|_| place.is_multiple_of(2)).inspect(|&&it| squares.add_product(b, place, it, it));
            squares.take(b, place)
        };
        (0..count).map(word).collect()
    }
}
