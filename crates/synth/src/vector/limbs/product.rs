//! The columns of a product, reduced to as many as an element has limbs, and not yet carried.

use limbsmith_ir::pow2;
use limbsmith_ir::vector::{Hint, Op};
use num_traits::ToPrimitive;

use super::Limbs;
use crate::builder::digits;
use crate::vector::builder::Builder;
use crate::vector::row::{HALF_MAX, Row, WORD_MAX};

/// Karatsuba's sums cost more than they save on fewer limbs.
const LEAST_KARATSUBA_LIMBS: usize = 7;
const LEAST_KARATSUBA_SQUARE_LIMBS: usize = 12;
/// What a column leaves free for the terms of folding and carrying that are still to come.
const COLUMN_RESERVE: u128 = 1 << 56;

#[derive(Clone, Copy, PartialEq)]
pub enum Product {
    /// Schoolbook, where a term above p moves down by a multiple of one factor. No high column is ever made.
    Folded,
    /// The whole product by this many levels of Karatsuba, and then its reduction.
    Karatsuba(u32),
}

/// A coefficient and the indices of two limbs.
type Term = (u128, usize, usize);

impl Limbs {
    pub fn columns(&self, b: &mut Builder, x: &[Row], y: &[Row]) -> Option<Vec<Row>> {
        let Product::Karatsuba(levels) = self.product else { return self.folded(b, x, y) };
        let half = self.len() / 2;
        let is_golden = self.wrap == [(0, 1), (half, 1)] && self.weight(2 * half) == self.cut && 2 * half == self.len();
        if is_golden && levels > 0 && !self.is_montgomery {
            return self.golden(b, x, y, levels);
        }
        let mut columns = self.whole(b, x, y, levels)?;
        if levels > 0 {
            self.restate(b, &mut columns, &self.column_bounds(x, y));
        }
        if self.is_montgomery { self.divide(b, columns) } else { self.fold(b, columns) }
    }

    /// The terms of each column. A square has each pair of limbs once.
    fn terms(&self, x: &[Row], y: &[Row]) -> Vec<Vec<Term>> {
        let mut columns = vec![Vec::new(); x.len() + y.len() - 1];
        let is_square = x == y;
        for (i, j) in (0..x.len()).flat_map(|i| (if is_square { i } else { 0 }..y.len()).map(move |j| (i, j))) {
            let shift = self.weight(i) + self.weight(j) - self.weight(i + j) + u32::from(is_square && i != j);
            columns[i + j].push((1 << shift, i, j));
        }
        columns
    }

    fn column_bounds(&self, x: &[Row], y: &[Row]) -> Vec<u128> {
        let bound = |terms: &Vec<Term>| terms.iter().map(|&(factor, i, j)| factor * x[i].max * y[j].max).sum();
        self.terms(x, y).iter().map(bound).collect()
    }

    /// Gives the columns of Karatsuba, in which terms cancel, their true bounds.
    fn restate(&self, b: &mut Builder, columns: &mut [Row], bounds: &[u128]) {
        for (column, &max) in columns.iter_mut().zip(bounds) {
            b.hint(column.value, Hint::Expand);
            column.max = max;
        }
    }

    /// The sum of `terms`. A coefficient goes to the second factor if it fits, since the first stays in a register.
    fn sum(&self, b: &mut Builder, mut terms: Vec<Term>, x: &[Row], y: &[Row]) -> Option<Row> {
        terms.sort_by_key(|&(_, i, j)| x[i].round.max(y[j].round));
        let mut sum = None;
        for (coefficient, i, j) in terms {
            let doubled = if x == y && i != j && coefficient > 2 { 2 } else { 1 };
            let fits = |&own: &u128| {
                coefficient.is_multiple_of(own)
                    && x[i].max * own <= HALF_MAX
                    && y[j].max * (coefficient / own) <= HALF_MAX
            };
            let own = [doubled, 1, 2, 4, coefficient].into_iter().find(fits)?;
            let factors = (b.factor_multiple(x[i], own)?, b.factor_multiple(y[j], coefficient / own)?);
            let product = b.times(factors.0, factors.1)?;
            b.accumulate(&mut sum, product);
        }
        sum
    }

