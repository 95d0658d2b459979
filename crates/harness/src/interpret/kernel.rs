//! Runs a kernel on words.

use super::Fault;
use limbsmith_ir::kernel::{Array, Cell, Kernel, LocalKind, Op, Statement, Value};

/// Runs a well-formed `kernel` on the limbs of each parameter, outputs included, and leaves the results there.
pub fn run_kernel(kernel: &Kernel, params: &mut [Vec<u128>]) -> Result<(), Fault> {
    let locals = kernel.locals.iter().map(|local| match &local.kind {
        LocalKind::Table(words) => words.iter().map(|&word| word.into()).collect(),
        LocalKind::Scratch | LocalKind::ProofOnly => vec![0; local.len],
    });
    let mut machine = Machine { kernel, values: vec![0; kernel.values.len()], params, locals: locals.collect() };
    let mut steps = kernel.steps();
    while let Some(statement) = steps.next() {
        machine.execute(statement, steps.counters())?;
    }
    Ok(())
}

struct Machine<'a> {
    kernel: &'a Kernel,
    values: Vec<u128>,
    params: &'a mut [Vec<u128>],
    locals: Vec<Vec<u128>>,
}

impl Machine<'_> {
    fn get(&self, value: Value) -> u128 {
        self.values[value.0 as usize]
    }

    fn signed(&self, value: Value) -> i128 {
        let unused = 128 - self.kernel.bits(value);
        (self.get(value) << unused) as i128 >> unused
    }

    fn set(&mut self, value: Value, word: u128) {
        self.values[value.0 as usize] = word & (u128::MAX >> (128 - self.kernel.bits(value)));
    }

    /// Sets `low` to the low word of `whole`, and `high` to what lies above it.
    fn set_pair(&mut self, low: Value, high: Value, whole: u128) {
        self.set(low, whole);
        self.set(high, whole >> self.kernel.bits(low));
    }

    fn cell(&mut self, Cell(array, index): &Cell, counters: &[usize]) -> Result<&mut u128, Fault> {
        let words = match *array {
            Array::Param(param) => self.params.get_mut(param),
            Array::Local(local) => self.locals.get_mut(local),
        };
        words
            .zip(index.at(counters))
            .and_then(|(words, index)| words.get_mut(index))
            .ok_or_else(|| Fault(format!("an index is outside {array:?}")))
    }

    fn execute(&mut self, statement: &Statement, counters: &[usize]) -> Result<(), Fault> {
        match *statement {
            Statement::Assign(result, ref op) => {
                let word = self.evaluate(op, counters)?;
                self.set(result, word);
            }
            Statement::AddCarry { sum, carry, a, b, carry_in } => {
                self.set_pair(sum, carry, self.get(a) + self.get(b) + self.get(carry_in));
            }
            Statement::SubBorrow { difference, borrow, a, b, borrow_in } => {
                self.set_pair(difference, borrow, self.get(a).wrapping_sub(self.get(b) + self.get(borrow_in)));
            }
            Statement::MulWide { low, high, a, b } => self.set_pair(low, high, self.get(a) * self.get(b)),
            Statement::Store(ref cell, value) => *self.cell(cell, counters)? = self.get(value),
            Statement::Loop { .. } | Statement::Hint(_) | Statement::Comment(_) => {}
        }
        Ok(())
    }

    fn evaluate(&mut self, op: &Op, counters: &[usize]) -> Result<u128, Fault> {
        Ok(match *op {
            Op::Const(word) => word,
            Op::Load(ref cell) => *self.cell(cell, counters)?,
            Op::Add(a, b) => self.get(a).wrapping_add(self.get(b)),
            Op::Sub(a, b) => self.get(a).wrapping_sub(self.get(b)),
            Op::Mul(a, b) => self.get(a).wrapping_mul(self.get(b)),
            Op::ShiftLeft(a, count) => self.get(a) << count,
            Op::ShiftRight(a, count) => self.get(a) >> count,
            Op::ShiftRightSigned(a, count) => (self.signed(a) >> count) as u128,
            Op::Low(a, count) => self.get(a) & ((1 << count) - 1),
            Op::And(a, b) => self.get(a) & self.get(b),
            Op::Xor(a, b) => self.get(a) ^ self.get(b),
            Op::MulHighSigned(a, b) => (self.signed(a).wrapping_mul(self.signed(b)) >> self.kernel.bits(a)) as u128,
            Op::Or(a, b) => self.get(a) | self.get(b),
            Op::ZeroExtend(a) | Op::Truncate(a) => self.get(a),
            Op::SignExtend(a) => self.signed(a) as u128,
            Op::NonZero(a) => u128::from(self.get(a) != 0),
            Op::Mask(a) => (self.signed(a) >> 127) as u128,
            Op::Select { mask, if_set, if_clear } => {
                self.get(mask) & self.get(if_set) | !self.get(mask) & self.get(if_clear)
            }
        })
    }
}
