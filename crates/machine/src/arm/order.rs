//! Puts the nodes in an order: first one in which the carry flag serves a chain at a time, then one that hides latency.

use std::collections::HashMap;

use super::Core;
use super::code::{Class, Code, Node, Origin};
use super::instruction::Operand;
use crate::schedule::graph::{self, Graph, Id, Kind};
use crate::schedule::order::{Style, arrange};

/// Leaves the nodes that the results need, in an order that works. Any that reads the flag then finds it set.
pub fn line_up(code: &mut Code) {
    keep_needed(code);
    let sketch = Graph {
        values: vec![graph::Origin::Computed; code.values.len()],
        nodes: code.nodes.iter().map(sketch).collect(),
        ..Graph::default()
    };
    let order = arrange(
        &sketch,
        &dependencies(code),
        Style { early_products: false, weave: false, is_even: false, two_chains: false },
    );
    code.nodes = order.into_iter().map(|index| code.nodes[index].clone()).collect();
    keep_flags(code);
}

fn keep_needed(code: &mut Code) {
    let all = std::mem::take(&mut code.nodes);
    let mut producers = vec![None; code.values.len()];
    for (index, node) in all.iter().enumerate() {
        node.writes().chain(node.flag_out).for_each(|id| producers[id] = Some(index));
    }
    let needs = |index: usize| all[index].reads().chain(all[index].flag_in).filter_map(|id| producers[id]);
    let mut pending: Vec<usize> = (0..all.len()).filter(|&index| all[index].stores.is_some()).collect();
    pending.extend(code.returned.and_then(|id| producers[id]));
    let mut is_waiting = vec![false; all.len()];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_waiting[index], true) {
            pending.extend(needs(index));
        }
    }
    pending = (0..all.len()).filter(|&index| is_waiting[index]).collect();
    pending.sort_by_key(|&index| std::cmp::Reverse((all[index].stores.is_some(), all[index].position, index)));
    while let Some(&index) = pending.last() {
        if let Some(need) = needs(index).find(|&need| is_waiting[need]) {
            pending.push(need);
            continue;
        }
        pending.pop();
        if std::mem::take(&mut is_waiting[index]) {
            let mut node = all[index].clone();
            // A result that another node now gives still needs a register to land in.
            for operand in &mut node.operands {
                if let Operand::Register(it, _) = operand {
                    it.written =
                        it.written.map(|id| if producers[id] == Some(index) { id } else { code.fresh(Class::General) });
                }
            }
            code.nodes.push(node);
        }
    }
}

/// What the shared ordering needs to know of a node: whether it stores, and what it does with the flag.
fn sketch(node: &Node) -> graph::Node {
    let (adds, flag_out) = (node.mnemonic.starts_with("ad"), node.flag_out);
    let kind = match node.flag_in.or(flag_out) {
        _ if node.stores.is_some() => Kind::Store { param: 0, limb: 0 },
        Some(_) if adds => Kind::Add,
        Some(_) if flag_out.is_some() => Kind::Sub,
        _ => Kind::Copy,
    };
    graph::Node { flag_out, destroys_flags: kind == Kind::Sub, ..graph::Node::new(kind, None, None, node.flag_in) }
}

/// For each node, the earlier ones that must run before it.
fn dependencies(code: &Code) -> Vec<Vec<usize>> {
    let (mut producers, mut inputs) = (vec![None; code.values.len()], HashMap::<Id, Vec<usize>>::new());
    let of_node = |(index, node): (usize, &Node)| {
        let mut needs: Vec<usize> = node.reads().chain(node.flag_in).filter_map(|id| producers[id]).collect();
        if let Some(place) = &node.stores {
            needs.extend(
                inputs.iter().filter(|(id, _)| code.may_overwrite(place, **id)).flat_map(|(_, readers)| readers),
            );
        }
        node.reads()
            .filter(|&id| matches!(code.values[id].1, Origin::Input(..)))
            .for_each(|id| inputs.entry(id).or_default().push(index));
        node.writes().chain(node.flag_out).for_each(|id| producers[id] = Some(index));
        needs
    };
    code.nodes.iter().enumerate().map(of_node).collect()
}

/// A flag that is overwritten before its last reader waits in a word.
fn keep_flags(code: &mut Code) {
    let nodes = std::mem::take(&mut code.nodes);
    let mut readers = vec![0; code.values.len()];
    nodes.iter().filter_map(|node| node.flag_in).for_each(|flag| readers[flag] += 1);
    let mut current: Option<Id> = None;
    let save = |code: &mut Code, flag: Option<Id>, readers: &[u32]| {
        if let Some(flag) = flag.filter(|flag| readers[*flag] > 0 && !code.flag_words.contains_key(flag)) {
            let word = code.fresh(Class::General);
            code.push(code.widening(flag, word));
            code.flag_words.insert(flag, word);
        }
    };
    for node in nodes {
        code.phase = node.phase;
        if let Some(flag) = node.flag_in {
            if current != Some(flag) {
                save(code, current.replace(flag), &readers);
                let raising = code.raising(flag, code.flag_words[&flag]);
                code.push(raising);
            }
            readers[flag] -= 1;
        }
        if let Some(flag) = node.flag_out {
            save(code, current.replace(flag), &readers);
        }
        code.nodes.push(node);
    }
}

/// The order in which a core that keeps to it would start the nodes soonest. Each is taken from the next `window`
/// for general registers or the next `window` for vectors, so the two streams are woven together.
pub fn interleave(code: &Code, core: Core, window: usize) -> Vec<usize> {
    let (nodes, mut needs) = (&code.nodes, dependencies(code));
    let with_flag: Vec<usize> =
        (0..nodes.len()).filter(|&index| nodes[index].flag_in.or(nodes[index].flag_out).is_some()).collect();
    with_flag.windows(2).for_each(|pair| needs[pair[1]].push(pair[0]));
    let mut streams = [false, true]
        .map(|it| (0..nodes.len()).rev().filter(|&index| nodes[index].is_vector() == it).collect::<Vec<_>>());
    // Times are in thirds of a cycle, in each of which one instruction can start.
    let (mut done, mut now, mut free) = (vec![None; nodes.len()], 0, HashMap::new());
    let mut order = Vec::new();
    while order.len() < nodes.len() {
        let start = |index: usize| {
            let port = core.timing(nodes[index].unit).own_port().and_then(|(port, _)| free.get(&port).copied());
            needs[index].iter().try_fold(now.max(port.unwrap_or(0)), |start: u32, &need| Some(start.max(done[need]?)))
        };
        let candidates = streams.iter().flat_map(|stream| stream.iter().rev().take(window));
        let (start, index) =
            candidates.filter_map(|&index| Some((start(index)?, index))).min().expect("the first node left is ready");
        let (stream, timing) = (&mut streams[usize::from(nodes[index].is_vector())], core.timing(nodes[index].unit));
        stream.remove(stream.iter().rposition(|&it| it == index).expect("it came from here"));
        free.extend(timing.own_port().map(|(port, cycles)| (port, start + 3 * cycles)));
        (done[index], now) = (Some(start + 3 * timing.latency), start + 1);
        order.push(index);
    }
    order
}
