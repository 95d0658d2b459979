//! Montgomery form on full words, for any odd p. With two spare bits, elements stay below 2p and a product needs
//! no final subtraction; otherwise they stay below p.

mod blocks;
mod hybrid;
mod reduction;
mod wide;

use limbsmith_ir::kernel::Value;
use limbsmith_ir::{Encoding, Interval, Multiply, pow2};
use num_bigint::BigInt;

use self::reduction::Reduction;
pub use self::reduction::times_word;
use super::straight::{Arithmetic, Multiple};
use super::words::{self, Multiplier, Product, Step};
use super::{Plan, limit_limbs};
use crate::Request;
use crate::builder::{Builder, Number, uniform_weights};

const USUAL_MAX_WORDS: usize = 24;
/// A factor of a wide product may have this many bits more than p, if its words hold them.
const LOOSE_BITS: u32 = 5;
/// From this multiple of the limit on, estimating the quotient is quicker than subtracting by turns.
const MAX_SUBTRACTED: u8 = 4;

struct SaturatedMontgomery {
    prime: BigInt,
    /// Elements are below this: p or 2p.
    limit: BigInt,
    element: Encoding,
    multiplier: Multiplier,
    reduction: Reduction,
    way: Way,
}

/// How a product is reduced.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Interleaved,
    Separate,
    Hybrid,
    /// Hybrid scanning, with a part on the vector unit.
    Unified,
    Shifted,
}

pub fn plans(request: &Request) -> Result<Vec<Plan>, String> {
    let (prime, word) = (&request.prime, request.capabilities.word);
    let count = prime.bits().div_ceil(word.into()) as usize;
    limit_limbs(request, count, USUAL_MAX_WORDS)?;
    let bits = count as u32 * word;
    let limit = if prime * 4 <= pow2(bits) && request.pins.element.is_none() { prime * 2 } else { prime.clone() };
    let mut plans = Vec::new();
    let multiply = request.capabilities.multiply;
    for (product, multiplier) in Multiplier::all(request.capabilities, count) {
        let (is_columns, accumulates) =
            (multiplier.product == Product::Columns, multiplier.rows.step == Step::Accumulating);
        let is_split = multiply.is_split();
        let ways = [
            ("interleaved", Way::Interleaved, is_columns || multiplier.product == Product::Rows),
            ("separate", Way::Separate, !is_columns && count > 1),
            ("hybrid", Way::Hybrid, accumulates && count > 1),
            ("unified", Way::Unified, multiply == Multiply::AccumulatingWithVectors && count >= 8),
            ("shifted", Way::Shifted, is_split && !is_columns && blocks::saves_a_word(prime, word)),
        ];
        for (name, way, _) in ways.into_iter().filter(|(.., suits)| *suits) {
            let element = request.carried_element(&uniform_weights(word, count), limit.clone(), bits);
            let reduction = Reduction::new(prime, &limit, word, multiplier.rows);
            let (prime, limit) = (prime.clone(), limit.clone());
            let design = SaturatedMontgomery { prime, limit, element, multiplier, reduction, way };
            plans.push(Plan { product, ..Plan::plain(word, name, design) });
        }
    }
    Ok(plans)
}

impl SaturatedMontgomery {
    fn count(&self) -> usize {
        self.element.limbs.len()
    }

    /// product / R
    fn divide(&self, b: &mut Builder, product: &Number) -> Number {
        match self.way {
            Way::Interleaved | Way::Separate => self.reduction.divide(b, product),
            Way::Hybrid | Way::Unified => self.reduction.scan_in_strips(b, product, self.way == Way::Unified),
            Way::Shifted => self.reduction.divide_in_blocks(b, product),
        }
    }

    fn to_element(&self, b: &mut Builder, x: &Number) -> Number {
        words::reduce_by_halves(b, x.clone(), &self.limit, self.count()).unwrap_or_else(|| {
            b.refuse("the result would need many subtractions");
            x.clone()
        })
    }

