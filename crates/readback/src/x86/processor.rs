//! Runs instructions on terms.

use std::collections::HashMap;

use limbsmith_ir::X86;
use limbsmith_ir::flat::Parameter;

use super::operand::Operand::{self, Arguments, Based, Byte, Immediate, Indexed, Label, Long, Quad, Scaled, Stack};
use super::operand::{ARGUMENTS, CALLEE_SAVED, NAMES, RAX, RDX, Register, quad, split};
use crate::symbolic::Stores;
use crate::symbolic::control::Branching;
use crate::symbolic::lines::{macro_argument, number};
use crate::symbolic::term::{Shift, Term, Terms, ZERO};

/// A frame that grows by less than a page before it is touched cannot step over the stack's guard page.
const MAX_UNTOUCHED_WORDS: usize = 510;
const MAX_FRAME_WORDS: usize = 8192;

const NOT_UNDERSTOOD: &str = "this instruction is not understood";

pub struct Processor<'a> {
    pub terms: Terms,
    kind: X86,
    parameters: &'a [Parameter],
    /// What is passed for each parameter.
    pub arguments: Vec<Term>,
    /// The first of them that it can read from the stack, if it can read any.
    pub first_on_stack: Option<usize>,
    constants: &'a HashMap<String, u64>,
    /// Each has a label, an address and words.
    tables: Vec<(&'a str, Term, &'a [u64])>,
    on_entry: [Term; 15],
    pub registers: [Term; 15],
    pub carry: Term,
    pub overflow: Term,
    /// The words below the return address; the stack pointer is at the last.
    frame: Vec<Term>,
    /// How far down the frame has been read or written.
    touched: usize,
    pub outputs: Stores,
}

impl<'a> Processor<'a> {
    pub fn new(mut terms: Terms, kind: X86, parameters: &'a [Parameter], constants: &'a HashMap<String, u64>) -> Self {
        let registers = std::array::from_fn(|_| terms.unknown());
        let argument =
            |(index, it): (usize, &Parameter)| if it.by_value { terms.input(index, 0) } else { terms.unknown() };
        Self {
            arguments: parameters.iter().enumerate().map(argument).collect(),
            first_on_stack: None,
            carry: terms.unknown_bit(),
            overflow: terms.unknown_bit(),
            terms,
            kind,
            parameters,
            constants,
            on_entry: registers,
            registers,
            frame: Vec::new(),
            touched: 0,
            tables: Vec::new(),
            outputs: Stores::default(),
        }
    }

    /// Starts a function. It can name the arguments past the sixth only if the prelude says where they lie.
    pub fn receive_arguments(&mut self, on_stack_too: bool) {
        ARGUMENTS.iter().zip(&self.arguments).for_each(|(&register, &term)| self.registers[register] = term);
        self.first_on_stack = on_stack_too.then_some(ARGUMENTS.len());
    }

    /// Lets `lea` take the address of read-only `words`.
    pub fn add_table(&mut self, label: &'a str, words: &'a [u64]) {
        let address = self.terms.unknown();
        self.tables.push((label, address, words));
    }

    /// Takes what rax holds at `line` as the output, if one is returned.
    pub fn return_word(&mut self, line: usize) {
        if let Some(param) = self.parameters.iter().position(Parameter::is_returned) {
            self.outputs.0.insert((param, 0), (self.registers[RAX], line));
        }
    }

    pub fn check_return(&self) -> Result<(), String> {
        if !self.frame.is_empty() {
            return Err("the stack pointer is not restored".into());
        }
        match CALLEE_SAVED.into_iter().find(|&register| self.registers[register] != self.on_entry[register]) {
            Some(register) => Err(format!("{} is not restored", NAMES[register][0])),
            None => Ok(()),
        }
    }

    /// The parameter and the limb at an address.
    fn limb(&self, base: Register, offset: i32) -> Result<(usize, usize), String> {
        let points_to =
            |&param: &usize| !self.parameters[param].by_value && self.arguments[param] == self.registers[base];
        let param = (0..self.parameters.len()).find(points_to).ok_or("this address is in no parameter")?;
        let Parameter { name, limbs, .. } = &self.parameters[param];
        Ok((param, word_at(offset.into(), limbs.len()).ok_or_else(|| format!("this address is no limb of {name}"))?))
    }

