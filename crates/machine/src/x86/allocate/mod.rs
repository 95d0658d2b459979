//! Turns steps into instructions: chooses each one's form, its registers and its memory operand.

mod products;

use limbsmith_ir::X86;

use self::products::multipliers;
use super::flags::Step;
use super::instruction::Register::Rdx;
use super::instruction::{Binary, Flag, Instruction, Operand, Program, Register};
use super::registers::{RegisterSet, Registers};
use super::search::Problem;
use crate::schedule::allocate::Allocate;
use crate::schedule::graph::{Graph, Id, Kind, Node, Origin, Shift, ZERO};
use crate::schedule::reads::Reads;

/// Choices that no rule gets right for every kernel. The search tries them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Habits {
    /// The registers to use. Each callee-saved one costs a push and a pop.
    pub pool: RegisterSet,
    /// Whether inputs and constants that are read again go to registers that have nothing else to hold.
    pub cache: bool,
    /// Whether to shift by a count in a register, which needs no copy of the operand.
    pub shift_by_register: bool,
    /// Whether a lone chain has `clc` and `adcx` for `add` and `adc`. On Zen they hold up products less.
    pub prefers_adcx: bool,
}

/// Loads an operand by an instruction of its own, which on some cores gets a word just stored much sooner.
pub const LOAD_FIRST: u8 = 1;
/// Gives the two operands each other's part: the factor that stays in rdx, or the one that is overwritten.
pub const SWAP: u8 = 2;

pub fn allocate(problem: &Problem, steps: &[Step], values: &[Origin], habits: Habits) -> Program {
    let (graph, kind) = (&problem.graph, problem.kind);
    let nodes = || steps.iter().enumerate().filter_map(|(at, step)| Some((at, step.node()?)));
    let with_pointer = |id: Id| match values[id] {
        Origin::Input { param, .. } => [Some(id), Some(graph.arguments[param])],
        _ => [Some(id), None],
    };
    let backwards =
        nodes().rev().flat_map(|(at, node)| node.words().flat_map(with_pointer).flatten().map(move |id| (at, id)));
    let outputs = graph.results.iter().chain(&graph.returned);
    let reads = Reads::new(values.len(), outputs.map(|&id| (steps.len(), id)).chain(backwards));
    let demand = if habits.cache { demand(graph, steps, &reads) } else { Vec::new() };
    let mut allocator = Allocator {
        values,
        kind,
        quirks: 0,
        habits,
        demand,
        multipliers: multipliers(steps, values),
        registers: Registers::new(values, &graph.arguments, reads, habits.pool),
    };
    allocator.registers.addresses = &problem.addresses;
    let arrivals = if problem.addresses.is_empty() { allocator.receive(graph) } else { Vec::new() };
    let (mut comments, mut phase) = (Vec::new(), 0);
    for (at, &step) in steps.iter().enumerate() {
        // A phase begins where the last one has ended, however far some of its nodes have moved ahead.
        let upcoming = steps[at..].iter().filter_map(Step::node).filter(|node| node.phase > 0).take(3);
        if let Some(next) = upcoming.map(|node| node.phase).min().filter(|&next| next > phase) {
            comments.push((allocator.registers.code.len(), graph.comments[next - 1].clone()));
            phase = next;
        }
        allocator.step(at, step);
    }
    allocator.registers.state.begin_step(steps.len());
    let results = graph.results.iter().map(|&id| allocator.registers.fetch(id)).collect();
    if let Some(from) = graph.returned.map(|id| allocator.registers.source(id))
        && from != Operand::Register(Register::Rax)
    {
        allocator.emit(Instruction::Move { from, to: Register::Rax });
    }
    let Registers { state, frame, code, .. } = allocator.registers;
    let saved = state.used.iter().filter(|register| register.is_callee_saved()).collect();
    Program { saved, slots: frame.size(), body: code, comments, arrivals, results, tables: Vec::new() }
}

