//! Makes a whole [`Design`] of a few straight-line steps on numbers.

use limbsmith_ir::hint::Hint;
use limbsmith_ir::kernel::Value;
use limbsmith_ir::{Encoding, Function, Interval, Operation, Spec};
use num_bigint::BigInt;
use num_integer::Integer;

use super::Design;
use super::common::{self, as_words, canonical, formula, kernel, param};
use crate::Piece;
use crate::builder::{Builder, Number, Sum};
use crate::{ModuleBuilder, Role};

/// Above this, the time that a shared reduction saves is not worth a third large kernel.
const MAX_DOT2_LIMBS: usize = 12;

/// A small coefficient and a number.
pub type Multiple<'a> = (BigInt, &'a Number);

/// The least multiple of p that keeps the sum of `terms` from being negative, that sum in hints, and its bounds with it.
pub fn raised_sum(terms: &[Multiple], prime: &BigInt) -> (BigInt, Sum, Interval) {
    let range: Interval = terms.iter().map(|(factor, x)| x.range.scaled(factor)).sum();
    let bias = (-&range.min).next_multiple_of(prime);
    let range = &range + &Interval::point(bias.clone());
    (bias, terms.iter().map(|(factor, x)| x.value.clone() * factor).sum(), range)
}

/// `limit`·2^i from the largest that a number up to `most` can reach, down to `limit`. `None` if there are many.
pub fn falling_multiples(most: &BigInt, limit: &BigInt) -> Option<Vec<BigInt>> {
    const MAX_SUBTRACTIONS: u64 = 3;
    let count = (most / limit).bits();
    (count <= MAX_SUBTRACTIONS).then(|| (0..count).rev().map(|i| limit << i).collect())
}

/// Every step takes elements and yields one, unless it says otherwise.
pub trait Arithmetic: Send + Sync {
    fn element(&self) -> &Encoding;
    /// The width of the words that it computes on.
    fn word(&self) -> u32 {
        self.element().bits
    }

    /// How products are made and reduced, for the reader.
    fn describe(&self, squaring: bool) -> String;
    /// The sum of the products of the pairs. A pair of one number twice is a square. Only an output may come of it.
    fn dot(&self, b: &mut Builder, pairs: &[(&Number, &Number)]) -> Number;
    /// Both parts of a product in Fp2, where i² = `nonresidue`, from three products and two reductions.
    fn quadratic_product(
        &self,
        _b: &mut Builder,
        _factors: [[&Number; 2]; 2],
        _nonresidue: i64,
    ) -> Option<[Number; 2]> {
        None
    }
    /// The largest bounds of an operand of the next two, if there are wide numbers.
    fn loose_element(&self) -> Option<Encoding> {
        None
    }
    /// x·y, not reduced.
    fn wide_product(&self, _b: &mut Builder, _x: &Number, _y: &Number) -> Option<Number> {
        None
    }
    /// The sum of the terms, whose numbers may be wide: an element if `reduce`, else a wide number.
    fn wide_sum(&self, _b: &mut Builder, _terms: &[Multiple], _reduce: bool) -> Option<Number> {
        None
    }
    fn add(&self, b: &mut Builder, x: &Number, y: &Number) -> Number;
    fn sub(&self, b: &mut Builder, x: &Number, y: &Number) -> Number;
    /// The sum of the terms, whose numbers may be larger than elements: an element if `reduce`, else any number
    /// in the element's layout.
    fn combine(&self, _b: &mut Builder, _terms: &[Multiple], _reduce: bool) -> Option<Number> {
        None
    }
    /// floor(x/2), plus (p + 1)/2 if the mask `odd` is set.
    fn half(&self, b: &mut Builder, x: &Number, odd: Value) -> Number;
    /// The element for any integer in whole words.
    fn absorb(&self, b: &mut Builder, words: &Number) -> Number;
    /// x times an integer of 32 bits in whole words, where that beats a full multiplication.
    fn scale(&self, b: &mut Builder, x: &Number, _words: &Number) -> Number {
        b.refuse("no shorter way");
        x.clone()
    }
    /// The least value for the same residue, fully carried.
    fn freeze(&self, b: &mut Builder, x: &Number) -> Number;
    /// As `freeze`, and out of Montgomery form.
    fn leave(&self, b: &mut Builder, x: &Number) -> Number {
        self.freeze(b, x)
    }
}

fn on_elements(
    field: &impl Arithmetic,
    title: (Spec, &str),
    (operation, inputs): (Operation, usize),
    body: impl FnOnce(&mut Builder, &[Number]) -> Number,
) -> Result<Function, String> {
    let fe = field.element();
    kernel(field.word(), title, operation, &vec![fe; 1 + inputs], body)
}

