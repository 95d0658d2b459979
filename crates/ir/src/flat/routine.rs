//! Flattens a routine that does nothing but arithmetic on words, copies and calls, in loops of a fixed length.

use std::collections::HashMap;

use super::words::Words;
use super::{Flat, Flattener, MAX_STEPS, Number, Parameter};
use crate::kernel::{Array, Cell, Statement as Flattened, Value};
use crate::routine::{Argument, Expr, Place, Routine, Statement};
use crate::{Body, Function, Mode, Module, Param, Type};

/// So that every convention passes them in registers.
const MOST_PARAMETERS: usize = 6;

/// A word is passed by value, or returned.
pub(super) fn flatten(word: u32, function: &Function, routine: &Routine, module: Option<&Module>) -> Option<Flat> {
    let mut params: Vec<Parameter> = function.params.iter().map(|it| parameter(it, word)).collect::<Option<_>>()?;
    if params.first()?.is_returned() {
        params.rotate_left(1);
    }
    (params.len() <= MOST_PARAMETERS).then_some(())?;
    let words = Words::new(word).with_signed_products();
    let mut flattener = Flattener { module, words, steps: MAX_STEPS, lanes: Vec::new() };
    let mut unroller = Unroller::new(word, function, routine, &mut flattener);
    for (index, param) in params.iter().enumerate().filter(|(_, param)| param.mode.is_read()) {
        for place in 0..param.limbs.len() {
            unroller.values.insert((&param.name, place), unroller.flattener.words.load(index, place, word)[0]);
        }
    }
    unroller.run(&routine.body)?;
    let (values, mut kernel) = (unroller.values, flattener.words.kernel);
    for (index, param) in params.iter().enumerate().filter(|(_, param)| param.mode.is_written()) {
        for place in 0..param.limbs.len() {
            let value = *values.get(&(&param.name, place))?;
            kernel.body.push(Flattened::Store(Cell(Array::Param(index), place.into()), value));
        }
    }
    Some(Flat { name: function.name.clone(), params, kernel, word, lanes: Vec::new() })
}

fn parameter(Param { name, mode, ty, .. }: &Param, word: u32) -> Option<Parameter> {
    let count =
        ty.word_count().filter(|&count| count <= MAX_STEPS && (*mode != Mode::InOut || ty.scalar().is_none()))?;
    let numbers = ty.numbers();
    let limbs: Vec<usize> = numbers.iter().flat_map(|(_, number)| 0..number.limbs.len()).collect();
    let is_words = limbs.len() == count && numbers.iter().all(|(_, number)| number.bits == word);
    is_words.then(|| Parameter { name: name.clone(), mode: *mode, by_value: ty.scalar().is_some(), limbs })
}

/// A variable or a constant, or a part of one.
#[derive(Clone, Copy)]
struct Part<'a> {
    name: &'a str,
    /// All the words of a constant.
    constant: Option<&'a [u64]>,
    /// How many words stand before it.
    start: usize,
    ty: &'a Type,
}

/// Whether two of its parameters are memory, so that one may lie in the other.
fn may_overlap(function: &Function) -> bool {
    function.params.iter().filter(|param| param.ty.scalar().is_none()).count() > 1
}

struct Unroller<'a, 'f> {
    word: u32,
    function: &'a Function,
    routine: &'a Routine,
    flattener: &'f mut Flattener<'a>,
    /// Each word of each variable that has been written.
    values: HashMap<(&'a str, usize), Value>,
    counters: HashMap<&'a str, usize>,
    /// Whether an output has been written that may lie in an input. None is read from then on.
    has_stored: bool,
}

impl<'a, 'f> Unroller<'a, 'f> {
    fn new(word: u32, function: &'a Function, routine: &'a Routine, flattener: &'f mut Flattener<'a>) -> Self {
        Self { word, function, routine, flattener, values: HashMap::new(), counters: HashMap::new(), has_stored: false }
    }

