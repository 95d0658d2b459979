//! Products on a vector unit with two lanes, by cascade operand scanning (Seo et al.).
//!
//! One lane has the low half of a factor and the other its high half. In each row, every product takes its own high
//! word of the last row and the low word of the product above it. So no product waits for another of its row.

use limbsmith_ir::hint::Hint;
use limbsmith_ir::kernel::Value;

use super::Pile;
use crate::builder::Builder;

/// A longer factor, its sums and a mask would not fit in 16 registers.
pub const LONGEST_CASCADE: usize = 12;

pub struct Cascade {
    /// It has an even count of words.
    factor: Vec<Value>,
    /// What is left to add at each place, from that of the next row on.
    addends: Vec<[Value; 2]>,
    place: usize,
}

impl Cascade {
    /// For multiples of `factor` whose first row goes to `place`.
    pub fn new(b: &mut Builder, factor: &[Value], place: usize) -> Self {
        let (mut factor, zero) = (factor.to_vec(), b.word(0));
        factor.resize(factor.len().next_multiple_of(2), zero);
        Self { addends: vec![[zero; 2]; factor.len()], factor, place }
    }

    /// Adds the factor times `word`, and gives the word that is then complete to `pile`.
    pub fn row(&mut self, b: &mut Builder, pile: &mut Pile, word: Value) {
        let (half, mut results) = (self.factor.len() / 2, self.addends.clone());
        for first in 0..half {
            let lanes = [first, first + half].map(|at| b.lane([self.factor[at], word], self.addends[at]));
            b.hint(Hint::Lanes(lanes));
            (results[first], results[first + half]) = (lanes[0].result, lanes[1].result);
        }
        pile.add(b, self.place, results[0][0]);
        self.place += 1;
        for (at, [_, high]) in results.iter().enumerate() {
            self.addends[at] = [results.get(at + 1).map_or_else(|| b.word(0), |above| above[0]), *high];
        }
    }

    pub fn finish(self, b: &Builder, pile: &mut Pile) {
        for (place, addends) in (self.place..).zip(self.addends) {
            addends.into_iter().filter(|&word| b.range(word).max > 0.into()).for_each(|word| pile.add(b, place, word));
        }
    }

    /// Adds x·y to `pile` from `place` on.
    pub fn add_product(b: &mut Builder, pile: &mut Pile, place: usize, x: &[Value], y: &[Value]) {
        let mut cascade = Self::new(b, x, place);
        y.iter().for_each(|&word| cascade.row(b, pile, word));
        cascade.finish(b, pile);
    }
}
