//! The state of an ARM processor, and the instructions that touch its memory and its stack.

use std::collections::BTreeMap;
use std::ops::Range;

use limbsmith_ir::Arm;
use limbsmith_ir::flat::Parameter;

use super::Host;
use super::operand::Operand::{self, General, Halves, Immediate, Memory, StackPointer, Zero};
use super::operand::{Instruction, LINK, general, list, split};
use crate::require;
use crate::symbolic::Stores;
use crate::symbolic::control::Branching;
use crate::symbolic::lines::macro_argument;
use crate::symbolic::term::{Term, Terms, ZERO};

/// A frame within one page cannot step over the stack's guard page.
const MAX_FRAME_BYTES: i64 = 4096;

pub const NOT_UNDERSTOOD: &str = "this instruction is not understood";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Region {
    Param(usize),
    /// Offsets count from the stack pointer on entry.
    Stack,
    Constants,
}

/// What a general register or a cell of the stack holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    Word(Term),
    Address(Region, i64),
}

pub struct Processor<'a> {
    pub arm: Arm,
    host: Host,
    pub terms: Terms,
    params: &'a [Parameter],
    constants: &'a [u64],
    pub registers: Vec<Content>,
    /// Four for each vector register.
    pub halves: Vec<Term>,
    on_entry: (Vec<Content>, Vec<Term>),
    /// A bit, and whether the carry flag is its opposite, as after a subtraction.
    pub carry: (Term, bool),
    /// The condition of an `it`, until the next instruction has taken it.
    pub condition: Option<bool>,
    stack_pointer: i64,
    /// The size and the content at each offset of the stack.
    stack: BTreeMap<i64, (i64, Content)>,
    pub outputs: Stores,
}

impl<'a> Processor<'a> {
    pub fn new(host: Host, mut terms: Terms, params: &'a [Parameter], constants: &'a [u64]) -> Result<Self, String> {
        let arm = host.arm();
        let mut registers: Vec<Content> = (0..29).map(|_| Content::Word(terms.unknown())).collect();
        let mut unknown_pair = || {
            let word = terms.unknown();
            if terms.bits == 64 { terms.halves_of_word(word) } else { [word, terms.unknown()] }
        };
        let (halves, mut stack): (Vec<Term>, _) = ((0..64).flat_map(|_| unknown_pair()).collect(), BTreeMap::new());
        let (in_registers, first) =
            if host == Host::Go { (0, super::go::ARGUMENTS) } else { (arm.register_arguments(), 0) };
        let bytes = i64::from(arm.word() / 8);
        // Apple packs the arguments on the stack that are shorter than a pointer.
        let is_packed = arm == Arm::A64 && params.iter().skip(in_registers).any(|param| param.by_value);
        require(!is_packed || host == Host::Go, || "it takes a word on the stack".into())?;
        let argument = |(index, param): (usize, &Parameter)| match param.by_value {
            true => Content::Word(terms.input(index, 0)),
            false => Content::Address(Region::Param(index), 0),
        };
        let last = (host == Host::Rust).then_some(Content::Address(Region::Constants, 0));
        let passed = params.iter().enumerate().filter(|(_, param)| !param.is_returned());
        for (index, content) in passed.map(argument).chain(last).enumerate() {
            match index.checked_sub(in_registers) {
                None => registers[index] = content,
                Some(above) => _ = stack.insert(first as i64 + above as i64 * bytes, (bytes, content)),
            }
        }
        let (on_entry, carry) = ((registers.clone(), halves.clone()), (terms.unknown_bit(), false));
        let (condition, stack_pointer, outputs) = (None, 0, Stores::default());
        Ok(Self {
            arm,
            host,
            terms,
            params,
            constants,
            registers,
            halves,
            on_entry,
            carry,
            condition,
            stack_pointer,
            stack,
            outputs,
        })
    }

