//! How many divsteps a prime needs, how they are batched, and the limbs that the batches work on.

use limbsmith_ir::{Encoding, Interval, Storage, Type, pow2};
use num_bigint::BigInt;

use crate::builder::uniform_weights;

pub(super) const STEP_BOUND: &str = "divstep bound: from delta = 1/2 and 0 <= g <= f <= 2^b with f odd, \
    n divsteps reach g = 0 if 4096n > 9437b (Bernstein and Harrison, proved in HOL Light)";

pub(super) const RANGES: &str = "divstep ranges: the magnitudes in a row of the matrix of n divsteps sum to \
    at most 2^n, so f and g stay within p, and d and e grow by at most p in each batch";

pub(super) struct Plan {
    pub prime: BigInt,
    pub word: u32,
    pub batches: usize,
    /// The divsteps in a batch, and the radix of the limbs: so a batch's division drops one limb.
    pub steps: u32,
    /// What f, g, d and e are kept in.
    pub signed: Encoding,
}

impl Plan {
    pub fn new(prime: &BigInt, word: u32) -> Self {
        let needed = (9437 * prime.bits() + 1).div_ceil(4096);
        // A column has three products and a sign, and a fourth pack would add too few steps to pay.
        let most = (word - 2).min(3 * longest_pack(step_word(word), 0));
        let batches = needed.div_ceil(most.into());
        let steps = needed.div_ceil(batches) as u32;
        let limit = prime * (batches + 1);
        // By bounds alone, a batch may double the top limb and add that of p, and carries.
        let top_fits = |count: &usize| ((2 * &limit + prime) >> (steps * (*count as u32 - 1))) + 8 < pow2(word - 1);
        let count = (1..).find(top_fits).expect("enough limbs hold any number");
        let (storage, weights) = (Storage::Struct("signed".into()), uniform_weights(steps, count));
        let signed = Encoding::carried(storage, word, &weights, Interval::new(-&limit, limit));
        Self { prime: prime.clone(), word, batches: batches as usize, steps, signed }
    }

    pub fn limbs(&self) -> usize {
        self.signed.limbs.len()
    }

    pub fn signed_type(&self) -> Type {
        Type::Number(self.signed.clone())
    }

    /// What can be proved of the result of a batch: its top limb is any signed word.
    pub fn loose(&self) -> Encoding {
        let bits = self.steps * (self.limbs() as u32 - 1) + self.word;
        Encoding::carried(self.signed.storage.clone(), self.word, &self.signed.weights(), Interval::signed(bits))
    }

    /// An entry of a batch's matrix.
    pub fn entry(&self) -> Encoding {
        Encoding::scalar(self.word, Interval::new(-pow2(self.steps), pow2(self.steps)))
    }

    /// The width of the words that the divsteps themselves run on.
    pub fn step_word(&self) -> u32 {
        step_word(self.word)
    }

    /// A batch as runs of steps that each fit one word, if f and g need `extra_bits` beyond one for each step.
    pub fn packs(&self, extra_bits: u32) -> Vec<u32> {
        let count = self.steps.div_ceil(longest_pack(self.step_word(), extra_bits));
        (0..count).rev().map(|pack| (self.steps + pack) / count).collect()
    }
}

/// A 16-bit word would hold only four steps.
fn step_word(word: u32) -> u32 {
    word.max(32)
}

/// A pack of k steps has three signed fields of k + 1 bits, and the top one needs room for +2^k.
fn longest_pack(bits: u32, extra_bits: u32) -> u32 {
    (bits - 4 - extra_bits) / 3
}
