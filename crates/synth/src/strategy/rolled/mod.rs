//! Montgomery form on limbs with spare bits, in loops: the code is small at any size of prime.
//!
//! One kernel multiplies, and takes any integer of the field's bytes as its first factor, so that conversions,
//! halving and small multiples are all calls of it with a constant.

mod karatsuba;
mod linear;
mod product;

use std::ops::RangeInclusive;

use limbsmith_ir::encoding::inverse_pow2;
use limbsmith_ir::formula::{Slot, Step};
use limbsmith_ir::{Constant, Encoding, Expression, Function, Module, Node, Operation, Optimize, Type, pow2};
use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use super::common::{self, as_words, canonical, carried_element, exported, formula, kernel, param, signature};
use super::modulus_digits::signed_digits;
use super::{Design, Plan};
use crate::Request;
use crate::builder::{digits, uniform_weights};

/// The limbs in the block of a strip. With more, compilers run out of registers.
const BLOCK: usize = 3;
/// The limbs in the block of a tile. Smaller ones load and store the columns too often, and larger ones gain little.
const TILE: RangeInclusive<usize> = 5..=7;
/// With fewer blocks, those on the diagonal outweigh what Karatsuba saves.
const FEWEST_KARATSUBA_BLOCKS: usize = 4;

struct Rolled {
    prime: BigInt,
    radix: u32,
    /// Signed if `sparse`.
    digits: Vec<BigInt>,
    /// Whether p has so few digits that the reduction names each, and needs no loop over them.
    sparse: bool,
    /// The limbs that are multiplied at once; it divides the count of limbs.
    block: usize,
    /// Whether products of differences stand in for half of the products.
    karatsuba: bool,
    element: Encoding,
    /// What the first factor may be.
    factor: Encoding,
}

impl Rolled {
    /// The design with these limbs, if no column overflows.
    fn new(request: &Request, count: usize, radix: u32, (block, karatsuba): (usize, bool)) -> Option<Self> {
        let (prime, word, weights) = (&request.prime, request.capabilities.word, uniform_weights(radix, count));
        let (_, signed) = signed_digits(prime, radix, count);
        let most_named = if request.optimize == Optimize::Size { 2 } else { (count / 4).clamp(2, 12) };
        let sparse = signed.iter().filter(|digit| !digit.is_zero()).count() <= most_named;
        let digits = if sparse { signed } else { digits(prime, &weights) };
        // The extra limb's worth stands for the carry.
        let column = (pow2(radix) * (count + 1) + digits.iter().map(BigInt::abs).sum::<BigInt>()) << radix;
        let room = 2 * word - u32::from(digits.iter().any(BigInt::is_negative));
        let bits = radix * count as u32;
        let (element, factor) = (
            carried_element(word, &weights, prime * 2, bits),
            carried_element(word, &weights, factor_limit(prime), bits),
        );
        (column < pow2(room)).then(|| Self {
            prime: prime.clone(),
            radix,
            digits,
            sparse,
            block,
            karatsuba,
            element,
            factor,
        })
    }

    fn count(&self) -> usize {
        self.digits.len()
    }

    fn has_tiles(&self) -> bool {
        self.block > BLOCK
    }

    /// The operation r = a·`factor`.
    fn times(factor: BigInt) -> Operation {
        Operation::Modular(Expression {
            nodes: vec![Node::Input(0), Node::Constant(factor), Node::Mul(0, 1)],
            outputs: vec![2],
        })
    }

    fn add_constant(&self, module: &mut Module, name: &str, summary: &str, residue: &BigInt) -> Slot {
        let words = self.element.encode(residue, &self.prime).expect("an element holds every residue");
        let (ty, words) = (Type::Number(self.element.clone()), words.into_iter().map(|word| word as u64).collect());
        module.constants.push(Constant { name: name.into(), summary: summary.into(), ty, words, choices: None });
        Slot::Constant(name.into())
    }

    /// `name` converts from `input`, through a kernel `cut` that makes limbs of it.
    fn conversion(
        &self,
        module: &mut Module,
        (name, cut): (&str, &str),
        input: &Encoding,
        radix: &Slot,
    ) -> Result<Function, String> {
        let operation = Self::times(inverse_pow2(self.element.montgomery_bits, &self.prime));
        let title = (cut, "Cuts the integer into limbs. Read in Montgomery form, they are too small by the factor R.");
        module.functions.push(kernel(
            self.element.bits,
            title,
            operation,
            signature(&self.factor, &[input]),
            |b, inputs| {
                let words = as_words(b, &inputs[0]);
                let limbs = b.repack_uniform(&words, self.radix);
                b.name_limbs(&limbs.limbs, "limb");
                limbs
            },
        )?);
        let steps =
            vec![Step::call(cut, [param(0), param(1)]), Step::call("product", [param(0), param(0), radix.clone()])];
        Ok(formula((name, ""), Operation::Convert, signature(&self.element, &[input]), None, steps))
    }
}

/// Above every element, every `uint32_t` and every integer of the field's bytes.
fn factor_limit(prime: &BigInt) -> BigInt {
    (prime * 2u8).max(pow2(prime.bits().next_multiple_of(8).max(32) as u32))
}

