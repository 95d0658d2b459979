//! Compiles an expression for independent elements. Sums stay unreduced until a product or an output cannot take them.

use limbsmith_ir::vector::{Op, Value, Width, lanewise};
use limbsmith_ir::{Expression, Function, Mode, Node, Type};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::builder::{Builder, Form};
use super::field::{Element, Field};
use super::row::Row;
use crate::Role;

/// A node that is `if_clear` + flag · (`if_set` − `if_clear`), for a last input that is 0 or 1 in each lane.
pub struct Choice {
    pub node: usize,
    pub if_set: usize,
    pub if_clear: usize,
}

#[derive(Clone)]
enum Known {
    Constant(BigInt),
    Element(Element),
}

struct Compiler<'a> {
    field: &'a dyn Field,
    b: Builder,
    known: Vec<Option<Known>>,
}

/// The function whose outputs, and then inputs, are `params`. All are elements of the field, but for the flags of any
/// `choices`. `None` if the field has no room for some sum.
pub fn compile(
    field: &dyn Field,
    (role, summary): (Role, &str),
    params: &[(&str, Mode, &Form)],
    expression: &Expression,
    choices: &[Choice],
) -> Option<Function> {
    let b = Builder::with_halves(field.halves(), params, lanewise(expression, field.lanes()));
    let mut compiler = Compiler { field, b, known: vec![None; expression.nodes.len()] };
    // An array has several vectors, each of which is an input or an output of the expression.
    let vectors = |(param, (_, _, form)): (usize, &(&str, Mode, &Form))| {
        let count = if let Type::Array(_, len) = form.ty { (len / field.lanes()).max(1) } else { 1 };
        (0..count).map(move |vector| (param, vector))
    };
    let places: Vec<(usize, usize)> = params.iter().enumerate().flat_map(vectors).collect();
    let ((outputs, inputs), needed) = (places.split_at(expression.outputs.len()), needed(expression, choices));
    let mask = (!choices.is_empty()).then(|| {
        let (zero, flags) = (compiler.b.splat(0), compiler.b.op(Op::Load(params.len() - 1, 0)));
        (compiler.b.op(Op::Sub(Width::Word, zero, flags)), compiler.b.lanes_of(params.len() - 1))
    });
    for (index, node) in expression.nodes.iter().enumerate().filter(|&(index, _)| needed[index]) {
        compiler.known[index] = Some(match (node, choices.iter().find(|choice| choice.node == index), &mask) {
            (_, Some(choice), Some((mask, flags))) => compiler.choose(choice, *mask, flags),
            (Node::Input(input), ..) => Known::Element(field.input_at(&mut compiler.b, inputs[*input])),
            (Node::Constant(constant), ..) => Known::Constant(constant.mod_floor(field.prime())),
            (&(Node::Add(x, y) | Node::Sub(x, y) | Node::Mul(x, y)), ..) => compiler.operate(index, node, [x, y])?,
        });
    }
    for (&(param, _), &node) in outputs.iter().zip(&expression.outputs) {
        compiler.settle(node)?;
        let Element { rows, numbers } = compiler.element(node);
        compiler.b.output(param, rows.iter().map(|row| row.value).collect(), field.lanes(), &numbers);
    }
    Some(compiler.b.finish(role, summary))
}

/// For each node, whether an output depends on it.
pub fn needed(expression: &Expression, choices: &[Choice]) -> Vec<bool> {
    let mut needed = vec![false; expression.nodes.len()];
    expression.outputs.iter().for_each(|&node| needed[node] = true);
    for (index, node) in expression.nodes.iter().enumerate().rev() {
        let operands = match (choices.iter().find(|choice| choice.node == index), node) {
            (Some(choice), _) => [choice.if_set, choice.if_clear],
            (None, &(Node::Add(x, y) | Node::Sub(x, y) | Node::Mul(x, y))) => [x, y],
            _ => continue,
        };
        operands.iter().for_each(|&operand| needed[operand] |= needed[index]);
    }
    needed
}

impl Compiler<'_> {
    fn constant(&self, node: usize) -> Option<&BigInt> {
        if let Some(Known::Constant(constant)) = &self.known[node] { Some(constant) } else { None }
    }

    fn element(&mut self, node: usize) -> Element {
        match self.known[node].clone().expect("operands come first") {
            Known::Element(element) => element,
            Known::Constant(constant) => {
                let value = (constant << self.field.montgomery_bits()) % self.field.prime();
                Element { rows: self.field.constant(&mut self.b, &value), numbers: Vec::new() }
            }
        }
    }

    fn claim(&mut self, rows: Vec<Row>, node: usize, numbers: &[usize]) -> Known {
        let lanes = self.field.lanes();
        Known::Element(self.field.claim(&mut self.b, rows, node * lanes..(node + 1) * lanes, numbers))
    }

    fn settle(&mut self, node: usize) -> Option<()> {
        let Element { rows, numbers } = self.element(node);
        if !self.field.is_settled(&rows) {
            let rows = self.field.settle(&mut self.b, &rows)?;
            self.known[node] = Some(self.claim(rows, node, &numbers));
        }
        Some(())
    }

    fn choose(&mut self, choice: &Choice, mask: Value, flags: &[usize]) -> Known {
        let (x, y) = (self.element(choice.if_set), self.element(choice.if_clear));
        let select = |(x, y): (&Row, &Row)| {
            let value = self.b.op(Op::Select { width: Width::Word, mask, if_set: x.value, if_clear: y.value });
            Row { value, max: x.max.max(y.max), round: x.round.max(y.round) }
        };
        let rows = x.rows.iter().zip(&y.rows).map(select).collect();
        self.claim(rows, choice.node, &[&x.numbers, &y.numbers, flags].concat())
    }

    fn operate(&mut self, index: usize, node: &Node, operands: [usize; 2]) -> Option<Known> {
        if let [Some(x), Some(y)] = operands.map(|operand| self.constant(operand)) {
            let folded = match node {
                Node::Add(..) => x + y,
                Node::Sub(..) => x - y,
                _ => x * y,
            };
            return Some(Known::Constant(folded.mod_floor(self.field.prime())));
        }
        let small =
            |side: usize| Some((self.constant(operands[side])?.to_u32().filter(|&k| k > 1)?, operands[1 - side]));
        let multiple = small(0).or(small(1)).filter(|_| matches!(node, Node::Mul(..)));
        // The larger operand is settled first, and the other only if that is not enough.
        let mut unsettled = operands.to_vec();
        unsettled.sort_by_cached_key(|&operand| self.element(operand).rows.iter().map(|row| row.max).sum::<u128>());
        loop {
            let ([x, y], field) = (operands.map(|operand| self.element(operand)), self.field);
            let scaled = multiple.and_then(|(factor, operand)| {
                let rows = self.element(operand).rows;
                self.b.attempt(|b| field.scale(b, &rows, factor))
            });
            let rows = scaled.or_else(|| {
                self.b.attempt(|b| match node {
                    Node::Add(..) => field.add(b, &x.rows, &y.rows),
                    Node::Sub(..) => field.sub(b, &x.rows, &y.rows),
                    _ => field.mul(b, &x.rows, &y.rows),
                })
            });
            match rows {
                Some(rows) => return Some(self.claim(rows, index, &[x.numbers, y.numbers].concat())),
                None => self.settle(unsettled.pop()?)?,
            }
        }
    }
}
