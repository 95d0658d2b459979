//! The rule for each operation and each hint.

use std::collections::HashMap;

use limbsmith_ir::hint::{Atom, Ghost, Hint, Term};
use limbsmith_ir::kernel::{Array, Cell, Kernel, LocalKind, Op, Statement, Value};
use limbsmith_ir::{Encoding, Interval, Mode, Param, Storage, pow2};
use num_traits::Zero;

use super::{Stop, facts::Facts};
use crate::failure::{Fault::*, Result};
use crate::polynomial::{Monomial, Polynomial, Var};

/// A parameter on a path.
#[derive(Clone)]
pub struct Argument<'a> {
    pub name: &'a str,
    pub mode: Mode,
    pub encoding: &'a Encoding,
    /// The limbs on entry; none for an output.
    pub initial: Vec<Var>,
    /// The value on entry.
    pub value: Option<Var>,
    pub stored: Vec<Option<Var>>,
    /// From [`Hint::Dropped`].
    pub dropped: Polynomial,
}

/// The state of a well-formed kernel on one path.
#[derive(Clone)]
pub struct Path<'a> {
    pub facts: Facts,
    pub arguments: Vec<Argument<'a>>,
    kernel: &'a Kernel,
    values: Vec<Var>,
    locals: Vec<Vec<Option<Var>>>,
    ghosts: HashMap<Ghost, Var>,
}

/// The value of `limbs` in `encoding`.
pub fn weighted_sum(encoding: &Encoding, limbs: &[Var]) -> Polynomial {
    Polynomial::linear(encoding.limbs.iter().zip(limbs).map(|(limb, &var)| (pow2(limb.weight), var)))
}

impl<'a> Path<'a> {
    /// The state on entry: all that is known of the inputs is their bounds.
    pub fn start(params: &'a [Param], kernel: &'a Kernel) -> Result<Self, Stop> {
        let (mut facts, mut arguments) = (Facts::default(), Vec::new());
        for param in params {
            let encoding = param.encoding().ok_or_else(|| Malformed.because("a kernel's parameters are numbers"))?;
            let (mut initial, mut value) = (Vec::new(), None);
            if param.mode.is_read() {
                initial = encoding.limbs.iter().map(|limb| facts.free(limb.bounds.clone())).collect();
                let whole = facts.ghost(weighted_sum(encoding, &initial))?;
                facts.narrow(whole, &encoding.value)?;
                facts.spread(whole)?;
                value = Some(whole);
            }
            let (stored, dropped) = (vec![None; encoding.limbs.len()], Polynomial::default());
            arguments.push(Argument { name: &param.name, mode: param.mode, encoding, initial, value, stored, dropped });
        }
        let locals = kernel.locals.iter().map(|local| match &local.kind {
            LocalKind::Table(words) => words.iter().map(|&word| Some(facts.free(Interval::point(word)))).collect(),
            LocalKind::Scratch | LocalKind::ProofOnly => vec![None; local.len],
        });
        let (locals, values) = (locals.collect(), vec![0; kernel.values.len()]);
        Ok(Self { facts, arguments, kernel, values, locals, ghosts: HashMap::new() })
    }

    /// The variable to which `value` is congruent.
    pub fn variable(&self, value: Value) -> Var {
        self.values[value.0 as usize]
    }

    /// The word of `bits` bits to which `var` is congruent.
    pub fn wrap(&mut self, var: Var, bits: u32, signed: bool) -> Result<Var, Stop> {
        let word = if signed { Interval::signed(bits) } else { Interval::unsigned(bits) };
        if self.facts.range(var).within(&word) {
            return Ok(var);
        }
        let raised = self.facts.define(&Polynomial::linear([(1, var)]).with(Monomial::ONE, -&word.min))?;
        let (remainder, _) = self.facts.split(raised, bits)?;
        self.facts.define(&Polynomial::linear([(1, remainder)]).with(Monomial::ONE, word.min))
    }

    fn unsigned(&mut self, value: Value) -> Result<Var, Stop> {
        self.wrap(self.variable(value), self.kernel.bits(value), false)
    }

    fn signed(&mut self, value: Value) -> Result<Var, Stop> {
        self.wrap(self.variable(value), self.kernel.bits(value), true)
    }

    fn sum<const N: usize>(&mut self, terms: [(i32, Var); N]) -> Result<Var, Stop> {
        self.facts.define(&Polynomial::linear(terms))
    }

