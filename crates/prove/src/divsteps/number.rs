//! What the numbers of a run of divsteps stand for, and the bounds that they keep.

use limbsmith_ir::{Encoding, Interval};
use num_bigint::BigInt;

/// What a number stands for. `row` 0 is f and `row` 1 is g, after so many `steps`.
#[derive(Clone, PartialEq)]
pub enum Number {
    /// It denotes what the input does.
    Input,
    Constant(BigInt),
    /// Its value is f or g.
    Pair {
        row: usize,
        steps: u32,
    },
    /// Its value is congruent to f or g mod 2^`bits`, and its magnitude is at `most` that.
    Low {
        row: usize,
        steps: u32,
        bits: u32,
        most: BigInt,
    },
    /// Its value times x is `scale` times f or g, mod p. Its magnitude is at `most` that, if it is kept track of.
    Cofactor {
        row: usize,
        steps: u32,
        scale: BigInt,
        most: Option<BigInt>,
    },
    Inverse,
}

impl Number {
    /// How many low bits it shares with f or g, after so many `steps`.
    pub fn known_bits(&self, wanted: (usize, u32)) -> Option<u32> {
        match *self {
            Self::Pair { row, steps } => ((row, steps) == wanted).then_some(u32::MAX),
            Self::Low { row, steps, bits, .. } => ((row, steps) == wanted).then_some(bits),
            _ => None,
        }
    }
}

/// `encoding` for a value of at `most` this magnitude. Its lower limbs must be carried, and so bound the top one.
pub fn narrowed(encoding: &Encoding, most: &BigInt) -> Option<Encoding> {
    let held = Encoding::carried(
        encoding.storage.clone(),
        encoding.bits,
        &encoding.weights(),
        Interval::new(-most, most.clone()),
    );
    let (top, lower) = encoding.limbs.split_last()?;
    let is_carried = lower.iter().zip(&held.limbs).all(|(own, digit)| own.bounds.within(&digit.bounds));
    (is_carried && top.is_signed() && encoding.limbs[0].weight == 0).then_some(held)
}

/// Whether a word in this encoding may have any value in `range`.
pub fn takes(word: &Encoding, range: &Interval) -> bool {
    word.weights() == [0] && range.within(&word.value) && range.within(&word.limbs[0].bounds)
}
