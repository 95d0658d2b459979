//! How a value leaves its register, and comes to one.

use limbsmith_ir::Arm;

use super::{Allocator, reading, writing};
use crate::arm::code::{Class, Origin};
use crate::arm::immediate::single_move;
use crate::arm::instruction::{FIND_CONSTANTS, Operand, Register, Shape, Unit};
use crate::schedule::allocate::Allocate;
use crate::schedule::graph::Id;

/// The offset of a vector's load or store on ARMv7 is below this.
const VECTOR_REACH: usize = 1024;
/// And that of a load of two words, on either processor.
const PAIR_REACH: usize = 504;
/// Cortex-M4 has a register for the second of two words only if it is read within this many steps.
const SOON: usize = 4;

impl Allocator<'_> {
    /// The address through which the value is loaded.
    pub(super) fn pointer_of(&self, id: Id) -> Option<Id> {
        match self.code.values[id].1 {
            Origin::Input(param, _) => self.code.known_leaf(Class::General, Origin::Argument(param)),
            Origin::Halves(_) => Some(self.table),
            // Two moves take a microcontroller no longer than a load from its flash memory.
            Origin::Constant(word) if self.code.arm != Arm::M4 && single_move(self.code.arm, word).is_none() => {
                Some(self.table)
            }
            _ => None,
        }
    }

    pub(super) fn vector_address(&mut self, base: Option<usize>, offset: usize) -> Operand {
        if self.code.arm == Arm::A64 || offset < VECTOR_REACH {
            return Operand::Memory(base.map(reading), offset);
        }
        let near = self.take(Class::General);
        let base = base.map_or(Operand::StackPointer, |base| Operand::Register(reading(base), Shape::Whole));
        let step = Operand::Immediate((offset - offset % VECTOR_REACH) as u64);
        self.emit("add", Unit::Plain, [Operand::Register(writing(near), Shape::Whole), base, step]);
        self.state.unlock(near);
        Operand::Memory(Some(reading(near)), offset % VECTOR_REACH)
    }

    /// Loads or stores the value in `register`, at an offset from `base` or else from the stack pointer.
    pub(super) fn transfer(&mut self, id: Id, register: Register, base: Option<usize>, offset: usize) {
        let (class, origin) = self.code.values[id];
        let (names, shapes): (_, &[Shape]) = match (class, self.code.arm) {
            (Class::General, _) => (["str", "ldr"], &[Shape::Whole]),
            (Class::Narrow, Arm::A64) => (["str", "ldr"], &[Shape::Double]),
            (Class::Vector, Arm::A64) => (["str", "ldr"], &[Shape::Quad]),
            (Class::Narrow, _) => (["vstr", "vldr"], &[Shape::Word(0)]),
            (Class::Vector, _) => (["vstr", "vldr"], &[Shape::Word(0), Shape::Word(1)]),
        };
        let address = if class == Class::General {
            Operand::Memory(base.map(reading), offset)
        } else {
            self.vector_address(base, offset)
        };
        let Operand::Memory(base, offset) = address else { return };
        let (mnemonic, unit) = if register.is_written { (names[1], Unit::Load) } else { (names[0], Unit::Store) };
        for (part, &shape) in shapes.iter().enumerate() {
            let instruction = self.emit(
                mnemonic,
                unit,
                [Operand::Register(register, shape), Operand::Memory(base, offset + 8 * part)],
            );
            instruction.touches = if let Origin::Input(param, offset) = origin { Some((param, offset)) } else { None };
        }
    }

    /// Makes the value in `register`. `base` holds its pointer, if it has one.
    pub(super) fn make(&mut self, id: Id, register: usize, base: Option<usize>) {
        let (arm, (class, origin)) = (self.code.arm, self.code.values[id]);
        let to = Operand::Register(writing(register), Shape::Whole);
        match origin {
            Origin::Input(param, offset) => {
                if class != Class::General || !self.load_pair(register, base, param, offset) {
                    self.transfer(id, writing(register), base, offset);
                }
            }
            Origin::Halves(halves) => {
                let offset = self.constants.place(&halves[..self.code.bytes_of(id) / 4]);
                self.transfer(id, writing(register), base, offset);
            }
            Origin::Constant(word) if base.is_some() => {
                let offset = self.constants.place(&[word as u32, (word >> 32) as u32][..self.code.bytes_of(id) / 4]);
                self.transfer(id, writing(register), base, offset);
            }
            Origin::Constant(word) => match single_move(arm, word) {
                Some((mnemonic, immediate)) => {
                    _ = self.emit(mnemonic, Unit::Plain, [to, Operand::Immediate(immediate)])
                }
                None => {
                    self.emit("movw", Unit::Plain, [to, Operand::Immediate(word & 0xffff)]);
                    let to = Operand::Register(Register { is_read: true, ..writing(register) }, Shape::Whole);
                    self.emit("movt", Unit::Plain, [to, Operand::Immediate(word >> 16)]);
                }
            },
            Origin::Constants => _ = self.emit(FIND_CONSTANTS, Unit::Several, [to]),
            Origin::Argument(index) if index >= arm.register_arguments() => {
                self.emit(
                    "ldr",
                    Unit::Load,
                    [to, Operand::Incoming((index - arm.register_arguments()) * self.code.bytes_of(id))],
                );
            }
            Origin::Argument(_) | Origin::Computed => {
                self.transfer(id, writing(register), None, self.state.slot(id));
            }
        }
    }

    /// Whether the word at `offset` has been loaded with its neighbour, for which a register was free.
    fn load_pair(&mut self, register: usize, base: Option<usize>, param: usize, offset: usize) -> bool {
        let (size, now) = (self.code.word_bytes, self.state.now);
        let (mnemonic, horizon) = match self.code.arm {
            Arm::A64 => ("ldp", usize::MAX),
            Arm::M4 => ("ldrd", now + SOON),
            _ => return false,
        };
        let neighbour = self.code.known_leaf(Class::General, Origin::Input(param, offset ^ size));
        let neighbour = neighbour.filter(|&id| offset < PAIR_REACH && self.register_of(id).is_none());
        let neighbour = neighbour.filter(|&id| self.state.reads.next(id, now).is_some_and(|step| step <= horizon));
        let Some((neighbour, other)) = neighbour.and_then(|id| Some((id, self.vacant(Class::General)?))) else {
            return false;
        };
        self.state.bind(other, Some(neighbour));
        let pair = if offset & size == 0 { [register, other] } else { [other, register] };
        let [first, second] = pair.map(|it| Operand::Register(writing(it), Shape::Whole));
        let address = Operand::Memory(base.map(reading), offset & !size);
        self.emit(mnemonic, Unit::LoadPair, [first, second, address]).touches = Some((param, offset));
        true
    }
}
