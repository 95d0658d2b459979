//! Shows that a C function computes its kernel: both leave the same term in each output limb.

use std::collections::HashSet;

use limbsmith_ir::kernel::{Array, Cell, Kernel, LocalKind, Op, Statement, Value};
use limbsmith_ir::{Encoding, Function, Mode, Storage};

use super::run::{Argument, Machine};
use super::syntax::{Model, Symbol, Type};
use super::term::{Form, Term, Terms, ZERO, ones};
use super::unit::Unit;
use super::value::{self, Arithmetic};
use super::{CError, layout};

/// No step of a kernel takes this many statements of C, in all the branches of its helpers.
const FUEL_PER_STEP: usize = 64;

/// The kernel is well formed, since it is proved.
pub fn compare(unit: &Unit, symbol: Symbol, function: &Function, kernel: &Kernel, model: Model) -> Result<(), CError> {
    let here = |reason: String| unit.site(symbol).error(reason);
    let mut arithmetic = Arithmetic::new(model);
    let numbers: Vec<&Encoding> = function.params.iter().filter_map(|param| param.encoding()).collect();
    let mut limbs =
        |number: &&Encoding| number.limbs.iter().map(|_| arithmetic.terms.unknown(ones(number.bits))).collect();
    let inputs: Vec<Vec<Term>> = numbers.iter().map(&mut limbs).collect();
    let Outcome { params: expected, mut secrets, steps } =
        outputs(kernel, inputs.clone(), &mut arithmetic.terms).ok_or_else(|| here("its kernel is malformed".into()))?;
    let shared = arithmetic.terms.forms.len();

    let cells: usize = kernel.locals.iter().map(|local| local.len).sum();
    let mut machine = Machine::new(unit, arithmetic, FUEL_PER_STEP * (steps + cells + 16));
    let (mut arguments, mut objects) = (Vec::new(), Vec::new());
    for (index, param) in function.params.iter().enumerate() {
        let (ty, count) = match layout::object(&param.ty, unit.prefix, model) {
            Type::Word(ty) => {
                let value = value::Value { term: inputs[index][0], ty };
                arguments.extend((param.mode == Mode::In).then_some(Argument::Value(value)));
                continue;
            }
            Type::Array(item, count) => ((*item).clone(), count),
            record => (record, 1),
        };
        let place = machine.allocate(&ty, count, param.mode == Mode::In).map_err(here)?;
        for (cell, &input) in place.cells().zip(&inputs[index]).filter(|_| param.mode.is_read()) {
            machine.cells[cell].term = Some(input);
        }
        objects.push((index, place.cells()));
        arguments.push(Argument::Pointer(place));
    }
    for (own, cells) in objects.iter().filter(|(own, _)| function.params[*own].mode.is_read()) {
        let others = objects.iter().filter(|(other, _)| other != own && numbers[*other].same_storage(numbers[*own]));
        let outputs = others.filter(|(other, _)| function.params[*other].mode.is_written());
        machine.aliases.extend(outputs.map(|(_, other)| (cells.clone(), other.start)));
    }
    let result = machine.call(symbol, &arguments)?;

    for (index, param) in function.params.iter().enumerate().filter(|(_, param)| param.mode.is_written()) {
        let found: Vec<Option<Term>> = match objects.iter().find(|(own, _)| *own == index) {
            Some((_, cells)) => machine.cells[cells.clone()].iter().map(|cell| cell.term).collect(),
            None => vec![result.map(|value| value.term)],
        };
        let Some(limb) = found.iter().zip(&expected[index]).position(|(found, wanted)| *found != Some(*wanted)) else {
            continue;
        };
        let part = match numbers[index].storage {
            Storage::Scalar => "the result".into(),
            _ => format!("word {limb} of `{}`", param.name),
        };
        let term = found[limb].ok_or_else(|| here(format!("{part} is never written")))?;
        let first = first_departure(&machine.arithmetic.terms, term, shared);
        let origin = machine.origins.iter().rfind(|origin| origin.0 <= first);
        let site = origin.map_or(unit.site(symbol), |origin| origin.1);
        return Err(site.error(format!("this departs from the proved kernel, and {part} depends on it")));
    }
    let returns_a_flag = function.params.first().is_some_and(|first| first.is_returned_flag());
    secrets.extend(returns_a_flag.then(|| (expected[0][0], "the flag that it returns")));
    let (hidden, terms): (HashSet<Term>, _) = (machine.hidden.into_iter().collect(), &machine.arithmetic.terms);
    match secrets.iter().find(|(term, _)| !hidden.contains(term) && terms.value(*term).is_none()) {
        Some((_, what)) => Err(here(format!("{what} passes through no barrier"))),
        None => Ok(()),
    }
}

/// For an error's line: an early term on the way to `term` that is not among the kernel's `shared` ones.
fn first_departure(terms: &Terms, mut term: Term, shared: usize) -> usize {
    loop {
        let Form(_, _, a, b) = terms.forms[term.0 as usize];
        match [a, b].into_iter().filter(|operand| operand.0 as usize >= shared).min() {
            Some(operand) => term = operand,
            None => return term.0 as usize,
        }
    }
}

