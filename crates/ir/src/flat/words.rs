//! Rewrites operations of any width as operations on machine words and carries.

use std::collections::{HashMap, HashSet};

use crate::kernel::{Array, Cell, Declaration, Kernel, Op, Statement, Value};
use crate::routine::BinaryOp;

/// The low and the high word of a value. The bits above its width are zero, and a carry stays one bit wide.
pub type Pair = [Value; 2];

const ZERO: Value = Value(0);
const NO_CARRY: Value = Value(1);
/// How many statements back a mask is still recognised.
const RECENT: usize = 32;

/// The flat kernel so far. Each method leaves out what a constant operand makes needless.
pub struct Words {
    pub kernel: Kernel,
    /// The width of a word.
    bits: u32,
    constants: HashMap<Value, u64>,
    /// The pairs that are a word and its sign, if the target multiplies signed words.
    extended: Option<HashSet<Pair>>,
}

impl Words {
    pub fn new(bits: u32) -> Self {
        let mut words = Self { kernel: Kernel::default(), bits, constants: HashMap::from([(ZERO, 0)]), extended: None };
        words.assign(bits, Op::Const(0));
        words.assign(1, Op::Const(0));
        words
    }

    /// Makes a product of two words and their signs one signed product.
    pub fn with_signed_products(self) -> Self {
        Self { extended: Some(HashSet::new()), ..self }
    }

    fn declare(&mut self, bits: u32) -> Value {
        self.kernel.values.push(Declaration(bits, String::new()));
        Value(self.kernel.values.len() as u32 - 1)
    }

    pub fn assign(&mut self, bits: u32, op: Op) -> Value {
        let result = self.declare(bits);
        self.kernel.body.push(Statement::Assign(result, op));
        result
    }

    /// Gives `name` to those words of `pair` that have none.
    pub fn name(&mut self, pair: Pair, name: &str) {
        for (word, end) in pair.into_iter().zip(["", "_high"]).filter(|(word, _)| *word > NO_CARRY && !name.is_empty())
        {
            let Declaration(_, own) = &mut self.kernel.values[word.0 as usize];
            if own.is_empty() {
                *own = format!("{name}{end}");
            }
        }
    }

    fn word(&mut self, word: u64) -> Value {
        if word == 0 {
            return ZERO;
        }
        let value = self.assign(self.bits, Op::Const(word.into()));
        self.constants.insert(value, word);
        value
    }

    pub fn constant(&mut self, value: u128) -> Pair {
        [value, value >> self.bits].map(|part| self.word(part as u64 & u64::MAX >> (64 - self.bits)))
    }

    /// The low `bits` of a word of a parameter.
    pub fn load(&mut self, param: usize, place: usize, bits: u32) -> Pair {
        let word = self.assign(self.bits, Op::Load(Cell(Array::Param(param), place.into())));
        self.low([word, ZERO], bits)
    }

    /// `op`, unless its operand `a` is zero and so the result is.
    fn unless_zero(&mut self, a: Value, op: Op) -> Value {
        if a == ZERO { ZERO } else { self.assign(self.bits, op) }
    }

    /// `op`, which gives one operand back if the other is zero.
    fn join(&mut self, op: fn(Value, Value) -> Op, a: Value, b: Value) -> Value {
        match (a, b) {
            (ZERO, other) | (other, ZERO) => other,
            _ => self.assign(self.bits, op(a, b)),
        }
    }

    fn add(&mut self, a: Value, b: Value, carry_in: Value) -> Pair {
        if let (ZERO, other, NO_CARRY) | (other, ZERO, NO_CARRY) = (a, b, carry_in) {
            return [other, NO_CARRY];
        }
        let [sum, carry] = [self.bits, 1].map(|bits| self.declare(bits));
        self.kernel.body.push(Statement::AddCarry { sum, carry, a, b, carry_in });
        [sum, carry]
    }

    fn subtract(&mut self, a: Value, b: Value, borrow_in: Value) -> Pair {
        let [difference, borrow] = [self.bits, 1].map(|bits| self.declare(bits));
        self.kernel.body.push(Statement::SubBorrow { difference, borrow, a, b, borrow_in });
        [difference, borrow]
    }

    fn multiply(&mut self, a: Value, b: Value) -> Pair {
        for (a, b) in [(a, b), (b, a)] {
            match self.constants.get(&b) {
                Some(0) => return [ZERO; 2],
                Some(1) => return [a, ZERO],
                _ => {}
            }
        }
        let [low, high] = [self.bits; 2].map(|bits| self.declare(bits));
        self.kernel.body.push(Statement::MulWide { low, high, a, b });
        [low, high]
    }

    fn multiply_low(&mut self, a: Value, b: Value) -> Value {
        if a == ZERO || b == ZERO { ZERO } else { self.assign(self.bits, Op::Mul(a, b)) }
    }

    /// The k for which a value is the constant 2^k.
    fn logarithm(&self, [low, high]: Pair) -> Option<u32> {
        let value = u128::from(*self.constants.get(&low)?) | u128::from(*self.constants.get(&high)?) << self.bits;
        value.is_power_of_two().then(|| value.ilog2())
    }

