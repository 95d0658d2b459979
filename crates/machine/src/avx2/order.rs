//! Orders the instructions.
//!
//! The terms of columns keep the program's order. Any other instruction that ends the life of a value moves up to where
//! its sources are ready, so that carries and shuffles run among the products of the phase before. Moving more than
//! that costs more in spills than it gains.

use super::instruction::Operand;
use super::select::{Graph, Kind};

/// How many places after a product its users stand, for each order that is tried. Other latencies are in proportion.
pub const DELAYS: [usize; 2] = [0, 3];
/// Longer ones overlap the work on neighbouring vectors of an array.
pub const DELAYS_ON_ARRAYS: [usize; 3] = [18, 12, 3];

/// The live nodes that are instructions.
pub fn order(graph: &Graph, delay: usize) -> Vec<usize> {
    let mut places = vec![0; graph.nodes.len()];
    let is_instruction = |&index: &usize| graph.is_live(index) && !matches!(graph.nodes[index].kind, Kind::Given(_));
    let mut order: Vec<usize> = (0..graph.nodes.len()).filter(is_instruction).collect();
    for (own, &index) in order.iter().enumerate() {
        let node = &graph.nodes[index];
        let ready = |&source: &usize| match graph.nodes[source].kind {
            Kind::Compute(opcode, _) => places[source] + opcode.timing().2 * delay / 3,
            _ => 0,
        };
        let ready = node.sources.iter().map(ready).max().unwrap_or(0);
        let ends = |&source: &usize| {
            matches!(graph.nodes[source].kind, Kind::Compute(..)) && graph.nodes[source].users[0] == index
        };
        places[index] = match node.kind {
            Kind::Store(param, row) => ready.max(last_read(graph, &places, param, row)),
            _ if !graph.is_anchored(index) && node.sources.iter().any(ends) => ready,
            _ => ready.max(own),
        };
    }
    order.sort_by_key(|&index| places[index]);
    order
}

/// The last place that reads what a store to this row may overwrite.
fn last_read(graph: &Graph, places: &[usize], param: usize, row: usize) -> usize {
    let overwritten = |kind: &Kind| matches!(*kind, Kind::Given(Operand::Row(input, own)) if own == row && graph.may_alias[param][input]);
    let readers = graph.nodes.iter().filter(|node| overwritten(&node.kind)).flat_map(|node| &node.users);
    readers.map(|&reader| places[reader]).max().unwrap_or(0)
}