    fn slot(&mut self, offset: i32) -> Result<&mut Term, String> {
        let words = self.frame.len();
        let above = word_at(offset.into(), words).ok_or("this address is no word of the frame")?;
        self.touched = self.touched.max(words - above);
        Ok(&mut self.frame[words - 1 - above])
    }

    /// `operand`, with the value of its index in its displacement.
    fn without_index<'t>(&self, operand: Operand<'t>) -> Result<Operand<'t>, &'static str> {
        let Scaled(base, index, displacement) = operand else { return Ok(operand) };
        let index = self.terms.as_constant(self.registers[index]).ok_or("this address may depend on data")?;
        let offset = i32::try_from(8 * i128::from(index as i64) + i128::from(displacement));
        let offset = offset.map_err(|_| "this address is out of bounds")?;
        Ok(base.map_or(Stack(offset), |base| Based(base, offset)))
    }

    /// A register or a word in memory.
    fn read(&mut self, operand: Operand) -> Result<Term, String> {
        match operand {
            Quad(register) => Ok(self.registers[register]),
            Stack(offset) => self.slot(offset).copied(),
            Arguments(offset) => {
                let on_stack = self.first_on_stack.and_then(|first| self.arguments.get(first..));
                let offset = i128::from(offset) - 8 * self.frame.len() as i128;
                on_stack
                    .and_then(|all| Some(all[word_at(offset, all.len())?]))
                    .ok_or("this address is no argument".into())
            }
            Label(label) => {
                Ok(self.terms.constant(*self.constants.get(label).ok_or(format!("{label} is no constant"))?))
            }
            Based(base, offset) => {
                if let Some(&(.., words)) = self.tables.iter().find(|table| table.1 == self.registers[base]) {
                    let index = word_at(offset.into(), words.len()).ok_or("this address is outside its table")?;
                    return Ok(self.terms.constant(words[index]));
                }
                let at = self.limb(base, offset)?;
                self.outputs.load(&mut self.terms, self.parameters, at)
            }
            Long(_) | Byte(_) | Immediate(_) | Indexed(..) | Scaled(..) => Err(NOT_UNDERSTOOD.into()),
        }
    }

    /// As `read`, or an immediate, whose 32 bits the processor extends by their sign.
    fn read_any(&mut self, operand: Operand) -> Result<Term, String> {
        let Immediate(value) = operand else { return self.read(operand) };
        Ok(self.terms.constant(i32::try_from(value).map_err(|_| "this immediate does not fit 32 bits")? as u64))
    }

    /// Sets the carry flag, or leaves it undefined, and leaves the overflow flag undefined.
    fn set_flags(&mut self, carry: Option<Term>) {
        self.carry = carry.unwrap_or_else(|| self.terms.unknown_bit());
        self.overflow = self.terms.unknown_bit();
    }

    /// Runs one of the prelude's macros for the frame. `None` if `text` is none of them, or breaks the frame.
    fn frame_macro(&mut self, text: &str) -> Option<()> {
        let words = |name: &str| word_at(number(macro_argument(text, name)?)?, MAX_FRAME_WORDS);
        if let Some(register) = macro_argument(text, "SAVE") {
            self.frame.push(self.registers[quad(register)?]);
        } else if let Some(register) = macro_argument(text, "RESTORE") {
            self.registers[quad(register)?] = self.frame.pop()?;
        } else if let Some(count) = words("RESERVE") {
            self.frame.extend((0..count).map(|_| self.terms.unknown()));
            self.set_flags(None);
        } else if let Some(count) = words("RELEASE") {
            self.frame.truncate(self.frame.len().checked_sub(count)?);
            self.set_flags(None);
        } else if text != "END_PROLOGUE()" {
            return None;
        }
        (self.frame.len() <= MAX_FRAME_WORDS.min(self.touched + MAX_UNTOUCHED_WORDS)).then_some(())
    }

    pub fn execute(&mut self, line: usize, text: &str) -> Result<(), String> {
        self.terms.line = Some(line);
        if text.starts_with(|c: char| c.is_ascii_uppercase()) {
            return self.frame_macro(text).ok_or_else(|| format!("`{text}` is not understood, or breaks the frame"));
        }
        let (mnemonic, mut operands) = split(text).ok_or(NOT_UNDERSTOOD)?;
        for operand in &mut operands {
            *operand = self.without_index(*operand)?;
        }
        match mnemonic {
            "adcx" | "adox" if self.kind < X86::Adx => {
                return Err(format!("{mnemonic} needs ADX, which the target lacks"));
            }
            "mulx" | "shlx" | "shrx" if self.kind < X86::Bmi2 => {
                return Err(format!("{mnemonic} needs BMI2, which the target lacks"));
            }
            _ => {}
        }
        match (mnemonic, &operands[..]) {
            ("nop", []) => {}
            ("clc", []) => self.carry = ZERO,
            ("xor", &[Long(from), Long(to)]) if from == to => {
                (self.registers[to], self.carry, self.overflow) = (ZERO, ZERO, ZERO);
            }
            ("mov", &[Immediate(value @ 0..=0xffff_ffff), Long(to)]) => {
                self.registers[to] = self.terms.constant(value as u64);
            }
            ("mov", &[Quad(from), Stack(offset)]) => *self.slot(offset)? = self.registers[from],
            ("mov", &[Quad(from), Based(base, offset)]) => {
                let at = self.limb(base, offset)?;
                self.outputs.store(self.parameters, at, self.registers[from], line)?;
            }
            // The other 56 bits stay, so only a register that holds zero becomes the flag.
            ("setc", &[Byte(to)]) if self.registers[to] == ZERO => self.registers[to] = self.carry,
            ("seto", &[Byte(to)]) if self.registers[to] == ZERO => self.registers[to] = self.overflow,
            ("setc" | "seto", &[Byte(to)]) => self.registers[to] = self.terms.unknown(),
            ("mulq" | "imulq", &[by]) => {
                let by = self.read(by)?;
                let multiply = if mnemonic == "mulq" { Terms::multiply } else { Terms::multiply_signed };
                (self.registers[RAX], self.registers[RDX]) = multiply(&mut self.terms, self.registers[RAX], by);
                self.set_flags(None);
            }
            ("mulx", &[by, Quad(low), Quad(high)]) => {
                let by = self.read(by)?;
                let product = self.terms.multiply(self.registers[RDX], by);
                self.registers[low] = product.0;
                self.registers[high] = product.1;
            }
            (_, &[ref sources @ .., Quad(to)]) => self.registers[to] = self.compute(mnemonic, sources, to)?,
            _ => return Err(NOT_UNDERSTOOD.into()),
        }
        Ok(())
    }

    /// Sets the flags, and returns what the last operand, `to`, holds afterwards.
    fn compute(&mut self, mnemonic: &str, sources: &[Operand], to: Register) -> Result<Term, String> {
        let old = self.registers[to];
        let shift = |name: &str| match name {
            "shl" => Ok(Shift::Left),
            "shr" => Ok(Shift::Right),
            "sar" => Ok(Shift::RightSigned),
            _ => Err(NOT_UNDERSTOOD),
        };
        let (result, carry) = match (mnemonic, sources) {
            // These leave the flags alone, or write the one that they name.
            ("mov", &[from]) => return self.read_any(from),
            ("lea", &[Label(label)]) => {
                return self
                    .tables
                    .iter()
                    .find(|it| it.0 == label)
                    .map(|it| it.1)
                    .ok_or(format!("{label} is no table"));
            }
            ("lea", &[Indexed(a, b)]) => return Ok(self.terms.add(self.registers[a], self.registers[b], ZERO).0),
            ("lea", &[Based(base, offset)]) => {
                let offset = self.terms.constant(offset as u64);
                return Ok(self.terms.add(self.registers[base], offset, ZERO).0);
            }
            ("adcx" | "adox", &[from]) => {
                let from = self.read(from)?;
                let flag = if mnemonic == "adcx" { &mut self.carry } else { &mut self.overflow };
                let sum;
                (sum, *flag) = self.terms.add(old, from, *flag);
                return Ok(sum);
            }
            ("cmovc" | "cmovo" | "cmovnc" | "cmovno", &[from]) => {
                let (from, flag) = (self.read(from)?, if mnemonic.ends_with('c') { self.carry } else { self.overflow });
                let (if_set, if_clear) = if mnemonic.contains('n') { (old, from) } else { (from, old) };
                return Ok(self.terms.select(flag, if_set, if_clear));
            }
            ("shlx" | "shrx", &[Quad(count), from]) => {
                let count = self.terms.as_constant(self.registers[count]).ok_or("this shift has no fixed count")?;
                let from = self.read(from)?;
                return Ok(self.terms.shift(shift(&mnemonic[..3])?, from, count as u32 % 64));
            }
            // These leave the overflow flag undefined, as far as we care, and some the carry flag too.
            ("add" | "adc" | "sub" | "sbb" | "cmp", &[from]) => {
                let (from, flag) =
                    (self.read_any(from)?, if matches!(mnemonic, "adc" | "sbb") { self.carry } else { ZERO });
                let (result, carry) = match mnemonic {
                    "add" | "adc" => self.terms.add(old, from, flag),
                    _ => self.terms.subtract(old, from, flag),
                };
                (if mnemonic == "cmp" { old } else { result }, Some(carry))
            }
            ("neg", []) => {
                let (result, borrow) = self.terms.subtract(ZERO, old, ZERO);
                (result, Some(borrow))
            }
            ("bt", &[Immediate(place @ 0..64)]) => (old, Some(self.terms.bit(old, place as u32))),
            ("and" | "or" | "xor", &[from]) => {
                let from = self.read_any(from)?;
                let bitwise = match mnemonic {
                    "and" => Terms::and,
                    "or" => Terms::or,
                    _ => Terms::xor,
                };
                (bitwise(&mut self.terms, old, from), None)
            }
            ("imul", &[from]) => {
                let from = self.read(from)?;
                (self.terms.multiply(old, from).0, None)
            }
            ("imul", &[factor @ Immediate(_), from]) => {
                let (factor, from) = (self.read_any(factor)?, self.read(from)?);
                (self.terms.multiply(factor, from).0, None)
            }
            ("shld" | "shrd", &[Immediate(count @ 1..64), Quad(from)]) => {
                let (from, count) = (self.registers[from], count as u32);
                let (high, low, left) = if mnemonic == "shld" { (old, from, count) } else { (from, old, 64 - count) };
                let (high, low) =
                    (self.terms.shift(Shift::Left, high, left), self.terms.shift(Shift::Right, low, 64 - left));
                (self.terms.or(high, low), None)
            }
            ("sar", &[Immediate(1)]) => (self.terms.shift(Shift::RightSigned, old, 1), Some(self.terms.bit(old, 0))),
            (_, &[Immediate(count @ 1..64)]) => (self.terms.shift(shift(mnemonic)?, old, count as u32), None),
            _ => return Err(NOT_UNDERSTOOD.into()),
        };
        self.set_flags(carry);
        Ok(result)
    }
}

/// The index of the word that lies `offset` bytes into `count` words.
fn word_at(offset: i128, count: usize) -> Option<usize> {
    usize::try_from(offset / 8).ok().filter(|&index| offset % 8 == 0 && index < count)
}

impl Branching for Processor<'_> {
    const JUMPS: [&'static str; 2] = ["jae", "jb"];

    fn term_count(&self) -> usize {
        self.terms.forms.len()
    }

    fn fixed_carry(&self) -> Option<bool> {
        self.terms.as_constant(self.carry).map(|carry| carry == 1)
    }

    fn step(&mut self, line: usize, text: &str) -> Result<(), String> {
        self.execute(line, text)
    }
}