/// The kernels whose size grows only with the count of limbs.
pub fn linear_kernels(field: &impl Arithmetic, prime_bits: u64) -> Result<Vec<Function>, String> {
    let fe = field.element();
    let absorb = |title: (Role, &str), input: Encoding| {
        kernel(field.word(), title, Operation::Convert, &[fe, &input], |b, inputs| {
            let words = as_words(b, &inputs[0]);
            field.absorb(b, &words)
        })
    };
    Ok(vec![
        on_elements(field, (Spec::Add, ""), (Operation::Add, 2), |b, x| field.add(b, &x[0], &x[1]))?,
        on_elements(field, (Spec::Sub, ""), (Operation::Sub, 2), |b, x| field.sub(b, &x[0], &x[1]))?,
        on_elements(field, (Spec::Neg, ""), (Operation::Neg, 1), |b, x| {
            let zero = b.constant_number(&0.into(), &x[0].weights);
            field.sub(b, &zero, &x[0])
        })?,
        on_elements(
            field,
            (Spec::Half, "Shifts right, and adds (p + 1)/2 if a bit falls out."),
            (Operation::Half, 1),
            |b, x| {
                let parity = b.low(x[0].limbs[0], 1);
                b.hint(Hint::Cases(parity));
                let top_bit = b.shift_left(parity, b.word - 1);
                let odd = b.mask(top_bit);
                b.name(odd, "odd");
                field.half(b, &x[0], odd)
            },
        )?,
        absorb((Spec::FromU32.into(), ""), Encoding::any_u32())?,
        absorb(
            ("decode".into(), "Any little-endian bytes, reduced."),
            Encoding::any_bytes(prime_bits.div_ceil(8) as usize),
        )?,
    ])
}

impl<T: Arithmetic> Design for T {
    fn element(&self) -> &Encoding {
        Arithmetic::element(self)
    }

    fn mul(&self) -> Result<Function, String> {
        on_elements(self, (Spec::Mul, &self.describe(false)), (Operation::Mul, 2), |b, x| {
            self.dot(b, &[(&x[0], &x[1])])
        })
    }

    fn sqr(&self) -> Result<Function, String> {
        on_elements(self, (Spec::Sqr, &self.describe(true)), (Operation::Sqr, 1), |b, x| self.dot(b, &[(&x[0], &x[0])]))
    }

    fn piece(&self, piece: &Piece, inputs: &[&Encoding]) -> Option<Function> {
        piece.build(self, inputs)
    }

    fn arithmetic(&self) -> Option<&dyn Arithmetic> {
        Some(self)
    }

    fn complete(&self, module: &mut ModuleBuilder) -> Result<(), String> {
        let fe = Arithmetic::element(self);
        module.add_all([self.mul()?, self.sqr()?]);
        module.add_all(linear_kernels(self, module.prime().bits())?);

        let dot2 = (fe.limbs.len() <= MAX_DOT2_LIMBS).then(|| {
            let title = (Spec::Dot2, "Both products share one reduction.");
            on_elements(self, title, (Operation::Dot2, 4), |b, x| self.dot(b, &[(&x[0], &x[1]), (&x[2], &x[3])])).ok()
        });
        module.add(dot2.flatten().unwrap_or_else(|| common::dot2_by_calls(module)));
        let word = &Encoding::any_u32();
        let mul_u32 = kernel(self.word(), (Spec::MulU32, ""), Operation::Mul, &[fe, fe, word], |b, x| {
            let words = as_words(b, &x[1]);
            self.scale(b, &x[0], &words)
        });
        module.add(mul_u32.unwrap_or_else(|_| common::scale_by_calls(module, Spec::MulU32, Spec::FromU32, word)));

        let (frozen, integer) = (&canonical(module, fe.montgomery_bits), &canonical(module, 0));
        let title = ("freeze", "The least value for the same residue.");
        module.add(kernel(self.word(), title, Operation::Convert, &[frozen, fe], |b, x| self.freeze(b, &x[0]))?);
        let (title, types) = (("to_integer", "The residue, in [0, p)."), &[integer, fe]);
        module.add(match fe.montgomery_bits {
            0 => formula(title, Operation::Convert, types, &[], vec![module.step("freeze", [param(0), param(1)])]),
            _ => kernel(self.word(), title, Operation::Convert, types, |b, x| self.leave(b, &x[0]))?,
        });
        common::complete(module, false)
    }
}