    fn folded(&self, b: &mut Builder, x: &[Row], y: &[Row]) -> Option<Vec<Row>> {
        let (&[(0, excess)], false) = (&self.wrap[..], self.is_montgomery) else { return None };
        let mut columns = self.terms(x, y);
        for (low, high) in columns.split_off(self.len()).into_iter().enumerate() {
            let factor = excess << (self.weight(low + self.len()) - self.cut - self.weight(low));
            columns[low].extend(high.into_iter().map(|(coefficient, i, j)| (coefficient * factor, i, j)));
        }
        columns.into_iter().map(|terms| self.sum(b, terms, x, y)).collect()
    }

    /// The products of the low parts, of the high parts and of their sums. The first two are computed now, each with
    /// its own factors in the registers, and the third as its columns are needed.
    fn three_products(&self, b: &mut Builder, x: &[Row], y: &[Row], levels: u32) -> Option<[Vec<Row>; 3]> {
        let half = x.len().div_ceil(2);
        if x.len() < LEAST_KARATSUBA_LIMBS || self.weight(half) * self.radix.1 != half as u32 * self.radix.0 {
            return None;
        }
        let mut part = |x: &[Row], y: &[Row]| {
            let columns = self.whole(b, x, y, levels - 1)?;
            columns.iter().for_each(|column| b.anchor(column.value));
            Some(columns)
        };
        let (low, high) = (part(&x[..half], &y[..half])?, part(&x[half..], &y[half..])?);
        let [x, y] = [x, y].map(|factor| {
            let sum = |i: usize| factor.get(half + i).map_or(factor[i], |&upper| b.factor_sum(factor[i], upper));
            (0..half).map(sum).collect::<Vec<_>>()
        });
        Some([low, high, self.whole(b, &x, &y, levels - 1)?])
    }

    /// Every column. With Karatsuba their bounds are not right yet.
    fn whole(&self, b: &mut Builder, x: &[Row], y: &[Row], levels: u32) -> Option<Vec<Row>> {
        if levels == 0 || (x == y && x.len() < LEAST_KARATSUBA_SQUARE_LIMBS) {
            return self.terms(x, y).into_iter().map(|terms| self.sum(b, terms, x, y)).collect();
        }
        let (half, [low, high, mixed]) = (x.len().div_ceil(2), self.three_products(b, x, y, levels)?);
        let mut columns: Vec<Option<Row>> = vec![None; 4 * half];
        for k in 0..half {
            // Both middle quarters have this difference, with opposite signs.
            let shared = signed_sum(b, &[low.get(half + k)], &[high.get(k)]);
            columns[k] = Some(low[k]);
            columns[half + k] = signed_sum(b, &[mixed.get(k), shared.as_ref()], &[low.get(k)]);
            columns[2 * half + k] = signed_sum(b, &[mixed.get(half + k)], &[shared.as_ref(), high.get(half + k)]);
            columns[3 * half + k] = high.get(half + k).copied();
            if k + 1 == half {
                columns[half + k] = signed_sum(b, &[mixed.get(k)], &[low.get(k), high.get(k)]);
                columns[2 * half + k] = high.get(k).copied();
            }
        }
        columns.into_iter().take(2 * x.len() - 1).collect()
    }

