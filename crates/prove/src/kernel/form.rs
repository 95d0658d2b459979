//! Checks that a kernel is well formed: widths agree, values are assigned once and in scope, and loops are short.

use std::ops::RangeInclusive;

use crate::failure::{Fault::*, Result};
use limbsmith_ir::hint::{Atom, Hint, Term};
use limbsmith_ir::kernel::{Array, Cell, Index, Kernel, LocalKind, Op, Statement, Value};
use limbsmith_ir::{Mode, Param, Storage};

/// Enough for the largest prime in the smallest words, several times over.
const MAX_STEPS: i64 = 1 << 26;
const MAX_LOOP_DEPTH: usize = 4;
/// A 16-bit `size_t` holds every index.
const MAX_INDEX: i64 = u16::MAX as i64;
const MAX_SHIFT: u32 = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
enum Life {
    Unassigned,
    Word,
    Mask,
    Ended,
}

struct Form<'a> {
    params: &'a [Param],
    kernel: &'a Kernel,
    lives: Vec<Life>,
    counters: Vec<RangeInclusive<i64>>,
    steps: i64,
}

pub fn check(params: &[Param], kernel: &Kernel) -> Result {
    Malformed.unless(params.iter().all(|param| param.encoding().is_some()), "a kernel's parameters are numbers")?;
    Malformed.unless(kernel.values.iter().all(|value| (1..=128).contains(&value.0)), "a width is out of range")?;
    for local in &kernel.locals {
        let sized = (2..=128).contains(&local.bits) && (1..=MAX_INDEX as usize).contains(&local.len);
        let fits = |word: &u64| local.bits >= 64 || word >> local.bits == 0;
        let filled = match &local.kind {
            LocalKind::Table(words) => words.len() == local.len && words.iter().all(fits),
            LocalKind::Scratch | LocalKind::ProofOnly => true,
        };
        Malformed.unless(sized && filled, format_args!("the array `{}` is malformed", local.name))?;
    }
    let lives = vec![Life::Unassigned; kernel.values.len()];
    Form { params, kernel, lives, counters: Vec::new(), steps: 0 }.block(&kernel.body, 1)
}

