//! Spreads other work along one long chain, whose latency leaves the core's ports idle.
//!
//! A core looks only a few dozen instructions ahead, so it cannot do that by itself.

use super::graph::{Graph, Id, Kind, Node};

/// The other work ends when this share of the chain is done, since the chain's own end is crowded.
const SHARE: f64 = 0.98;
/// It goes in this many operations before each step halves g. Of all places in a step, that measures best on Zen 3.
const LEAD: usize = 5;

/// Whether the graph is a batch of divsteps beside the matrix of the last one.
pub fn has_side_work(graph: &Graph) -> bool {
    graph.nodes.iter().any(|node| node.kind == Kind::MulSigned)
}

/// `order`, but with the nodes that the longest chain does not need dealt out evenly among those that it does.
pub fn spread(graph: &Graph, dependencies: &[Vec<usize>], order: &[usize]) -> Vec<usize> {
    let is_on_chain = longest_chain(graph);
    let [chain, others] = [true, false].map(|wanted| {
        runs(&graph.nodes, &order.iter().copied().filter(|&index| is_on_chain[index] == wanted).collect::<Vec<_>>())
    });
    let count = |runs: &[Vec<usize>]| runs.iter().map(Vec::len).sum::<usize>() as f64;
    let pace = count(&others) / count(&chain) / SHARE;
    let (mut is_placed, mut merged) = (vec![false; graph.nodes.len()], Vec::new());
    let (mut others, mut credit) = (others.into_iter().peekable(), 0.0);
    let is_halving = |run: &Vec<usize>| graph.nodes[run[0]].flag_out.is_some() && graph.nodes[run[0]].kind != Kind::Add;
    for (at, run) in chain.iter().enumerate() {
        let is_gap = chain.get(at + LEAD).is_some_and(is_halving);
        let is_ready = |run: &Vec<usize>, is_placed: &[bool]| {
            run.iter().flat_map(|&index| &dependencies[index]).all(|need| is_placed[*need] || run.contains(need))
        };
        while let Some(other) = others.next_if(|it| is_gap && credit > 0.0 && is_ready(it, &is_placed)) {
            credit -= other.len() as f64;
            other.iter().for_each(|&index| is_placed[index] = true);
            merged.extend(other);
        }
        credit += pace * run.len() as f64;
        run.iter().for_each(|&index| is_placed[index] = true);
        merged.extend(run);
    }
    merged.extend(others.flatten());
    merged
}

/// For each node, whether the one with the longest line of ancestors needs it. A sum of two words counts as one node.
fn longest_chain(graph: &Graph) -> Vec<bool> {
    let (mut depths, mut deepest) = (vec![0; graph.values.len()], 0);
    for node in &graph.nodes {
        let depth = node.operands().map(|id| depths[id] + 1).max().unwrap_or(0);
        node.results().for_each(|id| (depths[id], deepest) = (depth, depth.max(deepest)));
    }
    let mut is_needed: Vec<bool> = depths.iter().map(|&depth| depth == deepest).collect();
    let is_on_chain = |node: &Node, is_needed: &[bool]| {
        node.results().any(|id| is_needed[id]) || node.flag_in.is_some_and(|flag| is_needed[flag])
    };
    let mut count = 0;
    loop {
        for node in graph.nodes.iter().rev() {
            if is_on_chain(node, &is_needed) {
                node.operands().chain(node.flag_out).for_each(|id| is_needed[id] = true);
            }
        }
        let before = std::mem::replace(&mut count, is_needed.iter().filter(|&&it| it).count());
        if count == before {
            return graph.nodes.iter().map(|node| is_on_chain(node, &is_needed)).collect();
        }
    }
}

/// Cuts `order` wherever no flag waits to be read.
fn runs(nodes: &[Node], order: &[usize]) -> Vec<Vec<usize>> {
    let last_reader = |flag: Id| order.iter().rposition(|&index| nodes[index].flag_in == Some(flag));
    let (mut runs, mut start, mut end) = (Vec::new(), 0, 0);
    for (at, &index) in order.iter().enumerate() {
        end = end.max(nodes[index].flag_out.and_then(last_reader).unwrap_or(at));
        if at >= end {
            runs.push(order[start..=at].to_vec());
            start = at + 1;
        }
    }
    runs
}
