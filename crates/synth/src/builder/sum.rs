//! Polynomials for hints.

use std::ops::{Add, Mul, Shl, Sub};

use limbsmith_ir::hint::{Atom, Term};
use limbsmith_ir::kernel::Value;
use num_bigint::BigInt;

/// A sum of terms, written with the usual operators.
#[derive(Clone, Debug, Default)]
pub struct Sum(Vec<Term>);

impl Sum {
    /// The integer behind `value`, as if nothing had wrapped.
    pub fn of(value: Value) -> Self {
        Atom::Unwrapped(value).into()
    }

    /// The value of the input parameter at `index`.
    pub fn input(index: usize) -> Self {
        Atom::Input(index).into()
    }

    /// The sum of part · 2^weight.
    pub fn weighted(parts: impl IntoIterator<Item = Self>, weights: impl IntoIterator<Item = u32>) -> Self {
        parts.into_iter().zip(weights).map(|(part, weight)| part << weight).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<Atom> for Sum {
    fn from(atom: Atom) -> Self {
        Self(vec![Term(1.into(), 0, vec![atom])])
    }
}

impl From<Sum> for Vec<Term> {
    fn from(sum: Sum) -> Self {
        sum.0
    }
}

impl Add for Sum {
    type Output = Self;
    fn add(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }
}

impl Sub for Sum {
    type Output = Self;
    fn sub(mut self, other: Self) -> Self {
        self.0.extend(other.0.into_iter().map(|Term(coefficient, shift, factors)| Term(-coefficient, shift, factors)));
        self
    }
}

impl Mul<&BigInt> for Sum {
    type Output = Self;
    fn mul(mut self, factor: &BigInt) -> Self {
        self.0.iter_mut().for_each(|term| term.0 *= factor);
        self
    }
}

impl Mul for Sum {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let product = |a: &Term, b: &Term| Term(&a.0 * &b.0, a.1 + b.1, [&a.2[..], &b.2[..]].concat());
        Self(self.0.iter().flat_map(|a| other.0.iter().map(move |b| product(a, b))).collect())
    }
}

impl Shl<u32> for Sum {
    type Output = Self;
    fn shl(mut self, count: u32) -> Self {
        self.0.iter_mut().for_each(|Term(_, shift, _)| *shift = shift.saturating_add(count));
        self
    }
}

impl std::iter::Sum for Sum {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}
