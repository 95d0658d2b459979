//! Small changes to a kernel or its contract.

use limbsmith_ir::hint::Hint;
use limbsmith_ir::kernel::{Cell, Index, Kernel, Op, Statement, Value};
use limbsmith_ir::{Body, Function};
use rand::{Rng, SeedableRng, rngs::SmallRng, seq::IndexedRandom};

fn statements<'a>(body: &'a mut [Statement], all: &mut Vec<&'a mut Statement>) {
    for statement in body {
        match statement {
            Statement::Loop { body, .. } => statements(body, all),
            Statement::Comment(_) => {}
            _ => all.push(statement),
        }
    }
}

pub fn nudge(number: u32, rng: &mut SmallRng) -> u32 {
    if rng.random() { number + 1 } else { number.saturating_sub(1) }
}

fn mutate_op(op: &Op, other: &mut impl FnMut(Value) -> Value, rng: &mut SmallRng) -> Op {
    let choices = match *op {
        Op::Const(word) => vec![Op::Const(word ^ 1), Op::Const(word >> 1), Op::Const(word.wrapping_add(1))],
        Op::Load(Cell(array, ref index)) => {
            let offset = nudge(index.offset as u32, rng) as i32;
            vec![Op::Load(Cell(array, Index { offset, ..index.clone() }))]
        }
        Op::Add(a, b)
        | Op::Sub(a, b)
        | Op::Mul(a, b)
        | Op::Or(a, b)
        | Op::And(a, b)
        | Op::Xor(a, b)
        | Op::MulHighSigned(a, b) => {
            vec![
                Op::Add(a, other(b)),
                Op::Add(a, b),
                Op::Sub(a, b),
                Op::Sub(b, a),
                Op::Mul(other(a), b),
                Op::Or(a, b),
                Op::Or(b, a),
            ]
        }
        Op::ShiftLeft(a, count) => vec![Op::ShiftLeft(a, nudge(count, rng)), Op::ShiftLeft(other(a), count)],
        Op::ShiftRight(a, count) | Op::ShiftRightSigned(a, count) => {
            vec![Op::ShiftRight(a, nudge(count, rng)), Op::ShiftRight(a, count), Op::ShiftRightSigned(a, count)]
        }
        Op::Low(a, count) => vec![Op::Low(a, nudge(count, rng)), Op::Low(other(a), count), Op::ShiftLeft(a, 0)],
        Op::ZeroExtend(a) | Op::SignExtend(a) => vec![Op::ZeroExtend(a), Op::SignExtend(a), Op::ZeroExtend(other(a))],
        Op::Truncate(a) => vec![Op::Truncate(other(a))],
        Op::NonZero(a) => vec![Op::NonZero(other(a))],
        Op::Mask(a) => vec![Op::Mask(other(a))],
        Op::Select { mask, if_set, if_clear } => {
            vec![
                Op::Select { mask, if_set: if_clear, if_clear: if_set },
                Op::Select { mask, if_set: other(if_set), if_clear },
            ]
        }
    };
    choices.choose(rng).unwrap().clone()
}

/// Changes one statement. A hint is changed too, since wrong advice must not help a wrong kernel.
fn mutate(kernel: &mut Kernel, rng: &mut SmallRng) {
    let widths: Vec<u32> = kernel.values.iter().map(|value| value.0).collect();
    let mut picker = SmallRng::seed_from_u64(rng.random());
    let mut other = |value: Value| {
        let alike: Vec<u32> = (0..value.0).filter(|&i| widths[i as usize] == widths[value.0 as usize]).collect();
        alike[alike.len().saturating_sub(6)..].choose(&mut picker).map_or(value, |&i| Value(i))
    };
    let mut all = Vec::new();
    statements(&mut kernel.body, &mut all);
    let statement = all.swap_remove(rng.random_range(0..all.len()));
    match statement {
        Statement::Assign(_, op) => *op = mutate_op(op, &mut other, rng),
        Statement::AddCarry { a, b, carry_in: c, .. } | Statement::SubBorrow { a, b, borrow_in: c, .. } => {
            let operand = [a, b, c].into_iter().nth(rng.random_range(0..3)).unwrap();
            *operand = other(*operand);
        }
        Statement::MulWide { low, high, .. } if rng.random() => std::mem::swap(low, high),
        Statement::MulWide { a: value, .. } | Statement::Store(_, value) => *value = other(*value),
        Statement::Hint(Hint::Cases(value) | Hint::Wrap(value) | Hint::Divisible(value, _)) => *value = other(*value),
        Statement::Hint(Hint::Define(_, terms) | Hint::Learn(terms) | Hint::Dropped(_, terms)) => {
            let place = rng.random_range(0..terms.len().max(1));
            terms.get_mut(place).into_iter().for_each(|term| term.0 += rng.random_range(-2..3));
        }
        Statement::Loop { .. } | Statement::Comment(_) | Statement::Hint(Hint::Lanes(_)) => {}
    }
}

/// Changes a statement or two, or loosens an input's bounds, or tightens an output's.
pub fn mutant(function: &Function, rng: &mut SmallRng) -> Function {
    let mut mutant = function.clone();
    if rng.random_ratio(1, 8) {
        let param = &mut mutant.params[rng.random_range(0..function.params.len())];
        let limbsmith_ir::Type::Number(encoding) = &mut param.ty else { unreachable!() };
        let limb = rng.random_range(0..encoding.limbs.len());
        let bound = if rng.random() { &mut encoding.limbs[limb].bounds.max } else { &mut encoding.value.max };
        *bound = if param.mode.is_written() { &*bound * 3 / 4 } else { &*bound * 2 };
    } else if let Body::Kernel(_, kernel) = &mut mutant.body {
        (0..rng.random_range(1..3)).for_each(|_| mutate(kernel, rng));
    }
    mutant
}
