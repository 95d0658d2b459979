//! Primes below 2^31: an element is half a word, reduced. It is in Montgomery form, unless p is a Mersenne prime.

use limbsmith_ir::vector::{Hint, Op, Value, Width};
use limbsmith_ir::{Encoding, pow2};
use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::builder::Builder;
use super::field::Field;
use super::row::Row;

pub struct Halves {
    prime: BigInt,
    lanes: usize,
    word: u32,
    montgomery_bits: u32,
    bounds: [u128; 1],
}

impl Halves {
    /// It takes the form of the field's `element` where it can.
    pub fn new(prime: &BigInt, element: &Encoding, lanes: usize) -> Option<Self> {
        let word = prime.to_u32().filter(|word| word >> 31 == 0)?;
        let montgomery_bits = if element.montgomery_bits == 0 && (word + 1).is_power_of_two() { 0 } else { 32 };
        Some(Self { prime: prime.clone(), lanes, word, montgomery_bits, bounds: [u128::from(word) - 1] })
    }

    /// The products of the even and the odd lanes, as halves below 2p.
    fn fold(&self, b: &mut Builder, products: [Value; 2]) -> Value {
        let bits = self.word.count_ones();
        let (even, odd) = (b.op(Op::ShiftRight(products[0], bits)), b.op(Op::ShiftLeft(products[1], 32 - bits)));
        let (low, high) = (b.shuffle_halves(products[0], products[1], [0, 2]), b.shuffle_halves(even, odd, [0, 3]));
        let low = b.op(Op::LowHalves(low, [bits; 2]));
        b.op(Op::Add(Width::Half, low, high))
    }

    /// The same, divided by 2^32.
    fn divide(&self, b: &mut Builder, products: [Value; 2]) -> Option<Value> {
        let clearing = pow2(32) - self.prime.modinv(&pow2(32))?;
        let (clearing, prime) = (b.splat(clearing.to_u64()?), b.splat(self.word.into()));
        let [even, odd] = products.map(|product| {
            let digit = b.op(Op::Mul(product, clearing));
            let multiple = b.op(Op::Mul(digit, prime));
            let sum = b.op(Op::Add(Width::Word, product, multiple));
            b.hint(sum, Hint::Divisible(32));
            sum
        });
        Some(b.shuffle_halves(even, odd, [1, 3]))
    }

    /// `value` is below 2p.
    fn reduced(&self, b: &mut Builder, value: Value) -> Option<Vec<Row>> {
        let value = b.op(Op::ReduceOnce(value, self.word));
        b.anchor(value);
        Some(vec![Row::new(value, self.bounds[0])])
    }
}

impl Field for Halves {
    fn prime(&self) -> &BigInt {
        &self.prime
    }

    fn lanes(&self) -> usize {
        self.lanes
    }

    fn bits(&self) -> u32 {
        32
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
        format!("one 32-bit word, with {} reduction", if self.montgomery_bits == 0 { "Mersenne" } else { "Montgomery" })
    }

    fn constant(&self, b: &mut Builder, value: &BigInt) -> Vec<Row> {
        let word = value.to_u32().expect("a constant is below p");
        vec![Row::new(b.op(Op::Const(vec![word; self.lanes])), word.into())]
    }

    fn add(&self, b: &mut Builder, x: &[Row], y: &[Row]) -> Option<Vec<Row>> {
        let sum = b.op(Op::Add(Width::Half, x[0].value, y[0].value));
        self.reduced(b, sum)
    }

    fn sub(&self, b: &mut Builder, x: &[Row], y: &[Row]) -> Option<Vec<Row>> {
        let prime = b.op(Op::Const(vec![self.word; self.lanes]));
        let negative = b.op(Op::Sub(Width::Half, prime, y[0].value));
        self.add(b, x, &[Row::new(negative, self.word.into())])
    }

    fn scale(&self, b: &mut Builder, x: &[Row], factor: u32) -> Option<Vec<Row>> {
        (factor == 2).then(|| self.add(b, x, x))?
    }

    fn mul(&self, b: &mut Builder, x: &[Row], y: &[Row]) -> Option<Vec<Row>> {
        let even = [x[0].value, y[0].value];
        let odd = even.map(|value| b.shuffle_halves(value, value, [1, 1]));
        let products = [even, odd].map(|[x, y]| b.op(Op::Mul(x, y)));
        let halves = if self.montgomery_bits == 0 { self.fold(b, products) } else { self.divide(b, products)? };
        self.reduced(b, halves)
    }

    fn settle(&self, _: &mut Builder, x: &[Row]) -> Option<Vec<Row>> {
        Some(x.to_vec())
    }
}