    fn run(&mut self, body: &'a [Statement]) -> Option<()> {
        self.flattener.count_step().ok()?;
        for statement in body {
            self.flattener.count_step().ok()?;
            match statement {
                Statement::Set(place, expr) => {
                    let (part, value) = (self.word_at(place)?, self.evaluate(expr)?);
                    self.write(part, [value])?;
                }
                Statement::Copy(to, from) => {
                    let words = self.read(self.find(from)?)?;
                    self.write(self.find(to)?, words)?;
                }
                Statement::Call(callee, arguments) => self.call(self.flattener.module?.function(callee)?, arguments)?,
                Statement::For { counter, start: Expr::Size(start), end: Expr::Size(end), downward, body } => {
                    for pass in 0..end.checked_sub(*start)? {
                        self.counters.insert(counter, if *downward { end - 1 - pass } else { start + pass });
                        self.run(body)?;
                    }
                }
                Statement::Assuming { body, .. } => self.run(body)?,
                Statement::Comment(text) => self.flattener.comment(text.clone()),
                _ => return None,
            }
        }
        Some(())
    }

    /// Runs a routine on copies of its arguments. That is the same as a call, since at most one of them is memory.
    fn call_routine(&mut self, callee: &'a Function, routine: &'a Routine, arguments: &'a [Argument]) -> Option<()> {
        (!may_overlap(callee)).then_some(())?;
        let mut values = HashMap::new();
        for (argument, param) in arguments.iter().zip(&callee.params).filter(|(_, param)| param.mode.is_read()) {
            let words = match argument {
                Argument::Value(value) => vec![self.evaluate(value)?],
                Argument::Place(place) => self.read(self.find(place)?)?,
            };
            values.extend((0..).map(|place| (&*param.name, place)).zip(words));
        }
        let mut inner = Unroller { values, ..Unroller::new(self.word, callee, routine, self.flattener) };
        inner.run(&routine.body)?;
        let values = inner.values;
        for (argument, param) in arguments.iter().zip(&callee.params).filter(|(_, param)| param.mode.is_written()) {
            let Argument::Place(place) = argument else { return None };
            let words =
                (0..parameter(param, self.word)?.limbs.len()).map(|at| values.get(&(&*param.name, at)).copied());
            self.write(self.find(place)?, words.collect::<Option<Vec<_>>>()?)?;
        }
        Some(())
    }

    fn call(&mut self, callee: &'a Function, arguments: &'a [Argument]) -> Option<()> {
        if let Body::Routine(routine) = &callee.body {
            return self.call_routine(callee, routine, arguments);
        }
        let (mut given, zero) = (Vec::new(), self.flattener.words.constant(0)[0]);
        for (argument, param) in arguments.iter().zip(&callee.params) {
            let encoding = param.encoding().filter(|it| it.bits <= self.word)?;
            let number: Number = match argument {
                _ if !param.mode.is_read() => vec![None; encoding.limbs.len()],
                Argument::Place(place) => self.read(self.find(place)?)?.iter().map(|&it| Some([it, zero])).collect(),
                Argument::Value(Expr::ToWord(wide, bits)) if *bits == encoding.bits => {
                    let wide = self.evaluate(wide)?;
                    vec![Some(self.flattener.words.low([wide, zero], *bits))]
                }
                Argument::Value(value @ Expr::Read(_)) => vec![Some([self.evaluate(value)?, zero])],
                Argument::Value(_) => return None,
            };
            given.push(vec![number]);
        }
        self.flattener.function(callee, &mut given, false).ok()?;
        let outcomes = arguments.iter().zip(given.into_iter().flatten()).zip(&callee.params);
        for ((argument, number), _) in outcomes.filter(|(_, param)| param.mode.is_written()) {
            let Argument::Place(place) = argument else { return None };
            let words: Vec<Value> = number.into_iter().map(|pair| Some(pair?[0])).collect::<Option<_>>()?;
            self.write(self.find(place)?, words)?;
        }
        Some(())
    }

