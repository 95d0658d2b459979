//! The columns of a product of limbs with spare bits: the terms of one weight, summed in a double word.

use std::ops::RangeInclusive;

use limbsmith_ir::kernel::Value;
use limbsmith_ir::{Interval, pow2};
use num_bigint::BigInt;

use crate::builder::{Builder, Sum};

/// Two words to be multiplied.
pub type Factors = (Value, Value);

/// x·`factor`, which must stay within a word.
pub fn scaled_limb(b: &mut Builder, x: Value, factor: &BigInt) -> Value {
    let scaled = b.scaled(x, factor);
    if b.bits(scaled) > b.word {
        b.refuse("a limb times the constant would overflow the word");
    }
    b.name_after(scaled, x, &format!("_x{factor}"))
}

/// The terms of `column` in x·y, where limb i has weight `weights[i]`. A square has each mixed term once, doubled.
///
/// In a mixed radix two weights can add up to more than their column's; the surplus goes into the limb of x.
pub fn terms(b: &mut Builder, x: &[Value], y: &[Value], weights: &[u32], column: usize) -> Vec<Factors> {
    let places = (0..x.len().min(column + 1)).map(|i| (i, column - i));
    let term = |(i, j): (usize, usize)| {
        let surplus = weights[i] + weights[j] - weights[column] + u32::from(x == y && i < j);
        (scaled_limb(b, x[i], &pow2(surplus)), y[j])
    };
    places.filter(|&(i, j)| j < y.len() && (x != y || i <= j)).map(term).collect()
}

pub fn schoolbook(b: &mut Builder, terms: &[Factors]) -> Value {
    let products: Vec<Value> = terms.iter().map(|&(x, y)| b.times(x, y)).collect();
    b.total(products)
}

/// Shows that `value`, reached by a shortcut, is the sum of factor · x · y over `terms`.
pub fn restate(b: &mut Builder, value: Value, terms: &[(BigInt, Factors)]) {
    let truth = terms.iter().map(|(factor, (x, y))| Sum::of(*x) * Sum::of(*y) * factor).sum();
    let range: Interval = terms.iter().map(|(factor, (x, y))| (b.range(*x) * b.range(*y)).scaled(factor)).sum();
    b.restate(value, truth, &range);
}

/// x·y in the double word, for signed or unsigned words.
pub fn wide_product(b: &mut Builder, x: Value, y: Value) -> Value {
    if b.bits(x).max(b.bits(y)) > b.word {
        b.refuse("a difference of limbs would overflow the word");
    }
    let (x, y) = (b.fit(x, 2 * b.word), b.fit(y, 2 * b.word));
    b.mul(x, y)
}

/// x[i]·y[i]
pub fn diagonal(b: &mut Builder, x: &[Value], y: &[Value], i: usize, stem: &str) -> Value {
    let product = wide_product(b, x[i], y[i]);
    b.name(product, format!("{stem}{i}"))
}

/// The sum of the diagonal products in `places`. Sums that start alike share their work.
pub fn diagonal_sum(b: &mut Builder, x: &[Value], y: &[Value], places: std::ops::Range<usize>, stem: &str) -> Value {
    places.fold(b.constant(0, 2 * b.word), |sum, i| {
        let product = diagonal(b, x, y, i, stem);
        let sum = b.add(sum, product);
        b.name(sum, format!("{stem}_sum{i}"))
    })
}

/// (x[i] − x[j])·(y[j] − y[i]), which is x[i]·y[j] + x[j]·y[i] less the two diagonal products.
pub fn cross_product(b: &mut Builder, (xi, xj): Factors, (yi, yj): Factors) -> Value {
    let (left, right) = match (b.constant_of(yi), b.constant_of(yj)) {
        (Some(yi), Some(yj)) if yj < yi => (b.minus(xj, xi), b.word(yi - yj)),
        (Some(yi), Some(yj)) => (b.minus(xi, xj), b.word(yj - yi)),
        _ => (b.minus(xi, xj), b.minus(yj, yi)),
    };
    wide_product(b, left, right)
}

/// The sum of x[i]·y[j] over i and j in `places` that mirror each other, with one product for each two.
///
/// No column of this product uses a place below `first`.
pub fn karatsuba(
    b: &mut Builder,
    x: &[Value],
    y: &[Value],
    first: usize,
    places: RangeInclusive<usize>,
    stem: &str,
) -> Value {
    let (low, high) = places.clone().into_inner();
    if low == high {
        return diagonal(b, x, y, low, stem);
    }
    let (upper, lower) = (diagonal_sum(b, x, y, first..high + 1, stem), diagonal_sum(b, x, y, first..low, stem));
    let mut column = b.sub(upper, lower);
    for (i, j) in places.clone().map(|i| (i, low + high - i)).filter(|(i, j)| i < j) {
        let cross = cross_product(b, (x[i], x[j]), (y[i], y[j]));
        column = b.add(column, cross);
    }
    let terms: Vec<_> = places.map(|i| (1.into(), (x[i], y[low + high - i]))).collect();
    restate(b, column, &terms);
    column
}

/// `column` of the sum of the products of `pairs`, in a uniform radix if `use_karatsuba`.
pub fn column(
    b: &mut Builder,
    pairs: &[(&[Value], &[Value])],
    weights: &[u32],
    column: usize,
    use_karatsuba: bool,
) -> Value {
    let mut sum = b.word(0);
    for &(x, y) in pairs {
        let part = if use_karatsuba && x != y && x.len() == y.len() && column < 2 * x.len() - 1 {
            karatsuba(b, x, y, 0, (column + 1).saturating_sub(x.len())..=column.min(x.len() - 1), "diag")
        } else {
            let terms = terms(b, x, y, weights, column);
            schoolbook(b, &terms)
        };
        sum = b.plus(sum, part);
    }
    sum
}
