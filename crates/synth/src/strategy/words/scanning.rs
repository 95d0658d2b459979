//! Products column by column, in an accumulator of three words. No carry is pending at any multiplication.

use limbsmith_ir::kernel::Value;

use super::add_into;
use crate::builder::{Builder, Number};

/// From this many mixed products in a column of a square, doubling their sum is less work than adding each twice.
const FEWEST_TO_DOUBLE: usize = 2;

/// The sum of one weight, with what the columns below have carried into it.
pub struct Column([Value; 3]);

impl Column {
    pub fn new(b: &mut Builder) -> Self {
        Self([b.word(0); 3])
    }

    pub fn low(&self) -> Value {
        self.0[0]
    }

    pub fn add_product(&mut self, b: &mut Builder, x: Value, y: Value) {
        self.add_times(b, x, y, 1);
    }

    fn add_times(&mut self, b: &mut Builder, x: Value, y: Value, times: usize) {
        let (low, high) = b.mul_wide(x, y);
        let words = [b.name(low, "lo"), b.name(high, "hi")];
        (0..times).for_each(|_| add_into(b, &mut self.0, &words));
    }

    /// Adds the terms of x·y at `place`.
    pub fn add_terms(&mut self, b: &mut Builder, x: &[Value], y: &[Value], place: usize) {
        for (i, &word) in x.iter().enumerate().take(place + 1) {
            y.get(place - i).inspect(|&&other| self.add_product(b, word, other));
        }
    }

    /// Adds the terms of x² at `place`, with each mixed product once.
    fn add_square_terms(&mut self, b: &mut Builder, x: &[Value], place: usize) {
        let mixed = (place + 1).saturating_sub(x.len())..place.div_ceil(2);
        if mixed.len() < FEWEST_TO_DOUBLE {
            mixed.for_each(|i| self.add_times(b, x[i], x[place - i], 2));
        } else {
            let mut sum = Self::new(b);
            mixed.for_each(|i| sum.add_product(b, x[i], x[place - i]));
            (0..2).for_each(|_| add_into(b, &mut self.0, &sum.0));
        }
        if let Some(&middle) = x.get(place / 2).filter(|_| place.is_multiple_of(2)) {
            self.add_product(b, middle, middle);
        }
    }

    /// Adds the terms at `place` of the products of the pairs.
    pub fn add_dot_terms(&mut self, b: &mut Builder, pairs: &[(&Number, &Number)], place: usize) {
        b.phase(format!("col{place}"), format!("Column {place}."));
        for (x, y) in pairs {
            if x.limbs == y.limbs {
                self.add_square_terms(b, &x.limbs, place);
            } else {
                self.add_terms(b, &x.limbs, &y.limbs, place);
            }
        }
    }

    /// Takes the low word out, and moves on to the next column.
    pub fn advance(&mut self, b: &mut Builder) -> Value {
        let [low, middle, top] = self.0;
        self.0 = [middle, top, b.word(0)];
        low
    }
}
