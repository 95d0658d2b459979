//! Writes the contracts of ladder steps.

use limbsmith_ir::{Expression, Node};
use num_bigint::BigInt;

#[derive(Default)]
pub struct Nodes {
    expression: Expression,
    inputs: usize,
}

impl Nodes {
    /// The next inputs.
    pub fn inputs<const N: usize>(&mut self) -> [usize; N] {
        self.inputs += N;
        std::array::from_fn(|i| self.expression.push(Node::Input(self.inputs - N + i)))
    }

    pub fn constant(&mut self, value: &BigInt) -> usize {
        self.expression.push(Node::Constant(value.clone()))
    }

    pub fn add(&mut self, a: usize, b: usize) -> usize {
        self.expression.push(Node::Add(a, b))
    }

    pub fn sub(&mut self, a: usize, b: usize) -> usize {
        self.expression.push(Node::Sub(a, b))
    }

    pub fn mul(&mut self, a: usize, b: usize) -> usize {
        self.expression.push(Node::Mul(a, b))
    }

    /// For a `flag` that is 0 or 1.
    pub fn choose(&mut self, flag: usize, if_set: usize, if_clear: usize) -> usize {
        let difference = self.sub(if_set, if_clear);
        let change = self.mul(flag, difference);
        self.add(if_clear, change)
    }

    pub fn finish(self, outputs: impl Into<Vec<usize>>) -> Expression {
        Expression { outputs: outputs.into(), ..self.expression }
    }
}
