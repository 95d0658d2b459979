//! Expressions for the 32-bit halves of vectors. Two are the same term only if they are equal on all inputs.

use std::collections::HashMap;

use limbsmith_ir::vector::{Op, Program, Value, Width};

pub type Term = usize;
pub type Vector = [Term; 8];

/// What is done to each half, or to each word.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Rule {
    Add(Width),
    Sub(Width),
    /// Of the low halves of two words.
    Mul,
    ShiftLeftWord(u32),
    ShiftRightWord(u32),
    /// The first half shifted by the second, which gives 0 from 32 on.
    ShiftRightBy,
    And,
    /// Unsigned.
    Min,
    /// The first half times the sign of the second.
    Sign,
    /// All ones if the first is greater than the second, both read as signed, else zero.
    Greater(Width),
    /// Each byte of the second if the top bit of that byte of the third is set, else that of the first.
    SelectBytes,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    Const(u32),
    /// A parameter, and a half of it on entry.
    Input(usize, usize),
    /// A rule, which half of its result this is, and the halves of its operands.
    Result(Rule, usize, Vec<Term>),
}

#[derive(Default)]
pub struct Terms {
    known: HashMap<Node, Term>,
}

impl Terms {
    fn term(&mut self, node: Node) -> Term {
        let next = self.known.len();
        *self.known.entry(node).or_insert(next)
    }

    /// How many terms there are. Each is less than this.
    pub fn count(&self) -> usize {
        self.known.len()
    }

    pub fn constant(&mut self, half: impl Fn(usize) -> u32) -> Vector {
        std::array::from_fn(|i| self.term(Node::Const(half(i))))
    }

    pub fn row(&mut self, param: usize, row: usize) -> Vector {
        std::array::from_fn(|i| self.term(Node::Input(param, 8 * row + i)))
    }

    /// The parameter that is one 32-bit word.
    pub fn argument(&mut self, param: usize) -> Term {
        self.term(Node::Input(param, 0))
    }

    pub fn apply(&mut self, rule: Rule, operands: &[Vector]) -> Vector {
        use Rule::{Add, And, Greater, Min, Mul, ShiftLeftWord, ShiftRightWord, Sub};
        let zero = self.term(Node::Const(0));
        std::array::from_fn(|i| {
            let (low, part) = (i - i % 2, i % 2);
            let (mut parts, part): (Vec<&[Term]>, _) = match rule {
                // A shift by a whole half only moves it.
                ShiftRightWord(32) => return [operands[0][low + 1], zero][part],
                ShiftLeftWord(32) => return [zero, operands[0][low]][part],
                Mul => (operands.iter().map(|operand| &operand[low..=low]).collect(), part),
                Add(Width::Word) | Sub(Width::Word) | Greater(Width::Word) | ShiftLeftWord(_) | ShiftRightWord(_) => {
                    (operands.iter().map(|operand| &operand[low..low + 2]).collect(), part)
                }
                _ => (operands.iter().map(|operand| &operand[i..=i]).collect(), 0),
            };
            if matches!(rule, Add(_) | Mul | And | Min) {
                parts.sort_unstable();
            }
            self.term(Node::Result(rule, part, parts.concat()))
        })
    }

    fn with_constant(&mut self, rule: Rule, a: Vector, half: impl Fn(usize) -> u32) -> Vector {
        let constant = self.constant(half);
        self.apply(rule, &[a, constant])
    }

    /// Each value of a well-formed `program` on vectors of eight halves.
    pub fn values(&mut self, program: &Program) -> Vec<Vector> {
        let mut values: Vec<Vector> = Vec::new();
        for op in &program.ops {
            let of = |value: Value| values[value.0];
            let operands: Vec<Vector> = op.operands().into_iter().map(of).collect();
            values.push(match *op {
                Op::Const(ref halves) => self.constant(|i| halves[i]),
                Op::Load(param, row) => self.row(param, row),
                Op::Broadcast(param) => [self.argument(param); 8],
                Op::Add(width, ..) => self.apply(Rule::Add(width), &operands),
                Op::Sub(width, ..) => self.apply(Rule::Sub(width), &operands),
                Op::Mul(..) => self.apply(Rule::Mul, &operands),
                Op::ShiftLeft(_, bits) => self.apply(Rule::ShiftLeftWord(bits), &operands),
                Op::ShiftRight(_, bits) => self.apply(Rule::ShiftRightWord(bits), &operands),
                Op::Low(a, bits) => {
                    self.with_constant(Rule::And, of(a), |i| (((1u64 << bits) - 1) >> (i % 2 * 32)) as u32)
                }
                Op::ShiftRightHalves(a, bits) => self.with_constant(Rule::ShiftRightBy, of(a), |i| bits[i % 2]),
                Op::LowHalves(a, bits) => self.with_constant(Rule::And, of(a), |i| u32::MAX >> (32 - bits[i % 2])),
                Op::Signs(a, ref signs) => self.with_constant(Rule::Sign, of(a), |i| signs[i].signum() as u32),
                // If a is below the limit, the difference wraps to more than a.
                Op::ReduceOnce(a, limit) => {
                    let less = self.with_constant(Rule::Sub(Width::Half), of(a), |_| limit);
                    self.apply(Rule::Min, &[of(a), less])
                }
                // With their top bits flipped, words compare as signed ones just as they did unsigned.
                Op::SubModulo(a, b, modulus) => {
                    let flipped =
                        [b, a].map(|it| self.with_constant(Rule::Add(Width::Word), of(it), |i| (i as u32 % 2) << 31));
                    let borrows = self.apply(Rule::Greater(Width::Word), &flipped);
                    let raise = self.with_constant(Rule::And, borrows, |i| (modulus >> (i % 2 * 32)) as u32);
                    let difference = self.apply(Rule::Sub(Width::Word), &operands);
                    self.apply(Rule::Add(Width::Word), &[difference, raise])
                }
                // Zero is greater just where the top bit is set.
                Op::Select { width, mask, if_set, if_clear } => {
                    let zero = self.constant(|_| 0);
                    let spread = self.apply(Rule::Greater(width), &[zero, of(mask)]);
                    self.apply(Rule::SelectBytes, &[of(if_clear), of(if_set), spread])
                }
                Op::Shuffle(_, _, ref indices) => {
                    std::array::from_fn(|i| operands.as_flattened()[usize::from(indices[i])])
                }
            });
        }
        values
    }
}
