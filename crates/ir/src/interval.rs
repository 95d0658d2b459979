//! Closed intervals of integers.

use std::ops::{Add, Mul, Neg, Sub};

use num_bigint::BigInt;
use num_traits::{One, Signed};

/// 2^`exponent`.
pub fn pow2(exponent: u32) -> BigInt {
    BigInt::one() << exponent
}

/// The integers from `min` to `max`, both included.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    pub min: BigInt,
    pub max: BigInt,
}

impl Interval {
    pub fn new(min: impl Into<BigInt>, max: impl Into<BigInt>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// Only `value`.
    pub fn point(value: impl Into<BigInt>) -> Self {
        let value = value.into();
        Self::new(value.clone(), value)
    }

    /// From 0 up to, and without, `limit`.
    pub fn below(limit: impl Into<BigInt>) -> Self {
        Self::new(0, limit.into() - 1)
    }

    /// What an unsigned word of `bits` bits holds.
    pub fn unsigned(bits: u32) -> Self {
        Self::below(pow2(bits))
    }

    /// What a two's-complement word of `bits` bits holds.
    pub fn signed(bits: u32) -> Self {
        Self::new(-pow2(bits - 1), pow2(bits - 1) - 1)
    }

    pub fn is_empty(&self) -> bool {
        self.min > self.max
    }

    /// The one member, if there is just one.
    pub fn only(&self) -> Option<&BigInt> {
        (self.min == self.max).then_some(&self.min)
    }

    pub fn contains(&self, value: &BigInt) -> bool {
        self.min <= *value && *value <= self.max
    }

    /// Whether every member is also in `other`.
    pub fn within(&self, other: &Self) -> bool {
        other.min <= self.min && self.max <= other.max
    }

    /// The members of both; it may be empty.
    pub fn meet(&self, other: &Self) -> Self {
        Self::new((&self.min).max(&other.min).clone(), (&self.max).min(&other.max).clone())
    }

    /// The least interval that holds both.
    pub fn join(&self, other: &Self) -> Self {
        Self::new((&self.min).min(&other.min).clone(), (&self.max).max(&other.max).clone())
    }

    /// Every member times `factor`.
    pub fn scaled(&self, factor: &BigInt) -> Self {
        let (a, b) = (&self.min * factor, &self.max * factor);
        if factor.is_negative() { Self::new(b, a) } else { Self::new(a, b) }
    }

    /// Every member divided by 2^`bits`, rounded down.
    pub fn shifted_right(&self, bits: u32) -> Self {
        Self::new(&self.min >> bits, &self.max >> bits)
    }
}

impl Add for &Interval {
    type Output = Interval;
    fn add(self, other: Self) -> Interval {
        Interval::new(&self.min + &other.min, &self.max + &other.max)
    }
}

impl Sub for &Interval {
    type Output = Interval;
    fn sub(self, other: Self) -> Interval {
        Interval::new(&self.min - &other.max, &self.max - &other.min)
    }
}

impl Neg for &Interval {
    type Output = Interval;
    fn neg(self) -> Interval {
        Interval::new(-&self.max, -&self.min)
    }
}

impl Mul for &Interval {
    type Output = Interval;
    fn mul(self, other: Self) -> Interval {
        if !self.min.is_negative() && !other.min.is_negative() {
            return Interval::new(&self.min * &other.min, &self.max * &other.max);
        }
        self.scaled(&other.min).join(&self.scaled(&other.max))
    }
}

impl std::iter::Sum for Interval {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::point(0), |total, part| Self::new(total.min + part.min, total.max + part.max))
    }
}
