//! The cost of a kernel printed as plain C, on an out-of-order core with one multiplier.
//!
//! Statements become micro-operations, which issue in order and run when their operands are ready. The calls form a
//! chain, each on the result of the last.

use limbsmith_ir::Function;
use limbsmith_ir::kernel::{Array, Cell, Kernel, Op, Statement, Value};

use crate::Estimate;

const ISSUE_WIDTH: f64 = 4.0;
const CALLS: usize = 2;

/// What a statement costs.
#[derive(Clone, Copy, Default)]
struct Cost {
    micro_ops: f64,
    latency: f64,
    products: usize,
}

const fn cost(micro_ops: f64, latency: f64) -> Cost {
    Cost { micro_ops, latency, products: 0 }
}

struct Model<'a> {
    kernel: &'a Kernel,
    word: u32,
    ops: Vec<Option<&'a Op>>,
}

impl Model<'_> {
    /// Whether a compiler sees that `value` fits one word.
    fn is_narrow(&self, value: Value) -> bool {
        match self.ops[value.0 as usize] {
            Some(Op::Const(word)) => word >> self.word == 0,
            Some(Op::ZeroExtend(_) | Op::SignExtend(_)) => true,
            _ => self.kernel.bits(value) <= self.word,
        }
    }

    fn is_power_of_two(&self, value: Value) -> bool {
        matches!(self.ops[value.0 as usize], Some(Op::Const(word)) if word.is_power_of_two())
    }

    fn price(&self, statement: &Statement) -> Cost {
        let (result, op) = match statement {
            Statement::Assign(result, op) => (*result, op),
            Statement::AddCarry { .. } | Statement::SubBorrow { .. } => return cost(1.5, 1.0),
            Statement::MulWide { .. } => return Cost { products: 1, ..cost(3.0, 4.0) },
            Statement::Store(..) => return cost(1.0, 0.0),
            Statement::Loop { .. } | Statement::Hint(_) | Statement::Comment(_) => return Cost::default(),
        };
        let wide = self.kernel.bits(result) > self.word;
        match *op {
            Op::Const(_) | Op::ZeroExtend(_) | Op::SignExtend(_) | Op::Truncate(_) => Cost::default(),
            Op::Load(_) => cost(1.0, 0.0),
            Op::Mul(a, b) if self.is_power_of_two(a) || self.is_power_of_two(b) => {
                if wide {
                    cost(3.0, 3.0)
                } else {
                    cost(1.0, 1.0)
                }
            }
            Op::Mul(..) if !wide => Cost { products: 1, ..cost(1.0, 3.0) },
            Op::Mul(a, b) if self.is_narrow(a) && self.is_narrow(b) => Cost { products: 1, ..cost(3.0, 4.0) },
            Op::Mul(..) => Cost { products: 2, ..cost(5.0, 5.0) },
            Op::ShiftLeft(..) | Op::ShiftRight(..) | Op::ShiftRightSigned(..) if wide => cost(2.0, 3.0),
            Op::Mask(_) | Op::NonZero(_) => cost(2.0, 2.0),
            Op::Select { .. } => cost(3.0, 2.0),
            _ if wide => cost(2.0, 1.0),
            _ => cost(1.0, 1.0),
        }
    }
}

/// Estimates a call of the kernel of `function`, whose limbs have `word` bits.
pub fn estimate(function: &Function, word: u32) -> Estimate {
    let Some(kernel) = function.kernel() else { return Estimate { cycles: f64::INFINITY, products: 0 } };
    let (live, mut model) = (kernel.live_values(), Model { kernel, word, ops: vec![None; kernel.values.len()] });
    let mut ready = vec![0.0f64; kernel.values.len()];
    let mut cells = std::collections::HashMap::<(Array, Option<usize>), f64>::new();
    let (mut clock, mut end, mut previous_end, mut products) = (0.0f64, 0.0f64, 0.0, 0);
    for _ in 0..CALLS {
        (previous_end, products) = (end, 0);
        let mut steps = kernel.steps();
        while let Some(statement) = steps.next() {
            let results = statement.results();
            if !matches!(statement, Statement::Store(..)) && !results.iter().any(|value| live[value.0 as usize]) {
                continue;
            }
            let cost = model.price(statement);
            clock += cost.micro_ops / ISSUE_WIDTH;
            products += cost.products;
            let mut start = statement.operands().iter().map(|value| ready[value.0 as usize]).fold(clock, f64::max);
            match statement {
                Statement::Assign(result, op) => {
                    model.ops[result.0 as usize] = Some(op);
                    if let Op::Load(Cell(array, index)) = op {
                        let source = if *array == Array::Param(1) { Array::Param(0) } else { *array };
                        start = start.max(cells.get(&(source, index.at(steps.counters()))).copied().unwrap_or(0.0));
                    }
                }
                Statement::Store(Cell(array, index), _) => {
                    cells.insert((*array, index.at(steps.counters())), start);
                    end = end.max(start);
                }
                _ => {}
            }
            results.iter().for_each(|value| ready[value.0 as usize] = start + cost.latency);
        }
    }
    Estimate { cycles: end - previous_end, products }
}
