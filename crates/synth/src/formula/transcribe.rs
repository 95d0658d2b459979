//! Writes a formula out over Fp: as it stands for its contract, and in other ways for its program.

use limbsmith_ir::{Expression, Node};
use num_bigint::BigInt;

use super::Source;
use super::nodes::{HALF, Nodes, readers};

/// How products and squares in Fp2 are written. The default is their definition, which the contract uses.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Method {
    /// Three products for four.
    pub karatsuba: bool,
    /// A square from two products: (a0 + a1)(a0 + βa1) and a0·a1.
    pub complex_square: bool,
}

impl Method {
    /// Those that differ on `source`.
    pub fn all_for(source: &Source) -> Vec<Self> {
        let choices = |squares: bool| {
            let occurs = |node: &Node| matches!(node, Node::Mul(a, b) if (a == b) == squares);
            if source.is_quadratic && source.expression.nodes.iter().any(occurs) {
                &[false, true][..]
            } else {
                &[false]
            }
        };
        let with = |&karatsuba| choices(true).iter().map(move |&complex_square| Self { karatsuba, complex_square });
        choices(false).iter().flat_map(with).collect()
    }
}

/// The nodes for c0 and c1. A constant, and any value of a formula over Fp, has no c1.
#[derive(Clone, Copy)]
pub(super) struct Parts(usize, Option<usize>);

impl Parts {
    pub fn nodes(self) -> impl Iterator<Item = usize> {
        [self.0].into_iter().chain(self.1)
    }
}

pub(super) struct Transcript {
    pub expression: Expression,
    /// For each node of the source that an output needs.
    pub parts: Vec<Option<Parts>>,
    /// For each node, the assignment that it comes from.
    pub origins: Vec<Option<usize>>,
}

pub(super) fn transcribe(source: &Source, prime: &BigInt, nonresidue: i64, method: Method) -> Transcript {
    let degree = if source.is_quadratic { 2 } else { 1 };
    let mut writer = Writer { nodes: Nodes::with_inputs(degree * source.inputs.len()), nonresidue, method };
    let (mut parts, mut origins) = (Vec::<Option<Parts>>::new(), vec![None; writer.nodes.len()]);
    for ((node, readers), origin) in
        source.expression.nodes.iter().zip(readers(&source.expression)).zip(&source.origins)
    {
        let of = |operand: usize| parts[operand].expect("what is needed needs its operands");
        let written = (readers > 0).then(|| match *node {
            HALF => Parts(writer.nodes.push(Node::Constant((prime + 1) / 2)), None),
            Node::Input(i) => Parts(degree * i, source.is_quadratic.then_some(2 * i + 1)),
            Node::Constant(_) => Parts(writer.nodes.push(node.clone()), None),
            Node::Add(a, b) => writer.sum(of(a), of(b)),
            Node::Sub(a, b) => writer.difference(of(a), of(b)),
            Node::Mul(a, b) => writer.product(of(a), of(b)),
        });
        parts.push(written);
        origins.resize(writer.nodes.len(), *origin);
    }
    let mut outputs = Vec::new();
    for Parts(c0, c1) in source.expression.outputs.iter().filter_map(|&output| parts[output]) {
        outputs.push(c0);
        outputs.extend(c1.or_else(|| source.is_quadratic.then(|| writer.constant(0))));
    }
    origins.resize(writer.nodes.len(), None);
    Transcript { expression: writer.nodes.finish(outputs), parts, origins }
}

struct Writer {
    nodes: Nodes,
    nonresidue: i64,
    method: Method,
}

impl Writer {
    fn constant(&mut self, value: i64) -> usize {
        self.nodes.push(Node::Constant(value.into()))
    }

    fn mul(&mut self, a: usize, b: usize) -> usize {
        self.nodes.push(Node::Mul(a, b))
    }

    /// a + `factor`·b
    fn plus(&mut self, a: usize, factor: i64, b: usize) -> usize {
        let multiple = match factor.abs() {
            0 => return a,
            1 => b,
            magnitude => {
                // The text may have the same multiple. That one gets a hint, which would hide its terms from this sum.
                let magnitude = self.nodes.push_apart(magnitude);
                self.mul(magnitude, b)
            }
        };
        self.nodes.push(if factor < 0 { Node::Sub(a, multiple) } else { Node::Add(a, multiple) })
    }

    fn sum(&mut self, a: Parts, b: Parts) -> Parts {
        Parts(self.plus(a.0, 1, b.0), a.1.zip(b.1).map(|(a1, b1)| self.plus(a1, 1, b1)).or(a.1).or(b.1))
    }

    fn difference(&mut self, a: Parts, b: Parts) -> Parts {
        let c0 = self.plus(a.0, -1, b.0);
        let Some(b1) = b.1 else { return Parts(c0, a.1) };
        let a1 = a.1.unwrap_or_else(|| self.constant(0));
        Parts(c0, Some(self.plus(a1, -1, b1)))
    }

    fn product(&mut self, Parts(a0, a1): Parts, Parts(b0, b1): Parts) -> Parts {
        let (a1, b1) = match (a1, b1) {
            (Some(a1), Some(b1)) => (a1, b1),
            (Some(a1), None) => return Parts(self.mul(a0, b0), Some(self.mul(a1, b0))),
            (None, b1) => return Parts(self.mul(a0, b0), b1.map(|b1| self.mul(a0, b1))),
        };
        if (a0, a1) == (b0, b1) {
            return self.square(a0, a1);
        }
        let (low, high) = (self.mul(a0, b0), self.mul(a1, b1));
        let c0 = self.plus(low, self.nonresidue, high);
        let c1 = if self.method.karatsuba {
            let (a, b) = (self.plus(a0, 1, a1), self.plus(b0, 1, b1));
            let all = self.mul(a, b);
            let rest = self.plus(all, -1, low);
            self.plus(rest, -1, high)
        } else {
            let (first, second) = (self.mul(a0, b1), self.mul(a1, b0));
            self.plus(first, 1, second)
        };
        Parts(c0, Some(c1))
    }

    fn square(&mut self, a0: usize, a1: usize) -> Parts {
        let (mixed, two) = (self.mul(a0, a1), self.constant(2));
        let c0 = if self.method.complex_square {
            let (a, b) = (self.plus(a0, 1, a1), self.plus(a0, self.nonresidue, a1));
            let all = self.mul(a, b);
            self.plus(all, -1 - self.nonresidue, mixed)
        } else {
            let (low, high) = (self.mul(a0, a0), self.mul(a1, a1));
            self.plus(low, self.nonresidue, high)
        };
        Parts(c0, Some(self.mul(two, mixed)))
    }
}
