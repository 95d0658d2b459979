//! Compiles vector programs for AVX2: `select` instructions, `order` them, `allocate` registers, and ask the `model`.

mod allocate;
mod instruction;
mod model;
mod order;
mod select;

use limbsmith_ir::{Body, Function};

pub use self::instruction::{Instruction, Opcode, Operand};

/// A vector program as instructions.
pub struct Listing {
    pub body: Vec<Instruction>,
    /// Each stands before the instruction at its index.
    pub comments: Vec<(usize, String)>,
    /// How many vectors are kept on the stack.
    pub slots: usize,
    /// The estimated time of each call in a dependent chain.
    pub cycles: f64,
}

/// The fastest listing found, or `None` if `function` is no program on 256-bit vectors.
pub fn compile(function: &Function) -> Option<Listing> {
    let Body::Vector(program) = &function.body else { return None };
    let graph = (program.halves == 8).then(|| select::select(&function.params, program))?;
    let listing = |&delay| {
        let order = order::order(&graph, delay);
        let (body, slots, starts) = allocate::allocate(&graph, &order);
        let comment = |(value, text): &(limbsmith_ir::vector::Value, String)| {
            let first = order.iter().position(|&node| graph.nodes[node].origin >= value.0 && graph.is_anchored(node));
            (first.filter(|_| value.0 > 0).map_or(0, |place| starts[place]), text.clone())
        };
        Listing { cycles: model::cycles(&body), body, comments: program.comments.iter().map(comment).collect(), slots }
    };
    let delays = if graph.is_on_arrays { &order::DELAYS_ON_ARRAYS[..] } else { &order::DELAYS };
    delays.iter().map(listing).min_by(|a, b| a.cycles.total_cmp(&b.cycles))
}
