//! What a vector program computes, as terms of 32 bits. A 64-bit word is a pair of them, the low one first.

use limbsmith_ir::vector::{Op, Program, Value, Width};

use super::Outputs;
use super::term::{Shift, Term, Terms, ZERO};

pub type Pair = [Term; 2];

impl Terms {
    /// a + b or a − b, by `link`, on each half or on the whole word.
    pub fn link_pairs(&mut self, link: Link, width: Width, a: Pair, b: Pair) -> Pair {
        let (low, flag) = link(self, a[0], b[0], ZERO);
        [low, link(self, a[1], b[1], if width == Width::Word { flag } else { ZERO }).0]
    }

    /// `count` is below 64.
    pub fn pair_left(&mut self, [low, high]: Pair, count: u32) -> Pair {
        match count {
            0 => [low, high],
            1..32 => [self.shift(Shift::Left, low, count), self.funnel([low, high], 32 - count)],
            _ => [ZERO, self.shift(Shift::Left, low, count - 32)],
        }
    }

    /// `count` is below 64.
    pub fn pair_right(&mut self, [low, high]: Pair, count: u32) -> Pair {
        match count {
            0 => [low, high],
            1..32 => [self.funnel([low, high], count), self.shift(Shift::Right, high, count)],
            _ => [self.shift(Shift::Right, high, count - 32), ZERO],
        }
    }

    /// The low word of a pair that is shifted right by more than 0 and less than the width.
    pub fn funnel(&mut self, [low, high]: Pair, count: u32) -> Term {
        let (upper, lower) = (self.shift(Shift::Left, high, self.bits - count), self.shift(Shift::Right, low, count));
        self.or(upper, lower)
    }

    pub fn minimum(&mut self, a: Term, b: Term) -> Term {
        let (_, is_less) = self.subtract(a, b, ZERO);
        self.select(is_less, a, b)
    }
}

/// [`Terms::add`] or [`Terms::subtract`].
pub type Link = fn(&mut Terms, Term, Term, Term) -> (Term, Term);

/// The term that the well-formed `program` stores in each half of each output. `None` if an operation has no rule.
pub fn outputs(program: &Program, terms: &mut Terms) -> Option<Outputs> {
    let mut values: Vec<Vec<Term>> = Vec::new();
    for op in &program.ops {
        let words = (0..program.halves).step_by(2).map(|at| word(op, at, program.halves, &values, terms));
        values.push(words.collect::<Option<Vec<Pair>>>()?.concat());
    }
    let halves = |(param, rows): (usize, &Vec<Value>)| {
        let all: Vec<Term> = rows.iter().flat_map(|row| values[row.0].clone()).collect();
        all.into_iter().enumerate().map(move |(half, term)| ((param, half), term))
    };
    Some(program.outputs.iter().enumerate().flat_map(halves).collect())
}

/// The word of the result that starts at the half `at`, of `halves`.
fn word(op: &Op, at: usize, halves: usize, values: &[Vec<Term>], terms: &mut Terms) -> Option<Pair> {
    let (of, both) = (|value: Value| [values[value.0][at], values[value.0][at + 1]], [at, at + 1]);
    Some(match *op {
        Op::Const(ref constant) => both.map(|half| terms.constant(constant[half].into())),
        Op::Load(param, row) => both.map(|half| terms.input(param, row * halves + half)),
        Op::Add(width, a, b) => terms.link_pairs(Terms::add, width, of(a), of(b)),
        Op::Sub(width, a, b) => terms.link_pairs(Terms::subtract, width, of(a), of(b)),
        Op::Mul(a, b) => terms.multiply(of(a)[0], of(b)[0]).into(),
        Op::ShiftLeft(a, count) => terms.pair_left(of(a), count),
        Op::ShiftRight(a, count) => terms.pair_right(of(a), count),
        Op::Low(a, count) => [terms.low(of(a)[0], count.min(32)), terms.low(of(a)[1], count.saturating_sub(32))],
        Op::LowHalves(a, counts) => [0, 1].map(|half| terms.low(of(a)[half], counts[half])),
        // If a half is below the limit, the difference wraps to more than it.
        Op::ReduceOnce(a, limit) => of(a).map(|half| {
            let limit = terms.constant(limit.into());
            let (less, _) = terms.subtract(half, limit, ZERO);
            terms.minimum(half, less)
        }),
        Op::Select { width: Width::Word, mask, if_set, if_clear } => {
            let bit = terms.bit(of(mask)[1], 31);
            [0, 1].map(|half| terms.select(bit, of(if_set)[half], of(if_clear)[half]))
        }
        Op::Shuffle(a, b, ref from) => both.map(|half| {
            let index = usize::from(from[half]);
            values[if index < halves { a.0 } else { b.0 }][index % halves]
        }),
        _ => return None,
    })
}
