//! Random programs with random hints keep the invariant: each run agrees with the intervals of some path.

use limbsmith_harness::interpret::run_kernel;
use limbsmith_ir::hint::{Atom, Ghost, Hint, Term};
use limbsmith_ir::kernel::{Array, Cell, Declaration, Kernel, Op, Statement, Value};
use limbsmith_ir::{Encoding, Interval, Mode, Param, Storage};
use num_bigint::BigInt;
use rand::{Rng, SeedableRng, rngs::SmallRng};

use super::{Stop, execute::Path, form};

const WORD: u32 = 3;
const PROBES: usize = 6;

struct Program {
    rng: SmallRng,
    kernel: Kernel,
    masks: Vec<Value>,
    ghosts: u32,
}

impl Program {
    fn declare(&mut self, bits: u32) -> Value {
        self.kernel.values.push(Declaration(bits, String::new()));
        Value(self.kernel.values.len() as u32 - 1)
    }

    fn assign(&mut self, bits: u32, op: Op) -> Value {
        let value = self.declare(bits);
        self.kernel.body.push(Statement::Assign(value, op));
        value
    }

    /// One of the last few values of this width.
    fn pick(&mut self, bits: u32) -> Value {
        let all = (0..self.kernel.values.len() as u32).rev().map(Value);
        let recent: Vec<Value> = all.filter(|&value| self.kernel.bits(value) == bits).take(5).collect();
        recent[self.rng.random_range(0..recent.len())]
    }

    fn terms(&mut self) -> Vec<Term> {
        let term = |program: &mut Self| {
            let atom = match program.rng.random_range(0..6) {
                0 => Atom::Input(1),
                1 if program.ghosts > 0 => Atom::Ghost(Ghost(program.rng.random_range(0..program.ghosts))),
                2 => Atom::Word(program.pick(WORD)),
                3 => Atom::Unwrapped(program.pick(1)),
                _ => Atom::Unwrapped(program.pick(WORD)),
            };
            Term([1, -1][program.rng.random_range(0..2)].into(), WORD * program.rng.random_range(0..2), vec![atom])
        };
        (0..self.rng.random_range(1..4)).map(|_| term(self)).collect()
    }

    fn hint(&mut self) -> Hint {
        match self.rng.random_range(0..8) {
            0 => Hint::Wrap(self.pick(WORD)),
            1 => Hint::Cases(self.pick(1)),
            2 => Hint::Divisible(self.pick(WORD), self.rng.random_range(0..=WORD)),
            3 | 4 => {
                let terms = self.terms();
                self.ghosts += 1;
                Hint::Define(Ghost(self.ghosts - 1), terms)
            }
            _ => Hint::Learn(self.terms()),
        }
    }

    fn step(&mut self) {
        let bits = if self.rng.random_ratio(1, 4) { 2 * WORD } else { WORD };
        let (a, b, count) = (self.pick(bits), self.pick(bits), self.rng.random_range(0..bits));
        let (x, y, flag, wide) = (self.pick(WORD), self.pick(WORD), self.pick(1), self.pick(2 * WORD));
        let (bits, op) = match self.rng.random_range(0..26) {
            0 => (bits, Op::Const(self.rng.random_range(0..1 << bits))),
            1 => (bits, Op::Add(a, b)),
            2 => (bits, Op::Sub(a, b)),
            3 => (bits, Op::Mul(a, b)),
            4 => (bits, Op::ShiftLeft(a, count)),
            5 => (bits, Op::ShiftRight(a, count)),
            6 => (bits, Op::ShiftRightSigned(a, count)),
            7 => (bits, Op::Low(a, count)),
            8 => (bits, Op::Or(a, b)),
            9 => (2 * WORD, Op::ZeroExtend(x)),
            10 => (2 * WORD, Op::SignExtend(x)),
            11 => (WORD, Op::Truncate(wide)),
            12 => (1, Op::NonZero(a)),
            13 => (WORD, Op::ZeroExtend(flag)),
            choice @ (14 | 15) => {
                let mask = self.assign(WORD, Op::Mask(if choice == 14 { flag } else { x }));
                self.masks.push(mask);
                return self.kernel.body.push(Statement::Hint(Hint::Cases(mask)));
            }
            16 if !self.masks.is_empty() => {
                (WORD, Op::Select { mask: self.masks[self.masks.len() - 1], if_set: x, if_clear: y })
            }
            choice @ 17..=19 => {
                let (low, high) = (self.declare(WORD), self.declare(if choice == 19 { WORD } else { 1 }));
                return self.kernel.body.push(match choice {
                    17 => Statement::AddCarry { sum: low, carry: high, a: x, b: y, carry_in: flag },
                    18 => Statement::SubBorrow { difference: low, borrow: high, a: x, b: y, borrow_in: flag },
                    _ => Statement::MulWide { low, high, a: x, b: y },
                });
            }
            _ => {
                let hint = self.hint();
                return self.kernel.body.push(Statement::Hint(hint));
            }
        };
        self.assign(bits, op);
    }
}

