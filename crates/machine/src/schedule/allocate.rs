//! The register allocator of every back end.
//!
//! It goes through the steps once, and keeps track of where each value is. When registers run out, the idlest value
//! gives way. That value is stored only if it cannot be had again from another register or from memory. A back end
//! supplies its registers, its loads and stores, and its measure of idleness.

use super::graph::Id;
use super::reads::Reads;
use super::registers::{MOST_REGISTERS, Numbered, Set};

/// Where each value is.
pub struct Allocation<R> {
    pub reads: Reads,
    /// The current step.
    pub now: usize,
    /// The registers that the current step needs.
    pub locked: Set<R>,
    /// Those that have been handed out.
    pub used: Set<R>,
    holders: [Option<Id>; MOST_REGISTERS],
    places: Vec<Set<R>>,
    slots: Vec<Option<usize>>,
}

impl<R: Numbered> Allocation<R> {
    pub fn new(reads: Reads) -> Self {
        Self {
            now: 0,
            locked: Set::EMPTY,
            used: Set::EMPTY,
            holders: [None; MOST_REGISTERS],
            places: vec![Set::EMPTY; reads.values()],
            slots: vec![None; reads.values()],
            reads,
        }
    }

    pub fn begin_step(&mut self, step: usize) {
        (self.now, self.locked) = (step, Set::EMPTY);
    }

    pub fn places(&self, id: Id) -> Set<R> {
        self.places[id]
    }

    pub fn holder(&self, register: R) -> Option<Id> {
        self.holders[register.number()]
    }

    /// Where the value was stored. It must have been.
    pub fn slot(&self, id: Id) -> usize {
        self.slots[id].expect("a value that is in no register has been spilled")
    }

    /// Records what `register` holds from now on.
    pub fn bind(&mut self, register: R, id: Option<Id>) {
        if let Some(old) = std::mem::replace(&mut self.holders[register.number()], id) {
            self.places[old] = self.places[old].without(register);
        }
        if let Some(id) = id {
            (self.places[id], self.used) = (self.places[id].with(register), self.used.with(register));
        }
    }

    pub fn lock(&mut self, register: R) -> R {
        (self.locked, self.used) = (self.locked.with(register), self.used.with(register));
        register
    }

    pub fn unlock(&mut self, register: R) {
        self.locked = self.locked.without(register);
    }
}

/// A back end implements the methods that have no body, and may refine the two after them. The rest are the allocator.
pub trait Allocate {
    type Register: Numbered;
    /// Which registers a value can be in.
    type Class: Copy;

    fn allocation(&self) -> &Allocation<Self::Register>;

    fn allocation_mut(&mut self) -> &mut Allocation<Self::Register>;

    /// The registers that may be handed out. Among equals, the first is taken if vacant, and else the last.
    fn pool(&self, class: Self::Class) -> impl Iterator<Item = Self::Register>;

    /// Whether the value can be had without ever being stored, as an input or a constant can.
    fn is_given(&self, id: Id) -> bool;

    /// How little it hurts to take `register` from the value in it.
    fn idleness(&mut self, register: Self::Register, id: Id) -> usize;

    /// Emits a store of the value, and returns its slot.
    fn store(&mut self, register: Self::Register, id: Id) -> usize;

    /// Emits what makes the value in a register from [`Self::take`], which is not yet bound to it.
    fn load(&mut self, id: Id) -> Self::Register;

    /// The last step that needs the value.
    fn last_need(&self, id: Id) -> usize {
        self.allocation().reads.last(id)
    }

    /// Of the vacant registers, the one for which this is least is taken.
    fn reluctance(&self, _register: Self::Register) -> impl Ord {}

    /// Whether no later step needs the value.
    fn ends_here(&self, id: Id) -> bool {
        self.last_need(id) <= self.allocation().now
    }

    /// The value in `register`, if this step or a later one needs it.
    fn tenant(&self, register: Self::Register) -> Option<Id> {
        self.allocation().holder(register).filter(|&id| self.last_need(id) >= self.allocation().now)
    }

    /// The value in `register`, if it is needed and is nowhere else.
    fn sole_copy(&self, register: Self::Register) -> Option<Id> {
        let Allocation { places, slots, .. } = self.allocation();
        self.tenant(register).filter(|&id| places[id].len() == 1 && slots[id].is_none() && !self.is_given(id))
    }

    fn unlocked(&self, class: Self::Class) -> impl Iterator<Item = Self::Register> {
        self.pool(class).filter(|&register| !self.allocation().locked.contains(register))
    }

    fn vacant(&self, class: Self::Class) -> Option<Self::Register> {
        let vacant = self.unlocked(class).filter(|&register| self.tenant(register).is_none());
        vacant.min_by_key(|&register| self.reluctance(register))
    }

    /// Stores the value in `register`, if it is needed and is nowhere else.
    fn spill(&mut self, register: Self::Register) {
        if let Some(id) = self.sole_copy(register) {
            self.allocation_mut().slots[id] = Some(self.store(register, id));
        }
    }

    /// A register that is bound to nothing, locked. Whatever it held is still in it.
    fn take(&mut self, class: Self::Class) -> Self::Register {
        let register = self.vacant(class).unwrap_or_else(|| {
            let held: Vec<_> = self.unlocked(class).filter_map(|it| Some((it, self.tenant(it)?))).collect();
            let idlest = held.into_iter().max_by_key(|&(register, id)| self.idleness(register, id));
            idlest.expect("no step locks every register").0
        });
        self.spill(register);
        self.allocation_mut().bind(register, None);
        self.allocation_mut().lock(register)
    }

    /// A register that holds the value, locked.
    fn fetch(&mut self, id: Id) -> Self::Register {
        let register = self.allocation().places(id).first().unwrap_or_else(|| self.load(id));
        self.allocation_mut().bind(register, Some(id));
        self.allocation_mut().lock(register)
    }

    /// Frees the operands that end here. The next instruction must be the one that reads them.
    fn release_operands(&mut self) {
        for register in self.allocation().locked.iter() {
            if self.allocation().holder(register).is_some_and(|id| self.ends_here(id)) {
                self.allocation_mut().bind(register, None);
                self.allocation_mut().unlock(register);
            }
        }
    }
}