impl Form<'_> {
    /// Checks a `body` that runs at most `passes` times.
    fn block(&mut self, body: &[Statement], passes: i64) -> Result {
        self.steps = self.steps.saturating_add(passes.saturating_mul(body.len() as i64 + 1));
        GaveUp.unless(self.steps <= MAX_STEPS, "the kernel runs too long")?;
        for statement in body {
            statement.operands().into_iter().try_for_each(|value| self.usable(value))?;
            for result in statement.results() {
                let life = self.lives.get_mut(result.0 as usize).filter(|life| **life == Life::Unassigned);
                let is_mask = matches!(statement, Statement::Assign(_, Op::Mask(_)));
                *life.ok_or_else(|| Malformed.because("a value is undeclared, or assigned twice"))? =
                    if is_mask { Life::Mask } else { Life::Word };
            }
            let is_formed = self.statement(statement, passes)?;
            Malformed.unless(is_formed, format_args!("ill-formed statement: {statement:?}"))?;
        }
        body.iter().flat_map(Statement::results).for_each(|value| self.lives[value.0 as usize] = Life::Ended);
        Ok(())
    }

    fn usable(&self, value: Value) -> Result {
        let life = self.lives.get(value.0 as usize);
        let is_alive = matches!(life, Some(Life::Word | Life::Mask));
        Malformed.unless(is_alive, format_args!("{value:?} is used out of its scope"))
    }

    fn statement(&mut self, statement: &Statement, passes: i64) -> Result<bool> {
        let bits = |value| self.kernel.bits(value);
        let one_word = |values: &[Value]| {
            (2..=64).contains(&bits(values[0])) && values.iter().all(|&value| bits(value) == bits(values[0]))
        };
        Ok(match *statement {
            Statement::Assign(result, ref op) => self.op(op, bits(result))?,
            Statement::AddCarry { sum: result, carry: out, a, b, carry_in: into }
            | Statement::SubBorrow { difference: result, borrow: out, a, b, borrow_in: into } => {
                one_word(&[result, a, b]) && bits(out) == 1 && bits(into) == 1
            }
            Statement::MulWide { low, high, a, b } => one_word(&[low, high, a, b]),
            Statement::Store(ref cell, value) => {
                let writable = |mode: Mode| mode.is_written();
                self.cell(cell, writable, |kind| !matches!(kind, LocalKind::Table(_)))? == bits(value)
            }
            Statement::Loop { ref start, ref end, ref body } => {
                let (first, limit) = (*self.index(start)?.start(), *self.index(end)?.end());
                let fits = first >= 0 && *self.index(end)?.start() >= 0 && limit <= MAX_INDEX;
                let fits = fits && *self.index(start)?.end() <= MAX_INDEX && self.counters.len() < MAX_LOOP_DEPTH;
                Malformed.unless(fits, "a loop's limits or depth are out of range")?;
                self.counters.push(first..=first.max(limit - 1));
                self.block(body, passes.saturating_mul((limit - first).max(1)))?;
                self.counters.pop().is_some()
            }
            Statement::Hint(ref hint) => self.hint(hint)?,
            Statement::Comment(_) => true,
        })
    }

    fn op(&self, op: &Op, width: u32) -> Result<bool> {
        let bits = |value| self.kernel.bits(value);
        let alike = width > 1 && op.operands().into_iter().all(|value| bits(value) == width);
        Ok(match *op {
            Op::Const(word) => width == 128 || word >> width == 0,
            Op::Load(ref cell) => self.cell(cell, Mode::is_read, |kind| *kind != LocalKind::ProofOnly)? == width,
            Op::Add(..) | Op::Sub(..) | Op::Mul(..) | Op::Or(..) => alike,
            Op::And(..) | Op::Xor(..) | Op::MulHighSigned(..) => false,
            Op::ShiftLeft(_, count) | Op::ShiftRight(_, count) | Op::ShiftRightSigned(_, count) | Op::Low(_, count) => {
                alike && count < width
            }
            Op::ZeroExtend(a) => bits(a) < width,
            Op::SignExtend(a) => 1 < bits(a) && bits(a) < width,
            Op::Truncate(a) => 1 < width && width < bits(a),
            Op::NonZero(_) => width == 1,
            Op::Mask(a) => width > 1 && (bits(a) == 1 || alike),
            Op::Select { mask, .. } => alike && self.lives[mask.0 as usize] == Life::Mask,
        })
    }

    /// The values that `index` may take. Whether it stays inside its array is checked when the kernel is run.
    fn index(&self, index: &Index) -> Result<RangeInclusive<i64>> {
        Malformed.unless(index.strides.len() <= self.counters.len(), "an index names a loop that is not there")?;
        let (mut least, mut most) = (i64::from(index.offset), i64::from(index.offset));
        for (&stride, counter) in index.strides.iter().zip(&self.counters) {
            let (a, b) = (i64::from(stride) * counter.start(), i64::from(stride) * counter.end());
            (least, most) = (least + a.min(b), most + a.max(b));
        }
        Ok(least..=most)
    }

    /// The width of `cell`, if its array may be used in this way.
    fn cell(&self, cell: &Cell, mode: impl Fn(Mode) -> bool, kind: impl Fn(&LocalKind) -> bool) -> Result<u32> {
        self.index(&cell.1)?;
        let bits = match cell.0 {
            Array::Param(param) => {
                let encoding = self.params.get(param).filter(|param| mode(param.mode)).and_then(Param::encoding);
                encoding
                    .filter(|encoding| encoding.storage != Storage::Scalar || cell.1 == Index::default())
                    .map(|e| e.bits)
            }
            Array::Local(local) => {
                self.kernel.locals.get(local).filter(|local| kind(&local.kind)).map(|local| local.bits)
            }
        };
        bits.ok_or_else(|| Malformed.because(format!("{:?} is missing, or cannot be used so", cell.0)))
    }

    fn hint(&self, hint: &Hint) -> Result<bool> {
        let terms = match hint {
            Hint::Cases(value) | Hint::Wrap(value) => return self.usable(*value).map(|()| true),
            Hint::Divisible(value, bits) => return self.usable(*value).map(|()| *bits <= MAX_SHIFT),
            Hint::Lanes(_) => return Ok(true),
            Hint::Define(_, terms) | Hint::Learn(terms) | Hint::Dropped(_, terms) => terms,
        };
        for atom in terms.iter().flat_map(|Term(_, _, factors)| factors) {
            match atom {
                Atom::Unwrapped(value) | Atom::Word(value) => self.usable(*value)?,
                Atom::Cell(cell) => _ = self.cell(cell, |_| true, |_| true)?,
                Atom::Input(_) | Atom::Ghost(_) => {}
            }
        }
        Ok(terms.iter().all(|Term(_, shift, _)| *shift <= MAX_SHIFT))
    }
}
