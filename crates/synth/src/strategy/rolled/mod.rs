//! Montgomery form on limbs with spare bits, in loops: the code is small at any size of prime.
//!
//! One kernel multiplies, and takes any integer of the field's bytes as its first factor, so that conversions,
//! halving and small multiples are all calls of it with a constant.

mod karatsuba;
mod linear;
mod product;

use std::ops::RangeInclusive;

use limbsmith_ir::encoding::inverse_pow2;
use limbsmith_ir::formula::Slot;
use limbsmith_ir::{Encoding, Function, Operation, Optimize, Spec, pow2};
use num_bigint::BigInt;
use num_traits::{Signed, Zero};

pub(super) use self::linear::table;
use super::common::{self, as_words, canonical, formula, kernel, param};
use super::modulus_digits::signed_digits;
use super::{Design, Plan};
use crate::Request;
use crate::api::constants;
use crate::builder::{digits, uniform_weights};
use crate::{ModuleBuilder, Role};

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
            request.carried_element(&weights, prime * 2, bits),
            request.carried_element(&weights, factor_limit(prime), bits),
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
}

/// Adds the function in `role` that converts from `input`, and the kernel `cut` that makes a `factor` for it.
pub(super) fn add_conversion(
    module: &mut ModuleBuilder,
    factor: &Encoding,
    (role, cut): (Role, &str),
    input: &Encoding,
) -> Result<(), String> {
    let operation = Operation::times(inverse_pow2(factor.montgomery_bits, module.prime()));
    let title = (cut, "Cuts the integer into limbs. Read in Montgomery form, they are too small by the factor R.");
    let radix = factor.montgomery_bits / factor.limbs.len() as u32;
    module.add(kernel(factor.bits, title, operation, &[factor, input], |b, inputs| {
        let words = as_words(b, &inputs[0]);
        let limbs = b.repack_uniform(&words, radix);
        b.name_limbs(&limbs.limbs, "limb");
        limbs
    })?);
    add_conversion_by(module, (role, cut), input);
    Ok(())
}

/// The same, where `cut` is there.
pub(super) fn add_conversion_by(module: &mut ModuleBuilder, (role, cut): (Role, &str), input: &Encoding) {
    let radix = Slot::Constant(module.name("montgomery_radix"));
    let steps = vec![module.step(cut, [param(0), param(1)]), module.step("product", [param(0), param(0), radix])];
    module.add(formula((role, ""), Operation::Convert, &[module.element(), input], &[], steps));
}

/// Adds the kernels `product`, `add` and `sub`, and the arithmetic and constants that are built on them.
pub(super) fn add_by_product(module: &mut ModuleBuilder, [product, add, sub]: [Function; 3], sqr: Option<Function>) {
    let (fe, prime, bits) = (module.element(), module.prime(), module.element().montgomery_bits);
    let mut constant = |name, summary, residue: BigInt| {
        constants::add_element(module, name, summary, &residue);
        Slot::Constant(module.name(name))
    };
    constant("montgomery_radix", "R", pow2(bits));
    constant("inverse_radix", "1/R", inverse_pow2(bits, prime));
    let (one_half, zero) = (constant("one_half", "1/2", inverse_pow2(1, prime)), constant("nought", "0", 0.into()));
    let call = |spec, operation, inputs: usize, callee: Role, [a, b]: [Slot; 2]| {
        formula((spec, ""), operation, &vec![fe; 1 + inputs], &[], vec![module.step(callee, [param(0), a, b])])
    };
    module.add_all([
        product,
        call(Spec::Mul, Operation::Mul, 2, "product".into(), [param(1), param(2)]),
        sqr.unwrap_or_else(|| call(Spec::Sqr, Operation::Sqr, 1, "product".into(), [param(1), param(1)])),
        add,
        sub,
        call(Spec::Neg, Operation::Neg, 1, Spec::Sub.into(), [zero, param(1)]),
        call(Spec::Half, Operation::Half, 1, "product".into(), [param(1), one_half]),
        common::dot2_by_calls(module),
    ]);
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

    fn complete(&self, module: &mut ModuleBuilder) -> Result<(), String> {
        let (fe, prime, bits) = (&self.element, &self.prime, self.element.montgomery_bits);
        let sqr = (self.block > 1).then(|| self.sqr()).transpose()?;
        add_by_product(module, [self.mul()?, linear::add(self)?, linear::sub(self)?], sqr);
        add_conversion(module, &self.factor, (Spec::FromU32.into(), "cut_u32"), &Encoding::any_u32())?;
        let bytes = Encoding::any_bytes(module.byte_count());
        add_conversion(module, &self.factor, ("decode".into(), "cut_bytes"), &bytes)?;

        let (frozen, integer) = (canonical(module, bits), canonical(module, 0));
        let steps = vec![
            module.step("product", [param(0), param(1), Slot::Constant(module.name("inverse_radix"))]),
            module.step("least_value", [param(0), param(0)]),
        ];
        module.add_all([
            common::scale_by_calls(module, Spec::MulU32, Spec::FromU32, &Encoding::any_u32()),
            linear::freeze(self, "freeze", &frozen, Operation::Convert)?,
            linear::freeze(self, "least_value", &integer, Operation::times(pow2(bits) % prime))?,
            formula(("to_integer", "The residue, in [0, p)."), Operation::Convert, &[&integer, fe], &[], steps),
        ]);
        common::complete(module, true)
    }
}
