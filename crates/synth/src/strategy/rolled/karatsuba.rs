//! Arbitrary-degree Karatsuba in loops: x[i]·y[j] + x[j]·y[i] is (x[j] − x[i])·(y[i] − y[j]) plus two diagonal products.
//!
//! The products of differences are taken in strips or tiles, each block against the limbs below it. They would save a square
//! nothing, so that is made of three squares of half the length.

use limbsmith_ir::hint::Atom;
use limbsmith_ir::kernel::{Array, Cell, LocalKind, Value};

use super::Rolled;
use super::product::Columns;
use crate::builder::{At, Builder, Sum};
use crate::strategy::columns::{cross_product, wide_product};

/// A limb of each factor, from the same place.
type Pair = (Value, Value);

impl Columns<'_> {
    /// `count` limbs of each factor, from `start` on.
    fn pairs(&self, b: &mut Builder, factors: [Array; 2], start: At, count: usize, stems: [&str; 2]) -> Vec<Pair> {
        let [x, y] = [0, 1].map(|side| self.limbs(b, factors[side], start, count, stems[side]));
        x.into_iter().zip(y).collect()
    }

    fn add_crosses(&self, b: &mut Builder, column: At, terms: impl IntoIterator<Item = (Pair, Pair)>) {
        let sum = terms.into_iter().fold(b.load(self.array, column), |sum, ((xi, yi), (xj, yj))| {
            let cross = cross_product(b, (xi, xj), (yi, yj));
            b.add(sum, cross)
        });
        b.store(self.array, column, sum);
    }

    /// Adds these `places` of the crosses of `upper` and `lower` to the columns from `start` on.
    fn add_edge(&self, b: &mut Builder, start: At, upper: &[Pair], lower: &[Pair], places: std::ops::Range<usize>) {
        for (column, place) in places.enumerate() {
            let terms = (0..=place).filter_map(|i| Some((*upper.get(i)?, *lower.get(place - i)?)));
            self.add_crosses(b, start + column, terms);
        }
    }

    /// Adds the crosses of `own`, which is block i + 1, with all the limbs below it.
    fn add_crosses_below(&self, b: &mut Builder, factors: [Array; 2], own: &[Pair], i: At) {
        let (block, edge) = (self.field.block, self.field.block - 1);
        let (first, windows) = ((i + 1) * block, i * block + 1);
        if self.field.has_tiles() {
            return b.repeat(0, i + 1, |b, j| {
                self.add_tile(b, first + j * block, |b, upper, lower| {
                    let [u, v] = factors.map(|factor| self.limb(b, factor, j * block + lower));
                    cross_product(b, (own[upper].0, u), (own[upper].1, v))
                });
            });
        }
        let head = self.pairs(b, factors, 0.into(), edge, ["u", "v"]);
        self.add_edge(b, first, own, &head, 0..edge);
        b.repeat(0, windows, |b, j| {
            let window = self.pairs(b, factors, j, block, ["u", "v"]);
            self.add_edge(b, first + j + edge, own, &window, edge..edge + 1);
        });
        let tail = self.pairs(b, factors, windows, edge, ["u", "v"]);
        self.add_edge(b, first + windows + edge, own, &tail, edge..2 * edge);
    }

    /// Adds the product of the factors.
    pub fn add_karatsuba(&self, b: &mut Builder, factors: [Array; 2]) {
        let (count, block, edge) = (self.field.count(), self.field.block, self.field.block - 1);
        b.comment("Each diagonal product counts in all the columns that its limbs reach.");
        let diagonals = b.accumulator("diagonals", 2 * b.word);
        for (first, change) in [(0, Builder::add as fn(&mut _, _, _) -> _), (count, Builder::sub)] {
            b.repeat(0, count, |b, i| {
                let (x, y) = self.pairs(b, factors, i, 1, ["x", "y"])[0];
                let (product, before, column) =
                    (wide_product(b, x, y), b.load(diagonals, 0), b.load(self.array, i + first));
                let sum = change(b, before, product);
                b.store(diagonals, 0, sum);
                let column = b.add(column, sum);
                b.store(self.array, i + first, column);
            });
        }
        b.comment("The products of differences within each block.");
        b.repeat(0, count / block, |b, i| {
            let own = self.pairs(b, factors, i * block, block, ["x", "y"]);
            for place in 1..2 * edge {
                let terms = (0..place.div_ceil(2)).filter_map(|j| Some((own[j], *own.get(place - j)?)));
                self.add_crosses(b, i * (2 * block) + place, terms);
            }
        });
        b.comment("Those of each block with the limbs below it.");
        b.repeat(0, count / block - 1, |b, i| {
            let own = self.pairs(b, factors, (i + 1) * block, block, ["x", "y"]);
            self.add_crosses_below(b, factors, &own, i);
        });
        self.restate(b, factors);
    }

    /// Shows that each column is that of x·y, so that none is negative.
    fn restate(&self, b: &mut Builder, [x, y]: [Array; 2]) {
        let (count, cell) = (self.field.count(), |array, i: usize| Sum::from(Atom::Cell(Cell(array, i.into()))));
        for column in 0..2 * count {
            let places = (column + 1).saturating_sub(count)..count.min(column + 1);
            b.learn(cell(self.array, column) - places.map(|i| cell(x, i) * cell(y, column - i)).sum());
        }
    }
}

/// The columns of the square of the first input.
pub fn square<'a>(b: &mut Builder, field: &'a Rolled) -> Columns<'a> {
    let (operand, blocks) = (Array::Param(1), field.count() / field.block);
    let (lower, half) = (blocks.div_ceil(2), blocks.div_ceil(2) * field.block);
    let (columns, middle) = (Columns::new(b, field, "col", 4 * half), Columns::new(b, field, "middle", 2 * half));
    b.comment("Square each half of the limbs: each block, and twice each block times the limbs below it.");
    columns.add_square(b, operand, 0..lower);
    columns.add_square(b, operand, lower..blocks);

    b.comment("Square the sum of the halves.");
    let sums = b.local("sums", b.word, half, LocalKind::Scratch);
    b.repeat(0, field.count() - half, |b, i| {
        let [low, high] = [i, i + half].map(|place| b.load(operand, place));
        let sum = b.add(low, high);
        b.store(sums, i, sum);
    });
    for i in field.count() - half..half {
        let unpaired = b.load(operand, i);
        b.store(sums, i, unpaired);
    }
    middle.add_square(b, sums, 0..lower);

    b.comment("Less the other two squares, that goes in the middle.");
    b.repeat(0, half, |b, i| {
        let [first, second, third, fourth] = [0, 1, 2, 3].map(|quarter| b.load(columns.array, i + quarter * half));
        let shared = b.sub(second, third);
        b.name(shared, "shared");
        let [low, high] = [(i, first), (i + half, fourth)].map(|(place, outer)| {
            let column = b.load(middle.array, place);
            b.sub(column, outer)
        });
        let (second, third) = (b.add(low, shared), b.sub(high, shared));
        b.store(columns.array, i + half, second);
        b.store(columns.array, i + 2 * half, third);
    });
    columns.restate(b, [operand; 2]);
    columns
}
