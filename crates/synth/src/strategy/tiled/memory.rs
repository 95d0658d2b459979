//! Numbers in memory, and sums that run over them block by block.

use limbsmith_ir::hint::{Atom, Hint};
use limbsmith_ir::kernel::{Array, Cell, LocalKind, Value};

use crate::builder::{At, Builder, Number, Sum, uniform_weights};
use crate::strategy::words;

/// Where a number starts.
#[derive(Clone, Copy)]
pub struct Span(pub Array, pub At);

impl Span {
    pub fn whole(array: Array) -> Self {
        Self(array, 0.into())
    }

    pub fn scratch(b: &mut Builder, name: &str, count: usize) -> Self {
        Self::whole(b.local(name, b.word, count, LocalKind::Scratch))
    }

    pub fn skip(self, words: impl Into<At>) -> Self {
        Self(self.0, self.1 + words)
    }

    pub fn words(self, b: &mut Builder, count: usize) -> Vec<Value> {
        (0..count).map(|place| b.load(self.0, self.1 + place)).collect()
    }

    pub fn number(self, b: &mut Builder, count: usize) -> Number {
        let words = self.words(b, count);
        words::number(b, &words)
    }

    /// A name in the proof for the number that is here now. It loads nothing.
    pub fn value(self, b: &mut Builder, count: usize) -> Sum {
        let cells = (0..count).map(|place| Atom::Cell(Cell(self.0, (self.1 + place).into())).into());
        Atom::Ghost(b.ghost(Sum::weighted(cells, uniform_weights(b.word, count)))).into()
    }

    pub fn store(self, b: &mut Builder, words: &[Value]) {
        words.iter().enumerate().for_each(|(place, &word)| b.store(self.0, self.1 + place, word));
    }

    pub fn copy_from(self, b: &mut Builder, from: Self, count: usize) {
        let words = from.words(b, count);
        self.store(b, &words);
    }
}

/// A carry or a borrow, which waits in a word from one pass of a loop to the next.
#[derive(Clone, Copy)]
pub struct Carry(Array);

impl Carry {
    pub fn new(b: &mut Builder, name: &str) -> Self {
        Self(b.accumulator(name, b.word))
    }

    pub fn word(self, b: &mut Builder) -> Value {
        b.load(self.0, 0)
    }

    /// The word as a flag. Of the ways to make one, the checker can follow this: the bit is doubled out of the top.
    pub fn resume(self, b: &mut Builder) -> Value {
        let word = self.word(b);
        let (top, none) = (b.shift_left(word, b.word - 1), b.constant(0, 1));
        let (rest, flag) = b.add_carry(top, top, none);
        b.hint(Hint::Divisible(rest, b.word));
        flag
    }

    pub fn keep(self, b: &mut Builder, flag: Value) {
        let word = b.resize(flag, b.word, false);
        b.store(self.0, 0, word);
    }

    fn chain(self, b: &mut Builder, total: &mut [Value], other: Span, link: Link) {
        let (mut flag, words) = (self.resume(b), other.words(b, total.len()));
        total.iter_mut().zip(words).for_each(|(own, word)| (*own, flag) = link(b, *own, word, flag));
        self.keep(b, flag);
    }

    /// Adds the next words of a number.
    pub fn add(self, b: &mut Builder, total: &mut [Value], other: Span) {
        self.chain(b, total, other, Builder::add_carry);
    }

    pub fn subtract(self, b: &mut Builder, total: &mut [Value], other: Span) {
        self.chain(b, total, other, Builder::sub_borrow);
    }
}

type Link = fn(&mut Builder, Value, Value, Value) -> (Value, Value);
