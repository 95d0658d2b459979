//! Montgomery form on full words, for small code on a multiplier that also adds two words (UMAAL).
//!
//! One loop multiplies and reduces, a row in each pass. As in `rolled`, its first factor may be any integer of the
//! field's bytes, so conversions, halving and small multiples are all calls of it with a constant.

use limbsmith_ir::encoding::inverse_pow2;
use limbsmith_ir::formula::Slot;
use limbsmith_ir::hint::Hint;
use limbsmith_ir::kernel::{Array, LocalKind, Value};
use limbsmith_ir::{Encoding, Function, Interval, Operation, Optimize, Spec, pow2};
use num_bigint::BigInt;

use super::common::{self, canonical, formula, kernel, param, signature};
use super::modulus_digits::clearing_factor;
use super::words::{self, multiply_add};
use super::{Design, Plan, byte_loops, rolled};
use crate::builder::{Builder, Number, Sum, uniform_weights};
use crate::{ModuleBuilder, Request};

/// A row is straight-line code, and so are sums.
const MAX_WORDS: usize = 32;

pub struct RolledWords {
    pub prime: BigInt,
    pub element: Encoding,
    /// What the first factor may be.
    pub factor: Encoding,
}

pub fn plans(request: &Request) -> Result<Vec<Plan>, String> {
    let (prime, word) = (&request.prime, request.capabilities.word);
    let count = prime.bits().div_ceil(word.into()) as usize;
    if !request.capabilities.multiply.accumulates() {
        return Err("it is for the 32-bit ARM targets, which have UMAAL".into());
    } else if !(2..=MAX_WORDS).contains(&count) {
        return Err(format!("it takes from 2 to {MAX_WORDS} words"));
    } else if request.optimize != Optimize::Size && request.pins.strategy.is_none() {
        return Err("it is for --optimize size; pin it to get it anyway".into());
    }
    Ok(vec![Plan::plain(word, "interleaved", RolledWords::new(request, count))])
}

impl RolledWords {
    pub fn new(request: &Request, count: usize) -> Self {
        let (prime, word) = (&request.prime, request.capabilities.word);
        let carried = |limit| request.carried_element(&uniform_weights(word, count), limit, count as u32 * word);
        let (element, factor) = (carried(prime.clone()), carried(pow2(prime.bits().next_multiple_of(8) as u32)));
        Self { prime: prime.clone(), element, factor }
    }

    /// Sets `total` to (`total` + a·`word` + m·p) / 2^w, and returns m.
    fn row(&self, b: &mut Builder, total: Array, word: Value) -> Value {
        let (modulus, zero) = (words::constant_words(b, &self.prime), b.word(0));
        let (mut m, mut carries) = (zero, [zero; 2]);
        for (place, &digit) in modulus.iter().enumerate() {
            let (mut sum, limb) = (b.load(total, place), b.load(Array::Param(1), place));
            [sum, carries[0]] = multiply_add(b, limb, word, &[sum, carries[0]]);
            if place == 0 {
                let factor = b.word(clearing_factor(&self.prime, b.word));
                m = b.mul(sum, factor);
                m = b.wrap(m);
                b.name(m, "m");
            }
            [sum, carries[1]] = multiply_add(b, m, digit, &[sum, carries[1]]);
            match place {
                0 => b.hint(Hint::Divisible(sum, b.word)),
                _ => b.store(total, place - 1, sum),
            }
        }
        let (top, one) = (b.load(total, modulus.len()), b.word(1));
        let highest = multiply_add(b, top, one, &carries);
        (modulus.len() - 1..).zip(highest).for_each(|(place, word)| b.store(total, place, word));
        m
    }

    fn on_elements(
        &self,
        (spec, operation): (Spec, Operation),
        body: impl FnOnce(&mut Builder, &[Number]) -> Number,
    ) -> Result<Function, String> {
        kernel(self.element.bits, (spec, ""), operation, &[&self.element; 3], body)
    }
}

