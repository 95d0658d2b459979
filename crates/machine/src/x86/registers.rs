//! The general registers as the shared allocator sees them, and the operands through which values are read.

use super::instruction::{Address, Instruction, Operand, Register};
use crate::schedule::allocate::{Allocate, Allocation};
use crate::schedule::frame::Frame;
use crate::schedule::graph::{Id, Origin};
use crate::schedule::reads::Reads;
use crate::schedule::registers::{Numbered, Set};

pub type RegisterSet = Set<Register>;

impl Numbered for Register {
    fn number(self) -> usize {
        self as usize
    }

    fn from_number(number: usize) -> Self {
        Self::ALL[number]
    }
}

pub struct Registers<'a> {
    values: &'a [Origin],
    pointers: &'a [Id],
    /// As in [`Problem`](super::search::Problem).
    pub addresses: &'a [Vec<Address>],
    /// The registers that may be handed out.
    pub pool: RegisterSet,
    pub state: Allocation<Register>,
    /// In words.
    pub frame: Frame,
    pub code: Vec<Instruction>,
}

impl Allocate for Registers<'_> {
    type Register = Register;
    type Class = ();

    fn allocation(&self) -> &Allocation<Register> {
        &self.state
    }

    fn allocation_mut(&mut self) -> &mut Allocation<Register> {
        &mut self.state
    }

    fn pool(&self, (): ()) -> impl Iterator<Item = Register> {
        self.pool.iter()
    }

    fn is_given(&self, id: Id) -> bool {
        match self.values[id] {
            Origin::Constant(_) | Origin::Input { .. } => true,
            Origin::Argument(param) => param >= Register::ARGUMENTS.len(),
            _ => false,
        }
    }

    fn idleness(&mut self, register: Register, id: Id) -> usize {
        let now = self.state.now;
        let distance = self.state.reads.next(id, now).map_or(0, |step| step - now);
        match self.values[id] {
            _ if distance == 0 => 0,
            // These can be operands where they lie, but a pointer must come back to a register.
            Origin::Constant(_) | Origin::Input { .. } => 16 * distance + 64,
            Origin::Computed if self.sole_copy(register).is_none() => 4 * distance,
            Origin::Argument(_) if self.sole_copy(register).is_none() => 2 * distance,
            _ => distance,
        }
    }

    fn store(&mut self, register: Register, id: Id) -> usize {
        let slot = self.frame.reserve(1, self.state.now..=self.last_need(id));
        self.code.push(Instruction::Store { from: register, to: Address::Slot(slot) });
        slot
    }

    fn load(&mut self, id: Id) -> Register {
        let (from, to) = (self.source(id), self.take(()));
        self.code.push(Instruction::Move { from, to });
        to
    }
}

impl<'a> Registers<'a> {
    pub fn new(values: &'a [Origin], pointers: &'a [Id], reads: Reads, pool: RegisterSet) -> Self {
        let (state, code) = (Allocation::new(reads), Vec::with_capacity(values.len()));
        Self { values, pointers, addresses: &[], pool, state, frame: Frame::default(), code }
    }

    /// Whether a result can go to `register` at no cost, once this step has read its operands.
    pub fn can_overwrite(&self, register: Register) -> bool {
        !self.state.locked.contains(register) && self.sole_copy(register).is_none()
    }

    /// Copies the value in `register`, if it is the only copy, to another register or to the stack.
    fn back_up(&mut self, register: Register) {
        let Some(id) = self.sole_copy(register) else { return };
        let (own, others) = (self.idleness(register, id), self.unlocked(()).collect::<RegisterSet>());
        if others.iter().any(|other| self.tenant(other).is_none_or(|tenant| self.idleness(other, tenant) > own)) {
            let to = self.take(());
            self.code.push(Instruction::Move { from: Operand::Register(register), to });
            self.state.bind(to, Some(id));
            self.state.unlock(to);
        } else {
            self.spill(register);
        }
    }

    /// Empties and locks `register`, and keeps its value elsewhere.
    pub fn vacate(&mut self, register: Register) {
        self.state.lock(register);
        self.back_up(register);
        self.state.bind(register, None);
    }

    /// Keeps the value in a locked `register` for later steps, since this step's instruction will overwrite it.
    pub fn give_up(&mut self, register: Register) {
        if self.tenant(register).is_some_and(|id| !self.ends_here(id)) {
            self.back_up(register);
        }
        self.state.bind(register, None);
    }

    /// Where a limb of a parameter lies.
    pub fn limb(&mut self, param: usize, limb: usize) -> Address {
        let known = self.addresses.get(param).map(|addresses| addresses[limb]);
        known.unwrap_or_else(|| Address::Limb { base: self.fetch(self.pointers[param]), param, limb })
    }

    /// The value as a register or a word in memory.
    pub fn operand(&mut self, id: Id) -> Operand {
        if let Some(register) = self.state.places(id).first() {
            return Operand::Register(self.state.lock(register));
        }
        Operand::Memory(match self.values[id] {
            Origin::Constant(word) => Address::Constant(word),
            Origin::Input { param, limb } => self.limb(param, limb),
            Origin::Argument(param) if param >= Register::ARGUMENTS.len() => Address::Argument(param),
            _ => Address::Slot(self.state.slot(id)),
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
}