/// The fewest limbs that work, one by one, in strips and by Karatsuba.
pub fn plans(request: &Request) -> Result<Vec<Plan>, String> {
    let (word, pins) = (request.capabilities.word, &request.pins);
    let bits = (factor_limit(&request.prime) * 2u8 - 1u8).bits() as usize;
    let least = bits.div_ceil(word as usize - 2);
    // Few limbs, or a pinned layout, may not leave the choice.
    let least_tile = if pins.fix_layout() { BLOCK } else { (least / FEWEST_KARATSUBA_BLOCKS).min(*TILE.start()) };
    // Compilers vectorise strips of narrower words, and not tiles.
    let karatsuba_blocks = if word == 64 { least_tile..=*TILE.end() } else { BLOCK..=BLOCK };
    let products = [
        ("schoolbook", 1..=1, false, 0),
        ("strips", BLOCK..=BLOCK, false, 2 * BLOCK),
        ("karatsuba", karatsuba_blocks, true, FEWEST_KARATSUBA_BLOCKS * BLOCK),
    ];
    let plan = |(product, blocks, karatsuba, fewest): (_, RangeInclusive<usize>, bool, _)| {
        if fewest > 0 && (request.optimize == Optimize::Size || least < fewest) {
            return None;
        }
        let design = |count: usize| {
            let divides = |&block: &usize| {
                count.is_multiple_of(block) && (!karatsuba || count >= FEWEST_KARATSUBA_BLOCKS * block)
            };
            let block = blocks.clone().rfind(divides)?;
            let radix = pins.radix.map_or(bits.div_ceil(count) as u32, |radix| radix as u32);
            let fits = (2..=word - 2).contains(&radix)
                && count * radix as usize >= bits
                && pins.allow_layout(count, radix.into());
            fits.then(|| Rolled::new(request, count, radix, (block, karatsuba)))?
        };
        let design = (least..=2 * least + blocks.start()).find_map(design)?;
        Some(Plan { product, ..Plan::plain(design.radix, "separate", design) })
    };
    let plans: Vec<Plan> = products.into_iter().filter_map(plan).collect();
    if plans.is_empty() {
        Err("no limbs like the pinned ones keep a column inside the double word".into())
    } else {
        Ok(plans)
    }
}

impl Design for Rolled {
    fn element(&self) -> &Encoding {
        &self.element
    }

    fn mul(&self) -> Result<Function, String> {
        product::multiply(self)
    }

    fn sqr(&self) -> Result<Function, String> {
        if self.block > 1 { product::square(self) } else { self.mul() }
    }

    fn complete(&self, module: &mut Module) -> Result<(), String> {
        let (fe, prime, bits) = (&self.element, &self.prime, self.element.montgomery_bits);
        let radix = self.add_constant(module, "montgomery_radix", "R", &pow2(bits));
        let inverse = self.add_constant(module, "inverse_radix", "1/R", &inverse_pow2(bits, prime));
        let one_half = self.add_constant(module, "one_half", "1/2", &inverse_pow2(1, prime));
        let zero = self.add_constant(module, "nought", "0", &BigInt::ZERO);
        let call = |name, operation, inputs: usize, callee, [a, b]: [Slot; 2]| {
            exported(formula(
                (name, ""),
                operation,
                signature(fe, &vec![fe; inputs]),
                None,
                vec![Step::call(callee, [param(0), a, b])],
            ))
        };
        let sqr = if self.block > 1 {
            exported(self.sqr()?)
        } else {
            call("sqr", Operation::Sqr, 1, "product", [param(1), param(1)])
        };
        module.functions.extend([
            self.mul()?,
            call("mul", Operation::Mul, 2, "product", [param(1), param(2)]),
            sqr,
            exported(linear::add(self)?),
            exported(linear::sub(self)?),
            call("neg", Operation::Neg, 1, "sub", [zero, param(1)]),
            call("half", Operation::Half, 1, "product", [param(1), one_half]),
            exported(common::dot2_by_calls(fe)),
        ]);
        let from_u32 = self.conversion(module, ("from_u32", "cut_u32"), &Encoding::any_u32(), &radix)?;
        let decode =
            self.conversion(module, ("decode", "cut_bytes"), &Encoding::any_bytes(module.byte_count()), &radix)?;

        let (frozen, integer) = (canonical(module, bits), canonical(module, 0));
        let steps =
            vec![Step::call("product", [param(0), param(1), inverse]), Step::call("least_value", [param(0), param(0)])];
        module.functions.extend([
            exported(from_u32),
            decode,
            exported(common::mul_u32_by_calls(fe)),
            linear::freeze(self, "freeze", &frozen, Operation::Convert)?,
            linear::freeze(self, "least_value", &integer, Self::times(pow2(bits) % prime))?,
            formula(
                ("to_integer", "The residue, in [0, p)."),
                Operation::Convert,
                signature(&integer, &[fe]),
                None,
                steps,
            ),
        ]);
        common::complete(module, true)
    }
}
