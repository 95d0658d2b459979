//! What a kernel computes, as terms.

use std::collections::HashMap;

use limbsmith_ir::kernel::{Array, Cell, Kernel, Op, Statement, Value};

use super::term::{Shift, Term, Terms, ZERO};

/// The term that a flat kernel stores in each word of each output.
///
/// A value with no rule here has no term, nor has any that depends on it. If one is stored, the result is `None`.
pub fn outputs(kernel: &Kernel, terms: &mut Terms) -> Option<HashMap<(usize, usize), Term>> {
    let (mut reader, mut outputs) = (Reader { kernel, terms, values: HashMap::new() }, HashMap::new());
    for statement in &kernel.body {
        match statement {
            Statement::Loop { .. } => return None,
            Statement::Store(cell, value) => _ = outputs.insert(place(cell)?, reader.word(*value)?),
            Statement::Assign(result, op) => {
                let term = reader.assign(*result, op);
                reader.values.extend(term.map(|term| (*result, term)));
            }
            _ => {
                let pair = reader.pair(statement).map(<[Term; 2]>::from);
                reader.values.extend(statement.results().into_iter().zip(pair.into_iter().flatten()));
            }
        }
    }
    Some(outputs)
}

fn place(Cell(array, index): &Cell) -> Option<(usize, usize)> {
    let Array::Param(param) = *array else { return None };
    Some((param, index.at(&[])?))
}

struct Reader<'a> {
    kernel: &'a Kernel,
    terms: &'a mut Terms,
    values: HashMap<Value, Term>,
}

impl Reader<'_> {
    fn width(&self, value: Value) -> Option<u32> {
        self.kernel.values.get(value.0 as usize).map(|declaration| declaration.0)
    }

    fn word(&self, value: Value) -> Option<Term> {
        self.values.get(&value).copied().filter(|_| self.width(value) == Some(self.terms.bits))
    }

    fn bit(&self, value: Value) -> Option<Term> {
        self.values.get(&value).copied().filter(|&term| self.width(value) == Some(1) && self.terms.is_bit(term))
    }

    fn pair(&mut self, statement: &Statement) -> Option<(Term, Term)> {
        match *statement {
            Statement::AddCarry { a, b, carry_in, .. } => {
                Some(self.terms.add(self.word(a)?, self.word(b)?, self.bit(carry_in)?))
            }
            Statement::SubBorrow { a, b, borrow_in, .. } => {
                Some(self.terms.subtract(self.word(a)?, self.word(b)?, self.bit(borrow_in)?))
            }
            Statement::MulWide { a, b, .. } => Some(self.terms.multiply(self.word(a)?, self.word(b)?)),
            _ => None,
        }
    }

    fn assign(&mut self, result: Value, op: &Op) -> Option<Term> {
        let (width, bits) = (self.width(result)?, self.terms.bits);
        Some(match *op {
            _ if width != 1 && width != bits => return None,
            Op::Const(word) if word >> width == 0 => self.terms.constant(word as u64),
            Op::NonZero(a) if width == 1 => self.terms.subtract(ZERO, self.word(a)?, ZERO).1,
            Op::Truncate(a) if width == 1 => self.terms.bit(self.word(a)?, 0),
            _ if width == 1 => return None,
            Op::Load(ref cell) => place(cell).map(|(param, limb)| self.terms.input(param, limb))?,
            Op::Add(a, b) => self.terms.add(self.word(a)?, self.word(b)?, ZERO).0,
            Op::Sub(a, b) => self.terms.subtract(self.word(a)?, self.word(b)?, ZERO).0,
            Op::Mul(a, b) => self.terms.multiply(self.word(a)?, self.word(b)?).0,
            Op::MulHighSigned(a, b) => self.terms.multiply_signed(self.word(a)?, self.word(b)?).1,
            Op::ShiftLeft(a, count) if count < bits => self.terms.shift(Shift::Left, self.word(a)?, count),
            Op::ShiftRight(a, count) if count < bits => self.terms.shift(Shift::Right, self.word(a)?, count),
            Op::ShiftRightSigned(a, count) if count < bits => {
                self.terms.shift(Shift::RightSigned, self.word(a)?, count)
            }
            Op::Low(a, count) if count <= bits => self.terms.low(self.word(a)?, count),
            Op::And(a, b) => self.terms.and(self.word(a)?, self.word(b)?),
            Op::Xor(a, b) => self.terms.xor(self.word(a)?, self.word(b)?),
            Op::Or(a, b) => self.terms.or(self.word(a)?, self.word(b)?),
            Op::ZeroExtend(a) => self.bit(a)?,
            Op::Mask(a) | Op::SignExtend(a) if self.width(a) == Some(1) => self.terms.mask(self.bit(a)?),
            Op::Mask(a) => self.terms.shift(Shift::RightSigned, self.word(a)?, bits - 1),
            Op::Select { mask, if_set, if_clear } => {
                let bit = self.terms.condition(self.word(mask)?)?;
                self.terms.select(bit, self.word(if_set)?, self.word(if_clear)?)
            }
            _ => return None,
        })
    }
}
