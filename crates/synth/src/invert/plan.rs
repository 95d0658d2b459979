//! How many divsteps a prime needs, how they are batched, and the limbs that the batches work on.

use limbsmith_ir::{Encoding, Interval, Storage, Type, pow2};
use num_bigint::BigInt;

use super::cofactors;
use crate::Request;
use crate::builder::uniform_weights;

pub(super) const STEP_BOUND: &str = "From delta = 1/2 and 0 <= g <= f <= 2^b with f odd, \
    n divsteps reach g = 0 if 4096n > 9437b (Bernstein and Harrison, proved in HOL Light).";

pub(super) const RANGES: &str = "divstep ranges: the magnitudes in a row of the matrix of n divsteps sum to \
    at most 2^n, so f and g stay within p, and with 16-bit words d and e grow by at most p in each batch";

/// Above this many limbs, the columns of a matrix are a loop.
const MOST_UNROLLED_LIMBS: usize = 14;
/// Beside the steps, straight-line code gains for as long as it fits the cache of decoded instructions.
const MOST_OVERLAPPED_LIMBS: usize = 36;

#[derive(Clone)]
pub(super) struct Plan {
    pub prime: BigInt,
    prefix: &'static str,
    pub word: u32,
    /// Whether each batch applies the matrix of the one before it, so that a back end can overlap the two.
    pub overlaps: bool,
    /// Whether f and g are only their low limbs.
    is_low: bool,
    pub batches: usize,
    /// The divsteps in a batch, and the radix of the limbs: so a batch's division drops one limb.
    pub steps: u32,
    /// What f and g are kept in.
    pub signed: Encoding,
    /// What d and e are kept in. A batch divides them by 2^`shift`, their radix.
    pub cofactors: Encoding,
    pub shift: u32,
}

impl Plan {
    pub fn new(request: &Request) -> Self {
        let (prime, word) = (&request.prime, request.capabilities.word);
        let needed = (9437 * prime.bits() + 1).div_ceil(4096);
        // In a 16-bit word, the room that uncarried cofactors need would cost a fifth of the steps.
        let is_carried = word < 32;
        // A carried column has three products and a sign. Uncarried limbs need a radix two bits above the steps.
        let room = if is_carried { word - 2 } else { word - cofactors::SPARE_BITS - 2 };
        // A fourth pack would add too few steps to pay.
        let most = room.min(3 * longest_pack(step_word(word), 0));
        let batches = needed.div_ceil(most.into());
        let steps = needed.div_ceil(batches) as u32;
        let limit = prime * if is_carried { batches + 1 } else { 1 };
        // By bounds alone, a batch may double the top limb and add that of p, and carries.
        let top_fits = |count: &usize| ((2 * &limit + prime) >> (steps * (*count as u32 - 1))) + 8 < pow2(word - 1);
        let count = (1..).find(top_fits).expect("enough limbs hold any number");
        let (storage, weights) = (request.storage("signed"), uniform_weights(steps, count));
        let signed = Encoding::carried(storage, word, &weights, Interval::new(-&limit, limit));
        let (cofactors, shift) = match is_carried {
            true => (signed.clone(), steps),
            false => (cofactors::encoding(request), word - cofactors::SPARE_BITS),
        };
        let overlaps = request.capabilities.schedules_divsteps && batches > 2 && count <= MOST_OVERLAPPED_LIMBS;
        Self {
            prime: prime.clone(),
            prefix: request.prefix,
            word,
            overlaps,
            is_low: false,
            batches: batches as usize,
            steps,
            signed,
            cofactors,
            shift,
        }
    }

    /// Whether d and e are kept like f and g, and so stay within their bounds only by [`RANGES`].
    pub fn carries_cofactors(&self) -> bool {
        self.cofactors == self.signed
    }

    /// How many of the last batches stand after the loop. Each has its own copy of the kernels, on fewer limbs.
    pub fn trimmed_batches(&self) -> usize {
        let wanted = match self.limbs() {
            _ if self.word < 64 || self.overlaps => 0,
            3..=7 => 3,
            8..=MOST_UNROLLED_LIMBS => 1,
            _ => 0,
        };
        wanted.min(self.batches - 1)
    }

    /// Whether the columns of a matrix on so many limbs are straight-line code.
    pub fn unrolls(&self, limbs: usize) -> bool {
        self.overlaps || limbs <= MOST_UNROLLED_LIMBS
    }

    /// For long numbers: plans for ever later batches, on fewer limbs of f and g. Each has those batches that remain
    /// once it takes over. A batch uses up a limb, and the last limb has the sign of the result.
    pub fn low_plans(&self) -> Vec<Self> {
        let low = |thirds: usize| {
            let (count, storage) =
                (self.limbs() * thirds / 3, |count| Storage::Struct(self.type_name(&format!("signed{count}"))));
            let most = pow2(self.steps * count as u32);
            let weights = uniform_weights(self.steps, count);
            let signed = Encoding::carried(storage(count), self.word, &weights, Interval::new(-&most, most));
            Self { signed, batches: count - 1, is_low: true, ..self.clone() }
        };
        [2, 1].into_iter().filter(|_| self.word == 64 && self.limbs() > MOST_UNROLLED_LIMBS).map(low).collect()
    }

    /// `stem`, and for a plan on low limbs their count.
    pub fn name(&self, stem: &str) -> String {
        if self.is_low { format!("{stem}{}", self.limbs()) } else { stem.into() }
    }

    pub fn limbs(&self) -> usize {
        self.signed.limbs.len()
    }

    /// The name of a struct of this field.
    pub fn type_name(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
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