    /// Whether signed products are wanted, and the high word is the sign of the low one.
    fn is_signed_word(&self, pair @ [low, high]: Pair) -> bool {
        let is_short =
            high == ZERO && self.constants.get(&low).is_some_and(|word| (2..1 << (self.bits - 1)).contains(word));
        self.extended.as_ref().is_some_and(|extended| is_short || extended.contains(&pair))
    }

    fn product(&mut self, a: Pair, b: Pair, bits: u32) -> Pair {
        if bits > self.bits && self.is_signed_word(a) && self.is_signed_word(b) {
            let high = self.assign(self.bits, Op::MulHighSigned(a[0], b[0]));
            return [self.multiply_low(a[0], b[0]), high];
        }
        if let Some((other, count)) = [(a, b), (b, a)].into_iter().find_map(|(a, b)| Some((a, self.logarithm(b)?))) {
            return self.shift_left(other, count);
        }
        if bits <= self.bits {
            return [self.multiply_low(a[0], b[0]), ZERO];
        }
        let [low, high] = self.multiply(a[0], b[0]);
        let crossed = [self.multiply_low(a[0], b[1]), self.multiply_low(a[1], b[0])];
        [low, crossed.into_iter().fold(high, |sum, word| self.join(Op::Add, sum, word))]
    }

    /// The high word of a pair that is shifted left by a `count` that is more than 0 and less than the width.
    fn funnel(&mut self, [low, high]: Pair, count: u32) -> Value {
        let upper = self.unless_zero(high, Op::ShiftLeft(high, count));
        let lower = self.unless_zero(low, Op::ShiftRight(low, self.bits - count));
        self.join(Op::Or, upper, lower)
    }

    fn shift_left(&mut self, a: Pair, count: u32) -> Pair {
        match count {
            0 => a,
            _ if count >= self.bits => self.shift_left([ZERO, a[0]], count - self.bits),
            _ => {
                let high = self.funnel(a, count);
                [self.unless_zero(a[0], Op::ShiftLeft(a[0], count)), high]
            }
        }
    }

    /// `op` is the shift of the high word.
    fn shift_right(&mut self, a: Pair, count: u32, op: fn(Value, u32) -> Op) -> Pair {
        let word = self.bits;
        match count {
            0 => a,
            _ if count < word => [self.funnel(a, word - count), self.unless_zero(a[1], op(a[1], count))],
            _ => {
                let low = if count == word { a[1] } else { self.unless_zero(a[1], op(a[1], count - word)) };
                let top = self.unless_zero(a[1], op(a[1], word - 1));
                [low, if matches!(op(ZERO, 0), Op::ShiftRight(..)) { ZERO } else { top }]
            }
        }
    }

    pub fn low(&mut self, a: Pair, count: u32) -> Pair {
        match (count / self.bits, count % self.bits) {
            (0, rest) => [self.unless_zero(a[0], Op::Low(a[0], rest)), ZERO],
            (1, 0) => [a[0], ZERO],
            (1, rest) => [a[0], self.unless_zero(a[1], Op::Low(a[1], rest))],
            _ => a,
        }
    }

    /// The operation whose result is `value`, if it is among the last few.
    fn recent(&self, value: Value) -> Option<&Op> {
        self.kernel.body.iter().rev().take(RECENT).find_map(|statement| match statement {
            Statement::Assign(result, op) if *result == value => Some(op),
            _ => None,
        })
    }

    /// A shift of one word. To shift the lowest bit to the top and spread it from there is to make its mask.
    pub fn shift_word(&mut self, op: BinaryOp, a: Value, count: u32) -> Option<Value> {
        let op = match (op, self.recent(a)) {
            _ if count >= self.bits => return None,
            (BinaryOp::ShiftRightSigned, Some(&Op::ShiftLeft(word, left))) if [left, count] == [self.bits - 1; 2] => {
                Op::Mask(self.assign(1, Op::Truncate(word)))
            }
            (BinaryOp::ShiftRightSigned, _) => Op::ShiftRightSigned(a, count),
            (BinaryOp::ShiftRight, _) => Op::ShiftRight(a, count),
            (BinaryOp::ShiftLeft, _) => Op::ShiftLeft(a, count),
            _ => return None,
        };
        Some(self.assign(self.bits, op))
    }

    /// An operation on two words. An AND with a mask is a choice between the other word and zero.
    pub fn combine(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        let op = match op {
            BinaryOp::Add => Op::Add(a, b),
            BinaryOp::Sub => Op::Sub(a, b),
            BinaryOp::Mul => Op::Mul(a, b),
            BinaryOp::And if matches!(self.recent(b), Some(Op::Mask(_))) => {
                Op::Select { mask: b, if_set: a, if_clear: ZERO }
            }
            BinaryOp::And => Op::And(a, b),
            BinaryOp::Or => Op::Or(a, b),
            BinaryOp::Xor => return Some(self.join(Op::Xor, a, b)),
            _ => return None,
        };
        Some(self.assign(self.bits, op))
    }