    /// Runs `text`, which must return.
    pub fn leave(&mut self, line: usize, text: &str) -> Result<(), String> {
        if let Some(param) = self.params.iter().position(Parameter::is_returned) {
            let word = self.word(0);
            self.outputs.0.insert((param, 0), (word, line));
        }
        match text.strip_suffix("pc}").filter(|rest| rest.starts_with("pop {")) {
            Some(rest) => self.execute(0, &format!("{rest}lr}}"))?,
            None => require(text == if self.arm == Arm::A64 { "ret" } else { "bx lr" }, || {
                "it does not end in a return".into()
            })?,
        }
        require(self.stack_pointer == 0 && self.condition.is_none(), || {
            "the stack pointer is not restored, or an `it` is open".into()
        })?;
        let (saved, saved_halves): (Vec<usize>, Vec<usize>) = match self.arm {
            Arm::A64 => ((19..29).collect(), (32..64).filter(|half| half % 4 < 2).collect()),
            _ => ((4..12).chain([LINK]).collect(), (16..32).collect()),
        };
        let is_restored = saved.iter().all(|&at| self.registers[at] == self.on_entry.0[at])
            && saved_halves.iter().all(|&at| self.halves[at] == self.on_entry.1[at]);
        require(is_restored || self.host == Host::Go, || "a register that the caller keeps is not restored".into())
    }

    pub fn execute(&mut self, line: usize, text: &str) -> Result<(), String> {
        self.terms.line = Some(line);
        let (is_64, condition) = (self.arm == Arm::A64, self.condition.take());
        let (mnemonic, rest) = text.split_once(' ').unwrap_or((text, ""));
        let own = [("movcs", true), ("movcc", false)].iter().find(|it| it.0 == mnemonic).map(|it| it.1);
        require(condition == own, || "an `it` and its one conditional move belong together".into())?;
        if let Some(register) = macro_argument(text, "FIND_CONSTANTS") {
            let register = general(register, is_64).filter(|_| self.host != Host::Rust && self.arm != Arm::M4);
            self.registers[register.ok_or(NOT_UNDERSTOOD)?] = Content::Address(Region::Constants, 0);
            return Ok(());
        }
        if let Some(registers) = list(rest).filter(|_| !is_64) {
            return self.push_or_pop(mnemonic, &registers, line);
        }
        let instruction @ Instruction { form, operands, .. } = &split(text, is_64).ok_or(NOT_UNDERSTOOD)?;
        let has_vectors = operands.iter().any(|operand| matches!(operand, Halves(_)));
        if has_vectors && (!self.arm.has_neon() || self.terms.bits != 32 && self.host != Host::File(Arm::A64)) {
            return Err("this function or this target has no NEON".into());
        }
        match (mnemonic, is_64, form.as_str(), &operands[..]) {
            ("add" | "sub", _, _, &[StackPointer, StackPointer, Immediate(bytes @ 0..=4096)]) => {
                self.move_stack_pointer(if mnemonic == "add" { bytes } else { -bytes } as i64)
            }
            ("ldr" | "str", _, "r []", [items @ .., Memory(base, offset)])
            | ("ldr" | "str", true, "q []" | "d []", [items @ .., Memory(base, offset)])
            | ("ldp" | "stp", true, "r r []" | "d d []", [items @ .., Memory(base, offset)])
            | ("ldrd" | "strd", false, "r r []", [items @ .., Memory(base, offset)])
            | ("vldr" | "vstr", false, "d []", [items @ .., Memory(base, offset)]) => {
                let start = self.address(*base, *offset).ok_or("this address may depend on data")?;
                self.transfer(mnemonic.contains("ld"), items, start, line)
            }
            ("mov", _, "r r", &[General(to), General(from)]) => {
                self.registers[to] = self.registers[from];
                Ok(())
            }
            ("add", _, "r r #" | "r sp #", [General(to), base, Immediate(offset @ 0..=0xffff)])
                if self.address_from(base, 0).is_some() =>
            {
                let (region, offset) = self.address_from(base, *offset as i64).ok_or(NOT_UNDERSTOOD)?;
                self.registers[*to] = Content::Address(region, offset);
                Ok(())
            }
            _ if has_vectors && self.terms.bits == 64 => self.neon_on_words(instruction).ok_or(NOT_UNDERSTOOD.into()),
            _ if has_vectors => self.neon(instruction).ok_or(NOT_UNDERSTOOD.into()),
            _ if self.terms.bits == self.arm.word() => self.scalar(instruction).ok_or(NOT_UNDERSTOOD.into()),
            _ => Err(NOT_UNDERSTOOD.into()),
        }
    }