/// How many registers each step needs for pointers, computed words and rdx.
fn demand(graph: &Graph, steps: &[Step], reads: &Reads) -> Vec<usize> {
    let mut changes = vec![0isize; steps.len() + 1];
    let mut hold = |from: usize, id: Id| {
        changes[from] += 1;
        changes[reads.last(id).max(from + 1)] -= 1;
    };
    graph.arguments.iter().chain(graph.arrivals.iter().map(|(id, ..)| id)).for_each(|&id| hold(0, id));
    for (at, node) in steps.iter().enumerate().filter_map(|(at, step)| Some((at, step.node()?))) {
        node.result.into_iter().chain(node.high).for_each(|id| hold(at, id));
    }
    let mut held = 1;
    let total = |change: isize| {
        held += change;
        held as usize
    };
    changes.into_iter().map(total).collect()
}

struct Allocator<'a> {
    values: &'a [Origin],
    kind: X86,
    /// Those of the current node.
    quirks: u8,
    habits: Habits,
    demand: Vec<usize>,
    /// Those of this step and the later ones.
    multipliers: Vec<(usize, Id)>,
    registers: Registers<'a>,
}

impl Allocator<'_> {
    fn emit(&mut self, instruction: Instruction) {
        self.registers.code.push(instruction);
    }

    /// Records what the registers hold on entry. For inline code, it chooses them and returns the choice.
    fn receive(&mut self, graph: &Graph) -> Vec<(Register, usize, Option<usize>)> {
        if graph.results.is_empty() {
            graph
                .arguments
                .iter()
                .zip(Register::ARGUMENTS)
                .for_each(|(&id, at)| self.registers.state.bind(at, Some(id)));
            return Vec::new();
        }
        self.reserve_for_products();
        let limbs = graph.arrivals.iter().map(|&(id, param, limb)| (id, param, Some(limb)));
        let pointers = graph.arguments.iter().enumerate().map(|(param, &id)| (id, param, None));
        let mut arrivals = Vec::new();
        for (id, param, limb) in limbs.chain(pointers) {
            if self.registers.state.reads.next(id, 0).is_some() {
                self.registers.state.begin_step(0);
                let register = self.destination(Some(id));
                self.registers.state.bind(register, Some(id));
                arrivals.push((register, param, limb));
            }
        }
        arrivals
    }

    fn step(&mut self, at: usize, step: Step) {
        self.registers.state.begin_step(at);
        self.reserve_for_products();
        self.quirks = step.node().map_or(0, |node| node.quirks);
        match step {
            Step::Run { node, flag, gentle } => self.node(node, flag, gentle),
            Step::ClearBoth => {
                let to = self.registers.state.places(ZERO).first().unwrap_or_else(|| self.registers.take(()));
                self.registers.state.bind(to, Some(ZERO));
                self.emit(Instruction::Zero(to));
            }
            Step::Clear(Flag::Carry) => self.emit(Instruction::ClearCarry),
            Step::Clear(flag) => {
                let to = self.copy(ZERO, None);
                self.emit(Instruction::Binary { op: Binary::AddThrough(flag), from: Operand::Register(to), to });
            }
        }
    }

    /// A register for `result`: the one where the next product wants it, if it does.
    fn destination(&mut self, result: Option<Id>) -> Register {
        let is_next = result.is_some() && self.multipliers.last().map(|&(_, id)| id) == result;
        let wanted = self.factor_register();
        if is_next && self.kind > X86::Baseline && self.registers.can_overwrite(wanted) {
            self.registers.state.bind(wanted, None);
            return self.registers.state.lock(wanted);
        }
        self.registers.take(())
    }

    /// A new register for `result` that starts as a copy of `id`.
    fn copy(&mut self, id: Id, result: Option<Id>) -> Register {
        let (from, to) = (self.registers.source(id), self.destination(result));
        self.emit(Instruction::Move { from, to });
        to
    }

    /// A register that holds `id` and that this step may overwrite for free.
    fn expendable(&mut self, id: Id) -> Option<Register> {
        let places = self.registers.state.places(id);
        let is_multiplier = self.multipliers.last().is_some_and(|&(_, next)| next == id);
        if self.registers.ends_here(id) || id == ZERO {
            places.first()
        } else {
            (places.len() > 1 && places.contains(Rdx) && !is_multiplier).then_some(Rdx)
        }
    }

    /// A register for `result` that holds `id`.
    fn overwritable(&mut self, id: Id, result: Option<Id>) -> Register {
        match self.expendable(id) {
            Some(register) => self.registers.state.lock(register),
            None => self.copy(id, result),
        }
    }

    /// Whether it is cheaper to overwrite `b` than `a`.
    fn prefers_second(&mut self, a: Id, b: Id) -> bool {
        // A load takes no more time than a memory operand, while a copy of a register may.
        let mut merit = |id: Id| match self.expendable(id) {
            Some(_) if id == ZERO => 3,
            Some(register) if !self.registers.pool.contains(register) => 4,
            Some(_) => 5,
            None if self.registers.state.places(id).len() > 0 => 0,
            None if self.registers.immediate(id).is_some() => 1,
            None => 2,
        };
        let (a, b) = (merit(a), merit(b));
        if self.quirks & SWAP == 0 { b > a } else { b >= a }
    }

    /// `id` as a register or in memory.
    fn operand(&mut self, id: Id) -> Operand {
        let (now, last) = (self.registers.state.now, self.registers.state.reads.last(id));
        let is_leaf = matches!(self.values[id], Origin::Constant(_) | Origin::Input { .. });
        if self.habits.cache && is_leaf && last > now && self.registers.state.places(id).len() == 0 {
            let (span, limit) = (&mut self.demand[now..last], self.habits.pool.len());
            if span.iter().all(|&held| held < limit) && self.registers.vacant(()).is_some() {
                span.iter_mut().for_each(|held| *held += 1);
                self.registers.fetch(id);
            }
        }
        if self.quirks & LOAD_FIRST != 0 && self.registers.vacant(()).is_some() {
            self.registers.fetch(id);
        }
        self.registers.operand(id)
    }

    /// `result` = `a` op `b`, in place.
    fn binary(&mut self, op: Binary, a: Id, b: Id, result: Option<Id>) {
        let takes_immediate = !matches!(op, Binary::AddThrough(_) | Binary::MoveIf(..) | Binary::Imul);
        let from = match self.registers.immediate(b) {
            Some(word) if takes_immediate => Operand::Immediate(word),
            _ => self.operand(b),
        };
        let to = if op == Binary::Cmp { self.registers.fetch(a) } else { self.overwritable(a, result) };
        self.emit(Instruction::Binary { op, from, to });
        if op != Binary::Cmp {
            self.registers.state.bind(to, result);
        }
    }

    fn commutative(&mut self, op: Binary, a: Id, b: Id, result: Option<Id>) {
        let (a, b) = if self.prefers_second(a, b) { (b, a) } else { (a, b) };
        self.binary(op, a, b, result);
    }

    /// Ends a step whose instruction reads its operands and then writes a register of its own.
    fn write(&mut self, result: Option<Id>, instruction: impl FnOnce(Register) -> Instruction) {
        self.registers.release_operands();
        let to = self.destination(result);
        self.emit(instruction(to));
        self.registers.state.bind(to, result);
    }

    /// Ends a step whose instruction changes `id` in place.
    fn update(&mut self, id: Id, result: Option<Id>, instruction: impl FnOnce(Register) -> Instruction) {
        let to = self.overwritable(id, result);
        self.emit(instruction(to));
        self.registers.state.bind(to, result);
    }

    /// A sum with no carry in or out.
    fn plain_sum(&mut self, a: Id, b: Id, result: Option<Id>, gentle: bool) {
        let (a, b) = if self.registers.immediate(a).is_some() { (b, a) } else { (a, b) };
        let at_hand = |id: Id| self.registers.state.places(id).len() > 0 || self.registers.immediate(id).is_some();
        if !gentle && (!at_hand(a) || !at_hand(b) || self.expendable(a).or(self.expendable(b)).is_some()) {
            return self.commutative(Binary::Add, a, b, result);
        }
        let immediate = self.registers.immediate(b).map(Operand::Immediate);
        let b = immediate.unwrap_or_else(|| Operand::Register(self.registers.fetch(b)));
        let a = self.registers.fetch(a);
        self.write(result, |to| Instruction::Sum { a, b, to });
    }

    fn low_product(&mut self, a: Id, b: Id, result: Option<Id>) {
        let (a, b) = if self.registers.immediate(a).is_some() { (b, a) } else { (a, b) };
        let Some(factor) = self.registers.immediate(b) else { return self.commutative(Binary::Imul, a, b, result) };
        let from = self.operand(a);
        self.write(result, |to| Instruction::Scale { factor, from, to });
    }

    fn shift(&mut self, shift: Shift, a: Id, count: Id, result: Option<Id>, gentle: bool) {
        let saves_a_move = self.habits.shift_by_register && self.kind > X86::Baseline && self.expendable(a).is_none();
        if shift != Shift::RightSigned && (gentle || saves_a_move) {
            let (from, count) = (self.operand(a), self.registers.fetch(count));
            self.write(result, |to| Instruction::ShiftBy { shift, count, from, to });
        } else {
            let count = self.registers.immediate(count).unwrap_or(0) as u32;
            self.update(a, result, |to| Instruction::Shift { shift, count, to });
        }
    }

    fn node(&mut self, node: Node, flag: Flag, gentle: bool) {
        let (a, b, result) = (node.a.unwrap_or(ZERO), node.b.unwrap_or(ZERO), node.result);
        match node.kind {
            Kind::Add if node.flag_in.or(node.flag_out).is_none() => self.plain_sum(a, b, result, gentle),
            Kind::Add if gentle => self.commutative(Binary::AddThrough(flag), a, b, result),
            Kind::Add if self.habits.prefers_adcx => {
                if node.flag_in.is_none() {
                    self.emit(Instruction::ClearCarry);
                }
                self.commutative(Binary::AddThrough(Flag::Carry), a, b, result);
            }
            Kind::Add if node.flag_in.is_some() => self.commutative(Binary::Adc, a, b, result),
            Kind::Add => self.commutative(Binary::Add, a, b, result),
            Kind::Sub if node.flag_in.is_some() => self.binary(Binary::Sbb, a, b, result),
            Kind::Sub if a == ZERO && self.expendable(b).is_some() => self.update(b, result, Instruction::Negate),
            Kind::Sub => self.binary(if result.is_some() { Binary::Sub } else { Binary::Cmp }, a, b, result),
            Kind::Mul => self.low_product(a, b, result),
            Kind::MulSigned => self.plain_product(node, a, b),
            Kind::MulWide if self.kind == X86::Baseline => self.plain_product(node, a, b),
            Kind::MulWide => self.wide_product(node, a, b),
            Kind::Shift(shift) if node.flag_out.is_some() => {
                self.update(a, result, |to| Instruction::Shift { shift, count: 1, to });
            }
            Kind::Shift(shift) => self.shift(shift, a, b, result, gentle),
            Kind::And => self.commutative(Binary::And, a, b, result),
            Kind::Or => self.commutative(Binary::Or, a, b, result),
            Kind::Xor => self.commutative(Binary::Xor, a, b, result),
            Kind::Widen => self.update(ZERO, result, |to| Instruction::Set { flag, to }),
            Kind::Mask => {
                self.write(result, |to| Instruction::Binary { op: Binary::Sbb, from: Operand::Register(to), to });
            }
            Kind::Bit(bit) => {
                let from = self.registers.fetch(a);
                self.emit(Instruction::BitTest { bit, from });
            }
            Kind::Select if self.prefers_second(a, b) => self.binary(Binary::MoveIf(flag, true), b, a, result),
            Kind::Select => self.binary(Binary::MoveIf(flag, false), a, b, result),
            Kind::Copy => {
                let to = self.overwritable(a, result);
                self.registers.state.bind(to, result);
            }
            Kind::Store { param, limb } => {
                let (from, to) = (self.registers.fetch(a), self.registers.limb(param, limb));
                self.emit(Instruction::Store { from, to });
            }
        }
    }
}
