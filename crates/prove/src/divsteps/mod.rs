//! Proves `inv` and `is_square` by divsteps from the contracts of its kernels, given that p is prime and that the steps suffice.
//!
//! With ζ = −δ − 1/2 and f odd, a divstep takes (ζ, f, g) to (−ζ − 2, g, (g − f)/2) if ζ < 0 and g is odd, and
//! otherwise to (ζ − 1, f, (g + (g mod 2)·f)/2). The rules use these facts, each an induction on the steps:
//!
//! 1. n steps multiply (f, g) by a matrix of integers in (−2^n, 2^n], and divide it by 2^n. The magnitudes in each
//!    row sum to at most 2^n.
//! 2. That matrix and the last ζ depend only on the first ζ, and on f and g mod 2^n.
//! 3. f stays odd, the gcd of f and g stays, the greater of their magnitudes never grows, and |ζ| grows by at most 2.
//! 4. If g starts as 0, then f never changes, and the matrix has 0 in its upper right.
//!
//! [`batch`] proves the steps on single words. Here the whole routine is run on what its variables mean. The steps
//! start from f = p and g = x, where x in [0, p) is the value of the input. By fact 3 they end in f = ±1 unless x = 0,
//! and then fact 4 keeps the first cofactor at 0.

mod batch;
mod number;
mod shapes;
mod tally;
mod word;

use std::collections::{BTreeMap, HashMap};

use limbsmith_ir::routine::{Argument, BinaryOp, Expr, Place, Statement, Variable};
use limbsmith_ir::{
    Body, Encoding, Expression, Field, Function, Interval, Limb, Mode, Module, Operation, Spec, Storage, Structure,
    Type, pow2,
};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use self::number::{Number, narrowed, takes};
use self::shapes::{body_in_place, copied_limbs, is_whole, local_type, resized};
use self::tally::{Between, Tally};
use crate::failure::{Fault::*, Result};
use crate::meaning::Assumptions;
use crate::polynomial::{Polynomial, apply};

const ASSUMPTIONS: [&str; 2] = ["p is prime", "divstep bound"];
const MAX_STEPS: u32 = 1 << 16;

fn is_batch(function: &Function) -> bool {
    matches!(function.spec, Some(Spec::Divsteps | Spec::DivstepsVartime | Spec::JacobiSteps))
}

/// Whether `function` is a batch of steps, or a function with rules here that calls one.
pub(crate) fn applies(module: &Module, function: &Function) -> bool {
    let calls_batch = || function.callees().into_iter().filter_map(|callee| module.function(callee)).any(is_batch);
    let has_rules = matches!(function.spec, Some(Spec::Inv | Spec::InvVartime | Spec::ShortCofactor | Spec::IsSquare));
    matches!(module.structure(function.structure), Structure::Prime(_))
        && (is_batch(function) || has_rules && calls_batch())
}

/// Proves such a function, once the routine checker has accepted it.
pub(crate) fn prove(module: &Module, function: &Function) -> Result<Assumptions> {
    if is_batch(function) {
        let steps = batch::steps(module, function, u32::MAX).map(|_| Assumptions::new());
        return GaveUp.unless_some(steps, "it is not seen to give the results of a batch of divsteps");
    }
    let reason = "its divsteps are not seen to lead to the result, or are too few for this prime";
    GaveUp.unless_some(run(module, function), reason)?;
    if function.spec == Some(Spec::ShortCofactor) {
        return Ok(Assumptions::new());
    }
    let on_tallies = (function.spec == Some(Spec::IsSquare)).then_some(tally::ASSUMPTION);
    Ok(ASSUMPTIONS.into_iter().chain(on_tallies).map(String::from).collect())
}

fn run(module: &Module, function: &Function) -> Option<()> {
    let (Body::Routine(routine), [r, a]) = (&function.body, &function.params[..]) else { return None };
    let (field, inverts) = (module.field(function.structure), function.spec != Some(Spec::IsSquare));
    let result = if inverts { field.element.clone() } else { Encoding::flag() };
    only_if(
        (r.mode, a.mode) == (Mode::Out, Mode::In)
            && r.encoding() == Some(&result)
            && a.encoding() == Some(&field.element),
    )?;
    let numbers = BTreeMap::from([(Place::Variable(a.name.clone()), (Number::Input, field.element.clone()))]);
    let (output, tallies) = (&Place::Variable(r.name.clone()), HashMap::new());
    let mut run = Run {
        module,
        field,
        inverts,
        is_guess: function.spec == Some(Spec::ShortCofactor),
        output,
        locals: &routine.locals,
        numbers,
        tallies,
        zeta: None,
        batch: None,
        steps: 0,
        fuel: MAX_STEPS,
    };
    run.block(&routine.body)?;
    if inverts {
        return only_if(matches!(run.numbers.get(output)?, (Number::Inverse, held) if held.within(&result)));
    }
    // The steps start from a·R, and (R | p) is (2 | p) to the power log2 R.
    let start = u64::from(field.element.montgomery_bits % 2 == 1 && field.prime.bit(1) != field.prime.bit(2));
    only_if(*run.tallies.get(&*r.name)? == Tally::IsSquare { start, steps: run.steps } && run.has_ended())
}