    /// As `to_element`, for a number that may be many times p.
    fn to_element_from_afar(&self, b: &mut Builder, x: Number) -> Option<Number> {
        let is_far = x.range.max >= &self.limit * MAX_SUBTRACTED;
        let Some(mut near) = is_far.then(|| wide::less_a_multiple(b, self.multiplier.rows, &x, &self.prime)).flatten()
        else {
            return words::reduce_by_halves(b, x, &self.limit, self.count());
        };
        // The proof needs the words that were left out as 0, also after a further subtraction.
        let dropped = std::mem::take(&mut near.dropped);
        let element = words::reduce_by_halves(b, near, &self.limit, self.count())?;
        Some(Number { dropped: dropped + element.dropped.clone(), ..element })
    }
}

impl Arithmetic for SaturatedMontgomery {
    fn element(&self) -> &Encoding {
        &self.element
    }

    fn describe(&self, squaring: bool) -> String {
        let product = self.multiplier.describe(squaring, self.count());
        match (self.multiplier.product, self.way == Way::Interleaved && !squaring) {
            (Product::Columns, _) => format!("The {product}, and with Montgomery reduction merged in."),
            (_, true) => "A row of products, then a word of Montgomery reduction, in turn.".into(),
            (_, false) => format!("The whole {product}; then its Montgomery reduction."),
        }
    }

    fn dot(&self, b: &mut Builder, pairs: &[(&Number, &Number)]) -> Number {
        let quotient = if self.multiplier.product == Product::Columns {
            self.reduction.scan(b, pairs)
        } else if self.way == Way::Interleaved && pairs[0].0.limbs != pairs[0].1.limbs {
            self.reduction.interleave(b, pairs)
        } else {
            let product = self.multiplier.dot(b, pairs);
            self.divide(b, &product)
        };
        self.to_element(b, &quotient)
    }

    fn quadratic_product(&self, b: &mut Builder, factors: [[&Number; 2]; 2], nonresidue: i64) -> Option<[Number; 2]> {
        Some(self.multiplier.quadratic_product(b, factors, nonresidue, &self.prime).map(|part| {
            let quotient = self.divide(b, &part);
            self.to_element(b, &quotient)
        }))
    }

    fn loose_element(&self) -> Option<Encoding> {
        let bits = (self.prime.bits() as u32 + LOOSE_BITS).min(self.element.montgomery_bits);
        let loose = Encoding::carried(
            self.element.storage.clone(),
            self.element.bits,
            &self.element.weights(),
            Interval::unsigned(bits),
        );
        Some(Encoding { montgomery_bits: self.element.montgomery_bits, ..loose })
    }

    fn wide_product(&self, b: &mut Builder, x: &Number, y: &Number) -> Option<Number> {
        Some(self.multiplier.dot(b, &[(x, y)]))
    }

    fn wide_sum(&self, b: &mut Builder, terms: &[Multiple], reduce: bool) -> Option<Number> {
        let sum = wide::sum(b, self.multiplier.rows, terms, (&self.prime, self.count()));
        if !reduce {
            return Some(sum);
        }
        let quotient = self.divide(b, &sum);
        self.to_element_from_afar(b, quotient)
    }

    fn add(&self, b: &mut Builder, x: &Number, y: &Number) -> Number {
        let sum = words::add(b, x, y);
        self.to_element(b, &sum)
    }

    fn sub(&self, b: &mut Builder, x: &Number, y: &Number) -> Number {
        words::subtract_modulo(b, x, y, &self.limit)
    }

    fn combine(&self, b: &mut Builder, terms: &[Multiple], reduce: bool) -> Option<Number> {
        let sum = self.multiplier.rows.combine(b, terms, &self.prime);
        if reduce { self.to_element_from_afar(b, sum) } else { Some(sum) }
    }

    fn half(&self, b: &mut Builder, x: &Number, odd: Value) -> Number {
        words::half(b, x, odd, &self.prime)
    }

    fn absorb(&self, b: &mut Builder, integer: &Number) -> Number {
        let shift = self.element.montgomery_bits + b.word * integer.limbs.len() as u32;
        let factor = words::constant(b, &(pow2(shift) % &self.prime));
        let quotient = self.reduction.interleave(b, &[(integer, &factor)]);
        self.to_element(b, &quotient)
    }

    fn freeze(&self, b: &mut Builder, x: &Number) -> Number {
        words::reduce_below(b, x, &self.prime, self.count())
    }

    fn leave(&self, b: &mut Builder, x: &Number) -> Number {
        let integer = self.reduction.divide(b, x);
        self.freeze(b, &integer)
    }
}
