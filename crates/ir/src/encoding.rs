//! How a number lies in memory, and the bounds that it keeps.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive};

use crate::{Interval, pow2};

/// The type that holds the limbs in printed code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// A struct of this name (after the module's prefix) with one array, `limb`.
    Struct(String),
    /// An array of bytes.
    Bytes,
    /// One word, passed and returned by value.
    Scalar,
}

/// One word of a number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Limb {
    /// The limb counts 2^`weight` times.
    pub weight: u32,
    /// If this reaches below zero, the word is read as two's complement.
    pub bounds: Interval,
}

impl Limb {
    pub fn is_signed(&self) -> bool {
        self.bounds.min.is_negative()
    }
}

/// A set of limb vectors, and what each stands for.
///
/// The *value* of a vector is the sum of limb · 2^weight. It *denotes* value / 2^`montgomery_bits` mod p.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Encoding {
    pub storage: Storage,
    /// The width of each word.
    pub bits: u32,
    /// By rising weight.
    pub limbs: Vec<Limb>,
    pub value: Interval,
    pub montgomery_bits: u32,
}

impl Encoding {
    /// Fully carried limbs at `weights` for the values in `value`. Only the top limb may be negative.
    pub fn carried(storage: Storage, bits: u32, weights: &[u32], value: Interval) -> Self {
        let limb = |(i, &weight): (usize, &u32)| {
            let whole = value.shifted_right(weight);
            let bounds = match weights.get(i + 1).map(|next| Interval::unsigned(next - weight)) {
                Some(digit) if !whole.within(&digit) => digit,
                _ => whole,
            };
            Limb { weight, bounds }
        };
        Self { storage, bits, limbs: weights.iter().enumerate().map(limb).collect(), value, montgomery_bits: 0 }
    }

    /// `count` little-endian bytes whose value lies in `value`.
    pub fn bytes(count: usize, value: Interval) -> Self {
        let weights: Vec<u32> = (0..).step_by(8).take(count).collect();
        Self::carried(Storage::Bytes, 8, &weights, value)
    }

    /// Any `count` little-endian bytes.
    pub fn any_bytes(count: usize) -> Self {
        Self::bytes(count, Interval::unsigned(8 * count as u32))
    }

    /// One word passed by value.
    pub fn scalar(bits: u32, value: Interval) -> Self {
        Self::carried(Storage::Scalar, bits, &[0], value)
    }

    /// Any `uint32_t`.
    pub fn any_u32() -> Self {
        Self::scalar(32, Interval::unsigned(32))
    }

    /// A `uint32_t` that is 0 or 1.
    pub fn flag() -> Self {
        Self::scalar(32, Interval::new(0, 1))
    }

    pub fn weights(&self) -> Vec<u32> {
        self.limbs.iter().map(|limb| limb.weight).collect()
    }

    /// Whether printed code has one type for both.
    pub fn same_storage(&self, other: &Self) -> bool {
        self.storage == other.storage && self.bits == other.bits && self.limbs.len() == other.limbs.len()
    }

    /// Whether every vector of `self` is one of `other`, and denotes the same.
    pub fn within(&self, other: &Self) -> bool {
        let limb_fits = |(a, b): (&Limb, &Limb)| a.weight == b.weight && a.bounds.within(&b.bounds);
        self.same_storage(other)
            && self.montgomery_bits == other.montgomery_bits
            && self.value.within(&other.value)
            && self.limbs.iter().zip(&other.limbs).all(limb_fits)
    }

    /// The value of `words`, or `None` if they are out of bounds.
    pub fn value_of(&self, words: &[u128]) -> Option<BigInt> {
        let mut total = BigInt::ZERO;
        for (limb, &word) in self.limbs.iter().zip(words) {
            let negative = limb.is_signed() && word >> (self.bits - 1) == 1;
            let digit = if negative { word - pow2(self.bits) } else { word.into() };
            total += limb.bounds.contains(&digit).then(|| digit << limb.weight)?;
        }
        (words.len() == self.limbs.len() && self.value.contains(&total)).then_some(total)
    }

    /// The fully carried words of `value`, or `None` if they are out of bounds.
    pub fn words_of(&self, value: &BigInt) -> Option<Vec<u128>> {
        let word = |(i, limb): (usize, &Limb)| {
            let width = self.limbs.get(i + 1).map_or(self.bits, |next| next.weight.saturating_sub(limb.weight));
            (value >> limb.weight).mod_floor(&pow2(width.min(self.bits))).to_u128()
        };
        let words: Vec<u128> = self.limbs.iter().enumerate().map(word).collect::<Option<_>>()?;
        (self.value_of(&words).as_ref() == Some(value)).then_some(words)
    }

    /// Words that denote `residue`, or `None` if its least value is out of bounds.
    pub fn encode(&self, residue: &BigInt, prime: &BigInt) -> Option<Vec<u128>> {
        self.words_of(&(residue << self.montgomery_bits).mod_floor(prime))
    }

    /// The residue in [0, p) that `words` denote, or `None` if they are out of bounds.
    pub fn decode(&self, words: &[u128], prime: &BigInt) -> Option<BigInt> {
        Some((self.value_of(words)? * self.unit(prime)).mod_floor(prime))
    }

    /// What the value 1 denotes: 2^−`montgomery_bits` mod p.
    pub fn unit(&self, prime: &BigInt) -> BigInt {
        inverse_pow2(self.montgomery_bits, prime)
    }
}

/// 2^−`exponent` modulo the odd number `modulus`.
pub fn inverse_pow2(exponent: u32, modulus: &BigInt) -> BigInt {
    BigInt::modpow(&((modulus + 1u8) >> 1u8), &exponent.into(), modulus)
}
