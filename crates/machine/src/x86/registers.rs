//! Keeps track of where each value is. When registers run out, the value needed last gives way.

use super::instruction::{Address, Instruction, Operand, Register};
use crate::schedule::graph::{Id, Origin};
use crate::schedule::reads::Reads;

/// A set of registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterSet(u16);

impl RegisterSet {
    pub fn contains(self, register: Register) -> bool {
        self.0 >> register as u16 & 1 == 1
    }

    pub fn with(self, register: Register) -> Self {
        Self(self.0 | 1 << register as u16)
    }

    pub fn without(self, register: Register) -> Self {
        Self(self.0 & !(1 << register as u16))
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn iter(mut self) -> impl Iterator<Item = Register> {
        std::iter::from_fn(move || {
            let register = *Register::ALL.get(self.0.trailing_zeros() as usize)?;
            self = self.without(register);
            Some(register)
        })
    }
}

impl FromIterator<Register> for RegisterSet {
    fn from_iter<I: IntoIterator<Item = Register>>(registers: I) -> Self {
        registers.into_iter().fold(Self::default(), Self::with)
    }
}

pub struct Registers<'a> {
    values: &'a [Origin],
    pointers: &'a [Id],
    /// As in [`Problem`](super::search::Problem).
    pub addresses: &'a [Vec<Address>],
    pub reads: Reads,
    /// The current step.
    pub now: usize,
    /// The registers that may be handed out.
    pub pool: RegisterSet,
    /// Those that have been handed out.
    pub used: RegisterSet,
    /// Those that the current step needs.
    locked: RegisterSet,
    holders: [Option<Id>; 15],
    places: Vec<RegisterSet>,
    slot_of: Vec<Option<usize>>,
    /// For each stack slot, the last step that reads it.
    pub slots: Vec<usize>,
    pub code: Vec<Instruction>,
}

impl<'a> Registers<'a> {
    pub fn new(values: &'a [Origin], pointers: &'a [Id], reads: Reads, pool: RegisterSet) -> Self {
        Self {
            values,
            pointers,
            addresses: &[],
            reads,
            now: 0,
            pool,
            used: RegisterSet::default(),
            locked: RegisterSet::default(),
            holders: [None; 15],
            places: vec![RegisterSet::default(); values.len()],
            slot_of: vec![None; values.len()],
            slots: Vec::new(),
            code: Vec::with_capacity(values.len()),
        }
    }

    pub fn begin_step(&mut self, step: usize) {
        (self.now, self.locked) = (step, RegisterSet::default());
    }

    pub fn places(&self, id: Id) -> RegisterSet {
        self.places[id]
    }

    /// Whether no later step reads the value.
    pub fn ends_here(&self, id: Id) -> bool {
        self.reads.last(id) <= self.now
    }

    /// Records what `register` holds from now on.
    pub fn bind(&mut self, register: Register, id: Option<Id>) {
        if let Some(old) = std::mem::replace(&mut self.holders[register as usize], id) {
            self.places[old] = self.places[old].without(register);
        }
        if let Some(id) = id {
            self.places[id] = self.places[id].with(register);
        }
    }

    pub fn lock(&mut self, register: Register) -> Register {
        (self.locked, self.used) = (self.locked.with(register), self.used.with(register));
        register
    }

    /// Frees the operands that end here. The next instruction must be the one that reads them.
    pub fn release_operands(&mut self) {
        for register in self.locked.iter() {
            if self.holders[register as usize].is_some_and(|id| self.ends_here(id)) {
                self.bind(register, None);
                self.locked = self.locked.without(register);
            }
        }
    }

    /// The value in `register`, if this step or a later one reads it.
    fn tenant(&self, register: Register) -> Option<Id> {
        self.holders[register as usize].filter(|&id| self.reads.last(id) >= self.now)
    }

    /// Whether `register` holds the only copy of a value.
    fn is_sole_copy(&self, register: Register) -> bool {
        self.tenant(register).is_some_and(|id| self.places[id].len() == 1 && !self.is_in_memory(id))
    }

    fn is_in_memory(&self, id: Id) -> bool {
        match self.values[id] {
            Origin::Constant(_) | Origin::Input { .. } => true,
            Origin::Argument(param) if param >= Register::ARGUMENTS.len() => true,
            _ => self.slot_of[id].is_some(),
        }
    }

    /// Whether a result can go to `register` at no cost, once this step has read its operands.
    pub fn can_overwrite(&self, register: Register) -> bool {
        !self.locked.contains(register) && !self.is_sole_copy(register)
    }

    pub fn vacant(&self) -> Option<Register> {
        self.pool.iter().find(|&register| !self.locked.contains(register) && self.tenant(register).is_none())
    }

