//! The ways to represent and multiply field elements. A strategy is a file and a line in [`STRATEGIES`].

mod byte_loops;
mod columns;
pub(crate) mod common;
mod limbs;
mod modulus_digits;
mod montgomery;
mod one_word;
mod rolled;
mod rolled_words;
mod saturated_montgomery;
mod saturated_solinas;
mod solinas;
mod straight;
mod tiled;
mod words;

use std::sync::Arc;

use limbsmith_ir::{Encoding, Function};

pub use self::straight::Arithmetic;
use crate::ModuleBuilder;
use crate::{Piece, Request};

/// A representation with all its choices made.
pub trait Design: Send + Sync {
    fn element(&self) -> &Encoding;
    /// The kernel that multiplies, or why there can be none.
    fn mul(&self) -> Result<Function, String>;
    fn sqr(&self) -> Result<Function, String>;
    /// Adds all of the arithmetic to `module`.
    fn complete(&self, module: &mut ModuleBuilder) -> Result<(), String>;
    /// A kernel for one step of a formula, if the design can make one for these bounds.
    fn piece(&self, _piece: &Piece, _inputs: &[&Encoding]) -> Option<Function> {
        None
    }
    /// Its steps on numbers, if its code is a straight line.
    fn arithmetic(&self) -> Option<&dyn Arithmetic> {
        None
    }
}

/// A design, and the names of its choices.
pub struct Plan {
    pub radix: f64,
    pub product: &'static str,
    pub reduction: &'static str,
    pub carry: &'static str,
    pub design: Arc<dyn Design>,
}

impl Plan {
    /// A plan with the plain product and carries.
    fn plain(radix: u32, reduction: &'static str, design: impl Design + 'static) -> Self {
        Self { radix: radix.into(), product: "schoolbook", reduction, carry: "sequential", design: Arc::new(design) }
    }
}

pub struct Strategy {
    pub name: &'static str,
    summary: &'static str,
    /// Whether its code has loops, and so stays small.
    pub rolled: bool,
    /// What is worth trying, or why nothing is.
    pub plans: fn(&Request) -> Result<Vec<Plan>, String>,
}

pub const STRATEGIES: &[Strategy] = &[
    Strategy {
        name: "one-word",
        summary: "one reduced word, in Montgomery form",
        rolled: false,
        plans: one_word::plans,
    },
    Strategy {
        name: "solinas",
        summary: "limbs with spare bits; folds with 2^k = c for p = 2^k - c",
        rolled: false,
        plans: solinas::plans,
    },
    Strategy {
        name: "montgomery",
        summary: "limbs with spare bits, in Montgomery form; skips the zero and simple digits of p",
        rolled: false,
        plans: montgomery::plans,
    },
    Strategy {
        name: "saturated-solinas",
        summary: "full words; folds with 2^k = c for p = 2^k - c",
        rolled: false,
        plans: saturated_solinas::plans,
    },
    Strategy {
        name: "saturated-montgomery",
        summary: "full words, in Montgomery form, reduced word by word",
        rolled: false,
        plans: saturated_montgomery::plans,
    },
    Strategy {
        name: "rolled-montgomery",
        summary: "as montgomery, in loops: for small code and for large primes",
        rolled: true,
        plans: rolled::plans,
    },
    Strategy {
        name: "rolled-words",
        summary: "full words in Montgomery form, with the product as a loop of UMAAL: for small code on 32-bit ARM",
        rolled: true,
        plans: rolled_words::plans,
    },
    Strategy {
        name: "tiled-montgomery",
        summary: "full words in Montgomery form, in loops over tiles: for large primes on x86-64 with ADX",
        rolled: true,
        plans: tiled::plans,
    },
];

/// A value of `--strategy`, `--product`, `--reduction` or `--carry`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Method {
    pub option: &'static str,
    pub name: &'static str,
    pub summary: &'static str,
}