    /// For p = φ² − φ − 1, where (a + bφ)(c + dφ) = ac + bd + ((a + b)(c + d) − ac)φ.
    fn golden(&self, b: &mut Builder, x: &[Row], y: &[Row], levels: u32) -> Option<Vec<Row>> {
        let (half, [low, high, mixed]) = (self.len() / 2, self.three_products(b, x, y, levels)?);
        let lower = |k| ([low.get(k), high.get(k), mixed.get(half + k)], low.get(half + k));
        let upper = |k| ([high.get(half + k), mixed.get(k), mixed.get(half + k)], low.get(k));
        let columns = (0..half).map(lower).chain((0..half).map(upper));
        let mut columns: Vec<Row> =
            columns.map(|(plus, minus)| signed_sum(b, &plus, &[minus])).collect::<Option<_>>()?;
        let mut bounds = self.column_bounds(x, y);
        for k in (self.len()..bounds.len()).rev() {
            bounds[k - half] += bounds[k];
            bounds[k - 2 * half] += bounds[k];
        }
        self.restate(b, &mut columns, &bounds);
        Some(columns)
    }

    /// The column for a term of this weight, and the power of two that is left over.
    fn place(&self, weight: u32) -> (usize, u128) {
        let column = (weight * self.radix.1 / self.radix.0) as usize;
        (column, 1 << (weight - self.weight(column)))
    }

    /// Moves each high column down by 2^cut ≡ `wrap`: whole where that fits, and otherwise as two halves.
    fn fold(&self, b: &mut Builder, mut columns: Vec<Row>) -> Option<Vec<Row>> {
        while columns.len() > self.len() {
            let high = columns.pop()?;
            for &(limb, digit) in &self.wrap {
                let weight = self.weight(columns.len()) - self.cut + self.weights[limb];
                let (target, power) = self.place(weight);
                let whole = high.max.saturating_mul(digit * power).saturating_add(columns.get(target)?.max);
                if digit.count_ones() <= 2 && whole <= WORD_MAX - COLUMN_RESERVE {
                    let term = b.scaled(high, digit * power)?;
                    columns[target] = b.plus(columns[target], term);
                    continue;
                }
                for (half, weight) in b.halves(high)?.into_iter().zip([weight, weight + 32]) {
                    let (target, power) = self.place(weight);
                    let factor = b.constant((digit * power).try_into().ok()?);
                    let term = b.times(half, factor)?;
                    columns[target] = b.plus(*columns.get(target)?, term);
                }
            }
        }
        Some(columns)
    }

    /// Montgomery reduction: adds the multiple of p that clears the low columns, one limb of it at a time.
    fn divide(&self, b: &mut Builder, columns: Vec<Row>) -> Option<Vec<Row>> {
        let radix = self.radix.0;
        let clearing = (pow2(radix) - self.prime.modinv(&pow2(radix))?).to_u64()?;
        let prime = digits(&self.prime, &self.weights);
        let mut columns: Vec<Option<Row>> = columns.into_iter().map(Some).chain([None]).collect();
        for i in 0..self.len() {
            let mut digit = columns[i]?.value;
            if clearing != 1 {
                let clearing = b.splat(clearing);
                digit = b.op(Op::Mul(digit, clearing));
            }
            let digit = Row::new(b.op(Op::Low(digit, radix)), (1 << radix) - 1);
            for (j, limb) in prime.iter().enumerate().filter(|(_, limb)| limb.bits() > 0) {
                let term = b.scaled(digit, limb.to_u128()?)?;
                b.accumulate(&mut columns[i + j], term);
            }
            b.hint(columns[i]?.value, Hint::Divisible(radix));
            let [_, carry] = b.split(columns[i]?, radix)?;
            b.anchor(carry.value);
            b.accumulate(&mut columns[i + 1], carry);
        }
        let zero = b.constant(0);
        Some(columns.split_off(self.len()).into_iter().map(|column| column.unwrap_or(zero)).collect())
    }
}

/// The sum of those of `plus` that are there, less those of `minus`. It wraps.
fn signed_sum(b: &mut Builder, plus: &[Option<&Row>], minus: &[Option<&Row>]) -> Option<Row> {
    let sum = plus.iter().flatten().copied().copied().reduce(|sum, term| b.plus(sum, term))?;
    Some(minus.iter().flatten().fold(sum, |sum, &&term| b.minus(sum, term)))
}