    fn store(&mut self, register: Register, id: Id) {
        let slot = self.slots.iter().position(|&busy_until| busy_until < self.now).unwrap_or(self.slots.len());
        self.slots.resize(self.slots.len().max(slot + 1), 0);
        (self.slots[slot], self.slot_of[id]) = (self.reads.last(id), Some(slot));
        self.code.push(Instruction::Store { from: register, to: Address::Slot(slot) });
    }

    fn spill(&mut self, register: Register) {
        if let Some(id) = self.tenant(register).filter(|_| self.is_sole_copy(register)) {
            self.store(register, id);
        }
        self.bind(register, None);
    }

    /// How little it hurts to take `register` from its value, and when that value is next read.
    fn dispensability(&mut self, register: Register) -> usize {
        let Some(id) = self.tenant(register) else { return usize::MAX };
        let distance = self.reads.next(id, self.now).map_or(0, |step| step - self.now);
        match self.values[id] {
            _ if distance == 0 => 0,
            // These can be operands where they lie, but a pointer must come back to a register.
            Origin::Constant(_) | Origin::Input { .. } => 16 * distance + 64,
            Origin::Computed if !self.is_sole_copy(register) => 4 * distance,
            Origin::Argument(_) if !self.is_sole_copy(register) => 2 * distance,
            _ => distance,
        }
    }

    /// An empty register, locked.
    pub fn take(&mut self) -> Register {
        let register = self.vacant().unwrap_or_else(|| {
            let locked = self.locked;
            let candidates = self.pool.iter().filter(|&register| !locked.contains(register));
            candidates.max_by_key(|&register| self.dispensability(register)).expect("a step locks at most four")
        });
        self.spill(register);
        self.lock(register)
    }

    /// Copies the value in `register`, if it is the only copy, to another register or to the stack.
    fn back_up(&mut self, register: Register) {
        let Some(id) = self.tenant(register).filter(|_| self.is_sole_copy(register)) else { return };
        let (own, locked) = (self.dispensability(register), self.locked);
        if self.pool.iter().any(|other| !locked.contains(other) && self.dispensability(other) > own) {
            let to = self.take();
            self.code.push(Instruction::Move { from: Operand::Register(register), to });
            self.bind(to, Some(id));
            self.locked = locked;
        } else {
            self.store(register, id);
        }
    }

    /// Empties and locks `register`, and keeps its value elsewhere.
    pub fn vacate(&mut self, register: Register) {
        self.lock(register);
        self.back_up(register);
        self.bind(register, None);
    }

    /// Keeps the value in a locked `register` for later steps, since this step's instruction will overwrite it.
    pub fn give_up(&mut self, register: Register) {
        if self.tenant(register).is_some_and(|id| !self.ends_here(id)) {
            self.back_up(register);
        }
        self.bind(register, None);
    }

    /// Where a limb of a parameter lies.
    pub fn limb(&mut self, param: usize, limb: usize) -> Address {
        let known = self.addresses.get(param).map(|addresses| addresses[limb]);
        known.unwrap_or_else(|| Address::Limb { base: self.register(self.pointers[param]), param, limb })
    }

    /// The value as a register or a word in memory.
    pub fn operand(&mut self, id: Id) -> Operand {
        if let Some(register) = self.places[id].iter().next() {
            return Operand::Register(self.lock(register));
        }
        Operand::Memory(match self.values[id] {
            Origin::Constant(word) => Address::Constant(word),
            Origin::Input { param, limb } => self.limb(param, limb),
            Origin::Argument(param) if param >= Register::ARGUMENTS.len() => Address::Argument(param),
            _ => Address::Slot(self.slot_of[id].expect("a value that is in no register has been spilled")),
        })
    }

    /// The value as an immediate, if an arithmetic instruction can hold it.
    pub fn immediate(&self, id: Id) -> Option<i64> {
        let Origin::Constant(word) = self.values[id] else { return None };
        i32::try_from(word as i64).ok().map(i64::from)
    }

    /// The value as the source of a move.
    pub fn source(&mut self, id: Id) -> Operand {
        match self.values[id] {
            Origin::Constant(word) if word >> 32 == 0 || self.immediate(id).is_some() => {
                Operand::Immediate(word as i64)
            }
            _ => self.operand(id),
        }
    }

    /// The value in a register, locked.
    pub fn register(&mut self, id: Id) -> Register {
        if let Some(register) = self.places[id].iter().next() {
            return self.lock(register);
        }
        let (from, to) = (self.source(id), self.take());
        self.code.push(Instruction::Move { from, to });
        self.bind(to, Some(id));
        to
    }
}