/// The paths that reach the end, or `None` if the checker gives up on a step.
fn paths<'a>(params: &'a [Param], kernel: &'a Kernel) -> Option<Vec<Path<'a>>> {
    let mut paths = vec![Path::start(params, kernel).ok()?];
    for statement in &kernel.body {
        let mut next = Vec::new();
        for path in paths {
            let cases: Vec<Option<(u32, i32)>> = match statement {
                Statement::Hint(Hint::Cases(value)) => {
                    (-1..=1).map(|case| Some((path.variable(*value), case))).collect()
                }
                _ => vec![None],
            };
            for case in cases {
                let mut path = path.clone();
                match case
                    .map_or(Ok(()), |(var, value)| path.facts.suppose(var, value.into()))
                    .and_then(|()| path.execute(statement, &[]))
                {
                    Ok(()) => next.push(path),
                    Err(Stop::Unreachable) => {}
                    Err(Stop::Failed(_)) => return None,
                }
            }
        }
        paths = next;
    }
    Some(paths)
}

#[test]
fn every_run_agrees_with_some_path() {
    let limbs = |count: u32, value| {
        Encoding::carried(
            Storage::Struct(count.to_string()),
            WORD,
            &(0..count).map(|i| i * WORD).collect::<Vec<_>>(),
            value,
        )
    };
    let mut finished = 0;
    for seed in 0..4000 {
        let mut program =
            Program { rng: SmallRng::seed_from_u64(seed), kernel: Kernel::default(), masks: Vec::new(), ghosts: 0 };
        let input = limbs(2, Interval::new(0, program.rng.random_range(1..64)));
        let output = limbs(PROBES as u32, Interval::unsigned(WORD * PROBES as u32));
        let params = [Param::number("r", Mode::Out, &output), Param::number("a", Mode::In, &input)];
        program.assign(1, Op::Const(0));
        program.assign(2 * WORD, Op::Const(1));
        (0..2).for_each(|i| _ = program.assign(WORD, Op::Load(Cell(Array::Param(1), i.into()))));
        (0..16).for_each(|_| program.step());
        let probes: Vec<Value> = (0..PROBES).map(|_| program.pick(WORD)).collect();
        let stores =
            probes.iter().enumerate().map(|(i, &probe)| Statement::Store(Cell(Array::Param(0), i.into()), probe));
        program.kernel.body.extend(stores);
        assert_eq!(form::check(&params, &program.kernel), Ok(()));
        let Some(mut paths) = paths(&params, &program.kernel) else { continue };
        finished += 1;

        let mut bounds = |path: &mut Path| -> Option<Vec<Interval>> {
            let words = probes
                .iter()
                .map(|&probe| path.wrap(path.variable(probe), WORD, false).ok())
                .collect::<Option<Vec<_>>>()?;
            Some(words.into_iter().chain(path.arguments[1].value).map(|var| path.facts.range(var).clone()).collect())
        };
        let bounds: Vec<Vec<Interval>> = paths.iter_mut().filter_map(&mut bounds).collect();
        for (value, words) in
            (0..64).map(BigInt::from).filter_map(|value| Some((value.clone(), input.words_of(&value)?)))
        {
            let mut memory = [vec![0; PROBES], words];
            run_kernel(&program.kernel, &mut memory).unwrap();
            let seen: Vec<BigInt> = memory[0].iter().map(|&word| word.into()).chain([value]).collect();
            let agrees = |bounds: &Vec<Interval>| bounds.iter().zip(&seen).all(|(bound, word)| bound.contains(word));
            assert!(bounds.iter().any(agrees), "seed {seed}: {seen:?} is outside {bounds:?}");
        }
    }
    assert!(finished > 1000, "only {finished} programs were followed to their end");
}
