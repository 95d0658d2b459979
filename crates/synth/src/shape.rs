//! What is special about a prime, found from its value alone.

use std::fmt;

use limbsmith_ir::pow2;
use num_bigint::BigInt;
use num_traits::One;

/// No more signed powers of two than this make a prime sparse.
const SPARSE_TERMS: u64 = 6;
/// A run of this many equal low bits spares Montgomery reduction a word of products.
const FRIENDLY_BITS: u32 = 64;

#[derive(Clone, Debug)]
pub struct Shape {
    prime: BigInt,
    /// p = 2^`bits` − `excess`
    pub(crate) bits: u32,
    pub(crate) excess: BigInt,
}

fn twos(value: &BigInt) -> u32 {
    value.trailing_zeros().unwrap_or(0) as u32
}

impl Shape {
    pub fn of(prime: &BigInt) -> Self {
        let bits = prime.bits() as u32;
        Self { prime: prime.clone(), bits, excess: pow2(bits) - prime }
    }

    /// The power of two in p − 1.
    pub fn two_adicity(&self) -> u32 {
        twos(&(&self.prime - 1))
    }

    /// The count of terms in the shortest sum of signed powers of two.
    fn signed_terms(&self) -> u64 {
        ((&self.prime * 3u8) ^ &self.prime).magnitude().count_ones()
    }

    /// Whether p = φ² − φ − 1 for a power of two φ.
    pub(crate) fn is_golden(&self) -> bool {
        self.bits.is_multiple_of(2) && self.excess == pow2(self.bits / 2) + 1
    }

    /// Whether 2^bits ≡ `excess` shortens a number by enough for folding to end soon.
    pub(crate) fn folds(&self) -> bool {
        self.excess.bits() as u32 + (self.bits / 8).max(1) <= self.bits
    }

    fn descriptions(&self) -> Vec<(&'static str, String)> {
        let (bits, terms) = (self.bits, self.signed_terms());
        let is_small = |constant: &BigInt| constant.bits() <= u64::from(bits / 2).min(64);
        let mut found = Vec::new();
        if self.excess.is_one() {
            found.push(("mersenne", format!("a Mersenne prime, 2^{bits} - 1")));
        } else if is_small(&self.excess) {
            found.push(("pseudo-mersenne", format!("a pseudo-Mersenne prime, 2^{bits} - {}", self.excess)));
        } else if is_small(&(&self.prime - pow2(bits - 1))) {
            found.push(("above-power", format!("just above 2^{}", bits - 1)));
        } else if self.is_golden() {
            found.push(("golden-trinomial", "a golden-ratio trinomial".into()));
        } else if terms == 3 {
            found.push(("trinomial", "a Solinas trinomial".into()));
        } else if terms <= SPARSE_TERMS && bits > 64 {
            found.push(("solinas", format!("a Solinas prime of {terms} terms")));
        }
        for (sign, run) in [('-', twos(&(&self.prime + 1))), ('+', self.two_adicity())] {
            if run >= FRIENDLY_BITS.min(bits / 2).max(8) && !self.excess.is_one() {
                found.push(("montgomery-friendly", format!("Montgomery-friendly, k*2^{run} {sign} 1")));
            }
        }
        if bits <= 64 {
            found.push(("one-word", "small enough for one 64-bit word".into()));
        }
        if found.is_empty() {
            found.push(("dense", "dense, with no special form".into()));
        }
        found
    }

    /// A short name for each special form that the prime has, or `dense`.
    pub fn kinds(&self) -> Vec<&'static str> {
        self.descriptions().into_iter().map(|(kind, _)| kind).collect()
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let descriptions: Vec<String> = self.descriptions().into_iter().map(|(_, description)| description).collect();
        f.write_str(&descriptions.join("; "))
    }
}
