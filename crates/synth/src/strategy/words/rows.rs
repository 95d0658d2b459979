//! Products row by row: all of one factor times a word of the other.

use limbsmith_ir::kernel::Value;
use limbsmith_ir::{Interval, pow2};
use num_bigint::BigInt;
use num_traits::Signed;

use super::pile::multiply_add;
use super::{
    Chain, Pile, add_into, constant, count_for, equal_to, halves, lanes, number, shifted_left, subtract_exactly,
    times_by_shifts, widened,
};
use crate::builder::{Builder, Number, Sum};
use crate::strategy::straight::{Multiple, raised_sum};

/// The products of a row of this many words can all wait in registers, ahead of its carries.
const SHORT_ROW: usize = 3;

/// How a word is multiplied by a word.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Plain,
    /// With two words added in.
    Accumulating,
    /// By four products of halves, or by shifts.
    Halves,
    /// Some in pairs on a vector unit, and the rest by themselves or by shifts.
    Lanes,
}

#[derive(Clone, Copy)]
pub struct Rows {
    /// How many chains of carries outlive a multiplication on the target.
    pub carry_chains: u32,
    pub step: Step,
    /// Whether the target has registers for a dozen words that wait to be added.
    pub is_roomy: bool,
}

impl Rows {
    /// total += x·y·2^(w·offset). One chain makes the row and one adds it; a back end with two flags weaves them.
    pub fn accumulate(self, b: &mut Builder, total: &mut [Value], x: &[Value], y: Value, offset: usize) {
        if self.step == Step::Accumulating {
            let mut pile = Pile::of(b, total);
            pile.add_products(b, offset, &[y], x);
            return total.copy_from_slice(&pile.finish(b, 0..total.len()));
        }
        if self.needs_halves(b, x, &[y]) {
            let (start, zero) = (number(b, total), b.word(0));
            let sum = halves::add_product(b, &start, x, &[y], offset).limbs;
            return total
                .iter_mut()
                .enumerate()
                .for_each(|(place, word)| *word = sum.get(place).copied().unwrap_or(zero));
        }
        if let Some(count) = b.constant_of(y).filter(|y| y.magnitude().count_ones() == 1).map(|y| y.bits() as u32 - 1) {
            let row = shifted_left(b, x, count + b.word * offset as u32);
            return add_into(b, total, &row);
        }
        if self.carry_chains == 0 && x.iter().filter(|&&word| !b.is_zero(word)).count() > SHORT_ROW {
            return ripple(b, total, x, y, offset);
        }
        let (mut row, mut chain) = (vec![b.word(0); total.len()], Chain::named(b, "word"));
        let in_lanes = self.in_lanes(b, x, &vec![y; x.len()]);
        for (i, &word) in x.iter().enumerate() {
            let (low, high) = in_lanes[i].unwrap_or_else(|| self.wide_product(b, word, y));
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

    fn needs_halves(self, b: &Builder, x: &[Value], y: &[Value]) -> bool {
        // A constant takes no share of the lanes, and its halves are mostly short or zero.
        let has_constant = [x, y].iter().any(|words| words.iter().all(|&word| b.constant_of(word).is_some()));
        (self.step == Step::Halves || self.step == Step::Lanes && has_constant)
            && [x, y].iter().all(|words| !words.iter().all(|&word| halves::is_simple(b, word)))
    }

    fn in_lanes(self, b: &mut Builder, x: &[Value], y: &[Value]) -> Vec<Option<(Value, Value)>> {
        if self.step == Step::Lanes { lanes::share(b, x, y) } else { vec![None; x.len()] }
    }

    fn wide_product(self, b: &mut Builder, x: Value, y: Value) -> (Value, Value) {
        let by_shifts = |(factor, word): (Value, Value)| {
            let factor =
                b.constant_of(factor).filter(|it| it.magnitude().count_ones() > 1 && halves::is_simple(b, factor));
            factor
                .filter(|_| matches!(self.step, Step::Halves | Step::Lanes) && b.constant_of(word).is_none())
                .map(|factor| (factor, word))
        };
        let Some((factor, word)) = [(x, y), (y, x)].into_iter().find_map(by_shifts) else { return b.mul_wide(x, y) };
        let word = number(b, &[word]);
        let words = times_by_shifts(b, &word, &factor).limbs;
        (words[0], words.get(1).copied().unwrap_or_else(|| b.word(0)))
    }

    /// total + x·y·2^(w·offset)
    pub fn mul_add(self, b: &mut Builder, total: &Number, x: &Number, y: Value, offset: usize) -> Number {
        let shift = b.word * offset as u32;
        let range = &total.range + &(&x.range * b.range(y)).scaled(&pow2(shift));
        let mut words = widened(b, &total.limbs, &range.max, offset + x.limbs.len());
        self.accumulate(b, &mut words, &x.limbs, y, offset);
        equal_to(b, &words, 0, total.value.clone() + ((x.value.clone() * Sum::of(y)) << shift), &range)
    }

    /// total + x·y, a row for each word of y.
    pub fn add_product(self, b: &mut Builder, total: &Number, x: &Number, y: &Number) -> Number {
        if self.step == Step::Accumulating || self.needs_halves(b, &x.limbs, &y.limbs) {
            let range = &total.range + &(&x.range * &y.range);
            let count = count_for(b, &range.max).max(total.limbs.len());
            let mut words = match self.step {
                Step::Halves | Step::Lanes => halves::add_product(b, total, &x.limbs, &y.limbs, 0).limbs,
                _ => {
                    let mut pile = Pile::of(b, &total.limbs);
                    pile.add_products(b, 0, &y.limbs, &x.limbs);
                    pile.finish(b, 0..count)
                }
            };
            words.truncate(count);
            return equal_to(b, &words, 0, total.value.clone() + x.value.clone() * y.value.clone(), &range);
        }
        let rows: Vec<_> = y.limbs.iter().copied().enumerate().filter(|&(_, word)| !b.is_zero(word)).collect();
        let mut sum = total.clone();
        for &(offset, word) in &rows {
            if rows.len() > 1 {
                b.phase(format!("row{offset}"), format!("Row {offset} of the products."));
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
        let (truth, range) = (added.value.clone() - subtracted.value, &added.range - &subtracted.range);
        subtract_exactly(b, &added, &subtracted.limbs, truth, &range)
    }

    /// x², with each mixed product once.
    pub fn square(self, b: &mut Builder, x: &Number) -> Number {
        let total = match self.step {
            Step::Plain | Step::Lanes => self.square_words(b, x, None),
            Step::Accumulating => Pile::square(b, &x.limbs, count_for(b, &(&x.range.max * &x.range.max))),
            Step::Halves => halves::square(b, x),
        };
        equal_to(b, &total, 0, x.value.clone() * x.value.clone(), &(&x.range * &x.range))
    }

    /// The sum of the products of two different words of x.
    fn mixed(self, b: &mut Builder, x: &Number) -> Number {
        let mut mixed = number(b, &[]);
        for i in 1..x.limbs.len() {
            b.phase(format!("row{}", i - 1), format!("Word {} times the words above it.", i - 1));
            let above = number(b, &x.limbs[i..]);
            mixed = self.mul_add(b, &mixed, &above, x.limbs[i - 1], 2 * i - 1);
        }
        mixed
    }

    /// The words of x². `top` stands in for the square of the top word.
    fn square_words(self, b: &mut Builder, x: &Number, top: Option<Value>) -> Vec<Value> {
        let mixed = if self.is_roomy && x.limbs.len() == 4 && self.step == Step::Plain {
            mixed_in_layers(b, &x.limbs)
        } else {
            self.mixed(b, x)
        };
        b.comment("Double that, and add the square of each word.");
        let mut total = widened(b, &mixed.limbs, &(&x.range.max * &x.range.max), 2 * x.limbs.len() - 1);
        let (mut doubling, mut squares) = (Chain::named(b, "twice"), Chain::new(b));
        let mut double_to = |b: &mut Builder, total: &mut [Value], end: usize| {
            while doubling.next < end.min(total.len()) {
                doubling.add(b, total, doubling.next, total[doubling.next]);
            }
        };
        if self.carry_chains < 2 {
            double_to(b, &mut total, usize::MAX);
        }
        let squared = &x.limbs[..x.limbs.len() - usize::from(top.is_some())];
        let in_lanes = self.in_lanes(b, squared, squared);
        for (i, &word) in x.limbs.iter().enumerate() {
            let (low, high) = match top {
                Some(low) if i + 1 == x.limbs.len() => (low, b.word(0)),
                _ => in_lanes[i].unwrap_or_else(|| b.mul_wide(word, word)),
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
        b.phase(format!("row{top}"), format!("Row {top} of the products."));
        let (mut row, mut chain) = (vec![b.word(0); total.len()], Chain::named(b, "word"));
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

    pub fn product(self, b: &mut Builder, x: &Number, y: &Number) -> Number {
        if x.limbs == y.limbs {
            return self.square(b, x);
        }
        // A row for each word of the shorter factor, or else of the first: in a chain, its words arrive one by one.
        let (row, factors) = if x.limbs.len() <= y.limbs.len() { (y, x) } else { (x, y) };
        let zero = number(b, &[]);
        self.add_product(b, &zero, row, factors)
    }
}

/// As [`Rows::mixed`], with all products first. For four words that takes two chains, and an addition less.
fn mixed_in_layers(b: &mut Builder, x: &[Value]) -> Number {
    b.comment("The mixed products.");
    let (mut pile, mut truth, mut range) = (Pile::default(), Sum::default(), Interval::point(0));
    for (i, j) in (0..x.len()).flat_map(|i| (i + 1..x.len()).map(move |j| (i, j))) {
        let ((low, high), shift) = (b.mul_wide(x[i], x[j]), b.word * (i + j) as u32);
        pile.add(b, i + j, low);
        pile.add(b, i + j + 1, high);
        truth = truth + ((Sum::of(x[i]) * Sum::of(x[j])) << shift);
        range = &range + &(b.range(x[i]) * b.range(x[j])).scaled(&pow2(shift));
    }
    let words = pile.finish(b, 0..2 * x.len() - 1);
    equal_to(b, &words, 0, truth, &range)
}

/// total += x·y·2^(w·offset), with no carry pending at any multiplication: the high word of each product takes both.
fn ripple(b: &mut Builder, total: &mut [Value], x: &[Value], y: Value, offset: usize) {
    let mut from_below = b.word(0);
    for ((i, &word), place) in x.iter().enumerate().zip(offset..total.len()) {
        let addends: Vec<Value> = [total[place], from_below].into_iter().filter(|&it| !b.is_zero(it)).collect();
        let [low, high] = multiply_add(b, word, y, &addends);
        (total[place], from_below) = (low, b.name(high, format!("hi{i}")));
    }
    if let Some(above) = total.get_mut(offset + x.len()..) {
        add_into(b, above, &[from_below]);
    }
}
