//! The back end for x86-64 with BMI2 and ADX. Nothing here is trusted: the checker reads the printed result.
//!
//! `select` turns a kernel into a graph, and `order` lines its nodes up. From any such order, `flags` and `allocate`
//! make a program, which `model` times. `search` varies the order and keeps the fastest.

mod allocate;
mod flags;
mod graph;
mod instruction;
mod model;
mod order;
mod registers;
mod search;
mod select;

use limbsmith_ir::Function;

use self::graph::Kind;
pub use self::instruction::{Address, Binary, Flag, Instruction, Operand, Program, Register, Shift};
use self::registers::RegisterSet;
use self::search::Schedule;
use crate::Estimate;

/// Beyond this many operations, straight-line code has outgrown the instruction cache.
const MAX_NODES: usize = 8000;

/// A frame within one page cannot step over the stack's guard page.
const MAX_SLOTS: usize = 496;

/// Why a function cannot be compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unsupported(&'static str);

#[derive(Clone, Debug)]
pub struct Options {
    /// Callee-saved registers that the program must not touch.
    pub reserved: Vec<Register>,
    /// How long to search, in nodes placed. It is a count and not a time, so every host finds the same program.
    pub effort: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { reserved: Vec::new(), effort: 120_000 }
    }
}

/// Compiles a well-formed kernel without loops, whose parameters are structs of 64-bit limbs.
pub fn compile(function: &Function, options: &Options) -> Result<Program, Unsupported> {
    if !options.reserved.iter().all(|register| register.is_callee_saved()) {
        return Err(Unsupported("only callee-saved registers can be reserved"));
    }
    let pool = Register::ALL.into_iter().filter(|register| !options.reserved.contains(register)).collect();
    let (graph, first) = draft(function, pool)?;
    let fallback = first.program.clone();
    let best = search::improve(&graph, first, pool, options.effort).program;
    Ok(if best.slots <= MAX_SLOTS { best } else { fallback })
}

/// The cost of `function` as assembly, or `None` if this back end cannot compile it.
pub fn estimate(function: &Function) -> Option<Estimate> {
    let (graph, first) = draft(function, Register::ALL.into_iter().collect()).ok()?;
    let products = graph.nodes.iter().filter(|node| matches!(node.kind, Kind::Mul | Kind::MulWide)).count();
    Some(Estimate { cycles: first.cycles, products })
}

fn draft(function: &Function, pool: RegisterSet) -> Result<(graph::Graph, Schedule), Unsupported> {
    let graph = select::select(function)?;
    if graph.nodes.len() > MAX_NODES {
        return Err(Unsupported("it is too long for straight-line code"));
    }
    let first = search::first(&graph, pool);
    if first.program.slots > MAX_SLOTS {
        return Err(Unsupported("it needs more than a page of stack"));
    }
    Ok((graph, first))
}