    /// The results of `statement`, which is of `source`, or `None` if there is no rule for it.
    pub fn lower(&mut self, statement: &Statement, source: &Kernel, values: &[Option<Pair>]) -> Option<Vec<Pair>> {
        let width = self.bits;
        if statement.results().iter().any(|&result| source.bits(result) > 2 * width) {
            return None;
        }
        let word = |value: Value| Some(values[value.0 as usize].filter(|_| source.bits(value) == width)?[0]);
        let bit = |value: Value| Some(values[value.0 as usize].filter(|_| source.bits(value) == 1)?[0]);
        let results = match *statement {
            Statement::AddCarry { a, b, carry_in, .. } => self.add(word(a)?, word(b)?, bit(carry_in)?),
            Statement::SubBorrow { a, b, borrow_in, .. } => self.subtract(word(a)?, word(b)?, bit(borrow_in)?),
            Statement::MulWide { a, b, .. } => self.multiply(word(a)?, word(b)?),
            Statement::Assign(result, ref op) => {
                return Some(vec![match source.bits(result) {
                    1 => [self.carry(op, source, values)?, ZERO],
                    bits => self.operation(op, bits, source, values).map(|wide| self.low(wide, bits))?,
                }]);
            }
            _ => return None,
        };
        Some(results.map(|low| [low, ZERO]).into())
    }

    fn carry(&mut self, op: &Op, source: &Kernel, values: &[Option<Pair>]) -> Option<Value> {
        let op = match *op {
            Op::Const(0) => return Some(NO_CARRY),
            Op::Const(1) => Op::Const(1),
            Op::Truncate(a) => Op::Truncate(values[a.0 as usize]?[0]),
            Op::NonZero(a) if source.bits(a) > 1 => {
                let [low, high] = values[a.0 as usize]?;
                Op::NonZero(self.join(Op::Or, low, high))
            }
            _ => return None,
        };
        Some(self.assign(1, op))
    }

    /// A pair whose low `bits` are the result.
    fn operation(&mut self, op: &Op, bits: u32, source: &Kernel, values: &[Option<Pair>]) -> Option<Pair> {
        let get = |value: Value| values[value.0 as usize];
        let (word, double) = (self.bits, 2 * self.bits);
        let is_whole = bits == word || bits == double;
        Some(match *op {
            Op::Const(value) => self.constant(value),
            Op::Add(a, b) => {
                let [a, b] = [get(a)?, get(b)?];
                let [low, carry] = self.add(a[0], b[0], NO_CARRY);
                [low, self.add(a[1], b[1], carry)[0]]
            }
            Op::Sub(a, b) => {
                let [a, b] = [get(a)?, get(b)?];
                let [low, borrow] = self.subtract(a[0], b[0], NO_CARRY);
                [low, self.subtract(a[1], b[1], borrow)[0]]
            }
            Op::Mul(a, b) => self.product(get(a)?, get(b)?, bits),
            Op::ShiftLeft(a, count) => self.shift_left(get(a)?, count),
            Op::ShiftRight(a, count) => self.shift_right(get(a)?, count, Op::ShiftRight),
            Op::ShiftRightSigned(a, count) if bits == word => {
                [self.assign(self.bits, Op::ShiftRightSigned(get(a)?[0], count)); 2]
            }
            Op::ShiftRightSigned(a, count) if bits == double => self.shift_right(get(a)?, count, Op::ShiftRightSigned),
            Op::Low(a, count) => self.low(get(a)?, count),
            Op::Or(a, b) => {
                let [a, b] = [get(a)?, get(b)?];
                [0, 1].map(|half| self.join(Op::Or, a[half], b[half]))
            }
            Op::ZeroExtend(a) if source.bits(a) == 1 => [self.assign(self.bits, Op::ZeroExtend(get(a)?[0])), ZERO],
            Op::ZeroExtend(a) | Op::Truncate(a) => get(a)?,
            Op::SignExtend(a) if source.bits(a) == 1 => [self.assign(self.bits, Op::SignExtend(get(a)?[0])); 2],
            Op::SignExtend(a) if source.bits(a) == word => {
                let low = get(a)?[0];
                let pair = [low, self.unless_zero(low, Op::ShiftRightSigned(low, word - 1))];
                self.extended.iter_mut().for_each(|extended| _ = extended.insert(pair));
                pair
            }
            Op::Mask(a) if is_whole => {
                [self.assign(self.bits, Op::Mask(get(a)?[usize::from(source.bits(a) == double)])); 2]
            }
            Op::Select { mask, if_set, if_clear } if is_whole => {
                let (mask, if_set, if_clear) = (get(mask)?[0], get(if_set)?, get(if_clear)?);
                [0, 1].map(|half| {
                    self.assign(self.bits, Op::Select { mask, if_set: if_set[half], if_clear: if_clear[half] })
                })
            }
            _ => return None,
        })
    }
}
