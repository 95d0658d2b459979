//! Operations that never wrap: each takes the word if its result fits there, else the double word.

use limbsmith_ir::Interval;
use limbsmith_ir::kernel::Value;
use num_bigint::BigInt;
use num_traits::Signed;

use super::{Builder, Sum};

fn fits(range: &Interval, bits: u32) -> bool {
    range.max.bits() <= u64::from(bits - u32::from(range.min.is_negative()))
        && range.min.bits() < u64::from(bits) + u64::from(!range.min.is_negative())
}

impl Builder {
    /// Whether all of `range` fits one word, signed if need be.
    pub fn fits_word(&self, range: &Interval) -> bool {
        fits(range, self.word)
    }

    fn width_for(&mut self, range: &Interval) -> u32 {
        if !fits(range, 2 * self.word) {
            self.refuse("a column would overflow the double word");
        }
        if self.fits_word(range) { self.word } else { 2 * self.word }
    }

    /// A constant that is not negative.
    pub fn constant_exact(&mut self, value: BigInt) -> Value {
        let bits = self.width_for(&Interval::point(value.clone()));
        self.constant(value, bits)
    }

    /// The same integer at another width, or its low bits at a narrower one.
    pub fn fit(&mut self, a: Value, bits: u32) -> Value {
        if bits > self.bits(a) && !fits(self.range(a), self.bits(a)) {
            self.refuse("a limb would overflow its word");
        }
        self.resize(a, bits, self.range(a).min.is_negative())
    }

    /// `a` in the narrowest width that holds it.
    pub fn narrowed(&mut self, a: Value) -> Value {
        let bits = self.width_for(&self.range(a).clone());
        self.fit(a, bits)
    }

    fn exact(&mut self, a: Value, b: Value, range: &Interval, op: fn(&mut Self, Value, Value) -> Value) -> Value {
        let bits = self.width_for(range);
        let (a, b) = (self.fit(a, bits), self.fit(b, bits));
        op(self, a, b)
    }

    pub fn plus(&mut self, a: Value, b: Value) -> Value {
        self.exact(a, b, &(self.range(a) + self.range(b)), Self::add)
    }

    pub fn minus(&mut self, a: Value, b: Value) -> Value {
        self.exact(a, b, &(self.range(a) - self.range(b)), Self::sub)
    }

    pub fn times(&mut self, a: Value, b: Value) -> Value {
        self.exact(a, b, &(self.range(a) * self.range(b)), Self::mul)
    }

    /// `a` times a constant that is not negative and fits a word.
    pub fn scaled(&mut self, a: Value, factor: &BigInt) -> Value {
        if factor.bits() > self.word.into() {
            self.refuse("a constant would overflow the word");
        }
        let factor = self.word(factor.clone());
        self.times(a, factor)
    }

    pub fn total(&mut self, values: impl IntoIterator<Item = Value>) -> Value {
        let zero = self.word(0);
        values.into_iter().fold(zero, |sum, value| self.plus(sum, value))
    }

    /// The `count` low bits of `a`, as a word, and all above them. `count` is less than the word.
    pub fn split(&mut self, a: Value, count: u32) -> (Value, Value) {
        let word = self.resize(a, self.word, false);
        let low = self.low(word, count);
        (low, self.above(a, count))
    }

    /// floor(`a` / 2^`count`)
    pub fn above(&mut self, a: Value, count: u32) -> Value {
        let signed = self.range(a).min.is_negative();
        let high = if signed { self.shift_right_signed(a, count) } else { self.shift_right(a, count) };
        self.narrowed(high)
    }

    /// Shows that `value`, which may have wrapped on its way, equals `truth` and so lies in `range`.
    pub fn restate(&mut self, value: Value, truth: Sum, range: &Interval) {
        if !self.range(value).within(range) {
            self.learn(Sum::of(value) - truth);
            self.assume(value, range);
        }
        self.width_for(range);
    }
}
