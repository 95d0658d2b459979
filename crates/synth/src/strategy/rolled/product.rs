//! Multiplication and squaring into an array of columns, and their Montgomery reduction.
//!
//! Products are taken in square blocks, so that a column is loaded and stored once for several of them.

use limbsmith_ir::hint::Hint;
use limbsmith_ir::kernel::{Array, LocalKind, Value};
use limbsmith_ir::{Function, Interval, Operation};
use num_traits::{Signed, Zero};

use super::Rolled;
use super::linear::{carry_loop, table};
use crate::builder::{At, Builder, Sum};
use crate::strategy::columns::{self, wide_product};
use crate::strategy::common::signature;
use crate::strategy::montgomery::clearing_multiple;

struct Columns<'a> {
    field: &'a Rolled,
    array: Array,
}

impl<'a> Columns<'a> {
    fn new(b: &mut Builder, field: &'a Rolled) -> Self {
        let (array, zero) =
            (b.local("col", 2 * b.word, 2 * field.count(), LocalKind::Scratch), b.constant(0, 2 * b.word));
        b.repeat(0, 2 * field.count(), |b, i| b.store(array, i, zero));
        Self { field, array }
    }

    fn blocks(&self) -> usize {
        self.field.count() / self.field.tile
    }

    /// The limbs of one block of `array`.
    fn block(&self, b: &mut Builder, array: Array, block: At, stem: &str) -> Vec<Value> {
        let load = |i: usize| {
            let limb = b.load(array, block * self.field.tile + i);
            b.assume(limb, &Interval::unsigned(self.field.radix));
            b.name(limb, format!("{stem}{i}"))
        };
        (0..self.field.tile).map(load).collect()
    }

    fn add(&self, b: &mut Builder, column: At, terms: &[(Value, Value)]) -> Value {
        terms.iter().fold(b.load(self.array, column), |sum, &(x, y)| {
            let product = wide_product(b, x, y);
            b.add(sum, product)
        })
    }

    /// Adds the columns of x·y from `first` on to those of block `block`.
    fn add_block(&self, b: &mut Builder, block: At, x: &[Value], y: &[Value], first: usize) {
        for i in first..2 * self.field.tile - 1 {
            let (column, terms) = (block * self.field.tile + i, columns::terms(b, x, y, &vec![0; 2 * x.len()], i));
            let sum = self.add(b, column, &terms);
            b.store(self.array, column, sum);
        }
    }

    /// Finds the multiple of p that clears `total` and the carry, and carries on what is left.
    fn clear(&self, b: &mut Builder, total: Value, carry: Array, multiples: Array, place: At) -> Value {
        let (field, incoming) = (self.field, b.load(carry, 0));
        let mut total = b.add(total, incoming);
        b.name(total, "total");
        let m = clearing_multiple(b, total, &field.prime, field.radix);
        b.name(m, "m");
        b.store(multiples, place, m);
        if field.digits[0] != (-1).into() {
            total = self.add_multiple(b, total, m, 0);
            b.hint(Hint::Divisible(total, field.radix));
        }
        let outgoing =
            if self.is_signed() { b.shift_right_signed(total, field.radix) } else { b.shift_right(total, field.radix) };
        b.store(carry, 0, outgoing);
        m
    }

    fn is_signed(&self) -> bool {
        self.field.digits.iter().any(Signed::is_negative)
    }

    fn add_multiple(&self, b: &mut Builder, total: Value, m: Value, place: usize) -> Value {
        let digit = &self.field.digits[place];
        let magnitude = b.word(digit.abs());
        let product = wide_product(b, m, magnitude);
        if digit.is_negative() { b.sub(total, product) } else { b.add(total, product) }
    }

    fn reduce_sparse(&self, b: &mut Builder, carry: Array, multiples: Array) {
        b.repeat(0, self.field.count(), |b, i| {
            let total = b.load(self.array, i);
            let m = self.clear(b, total, carry, multiples, i);
            for place in (1..self.field.count()).filter(|&place| !self.field.digits[place].is_zero()) {
                let column = b.load(self.array, i + place);
                let column = self.add_multiple(b, column, m, place);
                b.store(self.array, i + place, column);
            }
        });
    }

