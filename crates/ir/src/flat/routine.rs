//! Flattens a routine that does nothing but arithmetic on words, in loops of a fixed length.

use std::collections::HashMap;

use super::words::Words;
use super::{Flat, MAX_STEPS, Parameter};
use crate::kernel::{Array, Cell, Statement as Flattened, Value};
use crate::routine::{Expr, Place, Routine, Statement};
use crate::{Function, Mode, Param, Type};

/// So that every convention passes them in registers.
const MOST_PARAMETERS: usize = 6;

/// It takes words by value, fills arrays of words, and may return a word.
pub(super) fn flatten(word: u32, function: &Function, routine: &Routine) -> Option<Flat> {
    let mut params: Vec<Parameter> = function.params.iter().map(|it| parameter(it, word)).collect::<Option<_>>()?;
    if params.first()?.is_returned() {
        params.rotate_left(1);
    }
    let is_word = |ty: &Type| ty.scalar().is_some_and(|it| it.bits == word);
    if params.len() > MOST_PARAMETERS || !routine.locals.iter().all(|local| is_word(&local.ty)) {
        return None;
    }
    let mut unroller = Unroller { word, words: Words::new(word), values: HashMap::new(), steps: MAX_STEPS };
    for (index, param) in params.iter().enumerate().filter(|(_, param)| param.mode == Mode::In) {
        unroller.values.insert((&param.name, None), unroller.words.load(index, 0, word)[0]);
    }
    unroller.run(&routine.body)?;
    let mut kernel = unroller.words.kernel;
    for (index, param) in params.iter().enumerate().filter(|(_, param)| param.mode == Mode::Out) {
        for &limb in &param.limbs {
            let value = *unroller.values.get(&(&param.name, (!param.by_value).then_some(limb)))?;
            kernel.body.push(Flattened::Store(Cell(Array::Param(index), limb.into()), value));
        }
    }
    Some(Flat { name: function.name.clone(), params, kernel, word, lanes: Vec::new() })
}

fn parameter(Param { name, mode, ty, .. }: &Param, word: u32) -> Option<Parameter> {
    let (item, count, by_value) = match (ty, mode) {
        (Type::Array(item, count), Mode::Out) if *count <= MAX_STEPS => (&**item, *count, false),
        (_, Mode::In | Mode::Out) => (ty, 1, true),
        _ => return None,
    };
    (item.scalar()?.bits == word).then(|| Parameter {
        name: name.clone(),
        mode: *mode,
        by_value,
        limbs: (0..count).collect(),
    })
}

/// A variable, or an item of one.
type Key<'a> = (&'a str, Option<usize>);

fn key(place: &Place) -> Option<Key<'_>> {
    match place {
        Place::Variable(name) => Some((name, None)),
        Place::Item(array, index) => match (&**array, &**index) {
            (Place::Variable(name), Expr::Size(index)) => Some((name, Some(*index))),
            _ => None,
        },
        _ => None,
    }
}

struct Unroller<'a> {
    word: u32,
    words: Words,
    /// A loop's counter is not here, so nothing can read it.
    values: HashMap<Key<'a>, Value>,
    /// How many more it may take.
    steps: usize,
}

impl<'a> Unroller<'a> {
    fn run(&mut self, body: &'a [Statement]) -> Option<()> {
        self.steps = self.steps.checked_sub(1 + body.len())?;
        for statement in body {
            match statement {
                Statement::Set(place, expr) => {
                    let value = self.evaluate(expr)?;
                    self.values.insert(key(place)?, value);
                }
                Statement::For { start: Expr::Size(start), end: Expr::Size(end), body, .. } => {
                    (*start..*end).try_for_each(|_| self.run(body))?;
                }
                Statement::Comment(text) => self.words.kernel.body.push(Flattened::Comment(text.clone())),
                _ => return None,
            }
        }
        Some(())
    }

    fn evaluate(&mut self, expr: &Expr) -> Option<Value> {
        self.steps = self.steps.checked_sub(1)?;
        match expr {
            Expr::Word(word, bits) if *bits == self.word => Some(self.words.constant((*word).into())[0]),
            Expr::Read(place) => self.values.get(&key(place)?).copied(),
            Expr::Barrier(inner) => self.evaluate(inner),
            Expr::Binary(op, left, right) => {
                let left = self.evaluate(left)?;
                if let Expr::Size(count) = **right {
                    return self.words.shift_word(*op, left, u32::try_from(count).ok()?);
                }
                let right = self.evaluate(right)?;
                self.words.combine(*op, left, right)
            }
            _ => None,
        }
    }
}
