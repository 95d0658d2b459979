//! The cost of a kernel printed as plain C, in a chain of calls that each wait for the last.
//!
//! The estimate is a weighted sum of the work of each kind and of the longest chain of dependent steps. The weights
//! are fitted to compiled code on two out-of-order x86-64 cores; `docs/performance.md` says how.

use std::collections::HashMap;

use limbsmith_ir::Function;
use limbsmith_ir::kernel::{Array, Cell, Kernel, Op, Statement, Value};

use crate::{Estimate, has_loops};

/// The share of the longest chain that other work does not hide.
const EXPOSED_LATENCY: f64 = 0.19;
/// Where the chain alone decides, it takes this much longer than its steps' latencies say.
const STRETCHED_LATENCY: f64 = 1.31;
/// Calls are followed until the time between them has settled.
const CALLS: usize = 3;
/// In a call of more cycles than this, the wait for its input does not matter.
const LONG_CALL: f64 = 3000.0;
/// Straight-line code with more cycles of work outgrows the caches of instructions. With so many more, it runs half as fast.
const CACHED_WORK: f64 = 600.0;
const HALVING_EXCESS: f64 = 2200.0;

#[derive(Clone, Copy)]
pub(crate) enum Work {
    Plain,
    /// Of two words. In a product, these are factors of Karatsuba's kind, which take registers.
    Difference,
    Shift,
    /// A shift into or out of an aligned column. Its weight is not fitted: it is set so that aligned columns win on three
    /// limbs, and lose on five, where they slow formulas down.
    Alignment,
    WideAdd,
    /// A word into a double word, which GCC passes through memory.
    WideningAdd,
    WideShift,
    /// By 3, 5 or 9, which is one shifted addition.
    TinyProduct,
    Product,
    WideProduct,
    /// A double word times a word.
    LongProduct,
    ProductInTwoWords,
    AddWithCarry,
    SubWithBorrow,
    Select,
    Memory,
}

impl Work {
    /// Its weight and its latency in cycles, and its count of word products.
    fn price(self, word: u32) -> (f64, f64, usize) {
        match self {
            Self::Plain => (0.28, 1.0, 0),
            Self::Difference => (0.45, 1.0, 0),
            Self::Shift => (0.75, 1.0, 0),
            Self::Alignment => (0.05, 1.0, 0),
            Self::WideAdd => (0.68, 1.0, 0),
            Self::WideningAdd => (0.66, 2.0, 0),
            Self::WideShift => (0.59, 2.0, 0),
            Self::TinyProduct => (0.27, 1.0, 1),
            Self::Product => (0.66, 3.0, 1),
            Self::WideProduct => (0.88, 4.0, 1),
            Self::LongProduct => (1.92, 5.0, 2),
            Self::ProductInTwoWords => (1.02, 4.0, 1),
            // Narrower words have no carry builtins, so this is two double-word additions.
            Self::AddWithCarry | Self::SubWithBorrow if word < 64 => (1.4, 2.0, 0),
            Self::AddWithCarry => (0.33, 1.0, 0),
            Self::SubWithBorrow => (0.43, 1.0, 0),
            Self::Select => (1.5, 2.0, 0),
            Self::Memory => (0.08, 0.0, 0),
        }
    }
}

struct Simulation<'a> {
    kernel: &'a Kernel,
    word: u32,
    /// The weight of each kind of work, where it is not that of x86-64.
    weights: Option<&'a dyn Fn(Work) -> f64>,
    live: Vec<bool>,
    ops: Vec<Option<&'a Op>>,
    /// When each value and each stored word would be ready on a core with no limit on throughput.
    ready: Vec<f64>,
    cells: HashMap<(Array, Option<usize>), f64>,
    end: f64,
}

impl<'a> Simulation<'a> {
    fn new(kernel: &'a Kernel, word: u32, weights: Option<&'a dyn Fn(Work) -> f64>) -> Self {
        let (live, count) = (kernel.live_values(), kernel.values.len());
        Self {
            kernel,
            word,
            weights,
            live,
            ops: vec![None; count],
            ready: vec![0.0; count],
            cells: HashMap::new(),
            end: 0.0,
        }
    }

    fn constant(&self, value: Value) -> Option<u128> {
        if let Some(&Op::Const(word)) = self.ops[value.0 as usize] { Some(word) } else { None }
    }

    fn is_wide(&self, value: Value) -> bool {
        match self.ops[value.0 as usize] {
            Some(Op::Const(word)) => word >> self.word != 0,
            Some(Op::ZeroExtend(_) | Op::SignExtend(_)) => false,
            _ => self.kernel.bits(value) > self.word,
        }
    }