impl Design for RolledWords {
    fn element(&self) -> &Encoding {
        &self.element
    }

    fn mul(&self) -> Result<Function, String> {
        let (fe, count) = (&self.element, self.element.limbs.len());
        let mut b = Builder::new(fe.bits, signature(&[fe, &self.factor, fe]));
        let total = b.local("total", b.word, count + 1, LocalKind::Scratch);
        let (multiples, zero) = (b.local("multiples", b.word, count, LocalKind::ProofOnly), b.word(0));
        b.repeat(0, count + 1, |b, i| b.store(total, i, zero));
        b.comment(
            "For each word of b: add a times it, and the multiple of p that clears the low word. Drop that word.",
        );
        b.repeat(0, count, |b, i| {
            let word = b.load(Array::Param(2), i);
            let m = self.row(b, total, word);
            b.store(multiples, i, m);
        });
        let multiple = b.stored_value(multiples, &fe.weights());
        let sum: Vec<Value> = (0..=count).map(|place| b.load(total, place)).collect();
        let (truth, range) = (Sum::input(1) * Sum::input(2) + multiple * &self.prime, Interval::below(&self.prime * 2));
        let quotient = words::equal_to(&mut b, &sum, fe.montgomery_bits, truth, &range);
        let result = words::reduce_below(&mut b, &quotient, &self.prime, count);
        b.output(0, &result);
        b.finish("product", "A row of products and a word of Montgomery reduction in each pass.", Operation::Mul)
    }

    fn sqr(&self) -> Result<Function, String> {
        self.mul()
    }

    fn complete(&self, module: &mut ModuleBuilder) -> Result<(), String> {
        self.complete_with(module, self.mul()?, None)
    }
}

impl RolledWords {
    /// Adds all of the arithmetic to `module`, around these kernels.
    pub fn complete_with(
        &self,
        module: &mut ModuleBuilder,
        product: Function,
        sqr: Option<Function>,
    ) -> Result<(), String> {
        let (fe, prime, count) = (&self.element, &self.prime, self.element.limbs.len());
        let add = self.on_elements((Spec::Add, Operation::Add), |b, x| {
            let sum = words::add(b, &x[0], &x[1]);
            words::reduce_below(b, &sum, prime, count)
        })?;
        let sub =
            self.on_elements((Spec::Sub, Operation::Sub), |b, x| words::subtract_modulo(b, &x[0], &x[1], prime))?;
        rolled::add_by_product(module, [product, add, sub], sqr);

        let (bits, bytes) = (fe.montgomery_bits, Encoding::any_bytes(module.byte_count()));
        rolled::add_conversion(module, &self.factor, (Spec::FromU32.into(), "cut_u32"), &Encoding::any_u32())?;
        module.add(byte_loops::cut("cut_bytes", Operation::times(inverse_pow2(bits, prime)), &self.factor, &bytes)?);
        rolled::add_conversion_by(module, ("decode".into(), "cut_bytes"), &bytes);

        let integer = canonical(module, 0);
        let steps = vec![
            module.step("product", [param(0), param(1), Slot::Constant(module.name("inverse_radix"))]),
            module.step("as_integer", [param(0), param(0)]),
        ];
        module.add_all([
            common::scale_by_calls(module, Spec::MulU32, Spec::FromU32, &Encoding::any_u32()),
            copy("as_integer", Operation::times(pow2(bits) % prime), [&integer, fe])?,
            formula(("to_integer", "The residue, in [0, p)."), Operation::Convert, &[&integer, fe], &[], steps),
            copy("freeze", Operation::Convert, [fe; 2])?,
        ]);
        common::complete(module, true)
    }
}

fn copy(name: &str, operation: Operation, types: [&Encoding; 2]) -> Result<Function, String> {
    let mut b = Builder::new(types[0].bits, signature(&types));
    b.repeat(0, types[0].limbs.len(), |b, i| {
        let word = b.load(Array::Param(1), i);
        b.store(Array::Param(0), i, word);
    });
    b.finish(name, "The same words.", operation)
}
