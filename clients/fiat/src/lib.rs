//! Inputs for the comparison in `tests/`, most of them at the edges.

use num_bigint::BigUint;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

pub const ROUNDS: usize = 2000;

pub struct Inputs(SmallRng);

impl Default for Inputs {
    fn default() -> Self {
        Self(SmallRng::seed_from_u64(7))
    }
}

impl Inputs {
    /// From 0 to `most`.
    pub fn word<W: TryFrom<u64>>(&mut self, most: u64) -> W {
        let word = match self.0.random_range(0..8) {
            0 => self.0.random_range(0..=most.min(1)),
            1 | 2 => most - self.0.random_range(0..=most.min(1)),
            _ => self.0.random_range(0..=most),
        };
        W::try_from(word).ok().expect("the limit fits the word")
    }

    /// Limbs up to `limits`. Now and then all are at their limits.
    pub fn limbs<W: TryFrom<u64>, const N: usize>(&mut self, limits: [u64; N]) -> [W; N] {
        let all_largest = self.0.random_ratio(1, 16);
        limits.map(|most| if all_largest { W::try_from(most).ok().expect("it fits") } else { self.word(most) })
    }

    /// The full words of a number below `modulus`.
    pub fn below<W: TryFrom<u64>, const N: usize>(&mut self, modulus: &BigUint) -> [W; N] {
        let bits = 8 * size_of::<W>();
        let any = value(&self.limbs::<u64, N>([u64::MAX >> (64 - bits); N]), |i| i * bits);
        let near_top = self.0.random_ratio(1, 8);
        let number = if near_top { modulus - 1u8 - self.word::<u8>(2) } else { any % modulus };
        let word =
            |i: usize| ((&number >> (i * bits)).iter_u64_digits().next().unwrap_or(0)) & (u64::MAX >> (64 - bits));
        std::array::from_fn(|i: usize| W::try_from(word(i)).ok().expect("it is masked"))
    }
}

pub fn value<W: Copy + Into<u64>>(limbs: &[W], weight: impl Fn(usize) -> usize) -> BigUint {
    limbs.iter().enumerate().map(|(i, &limb)| BigUint::from(limb.into()) << weight(i)).sum()
}

/// 2^`bits` less the sum of `terms`.
pub fn below_power(bits: usize, terms: &[(u32, usize)]) -> BigUint {
    terms.iter().fold(BigUint::from(1u8) << bits, |rest, &(factor, shift)| rest - (BigUint::from(factor) << shift))
}
