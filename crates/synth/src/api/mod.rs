//! The functions of the API that are the same for every strategy, built on the strategy's kernels.

pub(crate) mod batch;
pub(crate) mod builder;
mod bytes;
pub(crate) mod constants;
mod power;
mod predicates;
pub(crate) mod term;

use limbsmith_ir::{Body, Encoding, Function, Module, Optimize, Type};

pub(crate) use power::{lookup, square_repeatedly};

use crate::{invert, sqrt};

pub(crate) struct Context<'a> {
    /// The width of a limb.
    pub word: u32,
    pub optimize: Optimize,
    /// The estimated cycles of a kernel.
    pub costs: &'a dyn Fn(&Function) -> f64,
}

/// Adds the rest of the API to a module that has a strategy's functions.
pub(crate) fn complete(module: &mut Module, context: &Context) {
    let costs = Costs::of(module, context);
    constants::zero_and_one(module, context);
    bytes::add(module);
    predicates::add(module);
    power::add(module, context, &costs);
    invert::add(module, context, &costs);
    batch::add(module, context);
    sqrt::add(module, context, &costs);
}

/// The estimated cycles of the operations that decide between methods.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Costs {
    pub mul: f64,
    pub sqr: f64,
    pub select: f64,
}

impl Costs {
    pub fn of(module: &Module, context: &Context) -> Self {
        let cycles = |name| context.cycles(module, name).max(1.0);
        Self { mul: cycles("mul"), sqr: cycles("sqr"), select: cycles("select") }
    }
}

impl Context<'_> {
    pub fn is_small(&self) -> bool {
        self.optimize == Optimize::Size
    }

    /// The estimated cycles of a kernel or formula.
    pub fn cycles(&self, module: &Module, name: &str) -> f64 {
        let function = module.function(name).expect("a callee is added before its use");
        match &function.body {
            Body::Formula(_, formula) => {
                formula.steps.iter().map(|step| f64::from(step.repeat) * self.cycles(module, &step.callee)).sum()
            }
            _ => (self.costs)(function),
        }
    }
}

pub(crate) fn element(module: &Module) -> Type {
    Type::Number(module.element.clone())
}

/// How many bytes of memory an element takes.
pub(crate) fn element_bytes(module: &Module) -> usize {
    module.element.limbs.len() * module.element.bits as usize / 8
}

/// What the strategy's function `name` gives as its first output.
pub(crate) fn result_of(module: &Module, name: &str) -> Encoding {
    let result = module.function(name).and_then(|function| function.params.first()?.encoding());
    result.expect("every strategy has this function").clone()
}

#[cfg(test)]
mod tests;