    fn product(&mut self, a: Var, b: Var) -> Result<Var, Stop> {
        self.facts.define(&Polynomial::default().with(Monomial::of(a).times(Monomial::of(b))?, 1))
    }

    pub fn execute(&mut self, statement: &Statement, counters: &[usize]) -> Result<(), Stop> {
        let (low, high, whole, sign) = match *statement {
            Statement::Assign(result, ref op) => {
                self.values[result.0 as usize] = self.evaluate(op, self.kernel.bits(result), counters)?;
                return Ok(());
            }
            Statement::AddCarry { sum, carry, a, b, carry_in } => {
                let terms = [(1, self.unsigned(a)?), (1, self.unsigned(b)?), (1, self.unsigned(carry_in)?)];
                (sum, carry, self.sum(terms)?, 1)
            }
            Statement::SubBorrow { difference, borrow, a, b, borrow_in } => {
                let terms = [(1, self.unsigned(a)?), (-1, self.unsigned(b)?), (-1, self.unsigned(borrow_in)?)];
                (difference, borrow, self.sum(terms)?, -1)
            }
            Statement::MulWide { low, high, a, b } => {
                let (a, b) = (self.unsigned(a)?, self.unsigned(b)?);
                (low, high, self.product(a, b)?, 1)
            }
            Statement::Store(ref cell, value) => return self.store(cell, counters, self.variable(value)),
            Statement::Hint(ref hint) => return self.take(hint, counters),
            Statement::Loop { .. } | Statement::Comment(_) => return Ok(()),
        };
        let (remainder, quotient) = self.facts.split(whole, self.kernel.bits(low))?;
        self.values[low.0 as usize] = remainder;
        self.values[high.0 as usize] = self.sum([(sign, quotient)])?;
        Ok(())
    }

    /// Add, subtract, multiply and truncate keep a congruence mod 2^`bits`. All else looks at the word itself.
    fn evaluate(&mut self, op: &Op, bits: u32, counters: &[usize]) -> Result<Var, Stop> {
        match *op {
            Op::Const(word) => Ok(self.facts.free(Interval::point(word))),
            Op::Load(ref cell) => self.load(cell, counters),
            Op::Add(a, b) => self.sum([(1, self.variable(a)), (1, self.variable(b))]),
            Op::Sub(a, b) => self.sum([(1, self.variable(a)), (-1, self.variable(b))]),
            Op::Mul(a, b) => self.product(self.variable(a), self.variable(b)),
            Op::Truncate(a) => Ok(self.variable(a)),
            Op::ShiftLeft(a, count) => {
                let mut kept = self.variable(a);
                if self.facts.range(kept).max >= pow2(bits - count) {
                    kept = self.facts.split(kept, bits - count)?.0;
                }
                self.facts.define(&Polynomial::linear([(pow2(count), kept)]))
            }
            Op::Low(a, count) => Ok(self.facts.split(self.variable(a), count)?.0),
            Op::ShiftRight(a, count) => self.unsigned(a).and_then(|word| Ok(self.facts.split(word, count)?.1)),
            Op::ShiftRightSigned(a, count) => self.signed(a).and_then(|word| Ok(self.facts.split(word, count)?.1)),
            Op::ZeroExtend(a) => self.unsigned(a),
            Op::SignExtend(a) => self.signed(a),
            Op::And(..) | Op::Xor(..) | Op::MulHighSigned(..) => {
                Err(GaveUp.because("an operation of flat routines has no rule").into())
            }
            Op::Or(high, low) => {
                let (high, low) = (self.variable(high), self.unsigned(low)?);
                let disjoint = self.facts.is_multiple(high, self.facts.range(low).max.bits() as u32)?;
                OutOfBounds.unless(disjoint, "the operands of an OR may overlap")?;
                self.sum([(1, high), (1, low)])
            }
            // A w-bit word is not zero just if adding 2^w − 1 carries.
            Op::NonZero(a) => {
                let (word, width) = (self.unsigned(a)?, self.kernel.bits(a));
                let raised =
                    self.facts.define(&Polynomial::linear([(1, word)]).with(Monomial::ONE, pow2(width) - 1))?;
                Ok(self.facts.split(raised, width)?.1)
            }
            Op::Mask(a) if self.kernel.bits(a) == 1 => self.unsigned(a).and_then(|bit| self.sum([(-1, bit)])),
            Op::Mask(a) => self.signed(a).and_then(|word| Ok(self.facts.split(word, bits - 1)?.1)),
            Op::Select { mask, if_set, if_clear } => {
                let mask = self
                    .facts
                    .range(self.variable(mask))
                    .only()
                    .ok_or_else(|| GaveUp.because("a select's mask needs cases"))?;
                Ok(self.variable(if mask.is_zero() { if_clear } else { if_set }))
            }
        }
    }