    fn reduce_dense(&self, b: &mut Builder, carry: Array, multiples: Array) {
        let (field, tile) = (self.field, self.field.tile);
        let modulus = table(b, "p", &field.prime, &field.element.weights());
        b.repeat(0, self.blocks(), |b, i| {
            let (lowest, mut found): (Vec<Value>, Vec<Value>) =
                (field.digits[..tile].iter().map(|digit| b.word(digit.clone())).collect(), Vec::new());
            for place in 0..tile {
                let terms: Vec<_> = found.iter().enumerate().map(|(j, &m)| (m, lowest[place - j])).collect();
                let total = self.add(b, i * tile + place, &terms);
                found.push(self.clear(b, total, carry, multiples, i * tile + place));
            }
            self.add_block(b, i, &found, &lowest, tile);
            b.repeat(1, self.blocks(), |b, j| {
                let digits = self.block(b, modulus, j, "p");
                self.add_block(b, i + j, &found, &digits, 0);
            });
        });
    }

    /// Writes the columns, which add up to `truth`, divided by R.
    fn reduce(&self, b: &mut Builder, truth: Sum) {
        let (field, weights) = (self.field, self.field.element.weights());
        b.comment("Low columns: a multiple m of p clears each, and the rest is carried.");
        let (carry, multiples) =
            (b.accumulator("carry", 2 * b.word), b.local("multiples", b.word, field.count(), LocalKind::ProofOnly));
        if field.sparse {
            self.reduce_sparse(b, carry, multiples)
        } else {
            self.reduce_dense(b, carry, multiples)
        }
        b.comment("High columns: the limbs of the result.");
        carry_loop(field, b, Array::Param(0), carry, self.is_signed(), |b, i| b.load(self.array, i + field.count()));
        let (multiple, result) = (b.stored_value(multiples, &weights), b.stored_value(Array::Param(0), &weights));
        b.learn((result << field.element.montgomery_bits) - truth - multiple * &field.prime);
    }
}

pub fn multiply(field: &Rolled) -> Result<Function, String> {
    let fe = &field.element;
    let mut b = Builder::new(fe.bits, signature(fe, &[&field.factor, fe]));
    let columns = Columns::new(&mut b, field);
    b.comment("Sum the products of each weight in a column.");
    b.repeat(0, columns.blocks(), |b, i| {
        let x = columns.block(b, Array::Param(1), i, "a");
        b.repeat(0, columns.blocks(), |b, j| {
            let y = columns.block(b, Array::Param(2), j, "b");
            columns.add_block(b, i + j, &x, &y, 0);
        });
    });
    columns.reduce(&mut b, Sum::input(1) * Sum::input(2));
    b.finish("product", "The whole product, then its Montgomery reduction.", Operation::Mul)
}

pub fn square(field: &Rolled) -> Result<Function, String> {
    let fe = &field.element;
    let mut b = Builder::new(fe.bits, signature(fe, &[fe]));
    let columns = Columns::new(&mut b, field);
    b.comment("Sum the products of each weight in a column, the mixed ones once and doubled.");
    b.repeat(0, columns.blocks(), |b, i| {
        let x = columns.block(b, Array::Param(1), i, "a");
        columns.add_block(b, i * 2, &x, &x, 0);
        let doubled: Vec<Value> = x.iter().map(|&limb| columns::scaled_limb(b, limb, &2.into())).collect();
        b.repeat(0, i, |b, j| {
            let y = columns.block(b, Array::Param(1), j, "b");
            columns.add_block(b, i + j, &doubled, &y, 0);
        });
    });
    columns.reduce(&mut b, Sum::input(1) * Sum::input(1));
    b.finish("sqr", "The whole square, then its Montgomery reduction.", Operation::Sqr)
}