fn only_if(holds: bool) -> Option<()> {
    holds.then_some(())
}

/// The last batch: the array that has its matrix, the width of those words, and its count of steps.
struct Batch<'m> {
    matrix: &'m Place,
    bits: u32,
    count: u32,
}

struct Run<'m> {
    module: &'m Module,
    field: &'m Field,
    /// Whether it is any function but `is_square`.
    inverts: bool,
    /// Whether any element will do as the result. All that is shown then is that each number keeps its bounds.
    is_guess: bool,
    output: &'m Place,
    locals: &'m [Variable],
    /// Each with the bounds that it is known to keep.
    numbers: BTreeMap<Place, (Number, Encoding)>,
    tallies: HashMap<&'m str, Tally>,
    /// The variable that has ζ.
    zeta: Option<&'m Place>,
    batch: Option<Batch<'m>>,
    steps: u32,
    fuel: u32,
}

impl<'m> Run<'m> {
    fn block(&mut self, body: &'m [Statement]) -> Option<()> {
        self.fuel = self.fuel.checked_sub(1 + u32::try_from(body.len()).ok()?)?;
        body.iter().try_for_each(|statement| match statement {
            Statement::Comment(_) => Some(()),
            // Nothing is taken from it: every bound is checked here.
            Statement::Assuming { body, .. } => self.block(body),
            Statement::For { counter, start: Expr::Size(0), end: Expr::Size(count), body, .. } => {
                match copied_limbs(counter, body) {
                    Some([to, from]) if self.numbers.contains_key(from) => self.take_low_limbs(to, from, *count),
                    Some([to, from]) => self.move_matrix(to, from, *count),
                    None => (0..*count).try_for_each(|_| self.block(body)),
                }
            }
            Statement::Set(place, Expr::Word(word, bits)) if self.zeta.is_none() && is_whole(place) => {
                only_if(BigInt::from(*word) + 1 == pow2(*bits)).map(|()| self.zeta = Some(place))
            }
            Statement::Set(to @ Place::Field(..), Expr::Read(from)) if self.zeta == Some(from) && is_whole(to) => {
                only_if(local_type(self.locals, to)? == local_type(self.locals, from)?).map(|()| self.zeta = Some(to))
            }
            Statement::Set(place @ Place::Variable(name), value) if self.zeta != Some(place) => {
                let top_of_f = |(f, (number, held)): (&Place, &(Number, Encoding))| {
                    let Number::Pair { row: 0, steps } = *number else { return None };
                    Some((steps, Place::Item(f.clone().into(), Expr::Size(held.limbs.len() - 1).into()), held.bits))
                };
                let top_of_f = self.numbers.iter().filter_map(top_of_f).max();
                let batch = self.batch.as_ref().map(|batch| (batch.matrix, self.steps - batch.count, self.steps));
                let tally = Between { tallies: &self.tallies, batch, top_of_f }.assign(name, value)?;
                self.tallies.insert(name, tally);
                Some(())
            }
            Statement::Copy(to, Place::Constant(name)) => {
                let constant = self.module.constant(name)?;
                let Type::Number(encoding) = &constant.ty else { return None };
                let value = encoding.value_of(&constant.words.iter().map(|&word| word.into()).collect::<Vec<_>>())?;
                let number =
                    if value == self.field.prime { Number::Pair { row: 0, steps: 0 } } else { Number::Constant(value) };
                self.write(to, number, encoding.clone())
            }
            Statement::Copy(to, from) => {
                let (number, held) = self.numbers.get(from).filter(|it| matches!(it.0, Number::Cofactor { .. }))?;
                self.write(to, number.clone(), held.clone())
            }
            Statement::Call(name, arguments) => {
                let callee = self.module.function(name).filter(|it| self.module.field(it.structure) == self.field)?;
                match body_in_place(callee, arguments) {
                    Some(body) => self.block(body),
                    None => self.call(callee, arguments),
                }
            }
            _ => None,
        })
    }

