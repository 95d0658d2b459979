//! Builds an expression in which equal nodes are one.

use std::collections::HashMap;

use limbsmith_ir::{Expression, Node};
use num_bigint::BigInt;

/// Stands for 1/2 in a source, which knows no prime.
pub(super) const HALF: Node = Node::Input(usize::MAX);

#[derive(Default)]
pub(super) struct Nodes {
    nodes: Vec<Node>,
    known: HashMap<Node, usize>,
}

impl Nodes {
    /// Input i is node i.
    pub fn with_inputs(count: usize) -> Self {
        let mut nodes = Self::default();
        (0..count).for_each(|input| _ = nodes.push(Node::Input(input)));
        nodes
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The index of `node`, which is added unless it is there, with its operands in either order.
    pub fn push(&mut self, node: Node) -> usize {
        let key = match node {
            Node::Add(a, b) => Node::Add(a.min(b), a.max(b)),
            Node::Mul(a, b) => Node::Mul(a.min(b), a.max(b)),
            _ => node.clone(),
        };
        *self.known.entry(key).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }

    /// A constant that is shared with no other.
    pub fn push_apart(&mut self, constant: i64) -> usize {
        self.nodes.push(Node::Constant(constant.into()));
        self.nodes.len() - 1
    }

    pub fn constant_at(&self, index: usize) -> Option<BigInt> {
        if let Node::Constant(constant) = &self.nodes[index] { Some(constant.clone()) } else { None }
    }

    pub fn finish(self, outputs: Vec<usize>) -> Expression {
        Expression { nodes: self.nodes, outputs }
    }
}

/// The distinct nodes that `node` reads.
fn operands(node: &Node) -> Vec<usize> {
    match *node {
        Node::Input(_) | Node::Constant(_) => Vec::new(),
        Node::Add(a, b) | Node::Sub(a, b) | Node::Mul(a, b) if a == b => vec![a],
        Node::Add(a, b) | Node::Sub(a, b) | Node::Mul(a, b) => vec![a, b],
    }
}

/// For each node, how many of the outputs, and of the nodes that lead to them, read it.
pub(super) fn readers(expression: &Expression) -> Vec<usize> {
    let mut readers = vec![0; expression.nodes.len()];
    expression.outputs.iter().for_each(|&output| readers[output] += 1);
    for (index, node) in expression.nodes.iter().enumerate().rev() {
        if readers[index] > 0 {
            operands(node).into_iter().for_each(|operand| readers[operand] += 1);
        }
    }
    readers
}
