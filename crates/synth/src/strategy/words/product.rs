//! Whole products of numbers in full words, before any reduction.

use limbsmith_ir::Interval;
use num_bigint::BigInt;

use super::{Column, Rows, add, add_into, count_for, equal_to, number, subtract_exactly, widened};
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
}

#[derive(Clone, Copy)]
pub struct Multiplier {
    pub rows: Rows,
    pub product: Product,
}

impl Multiplier {
    /// Those worth trying on `count` words, each after the name of its product.
    pub fn all(carry_chains: u32, count: usize) -> impl Iterator<Item = (&'static str, Self)> {
        let products = [
            ("schoolbook", Product::Rows, true),
            ("columns", Product::Columns, carry_chains < 2 && count > 1),
            ("karatsuba", Product::Karatsuba, count >= FEWEST_KARATSUBA_WORDS),
        ];
        let rows = Rows { carry_chains };
        products.into_iter().filter(|(.., suits)| *suits).map(move |(name, product, _)| (name, Self { rows, product }))
    }

    pub fn describe(self, squaring: bool, count: usize) -> &'static str {
        match (self.product, squaring) {
            (Product::Columns, false) => "product, column by column",
            (Product::Columns, true) => "square, column by column, with each mixed product once",
            (Product::Karatsuba, false) => "product, from three of half the length",
            (Product::Karatsuba, true) if count >= FEWEST_FOR_SQUARES_AND_HALVES => {
                "square, from three of half the length"
            }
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
        let count = x.limbs.len().min(y.limbs.len());
        let fewest = if x.limbs == y.limbs { FEWEST_FOR_SQUARES_AND_HALVES } else { FEWEST_KARATSUBA_WORDS };
        if self.product != Product::Karatsuba || count < fewest {
            return self.rows.product(b, x, y);
        }
        // The sums of the halves have a word more, if only for a carry.
        let half = count.div_ceil(2);
        let inner = if half >= FEWEST_FOR_SQUARES_AND_HALVES { self } else { Self { product: Product::Rows, ..self } };
        let mut halves = |it: &Number| [&it.limbs[..half], &it.limbs[half..]].map(|words| number(b, words));
        let ([x0, x1], [y0, y1]) = (halves(x), halves(y));
        let [low, middle, high] = inner.linear_product(b, [&x0, &x1], [&y0, &y1], "halves");
        b.comment("Put the three parts together.");
        let (mut words, range) = (low.limbs, &x.range * &y.range);
        words.resize(2 * half, b.word(0));
        words.extend(high.limbs);
        let mut words = widened(b, &words, &range.max, half + middle.limbs.len());
        add_into(b, &mut words[half..], &middle.limbs);
        equal_to(b, &words, 0, x.value.clone() * y.value.clone(), &range)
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