    /// A register as data. An address that is used so is forgotten.
    pub fn word(&mut self, register: usize) -> Term {
        let term = self.as_term(self.registers[register]);
        self.registers[register] = Content::Word(term);
        term
    }

    fn as_term(&mut self, content: Content) -> Term {
        if let Content::Word(term) = content { term } else { self.terms.unknown() }
    }

    fn address(&self, base: Option<usize>, offset: i64) -> Option<(Region, i64)> {
        match base.map(|base| self.registers[base]) {
            None => Some((Region::Stack, self.stack_pointer + offset)),
            Some(Content::Address(region, start)) => Some((region, start + offset)),
            Some(Content::Word(_)) => None,
        }
    }

    fn address_from(&self, base: &Operand, offset: i64) -> Option<(Region, i64)> {
        match *base {
            General(base) => self.address(Some(base), offset),
            StackPointer => self.address(None, offset),
            _ => None,
        }
    }

    fn move_stack_pointer(&mut self, bytes: i64) -> Result<(), String> {
        self.stack_pointer += bytes;
        // A signal may overwrite what lies below.
        self.stack = self.stack.split_off(&self.stack_pointer);
        let is_aligned = bytes % if self.arm == Arm::A64 { 16 } else { 4 } == 0;
        require(is_aligned && (-MAX_FRAME_BYTES..=0).contains(&self.stack_pointer), || "this breaks the frame".into())
    }

    fn push_or_pop(&mut self, mnemonic: &str, registers: &[Operand], line: usize) -> Result<(), String> {
        let (size, prefix) = if matches!(registers, [Halves(_), ..]) { (8, "v") } else { (4, "") };
        let bytes = size * registers.len() as i64;
        match mnemonic.strip_prefix(prefix).filter(|_| prefix.is_empty() || self.arm.has_neon()) {
            Some("push") => {
                self.move_stack_pointer(-bytes)?;
                self.transfer(false, registers, (Region::Stack, self.stack_pointer), line)
            }
            Some("pop") => {
                self.transfer(true, registers, (Region::Stack, self.stack_pointer), line)?;
                self.move_stack_pointer(bytes)
            }
            _ => Err(NOT_UNDERSTOOD.into()),
        }
    }

    /// Loads or stores `items`, which lie one after another from `start` on.
    fn transfer(&mut self, loads: bool, items: &[Operand], start: (Region, i64), line: usize) -> Result<(), String> {
        let ((region, mut offset), size) = (start, i64::from(self.arm.word() / 8));
        require(!loads || items.len() != 2 || items[0] != items[1], || "this loads one register twice".into())?;
        for item in items {
            match (item, loads) {
                (&General(to), true) => self.registers[to] = self.load(region, offset, size)?,
                (&General(from), false) => self.store(region, offset, size, self.registers[from], line)?,
                (Zero, false) => self.store(region, offset, size, Content::Word(ZERO), line)?,
                // On the stack a vector stays four halves.
                (Halves(range), true) if self.terms.bits == 64 && region != Region::Stack => {
                    let mut halves = Vec::new();
                    for at in (offset..).step_by(8).take(range.len() / 2) {
                        let word = self.load(region, at, 8).map(|content| self.as_term(content))?;
                        halves.extend(self.terms.halves_of_word(word));
                    }
                    self.write_register(range, &halves);
                }
                (Halves(range), true) => {
                    let places = (offset..).step_by(4).take(range.len());
                    let contents = places.map(|at| self.load(region, at, 4)).collect::<Result<Vec<_>, _>>()?;
                    let terms: Vec<Term> = contents.into_iter().map(|content| self.as_term(content)).collect();
                    self.write_register(range, &terms);
                }
                (Halves(range), false) => {
                    for (half, at) in range.clone().zip((offset..).step_by(4)) {
                        self.store(region, at, 4, Content::Word(self.halves[half]), line)?;
                    }
                }
                _ => return Err(NOT_UNDERSTOOD.into()),
            }
            offset += if let Halves(range) = item { 4 * range.len() as i64 } else { size };
        }
        Ok(())
    }

