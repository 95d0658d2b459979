//! Montgomery form on full words, for large primes on a target with two chains of carries.
//!
//! The words are cut into blocks. A *tile* is the product of two blocks, whose sum stays in registers; loops run one
//! tile after another. All but the product and the square is as in `rolled_words`.

mod karatsuba;
mod memory;
mod reduction;
mod tile;

use std::ops::RangeInclusive;

use limbsmith_ir::kernel::Array;
use limbsmith_ir::{Encoding, Function, Operation, Optimize, Spec};

use self::memory::Span;
use self::tile::Tiles;
use super::common::signature;
use super::rolled_words::RolledWords;
use super::{Design, Plan};
use crate::builder::{Builder, Sum};
use crate::{ModuleBuilder, Request};

/// The words of a block. A longer sum would not fit in the registers beside the addresses.
const BLOCK: RangeInclusive<usize> = 5..=8;
/// Up to here, straight-line code fits the processor's cache of decoded instructions.
const FEWEST_WORDS: usize = 16;
const MOST_LEVELS: u32 = 3;
/// A square has half the products to save, so Karatsuba stops at longer parts.
const FEWEST_WORDS_OF_A_SQUARE: usize = 24;

struct Tiled {
    field: RolledWords,
    block: usize,
    /// How often Karatsuba halves a product.
    levels: u32,
}

pub fn plans(request: &Request) -> Result<Vec<Plan>, String> {
    let (target, pins) = (request.capabilities, &request.pins);
    let least = request.prime.bits().div_ceil(target.word.into()) as usize;
    if !target.loops_in_assembly || target.carry_chains < 2 {
        return Err("it is assembly inside C, on the x86-64 targets with ADX".into());
    } else if least < FEWEST_WORDS {
        return Err(format!("it takes {FEWEST_WORDS} words or more"));
    } else if request.optimize == Optimize::Size && pins.strategy.is_none() {
        return Err("it is for --optimize speed; pin it to get it anyway".into());
    }
    let plan = |(product, levels): (_, RangeInclusive<u32>)| {
        let shapes = levels.flat_map(|levels| BLOCK.map(move |block| (block, levels)));
        let designs = shapes.filter_map(|(block, levels)| {
            let count = least.next_multiple_of(block << levels);
            let design = || Tiled { field: RolledWords::new(request, count), block, levels };
            pins.allow_layout(count, target.word.into()).then(design)
        });
        let design = designs.min_by(|a, b| a.cycles().total_cmp(&b.cycles()))?;
        Some(Plan { product, ..Plan::plain(target.word, "separate", design) })
    };
    let plans: Vec<Plan> =
        [("schoolbook", 0..=0), ("karatsuba", 1..=MOST_LEVELS)].into_iter().filter_map(plan).collect();
    if plans.is_empty() { Err("the pinned limbs are no whole number of blocks".into()) } else { Ok(plans) }
}

impl Tiled {
    fn count(&self) -> usize {
        self.field.element.limbs.len()
    }

    /// A rough time of a product, to choose the block and the levels by.
    fn cycles(&self) -> f64 {
        let (count, block) = (self.count() as f64, self.block as f64);
        let (per_product, growth) = (1.25 + 1.5 / block, 1.5f64.powi(self.levels as i32));
        let part = count / f64::from(1 << self.levels);
        let reduction = count * reduction::products_for_each_word(&self.field, self.block) as f64;
        // Each row of tiles has its set-up, and each level of Karatsuba its sums.
        let rows = growth * count / block;
        (growth * count * part + reduction) * per_product + 25.0 * rows + 25.0 * count * (growth - 1.0)
    }

    /// The kernel that multiplies these inputs, which are one or two.
    fn kernel(&self, inputs: &[&Encoding], levels: u32) -> Builder {
        let element = &self.field.element;
        let mut b = Builder::new(element.bits, signature(&[&[element], inputs].concat()));
        let tiles = Tiles::new(&mut b, self.block);
        let factors: Vec<Span> = (1..=inputs.len()).map(|param| Span::whole(Array::Param(param))).collect();
        let product = karatsuba::product(&mut b, &tiles, &factors, self.count(), levels);
        reduction::reduce(&mut b, &tiles, &self.field, product, Sum::input(1) * Sum::input(inputs.len()));
        b
    }
}

impl Design for Tiled {
    fn element(&self) -> &Encoding {
        &self.field.element
    }

    fn mul(&self) -> Result<Function, String> {
        let b = self.kernel(&[&self.field.factor, &self.field.element], self.levels);
        b.finish("product", "The whole product, in tiles; then its Montgomery reduction.", Operation::Mul)
    }

    fn sqr(&self) -> Result<Function, String> {
        let levels = (0..=self.levels).rfind(|levels| self.count() >> levels >= FEWEST_WORDS_OF_A_SQUARE).unwrap_or(0);
        let b = self.kernel(&[&self.field.element], levels);
        b.finish(Spec::Sqr, "The whole square, in tiles; then its Montgomery reduction.", Operation::Sqr)
    }

    fn complete(&self, module: &mut ModuleBuilder) -> Result<(), String> {
        self.field.complete_with(module, self.mul()?, Some(self.sqr()?))
    }
}