    /// Follows the results of the last batch to another array, which gets all `count` of them.
    fn move_matrix(&mut self, to: &'m Place, from: &Place, count: usize) -> Option<()> {
        let array =
            local_type(self.locals, to).filter(|ty| matches!(ty, Type::Array(_, length) if *length == count))?;
        only_if(is_whole(to) && local_type(self.locals, from)? == array)?;
        self.batch.as_mut().filter(|batch| batch.matrix == from)?.matrix = to;
        Some(())
    }

    /// Fills `to`, which is local, with the first `count` limbs of f or g.
    fn take_low_limbs(&mut self, to: &Place, from: &Place, count: usize) -> Option<()> {
        let (Type::Number(short), (number, long)) = (local_type(self.locals, to)?, self.numbers.get(from)?) else {
            return None;
        };
        let (Number::Pair { row, steps } | Number::Low { row, steps, .. }) = *number else { return None };
        let known = number.known_bits((row, steps))?;
        let (weights, end) = (short.weights(), long.limbs.get(count)?.weight);
        let digits = Encoding::carried(short.storage.clone(), short.bits, &weights, Interval::unsigned(end));
        let is_digit = |(own, digit): (&Limb, &Limb)| own.weight == digit.weight && own.bounds.within(&digit.bounds);
        only_if(
            weights.len() == count && short.bits == long.bits && long.limbs.iter().zip(&digits.limbs).all(is_digit),
        )?;
        let low = Number::Low { row, steps, bits: known.min(end), most: pow2(end) };
        self.write(to, low, digits)
    }

    /// Whether the steps so far are enough for g to be 0.
    fn has_ended(&self) -> bool {
        4096 * u64::from(self.steps) > 9437 * self.field.prime.bits()
    }

    /// The output may be the input, so only the result goes there.
    fn write(&mut self, place: &Place, number: Number, encoding: Encoding) -> Option<()> {
        only_if(is_whole(place))?;
        only_if((place == self.output) == (number == Number::Inverse) && !self.numbers.contains_key(self.output))?;
        only_if(matches!(encoding.storage, Storage::Struct(_)))?;
        self.numbers.insert(place.clone(), (number, encoding));
        Some(())
    }

    /// Which limb of f or g, as they are now, `expr` is; the encoding of that number; and how many of its bits are right.
    fn limb(&self, expr: &Expr, row: usize) -> Option<(usize, &Encoding, u32)> {
        let Expr::Read(Place::Item(number, index)) = expr else { return None };
        let ((number, encoding), &Expr::Size(index)) = (self.numbers.get(&**number)?, &**index) else { return None };
        Some((index, encoding, number.known_bits((row, self.steps))?))
    }

    fn call(&mut self, callee: &Function, arguments: &'m [Argument]) -> Option<()> {
        let (Body::Kernel(operation, _) | Body::Formula(operation, _)) = &callee.body else {
            return self.take_steps(callee, arguments);
        };
        let (mut outputs, mut inputs, mut words) = (Vec::new(), Vec::new(), Vec::new());
        for (param, argument) in callee.params.iter().zip(arguments) {
            let encoding = param.encoding()?;
            match (param.mode, argument) {
                (Mode::Out, Argument::Place(place)) => outputs.push((place, encoding)),
                (Mode::In, Argument::Place(place)) if words.is_empty() => {
                    let (number, held) = self.numbers.get(place).filter(|(_, held)| held.within(encoding))?;
                    inputs.push((number.clone(), held.montgomery_bits));
                }
                (Mode::In, Argument::Value(word)) if encoding.montgomery_bits == 0 => words.push((word, encoding)),
                _ => return None,
            }
        }
        match (&outputs[..], &inputs[..], &words[..]) {
            (&[(Place::Variable(name), flag)], [(Number::Pair { row: 1, steps: 0 }, _)], [])
                if *flag == Encoding::flag() =>
            {
                only_if(*operation == Operation::Less(1.into()) && self.zeta != Some(outputs[0].0))?;
                self.tallies.insert(name, Tally::IsZero);
                Some(())
            }
            (&[(place, encoding)], [(number, montgomery_bits)], []) => {
                let result = self.convert(operation, number, *montgomery_bits, encoding)?;
                self.write(place, result, encoding.clone())
            }
            (&[(place, encoding)], [(cofactor, 0)], &[sign]) => {
                self.check_result(operation, cofactor, sign)?;
                self.write(place, Number::Inverse, encoding.clone())
            }
            (&[first, second], [(top, 0), (bottom, 0)], entries) if first.0 != second.0 => {
                self.update(operation, [first, second], [top, bottom], entries)
            }
            _ => None,
        }
    }