    fn classify(&self, statement: &Statement) -> Option<Work> {
        let (result, op) = match statement {
            Statement::Assign(result, op) => (*result, op),
            Statement::AddCarry { .. } => return Some(Work::AddWithCarry),
            Statement::SubBorrow { .. } => return Some(Work::SubWithBorrow),
            Statement::MulWide { .. } => return Some(Work::ProductInTwoWords),
            Statement::Store(cell, _) => return (!self.kernel.is_proof_only(cell)).then_some(Work::Memory),
            Statement::Loop { .. } | Statement::Hint(_) | Statement::Comment(_) => return None,
        };
        let wide = self.kernel.bits(result) > self.word;
        let is_shift = |a, b| [a, b].iter().any(|&factor| self.constant(factor).is_some_and(u128::is_power_of_two));
        let op_of = |value: Value| self.ops[value.0 as usize];
        let is_widened = |value| matches!(op_of(value), Some(Op::ZeroExtend(_)));
        let is_aligned = |limb, factor| {
            self.word == 64 && matches!(op_of(limb), Some(Op::Load(_))) && self.constant(factor) >= Some(8)
        };
        let is_tiny = |factor| matches!(self.constant(factor), Some(3 | 5 | 9));
        Some(match *op {
            Op::Const(_) | Op::ZeroExtend(_) | Op::SignExtend(_) | Op::Truncate(_) => return None,
            Op::Load(_) => Work::Memory,
            Op::Mul(a, b) if is_shift(a, b) && wide => Work::WideShift,
            Op::Mul(a, b) if is_shift(a, b) && is_aligned(a, b) => Work::Alignment,
            Op::Mul(a, b) if is_shift(a, b) => Work::Plain,
            // The high word is a register of its own.
            Op::ShiftRight(_, 64) => return None,
            Op::ShiftRight(low, _) if self.word == 64 && matches!(op_of(low), Some(Op::Truncate(_))) => Work::Alignment,
            Op::Mul(a, b) if !wide && (is_tiny(a) || is_tiny(b)) => Work::TinyProduct,
            Op::Mul(..) if !wide => Work::Product,
            Op::Mul(a, b) if self.is_wide(a) || self.is_wide(b) => Work::LongProduct,
            Op::Mul(..) => Work::WideProduct,
            Op::ShiftLeft(..) | Op::ShiftRight(..) | Op::ShiftRightSigned(..) if wide => Work::WideShift,
            Op::ShiftLeft(..) | Op::ShiftRight(..) | Op::ShiftRightSigned(..) => Work::Shift,
            Op::Add(a, b) | Op::Sub(a, b) if wide && (is_widened(a) || is_widened(b)) => Work::WideningAdd,
            Op::Mask(_) | Op::NonZero(_) | Op::Select { .. } => Work::Select,
            _ if wide => Work::WideAdd,
            Op::Sub(..) => Work::Difference,
            _ => Work::Plain,
        })
    }

    /// The work of one more call, without its latency.
    fn call(&mut self) -> Estimate {
        let (mut steps, mut total) = (self.kernel.steps(), Estimate { cycles: 0.0, products: 0 });
        while let Some(statement) = steps.next() {
            let results = statement.results();
            if !matches!(statement, Statement::Store(..)) && !results.iter().any(|value| self.live[value.0 as usize]) {
                continue;
            }
            let mut start = statement.operands().iter().map(|value| self.ready[value.0 as usize]).fold(0.0, f64::max);
            match statement {
                Statement::Assign(_, Op::Load(Cell(array, index))) => {
                    // The first input is the last call's output.
                    let array = if *array == Array::Param(1) { Array::Param(0) } else { *array };
                    start = self.cells.get(&(array, index.at(steps.counters()))).copied().unwrap_or(0.0);
                }
                Statement::Assign(result, op) => self.ops[result.0 as usize] = Some(op),
                Statement::Store(Cell(array, index), _) => {
                    self.cells.insert((*array, index.at(steps.counters())), start);
                    self.end = self.end.max(start);
                }
                _ => {}
            }
            let work = self.classify(statement);
            let (weight, latency, products) = work.map_or((0.0, 0.0, 0), |work| work.price(self.word));
            let weight = work.zip(self.weights).map_or(weight, |(work, weights)| weights(work));
            total = Estimate { cycles: total.cycles + weight, products: total.products + products };
            results.iter().for_each(|value| self.ready[value.0 as usize] = start + latency);
        }
        total
    }
}

const NO_KERNEL: Estimate = Estimate { cycles: f64::INFINITY, products: 0 };

/// The sum of `weights` over the work of the kernel of `function`.
pub(crate) fn count(function: &Function, word: u32, weights: &dyn Fn(Work) -> f64) -> Estimate {
    function.kernel().map_or(NO_KERNEL, |kernel| Simulation::new(kernel, word, Some(weights)).call())
}

/// Estimates a call of the kernel of `function`, whose limbs have `word` bits.
pub fn estimate(function: &Function, word: u32) -> Estimate {
    let Some(kernel) = function.kernel() else { return NO_KERNEL };
    let mut simulation = Simulation::new(kernel, word, None);
    let (work, mut previous_end) = (simulation.call(), 0.0);
    for _ in (1..CALLS).filter(|_| work.cycles <= LONG_CALL) {
        previous_end = simulation.end;
        simulation.call();
    }
    let latency = simulation.end - previous_end;
    let excess = if word < 64 || has_loops(kernel) { 0.0 } else { (work.cycles - CACHED_WORK).max(0.0) };
    let cycles = (STRETCHED_LATENCY * latency).max(work.cycles + EXPOSED_LATENCY * latency);
    Estimate { cycles: cycles * (1.0 + excess / HALVING_EXCESS), ..work }
}
