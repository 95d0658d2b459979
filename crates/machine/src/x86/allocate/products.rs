//! Wide products, which tie up particular registers: rdx for `mulx`, and rax and rdx for `mul`.

use limbsmith_ir::X86;

use super::{Allocator, SWAP};
use crate::schedule::allocate::Allocate;
use crate::schedule::graph::{Id, Kind, Node, Origin, ZERO};
use crate::x86::Register::{Rax, Rdx};
use crate::x86::flags::Step;
use crate::x86::{Instruction, Operand, Register};

/// For each wide product, its step and the factor to keep in rdx, last first.
pub fn multipliers(steps: &[Step], values: &[Origin]) -> Vec<(usize, Id)> {
    let product = |(at, step): (usize, &Step)| {
        let node = step.node().filter(|node| matches!(node.kind, Kind::MulWide | Kind::MulSigned))?;
        Some((at, [node.a?, node.b?], node.quirks & SWAP != 0))
    };
    let products: Vec<(usize, [Id; 2], bool)> = steps.iter().enumerate().filter_map(product).collect();
    let mut chosen: Vec<(usize, Id)> = Vec::with_capacity(products.len());
    for (index, &(at, factors, swap)) in products.iter().enumerate() {
        let run = |id: Id| products[index..].iter().take_while(|(_, factors, _)| factors.contains(&id)).count();
        // Of two equals, the one that is at hand early goes to rdx, so that the move delays nothing.
        let merit = |&id: &Id| (run(id), values[id] != Origin::Computed);
        let kept = chosen.last().map(|&(_, id)| id).filter(|id| factors.contains(id));
        let usual = kept.or_else(|| factors.into_iter().max_by_key(merit)).unwrap_or(ZERO);
        chosen.push((at, if swap { factors[usize::from(usual == factors[0])] } else { usual }));
    }
    chosen.reverse();
    chosen
}

impl Allocator<'_> {
    /// The registers that products need are like any other once the last product has been started.
    pub(super) fn reserve_for_products(&mut self) {
        let (pool, factor) = (self.habits.pool, self.factor_register());
        self.registers.pool = if self.multipliers.is_empty() { pool } else { pool.without(Rdx).without(factor) };
    }

    /// Where a wide product takes one of its factors from.
    pub(super) fn factor_register(&self) -> Register {
        if self.kind == X86::Baseline { Rax } else { Rdx }
    }

    /// A wide product by `mul` or `imul`, which overwrites its factor in rax, and rdx.
    pub(super) fn plain_product(&mut self, node: Node, a: Id, b: Id) {
        // Of a factor in memory and one in a register, the first is better moved: the move is then the load.
        let cost = |id: Id| match self.registers.state.places(id) {
            places if places.contains(Rax) => 0,
            _ if self.registers.immediate(id).is_some() => 1,
            places => 2 + places.len().min(1),
        };
        let (a, b) = if cost(b) < cost(a) { (b, a) } else { (a, b) };
        if !self.registers.state.places(a).contains(Rax) {
            self.registers.vacate(Rax);
            let from = self.registers.source(a);
            self.emit(Instruction::Move { from, to: Rax });
            self.registers.state.bind(Rax, Some(a));
        }
        let overwritten = [Rax, Rdx].map(|register| self.registers.state.lock(register));
        let by = self.operand(b);
        overwritten.into_iter().for_each(|register| self.registers.give_up(register));
        self.multipliers.pop();
        self.emit(Instruction::Mul { by, is_signed: node.kind == Kind::MulSigned });
        self.registers.state.bind(Rax, node.result);
        self.registers.state.bind(Rdx, node.high);
    }

    pub(super) fn wide_product(&mut self, node: Node, a: Id, b: Id) {
        let multiplier = self.multipliers.last().map_or(a, |&(_, id)| id);
        if !self.registers.state.places(multiplier).contains(Rdx) {
            self.registers.vacate(Rdx);
            let from = self.registers.source(multiplier);
            self.emit(Instruction::Move { from, to: Rdx });
            self.registers.state.bind(Rdx, Some(multiplier));
            let change = self.multipliers.iter().rev().find(|&&(_, id)| id != multiplier);
            if let Operand::Register(old) = from
                && change.is_none_or(|&(at, _)| self.registers.state.reads.last(multiplier) < at)
            {
                self.registers.state.bind(old, None);
            }
            self.registers.state.begin_step(self.registers.state.now);
        }
        self.registers.state.lock(Rdx);
        let by = self.operand(if multiplier == a { b } else { a });
        self.multipliers.pop();
        self.reserve_for_products();
        self.registers.release_operands();
        let low = self.destination(node.result);
        let high = if node.result.is_some() { self.destination(node.high) } else { low };
        self.emit(Instruction::Mulx { by, low, high });
        self.registers.state.bind(low, node.result);
        self.registers.state.bind(high, node.high);
    }
}
