//! The checker as the thing that can fail: it must reject every changed kernel that gives a wrong result.

use limbsmith_check::prove_kernel;
use limbsmith_ir::hint::Hint;
use limbsmith_ir::kernel::{Cell, Index, Kernel, Op, Statement, Value};
use limbsmith_ir::{Body, Function, pow2};
use limbsmith_synth::{Candidate, Piece, Request, arithmetic, survey};
use num_bigint::BigInt;
use rand::{Rng, SeedableRng, rngs::SmallRng, seq::IndexedRandom};

use crate::support::{edge_member, inputs_of, is_right, members, request};

fn statements<'a>(body: &'a mut [Statement], all: &mut Vec<&'a mut Statement>) {
    for statement in body {
        match statement {
            Statement::Loop { body, .. } => statements(body, all),
            Statement::Comment(_) => {}
            _ => all.push(statement),
        }
    }
}

fn nudge(number: u32, rng: &mut SmallRng) -> u32 {
    if rng.random() { number + 1 } else { number.saturating_sub(1) }
}

fn mutate_op(op: &Op, other: &mut impl FnMut(Value) -> Value, rng: &mut SmallRng) -> Op {
    let choices = match *op {
        Op::Const(word) => vec![Op::Const(word ^ 1), Op::Const(word >> 1), Op::Const(word.wrapping_add(1))],
        Op::Load(Cell(array, ref index)) => {
            let offset = nudge(index.offset as u32, rng) as i32;
            vec![Op::Load(Cell(array, Index { offset, ..index.clone() }))]
        }
        Op::Add(a, b) | Op::Sub(a, b) | Op::Mul(a, b) | Op::Or(a, b) => {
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
        Statement::Loop { .. } | Statement::Comment(_) => {}
    }
}

/// Changes a statement or two, or loosens an input's bounds, or tightens an output's.
fn mutant(function: &Function, rng: &mut SmallRng) -> Function {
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

/// All kernels of one candidate for each strategy, and `mul` and `sqr` for each other product and reduction.
fn kernels(request: &Request) -> Vec<Function> {
    let (mut seen, mut kernels) = (Vec::new(), Vec::new());
    for candidate in survey(request).candidates {
        let kind = (candidate.strategy, candidate.product, candidate.reduction);
        if seen.iter().all(|&(strategy, _, _)| strategy != candidate.strategy) {
            kernels.extend(arithmetic(request, &candidate).functions.into_iter().filter(|f| f.kernel().is_some()));
        } else if !seen.contains(&kind) {
            kernels.extend([candidate.mul, candidate.sqr]);
        }
        seen.push(kind);
    }
    kernels
}

#[test]
fn accepted_mutants_of_real_kernels_are_right() {
    let mut rng = SmallRng::seed_from_u64(1);
    let (mut accepted, mut rejected) = (0, 0);
    let p192 = pow2(192) - pow2(64) - 1;
    for (prime, word) in
        [(pow2(130) - 5, 64), (p192, 64), (pow2(64) - pow2(32) + 1, 16), (pow2(89) - 1, 32), (3329.into(), 32)]
    {
        for kernel in kernels(&request(&prime, word, 2)) {
            for mutant in
                (0..25).map(|_| mutant(&kernel, &mut rng)).filter(|mutant| *mutant != kernel).collect::<Vec<_>>()
            {
                if prove_kernel(&prime, &mutant).is_err() {
                    rejected += 1;
                    continue;
                }
                accepted += 1;
                for _ in 0..40 {
                    let inputs: Vec<_> =
                        inputs_of(&mutant).iter().map(|input| edge_member(input, &prime, &mut rng)).collect();
                    assert!(is_right(&prime, &mutant, &inputs), "{prime} {inputs:?} {mutant:?}");
                }
            }
        }
    }
    assert!(accepted > 100 && rejected > 4000, "{accepted} accepted, {rejected} rejected");
}

fn is_right_on_all_inputs(prime: &BigInt, function: &Function) -> bool {
    let mut all: Vec<Vec<Vec<u128>>> = vec![Vec::new()];
    for input in inputs_of(function) {
        let members = members(input);
        all = all
            .iter()
            .flat_map(|start| members.iter().map(move |last| [&start[..], std::slice::from_ref(last)].concat()))
            .collect();
    }
    !all.is_empty() && all.iter().all(|inputs| is_right(prime, function, inputs))
}

/// With words of a few bits every rare carry is reached, so here "right" means on all inputs.
#[test]
fn toy_kernels_and_their_accepted_mutants_are_right_on_all_inputs() {
    let mut rng = SmallRng::seed_from_u64(2);
    let (mut strategies, mut accepted, mut rejected) = (std::collections::BTreeSet::new(), 0, 0);
    for (prime, word) in [(7, 3), (61, 3), (23, 3), (13, 4), (29, 4), (13, 5), (31, 5), (7, 6), (19, 7), (13, 8)] {
        let (prime, mut seen) = (BigInt::from(prime), Vec::new());
        let request = request(&prime, word, 1 + word % 2);
        for candidate in
            survey(&request).candidates.iter().filter(|candidate| candidate.strategy != "rolled-montgomery")
        {
            if seen.contains(&candidate.strategy) {
                continue;
            }
            seen.push(candidate.strategy);
            strategies.insert(candidate.strategy);
            for kernel in [candidate.mul.clone(), candidate.sqr.clone()].into_iter().chain(sums(candidate)) {
                assert_eq!(prove_kernel(&prime, &kernel), Ok(()), "{prime} in {word} bits, {}", candidate.strategy);
                assert!(is_right_on_all_inputs(&prime, &kernel), "{prime} {kernel:?}");
                for mutant in (0..16).map(|_| mutant(&kernel, &mut rng)).filter(|mutant| *mutant != kernel) {
                    let is_proved = prove_kernel(&prime, &mutant).is_ok();
                    assert!(!is_proved || is_right_on_all_inputs(&prime, &mutant), "{prime} {mutant:?}");
                    *(if is_proved { &mut accepted } else { &mut rejected }) += 1;
                }
            }
        }
    }
    assert!(
        strategies.len() == 5 && accepted > 50 && rejected > 1000,
        "{strategies:?}: {accepted} accepted, {rejected} rejected"
    );
}

fn sums(candidate: &Candidate) -> impl Iterator<Item = Function> {
    let pieces = [1, -1].map(|sign| Piece::Linear { coefficients: vec![1, sign], reduce: true });
    pieces.into_iter().filter_map(|piece| candidate.piece(&piece, &[&candidate.element; 2]))
}