    fn slot(&mut self, Cell(array, index): &Cell, counters: &[usize]) -> Result<(usize, &mut Option<Var>), Stop> {
        let cells = match *array {
            Array::Param(param) => &mut self.arguments[param].stored,
            Array::Local(local) => &mut self.locals[local],
        };
        let slot = index.at(counters).and_then(|index| Some((index, cells.get_mut(index)?)));
        Ok(OutOfBounds.unless_some(slot, format_args!("an index is outside {array:?}"))?)
    }

    fn store(&mut self, cell: &Cell, counters: &[usize], var: Var) -> Result<(), Stop> {
        *self.slot(cell, counters)?.1 = Some(var);
        Ok(())
    }

    /// What `cell` holds if no two parameters are one object.
    fn peek(&mut self, cell: &Cell, counters: &[usize]) -> Result<(usize, Var), Stop> {
        let (index, &mut stored) = self.slot(cell, counters)?;
        let initial = if let Array::Param(param) = cell.0 { self.arguments[param].initial.get(index) } else { None };
        let var = stored
            .or(initial.copied())
            .ok_or_else(|| Malformed.because(format!("{:?} is read before it is written", cell.0)))?;
        Ok((index, var))
    }

    fn load(&mut self, cell: &Cell, counters: &[usize]) -> Result<Var, Stop> {
        let (index, var) = self.peek(cell, counters)?;
        if let Array::Param(param) = cell.0 {
            let Argument { name, encoding, .. } = self.arguments[param];
            let overwrites = |(place, other): (usize, &Argument)| {
                place != param && other.encoding.same_storage(encoding) && other.stored[index].is_some()
            };
            let is_intact = encoding.storage == Storage::Scalar || !self.arguments.iter().enumerate().any(overwrites);
            Wrong.unless(
                is_intact,
                format_args!("limb {index} of `{name}` is read after an output may have overwritten it"),
            )?;
        }
        Ok(var)
    }

    fn polynomial(&mut self, terms: &[Term], counters: &[usize]) -> Result<Polynomial, Stop> {
        let mut sum = Polynomial::default();
        for Term(coefficient, shift, factors) in terms {
            let mut monomial = Monomial::ONE;
            for atom in factors {
                let var = match atom {
                    Atom::Unwrapped(value) => Some(self.variable(*value)),
                    Atom::Word(value) => Some(self.unsigned(*value)?),
                    Atom::Cell(cell) => Some(self.peek(cell, counters)?.1),
                    Atom::Input(param) => self.arguments.get(*param).and_then(|argument| argument.value),
                    Atom::Ghost(ghost) => self.ghosts.get(ghost).copied(),
                };
                monomial = monomial.times(Monomial::of(
                    var.ok_or_else(|| Malformed.because("a hint names something that is not there"))?,
                ))?;
            }
            sum.add_term(monomial, coefficient << shift);
        }
        Ok(sum)
    }

    fn take(&mut self, hint: &Hint, counters: &[usize]) -> Result<(), Stop> {
        match *hint {
            Hint::Define(ghost, ref terms) => {
                let sum = self.polynomial(terms, counters)?;
                self.ghosts.insert(ghost, self.facts.ghost(sum)?);
            }
            Hint::Learn(ref terms) => self.polynomial(terms, counters).and_then(|sum| self.facts.learn(sum))?,
            Hint::Wrap(value) => self.values[value.0 as usize] = self.unsigned(value)?,
            Hint::Divisible(value, bits) => self.facts.divide_exactly(self.variable(value), bits)?,
            Hint::Dropped(param, ref terms) => {
                let sum = self.polynomial(terms, counters)?;
                self.arguments
                    .get_mut(param)
                    .ok_or_else(|| Malformed.because("a hint names a parameter that is not there"))?
                    .dropped = sum;
            }
            // The search splits the path at the one, and the other is for a back end.
            Hint::Cases(_) | Hint::Lanes(_) => {}
        }
        Ok(())
    }
}