pub(super) struct Outcome {
    /// The terms that a kernel leaves in each limb.
    pub params: Vec<Vec<Term>>,
    /// What a flag or a mask is made of, and what it is. A compiler that sees through one may make a branch of it.
    secrets: Vec<(Term, &'static str)>,
    steps: usize,
}

pub(super) fn outputs(kernel: &Kernel, params: Vec<Vec<Term>>, terms: &mut Terms) -> Option<Outcome> {
    let locals = kernel.locals.iter().map(|local| match &local.kind {
        LocalKind::Table(words) => words.iter().map(|&word| terms.constant(word.into())).collect(),
        LocalKind::Scratch | LocalKind::ProofOnly => vec![ZERO; local.len],
    });
    let (locals, live) = (locals.collect(), kernel.live_values());
    let mut run = Run { kernel, terms, values: vec![ZERO; kernel.values.len()], params, locals, secrets: Vec::new() };
    let (mut steps, mut count) = (kernel.steps(), 0);
    while let Some(statement) = steps.next() {
        count += 1;
        let (first, second, (low, high)) = match *statement {
            Statement::Assign(result, ref op) if live[result.0 as usize] => {
                run.values[result.0 as usize] = run.op(op, kernel.bits(result), steps.counters())?;
                continue;
            }
            Statement::Store(ref cell, value) => {
                *run.cell(cell, steps.counters())? = run.get(value);
                continue;
            }
            Statement::AddCarry { sum, carry, a, b, carry_in } => {
                let (a, b, carry_in) = (run.get(a), run.get(b), run.get(carry_in));
                (sum, carry, run.terms.add_carry(kernel.bits(sum), a, b, carry_in))
            }
            Statement::SubBorrow { difference, borrow, a, b, borrow_in } => {
                let (a, b, borrow_in) = (run.get(a), run.get(b), run.get(borrow_in));
                (difference, borrow, run.terms.sub_borrow(kernel.bits(difference), a, b, borrow_in))
            }
            Statement::MulWide { low, high, a, b } => {
                let (a, b) = (run.get(a), run.get(b));
                (low, high, run.terms.mul_wide(kernel.bits(low), a, b))
            }
            Statement::Assign(..) | Statement::Loop { .. } | Statement::Hint(_) | Statement::Comment(_) => continue,
        };
        (run.values[first.0 as usize], run.values[second.0 as usize]) = (low, high);
    }
    Some(Outcome { params: run.params, secrets: run.secrets, steps: count })
}

struct Run<'r> {
    kernel: &'r Kernel,
    terms: &'r mut Terms,
    values: Vec<Term>,
    params: Vec<Vec<Term>>,
    locals: Vec<Vec<Term>>,
    secrets: Vec<(Term, &'static str)>,
}

impl Run<'_> {
    fn get(&self, value: Value) -> Term {
        self.values[value.0 as usize]
    }

    fn cell(&mut self, Cell(array, index): &Cell, counters: &[usize]) -> Option<&mut Term> {
        let words = match *array {
            Array::Param(param) => self.params.get_mut(param),
            Array::Local(local) => self.locals.get_mut(local),
        };
        words?.get_mut(index.at(counters)?)
    }

    fn op(&mut self, op: &Op, bits: u32, counters: &[usize]) -> Option<Term> {
        if let Op::Load(cell) = op {
            return self.cell(cell, counters).copied();
        }
        let (values, terms, kernel) = (&self.values, &mut *self.terms, self.kernel);
        let get = |value: Value| values[value.0 as usize];
        Some(match *op {
            Op::Load(_) | Op::And(..) | Op::Xor(..) | Op::MulHighSigned(..) => return None,
            Op::Const(word) => terms.constant(word),
            Op::Add(a, b) => terms.add(bits, get(a), get(b)),
            Op::Sub(a, b) => terms.sub(bits, get(a), get(b)),
            Op::Mul(a, b) => terms.mul(bits, get(a), get(b)),
            Op::Or(a, b) => terms.or(get(a), get(b)),
            Op::ShiftLeft(a, count) | Op::ShiftRight(a, count) | Op::ShiftRightSigned(a, count) => {
                let count = terms.constant(count.into());
                match op {
                    Op::ShiftLeft(..) => terms.shift_left(bits, get(a), count),
                    Op::ShiftRight(..) => terms.shift_right(get(a), count),
                    _ => terms.shift_right_signed(bits, get(a), count),
                }
            }
            Op::Low(a, count) => terms.low(count, get(a)),
            Op::Truncate(a) => terms.low(bits, get(a)),
            Op::ZeroExtend(a) => get(a),
            Op::SignExtend(a) => terms.sign_extend(kernel.bits(a), bits, get(a)),
            Op::NonZero(a) => non_zero(terms, kernel.bits(a), get(a), &mut self.secrets),
            Op::Mask(a) => {
                // The sign of a double word is that of its high word.
                let word = if kernel.bits(a) == 128 { terms.halves(64, get(a)).1 } else { get(a) };
                let bit = top_bit(terms, kernel.bits(a).min(64), word);
                let mask = terms.sub(bits, ZERO, bit);
                self.secrets.extend([(word, "a word that gives its sign"), (bit, "the bit of a mask")]);
                self.secrets.push((terms.low(64, mask), "a mask"));
                mask
            }
            Op::Select { mask, if_set, if_clear } => {
                let opposite = terms.complement(bits, get(mask));
                let (set, clear) = (terms.and(get(mask), get(if_set)), terms.and(opposite, get(if_clear)));
                terms.or(set, clear)
            }
        })
    }
}

fn top_bit(terms: &mut Terms, bits: u32, word: Term) -> Term {
    let count = terms.constant((bits - 1).into());
    terms.shift_right(word, count)
}

/// Of x and −x, one has its top bit set unless x is 0.
fn non_zero(terms: &mut Terms, bits: u32, word: Term, secrets: &mut Vec<(Term, &'static str)>) -> Term {
    match bits {
        1 => word,
        128 => {
            let (low, high) = terms.halves(64, word);
            let either = terms.or(low, high);
            non_zero(terms, 64, either, secrets)
        }
        _ => {
            let negative = terms.sub(bits, ZERO, word);
            let either = terms.or(word, negative);
            secrets.extend([(word, "a word that is tested for zero"), (either, "a word that gives its sign")]);
            top_bit(terms, bits, either)
        }
    }
}
