//! Whole products of numbers in full words, before any reduction.

use limbsmith_ir::{Capabilities, Interval, Multiply};
use num_bigint::BigInt;

use super::differences::{distance, mixed_products};
use super::{
    Cascade, Column, LONGEST_CASCADE, Pile, Rows, Step, add, add_into, count_for, equal_to, number, subtract_exactly,
    widened,
};
use crate::builder::{Builder, Number, Sum};

/// Below this many words, Karatsuba's additions always cost more than the products that they save.
const FEWEST_KARATSUBA_WORDS: usize = 8;
/// A square has half the products to save, and a half of a larger product pays for its own carries as well.
const FEWEST_FOR_SQUARES_AND_HALVES: usize = 14;

#[derive(Clone, Copy, PartialEq)]
pub enum Product {
    Rows,
    Columns,
    Karatsuba,
    /// This many levels of Karatsuba, on blocks that are multiplied by columns.
    Blocks(u32),
    /// Karatsuba on the differences of the halves.
    Subtractive,
    /// The same, with the product of the differences on the vector unit.
    Unified,
    /// Part of a factor on the vector unit, and the rest beside it.
    SideBySide,
}

#[derive(Clone, Copy)]
pub struct Multiplier {
    pub rows: Rows,
    pub product: Product,
}

impl Multiplier {
    /// Those worth trying on `count` words, each after the name of its product.
    pub fn all(target: Capabilities, count: usize) -> impl Iterator<Item = (&'static str, Self)> {
        let Capabilities { carry_chains, multiply, .. } = target;
        let (is_long, accumulates) = (count >= FEWEST_KARATSUBA_WORDS, multiply.accumulates());
        let (is_slow, has_vectors) = (multiply.is_slow(), multiply == Multiply::AccumulatingWithVectors);
        let (is_split, own) = (multiply.is_split(), if accumulates { Step::Accumulating } else { Step::Plain });
        let has_lanes = multiply == Multiply::SlowSplitWithVectors;
        let products = [
            ("schoolbook", Product::Rows, Step::Plain, !accumulates),
            ("columns", Product::Columns, Step::Plain, !accumulates && carry_chains < 2 && count > 1),
            ("karatsuba", Product::Karatsuba, own, is_long),
            ("comba-karatsuba", Product::Blocks(1), Step::Plain, is_split && count >= 4),
            ("comba-karatsuba-2", Product::Blocks(2), Step::Plain, is_split && is_long),
            ("subtractive", Product::Subtractive, own, is_split && count >= 4 || accumulates && is_long),
            ("halves", Product::Rows, Step::Halves, is_slow),
            ("subtractive-halves", Product::Subtractive, Step::Halves, is_slow && count >= 4),
            ("lanes", Product::Rows, Step::Lanes, has_lanes && count >= 3),
            ("operand-caching", Product::Rows, own, accumulates),
            ("unified", Product::Unified, own, has_vectors && is_long),
            ("side-by-side", Product::SideBySide, own, has_vectors && count >= 6),
        ];
        let suitable = products.into_iter().filter(|(.., suits)| *suits);
        suitable.map(move |(name, product, step, _)| {
            (name, Self { rows: Rows { carry_chains, step, is_roomy: is_split }, product })
        })
    }