    /// The least value of the input is x, the first g.
    fn convert(&self, operation: &Operation, number: &Number, montgomery_bits: u32, to: &Encoding) -> Option<Number> {
        let (x, input) = (Number::Pair { row: 1, steps: 0 }, unknowns(1));
        let keeps_radix = [montgomery_bits, to.montgomery_bits] == [self.field.element.montgomery_bits; 2];
        let is_x = match operation {
            Operation::Convert => {
                *number == Number::Input && keeps_radix && to.value.within(&Interval::below(self.field.prime.clone()))
            }
            Operation::Quotient { expression, shift: 0 } => *number == x && is_exactly(expression, &input, &input),
            _ => false,
        };
        is_x.then_some(x)
    }

    fn take_steps(&mut self, callee: &Function, arguments: &'m [Argument]) -> Option<()> {
        use Argument::{Place as At, Value};
        let [At(zeta), At(matrix), Value(Expr::Read(zeta_in)), Value(f), Value(g)] = arguments else {
            return None;
        };
        only_if(self.zeta == Some(zeta) && zeta == zeta_in && is_whole(matrix))?;
        only_if(is_batch(callee) && self.inverts != (callee.spec == Some(Spec::JacobiSteps)))?;
        let count = batch::steps(self.module, callee, self.low_bits(f, 0)?.min(self.low_bits(g, 1)?))?;
        self.steps = Some(self.steps + count).filter(|&steps| steps <= MAX_STEPS)?;
        self.batch = Some(Batch { matrix, bits: callee.params[0].ty.scalar()?.bits, count });
        Some(())
    }

    /// How many low bits of f or g `word` has. It is the lowest limb, perhaps with the next one above it.
    fn low_bits(&self, word: &Expr, row: usize) -> Option<u32> {
        let limb = |word: &Expr, index: usize| {
            let (own, number, known) = self.limb(resized(word), row)?;
            let width = if let Expr::ToWord(_, bits) = word { number.bits.min(*bits) } else { number.bits };
            let end = known.min(number.limbs.get(index)?.weight + width);
            (own == index && number.limbs[0].weight == 0)
                .then(|| (number, number.limbs.get(index + 1).map_or(end, |next| next.weight.min(end))))
        };
        let Expr::Binary(BinaryOp::Or, low, high) = word else { return Some(limb(word, 0)?.1) };
        let Expr::Binary(BinaryOp::ShiftLeft, high, count) = &**high else { return None };
        let ((number, radix), (other, known)) = (limb(low, 0)?, limb(high, 1)?);
        let is_digit = std::ptr::eq(number, other)
            && number.limbs[1].weight == radix
            && number.limbs[0].bounds.within(&Interval::unsigned(radix));
        (is_digit && **count == Expr::Size(radix as usize)).then_some(known)
    }

    /// The factor s for which `operation` is s times `wanted`, mod p.
    fn factor(&self, operation: &Operation, inputs: usize, wanted: &[Polynomial]) -> Option<BigInt> {
        let prime = &self.field.prime;
        let found = apply(&operation.polynomials(prime)?, &unknowns(inputs), Some(prime)).ok()?;
        let factor = found.first()?.terms().next()?.1.clone();
        let is_multiple =
            |(found, wanted): (&Polynomial, _)| found.clone().plus(-&factor, wanted).modulo(prime).is_zero();
        (found.len() == wanted.len() && found.iter().zip(wanted).all(is_multiple)).then_some(factor)
    }

