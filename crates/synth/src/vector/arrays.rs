//! Vector programs on arrays of ordinary elements, for fields whose elements are the halves or words of a vector as they are.

use limbsmith_ir::vector::MAX_ITEMS;
use limbsmith_ir::{Expression, Function, Mode, Node};

use super::builder::{Form, HALVES};
use super::field::Field;
use super::halves::Halves;
use super::lanewise::compile;
use super::words::Words;
use super::{Costs, size};
use crate::ModuleBuilder;
use crate::api::builder::array;
use crate::api::element;

/// A program of about this many operations hides the cost of its call.
const BLOCK_OPERATIONS: usize = 320;
/// One of more outgrows the instruction cache.
const MOST_OPERATIONS: usize = 8000;

/// The name and the length of each array.
type Params<'a> = &'a [(&'a str, usize)];

pub(crate) struct Arrays<'a> {
    field: Box<dyn Field>,
    costs: &'a Costs<'a>,
}

impl<'a> Arrays<'a> {
    pub fn new(module: &ModuleBuilder, costs: &'a Costs<'a>) -> Option<Self> {
        let (prime, element) = (module.prime(), costs.vector.and(Some(module.element()))?);
        let field: Box<dyn Field> = match element.bits {
            32 => Box::new(Halves::new(prime, element, HALVES)?),
            _ => Box::new(Words::new(prime, element).filter(|_| !costs.has_short_vectors)?),
        };
        let is_reduced = element.limbs.len() == 1 && element.value.max < *prime;
        (is_reduced && element.montgomery_bits == field.montgomery_bits()).then_some(Self { field, costs })
    }

    /// The elements of one vector.
    pub fn lanes(&self) -> usize {
        self.field.lanes()
    }

    pub fn describe(&self) -> String {
        self.field.describe()
    }

    /// Programs that do `expression` at each index of their arrays, each with the length of those: that of one vector,
    /// and then a longer one if it pays. `names` has the outputs first.
    pub fn each(
        &self,
        module: &ModuleBuilder,
        stem: &str,
        names: &[&str],
        expression: &Expression,
    ) -> Vec<(usize, Function)> {
        let outputs = expression.outputs.len();
        let program = |vectors: usize| {
            let (len, summary) = (vectors * self.lanes(), "The same for each item of the arrays.");
            let params: Vec<(&str, usize)> = names.iter().map(|&name| (name, len)).collect();
            let title = (&*format!("{stem}_vectors{vectors}"), summary);
            self.compile(module, title, params.split_at(outputs), &repeated(expression, vectors)).map(|it| (len, it))
        };
        let Some(one) = program(1) else { return Vec::new() };
        let fitting = (BLOCK_OPERATIONS / size(&one.1).max(1)).min(MAX_ITEMS / self.lanes());
        let longer = (fitting > 1).then(|| program(1 << fitting.ilog2())).flatten();
        [one].into_iter().chain(longer).collect()
    }

    /// `(r, a, b)`, where each lane of `r` is the dot product of that lane of so many `vectors`.
    pub fn dot(&self, module: &ModuleBuilder, name: &str, vectors: usize) -> Option<Function> {
        let (mut expression, mut total) = (Expression::default(), None);
        for vector in 0..vectors {
            let [a, b] = [vector, vectors + vector].map(|input| expression.push(Node::Input(input)));
            let product = expression.push(Node::Mul(a, b));
            total = Some(total.map_or(product, |total| expression.push(Node::Add(total, product))));
        }
        expression.outputs.extend(total);
        let (len, summary) = (vectors * self.lanes(), "Sets r to sums whose own sum is the dot product.");
        self.compile(module, (name, summary), (&[("r", self.lanes())], &[("a", len), ("b", len)]), &expression)
    }

    fn compile(
        &self,
        module: &ModuleBuilder,
        (name, summary): (&str, &str),
        (outputs, inputs): (Params, Params),
        expression: &Expression,
    ) -> Option<Function> {
        let all = || outputs.iter().map(|it| (it, Mode::Out)).chain(inputs.iter().map(|it| (it, Mode::In)));
        let forms: Vec<Form> = all().map(|(&(_, len), _)| array(&element(module), len).into()).collect();
        let params: Vec<_> = all().zip(&forms).map(|((&(name, _), mode), form)| (name, mode, form)).collect();
        compile(&*self.field, (name.into(), summary), &params, expression, &[])
            .filter(|program| size(program) <= MOST_OPERATIONS && self.costs.compiles(program))
    }
}

/// `expression`, so many `times` in a row. Input i of copy c is input i · `times` + c, and so for the outputs.
fn repeated(expression: &Expression, times: usize) -> Expression {
    let len = expression.nodes.len();
    let copy = |copy: usize| {
        expression.nodes.iter().map(move |node| match *node {
            Node::Input(input) => Node::Input(input * times + copy),
            Node::Constant(ref constant) => Node::Constant(constant.clone()),
            Node::Add(a, b) => Node::Add(copy * len + a, copy * len + b),
            Node::Sub(a, b) => Node::Sub(copy * len + a, copy * len + b),
            Node::Mul(a, b) => Node::Mul(copy * len + a, copy * len + b),
        })
    };
    let outputs = expression.outputs.iter().flat_map(|node| (0..times).map(move |copy| copy * len + node));
    Expression { nodes: (0..times).flat_map(copy).collect(), outputs: outputs.collect() }
}