    /// Sets a vector register of 128 or 64 bits. On AArch64 the shorter clears the rest.
    pub fn write_register(&mut self, range: &Range<usize>, terms: &[Term]) {
        if self.arm == Arm::A64 {
            self.halves[range.start..range.start + 4].fill(ZERO);
        }
        self.halves[range.clone()].copy_from_slice(terms);
    }

    /// The index of the word at `offset` among `count`, if it has the size of a term.
    fn index(&self, offset: i64, size: i64, count: usize) -> Result<usize, String> {
        let index = usize::try_from(offset / size).ok().filter(|&index| index < count && offset % size == 0);
        index
            .filter(|_| 8 * size == i64::from(self.terms.bits))
            .ok_or("this address is out of bounds, or is no whole word".into())
    }

    fn load(&mut self, region: Region, offset: i64, size: i64) -> Result<Content, String> {
        Ok(match region {
            Region::Stack => {
                let cell = self.stack.get(&offset).filter(|cell| cell.0 == size);
                cell.ok_or("nothing of this size has been stored at this place in the frame")?.1
            }
            Region::Constants => {
                self.index(offset, size, self.constants.len() * 8 / size as usize)?;
                Content::Word(self.terms.constant(self.constants[offset as usize / 8] >> (offset % 8 * 8)))
            }
            Region::Param(param) => {
                let limb = self.index(offset, size, self.params[param].limbs.len())?;
                Content::Word(self.outputs.load(&mut self.terms, self.params, (param, limb))?)
            }
        })
    }

    fn store(&mut self, region: Region, offset: i64, size: i64, content: Content, line: usize) -> Result<(), String> {
        match region {
            Region::Stack if self.stack_pointer <= offset && offset + size <= 0 && offset % size == 0 => {
                // Cells have 4 or 8 bytes, and are aligned.
                if size == 8 || self.stack.get(&(offset - 4)).is_some_and(|below| below.0 == 8) {
                    self.stack.remove(&(offset ^ 4));
                }
                self.stack.insert(offset, (size, content));
                Ok(())
            }
            Region::Param(param) => {
                let (limb, term) = (self.index(offset, size, self.params[param].limbs.len())?, self.as_term(content));
                self.outputs.store(self.params, (param, limb), term, line)
            }
            _ => Err("this address is in no output, and is no word of the frame".into()),
        }
    }
}

impl Branching for Processor<'_> {
    const JUMPS: [&'static str; 2] = ["bcc", "bcs"];

    fn term_count(&self) -> usize {
        self.terms.forms.len()
    }

    fn fixed_carry(&self) -> Option<bool> {
        self.terms.as_constant(self.carry.0).map(|bit| (bit == 1) != self.carry.1)
    }

    fn step(&mut self, line: usize, text: &str) -> Result<(), String> {
        self.execute(line, text)
    }

    /// AArch64 has no loops here.
    fn is_within_block(&self) -> bool {
        self.condition.is_some() || self.arm == Arm::A64
    }
}
