//! Sets of registers, of any instruction set.

use std::marker::PhantomData;

/// The most registers, of all classes, that an instruction set may have.
pub const MOST_REGISTERS: usize = u64::BITS as usize;

/// A register with a number below [`MOST_REGISTERS`].
pub trait Numbered: Copy + Eq {
    fn number(self) -> usize;
    fn from_number(number: usize) -> Self;
}

impl Numbered for usize {
    fn number(self) -> usize {
        self
    }

    fn from_number(number: usize) -> Self {
        number
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Set<R>(u64, PhantomData<R>);

impl<R: Numbered> Set<R> {
    pub const EMPTY: Self = Self(0, PhantomData);

    pub fn contains(self, register: R) -> bool {
        self.0 >> register.number() & 1 == 1
    }

    pub fn with(self, register: R) -> Self {
        Self(self.0 | 1 << register.number(), PhantomData)
    }

    pub fn without(self, register: R) -> Self {
        Self(self.0 & !(1 << register.number()), PhantomData)
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn first(self) -> Option<R> {
        (self.0 != 0).then(|| R::from_number(self.0.trailing_zeros() as usize))
    }

    /// In the order of their numbers.
    pub fn iter(mut self) -> impl Iterator<Item = R> {
        std::iter::from_fn(move || self.first().inspect(|&register| self = self.without(register)))
    }
}

impl<R: Numbered> FromIterator<R> for Set<R> {
    fn from_iter<I: IntoIterator<Item = R>>(registers: I) -> Self {
        registers.into_iter().fold(Self::EMPTY, Self::with)
    }
}