    pub fn describe(self, squaring: bool, count: usize) -> &'static str {
        match (self.product, squaring) {
            (Product::Columns, false) => "product, column by column",
            (Product::Columns, true) => "square, column by column, with each mixed product once",
            (Product::Karatsuba | Product::Blocks(_) | Product::Subtractive, false) => {
                "product, from three of half the length"
            }
            (Product::Karatsuba, true) if count >= FEWEST_FOR_SQUARES_AND_HALVES => {
                "square, from three of half the length"
            }
            (Product::Blocks(_), true) => "square, from three of half the length",
            (Product::Unified, false) => "product, from three of half the length, with the middle one on NEON",
            (Product::SideBySide, false) => "product, with some words of one factor on NEON",
            (Product::Unified | Product::SideBySide, true) => "square, with the product of its halves on NEON",
            (Product::Rows, false) if self.rows.step == Step::Accumulating => {
                "product, in strips that stay in registers"
            }
            (Product::Rows, false) if self.rows.step == Step::Lanes => "product, row by row, with a share on NEON",
            (_, true) => "square, with each mixed product once",
            (Product::Rows, false) => "product, row by row",
        }
    }

    /// The sum of the products of the pairs.
    pub fn dot(self, b: &mut Builder, pairs: &[(&Number, &Number)]) -> Number {
        if self.product == Product::Columns {
            let (truth, range) = Self::truth(pairs);
            let (mut column, count) = (Column::new(b), count_for(b, &range.max));
            let word = |place| {
                column.add_dot_terms(b, pairs, place);
                column.advance(b)
            };
            let words: Vec<_> = (0..count).map(word).collect();
            return equal_to(b, &words, 0, truth, &range);
        }
        let products: Vec<Number> = pairs.iter().map(|(x, y)| self.single(b, x, y)).collect();
        products.into_iter().reduce(|total, product| add(b, &total, &product)).expect("there is a pair")
    }

    /// The sum of the products of the pairs in hints, and its bounds.
    pub fn truth(pairs: &[(&Number, &Number)]) -> (Sum, Interval) {
        let truth = pairs.iter().map(|(x, y)| x.value.clone() * y.value.clone()).sum();
        (truth, pairs.iter().map(|(x, y)| &x.range * &y.range).sum())
    }

    fn single(self, b: &mut Builder, x: &Number, y: &Number) -> Number {
        let (count, is_square) = (x.limbs.len().min(y.limbs.len()), x.limbs == y.limbs);
        let fewest = if is_square { FEWEST_FOR_SQUARES_AND_HALVES } else { FEWEST_KARATSUBA_WORDS };
        // The sums of the halves have a word more, if only for a carry.
        let half = count.div_ceil(2);
        // Each difference doubles the cases of the proof, so only a kernel's first product has them.
        let has_differences = !is_square && !b.has_cases();
        let inner = match self.product {
            _ if count < 4 => return self.rows.product(b, x, y),
            Product::Karatsuba if half >= FEWEST_FOR_SQUARES_AND_HALVES => Product::Karatsuba,
            Product::Karatsuba if count >= fewest => Product::Rows,
            Product::Blocks(1) => Product::Columns,
            Product::Blocks(levels) => Product::Blocks(levels - 1),
            Product::Subtractive | Product::Unified if has_differences && count % 2 == 1 => {
                return self.with_top_words_apart(b, x, y, count - 1);
            }
            Product::Subtractive | Product::Unified if has_differences => Product::Rows,
            Product::Unified | Product::SideBySide => return self.side_by_side(b, x, y),
            _ => return self.rows.product(b, x, y),
        };
        let inner = Self { product: inner, ..self };
        let mut halves = |it: &Number| [&it.limbs[..half], &it.limbs[half..]].map(|words| number(b, words));
        let ([x0, x1], [y0, y1]) = (halves(x), halves(y));
        let [low, middle, high] = match self.product {
            Product::Subtractive | Product::Unified => self.by_differences(b, [&x0, &x1], [&y0, &y1]),
            _ => inner.linear_product(b, [&x0, &x1], [&y0, &y1], "halves"),
        };
        b.comment("Put the three parts together.");
        let (mut words, range) = (low.limbs, &x.range * &y.range);
        words.resize(2 * half, b.word(0));
        words.extend(high.limbs);
        let mut words = widened(b, &words, &range.max, half + middle.limbs.len());
        add_into(b, &mut words[half..], &middle.limbs);
        equal_to(b, &words, 0, x.value.clone() * y.value.clone(), &range)
    }

    /// x·y, from the product of their first `count` words and a row for each other word.
    fn with_top_words_apart(self, b: &mut Builder, x: &Number, y: &Number, count: usize) -> Number {
        let [x_low, y_low] = [x, y].map(|it| number(b, &it.limbs[..count]));
        let mut total = self.single(b, &x_low, &y_low);
        b.comment("The products of the top words.");
        for (row, factor) in [(&x_low, y), (y, x)] {
            for (place, &word) in factor.limbs.iter().enumerate().skip(count) {
                total = self.rows.mul_add(b, &total, row, word, place);
            }
        }
        equal_to(b, &total.limbs, 0, x.value.clone() * y.value.clone(), &(&x.range * &y.range))
    }

    /// As `linear_product`, from the differences of the parts.
    fn by_differences(self, b: &mut Builder, [x0, x1]: [&Number; 2], [y0, y1]: [&Number; 2]) -> [Number; 3] {
        b.comment("The distance between the halves of each factor.");
        let ((x, x_sign), (y, y_sign)) = (distance(b, x0, x1), distance(b, y1, y0));
        let (mut pile, mut distances) = (Pile::default(), None);
        b.comment("The product of the distances.");
        match self.product {
            Product::Unified => Cascade::add_product(b, &mut pile, 0, &x.limbs, &y.limbs),
            _ => distances = Some(self.rows.product(b, &x, &y)),
        }
        b.comment("The product of the first halves.");
        let low = self.rows.product(b, x0, y0);
        b.comment("The product of the second halves.");
        let high = self.rows.product(b, x1, y1);
        b.comment("Those two, and the signed product of the distances, add up to the mixed products.");
        let distances = distances.unwrap_or_else(|| Self::summed(b, pile, &x, &y));
        let middle = mixed_products(b, [&low, &distances, &high], [x_sign, y_sign], &[(x0, y1), (x1, y0)]);
        [low, middle, high]
    }

    /// x·y, which `pile` holds.
    fn summed(b: &mut Builder, pile: Pile, x: &Number, y: &Number) -> Number {
        let range = &x.range * &y.range;
        let words = pile.finish(b, 0..count_for(b, &range.max));
        equal_to(b, &words, 0, x.value.clone() * y.value.clone(), &range)
    }

    /// x·y, with a part of it on the vector unit.
    fn side_by_side(self, b: &mut Builder, x: &Number, y: &Number) -> Number {
        let (mut pile, count) = (Pile::default(), y.limbs.len());
        b.comment("These products are for the vector unit.");
        if x.limbs != y.limbs {
            let point = count - (5 * count / 16 * 2).min(LONGEST_CASCADE);
            Cascade::add_product(b, &mut pile, point, &y.limbs[point..], &x.limbs);
            let lower = number(b, &y.limbs[..point]);
            let product = self.rows.product(b, x, &lower);
            product.limbs.iter().enumerate().for_each(|(place, &word)| pile.add(b, place, word));
            b.comment("Add the two parts.");
            return Self::summed(b, pile, x, y);
        }
        let half = count / 2;
        let [low, high] = [&x.limbs[..half], &x.limbs[half..]].map(|words| number(b, words));
        Cascade::add_product(b, &mut pile, 0, &low.limbs, &high.limbs);
        let (mut words, range) = (self.rows.square(b, &low).limbs, &x.range * &x.range);
        words.resize(2 * half, b.word(0));
        words.extend(self.rows.square(b, &high).limbs);
        b.comment("Add the product of the halves twice.");
        let mixed = Self::summed(b, pile, &low, &high);
        let mixed = add(b, &mixed, &mixed);
        let mut words = widened(b, &words, &range.max, half + mixed.limbs.len());
        add_into(b, &mut words[half..], &mixed.limbs);
        equal_to(b, &words, 0, x.value.clone() * x.value.clone(), &range)
    }

    /// The three coefficients of (x0 + x1·t)(y0 + y1·t), from three products.
    fn linear_product(self, b: &mut Builder, [x0, x1]: [&Number; 2], [y0, y1]: [&Number; 2], of: &str) -> [Number; 3] {
        b.comment(format!("The product of the first {of}."));
        let low = self.dot(b, &[(x0, y0)]);
        b.comment(format!("The product of the second {of}."));
        let high = self.dot(b, &[(x1, y1)]);
        b.comment(format!("The product of the sums of the {of}."));
        let x = add(b, x0, x1);
        let y = if [&x0.limbs, &x1.limbs] == [&y0.limbs, &y1.limbs] { x.clone() } else { add(b, y0, y1) };
        let mut middle = self.dot(b, &[(&x, &y)]);
        b.comment("Less the other two, that is the sum of the mixed products.");
        let left = [(x0, y1), (x1, y0), (x1, y1)];
        for (product, left) in [(&low, &left[..]), (&high, &left[..2])] {
            let (truth, range) = Self::truth(left);
            middle = subtract_exactly(b, &middle, &product.limbs, truth, &range);
        }
        [low, middle, high]
    }

    /// Both parts of (x0 + x1·i)(y0 + y1·i) mod p, where i² = `nonresidue`, from three products.
    pub fn quadratic_product(
        self,
        b: &mut Builder,
        [x, y]: [[&Number; 2]; 2],
        nonresidue: i64,
        prime: &BigInt,
    ) -> [Number; 2] {
        let [low, middle, high] = self.linear_product(b, x, y, "parts");
        b.comment("The real part, with a multiple of p that keeps it from being negative.");
        // A multiple whose low words are zero costs half the additions.
        let step = prime << (b.word * (count_for(b, prime) as u32 - 1));
        [self.rows.combine(b, &[(1.into(), &low), (nonresidue.into(), &high)], &step), middle]
    }
}
