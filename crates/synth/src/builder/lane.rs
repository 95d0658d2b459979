//! A product plus two words, as a lane of a vector unit computes it.

use limbsmith_ir::Interval;
use limbsmith_ir::hint::{Hint, Lane};
use limbsmith_ir::kernel::{Array, Cell, Op, Statement, Value};

use super::{Builder, Sum};

impl Builder {
    /// The addends are summed first. No step is left out for its bounds, since the instructions leave none out.
    pub fn lane(&mut self, factors @ [x, y]: [Value; 2], addends @ [a, b]: [Value; 2]) -> Lane {
        let word = |value| self.observed(value, false);
        let whole = &(&word(x) * &word(y)) + &(&word(a) + &word(b));
        let [product_low, product_high] =
            [(); 2].map(|()| self.declare(self.word, Interval::unsigned(self.word), None));
        self.push(Statement::MulWide { low: product_low, high: product_high, a: x, b: y });
        let no_carry = self.constant(0, 1);
        let (sum, first_carry) = self.any_sum(a, b, no_carry);
        let (low, second_carry) = self.any_sum(product_low, sum, no_carry);
        let first_carry = self.resize(first_carry, self.word, false);
        let (high, _) = self.any_sum(product_high, first_carry, second_carry);
        self.learn(Sum::of(low) + (Sum::of(high) << self.word) - Sum::of(x) * Sum::of(y) - Sum::of(a) - Sum::of(b));
        self.assume(low, &Interval::new(0, whole.max.clone()));
        self.assume(high, &Interval::new(0, whole.max >> self.word));
        Lane { result: [low, high], factors, addends }
    }

    /// How many products of two words the kernel has so far: by themselves, and in lanes.
    pub fn wide_products(&self) -> [usize; 2] {
        let count = |is_it: fn(&&Statement) -> bool| self.kernel.body.iter().filter(is_it).count();
        [
            count(|it| matches!(it, Statement::MulWide { .. })),
            2 * count(|it| matches!(it, Statement::Hint(Hint::Lanes(_)))),
        ]
    }

    /// Which limb of a parameter `value` is, if it is one.
    pub fn limb_place(&self, value: Value) -> Option<usize> {
        let Some(Op::Load(Cell(Array::Param(_), index))) = &self.ops[value.0 as usize] else { return None };
        index.at(&[])
    }

    fn any_sum(&mut self, a: Value, b: Value, carry_in: Value) -> (Value, Value) {
        let [sum, carry] = [self.word, 1].map(|bits| self.declare(bits, Interval::unsigned(bits), None));
        self.push(Statement::AddCarry { sum, carry, a, b, carry_in });
        (sum, carry)
    }
}
