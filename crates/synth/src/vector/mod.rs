//! Arithmetic in vectors: the 4-way Montgomery ladders, and lanes of independent elements.
//!
//! `builder` and `row` write vector programs. `limbs`, `words` and `halves` are the kinds of `field` in them, `pairs` packs
//! limbs densely, and `lanewise` compiles formulas. `ladder` and `lanes` build the API on them, and `arrays`
//! the blocks of slices.

mod arrays;
mod builder;
mod calls;
mod field;
mod guard;
mod halves;
mod ladder;
mod lanes;
mod lanewise;
mod limbs;
mod nodes;
mod pairs;
mod row;
mod transfer;
mod words;

use limbsmith_ir::{Body, Function};

pub(crate) use self::arrays::Arrays;
pub use self::guard::Guard;
pub(crate) use self::ladder::Ladders;
pub use self::ladder::{LadderChoice, LadderOptions};
pub use self::lanes::add_lanes;
use crate::ModuleBuilder;
use crate::module_builder::cycles;

/// Of the programs that do one job, this many of the shortest are scheduled and priced.
const FINALISTS: usize = 5;

/// What one call of a vector program takes.
#[derive(Clone, Copy)]
pub struct Cost {
    /// They are infinite for a program that cannot be compiled.
    pub cycles: f64,
    pub stack_bytes: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Costs<'a> {
    /// `None` where the target has no vectors.
    pub vector: Option<&'a dyn Fn(&Function) -> Cost>,
    /// Whether it has vectors of 128 bits, beside those of 256.
    pub has_short_vectors: bool,
}

impl Costs<'_> {
    /// The estimated cycles of a call of the helper `name`, which may run both kernels and vector programs.
    fn of_call(&self, module: &ModuleBuilder, name: &str) -> f64 {
        cycles(module.module(), &module.name(name), &|function| match (&function.body, self.vector) {
            (Body::Vector(_), Some(cost)) => cost(function).cycles,
            _ => module.kernel_cycles(function),
        })
    }

    fn compiles(&self, function: &Function) -> bool {
        self.vector.is_some_and(|cost| cost(function).cycles.is_finite())
    }

    fn stack_of(&self, function: &Function) -> usize {
        self.vector.map_or(0, |cost| cost(function).stack_bytes)
    }
}

/// The operations of a vector program, constants and loads aside.
fn size(function: &Function) -> usize {
    let Body::Vector(program) = &function.body else { return 0 };
    program.ops.iter().filter(|op| !op.operands().is_empty()).count()
}

/// The fastest of `programs`, with its estimated cycles. `None` if there is none, or the target has no vectors.
fn cheapest<T>(programs: impl Iterator<Item = (T, Function)>, costs: &Costs) -> Option<(T, Function, f64)> {
    let cost = costs.vector?;
    let mut programs: Vec<(T, Function)> = programs.collect();
    programs.sort_by_cached_key(|(_, program)| size(program));
    let priced = programs.into_iter().take(FINALISTS).map(|(plan, program)| {
        let cycles = cost(&program).cycles;
        (plan, program, cycles)
    });
    priced.filter(|it| it.2.is_finite()).min_by(|a, b| a.2.total_cmp(&b.2))
}
