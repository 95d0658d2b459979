//! The instructions that compute in general registers, for AArch64 and for 32-bit ARM.

use limbsmith_ir::Arm;
use limbsmith_ir::vector::Width;

use super::operand::Operand::{self, Condition, General, Immediate, Shifted, Zero};
use super::operand::{Instruction, shift};
use super::processor::{Content, Processor};
use crate::symbolic::term::{ALL_ONES, ONE, Shift, Term, Terms, ZERO};

impl Processor<'_> {
    fn read(&mut self, operand: &Operand) -> Option<Term> {
        let bits = self.terms.bits;
        match *operand {
            General(register) => Some(self.word(register)),
            Zero => Some(ZERO),
            Immediate(value) if (-4095..1 << bits).contains(&value) => Some(self.terms.constant(value as u64)),
            _ => None,
        }
    }

    fn read_all<const N: usize>(&mut self, operands: &[Operand]) -> Option<[Term; N]> {
        operands.iter().map(|operand| self.read(operand)).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn count(&self, count: i128) -> Option<u32> {
        u32::try_from(count).ok().filter(|count| (1..self.terms.bits).contains(count))
    }

    /// A register, and then a register, an immediate or a shifted register.
    fn read_two(&mut self, operands: &[Operand]) -> Option<[Term; 2]> {
        let [both @ .., Shifted(shift, count)] = operands else { return self.read_all(operands) };
        let ([a, b], count) = (self.read_all(both)?, self.count(*count)?);
        Some([a, self.terms.shift(*shift, b, count)])
    }

    /// `if_true` if the carry flag is as `is_set` says, else `if_false`.
    fn choose(&mut self, is_set: bool, if_true: Term, if_false: Term) -> Term {
        let (bit, is_opposite) = self.carry;
        let (if_set, if_clear) = if is_set != is_opposite { (if_true, if_false) } else { (if_false, if_true) };
        self.terms.select(bit, if_set, if_clear)
    }

    /// An addition or a subtraction, for a mnemonic without its `s`.
    fn link(&mut self, name: &str, sets_flags: bool, [a, b]: [Term; 2]) -> Option<Term> {
        let subtracts = !name.starts_with('a');
        let flag = if name.ends_with('c') { self.choose(!subtracts, ONE, ZERO) } else { ZERO };
        let (a, b) = if name == "rsb" { (b, a) } else { (a, b) };
        let (result, out) = if subtracts { self.terms.subtract(a, b, flag) } else { self.terms.add(a, b, flag) };
        if sets_flags {
            self.carry = (out, subtracts);
        }
        Some(result)
    }

    /// The instructions with two results: a product, plus the pair that they hold, or plus each of them.
    fn long_multiply(&mut self, mnemonic: &str, operands: &[Operand]) -> Option<()> {
        let (&[General(low), General(high), ..], [old_low, old_high, a, b]) = (operands, self.read_all(operands)?)
        else {
            return None;
        };
        let addends: &[[Term; 2]] = match mnemonic {
            "umull" => &[],
            "umlal" => &[[old_low, old_high]],
            _ => &[[old_low, ZERO], [old_high, ZERO]],
        };
        let product = self.terms.multiply(a, b).into();
        let sum =
            addends.iter().fold(product, |sum, &addend| self.terms.link_pairs(Terms::add, Width::Word, sum, addend));
        [self.registers[low], self.registers[high]] = sum.map(Content::Word);
        (low != high).then_some(())
    }

    /// `None` if the instruction is none of these.
    pub fn scalar(&mut self, Instruction { mnemonic, form, operands }: &Instruction) -> Option<()> {
        let (is_64, (to, sources)) = (self.arm == Arm::A64, operands.split_first()?);
        let is_binary = matches!(form.as_str(), "r r r" | "r r #" | "r r r <<");
        let result = match (*mnemonic, is_64, form.as_str(), sources) {
            ("it", false, "?", []) => {
                self.condition = Some(*to == Condition(true));
                return Some(());
            }
            ("cmp", _, "r r" | "r #", _) => {
                let [a, b] = self.read_all(operands)?;
                self.link("sub", true, [a, b])?;
                // A bit is at least 1 just if it is set.
                if b == ONE && self.terms.is_bit(a) {
                    self.carry = (a, false);
                }
                return Some(());
            }
            ("umull" | "umlal" | "umaal", false, "r r r r", _) => return self.long_multiply(mnemonic, operands),
            ("mov", _, "r #" | "r r", [from]) | ("movw", false, _, [from @ Immediate(0..=0xffff)]) => {
                self.read(from)?
            }
            ("mvn", false, _, &[Immediate(value @ 0..=0xffff_ffff)]) => self.terms.constant(!value as u64),
            ("movt", false, _, &[Immediate(high @ 0..=0xffff)]) => {
                let old = self.read(to)?;
                self.terms.constant(self.terms.as_constant(old)? & 0xffff | (high as u64) << 16)
            }
            ("movcs" | "movcc", false, "r r" | "r #", _) => {
                let [old, new] = self.read_all(operands)?;
                self.choose(*mnemonic == "movcs", new, old)
            }
            ("csel", true, "r r r ?", [both @ .., Condition(is_set)]) => {
                let [if_true, if_false] = self.read_all(both)?;
                self.choose(*is_set, if_true, if_false)
            }
            ("cset", true, _, &[Condition(is_set)]) => self.choose(is_set, ONE, ZERO),
            ("csetm", true, _, &[Condition(is_set)]) => self.choose(is_set, ALL_ONES, ZERO),
            ("add" | "adc" | "sub" | "sbc" | "adds" | "adcs" | "subs" | "sbcs", ..) | ("rsb" | "rsbs", false, ..)
                if is_binary =>
            {
                let both = self.read_two(sources)?;
                self.link(&mnemonic[..3], mnemonic.len() == 4, both)?
            }
            ("and" | "orr", ..) if is_binary => {
                let [a, b] = self.read_two(sources)?;
                if *mnemonic == "and" { self.terms.and(a, b) } else { self.terms.or(a, b) }
            }
            ("eor", _, "r r r", _) => self.read_all(sources).map(|[a, b]| self.terms.xor(a, b))?,
            ("eor", true, "r r r <<", _) => self.read_two(sources).map(|[a, b]| self.terms.xor(a, b))?,
            ("sbfx", true, "r r # #", [from, Immediate(0), Immediate(1)]) => {
                let lowest = self.read(from).map(|word| self.terms.bit(word, 0))?;
                self.terms.mask(lowest)
            }
            ("lsl" | "lsr" | "asr", _, "r r #", [from, Immediate(count)]) => {
                let from = self.read(from)?;
                self.terms.shift(shift(mnemonic)?, from, self.count(*count)?)
            }
            ("ubfx", _, "r r # #", [from, Immediate(start), Immediate(width)]) => {
                let (from, (start, width)) = (self.read(from)?, self.count(*start).zip(self.count(*width))?);
                let shifted =
                    (start + width <= self.terms.bits).then(|| self.terms.shift(Shift::Right, from, start))?;
                self.terms.low(shifted, width)
            }
            ("extr", true, "r r r #", [both @ .., Immediate(count)]) => {
                let [high, low] = self.read_all(both)?;
                self.terms.funnel([low, high], self.count(*count)?)
            }
            ("smulh", true, "r r r", _) => self.read_all(sources).map(|[a, b]| self.terms.multiply_signed(a, b).1)?,
            ("umulh", true, "r r r", _) => self.read_all(sources).map(|[a, b]| self.terms.multiply(a, b).1)?,
            ("mul", _, "r r r", _)
            | ("madd", true, "r r r r", _)
            | ("mla", false, "r r r r", _)
            | ("umull", true, "r w w", _)
            | ("umaddl", true, "r w w r", _) => {
                let width = if form.contains('w') { 32 } else { self.terms.bits };
                let [a, b] = self.read_all(&sources[..2])?.map(|factor| self.terms.low(factor, width));
                let (addend, (product, _)) = (self.read(sources.get(2).unwrap_or(&Zero))?, self.terms.multiply(a, b));
                self.terms.add(product, addend, ZERO).0
            }
            _ => return None,
        };
        match *to {
            General(to) if form.starts_with('r') => self.registers[to] = Content::Word(result),
            // Elsewhere the number of the zero register may mean the stack pointer.
            Zero if ["adds", "adcs", "subs", "sbcs"].contains(mnemonic) => {}
            _ => return None,
        }
        Some(())
    }
}