const CHOICES: &[(&str, &str, &str)] = &[
    ("product", "schoolbook", "every limb by every limb; a square needs about half"),
    ("product", "columns", "full words, column by column: for targets with no second carry flag"),
    ("product", "karatsuba", "fewer products and more additions: n(n+1)/2 of limbs, or three halves of full words"),
    ("product", "comba-karatsuba", "on AArch64: Karatsuba on blocks that are multiplied column by column"),
    ("product", "comba-karatsuba-2", "the same, with two levels of Karatsuba"),
    ("product", "subtractive", "on ARM: Karatsuba on the differences of the halves, which do not grow"),
    ("product", "halves", "on AArch64 with a slow multiplier: four products of 32 bits for each of 64"),
    ("product", "subtractive-halves", "subtractive Karatsuba on those"),
    ("product", "lanes", "on AArch64 with a slow multiplier: most products of words in pairs on NEON"),
    ("product", "operand-caching", "with UMAAL: a strip of one factor stays in registers while the other passes by"),
    ("product", "unified", "on ARMv7 with NEON: subtractive Karatsuba, with the middle product on NEON (Seo et al.)"),
    ("product", "side-by-side", "on ARMv7 with NEON: some words of one factor on NEON, and the rest with UMAAL"),
    ("product", "granger-scott", "Karatsuba merged with the fold, for Mersenne and Crandall primes"),
    ("product", "golden", "three half-size products, for p = 2^2m - 2^m - 1"),
    ("product", "strips", "loops in which three limbs at a time slide along the other factor"),
    ("reduction", "operand", "the fold's constant is multiplied into an operand first"),
    ("reduction", "aligned", "as operand, and scaled so that the high word of a column is its carry"),
    ("reduction", "column", "each high column is summed, then multiplied and merged into a low one"),
    ("reduction", "split", "each high column is split into limbs first, for a constant too wide for the others"),
    ("reduction", "schoolbook", "Montgomery reduction column by column, with one product for each digit of p"),
    ("reduction", "karatsuba", "Montgomery reduction by arbitrary-degree Karatsuba, for dense primes"),
    ("reduction", "interleaved", "one word of Montgomery reduction after each row or column of products"),
    ("reduction", "separate", "the whole product first, then its reduction"),
    ("reduction", "hybrid", "with UMAAL: Montgomery reduction by hybrid scanning, a strip of words at a time"),
    ("reduction", "unified", "the same, with part of the products on NEON (Seo et al.)"),
    ("reduction", "shifted", "on AArch64, for p = c*2^k - 1: blocks of words times c alone, and then a shift"),
    (
        "reduction",
        "shifts",
        "the whole product first, then folds by shifts and additions, for a long and sparse c or a Mersenne prime",
    ),
    ("reduction", "subtractive", "Montgomery reduction that subtracts its multiple of p"),
    (
        "reduction",
        "premultiplied",
        "the same in one word, where 1/p goes into the second factor first, for a shorter wait",
    ),
    ("carry", "sequential", "one chain from the lowest limb up"),
    ("carry", "interleaved", "two chains at once, from the bottom and from the middle"),
    ("carry", "type-a", "all columns at once, then one chain on single words (Nath and Sarkar)"),
    ("carry", "type-b", "all columns at once, twice (Nath and Sarkar)"),
];

/// Everything that an option can pin.
pub fn methods() -> Vec<Method> {
    let strategies = STRATEGIES.iter().map(|strategy| ("strategy", strategy.name, strategy.summary));
    strategies.chain(CHOICES.iter().copied()).map(|(option, name, summary)| Method { option, name, summary }).collect()
}

/// Refuses straight-line code of more than `usual` limbs, which compiles slowly and outgrows the instruction cache.
/// A user who pins the strategy gets up to three times as many.
fn limit_limbs(request: &Request, limbs: usize, usual: usize) -> Result<(), String> {
    match if request.pins.strategy.is_some() { 3 * usual } else { usual } {
        limit if limbs > limit => {
            Err(format!("it needs at least {limbs} limbs, and its straight-line code stops at {limit}"))
        }
        _ => Ok(()),
    }
}
