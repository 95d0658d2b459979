//! Arrays and counted loops.

use std::ops::{Add, Mul};

use limbsmith_ir::Interval;
use limbsmith_ir::hint::Atom;
use limbsmith_ir::kernel::{Array, Cell, Index, Local, LocalKind, Op, Statement, Value};

use super::{Builder, Sum};

/// An index under construction: a constant plus multiples of up to three loop counters.
#[derive(Clone, Copy, Debug, Default)]
pub struct At {
    offset: i32,
    strides: [i32; 3],
}

impl At {
    /// The index, if no loop counter moves it.
    pub fn fixed(self) -> Option<usize> {
        Index::from(self).at(&[])
    }
}

impl From<usize> for At {
    fn from(offset: usize) -> Self {
        Self { offset: offset as i32, strides: [0; 3] }
    }
}

impl From<At> for Index {
    fn from(At { offset, strides }: At) -> Self {
        let used = strides.iter().rposition(|&stride| stride != 0).map_or(0, |last| last + 1);
        Self { offset, strides: strides[..used].to_vec() }
    }
}

impl<T: Into<At>> Add<T> for At {
    type Output = Self;
    fn add(self, other: T) -> Self {
        let other = other.into();
        Self { offset: self.offset + other.offset, strides: [0, 1, 2].map(|i| self.strides[i] + other.strides[i]) }
    }
}

impl Mul<usize> for At {
    type Output = Self;
    fn mul(self, factor: usize) -> Self {
        Self { offset: self.offset * factor as i32, strides: self.strides.map(|stride| stride * factor as i32) }
    }
}

impl Builder {
    pub fn local(&mut self, name: &str, bits: u32, len: usize, kind: LocalKind) -> Array {
        self.kernel.locals.push(Local { name: name.into(), bits, len, kind });
        Array::Local(self.kernel.locals.len() - 1)
    }

    /// A read-only array of words.
    pub fn table(&mut self, name: &str, words: Vec<u64>) -> Array {
        self.local(name, self.word, words.len(), LocalKind::Table(words))
    }

    /// A variable that a loop carries, set to 0. It is cell 0 of the array.
    pub fn accumulator(&mut self, name: &str, bits: u32) -> Array {
        let (array, zero) = (self.local(name, bits, 1, LocalKind::Scratch), self.constant(0, bits));
        self.store(array, 0, zero);
        array
    }

    /// The bounds are the limb's for a parameter at a fixed index, and otherwise those of any unsigned word.
    pub fn load(&mut self, array: Array, index: impl Into<At>) -> Value {
        let index = Index::from(index.into());
        let (bits, bounds) = match array {
            Array::Param(param) => {
                let encoding = self.encoding(param);
                (encoding.bits, index.at(&[]).map(|limb| encoding.limbs[limb].bounds.clone()))
            }
            Array::Local(local) => (self.kernel.locals[local].bits, None),
        };
        let op = Op::Load(Cell(array, index));
        let value = self.declare(bits, bounds.unwrap_or_else(|| Interval::unsigned(bits)), None);
        self.push(Statement::Assign(value, op));
        value
    }

    pub fn store(&mut self, array: Array, index: impl Into<At>, value: Value) {
        self.push(Statement::Store(Cell(array, index.into().into()), value));
    }

    /// Runs what `body` writes for each counter from `start` up to, and without, `end`.
    pub fn repeat(&mut self, start: impl Into<At>, end: impl Into<At>, body: impl FnOnce(&mut Self, At)) {
        let mut counter = At::default();
        counter.strides[self.depth] = 1;
        let (outer, known) = (std::mem::take(&mut self.kernel.body), self.known.clone());
        self.depth += 1;
        body(self, counter);
        self.depth -= 1;
        self.known = known;
        let body = std::mem::replace(&mut self.kernel.body, outer);
        self.push(Statement::Loop { start: start.into().into(), end: end.into().into(), body });
    }

    /// A ghost for the number whose limbs, at `weights`, are stored in `array`.
    pub fn stored_value(&mut self, array: Array, weights: &[u32]) -> Sum {
        let cells = (0..weights.len()).map(|index| Atom::Cell(Cell(array, index.into())).into());
        Atom::Ghost(self.ghost(Sum::weighted(cells, weights.iter().copied()))).into()
    }
}
