//! Constant elements: as data, and as the functions `zero` and `one`.

use limbsmith_ir::kernel::{Array, Cell, Declaration, Index, Kernel, Local, LocalKind, Op, Statement, Value};
use limbsmith_ir::{Body, Constant, Expression, Function, Mode, Module, Node, Operation, Param, Type};
use num_bigint::BigInt;

use super::builder::array;
use super::{Context, element};

/// Above this many limbs, a loop sets the limbs that are alike.
const MAX_UNROLLED_LIMBS: usize = 16;

/// The limbs of the least number that denotes `residue`.
pub(crate) fn limbs_of(module: &Module, residue: &BigInt) -> Vec<u64> {
    let words = module.element.encode(residue, &module.prime).expect("an element holds every value below p");
    words.into_iter().map(|word| word as u64).collect()
}

pub(crate) fn add_words(module: &mut Module, name: &str, summary: &str, ty: Type, words: Vec<u64>) {
    module.constants.push(Constant { name: name.into(), summary: summary.into(), ty, words, choices: None });
}

/// Marks the last constant as a table, in which each look-up chooses among `choices` entries.
pub(crate) fn mark_as_table(module: &mut Module, choices: usize) {
    module.constants.last_mut().expect("the table has just been added").choices = Some(choices);
}

pub(crate) fn add_element(module: &mut Module, name: &str, summary: &str, residue: &BigInt) {
    add_words(module, name, summary, element(module), limbs_of(module, residue));
}

pub(crate) fn add_elements(module: &mut Module, name: &str, summary: &str, residues: &[BigInt]) {
    let words = residues.iter().flat_map(|residue| limbs_of(module, residue)).collect();
    add_words(module, name, summary, array(&element(module), residues.len()), words);
}

pub(super) fn zero_and_one(module: &mut Module, context: &Context) {
    for (name, residue) in [("zero", BigInt::ZERO), ("one", BigInt::from(1))] {
        let limbs = limbs_of(module, &residue);
        let rolled = limbs.len() > if context.is_small() { 4 } else { MAX_UNROLLED_LIMBS };
        let expression = Expression { nodes: vec![Node::Constant(residue.clone())], outputs: vec![0] };
        module.functions.push(Function {
            name: name.into(),
            exported: true,
            summary: format!("Sets r to {residue}."),
            params: vec![Param::number("r", Mode::Out, &module.element)],
            body: Body::Kernel(Operation::Modular(expression), store_limbs(&limbs, module.element.bits, rolled)),
        });
    }
}

/// A kernel that sets its one parameter to `limbs`.
fn store_limbs(limbs: &[u64], bits: u32, rolled: bool) -> Kernel {
    let mut kernel = Kernel::default();
    let mut store = |index: Index, op: Op| {
        let value = Value(kernel.values.len() as u32);
        kernel.values.push(Declaration(bits, String::new()));
        vec![Statement::Assign(value, op), Statement::Store(Cell(Array::Param(0), index), value)]
    };
    let counter = || Index { offset: 0, strides: vec![1] };
    let repeat = |start: usize, end: usize, body| Statement::Loop { start: start.into(), end: end.into(), body };
    let used = if rolled { limbs.iter().rposition(|&limb| limb != 0).map_or(0, |top| top + 1) } else { limbs.len() };
    if rolled && used > 2 {
        let kind = LocalKind::Table(limbs[..used].to_vec());
        kernel.locals.push(Local { name: "limbs".into(), bits, len: used, kind });
        kernel.body.push(repeat(0, used, store(counter(), Op::Load(Cell(Array::Local(0), counter())))));
    } else {
        kernel.body.extend((0..used).flat_map(|i| store(i.into(), Op::Const(limbs[i].into()))));
    }
    if used < limbs.len() {
        kernel.body.push(repeat(used, limbs.len(), store(counter(), Op::Const(0))));
    }
    kernel
}