    /// Applies the last batch's matrix to f and g, or to their cofactors.
    fn update(
        &mut self,
        operation: &Operation,
        outputs: [(&Place, &Encoding); 2],
        inputs: [&Number; 2],
        entries: &[(&Expr, &Encoding)],
    ) -> Option<()> {
        let (&Batch { matrix, bits, count }, prime) = (self.batch.as_ref()?, &self.field.prime);
        let is_entry = |(index, &(word, encoding)): (usize, &(&Expr, &Encoding))| {
            *resized(word) == Expr::Read(Place::Item(matrix.clone().into(), Expr::Size(index).into()))
                && encoding.bits <= bits
                && takes(encoding, &Interval::new(-pow2(count), pow2(count)))
        };
        only_if(entries.len() == 4 && entries.iter().enumerate().all(is_entry))?;
        only_if(outputs.iter().all(|(_, encoding)| encoding.montgomery_bits == 0))?;
        let (x, before, steps) = (unknowns(6), self.steps - count, self.steps);
        let rows = [2, 4].map(|at| Some(x[at].times(&x[0]).ok()?.plus(1, &x[at + 1].times(&x[1]).ok()?)));
        let rows: Vec<Polynomial> = rows.into_iter().collect::<Option<_>>()?;

        if let [Some(f_bits), Some(g_bits)] = [0, 1].map(|row| inputs[row].known_bits((row, before))) {
            let Operation::Quotient { expression, shift } = operation else { return None };
            only_if(*shift == count && is_exactly(expression, &x, &rows))?;
            // By fact 3 f and g stay within p. Their low parts divide exactly too, and by fact 1 do not grow.
            let (bits, low) = match inputs {
                [Number::Pair { .. }, Number::Pair { .. }] => (0, None),
                [Number::Low { most, .. }, Number::Low { most: other, .. }] => {
                    (f_bits.min(g_bits).checked_sub(count)?, Some(most.max(other)))
                }
                _ => return None,
            };
            return outputs.into_iter().enumerate().try_for_each(|(row, (place, encoding))| {
                let number = low.map_or(Number::Pair { row, steps }, |most| Number::Low {
                    row,
                    steps,
                    bits,
                    most: most.clone(),
                });
                self.write(place, number, narrowed(encoding, low.unwrap_or(prime))?)
            });
        }
        let (scale, most) = match inputs {
            // 0·x ≡ c·p, and c·x = c·g.
            [Number::Constant(d), Number::Constant(e)] if before == 0 && d.is_zero() => (e, Some(e.abs())),
            [Number::Cofactor { row: 0, steps, scale, most }, e] if *steps == before => {
                let other = Number::Cofactor { row: 1, steps: before, scale: scale.clone(), most: most.clone() };
                (*e == other).then_some((scale, most.clone()))?
            }
            _ => return None,
        };
        let scale = ((scale * self.factor(operation, 6, &rows)?) << count).mod_floor(prime);
        // By fact 1 the matrix does not make them grow, so only the multiple of p does.
        let is_reduced = matches!(operation, Operation::Reduced { expression, shift } if *shift == count && is_exactly(expression, &x, &rows));
        let most = most.filter(|_| is_reduced).map(|most| most + prime);
        outputs.into_iter().enumerate().try_for_each(|(row, (place, encoding))| {
            let held = most.as_ref().map_or(Some(encoding.clone()), |most| narrowed(encoding, most))?;
            self.write(place, Number::Cofactor { row, steps, scale: scale.clone(), most: most.clone() }, held)
        })
    }

    /// Whether `operation` on the first cofactor and the sign of f gives the inverse.
    fn check_result(&self, operation: &Operation, cofactor: &Number, (sign, taken): (&Expr, &Encoding)) -> Option<()> {
        if self.is_guess {
            return only_if(matches!(sign, Expr::Word(1, _)) && takes(taken, &Interval::new(1, 1)));
        }
        let Field { prime, element } = self.field;
        let Number::Cofactor { row: 0, steps, scale, .. } = cofactor else { return None };
        only_if(*steps == self.steps && self.has_ended())?;

        // Of 1 and −1, only the second has bit 1 set. The sign is that bit, spread over a word, or 1.
        let Expr::Binary(BinaryOp::Or, mask, one) = sign else { return None };
        let (Expr::Barrier(mask), Expr::Word(1, _)) = (&**mask, &**one) else { return None };
        let Expr::Binary(BinaryOp::ShiftRightSigned, raised, down) = &**mask else { return None };
        let Expr::Binary(BinaryOp::ShiftLeft, low, up) = &**raised else { return None };
        let Expr::Barrier(low) = &**low else { return None };
        let (_, f, _) = self.limb(low, 0)?;
        only_if(
            self.low_bits(low, 0)? >= 2
                && [&**up, &**down] == [2, 1].map(|less| Expr::Size(f.bits as usize - less)).each_ref(),
        )?;
        only_if(taken.bits == f.bits && takes(taken, &Interval::new(-1, 1)))?;

        // The result denotes s·f·d, where d·x ≡ scale·f and f² = 1. The input denotes x/R.
        let x = unknowns(2);
        let factor = self.factor(operation, 2, &[x[0].times(&x[1]).ok()?])?;
        only_if((factor * scale * element.unit(prime)).mod_floor(prime).is_one())
    }
}

fn unknowns(count: usize) -> Vec<Polynomial> {
    (1..=count as u32).map(|var| Polynomial::linear([(1, var)])).collect()
}

fn is_exactly(expression: &Expression, inputs: &[Polynomial], wanted: &[Polynomial]) -> bool {
    apply(expression, inputs, None).is_ok_and(|found| found == wanted)
}