    fn find(&self, place: &'a Place) -> Option<Part<'a>> {
        Some(match place {
            Place::Variable(name) => {
                let params = self.function.params.iter().map(|it| (&it.name, &it.ty));
                let mut variables = params.chain(self.routine.locals.iter().map(|it| (&it.name, &it.ty)));
                Part { name, constant: None, start: 0, ty: variables.find(|(own, _)| *own == name)?.1 }
            }
            Place::Constant(name) => {
                let constant = self.flattener.module?.constant(name)?;
                Part { name, constant: Some(&constant.words), start: 0, ty: &constant.ty }
            }
            Place::Field(whole, field) => {
                let whole = self.find(whole)?;
                let Type::Record(record) = whole.ty else { return None };
                let (before, rest) = record.fields.split_at(record.fields.iter().position(|(name, _)| name == field)?);
                let skipped: usize = before.iter().map(|(_, ty)| ty.word_count()).sum::<Option<_>>()?;
                Part { start: whole.start + skipped, ty: &rest[0].1, ..whole }
            }
            Place::Item(whole, index) => {
                let whole = self.find(whole)?;
                let Type::Array(item, count) = whole.ty else { return None };
                let index = self.size(index).filter(|index| index < count)?;
                Part { start: whole.start + index * item.word_count()?, ty: item, ..whole }
            }
            Place::From(..) => return None,
        })
    }

    fn word_at(&self, place: &'a Place) -> Option<Part<'a>> {
        self.find(place).filter(|part| part.ty.scalar().is_some_and(|it| it.bits == self.word))
    }

    /// Whether the items of `place` are limbs of the target's width.
    fn is_number(&self, place: &'a Place) -> bool {
        self.find(place).is_some_and(|part| matches!(part.ty, Type::Number(number) if number.bits == self.word))
    }

    fn is_callers_memory(&self, part: Part) -> bool {
        let is_it = |param: &Param| param.name == part.name && param.ty.scalar().is_none();
        part.constant.is_none() && self.function.params.iter().any(is_it)
    }

    fn read(&mut self, part: Part<'a>) -> Option<Vec<Value>> {
        let count = part.ty.word_count().filter(|_| !(self.has_stored && self.is_callers_memory(part)))?;
        self.flattener.steps = self.flattener.steps.checked_sub(count)?;
        let word = |place: usize| match part.constant {
            Some(words) => Some(self.flattener.words.constant((*words.get(place)?).into())[0]),
            None => self.values.get(&(part.name, place)).copied(),
        };
        (part.start..part.start + count).map(word).collect()
    }

    fn write(&mut self, part: Part<'a>, words: impl AsRef<[Value]>) -> Option<()> {
        self.has_stored |= self.is_callers_memory(part) && may_overlap(self.function);
        self.values.extend((part.start..).map(|place| (part.name, place)).zip(words.as_ref().iter().copied()));
        (part.constant.is_none() && part.ty.word_count() == Some(words.as_ref().len())).then_some(())
    }

    fn size(&self, expr: &Expr) -> Option<usize> {
        match expr {
            Expr::Size(size) => Some(*size),
            Expr::Read(Place::Variable(name)) => self.counters.get(name.as_str()).copied(),
            _ => None,
        }
    }

    fn evaluate(&mut self, expr: &'a Expr) -> Option<Value> {
        self.flattener.count_step().ok()?;
        match expr {
            Expr::Word(word, bits) if *bits == self.word => Some(self.flattener.words.constant((*word).into())[0]),
            Expr::ToWord(size, bits) if *bits == self.word => {
                let size = u128::try_from(self.size(size)?).ok()?;
                Some(self.flattener.words.constant(size)[0])
            }
            Expr::Read(Place::Item(whole, index)) if self.is_number(whole) => {
                self.read(self.find(whole)?)?.get(self.size(index)?).copied()
            }
            Expr::Read(place) => Some(self.read(self.word_at(place)?)?[0]),
            Expr::Barrier(inner) => self.evaluate(inner),
            Expr::Binary(op, left, right) => {
                let left = self.evaluate(left)?;
                if let Expr::Size(count) = **right {
                    return self.flattener.words.shift_word(*op, left, u32::try_from(count).ok()?);
                }
                let right = self.evaluate(right)?;
                self.flattener.words.combine(*op, left, right)
            }
            _ => None,
        }
    }
}
