//! Gives values registers. When none is free, the value that is wanted in one least soon goes to the stack.

use super::instruction::{Instruction, Opcode, Operand};
use super::select::{Graph, Kind};

const REGISTERS: usize = 16;
/// A use as the second factor of a product, or of a constant, can read memory. It counts as this much further off.
const WEAK_FACTOR: usize = 4;
const WEAK_OFFSET: usize = 24;

struct Allocator<'a> {
    graph: &'a Graph,
    /// For each node, the places of its uses still to come, last first, and whether each wants a register.
    uses: Vec<Vec<(usize, bool)>>,
    held: [Option<usize>; REGISTERS],
    is_spilled: Vec<bool>,
    /// Each instruction with the node that it computes. A slot has the number of its node, for now.
    body: Vec<(Instruction, Option<usize>)>,
    place: usize,
}

/// The instructions, the count of slots, and for each place of `order` the index of its first instruction.
pub fn allocate(graph: &Graph, order: &[usize]) -> (Vec<Instruction>, usize, Vec<usize>) {
    let mut uses = vec![Vec::new(); graph.nodes.len()];
    for (place, &index) in order.iter().enumerate().rev() {
        let node = &graph.nodes[index];
        for (side, &source) in node.sources.iter().enumerate() {
            let is_given = matches!(graph.nodes[source].kind, Kind::Given(_));
            let is_weak = matches!(node.kind, Kind::Compute(opcode, _)
                if opcode.memory_source() == Some(side) && (is_given || opcode == Opcode::Multiply));
            uses[source].push((place, !is_weak));
        }
    }
    let is_spilled = vec![false; graph.nodes.len()];
    let mut allocator = Allocator { graph, uses, held: [None; REGISTERS], is_spilled, body: Vec::new(), place: 0 };
    for (place, &index) in order.iter().enumerate() {
        allocator.place = place;
        allocator.emit(index);
    }
    allocator.finish()
}

impl Allocator<'_> {
    fn register_of(&self, node: usize) -> Option<usize> {
        self.held.iter().position(|&held| held == Some(node))
    }

    fn home(&self, node: usize) -> Operand {
        if let Kind::Given(operand) = self.graph.nodes[node].kind { operand } else { Operand::Slot(node) }
    }

    /// How far off the next need of `node` in a register is.
    fn distance(&self, node: usize) -> usize {
        let weigh = |&(place, is_strong): &(usize, bool)| match is_strong {
            true => place - self.place,
            false => WEAK_FACTOR * (place - self.place) + WEAK_OFFSET,
        };
        self.uses[node].iter().rev().take(4).map(weigh).min().unwrap_or(usize::MAX)
    }

    /// A register that holds none of `keep`, and holds nothing afterwards.
    fn vacate(&mut self, keep: &[usize]) -> usize {
        let cheapness = |&register: &usize| match self.held[register] {
            None => usize::MAX,
            Some(node) if keep.contains(&node) => 0,
            // A value that is not in memory yet costs a store too.
            Some(node) if self.home(node) == Operand::Slot(node) && !self.is_spilled[node] => {
                2 * self.distance(node) + 1
            }
            Some(node) => 3 * self.distance(node) + 1,
        };
        let register = (0..REGISTERS).rev().max_by_key(cheapness).expect("there are registers");
        if let Some(node) = self.held[register].take() {
            self.is_spilled[node] = self.home(node) == Operand::Slot(node);
        }
        register
    }

    fn load(&mut self, node: usize, keep: &[usize]) -> usize {
        self.register_of(node).unwrap_or_else(|| {
            let register = self.vacate(keep);
            self.held[register] = Some(node);
            let (to, sources) = (Operand::Register(register), vec![self.home(node)]);
            self.body.push((Instruction { opcode: Opcode::Move, to, sources, immediate: None }, None));
            register
        })
    }

    fn emit(&mut self, index: usize) {
        let mut nodes = self.graph.nodes[index].sources.clone();
        let (opcode, mut immediate, stored) = match self.graph.nodes[index].kind {
            Kind::Compute(opcode, immediate) => (opcode, immediate, None),
            Kind::Store(param, row) => (Opcode::Move, None, Some(Operand::Row(param, row))),
            Kind::Given(_) => unreachable!("what is given is no instruction"),
        };
        if opcode.commutes() && self.register_of(nodes[0]).is_none() && self.register_of(nodes[1]).is_some() {
            nodes.swap(0, 1);
            immediate = immediate.map(|mask| !mask);
        }
        let in_memory = opcode.memory_source().filter(|_| stored.is_none());
        for (side, &node) in nodes.iter().enumerate() {
            if in_memory != Some(side) && opcode != Opcode::Broadcast {
                self.load(node, &nodes);
            }
        }
        let sources =
            nodes.iter().map(|&node| self.register_of(node).map_or(self.home(node), Operand::Register)).collect();
        for &node in &nodes {
            self.uses[node].pop();
        }
        self.held.iter_mut().for_each(|held| *held = held.filter(|&node| !self.uses[node].is_empty()));
        let to = stored.unwrap_or_else(|| {
            let register = self.vacate(&[]);
            self.held[register] = Some(index);
            Operand::Register(register)
        });
        self.body.push((Instruction { opcode, to, sources, immediate }, Some(index)));
    }

    /// Stores each spilled value as soon as it is made, so that no load waits for the store, and shares out the slots.
    fn finish(self) -> (Vec<Instruction>, usize, Vec<usize>) {
        let mut reads = vec![0; self.graph.nodes.len()];
        for source in self.body.iter().flat_map(|(instruction, _)| &instruction.sources) {
            if let &Operand::Slot(node) = source {
                reads[node] += 1;
            }
        }
        let (mut body, mut starts, mut slots) = (Vec::new(), vec![0], Vec::<Option<usize>>::new());
        for (mut instruction, node) in self.body {
            for source in &mut instruction.sources {
                if let Operand::Slot(node) = *source {
                    let slot =
                        slots.iter().position(|&own| own == Some(node)).expect("a value is stored before its load");
                    reads[node] -= 1;
                    (*source, slots[slot]) = (Operand::Slot(slot), Some(node).filter(|_| reads[node] > 0));
                }
            }
            let result = instruction.to;
            body.push(instruction);
            let Some(node) = node else { continue };
            if reads[node] > 0 {
                let slot = slots.iter().position(Option::is_none).unwrap_or(slots.len());
                slots.resize(slots.len().max(slot + 1), None);
                slots[slot] = Some(node);
                body.push(Instruction {
                    opcode: Opcode::Move,
                    to: Operand::Slot(slot),
                    sources: vec![result],
                    immediate: None,
                });
            }
            starts.push(body.len());
        }
        (body, slots.len(), starts)
    }
}
