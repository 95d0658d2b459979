//! Primes of up to 64 bits: an element is one reduced word, in the form that the scalar code has.
//!
//! Any such prime has sums. Products need p = φ² − φ + 1 for φ = 2^32, and the Montgomery radix φ².

use limbsmith_ir::vector::{Op, Value, Width};
use limbsmith_ir::{Encoding, pow2};
use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::builder::{Builder, WORDS};
use super::field::Field;
use super::row::Row;

pub struct Words {
    prime: BigInt,
    word: u64,
    montgomery_bits: u32,
    bounds: [u128; 1],
}

impl Words {
    pub fn new(prime: &BigInt, element: &Encoding) -> Option<Self> {
        let word =
            prime.to_u64().filter(|_| element.bits == 64 && element.limbs.len() == 1 && element.value.max < *prime)?;
        Some(Self {
            prime: prime.clone(),
            word,
            montgomery_bits: element.montgomery_bits,
            bounds: [u128::from(word) - 1],
        })
    }

    fn difference(&self, b: &mut Builder, x: Value, y: Value) -> Value {
        b.op(Op::SubModulo(x, y, self.word))
    }

    fn finish(&self, b: &mut Builder, value: Value) -> Option<Vec<Row>> {
        b.anchor(value);
        Some(vec![Row::new(value, self.bounds[0])])
    }
}

impl Field for Words {
    fn prime(&self) -> &BigInt {
        &self.prime
    }

    fn lanes(&self) -> usize {
        WORDS
    }

    fn bits(&self) -> u32 {
        64
    }

    fn weights(&self) -> &[u32] {
        &[0]
    }

    fn montgomery_bits(&self) -> u32 {
        self.montgomery_bits
    }

    fn bounds(&self) -> &[u128] {
        &self.bounds
    }

    fn describe(&self) -> String {
        "one 64-bit word".into()
    }

    fn constant(&self, b: &mut Builder, value: &BigInt) -> Vec<Row> {
        vec![b.constant(value.to_u64().expect("a constant is below p"))]
    }

    fn add(&self, b: &mut Builder, x: &[Row], y: &[Row]) -> Option<Vec<Row>> {
        let prime = b.splat(self.word);
        let negative = b.op(Op::Sub(Width::Word, prime, y[0].value));
        self.sub(b, x, &[Row::new(negative, self.word.into())])
    }

    fn sub(&self, b: &mut Builder, x: &[Row], y: &[Row]) -> Option<Vec<Row>> {
        let difference = self.difference(b, x[0].value, y[0].value);
        self.finish(b, difference)
    }

    fn scale(&self, b: &mut Builder, x: &[Row], factor: u32) -> Option<Vec<Row>> {
        (factor == 2).then(|| self.add(b, x, x))?
    }

    /// Let the product be t0 + t1·φ + high·φ². Over φ², that is high − t0·φ − t1·(φ − 1).
    fn mul(&self, b: &mut Builder, x: &[Row], y: &[Row]) -> Option<Vec<Row>> {
        (self.prime == pow2(64) - pow2(32) + 1u8 && self.montgomery_bits == 64).then_some(())?;
        let [[x0, x1], [y0, y1]] = [x[0].value, y[0].value].map(|word| [word, b.shuffle_halves(word, word, [1, 1])]);
        let [low, left, right, top] = [(x0, y0), (x1, y0), (x0, y1), (x1, y1)].map(|(x, y)| b.op(Op::Mul(x, y)));
        let mut plus_half = |sum: Value, other: Value, half: usize| {
            let half = b.half_as_word(other, half);
            b.op(Op::Add(Width::Word, sum, half))
        };
        let left = plus_half(left, low, 1);
        let (middle, top) = (plus_half(right, left, 0), plus_half(top, left, 1));
        let high = plus_half(top, middle, 1);

        let [zero, factor, prime] = [0, u32::MAX.into(), self.word].map(|word| b.splat(word));
        let terms = [prime, b.shuffle_halves(low, zero, [2, 0]), b.op(Op::Mul(middle, factor))];
        let reduced = terms.into_iter().fold(high, |rest, term| self.difference(b, rest, term));
        self.finish(b, reduced)
    }

    fn settle(&self, _: &mut Builder, x: &[Row]) -> Option<Vec<Row>> {
        Some(x.to_vec())
    }
}
